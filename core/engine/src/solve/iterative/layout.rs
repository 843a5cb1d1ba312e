//! Gives an island's contacts their iterations, their colours and their lanes.
//!
//! One iteration is enough among bodies of like mass. A body that bears many times its own weight passes a load on
//! slowly, so its contacts get more, and only they do. The island's budget caps their sum.

use alloc::vec::Vec;
use core::ops::Range;

use tautline_base::simd::lanes::WIDTH;

use super::block::Block;
use super::lane::Lane;
use super::unit::Unit;
use super::{Iterative, Parts};
use crate::solve::contact::{ContactConstraint, ContactIndex};
use crate::solve::graph::IslandIndex;
use crate::solve::make_room;
use crate::tolerances::{
    BURDEN_PER_ITERATION, ITERATIONS_PER_CONTACT, JOINT_ITERATIONS, LIGHT_BURDEN, MOST_ITERATIONS,
    SPARE_ITERATIONS, TOUCH_DISTANCE,
};
use crate::{BodyId, Fx};

/// What a body's constraints have claimed.
#[derive(Clone, Copy, Default)]
struct Claims {
    colours: u64,
    constraints: u32,
    iterations: u32,
    is_jointed: bool,
}

#[derive(Default)]
pub(super) struct Layout {
    /// By node.
    claims: Vec<Claims>,
    /// A key that sorts by colour, then with those first that push and have most iterations and points, and last has the contact's index.
    order: Vec<u64>,
    /// How much of the lists of lanes, batches and blocks the tick's islands have taken.
    used: [usize; 3],
    /// By contact, while an island is mended.
    pub has_lane: Vec<bool>,
}

const COLOUR_SHIFT: u32 = 43;

impl Layout {
    pub fn start_tick(&mut self, nodes: usize) {
        self.claims.resize(nodes, Claims::default());
        self.used = [0; 3];
    }

    /// The iterations that a contact's bodies call for.
    pub fn needed(&self, contact: &ContactConstraint) -> u32 {
        let of = |side: usize| {
            if contact.is_movable[side] { self.claims[contact.nodes[side]].iterations } else { 1 }
        };
        steadied(contact.contact.cache.iterations.into(), of(0).max(of(1)))
    }

    /// The entries of the order that fill each batch.
    fn batches(&self) -> impl Iterator<Item = &[u64]> {
        self.order
            .chunk_by(|a, b| a >> COLOUR_SHIFT == b >> COLOUR_SHIFT)
            .flat_map(|colour| colour.chunks(WIDTH))
    }

    fn count_iterations(&mut self, index: IslandIndex, parts: &mut Parts, rate: u32) {
        let contacts = || self.order.iter().map(|&key| ContactIndex(key as u32));
        for contact in contacts().map(|at| &parts.contacts[at]) {
            for (node, burden) in contact.nodes.into_iter().zip(contact.burdens(rate)) {
                let claims = &mut self.claims[node];
                (claims.constraints, claims.iterations) =
                    (claims.constraints.wrapping_add(1), claims.iterations.max(iterations_for(burden)));
            }
        }
        for &node in parts.graph.bodies(index) {
            let claims = &mut self.claims[node];
            claims.iterations = match claims {
                Claims { is_jointed: true, .. } => JOINT_ITERATIONS,
                Claims { constraints: 1, .. } => 1,
                _ => claims.iterations,
            };
        }
        let is_crowd = parts.graph.is_crowd(index);
        let needed = |contact: &ContactConstraint| {
            let is_apart = || {
                contact.contact.cache.impulses.push() == Fx::ZERO
                    && contact.patch.least_gap() > TOUCH_DISTANCE
            };
            if is_crowd && is_apart() { 1 } else { self.needed(contact) }
        };
        let (budget, mut cap) =
            (ITERATIONS_PER_CONTACT * self.order.len() as u32 + SPARE_ITERATIONS, MOST_ITERATIONS);
        while contacts().map(|at| needed(&parts.contacts[at]).min(cap)).sum::<u32>() > budget {
            cap /= 2;
        }
        for at in contacts() {
            parts.contacts[at].contact.cache.iterations = needed(&parts.contacts[at]).min(cap) as u8;
        }
    }

    fn colour(&mut self, parts: &Parts) {
        let mut overflow = u64::BITS;
        for key in &mut self.order {
            let contact = &parts.contacts[ContactIndex(*key as u32)];
            let movable =
                || (0..2).filter(|&side| contact.is_movable[side]).map(|side| contact.nodes[side].at());
            let taken = movable().fold(0, |taken, node| taken | self.claims[node].colours);
            let colour = free_colour(taken, contact.contact.bodies).unwrap_or_else(|| {
                overflow += 1;
                overflow
            });
            movable().for_each(|node| self.claims[node].colours |= 1u64.checked_shl(colour).unwrap_or(0));
            let is_idle = contact.contact.cache.impulses.push() == Fx::ZERO;
            let rank = u64::from(is_idle) << 10
                | u64::from(u8::MAX - contact.contact.cache.iterations) << 2
                | (4 - contact.patch.count) as u64;
            *key |= u64::from(colour) << COLOUR_SHIFT | rank << u32::BITS;
        }
        self.order.sort_unstable();
    }
}

fn iterations_for(burden: Fx) -> u32 {
    if burden < LIGHT_BURDEN {
        1
    } else {
        (burden.to_int() as u32 / BURDEN_PER_ITERATION).min(MOST_ITERATIONS)
    }
}

/// A contact's iterations from now on. Its stiffness follows them, so a count that went up and down would jog a stack.
fn steadied(iterations: u32, needed: u32) -> u32 {
    if (iterations / 2..=iterations).contains(&needed) { iterations } else { needed }
}

/// A colour that is not taken. The first few are tried from a place that the bodies decide: in a regular stack, the
/// first free one would solve all that lean one way before all that lean the other, which sets it rocking.
fn free_colour(taken: u64, bodies: [BodyId; 2]) -> Option<u32> {
    let [a, b] = bodies.map(|id| tautline_base::id::Id::key(id).slot);
    let first = (a.wrapping_mul(0x9e37_79b1) ^ b).wrapping_mul(0x85eb_ca6b) >> 30;
    let mut colours = (first..first + 4).map(|colour| colour % 4);
    colours
        .find(|colour| taken >> colour & 1 == 0)
        .or(Some(taken.trailing_ones()).filter(|&colour| colour < u64::BITS))
}

/// Gives an island `count` places of a list: those that it has, if they are enough. One that may grow gets some to spare.
fn take<T: Default + Clone>(
    list: &mut Vec<T>,
    used: &mut usize,
    (range, room): (&mut Range<usize>, &mut usize),
    (count, may_grow): (usize, bool),
) {
    if range.start + count > *room {
        let spare = if may_grow || *room > range.start { count / 4 } else { 0 };
        (range.start, *room) = (*used, *used + count + spare);
        *used = *room;
        if list.len() < *used {
            make_room(list, 2 * *used);
            list.resize(*used, T::default());
        }
    }
    range.end = range.start + count;
}

impl Iterative {
    pub(super) fn lay_out(&mut self, index: IslandIndex, parts: &mut Parts) {
        let (island, bearings) = (&mut self.islands[index.0 as usize], &parts.joints.bearings);
        let iterated = parts.graph.joints(index).iter().filter(|&&at| bearings[at].is_iterated);
        let places = (&mut island.blocks, &mut island.room[2]);
        take(&mut self.blocks, &mut self.layout.used[2], places, (iterated.clone().count(), false));
        for (block, &at) in self.blocks[island.blocks.clone()].iter_mut().zip(iterated) {
            Block::start(block, at, &bearings[at], parts.nodes);
        }
        self.lay_out_lanes(index, parts);
    }

    pub(super) fn lay_out_lanes(&mut self, index: IslandIndex, parts: &mut Parts) {
        let Self { layout, lanes, batches, .. } = self;
        let island = &mut self.islands[index.0 as usize];
        parts.graph.bodies(index).iter().for_each(|&node| layout.claims[node] = Claims::default());
        for node in self.blocks[island.blocks.clone()].iter().flat_map(|block| block.nodes) {
            layout.claims[node].is_jointed = true;
        }
        island.is_crowd = parts.graph.is_crowd(index);
        island.is_crash = parts.graph.is_crash(index, &parts.contacts.tracks);
        let own = parts
            .graph
            .contacts(index)
            .iter()
            .filter(|&&at| !parts.contacts[at].is_direct && !parts.contacts[at].has_ended());
        layout.order.clear();
        make_room(&mut layout.order, 2 * parts.contacts.len());
        make_room(&mut layout.has_lane, 2 * parts.contacts.len());
        layout.order.extend(own.map(|at| u64::from(at.0)));
        layout.count_iterations(index, parts, self.clock.rate);
        layout.colour(parts);

        let ([lane_room, batch_room, _], count) = (&mut island.room, layout.batches().count());
        take(
            lanes,
            &mut layout.used[0],
            (&mut island.lanes, lane_room),
            (layout.order.len(), island.is_crowd),
        );
        take(batches, &mut layout.used[1], (&mut island.batches, batch_room), (count, island.is_crowd));
        island.first_added = Some(island.batches.end);
        island.iterations = if island.blocks.is_empty() { 0 } else { JOINT_ITERATIONS };
        island.spare_iterations = ITERATIONS_PER_CONTACT
            + SPARE_ITERATIONS / (island.lanes.len() + island.blocks.len()).max(1) as u32;
        island.spare_iterations = island.spare_iterations.min(MOST_ITERATIONS);
        let (mut free, mut push) = (lanes[island.lanes.clone()].iter_mut(), Fx::ZERO);
        for (keys, number) in layout.batches().zip(island.batches.clone()) {
            let batch = &mut batches[number];
            *batch = self.blank;
            for (place, (&key, lane)) in keys.iter().zip(&mut free).enumerate() {
                let (at, give) = (ContactIndex(key as u32), self.softness[0].give);
                *lane = Lane::new(
                    (at, &mut parts.contacts[at]),
                    (number as u32, batch, place),
                    parts.nodes,
                    give,
                );
                push = push.max(parts.contacts[at].contact.cache.impulses.push());
            }
            debug_assert!(batch.shares_no_body(), "two lanes of a batch would write to one body");
            island.iterations = island.iterations.max(batch.most_iterations);
        }
        (island.is_laid_out, island.least_unit) = (true, island.least_unit.max(Unit::for_impulse(push)));
    }
}
