//! The backend for x86-64 processors that have AVX2.
//!
//! A sum of lanes is the even places, then the odd ones. A triple's fourth lane is always zero, and a short one is
//! the low halves of the lanes.

use core::arch::x86_64::*;

use fearless_simd::{Avx2, Simd, SimdFrom, i32x8, i64x2, i64x4, kernel};

use super::Backend;
use super::lanes::{FACTOR_BITS, Lanes, Record, WIDTH, Words, find};
use super::operations::x86_operations;
use super::triples::{Padded, Scale, Triples};
use crate::math::lean::Lean;

pub type Native = Avx2;

pub fn detect() -> Option<Native> {
    fearless_simd::Level::new().as_avx2()
}

impl Backend for Avx2 {
    /// Intel's processors divide 64 bits in microcode until Ice Lake, which is also their first with the SHA
    /// instructions. All of AMD's Zen have those.
    fn divides_slowly(self) -> bool {
        !std::is_x86_feature_detected!("sha")
    }

    #[inline(always)]
    fn enable<R>(self, work: impl FnOnce() -> R) -> R {
        self.vectorize(work)
    }

    #[inline(always)]
    fn lanes(self) -> impl Lanes {
        self
    }

    #[inline(always)]
    fn triples(self) -> impl Triples {
        self
    }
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

    x86_operations! {
        _proof: Avx2;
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

    x86_operations! {
        _proof: Avx2;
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
