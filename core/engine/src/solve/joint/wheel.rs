//! What a wheel has beside a hinge: a strut along frame B's x, steering about that, and a brake.
//!
//! Steering turns frame B at a set rate s, so the rows of the alignment allow for s + h·s×ω/2 more.

use tautline_base::limits::MAX_FORCE;

use super::drive::Drive;
use super::limit;
use super::part::{Demand, Line, Lines};
use super::side::Side;
use crate::model::joint::Strut;
use crate::solve::clock::Clock;
use crate::solve::node::Node;
use crate::tolerances::STEERING_SPEED;
use crate::{Fx, JointProps, Motor, Quat, Suspension, Vec3, Wide};

#[derive(Clone, Copy)]
pub(super) struct Wheel {
    pub strut: Strut,
    /// The strut's direction.
    up: Vec3,
    spring: Option<Drive>,
    limits: Option<[Fx; 2]>,
    /// The brake's greatest impulse in a substep.
    brake: Wide,
    goal: Fx,
    /// The most that a substep steers it, and what the next one does.
    most_turn: Fx,
    turn: Fx,
    /// The steering as a rotation.
    steered: Quat,
}

fn about_strut(angle: Fx) -> Quat {
    if angle == Fx::ZERO { Quat::IDENTITY } else { Quat::from_axis_angle(Vec3::X, angle) }
}

impl Wheel {
    pub fn new(props: &JointProps, strut: Strut, sides: &[Side; 2], nodes: &[Node], clock: &Clock) -> Self {
        let spring = |Suspension { stiffness, damping }| {
            let motor = Motor::Spring { target: Fx::ZERO, stiffness, damping, max_effort: MAX_FORCE };
            Drive::of(motor, sides.iter().map(|side| side.inverse_inertia(nodes, None)).sum(), clock)
        };
        Self {
            strut,
            up: Vec3::X,
            spring: props.suspension.map(spring),
            limits: props.limits,
            brake: Wide::from(props.brake) * clock.h,
            goal: props.steering,
            most_turn: props.steering_speed.unwrap_or(STEERING_SPEED) * clock.h,
            turn: Fx::ZERO,
            steered: about_strut(strut.steering),
        }
    }

    pub fn is_sprung(&self) -> bool {
        self.spring.is_some()
    }

    pub fn is_steering(&self) -> bool {
        self.turn != Fx::ZERO
    }

    /// Steers through the substep that has just been taken, and gives frame B's rotation with that.
    pub fn steer(&mut self, parent: Quat) -> Quat {
        if self.is_steering() {
            self.strut.steering += self.turn;
            self.steered = about_strut(self.strut.steering);
        }
        self.turn = (self.goal - self.strut.steering).clamp(-self.most_turn, self.most_turn);
        parent * self.steered
    }

    pub fn measure(&mut self, up: Vec3, gap: Vec3, parting: Vec3) {
        (self.up, self.strut.offset, self.strut.rate) = (up, up.dot(gap), up.dot(parting));
    }

    pub fn glide(&self) -> Vec3 {
        self.up * self.strut.rate
    }

    pub fn turning_allowance(&self, spin: Vec3, clock: &Clock) -> Vec3 {
        self.up * self.turn.times(clock.rate) + (self.up * self.turn.half()).cross(spin)
    }

    pub fn row_count(&self) -> usize {
        usize::from(self.is_sprung())
            + 2 * usize::from(self.limits.is_some())
            + usize::from(self.brake > Wide::ZERO)
    }

    pub fn gaps(&self) -> [Fx; 2] {
        limit::gaps(self.limits, self.strut.offset)
    }

    pub fn parts(&self, lines: &Lines, axle: Vec3, clock: &Clock, emit: &mut impl FnMut(Line, Demand)) {
        if let Some(spring) = &self.spring {
            emit(
                lines.sliding(self.up),
                spring.demand(self.strut.offset, self.strut.rate, [Fx::MAX; 2], clock),
            );
        }
        if self.limits.is_some() {
            limit::limit_parts(lines.sliding(self.up), self.gaps(), emit);
        }
        if self.brake > Wide::ZERO {
            emit(lines.turning(axle), Demand::Drive { speed: Fx::ZERO, give: Wide::ZERO, cap: self.brake });
        }
    }
}
