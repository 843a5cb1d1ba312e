//! The phases of a substep that concern contacts and light mechanisms, in the order of their use.

use super::bodies::Bodies;
use super::clock::Clock;
use super::contact::Contacts;
use super::graph::{Graph, IslandIndex};
use super::iterative::{Iterative, Parts};
use super::joint::Joints;
use super::load_paths::LoadPaths;
use super::node::Node;
use super::refresh::{Refresh, Scene};
use super::rig::Rigs;
use super::ropes::Ropes;
use super::sets::Sets;
use crate::collide::Collisions;
use crate::island::Islands;
use crate::state::State;
use crate::tolerances::BLOW_ROUNDS;

#[derive(Default)]
pub(super) struct Rigid {
    pub graph: Graph,
    pub iterative: Iterative,
    load_paths: LoadPaths,
    refresh: Refresh,
}

impl Rigid {
    /// Builds the graph, and decides what in it iterates.
    pub fn lay_out(
        &mut self,
        scene: Scene,
        islands: &mut Islands,
        ropes: &Ropes,
        contacts: &mut Contacts,
        joints: &mut Joints,
    ) {
        let (Self { graph, load_paths, .. }, Scene { bodies, clock, .. }) = (&mut *self, scene);
        contacts.drawn.iter().for_each(|&body| islands.stir(body.into()));
        graph.build(islands, bodies, contacts, joints);
        if !graph.is_empty() {
            load_paths.survey(scene, islands, ropes, joints);
        }
        for island in graph.islands() {
            if graph.is_crowd(island) {
                contacts.tracks.loosen(graph.bodies(island), bodies, &scene.state.bodies);
            }
            load_paths.choose((graph, island), &bodies.nodes, contacts, joints, clock);
        }
        self.iterative.start_tick(&self.graph, &bodies.nodes, bodies.movers.len(), clock);
    }

    /// Finds the contacts of bodies that have left their courses, and tells whether the rigs may have changed.
    pub fn refresh(
        &mut self,
        substep: u32,
        scene: Scene,
        contacts: &mut Contacts,
        joints: &mut Joints,
    ) -> bool {
        let (Self { graph, iterative, load_paths, refresh }, mut has_new_links) = (self, false);
        if graph.is_empty() || !refresh.watch(substep, scene, contacts) {
            return false;
        }
        for island in graph.islands() {
            if refresh.list_pairs((graph, island), scene, contacts, true) {
                iterative.release(island, contacts);
                has_new_links |= graph.contacts(island).iter().any(|&at| contacts[at].is_direct);
                refresh.renew((graph, island), scene, contacts);
                has_new_links |=
                    load_paths.choose((graph, island), &scene.bodies.nodes, contacts, joints, scene.clock);
            }
        }
        has_new_links
    }

    pub fn pass_on_blows(&mut self, nodes: &mut [Node], contacts: &mut Contacts, joints: &mut Joints) {
        self.iterative.pass_on_blows(&mut Parts { graph: &self.graph, nodes, contacts, joints });
    }

    pub fn warm_start(
        &mut self,
        substep: u32,
        rigs: &Rigs,
        Sets { contacts, joints, .. }: &mut Sets,
        nodes: &mut [Node],
    ) {
        if !self.graph.is_empty() {
            if contacts.has_rolling {
                contacts.warm_start_rolling(nodes);
            }
            let parts = &mut Parts { graph: &self.graph, nodes, contacts, joints };
            self.iterative.warm_start(parts, &rigs.system.plan.rig_nodes, substep);
        }
    }

    /// Iterates the islands. Rigs have the last word, so that load paths stay exact.
    pub fn solve(&mut self, rigs: &mut Rigs, sets: &mut Sets, nodes: &mut [Node], clock: &Clock) {
        if self.graph.is_empty() {
            return;
        }
        let parts = &mut Parts { graph: &self.graph, nodes, contacts: sets.contacts, joints: sets.joints };
        self.graph.islands().for_each(|island| self.iterative.solve(island, parts));
        if sets.contacts.has_rolling {
            sets.contacts.resist_rolling(nodes);
        }
        rigs.answer_changes(sets, nodes, clock);
        for island in self.graph.islands() {
            exchange((&self.graph, island), &mut self.iterative, rigs, sets, nodes, clock);
        }
    }

    /// The same for one island, some of whose rigs have been solved anew.
    pub fn answer_rigs(
        &mut self,
        island: IslandIndex,
        rigs: &mut Rigs,
        sets: &mut Sets,
        nodes: &mut [Node],
        clock: &Clock,
    ) {
        solve_in_turn((&self.graph, island), &mut self.iterative, rigs, sets, nodes, clock);
        exchange((&self.graph, island), &mut self.iterative, rigs, sets, nodes, clock);
    }

    /// Adds what struck bodies would run into, and solves their islands again.
    pub fn meet_unforeseen(
        &mut self,
        (state, collisions): (&State, &Collisions),
        bodies: &mut Bodies,
        rigs: &mut Rigs,
        sets: &mut Sets,
        clock: &Clock,
    ) {
        let Self { graph, iterative, refresh, .. } = self;
        for island in graph.islands() {
            for _ in 0..BLOW_ROUNDS {
                let scene = Scene { state, collisions, bodies, clock };
                let has_unforeseen = refresh.watch_blows(graph.bodies(island), scene, &sets.contacts.tracks)
                    && refresh.list_pairs((graph, island), scene, sets.contacts, false)
                    && refresh.find_unforeseen(scene, sets.contacts);
                if !has_unforeseen {
                    break;
                }
                iterative.release(island, sets.contacts);
                refresh.add_unforeseen((graph, island), scene, sets.contacts);
                let parts = &mut Parts {
                    graph,
                    nodes: &mut bodies.nodes,
                    contacts: sets.contacts,
                    joints: sets.joints,
                };
                iterative.lay_out_again(island, parts);
                solve_in_turn((graph, island), iterative, rigs, sets, &mut bodies.nodes, clock);
                exchange((graph, island), iterative, rigs, sets, &mut bodies.nodes, clock);
            }
        }
    }

    pub fn relax(&mut self, Sets { contacts, joints, .. }: &mut Sets, nodes: &mut [Node]) {
        self.iterative.relax(&mut Parts { graph: &self.graph, nodes, contacts, joints });
    }

    /// Gives the bodies, once they have moved, the velocities that relaxing found.
    pub fn finish_substep(&mut self, rigs: &Rigs, contacts: &mut Contacts, nodes: &mut [Node]) {
        if self.graph.is_empty() {
            return;
        }
        let rigged =
            || rigs.system.plan.rig_nodes.iter().filter(|&&node| self.graph.island_of(node).is_some());
        rigged().for_each(|&node| nodes[node].solved = nodes[node].velocity);
        contacts.tracks.note_moves(nodes);
        self.iterative.finish(&self.graph, nodes, &mut contacts.tracks);
        rigged().for_each(|&node| nodes[node].discount_outside_change());
    }

    /// Takes the last impulses out of the lanes.
    pub fn finish_tick(&mut self, contacts: &mut Contacts) {
        self.graph.islands().for_each(|island| self.iterative.release(island, contacts));
    }
}

/// Solves an island and its rigs in turn while they are far from agreeing, as they are in a hard blow.
fn exchange(
    (graph, island): (&Graph, IslandIndex),
    iterative: &mut Iterative,
    rigs: &mut Rigs,
    sets: &mut Sets,
    nodes: &mut [Node],
    clock: &Clock,
) {
    for _ in 0..BLOW_ROUNDS {
        let parts = &mut Parts { graph, nodes, contacts: sets.contacts, joints: sets.joints };
        if !iterative.is_overruled(island, parts) {
            return;
        }
        solve_in_turn((graph, island), iterative, rigs, sets, nodes, clock);
    }
}

/// Iterates an island, and gives its rigs the last word.
fn solve_in_turn(
    (graph, island): (&Graph, IslandIndex),
    iterative: &mut Iterative,
    rigs: &mut Rigs,
    sets: &mut Sets,
    nodes: &mut [Node],
    clock: &Clock,
) {
    iterative.solve(island, &mut Parts { graph, nodes, contacts: sets.contacts, joints: sets.joints });
    rigs.answer_changes_to(graph.bodies(island), sets, nodes, clock);
}
