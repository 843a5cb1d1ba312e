//! Rigid bodies.

use std::collections::HashMap;

use tautline::{Body, BodyId, BodyKind, Fx, Partner, Seat, Settings, Target, Vec3, World};

use crate::view::figure::{Figure, Finish, Form};
use crate::view::meshes::Meshes;

/// Those of the last tick.
pub type Velocities = HashMap<BodyId, Vec3>;

pub fn bodies(world: &World, meshes: &mut Meshes, velocities: &mut Velocities) -> Vec<Figure> {
    let loads = loads(world);
    let figure = |(id, body): (BodyId, &Body)| {
        let props = body.props();
        let (kind, finish) = match props.kind {
            BodyKind::Dynamic => ("dynamic", Finish::Dynamic),
            BodyKind::Kinematic => ("kinematic", Finish::Kinematic),
            _ => ("fixed", Finish::Fixed),
        };
        let finish = if props.sensor { Finish::Sensor } else { finish };
        let mesh = props.shape.as_ref().map(|shape| meshes.of_shape(shape));
        let mut figure = Figure::new(id, &props.name, Form::Solid { mesh, finish });
        figure.is_asleep = props.kind == BodyKind::Dynamic && body.is_asleep();
        figure.fact("moves as", kind).pose(body.pose());
        if props.kind == BodyKind::Dynamic {
            let force = velocities.get(&id).map_or(0.0, |&before| force(body, before, world.settings()));
            figure.reading("force", "N", force).reading("mass", "kg", props.mass);
        }
        figure.reading("load", "N", loads.get(&id).copied().unwrap_or(0.0));
        if props.kind != BodyKind::Fixed {
            figure
                .reading("speed", "m/s", body.velocity().length())
                .vector_reading("velocity", "m/s", body.velocity())
                .vector_reading("spin", "rad/s", body.angular_velocity());
        }
        figure
    };
    let figures = world.bodies().map(figure).collect();
    *velocities = world.bodies().map(|(id, body)| (id, body.velocity())).collect();
    figures
}

/// The net force of all but gravity. That on a hanging or resting body equals its weight.
fn force(body: &Body, before: Vec3, settings: &Settings) -> f64 {
    let props = body.props();
    let [change, gravity] =
        [body.velocity() - before, settings.gravity].map(|v| v.to_array().map(Fx::to_f64));
    let acceleration = |axis: usize| {
        change[axis] * f64::from(settings.tick_rate) - gravity[axis] * props.gravity_scale.to_f64()
    };
    props.mass.to_f64() * acceleration(0).hypot(acceleration(1)).hypot(acceleration(2))
}

/// For each body, the sizes of the forces of all that touches or holds it, added up.
fn loads(world: &World) -> HashMap<BodyId, f64> {
    let mut loads = HashMap::new();
    let mut add = |body: Option<BodyId>, force: Fx| {
        if let Some(body) = body {
            *loads.entry(body).or_default() += force.to_f64();
        }
    };
    let body_of = |target| if let Target::Body(body) = target { Some(body) } else { None };
    for contact in world.contacts() {
        contact.bodies().into_iter().for_each(|body| add(Some(body), contact.force()));
    }
    world.rope_contacts().for_each(|contact| add(body_of(contact.other), contact.force));
    for (_, attachment) in world.attachments().filter(|(_, attachment)| !attachment.is_broken()) {
        add(body_of(attachment.target()), attachment.force());
    }
    for (_, joint) in world.joints().filter(|(_, joint)| !joint.is_broken()) {
        [Some(joint.body_a()), joint.body_b()].into_iter().for_each(|body| add(body, joint.force()));
    }
    for (_, anchor) in world.anchors() {
        [anchor.leader(), anchor.follower()].into_iter().for_each(|body| add(Some(body), anchor.force()));
    }
    for (_, group) in world.hook_groups() {
        let loops =
            group.target().and_then(|id| world.loop_group(id)).map_or(&[][..], |loops| loops.points());
        for (hook, pair) in group.points().iter().zip(group.pairs()) {
            let partner = match pair.partner() {
                Some(Partner::Loop(index)) => loops.get(index as usize),
                Some(_) => group.default_point(),
                None => continue,
            };
            for point in [Some(hook), partner].into_iter().flatten() {
                if let Some(Seat::Body(body, ..)) = point.seat() {
                    add(Some(body), pair.force());
                }
            }
        }
    }
    loads
}
