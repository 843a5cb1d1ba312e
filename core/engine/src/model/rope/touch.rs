//! What a rope touches, from one tick to the next.

use serde::{Deserialize, Serialize};
use tautline_base::error::{Checked, each_within, within};
use tautline_base::limits::{MAX_ROPE_LENGTH, MAX_SPEED};

use super::Rope;
use crate::model::particles::Particles;
use crate::tolerances::ROPE_STIFFNESS;
use crate::{BodyId, Fx, RopeId, Target, Vec3, fx};

/// What a rope touches. That may since have been removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Touched {
    Body(BodyId),
    /// A rope, and the length along it.
    Rope(RopeId, Fx),
}

/// How a contact ended its last substep, from which the next one starts.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Grasp {
    /// The force along the normal.
    pub push: Fx,
    /// How fast the rope slipped.
    pub slip: Fx,
    /// Whether it is the rope's tension that presses it there, more than its weight or its motion.
    pub is_tense: bool,
}

/// A contact of one of a rope's vertices.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Touch {
    pub along: Fx,
    pub other: Touched,
    /// Towards the rope.
    pub normal: Vec3,
    /// Along the normal, averaged over the tick.
    pub force: Fx,
    /// A contact between two edges has none, and nor has a turn that is wound on a drum.
    pub grasp: Option<Grasp>,
}

/// A point at which a rope touches a body or a rope.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RopeContact {
    /// The rope.
    pub rope: RopeId,
    /// How many metres of it lie before the contact.
    pub along: Fx,
    /// What it touches: a body, or a place on a rope.
    pub other: Target,
    /// On the rope's surface.
    pub point: Vec3,
    /// The unit direction in which the rope is pushed.
    pub normal: Vec3,
    /// Along the normal, in newtons, averaged over the last tick.
    pub force: Fx,
}

impl Rope {
    pub(crate) fn may_touch_rope(&self, other: &Self) -> bool {
        self.matter().admits(other.props.categories, other.props.mask) && other.props.collide
    }

    /// Whether it must be solved as a wire even if it is near nothing, and no winch works it.
    pub(crate) fn needs_wire(&self) -> bool {
        self.props.axial_stiffness.is_some()
            || self.props.bending_stiffness > Fx::ZERO
            || self.props.stiffness != ROPE_STIFFNESS
    }

    /// Drops all that only a wire has.
    pub(crate) fn unwire(&mut self) {
        self.bends.clear();
        self.corners.clear();
        self.touches.clear();
        self.cache.forces.clear();
        self.cache.coils = [None; 2];
        self.cache.knotted.clear();
        self.cache.runs.clear();
    }

    pub(super) fn check_touches(&self) -> Checked {
        for touch in &self.touches {
            within("touches", touch.along, Fx::ZERO..=self.rest_length)?;
            each_within("touches", touch.normal, fx!(1.001))?;
            let grasp = touch.grasp.unwrap_or_default();
            within("touches", grasp.push, Fx::ZERO..=Fx::MAX)?;
            within("touches", grasp.slip, Fx::ZERO..=MAX_SPEED)?;
            if let Touched::Rope(_, along) = touch.other {
                within("touches", along, Fx::ZERO..=MAX_ROPE_LENGTH)?;
            }
        }
        Ok(())
    }
}
