//! Atwood's machine in Rapier.

use std::f32::consts::FRAC_PI_2;

use rapier3d::prelude::*;

use super::ropes::{Hung, Rope, add_load, free_body, link_mass, rope_collider, soft_body, soft_rope};
use super::{RopeModel, Setup};
use crate::pulley::Pulley;

pub fn drape(world: &mut PhysicsWorld, pulley: &Pulley, setup: Setup) -> Hung {
    let peg = ColliderBuilder::cylinder(Pulley::PEG_HALF_LENGTH as Real, pulley.peg_radius as Real);
    let peg = peg.friction(0.0).friction_combine_rule(CoefficientCombineRule::Min);
    world.insert(RigidBodyBuilder::fixed().rotation(Vector::X * FRAC_PI_2), peg);
    let segments = pulley.segments * setup.fineness;
    let along = |index| pulley.length() * f64::from(index) / f64::from(segments);
    let points: Vec<_> = (0..=segments).map(|index| pulley.point(along(index)).as_vec3()).collect();
    let ends = [points[0], points[points.len() - 1]];
    let loads = [0, 1].map(|end| add_load(world, ends[end], pulley.masses[end], pulley.load_radius));
    let rope = match setup.rope {
        RopeModel::Soft(model) => {
            // It is made straight, so that its braces do not keep the peg's curve.
            let straight = [Vector::ZERO, Vector::X * pulley.length() as Real];
            let builder = soft_rope(straight, segments, pulley.rope_mass, model);
            let body = world.insert_soft_body(soft_body(builder, segments, pulley.rope_radius, model));
            let rope = &mut world.soft_bodies[body];
            points.iter().enumerate().for_each(|(index, &point)| rope.set_particle_position(index, point));
            rope.attach_particle(0, loads[0], &world.bodies);
            rope.attach_particle(points.len() - 1, loads[1], &world.bodies);
            Rope::Particles(body, 0..points.len())
        }
        model => add_links(world, pulley, &points, loads, model),
    };
    Hung { start: Some(loads[0]), rope, load: loads[1] }
}

fn add_links(
    world: &mut PhysicsWorld,
    pulley: &Pulley,
    points: &[Vector],
    [start, end]: [RigidBodyHandle; 2],
    model: RopeModel,
) -> Rope {
    let links: Vec<_> = points
        .windows(2)
        .map(|pair| {
            let half = (pair[1] - pair[0]) / 2.0;
            let mass = link_mass(half, pulley.rope_mass / (points.len() - 1) as f64);
            let shape = ColliderBuilder::capsule_from_endpoints(-half, half, pulley.rope_radius as Real);
            (world.insert(free_body(pair[0] + half, mass), rope_collider(shape)).0, half)
        })
        .collect();
    super::ropes::join(world, (start, Vector::ZERO), &links, end, model);
    Rope::Links(links)
}
