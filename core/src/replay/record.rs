//! What each kind of record holds, and the one place where states and commands are decoded.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use crate::command::Command;
use crate::state::State;
use crate::{StateHash, codec};

pub(super) const HEADER: u8 = b'H';
pub(super) const GEOMETRY: u8 = b'G';
pub(super) const KEYFRAME: u8 = b'K';
pub(super) const TICK: u8 = b'T';
pub(super) const END: u8 = b'E';

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Header {
    pub format_version: u32,
    pub revision: u32,
    pub has_game_data: bool,
}

/// The start of a keyframe's payload. The world's state fills the rest.
#[derive(Serialize, Deserialize)]
pub(super) struct Keyframe<'a> {
    pub tick: u64,
    pub hash: StateHash,
    #[serde(borrow)]
    pub game: Option<&'a [u8]>,
}

/// The start of a tick's payload. The commands that came before its step fill the rest.
#[derive(Serialize, Deserialize)]
pub(super) struct Tick<'a> {
    pub hash: StateHash,
    #[serde(borrow)]
    pub game: Option<GameTick<'a>>,
}

/// The inputs that led to a tick, and the hash of the game's state there.
#[derive(Serialize, Deserialize)]
pub(crate) struct GameTick<'a> {
    pub hash: StateHash,
    pub inputs: &'a [u8],
}

pub(super) enum Record<'a> {
    Geometry { id: u128, bytes: &'a [u8] },
    Keyframe { head: Keyframe<'a>, state: &'a [u8] },
    Tick { head: Tick<'a>, commands: &'a [u8] },
    End { tick: u64 },
}

impl<'a> Record<'a> {
    /// Reads any record but the header.
    pub fn parse(kind: u8, mut payload: &'a [u8]) -> Result<Self, String> {
        Ok(match kind {
            GEOMETRY => Self::Geometry { id: codec::take(&mut payload)?, bytes: payload },
            KEYFRAME => Self::Keyframe { head: codec::take(&mut payload)?, state: payload },
            TICK => Self::Tick { head: codec::take(&mut payload)?, commands: payload },
            END => Self::End { tick: codec::decode(payload)? },
            _ => return Err(format!("a record of kind {kind} does not belong here")),
        })
    }
}

/// Turns a file's bytes into states and commands, with the geometry that the file has given.
pub(super) struct Decoder {
    revision: u32,
    geometry: BTreeMap<u128, Vec<u8>>,
}

impl Decoder {
    pub fn new(revision: u32) -> Self {
        Self { revision, geometry: BTreeMap::new() }
    }

    pub fn add_geometry(&mut self, id: u128, bytes: &[u8]) -> Result<(), String> {
        match self.geometry.insert(id, bytes.into()) {
            None => Ok(()),
            Some(_) => Err(format!("geometry {id:032x} is given twice")),
        }
    }

    pub fn state(&self, head: &Keyframe<'_>, bytes: &[u8]) -> Result<State, String> {
        let state = State::decode(bytes, self.revision)?;
        if state.header.tick != head.tick {
            return Err(format!("the keyframe of tick {} holds tick {}", head.tick, state.header.tick));
        }
        Ok(state)
    }

    /// Takes one command off the front of `bytes`.
    pub fn command(&self, bytes: &mut &[u8]) -> Result<Command, String> {
        codec::take(bytes)
    }
}
