//! Files that are written as a run goes, yet never cost the user a good one.
//!
//! A new file is written in place. One that exists is written as `FILE.partial`, which takes its
//! place only when the run has ended well. Devices, pipes and open descriptors are just written to.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use same_file::{Handle, is_same_file};

use crate::failure::Failure;

pub struct Output {
    /// As the user gave it.
    path: PathBuf,
    file: File,
    /// The file that this made and is writing, if it made one.
    made: Option<PathBuf>,
    /// The file that `made` will replace.
    replaces: Option<PathBuf>,
    is_stdout: bool,
}

impl Output {
    /// Opens `path`, unless it is one of the files that are `taken`, each named by its role.
    pub fn create(path: &Path, taken: &[(&str, &Path)]) -> Result<Self, Failure> {
        let clashes =
            |other: &Path| path.is_file() && other.is_file() && is_same_file(path, other).unwrap_or(false);
        if let Some((role, _)) = taken.iter().find(|(_, other)| clashes(other)) {
            return Err(Failure::file(path, format!("is also the {role}; write to another file")));
        }
        Self::open(path).map_err(|error| unwritable(path, &error))
    }

    fn open(path: &Path) -> io::Result<Self> {
        let output =
            |file, made, replaces| Self { path: path.into(), file, made, replaces, is_stdout: false };
        if path == Path::new("-") || is_stdout(path) {
            let mut output = output(stdout_file()?, None, None);
            output.is_stdout = true;
            return Ok(output);
        }
        let Ok(metadata) = fs::metadata(path) else {
            // Through a dangling link this makes the link's target, which `canonicalize` then names.
            let file = File::create(path)?;
            return Ok(output(file, fs::canonicalize(path).ok(), None));
        };
        // Opening a good file this way changes nothing, but proves that it may be written.
        let existing = OpenOptions::new().append(true).open(path)?;
        if !metadata.is_file() || is_descriptor(path) {
            return Ok(output(existing, None, None));
        }
        let replaces = fs::canonicalize(path)?;
        let (file, partial) = create_beside(&replaces)?;
        let output = output(file, Some(partial), Some(replaces));
        // Some file systems have no permissions to set.
        _ = output.file.set_permissions(metadata.permissions());
        Ok(output)
    }

    pub fn is_stdout(&self) -> bool {
        self.is_stdout
    }

    /// An unbuffered writer. It must be flushed and done with before [`commit`](Self::commit).
    pub fn writer(&self) -> impl Write + '_ {
        &self.file
    }

    /// The same, for a user that must own it.
    pub fn owned_writer(&self) -> Result<File, Failure> {
        self.file.try_clone().map_err(|error| self.failure(&error))
    }

    /// Adds to a failure where the unfinished output is.
    pub fn with_remains(&self, mut failure: Failure) -> Failure {
        if let Some(path) = self.remains() {
            failure.message += &format!("\nwhat was written so far is in {}", path.display());
        }
        failure
    }

    pub fn failure(&self, error: &dyn std::error::Error) -> Failure {
        unwritable(&self.path, error)
    }

    /// Where an unfinished run's output is, if there is any.
    pub fn remains(&self) -> Option<&Path> {
        self.made.as_deref().filter(|_| self.file.metadata().is_ok_and(|metadata| metadata.len() > 0))
    }

    /// Puts the finished file in its place.
    pub fn commit(&self) -> Result<(), Failure> {
        let (Some(partial), Some(replaces)) = (&self.made, &self.replaces) else { return Ok(()) };
        self.file
            .sync_all()
            .and_then(|()| fs::rename(partial, replaces))
            .map_err(|error| self.failure(&error))
    }
}

impl Drop for Output {
    /// A run that was refused before it began leaves no empty file behind.
    fn drop(&mut self) {
        if let (Some(made), None) = (&self.made, self.remains()) {
            _ = fs::remove_file(made);
        }
    }
}

fn unwritable(path: &Path, error: &dyn std::error::Error) -> Failure {
    Failure::file(path, format!("cannot be written: {error}"))
}

/// Makes `FILE.partial`, or `FILE.partial2` and so on, to spare what an earlier run left.
fn create_beside(path: &Path) -> io::Result<(File, PathBuf)> {
    let mut attempt = 1_u32;
    loop {
        let suffix = if attempt == 1 { "partial".into() } else { format!("partial{attempt}") };
        let partial = path.with_added_extension(suffix);
        match File::create_new(&partial) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => attempt += 1,
            outcome => return outcome.map(|file| (file, partial)),
        }
    }
}

/// Whether the path stands for a descriptor that is already open, whatever file is behind that.
fn is_descriptor(path: &Path) -> bool {
    ["/dev/stderr", "/dev/fd", "/proc"].iter().any(|special| path.starts_with(special))
}

fn is_stdout(path: &Path) -> bool {
    // Comparing opens the file, which on a named pipe would wait for a writer.
    let same = || Ok::<_, io::Error>(path.is_file() && Handle::from_path(path)? == Handle::stdout()?);
    ["/dev/stdout", "/dev/fd/1"].map(Path::new).contains(&path) || same().unwrap_or(false)
}

/// Standard output with its own position in the file, so that the summary follows what is written.
fn stdout_file() -> io::Result<File> {
    Handle::stdout()?.as_file().try_clone()
}
