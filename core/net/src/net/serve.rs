//! Gives followers the confirmed match: its recent steps, or a snapshot if those do not reach.

use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::time::Duration;

use tautline_base::codec;
use tautline_engine::internal;
use tautline_engine::internal::StateView;
use tautline_geometry::GeometryStore;

use super::timeline::{Moment, Timeline};
use super::wire::{Claim, MOST_PIECES_ASKED, PAYLOAD_BYTES, Packet, Piece, Request, Step, Steps};
use crate::rollback::Game;

/// How many confirmed steps are kept. A snapshot must arrive within half as many ticks.
const KEPT_STEPS: usize = 16_384;
/// A newcomer who is further behind than this gets a snapshot, which is quicker.
const LONGEST_RERUN: u64 = 300;
/// One request is answered with so many packets of steps, or with more if those hold too few steps. A
/// follower gains one answer in a round trip, in which the players must not get further.
const PACKETS_OF_STEPS: usize = 4;
const FEWEST_STEPS: usize = 32;
/// A snapshot that nobody has asked for in this time is let go.
const PARCEL_LIFE: Duration = Duration::from_secs(2);

/// A confirmed state, as bytes.
struct Parcel {
    claim: Claim,
    bytes: Vec<u8>,
    asked: Duration,
}

pub(super) struct Server {
    /// The match's first tick.
    first_tick: u64,
    /// The geometry of the start, which every peer has.
    pub geometry: GeometryStore,
    /// The tick that the kept steps start from.
    oldest: Claim,
    steps: VecDeque<Step>,
    parcel: Option<Parcel>,
}

impl Server {
    pub fn new<G: Game>(start: &Moment<G>) -> Self {
        let (first_tick, geometry) = (start.tick, StateView::saved(&start.world).geometry());
        Self { first_tick, geometry, oldest: start.claim(), steps: VecDeque::new(), parcel: None }
    }

    /// Forgets the past, after a snapshot from another peer.
    pub fn restart(&mut self, claim: Claim) {
        self.steps.clear();
        (self.oldest, self.parcel) = (claim, None);
    }

    pub fn keep<G: Game>(&mut self, moment: &Moment<G>) {
        self.steps.push_back(Step { inputs: moment.input_bytes.clone(), chain: moment.claim().chain });
        if self.steps.len() > KEPT_STEPS
            && let Some(step) = self.steps.pop_front()
        {
            self.oldest = Claim { tick: self.oldest.tick + 1, chain: step.chain };
        }
    }

    pub fn end_frame(&mut self, now: Duration) {
        self.parcel.take_if(|parcel| now - parcel.asked > PARCEL_LIFE);
    }

    /// The packets for a follower who has got as far as `claim`.
    pub fn answer<G: Game>(
        &mut self,
        claim: Claim,
        request: &Request,
        timeline: &Timeline<G>,
        now: Duration,
    ) -> Vec<Packet> {
        let newest = timeline.confirmed().tick;
        let is_late = claim.tick == self.first_tick && newest > claim.tick + LONGEST_RERUN;
        if self.chain_at(claim.tick) == Some(claim.chain) && !is_late {
            self.steps_from(claim.tick, newest)
        } else if claim.tick > newest && timeline.at(claim.tick).is_some_and(|moment| moment.claim() == claim)
        {
            // Another player has confirmed that tick a little sooner.
            Vec::new()
        } else {
            self.pieces(claim, &request.pieces, timeline.confirmed(), now)
        }
    }

    fn chain_at(&self, tick: u64) -> Option<u64> {
        match usize::try_from(tick.checked_sub(self.oldest.tick)?).ok()? {
            0 => Some(self.oldest.chain),
            count => self.steps.get(count - 1).map(|step| step.chain),
        }
    }

    /// Always gives a packet, since an empty one tells the follower that it has caught up.
    fn steps_from(&self, mut from: u64, newest: u64) -> Vec<Packet> {
        let each = PAYLOAD_BYTES / self.steps.front().map_or(1, |step| step.inputs.len() + 16);
        let (mut packets, most) = (Vec::new(), PACKETS_OF_STEPS.max(FEWEST_STEPS.div_ceil(each)));
        while packets.is_empty() || packets.len() < most && from < newest {
            let steps: Vec<_> =
                self.steps.range((from - self.oldest.tick) as usize..).take(each).cloned().collect();
            let count = steps.len() as u64;
            packets.push(Packet::Steps(Steps { from, steps, newest }));
            from += count;
        }
        packets
    }

    fn pieces<G: Game>(
        &mut self,
        claim: Claim,
        asked: &[u32],
        moment: &Moment<G>,
        now: Duration,
    ) -> Vec<Packet> {
        self.parcel.take_if(|parcel| moment.tick - parcel.claim.tick > KEPT_STEPS as u64 / 2);
        let parcel = self.parcel.get_or_insert_with(|| {
            let used = moment.world.geometry();
            let new = used.iter().filter(|piece| self.geometry.get(piece.id()).is_none()).collect();
            let mut bytes = Vec::new();
            codec::encode(&moment.game_bytes, &mut bytes);
            bytes.extend(internal::bytes_with(&moment.world, &new));
            Parcel { claim: moment.claim(), bytes, asked: now }
        });
        parcel.asked = now;
        let count = parcel.bytes.len().div_ceil(PAYLOAD_BYTES) as u32;
        // A follower that asks for nothing, or for pieces of a longer snapshot, starts again.
        let starts = asked.is_empty() || asked.iter().any(|&index| index >= count);
        let indices =
            if starts { &(0..count.min(MOST_PIECES_ASKED as u32)).collect::<Vec<_>>() } else { asked };
        let piece = |&index: &u32| {
            let bytes = parcel.bytes.chunks(PAYLOAD_BYTES).nth(index as usize)?.to_vec();
            Some(Packet::Piece(Piece {
                answers: claim.chain,
                chain: parcel.claim.chain,
                index,
                count,
                bytes,
            }))
        };
        indices.iter().filter_map(piece).collect()
    }
}
