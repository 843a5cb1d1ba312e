//! Lanes for x86-64 processors that have AVX2. A sum is the even places, then the odd ones.

use core::arch::x86_64::*;

use fearless_simd::{Avx2, Level, Simd, SimdFrom, i32x8, i64x2, kernel};

use super::{FACTOR_BITS, Kernel, Lanes, Record, WIDTH, Words, find};
use crate::solver::operations::avx2_operations;

/// Runs a kernel, or gives it back if this processor cannot.
pub(super) fn run<K: Kernel>(kernel: K) -> Option<K> {
    let Some(avx2) = Level::new().as_avx2() else { return Some(kernel) };
    avx2.vectorize(
        #[inline(always)]
        || kernel.run(avx2),
    );
    None
}

type Halves = [__m256i; 2];

const SHIFT: i32 = FACTOR_BITS as i32;

kernel!(
    /// Two pairs of pairs, as their firsts and their seconds.
    #[inline(always)]
    fn unzip(_proof: Avx2, pairs: [__m128i; 4]) -> Halves {
        let (a, b) = (_mm256_set_m128i(pairs[2], pairs[0]), _mm256_set_m128i(pairs[3], pairs[1]));
        [_mm256_unpacklo_epi64(a, b), _mm256_unpackhi_epi64(a, b)]
    }
);

kernel!(
    #[inline(always)]
    fn zip(_proof: Avx2, firsts: __m256i, seconds: __m256i) -> [__m128i; 4] {
        let (a, b) = (_mm256_unpacklo_epi64(firsts, seconds), _mm256_unpackhi_epi64(firsts, seconds));
        [
            _mm256_castsi256_si128(a),
            _mm256_castsi256_si128(b),
            _mm256_extracti128_si256::<1>(a),
            _mm256_extracti128_si256::<1>(b),
        ]
    }
);

impl Lanes for Avx2 {
    type Narrow = __m256i;
    type Broad = Halves;

    avx2_operations! {
        _proof;
        splat(value: i32) -> __m256i = _mm256_set1_epi32(value);
        add(a: __m256i, b: __m256i) -> __m256i = _mm256_add_epi32(a, b);
        sub(a: __m256i, b: __m256i) -> __m256i = _mm256_sub_epi32(a, b);
        min(a: __m256i, b: __m256i) -> __m256i = _mm256_min_epi32(a, b);
        max(a: __m256i, b: __m256i) -> __m256i = _mm256_max_epi32(a, b);
        and(a: __m256i, b: __m256i) -> __m256i = _mm256_and_si256(a, b);
        or(a: __m256i, b: __m256i) -> __m256i = _mm256_or_si256(a, b);
        greater(a: __m256i, b: __m256i) -> __m256i = _mm256_cmpgt_epi32(a, b);
        any(mask: __m256i) -> bool = _mm256_movemask_epi8(mask) != 0;
        product(a: __m256i, b: __m256i) -> Halves = [
            _mm256_mul_epi32(a, b),
            _mm256_mul_epi32(_mm256_shuffle_epi32::<0xf5>(a), _mm256_shuffle_epi32::<0xf5>(b)),
        ];
        plus(a: Halves, b: Halves) -> Halves = [_mm256_add_epi64(a[0], b[0]), _mm256_add_epi64(a[1], b[1])];
        minus(a: Halves, b: Halves) -> Halves = [_mm256_sub_epi64(a[0], b[0]), _mm256_sub_epi64(a[1], b[1])];
        round(sum: Halves) -> __m256i = {
            let half = _mm256_set1_epi64x(1 << (SHIFT - 1));
            _mm256_blend_epi32::<0xaa>(
                _mm256_srli_epi64::<SHIFT>(_mm256_add_epi64(sum[0], half)),
                _mm256_slli_epi64::<{ 32 - SHIFT }>(_mm256_add_epi64(sum[1], half)),
            )
        };
        // A product's own shuffle undoes this one, so the compiler leaves both out.
        floor(sum: Halves) -> __m256i = _mm256_blend_epi32::<0xaa>(
            _mm256_srli_epi64::<SHIFT>(sum[0]),
            _mm256_shuffle_epi32::<0xa0>(_mm256_srli_epi64::<SHIFT>(sum[1])),
        );
        top(sum: Halves) -> __m256i = _mm256_blend_epi32::<0xaa>(_mm256_srli_epi64::<32>(sum[0]), sum[1]);
    }

    #[inline(always)]
    fn cover(self, _: usize, mut work: impl FnMut(Self)) {
        work(self);
    }

    #[inline(always)]
    fn load(self, from: &Words) -> __m256i {
        i32x8::simd_from(self, from.0).into()
    }

    #[inline(always)]
    fn store(self, value: __m256i, to: &mut Words) {
        to.0 = i32x8::simd_from(self, value).into();
    }

    #[inline(always)]
    fn gather(self, records: &[Record], places: &[usize; WIDTH], pair: usize) -> [Halves; 2] {
        let of =
            |place: usize| __m128i::from(i64x2::simd_from(self, records[find(records, places[place])][pair]));
        let (even, odd) =
            (unzip(self, [of(0), of(2), of(4), of(6)]), unzip(self, [of(1), of(3), of(5), of(7)]));
        [[even[0], odd[0]], [even[1], odd[1]]]
    }

    #[inline(always)]
    fn scatter(self, sums: [Halves; 2], records: &mut [Record], places: &[usize; WIDTH], pair: usize) {
        let halves = [zip(self, sums[0][0], sums[1][0]), zip(self, sums[0][1], sums[1][1])];
        for place in 0..WIDTH {
            records[find(records, places[place])][pair] =
                i64x2::simd_from(self, halves[place % 2][place / 2]).into();
        }
    }
}
