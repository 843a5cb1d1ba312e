//! What an actor's solver carries from one tick to the next, besides its particles.

use serde::{Deserialize, Serialize};
use tautline_base::error::{Checked, each_within, within};
use tautline_base::limits::{MAX_COORDINATE, MAX_MASS, MAX_SPEED};

use crate::tolerances::{MOST_HARDENING, SOFTENING_DELAY};
use crate::{BodyId, Fx, Vec3, Wide};

/// For how many microseconds a spring that has hardened has been stiffer than its load needs.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Ease(u32);

impl Ease {
    /// Counts a substep at a rate, and tells whether it is time to soften.
    pub fn count(&mut self, is_at_ease: bool, rate: u32) -> bool {
        self.0 = if is_at_ease { self.0.saturating_add(1_000_000 / rate).min(SOFTENING_DELAY) } else { 0 };
        self.0 == SOFTENING_DELAY
    }
}

/// How a cloth's thread has answered its load.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Fibre {
    /// Its stiffness over that with no load.
    pub hardening: Fx,
    /// Two parts of its strain that bear no force: what it has given to a lasting tension, and what
    /// hardening has left over, which it draws in slowly.
    pub give: Fx,
    pub slack: Fx,
    pub ease: Ease,
}

impl Fibre {
    pub const FRESH: Self = Self { hardening: Fx::ONE, give: Fx::ZERO, slack: Fx::ZERO, ease: Ease(0) };

    pub(super) fn check(&self) -> Checked {
        within("fibres", self.hardening, Fx::ONE..=MOST_HARDENING)?;
        within("fibres", self.give.min(self.slack), Fx::ZERO..=Fx::MAX)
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
    pub ease: Ease,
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
