//! Arithmetic on the three 64-bit components of a vector at once, with the same bits on every processor.
//!
//! AVX2 holds a vector in one register, and other processors in three integers. As for a [`Lean`], each caller bounds
//! what it passes in.

use crate::Wide;
use crate::math::lean::Lean;

/// A vector in memory, with a zero that fills it up to a register.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub struct Padded(pub(super) [i64; 4]);

impl Padded {
    #[inline(always)]
    pub fn lean(&self) -> Lean {
        Lean([self.0[0], self.0[1], self.0[2]])
    }
}

/// The factor `digits / 2^shift`, with 31 digits at most and a shift from 1 to 32.
#[derive(Clone, Copy)]
pub struct Scale {
    pub(super) digits: u32,
    pub(super) shift: u32,
}

impl Scale {
    pub const SHARE_BITS: u32 = 31;

    /// From a positive number below 2³⁰. One below a quarter has fewer digits.
    pub fn new(factor: Wide) -> Self {
        let dropped = (97u32.saturating_sub(factor.to_bits().leading_zeros())).max(32);
        let nearest = ((factor.to_bits() >> (dropped - 1)) + 1) >> 1;
        Self { digits: nearest.min(i32::MAX.into()) as u32, shift: 64 - dropped }
    }

    /// From a number from zero to under one, with [`SHARE_BITS`](Self::SHARE_BITS) fractional bits.
    #[inline(always)]
    pub fn share(bits: i64) -> Self {
        debug_assert!((0..1 << Self::SHARE_BITS).contains(&bits));
        Self { digits: bits as u32, shift: Self::SHARE_BITS }
    }
}

/// One way to hold vectors.
pub trait Triples: Copy {
    type Vector: Copy;
    /// A vector whose components are within ±2³⁰.
    type Short: Copy;

    fn pack(self, vector: Lean) -> Self::Vector;
    fn load(self, from: &Padded) -> Self::Vector;
    fn pad(self, vector: Self::Vector) -> Padded;
    fn add(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn sub(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn min(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn max(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// See [`Lean::is_within`].
    fn is_within(self, vector: Self::Vector, bound: i64) -> bool;
    /// The product, floored.
    fn times(self, vector: Self::Vector, scale: Scale) -> Self::Vector;
    /// The same to nearest, with ties up.
    fn times_rounded(self, vector: Self::Vector, scale: Scale) -> Self::Vector;
    /// The vector over 2^`bits`, to nearest with ties up. `bits` is from 1 to 32.
    fn shorten(self, vector: Self::Vector, bits: u32) -> Self::Short;
    /// The vector times 2³².
    fn lengthen(self, vector: Self::Short) -> Self::Vector;
    /// `a·a` and `a·b`.
    fn dots(self, a: Self::Short, b: Self::Short) -> [i64; 2];
    fn square(self, vector: Self::Short) -> i64;

    #[inline(always)]
    fn unpack(self, vector: Self::Vector) -> Lean {
        self.pad(vector).lean()
    }

    /// See [`Lean::shrunk`].
    #[inline(always)]
    fn shrunk(self, vector: Self::Vector, bound: i64) -> Self::Vector {
        if self.is_within(vector, bound) {
            return vector;
        }
        crate::math::raw::rarely();
        self.pack(self.unpack(vector).shrunk(bound))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::TestRunner;

    use super::*;
    use crate::dispatch;
    use crate::simd::{Level, Plain};

    type Results = ([[i64; 3]; 7], [i64; 3], bool);

    #[inline(always)]
    fn every_operation<T: Triples>(triples: T, [a, b]: [Lean; 2], scale: Scale, bound: i64) -> Results {
        let (a, b) = (triples.pack(a), triples.load(&Plain.pad(b)));
        let (own, other) = (triples.shorten(a, 9), triples.shorten(b, 9));
        let vectors = [
            triples.add(a, b),
            triples.sub(a, b),
            triples.min(a, b),
            triples.max(a, b),
            triples.times(a, scale),
            triples.times_rounded(a, scale),
            triples.lengthen(own),
        ];
        let [square, dot] = triples.dots(own, other);
        let scalars = [square, dot, triples.square(other)];
        (vectors.map(|vector| triples.unpack(vector).0), scalars, triples.is_within(a, bound))
    }

    #[test]
    fn every_kind_of_triples_does_exact_integer_arithmetic() {
        const MOST: i64 = 1 << 39;
        let part = prop_oneof![-MOST..MOST, -600..600_i64, Just(-MOST), Just(MOST - 1)];
        let digits = prop_oneof![0..1_u32 << 31, Just(i32::MAX as u32), 0..3_u32];
        let vectors = prop::array::uniform2(prop::array::uniform3(part));
        let cases = (vectors, digits, 8..=32_u32, 0..41_u32, any::<bool>());
        let outcome = TestRunner::deterministic().run(&cases, |([a, b], digits, shift, bits, is_scalar)| {
            let (scale, bound) = (Scale { digits, shift }, 1 << bits);
            let level = if is_scalar { Level::PLAIN } else { Level::default() };
            let results =
                dispatch!(level, simd => every_operation(simd.triples(), [Lean(a), Lean(b)], scale, bound));
            let both = |of: fn(i64, i64) -> i64| [0, 1, 2].map(|at| of(a[at], b[at]));
            let times =
                |carry: i128| a.map(|part| ((i128::from(part) * i128::from(digits) + carry) >> shift) as i64);
            let [own, other] = [a, b].map(|vector| vector.map(|part| (part + 256).div_euclid(512)));
            let dot = |a: [i64; 3], b: [i64; 3]| (0..3).map(|at| a[at] * b[at]).sum();
            let vectors = [
                both(|a, b| a + b),
                both(|a, b| a - b),
                both(i64::min),
                both(i64::max),
                times(0),
                times(1 << (shift - 1)),
                own.map(|part| part << 32),
            ];
            let is_within = a.iter().all(|part| (-bound..bound).contains(part));
            assert_eq!(results, (vectors, [dot(own, own), dot(own, other), dot(other, other)], is_within));
            Ok(())
        });
        outcome.unwrap();
    }

    #[test]
    fn a_scale_is_the_nearest_that_its_digits_allow() {
        let parts = |factor: Wide| (Scale::new(factor).digits, Scale::new(factor).shift);
        assert_eq!(parts(crate::wide!(1)), (1 << 30, 30));
        assert_eq!(parts(crate::wide!(409.6)), (1_717_986_918, 22));
        assert_eq!(parts(crate::wide!(0.001)), (4_294_967, 32));
        assert_eq!(parts(crate::wide!(1.9999999999)), (i32::MAX as u32, 30));
    }
}
