//! The backend for any processor: one place or component at a time.

use super::Backend;
use super::lanes::{FACTOR_BITS, Lanes, Record, WIDTH, Words, find};
use super::operations::plain_operations;
use super::triples::{Padded, Scale, Triples};
use crate::math::lean::Lean;
use crate::math::raw::product;

#[derive(Clone, Copy)]
pub struct Plain;

impl Backend for Plain {
    /// Out of line, so that a caller that seldom takes this path stays small.
    #[inline(never)]
    fn enable<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }

    #[inline(always)]
    fn lanes(self) -> impl Lanes {
        Place(0)
    }

    #[inline(always)]
    fn triples(self) -> impl Triples {
        self
    }
}

#[derive(Clone, Copy)]
struct Place(usize);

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

#[inline(always)]
fn dot(Lean([a, b, c]): Lean, Lean([x, y, z]): Lean) -> i64 {
    a * x + b * y + c * z
}

#[inline(always)]
fn scaled(vector: Lean, Scale { digits, shift }: Scale, carry: i64) -> Lean {
    vector.each(|part| {
        let whole = (product(part, digits.into()) + i128::from(carry)) >> (shift % 64);
        debug_assert!(i64::try_from(whole).is_ok());
        whole as i64
    })
}

impl Triples for Plain {
    type Vector = Lean;
    type Short = Lean;

    plain_operations! {
        pack(vector: Lean) -> Lean = vector;
        load(from: &Padded) -> Lean = from.lean();
        pad(vector: Lean) -> Padded = Padded([vector.0[0], vector.0[1], vector.0[2], 0]);
        add(a: Lean, b: Lean) -> Lean = a + b;
        sub(a: Lean, b: Lean) -> Lean = a - b;
        min(a: Lean, b: Lean) -> Lean = Lean([a.0[0].min(b.0[0]), a.0[1].min(b.0[1]), a.0[2].min(b.0[2])]);
        max(a: Lean, b: Lean) -> Lean = Lean([a.0[0].max(b.0[0]), a.0[1].max(b.0[1]), a.0[2].max(b.0[2])]);
        is_within(vector: Lean, bound: i64) -> bool = vector.is_within(bound);
        times(vector: Lean, scale: Scale) -> Lean = scaled(vector, scale, 0);
        times_rounded(vector: Lean, scale: Scale) -> Lean = scaled(vector, scale, 1 << (scale.shift - 1));
        shorten(vector: Lean, bits: u32) -> Lean = {
            debug_assert!(vector.is_within(1 << 30 << bits));
            vector.each(|part| (part + (1 << (bits - 1))) >> bits)
        };
        lengthen(vector: Lean) -> Lean = vector.each(|part| part << 32);
        dots(a: Lean, b: Lean) -> [i64; 2] = [dot(a, a), dot(a, b)];
        square(vector: Lean) -> i64 = dot(vector, vector);
    }
}
