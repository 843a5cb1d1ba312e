//! Creates, retunes and checks areas.

use alloc::vec::Vec;

use tautline_base::limits::MAX_MASS;
use tautline_base::math::Fine;

use super::State;
use crate::model::area::def::{AreaDef, AreaProps};
use crate::model::area::{Area, Region};
use crate::tolerances::ADDED_MASS;
use crate::{AreaId, Body, BodyId, Error, Fx, Medium, ParticleSet, Pose, Vec3, Wide};

impl Body {
    /// The greatest density that water has to it, over its mass. The surface is a spring, and a body that is too light for a
    /// substep of `h` to follow that gets less lift.
    pub(crate) fn most_displacement(&self, gravity: Vec3, h: Fine) -> Option<Wide> {
        let (volume, thickness) = self.props.shape.as_ref()?.volume_and_thickness();
        let sag = (Wide::from((gravity * self.props.gravity_scale).rough_length()) * h * h)
            .max(Wide::ONE.scaled(-24));
        Some((Wide::from(thickness) / sag).max(Wide::ONE.times(2)) / volume)
    }
}

impl State {
    /// The mass of the water that moves with a body while it has a pose, and the flow of that water.
    pub fn added_mass(&self, body: &Body, pose: &Pose, h: Fine) -> Option<(Fx, Vec3)> {
        let (center, shape) = (pose.to_world(body.spread.center), body.props.shape.as_ref()?);
        let waters = self.areas.iter().map(|(_, area)| &area.region).filter(|region| region.is_water());
        let (depth, region) = waters
            .filter_map(|region| Some((region.depth(center)?, region)))
            .min_by_key(|&(depth, _)| -depth)?;
        let Medium::Water { density, flow, .. } = region.medium else { return None };
        if depth <= -body.reach || !body.is_dynamic() {
            return None;
        }
        let (volume, _) =
            shape.submerged(&Pose::new(pose.position - center, pose.rotation), region.up(), depth)?;
        let most = body.most_displacement(self.header.settings.gravity, h)? * body.props.mass;
        Some(((volume * most.min(density.into()) * ADDED_MASS).to_fx().clamp(Fx::ZERO, MAX_MASS), flow))
    }

    /// The share of a blow that a body takes itself, and not the water round it.
    pub fn own_share(&self, id: BodyId) -> Result<Fx, Error> {
        let body = self.bodies.find(id)?;
        let h = Fine::recip(self.header.settings.tick_rate * self.header.settings.substep_count());
        Ok(self
            .added_mass(body, &body.pose, h)
            .map_or(Fx::ONE, |(added, _)| body.props.mass / (body.props.mass + added)))
    }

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
