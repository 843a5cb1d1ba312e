//! The kinds and the motors that only a rig solves, as what they add to a bearing.

use super::gear::Gear;
use super::muscle::Muscle;
use super::wheel::Wheel;
use crate::Fx;

#[derive(Clone, Copy)]
pub(super) enum Special {
    /// The length that it keeps, if any, and how fast its pivots pass each other sideways.
    Distance {
        length: Option<Fx>,
        passing: Fx,
    },
    Wheel(Wheel),
    Muscle(Muscle),
    Gear(Gear),
}

impl Special {
    /// Its rows beside the locks, the limits and the motor.
    pub fn row_count(&self) -> usize {
        match self {
            Self::Distance { .. } | Self::Muscle(_) => 0,
            Self::Wheel(wheel) => wheel.row_count(),
            Self::Gear(_) => 1,
        }
    }

    /// Its worst error beside those of the locks and the limits.
    pub fn error(&self) -> Fx {
        match self {
            Self::Distance { .. } | Self::Muscle(_) => Fx::ZERO,
            Self::Wheel(wheel) => -wheel.gaps()[0].min(wheel.gaps()[1]),
            Self::Gear(gear) => gear.error.abs(),
        }
    }
}
