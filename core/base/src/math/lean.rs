//! Arithmetic without saturation, for the loops over a chain's segments.
//!
//! Values are raw Q32.32 bits unless a caller says otherwise, and each caller bounds what it passes in. A debug
//! build checks those bounds. What reaches a position or a velocity is rounded alike for both signs, or all would
//! drift one way.

use super::raw::{product, rarely};
pub use super::root::inverse_root;
use super::{Fx, Vec3, Wide};

pub const ONE: i64 = 1 << 32;

/// `a · b`, floored.
#[inline(always)]
pub fn mul(a: i64, b: i64) -> i64 {
    floor(product(a, b))
}

/// `value · 2^bits`.
#[inline(always)]
pub fn lift(value: i64, bits: u32) -> i64 {
    debug_assert!(value << bits >> bits == value);
    value << bits
}

/// A factor within ±32, with 58 fractional bits.
#[derive(Clone, Copy, Default)]
pub struct Gain(pub i64);

impl Gain {
    pub const SPARE_BITS: u32 = 26;

    #[inline(always)]
    pub fn new(factor: i64) -> Self {
        Self(lift(factor, Self::SPARE_BITS))
    }

    /// Its product with a value within ±2²⁵, so lifted that [`top`] of such a sum is Q32.32 again. That is quicker
    /// than a shift across two words.
    #[inline(always)]
    pub fn times(self, value: i64) -> i128 {
        product(self.0, lift(value, 32 - Self::SPARE_BITS))
    }

    /// The same on its own, floored.
    #[inline(always)]
    pub fn of(self, value: i64) -> i64 {
        top(self.times(value))
    }
}

#[inline(always)]
pub fn top(sum: i128) -> i64 {
    (sum >> 64) as i64
}

/// A sum of products, floored.
#[inline(always)]
pub fn floor(sum: i128) -> i64 {
    debug_assert!(i64::try_from(sum >> 32).is_ok());
    (sum >> 32) as i64
}

/// A factor, as a fraction of 2⁶⁴ that a value is lifted by a power of two to meet. The fraction is odd, so no
/// product falls on a tie, and the top word with a carry is the nearest result for either sign.
#[derive(Clone, Copy, Default)]
pub struct Factor {
    fraction: i64,
    lift: u32,
}

impl Factor {
    /// From a positive number below 2³⁰. A value times it must stay below 2²⁹.
    pub fn new(factor: Wide) -> Self {
        let shift = 65u32.saturating_sub(factor.to_bits().leading_zeros());
        Self { fraction: (factor.to_bits() >> shift) as i64 | 1, lift: shift }
    }

    /// From a number within ±1/2, with 64 fractional bits.
    #[inline(always)]
    pub fn small(bits: i64) -> Self {
        Self { fraction: bits | 1, lift: 0 }
    }

    #[inline(always)]
    pub fn of(self, value: i64) -> i64 {
        let whole = product(lift(value, self.lift), self.fraction);
        (whole >> 64) as i64 + (whole as u64 >> 63) as i64
    }
}

/// `value · 2^bits / √square`, to about five digits and never more. `value` is below 2³², and `square` is not zero.
#[inline(always)]
pub fn over_root(value: u64, square: u64, bits: u32) -> u64 {
    let zeros = square.leading_zeros() & !1;
    (value * super::root::rough_inverse_root(square << zeros)) >> (62 - zeros / 2 - bits)
}

/// The length of a vector in a plane, to about four digits.
#[inline(always)]
pub fn plane_length(x: i64, y: i64) -> Fx {
    let spare = (x.unsigned_abs() | y.unsigned_abs()).checked_ilog2().unwrap_or(0).saturating_sub(14);
    let square = ((x >> spare).pow(2) + (y >> spare).pow(2)) as u64;
    Fx::from_bits((over_root(square, square.max(1), 0) << spare).min(i64::MAX as u64) as i64)
}

/// A vector of raw bits.
#[derive(Clone, Copy, Default)]
#[doc(hidden)]
pub struct Lean(pub [i64; 3]);

impl Lean {
    #[inline(always)]
    pub fn each(self, change: impl Fn(i64) -> i64) -> Self {
        let [x, y, z] = self.0;
        Self([change(x), change(y), change(z)])
    }

    /// The dot product, with twice the fractional bits.
    #[inline(always)]
    pub fn products(self, other: Self) -> i128 {
        let ([a, b, c], [x, y, z]) = (self.0, other.0);
        product(a, x) + product(b, y) + product(c, z)
    }

    /// The vector with so many fewer fractional bits, to nearest with ties away from zero.
    #[inline(always)]
    pub fn coarser(self, bits: u32) -> Self {
        self.each(|part| (part + (1 << (bits - 1)) + (part >> 63)) >> bits)
    }

    /// A number with the highest bit that any component's magnitude has.
    #[inline(always)]
    pub fn any_bits(self) -> u64 {
        let [x, y, z] = self.0;
        x.unsigned_abs() | y.unsigned_abs() | z.unsigned_abs()
    }

    /// Whether each component is within ±`bound`, which is a power of two.
    #[inline(always)]
    pub fn is_within(self, bound: i64) -> bool {
        let [x, y, z] = self.0;
        ((x.wrapping_add(bound) | y.wrapping_add(bound) | z.wrapping_add(bound)) as u64) < 2 * bound as u64
    }

    /// `self + other * factor`, with the rounding as the carry of one addition.
    #[inline(always)]
    pub fn plus(self, other: Self, factor: Factor) -> Self {
        let part = |at: usize| {
            let start = i128::from(self.0[at]) << 64 | 1 << 63;
            top(start + product(lift(other.0[at], factor.lift), factor.fraction))
        };
        Self([part(0), part(1), part(2)])
    }

    /// The vector halved until it is within ±`bound`, which is a power of two.
    #[inline(always)]
    pub fn shrunk(self, bound: i64) -> Self {
        if self.is_within(bound) {
            return self;
        }
        rarely();
        let excess_bits = self.any_bits().ilog2() + 1 - bound.trailing_zeros();
        self.each(|part| part.signum() * (part.abs() >> excess_bits))
    }

    /// The vector with each component held within ±`most`.
    #[inline(always)]
    pub fn held(self, most: Fx) -> Self {
        let most = most.to_bits();
        if self.is_within(1 << most.ilog2()) {
            return self;
        }
        rarely();
        self.each(|part| part.clamp(-most, most))
    }
}

impl From<Vec3> for Lean {
    #[inline(always)]
    fn from(vector: Vec3) -> Self {
        Self([vector.x.to_bits(), vector.y.to_bits(), vector.z.to_bits()])
    }
}

impl From<Lean> for Vec3 {
    #[inline(always)]
    fn from(Lean([x, y, z]): Lean) -> Self {
        Self::new(Fx::from_bits(x), Fx::from_bits(y), Fx::from_bits(z))
    }
}

impl core::ops::Add for Lean {
    type Output = Self;

    #[inline(always)]
    fn add(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0] + x, self.0[1] + y, self.0[2] + z])
    }
}

impl core::ops::Sub for Lean {
    type Output = Self;

    #[inline(always)]
    fn sub(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0] - x, self.0[1] - y, self.0[2] - z])
    }
}

impl core::ops::Mul<Factor> for Lean {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: Factor) -> Self {
        self.each(|part| factor.of(part))
    }
}
