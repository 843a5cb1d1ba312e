//! Square roots without a division: a table gives eight bits of 1/√x, a Newton step doubles them, and a series gives the rest.

use super::raw::high;

/// 2¹⁴/√x at the middle of each 256th of x, from a quarter up. It has a place for any byte, so no index is checked.
const SEEDS: [u16; 256] = {
    let (mut seeds, mut at) = ([0; 256], 64);
    while at < seeds.len() {
        seeds[at] = ((1u64 << 37) / (2 * at as u64 + 1)).isqrt() as u16;
        at += 1;
    }
    seeds
};

/// 2⁶²/√x, within 2⁴, for an x from a quarter up to one that has 64 fractional bits.
#[inline]
pub const fn inverse_root(x: u64) -> u64 {
    // With e = 1 − x·y², it is y·(1 + e/2 + 3e²/8 + 5e³/16 + 35e⁴/128). Unlike Newton's steps, the terms wait for e alone.
    let rough = rough_inverse_root(x);
    let miss = ((1 << 62) - high(x, (rough * rough) << 2)) << 2;
    let (square, last) = (high(miss, miss), 5 * (1 << 60) + 35 * (miss >> 7));
    let share = (miss >> 1) + ((3 * square) >> 3) + high(square, high(miss, last));
    (rough << 32) + high(rough << 32, share)
}

/// 2³⁰/√x for the same x, after one step: too small by at most 2⁻¹⁵ of itself.
#[inline(always)]
pub(super) const fn rough_inverse_root(x: u64) -> u64 {
    debug_assert!(x >= 1 << 62);
    let seed = SEEDS[(x >> 56) as usize] as u64;
    (seed * ((3 << 30) - ((((x >> 32) + 1) * (seed * seed)) >> 30) - 1)) >> 15
}

/// The square root, to nearest. It has half the fractional bits of `value`.
#[inline]
pub(super) const fn root(value: u128) -> u128 {
    if value == 0 {
        return 0;
    }
    let zeros = value.leading_zeros() & !1;
    let x = ((value << zeros) >> 64) as u64;
    let guess = (x as u128 * inverse_root(x) as u128) >> 62 >> (zeros / 2);
    let mut root = if guess > u64::MAX as u128 { u64::MAX as u128 } else { guess };
    // The nearest root r has r² − r < value ≤ r² + r. The guess errs only once it has about 58 bits, or at a half.
    let mut left = value.wrapping_sub(root * root) as i128;
    while left <= -(root as i128) {
        (left, root) = (left + 2 * root as i128 - 1, root - 1);
    }
    while left > root as i128 {
        (left, root) = (left - 2 * root as i128 - 1, root + 1);
    }
    root
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, TestRng, TestRunner};

    use super::*;

    #[test]
    fn an_inverse_root_is_within_its_bound_on_either_side_of_every_seed() {
        for x in
            (64..256_u64).flat_map(|top| (0..=64).map(move |part| (top << 56) + ((part << 50).max(1) - 1)))
        {
            let miss = (1 << 60) - high(high(x, inverse_root(x)), inverse_root(x)) as i64;
            assert!(miss.abs() <= 4, "{x}: {miss}");
        }
    }

    #[test]
    fn a_root_is_the_nearest_whole_number_at_any_size() {
        let check = |value: u128| {
            let floor = value.isqrt();
            assert_eq!(root(value), floor + u128::from(value - floor * floor > floor), "{value}");
        };
        (0..5000)
            .chain([u128::MAX])
            .chain((64..256).flat_map(|top| [top << 120, (top << 120) - 1]))
            .for_each(check);
        let config = Config::with_cases(20_000);
        let mut runner =
            TestRunner::new_with_rng(config.clone(), TestRng::deterministic_rng(config.rng_algorithm));
        let outcome = runner.run(&(any::<u128>(), 0..128_u32), |(bits, shift)| {
            let near = (bits >> shift).isqrt();
            [bits >> shift, near * near, near * near + near, near * near + near + 1]
                .into_iter()
                .for_each(check);
            Ok(())
        });
        outcome.unwrap();
    }
}
