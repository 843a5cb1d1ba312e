//! Rigid bodies.

use std::collections::HashMap;

use tautline::{Body, BodyId, BodyKind, Fx, Settings, Vec3, World};

use super::loads::Loads;
use super::name_of_body;
use crate::view::figure::{Figure, Finish, Form};
use crate::view::meshes::Meshes;

/// Those of the last tick.
pub type Velocities = HashMap<BodyId, Vec3>;

pub fn velocities_of(world: &World) -> Velocities {
    world.bodies().map(|(id, body)| (id, body.velocity())).collect()
}

pub fn bodies(world: &World, loads: &Loads, meshes: &mut Meshes, velocities: &mut Velocities) -> Vec<Figure> {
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
            let force = velocities.get(&id).map_or(f64::NAN, |&before| force(body, before, world.settings()));
            figure.reading("force", "N", force).reading("mass", "kg", props.mass);
        }
        figure.reading("load", "N", loads.on(id));
        if props.character.is_some() {
            let ground = body.ground();
            figure
                .fact("stands on", ground.map_or("nothing".into(), |ground| name_of_body(world, ground.body)))
                .vector_reading("walk", "m/s", body.walk_velocity());
        }
        if props.surface_velocity != Vec3::ZERO {
            figure.vector_reading("surface velocity", "m/s", props.surface_velocity);
        }
        if props.centre_of_mass.is_some() {
            figure.vector_reading("centre of mass", "m", body.center_of_mass());
        }
        if props.kind != BodyKind::Fixed {
            figure
                .reading("speed", "m/s", body.velocity().length())
                .vector_reading("velocity", "m/s", body.velocity())
                .vector_reading("spin", "rad/s", body.angular_velocity());
        }
        figure
    };
    let figures = world.bodies().map(figure).collect();
    *velocities = velocities_of(world);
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
