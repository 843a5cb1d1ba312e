//! Plays, seeks and verifies a replay.

mod skim;

use alloc::vec::Vec;
use core::fmt;
use std::io::{Read, Seek};

use serde::de::DeserializeOwned;
pub(crate) use skim::Recorded;
use tautline_base::codec;
use tautline_engine::{SIMULATION_REVISION, StateHash, World, internal};

use super::frame::{FrameReader, Mark};
use super::info::{Index, Survey};
use super::record::{self, Decoder, Record};
use super::{Error, Info, Part};

/// An open replay, and the world at one of its ticks. See the `replay` module for an example.
///
/// It reads as it plays, so its memory does not grow with the replay's length.
///
/// A replay of another [`SIMULATION_REVISION`] plays approximately: the world restarts from each
/// keyframe, no hash is checked, and commands that are refused are skipped.
pub struct Replay<R> {
    frames: FrameReader<R>,
    info: Info,
    index: Index,
    decoder: Decoder,
    world: World,
    /// Whether a failure has left the world or the file off course, until the next seek.
    astray: bool,
    #[doc(hidden)]
    pub game: GameData,
}

/// The game's own data, as far as it has been played. It is empty if the replay has none.
#[derive(Default)]
pub struct GameData {
    /// The inputs of the last step, and the game's hash after it.
    pub inputs: Vec<u8>,
    pub hash: u128,
    /// The game's state at the last keyframe.
    pub keyframe: Vec<u8>,
    pub keyframe_tick: u64,
}

impl<R: Read + Seek> Replay<R> {
    /// Checks every byte, without simulating, and goes to the first tick. It buffers its own reads.
    /// A cut file opens, with [`Info::complete`] false.
    ///
    /// # Errors
    /// The bytes cannot be read, are no replay, are damaged, are of a later format, or are cut
    /// before the end of the start state.
    pub fn open(source: R) -> Result<Self, Error> {
        let mut frames = FrameReader::new(source)?;
        let Survey { info, index, decoder, .. } = Survey::of(&mut frames)?;
        let (world, game) = Default::default();
        let mut replay = Self { frames, info, index, decoder, world, astray: true, game };
        replay.seek(replay.info.first_tick)?;
        Ok(replay)
    }

    /// What the replay holds.
    pub fn info(&self) -> &Info {
        &self.info
    }

    /// The world at the present tick. Clone it to play on from there.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// Plays one tick and checks its hash. Gives `false`, and stays, at the last tick.
    ///
    /// # Errors
    /// [`Error::Mismatch`] or [`Error::Refused`] on a desync, after which the world has still made
    /// its step. Others if the file can no longer be read, or has changed.
    pub fn step(&mut self) -> Result<bool, Error> {
        self.step_restarting(!self.is_exact())
    }

    /// As [`step`](Self::step), but the world restarts from each keyframe. So a caller that plays on
    /// past a desync comes back to what was recorded.
    ///
    /// # Errors
    /// As for `step`. A desync is reported even if a keyframe has then mended it.
    pub fn step_and_rejoin(&mut self) -> Result<bool, Error> {
        self.step_restarting(true)
    }

    fn step_restarting(&mut self, restart: bool) -> Result<bool, Error> {
        if self.world.tick() >= self.info.last_tick {
            return Ok(false);
        }
        let played = self.play_tick();
        let keyed = self.pass_keyframe(restart);
        played.and(keyed).map(|()| true).inspect_err(|_| self.astray = true)
    }

    /// Goes to a tick, by playing on from the last keyframe that is not after it.
    ///
    /// # Errors
    /// The replay has no such tick, or as for [`step`](Self::step).
    pub fn seek(&mut self, tick: u64) -> Result<(), Error> {
        let Info { first_tick: first, last_tick: last, .. } = self.info;
        if !(first..=last).contains(&tick) {
            return Err(Error::NoSuchTick { tick, first, last });
        }
        let (here, was_astray) = (self.frames.mark(), core::mem::replace(&mut self.astray, true));
        let (keyframe_tick, keyframe) = self.find_keyframe(tick)?;
        if !was_astray && (keyframe_tick..=tick).contains(&self.world.tick()) {
            self.frames.go_to(here)?;
        } else {
            self.frames.go_to(keyframe)?;
            self.read_keyframe(true)?;
        }
        self.astray = false;
        while self.world.tick() < tick {
            self.step()?;
        }
        Ok(())
    }

    /// Simulates the world again from the start, checks every tick's hash and every keyframe, and
    /// gives the last hash. `progress` sees the world at each tick, the first included.
    ///
    /// # Errors
    /// [`Error::Mismatch`] or [`Error::Refused`] at the first desync, [`Error::Cut`] if the end
    /// mark is missing, and [`Error::OtherRevision`] for a sound replay that other physics made.
    pub fn verify(&mut self, mut progress: impl FnMut(&World)) -> Result<StateHash, Error> {
        self.verify_with(|replay| {
            progress(&replay.world);
            Ok(())
        })
    }

    /// The last keyframe that was played or sought through: its tick, and the game's own state.
    ///
    /// # Errors
    /// The replay has no game data, or it is not a `G`.
    pub fn game_keyframe<G: DeserializeOwned>(&self) -> Result<(u64, G), Error> {
        self.require_game_data()?;
        let game = codec::decode(&self.game.keyframe).map_err(|cause| Error::GameData { cause })?;
        Ok((self.game.keyframe_tick, game))
    }

    #[doc(hidden)]
    pub fn require_game_data(&self) -> Result<(), Error> {
        if self.info.has_game_data {
            Ok(())
        } else {
            Err(Error::GameData { cause: "the replay has none".into() })
        }
    }

    /// Verifies the world, and lets `check` look at each tick.
    #[doc(hidden)]
    pub fn verify_with(
        &mut self,
        mut check: impl FnMut(&Self) -> Result<(), Error>,
    ) -> Result<StateHash, Error> {
        if self.is_exact() {
            self.seek(self.info.first_tick)?;
            check(self)?;
            while self.step()? {
                check(self)?;
            }
        }
        if !self.info.complete {
            return Err(Error::Cut { ticks: self.info.ticks() });
        }
        if !self.is_exact() {
            return Err(Error::OtherRevision { found: self.info.revision, current: SIMULATION_REVISION });
        }
        Ok(self.world.hash())
    }

    fn is_exact(&self) -> bool {
        self.info.revision == SIMULATION_REVISION
    }

    /// The last keyframe that is not after `target`. The index may list only an earlier one.
    fn find_keyframe(&mut self, target: u64) -> Result<(u64, Mark), Error> {
        let mut found = self.index.before(target);
        let mut tick = found.0;
        self.frames.go_to(found.1)?;
        while tick <= target && self.frames.mark().offset < self.info.bytes {
            let mark = self.frames.mark();
            match read_again(&mut self.frames)? {
                Record::Keyframe { .. } => found = (tick, mark),
                Record::Tick { .. } => tick += 1,
                Record::Geometry { .. } | Record::End { .. } => {}
            }
        }
        Ok(found)
    }

    fn play_tick(&mut self) -> Result<(), Error> {
        self.pass_geometry()?;
        let (offset, tick, exact) = (self.frames.mark().offset, self.world.tick(), self.is_exact());
        let Record::Tick { head, mut commands } = read_again(&mut self.frames)? else {
            return Err(changed(offset));
        };
        let mut refusal = None;
        while !commands.is_empty() {
            let command =
                self.decoder.command(&mut commands).map_err(|cause| Error::damaged(offset, cause))?;
            refusal = refusal.or(internal::apply(&mut self.world, command).err());
        }
        self.world.step();
        if let Some(game) = head.game {
            self.game.hash = game.hash.0;
            self.game.inputs.clear();
            self.game.inputs.extend_from_slice(game.inputs);
        }
        match refusal {
            _ if !exact => Ok(()),
            Some(cause) => Err(Error::Refused { tick, cause }),
            None => Part::World.compare(tick + 1, head.hash, self.world.hash()),
        }
    }

    /// Reads the present tick's keyframe, if it has one.
    fn pass_keyframe(&mut self, restart: bool) -> Result<(), Error> {
        self.pass_geometry()?;
        if self.next_is(record::KEYFRAME)? { self.read_keyframe(restart) } else { Ok(()) }
    }

    /// The decoder has had all geometry since the file was opened.
    fn pass_geometry(&mut self) -> Result<(), Error> {
        while self.next_is(record::GEOMETRY)? {
            read_again(&mut self.frames)?;
        }
        Ok(())
    }

    fn next_is(&mut self, kind: u8) -> Result<bool, Error> {
        Ok(self.frames.mark().offset < self.info.bytes && self.frames.peek()? == Some(kind))
    }

    /// Reads a keyframe, and either restarts the world from it or checks it against the world.
    fn read_keyframe(&mut self, restart: bool) -> Result<(), Error> {
        let (offset, exact) = (self.frames.mark().offset, self.is_exact());
        let Record::Keyframe { head, state } = read_again(&mut self.frames)? else {
            return Err(changed(offset));
        };
        let state = self.decoder.state(&head, state).map_err(|cause| Error::damaged(offset, cause))?;
        self.game.keyframe_tick = head.tick;
        self.game.keyframe.clear();
        self.game.keyframe.extend_from_slice(head.game.unwrap_or_default());
        let held = state.hash();
        if restart {
            self.world.load(&state);
        }
        if exact {
            let simulated = self.world.hash();
            Part::Keyframe.compare(head.tick, held, simulated)?;
            Part::Keyframe.compare(head.tick, head.hash, simulated)?;
        }
        Ok(())
    }
}

/// Reads a record that was there when the file was opened.
fn read_again(frames: &mut FrameReader<impl Read + Seek>) -> Result<Record<'_>, Error> {
    let offset = frames.mark().offset;
    let (kind, payload) = frames.read()?.ok_or_else(|| changed(offset))?;
    Record::parse(kind, payload).map_err(|cause| Error::damaged(offset, cause))
}

fn changed(offset: u64) -> Error {
    Error::damaged(offset, "the file has changed since it was opened")
}

impl<R> fmt::Debug for Replay<R> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Replay").field("info", &self.info).field("world", &self.world).finish()
    }
}
