//! Stepping on several threads.

use std::io;

use tautline_base::limits::MAX_THREADS;

use super::World;

impl World {
    /// Lets a step use up to `count` threads, the caller's among them. A new or cloned world has 1.
    ///
    /// This is no command and changes no result, so peers need not agree on it. Each step shares out ropes, actors and
    /// rigs that are apart from each other, if that pays. It does for ropes that touch things, and for cloth.
    ///
    /// ```
    /// # use tautline_engine as tautline;
    /// let mut world = tautline::World::default();
    /// world.set_threads(2)?;
    /// # Ok::<(), std::io::Error>(())
    /// ```
    ///
    /// # Errors
    /// The count is not from 1 to [`MAX_THREADS`], or a thread cannot be started. The world keeps those that it had.
    pub fn set_threads(&mut self, count: u32) -> io::Result<()> {
        if !(1..=MAX_THREADS).contains(&count) {
            let cause = alloc::format!("a world takes from 1 to {MAX_THREADS} threads, not {count}");
            return Err(io::Error::new(io::ErrorKind::InvalidInput, cause));
        }
        self.stepper.set_threads(count as usize)
    }
}
