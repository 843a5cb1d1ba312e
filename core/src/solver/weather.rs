//! Wind and water on ropes.
//!
//! With s the share of the rope's thickness that is under water, a point accelerates by
//!
//! ```text
//! gravity·(1 − s·buoyancy) + (1 − s)·air·(wind − v) + wet·water·(flow − v)
//! ```
//!
//! `wet` is s, or for a rope that floats s·buoyancy up to 1, so that it does not bob for long.
//!
//! A substep applies that for its length, or for one over the rate of drag if that is shorter. So it
//! never overshoots, and the terminal velocity and the lean in a wind are exact at any rate.

use alloc::vec::Vec;
use core::ops::Range;

use super::Solver;
use super::clock::Clock;
use super::islands::Islands;
use super::ropes::Strand;
use crate::area::Region;
use crate::limits::MAX_SPEED;
use crate::math::Fine;
use crate::state::State;
use crate::tolerances::ROPE_BUOYANCY;
use crate::{Fx, Medium, Rope, RopeId, Vec3, Wide, fx};

/// An area that a rope may be in during this tick.
struct Reach {
    region: Region,
    /// For water: its density over the rope's, and half the height over which the rope goes under.
    buoyancy: Fx,
    band: Fx,
}

/// The areas that this tick's ropes may be in.
#[derive(Default)]
pub(super) struct Weather {
    reaches: Vec<Reach>,
}

/// What wind and water do to one rope.
pub(super) struct Exposure {
    /// The world's and its own.
    wind: Vec3,
    gust: Fx,
    air: Fx,
    water: Fx,
    gravity: Vec3,
    h: Fine,
    reaches: Range<usize>,
}

impl Reach {
    fn new(region: Region, rope: &Rope, gravity: Vec3, h: Fine) -> Self {
        let Medium::Water { density, .. } = region.medium else {
            return Self { region, buoyancy: Fx::ZERO, band: Fx::ZERO };
        };
        let radius = rope.props.radius;
        let displaced = Wide::product(radius, radius) * Fx::PI * rope.rest_length * density;
        let buoyancy = (displaced / rope.props.mass.into()).to_fx().min(ROPE_BUOYANCY);
        Self { region, buoyancy, band: rope.surface_band(buoyancy, gravity, h) }
    }

    /// The share of the rope's thickness that is under the surface, at a depth of its middle.
    fn share_under(&self, depth: Fx) -> Fx {
        let sunk = depth.clamp(-self.band, self.band) / self.band;
        (fx!(0.5) + sunk * (fx!(0.75) - sunk * sunk * fx!(0.25))).clamp(Fx::ZERO, Fx::ONE)
    }
}

impl Weather {
    /// `None` for a rope that feels neither air nor water in this tick.
    fn expose(&mut self, id: RopeId, state: &State, clock: &Clock) -> Option<Exposure> {
        let (rope, settings, first) = (&state.ropes[id], &state.header.settings, self.reaches.len());
        if state.areas.slot_count() > 0 {
            let speed = rope.velocities.iter().map(|velocity| velocity.max_norm()).max().unwrap_or_default();
            let bounds = rope.exposed_bounds(settings).grown(stride(speed, settings.gravity, clock));
            let regions = state.areas.iter().map(|(_, area)| area.region);
            let near = regions.filter(|region| region.may_move_rope(rope, &bounds));
            self.reaches.extend(near.map(|region| Reach::new(region, rope, settings.gravity, clock.h)));
        }
        let (air, reaches) = (rope.props.air_drag(), first..self.reaches.len());
        (air > Fx::ZERO || !reaches.is_empty()).then(|| Exposure {
            wind: settings.wind + rope.props.wind,
            gust: rope.gust.strength(id, rope.props.wind_variation),
            air,
            water: rope.props.water_resistance,
            gravity: settings.gravity,
            h: clock.h,
            reaches,
        })
    }

    fn is_windy(&self, exposure: &Exposure) -> bool {
        let in_area = self.reaches[exposure.reaches.clone()].iter().any(|reach| !reach.region.is_water());
        exposure.air > Fx::ZERO && (exposure.wind != Vec3::ZERO || in_area)
    }

    /// The change in a substep of the velocity of a point of a rope.
    fn change(&self, exposure: &Exposure, position: Vec3, velocity: Vec3) -> Vec3 {
        let (mut wind, mut deepest) = (exposure.wind, None::<(Fx, Vec3, &Reach)>);
        for reach in &self.reaches[exposure.reaches.clone()] {
            match (reach.region.medium, reach.region.depth(position)) {
                (Medium::Wind { velocity }, Some(depth)) if depth >= Fx::ZERO => wind += velocity,
                (Medium::Water { flow, .. }, Some(depth))
                    if depth > -reach.band && deepest.is_none_or(|(other, ..)| depth > other) =>
                {
                    deepest = Some((depth, flow, reach));
                }
                _ => {}
            }
        }
        let breeze = (wind * exposure.gust).each_at_most(MAX_SPEED) - velocity;
        let (drag, acceleration) = match deepest {
            None => (exposure.air, exposure.gravity + breeze * exposure.air),
            Some((depth, flow, reach)) => {
                let share = reach.share_under(depth);
                let wet = (share * reach.buoyancy).clamp(share, Fx::ONE);
                let (air, water) = (exposure.air * (Fx::ONE - share), exposure.water * wet);
                let weight = exposure.gravity * (Fx::ONE - share * reach.buoyancy);
                (air + water, weight + Vec3::blend(breeze, air, flow - velocity, water))
            }
        };
        if drag * exposure.h > Fx::ONE { acceleration / drag } else { acceleration * exposure.h }
    }
}

/// Twice as far as something at a speed goes in a tick, and a little more.
pub(super) fn stride(speed: Fx, gravity: Vec3, clock: &Clock) -> Fx {
    (speed + gravity.rough_length().over(clock.tick_rate) + Fx::ONE).times(2).over(clock.tick_rate)
}

impl Strand {
    /// Applies one substep of gravity, damping, wind and water to a point of the rope.
    #[inline]
    pub fn accelerate(&self, weather: &Weather, position: Vec3, velocity: &mut Vec3) {
        *velocity -= *velocity * self.loss;
        *velocity = match &self.exposure {
            None => *velocity + self.fall,
            Some(exposure) => {
                (*velocity + weather.change(exposure, position, *velocity)).each_at_most(MAX_SPEED)
            }
        };
    }
}

impl Solver {
    /// Finds what wind and water each rope feels in this tick. Gusts keep a rope awake, and the
    /// surface is too stiff for the calm pace.
    pub(super) fn expose_ropes(&mut self, state: &mut State, islands: &mut Islands) {
        self.weather.reaches.clear();
        for strand in &mut self.strands {
            strand.exposure = self.weather.expose(strand.id, state, &self.clock);
            let Some(exposure) = &strand.exposure else { continue };
            if self.weather.reaches[exposure.reaches.clone()].iter().any(|reach| reach.region.is_water()) {
                islands.unsettle(strand.id.into());
            }
            let rope = &mut state.ropes[strand.id];
            if rope.props.wind_variation > Fx::ZERO && self.weather.is_windy(exposure) {
                rope.gust.advance(self.clock.tick_rate);
                islands.stir(strand.id.into());
            }
        }
    }
}
