//! The points that serve as hooks and loops.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};
use tautline_base::reusing_clone;

use crate::model::sleep::Member;
use crate::{ActorId, BodyId, Fx, Name, ParticleSet, Place, Pose, RopeId};

/// Where an [`AnchoringPoint`] sits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Seat {
    /// A frame in a body's space. A pair is locked about its z axis, and turns about x and y.
    Body(BodyId, Pose),
    /// The particle nearest to a place, which has no orientation. A group gives it as [`Place::At`].
    Rope(RopeId, Place),
    /// The same on a rod, a cloth or a soft body. A group gives it as [`Place::Particle`].
    Actor(ActorId, Place),
}

impl Seat {
    pub(crate) fn member(self) -> Member {
        match self {
            Self::Body(body, _) => body.into(),
            Self::Rope(rope, _) => rope.into(),
            Self::Actor(actor, _) => actor.into(),
        }
    }

    /// The rope or the actor, and the place on it, for a seat that a group holds.
    pub(crate) fn along(self) -> Option<(ParticleSet, Fx)> {
        match self {
            Self::Rope(rope, Place::At(along)) => Some((rope.into(), along)),
            Self::Actor(actor, Place::Particle(index)) => Some((actor.into(), Fx::ONE.times(index))),
            _ => None,
        }
    }

    pub(crate) fn is_particle(self) -> bool {
        !matches!(self, Self::Body(..))
    }
}

/// A hook or a loop: a seat on a body or a particle, and labels that say what it may pair with.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AnchoringPoint {
    pub(crate) seat: Option<Seat>,
    pub(crate) labels: Vec<Name>,
}

reusing_clone!(AnchoringPoint { seat, labels });

impl AnchoringPoint {
    /// A point of a body, given as a position or a [`Pose`] in its space.
    pub fn on_body(body: BodyId, frame: impl Into<Pose>) -> Self {
        Self { seat: Some(Seat::Body(body, frame.into())), labels: Vec::new() }
    }

    /// The particle of a rope that is nearest to a place.
    pub fn on_rope(rope: RopeId, particle: Place) -> Self {
        Self { seat: Some(Seat::Rope(rope, particle)), labels: Vec::new() }
    }

    /// A particle of a rod, a cloth or a soft body.
    pub fn on_actor(actor: ActorId, particle: Place) -> Self {
        Self { seat: Some(Seat::Actor(actor, particle)), labels: Vec::new() }
    }

    /// Adds a label. A hook and a loop may pair if they share one, or if either has none.
    #[must_use]
    pub fn label(mut self, label: impl Into<Name>) -> Self {
        self.labels.push(label.into());
        self
    }

    /// Where it sits, or `None` once what it sat on has been removed.
    pub fn seat(&self) -> Option<Seat> {
        self.seat
    }

    /// Its labels.
    pub fn labels(&self) -> &[Name] {
        &self.labels
    }

    pub(crate) fn is_on(&self, member: Member) -> bool {
        self.seat.is_some_and(|seat| seat.member() == member)
    }
}
