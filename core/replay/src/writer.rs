//! Puts records in order, and is the one place where a replay's states and commands are encoded.

use alloc::collections::BTreeSet;
use std::io::Write;

use tautline_base::codec;
use tautline_engine::internal::{Command, StateView};
use tautline_engine::{FORMAT_VERSION, Geometry, GeometryId, SIMULATION_REVISION, StateHash};

use super::Error;
use super::frame::FrameWriter;
use super::record::{self, GameTick, Header, Keyframe, Tick};

pub struct Writer<W> {
    frames: FrameWriter<W>,
    /// The last tick that was written.
    tick: u64,
    geometry: BTreeSet<GeometryId>,
}

impl<W: Write> Writer<W> {
    /// Writes the header and the start. With `game`, every later record must have game data too.
    pub fn new(out: W, start: StateView<'_>, game: Option<&[u8]>) -> Result<Self, Error> {
        let header = Header {
            format_version: FORMAT_VERSION,
            revision: SIMULATION_REVISION,
            has_game_data: game.is_some(),
        };
        let mut frames = FrameWriter::new(out)?;
        frames.write(record::HEADER, |bytes| codec::encode(&header, bytes))?;
        let mut writer = Self { frames, tick: start.tick(), geometry: BTreeSet::new() };
        writer.keyframe(start, game)?;
        Ok(writer)
    }

    pub fn last_tick(&self) -> u64 {
        self.tick
    }

    /// Fails if an earlier write did.
    pub fn check(&self) -> Result<(), Error> {
        self.frames.check().map(drop)
    }

    /// Writes a piece of geometry, unless the file has it already.
    fn geometry(&mut self, piece: &Geometry) -> Result<(), Error> {
        if !self.geometry.insert(piece.id()) {
            return Ok(());
        }
        self.frames.write(record::GEOMETRY, |bytes| {
            codec::encode(&piece.id(), bytes);
            bytes.extend(piece.to_bytes());
        })
    }

    /// Writes the state at the last tick.
    pub fn keyframe(&mut self, state: StateView<'_>, game: Option<&[u8]>) -> Result<(), Error> {
        state.geometry().iter().try_for_each(|piece| self.geometry(piece))?;
        self.frames.write(record::KEYFRAME, |bytes| {
            codec::encode(&Keyframe { tick: self.tick, hash: state.hash(), game }, bytes);
            state.encode(bytes);
        })
    }

    /// Writes one step: the commands before it, and the hash after it.
    pub fn tick(
        &mut self,
        commands: &[Command],
        hash: StateHash,
        game: Option<GameTick<'_>>,
    ) -> Result<(), Error> {
        commands.iter().filter_map(Command::geometry).try_for_each(|piece| self.geometry(piece))?;
        self.frames.write(record::TICK, |bytes| {
            codec::encode(&Tick { hash, game }, bytes);
            commands.iter().for_each(|command| codec::encode(command, bytes));
        })?;
        self.tick += 1;
        Ok(())
    }

    pub fn finish(mut self) -> Result<W, Error> {
        self.frames.write(record::END, |bytes| codec::encode(&self.tick, bytes))?;
        Ok(self.frames.into_inner())
    }
}
