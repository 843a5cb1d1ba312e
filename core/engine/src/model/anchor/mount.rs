//! How a follower sits on its leader, and how it moves in consequence.
//!
//! With a and b the levers from the leader's and the follower's origin to their shared point,
//!
//! ```text
//! q_f = q_l·turn    x_f = x_l + a − b    ω_f = ω_l + q_l·spin    v_f = v_l + ω_l × a − ω_f × b
//! ```

use tautline_base::limits::{MAX_ANGULAR_SPEED, MAX_COORDINATE, MAX_SPEED};

use super::{AnchorProps, LeaderPoints};
use crate::{Body, Fx, Pose, Quat, Vec3};

/// A body's pose, with the velocity of its origin and its angular velocity.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Motion {
    pub pose: Pose,
    pub velocity: Vec3,
    pub spin: Vec3,
}

impl Motion {
    pub fn of(body: &Body) -> Self {
        Self { pose: body.pose, velocity: body.velocity_at(body.pose.position), spin: body.angular_velocity }
    }

    pub fn within_limits(self) -> Self {
        Self {
            pose: Pose::new(self.pose.position.each_at_most(MAX_COORDINATE), self.pose.rotation),
            velocity: self.velocity.at_most(MAX_SPEED),
            spin: self.spin.at_most(MAX_ANGULAR_SPEED),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Mount {
    pub leader_point: Vec3,
    pub follower_point: Vec3,
    /// The follower's rotation in the leader's space.
    pub turn: Quat,
    /// The follower's own angular velocity, along the leader's axes.
    pub spin: Vec3,
}

impl Mount {
    pub fn pose(&self, leader: &Pose) -> Pose {
        let rotation = (leader.rotation * self.turn).renormalized();
        let position = leader.to_world(self.leader_point) - rotation * self.follower_point;
        Pose::new(position.each_at_most(MAX_COORDINATE), rotation)
    }

    pub fn motion(&self, leader: &Motion) -> Motion {
        let pose = self.pose(&leader.pose);
        let (a, b) = (leader.pose.rotation * self.leader_point, pose.rotation * self.follower_point);
        let spin = leader.spin + leader.pose.rotation * self.spin;
        Motion { pose, velocity: leader.velocity + leader.spin.cross(a) - spin.cross(b), spin }
            .within_limits()
    }
}

/// The turns that are open to a body.
#[derive(Clone, Copy)]
pub(crate) enum Freedom {
    Any,
    About(Vec3),
    None,
}

impl Freedom {
    pub fn of(props: &AnchorProps) -> Self {
        match (props.leader_points, props.leader_points.axis()) {
            (LeaderPoints::Ball(_), _) => Self::Any,
            (LeaderPoints::Hinge(_), Some(axis)) => Self::About(axis),
            _ => Self::None,
        }
    }

    /// The part of an angular velocity that is open.
    pub fn spin(self, spin: Vec3) -> Vec3 {
        match self {
            Self::Any => spin,
            Self::About(axis) => axis * axis.dot(spin),
            Self::None => Vec3::ZERO,
        }
        .at_most(MAX_ANGULAR_SPEED)
    }

    /// The open turn that is nearest to a given one.
    pub fn turn(self, turn: Quat) -> Quat {
        match self {
            Self::Any => turn,
            Self::About(axis) => about(axis, axis.dot(turn.vector()), turn.w),
            Self::None => Quat::IDENTITY,
        }
    }

    /// The least open turn that takes one direction as near as can be to another.
    pub fn arc(self, from: Vec3, to: Vec3) -> Quat {
        let (Self::About(axis), Some(from), Some(to)) = (self, from.normalized(), to.normalized()) else {
            return self.turn(Quat::from_arc(from, to));
        };
        // Along the axis every turn does as well as any other, and rounding must not choose.
        let [from, to] = [from, to].map(|direction| axis.cross(direction));
        let across = |side: Vec3| side.normalized().filter(|_| side.max_norm() > crate::fx!(1e-6));
        let (Some(from), Some(to)) = (across(from), across(to)) else { return Quat::IDENTITY };
        let (sin, cos) = (from.distance(to), (from + to).length());
        about(axis, if axis.dot(from.cross(to)) < Fx::ZERO { -sin } else { sin }, cos)
    }
}

/// A turn about a unit axis, from numbers in the ratio of its half angle's sine and cosine.
fn about(axis: Vec3, sin: Fx, cos: Fx) -> Quat {
    let Some(unit) = Vec3::new(sin, cos, Fx::ZERO).normalized() else { return Quat::IDENTITY };
    Quat::from_parts(axis * unit.x, unit.y)
}

/// The turn that takes the line or frame of some points to that of others of the same number.
pub(super) fn turn_between(old: &LeaderPoints, new: &LeaderPoints) -> Quat {
    let (Some(from), Some(to)) = (old.axis(), new.axis()) else { return Quat::IDENTITY };
    let swing = Quat::from_arc(from, to);
    match (old, new) {
        (LeaderPoints::Fixed([a, _, b]), LeaderPoints::Fixed([c, _, d])) => {
            Freedom::About(to).arc(swing * from.cross(*b - *a), to.cross(*d - *c)) * swing
        }
        _ => swing,
    }
}
