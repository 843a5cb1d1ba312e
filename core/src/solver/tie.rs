//! One particle of one attachment or attached hook, and what it is held to.
//!
//! A tie that acts through rows has three, along the world's axes:
//!
//! ```text
//! v_particle − v_anchor + compliance·Λ = bend − share·gap/h
//! ```
//!
//! The tie that leads a particle needs no gap term, because the particle is put back on its anchor
//! after every substep. A spring closes its whole gap, which makes it an implicit one.

use super::clock::Clock;
use super::direct::Row;
use super::node::{Node, Twist, WORLD};
use crate::rigging::PairId;
use crate::store::Store;
use crate::tolerances::{OVERRULED_SOFTNESS, RECOVERY, RECOVERY_SPEED, RIGID_SOFTNESS, SPRING_PULL};
use crate::{AttachmentId, Fx, Rope, RopeId, Vec3, Wide};

#[derive(Clone, Copy)]
pub(super) enum Anchor {
    /// A point of the world.
    Point(Vec3),
    /// A point of a moving body, from its centre of mass along its own axes.
    Body { node: u32, lever: Vec3 },
    /// An offset from a particle that is a node.
    Knot { node: u32, offset: Vec3 },
    /// An offset from a particle that does not feel the tie.
    Particle { rope: RopeId, index: usize, offset: Vec3 },
}

impl Anchor {
    pub fn node(&self) -> u32 {
        match *self {
            Self::Body { node, .. } | Self::Knot { node, .. } => node,
            Self::Point(_) | Self::Particle { .. } => WORLD,
        }
    }

    pub fn position(&self, nodes: &[Node], ropes: &Store<Rope>) -> Vec3 {
        match *self {
            Self::Point(point) => point,
            Self::Body { node, .. } => nodes[node as usize].position + self.lever(nodes),
            Self::Knot { node, offset } => nodes[node as usize].position + offset,
            Self::Particle { rope, index, offset } => ropes[rope].positions[index] + offset,
        }
    }

    /// The mean velocity over the coming substep, if nothing changes its motion.
    pub fn velocity(&self, nodes: &[Node], ropes: &Store<Rope>, clock: &Clock) -> Vec3 {
        let (node, lever) = (&nodes[self.node() as usize], self.lever(nodes));
        match *self {
            Self::Point(_) => Vec3::ZERO,
            Self::Body { .. } | Self::Knot { .. } => node.start.at(lever) + node.bend(lever, clock.h),
            Self::Particle { rope, index, .. } => ropes[rope].velocities[index],
        }
    }

    #[inline]
    fn lever(&self, nodes: &[Node]) -> Vec3 {
        match *self {
            Self::Body { node, lever } if lever != Vec3::ZERO => nodes[node as usize].rotation * lever,
            _ => Vec3::ZERO,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// It moves the particle, which nothing else then can. It has no rows.
    Drives,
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
    pub node: u32,
    pub anchor: Anchor,
    pub role: Role,
    /// Its force on the particle, averaged over the tick.
    pub force: Vec3,
    /// The size of its last known impulse, or a little more.
    pub impulse: Wide,
}

impl Tie {
    /// Raises a body's floor to bear the last known pull, which turns it back like a spring.
    pub fn raise_floor(&self, nodes: &mut [Node], clock: &Clock) {
        if let Anchor::Body { node, lever } = self.anchor
            && lever != Vec3::ZERO
        {
            nodes[node as usize].floor.moment += self.impulse * clock.h * lever.rough_length();
        }
    }

    /// Writes the rows, in a rig of the given inverse mass.
    pub fn prepare(
        &self,
        rows: &mut [Row],
        nodes: &[Node],
        ropes: &Store<Rope>,
        inverse_mass: Wide,
        clock: &Clock,
    ) {
        let (other, lever) = (self.anchor.node(), self.anchor.lever(nodes));
        let gap = || clock.covering(self.anchor.position(nodes, ropes) - nodes[self.node as usize].position);
        let rigid = inverse_mass.scaled(RIGID_SOFTNESS);
        let (compliance, closing) = match self.role {
            Role::Drives | Role::Leads => (rigid, None),
            Role::Overruled => (inverse_mass.scaled(OVERRULED_SOFTNESS), Some(gap() * RECOVERY)),
            Role::Spring(compliance) => {
                (compliance.times(clock.rate).times(clock.rate).max(rigid), Some(gap()))
            }
        };
        let mut target = closing.map_or(Vec3::ZERO, |closing| {
            closing.at_most(RECOVERY_SPEED + (compliance / inverse_mass * clock.h * SPRING_PULL).to_fx())
        });
        if lever != Vec3::ZERO {
            target += nodes[other as usize].bend(lever, clock.h);
        }
        let arms = [
            Vec3::new(Fx::ZERO, -lever.z, lever.y),
            Vec3::new(lever.z, Fx::ZERO, -lever.x),
            Vec3::new(-lever.y, lever.x, Fx::ZERO),
        ];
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
}
