//! Areas, and two figures that are no objects: the contacts and the world's settings.

use tautline::{Medium, Pose, Vec3, World};

use crate::view::figure::{Figure, Form};

pub fn areas(world: &World) -> impl Iterator<Item = Figure> {
    world.areas().filter_map(|(id, area)| {
        let props = area.props();
        let (form, flow, density) = match props.medium {
            Medium::Water { flow, density, .. } => (Form::Water, flow, Some(density)),
            Medium::Wind { velocity } => (Form::Wind, velocity, None),
            _ => return None,
        };
        let mut figure = Figure::new(id, &props.name, form);
        figure
            .fact("medium", if density.is_some() { "water" } else { "wind" })
            .reading("speed", "m/s", flow.length())
            .vector_reading("velocity", "m/s", flow)
            .optional("density", "kg/m³", density)
            .vector_reading("half extents", "m", props.half_extents)
            .pose(Pose::new(props.position, props.rotation))
            .vector(props.half_extents)
            .vector(flow);
        Some(figure)
    })
}

/// Those of bodies, ropes and actors.
pub fn contacts(world: &World) -> Figure {
    let mut figure = Figure::new("contacts", "", Form::Contacts);
    let solid = world.contacts().filter(|contact| !contact.is_sensor());
    let of_bodies = solid.map(|contact| (contact.point(), contact.normal(), contact.force()));
    let of_ropes = world.rope_contacts().map(|contact| (contact.point, contact.normal, contact.force));
    let of_actors = world.actor_contacts().map(|contact| (contact.point, contact.normal, contact.force));
    let of_actors =
        of_actors.chain(world.actor_touches().map(|touch| (touch.point, touch.normal, touch.force)));
    let (mut count, mut greatest) = (0.0, 0.0_f64);
    for (point, normal, force) in of_bodies.chain(of_ropes).chain(of_actors) {
        figure.vector(point).rough_direction(normal).shade(force);
        (count, greatest) = (count + 1.0, greatest.max(force.to_f64()));
    }
    figure.reading("greatest force", "N", greatest).reading("count", "", count);
    figure
}

/// It is drawn as its wind.
pub fn settings(world: &World) -> Figure {
    let settings = world.settings();
    let mut figure = Figure::new("world", "", Form::Wind);
    figure
        .reading("bodies awake", "", awake_bodies(world))
        .reading("tick rate", "Hz", f64::from(settings.tick_rate))
        .vector_reading("gravity", "m/s²", settings.gravity)
        .vector_reading("wind", "m/s", settings.wind)
        .pose(Pose::IDENTITY)
        .vector(Vec3::ZERO)
        .vector(settings.wind);
    figure
}

fn awake_bodies(world: &World) -> f64 {
    let dynamic = world.bodies().filter(|(_, body)| body.props().kind == tautline::BodyKind::Dynamic);
    dynamic.filter(|(_, body)| !body.is_asleep()).count() as f64
}
