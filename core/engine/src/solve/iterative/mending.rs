//! Fits a crowd's lanes to the contacts that have changed during a tick, where laying out all of them again would be dear.
//!
//! A contact that is found again has the same two bodies, and keeps its lane. A new one goes into a batch after all colours.

use tautline_base::simd::lanes::WIDTH;

use super::lane::Lane;
use super::unit::Unit;
use super::{Iterative, Parts};
use crate::solve::contact::{ContactConstraint, ContactIndex};
use crate::solve::graph::IslandIndex;

fn needs_lane(contact: &ContactConstraint) -> bool {
    !contact.is_direct && !contact.has_ended()
}

impl Iterative {
    /// Tells whether it could mend an island that has been released. If not, that must be laid out.
    pub(super) fn mend(&mut self, index: IslandIndex, parts: &mut Parts) -> bool {
        let island = &self.islands[index.0 as usize];
        let Some(first_added) = island.first_added.filter(|_| island.is_crowd && island.iterations > 0)
        else {
            return false;
        };
        let iterated = parts.graph.joints(index).iter().filter(|&&at| parts.joints.bearings[at].is_iterated);
        if !iterated.eq(self.blocks[island.blocks.clone()].iter().map(|block| &block.joint)) {
            return false;
        }
        let has_lane = &mut self.layout.has_lane;
        has_lane.resize(parts.contacts.len(), false);
        parts.graph.contacts(index).iter().for_each(|at| has_lane[at.0 as usize] = false);
        for slot in island.lanes.clone() {
            let lane = self.lanes[slot];
            let contact = &parts.contacts[lane.contact];
            self.layout.has_lane[lane.contact.0 as usize] = true;
            if !needs_lane(contact) {
                self.batches[lane.batch as usize].clear(lane.place());
                (self.lanes[slot].is_idle, self.lanes[slot].is_written) = (true, false);
            } else if contact.is_renewed || lane.is_idle {
                self.lanes[slot] = self.seat(index, lane.contact, [lane.batch as usize, lane.place()], parts);
            }
        }
        for &at in parts.graph.contacts(index) {
            let is_new = !self.layout.has_lane[at.0 as usize] && needs_lane(&parts.contacts[at]);
            if is_new && !self.append(index, at, first_added, parts) {
                return false;
            }
        }
        self.islands[index.0 as usize].is_laid_out = true;
        true
    }

    /// Gives a contact a lane in the first added batch that has neither of its bodies, and tells whether there is room.
    fn append(
        &mut self,
        index: IslandIndex,
        at: ContactIndex,
        first_added: usize,
        parts: &mut Parts,
    ) -> bool {
        let (island, contact) = (&mut self.islands[index.0 as usize], &parts.contacts[at]);
        let fits = |&number: &usize| {
            let batch = &self.batches[number];
            batch.count < WIDTH
                && !contact.movable_nodes().any(|node| batch.records.as_flattened().contains(&node.at()))
        };
        let (slot, number) =
            (island.lanes.end, (first_added..island.batches.end).find(fits).unwrap_or(island.batches.end));
        if slot == island.room[0] || number == island.room[1] {
            return false;
        }
        island.lanes.end += 1;
        if number == island.batches.end {
            (self.batches[number], island.batches.end) = (self.blank, number + 1);
        }
        self.lanes[slot] = self.seat(index, at, [number, self.batches[number].count], parts);
        debug_assert!(self.batches[number].shares_no_body());
        true
    }

    fn seat(
        &mut self,
        index: IslandIndex,
        at: ContactIndex,
        [number, place]: [usize; 2],
        parts: &mut Parts,
    ) -> Lane {
        let (island, contact) = (&mut self.islands[index.0 as usize], &mut parts.contacts[at]);
        contact.contact.cache.iterations = self.layout.needed(contact).clamp(1, island.iterations) as u8;
        island.least_unit = island.least_unit.max(Unit::for_impulse(contact.contact.cache.impulses.push()));
        self.batches[number].clear(place);
        Lane::new(
            (at, contact),
            (number as u32, &mut self.batches[number], place),
            parts.nodes,
            self.softness[0].give,
        )
    }
}
