//! Solves the contact patches in turn, in step with the rigs that they act on.
//!
//! One round is enough among bodies of like mass. A body that bears many times its own weight
//! passes a load on slowly, so its patches get more rounds, and only they do.

use alloc::vec::Vec;

use tautline_base::math::Fine;
use tautline_base::sort::sort_by_unique_key;

use super::bodies::Bodies;
use super::clock::Clock;
use super::contact::Patch;
use super::make_room;
use super::node::{Node, WORLD};
use super::rig::{Rigs, are_settled};
use super::sets::Sets;
use crate::collide::broad_phase::Moving;
use crate::collide::found::Found;
use crate::collide::narrow_phase::Collisions;
use crate::model::sleep::Member;
use crate::model::twist::Twist;
use crate::state::State;
use crate::tolerances::{BURDEN_PER_ROUND, LIGHT_BURDEN, MAX_IMPACT_SWEEPS, MAX_RIG_ROUNDS, MAX_ROUNDS};
use crate::{Fx, Wide};

/// The acceleration, in m/s², that turns a contact's force into a mass that it bears.
pub(super) const NOMINAL_GRAVITY: u32 = 10;

/// The rounds for the patches of a body that bears so many times its own weight.
pub(super) fn rounds_for(burden: Fx) -> u32 {
    match burden.to_int() as u32 {
        ..LIGHT_BURDEN => 1,
        burden => (burden / BURDEN_PER_ROUND).min(MAX_ROUNDS),
    }
}

/// A patch's rounds from now on. Its stiffness follows them, so a count that went up and down would jog a stack.
pub(super) fn steadied(rounds: u32, needed: u32) -> u32 {
    if (rounds / 2..=rounds).contains(&needed) { rounds } else { needed }
}

/// Lends a patch its bodies' velocities, and keeps what it does to those that can be moved.
#[inline(always)]
fn work_on(patch: &mut Patch, nodes: &mut [Node], work: impl FnOnce(&mut Patch, &mut [Twist; 2])) {
    let [a, b] = [patch.nodes[0] as usize, patch.nodes[1] as usize];
    let mut velocities = [nodes[a].velocity, nodes[b].velocity];
    work(patch, &mut velocities);
    [nodes[a].velocity, nodes[b].velocity] = velocities;
}

#[derive(Default)]
pub(super) struct Contacts {
    pub patches: Vec<Patch>,
    /// For each node, how many rounds its contacts get.
    rounds: Vec<u32>,
    /// The rigs that contacts act on, with the most rounds of any of their nodes.
    touched_rigs: Vec<(usize, u32)>,
}

impl Contacts {
    pub fn list(&mut self, state: &State, contacts: &[Found], bodies: &Bodies, rigs: &Rigs, clock: &Clock) {
        self.patches.clear();
        self.touched_rigs.clear();
        for (index, found) in contacts.iter().enumerate().filter(|(_, found)| !found.contact.is_sensor) {
            let [a, b] = found.contact.bodies;
            let nodes = [bodies.node_of(a), bodies.node_of(b)];
            if nodes == [WORLD; 2] {
                continue;
            }
            self.patches.extend(Patch::new(
                index,
                found,
                [&state.bodies[a], &state.bodies[b]],
                nodes,
                &bodies.nodes,
            ));
        }
        if !self.patches.is_empty() {
            self.count_rounds(bodies, rigs, clock);
        }
    }

    /// Finds the contacts again if a substep starts a new leg of a long tick. Bodies that turn soon
    /// leave the points that were found for them.
    pub fn refresh(
        &mut self,
        substep: u32,
        state: &State,
        (collisions, takes_part): (&mut Collisions, impl Fn([Member; 2]) -> bool),
        bodies: &Bodies,
        rigs: &Rigs,
        clock: &Clock,
    ) {
        let leg = clock.leg();
        if substep == 0 || !substep.is_multiple_of(leg) || collisions.pairs.list.is_empty() {
            return;
        }
        self.store(state, &mut collisions.found, bodies, clock);
        let time = Fine::from_wide(clock.h.to_wide().times(leg.min(clock.substeps - substep)));
        let moving = |id| {
            let (body, velocity) = (&state.bodies[id], bodies.nodes[bodies.node_of(id) as usize].velocity);
            Moving::new(body, bodies.present_pose(id, body), velocity, state.header.settings.gravity, time)
        };
        collisions.refresh(moving, |pair| !takes_part(pair.map(Member::from)));
        self.list(state, &collisions.found, bodies, rigs, clock);
    }

    fn count_rounds(&mut self, bodies: &Bodies, rigs: &Rigs, clock: &Clock) {
        self.rounds.clear();
        self.rounds.resize(bodies.nodes.len(), 0);
        let per_impulse = Wide::ONE.times(clock.rate).over(NOMINAL_GRAVITY);
        for patch in &self.patches {
            let masses = patch.nodes.map(|node| bodies.nodes[node as usize].mass);
            let borne = (patch.unit_mass * patch.push() * per_impulse).max(masses[0]).max(masses[1]);
            for (node, mass) in patch.nodes.into_iter().zip(masses).filter(|&(_, mass)| mass != Wide::ZERO) {
                let rounds = &mut self.rounds[node as usize];
                *rounds = rounds_for((borne / mass).to_fx()).max(*rounds);
            }
        }
        for patch in &mut self.patches {
            let needed = self.rounds[patch.nodes[0] as usize].max(self.rounds[patch.nodes[1] as usize]);
            patch.rounds = steadied(patch.rounds, needed);
        }
        // Those with most rounds come last, so each later round is a shorter tail of the list.
        sort_by_unique_key(&mut self.patches, |patch| (patch.rounds, patch.found));
        self.find_touched_rigs(rigs);
    }

    pub fn find_touched_rigs(&mut self, rigs: &Rigs) {
        self.touched_rigs.clear();
        for (index, rig) in rigs.system.plan.rigs.iter().enumerate().filter(|_| !self.patches.is_empty()) {
            let nodes = &rigs.system.plan.rig_nodes[rig.nodes.clone()];
            let rounds = nodes.iter().filter_map(|&node| self.rounds.get(node as usize).copied()).max();
            self.touched_rigs.extend(rounds.filter(|&rounds| rounds > 0).map(|rounds| (index, rounds)));
        }
    }

    /// Passes blows between bouncy bodies along, until none is left or the sweeps run out.
    pub fn pass_on_blows(&mut self, bodies: &mut Bodies, clock: &Clock) {
        for _ in 0..MAX_IMPACT_SWEEPS {
            let mut has_knocked = false;
            for patch in self.patches.iter_mut().filter(|patch| patch.is_bouncy()) {
                if patch.nodes.iter().all(|&node| bodies.nodes[node as usize].is_movable()) {
                    work_on(patch, &mut bodies.nodes, |patch, velocities| {
                        has_knocked |= patch.knock(velocities, clock)
                    });
                }
            }
            if !has_knocked {
                return;
            }
        }
    }

    /// Applies the last substep's impulses, as forces that the rigs then work against.
    pub fn warm_start(&mut self, bodies: &mut Bodies) {
        for patch in &mut self.patches {
            let start =
                [bodies.nodes[patch.nodes[0] as usize].start, bodies.nodes[patch.nodes[1] as usize].start];
            work_on(patch, &mut bodies.nodes, |patch, velocities| patch.warm_start(velocities, &start));
            for node in patch.nodes {
                bodies.nodes[node as usize].free = bodies.nodes[node as usize].velocity;
            }
        }
    }

    pub fn store(&self, state: &State, contacts: &mut [Found], bodies: &Bodies, clock: &Clock) {
        for patch in &self.patches {
            let found = &mut contacts[patch.found];
            let center = match patch.nodes[0] {
                WORLD => state.bodies[found.contact.bodies[0]].pose.position,
                node => bodies.nodes[node as usize].position,
            };
            patch.outcome(center).store(found, clock);
        }
    }

    /// Solves the patches. Rigs have the last word, so that joints and ropes stay exact.
    pub fn solve(&mut self, rigs: &mut Rigs, sets: &mut Sets, nodes: &mut [Node], clock: &Clock) {
        for round in 0..self.most_rounds() {
            self.sweep(round, nodes, &rigs.settled, |patch, velocities| patch.solve(velocities, clock));
            for &(rig, rounds) in &self.touched_rigs {
                // A rig costs far more than a patch, so it is solved at intervals, and always last.
                if round < rounds && (rounds - 1 - round).is_multiple_of(rounds.div_ceil(MAX_RIG_ROUNDS)) {
                    rigs.solve_again(rig, round + 1 == rounds, sets, nodes, clock);
                }
            }
        }
    }

    pub fn advance(&mut self, nodes: &mut [Node], clock: &Clock) {
        self.sweep(0, nodes, &[], |patch, velocities| patch.advance(velocities, clock));
    }

    pub fn relax(&mut self, rigs: &Rigs, nodes: &mut [Node], clock: &Clock) {
        self.for_touched_nodes(rigs, nodes, |node| node.solved = node.velocity);
        for round in 0..self.most_rounds() {
            self.sweep(round, nodes, &[], |patch, velocities| patch.relax(velocities, clock));
        }
        self.for_touched_nodes(rigs, nodes, Node::discount_outside_change);
        self.patches.iter_mut().for_each(Patch::finish);
    }

    /// Sizes the buffers for the bodies and contacts of the piles too, so that a spill does not allocate.
    pub fn make_room_for_spills(
        &mut self,
        awake: usize,
        contacts: usize,
        bodies: &mut Bodies,
        rigs: &mut Rigs,
    ) {
        let nodes = bodies.nodes.len() - bodies.movers.len() + awake;
        make_room(&mut bodies.nodes, nodes);
        make_room(&mut bodies.movers, nodes);
        make_room(&mut self.rounds, nodes);
        make_room(&mut self.patches, contacts);
        rigs.system.make_room(nodes);
    }

    fn for_touched_nodes(&self, rigs: &Rigs, nodes: &mut [Node], work: impl Fn(&mut Node)) {
        for &(rig, _) in &self.touched_rigs {
            rigs.nodes_of(&rigs.system.plan.rigs[rig])
                .iter()
                .for_each(|&node| work(&mut nodes[node as usize]));
        }
    }

    #[inline(always)]
    fn sweep(
        &mut self,
        round: u32,
        nodes: &mut [Node],
        settled: &[bool],
        work: impl Fn(&mut Patch, &mut [Twist; 2]),
    ) {
        let first = self.patches.partition_point(|patch| patch.rounds <= round);
        let patches = self.patches[first..].iter_mut().filter(|patch| !are_settled(settled, patch.nodes));
        patches.for_each(|patch| work_on(patch, nodes, &work));
    }

    fn most_rounds(&self) -> u32 {
        self.patches.last().map_or(0, |patch| patch.rounds)
    }
}
