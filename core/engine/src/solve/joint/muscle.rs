//! A ball's motor: three turning rows with one cap.
//!
//! The first row lies along the torque that is expected, and the other two are softened as much as the cap weakens that.

use tautline_base::math::unsaturated::rotation_matrix;

use super::drive::Drive;
use super::part::{Demand, Line, Lines};
use super::side::Side;
use crate::model::joint::Coupling;
use crate::solve::clock::Clock;
use crate::solve::node::Node;
use crate::{Fx, Motor, Quat, Vec3, Wide};

#[derive(Clone, Copy)]
enum Goal {
    /// Frame A's rotation in frame B, with a stiffness and a damping.
    Rotation(Quat, [Fx; 2]),
    /// Along frame B's axes.
    Spin(Vec3),
}

#[derive(Clone, Copy)]
pub(super) struct Muscle {
    goal: Goal,
    /// That of each row.
    drive: Drive,
    /// The turn to the goal, or the spin that is sought, along the world's axes.
    wanted: Vec3,
}

impl Muscle {
    /// `None` for a motor of one freedom. The sides have been measured.
    pub fn new(
        motor: Motor,
        coupling: &Coupling,
        sides: &[Side; 2],
        nodes: &[Node],
        clock: &Clock,
    ) -> Option<Self> {
        let [child, parent] = coupling.frames.map(|frame| frame.rotation);
        let (goal, motor) = match motor {
            Motor::Orientation { target, stiffness, damping, max_effort } => (
                Goal::Rotation(parent.inverse() * target.normalized()? * child, [stiffness, damping]),
                Motor::Spring { target: Fx::ZERO, stiffness, damping, max_effort },
            ),
            Motor::Spin { velocity, max_effort } => {
                (Goal::Spin(parent.inverse() * velocity), Motor::Velocity { speed: Fx::ZERO, max_effort })
            }
            _ => return None,
        };
        let inverse_inertia =
            |axis| sides.iter().map(|side| side.inverse_inertia(nodes, Some(axis))).sum::<Wide>();
        let most = rotation_matrix(sides[0].pose.rotation).columns.map(inverse_inertia).into_iter().max()?;
        Some(Self { goal, drive: Drive::of(motor, most, clock), wanted: Vec3::ZERO })
            .filter(|muscle| muscle.drive.cap > Wide::ZERO)
    }

    pub fn measure(&mut self, parent: Quat, relative: Quat) {
        self.wanted = parent
            * match self.goal {
                Goal::Rotation(goal, _) => (goal * relative.inverse()).to_scaled_axis(),
                Goal::Spin(spin) => spin,
            };
    }

    /// Whether a spin is making way as it should, however slowly.
    pub fn is_driving(&self, spin: Vec3) -> bool {
        matches!(self.goal, Goal::Spin(_))
            && spin.wide_dot(self.wanted).times(2) > self.wanted.length_squared()
    }

    pub fn parts(&self, lines: &Lines, clock: &Clock, emit: &mut impl FnMut(Line, Demand)) {
        let (spin, cap) = (lines.spin, self.drive.cap);
        let pull = match self.goal {
            Goal::Rotation(_, [stiffness, damping]) => Vec3::blend(self.wanted, stiffness, spin, -damping),
            Goal::Spin(_) => self.wanted - spin,
        };
        let along = pull.normalized().unwrap_or(Vec3::X);
        let (across, excess) = (along.perpendicular(), Wide::from(pull.dot(along)) / cap);
        for (axis, is_across) in [(along, false), (across, true), (along.cross(across), true)] {
            let demand = match self.goal {
                Goal::Spin(_) => Demand::Drive {
                    speed: self.wanted.dot(axis),
                    give: if is_across { excess } else { Wide::ZERO },
                    cap,
                },
                Goal::Rotation(..) => {
                    match self.drive.demand(-self.wanted.dot(axis), spin.dot(axis), [Fx::MAX; 2], clock) {
                        Demand::Drive { speed, give, cap } if is_across => {
                            Demand::Drive { speed, give: give * (excess * clock.h).to_fx().max(Fx::ONE), cap }
                        }
                        demand => demand,
                    }
                }
            };
            emit(lines.turning(axis), demand);
        }
    }
}
