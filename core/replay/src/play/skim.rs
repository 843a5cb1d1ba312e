//! Reads what a replay recorded of each tick, without simulating.

use alloc::vec::Vec;
use std::io::{Read, Seek};

use tautline_base::codec;
use tautline_engine::StateHash;
use tautline_engine::internal::Command;

use super::{Replay, changed, read_again};
use crate::Error;
use crate::record::{self, Record};

/// A tick, and what led to it from the one before.
pub(crate) struct Recorded {
    pub hash: StateHash,
    pub game_hash: Option<StateHash>,
    pub inputs: Option<Vec<u8>>,
    pub commands: Vec<Command>,
    pub has_keyframe: bool,
}

impl<R: Read + Seek> Replay<R> {
    /// Each tick from which the steps have another rate, with that rate. It goes back to the first tick.
    #[doc(hidden)]
    pub fn tick_rate_changes(&mut self) -> Result<Vec<(u64, u32)>, Error> {
        let (first, mut rate, mut changes) = (self.info.first_tick, self.info.tick_rate, Vec::new());
        self.skim_to(first)?;
        for tick in first..self.info.last_tick {
            for command in self.skim()?.commands {
                if let Command::RetuneWorld(settings) = command
                    && settings.tick_rate != rate
                {
                    rate = settings.tick_rate;
                    changes.push((tick, rate));
                }
            }
        }
        self.seek(first).map(|()| changes)
    }

    /// Skims from the start to a tick. Only a seek plays on after that.
    pub(crate) fn skim_to(&mut self, tick: u64) -> Result<Recorded, Error> {
        self.astray = true;
        self.frames.go_to(self.index.before(0).1)?;
        (self.info.first_tick..tick).try_for_each(|_| self.skim().map(drop))?;
        self.skim()
    }

    /// Skims the next tick.
    pub(crate) fn skim(&mut self) -> Result<Recorded, Error> {
        let offset = self.frames.mark().offset;
        let mut recorded = match read_again(&mut self.frames)? {
            Record::Keyframe { head, .. } => Recorded {
                hash: head.hash,
                game_hash: head.game.map(|bytes| StateHash(codec::checksum(bytes))),
                inputs: None,
                commands: Vec::new(),
                has_keyframe: true,
            },
            Record::Tick { head, commands: mut bytes } => {
                let mut commands = Vec::new();
                while !bytes.is_empty() {
                    commands.push(
                        self.decoder.command(&mut bytes).map_err(|cause| Error::damaged(offset, cause))?,
                    );
                }
                let (game_hash, inputs) = head.game.map(|game| (game.hash, game.inputs.into())).unzip();
                Recorded { hash: head.hash, game_hash, inputs, commands, has_keyframe: false }
            }
            _ => return Err(changed(offset)),
        };
        self.pass_geometry()?;
        if self.next_is(record::KEYFRAME)? {
            recorded.has_keyframe = true;
            read_again(&mut self.frames)?;
            self.pass_geometry()?;
        }
        Ok(recorded)
    }
}
