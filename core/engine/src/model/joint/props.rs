//! The part of a joint that can be retuned.

use alloc::format;

use serde::{Deserialize, Serialize};
use tautline_base::error::{Checked, Fault, require, within};
use tautline_base::limits::{MAX_ANGULAR_SPEED, MAX_CONE, MAX_FORCE, MAX_SPEED, MAX_TRAVEL, MIN_CONE};

use super::JointKind;
use crate::{Fx, Name};

/// What drives a hinge or a slider. Units are given for a hinge; a slider has metres for radians,
/// and newtons for N·m.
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
}

impl Motor {
    pub(crate) fn max_effort(self) -> Fx {
        match self {
            Self::Velocity { max_effort, .. }
            | Self::Position { max_effort, .. }
            | Self::Spring { max_effort, .. } => max_effort,
        }
    }

    fn check(self, kind: JointKind) -> Checked {
        let (cap, fastest) = match kind {
            JointKind::Slider => ("max_force", MAX_SPEED),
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
                within("stiffness", stiffness, Fx::ZERO..=MAX_FORCE)?;
                within("damping", damping, Fx::ZERO..=MAX_FORCE)
            }
        }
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
    /// [offset](crate::Joint::offset) of a slider. They do not bounce. The default is none.
    pub limits: Option<[Fx; 2]>,
    /// The greatest angle between the two axes of a ball. The default is none, with which a ball that
    /// has limits stops at 2.6 rad.
    pub cone: Option<Fx>,
    /// The torque that resists turning, in N·m, or the force that resists sliding, in newtons. A
    /// motor switches it off. The default is 0.
    pub max_friction: Fx,
    /// What drives a hinge or a slider. The default is nothing.
    pub motor: Option<Motor>,
    /// It breaks when its [force](crate::Joint::force) is above this, in newtons. The default is never.
    pub break_force: Option<Fx>,
    /// It breaks when its [torque](crate::Joint::torque) is above this, in N·m. The default is never.
    pub break_torque: Option<Fx>,
    /// Where joints cannot all hold, those of higher priority do. The default is 0.
    pub priority: i32,
    /// Whether its two bodies collide with each other. The default is that they do not.
    pub collide: bool,
}

impl JointProps {
    pub(crate) fn check(&self, kind: JointKind) -> Checked {
        self.name.check()?;
        within("max_friction", self.max_friction, Fx::ZERO..=MAX_FORCE)?;
        within("break_force", self.break_force.unwrap_or_default(), Fx::ZERO..=MAX_FORCE)?;
        within("break_torque", self.break_torque.unwrap_or_default(), Fx::ZERO..=MAX_FORCE)?;
        if kind == JointKind::Fixed {
            let problem = "needs a joint that can move, not a fixed one";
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
        require(matches!(kind, JointKind::Hinge | JointKind::Slider), "motor", "needs a hinge or a slider")?;
        motor.check(kind).map_err(|Fault { field, problem }| {
            Fault::new("motor", format!("is out of range: `{field}` {problem}"))
        })
    }
}
