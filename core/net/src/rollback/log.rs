//! Holds ticks back from a replay for as long as a rollback may overwrite them.

use alloc::borrow::ToOwned;
use alloc::boxed::Box;
use alloc::collections::VecDeque;
use alloc::format;
use alloc::vec::Vec;
use std::io::Write;

use serde::Serialize;
use tautline_base::codec;
use tautline_engine::internal::{Command, StateView, Tap};
use tautline_engine::{Snapshot, World};
use tautline_replay::{Error, GameTick, Options, Writer};

use super::game::Hashes;

/// The buffers of one step.
#[derive(Default)]
struct Step {
    commands: Vec<Command>,
    inputs: Vec<u8>,
    /// Why the step cannot be recorded. That matters only if it is confirmed.
    fault: Option<Error>,
}

#[derive(Default)]
struct Keyframe {
    world: Snapshot,
    game: Vec<u8>,
}

struct Entry {
    step: Step,
    hashes: Hashes,
    keyframe: Option<Keyframe>,
}

pub(super) struct Log {
    writer: Writer<Box<dyn Write + Send>>,
    tap: Tap,
    options: Options,
    /// The tick that the world is at.
    tick: u64,
    /// The hashes of the last tick that was written.
    written: Hashes,
    /// The steps after that tick.
    pending: VecDeque<Entry>,
    next: Step,
    spare_steps: Vec<Step>,
    spare_keyframes: Vec<Keyframe>,
}

impl Log {
    pub fn new(
        out: Box<dyn Write + Send>,
        options: Options,
        world: &mut World,
        game: &[u8],
        hashes: Hashes,
    ) -> Result<Self, Error> {
        Ok(Self {
            tap: Tap::new(world).map_err(Error::unrecordable)?,
            writer: Writer::new(out, StateView::of(world), Some(game))?,
            options,
            tick: world.tick(),
            written: hashes,
            pending: VecDeque::new(),
            next: Step::default(),
            spare_steps: Vec::new(),
            spare_keyframes: Vec::new(),
        })
    }

    /// Forgets the steps after `tick`, which the world has just loaded.
    pub fn roll_back(&mut self, world: &mut World, tick: u64) {
        self.tick = tick;
        self.tap.drain(world, &mut self.next.commands);
        let kept = tick.saturating_sub(self.writer.last_tick());
        while self.pending.len() as u64 > kept
            && let Some(entry) = self.pending.pop_back()
        {
            self.recycle(entry);
        }
    }

    /// Notes the inputs, and the commands that the game has made of them.
    pub fn before_step(&mut self, world: &mut World, players: &[impl Serialize]) {
        self.next.inputs.clear();
        let encoded = codec::try_encode(players, &mut self.next.inputs);
        self.next.fault = self.tap.check(world, self.tick).and(encoded).err().map(Error::unrecordable);
        self.tap.drain(world, &mut self.next.commands);
    }

    /// Notes what the step led to.
    pub fn after_step(&mut self, world: &World, game: &[u8], hashes: Hashes) -> Result<(), Error> {
        self.tick += 1;
        // Sparse saving and sync tests run confirmed ticks again, which must change nothing.
        if self.tick == self.writer.last_tick() && hashes != self.written {
            return Err(Error::unrecordable(format!(
                "a rollback changed tick {}, which was confirmed",
                self.tick
            )));
        }
        if self.tick > self.writer.last_tick() {
            let keyframe = self.options.wants_keyframe(self.tick).then(|| {
                let mut keyframe = self.spare_keyframes.pop().unwrap_or_default();
                world.save(&mut keyframe.world);
                game.clone_into(&mut keyframe.game);
                keyframe
            });
            let step = core::mem::replace(&mut self.next, self.spare_steps.pop().unwrap_or_default());
            self.pending.push_back(Entry { step, hashes, keyframe });
        }
        Ok(())
    }

    /// Writes the steps up to a tick that is now certain.
    pub fn commit(&mut self, tick: u64) -> Result<(), Error> {
        while self.writer.last_tick() < tick
            && let Some(mut entry) = self.pending.pop_front()
        {
            entry.step.fault.take().map_or(Ok(()), Err)?;
            let game = GameTick { hash: entry.hashes.game, inputs: &entry.step.inputs };
            self.writer.tick(&entry.step.commands, entry.hashes.world, Some(game))?;
            if let Some(keyframe) = &entry.keyframe {
                self.writer.keyframe(StateView::saved(&keyframe.world), Some(&keyframe.game))?;
            }
            self.written = entry.hashes;
            self.recycle(entry);
        }
        Ok(())
    }

    pub fn finish(self) -> Result<(), Error> {
        self.writer.finish().map(drop)
    }

    fn recycle(&mut self, entry: Entry) {
        self.spare_steps.push(entry.step);
        self.spare_keyframes.extend(entry.keyframe);
    }
}
