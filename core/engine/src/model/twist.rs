//! A linear and an angular velocity together.

use tautline_base::limits::{MAX_ANGULAR_SPEED, MAX_SPEED};
use tautline_base::math::lean::Lean;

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

    /// A quick test that [`within_limits`](Self::within_limits) would change nothing. Some that fail it are within too.
    #[inline(always)]
    pub fn is_well_within_limits(&self) -> bool {
        let is_within =
            |vector: Vec3, most: Fx| Lean::from(vector).is_within(1 << most.half().to_bits().ilog2());
        is_within(self.linear, MAX_SPEED) && is_within(self.angular, MAX_ANGULAR_SPEED)
    }

    /// Brings it within the limits in place, which spares the usual case a copy.
    #[inline(always)]
    pub fn hold_within_limits(&mut self) {
        #[cold]
        #[inline(never)]
        fn hold(twist: &mut Twist) {
            *twist = twist.within_limits();
        }
        if !self.is_well_within_limits() {
            hold(self);
        }
    }

    /// The velocity of the point at a lever from the centre.
    #[inline(always)]
    pub fn at(&self, lever: Vec3) -> Vec3 {
        self.linear + self.angular.cross(lever)
    }
}
