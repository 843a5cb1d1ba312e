//! Ropes and their loads in Rapier.
//!
//! Both have colliders. Ropes pass through loads and through each other, which spares Rapier work.

use std::ops::Range;

use rapier3d::glamx::DVec3;
use rapier3d::prelude::*;

use super::{Braces, RopeModel, Setup, SoftRope};
use crate::scene::Swing;

const ROPES: Group = Group::GROUP_1;
const LOADS: Group = Group::GROUP_2;

/// A rope's handles, and those of the loads at its start and its end.
pub struct Hung {
    pub(super) start: Option<RigidBodyHandle>,
    pub(super) rope: Rope,
    pub(super) load: RigidBodyHandle,
}

/// A rigid link, and the offset from its centre to its far end.
pub(super) type Link = (RigidBodyHandle, Vector);

pub(super) enum Rope {
    Particles(SoftBodyHandle, Range<usize>),
    Links(Vec<Link>),
}

impl Hung {
    /// The rope's points, between the centres of its loads.
    pub fn path(&self, world: &PhysicsWorld) -> Vec<DVec3> {
        let centre = |load: RigidBodyHandle| world.bodies[load].translation();
        let mut points: Vec<Vector> = self.start.map(centre).into_iter().collect();
        match &self.rope {
            Rope::Particles(body, range) => {
                points.extend(range.clone().map(|index| world.soft_bodies[*body].particle_position(index)));
            }
            Rope::Links(links) => points.extend(links.iter().flat_map(|&(link, half)| {
                [-half, half].map(|end| world.bodies[link].position().transform_point(end))
            })),
        }
        points.push(centre(self.load));
        points.into_iter().map(|point| point.as_dvec3()).collect()
    }
}

pub fn hang(world: &mut PhysicsWorld, swings: &[Swing], setup: Setup) -> Vec<Hung> {
    if swings.is_empty() {
        return Vec::new();
    }
    let ground = world.insert_body(RigidBodyBuilder::fixed());
    let load =
        |swing: &Swing| (*swing, add_load(world, swing.load.as_vec3(), swing.load_mass, swing.load_radius));
    let loads: Vec<_> = swings.iter().map(load).collect();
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

pub(super) fn add_load(
    world: &mut PhysicsWorld,
    position: Vector,
    mass: f64,
    radius: f64,
) -> RigidBodyHandle {
    let mut ball = MassProperties::from_ball(1.0, radius as Real);
    ball.set_mass(mass as Real, true);
    let groups = InteractionGroups::all().with_memberships(LOADS);
    let collider = ColliderBuilder::ball(radius as Real).density(0.0).collision_groups(groups);
    world.insert(free_body(position, ball), collider).0
}

pub(super) fn free_body(position: Vector, mass: MassProperties) -> RigidBodyBuilder {
    RigidBodyBuilder::dynamic().translation(position).additional_mass_properties(mass).can_sleep(false)
}

pub(super) fn rope_collider(shape: ColliderBuilder) -> ColliderBuilder {
    let groups = InteractionGroups::all().with_memberships(ROPES).with_filter(!(ROPES | LOADS));
    shape.density(0.0).collision_groups(groups)
}

/// Makes one soft body of the ropes of all `swings`.
fn add_soft_body(
    world: &mut PhysicsWorld,
    swings: &[(Swing, RigidBodyHandle)],
    model: SoftRope,
) -> Vec<Hung> {
    let ropes = swings.iter().map(|(swing, _)| {
        let ends = [swing.anchor, swing.load].map(|end| end.as_vec3());
        soft_rope(ends, swing.segments, swing.rope_mass, model).pinned_particles([0])
    });
    let Swing { segments, rope_radius, .. } = swings[0].0;
    let builder = ropes.fold(SoftBodyBuilder::default(), SoftBodyBuilder::append);
    let body = world.insert_soft_body(soft_body(builder, segments, rope_radius, model));
    let mut particles = 0..0;
    let tie = |&(swing, load): &(Swing, RigidBodyHandle)| {
        particles = particles.end..particles.end + swing.segments as usize + 1;
        world.soft_bodies[body].attach_particle(particles.end - 1, load, &world.bodies);
        Hung { start: None, rope: Rope::Particles(body, particles.clone()), load }
    };
    swings.iter().map(tie).collect()
}

/// Finishes ropes that each have so many segments.
pub(super) fn soft_body(
    ropes: SoftBodyBuilder,
    segments: u32,
    radius: f64,
    model: SoftRope,
) -> SoftBodyBuilder {
    // Appending drops the segments that collide.
    let starts =
        (0..ropes.particle_positions().len() as u32).filter(|index| index % (segments + 1) < segments);
    ropes
        .wire(starts.map(|index| [index, index + 1]).collect())
        .particle_radius(radius as Real)
        .surface_collider(rope_collider(ColliderBuilder::ball(radius as Real)))
        .self_contacts(false)
        .softness(SpringCoefficients::new(model.hertz, 1.0))
        .solver(if model.fem { SoftBodySolver::Fem } else { SoftBodySolver::Constraints })
        .additional_pgs_iterations(0)
        .can_sleep(false)
}

pub(super) fn soft_rope([start, end]: [Vector; 2], last: u32, mass: f64, model: SoftRope) -> SoftBodyBuilder {
    let braces: Vec<_> = match model.braces {
        Braces::None => Vec::new(),
        Braces::SecondNeighbours => (2..=last).map(|index| [index - 2, index]).collect(),
        Braces::Anchor(every) => {
            (2..=last).filter(|index| index % every == 0).map(|index| [0, index]).collect()
        }
    };
    let tension_only = if model.slack { 0 } else { last }..last + braces.len() as u32;
    let particles = last as usize + 1;
    let mut rope = SoftBodyBuilder::rope(start, end, particles)
        .masses(vec![mass as Real / particles as Real; particles])
        .bend_edges(braces);
    rope.tension_only_edges = tension_only.collect();
    rope
}

/// It has a ball's inertia, since a thin rod's makes the joints converge more slowly.
pub(super) fn link_mass(half: Vector, mass: f64) -> MassProperties {
    let mut ball = MassProperties::from_ball(1.0, 2.0 * half.length());
    ball.set_mass(mass as Real, true);
    ball
}

fn add_links(
    world: &mut PhysicsWorld,
    swing: &Swing,
    [ground, load]: [RigidBodyHandle; 2],
    model: RopeModel,
) -> Hung {
    let anchor = swing.anchor.as_vec3();
    let half = (swing.load.as_vec3() - anchor) / (2 * swing.segments) as Real;
    let mass = link_mass(half, swing.rope_mass / f64::from(swing.segments));
    let shape =
        rope_collider(ColliderBuilder::capsule_from_endpoints(-half, half, swing.rope_radius as Real));
    let centres = (0..swing.segments).map(|index| anchor + half * (2 * index + 1) as Real);
    let links: Vec<_> =
        centres.map(|centre| (world.insert(free_body(centre, mass), shape.clone()).0, half)).collect();
    join(world, (ground, anchor), &links, load, model);
    Hung { start: None, rope: Rope::Links(links), load }
}

/// Chains links from a point of one body to the centre of another.
pub(super) fn join(
    world: &mut PhysicsWorld,
    start: Link,
    links: &[Link],
    end: RigidBodyHandle,
    model: RopeModel,
) {
    let parents = [start].into_iter().chain(links.iter().copied());
    let children = links.iter().map(|&(link, half)| (link, -half)).chain([(end, Vector::ZERO)]);
    for ((parent, on_parent), (child, on_child)) in parents.zip(children) {
        let joint = SphericalJointBuilder::new().local_anchor1(on_parent).local_anchor2(on_child);
        if model == RopeModel::Multibody {
            world.insert_multibody_joint(parent, child, joint).expect("a chain has no loop");
        } else {
            world.insert_impulse_joint(parent, child, joint);
        }
    }
}
