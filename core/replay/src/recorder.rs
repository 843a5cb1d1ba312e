//! Records a world that only ever goes forwards.

use alloc::vec::Vec;
use core::fmt;
use std::io::Write;

use tautline_base::setters;
use tautline_engine::World;
use tautline_engine::internal::{Command, StateView, Tap};

use super::Error;
use super::writer::Writer;

/// How a replay is recorded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// A keyframe is written at each tick that is a multiple of this. More of them make a seek
    /// faster and the file larger. The default is 600. With 0 the start is the only one.
    pub keyframe_interval: u32,
}

impl Default for Options {
    fn default() -> Self {
        Self { keyframe_interval: 600 }
    }
}

impl Options {
    setters! {
        /// Sets [`keyframe_interval`](#structfield.keyframe_interval).
        keyframe_interval(u32) => keyframe_interval;
    }

    #[doc(hidden)]
    pub fn wants_keyframe(self, tick: u64) -> bool {
        tick.checked_rem(self.keyframe_interval.into()) == Some(0)
    }
}

/// Writes a replay of one world as it runs. See the `replay` module for an example.
///
/// Change the world by its own methods, and step it with [`step`](Self::step). Each tick is
/// flushed as it is written, so a crash keeps what was played.
pub struct Recorder<W: Write> {
    writer: Writer<W>,
    tap: Tap,
    options: Options,
    commands: Vec<Command>,
}

impl<W: Write> Recorder<W> {
    /// Starts a replay from the world as it is now, at any tick.
    ///
    /// # Errors
    /// Writing failed, or another recorder has this world.
    pub fn new(out: W, world: &mut World, options: Options) -> Result<Self, Error> {
        let tap = Tap::new(world).map_err(Error::unrecordable)?;
        Ok(Self { writer: Writer::new(out, StateView::of(world), None)?, tap, options, commands: Vec::new() })
    }

    /// Steps the world, and records the step with the commands that came before it.
    ///
    /// # Errors
    /// [`Error::Unrecordable`] if the world is another one, or was stepped or loaded without the
    /// recorder. [`Error::Io`] if writing failed: the world has then made its step, and later
    /// calls are refused. Either way the file plays as far as it goes.
    pub fn step(&mut self, world: &mut World) -> Result<(), Error> {
        self.check(world)?;
        self.tap.drain(world, &mut self.commands);
        world.step();
        self.writer.tick(&self.commands, world.hash(), None)?;
        if self.options.wants_keyframe(world.tick()) {
            self.writer.keyframe(StateView::of(world), None)?;
        }
        Ok(())
    }

    /// Writes the end mark, without which the replay counts as cut, and gives the output back. The
    /// replay ends with the last step: commands given since then are not in it.
    ///
    /// # Errors
    /// As for [`step`](Self::step).
    pub fn finish(self, world: &World) -> Result<W, Error> {
        self.check(world)?;
        self.writer.finish()
    }

    fn check(&self, world: &World) -> Result<(), Error> {
        self.writer.check()?;
        self.tap.check(world, self.writer.last_tick()).map_err(Error::unrecordable)
    }
}

impl<W: Write> fmt::Debug for Recorder<W> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Recorder").field("tick", &self.writer.last_tick()).finish_non_exhaustive()
    }
}
