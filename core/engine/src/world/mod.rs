//! The world: stepping, saving, loading and reading. Its commands are in the modules below.

mod actor_queries;
mod actors;
mod anchors;
mod areas;
mod bodies;
mod hooks;
mod joints;
mod journal;
mod queries;
mod rope_queries;
mod ropes;
mod shots;
pub(crate) mod snapshot;
#[cfg(feature = "threads")]
mod threads;

use core::fmt;

use journal::Journal;
pub use journal::Tap;
pub use shots::{Shot, ShotHit};
use tautline_base::id::{Id, Key};

use crate::command::Command;
use crate::solve::Stepper;
use crate::state::State;
use crate::state::query::Searcher;
use crate::{
    Actor, ActorId, Anchor, AnchorId, Area, AreaId, Attachment, AttachmentId, Body, BodyId, Contact, Control,
    ControlId, Error, Event, HookGroup, HookGroupId, Joint, JointId, LoopGroup, LoopGroupId, Random, Rope,
    RopeId, Settings, Snapshot, StateHash,
};

/// Bodies, ropes and what ties them together, advanced one tick at a time.
///
/// Every method that changes something is a command. It applies at once, rolls back with
/// [`load`](Self::load), and is recorded in a replay. A command that returns an [`Error`] has
/// changed nothing, and is refused alike on every peer.
///
/// `world[id]` reads an object and panics if it is gone; [`body`](Self::body) and its kin do not.
#[derive(Default)]
pub struct World {
    pub(crate) state: State,
    pub(crate) stepper: Stepper,
    /// Present while something records this world.
    pub(crate) journal: Option<Journal>,
}

impl World {
    /// An empty world at tick 0. [`World::default`] is one with the default settings.
    ///
    /// # Errors
    /// A setting is beyond the [`limits`](tautline_base::limits).
    pub fn new(settings: Settings) -> Result<Self, Error> {
        let mut world = Self::default();
        world.run(Command::RetuneWorld(settings))?;
        Ok(world)
    }

    /// Advances by one tick.
    pub fn step(&mut self) {
        self.stepper.step(&mut self.state, &mut |_| {});
    }

    /// The same for a profiler: it calls `ended` with the name of each phase as that ends. Most come
    /// several times. The names are for people, and may differ in another release.
    pub fn step_in_phases(&mut self, mut ended: impl FnMut(&'static str)) {
        self.stepper.step(&mut self.state, &mut ended);
    }

    /// How many steps have been taken.
    pub fn tick(&self) -> u64 {
        self.state.header.tick
    }

    /// What happened in the last step and the commands before it, in an order that is the same
    /// on every peer.
    pub fn events(&self) -> &[Event] {
        let events = &self.state.header.events;
        &events[..events.partition_point(|event| event.tick <= self.tick())]
    }

    /// The patches on which bodies touch or overlap sensors, as the last step left them, in an order
    /// that is the same on every peer.
    pub fn contacts(&self) -> impl Iterator<Item = &Contact> + Clone {
        self.state
            .contacts
            .kept()
            .chain(self.state.resting_contacts.kept())
            .filter(|contact| contact.is_touching)
    }

    /// The settings.
    pub fn settings(&self) -> &Settings {
        &self.state.header.settings
    }

    /// Changes the settings.
    ///
    /// # Errors
    /// A setting is beyond the [`limits`](tautline_base::limits).
    pub fn retune(&mut self, change: impl FnOnce(&mut Settings)) -> Result<(), Error> {
        self.run(Command::RetuneWorld(changed(self.settings(), change)))
    }

    /// Starts the world's [random numbers](Self::random) again from a seed. A new world's seed is 0.
    pub fn seed_random(&mut self, seed: u64) {
        // Nothing can refuse it.
        _ = self.run(Command::SeedRandom(seed));
    }

    /// A new generator, whose seed is drawn from the world's. To draw is a command, so it rolls back and is recorded.
    ///
    /// ```
    /// # use tautline_engine as tautline;
    /// let mut world = tautline::World::default();
    /// let start = world.snapshot();
    /// let roll = world.random().below(6);
    /// world.load(&start);
    /// assert_eq!(world.random().below(6), roll);
    /// ```
    pub fn random(&mut self) -> Random {
        let seed = self.state.header.random.clone().bits();
        _ = self.run(Command::DrawRandom);
        Random::new(seed)
    }

    /// A hash of all state. Worlds with equal hashes have the same future.
    pub fn hash(&self) -> StateHash {
        self.state.hash()
    }

    /// A new copy of all state. To save often, reuse one with [`save`](Self::save).
    pub fn snapshot(&self) -> Snapshot {
        Snapshot { state: self.state.clone() }
    }

    /// Copies all state into a snapshot, reusing its buffers.
    pub fn save(&self, snapshot: &mut Snapshot) {
        snapshot.state.clone_from(&self.state);
    }

    /// Replaces all state with a snapshot's, from this world or any other.
    pub fn load(&mut self, snapshot: &Snapshot) {
        self.replace_state(&snapshot.state);
    }

    fn replace_state(&mut self, state: &State) {
        self.state.clone_from(state);
        self.stepper.update_trees(&mut self.state);
        if let Some(journal) = &mut self.journal {
            journal.commands.clear();
            journal.restored = true;
        }
    }

    /// Applies a command and notes it in the journal. Gives the key of what it made, if anything.
    pub(crate) fn apply(&mut self, command: Command) -> Result<Option<Key>, Error> {
        self.journal.take_if(|journal| journal.is_abandoned());
        let outcome = match &mut self.journal {
            None => self.state.apply(&command, self.stepper.trees()),
            Some(Journal { commands, .. }) => {
                // It is noted first, so that the fuzzer learns of a command that panics.
                commands.push(command);
                let outcome = self.state.apply(&commands[commands.len() - 1], self.stepper.trees());
                outcome.inspect_err(|_| _ = commands.pop())
            }
        };
        self.stepper.update_trees(&mut self.state);
        outcome
    }

    fn searcher(&self) -> Searcher<'_> {
        self.state.searcher(self.stepper.trees())
    }

    fn run(&mut self, command: Command) -> Result<(), Error> {
        self.apply(command).map(drop)
    }

    fn create<I: Id>(&mut self, command: Command) -> Result<I, Error> {
        Ok(I::from_key(self.apply(command)?.expect("a command that creates gives a key")))
    }
}

fn changed<T: Clone>(value: &T, change: impl FnOnce(&mut T)) -> T {
    let mut copy = value.clone();
    change(&mut copy);
    copy
}

macro_rules! readers {
    ($($object:ident($id:ident): $one:ident, $all:ident, $find:ident, $_remove:ident in $_store:ident $_parts:tt $_tables:tt;)+) => {$(
        impl World {
            #[doc = concat!("The ", stringify!($one), " with this id, unless it is gone.")]
            pub fn $one(&self, id: $id) -> Option<&$object> {
                self.state.$all.get(id)
            }

            #[doc = concat!("All ", stringify!($all), ", in an order that is the same on every peer.")]
            pub fn $all(&self) -> impl Iterator<Item = ($id, &$object)> + Clone {
                self.state.$all.iter()
            }

            #[doc = concat!("The first ", stringify!($one), " with this name. It may search them all, so keep the id.")]
            /// An empty name finds none.
            pub fn $find(&self, name: &str) -> Option<$id> {
                self.state.$all.named(name)
            }
        }

        impl core::ops::Index<$id> for World {
            type Output = $object;

            #[track_caller]
            fn index(&self, id: $id) -> &$object {
                match self.$one(id) {
                    Some(object) => object,
                    None => panic!("{id} does not exist"),
                }
            }
        }
    )+};
}

tautline_base::object_kinds!(readers);

impl Clone for World {
    /// A world with the same state, which nothing records.
    fn clone(&self) -> Self {
        Self { state: self.state.clone(), stepper: Stepper::with_pairs_of(&self.stepper), journal: None }
    }

    /// Takes another world's state as [`load`](Self::load) does, in the buffers that it has.
    fn clone_from(&mut self, other: &Self) {
        self.replace_state(&other.state);
    }
}

impl From<Snapshot> for World {
    fn from(snapshot: Snapshot) -> Self {
        // No tree has ever followed a snapshot's store, so all of its pages still count as changed.
        let mut world = Self { state: snapshot.state, ..Self::default() };
        world.stepper.update_trees(&mut world.state);
        world
    }
}

impl fmt::Debug for World {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("World").field("tick", &self.tick()).field("hash", &self.hash()).finish()
    }
}
