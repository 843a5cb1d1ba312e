//! A position with a rotation.

use serde::{Deserialize, Serialize};

use super::operators::binary;
use super::{Quat, Vec3};

/// Where a local space lies in its parent. `parent * child` chains two poses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Pose {
    /// The local origin.
    pub position: Vec3,
    /// The turn from local axes to the parent's.
    pub rotation: Quat,
}

impl Pose {
    /// The parent's own origin and axes.
    pub const IDENTITY: Self = Self::new(Vec3::ZERO, Quat::IDENTITY);

    /// A pose from its parts.
    #[inline]
    pub const fn new(position: Vec3, rotation: Quat) -> Self {
        Self { position, rotation }
    }

    /// A local point in the parent's space.
    #[inline]
    pub fn to_world(&self, local: Vec3) -> Vec3 {
        self.position + self.rotation * local
    }

    /// A point of the parent's space in local terms.
    #[inline]
    pub fn to_local(&self, world: Vec3) -> Vec3 {
        self.rotation.inverse() * (world - self.position)
    }

    /// Another pose with the same parent, as seen from this one. Only the difference of the two
    /// positions is multiplied, so the result is the same wherever in the world they are.
    #[inline]
    #[must_use]
    pub fn relative(&self, other: &Self) -> Self {
        Self::new(self.to_local(other.position), self.rotation.inverse() * other.rotation)
    }
}

binary!(Mul::mul(parent: Pose, child: Pose) -> Pose {
    Pose::new(parent.to_world(child.position), parent.rotation * child.rotation)
});

impl From<Vec3> for Pose {
    #[inline]
    fn from(position: Vec3) -> Self {
        Self::new(position, Quat::IDENTITY)
    }
}
