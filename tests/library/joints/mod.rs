//! Joints against closed-form answers.

mod balls;
mod carts;
mod commands;
mod distances;
mod dolls;
mod easing;
mod gears;
mod hinges;
mod loads;
mod loops;
mod motors;
mod muscles;
mod scenes;
mod sleep;
mod sliders;
mod spinning;
mod swings;
mod touching;
mod wheels;

use glam::{DQuat, DVec3};
use tautline::{BodyDef, BodyId, JointDef, JointFrame, JointId, JointKind, Motor, Pose, Vec3};

use crate::check::greatest;
use crate::rig::{RATES, Rig, cuboid, fixed, turn, vector, weight, wide};

/// Masses from a gram to a thousand tonnes, each at another tick rate.
const SCALES: [(f64, u32); 4] = [(1e6, RATES[0]), (2.0, RATES[1]), (0.001, RATES[2]), (500.0, RATES[3])];

/// A body at the origin whose every moment of inertia is its mass.
fn wheel(mass: f64) -> BodyDef {
    weight(mass, DVec3::ZERO).inertia([wide(mass); 3])
}

/// A hinge about z at the origin, whose angle is the body's turn from the world's axes.
fn axle(body: BodyId) -> JointDef {
    JointDef::framed(JointKind::Hinge, body, JointFrame::default()).frame_b(JointFrame::default())
}

fn hinge(body: BodyId, pivot: impl Into<DVec3>) -> JointDef {
    JointDef::hinge(body, vector(pivot), Vec3::Z)
}

/// A bar 10 cm thick between two points.
fn bar(mass: f64, from: impl Into<DVec3>, to: impl Into<DVec3>) -> BodyDef {
    let (from, to) = (from.into(), to.into());
    let rotation = turn(DQuat::from_rotation_arc(DVec3::X, (to - from).normalize()));
    weight(mass, from.midpoint(to)).rotation(rotation).shape(cuboid([from.distance(to) / 2.0, 0.05, 0.05]))
}

pub fn velocity_motor(speed: f64, cap: f64) -> Motor {
    Motor::Velocity { speed: fixed(speed), max_effort: fixed(cap) }
}

fn position_motor(target: f64, speed: f64, cap: f64) -> Motor {
    Motor::Position { target: fixed(target), max_speed: fixed(speed), max_effort: fixed(cap) }
}

fn spring_motor(target: f64, stiffness: f64, damping: f64, cap: f64) -> Motor {
    let [target, stiffness, damping, max_effort] = [target, stiffness, damping, cap].map(fixed);
    Motor::Spring { target, stiffness, damping, max_effort }
}

impl Rig {
    fn join(&mut self, joint: JointDef) -> JointId {
        self.create_joint(joint).unwrap()
    }

    fn angle(&self, joint: JointId) -> f64 {
        self[joint].angle().to_f64()
    }

    /// The angle of a hinge or the offset of a slider.
    fn travel(&self, joint: JointId) -> f64 {
        self.angle(joint) + self[joint].offset().to_f64()
    }

    fn travel_rate(&self, joint: JointId) -> f64 {
        (self[joint].angle_rate() + self[joint].offset_rate()).to_f64()
    }

    fn world_frames(&self, joint: JointId) -> [JointFrame; 2] {
        let (joint, frames) = (&self[joint], self[joint].frames());
        let poses = [self[joint.body_a()].pose(), joint.body_b().map_or(Pose::IDENTITY, |b| self[b].pose())];
        [0, 1].map(|side| frames[side].transferred(poses[side], Pose::IDENTITY))
    }

    /// The distance between a joint's pivots, less any that a slider allows.
    fn opening(&self, joint: JointId) -> f64 {
        let [a, b] = self.world_frames(joint);
        let gap = DVec3::from(a.pivot - b.pivot);
        if self[joint].kind() == JointKind::Slider { gap.reject_from(b.axis.into()) } else { gap }.length()
    }

    /// The angle between a joint's axes.
    fn tilt(&self, joint: JointId) -> f64 {
        let [a, b] = self.world_frames(joint).map(|frame| DVec3::from(frame.axis));
        a.cross(b).length().atan2(a.dot(b))
    }

    fn worst_opening(&self) -> f64 {
        greatest(self.joints().map(|(joint, _)| self.opening(joint)))
    }

    /// The greatest speed or angular speed of any body.
    fn unrest(&self) -> f64 {
        greatest(self.bodies().map(|(body, _)| self.velocity(body).length().max(self.spin(body).length())))
    }
}
