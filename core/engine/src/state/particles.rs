//! Finds ropes and actors alike, as sets of particles.

use tautline_base::error::Checked;

use super::State;
use crate::Error;
use crate::model::particles::{ParticleSet, Particles};

impl State {
    /// `None` if it is gone.
    pub fn get_particles(&self, set: ParticleSet) -> Option<&dyn Particles> {
        match set {
            ParticleSet::Rope(id) => self.ropes.get(id).map(|rope| rope as _),
            ParticleSet::Actor(id) => self.actors.get(id).map(|actor| actor as _),
        }
    }

    pub fn find_particles(&self, set: ParticleSet) -> Result<&dyn Particles, Error> {
        match set {
            ParticleSet::Rope(id) => self.ropes.find(id).map(|rope| rope as _),
            ParticleSet::Actor(id) => self.actors.find(id).map(|actor| actor as _),
        }
    }

    /// For one that exists.
    #[inline]
    pub fn particles(&self, set: ParticleSet) -> &dyn Particles {
        match set {
            ParticleSet::Rope(id) => &self.ropes[id],
            ParticleSet::Actor(id) => &self.actors[id],
        }
    }

    #[inline]
    pub fn particles_mut(&mut self, set: ParticleSet) -> &mut dyn Particles {
        match set {
            ParticleSet::Rope(id) => &mut self.ropes[id],
            ParticleSet::Actor(id) => &mut self.actors[id],
        }
    }

    /// Every rope and actor.
    pub fn particle_sets(&self) -> impl Iterator<Item = ParticleSet> {
        self.ropes.iter().map(|(id, _)| id.into()).chain(self.actors.iter().map(|(id, _)| id.into()))
    }

    /// Whether it takes part at all. Only a rope can be disabled.
    #[inline]
    pub fn is_enabled(&self, set: ParticleSet) -> bool {
        set.rope().is_none_or(|id| self.ropes[id].props.enabled)
    }

    /// Changes a rope's or an actor's particles, and wakes it.
    pub fn change_particles(
        &mut self,
        set: ParticleSet,
        change: impl FnOnce(&mut dyn Particles) -> Checked,
    ) -> Result<(), Error> {
        self.find_particles(set)?;
        let particles = self.particles_mut(set);
        change(particles).map_err(|fault| fault.of(particles.label().0, particles.label().1))?;
        self.wake(set);
        Ok(())
    }
}
