//! Settings that make property tests repeatable.

use proptest::test_runner::{Config, RngSeed};

/// So many cases from a fixed seed. `PROPTEST_CASES` asks for more.
pub fn cases(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
