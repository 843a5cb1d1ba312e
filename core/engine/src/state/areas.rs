//! Creates, retunes and checks areas.

use alloc::vec::Vec;

use super::State;
use crate::model::area::def::{AreaDef, AreaProps};
use crate::model::area::{Area, Region};
use crate::{AreaId, Error, Fx, ParticleSet};

impl State {
    pub fn create_area(&mut self, def: &AreaDef) -> Result<AreaId, Error> {
        let id = self.areas.insert(Area::new(&def.props, &def.props.name)?)?;
        self.wake_in(self.areas[id].region);
        Ok(id)
    }

    pub fn remove_area(&mut self, id: AreaId) -> Result<(), Error> {
        self.wake_in(self.areas.find(id)?.region);
        self.areas.remove(id)
    }

    pub fn retune_area(&mut self, id: AreaId, props: &AreaProps) -> Result<(), Error> {
        let area = Area::new(props, &self.areas.find(id)?.props.name)?;
        self.wake_in(area.region);
        let old = core::mem::replace(&mut self.areas[id], area);
        self.wake_in(old.region);
        Ok(())
    }

    /// Checks decoded areas, and works out what their bytes leave out.
    pub fn check_areas(&mut self) -> Result<(), Error> {
        self.areas
            .values_mut()
            .try_for_each(|area| Area::new(&area.props, &area.props.name).map(|new| *area = new))
    }

    fn wake_in(&mut self, region: Region) {
        for slot in 0..self.bodies.slot_count() {
            if let Some((id, _)) =
                self.bodies.entry_at(slot).filter(|(_, body)| region.may_move_body(body, Fx::ZERO))
            {
                self.wake(id);
            }
        }
        let is_in = |&set: &ParticleSet| {
            let particles = self.particles(set);
            region.may_move_particles(&particles.matter(), &particles.exposed_bounds(&self.header.settings))
        };
        self.particle_sets().filter(is_in).collect::<Vec<_>>().into_iter().for_each(|set| self.wake(set));
    }
}
