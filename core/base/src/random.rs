//! Seeded random numbers.

use core::ops::Range;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{Fx, Vec3};

/// A seeded generator that gives the same numbers on every machine: the XXH3 hashes of a counter.
///
/// Keep one in a game's own state, or draw one from a world with `World::random`, and it rolls back. It is no source of secrets.
///
/// ```
/// # use tautline_base as tautline;
/// use tautline::{Random, fx};
///
/// let mut random = Random::new(7);
/// let mut saved = random.clone();
/// let speed = random.within(fx!(2)..fx!(5));
/// assert!((fx!(2)..fx!(5)).contains(&speed) && speed == saved.within(fx!(2)..fx!(5)));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Random {
    seed: u64,
    draws: u64,
}

impl Random {
    /// The generator of a seed.
    pub const fn new(seed: u64) -> Self {
        Self { seed, draws: 0 }
    }

    /// Any 64 bits.
    pub fn bits(&mut self) -> u64 {
        self.draws = self.draws.wrapping_add(1);
        xxh3_64_with_seed(&self.draws.to_le_bytes(), self.seed)
    }

    fn bits_below(&mut self, count: u64) -> u64 {
        ((u128::from(self.bits()) * u128::from(count)) >> u64::BITS) as u64
    }

    /// A whole number from 0 up to but not `count`. It is 0 if that is 0.
    pub fn below(&mut self, count: u32) -> u32 {
        self.bits_below(count.into()) as u32
    }

    /// A number in a range, or its start if it is empty.
    pub fn within(&mut self, Range { start, end }: Range<Fx>) -> Fx {
        let width = end.max(start).to_bits().abs_diff(start.to_bits());
        Fx::from_bits(start.to_bits().saturating_add_unsigned(self.bits_below(width)))
    }

    /// True with a probability from 0 to 1.
    pub fn chance(&mut self, probability: Fx) -> bool {
        self.within(Fx::ZERO..Fx::ONE) < probability
    }

    /// A unit vector, with all directions alike.
    pub fn direction(&mut self) -> Vec3 {
        let (height, (sin, cos)) = (self.within(-Fx::ONE..Fx::ONE), self.within(Fx::ZERO..Fx::TAU).sin_cos());
        let radius = (Fx::ONE - height * height).sqrt();
        Vec3::new(radius * cos, height, radius * sin)
    }
}
