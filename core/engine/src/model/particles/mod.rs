//! What ropes, rods, cloth and soft bodies have in common: particles, and what they are made of.
//!
//! Attachments, hooks, wind, water, the broad phase and sleep see all four through [`Particles`].

pub(crate) mod extremes;
pub(crate) mod gust;

use alloc::vec::Vec;
use core::cmp::Ordering;

use gust::Gust;
use serde::{Deserialize, Serialize};
use tautline_base::error::{Checked, each_within, no_longer_than, within};
use tautline_base::id::Id;
use tautline_base::limits::{
    MAX_COORDINATE, MAX_DAMPING, MAX_FRICTION, MAX_MASS, MAX_SIZE, MAX_SPEED, MAX_WIND_VARIATION, MIN_MASS,
    MIN_SIZE,
};
use tautline_base::math::Fine;
use tautline_geometry::Aabb;

use super::sleep::Member;
use crate::tolerances::ROPE_BUOYANCY;
use crate::{ActorId, Body, BodyId, Fx, Name, Place, RopeId, Settings, Vec3, Wide};

/// Something that is made of particles. A [`RopeId`] or an [`ActorId`] converts into one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ParticleSet {
    /// A rope.
    Rope(RopeId),
    /// A rod, a cloth or a soft body.
    Actor(ActorId),
}

/// Ropes come first, and each kind by its ids. It has no branch, as the solver searches by it.
impl Ord for ParticleSet {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        let rank = |set: &Self| {
            let (kind, key) = match *set {
                Self::Rope(id) => (0, id.key()),
                Self::Actor(id) => (1, id.key()),
            };
            kind << 64 | u128::from(key.slot) << 32 | u128::from(key.generation)
        };
        rank(self).cmp(&rank(other))
    }
}

impl PartialOrd for ParticleSet {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl From<RopeId> for ParticleSet {
    fn from(rope: RopeId) -> Self {
        Self::Rope(rope)
    }
}

impl From<ActorId> for ParticleSet {
    fn from(actor: ActorId) -> Self {
        Self::Actor(actor)
    }
}

impl PartialEq<RopeId> for ParticleSet {
    fn eq(&self, rope: &RopeId) -> bool {
        *self == Self::Rope(*rope)
    }
}

impl PartialEq<ActorId> for ParticleSet {
    fn eq(&self, actor: &ActorId) -> bool {
        *self == Self::Actor(*actor)
    }
}

impl From<ParticleSet> for Member {
    #[inline]
    fn from(set: ParticleSet) -> Self {
        match set {
            ParticleSet::Rope(rope) => Self::Rope(rope),
            ParticleSet::Actor(actor) => Self::Actor(actor),
        }
    }
}

impl ParticleSet {
    #[inline]
    pub(crate) fn rope(self) -> Option<RopeId> {
        if let Self::Rope(rope) = self { Some(rope) } else { None }
    }
}

/// The properties that ropes and actors share, under the names that both give them.
#[derive(Clone, Copy)]
pub(crate) struct Matter {
    pub mass: Fx,
    pub radius: Fx,
    pub damping: Fx,
    pub wind: Vec3,
    pub wind_variation: Fx,
    pub air_resistance: Fx,
    pub water_resistance: Fx,
    pub friction: Fx,
    pub collide: bool,
    pub categories: u32,
    pub mask: u32,
}

/// Takes a [`Matter`] from properties that have its fields.
macro_rules! matter_of {
    ($props:expr) => {
        $crate::model::particles::Matter {
            mass: $props.mass,
            radius: $props.radius,
            damping: $props.damping,
            wind: $props.wind,
            wind_variation: $props.wind_variation,
            air_resistance: $props.air_resistance,
            water_resistance: $props.water_resistance,
            friction: $props.friction,
            collide: $props.collide,
            categories: $props.categories,
            mask: $props.mask,
        }
    };
}

pub(crate) use matter_of;

impl Matter {
    pub fn check(&self) -> Checked {
        within("mass", self.mass, MIN_MASS..=MAX_MASS)?;
        within("radius", self.radius, MIN_SIZE..=MAX_SIZE)?;
        no_longer_than("wind", self.wind, MAX_SPEED)?;
        within("wind_variation", self.wind_variation, Fx::ZERO..=MAX_WIND_VARIATION)?;
        within("air_resistance", self.air_resistance, Fx::ZERO..=MAX_DAMPING)?;
        within("water_resistance", self.water_resistance, Fx::ZERO..=MAX_DAMPING)?;
        within("friction", self.friction, Fx::ZERO..=MAX_FRICTION)?;
        within("damping", self.damping, Fx::ZERO..=MAX_DAMPING)
    }

    /// The rate at which the air drags it, in 1/s.
    #[inline]
    pub fn air_drag(&self) -> Fx {
        if self.wind == Vec3::ZERO { self.air_resistance } else { self.air_resistance.max(Fx::ONE) }
    }

    #[inline]
    pub fn admits(&self, categories: u32, mask: u32) -> bool {
        self.collide && self.categories & mask != 0 && categories & self.mask != 0
    }

    /// Half the height over which it goes under water, for a lift of so many times its weight. That
    /// is its radius, unless the surface would then be too stiff a spring for a substep of `h`.
    pub fn surface_band(&self, buoyancy: Fx, gravity: Vec3, h: Fine) -> Fx {
        self.radius.max((gravity.rough_length() * buoyancy * h * h).times(4))
    }
}

/// A rope or an actor. What sits on one keeps its place as a number, `along`: for a rope the length
/// before it, which outlasts a renumbering, and for an actor the particle's index.
pub(crate) trait Particles {
    /// Its kind and its name, for errors.
    fn label(&self) -> (&'static str, &Name);
    fn matter(&self) -> Matter;
    /// The water that it displaces when it is all under, in m³.
    fn volume(&self) -> Wide;
    /// The positions and the velocities.
    fn motion(&self) -> [&[Vec3]; 2];
    fn motion_mut(&mut self) -> [&mut [Vec3]; 2];
    /// The bounds of its centre line or its particles.
    fn outline(&self) -> Aabb;
    /// The bodies that it passes through: those it is attached to, and those it has not left since.
    fn ignored(&self) -> &[BodyId];
    fn ignored_mut(&mut self) -> &mut Vec<BodyId>;
    fn gust_mut(&mut self) -> &mut Gust;
    /// The particle nearest to a place, or why there is no such place.
    fn particle(&self, field: &'static str, place: Place) -> Checked<u32>;
    fn particle_at(&self, along: Fx) -> u32;
    fn along_particle(&self, index: u32) -> Fx;
    fn particle_mass(&self, index: u32) -> Wide;
    /// Drops what no longer holds once a particle has been put elsewhere.
    fn forget_around(&mut self, _index: u32) {}
    /// Passes a change of a particle's velocity to whatever else shares its mass.
    fn share_change(&mut self, _index: u32, _change: Vec3) {}

    fn last_particle(&self) -> u32 {
        self.motion()[0].len() as u32 - 1
    }

    fn set_particle(&mut self, place: Place, position: Option<Vec3>, velocity: Option<Vec3>) -> Checked {
        let index = self.particle("particle", place)?;
        let [old_position, old_velocity] = self.motion().map(|list| list[index as usize]);
        let (position, velocity) = (position.unwrap_or(old_position), velocity.unwrap_or(old_velocity));
        each_within("position", position, MAX_COORDINATE)?;
        each_within("velocity", velocity, MAX_SPEED)?;
        if position != old_position {
            self.forget_around(index);
        }
        let [positions, velocities] = self.motion_mut();
        (positions[index as usize], velocities[index as usize]) = (position, velocity);
        Ok(())
    }

    fn add_impulse(&mut self, place: Place, impulse: Vec3) -> Checked {
        let index = self.particle("particle", place)?;
        let mass = self.particle_mass(index);
        let velocity = &mut self.motion_mut()[1][index as usize];
        let struck =
            (*velocity + impulse.map(|part| (Wide::from(part) / mass).to_fx())).shortened_into(MAX_SPEED);
        let change = struck - core::mem::replace(velocity, struck);
        self.share_change(index, change);
        Ok(())
    }

    fn is_faster_than(&self, speed: Fx) -> bool {
        self.motion()[1].iter().any(|velocity| velocity.rough_length() > speed)
    }

    /// The greatest speed of a particle along any axis.
    #[inline]
    fn top_speed(&self) -> Fx {
        let size = |part: Fx| part.to_bits().unsigned_abs();
        let sizes = self.motion()[1]
            .iter()
            .map(|velocity| size(velocity.x).max(size(velocity.y)).max(size(velocity.z)));
        Fx::from_bits(sizes.fold(0, u64::max) as i64)
    }

    /// The bounds within which it can feel an area.
    fn exposed_bounds(&self, settings: &Settings) -> Aabb {
        let h = Fine::recip(settings.tick_rate * settings.substep_count());
        self.outline().grown(self.matter().surface_band(ROPE_BUOYANCY, settings.gravity, h))
    }

    #[inline]
    fn may_touch_body(&self, id: BodyId, body: &Body) -> bool {
        self.matter().admits(body.layers.categories, body.layers.mask)
            && !body.props.sensor
            && !self.ignored().contains(&id)
    }
}

/// Checks decoded positions and velocities, of which there must be `count`.
pub(crate) fn check_motion([positions, velocities]: [&[Vec3]; 2], count: usize) -> Checked {
    for (field, values, most) in [("points", positions, MAX_COORDINATE), ("velocity", velocities, MAX_SPEED)]
    {
        tautline_base::error::require(
            values.len() == count,
            field,
            "does not have one entry for each particle",
        )?;
        values.iter().try_for_each(|&value| each_within(field, value, most))?;
    }
    Ok(())
}
