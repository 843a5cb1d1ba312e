//! Arithmetic on eight 32-bit values at once, with the same bits on every processor.
//!
//! Data lies in [`Words`]. A [`Lanes`] works on some or all of their eight places: AVX2 and AVX-512 on all, NEON and
//! WebAssembly on four, and plain integers on one. Every operation is exact or wraps, alike in each, and none looks
//! across places but [`Word::any`], which may only be used to skip work that would change nothing.

use core::ops::{Add, BitAnd, BitOr, Mul, Neg, Not, Sub};

pub const WIDTH: usize = 8;
/// The fractional bits of a factor, which is within ±8. [`Sum::round`] takes them off a product again.
pub const FACTOR_BITS: u32 = 28;
/// Half of a word's last bit, in a sum.
pub const HALF: i32 = 1 << (FACTOR_BITS - 1);

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub struct Words(pub [i32; WIDTH]);

/// Six sums that belong together, as three pairs.
pub type Record = [[i64; 2]; 3];

/// Where a place's record is in a list whose length is a power of two. That takes no branch, as a check would.
#[inline(always)]
pub(super) fn find(records: &[Record], place: usize) -> usize {
    debug_assert!(records.len().is_power_of_two() && place < records.len());
    place & (records.len() - 1)
}

/// One way to work on places. A mask is -1 where it holds, and else 0.
pub trait Lanes: Copy {
    type Narrow: Copy;
    type Broad: Copy;

    /// Runs `work` as often as it takes to cover the first `count` places.
    fn cover(self, count: usize, work: impl FnMut(Self));
    fn load(self, from: &Words) -> Self::Narrow;
    fn store(self, value: Self::Narrow, to: &mut Words);
    fn splat(self, value: i32) -> Self::Narrow;
    fn add(self, a: Self::Narrow, b: Self::Narrow) -> Self::Narrow;
    fn sub(self, a: Self::Narrow, b: Self::Narrow) -> Self::Narrow;
    fn min(self, a: Self::Narrow, b: Self::Narrow) -> Self::Narrow;
    fn max(self, a: Self::Narrow, b: Self::Narrow) -> Self::Narrow;
    fn and(self, a: Self::Narrow, b: Self::Narrow) -> Self::Narrow;
    fn or(self, a: Self::Narrow, b: Self::Narrow) -> Self::Narrow;
    fn greater(self, a: Self::Narrow, b: Self::Narrow) -> Self::Narrow;
    fn any(self, mask: Self::Narrow) -> bool;
    fn product(self, a: Self::Narrow, b: Self::Narrow) -> Self::Broad;
    fn plus(self, a: Self::Broad, b: Self::Broad) -> Self::Broad;
    fn minus(self, a: Self::Broad, b: Self::Broad) -> Self::Broad;
    /// The low 32 bits of the sum over 2^[`FACTOR_BITS`], to nearest with ties up.
    fn round(self, sum: Self::Broad) -> Self::Narrow;
    /// The same, floored.
    fn floor(self, sum: Self::Broad) -> Self::Narrow;
    /// The high 32 bits.
    fn top(self, sum: Self::Broad) -> Self::Narrow;
    /// One pair of each place's record.
    fn gather(self, records: &[Record], places: &[usize; WIDTH], pair: usize) -> [Self::Broad; 2];
    fn scatter(self, sums: [Self::Broad; 2], records: &mut [Record], places: &[usize; WIDTH], pair: usize);

    #[inline(always)]
    fn read(self, from: &Words) -> Word<Self> {
        Word(self, self.load(from))
    }

    #[inline(always)]
    fn all(self, value: i32) -> Word<Self> {
        Word(self, self.splat(value))
    }
}

/// A 32-bit value in each place.
#[derive(Clone, Copy)]
pub struct Word<L: Lanes>(L, L::Narrow);

/// A 64-bit sum of products in each place.
#[derive(Clone, Copy)]
pub struct Sum<L: Lanes>(L, L::Broad);

impl<L: Lanes> Word<L> {
    #[inline(always)]
    pub fn write(self, to: &mut Words) {
        self.0.store(self.1, to);
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        Self(self.0, self.0.min(self.1, other.1))
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        Self(self.0, self.0.max(self.1, other.1))
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        self.max(-self)
    }

    /// The value held within ±`most`.
    #[inline(always)]
    pub fn within(self, most: Self) -> Self {
        self.max(-most).min(most)
    }

    /// The mask of where it is greater.
    #[inline(always)]
    pub fn above(self, other: Self) -> Self {
        Self(self.0, self.0.greater(self.1, other.1))
    }

    /// Whether this mask holds anywhere.
    #[inline(always)]
    pub fn any(self) -> bool {
        self.0.any(self.1)
    }
}

impl<L: Lanes> Sum<L> {
    #[inline(always)]
    pub fn round(self) -> Word<L> {
        Word(self.0, self.0.round(self.1))
    }

    /// With [`HALF`] in the sum this is to nearest too, and quicker.
    #[inline(always)]
    pub fn floor(self) -> Word<L> {
        Word(self.0, self.0.floor(self.1))
    }

    /// The mask of where it is below zero.
    #[inline(always)]
    pub fn is_negative(self) -> Word<L> {
        self.0.all(0).above(Word(self.0, self.0.top(self.1)))
    }

    /// Each place's record, from a list whose length is a power of two.
    #[inline(always)]
    pub fn gather(lanes: L, records: &[Record], places: &[usize; WIDTH]) -> [Self; 6] {
        assert!(!records.is_empty());
        let ([a, b], [c, d]) = (lanes.gather(records, places, 0), lanes.gather(records, places, 1));
        let [e, f] = lanes.gather(records, places, 2);
        [Self(lanes, a), Self(lanes, b), Self(lanes, c), Self(lanes, d), Self(lanes, e), Self(lanes, f)]
    }

    /// Writes records back. Places that name one record must agree on it.
    #[inline(always)]
    pub fn scatter([a, b, c, d, e, f]: [Self; 6], records: &mut [Record], places: &[usize; WIDTH]) {
        assert!(!records.is_empty());
        // A copy, or each place is read again after every write.
        let places = &{ *places };
        a.0.scatter([a.1, b.1], records, places, 0);
        a.0.scatter([c.1, d.1], records, places, 1);
        a.0.scatter([e.1, f.1], records, places, 2);
    }
}

macro_rules! operators {
    ($($trait:ident::$method:ident($from:ident) -> $to:ident = $operation:ident;)+) => {$(
        impl<L: Lanes> $trait for $from<L> {
            type Output = $to<L>;

            #[inline(always)]
            fn $method(self, other: Self) -> $to<L> {
                $to(self.0, self.0.$operation(self.1, other.1))
            }
        }
    )+};
}

operators! {
    Add::add(Word) -> Word = add;
    Sub::sub(Word) -> Word = sub;
    BitAnd::bitand(Word) -> Word = and;
    BitOr::bitor(Word) -> Word = or;
    Mul::mul(Word) -> Sum = product;
    Add::add(Sum) -> Sum = plus;
    Sub::sub(Sum) -> Sum = minus;
}

impl<L: Lanes> Neg for Word<L> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        self.0.all(0) - self
    }
}

impl<L: Lanes> Not for Word<L> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self.0.all(-1) - self
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::TestRunner;

    use super::*;
    use crate::dispatch_lanes;
    use crate::simd::Level;

    #[inline(always)]
    fn every_operation(
        lanes: impl Lanes,
        given: [Words; 3],
        results: &mut [Words; 4],
        records: &mut [Record; WIDTH],
    ) {
        let places = [3, 0, 7, 1, 6, 2, 5, 4];
        lanes.cover(WIDTH, |lanes| {
            let [a, b, c] = given.map(|words| lanes.read(&words));
            let mut sums = Sum::gather(lanes, records, &places);
            (sums[1], sums[4]) = (sums[0] + a * b, sums[5] - b * c);
            sums[2] = sums[3].floor() * c;
            Sum::scatter(sums, records, &places);
            (sums[1].round() + a.min(b)).write(&mut results[0]);
            (sums[4].is_negative() - b.max(c)).write(&mut results[1]);
            (a.above(b) & c | !b).write(&mut results[2]);
            if a.above(c).any() { a.above(c) } else { lanes.all(0) }.write(&mut results[3]);
        });
    }

    #[test]
    fn every_kind_of_lanes_gives_what_wrapping_integers_do() {
        let word = prop_oneof![any::<i32>(), -2..2, Just(i32::MIN), Just(i32::MAX), Just(1 << 27)];
        let words = prop::array::uniform3(prop::array::uniform8(word));
        let cases = (words, any::<[Record; WIDTH]>(), 0..3_usize);
        let outcome = TestRunner::deterministic().run(&cases, |(given, before, kind)| {
            let (mut results, mut records) = ([Words::default(); 4], before);
            let level = [Level::PLAIN, Level { broad: None, ..Level::default() }, Level::default()][kind];
            dispatch_lanes!(level, lanes => every_operation(lanes, given.map(Words), &mut results, &mut records));
            for (lane, place) in [3, 0, 7, 1, 6, 2, 5, 4].into_iter().enumerate() {
                let ([a, b, c], mut record) = (given.map(|words| words[lane]), before[place]);
                record[0][1] = record[0][0].wrapping_add(i64::from(a) * i64::from(b));
                record[2][0] = record[2][1].wrapping_sub(i64::from(b) * i64::from(c));
                record[1][0] = i64::from((record[1][1] >> 28) as i32) * i64::from(c);
                let rounded = ((i128::from(record[0][1]) + (1 << 27)) >> 28) as i32;
                let wanted = [
                    rounded.wrapping_add(a.min(b)),
                    (-i32::from(record[2][0] < 0)).wrapping_sub(b.max(c)),
                    -i32::from(a > b) & c | !b,
                    -i32::from(a > c),
                ];
                prop_assert_eq!((results.map(|words| words.0[lane]), records[place]), (wanted, record));
            }
            Ok(())
        });
        outcome.unwrap();
    }
}
