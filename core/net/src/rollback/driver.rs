//! Handles a session's requests.

use alloc::boxed::Box;
use alloc::format;
use alloc::vec::Vec;
use core::fmt;
use std::io::Write;

use ggrs::{Frame, GgrsError, GgrsRequest, InputStatus, NULL_FRAME, PlayerHandle};
use tautline_engine::{Snapshot, StateHash, World};
use tautline_replay as replay;
use tautline_replay::{Options, Part};

use super::game::{Hashes, check_input};
use super::log::Log;
use super::{Error, Game, Player, Session};

struct Save<G> {
    frame: Frame,
    world: Snapshot,
    game: G,
}

/// Owns a world and a [`Game`], and saves, loads and advances them as one ggrs session asks. See
/// the [module](super) for an example.
///
/// The session's frame 0 is the tick that the world starts at.
pub struct Driver<G: Game> {
    world: World,
    game: G,
    first_tick: u64,
    frame: Frame,
    confirmed: Frame,
    /// One for each frame that the session may load, at the frame's number modulo the length.
    saves: Vec<Save<G>>,
    /// In a sync test, the hashes from each recent frame's first run, laid out like `saves`.
    first_runs: Vec<(Frame, Hashes)>,
    /// The present state's hashes, once they have been needed. `game_bytes` goes with them.
    hashes: Option<Hashes>,
    game_bytes: Vec<u8>,
    input_bytes: Vec<u8>,
    players: Vec<Player<G::Input>>,
    log: Option<Log>,
}

impl<G: Game> Driver<G> {
    /// Takes the start of a match, which must be the same on every peer.
    pub fn new(world: World, game: G) -> Self {
        Self {
            first_tick: world.tick(),
            world,
            game,
            frame: 0,
            confirmed: 0,
            saves: Vec::new(),
            first_runs: Vec::new(),
            hashes: None,
            game_bytes: Vec::new(),
            input_bytes: Vec::new(),
            players: Vec::new(),
            log: None,
        }
    }

    /// The world, which may rest on predicted inputs.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The game's state, at the same tick as the world.
    pub fn game(&self) -> &G {
        &self.game
    }

    /// The last tick that rests on no prediction. A recording has been written up to it.
    pub fn confirmed_tick(&self) -> u64 {
        self.tick_of(self.confirmed)
    }

    /// Gives back the world and the game. A recording that was not finished is left cut.
    pub fn into_parts(self) -> (World, G) {
        (self.world, self.game)
    }

    /// Records the match, inputs included, as its ticks are confirmed.
    ///
    /// # Errors
    /// The match has begun, it is being recorded already, or writing failed.
    pub fn record(&mut self, out: impl Write + Send + 'static, options: Options) -> Result<(), Error> {
        if self.frame != 0 {
            return Err(Error::invalid("a recording must start before the match's first tick"));
        }
        let hashes = self.hashes()?;
        self.log = Some(Log::new(Box::new(out), options, &mut self.world, &self.game_bytes, hashes)?);
        Ok(())
    }

    /// Ends the recording at the [confirmed tick](Self::confirmed_tick), with its end mark.
    ///
    /// # Errors
    /// Nothing is being recorded, or writing failed.
    pub fn finish_recording(&mut self) -> Result<(), Error> {
        Ok(self.log.take().ok_or_else(|| Error::invalid("the match is not being recorded"))?.finish()?)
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
    /// each player's input, and the tick is confirmed at once.
    ///
    /// # Errors
    /// [`Error::Recording`] comes after the tick has run. [`Error::Invalid`] means that the game's
    /// state does not serialise, or that a session has left ticks that are not confirmed.
    pub fn advance_offline(&mut self, inputs: impl IntoIterator<Item = G::Input>) -> Result<(), Error> {
        if self.confirmed != self.frame {
            return Err(Error::invalid("a session has left this driver ticks that are not confirmed"));
        }
        let stepped = self.step(inputs.into_iter().map(Player::new));
        self.confirmed = self.frame;
        let tick = self.confirmed_tick();
        stepped.and(self.with_log(|log, _| log.commit(tick)))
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
        let (before, progress) = (self.frame, session.progress());
        self.make_room(progress.window, S::REPEATS_EXACTLY)?;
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
        self.confirmed = progress.confirmed;
        let tick = self.confirmed_tick();
        outcome.and(self.with_log(|log, _| log.commit(tick)))?;
        Ok(self.frame.abs_diff(before))
    }

    /// Fills every save at once, since sparse saving may not reach some of them for a long time.
    fn make_room(&mut self, window: usize, compare_runs: bool) -> Result<(), Error> {
        if window > 0 && self.saves.is_empty() {
            let save = || Save { frame: NULL_FRAME, world: self.world.snapshot(), game: self.game.clone() };
            self.saves = core::iter::repeat_with(save).take(window + 1).collect();
        }
        if compare_runs && self.first_runs.is_empty() {
            self.first_runs = alloc::vec![(NULL_FRAME, self.hashes()?); window + 1];
        }
        Ok(())
    }

    fn save(&mut self, frame: Frame) -> Result<u128, Error> {
        self.check_frame(frame)?;
        let save = slot(&mut self.saves, frame).ok_or_else(|| Error::invalid("this session never saves"))?;
        save.frame = frame;
        self.world.save(&mut save.world);
        save.game.clone_from(&self.game);
        Ok(self.hashes()?.checksum())
    }

    pub(super) fn load(&mut self, frame: Frame) -> Result<(), Error> {
        let save = slot(&mut self.saves, frame).filter(|save| save.frame == frame);
        let save = save.ok_or_else(|| Error::invalid(format!("this driver has no save of frame {frame}")))?;
        self.world.load(&save.world);
        self.game.clone_from(&save.game);
        (self.frame, self.hashes) = (frame, None);
        let tick = self.tick_of(frame);
        if let Some(log) = &mut self.log {
            log.roll_back(&mut self.world, tick);
        }
        Ok(())
    }

    pub(super) fn step(&mut self, players: impl Iterator<Item = Player<G::Input>>) -> Result<(), Error> {
        self.players.clear();
        self.players.extend(players);
        self.game.before_step(&mut self.world, &self.players);
        if let Some(log) = &mut self.log {
            log.before_step(&mut self.world, &self.players);
        }
        self.world.step();
        self.game.after_step(&self.world);
        (self.frame, self.hashes) = (self.frame + 1, None);
        if self.log.is_none() && self.first_runs.is_empty() {
            return Ok(());
        }
        let hashes = self.hashes().inspect_err(|_| self.log = None)?;
        let logged = self.with_log(|log, driver| log.after_step(&driver.world, &driver.game_bytes, hashes));
        self.compare_runs(hashes).and(logged)
    }

    /// ggrs compares a frame's later runs only with each other, and so misses what differs in the first.
    fn compare_runs(&mut self, now: Hashes) -> Result<(), Error> {
        let tick = self.world.tick();
        let desync = |part, first: StateHash, again| {
            if first == again { Ok(()) } else { Err(Error::Desync { tick, part, first, again }) }
        };
        match slot(&mut self.first_runs, self.frame) {
            Some((frame, first)) if *frame == self.frame => {
                desync(Part::World, first.world, now.world).and(desync(Part::Game, first.game, now.game))
            }
            Some(run) => {
                *run = (self.frame, now);
                Ok(())
            }
            None => Ok(()),
        }
    }

    /// Uses the log if there is one. A log that fails is dropped, so that it writes nothing wrong.
    fn with_log(
        &mut self,
        work: impl FnOnce(&mut Log, &Self) -> Result<(), replay::Error>,
    ) -> Result<(), Error> {
        if let Some(mut log) = self.log.take() {
            work(&mut log, self)?;
            self.log = Some(log);
        }
        Ok(())
    }

    fn hashes(&mut self) -> Result<Hashes, Error> {
        let hashes = match self.hashes {
            Some(hashes) => hashes,
            None => Hashes::of(&self.world, &self.game, &mut self.game_bytes).map_err(Error::invalid)?,
        };
        Ok(*self.hashes.insert(hashes))
    }

    fn check_frame(&self, frame: Frame) -> Result<(), Error> {
        if frame == self.frame {
            return Ok(());
        }
        Err(Error::invalid(format!(
            "the session is at frame {frame} and the driver at frame {}: one driver must handle all of one session's requests",
            self.frame
        )))
    }

    fn tick_of(&self, frame: Frame) -> u64 {
        self.first_tick + u64::from(frame.unsigned_abs())
    }
}

fn slot<T>(ring: &mut [T], frame: Frame) -> Option<&mut T> {
    ring.get_mut(usize::try_from(frame).ok()?.checked_rem(ring.len())?)
}

impl<G: Game> fmt::Debug for Driver<G> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Driver").field("world", &self.world).finish_non_exhaustive()
    }
}
