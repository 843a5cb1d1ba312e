//! Handles a session's requests.

use alloc::boxed::Box;
use alloc::format;
use alloc::vec::Vec;
use core::fmt;
use std::io::Write;

use ggrs::{Frame, GgrsError, GgrsRequest, InputStatus, PlayerHandle};
use tautline_engine::World;
use tautline_engine::internal::StateView;
use tautline_replay::{self as replay, Options, Writer};

use super::first_run::FirstRun;
use super::game::{Hashes, check_input};
use super::history::History;
use super::{Error, Game, Player, Session};

/// A replay that is given ticks as they are confirmed.
struct Recording {
    writer: Writer<Box<dyn Write + Send>>,
    options: Options,
}

/// Owns a world and a [`Game`], and saves, loads and advances them as one ggrs session asks. See
/// the `rollback` module for an example.
///
/// The session's frame 0 is the tick that the world starts at.
///
/// # Memory
/// At the first frame it makes one save for each frame of the prediction window and two more, or none in
/// lockstep. It reuses them, so handling requests soon allocates nothing apart from the game's commands. A
/// recording's buffers grow to fit the longest prediction and the busiest tick. ggrs itself allocates each
/// list of requests, and a sync test allocates a copy of the game's fields.
///
/// # Faults of ggrs
/// A driver does not see packets, so its caller must handle these. A [`Match`](crate::net::Match) is safe
/// from them.
///
/// - The handshake compares neither the start nor the build. Compare `World::hash` and `SIMULATION_REVISION`
///   first.
/// - Desync detection is off until you call `with_desync_detection_mode`. It sees few frames with sparse
///   saving, and none in lockstep.
/// - In lockstep, ggrs drops a packet that was sent before the last one was acknowledged, and resends it
///   after 200 ms. At 60 Hz, with 4 frames of latency and an input delay of 2, a match gains only 3 ticks in
///   15 frames.
/// - `UdpNonBlockingSocket` binds every interface. `net::UdpSocket` works with any session.
/// - ggrs panics on an input delay of 128 or more, on a truncated input packet, and when a player is
///   disconnected while the session is exactly caught up with that player's inputs.
pub struct Driver<G: Game> {
    /// In a sync test, each tick is noted with its first run.
    history: History<G, FirstRun>,
    first_tick: u64,
    confirmed_tick: u64,
    /// Whether a tick that runs again must come out the same, as in a sync test.
    repeats_exactly: bool,
    input_bytes: Vec<u8>,
    recording: Option<Recording>,
}

impl<G: Game> Driver<G> {
    /// Takes the start of a match, which must be the same on every peer.
    pub fn new(world: World, game: G) -> Self {
        Self {
            first_tick: world.tick(),
            confirmed_tick: world.tick(),
            history: History::new(world, game),
            repeats_exactly: false,
            input_bytes: Vec::new(),
            recording: None,
        }
    }

    /// The world, which may rest on predicted inputs.
    pub fn world(&self) -> &World {
        self.history.world()
    }

    /// The game's state, at the same tick as the world.
    pub fn game(&self) -> &G {
        self.history.game()
    }

    /// The last tick that rests on no prediction. A recording has been written up to it.
    pub fn confirmed_tick(&self) -> u64 {
        self.confirmed_tick
    }

    /// Gives back the world and the game. A recording that was not finished is left cut.
    pub fn into_parts(self) -> (World, G) {
        self.history.into_parts()
    }

    /// Records the match, inputs included, as its ticks are confirmed.
    ///
    /// # Errors
    /// The match has begun, it is being recorded already, or writing failed.
    pub fn record(&mut self, out: impl Write + Send + 'static, options: Options) -> Result<(), Error> {
        if self.frame() != 0 {
            return Err(Error::invalid("a recording must start before the match's first tick"));
        }
        self.history.hash()?;
        self.history.tap()?;
        let (out, game) = (Box::new(out) as Box<_>, &self.history.present().game_bytes);
        let writer = Writer::new(out, StateView::of(self.world()), Some(game));
        self.recording = Some(Recording { writer: writer.inspect_err(|_| self.history.untap())?, options });
        Ok(())
    }

    /// Ends the recording at the [confirmed tick](Self::confirmed_tick), with its end mark.
    ///
    /// # Errors
    /// Nothing is being recorded, or writing failed.
    pub fn finish_recording(&mut self) -> Result<(), Error> {
        let recording =
            self.stop_recording().ok_or_else(|| Error::invalid("the match is not being recorded"))?;
        Ok(recording.writer.finish().map(drop)?)
    }

    /// Gives the session each local player's handle and input, advances it, and handles its
    /// requests. Returns how many ticks the world has gained: 0 while it waits for its peers.
    ///
    /// # Errors
    /// An input is not of the size of the default one, ggrs refuses, or as for
    /// [`handle`](Self::handle).
    pub fn advance<S: Session<G::Input>>(
        &mut self,
        session: &mut S,
        local_inputs: impl IntoIterator<Item = (PlayerHandle, G::Input)>,
    ) -> Result<u32, Error> {
        self.check_frame(session.progress().frame)?;
        for (player, input) in local_inputs {
            check_input(&input, &mut self.input_bytes)?;
            session.give(player, input)?;
        }
        match session.requests() {
            Ok(requests) => self.handle(session, requests),
            Err(GgrsError::NotSynchronized | GgrsError::PredictionThreshold) => Ok(0),
            Err(error) => Err(error.into()),
        }
    }

    /// Runs one tick with no session, for a game whose players are all on this machine. It takes
    /// each player's input, and the tick is confirmed at once. A recording is the same as that of a match
    /// with those inputs.
    ///
    /// # Errors
    /// [`Error::Recording`] comes after the tick has run. [`Error::Invalid`] means that the game's
    /// state does not serialise, or that a session has left ticks that are not confirmed.
    pub fn advance_offline(&mut self, inputs: impl IntoIterator<Item = G::Input>) -> Result<(), Error> {
        if self.confirmed_tick != self.tick() {
            return Err(Error::invalid("a session has left this driver ticks that are not confirmed"));
        }
        let stepped = self.step(inputs.into_iter().map(Player::new));
        stepped.and(self.confirm(self.tick(), 0))
    }

    /// Handles the requests that a session has just made, for a caller that advances the session
    /// itself. Do not poll the session in between. Returns how many ticks the world has gained.
    ///
    /// # Errors
    /// [`Error::Desync`] in a sync test and [`Error::Recording`] come after every request has
    /// been handled. [`Error::Invalid`] means that the game's state does not serialise, or that
    /// the driver has missed some of the session's requests.
    pub fn handle<S: Session<G::Input>>(
        &mut self,
        session: &S,
        requests: impl IntoIterator<Item = GgrsRequest<S::Config>>,
    ) -> Result<u32, Error> {
        let (before, progress) = (self.frame(), session.progress());
        self.repeats_exactly = S::REPEATS_EXACTLY;
        if progress.window > 0 {
            // Sparse saving may not reach some of the buffers for a long time.
            self.history.reserve(progress.window + 2);
        }
        let mut outcome = Ok(());
        for request in requests {
            let handled = match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    self.save(frame).map(|checksum| cell.save(frame, None, Some(checksum)))
                }
                GgrsRequest::LoadGameState { frame, .. } => self.load(frame),
                GgrsRequest::AdvanceFrame { inputs } => {
                    self.step(inputs.into_iter().map(|(input, status)| Player {
                        input,
                        connected: status != InputStatus::Disconnected,
                    }))
                }
            };
            outcome = outcome.and(handled);
        }
        self.check_frame(progress.frame)?;
        outcome.and(self.confirm(self.tick_of(progress.confirmed), progress.window))?;
        Ok(self.frame().abs_diff(before))
    }

    pub(super) fn save(&mut self, frame: Frame) -> Result<u128, Error> {
        self.check_frame(frame)?;
        self.history.save();
        Ok(self.history.hash()?.checksum())
    }

    pub(super) fn load(&mut self, frame: Frame) -> Result<(), Error> {
        if frame >= 0 && self.history.rewind(self.tick_of(frame)) {
            return Ok(());
        }
        Err(Error::invalid(format!("this driver has no save of frame {frame}")))
    }

    pub(super) fn step(&mut self, players: impl Iterator<Item = Player<G::Input>>) -> Result<(), Error> {
        // A step that cannot be recorded matters only once it is confirmed.
        self.history.take_inputs(players);
        let earlier = self.history.step();
        if self.recording.as_ref().is_some_and(|recording| recording.options.wants_keyframe(self.tick())) {
            self.history.save();
        }
        if self.recording.is_none() && !self.repeats_exactly {
            return Ok(());
        }
        let now = self.history.hash().inspect_err(|_| _ = self.stop_recording())?;
        let recorded = self.check_written(earlier, now);
        self.compare_runs(earlier.is_none(), now).and(recorded)
    }

    /// ggrs compares a frame's later runs only with each other, and so misses what differs in the first.
    fn compare_runs(&mut self, is_first: bool, now: Hashes) -> Result<(), Error> {
        let (first_run, world, game) = self.history.present_parts();
        match (is_first, self.repeats_exactly) {
            (true, true) => first_run.keep(now, world, game),
            (true, false) => first_run.forget(),
            (false, _) => first_run.compare(now, world, game)?,
        }
        Ok(())
    }

    /// Sparse saving and sync tests run confirmed ticks again, which must change nothing that was recorded.
    fn check_written(&mut self, earlier: Option<Hashes>, now: Hashes) -> Result<(), Error> {
        let tick = self.tick();
        let is_written =
            self.recording.as_ref().is_some_and(|recording| tick <= recording.writer.last_tick());
        if !is_written || earlier.is_none_or(|earlier| earlier == now) {
            return Ok(());
        }
        self.stop_recording();
        Err(replay::Error::unrecordable(format!("a rollback changed tick {tick}, which was confirmed"))
            .into())
    }

    /// Records the ticks up to one that is now certain, and forgets those that no rollback can reach.
    fn confirm(&mut self, tick: u64, window: usize) -> Result<(), Error> {
        self.confirmed_tick = tick;
        let written = self.recording.as_mut().map_or(Ok(()), |Recording { writer, options }| {
            let mut due = (writer.last_tick() + 1..=tick).map_while(|tick| self.history.at(tick));
            due.try_for_each(|moment| moment.record(writer, *options))
        });
        self.history.forget_before(tick.min(self.tick().saturating_sub(window as u64)));
        // A recording that has failed must write nothing wrong.
        Ok(written.inspect_err(|_| _ = self.stop_recording())?)
    }

    fn stop_recording(&mut self) -> Option<Recording> {
        self.history.untap();
        self.recording.take()
    }

    /// The driver's own count, which a game that loads the world cannot move.
    fn tick(&self) -> u64 {
        self.history.present().tick
    }

    fn frame(&self) -> Frame {
        (self.tick() - self.first_tick) as Frame
    }

    fn check_frame(&self, frame: Frame) -> Result<(), Error> {
        if frame == self.frame() {
            return Ok(());
        }
        Err(Error::invalid(format!(
            "the session is at frame {frame} and the driver at frame {}: one driver must handle all of one session's requests",
            self.frame()
        )))
    }

    fn tick_of(&self, frame: Frame) -> u64 {
        self.first_tick + u64::from(frame.unsigned_abs())
    }
}

impl<G: Game> fmt::Debug for Driver<G> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Driver").field("world", self.world()).finish_non_exhaustive()
    }
}
