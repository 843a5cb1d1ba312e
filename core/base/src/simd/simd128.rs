//! The backend for WebAssembly with 128-bit vectors: four places at a time. A sum is the first two, then the others.

use core::arch::wasm32::*;

use super::lanes::{FACTOR_BITS, HALF, Lanes, Record, WIDTH, Words, find};
use super::operations::plain_operations;
use super::triples::Triples;
use super::{Backend, Plain};

#[derive(Clone, Copy)]
pub struct Native;

/// A module cannot ask at run time: an engine without these instructions refuses the whole of it.
pub fn detect() -> Option<Native> {
    Some(Native)
}

impl Backend for Native {
    #[inline(always)]
    fn enable<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }

    #[inline(always)]
    fn lanes(self) -> impl Lanes {
        Half(0)
    }

    #[inline(always)]
    fn triples(self) -> impl Triples {
        Plain
    }
}

#[derive(Clone, Copy)]
struct Half(usize);

type Halves = [v128; 2];

/// Two pairs, as their firsts and their seconds.
#[inline(always)]
fn transpose(a: v128, b: v128) -> Halves {
    [i64x2_shuffle::<0, 2>(a, b), i64x2_shuffle::<1, 3>(a, b)]
}

/// An unsigned shift leaves the same low words as a signed one, and x86 has only that.
#[inline(always)]
fn floor([low, high]: Halves) -> v128 {
    i32x4_shuffle::<0, 2, 4, 6>(u64x2_shr(low, FACTOR_BITS), u64x2_shr(high, FACTOR_BITS))
}

impl Lanes for Half {
    type Narrow = v128;
    type Broad = Halves;

    plain_operations! {
        splat(value: i32) -> v128 = i32x4_splat(value);
        add(a: v128, b: v128) -> v128 = i32x4_add(a, b);
        sub(a: v128, b: v128) -> v128 = i32x4_sub(a, b);
        min(a: v128, b: v128) -> v128 = i32x4_min(a, b);
        max(a: v128, b: v128) -> v128 = i32x4_max(a, b);
        and(a: v128, b: v128) -> v128 = v128_and(a, b);
        or(a: v128, b: v128) -> v128 = v128_or(a, b);
        greater(a: v128, b: v128) -> v128 = i32x4_gt(a, b);
        any(mask: v128) -> bool = v128_any_true(mask);
        product(a: v128, b: v128) -> Halves = [i64x2_extmul_low_i32x4(a, b), i64x2_extmul_high_i32x4(a, b)];
        plus(a: Halves, b: Halves) -> Halves = [i64x2_add(a[0], b[0]), i64x2_add(a[1], b[1])];
        minus(a: Halves, b: Halves) -> Halves = [i64x2_sub(a[0], b[0]), i64x2_sub(a[1], b[1])];
        round(sum: Halves) -> v128 = {
            let half = i64x2_splat(HALF.into());
            floor([i64x2_add(sum[0], half), i64x2_add(sum[1], half)])
        };
        floor(sum: Halves) -> v128 = floor(sum);
        top(sum: Halves) -> v128 = i32x4_shuffle::<1, 3, 5, 7>(sum[0], sum[1]);
    }

    #[inline(always)]
    fn cover(self, count: usize, mut work: impl FnMut(Self)) {
        for index in 0..count.min(WIDTH).div_ceil(4) {
            work(Self(index));
        }
    }

    #[inline(always)]
    fn load(self, from: &Words) -> v128 {
        let [a, b, c, d] = from.0.as_chunks().0[self.0];
        i32x4(a, b, c, d)
    }

    #[inline(always)]
    fn store(self, value: v128, to: &mut Words) {
        to.0.as_chunks_mut().0[self.0] = [
            i32x4_extract_lane::<0>(value),
            i32x4_extract_lane::<1>(value),
            i32x4_extract_lane::<2>(value),
            i32x4_extract_lane::<3>(value),
        ];
    }

    #[inline(always)]
    fn gather(self, records: &[Record], places: &[usize; WIDTH], pair: usize) -> [Halves; 2] {
        let of = |at: usize| {
            let [first, second] = records[find(records, places[4 * self.0 + at])][pair];
            i64x2(first, second)
        };
        let (low, high) = (transpose(of(0), of(1)), transpose(of(2), of(3)));
        [[low[0], high[0]], [low[1], high[1]]]
    }

    #[inline(always)]
    fn scatter(self, sums: [Halves; 2], records: &mut [Record], places: &[usize; WIDTH], pair: usize) {
        let halves = [transpose(sums[0][0], sums[1][0]), transpose(sums[0][1], sums[1][1])];
        for at in 0..4 {
            let both = halves[at / 2][at % 2];
            records[find(records, places[4 * self.0 + at])][pair] =
                [i64x2_extract_lane::<0>(both), i64x2_extract_lane::<1>(both)];
        }
    }
}
