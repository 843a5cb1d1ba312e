//! A file that holds a world, known by its first bytes.

use std::fs::File;
use std::io::{Cursor, Read, Seek};
use std::path::Path;

use tautline::limits::MAX_SNAPSHOT_BYTES;
use tautline::net::DesyncReport;
use tautline::replay::Replay;
use tautline::{Snapshot, World};

use crate::failure::Failure;
use crate::replays;

pub trait Seekable: Read + Seek {}

impl<T: Read + Seek> Seekable for T {}

/// A replay that is a file, or is inside a desync report.
pub type Recording = Replay<Box<dyn Seekable>>;

pub enum Source {
    Replay(Box<Recording>, Option<DesyncReport>),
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
            b"TAUTPLAY" => Self::replay(path, Box::new(File::open(path).map_err(unreadable)?), None)?,
            b"TAUTDSYN" => {
                let report = DesyncReport::from_bytes(&read(u64::MAX).map_err(unreadable)?);
                let report = report.map_err(|error| Failure::file(path, error))?;
                Self::replay(path, Box::new(Cursor::new(report.replay().to_vec())), Some(report))?
            }
            b"TAUTSNAP" => {
                let bytes = read(u64::from(MAX_SNAPSHOT_BYTES) + 1).map_err(unreadable)?;
                let snapshot = Snapshot::from_bytes(&bytes).map_err(|error| Failure::file(path, error))?;
                Self::Snapshot(World::from(snapshot).into())
            }
            _ => Self::Other,
        })
    }

    fn replay(path: &Path, bytes: Box<dyn Seekable>, report: Option<DesyncReport>) -> Result<Self, Failure> {
        let replay = Replay::open(bytes).map_err(|error| replays::failure(path, &error))?;
        Ok(Self::Replay(replay.into(), report))
    }
}
