//! A span's units. They take several divisions to find and seldom change, so a span keeps them between ticks.

use tautline_base::simd::Level;

use super::chain::Chain;
use super::clock::Clock;
use crate::{Fx, Wide};

/// All that a gauge follows from.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Make {
    /// The rest length, mass and count of some segments that are like its own.
    pub rope: (Fx, Wide, u32),
    pub segments: u32,
    pub free: [bool; 2],
    /// The length that its chain is shaped for, if that is not its rest length.
    pub drawn_to: Option<Fx>,
    pub clock: Clock,
    pub simd: Level,
}

pub(super) struct Gauge {
    pub make: Make,
    pub rest_length: Fx,
    /// A substep over that, in s/m.
    pub slowness: Wide,
    /// An inner particle's mass, and what it adds to a tick's mean force by a change of 1 m/s.
    pub unit_mass: Wide,
    pub unit_kick: Fx,
    /// One over a chain's unit of impulse, and what that unit adds to a tick's mean force.
    pub per_impulse: Wide,
    unit_force: Wide,
    /// The same, if it has digits enough in this type.
    short_unit_force: Option<Fx>,
    /// The share of the chain's pull that resists the whole line's turning: one over its segments.
    pub line_share: Fx,
    pub chain: Option<Chain>,
}

impl Gauge {
    pub fn new(make: Make) -> Self {
        let Make { rope: (whole_length, mass, whole_segments), segments, free, drawn_to, clock, simd } = make;
        let rest_segment = Wide::from(whole_length).over(whole_segments);
        let (rest_length, unit_mass) = (rest_segment.times(segments).to_fx(), mass.over(whole_segments));
        let segment_length = drawn_to.map_or(rest_segment, |length| length.over(segments).into());
        let unit_impulse = unit_mass * segment_length.times(clock.rate);
        let unit_force = unit_impulse.times(clock.tick_rate);
        Self {
            make,
            rest_length,
            slowness: clock.h.to_wide() / rest_length.into(),
            unit_mass,
            unit_kick: clock.force(unit_mass),
            per_impulse: Wide::ONE / unit_impulse,
            unit_force,
            short_unit_force: Some(unit_force.to_fx()).filter(|&unit| unit > Fx::ONE && unit < Fx::MAX),
            line_share: Fx::ONE.over(segments),
            chain: (segments > 1).then(|| Chain::new(segments, segment_length, free, &clock, simd)),
        }
    }

    #[inline]
    pub fn change_to(&mut self, make: Make) {
        if make != self.make {
            *self = Self::new(make);
        }
    }

    /// What a pull of its chain adds to a tick's mean force.
    #[inline(always)]
    pub fn force(&self) -> impl Fn(Fx) -> Fx + use<> {
        let (exact, short) = (self.unit_force, self.short_unit_force);
        move |pull| short.map_or_else(|| (exact * pull).to_fx(), |unit| unit * pull)
    }
}
