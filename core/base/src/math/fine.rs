//! Small factors that need more digits than [`Fx`] has.

use super::operators::binary;
use super::{Fx, Vec3, Wide, raw};

/// A Q16.48 factor, such as a substep's length in seconds. It costs no more to multiply by than
/// an [`Fx`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[doc(hidden)]
pub struct Fine(i64);

impl Fine {
    pub const ZERO: Self = Self(0);
    pub const ONE: Self = Self(1 << Self::FRACTION_BITS);
    pub const FRACTION_BITS: u32 = 48;

    /// `1 / count`.
    #[inline]
    pub const fn recip(count: u32) -> Self {
        Self(raw::divide(Self::ONE.0 as i128, count as i128) as i64)
    }

    #[inline(always)]
    pub const fn from_wide(value: Wide) -> Self {
        Self(raw::round_narrow(value.to_bits(), 64 - Self::FRACTION_BITS))
    }

    #[inline(always)]
    pub const fn to_wide(self) -> Wide {
        Wide::from_bits((self.0 as i128) << (64 - Self::FRACTION_BITS))
    }

    #[inline(always)]
    pub const fn half(self) -> Self {
        Self(self.0 >> 1)
    }

    /// The factor made longer by a share within ±1.
    #[inline(always)]
    pub const fn lengthened(self, share: Fx) -> Self {
        Self(self.0 + (raw::product(self.0, share.to_bits()) >> 32) as i64)
    }

    #[inline(always)]
    pub const fn to_bits(self) -> i64 {
        self.0
    }
}

binary!(Mul::mul(a: Fx, b: Fine) -> Fx {
    Fx::from_bits(raw::round_narrow(raw::product(a.to_bits(), b.0), Fine::FRACTION_BITS))
});
binary!(Mul::mul(a: Vec3, b: Fine) -> Vec3 { Vec3::new(a.x * b, a.y * b, a.z * b) });
binary!(Mul::mul(a: Wide, b: Fine) -> Wide {
    Wide::from_bits(raw::mul_shift(a.to_bits(), b.0, Fine::FRACTION_BITS))
});
