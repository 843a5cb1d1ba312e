//! Solves a substep again for what its wires would run into.
//!
//! Each round takes only the rigs that have a new touch, and their islands. The other wires are **settled**: they keep
//! their edges and contacts. So a rope costs the same, and moves the same, however many others there are.

use alloc::vec::Vec;

use super::bodies::Bodies;
use super::clock::Clock;
use super::graph::IslandIndex;
use super::node::NodeIndex;
use super::rig::Rigs;
use super::rigid::Rigid;
use super::sets::Sets;
use super::weather::Weather;
use crate::collide::Collisions;
use crate::state::State;
use crate::tolerances::SWEEP_ROUNDS;

/// What one round takes.
#[derive(Default)]
pub(super) struct Agenda {
    rigs: Vec<usize>,
    islands: Vec<IslandIndex>,
}

impl Agenda {
    fn list_rigs(&mut self, hubs: impl Iterator<Item = NodeIndex>, rigs: &Rigs) {
        self.rigs.clear();
        self.rigs.extend(hubs.filter_map(|hub| rigs.system.plan.rig_of(hub)));
        self.rigs.sort_unstable();
        self.rigs.dedup();
    }
}

/// What the rounds of one substep work on.
pub(super) struct Rounds<'a, 'b> {
    pub agenda: &'a mut Agenda,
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
        self.sets.wires.begin_rounds();
        for round in 0..=SWEEP_ROUNDS {
            if !self.sets.wires.sweep(round == SWEEP_ROUNDS, state, collisions, self.bodies, self.clock) {
                break;
            }
            self.solve_disturbed(state);
        }
        self.sets.wires.tally_forces(self.sets.ropes, self.clock);
        self.sets.wires.end_rounds(state, &collisions.pairs, self.bodies, self.clock);
    }

    fn solve_disturbed(&mut self, state: &State) {
        let Self { agenda, bodies, sets, rigs, rigid, weather, clock } = self;
        agenda.list_rigs(sets.wires.disturbed_hubs(), rigs);
        let is_listed =
            |hub| rigs.system.plan.rig_of(hub).is_some_and(|rig| agenda.rigs.binary_search(&rig).is_ok());
        sets.wires.begin_round(is_listed, state, bodies, clock);
        sets.wires.rebuild(state, bodies, sets.ropes, weather, clock);
        rigs.rearrange_keeping_rows(sets, &bodies.nodes, &state.ropes);
        sets.wires.aim(true, state, &mut bodies.nodes, sets.ropes, clock);
        agenda.list_rigs(sets.wires.unsettled_hubs(), rigs);
        agenda.islands.clear();
        for &rig in &agenda.rigs {
            rigs.solve_anew(rig, sets, &mut bodies.nodes, clock);
            let own = rigs.nodes_of(&rigs.system.plan.rigs[rig]);
            agenda.islands.extend(own.iter().filter_map(|&node| rigid.graph.island_of(node)));
        }
        agenda.islands.sort_unstable();
        agenda.islands.dedup();
        agenda
            .islands
            .iter()
            .for_each(|&island| rigid.answer_rigs(island, rigs, sets, &mut bodies.nodes, clock));
    }
}
