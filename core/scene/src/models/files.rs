//! Where the files that a scene names come from: the disk, or the caller's memory.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use std::fs::{self, File};
use std::io::Read as _;
use std::path::{Component, Path, PathBuf};

use tautline_base::limits::MAX_MODEL_BYTES;

use super::Parsed;

/// Model files in memory, for a game whose assets are not on a disk.
#[derive(Clone, Debug, Default)]
pub struct Files(Arc<BTreeMap<PathBuf, Vec<u8>>>);

impl Files {
    /// Adds or replaces a file. Its name is the path by which a scene names it, such as `models/rock.obj`.
    pub fn insert(&mut self, name: &str, bytes: Vec<u8>) {
        Arc::make_mut(&mut self.0).insert(plain(Path::new(name)), bytes);
    }
}

/// One spelling for each path: with no `.` or `..` that can be left out, and alike for either kind of slash.
fn plain(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in Path::new(&path.to_string_lossy().replace('\\', "/")).components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
            part => plain.push(part),
        }
    }
    plain
}

pub(super) enum Storage {
    Disk,
    Memory(Files),
}

impl Storage {
    /// The path that all names of one file share.
    pub fn canonical(&self, path: &Path) -> Parsed<PathBuf> {
        match self {
            Self::Disk => fs::canonicalize(path).map_err(|error| unreadable(path, &error)),
            Self::Memory(_) => Ok(plain(path)),
        }
    }

    /// The bytes of a file that has no more than `most`.
    pub fn read(&self, path: &Path, most: usize) -> Parsed<Vec<u8>> {
        let Self::Memory(Files(files)) = self else { return read_from_disk(path, most) };
        let bytes = files
            .get(&plain(path))
            .ok_or_else(|| format!("{} is not among the files that were given", path.display()))?;
        check_size(bytes.len() as u64, most).map(|()| bytes.clone())
    }
}

fn read_from_disk(path: &Path, most: usize) -> Parsed<Vec<u8>> {
    let metadata = fs::metadata(path).map_err(|error| unreadable(path, &error))?;
    // Opening a pipe could wait for ever.
    if !metadata.is_file() {
        return Err(format!("{} is not an ordinary file", path.display()));
    }
    check_size(metadata.len(), most)?;
    let mut bytes = Vec::new();
    let outcome = File::open(path).and_then(|file| file.take(metadata.len()).read_to_end(&mut bytes));
    outcome.map(|_| bytes).map_err(|error| unreadable(path, &error))
}

fn check_size(bytes: u64, most: usize) -> Parsed {
    if bytes > most as u64 {
        return Err(format!("a model may have {} MiB at most", MAX_MODEL_BYTES >> 20));
    }
    Ok(())
}

fn unreadable(path: &Path, error: &std::io::Error) -> String {
    format!("{} cannot be read: {error}", path.display())
}
