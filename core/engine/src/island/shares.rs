//! Divides the islands among threads. It decides no result.

use alloc::vec::Vec;

use super::{Entry, Islands};
use crate::collide::Collisions;
use crate::model::sleep::Member;
use crate::state::State;
use tautline_base::union_find::Forest;

/// About the cost of a tick, in segments of a calm rope: of a body, of a wire's segment and of an actor's particle.
const BODY_COST: u64 = 20;
const WIRE_COST: u64 = 40;
const PARTICLE_COST: u64 = 20;
/// The least gain that pays for waking a thread, in the same units.
const LEAST_GAIN: u64 = 500;

#[derive(Default)]
pub(crate) struct Shares {
    /// The islands' entries again, joined wherever one could read or write another.
    groups: Forest,
    costs: Vec<u64>,
    of_entry: Vec<usize>,
    loads: Vec<u64>,
}

impl Shares {
    /// Makes up to `most` shares, and tells how many. Unless it `is_eager`, they must pay for the copies that they need.
    pub fn divide(
        &mut self,
        islands: &Islands,
        (state, collisions): (&State, &Collisions),
        most: usize,
        is_eager: bool,
    ) -> usize {
        let cost = |entry: &Entry| islands.cost(entry, state, collisions);
        let total: u64 = islands.entries.iter().map(cost).sum();
        let copying: u64 = islands.entries.iter().map(|entry| copying_cost(entry.member, state)).sum();
        let overhead = if is_eager { 1 } else { LEAST_GAIN + copying };
        let count = most.min((total / overhead) as usize);
        if count < 2 {
            return 1;
        }
        self.group(islands, state, collisions);
        self.costs.clear();
        self.costs.resize(islands.len(), 0);
        for (at, entry) in islands.entries.iter().enumerate() {
            self.costs[self.groups.root(at)] += cost(entry);
        }
        self.loads.clear();
        self.loads.resize(count, 0);
        self.of_entry.clear();
        for at in 0..islands.len() {
            let root = self.groups.root(at);
            let lightest = || (0..count).min_by_key(|&share| self.loads[share]).unwrap_or(0);
            let share = self.of_entry.get(root).copied().unwrap_or_else(lightest);
            self.loads[share] += self.costs[at];
            self.of_entry.push(share);
        }
        let spared = total - self.loads.iter().copied().max().unwrap_or(0);
        if spared < overhead { 1 } else { self.loads.partition_point(|&load| load > 0) }
    }

    fn group(&mut self, islands: &Islands, state: &State, collisions: &Collisions) {
        self.groups.reset(islands.entries.iter().map(|entry| entry.parent));
        let mut join = |members: [Member; 2]| {
            let [a, b] = members.map(|member| islands.places.get(islands.place(member)) as usize);
            if a.max(b) < islands.len()
                && !members.iter().any(|&member| crate::island::is_fixed(member, state))
            {
                self.groups.join(a, b);
            }
        };
        state.bonds().chain(collisions.nearness.bonds.iter().copied()).for_each(|bond| join(bond.members));
        collisions.pairs_that_may_push().for_each(|pair| join(pair.map(Member::from)));
        for (rope, bounds) in collisions.nearness.wire_bounds() {
            collisions.pairs.awake_near(&bounds, |body| join([rope.into(), body.into()]));
        }
        // The pairs of one hook group are stored together.
        let mut last = None;
        for grip in state.grips() {
            let mut awake = grip.seats.iter().map(|seat| seat.member());
            let Some(member) = awake.find(|&member| islands.root(member).is_some()) else { continue };
            if let Some((_, other)) =
                last.replace((grip.id.group, member)).filter(|last| last.0 == grip.id.group)
            {
                join([member, other]);
            }
        }
    }
}

/// To copy it to another core and back takes most of what it does to solve a calm rope.
fn copying_cost(member: Member, state: &State) -> u64 {
    match member {
        Member::Body(_) => 3,
        Member::Rope(id) => u64::from(state.ropes[id].segments()) * 3 / 4,
        Member::Actor(id) => state.actors[id].positions.len() as u64,
    }
}

impl Islands {
    fn cost(&self, entry: &Entry, state: &State, collisions: &Collisions) -> u64 {
        let root = &self.entries[entry.parent as usize];
        let cost = match entry.member {
            _ if root.is_dozing || crate::island::is_fixed(entry.member, state) => 0,
            Member::Body(_) if entry.has_contact => 4 * BODY_COST,
            Member::Body(_) => BODY_COST / 4,
            Member::Rope(id) if collisions.nearness.is_wired(id) => {
                WIRE_COST * u64::from(state.ropes[id].segments())
            }
            Member::Rope(id) => state.ropes[id].segments().into(),
            Member::Actor(id) => PARTICLE_COST * state.actors[id].positions.len() as u64,
        };
        cost * u64::from((2 * root.substeps).div_ceil(state.header.settings.substep_count()))
    }

    /// Becomes a copy in which all but one share stand through the tick.
    pub fn copy_share(&mut self, whole: &Self, shares: &Shares, share: usize) {
        self.entries.clone_from(&whole.entries);
        self.places.copy_from(&whole.places);
        (self.first_rope, self.first_actor) = (whole.first_rope, whole.first_actor);
        for (entry, &own) in self.entries.iter_mut().zip(&shares.of_entry) {
            entry.is_dozing |= own != share;
        }
    }

    /// Learns what a copy has been told of unrest.
    pub fn take_unrest(&mut self, copy: &Self) {
        for (entry, copy) in self.entries.iter_mut().zip(&copy.entries) {
            entry.is_restless |= copy.is_restless;
            entry.has_moved |= copy.has_moved;
        }
    }
}
