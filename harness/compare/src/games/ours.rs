//! A game scene in tautline, at its default settings.

use rapier3d::glamx::{DQuat, DVec3};
use tautline::{
    AttachmentDef, BodyDef, BodyId, Character, Error, Fx, JointDef, JointKind, Motor, Place, Pose, Quat,
    RopeDef, RopeEnd, RopeId, Shape, Target, Vec3, World, fx,
};

use super::plan::{Body, Cue, Freedom, Holder, Joint, Motion, Plan, ROPE_RADIUS, Rope, Solid};
use crate::ours::{observed, scalar};
use crate::scene::on_grid;

/// No scene has ground this low, or a bridge or a net that sags so far.
const LOWEST: Fx = fx!(-3);
/// In m/s along an axis. No scene has the energy for more.
const FASTEST: Fx = fx!(40);

pub struct Ours {
    pub world: World,
    bodies: Vec<BodyId>,
    ropes: Vec<RopeId>,
}

impl Ours {
    pub fn new(plan: &Plan) -> Result<Self, Error> {
        let mut world = World::default();
        let bodies = plan.bodies.iter().map(|body| world.create_body(body_def(body)?));
        let bodies: Vec<_> = bodies.collect::<Result<_, _>>()?;
        let ropes = plan.ropes.iter().map(|rope| world.create_rope(rope_def(rope)));
        let ropes: Vec<_> = ropes.collect::<Result<_, _>>()?;
        for tie in &plan.ties {
            let target = match tie.holder {
                Holder::World => Target::World,
                Holder::Body(body) => bodies[body.0].into(),
                Holder::Rope(rope) => ropes[rope.0].into(),
            };
            let def = AttachmentDef::new(ropes[tie.rope.0], Place::Particle(tie.particle));
            world.create_attachment(def.target(target))?;
        }
        for joint in &plan.joints {
            world.create_joint(joint_def(joint, &bodies))?;
        }
        Ok(Self { world, bodies, ropes })
    }

    pub fn follow(&mut self, cue: Cue) -> Result<(), Error> {
        match cue {
            Cue::Velocity(body, velocity) => self.world.set_velocity(self.bodies[body.0], vector(velocity)),
            Cue::Impulse(body, impulse) => self.world.apply_impulse(self.bodies[body.0], vector(impulse)),
            Cue::Walk(body, velocity) => {
                self.world.walk(self.bodies[body.0], vector(velocity))?;
                self.world.jump(self.bodies[body.0], scalar(velocity.y))
            }
            Cue::Haul(rope, speed) => self.world.winch(self.ropes[rope.0], RopeEnd::End, scalar(-speed)),
        }
    }

    /// By what share the most stretched rope is longer than at rest.
    pub fn stretch(&self) -> f64 {
        let stretches = self.world.ropes().map(|(_, rope)| {
            let points: Vec<_> = rope.points().map(observed).collect();
            let length: f64 = points.array_windows().map(|[from, to]| from.distance(*to)).sum();
            length / rope.rest_length().to_f64() - 1.0
        });
        stretches.fold(0.0, f64::max)
    }

    /// What has gone wrong with a body, if anything.
    pub fn mishap(&self) -> Option<&'static str> {
        self.world.bodies().find_map(|(_, body)| {
            let is_flung = body.velocity().to_array().iter().any(|part| part.abs() > FASTEST);
            (is_flung.then_some("flings a body"))
                .or((body.position().y < LOWEST).then_some("lets a body fall through"))
        })
    }
}

fn body_def(body: &Body) -> Result<BodyDef, Error> {
    let def = match body.motion {
        Motion::Fixed => BodyDef::fixed(),
        Motion::Kinematic => BodyDef::kinematic(),
        Motion::Dynamic { mass } => BodyDef::dynamic().mass(scalar(mass)),
    };
    let def = if body.walks { def.character(Character::default()) } else { def };
    Ok(def
        .shape(shape(&body.solid)?)
        .position(vector(body.position))
        .rotation(rotation(body.rotation))
        .velocity(vector(body.velocity))
        .friction(scalar(body.friction))
        .lock_rotation([!body.can_turn; 3]))
}

fn shape(solid: &Solid) -> Result<Shape, Error> {
    Ok(match *solid {
        Solid::Ball { radius } => Shape::Sphere { radius: scalar(radius) },
        Solid::Block { half_extents } => Shape::Box { half_extents: vector(half_extents) },
        Solid::Capsule { radius, half_height } => {
            Shape::Capsule { radius: scalar(radius), half_height: scalar(half_height) }
        }
        Solid::Cylinder { radius, half_height } => {
            Shape::Cylinder { radius: scalar(radius), half_height: scalar(half_height) }
        }
        Solid::Compound(ref parts) => {
            let parts = parts
                .iter()
                .map(|(at, turn, part)| Ok((Pose::new(vector(*at), rotation(*turn)), shape(part)?)));
            Shape::compound(&parts.collect::<Result<Vec<_>, Error>>()?)?
        }
        Solid::Mesh(ref vertices, ref triangles) => {
            Shape::mesh(&Vec::from_iter(vertices.iter().copied().map(vector)), triangles)?
        }
    })
}

fn rope_def(rope: &Rope) -> RopeDef {
    RopeDef::through(rope.path.iter().copied().map(vector))
        .segments(rope.segments)
        .mass(scalar(rope.mass))
        .radius(scalar(ROPE_RADIUS))
        .tension(scalar(-rope.slack))
        .ignore_attached(rope.ignores_tied)
}

fn joint_def(joint: &Joint, bodies: &[BodyId]) -> JointDef {
    let (kind, cone) = match joint.freedom {
        Freedom::Ball { cone } => (JointKind::Ball, cone),
        Freedom::Hinge => (JointKind::Hinge, None),
    };
    let mut def = JointDef::new(kind, bodies[joint.child.0], vector(joint.pivot), vector(joint.axis));
    if let Some(cone) = cone {
        def = def.cone(scalar(cone));
    }
    if let Some(limits) = joint.limits {
        def = def.limits(limits.map(scalar));
    }
    if let Some(motor) = joint.motor {
        def = def.motor(Motor::Velocity { speed: scalar(motor.speed), max_effort: scalar(motor.max_torque) });
    }
    def.body_b(bodies[joint.parent.0])
}

/// On the grid, so that the hash does not depend on the platform's sine.
fn vector(value: DVec3) -> Vec3 {
    crate::ours::vector(on_grid(value))
}

fn rotation(value: DQuat) -> Quat {
    let [x, y, z, w] = value.to_array().map(scalar);
    Quat::new(x, y, z, w)
}
