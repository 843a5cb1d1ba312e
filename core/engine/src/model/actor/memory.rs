//! What an actor touches, from one tick to the next.

use serde::{Deserialize, Serialize};
use tautline_base::error::{Checked, within};
use tautline_base::limits::MAX_SPEED;

use crate::{BodyId, Fx, Vec3};

/// A corner, an edge or a face of an actor that is at or near something, which may since have been removed.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Graze<Other = BodyId> {
    pub other: Other,
    /// The facet's index times 8, plus 0 to 2 for a corner, 3 to 5 for an edge, or 6 for the face. With the top bit set it
    /// is a corner of the other.
    pub feature: u32,
    /// On the other's surface.
    pub point: Vec3,
    /// Towards the actor.
    pub normal: Vec3,
    /// Along the normal, in newtons, averaged over the tick and in the last substep.
    pub force: Fx,
    pub push: Fx,
    /// How fast it is expected to slip.
    #[serde(default)]
    pub slip: Fx,
    /// The overlap that it was found with and has not yet left, which bears no force, in metres.
    #[serde(default)]
    pub held: Fx,
}

impl<Other: Copy> Graze<Other> {
    pub fn new(other: Other, feature: u32, point: Vec3, normal: Vec3) -> Self {
        Self {
            other,
            feature,
            point,
            normal,
            force: Fx::ZERO,
            push: Fx::ZERO,
            slip: Fx::ZERO,
            held: Fx::ZERO,
        }
    }

    /// The same, with another name for what it touches.
    pub fn with<Name>(self, other: Name) -> Graze<Name> {
        let Self { feature, point, normal, force, push, slip, held, .. } = self;
        Graze { other, feature, point, normal, force, push, slip, held }
    }

    pub(super) fn check(&self) -> Checked {
        within("grazes", self.push.min(self.held), Fx::ZERO..=Fx::MAX)?;
        within("grazes", self.slip, Fx::ZERO..=MAX_SPEED)
    }
}
