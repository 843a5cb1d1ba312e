//! Small factors that need more digits than [`Fx`] has.

use super::operators::binary;
use super::{Fx, Vec3, Wide, raw};

/// A Q16.48 factor, such as a substep's length in seconds. It costs no more to multiply by than
/// an [`Fx`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Fine(i64);

impl Fine {
    pub const ZERO: Self = Self(0);
    pub const ONE: Self = Self(1 << Self::FRACTION_BITS);
    pub const FRACTION_BITS: u32 = 48;

    /// `1 / count`.
    pub const fn recip(count: u32) -> Self {
        Self(raw::divide(Self::ONE.0 as i128, count as i128) as i64)
    }

    /// `1 / value`, for a value of at least 2⁻¹⁴.
    #[inline(always)]
    pub const fn inverse_of(value: Fx) -> Self {
        let bits = if value.to_bits() < 1 << 18 { 1 << 18 } else { value.to_bits() };
        Self(((1 << (32 + Self::FRACTION_BITS)) / bits as u128) as i64)
    }

    #[inline(always)]
    pub const fn from_wide(value: Wide) -> Self {
        Self(raw::narrow(raw::round_shift(value.to_bits(), 64 - Self::FRACTION_BITS)))
    }

    #[inline(always)]
    pub const fn to_wide(self) -> Wide {
        Wide::from_bits((self.0 as i128) << (64 - Self::FRACTION_BITS))
    }

    #[inline(always)]
    pub const fn to_bits(self) -> i64 {
        self.0
    }
}

binary!(Mul::mul(a: Fx, b: Fine) -> Fx {
    Fx::from_bits(raw::narrow(raw::round_shift(raw::product(a.to_bits(), b.0), Fine::FRACTION_BITS)))
});
binary!(Mul::mul(a: Vec3, b: Fine) -> Vec3 { Vec3::new(a.x * b, a.y * b, a.z * b) });
binary!(Mul::mul(a: Wide, b: Fine) -> Wide {
    Wide::from_bits(raw::mul_shift(a.to_bits(), b.0, Fine::FRACTION_BITS))
});
