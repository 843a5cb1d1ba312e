//! A game scene in Rapier, at its default settings. A rope is a chain of capsules on ball joints.

use rapier3d::prelude::*;

use super::plan::{self, Cue, Freedom, Holder, Motion, Plan, ROPE_RADIUS, Solid};
use crate::audit::worse;

/// A link's inertia over its mass and its half length squared. With its true inertia a chain thrashes.
const LINK_INERTIA: Real = 100.0;

/// A motor's damping, which is so high that only its torque limits it.
const MOTOR_GAIN: Real = 1e4;

/// A rope's particles, each with its position and a link that it is on.
type Chain = Vec<(Vector, RigidBodyHandle)>;

pub struct Rival {
    pub world: PhysicsWorld,
    bodies: Vec<RigidBodyHandle>,
}

impl Rival {
    pub fn new(plan: &Plan) -> Self {
        let mut world = PhysicsWorld::new();
        let ground = world.insert_body(RigidBodyBuilder::fixed());
        let bodies: Vec<_> = plan.bodies.iter().map(|body| add_body(&mut world, body)).collect();
        for joint in &plan.joints {
            let turn = Rotation::from_rotation_arc(Vector::X, joint.axis.as_vec3());
            let sides = [joint.parent, joint.child].map(|body| bodies[body.0]);
            connect(&mut world, sides, Pose::from_parts(joint.pivot.as_vec3(), turn), freedoms(joint));
        }
        let chains: Vec<_> = plan.ropes.iter().map(|rope| add_chain(&mut world, rope)).collect();
        for tie in &plan.ties {
            let (point, link) = chains[tie.rope.0][tie.particle as usize];
            let holder = match tie.holder {
                Holder::World => ground,
                Holder::Body(body) => bodies[body.0],
                Holder::Rope(rope) => nearest_link(&chains[rope.0], point),
            };
            add_ball_joint(&mut world, [holder, link], point);
        }
        Self { world, bodies }
    }

    pub fn follow(&mut self, cue: Cue) {
        let bodies = &mut self.world.bodies;
        match cue {
            Cue::Velocity(body, velocity) | Cue::Walk(body, velocity) => {
                bodies[self.bodies[body.0]].set_linvel(velocity.as_vec3(), true)
            }
            Cue::Impulse(body, impulse) => bodies[self.bodies[body.0]].apply_impulse(impulse.as_vec3(), true),
            // A chain cannot be wound in.
            Cue::Haul(..) => {}
        }
    }

    /// The furthest that any joint has come apart, in metres.
    pub fn gap(&self) -> f64 {
        let gaps = self.world.impulse_joints.iter().map(|(_, joint)| {
            let sides =
                [(joint.body1(), joint.data.local_anchor1()), (joint.body2(), joint.data.local_anchor2())];
            let [first, second] =
                sides.map(|(body, anchor)| self.world.bodies[body].position().transform_point(anchor));
            f64::from(first.distance(second))
        });
        gaps.fold(0.0, worse)
    }
}

fn add_body(world: &mut PhysicsWorld, body: &plan::Body) -> RigidBodyHandle {
    let collider = ColliderBuilder::new(shape(&body.solid)).friction(body.friction as Real);
    let (builder, collider) = match body.motion {
        Motion::Fixed => (RigidBodyBuilder::fixed(), collider),
        Motion::Kinematic => (RigidBodyBuilder::kinematic_velocity_based(), collider),
        Motion::Dynamic { mass } => (RigidBodyBuilder::dynamic(), collider.mass(mass as Real)),
    };
    let builder = builder
        .pose(Pose::from_parts(body.position.as_vec3(), body.rotation.as_quat()))
        .linvel(body.velocity.as_vec3())
        .locked_axes(if body.can_turn { LockedAxes::empty() } else { LockedAxes::ROTATION_LOCKED });
    world.insert(builder, collider).0
}

fn shape(solid: &Solid) -> SharedShape {
    match *solid {
        Solid::Ball { radius } => SharedShape::ball(radius as Real),
        Solid::Block { half_extents } => SharedShape::new(Cuboid::new(half_extents.as_vec3())),
        Solid::Capsule { radius, half_height } => SharedShape::capsule_y(half_height as Real, radius as Real),
        Solid::Cylinder { radius, half_height } => SharedShape::cylinder(half_height as Real, radius as Real),
        Solid::Compound(ref parts) => {
            let parts = parts
                .iter()
                .map(|(at, turn, part)| (Pose::from_parts(at.as_vec3(), turn.as_quat()), shape(part)));
            SharedShape::compound(parts.collect())
        }
        Solid::Mesh(ref vertices, ref triangles) => {
            let vertices = vertices.iter().map(|vertex| vertex.as_vec3()).collect();
            let mesh = SharedShape::trimesh_with_flags(
                vertices,
                triangles.clone(),
                TriMeshFlags::FIX_INTERNAL_EDGES,
            );
            mesh.expect("the ground has triangles")
        }
    }
}

/// About x. A cone becomes a limit on each of the other two angles.
fn freedoms(joint: &plan::Joint) -> GenericJoint {
    let (locked, cone) = match joint.freedom {
        Freedom::Ball { cone } => (JointAxesMask::LOCKED_SPHERICAL_AXES, cone),
        Freedom::Hinge => (JointAxesMask::LOCKED_REVOLUTE_AXES, None),
    };
    let (mut data, swing) = (GenericJoint::new(locked), cone.map(|angle| [-angle, angle]));
    for (axis, limits) in
        [(JointAxis::AngX, joint.limits), (JointAxis::AngY, swing), (JointAxis::AngZ, swing)]
    {
        if let Some(limits) = limits {
            data.set_limits(axis, limits.map(|angle| angle as Real));
        }
    }
    if let Some(motor) = joint.motor {
        data.set_motor_velocity(JointAxis::AngX, motor.speed as Real, MOTOR_GAIN);
        data.set_motor_max_force(JointAxis::AngX, motor.max_torque as Real);
    }
    data
}

/// Joins two bodies, which then do not collide, at a frame in the world.
fn connect(world: &mut PhysicsWorld, sides: [RigidBodyHandle; 2], frame: Pose, mut joint: GenericJoint) {
    [joint.local_frame1, joint.local_frame2] =
        sides.map(|body| world.bodies[body].position().inv_mul(&frame));
    joint.contacts_enabled = false;
    world.insert_impulse_joint(sides[0], sides[1], joint);
}

fn add_ball_joint(world: &mut PhysicsWorld, sides: [RigidBodyHandle; 2], point: Vector) {
    let joint = GenericJoint::new(JointAxesMask::LOCKED_SPHERICAL_AXES);
    connect(world, sides, Pose::from_translation(point), joint);
}

/// The links lie along the rope's path, and so have none of its slack.
fn add_chain(world: &mut PhysicsWorld, rope: &plan::Rope) -> Chain {
    let (points, mass) = (particles(rope), rope.mass as Real / rope.segments as Real);
    let mut links = Vec::new();
    for &[from, to] in points.array_windows() {
        let reach = 0.5 * (to - from);
        let inertia = Vector::splat(LINK_INERTIA * mass * reach.length_squared());
        let capsule = ColliderBuilder::capsule_from_endpoints(-reach, reach, ROPE_RADIUS as Real)
            .mass_properties(MassProperties::new(Vector::ZERO, mass, inertia));
        links.push(world.insert(RigidBodyBuilder::dynamic().translation(from + reach), capsule).0);
    }
    for (&sides, &point) in links.array_windows().zip(&points[1..]) {
        add_ball_joint(world, sides, point);
    }
    points.into_iter().zip(links.iter().chain(links.last()).copied()).collect()
}

/// Evenly spaced along the path, from its start to its end.
fn particles(rope: &plan::Rope) -> Vec<Vector> {
    let mut distances = vec![0.0];
    for [from, to] in rope.path.array_windows() {
        distances.push(distances[distances.len() - 1] + from.distance(*to));
    }
    let last = distances.len() - 1;
    let particle = |index| {
        let along = distances[last] * f64::from(index) / f64::from(rope.segments);
        let next = distances.partition_point(|&distance| distance <= along).min(last);
        let share = (along - distances[next - 1]) / (distances[next] - distances[next - 1]);
        rope.path[next - 1].lerp(rope.path[next], share).as_vec3()
    };
    (0..=rope.segments).map(particle).collect()
}

fn nearest_link(chain: &Chain, point: Vector) -> RigidBodyHandle {
    let gaps = chain.iter().map(|&(position, link)| (position.distance(point), link));
    gaps.min_by(|a, b| a.0.total_cmp(&b.0)).expect("a rope has particles").1
}
