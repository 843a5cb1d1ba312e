//! A rope as the particles that attachments, hooks and weather act on.

use alloc::vec::Vec;

use tautline_base::error::Checked;
use tautline_base::limits::MAX_SPEED;
use tautline_geometry::Aabb;

use super::Rope;
use crate::model::particles::gust::Gust;
use crate::model::particles::{Matter, Particles, matter_of};
use crate::model::place::Place;
use crate::{BodyId, Fx, Name, Vec3, Wide};

impl Particles for Rope {
    fn label(&self) -> (&'static str, &Name) {
        ("rope", &self.props.name)
    }

    #[inline]
    fn matter(&self) -> Matter {
        matter_of!(self.props)
    }

    fn volume(&self) -> Wide {
        Wide::product(self.props.radius, self.props.radius) * Fx::PI * self.rest_length
    }

    #[inline]
    fn motion(&self) -> [&[Vec3]; 2] {
        [&self.positions, &self.velocities]
    }

    #[inline]
    fn motion_mut(&mut self) -> [&mut [Vec3]; 2] {
        [&mut self.positions, &mut self.velocities]
    }

    fn outline(&self) -> Aabb {
        Aabb::of_points(self.points())
    }

    fn ignored(&self) -> &[BodyId] {
        &self.ignored
    }

    fn ignored_mut(&mut self) -> &mut Vec<BodyId> {
        &mut self.ignored
    }

    fn gust_mut(&mut self) -> &mut Gust {
        &mut self.gust
    }

    fn particle(&self, field: &'static str, place: Place) -> Checked<u32> {
        self.along(field, place).map(|along| self.particle_at(along))
    }

    fn particle_at(&self, along: Fx) -> u32 {
        Self::particle_at(self, along)
    }

    fn along_particle(&self, index: u32) -> Fx {
        Self::along_particle(self, index)
    }

    fn particle_mass(&self, index: u32) -> Wide {
        Self::particle_mass(self, index)
    }

    /// The bends on its two segments have taken over some of its mass.
    fn share_change(&mut self, index: u32, change: Vec3) {
        let [before, own, after] = [index.saturating_sub(1), index, (index + 1).min(self.segments())]
            .map(|at| self.along_particle(at));
        let bends = self.bends.iter_mut().chain(&mut self.corners);
        for bend in bends.filter(|bend| before < bend.along && bend.along < after) {
            let far = if bend.along < own { before } else { after };
            bend.velocity =
                (bend.velocity + change * ((bend.along - far) / (own - far))).shortened_into(MAX_SPEED);
        }
    }

    fn forget_around(&mut self, index: u32) {
        let beside = [index.saturating_sub(1), index + 1].map(|at| self.along_particle(at));
        for bends in [&mut self.bends, &mut self.corners] {
            bends.retain(|bend| bend.along <= beside[0] || bend.along >= beside[1]);
        }
    }
}
