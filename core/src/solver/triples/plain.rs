//! Triples for any processor: one component at a time.

use super::{Padded, Scale, Triples};
use crate::math::raw::product;
use crate::solver::lean::Lean;
use crate::solver::operations::plain_operations;

#[derive(Clone, Copy)]
pub(in crate::solver) struct Plain;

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

    /// Out of line, so that a caller that seldom takes this path stays small.
    #[inline(never)]
    fn enable<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }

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
