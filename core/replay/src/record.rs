//! What each kind of record holds, and the one place where states and commands are decoded.

use alloc::format;
use alloc::string::{String, ToString};

use serde::{Deserialize, Serialize};
use tautline_base::codec;
use tautline_engine::internal::{self, Command};
use tautline_engine::{Error, Geometry, GeometryId, Snapshot, StateHash};
use tautline_geometry::GeometryStore;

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
pub struct GameTick<'a> {
    pub hash: StateHash,
    pub inputs: &'a [u8],
}

pub(super) enum Record<'a> {
    Geometry { id: GeometryId, bytes: &'a [u8] },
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
    /// The format version and the simulation revision.
    versions: [u32; 2],
    geometry: GeometryStore,
}

impl Decoder {
    pub fn new(header: &Header) -> Self {
        Self { versions: [header.format_version, header.revision], geometry: GeometryStore::default() }
    }

    pub fn add_geometry(&mut self, id: GeometryId, bytes: &[u8]) -> Result<(), String> {
        if self.geometry.get(id).is_some() {
            return Err(format!("geometry {id} is given twice"));
        }
        let piece = Geometry::from_bytes(bytes).map_err(cause)?;
        if piece.id() != id {
            return Err(format!("geometry {id} has the content of {}", piece.id()));
        }
        self.geometry.insert(&piece);
        Ok(())
    }

    pub fn state(&self, head: &Keyframe<'_>, bytes: &[u8]) -> Result<Snapshot, String> {
        let state = internal::decode(bytes, self.versions, &self.geometry).map_err(cause)?;
        if state.tick() != head.tick {
            return Err(format!("the keyframe of tick {} holds tick {}", head.tick, state.tick()));
        }
        Ok(state)
    }

    /// Takes one command off the front of `bytes`.
    pub fn command(&self, bytes: &mut &[u8]) -> Result<Command, String> {
        let mut command: Command = codec::take_of_format(bytes, self.versions[0])?;
        command.link(&self.geometry).map_err(cause)?;
        Ok(command)
    }
}

/// An error's text, without calling a replay a snapshot.
fn cause(error: Error) -> String {
    if let Error::Damaged { cause, .. } = error { cause } else { error.to_string() }
}
