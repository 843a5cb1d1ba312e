//! Finds where two replays part, from what they recorded, and simulates only to see how.

use alloc::format;
use alloc::vec::Vec;
use std::io::{Read, Seek};

use serde::Serialize;
use tautline_base::tree::Tree;
use tautline_engine::diff::{self, Difference, trees};
use tautline_engine::{SIMULATION_REVISION, StateHash};

use crate::{Error, Recorded, Replay};

/// Where two replays first differ, in each respect. All is `None` if they agree on every tick that both hold.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Divergence {
    /// The first and the last tick that both hold, if there are any.
    pub shared_ticks: Option<[u64; 2]>,
    /// The worlds.
    pub states: Option<States>,
    /// The first tick at which the games' own states differ.
    pub game_tick: Option<u64>,
    /// Their fields at that tick. Only desync reports hold these.
    pub game_fields: Vec<Difference>,
    /// The players' inputs before the step from a tick, as their bytes, or from desync reports as fields.
    pub inputs: Option<Found>,
    /// The first of the commands that differ before the step from a tick.
    pub commands: Option<Found>,
}

/// What differs at a tick.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Found {
    /// The tick.
    pub tick: u64,
    /// The fields, with both values.
    pub differences: Vec<Difference>,
}

/// How two recorded worlds first differ.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct States {
    /// The first tick whose hashes differ.
    pub tick: u64,
    /// Those hashes.
    pub hashes: [StateHash; 2],
    /// Whether this build, simulating each replay, reaches its hash.
    pub reproduced: [bool; 2],
    /// The fields at that tick, if both are reproduced. Otherwise those at the next keyframe that both
    /// have, if there is one.
    pub fields: Option<Found>,
}

/// Why one of two replays cannot be compared.
#[derive(Debug, thiserror::Error)]
#[error("the {} replay: {cause}", ["first", "second"][*index])]
#[non_exhaustive]
pub struct ReplayError {
    /// 0 for the first replay, and 1 for the second.
    pub index: usize,
    /// What is wrong with it.
    pub cause: Error,
}

impl ReplayError {
    #[doc(hidden)]
    pub fn new(index: usize, cause: Error) -> Self {
        Self { index, cause }
    }
}

impl Divergence {
    /// The first tick at which the worlds or the games differ or, failing that, the inputs or the commands.
    pub fn tick(&self) -> Option<u64> {
        let causes = self.inputs.iter().chain(&self.commands).map(|found| found.tick);
        self.states.iter().map(|states| states.tick).chain(self.game_tick).min().or(causes.min())
    }
}

/// Compares two replays over the ticks that both hold. Either may be cut short.
///
/// # Errors
/// A replay is of another simulation revision, or can no longer be read.
pub fn replays<R: Read + Seek>(a: &mut Replay<R>, b: &mut Replay<R>) -> Result<Divergence, ReplayError> {
    let mut both = Both([a, b]);
    both.each(|replay| match replay.info().revision {
        SIMULATION_REVISION => Ok(()),
        found => Err(Error::OtherRevision { found, current: SIMULATION_REVISION }),
    })?;
    let [a, b] = both.0.each_ref().map(|replay| replay.info());
    let (first, last) = (a.first_tick.max(b.first_tick), a.last_tick.min(b.last_tick));
    if first > last {
        return Ok(Divergence::default());
    }
    let mut divergence = Divergence { shared_ticks: Some([first, last]), ..Divergence::default() };
    let mut keyframe = None;
    for tick in first..=last {
        let [a, b] = both.each(|replay| if tick == first { replay.skim_to(tick) } else { replay.skim() })?;
        divergence.note(tick, &a, &b, tick > first);
        keyframe =
            keyframe.or((divergence.states.is_some() && a.has_keyframe && b.has_keyframe).then_some(tick));
    }
    if let Some(states) = &mut divergence.states {
        states.reproduced = both.reach(states.tick)?;
        let tick = if states.reproduced == [true; 2] { Some(states.tick) } else { keyframe };
        if let Some(tick) = tick {
            both.reach(tick)?;
            states.fields =
                Some(Found { tick, differences: diff::worlds(both.0[0].world(), both.0[1].world()) });
        }
    }
    Ok(divergence)
}

impl Divergence {
    fn note(&mut self, tick: u64, a: &Recorded, b: &Recorded, with_step: bool) {
        if a.hash != b.hash {
            self.states.get_or_insert(States {
                tick,
                hashes: [a.hash, b.hash],
                reproduced: [false; 2],
                fields: None,
            });
        }
        if a.game_hash.zip(b.game_hash).is_some_and(|(a, b)| a != b) {
            self.game_tick.get_or_insert(tick);
        }
        if !with_step {
            return;
        }
        let found = |differences| Found { tick: tick - 1, differences };
        if let Some((a, b)) = a.inputs.as_ref().zip(b.inputs.as_ref()).filter(|(a, b)| a != b) {
            let bytes = |inputs: &[u8]| Tree::Bytes(inputs.into());
            self.inputs
                .get_or_insert_with(|| found(trees::compare("inputs", Some(&bytes(a)), Some(&bytes(b)))));
        }
        if self.commands.is_none() && a.commands != b.commands {
            let index = a.commands.iter().zip(&b.commands).take_while(|(a, b)| a == b).count();
            let [a, b] = [a, b].map(|recorded| recorded.commands.get(index).map(Tree::of));
            self.commands = Some(found(trees::compare(&format!("command {index}"), a.as_ref(), b.as_ref())));
        }
    }
}

struct Both<'a, R>([&'a mut Replay<R>; 2]);

impl<R: Read + Seek> Both<'_, R> {
    fn each<T>(&mut self, act: impl Fn(&mut Replay<R>) -> Result<T, Error>) -> Result<[T; 2], ReplayError> {
        let [a, b] = [0, 1].map(|index| act(self.0[index]).map_err(|cause| ReplayError { index, cause }));
        Ok([a?, b?])
    }

    /// Seeks a tick, and tells which replays got there without a desync.
    fn reach(&mut self, tick: u64) -> Result<[bool; 2], ReplayError> {
        self.each(|replay| match replay.seek(tick) {
            Err(Error::Mismatch { .. } | Error::Refused { .. }) => Ok(false),
            outcome => outcome.map(|()| true),
        })
    }
}
