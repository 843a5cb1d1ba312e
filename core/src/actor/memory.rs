//! What an actor's solver carries from one tick to the next, besides its particles.

use serde::{Deserialize, Serialize};

use crate::error::{Checked, each_within, within};
use crate::limits::{MAX_COORDINATE, MAX_MASS, MAX_SPEED};
use crate::tolerances::MOST_HARDENING;
use crate::{BodyId, Fx, Vec3, Wide};

/// How a cloth's thread has answered its load.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Fibre {
    /// Its stiffness over that with no load.
    pub hardening: Fx,
    /// The part of its strain that bears no force, and that it takes back in time.
    pub give: Fx,
}

impl Fibre {
    pub const FRESH: Self = Self { hardening: Fx::ONE, give: Fx::ZERO };

    pub(super) fn check(&self) -> Checked {
        within("fibres", self.hardening, Fx::ONE..=MOST_HARDENING)?;
        within("fibres", self.give, Fx::ZERO..=Fx::MAX)
    }
}

/// The point by which a particle of a cloth or a soft body is held, and the spring between the two.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Mooring {
    pub particle: u32,
    pub position: Vec3,
    pub velocity: Vec3,
    /// The stiffness that its load has called for, times a substep squared, in kg.
    pub heft: Wide,
    /// The two parts of the offset from the particle: one that pulls, and one that is taken back in time.
    pub stretch: Vec3,
    pub give: Vec3,
}

impl Mooring {
    pub(super) fn check(&self, particles: usize) -> Checked {
        within("moorings", self.particle as usize, 0..=particles - 1)?;
        within("moorings", self.heft, Wide::ZERO..=MAX_MASS.into())?;
        each_within("moorings", self.position, MAX_COORDINATE)?;
        each_within("moorings", self.velocity, MAX_SPEED)
    }
}

/// A corner, an edge or a face of an actor that is at or near a body. The body may since have been removed.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Graze {
    pub body: BodyId,
    /// The facet's index times 8, plus 0 to 2 for a corner, 3 to 5 for an edge, or 6 for the face.
    pub feature: u32,
    /// On the body.
    pub point: Vec3,
    /// Towards the actor.
    pub normal: Vec3,
    /// Along the normal, in newtons, averaged over the tick.
    pub force: Fx,
    /// For a rod, that force in the last substep. Otherwise the overlap that bears no force, in metres.
    pub held: Fx,
    /// For a rod, its velocity of slip. Otherwise how far friction has given, in metres.
    pub slip: Vec3,
}

impl Graze {
    pub(super) fn check(&self) -> Checked {
        within("grazes", self.held, Fx::ZERO..=Fx::MAX)?;
        each_within("grazes", self.slip, MAX_SPEED)
    }
}
