//! Follows the confirmed match through one player, as a spectator or on the way to a seat.

use alloc::collections::{BTreeMap, VecDeque};
use alloc::vec::Vec;
use core::time::Duration;

use tautline_base::codec;
use tautline_base::limits::MAX_SNAPSHOT_BYTES;

use super::group::{Contact, Group};
use super::seats::Seats;
use super::wire::{Claim, MOST_PIECES_ASKED, PAYLOAD_BYTES, Piece, Request, Steps};
use crate::rollback::{Game, Player};

/// The most ticks that it runs in one frame, to catch up.
const FASTEST: usize = 16;
/// A spectator runs a tick more in a frame for each so many that wait. Those smooth out jitter.
const CUSHION: usize = 8;
/// The most steps that wait to be run.
const LONGEST_QUEUE: usize = 1024;
/// After this silence it turns to another player.
const PATIENCE: Duration = Duration::from_millis(500);

/// A snapshot on its way.
struct Download {
    chain: u64,
    count: u32,
    pieces: BTreeMap<u32, Vec<u8>>,
    /// Where the next request starts, so that requests in flight ask for different pieces.
    cursor: u32,
}

pub(super) struct Follower<G: Game> {
    pub host: Option<usize>,
    /// When it last had a host.
    pub hosted: Duration,
    /// The last step that has arrived.
    pub claim: Claim,
    /// The steps that wait to be run, each with the chain that it must lead to.
    queue: VecDeque<(Vec<Player<G::Input>>, u64)>,
    /// The host's confirmed tick, once the host has agreed with the claim.
    newest: Option<u64>,
    download: Option<Download>,
}

impl<G: Game> Follower<G> {
    pub fn new(claim: Claim, now: Duration) -> Self {
        Self { host: None, hosted: now, claim, queue: VecDeque::new(), newest: None, download: None }
    }

    /// Keeps its host, unless another player is livelier or in a group that ranks higher.
    pub fn choose_host(&mut self, group: &Group, now: Duration) {
        let merit = |(seat, contact): (usize, &Contact)| {
            let rank = contact.status.phase.lineup()?.members().rank();
            Some((now - contact.heard < PATIENCE, rank, Some(seat) == self.host, seat))
        };
        let host = group.contacts().filter_map(merit).max().map(|(.., seat)| seat);
        if host != self.host {
            (self.host, self.newest, self.download) = (host, None, None);
        }
        if host.is_some() {
            self.hosted = now;
        }
    }

    /// Whether it has run nearly all that its host has confirmed.
    pub fn has_caught_up(&self) -> bool {
        let reached = self.claim.tick - self.queue.len() as u64;
        self.newest.is_some_and(|newest| newest <= reached + FASTEST as u64)
    }

    pub fn is_idle(&self) -> bool {
        self.queue.is_empty()
    }

    pub fn request(&mut self, wants_seat: bool) -> Request {
        let mut pieces = Vec::new();
        if let Some(Download { count, pieces: have, cursor, .. }) = &mut self.download {
            let lacking = (*cursor..*count).chain(0..*cursor).filter(|index| !have.contains_key(index));
            pieces.extend(lacking.take(MOST_PIECES_ASKED));
            *cursor = pieces.last().map_or(0, |last| last + 1);
        }
        Request { host: Seats::from_iter(self.host), pieces, ready: wants_seat && self.has_caught_up() }
    }

    /// Gives `None` if the steps are malformed.
    pub fn take_steps(&mut self, Steps { from, steps, newest }: Steps, seats: usize) -> Option<()> {
        let Some(known) = self.claim.tick.checked_sub(from) else { return Some(()) };
        let room = LONGEST_QUEUE - self.queue.len();
        for step in steps.iter().skip(usize::try_from(known).ok()?).take(room) {
            let players =
                codec::decode::<Vec<_>>(&step.inputs).ok().filter(|players| players.len() == seats)?;
            self.queue.push_back((players, step.chain));
            self.claim = Claim { tick: self.claim.tick + 1, chain: step.chain };
        }
        (self.newest, self.download) = (self.newest.max(Some(newest)), None);
        Some(())
    }

    /// Gives the chain and the bytes of the snapshot, if this was its last piece.
    pub fn take_piece(&mut self, piece: Piece) -> Option<(u64, Vec<u8>)> {
        if piece.answers != self.claim.chain || piece.count > MAX_SNAPSHOT_BYTES / PAYLOAD_BYTES as u32 {
            return None;
        }
        let Piece { chain, count, index, bytes, .. } = piece;
        self.newest = None;
        self.download.take_if(|download| (download.chain, download.count) != (chain, count));
        let download =
            self.download.get_or_insert(Download { chain, count, pieces: BTreeMap::new(), cursor: 0 });
        download.pieces.insert(index, bytes);
        let whole = self.download.take_if(|download| download.pieces.len() == count as usize)?;
        Some((chain, whole.pieces.into_values().flatten().collect()))
    }

    /// Goes on from a snapshot.
    pub fn restart(&mut self, claim: Claim) {
        self.queue.clear();
        self.claim = claim;
    }

    /// The steps to run in this frame.
    pub fn due(&mut self, hurry: bool) -> impl Iterator<Item = (Vec<Player<G::Input>>, u64)> {
        let count = if hurry { FASTEST } else { FASTEST.min(1 + self.queue.len() / CUSHION) };
        self.queue.drain(..count.min(self.queue.len()))
    }
}
