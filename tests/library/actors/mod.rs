//! Rods, cloth and soft bodies.

mod cloth;
mod collisions;
mod holding;
mod pairs;
mod queries;
mod refusals;
mod rods;
mod rollback;
mod sliding;
mod soft;

use glam::DVec3;
use tautline::{ActorDef, ActorId, AttachmentDef, AttachmentId, BodyDef, Material, Place, Target};

use crate::rig::{Rig, cuboid, fixed, vector, wide};

/// A rod of 2 kg along x from the origin, as stiff in twist as in bending.
fn pole(length: f64, stiffness: f64, segments: u32) -> ActorDef {
    let def = ActorDef::rod([DVec3::ZERO, DVec3::X * length].map(vector), segments);
    def.mass(fixed(2.0)).material(Material::rod(wide(stiffness), wide(stiffness)))
}

/// A level square of 0.5 kg for each m², whose first row runs along z from a corner.
fn sheet(corner: impl Into<DVec3>, side: f64, count: u32) -> ActorDef {
    let def =
        ActorDef::cloth_grid(vector(corner), [DVec3::Z * side, DVec3::X * side].map(vector), [count; 2]);
    def.mass(fixed(side * side / 2.0))
}

/// A cube of 0.5 m and 50 kg.
fn cube(center: impl Into<DVec3>, young: f64, count: u32) -> ActorDef {
    let def = ActorDef::soft_box(vector(center), vector([0.25; 3]), [count; 3]);
    def.mass(fixed(50.0)).material(Material::soft_body(wide(young), fixed(0.3)))
}

/// Its top is at y = 0.
fn floor() -> BodyDef {
    BodyDef::fixed().position(vector([0.0, -1.0, 0.0])).shape(cuboid([20.0, 1.0, 20.0]))
}

fn group(actor: ActorId, particles: impl IntoIterator<Item = u32>) -> AttachmentDef {
    AttachmentDef::group(actor, particles.into_iter().map(Place::Particle))
}

impl Rig {
    fn cast(&mut self, def: ActorDef) -> ActorId {
        self.create_actor(def).unwrap()
    }

    fn hold(
        &mut self,
        actor: ActorId,
        particles: impl IntoIterator<Item = u32>,
        target: impl Into<Target>,
    ) -> AttachmentId {
        self.attach(group(actor, particles).target(target))
    }

    fn particles(&self, actor: ActorId) -> Vec<DVec3> {
        self[actor].particles().iter().map(|&point| point.into()).collect()
    }

    fn tip(&self, actor: ActorId) -> DVec3 {
        *self.particles(actor).last().unwrap()
    }

    fn middle(&self, actor: ActorId) -> DVec3 {
        self.particles(actor).iter().sum::<DVec3>() / self[actor].particles().len() as f64
    }

    /// The net force of the actors' contacts on a body, along their normals.
    fn pressing(&self, body: tautline::BodyId) -> DVec3 {
        let own = self.actor_contacts().filter(|contact| contact.body == body);
        own.map(|contact| -DVec3::from(contact.normal) * contact.force.to_f64()).sum()
    }
}
