//! Products that keep every bit, for decisions that rounding must not make.

use tautline_base::math::raw;
use tautline_base::{Fx, Vec3};

/// An exact cross product, with 64 fractional bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Cross(pub [i128; 3]);

/// An exact triple product, good for comparing only.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Triple {
    high: i128,
    low: i128,
}

impl Triple {
    pub const ZERO: Self = Self { high: 0, low: 0 };
}

impl Cross {
    #[inline]
    pub fn of(a: Vec3, b: Vec3) -> Self {
        let minor = |p: Fx, q: Fx, r: Fx, s: Fx| p.product(q) - r.product(s);
        Self([minor(a.y, b.z, a.z, b.y), minor(a.z, b.x, a.x, b.z), minor(a.x, b.y, a.y, b.x)])
    }

    /// Twice a triangle's area, along the normal about which it winds anticlockwise.
    #[inline]
    pub fn of_triangle([a, b, c]: [Vec3; 3]) -> Self {
        Self::of(b - a, c - a)
    }

    /// The dot product. It is exact while the three factors' lengths multiply to less than 2⁵⁴ m³,
    /// which is 250 km each.
    #[inline]
    pub fn dot(self, vector: Vec3) -> Triple {
        const SPLIT: u32 = 24;
        const LOW: i64 = (1 << SPLIT) - 1;
        let (mut high, mut low) = (0_i128, 0_i128);
        for (minor, part) in self.0.into_iter().zip(vector.to_array()) {
            high = high.wrapping_add(minor.wrapping_mul((part.to_bits() >> SPLIT).into()));
            low = low.wrapping_add(minor.wrapping_mul((part.to_bits() & LOW).into()));
        }
        Triple { high: high.wrapping_add(low >> SPLIT), low: low & i128::from(LOW) }
    }

    /// The greatest magnitude of a component.
    #[inline]
    pub fn max_norm(self) -> u128 {
        let [x, y, z] = self.0.map(i128::unsigned_abs);
        x.max(y).max(z)
    }

    /// The same direction, shifted until its greatest component has `bits` bits, at most 61.
    #[inline]
    pub fn with_bits(self, bits: i32) -> Vec3 {
        let [x, y, z] = self.0;
        let length = 128 - (x.unsigned_abs() | y.unsigned_abs() | z.unsigned_abs()).leading_zeros() as i32;
        let [x, y, z] = if length > bits {
            let shift = (length - bits) as u32;
            [raw::round_shift(x, shift), raw::round_shift(y, shift), raw::round_shift(z, shift)]
        } else {
            let shift = bits - length;
            [x << shift, y << shift, z << shift]
        };
        Vec3::new(Fx::from_bits(x as i64), Fx::from_bits(y as i64), Fx::from_bits(z as i64))
    }

    /// The same direction with so many digits that only a `wide_dot` or a [`Cross`] can use it.
    #[inline]
    pub fn direction(self) -> Vec3 {
        self.with_bits(60)
    }

    /// The unit vector in this direction, or `None` for zero.
    #[inline]
    pub fn normalized(self) -> Option<Vec3> {
        self.direction().normalized()
    }
}

/// `magnitude`, negated if `sign` is negative.
#[inline(always)]
pub(super) fn signed(magnitude: Fx, sign: Fx) -> Fx {
    if sign < Fx::ZERO { -magnitude } else { magnitude }
}

/// `vector`, reversed if need be so that it does not point against `guide`.
#[inline]
pub(super) fn towards(vector: Vec3, guide: Vec3) -> Vec3 {
    if vector.wide_dot(guide).to_bits() < 0 { -vector } else { vector }
}

/// The index of the first greatest value, or 0 if there is none.
#[inline(always)]
pub(super) fn first_greatest<T: Ord + Copy>(values: impl IntoIterator<Item = T>) -> usize {
    let mut values = values.into_iter();
    let Some(mut greatest) = values.next() else { return 0 };
    let mut first = 0;
    for (before, value) in values.enumerate() {
        if value > greatest {
            (first, greatest) = (before + 1, value);
        }
    }
    first
}
