//! Solves piles: islands that hold nothing but bodies and their contacts with each other and with what stands still.
//!
//! The rules are those of any contact, but in 32-bit lanes, and a body that turns gently is moved once for the
//! whole tick. Patches get colours such that no two of one colour share a body, and are solved in the order of
//! those, so the width of the lanes decides nothing.
//!
//! A pile writes nothing until its tick is done. If it bounces, or a value leaves the lanes' range, it **spills**:
//! its result is dropped, and the usual solver takes that island through the tick.

mod batch;
mod berth;
mod block;

use alloc::vec::Vec;

use batch::{Batch, MOST_PUSH, speed};
use berth::Berth;
use block::{AT_REST, Block};
use tautline_base::dispatch;
use tautline_base::id::Id;
use tautline_base::simd::Level;
use tautline_base::simd::lanes::{Lanes, Record, WIDTH};
use tautline_base::sort::sort_by_unique_key;

use super::clock::Clock;
use super::contacts::{NOMINAL_GRAVITY, rounds_for, steadied};
use super::motion::Mover;
use super::node::Node;
use super::tunnelling::may_have_tunnelled;
use crate::collide::found::Found;
use crate::island::Islands;
use crate::state::State;
use crate::store::Store;
use crate::store::by_slot::BySlot;
use crate::tolerances::{CONTACT_MARGIN, TOUCH_DISTANCE};
use crate::{Body, BodyId, Fx, Pose};

#[derive(Default)]
pub(super) struct Piles {
    pub simd: Level,
    clock: Clock,
    /// One for all that stands still, then one for each body.
    blocks: Vec<Block>,
    /// One for each block, and then more up to a power of two.
    records: Vec<Record>,
    /// For each block that moves, where it ends the tick.
    poses: Vec<Pose>,
    /// For each slot of the bodies, its block.
    body_blocks: BySlot<0>,
    spinners: Vec<(Mover, Node)>,
    berths: Vec<Berth>,
    /// The berths by colour, and within that those with most rounds first: a key, and the berth's index.
    order: Vec<(u32, u32)>,
    batches: Vec<Batch>,
}

impl Piles {
    /// Takes the piles through the tick, and writes their contacts. Those that spill are piles no longer.
    pub fn solve(&mut self, state: &State, islands: &mut Islands, found: &mut [Found]) {
        self.clock = Clock::new(&state.header.settings, state.header.settings.substep_count());
        self.blocks.clear();
        self.make_room(islands.in_contact(), found.len());
        if !islands.has_piles() {
            return;
        }
        self.list_blocks(state, islands);
        self.note_spills(islands);
        self.list_berths(islands, found);
        self.fill_batches(state, islands, found);
        dispatch!(self.simd, backend => take_substeps(backend.lanes(), self, &state.bodies));
        self.find_spills(state, islands);
        self.note_spills(islands);
        for berth in &self.berths {
            let [a, b] = berth.blocks.map(|block| &self.blocks[block as usize]);
            if a.is_piled || b.is_piled {
                let found = &mut found[berth.found as usize];
                let center = match berth.blocks[0] {
                    0 => state.bodies[found.contact.bodies[0]].pose.position,
                    _ => a.center,
                };
                let batch = &self.batches[berth.batch as usize];
                berth.outcome(batch, center, a.drift + b.drift, &self.clock).store(found, &self.clock);
            }
        }
    }

    /// Writes the bodies, once the other solvers have no more use for where they began.
    pub fn store(&self, state: &mut State, islands: &Islands) {
        for ((block, &record), &pose) in self.blocks.iter().zip(&self.records).skip(1).zip(&self.poses) {
            if let Some(id) = block.id.filter(|&id| islands.is_pile(id)) {
                block.store(record, pose, &mut state.bodies[id]);
            }
        }
    }

    pub fn has_any(&self) -> bool {
        !self.blocks.is_empty()
    }

    /// Sizes the buffers for all that touches, so that an island's first tick as a pile does not allocate.
    fn make_room(&mut self, bodies: usize, contacts: usize) {
        crate::solve::make_room(&mut self.blocks, bodies + 1);
        crate::solve::make_room(&mut self.records, (bodies + 1).next_power_of_two());
        crate::solve::make_room(&mut self.poses, bodies);
        crate::solve::make_room(&mut self.spinners, bodies);
        crate::solve::make_room(&mut self.berths, contacts);
        crate::solve::make_room(&mut self.order, contacts);
        crate::solve::make_room(&mut self.batches, contacts.min(contacts / WIDTH + u64::BITS as usize));
    }

    fn list_blocks(&mut self, state: &State, islands: &mut Islands) {
        self.blocks.push(Block::default());
        self.records.clear();
        self.records.push(AT_REST);
        self.spinners.clear();
        self.body_blocks.reset(state.bodies.slot_count() as usize);
        for at in 0..islands.len() {
            let Some(id) = islands.piled_body(at) else { continue };
            match Block::new(id, &state.bodies[id], state.header.settings.gravity, &self.clock) {
                Some((block, record)) => {
                    self.body_blocks.set(id.key().slot as usize, self.blocks.len() as u32);
                    self.blocks.push(block);
                    self.records.push(record);
                }
                None => islands.spill(id),
            }
        }
        self.records.resize(self.records.len().next_power_of_two(), AT_REST);
    }

    fn note_spills(&mut self, islands: &Islands) {
        for block in &mut self.blocks {
            block.is_piled = block.id.is_some_and(|id| islands.is_pile(id));
        }
    }

    /// Gives each contact its rounds and its colour.
    fn list_berths(&mut self, islands: &mut Islands, found: &[Found]) {
        self.berths.clear();
        self.order.clear();
        let per_push = Fx::ONE.times(self.clock.rate).over(NOMINAL_GRAVITY);
        for (index, Found { contact, .. }) in (0..).zip(found).filter(|(_, found)| !found.contact.is_sensor) {
            let places = contact.bodies.map(|id| self.body_blocks.get(id.key().slot as usize));
            let moving = &self.blocks[places[0].max(places[1]) as usize];
            let Some(body) = moving.id.filter(|_| moving.is_piled) else { continue };
            let taken = self.blocks[places[0] as usize].colours | self.blocks[places[1] as usize].colours;
            let colour = free_colour(taken, contact.bodies);
            let Some(mut berth) = Berth::new(index, places, &self.blocks).filter(|_| colour < u64::BITS)
            else {
                islands.spill(body);
                continue;
            };
            let borne =
                contact.cache.pushes.into_iter().map(|push| push.max(Fx::ZERO)).sum::<Fx>() * per_push;
            for side in (0..2).filter(|&side| places[side] != 0) {
                let (block, other) = (&mut self.blocks[places[side] as usize], berth.shares[1 - side]);
                let outweighed =
                    if other == Fx::ZERO || other == Fx::ONE { Fx::ONE } else { other.positive_recip() };
                block.rounds = block.rounds.max(rounds_for((borne * berth.shares[side]).max(outweighed)));
                block.colours |= 1 << colour;
            }
            berth.rounds = contact.cache.rounds.into();
            self.order.push((colour, self.berths.len() as u32));
            self.berths.push(berth);
        }
        for (berth, (key, _)) in self.berths.iter_mut().zip(&mut self.order) {
            let [a, b] = berth.blocks.map(|block| self.blocks[block as usize].rounds);
            berth.rounds = steadied(berth.rounds, a.max(b));
            *key = *key << u8::BITS | (u32::from(u8::MAX) - berth.rounds);
        }
        // One word compares quicker than a pair.
        sort_by_unique_key(&mut self.order, |&(key, berth)| u64::from(key) << 32 | u64::from(berth));
    }

    fn fill_batches(&mut self, state: &State, islands: &mut Islands, found: &[Found]) {
        self.batches.clear();
        self.batches.resize_with(groups(&self.order).count(), Batch::default);
        for ((group, batch), index) in groups(&self.order).zip(&mut self.batches).zip(0..) {
            batch.count = group.len();
            for (&(_, berth), place) in group.iter().zip(0..) {
                let berth = &mut self.berths[berth as usize];
                (berth.batch, berth.place) = (index, place);
            }
        }
        // In the order of the contacts, which are the most to read from memory.
        for berth in &mut self.berths {
            let (found, batch) = (&found[berth.found as usize], &mut self.batches[berth.batch as usize]);
            let bodies = found.contact.bodies.map(|id| &state.bodies[id]);
            let taken = dispatch!(self.simd, _backend, divider => {
                berth.take(divider, batch, found, bodies, &self.blocks, &self.clock)
            });
            if taken.is_none() {
                islands.spill(found.contact.bodies[usize::from(berth.blocks[0] == 0)]);
            }
        }
    }

    fn find_spills(&mut self, state: &State, islands: &mut Islands) {
        self.poses.clear();
        for (id, block) in self.blocks.iter_mut().filter_map(|block| Some((block.id?, block))) {
            let body = &state.bodies[id];
            let pose = block.finish(body, &self.spinners, &self.clock);
            // Only the usual solver finds contacts again within a long tick.
            let is_stale = self.clock.leg() < self.clock.substeps && block.drift > CONTACT_MARGIN;
            if block.is_wild || is_stale || may_have_tunnelled(body, &pose, &state.header.settings) {
                islands.spill(id);
            }
            self.poses.push(pose);
        }
        for berth in &self.berths {
            let (batch, place) = (&self.batches[berth.batch as usize], berth.place());
            if batch.greatest_push.0[place] >= MOST_PUSH || berth.is_bouncy && batch.was_fast.0[place] != 0 {
                islands.spill(self.body_of(berth));
            }
        }
    }

    /// One of a berth's bodies that moves.
    fn body_of(&self, berth: &Berth) -> BodyId {
        self.blocks[berth.blocks[0].max(berth.blocks[1]) as usize].id.expect("a berth has a body that moves")
    }
}

/// A colour that is not taken, or 64. The first few are tried from a place that the bodies decide: in a regular stack,
/// the first free one would solve all that lean one way before all that lean the other, which sets it rocking.
fn free_colour(taken: u64, bodies: [BodyId; 2]) -> u32 {
    let [a, b] = bodies.map(|id| id.key().slot);
    let first = (a.wrapping_mul(0x9e37_79b1) ^ b).wrapping_mul(0x85eb_ca6b) >> 30;
    let mut colours = (first..first + 4).map(|colour| colour % 4);
    colours.find(|colour| taken >> colour & 1 == 0).unwrap_or(taken.trailing_ones())
}

/// The entries of the order that fill each batch.
fn groups(order: &[(u32, u32)]) -> impl Iterator<Item = &[(u32, u32)]> {
    order.chunk_by(|a, b| a.0 >> u8::BITS == b.0 >> u8::BITS).flat_map(|colour| colour.chunks(WIDTH))
}

/// Runs a method of [`Batch`] on the batches that take part in a round. One that applies impulses goes `by_shares`.
macro_rules! each_batch {
    ($piles:ident, $lanes:ident, $round:expr, by_shares $method:ident($($argument:expr),*)) => {
        for batch in $piles.batches.iter_mut().filter(|batch| batch.most_rounds > $round) {
            if batch.is_uneven {
                $lanes.cover(batch.count, #[inline(always)] |lanes| batch.$method::<L, true>(lanes, $($argument),*));
            } else {
                $lanes.cover(batch.count, #[inline(always)] |lanes| batch.$method::<L, false>(lanes, $($argument),*));
            }
        }
    };
    ($piles:ident, $lanes:ident, $round:expr, $method:ident($($argument:expr),*)) => {
        for batch in &mut $piles.batches {
            if batch.most_rounds > $round {
                $lanes.cover(batch.count, #[inline(always)] |lanes| batch.$method(lanes, $($argument),*));
            }
        }
    };
}

/// The solver's loop over a tick's substeps.
#[inline(always)]
fn take_substeps<L: Lanes>(lanes: L, piles: &mut Piles, bodies: &Store<Body>) {
    let rounds = piles.batches.iter().map(|batch| batch.most_rounds).max().unwrap_or(0);
    let touch = speed(TOUCH_DISTANCE.times(piles.clock.rate));
    for _ in 0..piles.clock.substeps {
        each_batch!(piles, lanes, 0, watch(&piles.records));
        for (block, record) in piles.blocks.iter().zip(&mut piles.records) {
            block.accelerate(record);
        }
        each_batch!(piles, lanes, 0, by_shares warm_start(&mut piles.records));
        for round in 0..rounds {
            each_batch!(piles, lanes, round, by_shares solve(&mut piles.records, round));
        }
        each_batch!(piles, lanes, 0, advance(&piles.records));
        for (block, record) in piles.blocks.iter_mut().zip(&mut piles.records) {
            if let Some(id) = block.id.filter(|_| block.advance(record)) {
                block.spin(record, &bodies[id], &mut piles.spinners, &piles.clock);
            }
        }
        for round in 0..rounds {
            each_batch!(piles, lanes, round, by_shares relax(&mut piles.records, round, touch));
        }
        each_batch!(piles, lanes, 0, finish());
        for (block, record) in piles.blocks.iter_mut().zip(&mut piles.records) {
            block.check(record);
        }
    }
}
