//! Ropes and their loads in Rapier.
//!
//! The loads have colliders and the ropes have none, as in tautline.

use std::ops::Range;

use rapier3d::glamx::DVec3;
use rapier3d::prelude::*;

use super::{Braces, RopeModel, Setup, SoftRope};
use crate::scene::Swing;

/// A swing's handles.
pub struct Hung {
    rope: Rope,
    load: RigidBodyHandle,
}

enum Rope {
    Particles(SoftBodyHandle, Range<usize>),
    /// The links, and the offset from a link's centre to its far end.
    Links(Vec<RigidBodyHandle>, Vector),
}

impl Hung {
    /// The rope's points, then the load's centre.
    pub fn path(&self, world: &PhysicsWorld) -> Vec<DVec3> {
        let mut points: Vec<Vector> = match &self.rope {
            Rope::Particles(body, range) => {
                range.clone().map(|index| world.soft_bodies[*body].particle_position(index)).collect()
            }
            Rope::Links(links, half) => {
                let poses = links.iter().map(|&link| world.bodies[link].position());
                poses.flat_map(|pose| [-*half, *half].map(|end| pose.transform_point(end))).collect()
            }
        };
        points.push(world.bodies[self.load].translation());
        points.into_iter().map(|point| point.as_dvec3()).collect()
    }
}

pub fn hang(world: &mut PhysicsWorld, swings: &[Swing], setup: Setup) -> Vec<Hung> {
    if swings.is_empty() {
        return Vec::new();
    }
    let ground = world.insert_body(RigidBodyBuilder::fixed());
    let loads: Vec<_> = swings.iter().map(|swing| (*swing, add_load(world, swing))).collect();
    if setup.tether {
        for (swing, load) in &loads {
            let tether = RopeJointBuilder::new(swing.length() as Real).local_anchor1(swing.anchor.as_vec3());
            world.insert_impulse_joint(ground, *load, tether);
        }
    }
    match setup.rope {
        RopeModel::Soft(model) => {
            let groups = loads.chunks(if model.merged { loads.len() } else { 1 });
            groups.flat_map(|group| add_soft_body(world, group, model)).collect()
        }
        model => loads.iter().map(|(swing, load)| add_links(world, swing, [ground, *load], model)).collect(),
    }
}

fn add_load(world: &mut PhysicsWorld, swing: &Swing) -> RigidBodyHandle {
    let mut ball = MassProperties::from_ball(1.0, swing.load_radius as Real);
    ball.set_mass(swing.load_mass as Real, true);
    let collider = ColliderBuilder::ball(swing.load_radius as Real).density(0.0);
    world.insert(free_body(swing.load.as_vec3(), ball), collider).0
}

fn free_body(position: Vector, mass: MassProperties) -> RigidBodyBuilder {
    RigidBodyBuilder::dynamic().translation(position).additional_mass_properties(mass).can_sleep(false)
}

/// Makes one soft body of the ropes of all `swings`.
fn add_soft_body(
    world: &mut PhysicsWorld,
    swings: &[(Swing, RigidBodyHandle)],
    model: SoftRope,
) -> Vec<Hung> {
    let ropes = swings.iter().map(|(swing, _)| soft_rope(swing, model));
    let builder = ropes.fold(SoftBodyBuilder::default(), SoftBodyBuilder::append);
    let builder = builder
        .softness(SpringCoefficients::new(model.hertz, 1.0))
        .solver(if model.fem { SoftBodySolver::Fem } else { SoftBodySolver::Constraints })
        .additional_pgs_iterations(0)
        .no_surface_collider()
        .can_sleep(false);
    let body = world.insert_soft_body(builder);
    let mut particles = 0..0;
    let tie = |&(swing, load): &(Swing, RigidBodyHandle)| {
        particles = particles.end..particles.end + swing.segments as usize + 1;
        world.soft_bodies[body].attach_particle(particles.end - 1, load, &world.bodies);
        Hung { rope: Rope::Particles(body, particles.clone()), load }
    };
    swings.iter().map(tie).collect()
}

fn soft_rope(swing: &Swing, model: SoftRope) -> SoftBodyBuilder {
    let last = swing.segments;
    let braces: Vec<_> = match model.braces {
        Braces::None => Vec::new(),
        Braces::SecondNeighbours => (2..=last).map(|index| [index - 2, index]).collect(),
        Braces::Anchor(every) => {
            (2..=last).filter(|index| index % every == 0).map(|index| [0, index]).collect()
        }
    };
    let tension_only = if model.slack { 0 } else { last }..last + braces.len() as u32;
    let particles = last as usize + 1;
    let mut rope = SoftBodyBuilder::rope(swing.anchor.as_vec3(), swing.load.as_vec3(), particles)
        .masses(vec![swing.rope_mass as Real / particles as Real; particles])
        .bend_edges(braces)
        .pinned_particles([0]);
    rope.tension_only_edges = tension_only.collect();
    rope
}

fn add_links(
    world: &mut PhysicsWorld,
    swing: &Swing,
    [ground, load]: [RigidBodyHandle; 2],
    model: RopeModel,
) -> Hung {
    let anchor = swing.anchor.as_vec3();
    let half = (swing.load.as_vec3() - anchor) / (2 * swing.segments) as Real;
    // A ball's inertia, since a thin rod's makes the joints converge more slowly.
    let mut mass = MassProperties::from_ball(1.0, 2.0 * half.length());
    mass.set_mass(swing.rope_mass as Real / swing.segments as Real, true);
    let centres = (0..swing.segments).map(|index| anchor + half * (2 * index + 1) as Real);
    let links: Vec<_> = centres.map(|centre| world.insert_body(free_body(centre, mass))).collect();

    let parents = [(ground, anchor)].into_iter().chain(links.iter().map(|&link| (link, half)));
    let children = links.iter().map(|&link| (link, -half)).chain([(load, Vector::ZERO)]);
    for ((parent, on_parent), (child, on_child)) in parents.zip(children) {
        let joint = SphericalJointBuilder::new().local_anchor1(on_parent).local_anchor2(on_child);
        if model == RopeModel::Multibody {
            world.insert_multibody_joint(parent, child, joint).expect("a chain has no loop");
        } else {
            world.insert_impulse_joint(parent, child, joint);
        }
    }
    Hung { rope: Rope::Links(links, half), load }
}
