//! A peer that has shown where it receives, and which of its envelopes have been taken.

use alloc::collections::{BTreeSet, VecDeque};
use core::time::Duration;

use super::envelope::{Cookie, Envelope};

/// An envelope that so many later ones have overtaken counts as a repeat.
const WINDOW: usize = 256;
/// How many of a place's former lives are kept from coming back.
const MOST_DISPLACED: usize = 16;

/// What is to become of an envelope whose tag and echo are good.
#[derive(PartialEq, Eq)]
pub(super) enum Verdict {
    Take,
    /// It has been taken before, or is from a life that another has displaced.
    Repeat,
    /// It may be a recording of another life. Its sender must echo a newer cookie.
    Stale,
}

pub(super) struct Remote<A> {
    pub address: A,
    /// What to echo.
    pub cookie: Cookie,
    pub heard: Duration,
    life: u64,
    /// The newest serials that have been taken.
    taken: BTreeSet<u64>,
    /// This life's echoes must be of later cookies than the first, and another's than the second. So
    /// no envelope that was taken before `taken` was begun can be taken again.
    fresh_after: [u64; 2],
    /// A process that still runs when its player has started another must not take the seat back.
    displaced: VecDeque<u64>,
}

impl<A: Clone> Remote<A> {
    /// One who has sent nothing yet. `serial` is that of this peer's own last envelope.
    pub fn new(address: A, life: u64, fresh_after: u64, serial: u64) -> Self {
        let (cookie, heard, taken, displaced) = Default::default();
        Self { address, cookie, heard, life, taken, fresh_after: [fresh_after, serial], displaced }
    }

    pub fn is_repeat(&self, envelope: &Envelope) -> bool {
        let serial = &envelope.offer.serial;
        let is_overtaken = self.taken.len() == WINDOW && Some(serial) < self.taken.first();
        self.displaced.contains(&envelope.life)
            || envelope.life == self.life && (is_overtaken || self.taken.contains(serial))
    }

    /// Changes nothing unless the envelope is to be taken.
    pub fn judge(&mut self, envelope: &Envelope, from: &A, serial: u64, now: Duration) -> Verdict {
        let is_reborn = envelope.life != self.life;
        if self.is_repeat(envelope) {
            return Verdict::Repeat;
        } else if envelope.echo.serial <= self.fresh_after[usize::from(is_reborn)] {
            return Verdict::Stale;
        } else if is_reborn {
            self.displaced.push_front(self.life);
            self.displaced.truncate(MOST_DISPLACED);
            self.taken.clear();
            (self.life, self.fresh_after) = (envelope.life, [self.fresh_after[1], serial]);
        }
        let theirs = envelope.offer.serial;
        self.taken.insert(theirs);
        if self.taken.len() > WINDOW {
            self.taken.pop_first();
        }
        if Some(&theirs) == self.taken.last() {
            self.address.clone_from(from);
            self.cookie = envelope.offer;
        }
        self.heard = now;
        Verdict::Take
    }

    /// Lets any life have the place again, since its holder has gone silent.
    pub fn vacate(&mut self) {
        self.displaced.clear();
    }
}
