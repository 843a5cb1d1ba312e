//! Solves the contact patches in turn, in step with the rigs that they act on.
//!
//! One round is enough among bodies of like mass. A body that bears many times its own weight
//! passes a load on slowly, so its patches get more rounds, and only they do.

use tautline_base::math::Fine;
use tautline_base::sort::sort_by_unique_key;

use super::contact::Patch;
use super::node::{Node, WORLD};
use super::{Solver, make_room};
use crate::collide::broad_phase::Moving;
use crate::collide::found::Found;
use crate::collide::narrow_phase::Collisions;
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

impl Solver {
    pub(super) fn list_patches(&mut self, state: &State, contacts: &[Found]) {
        self.patches.clear();
        self.touched_rigs.clear();
        for (index, found) in contacts.iter().enumerate().filter(|(_, found)| !found.contact.is_sensor) {
            let [a, b] = found.contact.bodies;
            let nodes = [self.node_of(a), self.node_of(b)];
            if nodes == [WORLD; 2] {
                continue;
            }
            self.patches.extend(Patch::new(
                index,
                found,
                [&state.bodies[a], &state.bodies[b]],
                nodes,
                &self.nodes,
            ));
        }
        if !self.patches.is_empty() {
            self.count_rounds();
        }
    }

    /// Sizes the buffers for the bodies and contacts of the piles too, so that a spill does not allocate.
    pub(super) fn make_room_for_spills(&mut self, awake: usize, contacts: usize) {
        let nodes = self.nodes.len() - self.movers.len() + awake;
        make_room(&mut self.nodes, nodes);
        make_room(&mut self.movers, nodes);
        make_room(&mut self.rounds, nodes);
        make_room(&mut self.patches, contacts);
        self.system.make_room(nodes);
    }

    /// Finds the contacts again if a substep starts a new leg of a long tick. Bodies that turn soon
    /// leave the points that were found for them.
    pub(super) fn refresh_contacts(&mut self, substep: u32, state: &State, collisions: &mut Collisions) {
        let leg = self.clock.leg();
        if substep == 0 || !substep.is_multiple_of(leg) || collisions.pairs.list.is_empty() {
            return;
        }
        self.store_contacts(state, &mut collisions.found);
        let time = Fine::from_wide(self.clock.h.to_wide().times(leg.min(self.clock.substeps - substep)));
        let moving = |id| {
            let (body, velocity) = (&state.bodies[id], self.nodes[self.node_of(id) as usize].velocity);
            Moving::new(body, self.present_pose(id, body), velocity, state.header.settings.gravity, time)
        };
        collisions.refresh(moving, |pair| pair.into_iter().all(|id| self.node_of(id) == WORLD));
        self.list_patches(state, &collisions.found);
    }

    fn count_rounds(&mut self) {
        self.rounds.clear();
        self.rounds.resize(self.nodes.len(), 0);
        let per_impulse = Wide::ONE.times(self.clock.rate).over(NOMINAL_GRAVITY);
        for patch in &self.patches {
            let masses = patch.nodes.map(|node| self.nodes[node as usize].mass);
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
        self.find_touched_rigs();
    }

    pub(super) fn find_touched_rigs(&mut self) {
        self.touched_rigs.clear();
        for (index, rig) in self.system.plan.rigs.iter().enumerate().filter(|_| !self.patches.is_empty()) {
            let nodes = &self.system.plan.rig_nodes[rig.nodes.clone()];
            let rounds = nodes.iter().filter_map(|&node| self.rounds.get(node as usize).copied()).max();
            self.touched_rigs.extend(rounds.filter(|&rounds| rounds > 0).map(|rounds| (index, rounds)));
        }
    }

    /// Passes blows between bouncy bodies along, until none is left or the sweeps run out.
    pub(super) fn pass_on_blows(&mut self) {
        for _ in 0..MAX_IMPACT_SWEEPS {
            let mut has_knocked = false;
            for patch in self.patches.iter_mut().filter(|patch| patch.is_bouncy()) {
                if patch.nodes.iter().all(|&node| self.nodes[node as usize].is_movable()) {
                    work_on(patch, &mut self.nodes, |patch, velocities| {
                        has_knocked |= patch.knock(velocities, &self.clock)
                    });
                }
            }
            if !has_knocked {
                return;
            }
        }
    }

    /// Applies the last substep's impulses, as forces that the rigs then work against.
    pub(super) fn warm_start_contacts(&mut self) {
        for patch in &mut self.patches {
            let start =
                [self.nodes[patch.nodes[0] as usize].start, self.nodes[patch.nodes[1] as usize].start];
            work_on(patch, &mut self.nodes, |patch, velocities| patch.warm_start(velocities, &start));
            for node in patch.nodes {
                self.nodes[node as usize].free = self.nodes[node as usize].velocity;
            }
        }
    }

    /// Solves the patches. Rigs have the last word, so that joints and ropes stay exact.
    pub(super) fn solve_contacts(&mut self) {
        let clock = self.clock;
        for round in 0..self.most_rounds() {
            self.sweep(round, |patch, velocities| patch.solve(velocities, &clock));
            for at in 0..self.touched_rigs.len() {
                let (rig, rounds) = self.touched_rigs[at];
                // A rig costs far more than a patch, so it is solved at intervals, and always last.
                if round < rounds && (rounds - 1 - round).is_multiple_of(rounds.div_ceil(MAX_RIG_ROUNDS)) {
                    self.solve_rig_again(rig, round + 1 == rounds);
                }
            }
        }
    }

    pub(super) fn advance_contacts(&mut self) {
        let clock = self.clock;
        self.sweep(0, |patch, velocities| patch.advance(velocities, &clock));
    }

    pub(super) fn relax_contacts(&mut self) {
        let clock = self.clock;
        self.for_touched_nodes(|node| node.solved = node.velocity);
        for round in 0..self.most_rounds() {
            self.sweep(round, |patch, velocities| patch.relax(velocities, &clock));
        }
        self.for_touched_nodes(Node::discount_outside_change);
        self.patches.iter_mut().for_each(Patch::finish);
    }

    fn for_touched_nodes(&mut self, work: impl Fn(&mut Node)) {
        for &(rig, _) in &self.touched_rigs {
            let nodes = &self.system.plan.rig_nodes[self.system.plan.rigs[rig].nodes.clone()];
            nodes.iter().for_each(|&node| work(&mut self.nodes[node as usize]));
        }
    }

    pub(super) fn store_contacts(&self, state: &State, contacts: &mut [Found]) {
        for patch in &self.patches {
            let found = &mut contacts[patch.found];
            let center = match patch.nodes[0] {
                WORLD => state.bodies[found.contact.bodies[0]].pose.position,
                node => self.nodes[node as usize].position,
            };
            patch.outcome(center).store(found, &self.clock);
        }
    }

    fn most_rounds(&self) -> u32 {
        self.patches.last().map_or(0, |patch| patch.rounds)
    }

    #[inline(always)]
    fn sweep(&mut self, round: u32, work: impl Fn(&mut Patch, &mut [Twist; 2])) {
        let first = self.patches.partition_point(|patch| patch.rounds <= round);
        let patches =
            self.patches[first..].iter_mut().filter(|patch| !Self::are_settled(&self.settled, patch.nodes));
        patches.for_each(|patch| work_on(patch, &mut self.nodes, &work));
    }
}
