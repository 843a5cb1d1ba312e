//! Advances the state by one tick. docs/architecture.md explains the method.

mod chain;
mod clock;
mod controls;
mod direct;
mod followers;
mod joint;
mod layout;
mod lean;
mod motion;
mod node;
mod path;
mod rig;
mod ropes;
mod span;
mod tie;

use alloc::vec::Vec;

use chain::Segment;
use clock::Clock;
use controls::Controls;
use direct::{Link, System};
use followers::Followers;
use joint::Joints;
use layout::Layout;
use motion::Mover;
use node::{Node, WORLD};
use rig::{Owner, Weight};
use ropes::{Knot, Strand};
use span::Span;
use tie::Tie;

use crate::body::Travel;
use crate::id::Id;
use crate::state::State;
use crate::{AttachmentId, BodyKind, Vec3, Wide};

/// Working memory. It is rebuilt from the state every tick and decides nothing.
#[derive(Default)]
pub(crate) struct Solver {
    clock: Clock,
    /// The world, then one for each mover, then one for each knot.
    nodes: Vec<Node>,
    movers: Vec<Mover>,
    /// For each slot of the bodies, its node.
    body_nodes: Vec<u32>,
    followers: Followers,
    controls: Controls,
    layout: Layout,
    knots: Vec<Knot>,
    first_knot: u32,
    strands: Vec<Strand>,
    spans: Vec<Span>,
    segments: Vec<Segment>,
    ties: Vec<Tie>,
    joints: Joints,
    links: Vec<Link>,
    owners: Vec<Owner>,
    system: System,
    /// For each rig.
    weights: Vec<Weight>,
    broken: Vec<(i32, u64, AttachmentId)>,
}

impl Solver {
    pub fn step(&mut self, state: &mut State) {
        let tick = state.header.tick + 1;
        state.header.events.retain(|event| event.tick == tick);
        self.clock = Clock::new(&state.header.settings);
        self.list_movers(state);
        self.list_followers(state);
        self.list_controls(state);
        self.lay_out_ropes(state);
        self.place_held_particles(&mut state.ropes);
        self.list_joints(state);
        self.arrange_rigs(&state.ropes);
        self.rank_joints();
        for _ in 0..self.clock.substeps {
            self.launch_followers();
            self.accelerate_bodies();
            self.push_bodies(&state.bodies);
            self.accelerate_ropes(&mut state.ropes);
            self.solve_rigs(&state.ropes);
            self.tally_ties();
            self.settle_joints();
            self.advance_bodies();
            self.advance_ropes(&mut state.ropes);
            self.absorb_floors(&mut state.ropes);
            self.advance_followers(&state.bodies);
            self.follow_joints();
            self.adhere_particles(state);
            self.place_held_particles(&mut state.ropes);
        }
        self.store_bodies(state);
        self.store_followers(state);
        self.store_controls(state);
        self.store_ropes(&mut state.ropes);
        self.store_attachments(state);
        self.store_joints(state);
        state.header.tick = tick;
        state.parts_mut().for_each(|part| part.seal_quiet_pages());
    }

    fn list_movers(&mut self, state: &mut State) {
        self.movers.clear();
        self.nodes.clear();
        self.nodes.push(Node::new(Vec3::ZERO, Wide::ZERO));
        self.body_nodes.clear();
        self.body_nodes.resize(state.bodies.slot_count() as usize, WORLD);
        for (id, body) in state.bodies.iter().filter(|(_, body)| body.props.kind != BodyKind::Fixed) {
            let (mover, mut node) = Mover::new(id, body, state.header.settings.gravity, &self.clock);
            if body.travel == Travel::Arrived {
                node.velocity = Default::default();
            }
            self.body_nodes[id.key().slot as usize] = self.nodes.len() as u32;
            self.movers.push(mover);
            self.nodes.push(node);
        }
    }

    fn accelerate_bodies(&mut self) {
        self.movers
            .iter()
            .zip(&mut self.nodes[1..])
            .for_each(|(mover, node)| mover.accelerate(node, self.clock.h));
    }

    fn advance_bodies(&mut self) {
        self.movers
            .iter()
            .zip(&mut self.nodes[1..])
            .for_each(|(mover, node)| mover.advance(node, &self.clock));
    }

    fn store_bodies(&self, state: &mut State) {
        for (mover, node) in self.movers.iter().zip(&self.nodes[1..]) {
            mover.store(node, &mut state.bodies[mover.id]);
        }
    }
}
