//! Two ways to the same exact quotient, for the loops that spend much of their time dividing.

use crate::math::raw::{high, rarely};

pub trait Divider: Copy {
    /// `numerator / divisor`, floored. It is quick for a numerator from 2⁵⁶ and a divisor from 2²⁴ to 2⁴⁸.
    fn quotient(self, numerator: u64, divisor: u64) -> u64;
}

#[derive(Clone, Copy)]
pub struct Hardware;

impl Divider for Hardware {
    #[inline(always)]
    fn quotient(self, numerator: u64, divisor: u64) -> u64 {
        numerator / divisor
    }
}

/// A table gives ten bits of the reciprocal, two Newton steps make them forty, and the remainder proves the result.
#[derive(Clone, Copy)]
pub struct Table;

/// 2¹⁵/x at the top of each 2,048th of x, from a half up. So no guess is too large.
const SEEDS: [u16; 1024] = {
    let (mut seeds, mut at) = ([0; 1024], 0);
    while at < seeds.len() {
        seeds[at] = ((1 << 26) / (at as u32 + 1025)) as u16;
        at += 1;
    }
    seeds
};

impl Divider for Table {
    #[inline(always)]
    fn quotient(self, numerator: u64, divisor: u64) -> u64 {
        let power = (divisor | 1).ilog2();
        let x = divisor << (63 - power);
        let seed = u64::from(SEEDS[(x >> 53) as usize % SEEDS.len()]);
        // 1 − x·seed with 64 fractional bits, or a little less.
        let miss = (!(x >> 15)).wrapping_mul(seed);
        let rough = (numerator >> 16) * seed;
        let better = rough + high(rough, miss);
        let guess = (better + high(better, high(miss, miss))) >> power;
        let left = numerator - guess * divisor;
        if left < divisor {
            return guess;
        }
        rarely();
        // A whole quotient is always missed by one, and a slack rope has many of those.
        if left - divisor < divisor { guess + 1 } else { numerator / divisor }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, TestRng, TestRunner};

    use super::*;

    #[test]
    fn the_table_gives_the_exact_quotient_at_any_size() {
        let check = |numerator: u64, divisor: u64| {
            let whole = numerator - numerator % divisor;
            for numerator in [numerator, whole, whole.saturating_sub(1), u64::MAX, 0] {
                assert_eq!(
                    Table.quotient(numerator, divisor),
                    numerator / divisor,
                    "{numerator} / {divisor}"
                );
            }
        };
        for (edge, shift) in (1024..2048_u64).flat_map(|top| (0..64).map(move |shift| (top << 53, shift))) {
            check(1 << 63, edge >> shift);
            check(1 << 63, (edge | ((1 << 53) - 1)) >> shift);
        }
        let config = Config::with_cases(20_000);
        let mut runner =
            TestRunner::new_with_rng(config.clone(), TestRng::deterministic_rng(config.rng_algorithm));
        let outcome = runner.run(&(any::<[u64; 2]>(), 0..64_u32, 0..64_u32), |([a, b], first, second)| {
            check(a >> first, (b >> second).max(1));
            Ok(())
        });
        outcome.unwrap();
    }
}
