//! Bodies that touch, against closed-form answers.

mod blows;
mod burdens;
mod crowds;
mod events;
mod ghosts;
mod impacts;
mod piles;
mod resting;
mod sliding;
mod spinning;

use crate::rig::RATES;

/// Each case at each tick rate.
pub fn at_each_rate<C: Copy>(cases: impl IntoIterator<Item = C>) -> impl Iterator<Item = (C, u32)> {
    cases.into_iter().flat_map(|case| RATES.map(|rate| (case, rate)))
}

/// The least, an everyday and the greatest mass that are promised.
pub const MASSES: [f64; 3] = [0.001, 50.0, 1e7];
