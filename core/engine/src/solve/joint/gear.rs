//! A gear: one row that keeps the travels q of two joints in a ratio r.
//!
//! ```text
//! q₂ − r·q₁ = phase,    J = J₂ − r·J₁
//! ```
//!
//! J acts on up to four bodies, and a row has only two. Where both joints are on one carrier that can move, the wrench on
//! that is split into one that each joint bears with no motion, and those are put on the two driven bodies. That is the force
//! between real teeth, and is exact. Any other mount is given the last pass's impulse as a force, and the row takes its motion as
//! known but for its own mobility, so that the passes converge on the same answer.

use super::part::Line;
use crate::model::body::{turn_root, unlocked};
use crate::model::twist::Twist;

use crate::solve::direct::Row;
use crate::solve::node::{Node, NodeIndex, WORLD};
use crate::tolerances::JOINT_ARC_MISFIT;
use crate::{Fx, Mat3, Vec3, Wide, wide};

/// Two joints whose motions differ by less than this, squared and in m² or rad², are on one axis.
const COAXIAL: Wide = wide!(1e-6);

/// One of a gear's two joints, as it is now.
#[derive(Clone, Copy)]
pub(super) struct Meshed {
    pub nodes: [NodeIndex; 2],
    pub travel: Fx,
    pub line: Line,
    pub pivot: Vec3,
    /// Its child's motion at the pivot, for a unit of travel.
    pub screw: Twist,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Gear {
    /// Where the copies of its two joints start among the [`Joints`](super::Joints)' meshed ones.
    pub first: usize,
    /// For each joint, the side that the gear drives.
    pub driven: [usize; 2],
    pub ratio: Fx,
    pub phase: Fx,
    pub error: Fx,
    pub line: Line,
    /// The parts of J that the row leaves out, how fast they move for a unit of impulse, and how fast they are known to move.
    mounts: [(NodeIndex, Twist); 2],
    mobility: Wide,
    speed: Fx,
    /// The last known impulse, that which the mounts have been given, and that which they had at their known speed.
    impulse: Wide,
    given: Wide,
    reckoned: Wide,
}

/// A node's change of velocity for a unit of a wrench, times its mass.
fn response(node: &Node, wrench: &Twist) -> Twist {
    let root = node
        .rotor
        .as_ref()
        .map_or(Mat3::ZERO, |rotor| turn_root(&rotor.axes, rotor.inverse_gyration, rotor.locks));
    Twist { linear: unlocked(wrench.linear, node.locks), angular: root * root.transpose_mul(wrench.angular) }
}

fn scaled(twist: Twist, factor: Fx) -> Twist {
    Twist { linear: twist.linear * factor, angular: twist.angular * factor }
}

fn sum(a: Twist, b: Twist) -> Twist {
    Twist { linear: a.linear + b.linear, angular: a.angular + b.angular }
}

fn product(a: &Twist, b: &Twist) -> Wide {
    a.linear.wide_dot(b.linear) + a.angular.wide_dot(b.angular)
}

/// A force and a torque about one point, as they are about another.
fn moved(wrench: Twist, from: Vec3, to: Vec3) -> Twist {
    Twist { angular: wrench.angular + (from - to).cross(wrench.linear), ..wrench }
}

impl Gear {
    pub fn new(first: usize, driven: [usize; 2], [ratio, phase]: [Fx; 2], impulse: Wide) -> Self {
        Self { first, driven, ratio, phase, impulse, ..Self::default() }
    }

    /// Finds its row from its joints. The row's first side is the second joint's.
    pub fn mesh(&mut self, joints: [Meshed; 2], nodes: &[Node]) {
        let (lines, factors) = (joints.map(|joint| joint.line), [-self.ratio, Fx::ONE]);
        self.error = joints[1].travel - joints[0].travel * self.ratio - self.phase;
        let part =
            |at: usize, side: usize| (joints[at].nodes[side], scaled(lines[at].jacobian[side], factors[at]));
        let mut driven = [0, 1].map(|at| part(at, self.driven[at]));
        let mounts = [0, 1].map(|at| part(at, 1 - self.driven[at]));
        self.mounts = Default::default();
        let allowance = lines[1].allowance - lines[0].allowance * self.ratio;

        let (carrier, origin) = (&nodes[mounts[0].0], joints[0].pivot);
        let [first, second] =
            joints.map(|joint| Twist { linear: joint.screw.at(origin - joint.pivot), ..joint.screw });
        let beyond =
            sum(second, scaled(first, -(product(&first, &second) / product(&first, &first)).to_fx()));
        if mounts[0].0 == mounts[1].0 && carrier.is_movable() && product(&beyond, &beyond) > COAXIAL {
            let whole = moved(sum(mounts[0].1, mounts[1].1), carrier.position, origin);
            let borne = scaled(beyond, (product(&whole, &second) / product(&beyond, &second)).to_fx());
            for ((node, wrench), share) in driven.iter_mut().zip([borne, sum(whole, scaled(borne, -Fx::ONE))])
            {
                *wrench = sum(*wrench, moved(share, origin, nodes[*node].position));
            }
        } else if mounts[0].0 == mounts[1].0 {
            self.mounts[0] = (mounts[0].0, sum(mounts[0].1, mounts[1].1));
        } else {
            self.mounts = mounts;
        }
        let mobility = |(node, wrench): (&Node, &Twist)| product(wrench, &response(node, wrench)) / node.mass;
        self.mobility = self
            .mounts
            .iter()
            .map(|(node, wrench)| (&nodes[*node], wrench))
            .filter(|(node, _)| node.is_movable())
            .map(mobility)
            .sum();
        (self.speed, self.given, self.reckoned) = (self.speed_of_mounts(nodes), Wide::ZERO, self.impulse);
        let own = |at: usize| if driven[at].0 == WORLD { Twist::default() } else { driven[at].1 };
        self.line = Line { jacobian: [own(1), own(0)], allowance };
    }

    fn speed_of_mounts(&self, nodes: &[Node]) -> Fx {
        self.mounts.iter().map(|(node, wrench)| product(wrench, &nodes[*node].velocity).to_fx()).sum()
    }

    /// Gives the mounts the last known impulse, as one of this substep's forces.
    pub fn push_mounts(&mut self, nodes: &mut [Node]) {
        let change = self.impulse - core::mem::replace(&mut self.given, self.impulse);
        for (node, wrench) in self.mounts.iter().filter(|_| self.mobility > Wide::ZERO) {
            let node = &mut nodes[*node];
            if node.is_movable() {
                let kick = scaled(response(node, wrench), (change / node.mass).to_fx());
                [node.velocity, node.free] =
                    [node.velocity, node.free].map(|velocity| sum(velocity, kick).within_limits());
            }
        }
    }

    pub fn allow_for_mounts(&self, row: &mut Row) {
        row.compliance += self.mobility;
        row.target += (self.mobility * self.reckoned).to_fx() - self.speed;
    }

    /// Takes the answer of a pass, and tells whether the mounts moved as the row expected.
    pub fn settle(&mut self, row: &Row, nodes: &[Node]) -> bool {
        let (speed, expected) = (
            self.speed_of_mounts(nodes),
            self.speed + (self.mobility * (self.given - self.reckoned)).to_fx(),
        );
        (self.speed, self.reckoned, self.impulse) = (speed, self.given, row.impulse);
        (speed - expected).abs() + (self.mobility * (row.impulse - self.given).abs()).to_fx()
            <= JOINT_ARC_MISFIT
    }
}
