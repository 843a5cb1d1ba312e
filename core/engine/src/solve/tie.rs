//! One particle of one attachment or attached hook, and what it is held to.
//!
//! A tie that acts through rows has three, along the world's axes:
//!
//! ```text
//! v_particle − v_anchor + compliance·Λ = bend − share·gap/h
//! ```
//!
//! The tie that leads a particle needs no gap term, because the particle is put back on its anchor
//! after every substep. A stiff spring closes its whole gap, which makes it an implicit one. A tie that holds
//! the orientation of a rod's particle has three more rows, for its spin.

use super::clock::Clock;
use super::direct::Row;
use super::node::{Node, NodeIndex, WORLD};
use super::softness::{CARRIED, PER_BETA};
use crate::model::twist::Twist;
use crate::state::State;
use crate::state::rigging::PairId;
use crate::tolerances::{
    FOLLOWED_TURN, HOOK_TURN_RATE, OVERRULED_SOFTNESS, RECOVERY, RECOVERY_SPEED, RIGID_SOFTNESS, SPRING_PULL,
};
use crate::{AttachmentId, Fx, ParticleSet, Quat, Vec3, Wide, fx};

/// The axis times the angle of a turn, the shorter way round. It is within 1% up to 1.5 rad.
pub(super) fn turn_vector(turn: Quat) -> Vec3 {
    let sine = if turn.w < Fx::ZERO { -turn.vector() } else { turn.vector() };
    let square = sine.dot(sine);
    sine * (fx!(2) + square * (fx!(0.3333333333) + square * (fx!(0.15) + square * fx!(0.125))))
}

#[derive(Clone, Copy)]
pub(super) enum Anchor {
    /// A point of the world.
    Point(Vec3),
    /// A point of a moving body or of a rod's particle, from its centre of mass along its own axes.
    Body { node: NodeIndex, lever: Vec3 },
    /// An offset from a particle that is a node.
    Knot { node: NodeIndex, offset: Vec3 },
    /// An offset from a particle that does not feel the tie.
    Particle { set: ParticleSet, index: usize, offset: Vec3 },
}

impl Anchor {
    pub fn node(&self) -> NodeIndex {
        match *self {
            Self::Body { node, .. } | Self::Knot { node, .. } => node,
            Self::Point(_) | Self::Particle { .. } => WORLD,
        }
    }

    #[inline]
    pub fn position(&self, nodes: &[Node], state: &State) -> Vec3 {
        match *self {
            Self::Particle { set, index, offset } => state.particles(set).motion()[0][index] + offset,
            _ => self.position_on_node(nodes),
        }
    }

    /// The same for one that can feel its tie.
    #[inline]
    fn position_on_node(&self, nodes: &[Node]) -> Vec3 {
        match *self {
            Self::Point(point) | Self::Particle { offset: point, .. } => point,
            Self::Body { node, .. } => nodes[node].position + self.lever(nodes),
            Self::Knot { node, offset } => nodes[node].position + offset,
        }
    }

    /// The mean velocity over the coming substep, if nothing changes its motion.
    pub fn velocity(&self, nodes: &[Node], state: &State, clock: &Clock) -> Vec3 {
        let (node, lever) = (&nodes[self.node()], self.lever(nodes));
        match *self {
            Self::Point(_) => Vec3::ZERO,
            Self::Body { .. } | Self::Knot { .. } => node.start.at(lever) + node.bend(lever, clock.h),
            Self::Particle { set, index, .. } => state.particles(set).motion()[1][index],
        }
    }

    #[inline]
    pub fn lever(&self, nodes: &[Node]) -> Vec3 {
        match *self {
            Self::Body { node, lever } if lever != Vec3::ZERO => nodes[node].rotation * lever,
            _ => Vec3::ZERO,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// It moves the particle, which nothing else then can. It has no rows.
    Drives,
    /// The same for a rod's particle, which must stay free to turn. Its rows ask for this velocity.
    Steers(Vec3),
    /// It is the last rigid tie on the particle.
    Leads,
    /// It is rigid, but a later one is too.
    Overruled,
    /// It has this compliance, in m/N.
    Spring(Wide),
}

/// What a tie belongs to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Holder {
    Hook(PairId),
    /// An attachment, and the index of its pin.
    Pin(AttachmentId, usize),
}

pub(super) struct Tie {
    pub holder: Holder,
    /// The particle's.
    pub node: NodeIndex,
    pub anchor: Anchor,
    pub role: Role,
    /// The rotation at which it holds the particle, in the space of the anchor's node.
    pub turn: Option<Quat>,
    /// Its force on the particle, averaged over the tick.
    pub force: Vec3,
    /// The size of its last known impulse, or a little more.
    pub impulse: Wide,
}

impl Tie {
    /// The node that feels it, besides the particle's.
    #[inline]
    pub fn other_node(&self) -> NodeIndex {
        if matches!(self.role, Role::Steers(_)) { WORLD } else { self.anchor.node() }
    }

    pub fn row_count(&self, nodes: &[Node]) -> u32 {
        if self.turn.is_some() && nodes[self.node].rotor.is_some() { 6 } else { 3 }
    }

    /// Raises a body's floor to bear the last known pull, which turns it back like a spring.
    pub fn raise_floor(&self, nodes: &mut [Node], clock: &Clock) {
        if let Anchor::Body { node, lever } = self.anchor
            && lever != Vec3::ZERO
            && node == self.other_node()
        {
            nodes[node].floor.moment += self.impulse * clock.h * lever.rough_length();
        }
    }

    /// Writes the rows, in a rig of the given inverse mass.
    pub fn prepare(&self, rows: &mut [Row], nodes: &[Node], inverse_mass: Wide, clock: &Clock) {
        let (other, lever) = match self.role {
            Role::Steers(_) => (WORLD, Vec3::ZERO),
            _ => (self.anchor.node(), self.anchor.lever(nodes)),
        };
        let gap = || clock.covering(self.anchor.position_on_node(nodes) - nodes[self.node].position);
        let rigid = inverse_mass.scaled(RIGID_SOFTNESS);
        let (compliance, closing) = match self.role {
            Role::Drives | Role::Steers(_) | Role::Leads => (rigid, None),
            Role::Overruled => (inverse_mass.scaled(OVERRULED_SOFTNESS), Some(gap() * RECOVERY)),
            Role::Spring(compliance) => {
                let compliance = compliance.times(clock.rate).times(clock.rate).max(rigid);
                if compliance * FOLLOWED_TURN < inverse_mass {
                    (compliance, Some(gap()))
                } else {
                    let before = nodes[self.node].start.linear - nodes[other].start.at(lever);
                    (compliance * PER_BETA, Some(Vec3::blend(gap(), PER_BETA, before, CARRIED)))
                }
            }
        };
        let mut target = closing.map_or(Vec3::ZERO, |closing| {
            closing.at_most(RECOVERY_SPEED + (compliance / inverse_mass * clock.h * SPRING_PULL).to_fx())
        });
        if lever != Vec3::ZERO {
            target += nodes[other].bend(lever, clock.h);
        }
        if let Role::Steers(velocity) = self.role {
            target = velocity;
        }
        let arms = [
            Vec3::new(Fx::ZERO, -lever.z, lever.y),
            Vec3::new(lever.z, Fx::ZERO, -lever.x),
            Vec3::new(-lever.y, lever.x, Fx::ZERO),
        ];
        let (rows, turning) = rows.split_at_mut(3);
        if let Some(turn) = self.turn.filter(|_| !turning.is_empty()) {
            self.prepare_turn(turn, turning, nodes, inverse_mass, clock);
        }
        for (axis, row) in rows.iter_mut().enumerate() {
            let along = Vec3::AXES[axis];
            *row = Row {
                nodes: [self.node, other],
                jacobian: [
                    Twist { linear: along, angular: Vec3::ZERO },
                    Twist { linear: -along, angular: arms[axis] },
                ],
                target: target.to_array()[axis],
                compliance,
                coupling: Wide::ZERO,
                bounds: Row::UNBOUNDED,
                impulse: Wide::ZERO,
            };
        }
    }

    fn prepare_turn(&self, turn: Quat, rows: &mut [Row], nodes: &[Node], inverse_mass: Wide, clock: &Clock) {
        let (own, anchor) = (&nodes[self.node], &nodes[self.anchor.node()]);
        let error = turn_vector(anchor.rotation * turn * own.rotation.inverse());
        let mut target = (clock.covering(error) * RECOVERY).at_most(HOOK_TURN_RATE);
        if matches!(self.role, Role::Steers(_)) {
            target += anchor.start.angular;
        }
        let compliance = inverse_mass.scaled(if self.role == Role::Overruled {
            OVERRULED_SOFTNESS
        } else {
            RIGID_SOFTNESS
        });
        for ((row, axis), target) in rows.iter_mut().zip(Vec3::AXES).zip(target.to_array()) {
            let jacobian = [axis, -axis].map(|angular| Twist { linear: Vec3::ZERO, angular });
            let nodes = [self.node, self.other_node()];
            *row = Row { nodes, jacobian, target, compliance, bounds: Row::UNBOUNDED, ..Row::default() };
        }
    }
}
