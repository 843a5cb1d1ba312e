//! Turns a world's objects into figures. A new kind of object needs a function, and a line in `figures`.

mod actors;
mod attachments;
mod bodies;
pub mod events;
mod hooks;
mod links;
mod loads;
mod ropes;
mod surroundings;

use std::fmt::Display;

use tautline::{BodyId, Fx, Name, Target, Vec3, World};

use super::figure::Figure;
use super::meshes::Meshes;

#[derive(Default)]
pub struct Capture {
    pub meshes: Meshes,
    velocities: bodies::Velocities,
}

impl Capture {
    /// Takes note of the tick before the first that is captured.
    pub fn lead_in(&mut self, world: &World) {
        self.velocities = bodies::velocities_of(world);
    }

    /// Call it for each tick in turn, since a body's force comes from its change of velocity.
    pub fn figures(&mut self, world: &World) -> Vec<Figure> {
        let loads = loads::Loads::of(world);
        let mut figures = bodies::bodies(world, &loads, &mut self.meshes, &mut self.velocities);
        figures.extend(ropes::ropes(world));
        figures.extend(actors::actors(world, &loads, &mut self.meshes));
        figures.extend(attachments::attachments(world));
        figures.extend(links::joints(world));
        figures.extend(links::anchors(world));
        figures.extend(links::controls(world));
        figures.extend(hooks::hook_groups(world));
        figures.extend(hooks::loop_groups(world));
        figures.extend(surroundings::areas(world));
        figures.extend([surroundings::contacts(world), surroundings::settings(world)]);
        figures
    }
}

/// What a trace calls an object.
fn name_or_id(name: &Name, id: impl Display) -> String {
    if name.is_empty() { id.to_string() } else { name.to_string() }
}

fn name_of_body(world: &World, id: BodyId) -> String {
    name_or_id(&world[id].props().name, id)
}

fn name_of(world: &World, target: Target) -> String {
    match target {
        Target::Body(id) => name_of_body(world, id),
        Target::Rope(id) => name_or_id(&world[id].props().name, id),
        Target::Actor(id) => name_or_id(&world[id].props().name, id),
        _ => "the world".into(),
    }
}

/// Where a bar would meet a body, from a point that the body carries. A point inside it needs no bar.
fn brace(world: &World, body: BodyId, point: Vec3) -> Vec3 {
    match world.nearest_point(body, point) {
        Ok(hit) if hit.distance > Fx::ZERO => hit.point,
        Ok(_) => point,
        Err(_) => world[body].position(),
    }
}

fn yes_or_no(truth: bool) -> &'static str {
    if truth { "yes" } else { "no" }
}
