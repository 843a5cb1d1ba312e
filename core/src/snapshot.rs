//! A world's state, saved in memory or as portable bytes. docs/formats.md gives the layout.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use crate::codec::{self, checksum};
use crate::limits::MAX_SNAPSHOT_BYTES;
use crate::macros::reusing_clone;
use crate::state::State;
use crate::{Error, StateHash};

/// The version of the snapshot and replay formats that this build writes.
pub const FORMAT_VERSION: u32 = 1;

/// The version of the physics. Two builds with the same revision give the same hashes.
pub const SIMULATION_REVISION: u32 = 1;

const MAGIC: [u8; 8] = *b"TAUTSNAP";

/// A copy of all of a world's state. Loading it into any world gives that world the same future.
///
/// ```
/// use tautline::{BodyDef, Snapshot, World};
///
/// let mut world = World::default();
/// world.create_body(BodyDef::dynamic())?;
/// let bytes = world.snapshot().to_bytes();
///
/// let mut elsewhere = World::default();
/// elsewhere.load(&Snapshot::from_bytes(&bytes)?);
/// world.step();
/// elsewhere.step();
/// assert_eq!(world.hash(), elsewhere.hash());
/// # Ok::<(), tautline::Error>(())
/// ```
#[derive(Default)]
pub struct Snapshot {
    pub(crate) state: State,
}

reusing_clone!(Snapshot { state });

impl Snapshot {
    /// The tick at which it was saved.
    pub fn tick(&self) -> u64 {
        self.state.header.tick
    }

    /// The hash that the world had.
    pub fn hash(&self) -> StateHash {
        self.state.hash()
    }

    /// Versioned, checksummed bytes that are the same on every machine.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        codec::encode(&(MAGIC, FORMAT_VERSION, SIMULATION_REVISION), &mut bytes);
        self.state.encode(&mut bytes);
        codec::encode(&checksum(&bytes), &mut bytes);
        bytes
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote. Bytes of another [`SIMULATION_REVISION`] open
    /// too, without the solver's caches.
    ///
    /// # Errors
    /// The bytes are damaged, hold a value beyond the limits, or are of a later format.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let damaged = |cause| Error::Damaged { cause };
        if !bytes.starts_with(&MAGIC) {
            return Err(damaged("it does not start as a snapshot does".into()));
        }
        if bytes.len() > MAX_SNAPSHOT_BYTES as usize {
            return Err(damaged(format!("it is longer than {MAX_SNAPSHOT_BYTES} bytes")));
        }
        let sound =
            bytes.split_last_chunk().filter(|(content, sum)| checksum(content) == u128::from_le_bytes(**sum));
        let (mut content, _) = sound.ok_or_else(|| damaged("its checksum does not match".into()))?;
        let (_, version, revision): ([u8; 8], u32, u32) = codec::take(&mut content).map_err(damaged)?;
        match version {
            0 => Err(damaged("there is no format version 0".into())),
            FORMAT_VERSION => Ok(Self { state: State::decode(content, revision).map_err(damaged)? }),
            found => Err(Error::NewerFormat { found, supported: FORMAT_VERSION }),
        }
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Snapshot").field("tick", &self.tick()).field("hash", &self.hash()).finish()
    }
}

impl State {
    /// Appends the model, then the solver's caches.
    pub fn encode(&self, bytes: &mut Vec<u8>) {
        codec::encode(self, bytes);
        self.parts().for_each(|part| part.encode_caches(bytes));
    }

    /// Reads and checks what [`encode`](Self::encode) wrote under a simulation revision.
    pub fn decode(mut bytes: &[u8], revision: u32) -> Result<Self, String> {
        let mut state: Self = codec::take(&mut bytes)?;
        state.adopt()?;
        if revision == SIMULATION_REVISION {
            state.parts_mut().try_for_each(|part| part.decode_caches(&mut bytes))?;
            codec::decode::<()>(bytes)?;
        }
        Ok(state)
    }
}
