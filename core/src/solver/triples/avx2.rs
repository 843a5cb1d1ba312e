//! Triples for x86-64 processors that have AVX2. The fourth lane is always zero, and a short vector is the low
//! halves of the lanes.

use core::arch::x86_64::*;

use fearless_simd::{Avx2, Level, Simd, SimdFrom, i64x4, kernel};

use super::{Padded, Scale, Triples};
use crate::solver::lean::Lean;
use crate::solver::operations::avx2_operations;

#[inline(always)]
pub(in crate::solver) fn find_widest() -> Option<Avx2> {
    Level::new().as_avx2()
}

kernel!(
    /// The product of each half of a lane on its own, since the processor multiplies no more at once.
    #[inline(always)]
    fn scaled(_proof: Avx2, vector: __m256i, scale: Scale, carry: i64) -> __m256i {
        let (digits, shift) = (_mm256_set1_epi32(scale.digits as i32), i64::from(scale.shift));
        let high = _mm256_mul_epi32(_mm256_shuffle_epi32::<0xf5>(vector), digits);
        let low = _mm256_add_epi64(_mm256_mul_epu32(vector, digits), _mm256_set1_epi64x(carry));
        _mm256_add_epi64(
            _mm256_sllv_epi64(high, _mm256_set1_epi64x(32 - shift)),
            _mm256_srlv_epi64(low, _mm256_set1_epi64x(shift)),
        )
    }
);

kernel!(
    /// The sum of its two halves.
    #[inline(always)]
    fn folded(_proof: Avx2, whole: __m256i) -> __m128i {
        _mm_add_epi64(_mm256_castsi256_si128(whole), _mm256_extracti128_si256::<1>(whole))
    }
);

impl Triples for Avx2 {
    type Vector = __m256i;
    type Short = __m256i;

    #[inline(always)]
    fn enable<R>(self, work: impl FnOnce() -> R) -> R {
        self.vectorize(work)
    }

    avx2_operations! {
        _proof;
        pack(vector: Lean) -> __m256i = _mm256_set_epi64x(0, vector.0[2], vector.0[1], vector.0[0]);
        load(from: &Padded) -> __m256i = i64x4::simd_from(_proof, from.0).into();
        pad(vector: __m256i) -> Padded = Padded(i64x4::simd_from(_proof, vector).into());
        add(a: __m256i, b: __m256i) -> __m256i = _mm256_add_epi64(a, b);
        sub(a: __m256i, b: __m256i) -> __m256i = _mm256_sub_epi64(a, b);
        min(a: __m256i, b: __m256i) -> __m256i = _mm256_blendv_epi8(a, b, _mm256_cmpgt_epi64(a, b));
        max(a: __m256i, b: __m256i) -> __m256i = _mm256_blendv_epi8(b, a, _mm256_cmpgt_epi64(a, b));
        is_within(vector: __m256i, bound: i64) -> bool = {
            let raised = _mm256_add_epi64(vector, _mm256_set1_epi64x(bound));
            _mm256_testz_si256(raised, _mm256_set1_epi64x(-2 * bound)) != 0
        };
        times(vector: __m256i, scale: Scale) -> __m256i = scaled(_proof, vector, scale, 0);
        times_rounded(vector: __m256i, scale: Scale) -> __m256i = scaled(_proof, vector, scale, 1 << (scale.shift - 1));
        shorten(vector: __m256i, bits: u32) -> __m256i = {
            let raised = _mm256_add_epi64(vector, _mm256_set1_epi64x(1 << (bits - 1)));
            _mm256_srlv_epi64(raised, _mm256_set1_epi64x(bits.into()))
        };
        lengthen(vector: __m256i) -> __m256i = _mm256_slli_epi64::<32>(vector);
        dots(a: __m256i, b: __m256i) -> [i64; 2] = {
            let (own, other) = (_mm256_mul_epi32(a, a), _mm256_mul_epi32(a, b));
            let pairs = _mm256_add_epi64(_mm256_unpacklo_epi64(own, other), _mm256_unpackhi_epi64(own, other));
            let sums = folded(_proof, pairs);
            [_mm_cvtsi128_si64(sums), _mm_extract_epi64::<1>(sums)]
        };
        square(vector: __m256i) -> i64 = {
            let halves = folded(_proof, _mm256_mul_epi32(vector, vector));
            _mm_cvtsi128_si64(_mm_add_epi64(halves, _mm_unpackhi_epi64(halves, halves)))
        };
    }
}
