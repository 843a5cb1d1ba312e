//! Rods, cloth and soft bodies.

use tautline::{Actor, ActorId, Fx, Material, Vec3, World};

use super::loads::Loads;
use crate::view::figure::{Figure, Form};
use crate::view::meshes::Meshes;

pub fn actors(world: &World, loads: &Loads, meshes: &mut Meshes) -> Vec<Figure> {
    let figure = |(id, actor): (ActorId, &Actor)| {
        let props = actor.props();
        let mut figure = match props.material {
            Material::Rod { max_force, .. } => rod(id, actor, max_force),
            _ => sheet(id, actor, meshes),
        };
        figure.is_asleep = actor.is_asleep();
        let speed = actor.velocities().iter().map(|velocity| velocity.length()).max();
        figure
            .fact("type", props.material.label().replace('_', " "))
            .reading("load", "N", loads.on(id))
            .optional("greatest speed", "m/s", speed)
            .reading("mass", "kg", props.mass)
            .reading("particles", "", actor.particles().len() as f64);
        figure
    };
    world.actors().map(figure).collect()
}

fn rod(id: ActorId, actor: &Actor, max_force: Option<Fx>) -> Figure {
    let (props, tensions) = (actor.props(), actor.tensions());
    let mut figure = Figure::new(id, &props.name, Form::Tube { stranded: false });
    figure.number(props.radius);
    let (rest, mut along, mut side) = (actor.rest_particles(), Fx::ZERO, Vec3::ZERO);
    for (index, &point) in actor.particles().iter().enumerate() {
        along += rest[index].distance(rest[index.saturating_sub(1)]);
        let tension = tensions.get(index).or(tensions.last()).copied().unwrap_or_default();
        // Carried along the shape at rest, the stripes of a rod that is not twisted run straight.
        let heading = (rest[(index + 1).min(rest.len() - 1)] - rest[index.saturating_sub(1)])
            .normalized()
            .unwrap_or(Vec3::X);
        side = (side - heading * side.dot(heading)).normalized().unwrap_or_else(|| heading.perpendicular());
        // The colour tells how hard it is loaded, whether it is pulled or pushed.
        figure.vector(point).number(along).shade(tension.abs());
        figure.vector(actor.rotation(index as u32).unwrap_or_default() * side);
    }
    figure
        .optional("tension", "N", tensions.iter().copied().max_by_key(|tension| tension.abs()))
        .limited_by("breaks at")
        .optional("at the start", "N", tensions.first().copied())
        .limited_by("breaks at")
        .optional("at the end", "N", tensions.last().copied())
        .limited_by("breaks at")
        .optional("breaks at", "N", max_force)
        .reading("rest length", "m", along);
    figure
}

fn sheet(id: ActorId, actor: &Actor, meshes: &mut Meshes) -> Figure {
    let mesh = meshes.of_sheet(&actor.triangles().collect::<Vec<_>>());
    let mut figure = Figure::new(id, &actor.props().name, Form::Sheet { mesh });
    for &point in actor.particles() {
        figure.vector(point);
    }
    figure
}
