//! A recording in memory.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;
use std::io::{self, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Bytes that a recording is written to, and that its clones share. Give one clone to a match, which
/// keeps its output, and read the recording from another.
///
/// ```
/// # use std::io::Write;
/// let buffer = tautline_replay::Buffer::default();
/// buffer.clone().write_all(b"ticks")?;
/// assert_eq!(buffer.take(), b"ticks");
/// assert!(buffer.to_vec().is_empty());
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Buffer(Arc<Mutex<Vec<u8>>>);

impl Buffer {
    /// A copy of what it holds. Until the recording is finished, that is a replay which is cut short.
    pub fn to_vec(&self) -> Vec<u8> {
        self.bytes().clone()
    }

    /// Moves out what it holds. A recording goes on, and what successive calls give joins into its file.
    pub fn take(&self) -> Vec<u8> {
        core::mem::take(&mut self.bytes())
    }

    fn bytes(&self) -> MutexGuard<'_, Vec<u8>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Write for Buffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.bytes().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl fmt::Debug for Buffer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Buffer").field("len", &self.bytes().len()).finish()
    }
}
