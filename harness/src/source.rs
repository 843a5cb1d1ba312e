//! A file that holds a world, known by its first bytes.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use tautline::limits::MAX_SNAPSHOT_BYTES;
use tautline::replay::Replay;
use tautline::{Snapshot, World};

use crate::failure::Failure;
use crate::replays;

pub enum Source {
    Replay(Box<Replay<File>>),
    Snapshot(Box<World>),
    /// Anything else, such as a scene.
    Other,
}

impl Source {
    pub fn open(path: &Path) -> Result<Self, Failure> {
        let unreadable = |error| Failure::file(path, format!("cannot be read: {error}"));
        let read = |most: u64| {
            let mut bytes = Vec::new();
            File::open(path)?.take(most).read_to_end(&mut bytes).map(|_| bytes)
        };
        // Looking into a pipe would use up its start.
        if !path.metadata().map_err(unreadable)?.is_file() {
            return Ok(Self::Other);
        }
        Ok(match &read(8).map_err(unreadable)?[..] {
            b"TAUTPLAY" => Self::Replay(replays::open(path)?.into()),
            b"TAUTSNAP" => {
                let bytes = read(u64::from(MAX_SNAPSHOT_BYTES) + 1).map_err(unreadable)?;
                let snapshot = Snapshot::from_bytes(&bytes).map_err(|error| Failure::file(path, error))?;
                Self::Snapshot(World::from(snapshot).into())
            }
            _ => Self::Other,
        })
    }
}
