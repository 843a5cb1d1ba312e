//! Solves islands on several threads, with the bits of one.
//!
//! Each thread moves its share of the islands in a copy of the state, and what it has written is then swapped in. If the
//! order of the shares could have mattered, the copies are thrown away and the caller's thread takes the whole tick.

mod helper;
mod merge;

use alloc::vec::Vec;
use core::mem::swap;
use std::sync::Arc;

use helper::Helper;
use tautline_base::limits::MAX_SEGMENTS;

use super::Ended;
use super::groups::Groups;
use crate::collide::Collisions;
use crate::island::{Islands, Shares};
use crate::state::State;

/// The most ticks that it keeps to one thread after throwing work away.
const LONGEST_PAUSE: u32 = 32;

/// What all threads read. It is lent by the world for the time of a tick.
#[derive(Default)]
struct Lent {
    state: State,
    islands: Islands,
    collisions: Collisions,
    shares: Shares,
}

/// One share's working memory.
#[derive(Default)]
struct Hand {
    share: usize,
    state: State,
    islands: Islands,
    groups: Groups,
    /// Whether it has done only what no other share could notice.
    is_sound: bool,
}

#[derive(Default)]
pub(super) struct Crew {
    /// The first is the caller's own, and each other is a helper's.
    hands: Vec<Hand>,
    helpers: Vec<Helper>,
    lent: Arc<Lent>,
    /// How many hands have this tick's results.
    used: usize,
    /// The ticks that are left of a pause, and the length of the last.
    pause: [u32; 2],
    /// Whether it shares out even what is not worth it.
    is_eager: bool,
}

impl Crew {
    pub fn resize(&mut self, threads: usize) -> std::io::Result<()> {
        if threads == self.helpers.len() + 1 {
            return Ok(());
        }
        let helpers = (1..threads).map(|_| Helper::start()).collect::<Result<_, _>>()?;
        let hands = (0..threads).map(|share| Hand { share, ..Hand::default() }).collect();
        *self = Self { hands, helpers, ..Self::default() };
        Ok(())
    }

    /// Shares out every tick that allows it from now on, so that the fuzzer can compare.
    pub fn stay_eager(&mut self) -> impl Iterator<Item = &mut Groups> {
        self.is_eager = true;
        self.hands.iter_mut().map(|hand| &mut hand.groups)
    }

    /// The groups that took the last tick, if it was shared.
    pub fn groups(&mut self) -> impl Iterator<Item = &mut Groups> {
        self.hands[..self.used].iter_mut().map(|hand| &mut hand.groups)
    }

    /// Does what [`Groups::step`] does, or else changes nothing. Tells which.
    pub fn step(
        &mut self,
        state: &mut State,
        islands: &mut Islands,
        collisions: &mut Collisions,
        ended: Ended<'_>,
    ) -> bool {
        self.used = 0;
        let count = self.divide(state, islands, collisions);
        if count < 2 {
            return false;
        }
        let mut exchange = |lent: &mut Arc<Lent>| {
            let lent = Arc::get_mut(lent).expect("the helpers are idle");
            swap(&mut lent.state, state);
            swap(&mut lent.islands, islands);
            swap(&mut lent.collisions, collisions);
        };
        exchange(&mut self.lent);
        let outcome =
            helper::work_together(&mut self.helpers[..count - 1], &mut self.hands, &self.lent, ended);
        exchange(&mut self.lent);
        outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        let hands = &mut self.hands[..count];
        if !hands.iter().all(|hand| hand.is_sound) || merge::collide(hands.iter().map(|hand| &hand.state)) {
            self.pause = [if self.is_eager { 0 } else { (2 * self.pause[1]).clamp(1, LONGEST_PAUSE) }; 2];
            ended("threads, in vain");
            return false;
        }
        for hand in hands {
            hand.groups.store_contacts(collisions);
            merge::take_written(state, &mut hand.state);
            islands.take_unrest(&hand.islands);
        }
        (self.used, self.pause[1]) = (count, self.pause[1] / 2);
        ended("threads");
        true
    }

    fn divide(&mut self, state: &State, islands: &Islands, collisions: &Collisions) -> usize {
        if self.helpers.is_empty() || self.pause[0] > 0 {
            self.pause[0] = self.pause[0].saturating_sub(1);
            return 1;
        }
        // Winches draw on one stock of particles.
        let winched =
            state.ropes.iter().filter(|(_, rope)| rope.working_winches().iter().any(Option::is_some));
        let needed = winched.count() * MAX_SEGMENTS as usize;
        if needed > 0 && state.check_particle_room(needed).is_err() {
            return 1;
        }
        let shares = &mut Arc::get_mut(&mut self.lent).expect("the helpers are idle").shares;
        shares.divide(islands, (state, collisions), self.hands.len(), self.is_eager)
    }
}

impl Hand {
    fn work(&mut self, lent: &Lent, ended: Ended<'_>) {
        let Self { state, islands, groups, .. } = self;
        merge::begin_copy(state, &lent.state);
        islands.copy_share(&lent.islands, &lent.shares, self.share);
        ended("copying for threads");
        groups.step(state, islands, &lent.collisions, ended);
        self.is_sound = !groups.in_use().any(|group| group.has_strayed)
            && state.header.events.len() == lent.state.header.events.len();
    }
}
