//! The shapes that a body can have.

use serde::{Deserialize, Serialize};

use crate::error::{Checked, within};
use crate::limits::{MAX_SIZE, MIN_SIZE};
use crate::{Fx, Vec3};

/// A solid shape in its body's space.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Shape {
    /// A ball about the origin.
    Sphere {
        /// In metres.
        radius: Fx,
    },
    /// A box about the origin.
    Box {
        /// Half the size along each axis, in metres.
        half_extents: Vec3,
    },
    /// A cylinder along y with a half ball on each end.
    Capsule {
        /// In metres.
        radius: Fx,
        /// Half the length of the straight part, in metres. It may be zero.
        half_height: Fx,
    },
    /// A cylinder along y with flat ends.
    Cylinder {
        /// In metres.
        radius: Fx,
        /// Half the length, in metres.
        half_height: Fx,
    },
}

impl Shape {
    pub(crate) fn check(&self) -> Checked {
        let size = |field, value| within(field, value, MIN_SIZE..=MAX_SIZE);
        match *self {
            Self::Sphere { radius } => size("radius", radius),
            Self::Box { half_extents } => {
                half_extents.to_array().into_iter().try_for_each(|half| size("half_extents", half))
            }
            Self::Capsule { radius, half_height } => {
                size("radius", radius).and(within("half_height", half_height, Fx::ZERO..=MAX_SIZE))
            }
            Self::Cylinder { radius, half_height } => {
                size("radius", radius).and(size("half_height", half_height))
            }
        }
    }
}
