//! The wires' side of solving a substep again: their sweeps, and which of them a round takes.

use alloc::vec::Vec;

use super::clusters::Item;
use super::{Part, Wires};
use crate::collide::Collisions;
use crate::collide::nearness::Nearness;
use crate::solve::bodies::Bodies;
use crate::solve::clock::Clock;
use crate::solve::make_room;
use crate::solve::node::{Node, NodeIndex, WORLD};
use crate::state::State;
use crate::tolerances::SWEEP_ROUNDS;

impl Wires {
    /// Makes room too, so that a first round does not allocate in a world that has long been warm.
    pub(in crate::solve) fn begin_rounds(&mut self, settled: &mut Vec<bool>) {
        self.clusters.reset(self.list.len(), self.first_node);
        make_room(settled, self.first_node);
        let (edges, legs, builds) = (self.edges.len(), self.legs.len(), SWEEP_ROUNDS as usize + 1);
        make_room(&mut self.edges, builds * edges);
        make_room(&mut self.legs, builds * legs);
    }

    /// Sweeps the wires along their solved motion. Gives the first new touch, if there is one and a round is left for it.
    pub(in crate::solve) fn sweep(
        &mut self,
        round: u32,
        state: &State,
        collisions: &Collisions,
        bodies: &mut Bodies,
        clock: &Clock,
    ) -> Option<usize> {
        let known = self.touches.len();
        self.sweep_ropes(state, &collisions.nearness, &bodies.nodes, clock, round < SWEEP_ROUNDS);
        self.solve_brushes(&mut bodies.nodes);
        self.sweep_bodies(state, &collisions.pairs, bodies, clock);
        if round == SWEEP_ROUNDS {
            self.stop_short(known, &mut bodies.nodes);
        }
        (self.touches.len() > known).then_some(known)
    }

    /// Joins by links, patches and ropes that may meet. The sweeps join each wire with the bodies in its way.
    pub(in crate::solve) fn join_clusters(
        &mut self,
        links: impl Iterator<Item = (Option<Part>, [NodeIndex; 2])>,
        nodes: &[Node],
        nearness: &Nearness,
    ) {
        let nodes = &nodes[..self.first_node];
        let item =
            |node: NodeIndex| nodes.get(node.at()).filter(|node| node.is_movable()).map(|_| Item::Node(node));
        for (part, ends) in links {
            let wire = part.map(|part| Item::Wire(self.point(self.point_of(part)).wire));
            let mut items = wire.into_iter().chain(ends.into_iter().filter_map(item));
            if let Some(first) = items.next() {
                items.for_each(|other| self.clusters.join(first, other));
            }
        }
        for pair in nearness.meetings() {
            if let [Ok(a), Ok(b)] = pair.map(|id| self.list.binary_search_by_key(&id, |wire| wire.id)) {
                self.clusters.join(Item::Wire(a as u32), Item::Wire(b as u32));
            }
        }
    }

    /// Settles every cluster that has none of the touches from `known` on.
    pub(in crate::solve) fn settle_all_but(&mut self, known: usize, settled: &mut Vec<bool>) {
        let touched = self.touches[known..].iter().map(|touch| self.points[touch.point as usize].wire);
        self.clusters.mark(touched.map(Item::Wire));
        for (wire, index) in self.list.iter_mut().zip(0..) {
            wire.is_settled = !self.clusters.is_marked(Item::Wire(index));
        }
        settled.clear();
        settled.extend(
            WORLD.onwards().take(self.first_node).map(|node| !self.clusters.is_marked(Item::Node(node))),
        );
    }

    pub(in crate::solve) fn end_rounds(&mut self, settled: &mut Vec<bool>) {
        settled.clear();
        self.list.iter_mut().for_each(|wire| wire.is_settled = false);
    }
}
