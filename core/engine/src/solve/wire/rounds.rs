//! Solves a substep again for what its wires would run into.
//!
//! Each round takes only the clusters that have a new touch. The others are **settled**: they keep their nodes, edges
//! and brushes, and their rows wait on a shelf. So a rope costs the same, and moves the same, however many others there are.

use alloc::vec::Vec;

use super::clusters::Item;
use crate::collide::broad_phase::Pairs;
use crate::collide::nearness::Nearness;
use crate::solve::direct::Row;
use crate::solve::rig::Owner;
use crate::solve::{Solver, make_room};
use crate::state::State;
use crate::tolerances::SWEEP_ROUNDS;

/// The solved rows of links that have left the plan.
#[derive(Default)]
pub(super) struct Shelf {
    /// With where each one's rows start. A link that is here twice was solved again.
    owners: Vec<(Owner, usize)>,
    rows: Vec<Row>,
}

impl Solver {
    /// Sweeps the wires along their solved motion, and solves again with what they would run into.
    pub(in crate::solve) fn meet_obstacles(&mut self, state: &State, pairs: &Pairs, nearness: &Nearness) {
        self.begin_rounds();
        for round in 0..=SWEEP_ROUNDS {
            let known = self.wires.touches.len();
            self.wires.sweep_ropes(state, nearness, &self.nodes, &self.clock, round < SWEEP_ROUNDS);
            self.wires.solve_brushes(&mut self.nodes);
            self.sweep_bodies(state, pairs);
            if self.wires.touches.len() == known {
                break;
            }
            if round == SWEEP_ROUNDS {
                self.wires.stop_short(known, &mut self.nodes);
                break;
            }
            if round == 0 {
                self.join_clusters(nearness);
            }
            self.settle_all_but(known);
            self.shelve(|solver, owner, nodes| solver.is_left_out(owner, nodes));
            self.solve_unsettled(state);
        }
        self.end_rounds(state);
    }

    /// Whether this round leaves out a link or a patch on these nodes.
    #[inline]
    pub(in crate::solve) fn are_settled(settled: &[bool], nodes: [u32; 2]) -> bool {
        !settled.is_empty() && nodes.iter().all(|&node| settled.get(node as usize) != Some(&false))
    }

    pub(in crate::solve) fn is_left_out(&self, owner: Owner, nodes: [u32; 2]) -> bool {
        match owner {
            _ if self.settled.is_empty() => false,
            Owner::Wire(part) => self.wires.wire_of(self.wires.point_of(part)).is_settled,
            _ => Self::are_settled(&self.settled, nodes),
        }
    }

    /// Makes room too, so that a first round does not allocate in a world that has long been warm.
    fn begin_rounds(&mut self) {
        let wires = &mut self.wires;
        wires.clusters.reset(wires.list.len(), wires.first_node);
        make_room(&mut self.settled, wires.first_node);
        make_room(&mut wires.shelf.owners, 2 * self.links.len());
        make_room(&mut wires.shelf.rows, 2 * self.system.row_count());
        let (edges, legs, builds) = (wires.edges.len(), wires.legs.len(), SWEEP_ROUNDS as usize + 1);
        make_room(&mut wires.edges, builds * edges);
        make_room(&mut wires.legs, builds * legs);
    }

    /// Joins by links, patches and ropes that may meet. The sweeps join each wire with the bodies in its way.
    fn join_clusters(&mut self, nearness: &Nearness) {
        let (nodes, wires) = (&self.nodes[..self.wires.first_node], &mut self.wires);
        let item =
            |node: u32| nodes.get(node as usize).filter(|node| node.is_movable()).map(|_| Item::Node(node));
        for (link, &owner) in self.links.iter().zip(&self.owners) {
            let wire = match owner {
                Owner::Wire(part) => Some(Item::Wire(wires.point(wires.point_of(part)).wire)),
                _ => None,
            };
            let mut items = wire.into_iter().chain(link.nodes.into_iter().filter_map(item));
            if let Some(first) = items.next() {
                items.for_each(|other| wires.clusters.join(first, other));
            }
        }
        for patch in &self.patches {
            if let [Some(a), Some(b)] = patch.nodes.map(item) {
                wires.clusters.join(a, b);
            }
        }
        for pair in nearness.meetings() {
            if let [Ok(a), Ok(b)] = pair.map(|id| wires.list.binary_search_by_key(&id, |wire| wire.id)) {
                wires.clusters.join(Item::Wire(a as u32), Item::Wire(b as u32));
            }
        }
    }

    /// Settles every cluster that has none of the touches from `known` on.
    fn settle_all_but(&mut self, known: usize) {
        let wires = &mut self.wires;
        let touched = wires.touches[known..].iter().map(|touch| wires.points[touch.point as usize].wire);
        wires.clusters.mark(touched.map(Item::Wire));
        for (wire, index) in wires.list.iter_mut().zip(0..) {
            wire.is_settled = !wires.clusters.is_marked(Item::Wire(index));
        }
        self.settled.clear();
        self.settled
            .extend((0..wires.first_node as u32).map(|node| !wires.clusters.is_marked(Item::Node(node))));
    }

    fn solve_unsettled(&mut self, state: &State) {
        for (node, _) in self.nodes.iter_mut().zip(&self.settled).filter(|&(_, &is_settled)| !is_settled) {
            node.take_outside_change();
        }
        self.rebuild_wires(state);
        self.rearrange(state);
        self.aim_wires(state);
        self.solve_rigs(&state.ropes);
        self.solve_contacts();
    }

    fn shelve(&mut self, leaves: impl Fn(&Self, Owner, [u32; 2]) -> bool) {
        for (link, &owner) in (0..).zip(&self.owners) {
            if leaves(self, owner, self.links[link as usize].nodes) {
                let shelf = &mut self.wires.shelf;
                shelf.owners.push((owner, shelf.rows.len()));
                shelf.rows.extend_from_slice(self.system.rows(link));
            }
        }
    }

    /// Puts every link in the plan again, with the rows that it was last solved with.
    fn end_rounds(&mut self, state: &State) {
        self.settled.clear();
        self.wires.list.iter_mut().for_each(|wire| wire.is_settled = false);
        if self.wires.shelf.owners.is_empty() {
            return;
        }
        self.shelve(|_, _, _| true);
        self.rearrange(state);
        let Shelf { owners, rows } = &mut self.wires.shelf;
        owners.sort_unstable();
        for (link, &owner) in (0..).zip(&self.owners) {
            let (_, first) = owners[owners.partition_point(|&(other, _)| other <= owner) - 1];
            let own = self.system.rows(link);
            own.copy_from_slice(&rows[first..first + own.len()]);
        }
        owners.clear();
        rows.clear();
    }
}
