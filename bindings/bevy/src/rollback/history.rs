//! The recent frames of a session.

use std::collections::{BTreeMap, VecDeque};
use std::io::Write;
use std::sync::Arc;

use bevy::prelude::*;
use serde::Serialize;
use tautline::net::{DesyncReport, Ledger, Mark, Notice};
use tautline::replay::Options;
use tautline::rollback::Error;

use crate::Physics;
use crate::components::Stamp;
use crate::physics::Made;

/// What a rollback to a frame restores.
struct Frame {
    number: i32,
    mark: Mark,
    made: Arc<BTreeMap<Stamp, Made>>,
}

/// The recent ticks of the running session, or of the last one. It records them, and makes desync reports.
#[derive(Resource, Default)]
pub struct History {
    ledger: Option<Ledger>,
    /// It is empty between sessions.
    frames: VecDeque<Frame>,
    /// The last frame that rests on no prediction.
    confirmed: i32,
    seat: Option<usize>,
    /// A recording that waits for the next session.
    due: Option<(Box<dyn Write + Send + Sync>, Options)>,
    pub(super) errors: Vec<Error>,
}

impl History {
    /// Records the running session from its confirmed tick, or else the next session from its start. The
    /// recording ends when the session is removed.
    ///
    /// # Errors
    /// The running session is being recorded already, or writing failed.
    pub fn record(&mut self, out: impl Write + Send + Sync + 'static, options: Options) -> Result<(), Error> {
        match self.running() {
            Some(ledger) => ledger.record(out, options)?,
            None => self.due = Some((Box::new(out), options)),
        }
        Ok(())
    }

    /// Ends the recording at the confirmed tick, with its end mark. It does nothing if there is none.
    ///
    /// # Errors
    /// Writing failed.
    pub fn finish_recording(&mut self) -> Result<(), Error> {
        self.due = None;
        self.ledger.as_mut().filter(|ledger| ledger.is_recording()).map_or(Ok(()), Ledger::finish_recording)
    }

    /// The last tick that rests on no prediction, once a session has begun.
    pub fn confirmed_tick(&self) -> Option<u64> {
        self.ledger.as_ref().map(Ledger::confirmed_tick)
    }

    /// The last confirmed ticks as this peer ran them, to compare with those of the player with another handle.
    /// It is `None` until a session has begun.
    ///
    /// # Errors
    /// The game's state did not serialise.
    pub fn report(&self, other_player: usize) -> Result<Option<DesyncReport>, Error> {
        self.ledger.as_ref().map(|ledger| ledger.report(self.seat, other_player)).transpose()
    }

    fn running(&mut self) -> Option<&mut Ledger> {
        self.ledger.as_mut().filter(|_| !self.frames.is_empty())
    }

    /// Tells whether it has stepped the world, which it does only in a session.
    pub(crate) fn step(&mut self, world: &mut tautline::World) -> bool {
        let tick = world.tick();
        if let Some(Err(error)) = self.running().map(|ledger| ledger.step(world)) {
            self.errors.push(error);
        }
        world.tick() != tick
    }

    pub(super) fn is_at(&self, frame: i32) -> bool {
        self.frames.back().is_some_and(|last| last.number == frame)
    }

    pub(super) fn begin(
        &mut self,
        physics: &mut Physics,
        frame: i32,
        game: &impl Serialize,
        seat: Option<usize>,
        is_sync_test: bool,
    ) -> Result<(), Error> {
        self.end();
        // The last one must let go of the world first.
        self.ledger = None;
        let ledger = self.ledger.insert(Ledger::new(&mut physics.world, game, is_sync_test)?);
        self.frames.push_back(Frame {
            number: frame,
            mark: ledger.mark(physics),
            made: physics.made.clone(),
        });
        (self.confirmed, self.seat) = (frame, seat);
        self.due.take().map_or(Ok(()), |(out, options)| ledger.record(out, options))
    }

    pub(super) fn end(&mut self) {
        self.frames.clear();
        if let Some(ledger) = self.ledger.as_mut().filter(|ledger| ledger.is_recording()) {
            self.errors.extend(ledger.finish_recording().err());
        }
    }

    /// Keeps a frame that has just run. `confirmed` is the last that has had only true inputs.
    pub(super) fn keep(
        &mut self,
        physics: &Physics,
        [number, confirmed]: [i32; 2],
        inputs: &impl Serialize,
        game: &impl Serialize,
    ) -> Result<(), Error> {
        let (Some(ledger), Some(last)) = (&mut self.ledger, self.frames.back()) else { return Ok(()) };
        let mark = ledger.mark(physics);
        // A game may pause its physics.
        let has_stepped = mark.tick() > last.mark.tick();
        self.frames.push_back(Frame { number, mark, made: physics.made.clone() });
        self.confirmed = self.confirmed.max(confirmed);
        if has_stepped { ledger.note(inputs, game) } else { Ok(()) }
    }

    pub(super) fn rewind(&mut self, physics: &mut Physics, frame: i32) -> Result<(), Error> {
        while self.frames.pop_back_if(|last| last.number > frame).is_some() {}
        let (Some(ledger), Some(frame)) = (&mut self.ledger, self.frames.back()) else { return Ok(()) };
        physics.made = frame.made.clone();
        ledger.rewind(&mut physics.world, &frame.mark)
    }

    /// Records what is confirmed, and forgets all but so many frames before that.
    pub(super) fn confirm(&mut self, kept: u32) -> Vec<Notice> {
        let confirmed =
            self.frames.iter().rfind(|frame| frame.number <= self.confirmed).map(|it| it.mark.tick());
        let (Some(ledger), Some(tick)) = (&mut self.ledger, confirmed) else { return Vec::new() };
        let oldest = self.confirmed.saturating_sub_unsigned(kept);
        while self.frames.pop_front_if(|first| first.number < oldest).is_some() {}
        ledger.confirm(tick, kept.into())
    }
}
