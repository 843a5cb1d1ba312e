//! Block scaling: an island's speeds share one power of two, so that 32-bit lanes hold a bullet and a stack alike.

use tautline_base::math::lean::Lean;
use tautline_base::simd::lanes::FACTOR_BITS;

use super::kernel::SPEED_BITS;
use crate::{Fx, Vec3};

/// The unit is 2 to the power of this, in m/s.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Unit(u32);

/// How many more fractional bits a record has than an [`Fx`], at a unit of 1 m/s.
const FINER: u32 = SPEED_BITS + FACTOR_BITS - 32;
/// Speeds go into a substep within 2^this units, which leaves room for what it does to them.
const SPEED_ROOM: u32 = 1;

impl Unit {
    /// It leaves the sum of a tick's pushes room in an [`Fx`].
    const MOST: Self = Self(14);

    /// The least unit for speeds whose magnitudes have no bits but these. It goes in fours, so that it seldom changes.
    #[inline]
    pub fn holding(bits: u64) -> Self {
        Self((bits >> (32 + SPEED_ROOM)).checked_ilog2().map_or(0, |power| (power + 2) & !1)).min(Self::MOST)
    }

    /// The least unit in which a push is at most a quarter of the greatest.
    pub fn for_impulse(push: Fx) -> Self {
        Self::holding(push.to_bits().unsigned_abs() >> 2)
    }

    /// The nearest word to a speed, held within ±`most`.
    #[inline(always)]
    pub fn word(self, speed: Fx, most: i32) -> i32 {
        let shift = 32 - SPEED_BITS + self.0;
        (((speed.to_bits() >> (shift - 1)) + 1) >> 1).max(-i64::from(most)).min(most.into()) as i32
    }

    /// The nearest word to a speed times 2 to a power below eight, with no limit but that of 64 bits.
    #[inline(always)]
    pub fn long_word(self, speed: Fx, power: i32) -> i64 {
        ((speed.to_bits() >> ((31 - SPEED_BITS + self.0) as i32 - power)) + 1) >> 1
    }

    /// How many times a smaller unit must be doubled to give it.
    pub fn above(self, smaller: Self) -> u32 {
        self.0 - smaller.0
    }

    #[inline(always)]
    pub fn speed(self, word: i64) -> Fx {
        Fx::from_bits(word << (32 - SPEED_BITS + self.0))
    }

    /// A velocity as parts of a record. One far beyond the unit is cut short.
    #[inline(always)]
    pub fn parts(self, velocity: Vec3) -> Lean {
        Lean::from(velocity.shortened_into(Fx::from_bits(1 << (40 + self.0))))
            .each(|part| part << (FINER - self.0))
    }

    #[inline(always)]
    pub fn velocity(self, parts: Lean) -> Vec3 {
        parts.each(|part| ((part >> (FINER - self.0 - 1)) + 1) >> 1).into()
    }
}

/// The nearest factor to a number within ±8.
#[inline(always)]
pub(super) const fn factor(value: Fx) -> i32 {
    ((value.to_bits() + (1 << (31 - FACTOR_BITS))) >> (32 - FACTOR_BITS)) as i32
}

/// `value · 2^shift`, for a shift of either sign.
#[inline(always)]
pub(super) fn shifted(value: Fx, shift: i32) -> Fx {
    Fx::from_bits(if shift < 0 {
        value.to_bits() >> -shift
    } else {
        value.to_bits().saturating_mul(1 << shift)
    })
}
