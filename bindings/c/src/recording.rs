//! A recording that follows its world through rollbacks.
//!
//! The host says nothing of which ticks are final, so all are kept, and a replay is written from them on request.
//! Equal hashes mean equal states, so a hash tells whether a loaded state is one of them, however it was reached.

use tautline::replay::{self, Options};
use tautline::{Snapshot, StateHash, World};
use tautline_base::codec;
use tautline_engine::internal::{self, Command, StateView, Tap};
use tautline_geometry::GeometryStore;
use tautline_replay::Writer;

use crate::TlStatus;
use crate::status::Outcome;

#[derive(Clone, Copy)]
struct Tick {
    hash: StateHash,
    /// Where the commands that led to it end.
    end: usize,
}

/// How a saved state follows from a recorded tick.
#[derive(Default)]
pub(crate) struct Bookmark {
    /// That tick's hash, if the state was saved during a recording.
    base: Option<StateHash>,
    /// The commands that had been given since.
    commands: Vec<u8>,
    geometry: GeometryStore,
}

impl Bookmark {
    pub fn set(&mut self, recording: Option<&Recording>, world: &World) {
        self.base = recording.map(|recording| recording.ticks[recording.now].hash);
        self.commands.clear();
        self.geometry = GeometryStore::default();
        if let Some(Recording { pending, .. }) = recording {
            self.commands.extend(&pending.commands);
            pending.geometry.iter().for_each(|piece| self.geometry.insert(piece));
            self.add(internal::journal(world));
        }
    }

    fn add(&mut self, commands: &[Command]) {
        for command in commands {
            codec::encode(command, &mut self.commands);
            command.geometry().into_iter().for_each(|piece| self.geometry.insert(piece));
        }
    }
}

pub(crate) struct Recording {
    tap: Tap,
    /// The start, and then those of the later ticks that a replay has keyframes at.
    keyframes: Vec<Snapshot>,
    /// From the start. Those after `now` were undone, and stay until a step takes another course.
    ticks: Vec<Tick>,
    now: usize,
    commands: Vec<u8>,
    geometry: GeometryStore,
    /// The commands of the present tick that the last load brought with it.
    pending: Bookmark,
}

impl Recording {
    pub fn new(world: &mut World) -> Outcome<Self> {
        Ok(Self {
            tap: Tap::new(world).map_err(|cause| TlStatus::Invalid.because(cause))?,
            keyframes: vec![world.snapshot()],
            ticks: vec![Tick { hash: world.hash(), end: 0 }],
            now: 0,
            commands: Vec::new(),
            geometry: GeometryStore::default(),
            pending: Bookmark::default(),
        })
    }

    fn first_tick(&self) -> u64 {
        self.keyframes[0].tick()
    }

    pub fn step(&mut self, world: &mut World) {
        self.pending.add(internal::journal(world));
        self.tap.clear(world);
        world.step();
        let hash = world.hash();
        self.now += 1;
        if self.ticks.get(self.now).is_none_or(|undone| undone.hash != hash) {
            self.ticks.truncate(self.now);
            self.keyframes
                .truncate(self.keyframes.partition_point(|keyframe| keyframe.tick() < world.tick()));
            self.commands.truncate(self.ticks[self.now - 1].end);
            self.commands.extend(&self.pending.commands);
            self.pending.geometry.iter().for_each(|piece| self.geometry.insert(piece));
            self.ticks.push(Tick { hash, end: self.commands.len() });
            self.keyframes.extend(Options::default().wants_keyframe(world.tick()).then(|| world.snapshot()));
        }
        self.pending.set(None, world);
    }

    /// Loads a state that follows from a recorded tick, or starts afresh from one that is not after the start.
    pub fn load(&mut self, world: &mut World, state: &Snapshot, bookmark: &Bookmark) -> Outcome {
        let index = state.tick().checked_sub(self.first_tick()).and_then(|index| usize::try_from(index).ok());
        let recorded = index.and_then(|index| self.ticks.get(index)).map(|tick| tick.hash);
        let follows = recorded.is_some() && recorded == bookmark.base;
        let is_known = follows || recorded == Some(state.hash());
        if !is_known && state.tick() > self.first_tick() {
            return Err(TlStatus::Invalid.because(format_args!(
                "this state of tick {} does not follow from what is recorded: stop the recording first",
                state.tick()
            )));
        }
        world.load(state);
        self.tap.clear(world);
        self.pending.set(None, world);
        if follows {
            self.pending.commands.extend(&bookmark.commands);
            self.pending.geometry.clone_from(&bookmark.geometry);
        }
        if !is_known {
            (self.keyframes, self.ticks) = (vec![state.clone()], vec![Tick { hash: state.hash(), end: 0 }]);
        }
        self.now = index.filter(|_| is_known).unwrap_or(0);
        Ok(())
    }

    /// A whole replay, up to a tick or else to the present.
    pub fn replay(&self, last_tick: u64) -> Result<Vec<u8>, replay::Error> {
        let count = last_tick.saturating_sub(self.first_tick()).min(self.now as u64) as usize;
        let mut writer = Writer::new(Vec::new(), StateView::saved(&self.keyframes[0]), None)?;
        let mut keyframes = self.keyframes[1..].iter().peekable();
        for [before, tick] in self.ticks[..=count].array_windows() {
            writer.tick(&self.decode(&self.commands[before.end..tick.end]), tick.hash, None)?;
            if let Some(keyframe) = keyframes.next_if(|keyframe| keyframe.tick() == writer.last_tick()) {
                writer.keyframe(StateView::saved(keyframe), None)?;
            }
        }
        writer.finish()
    }

    fn decode(&self, mut bytes: &[u8]) -> Vec<Command> {
        let mut commands = Vec::new();
        while !bytes.is_empty() {
            let mut command: Command = codec::take(&mut bytes).expect("this recording encoded it");
            command.link(&self.geometry).expect("its geometry was kept with it");
            commands.push(command);
        }
        commands
    }
}
