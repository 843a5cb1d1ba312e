//! Solves contacts and light mechanisms by projected Gauss-Seidel, in the manner of Catto's soft step (Box2D 3).
//!
//! Each substep warm-starts, solves softly, moves, and then relaxes. An island has its own batches, unit and budget,
//! so none affects another. Its contacts are coloured such that no two of one colour share a body, and are solved in
//! the order of those colours, so the width of the lanes decides nothing.

mod block;
mod chains;
mod factors;
mod kernel;
mod lane;
mod layout;
mod mending;
mod records;
mod unit;

use alloc::vec::Vec;
use core::ops::Range;

use block::Block;
use kernel::{Batch, MOST_GAP, MOST_PUSH, Stage, Tolerances};
use lane::{Context, Lane};
use layout::Layout;
use records::Records;
use tautline_base::simd::Level;
use tautline_base::simd::divider::Divider;
use tautline_base::simd::lanes::{Lanes, Record};
use tautline_base::{dispatch, dispatch_lanes};
use unit::{Unit, factor};

use super::clock::Clock;
use super::contact::{Contacts, Tracks};
use super::graph::{Graph, IslandIndex};
use super::joint::Joints;
use super::node::{Node, NodeIndex};
use super::softness::Softness;
use crate::Fx;
use crate::tolerances::{
    BOUNCE_ITERATIONS, CONTACT_RECOVERY_SPEED, CONTACT_SPRING, IMPACT_SPEED, IMPACT_SWEEPS, JOINT_ITERATIONS,
    JOINT_MISS, JOINT_SPRING, MANIFOLD_LEEWAY, MOST_JOINT_MISS, SWEEPS, TOUCH_DISTANCE,
};

/// One island's part of the lists, and how it is solved.
#[derive(Clone, Default)]
struct Island {
    /// Whether its lanes hold its contacts' impulses.
    is_laid_out: bool,
    is_crowd: bool,
    is_crash: bool,
    /// Whether it has been solved in this substep.
    is_solved: bool,
    /// The first of its batches that have been added since its contacts were coloured. None if they never were.
    first_added: Option<usize>,
    lanes: Range<usize>,
    batches: Range<usize>,
    blocks: Range<usize>,
    /// Where the places end that it may fill in those three lists.
    room: [usize; 3],
    iterations: u32,
    /// How many more of all its constraints its budget allows.
    spare_iterations: u32,
    unit: Unit,
    /// The unit that its impulses call for.
    least_unit: Unit,
    has_rebounds: bool,
}

impl Island {
    /// How fast a joint may come apart, for its softness and again for want of iterations. A small island can afford more of those.
    fn joint_play(&self) -> Fx {
        JOINT_MISS.times((self.lanes.len() + self.blocks.len()) as u32).min(MOST_JOINT_MISS)
    }
}

#[derive(Default)]
pub(super) struct Iterative {
    pub simd: Level,
    clock: Clock,
    /// Whether this substep has rigs. Nothing else but rolling resistance changes a body's velocity while its record holds that.
    has_rigs: bool,
    /// Of contacts, and of joints.
    softness: [Softness; 2],
    islands: Vec<Island>,
    records: Records,
    lanes: Vec<Lane>,
    batches: Vec<Batch>,
    /// To copy from, which is quicker than to build one.
    blank: Batch,
    blocks: Vec<Block>,
    layout: Layout,
    chains: chains::Chains,
}

/// What the iterations work on.
pub(super) struct Parts<'a> {
    pub graph: &'a Graph,
    pub nodes: &'a mut [Node],
    pub contacts: &'a mut Contacts,
    pub joints: &'a mut Joints,
}

impl Iterative {
    pub fn start_tick(&mut self, graph: &Graph, nodes: &[Node], bodies: usize, clock: &Clock) {
        self.islands.clear();
        if graph.is_empty() {
            return;
        }
        if self.clock != *clock {
            (self.clock, self.softness) =
                (*clock, [CONTACT_SPRING, JOINT_SPRING].map(|spring| Softness::new(spring, clock)));
        }
        self.islands.resize(graph.islands().len(), Island::default());
        self.layout.start_tick(bodies + 1);
        self.records.reset(bodies + 1);
        for &node in graph.islands().flat_map(|island| graph.bodies(island)) {
            self.records.entries[node].orient(&nodes[node]);
        }
    }

    /// Gives an island's contacts their impulses back, before they change.
    pub fn release(&mut self, index: IslandIndex, contacts: &mut Contacts) {
        let island = &mut self.islands[index.0 as usize];
        if core::mem::take(&mut island.is_laid_out) {
            for lane in &self.lanes[island.lanes.clone()] {
                lane.read(&mut self.batches[lane.batch as usize], &mut contacts[lane.contact], island.unit);
            }
        }
    }

    /// Writes a substep's rows and applies the last one's impulses, as forces that the rigs then work against.
    pub fn warm_start(&mut self, parts: &mut Parts, rigged: &[NodeIndex], substep: u32) {
        self.has_rigs = !rigged.is_empty();
        for index in parts.graph.islands() {
            if !self.islands[index.0 as usize].is_laid_out && !self.mend(index, parts) {
                self.lay_out(index, parts);
            }
            let island = &mut self.islands[index.0 as usize];
            if island.iterations == 0 {
                continue;
            }
            if substep > 0 && substep.is_multiple_of(self.clock.leg()) {
                parts
                    .graph
                    .bodies(index)
                    .iter()
                    .for_each(|&at| self.records.entries[at].orient(&parts.nodes[at]));
            }
            island.is_solved = false;
            let was = island.unit;
            island.unit =
                self.records.load(parts.graph.bodies(index), parts.nodes, was.max(island.least_unit));
            let bits = dispatch!(self.simd, backend, divider => self.begin_lanes((backend.lanes(), divider), index, parts, was, substep));
            self.make_room_for(bits, index, parts);
            let island = &self.islands[index.0 as usize];
            for block in &mut self.blocks[island.blocks.clone()] {
                block.warm_start(parts.joints, &mut self.records, island.unit, self.softness[1], &self.clock);
            }
            let (batches, records) = (&mut self.batches[island.batches.clone()], &mut self.records.list);
            dispatch_lanes!(self.simd, lanes => warm_start(lanes, batches, records));
        }
        for &node in rigged {
            if let Some(island) = self.active_island_of(node, parts.graph) {
                let (unit, own) = (island.unit, &mut parts.nodes[node]);
                self.records.push(node, own, unit);
                own.free = own.velocity;
            }
        }
    }

    fn active_island_of(&self, node: NodeIndex, graph: &Graph) -> Option<&Island> {
        graph
            .island_of(node)
            .map(|index| &self.islands[index.0 as usize])
            .filter(|island| island.iterations > 0)
    }

    /// Writes the lanes whose rows have changed, and gives the bits of their biases. They `had` a unit before.
    #[inline(always)]
    fn begin_lanes(
        &mut self,
        (lanes, divider): (impl Lanes, impl Divider),
        index: IslandIndex,
        parts: &mut Parts,
        had: Unit,
        substep: u32,
    ) -> u64 {
        let (island, mut bits) = (&mut self.islands[index.0 as usize], 0);
        let context =
            Context { nodes: parts.nodes, records: &self.records, unit: island.unit, clock: &self.clock };
        island.has_rebounds = false;
        let lead = self.clock.lengths(self.clock.left_of_leg(substep) - 1).half();
        let may_keep = had == island.unit && !substep.is_multiple_of(self.clock.leg());
        for batch in self.batches[island.batches.clone()].iter_mut().filter(|_| substep > 0) {
            lanes.cover(
                batch.count,
                #[inline(always)]
                |lanes| batch.begin(lanes),
            );
        }
        for lane in self.lanes[island.lanes.clone()].iter_mut().filter(|lane| !lane.is_idle) {
            let (contact, tracks) = parts.contacts.with_tracks(lane.contact);
            let is_fast = tracks.is_fast(lane.nodes[0]) || tracks.is_fast(lane.nodes[1]);
            let batch = &mut self.batches[lane.batch as usize];
            let is_due =
                || lane.is_near(batch) || tracks.is_jolted(lane.nodes[0]) || tracks.is_jolted(lane.nodes[1]);
            if may_keep && !lane.is_fleeting(batch) && !((is_fast || lane.is_fast) && is_due()) {
                continue;
            }
            lane.read(batch, contact, had);
            if substep > 0 || tracks.is_shifted(lane.nodes[0]) || tracks.is_shifted(lane.nodes[1]) {
                contact.follow(parts.nodes, tracks);
            }
            contact.begin_substep(parts.nodes, |node| node.start, &self.clock);
            island.has_rebounds |= contact.is_impact && contact.restitution > Fx::ZERO;
            let now = (contact.patch.normal, contact.patch.levers);
            let frame = if is_fast { now } else { contact.ahead(parts.nodes, tracks, lead) };
            lane.is_fast = is_fast;
            bits |= lane.write(divider, batch, (contact, frame), &context);
        }
        bits
    }

    /// Raises an island's unit if speeds with these bits need that.
    fn make_room_for(&mut self, bits: u64, index: IslandIndex, parts: &mut Parts) {
        let island = &mut self.islands[index.0 as usize];
        if Unit::holding(bits >> 1) > island.unit {
            island.least_unit = Unit::holding(bits);
            self.release(index, parts.contacts);
            self.lay_out_again(index, parts);
        }
    }

    /// Lays out an island that was released in the middle of a substep, and goes on from the impulses so far.
    pub fn lay_out_again(&mut self, index: IslandIndex, parts: &mut Parts) {
        let (bodies, island) = (parts.graph.bodies(index), &self.islands[index.0 as usize]);
        if island.iterations > 0 {
            bodies.iter().for_each(|&node| self.records.push(node, &mut parts.nodes[node], island.unit));
        }
        if !self.mend(index, parts) {
            self.lay_out_lanes(index, parts);
        }
        let island = &mut self.islands[index.0 as usize];
        let had = island.unit;
        island.unit = self.records.load(bodies, parts.nodes, had.max(island.least_unit));
        self.blocks[island.blocks.clone()].iter_mut().for_each(|block| block.follow_unit(island.unit));
        let context =
            Context { nodes: parts.nodes, records: &self.records, unit: island.unit, clock: &self.clock };
        let is_due = |lane: &&mut Lane| !lane.is_idle && (!lane.is_written || had != island.unit);
        for lane in self.lanes[island.lanes.clone()].iter_mut().filter(is_due) {
            let (contact, tracks) = parts.contacts.with_tracks(lane.contact);
            contact.follow(parts.nodes, tracks);
            island.has_rebounds |= contact.is_impact && contact.restitution > Fx::ZERO;
            lane.write(
                tautline_base::simd::divider::Hardware,
                &mut self.batches[lane.batch as usize],
                (contact, (contact.patch.normal, contact.patch.levers)),
                &context,
            );
            lane.is_fast = true;
        }
    }

    /// Whether its rigs have undone so much of an island's answer that a body could pass a contact.
    pub fn is_overruled(&mut self, index: IslandIndex, parts: &mut Parts) -> bool {
        self.islands[index.0 as usize].iterations > 0
            && self.pull(index, parts) > MANIFOLD_LEEWAY.times(self.clock.rate).to_bits() as u64
    }

    /// Takes on what rigs and ropes have done to an island's bodies, and gives the bits of that.
    fn pull(&mut self, index: IslandIndex, parts: &mut Parts) -> u64 {
        if !self.has_rigs && !parts.contacts.has_rolling {
            return 0;
        }
        let unit = self.islands[index.0 as usize].unit;
        let pull = |bits, &node: &NodeIndex| bits | self.records.pull(node, &parts.nodes[node], unit);
        let bits = parts.graph.bodies(index).iter().fold(0, pull);
        self.make_room_for(bits, index, parts);
        bits
    }

    /// Solves an island for the velocities that move it through the substep.
    pub fn solve(&mut self, index: IslandIndex, parts: &mut Parts) {
        if self.islands[index.0 as usize].iterations == 0 {
            return;
        }
        self.pull(index, parts);
        let island = &mut self.islands[index.0 as usize];
        // What has changed since is in one corner of a crowd, and does not earn all of it its iterations again.
        let is_repeat = core::mem::replace(&mut island.is_solved, true) && island.is_crash;
        let iterations = if is_repeat { 1 } else { island.iterations };
        let Island { spare_iterations, unit, .. } = *island;
        let mut miss = Fx::ZERO;
        for iteration in 0..iterations {
            miss = self.iterate(index, Stage::Solve, iteration).unwrap_or(miss);
        }
        // An impact runs through a mechanism by one joint in each iteration, and through a light part more slowly still.
        let most = self.islands[index.0 as usize].joint_play();
        for spare in 0..spare_iterations {
            if miss <= most && spare != 1 {
                break;
            }
            if spare % 4 == 1 {
                self.reckon_arcs(index, parts);
            }
            miss = self.iterate(index, Stage::Solve, 0).unwrap_or_default();
        }
        for &node in parts.graph.bodies(index) {
            self.records.push(node, &mut parts.nodes[node], unit);
        }
    }

    /// Gives an island's joints the arcs of the spins that an impact has brought about.
    fn reckon_arcs(&mut self, index: IslandIndex, parts: &mut Parts) {
        let island = &self.islands[index.0 as usize];
        for block in &mut self.blocks[island.blocks.clone()] {
            block.nodes.into_iter().for_each(|at| self.records.push(at, &mut parts.nodes[at], island.unit));
            block.reckon_arcs(parts.joints, parts.nodes, &self.clock);
        }
    }

    /// Solves for the velocities that the substep ends with. [`finish`](Self::finish) gives them to the bodies.
    pub fn relax(&mut self, parts: &mut Parts) {
        for index in parts.graph.islands() {
            if self.islands[index.0 as usize].iterations == 0 {
                continue;
            }
            self.pull(index, parts);
            let island = self.islands[index.0 as usize].clone();
            let tolerances = self.tolerances(island.unit, island.is_crash);
            let (batches, records) = (&mut self.batches[island.batches.clone()], &self.records.list);
            dispatch_lanes!(self.simd, lanes => advance(lanes, batches, records, &tolerances));
            self.iterate(index, Stage::Relax, 0);
            if island.has_rebounds {
                let is_alone = island.lanes.len() + island.blocks.len() == 1;
                (0..if is_alone { 1 } else { BOUNCE_ITERATIONS })
                    .for_each(|_| _ = self.iterate(index, Stage::Bounce, 0));
                self.iterate(index, Stage::Rub, 0);
            }
            let push = self.batches[island.batches].iter_mut().map(Batch::finish).max().unwrap_or(0);
            if push >= MOST_PUSH / 2 {
                self.islands[index.0 as usize].least_unit = Unit::for_impulse(island.unit.speed(push.into()));
            }
            self.blocks[island.blocks].iter().for_each(|block| block.finish(parts.joints, &self.clock));
        }
    }

    /// Gives the bodies, which have moved since, what relaxing has done to them.
    pub fn finish(&mut self, graph: &Graph, nodes: &mut [Node], tracks: &mut Tracks) {
        for (index, island) in graph.islands().zip(&self.islands) {
            for &at in graph.bodies(index) {
                let node = &mut nodes[at];
                let was = node.velocity;
                match (island.iterations > 0, tracks.is_fast(at)) {
                    (true, true) => self.records.push_turned(at, node, island.unit),
                    (true, false) => self.records.push(at, node, island.unit),
                    (false, true) => self.records.entries[at].orient(node),
                    (false, false) => {}
                }
                tracks.note_change(at, node, &was);
            }
        }
    }

    /// One iteration of the constraints that take so many. Gives the joints' worst miss, if they are among them.
    fn iterate(&mut self, index: IslandIndex, stage: Stage, iteration: u32) -> Option<Fx> {
        let island = &self.islands[index.0 as usize];
        let play = island.unit.long_word(island.joint_play(), 0);
        let blocks = self.blocks[island.blocks.clone()].iter_mut().filter(|_| iteration < JOINT_ITERATIONS);
        let miss = blocks.map(|block| block.solve(&mut self.records.list, stage != Stage::Solve, play)).max();
        let tolerances = self.tolerances(island.unit, island.is_crash);
        let batches = &mut self.batches[island.batches.clone()];
        iterate(self.simd, batches, &mut self.records.list, (stage, iteration), &tolerances);
        miss.map(|miss| island.unit.speed(miss))
    }

    fn tolerances(&self, unit: Unit, is_crash: bool) -> Tolerances {
        Tolerances {
            recovery: factor(self.softness[0].recovery),
            recovery_speed: unit.word(CONTACT_RECOVERY_SPEED, MOST_GAP),
            touch: unit.word(TOUCH_DISTANCE.times(self.clock.rate), MOST_GAP / 2),
            impact_speed: unit.word(IMPACT_SPEED, MOST_GAP),
            // A whole batch waits for its last lane, and in a crash nearly each has an impact.
            sweeps: if is_crash { [1, 1] } else { [SWEEPS, IMPACT_SWEEPS] },
        }
    }
}

/// Runs a method of [`Batch`] that applies impulses, on as many lanes as the batch fills.
macro_rules! by_shares {
    ($batch:ident, $lanes:ident, $method:ident $arguments:tt) => {
        match $batch.is_uneven {
            true => $lanes.cover($batch.count, #[inline(always)] |$lanes| $batch.$method::<L, true> $arguments),
            false => $lanes.cover($batch.count, #[inline(always)] |$lanes| $batch.$method::<L, false> $arguments),
        }
    };
}

#[inline(always)]
fn warm_start<L: Lanes>(lanes: L, batches: &mut [Batch], records: &mut [Record]) {
    for batch in batches {
        by_shares!(batch, lanes, warm_start(lanes, records));
    }
}

#[inline(always)]
fn advance<L: Lanes>(lanes: L, batches: &mut [Batch], records: &[Record], tolerances: &Tolerances) {
    for batch in batches {
        lanes.cover(
            batch.count,
            #[inline(always)]
            |lanes| batch.advance(lanes, records, tolerances),
        );
    }
}

/// One iteration of some batches. The two stages that every substep has get code of their own.
fn iterate(
    simd: Level,
    batches: &mut [Batch],
    records: &mut [Record],
    (stage, iteration): (Stage, u32),
    tolerances: &Tolerances,
) {
    #[inline(always)]
    fn each<L: Lanes>(
        lanes: L,
        batches: &mut [Batch],
        records: &mut [Record],
        at: (Stage, u32),
        tolerances: &Tolerances,
    ) {
        for batch in batches.iter_mut().filter(|batch| batch.most_iterations > at.1) {
            by_shares!(batch, lanes, iterate(lanes, records, at, tolerances));
        }
    }
    match stage {
        Stage::Solve => {
            dispatch_lanes!(simd, lanes => each(lanes, batches, records, (Stage::Solve, iteration), tolerances))
        }
        _ => {
            dispatch_lanes!(simd, lanes => each(lanes, batches, records, (stage, iteration), tolerances))
        }
    }
}
