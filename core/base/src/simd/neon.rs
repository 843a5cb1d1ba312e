//! The backend for 64-bit ARM processors: four places at a time. A sum is the first two, then the others.

use core::arch::aarch64::*;

use fearless_simd::{Neon, SimdFrom, i32x4, i64x2, kernel};

use super::lanes::{FACTOR_BITS, Lanes, Record, WIDTH, Words, find};
use super::triples::Triples;
use super::{Backend, Plain};

pub type Native = Neon;

pub fn detect() -> Option<Native> {
    fearless_simd::Level::new().as_neon()
}

impl Backend for Neon {
    #[inline(always)]
    fn enable<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }

    #[inline(always)]
    fn lanes(self) -> impl Lanes {
        Half { neon: self, index: 0 }
    }

    #[inline(always)]
    fn triples(self) -> impl Triples {
        Plain
    }
}

#[derive(Clone, Copy)]
struct Half {
    neon: Neon,
    index: usize,
}

type Halves = [int64x2_t; 2];

const SHIFT: i32 = FACTOR_BITS as i32;

macro_rules! operations {
    ($($name:ident($($argument:ident: $type:ty),+) -> $output:ty = $body:expr;)+) => {$(
        #[inline(always)]
        fn $name(self, $($argument: $type),+) -> $output {
            kernel!(
                #[inline(always)]
                fn operation(_proof: Neon, $($argument: $type),+) -> $output {
                    $body
                }
            );
            operation(self.neon, $($argument),+)
        }
    )+};
}

kernel!(
    /// Two pairs, as their firsts and their seconds.
    #[inline(always)]
    fn transpose(_proof: Neon, a: int64x2_t, b: int64x2_t) -> Halves {
        [vzip1q_s64(a, b), vzip2q_s64(a, b)]
    }
);

impl Lanes for Half {
    type Narrow = int32x4_t;
    type Broad = Halves;

    operations! {
        splat(value: i32) -> int32x4_t = vdupq_n_s32(value);
        add(a: int32x4_t, b: int32x4_t) -> int32x4_t = vaddq_s32(a, b);
        sub(a: int32x4_t, b: int32x4_t) -> int32x4_t = vsubq_s32(a, b);
        min(a: int32x4_t, b: int32x4_t) -> int32x4_t = vminq_s32(a, b);
        max(a: int32x4_t, b: int32x4_t) -> int32x4_t = vmaxq_s32(a, b);
        and(a: int32x4_t, b: int32x4_t) -> int32x4_t = vandq_s32(a, b);
        or(a: int32x4_t, b: int32x4_t) -> int32x4_t = vorrq_s32(a, b);
        greater(a: int32x4_t, b: int32x4_t) -> int32x4_t = vreinterpretq_s32_u32(vcgtq_s32(a, b));
        any(mask: int32x4_t) -> bool = vminvq_s32(mask) != 0;
        product(a: int32x4_t, b: int32x4_t) -> Halves = [vmull_s32(vget_low_s32(a), vget_low_s32(b)), vmull_high_s32(a, b)];
        plus(a: Halves, b: Halves) -> Halves = [vaddq_s64(a[0], b[0]), vaddq_s64(a[1], b[1])];
        minus(a: Halves, b: Halves) -> Halves = [vsubq_s64(a[0], b[0]), vsubq_s64(a[1], b[1])];
        round(sum: Halves) -> int32x4_t = vrshrn_high_n_s64::<SHIFT>(vrshrn_n_s64::<SHIFT>(sum[0]), sum[1]);
        floor(sum: Halves) -> int32x4_t = vshrn_high_n_s64::<SHIFT>(vshrn_n_s64::<SHIFT>(sum[0]), sum[1]);
        top(sum: Halves) -> int32x4_t = vshrn_high_n_s64::<32>(vshrn_n_s64::<32>(sum[0]), sum[1]);
    }

    #[inline(always)]
    fn cover(self, count: usize, mut work: impl FnMut(Self)) {
        for index in 0..count.min(WIDTH).div_ceil(4) {
            work(Self { index, ..self });
        }
    }

    #[inline(always)]
    fn load(self, from: &Words) -> int32x4_t {
        i32x4::simd_from(self.neon, from.0.as_chunks::<4>().0[self.index]).into()
    }

    #[inline(always)]
    fn store(self, value: int32x4_t, to: &mut Words) {
        to.0.as_chunks_mut::<4>().0[self.index] = i32x4::simd_from(self.neon, value).into();
    }

    #[inline(always)]
    fn gather(self, records: &[Record], places: &[usize; WIDTH], pair: usize) -> [Halves; 2] {
        let of = |at: usize| {
            i64x2::simd_from(self.neon, records[find(records, places[4 * self.index + at])][pair]).into()
        };
        let (low, high) = (transpose(self.neon, of(0), of(1)), transpose(self.neon, of(2), of(3)));
        [[low[0], high[0]], [low[1], high[1]]]
    }

    #[inline(always)]
    fn scatter(self, sums: [Halves; 2], records: &mut [Record], places: &[usize; WIDTH], pair: usize) {
        let halves =
            [transpose(self.neon, sums[0][0], sums[1][0]), transpose(self.neon, sums[0][1], sums[1][1])];
        for at in 0..4 {
            records[find(records, places[4 * self.index + at])][pair] =
                i64x2::simd_from(self.neon, halves[at / 2][at % 2]).into();
        }
    }
}
