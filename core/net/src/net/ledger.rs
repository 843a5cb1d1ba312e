//! A match's services for a host that runs its own rollback, such as `bevy_ggrs`.

use alloc::boxed::Box;
use alloc::collections::VecDeque;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;
use std::io::Write;

use serde::Serialize;
use tautline_base::codec;
use tautline_base::tree::Tree;
use tautline_engine::diff::{self, Difference, trees};
use tautline_engine::internal::{self, Command, StateView, Tap};
use tautline_engine::{Snapshot, StateHash, World};
use tautline_replay::{self as replay, GameTick, Options, Part, Writer};

use super::notice::Predictions;
use super::{DesyncReport, Notice};
use crate::rollback::Error;

/// A value of the game's: its bytes for a replay, and its fields for a report.
struct Value {
    bytes: Vec<u8>,
    tree: Tree,
}

impl Value {
    fn of(value: &(impl Serialize + ?Sized)) -> Result<Self, Error> {
        let unusable = |cause: String| Error::invalid(format!("the game's data does not serialise: {cause}"));
        let mut bytes = Vec::new();
        codec::try_encode(value, &mut bytes).map_err(unusable)?;
        Ok(Self { bytes, tree: Tree::try_of(value).map_err(|cause| unusable(cause.to_string()))? })
    }

    fn hash(&self) -> StateHash {
        StateHash(codec::checksum(&self.bytes))
    }
}

/// One tick, and the step that led to it.
#[derive(Default)]
struct Entry {
    commands: Vec<Command>,
    /// As the step left it.
    world: Snapshot,
    /// The inputs, and the game's state.
    notes: Option<[Value; 2]>,
}

impl Entry {
    fn notes(&self) -> Result<&[Value; 2], replay::Error> {
        let unnoted = || format!("tick {} has no note of its inputs", self.world.tick());
        self.notes.as_ref().ok_or_else(|| replay::Error::unrecordable(unnoted()))
    }

    fn begin<W: Write>(&self, out: W) -> Result<Writer<W>, replay::Error> {
        Writer::new(out, StateView::saved(&self.world), Some(&self.notes()?[1].bytes))
    }

    fn record(&self, writer: &mut Writer<impl Write>, options: Options) -> Result<(), replay::Error> {
        let [inputs, game] = self.notes()?;
        let noted = GameTick { hash: game.hash(), inputs: &inputs.bytes };
        writer.tick(&self.commands, self.world.hash(), Some(noted))?;
        if options.wants_keyframe(self.world.tick()) {
            writer.keyframe(StateView::saved(&self.world), Some(&game.bytes))?;
        }
        Ok(())
    }
}

/// A point that a [`Ledger`] can go back to: a tick, and the commands since its step.
#[derive(Clone, Debug)]
pub struct Mark {
    tick: u64,
    commands: Vec<Command>,
}

impl Mark {
    /// The world's tick there.
    pub fn tick(&self) -> u64 {
        self.tick
    }
}

/// Keeps a world's recent ticks for a host that has its own rollback and its own game state. It gives that
/// host a [`Match`](super::Match)'s recording, notices of events and desync reports.
///
/// In each frame the host gives commands, and calls [`step`](Self::step) and [`note`](Self::note). It saves with
/// [`mark`](Self::mark), and loads with [`rewind`](Self::rewind). When a rollback has caught up, it calls
/// [`confirm`](Self::confirm).
pub struct Ledger {
    tap: Tap,
    /// The ticks from the oldest to the present, then those that were undone, then those that were forgotten.
    entries: VecDeque<Entry>,
    /// The index of the present.
    now: usize,
    /// The last tick that has ever run, and the last that is confirmed.
    furthest: u64,
    confirmed: u64,
    /// The first tick that has been run or undone since the last notices.
    changed_from: Option<u64>,
    predictions: Predictions,
    /// Whether a tick that runs again must come out the same.
    is_sync_test: bool,
    recording: Option<(Writer<Box<dyn Write + Send + Sync>>, Options)>,
}

impl Ledger {
    /// Starts from a world and the game's state as they are. In a sync test, a tick that runs again is
    /// compared with its last run.
    ///
    /// # Errors
    /// The world is being recorded already, or the game's state does not serialise.
    pub fn new(world: &mut World, game: &impl Serialize, is_sync_test: bool) -> Result<Self, Error> {
        let notes = Some([Value::of(&())?, Value::of(game)?]);
        Ok(Self {
            tap: Tap::new(world).map_err(replay::Error::unrecordable)?,
            entries: [Entry { commands: Vec::new(), world: world.snapshot(), notes }].into(),
            now: 0,
            furthest: world.tick(),
            confirmed: world.tick(),
            changed_from: None,
            predictions: Predictions::default(),
            is_sync_test,
            recording: None,
        })
    }

    /// Steps the world, and saves it in buffers that are reused.
    ///
    /// # Errors
    /// [`Error::Desync`] comes after the step. [`Error::Invalid`] means that the world is another, or was
    /// stepped or loaded without the ledger, and then nothing has changed.
    pub fn step(&mut self, world: &mut World) -> Result<(), Error> {
        self.tap.check(world, self.tick()).map_err(Error::invalid)?;
        self.now += 1;
        if self.entries.len() == self.now {
            self.entries.push_back(Entry::default());
        }
        let entry = &mut self.entries[self.now];
        self.tap.drain(world, &mut entry.commands);
        world.step();
        let tick = world.tick();
        let mut outcome = Ok(());
        if !self.is_sync_test || tick > self.furthest {
            entry.notes = None;
        } else if entry.world.hash() != world.hash() {
            let differences = diff::snapshots(&entry.world, &world.snapshot());
            outcome = Err(desync(tick, Part::World, [entry.world.hash(), world.hash()], differences));
        }
        world.save(&mut entry.world);
        self.furthest = self.furthest.max(tick);
        self.note_change(tick);
        outcome
    }

    /// Notes the inputs of the last step, and the game's state after it.
    ///
    /// # Errors
    /// [`Error::Desync`], or [`Error::Invalid`] if either does not serialise.
    pub fn note(&mut self, inputs: &(impl Serialize + ?Sized), game: &impl Serialize) -> Result<(), Error> {
        let (tick, now) = (self.tick(), [Value::of(inputs)?, Value::of(game)?]);
        let notes = &mut self.entries[self.now].notes;
        let earlier = notes.take().filter(|[_, earlier]| self.is_sync_test && earlier.bytes != now[1].bytes);
        let [_, game] = notes.insert(now);
        earlier.map_or(Ok(()), |[_, earlier]| {
            let differences = trees::compare("game", Some(&earlier.tree), Some(&game.tree));
            Err(desync(tick, Part::Game, [earlier.hash(), game.hash()], differences))
        })
    }

    /// The present.
    pub fn mark(&self, world: &World) -> Mark {
        Mark { tick: self.tick(), commands: internal::journal(world).to_vec() }
    }

    /// Takes the world back to a mark, in its own buffers.
    ///
    /// # Errors
    /// That tick has been forgotten or undone.
    pub fn rewind(&mut self, world: &mut World, mark: &Mark) -> Result<(), Error> {
        let lost = || Error::invalid(format!("tick {} is not kept, so nothing can go back to it", mark.tick));
        self.now = self.index_of(mark.tick).ok_or_else(lost)?;
        world.load(&self.entries[self.now].world);
        self.tap.clear(world);
        self.note_change(mark.tick + 1);
        // Giving them again also puts them back in the journal, for the next step.
        let refused = |cause| Error::invalid(format!("the mark is of a past that was undone: {cause}"));
        mark.commands.iter().try_for_each(|it| internal::apply(world, it.clone()).map(drop).map_err(refused))
    }

    /// Takes the ticks up to one as final, records them, and forgets all but the last `kept` of them. Gives
    /// what has become of events since the last call, and whether the recording has stopped.
    pub fn confirm(&mut self, tick: u64, kept: u64) -> Vec<Notice> {
        let (mut notices, oldest) = (Vec::new(), self.oldest());
        let entry = |tick: u64| &self.entries[(tick - oldest) as usize];
        let events = |tick| StateView::saved(&entry(tick).world).events();
        if let Some(first) = self.changed_from.take() {
            // Sparse saving and sync tests run confirmed ticks again.
            let first = first.max(self.confirmed + 1);
            self.predictions.revise(first, (first..=self.tick()).map(events), &mut notices);
        }
        for tick in self.confirmed + 1..=tick.min(self.tick()) {
            self.predictions.confirm(tick, events(tick), &mut notices);
            if let Some((writer, options)) = &mut self.recording
                && let Err(error) = entry(tick).record(writer, *options)
            {
                self.recording = None;
                notices.push(Notice::RecordingStopped(error));
            }
            self.confirmed = tick;
        }
        let count = self.confirmed.min(self.tick()).saturating_sub(kept).saturating_sub(oldest) as usize;
        self.entries.rotate_left(count);
        self.now -= count;
        notices
    }

    /// The last tick that is final. A recording has been written up to it.
    pub fn confirmed_tick(&self) -> u64 {
        self.confirmed
    }

    /// Records from the confirmed tick on.
    ///
    /// # Errors
    /// It is recording already, a rollback has not caught up with that tick, or writing failed.
    pub fn record(&mut self, out: impl Write + Send + Sync + 'static, options: Options) -> Result<(), Error> {
        if self.recording.is_some() {
            return Err(Error::invalid("the match is being recorded already"));
        }
        let start = self.index_of(self.confirmed).ok_or_else(|| Error::invalid("a rollback is under way"))?;
        self.recording = Some((self.entries[start].begin(Box::new(out) as Box<_>)?, options));
        Ok(())
    }

    /// Whether a recording is being written.
    pub fn is_recording(&self) -> bool {
        self.recording.is_some()
    }

    /// Ends the recording at the confirmed tick, with its end mark.
    ///
    /// # Errors
    /// Nothing is being recorded, or writing failed.
    pub fn finish_recording(&mut self) -> Result<(), Error> {
        let (writer, _) =
            self.recording.take().ok_or_else(|| Error::invalid("the match is not being recorded"))?;
        Ok(writer.finish().map(drop)?)
    }

    /// A report of all the confirmed ticks that are kept, by this seat about another.
    ///
    /// # Errors
    /// One of them has no note.
    pub fn report(&self, seat: Option<usize>, other_seat: usize) -> Result<DesyncReport, Error> {
        let entries = self.entries.range(..=self.index_of(self.confirmed).unwrap_or(self.now));
        let (mut writer, every_tick) =
            (self.entries[0].begin(Vec::new())?, Options::default().keyframe_interval(1));
        entries.clone().skip(1).try_for_each(|entry| entry.record(&mut writer, every_tick))?;
        let trees = entries.map(|entry| Ok(entry.notes()?.each_ref().map(|value| value.tree.clone())));
        let game = trees.collect::<Result<_, replay::Error>>()?;
        Ok(DesyncReport::of(seat, other_seat, self.oldest(), writer.finish()?, game))
    }

    fn oldest(&self) -> u64 {
        self.entries[0].world.tick()
    }

    fn tick(&self) -> u64 {
        self.oldest() + self.now as u64
    }

    fn index_of(&self, tick: u64) -> Option<usize> {
        usize::try_from(tick.checked_sub(self.oldest())?).ok().filter(|&index| index <= self.now)
    }

    fn note_change(&mut self, tick: u64) {
        self.changed_from = Some(self.changed_from.map_or(tick, |first| first.min(tick)));
    }
}

fn desync(tick: u64, part: Part, [first, again]: [StateHash; 2], differences: Vec<Difference>) -> Error {
    Error::Desync { tick, part, first, again, differences }
}

impl fmt::Debug for Ledger {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Ledger");
        fields.field("tick", &self.tick()).field("confirmed", &self.confirmed).finish_non_exhaustive()
    }
}
