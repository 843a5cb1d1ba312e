//! Winches: rope comes and goes at an end. Particles are added and taken between ticks, so that
//! within one only the end segment's length changes.

use serde::{Deserialize, Serialize};
use tautline_base::error::{Checked, require, within};
use tautline_base::limits::{MAX_FORCE, MAX_ROPE_LENGTH, MAX_WINCH_SPEED, MIN_SEGMENT_LENGTH};
use tautline_base::setters;

use super::{Rope, Spacing};
use crate::Fx;

/// One of a rope's two ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum RopeEnd {
    /// Where it begins.
    Start,
    /// Where it ends.
    End,
}

/// What reels a rope in and pays it out at one end. Start one with [`World::winch`](crate::World::winch).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Winch {
    /// How fast it pays out, in m/s. Below zero it reels in. The default is 0.
    pub speed: Fx,
    /// The most that it pulls, in newtons. A greater load draws rope out. The default is no limit.
    pub max_force: Option<Fx>,
    /// It reels in no further than to this length of the whole rope, in metres. The default is 0.
    pub min_length: Fx,
    /// It pays out no further than to this length. The default is the longest that a rope may be.
    pub max_length: Fx,
}

impl Default for Winch {
    fn default() -> Self {
        Self { speed: Fx::ZERO, max_force: None, min_length: Fx::ZERO, max_length: MAX_ROPE_LENGTH }
    }
}

impl Winch {
    setters! {
        /// Sets [`speed`](#structfield.speed).
        speed(Fx) => speed;
        /// Sets [`max_force`](#structfield.max_force).
        max_force(Fx) => max_force;
        /// Sets [`min_length`](#structfield.min_length).
        min_length(Fx) => min_length;
        /// Sets [`max_length`](#structfield.max_length).
        max_length(Fx) => max_length;
    }

    pub(super) fn check(&self) -> Checked {
        within("speed", self.speed, -MAX_WINCH_SPEED..=MAX_WINCH_SPEED)?;
        within("max_force", self.max_force.unwrap_or_default(), Fx::ZERO..=MAX_FORCE)?;
        within("min_length", self.min_length, Fx::ZERO..=MAX_ROPE_LENGTH)?;
        within("max_length", self.max_length, Fx::ZERO..=MAX_ROPE_LENGTH)?;
        require(self.min_length <= self.max_length, "min_length", "is more than `max_length`")
    }

    pub(crate) fn may_pay_out(&self) -> bool {
        self.speed > Fx::ZERO || self.max_force.is_some()
    }
}

/// How much rope a winch may yet reel in and pay out, in metres.
#[derive(Clone, Copy, Default)]
pub(crate) struct Leeway {
    pub inwards: Fx,
    pub outwards: Fx,
}

impl Spacing {
    /// An end segment that is reeled in below this joins the next, and one that is paid out to
    /// this beyond a whole segment is split.
    pub(crate) fn stub(&self) -> Fx {
        self.inner.half().max(MIN_SEGMENT_LENGTH)
    }
}

impl Rope {
    /// The winches at its start and its end that could change its length.
    pub(crate) fn working_winches(&self) -> [Option<Winch>; 2] {
        let winches = [self.props.start_winch, self.props.end_winch];
        let works = |winch: &Winch| {
            winch.speed < Fx::ZERO && self.rest_length > winch.min_length
                || winch.may_pay_out() && self.rest_length < winch.max_length
        };
        winches.map(|winch| winch.filter(works))
    }

    pub(crate) fn end_segment(&self, end: usize) -> Fx {
        if end == 0 {
            self.along_particle(1)
        } else {
            self.rest_length - self.along_particle(self.segments() - 1)
        }
    }

    /// The particle next to an end.
    pub(crate) fn beside_end(&self, end: usize) -> u32 {
        if end == 0 { 1 } else { self.segments() - 1 }
    }
}
