//! The part of a joint that can be retuned.

use alloc::format;

use serde::{Deserialize, Serialize};
use tautline_base::error::{Checked, Fault, no_longer_than, require, unit_rotation, within};
use tautline_base::limits::{
    MAX_ANGULAR_SPEED, MAX_CONE, MAX_FORCE, MAX_GEAR_RATIO, MAX_SPEED, MAX_TRAVEL, MIN_CONE, MIN_SIZE,
};

use super::JointKind;
use crate::{Fx, Name, Quat, Vec3};

/// What drives a joint. The last two are a ball's. Units are given for a hinge or a wheel; a slider or a distance joint
/// has metres for radians, and newtons for N·m.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Motor {
    /// Turns at a speed. At speed 0 it is a brake.
    Velocity {
        /// The angle's rate, in rad/s.
        speed: Fx,
        /// The greatest torque, in N·m.
        max_effort: Fx,
    },
    /// Goes to an angle and holds it rigidly.
    Position {
        /// The angle, with its whole turns.
        target: Fx,
        /// The greatest speed on the way, in rad/s.
        max_speed: Fx,
        /// The greatest torque, in N·m.
        max_effort: Fx,
    },
    /// A spring and a damper.
    Spring {
        /// The angle at which the spring is relaxed, with its whole turns.
        target: Fx,
        /// In N·m/rad.
        stiffness: Fx,
        /// In N·m·s/rad.
        damping: Fx,
        /// The greatest torque of the two together, in N·m.
        max_effort: Fx,
    },
    /// A spring and a damper that turn a ball to a rotation, as a muscle does.
    Orientation {
        /// The child's rotation in the parent's space at which the spring is relaxed. Any length but zero will do.
        target: Quat,
        /// In N·m/rad.
        stiffness: Fx,
        /// In N·m·s/rad.
        damping: Fx,
        /// The greatest torque of the two together, in N·m.
        max_effort: Fx,
    },
    /// Turns a ball at an angular velocity.
    Spin {
        /// The child's against the parent's, along the parent's axes, in rad/s.
        velocity: Vec3,
        /// The greatest torque, in N·m.
        max_effort: Fx,
    },
}

impl Motor {
    pub(crate) fn max_effort(self) -> Fx {
        match self {
            Self::Velocity { max_effort, .. }
            | Self::Position { max_effort, .. }
            | Self::Spring { max_effort, .. }
            | Self::Orientation { max_effort, .. }
            | Self::Spin { max_effort, .. } => max_effort,
        }
    }

    /// Whether it turns a ball, and not one freedom.
    pub(crate) fn is_for_ball(self) -> bool {
        matches!(self, Self::Orientation { .. } | Self::Spin { .. })
    }

    fn check(self, kind: JointKind) -> Checked {
        let (cap, fastest) = match kind {
            JointKind::Slider | JointKind::Distance => ("max_force", MAX_SPEED),
            _ => ("max_torque", MAX_ANGULAR_SPEED),
        };
        within(cap, self.max_effort(), Fx::ZERO..=MAX_FORCE)?;
        match self {
            Self::Velocity { speed, .. } => within("speed", speed, -fastest..=fastest),
            Self::Position { target, max_speed, .. } => {
                within("target", target, -MAX_TRAVEL..=MAX_TRAVEL)?;
                within("max_speed", max_speed, Fx::ZERO..=fastest)
            }
            Self::Spring { target, stiffness, damping, .. } => {
                within("target", target, -MAX_TRAVEL..=MAX_TRAVEL)?;
                Suspension { stiffness, damping }.check()
            }
            Self::Orientation { target, stiffness, damping, .. } => {
                unit_rotation("target", target)?;
                Suspension { stiffness, damping }.check()
            }
            Self::Spin { velocity, .. } => no_longer_than("velocity", velocity, fastest),
        }
    }
}

/// The spring and the damper of a wheel's strut. The spring is relaxed where the wheel was when it was joined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Suspension {
    /// In N/m.
    pub stiffness: Fx,
    /// In N·s/m.
    pub damping: Fx,
}

impl Suspension {
    fn check(self) -> Checked {
        within("stiffness", self.stiffness, Fx::ZERO..=MAX_FORCE)?;
        within("damping", self.damping, Fx::ZERO..=MAX_FORCE)
    }
}

/// The properties of a joint, which [`World::retune_joint`](crate::World::retune_joint) changes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct JointProps {
    /// For errors, traces and [`World::find_joint`](crate::World::find_joint).
    pub name: Name,
    /// Any number that the game likes. Events carry it.
    pub tag: u64,
    /// The least and the greatest [angle](crate::Joint::angle) of a hinge or a ball, or
    /// [offset](crate::Joint::offset) of a slider, a distance joint or a wheel. They do not bounce. The default is none.
    pub limits: Option<[Fx; 2]>,
    /// The greatest angle between the two axes of a ball. The default is none, with which a ball that
    /// has limits stops at 2.6 rad.
    pub cone: Option<Fx>,
    /// The torque that resists turning, in N·m, or the force that resists sliding, in newtons. A
    /// motor switches it off. The default is 0.
    pub max_friction: Fx,
    /// What drives it. The default is nothing.
    pub motor: Option<Motor>,
    /// It breaks when its [force](crate::Joint::force) is above this, in newtons. The default is never.
    pub break_force: Option<Fx>,
    /// It breaks when its [torque](crate::Joint::torque) is above this, in N·m. The default is never.
    pub break_torque: Option<Fx>,
    /// Where joints cannot all hold, those of higher priority do. The default is 0.
    pub priority: i32,
    /// Whether its two bodies collide with each other. The default is that they do not.
    pub collide: bool,
    /// What springs a wheel. Without one, the default, its strut is rigid.
    #[serde(default)]
    pub suspension: Option<Suspension>,
    /// The angle that a wheel is steered to, right-handed about its strut, in radians. The default is 0.
    #[serde(default)]
    pub steering: Fx,
    /// How fast it is steered there, in rad/s. The default is 4.
    #[serde(default)]
    pub steering_speed: Option<Fx>,
    /// The greatest torque of a wheel's brake, in N·m. It acts beside the motor. The default is 0.
    #[serde(default)]
    pub brake: Fx,
    /// How far a gear's second joint moves for each radian or metre of its first. Only a gear has one.
    #[serde(default)]
    pub ratio: Option<Fx>,
}

impl JointProps {
    /// Whether a distance joint with these may change its length.
    pub(crate) fn frees_distance(&self) -> bool {
        self.limits.is_some() || self.motor.is_some()
    }

    fn check_wheel(&self, kind: JointKind) -> Checked {
        let given = [
            ("suspension", self.suspension.is_some()),
            ("steering", self.steering != Fx::ZERO),
            ("steering_speed", self.steering_speed.is_some()),
            ("brake", self.brake != Fx::ZERO),
        ];
        given.into_iter().try_for_each(|(field, is_given)| {
            require(!is_given || kind == JointKind::Wheel, field, "needs a wheel joint")
        })?;
        let is_sprung = kind != JointKind::Wheel || self.suspension.is_some();
        require(
            self.limits.is_none() || is_sprung,
            "limits",
            "of a wheel bound its strut, which needs a `suspension`",
        )?;
        self.suspension
            .map_or(Ok(()), Suspension::check)
            .map_err(|fault| out_of_range("suspension", fault))?;
        within("steering", self.steering, -Fx::PI..=Fx::PI)?;
        within("steering_speed", self.steering_speed.unwrap_or_default(), Fx::ZERO..=MAX_ANGULAR_SPEED)?;
        within("brake", self.brake, Fx::ZERO..=MAX_FORCE)
    }

    pub(crate) fn check(&self, kind: JointKind) -> Checked {
        self.name.check()?;
        within("max_friction", self.max_friction, Fx::ZERO..=MAX_FORCE)?;
        within("break_force", self.break_force.unwrap_or_default(), Fx::ZERO..=MAX_FORCE)?;
        within("break_torque", self.break_torque.unwrap_or_default(), Fx::ZERO..=MAX_FORCE)?;
        self.check_wheel(kind)?;
        require(
            self.ratio.is_some() == (kind == JointKind::Gear),
            "ratio",
            "is needed by a gear, and by no other joint",
        )?;
        within("ratio", self.ratio.unwrap_or_default(), -MAX_GEAR_RATIO..=MAX_GEAR_RATIO)?;
        if kind == JointKind::Distance {
            require(
                self.max_friction == Fx::ZERO || self.frees_distance(),
                "max_friction",
                "of a distance joint needs `limits`",
            )?;
            require(
                self.limits.is_none_or(|[min, max]| min >= Fx::ZERO && max >= MIN_SIZE),
                "limits",
                "of a distance must not be negative, nor both zero",
            )?;
        }
        if matches!(kind, JointKind::Fixed | JointKind::Gear) {
            let problem = "needs a joint that can move, not a fixed one or a gear";

            require(self.limits.is_none(), "limits", problem)?;
            require(self.max_friction == Fx::ZERO, "max_friction", problem)?;
        }
        if let Some([min, max]) = self.limits {
            within("limits", min, -MAX_TRAVEL..=MAX_TRAVEL)?;
            within("limits", max, -MAX_TRAVEL..=MAX_TRAVEL)?;
            if min > max {
                return Err(Fault::new("limits", format!("has its min, {min}, above its max, {max}")));
            }
        }
        if let Some(cone) = self.cone {
            require(kind == JointKind::Ball, "cone", "needs a ball joint")?;
            within("cone", cone, MIN_CONE..=MAX_CONE)?;
        }
        let Some(motor) = self.motor else { return Ok(()) };
        let problem = if motor.is_for_ball() {
            "needs a ball joint"
        } else {
            "needs a hinge or a slider, a distance joint or a wheel"
        };
        let suits = match kind {
            JointKind::Fixed | JointKind::Gear => false,
            _ => motor.is_for_ball() == (kind == JointKind::Ball),
        };
        require(suits, "motor", problem)?;
        motor.check(kind).map_err(|fault| out_of_range("motor", fault))
    }
}

fn out_of_range(whole: &'static str, Fault { field, problem }: Fault) -> Fault {
    Fault::new(whole, format!("is out of range: `{field}` {problem}"))
}
