//! What holds for a whole world.

use serde::{Deserialize, Serialize};
use tautline_base::error::{Checked, no_longer_than, within};
use tautline_base::limits::{MAX_GRAVITY, MAX_SPEED, MAX_SUBSTEPS, MAX_TICK_RATE, MIN_TICK_RATE};
use tautline_base::setters;

use crate::tolerances::{CALM_SUBSTEP_RATE, SMOOTH_SUBSTEP_RATE, SUBSTEP_RATE};
use crate::{Vec3, vec3};

/// A world's settings. They are part of its state.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Settings {
    /// In m/s². The default is 9.81 downwards, along -y.
    pub gravity: Vec3,
    /// Ticks in a second. The default is 60.
    pub tick_rate: u32,
    /// Substeps in a tick. The default, `None`, makes 240 or more in a second, so that the physics
    /// hardly depends on the tick rate, and a half or a quarter of that for what moves gently.
    pub substeps: Option<u32>,
    /// Whether what has come to rest may sleep. The default is true.
    pub sleep: bool,
    /// In m/s. It moves ropes that have air resistance. The default is none.
    pub wind: Vec3,
}

impl Default for Settings {
    fn default() -> Self {
        Self { gravity: vec3!(0, -9.81, 0), tick_rate: 60, substeps: None, sleep: true, wind: Vec3::ZERO }
    }
}

impl Settings {
    setters! {
        /// Sets [`gravity`](#structfield.gravity).
        gravity(Vec3) => gravity;
        /// Sets [`tick_rate`](#structfield.tick_rate).
        tick_rate(u32) => tick_rate;
        /// Sets [`substeps`](#structfield.substeps).
        substeps(u32) => substeps;
        /// Sets [`sleep`](#structfield.sleep).
        sleep(bool) => sleep;
        /// Sets [`wind`](#structfield.wind).
        wind(Vec3) => wind;
    }

    pub(crate) fn substep_count(&self) -> u32 {
        self.substeps.unwrap_or(SUBSTEP_RATE.div_ceil(self.tick_rate))
    }

    /// Substeps in a tick for a calm island, if that is fewer than for any other.
    pub(crate) fn calm_substep_count(&self) -> Option<u32> {
        let count = CALM_SUBSTEP_RATE.div_ceil(self.tick_rate);
        (self.substeps.is_none() && count < self.substep_count()).then_some(count)
    }

    /// The same for a smooth island, if there is a calm count.
    pub(crate) fn smooth_substep_count(&self) -> u32 {
        SMOOTH_SUBSTEP_RATE.div_ceil(self.tick_rate)
    }

    pub(crate) fn check(&self) -> Checked {
        no_longer_than("gravity", self.gravity, MAX_GRAVITY)?;
        no_longer_than("wind", self.wind, MAX_SPEED)?;
        within("tick_rate", self.tick_rate, MIN_TICK_RATE..=MAX_TICK_RATE)?;
        within("substeps", self.substep_count(), 1..=MAX_SUBSTEPS)
    }
}
