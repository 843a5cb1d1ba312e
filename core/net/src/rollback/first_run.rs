//! What a sync test keeps of a tick's first run, to name the fields in which a later run differs.

use alloc::vec::Vec;

use serde::Serialize;
use tautline_base::tree::Tree;
use tautline_engine::diff::{self, trees};
use tautline_engine::{Snapshot, World};
use tautline_replay::Part;

use super::Error;
use super::game::Hashes;

#[derive(Default)]
pub(super) struct FirstRun {
    /// `None` outside a sync test.
    hashes: Option<Hashes>,
    world: Snapshot,
    /// No clone would do, since a game that desyncs may share state with its clones.
    game: Option<Tree>,
}

impl FirstRun {
    pub fn keep(&mut self, hashes: Hashes, world: &World, game: &impl Serialize) {
        world.save(&mut self.world);
        (self.hashes, self.game) = (Some(hashes), Tree::try_of(game).ok());
    }

    pub fn forget(&mut self) {
        self.hashes = None;
    }

    pub fn compare(&self, hashes: Hashes, world: &World, game: &impl Serialize) -> Result<(), Error> {
        let Some(kept) = self.hashes.filter(|&kept| kept != hashes) else { return Ok(()) };
        let (part, first, again) = match kept.world == hashes.world {
            false => (Part::World, kept.world, hashes.world),
            true => (Part::Game, kept.game, hashes.game),
        };
        let mut differences: Vec<_> = diff::snapshots(&self.world, &world.snapshot());
        differences.extend(trees::compare("game", self.game.as_ref(), Tree::try_of(game).ok().as_ref()));
        Err(Error::Desync { tick: world.tick(), part, first, again, differences })
    }
}
