//! Seeded values: everyday ones, and now and then ones at or beyond a limit.

use tautline_engine::{Fx, Quat, Vec3};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Seeded values, which are the same on every machine.
#[derive(Clone, Debug)]
pub struct Dice {
    state: u64,
    /// The percentage of values that are extreme.
    wildness: u32,
}

impl Dice {
    /// The dice of one tick of a run. The seed decides how wild the whole run is.
    #[doc(hidden)]
    pub fn new(seed: u64, tick: u64) -> Self {
        Self {
            state: xxh3_64_with_seed(&tick.to_le_bytes(), seed),
            wildness: [0, 3, 10, 30][seed as usize % 4],
        }
    }

    /// The same without extreme values.
    pub(crate) fn tame(seed: u64, tick: u64) -> Self {
        Self { wildness: 0, ..Self::new(seed, tick) }
    }

    /// Any 64 bits.
    pub fn bits(&mut self) -> u64 {
        self.state = xxh3_64_with_seed(&self.state.to_le_bytes(), 0);
        self.state
    }

    /// From 0 up to `count`, which must not be 0.
    pub fn below(&mut self, count: u32) -> u32 {
        (self.bits() % u64::from(count)) as u32
    }

    /// True with a chance in 100.
    pub fn percent(&mut self, chance: u32) -> bool {
        self.below(100) < chance
    }

    /// Whether the next value should be extreme.
    pub(crate) fn wild(&mut self) -> bool {
        self.percent(self.wildness)
    }

    /// One of some choices, of which there must be one.
    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u32) as usize].clone()
    }

    /// From 0 up to 1.
    pub fn share(&mut self) -> Fx {
        Fx::from_bits((self.bits() >> 32) as i64)
    }

    /// Up to `usual` above the least value or, when wild, anywhere in the range, at an end or beyond.
    pub(crate) fn number(&mut self, usual: Fx, least: Fx, most: Fx) -> Fx {
        if !self.wild() {
            return least + usual * self.share();
        }
        let any_size = least + Fx::from_bits(((most - least) * self.share()).to_bits() >> self.below(40));
        self.pick(&[least, least, most, most, any_size, any_size, least - Fx::EPSILON, most + Fx::EPSILON])
    }

    /// Within ±`usual` on each axis or, when wild, out to `most` and beyond.
    #[doc(hidden)]
    pub fn vector(&mut self, usual: Fx, most: Fx) -> Vec3 {
        let signed = Vec3::from([(); 3].map(|()| self.share() - self.share()));
        let axis = self.pick(&[Vec3::X, -Vec3::X, Vec3::Y, -Vec3::Y, Vec3::Z]);
        if !self.wild() {
            return self.pick(&[signed, signed, axis]) * usual;
        }
        self.pick(&[
            Vec3::ZERO,
            axis * Fx::EPSILON,
            axis * most,
            signed * most,
            signed * most,
            axis * Fx::MAX,
        ])
    }

    /// A quaternion of any length, as a command takes one.
    pub(crate) fn rotation(&mut self) -> Quat {
        let axis = self.vector(Fx::ONE, Fx::MAX);
        Quat::new(axis.x, axis.y, axis.z, self.number(Fx::ONE, Fx::ZERO, Fx::MAX))
    }
}
