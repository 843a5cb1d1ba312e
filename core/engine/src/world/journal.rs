//! The commands that a world has taken, kept for whoever records it.

use alloc::format;
use alloc::string::String;
use alloc::sync::{Arc, Weak};
use alloc::vec::Vec;

use super::World;
use crate::command::Command;

/// What has changed a world since a recorder last looked. It is no part of the state.
#[derive(Debug)]
pub(crate) struct Journal {
    /// The commands that were accepted, in order.
    pub commands: Vec<Command>,
    /// Whether the state was replaced, so that `commands` do not tell the whole story.
    pub restored: bool,
    /// Tells one recorder from another, and dies with it.
    pub reader: Weak<()>,
}

impl Journal {
    /// Whether its recorder is gone, so that nothing would ever empty it.
    pub fn is_abandoned(&self) -> bool {
        self.reader.strong_count() == 0
    }
}

/// The claim to one world's journal. The world stops keeping it when this is dropped.
pub struct Tap(Arc<()>);

impl Tap {
    pub fn new(world: &mut World) -> Result<Self, String> {
        if world.journal.as_ref().is_some_and(|journal| !journal.is_abandoned()) {
            return Err("the world is being recorded already".into());
        }
        let claim = Arc::new(());
        world.journal =
            Some(Journal { commands: Vec::new(), restored: false, reader: Arc::downgrade(&claim) });
        Ok(Self(claim))
    }

    /// Fails unless this is the tapped world, changed by nothing but commands since it was at `tick`.
    pub fn check(&self, world: &World, tick: u64) -> Result<(), String> {
        match world.journal.as_ref().filter(|journal| journal.reader.as_ptr() == Arc::as_ptr(&self.0)) {
            None => Err("this is not the world that the recording started with".into()),
            Some(journal) if journal.restored => {
                Err(format!("the world loaded a snapshot after tick {tick}"))
            }
            Some(_) if world.tick() != tick => Err(format!(
                "the world was stepped from tick {tick} to tick {} outside the recording",
                world.tick()
            )),
            Some(_) => Ok(()),
        }
    }

    /// Starts the journal afresh from the present state.
    pub fn clear(&self, world: &mut World) {
        if let Some(journal) = &mut world.journal {
            journal.commands.clear();
            journal.restored = false;
        }
    }

    /// The same, but moves what it held into `commands`.
    pub fn drain(&self, world: &mut World, commands: &mut Vec<Command>) {
        commands.clear();
        commands.extend(world.journal.iter_mut().flat_map(|journal| journal.commands.drain(..)));
        self.clear(world);
    }
}
