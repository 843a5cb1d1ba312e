//! A world's state, saved in memory or as portable bytes. docs/formats.md gives the layout.

use alloc::format;
use alloc::vec::Vec;
use core::fmt;

use tautline_base::codec::{self, checksum};
use tautline_base::error::{self, damaged};
use tautline_base::limits::MAX_SNAPSHOT_BYTES;
use tautline_base::packing::{pack, unpack};
use tautline_base::reusing_clone;
use tautline_geometry::GeometryStore;

use crate::state::State;
use crate::state::bytes::SIMULATION_REVISION;
use crate::{Error, Geometry, StateHash};

/// The version of the snapshot and replay formats that this build writes.
pub const FORMAT_VERSION: u32 = 2;

const MAGIC: [u8; 8] = *b"TAUTSNAP";

/// A copy of all of a world's state. Loading it into any world gives that world the same future.
///
/// ```
/// # use tautline_engine as tautline;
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

    /// The hulls, compounds, meshes and height fields that its bodies use, each once, in order of id.
    pub fn geometry(&self) -> Vec<Geometry> {
        self.state.geometry().iter().cloned().collect()
    }

    /// Versioned, checksummed bytes that are the same on every machine. They hold each piece of
    /// [`geometry`](Self::geometry) once, and need nothing else to be read.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.bytes_with(&self.state.geometry())
    }

    /// The same without the geometry, for a reader that has it already. A level of any size then
    /// takes 16 bytes.
    ///
    /// ```
    /// # use tautline_engine as tautline;
    /// use tautline::{BodyDef, Error, Fx, Shape, Snapshot, World};
    ///
    /// let mut world = World::default();
    /// world.create_body(BodyDef::fixed().shape(Shape::height_field(50, &[Fx::ZERO; 2500], [Fx::ONE; 2])?))?;
    /// let level = world.snapshot().geometry();
    ///
    /// let bytes = world.snapshot().to_lean_bytes();
    /// assert_eq!(Snapshot::from_lean_bytes(&bytes, &level)?.hash(), world.hash());
    /// assert!(matches!(Snapshot::from_bytes(&bytes), Err(Error::MissingGeometry { .. })));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn to_lean_bytes(&self) -> Vec<u8> {
        self.bytes_with(&GeometryStore::default())
    }

    pub(crate) fn bytes_with(&self, geometry: &GeometryStore) -> Vec<u8> {
        let mut bytes = Vec::new();
        codec::encode(
            &(MAGIC, FORMAT_VERSION, SIMULATION_REVISION, geometry.iter().len() as u32),
            &mut bytes,
        );
        for piece in geometry.iter().map(Geometry::to_bytes) {
            codec::encode(&(piece.len() as u64), &mut bytes);
            bytes.extend(piece);
        }
        let mut state = Vec::new();
        self.state.encode(&mut state);
        pack(&state, &mut bytes);
        codec::encode(&checksum(&bytes), &mut bytes);
        bytes
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote. Bytes of another [`SIMULATION_REVISION`] open
    /// too, without the solver's caches.
    ///
    /// # Errors
    /// The bytes are damaged, hold a value beyond the limits, are of a later format, or leave out
    /// geometry.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Self::from_lean_bytes(bytes, [])
    }

    /// Reads either form of bytes, and takes from `geometry` the pieces that they leave out.
    ///
    /// # Errors
    /// [`Error::MissingGeometry`] if a piece is in neither. Otherwise as for
    /// [`from_bytes`](Self::from_bytes).
    pub fn from_lean_bytes<'a>(
        bytes: &[u8],
        geometry: impl IntoIterator<Item = &'a Geometry>,
    ) -> Result<Self, Error> {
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
            1..=FORMAT_VERSION => {
                let mut store: GeometryStore = geometry.into_iter().collect();
                for _ in 0..codec::take::<u32>(&mut content).map_err(damaged)? {
                    store.insert(&Geometry::from_bytes(codec::take(&mut content).map_err(damaged)?)?);
                }
                Ok(Self {
                    state: State::decode(&unpack(content).map_err(damaged)?, [version, revision], &store)?,
                })
            }
            found => Err(error::newer_format(found, FORMAT_VERSION)),
        }
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Snapshot").field("tick", &self.tick()).field("hash", &self.hash()).finish()
    }
}
