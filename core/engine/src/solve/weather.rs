//! Gravity, damping, wind and water on the particles of ropes and actors.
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
//! never overshoots, and the terminal velocity and the lean in a wind are exact at any rate. A cloth
//! feels all of the drag across its faces, and [`SKIN_DRAG`] of it along them.

use alloc::vec::Vec;
use core::ops::Range;

use tautline_base::limits::MAX_SPEED;
use tautline_base::math::Fine;

use super::clock::Clock;
use crate::collide::broad_phase::stride;
use crate::island::Islands;
use crate::model::area::Region;
use crate::model::particles::Particles;
use crate::state::State;
use crate::tolerances::{ROPE_BUOYANCY, SKIN_DRAG};
use crate::{Fx, Medium, ParticleSet, Settings, Vec3, fx};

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

/// What acts on each particle of one rope or actor.
pub(super) struct Forces {
    /// The change of velocity in a substep from gravity.
    pub fall: Vec3,
    pub loss: Fine,
    /// `None` unless wind or water can act on it.
    pub exposure: Option<Exposure>,
}

/// What wind and water do to one rope or actor.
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
    fn new(region: Region, particles: &dyn Particles, gravity: Vec3, h: Fine) -> Self {
        let Medium::Water { density, .. } = region.medium else {
            return Self { region, buoyancy: Fx::ZERO, band: Fx::ZERO };
        };
        let matter = particles.matter();
        let buoyancy = (particles.volume() * density / matter.mass.into()).to_fx().min(ROPE_BUOYANCY);
        Self { region, buoyancy, band: matter.surface_band(buoyancy, gravity, h) }
    }

    /// The share of the rope's thickness that is under the surface, at a depth of its middle.
    fn share_under(&self, depth: Fx) -> Fx {
        let sunk = depth.clamp(-self.band, self.band) / self.band;
        (fx!(0.5) + sunk * (fx!(0.75) - sunk * sunk * fx!(0.25))).clamp(Fx::ZERO, Fx::ONE)
    }
}

impl Weather {
    /// Finds what wind and water each rope and actor feels in this tick.
    pub fn expose_all<'a>(
        &mut self,
        sets: impl Iterator<Item = (ParticleSet, &'a mut Forces)>,
        state: &mut State,
        islands: &mut Islands,
        clock: &Clock,
    ) {
        self.reaches.clear();
        sets.for_each(|(set, forces)| forces.exposure = self.expose(set, state, islands, clock));
    }

    /// `None` for what feels neither air nor water in this tick. Gusts keep it awake, and the surface
    /// is too stiff for the calm pace.
    fn expose(
        &mut self,
        set: ParticleSet,
        state: &mut State,
        islands: &mut Islands,
        clock: &Clock,
    ) -> Option<Exposure> {
        let (particles, settings, first) = (state.particles(set), &state.header.settings, self.reaches.len());
        let matter = particles.matter();
        if state.areas.slot_count() > 0 {
            let bounds = particles.exposed_bounds(settings).grown(stride(
                particles.top_speed(),
                settings.gravity,
                clock.tick_rate,
            ));
            let regions = state.areas.iter().map(|(_, area)| area.region);
            let near = regions.filter(|region| region.may_move_particles(&matter, &bounds));
            self.reaches.extend(near.map(|region| Reach::new(region, particles, settings.gravity, clock.h)));
        }
        let (air, reaches) = (matter.air_drag(), first..self.reaches.len());
        if air == Fx::ZERO && reaches.is_empty() {
            return None;
        }
        if self.reaches[reaches.clone()].iter().any(|reach| reach.region.is_water()) {
            islands.unsettle(set.into());
        }
        let (wind, water, gravity) = (settings.wind + matter.wind, matter.water_resistance, settings.gravity);
        let gust = state.particles_mut(set).gust_mut();
        let exposure = Exposure {
            wind,
            gust: gust.strength(set, matter.wind_variation),
            air,
            water,
            gravity,
            h: clock.h,
            reaches,
        };
        if matter.wind_variation > Fx::ZERO && self.is_windy(&exposure) {
            gust.advance(clock.tick_rate);
            islands.stir(set.into());
        }
        Some(exposure)
    }

    fn is_windy(&self, exposure: &Exposure) -> bool {
        let in_area = self.reaches[exposure.reaches.clone()].iter().any(|reach| !reach.region.is_water());
        exposure.air > Fx::ZERO && (exposure.wind != Vec3::ZERO || in_area)
    }

    /// The change in a substep of the velocity of a point. A cloth's is `facing` across it.
    fn change(&self, exposure: &Exposure, position: Vec3, velocity: Vec3, facing: Option<Vec3>) -> Vec3 {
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
        let felt =
            |flow: Vec3| facing.map_or(flow, |normal| (normal * normal.dot(flow)).lerp(flow, SKIN_DRAG));
        let breeze = felt((wind * exposure.gust).shortened_into(MAX_SPEED) - velocity);
        let (drag, acceleration) = match deepest {
            None => (exposure.air, exposure.gravity + breeze * exposure.air),
            Some((depth, flow, reach)) => {
                let share = reach.share_under(depth);
                let wet = (share * reach.buoyancy).clamp(share, Fx::ONE);
                let (air, water) = (exposure.air * (Fx::ONE - share), exposure.water * wet);
                let weight = exposure.gravity * (Fx::ONE - share * reach.buoyancy);
                (air + water, weight + Vec3::blend(breeze, air, felt(flow - velocity), water))
            }
        };
        if drag * exposure.h > Fx::ONE { acceleration / drag } else { acceleration * exposure.h }
    }
}

impl Forces {
    pub fn new(settings: &Settings, damping: Fx, clock: &Clock) -> Self {
        Self { fall: settings.gravity * clock.h, loss: clock.loss(damping), exposure: None }
    }

    /// Applies one substep to a particle.
    #[inline]
    pub fn accelerate(&self, weather: &Weather, position: Vec3, velocity: &mut Vec3) {
        *velocity += self.change(weather, position, *velocity, None);
        if self.exposure.is_some() {
            *velocity = velocity.shortened_into(MAX_SPEED);
        }
    }

    /// The change of a particle's velocity in one substep.
    #[inline]
    pub fn change(&self, weather: &Weather, position: Vec3, velocity: Vec3, facing: Option<Vec3>) -> Vec3 {
        let lost = velocity * self.loss;
        match &self.exposure {
            None => self.fall - lost,
            Some(exposure) => weather.change(exposure, position, velocity - lost, facing) - lost,
        }
    }
}
