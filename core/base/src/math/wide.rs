//! The scalar type for quantities that are too fine or too large for [`Fx`].

use fixed::types::I64F64;

use super::operators::{additive, binary, number_forms};
use super::root::root;
use super::{Fx, raw};

/// A Q64.64 fixed-point number: steps of 5.4e-20, up to ±9.2e18.
///
/// It holds compliances, moments of inertia and squared distances. Write one with
/// [`wide!`](crate::wide). It rounds and saturates as [`Fx`] does, but division and square roots
/// are exact only to about one part in 2⁶¹.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Wide(pub(super) I64F64);

impl Wide {
    /// 0.
    pub const ZERO: Self = Self::from_bits(0);
    /// 1.
    pub const ONE: Self = Self::from_bits(1 << 64);
    /// The greatest value, just under 2⁶³.
    pub const MAX: Self = Self::from_bits(i128::MAX);

    /// The value `bits / 2⁶⁴`.
    #[inline(always)]
    pub const fn from_bits(bits: i128) -> Self {
        Self(I64F64::from_bits(bits))
    }

    /// The value times 2⁶⁴.
    #[inline(always)]
    pub const fn to_bits(self) -> i128 {
        self.0.to_bits()
    }

    /// Serves [`wide!`](crate::wide), which turns its panic into a compile error.
    #[doc(hidden)]
    pub const fn from_literal(text: &str) -> Self {
        Self(I64F64::lit(text))
    }

    /// The nearest [`Fx`], saturated.
    #[inline(always)]
    pub const fn to_fx(self) -> Fx {
        Fx::from_products(self.to_bits())
    }

    /// The exact product of two scalars.
    #[inline(always)]
    #[doc(hidden)]
    pub const fn product(a: Fx, b: Fx) -> Self {
        Self::from_bits(a.product(b))
    }

    /// The magnitude.
    #[inline(always)]
    #[must_use]
    pub const fn abs(self) -> Self {
        Self::from_bits(self.to_bits().saturating_abs())
    }

    /// The square root. A negative value gives zero.
    #[must_use]
    pub const fn sqrt(self) -> Self {
        if self.to_bits() <= 0 {
            return Self::ZERO;
        }
        let shift = self.to_bits().leading_zeros() & !1;
        let root = root((self.to_bits() as u128) << shift);
        Self::from_bits(raw::scale(root as i128, 32 - (shift / 2) as i32))
    }

    /// One over the square root of a positive value.
    #[inline]
    #[doc(hidden)]
    pub const fn inverse_sqrt(self) -> Self {
        let bits = if self.to_bits() < 1 { 1 } else { self.to_bits() as u128 };
        let shift = bits.leading_zeros() & !1;
        let inverse = super::root::inverse_root(((bits << shift) >> 64) as u64);
        Self::from_bits(raw::scale(inverse as i128, (shift / 2) as i32 - 30))
    }

    /// Its share of a whole, from 0 to 1 and to nine digits. That takes one short division.
    #[inline(always)]
    #[doc(hidden)]
    pub fn share_of(self, whole: Self) -> Fx {
        if self <= Self::ZERO || self >= whole {
            return if self > Self::ZERO && whole > Self::ZERO { Fx::ONE } else { Fx::ZERO };
        }
        let zeros = whole.to_bits().leading_zeros() - 1;
        let [part, whole] = [(self.to_bits() << zeros >> 64) as u64, (whole.to_bits() << zeros >> 64) as u64];
        Fx::from_bits((part / ((whole >> 32) + 1)) as i64)
    }

    /// The value times `2^exponent`.
    #[inline(always)]
    #[doc(hidden)]
    pub const fn scaled(self, exponent: i32) -> Self {
        Self::from_bits(raw::scale(self.to_bits(), exponent))
    }

    /// The value times a count, exactly.
    #[inline(always)]
    #[doc(hidden)]
    pub const fn times(self, count: u32) -> Self {
        Self::from_bits(raw::mul_whole(self.to_bits(), count))
    }

    /// The value over a count that is not zero, rounded towards zero.
    #[inline]
    #[doc(hidden)]
    pub const fn over(self, count: u32) -> Self {
        Self::from_bits(raw::truncated(self.to_bits(), count as u64))
    }

    #[inline]
    const fn multiply(self, other: Self) -> Self {
        const LOW: u128 = u64::MAX as u128;
        let (a, b) = (self.to_bits().unsigned_abs(), other.to_bits().unsigned_abs());
        let top = (a >> 64) * (b >> 64);
        let middle = ((a >> 64) * (b & LOW)).saturating_add((a & LOW) * (b >> 64));
        let bottom = ((a & LOW) * (b & LOW) + (1 << 63)) >> 64;
        let sum =
            if top > LOW { u128::MAX } else { (top << 64).saturating_add(middle).saturating_add(bottom) };
        Self::from_bits(raw::with_sign(sum, (self.to_bits() < 0) != (other.to_bits() < 0)))
    }

    /// Divides the operands' leading bits, so that one hardware division does the work.
    #[inline]
    const fn divide(self, other: Self) -> Self {
        let (a, b) = (self.to_bits().unsigned_abs(), other.to_bits().unsigned_abs());
        if a == 0 || b == 0 {
            return Self::from_bits(raw::divide(self.to_bits(), other.to_bits()));
        }
        let (a_zeros, b_zeros) = (a.leading_zeros(), b.leading_zeros());
        let quotient = (a << a_zeros >> 1) / (b << b_zeros >> 64);
        let magnitude = raw::scale(quotient as i128, b_zeros as i32 - a_zeros as i32 + 1);
        Self::from_bits(raw::with_sign(magnitude as u128, (self.to_bits() < 0) != (other.to_bits() < 0)))
    }
}

binary!(Add::add(a: Wide, b: Wide) -> Wide { Wide::from_bits(raw::wide_add(a.to_bits(), b.to_bits())) });
binary!(Sub::sub(a: Wide, b: Wide) -> Wide { Wide::from_bits(raw::wide_sub(a.to_bits(), b.to_bits())) });
binary!(Mul::mul(a: Wide, b: Wide) -> Wide { a.multiply(b) });
binary!(Div::div(a: Wide, b: Wide) -> Wide { a.divide(b) });
binary!(Mul::mul(a: Wide, b: Fx) -> Wide { Wide::from_bits(raw::mul_shift(a.to_bits(), b.to_bits(), 32)) });
additive!(Wide);
number_forms!(Wide, i128);

impl core::ops::Neg for Wide {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self::ZERO - self
    }
}

impl From<Fx> for Wide {
    #[inline(always)]
    fn from(value: Fx) -> Self {
        Self::from_bits((value.to_bits() as i128) << 32)
    }
}
