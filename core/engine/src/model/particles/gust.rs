//! The generator of the gusts on a rope or an actor. Each draw is a hash of its id and a count.

use serde::{Deserialize, Serialize};
use tautline_base::codec::checksum;
use tautline_base::id::Id;

use crate::tolerances::GUST_RATE;
use crate::{Fx, ParticleSet};

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Gust {
    draws: u32,
    /// How far the present gust has run, out of the tick rate.
    age: u16,
}

impl Gust {
    /// What multiplies the wind now.
    pub fn strength(self, set: ParticleSet, variation: Fx) -> Fx {
        let (slot, generation) = match set {
            ParticleSet::Rope(id) => (id.key().slot, id.key().generation),
            ParticleSet::Actor(id) => (!id.key().slot, id.key().generation),
        };
        let words = [slot, generation, self.draws].map(u32::to_le_bytes);
        let signed_share = Fx::from_bits(checksum(words.as_flattened()) as i64 >> 31);
        Fx::ONE + variation * signed_share
    }

    pub fn advance(&mut self, tick_rate: u32) {
        let age = u32::from(self.age) + GUST_RATE;
        self.draws = self.draws.wrapping_add(u32::from(age >= tick_rate));
        self.age = (age % tick_rate) as u16;
    }
}
