//! Lanes for x86-64 processors that have AVX-512, in which a whole sum fits one register.
//!
//! A word lies in the low half of its place's 64 bits, where a product takes it from. The high half is never read.

use core::arch::x86_64::*;

use fearless_simd::{Avx512, Simd, SimdFrom, i32x8, i64x2, kernel};

use super::lanes::{FACTOR_BITS, HALF, Lanes, Record, WIDTH, Words, find};
use super::operations::x86_operations;

#[derive(Clone, Copy)]
pub struct Broad(Avx512);

impl Broad {
    pub fn detect() -> Option<Self> {
        fearless_simd::Level::new().as_avx512().map(Self)
    }

    /// See [`Backend::enable`](super::Backend::enable).
    #[inline(always)]
    pub fn enable<R>(self, work: impl FnOnce() -> R) -> R {
        self.0.vectorize(work)
    }

    #[inline(always)]
    pub fn lanes(self) -> impl Lanes {
        self.0
    }
}

/// A bit for each low half.
const WORDS: __mmask16 = 0x5555;

kernel!(
    #[inline(always)]
    fn joined(_proof: Avx512, pairs: [__m128i; 4]) -> __m512i {
        let (low, high) = (_mm256_set_m128i(pairs[1], pairs[0]), _mm256_set_m128i(pairs[3], pairs[2]));
        _mm512_inserti64x4::<1>(_mm512_castsi256_si512(low), high)
    }
);

kernel!(
    #[inline(always)]
    fn split(_proof: Avx512, whole: __m512i) -> [__m128i; 4] {
        [
            _mm512_castsi512_si128(whole),
            _mm512_extracti32x4_epi32::<1>(whole),
            _mm512_extracti32x4_epi32::<2>(whole),
            _mm512_extracti32x4_epi32::<3>(whole),
        ]
    }
);

kernel!(
    /// The firsts of each pair of two registers, and then the seconds. It is its own inverse.
    #[inline(always)]
    fn interleaved(_proof: Avx512, a: __m512i, b: __m512i) -> [__m512i; 2] {
        [_mm512_unpacklo_epi64(a, b), _mm512_unpackhi_epi64(a, b)]
    }
);

kernel!(
    #[inline(always)]
    fn narrowed(_proof: Avx512, words: __m512i) -> __m256i {
        _mm512_cvtepi64_epi32(words)
    }
);

impl Lanes for Avx512 {
    type Narrow = __m512i;
    type Broad = __m512i;

    x86_operations! {
        proof: Avx512;
        load(from: &Words) -> __m512i = _mm512_cvtepi32_epi64(i32x8::simd_from(proof, from.0).into());
    }

    x86_operations! {
        _proof: Avx512;
        splat(value: i32) -> __m512i = _mm512_set1_epi32(value);
        add(a: __m512i, b: __m512i) -> __m512i = _mm512_add_epi32(a, b);
        sub(a: __m512i, b: __m512i) -> __m512i = _mm512_sub_epi32(a, b);
        min(a: __m512i, b: __m512i) -> __m512i = _mm512_min_epi32(a, b);
        max(a: __m512i, b: __m512i) -> __m512i = _mm512_max_epi32(a, b);
        and(a: __m512i, b: __m512i) -> __m512i = _mm512_and_si512(a, b);
        or(a: __m512i, b: __m512i) -> __m512i = _mm512_or_si512(a, b);
        greater(a: __m512i, b: __m512i) -> __m512i = _mm512_movm_epi32(_mm512_cmpgt_epi32_mask(a, b));
        any(mask: __m512i) -> bool = _mm512_movepi32_mask(mask) & WORDS != 0;
        product(a: __m512i, b: __m512i) -> __m512i = _mm512_mul_epi32(a, b);
        plus(a: __m512i, b: __m512i) -> __m512i = _mm512_add_epi64(a, b);
        minus(a: __m512i, b: __m512i) -> __m512i = _mm512_sub_epi64(a, b);
        round(sum: __m512i) -> __m512i =
            _mm512_srli_epi64::<FACTOR_BITS>(_mm512_add_epi64(sum, _mm512_set1_epi64(HALF.into())));
        floor(sum: __m512i) -> __m512i = _mm512_srli_epi64::<FACTOR_BITS>(sum);
        top(sum: __m512i) -> __m512i = _mm512_srli_epi64::<32>(sum);
    }

    #[inline(always)]
    fn cover(self, _: usize, mut work: impl FnMut(Self)) {
        work(self);
    }

    #[inline(always)]
    fn store(self, value: __m512i, to: &mut Words) {
        to.0 = i32x8::simd_from(self, narrowed(self, value)).into();
    }

    #[inline(always)]
    fn gather(self, records: &[Record], places: &[usize; WIDTH], pair: usize) -> [__m512i; 2] {
        let of =
            |place: usize| __m128i::from(i64x2::simd_from(self, records[find(records, places[place])][pair]));
        let (even, odd) = ([of(0), of(2), of(4), of(6)], [of(1), of(3), of(5), of(7)]);
        interleaved(self, joined(self, even), joined(self, odd))
    }

    #[inline(always)]
    fn scatter(self, sums: [__m512i; 2], records: &mut [Record], places: &[usize; WIDTH], pair: usize) {
        let [even, odd] = interleaved(self, sums[0], sums[1]);
        let halves = [split(self, even), split(self, odd)];
        for place in 0..WIDTH {
            records[find(records, places[place])][pair] =
                i64x2::simd_from(self, halves[place % 2][place / 2]).into();
        }
    }
}
