//! The solver's bodies: what constraints act on during a tick.

use alloc::vec::Vec;

use tautline_base::id::Id;

use super::added_mass::immerse;
use super::clock::Clock;
use super::motion::{Gyration, Mover};
use super::node::{FIRST_MOVER, Node, NodeIndex, WORLD};
use crate::model::anchor::Motion;
use crate::state::State;
use crate::store::Store;
use crate::store::by_slot::BySlot;
use crate::{Body, BodyId, Pose, Vec3};

#[derive(Default)]
pub(super) struct Bodies {
    /// The world, then one for each mover, then one for each knot, then the wires' other points.
    pub nodes: Vec<Node>,
    pub movers: Vec<Mover>,
    /// For each mover, or for the last that had its place.
    gyrations: Vec<Gyration>,
    /// The movers from this one on are ghosts: copies of kinematic bodies that another group writes back.
    first_ghost: usize,
    /// For each slot of the state's bodies, its node.
    by_slot: BySlot<{ WORLD.at() as u32 }>,
}

impl Bodies {
    pub fn list(
        &mut self,
        state: &State,
        takes_part: impl Fn(BodyId) -> bool,
        ghosts: impl Iterator<Item = BodyId>,
        clock: &Clock,
    ) {
        let gravity = state.header.settings.gravity;
        self.movers.clear();
        self.nodes.clear();
        Node::append(&mut self.nodes);
        self.by_slot.reset(state.bodies.slot_count() as usize);
        for (id, body) in state.bodies.unsealed().filter(|&(id, body)| takes_part(id) && !body.is_fixed()) {
            self.add(id, body, gravity, clock);
        }
        self.first_ghost = self.movers.len();
        for (mover, node) in
            self.movers.iter_mut().zip(&mut self.nodes[1..]).take_while(|_| state.areas.slot_count() > 0)
        {
            immerse(mover, node, state, clock);
        }
        ghosts.for_each(|id| self.add(id, &state.bodies[id], gravity, clock));
    }

    #[inline]
    fn add(&mut self, id: BodyId, body: &Body, gravity: Vec3, clock: &Clock) {
        self.by_slot.set(id.key().slot as usize, self.nodes.len() as u32);
        let node = Node::append(&mut self.nodes);
        let at = self.movers.len();
        if at == self.gyrations.len() {
            self.gyrations.push(Gyration::default());
        }
        self.movers.push(Mover::new(id, body, (node, &mut self.gyrations[at]), gravity, clock));
    }

    /// Does nothing for the world or a particle.
    pub fn mark_jointed(&mut self, node: NodeIndex) {
        if let Some(mover) = node.since(FIRST_MOVER).and_then(|at| self.movers.get_mut(at)) {
            mover.is_jointed = true;
        }
    }

    /// `None` for the world or a particle.
    pub fn mover_of(&self, node: NodeIndex) -> Option<&Mover> {
        self.movers.get(node.since(FIRST_MOVER)?)
    }

    pub fn is_ghost(&self, body: BodyId) -> bool {
        self.node_of(body).at() > self.first_ghost
    }

    /// [`WORLD`] for a body that is not listed.
    #[inline]
    pub fn node_of(&self, body: BodyId) -> NodeIndex {
        NodeIndex::new(self.by_slot.get(body.key().slot as usize) as usize)
    }

    /// Where a body has got to in this tick.
    pub fn present_pose(&self, id: BodyId, body: &Body) -> Pose {
        match self.node_of(id) {
            WORLD => body.pose,
            node => self.nodes[node].pose(body),
        }
    }

    /// The same, with the velocities of its origin.
    pub fn motion_of(&self, id: BodyId, bodies: &Store<Body>) -> Motion {
        let node = match self.node_of(id) {
            WORLD => return Motion { pose: bodies[id].pose, ..Motion::default() },
            node => &self.nodes[node],
        };
        let lever = -(node.rotation * bodies[id].spread.center);
        let pose = node.pose(&bodies[id]);
        Motion { pose, velocity: node.velocity.at(lever), spin: node.velocity.angular }
    }

    pub fn accelerate(&mut self, clock: &Clock) {
        self.movers
            .iter()
            .zip(&mut self.nodes[1..])
            .for_each(|(mover, node)| mover.accelerate(node, clock.h));
    }

    pub fn advance(&mut self, clock: &Clock) {
        self.movers.iter().zip(&mut self.nodes[1..]).for_each(|(mover, node)| mover.advance(node, clock));
    }

    pub fn store(&self, state: &mut State, clock: &Clock) {
        for (mover, node) in self.movers[..self.first_ghost].iter().zip(&self.nodes[1..]) {
            mover.store(node, &mut state.bodies[mover.id], clock);
        }
    }
}
