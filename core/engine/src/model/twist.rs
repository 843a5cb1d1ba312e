//! A linear and an angular velocity together.

use tautline_base::limits::{MAX_ANGULAR_SPEED, MAX_SPEED};

use crate::{Fx, Vec3};

#[derive(Clone, Copy, Default)]
pub(crate) struct Twist {
    pub linear: Vec3,
    pub angular: Vec3,
}

impl Twist {
    pub const fn along(linear: Vec3) -> Self {
        Self { linear, angular: Vec3::ZERO }
    }

    #[inline(always)]
    pub fn within_limits(self) -> Self {
        Self { linear: self.linear.at_most(MAX_SPEED), angular: self.angular.at_most(MAX_ANGULAR_SPEED) }
    }

    pub fn dot(&self, other: &Self) -> Fx {
        self.linear.dot(other.linear) + self.angular.dot(other.angular)
    }

    /// The velocity of the point at a lever from the centre.
    #[inline(always)]
    pub fn at(&self, lever: Vec3) -> Vec3 {
        self.linear + self.angular.cross(lever)
    }
}
