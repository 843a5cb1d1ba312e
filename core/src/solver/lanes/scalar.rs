//! Lanes for any processor: one place at a time.

use super::{FACTOR_BITS, Lanes, Record, WIDTH, Words, find};
use crate::solver::operations::plain_operations;

#[derive(Clone, Copy)]
pub(super) struct Place(pub usize);

impl Lanes for Place {
    type Narrow = i32;
    type Broad = i64;

    plain_operations! {
        splat(value: i32) -> i32 = value;
        add(a: i32, b: i32) -> i32 = a.wrapping_add(b);
        sub(a: i32, b: i32) -> i32 = a.wrapping_sub(b);
        min(a: i32, b: i32) -> i32 = a.min(b);
        max(a: i32, b: i32) -> i32 = a.max(b);
        and(a: i32, b: i32) -> i32 = a & b;
        or(a: i32, b: i32) -> i32 = a | b;
        greater(a: i32, b: i32) -> i32 = -i32::from(a > b);
        any(mask: i32) -> bool = mask != 0;
        product(a: i32, b: i32) -> i64 = i64::from(a).wrapping_mul(b.into());
        plus(a: i64, b: i64) -> i64 = a.wrapping_add(b);
        minus(a: i64, b: i64) -> i64 = a.wrapping_sub(b);
        round(sum: i64) -> i32 = (sum.wrapping_add(1 << (FACTOR_BITS - 1)) >> FACTOR_BITS) as i32;
        floor(sum: i64) -> i32 = (sum >> FACTOR_BITS) as i32;
        top(sum: i64) -> i32 = (sum >> 32) as i32;
    }

    #[inline(always)]
    fn cover(self, count: usize, mut work: impl FnMut(Self)) {
        for place in 0..count.min(WIDTH) {
            work(Self(place));
        }
    }

    #[inline(always)]
    fn load(self, from: &Words) -> i32 {
        from.0[self.0]
    }

    #[inline(always)]
    fn store(self, value: i32, to: &mut Words) {
        to.0[self.0] = value;
    }

    #[inline(always)]
    fn gather(self, records: &[Record], places: &[usize; WIDTH], pair: usize) -> [i64; 2] {
        records[find(records, places[self.0])][pair]
    }

    #[inline(always)]
    fn scatter(self, sums: [i64; 2], records: &mut [Record], places: &[usize; WIDTH], pair: usize) {
        records[find(records, places[self.0])][pair] = sums;
    }
}
