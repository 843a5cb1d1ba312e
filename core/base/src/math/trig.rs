//! Sine, cosine and arctangent. `cordic` is slow and sound only on a small domain, so arguments are
//! reduced first, the work is done with 60 fractional bits, and hot loops do without.

use fixed::types::{I4F60, I64F64};

use super::{Fx, raw};

/// Fractional bits that the working format has beyond an [`Fx`].
const EXTRA_BITS: u32 = 28;

fn rounded(value: I4F60) -> Fx {
    Fx::from_bits(raw::round_shift(i128::from(value.to_bits()), EXTRA_BITS) as i64)
}

impl Fx {
    /// The sine and cosine of an angle in radians, each within one step.
    pub fn sin_cos(self) -> (Self, Self) {
        let turn = I64F64::TAU.to_bits();
        let within_turn = i128::from(self.to_bits()).abs().wrapping_shl(32) % turn;
        let (sin, cos) = cordic::sin_cos(I4F60::from_bits((within_turn >> 4) as i64));
        (if self < Self::ZERO { -rounded(sin) } else { rounded(sin) }, rounded(cos))
    }

    /// The angle of the point (`x`, `self`), in -π..=π and within one step. The origin gives zero.
    #[must_use]
    pub fn atan2(self, x: Self) -> Self {
        let (rise, run) = (self.to_bits().unsigned_abs(), x.to_bits().unsigned_abs());
        let slope = raw::divide(i128::from(rise.min(run)) << 60, i128::from(rise.max(run)));
        let mut angle = cordic::atan(I4F60::from_bits(slope as i64));
        if rise > run {
            angle = I4F60::FRAC_PI_2 - angle;
        }
        if x < Self::ZERO {
            angle = I4F60::PI - angle;
        }
        if self < Self::ZERO { -rounded(angle) } else { rounded(angle) }
    }
}
