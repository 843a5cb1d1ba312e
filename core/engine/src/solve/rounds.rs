//! Solves a substep again for what its wires would run into.
//!
//! Each round takes only the clusters that have a new touch. The others are **settled**: they keep their nodes, edges
//! and brushes, and their rows wait on a shelf. So a rope costs the same, and moves the same, however many others there are.

use alloc::vec::Vec;

use super::bodies::Bodies;
use super::clock::Clock;
use super::direct::Row;
use super::make_room;
use super::rig::Rigs;
use super::rigid::Rigid;
use super::sets::{Owner, Sets};
use super::weather::Weather;
use super::wire::Part;
use crate::collide::Collisions;
use crate::solve::node::NodeIndex;
use crate::state::State;
use crate::tolerances::SWEEP_ROUNDS;

/// The solved rows of links that have left the plan.
#[derive(Default)]
pub(super) struct Shelf {
    /// With where each one's rows start. A link that is here twice was solved again.
    owners: Vec<(Owner, usize)>,
    rows: Vec<Row>,
}

impl Shelf {
    fn put(&mut self, rigs: &mut Rigs, leaves: impl Fn(&Rigs, Owner, [NodeIndex; 2]) -> bool) {
        for (link, &owner) in (0..).zip(&rigs.owners) {
            if leaves(rigs, owner, rigs.links[link as usize].nodes) {
                self.owners.push((owner, self.rows.len()));
                self.rows.extend_from_slice(rigs.system.rows(link));
            }
        }
    }

    /// Gives every link the rows that it was last solved with.
    fn give_back(&mut self, rigs: &mut Rigs) {
        self.owners.sort_unstable();
        for (link, &owner) in (0..).zip(&rigs.owners) {
            let (_, first) = self.owners[self.owners.partition_point(|&(other, _)| other <= owner) - 1];
            let own = rigs.system.rows(link);
            own.copy_from_slice(&self.rows[first..first + own.len()]);
        }
        self.owners.clear();
        self.rows.clear();
    }
}

fn wire_part(owner: Owner) -> Option<Part> {
    if let Owner::Wire(part) = owner { Some(part) } else { None }
}

/// What the rounds of one substep work on.
pub(super) struct Rounds<'a, 'b> {
    pub shelf: &'a mut Shelf,
    pub bodies: &'a mut Bodies,
    pub sets: &'a mut Sets<'b>,
    pub rigs: &'a mut Rigs,
    pub rigid: &'a mut Rigid,
    pub weather: &'a Weather,
    pub clock: &'a Clock,
}

impl Rounds<'_, '_> {
    /// Sweeps the wires along their solved motion, solves again with what they would run into, and notes their forces.
    pub fn run(mut self, state: &State, collisions: &Collisions) {
        self.sets.wires.begin_rounds(&mut self.rigs.settled);
        make_room(&mut self.shelf.owners, 2 * self.rigs.links.len());
        make_room(&mut self.shelf.rows, 2 * self.rigs.system.row_count());
        for round in 0..=SWEEP_ROUNDS {
            let Some(known) = self.sets.wires.sweep(round, state, collisions, self.bodies, self.clock) else {
                break;
            };
            if round == 0 {
                let links = self
                    .rigs
                    .owners
                    .iter()
                    .zip(&self.rigs.links)
                    .map(|(&owner, link)| (wire_part(owner), link.nodes));
                let patches = self.rigid.graph.spanning_pairs().map(|nodes| (None, nodes));
                self.sets.wires.join_clusters(links.chain(patches), &self.bodies.nodes, &collisions.nearness);
            }
            self.sets.wires.settle_all_but(known, &mut self.rigs.settled);
            self.shelf.put(self.rigs, |rigs, owner, nodes| rigs.is_left_out(self.sets, owner, nodes));
            self.solve_unsettled(state);
        }
        self.sets.wires.end_rounds(&mut self.rigs.settled);
        if !self.shelf.owners.is_empty() {
            self.shelf.put(self.rigs, |_, _, _| true);
            self.rigs.rearrange(self.sets, &mut self.bodies.nodes, &state.ropes, self.clock);
            self.shelf.give_back(self.rigs);
        }
        let Self { sets, bodies, rigs, clock, .. } = self;
        for (link, &owner) in (0..).zip(&rigs.owners) {
            if let Some(part) = wire_part(owner) {
                sets.wires.tally_part(part, rigs.system.rows(link), &bodies.nodes, sets.ropes, clock);
            }
        }
    }

    fn solve_unsettled(&mut self, state: &State) {
        let Self { bodies, sets, rigs, rigid, weather, clock, .. } = self;
        for (node, _) in bodies.nodes.iter_mut().zip(&rigs.settled).filter(|&(_, &is_settled)| !is_settled) {
            node.take_outside_change();
        }
        sets.wires.rebuild(state, bodies, sets.ropes, weather, clock);
        rigs.rearrange(sets, &mut bodies.nodes, &state.ropes, clock);
        sets.wires.aim(state, &mut bodies.nodes, sets.ropes, &rigs.settled, clock);
        rigs.solve(sets, &mut bodies.nodes, &state.ropes, clock);
        rigid.solve(rigs, sets, &mut bodies.nodes, clock);
    }
}
