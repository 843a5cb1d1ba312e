//! The scalar constraints that a contact patch is made of.

use super::node::Node;
use crate::model::body::{turn_root, unlocked};
use crate::model::twist::Twist;
use crate::{Fx, Mat3, Vec3, Wide};

/// The angular part of one scalar constraint. The first body's vectors are negated.
#[derive(Clone, Copy, Default)]
pub(super) struct Lever {
    arms: [Vec3; 2],
    /// Each body's change of spin for a unit of impulse.
    turns: [Vec3; 2],
    pub mass: Fx,
    pub impulse: Fx,
}

impl Lever {
    #[inline(always)]
    pub fn speed(&self, velocities: &[Twist; 2]) -> Fx {
        (self.arms[0].wide_dot(velocities[0].angular) + self.arms[1].wide_dot(velocities[1].angular)).to_fx()
    }

    #[inline(always)]
    pub fn turn(&self, velocities: &mut [Twist; 2], impulse: Fx) {
        velocities[0].angular += self.turns[0] * impulse;
        velocities[1].angular += self.turns[1] * impulse;
    }
}

/// The linear part of the constraints along one direction.
#[derive(Clone, Copy, Default)]
pub(super) struct Axis {
    pub direction: Vec3,
    /// Each body's change of velocity for a unit of impulse.
    shifts: [Vec3; 2],
    pub mobility: Fx,
}

impl Axis {
    #[inline(always)]
    pub fn speed(&self, velocities: &[Twist; 2]) -> Fx {
        self.direction.dot(velocities[1].linear - velocities[0].linear)
    }

    #[inline(always)]
    pub fn shift(&self, velocities: &mut [Twist; 2], impulse: Fx) {
        velocities[0].linear += self.shifts[0] * impulse;
        velocities[1].linear += self.shifts[1] * impulse;
    }
}

/// How the two bodies answer an impulse.
pub(super) struct Response {
    shares: [Fx; 2],
    locks: [[bool; 3]; 2],
    turns: [Mat3; 2],
}

impl Response {
    pub fn new(nodes: [&Node; 2], unit_mass: Wide) -> Self {
        let share = |node: &Node| match node.mass {
            mass if mass == unit_mass => Fx::ONE,
            mass if node.is_movable() => (unit_mass / mass).to_fx(),
            _ => Fx::ZERO,
        };
        let turn = |node: &Node| {
            node.rotor.as_ref().map_or(Mat3::ZERO, |rotor| {
                let root = turn_root(&rotor.axes, rotor.inverse_gyration, rotor.locks);
                root * root.transpose()
            })
        };
        Self {
            shares: [share(nodes[0]), share(nodes[1])],
            locks: [nodes[0].locks, nodes[1].locks],
            turns: [turn(nodes[0]), turn(nodes[1])],
        }
    }

    pub fn axis(&self, direction: Vec3) -> Axis {
        let shifts = [
            unlocked(-direction * self.shares[0], self.locks[0]),
            unlocked(direction * self.shares[1], self.locks[1]),
        ];
        Axis { direction, shifts, mobility: direction.dot(shifts[1] - shifts[0]) }
    }

    pub fn lever(&self, [first, second]: [Vec3; 2], mobility: Fx, impulse: Fx) -> Lever {
        let turn = |side: usize, arm: Vec3| match self.shares[side] {
            share if share == Fx::ZERO => Vec3::ZERO,
            share if share == Fx::ONE => self.turns[side].transpose_mul(arm),
            share => self.turns[side].transpose_mul(arm) * share,
        };
        let (arms, turns) = ([-first, second], [turn(0, -first), turn(1, second)]);
        let mobility = mobility + arms[0].dot(turns[0]) + arms[1].dot(turns[1]);
        // Locks can leave a direction in which neither body gives.
        let can_give = mobility > Fx::from_bits(1 << 8);
        Lever {
            arms,
            turns,
            mass: if can_give { mobility.positive_recip() } else { Fx::ZERO },
            impulse: if can_give { impulse } else { Fx::ZERO },
        }
    }
}
