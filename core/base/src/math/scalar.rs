//! The scalar type.

use fixed::types::I32F32;

use super::operators::{additive, binary, number_forms};
use super::raw;
use super::root::root;

/// A Q32.32 fixed-point number: steps of 2.3e-10, up to ±2.1e9.
///
/// Write one with [`fx!`](crate::fx), parse one from text, or convert a float with `try_from`.
/// Arithmetic rounds alike for both signs and saturates. Division by zero saturates too, except
/// that zero over zero is zero.
///
/// ```
/// # use tautline_base as tautline;
/// use tautline::{Fx, fx};
///
/// assert_eq!(fx!(1.5) * fx!(-3), fx!(-4.5));
/// assert_eq!(Fx::MAX + Fx::ONE, Fx::MAX);
/// assert_eq!(Fx::try_from(0.25_f32), Ok(fx!(0.25)));
/// assert!(Fx::try_from(f64::NAN).is_err());
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fx(pub(super) I32F32);

impl Fx {
    /// 0.
    pub const ZERO: Self = Self::from_int(0);
    /// 1.
    pub const ONE: Self = Self::from_int(1);
    /// The step between neighbouring values, 2⁻³².
    pub const EPSILON: Self = Self::from_bits(1);
    /// The greatest value, just under 2³¹.
    pub const MAX: Self = Self::from_bits(i64::MAX);
    /// π, to nearest.
    pub const PI: Self = Self::from_literal("3.14159265358979323846");
    /// 2π, to nearest.
    pub const TAU: Self = Self::from_literal("6.28318530717958647692");
    /// π/2, to nearest.
    pub const FRAC_PI_2: Self = Self::from_literal("1.57079632679489661923");

    /// The value `bits / 2³²`.
    #[inline(always)]
    pub const fn from_bits(bits: i64) -> Self {
        Self(I32F32::from_bits(bits))
    }

    /// The value times 2³².
    #[inline(always)]
    pub const fn to_bits(self) -> i64 {
        self.0.to_bits()
    }

    /// A whole number, exactly.
    #[inline(always)]
    pub const fn from_int(value: i32) -> Self {
        Self::from_bits((value as i64) << 32)
    }

    /// `numerator / denominator`, to nearest.
    #[inline]
    pub const fn from_ratio(numerator: i64, denominator: i64) -> Self {
        // Most shares of a length need no more than 64 bits, and so no call of the long division.
        if 0 <= numerator && numerator < 1 << 31 && denominator > 0 {
            let top = ((numerator as u64) << 32) + denominator as u64 / 2;
            return Self::from_bits((top / denominator as u64) as i64);
        }
        Self::from_long_ratio(numerator, denominator)
    }

    const fn from_long_ratio(numerator: i64, denominator: i64) -> Self {
        Self::from_bits(raw::narrow(raw::divide((numerator as i128) << 32, denominator as i128)))
    }

    /// Serves [`fx!`](crate::fx), which turns its panic into a compile error.
    #[doc(hidden)]
    pub const fn from_literal(text: &str) -> Self {
        Self(I32F32::lit(text))
    }

    /// Rounds an exact sum of products, which has 64 fractional bits.
    #[inline(always)]
    #[doc(hidden)]
    pub const fn from_products(sum: i128) -> Self {
        Self::from_bits(raw::round_narrow(sum, 32))
    }

    /// The exact product, with 64 fractional bits.
    #[inline(always)]
    #[doc(hidden)]
    pub const fn product(self, other: Self) -> i128 {
        raw::product(self.to_bits(), other.to_bits())
    }

    /// The greatest whole number that is not above the value.
    #[inline]
    pub const fn to_int(self) -> i32 {
        (self.to_bits() >> 32) as i32
    }

    /// The nearest whole number, with ties away from zero.
    #[inline]
    #[must_use]
    pub const fn round(self) -> Self {
        Self::from_bits(raw::narrow(raw::round_shift(self.to_bits() as i128, 32) << 32))
    }

    /// The magnitude.
    #[inline(always)]
    #[must_use]
    pub const fn abs(self) -> Self {
        Self::from_bits(self.to_bits().saturating_abs())
    }

    /// The square root, to nearest. A negative value gives zero.
    #[inline]
    #[must_use]
    pub const fn sqrt(self) -> Self {
        if self.to_bits() <= 0 {
            return Self::ZERO;
        }
        Self::from_bits(root((self.to_bits() as u128) << 32) as i64)
    }

    /// Half the value, rounded towards zero.
    #[inline(always)]
    #[doc(hidden)]
    pub const fn half(self) -> Self {
        Self::from_bits(self.to_bits() / 2)
    }

    /// The value times a count, exactly.
    #[inline(always)]
    #[doc(hidden)]
    pub const fn times(self, count: u32) -> Self {
        Self::from_bits(raw::times(self.to_bits(), count as i64))
    }

    /// The value over a count, rounded towards zero. A count of zero is taken as one.
    #[inline(always)]
    #[doc(hidden)]
    pub const fn over(self, count: u32) -> Self {
        Self::from_bits(self.to_bits() / if count == 0 { 1 } else { count as i64 })
    }

    /// `1 / self` for a positive value, within one step, at the cost of one 64-bit division.
    #[inline(always)]
    #[doc(hidden)]
    pub const fn positive_recip(self) -> Self {
        let bits = if self.to_bits() < 2 { 2 } else { self.to_bits() };
        Self::from_bits((u64::MAX / bits as u64) as i64)
    }
}

binary!(Add::add(a: Fx, b: Fx) -> Fx { Fx::from_bits(raw::add(a.to_bits(), b.to_bits())) });
binary!(Sub::sub(a: Fx, b: Fx) -> Fx { Fx::from_bits(raw::sub(a.to_bits(), b.to_bits())) });
binary!(Mul::mul(a: Fx, b: Fx) -> Fx { Fx::from_products(a.product(b)) });
binary!(Div::div(a: Fx, b: Fx) -> Fx { Fx::from_ratio(a.to_bits(), b.to_bits()) });
additive!(Fx);
number_forms!(Fx, i64);

impl core::ops::Neg for Fx {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self::ZERO - self
    }
}

impl core::ops::MulAssign for Fx {
    #[inline(always)]
    fn mul_assign(&mut self, other: Self) {
        *self = *self * other;
    }
}

impl core::ops::DivAssign for Fx {
    #[inline]
    fn div_assign(&mut self, other: Self) {
        *self = *self / other;
    }
}

impl From<i32> for Fx {
    #[inline]
    fn from(value: i32) -> Self {
        Self::from_int(value)
    }
}
