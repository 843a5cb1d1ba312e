//! Saves, loads and checksums the physics for `bevy_ggrs`.
//!
//! Objects are made at the end of each frame too, and before a session's first. So no save holds a component
//! that still has to read a transform or another entity's id, neither of which a rollback restores.

mod history;
mod reports;

use std::hash::Hasher;
use std::marker::PhantomData;
use std::path::PathBuf;

use bevy::prelude::*;
use bevy_ggrs::ggrs::{Config, InputStatus};
use bevy_ggrs::{
    AdvanceWorld, AdvanceWorldSystems, ChecksumPart, ComponentSnapshotPlugin, GgrsSchedule, LoadWorld,
    LoadWorldSystems, LocalPlayers, PlayerInputs, RollbackApp, RollbackFrameCount, RollbackFrameRate,
    SaveWorld, SaveWorldSystems, Session, Strategy,
};
pub use history::History;
pub use reports::SessionEvent;
use serde::Serialize;
use tautline::net::Notice;
use tautline::rollback::{Error, Player};

use crate::components::{Maker, Spawned};
use crate::create::{create, link};
use crate::{
    Attachment, Body, Character, ConfirmedEvent, Joint, Physics, PhysicsEvent, PhysicsPlugin, PhysicsSystems,
    Rope, WithdrawnEvent,
};

/// Runs the physics in `GgrsSchedule`, in place of [`PhysicsPlugin`]. Add it after `GgrsPlugin::<C>`.
///
/// It keeps `RollbackFrameRate` at the world's tick rate.
pub struct RollbackPlugin<C, S = ()> {
    state: fn(&mut World) -> S,
    reports: Option<PathBuf>,
    kept_ticks: u32,
    config: PhantomData<fn(C)>,
}

impl<C> Default for RollbackPlugin<C> {
    fn default() -> Self {
        Self { state: |_| (), reports: None, kept_ticks: 120, config: PhantomData }
    }
}

impl<C, S> RollbackPlugin<C, S> {
    /// Reads the game's own state after each frame. It joins the checksum and the recording, and sync tests and
    /// desync reports name its fields. It must hold no entity id, and nothing in the order of a query.
    pub fn state<T: Serialize>(self, state: fn(&mut World) -> T) -> RollbackPlugin<C, T> {
        RollbackPlugin { state, reports: self.reports, kept_ticks: self.kept_ticks, config: PhantomData }
    }

    /// Writes a report into a folder at a session's first desync, if the session has desync detection on. The
    /// plug-in then takes the session's events, and passes them on as [`SessionEvent`].
    #[must_use]
    pub fn reports(self, folder: impl Into<PathBuf>) -> Self {
        Self { reports: Some(folder.into()), ..self }
    }

    /// How many confirmed ticks a report holds. They must outlast the interval of desync detection and a round
    /// trip. Each is a copy of the world. The default is 120.
    #[must_use]
    pub fn kept_ticks(self, kept_ticks: u32) -> Self {
        Self { kept_ticks, ..self }
    }
}

/// A sync test has found a difference, the recording has stopped, or the world was changed behind the
/// plug-in's back. It is logged too.
#[derive(Message, Debug, Deref)]
pub struct RollbackError(pub Error);

impl<C: Config, S: Serialize + 'static> Plugin for RollbackPlugin<C, S> {
    fn build(&self, app: &mut App) {
        let (state, kept_ticks) = (self.state, self.kept_ticks);
        let checksum = app.world_mut().spawn(ChecksumPart(0)).id();
        let before_frame = move |world: &mut World| begin::<C, S>(world, state, 1);
        let after_frame = move |world: &mut World| keep::<C, S>(world, state);
        let save = move |world: &mut World| {
            begin::<C, S>(world, state, 0);
            let sum = world.resource::<Physics>().hash().0 ^ u128::from(hash(&state(world)));
            world.entity_mut(checksum).insert(ChecksumPart(sum));
        };
        app.add_plugins(PhysicsPlugin::new(GgrsSchedule))
            .add_plugins((saving::<Body>(), saving::<Rope>(), saving::<Attachment>(), saving::<Joint>()))
            .rollback_component_with_copy::<Character>()
            .rollback_component_with_copy::<Spawned>()
            .init_resource::<History>()
            .add_message::<RollbackError>()
            .add_systems(First, keep_rate)
            .add_systems(AdvanceWorld, before_frame.before(AdvanceWorldSystems::First))
            .add_systems(AdvanceWorld, after_frame.in_set(AdvanceWorldSystems::Last))
            .add_systems(SaveWorld, save.in_set(SaveWorldSystems::Checksum))
            .add_systems(LoadWorld, (load, link).chain().in_set(LoadWorldSystems::Mapping))
            .add_systems(
                RunFixedMainLoop,
                (move || kept_ticks).pipe(confirm::<C>).in_set(PhysicsSystems::Draw),
            );
        if let Some(folder) = &self.reports {
            let watch = reports::watch::<C>.after(PhysicsSystems::Draw);
            app.insert_resource(reports::Folder(folder.clone()))
                .add_message::<SessionEvent<C>>()
                .add_systems(RunFixedMainLoop, watch.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop));
        }
    }
}

/// Saves a component with its stamp, which a clone leaves out.
struct Stamped<M>(PhantomData<M>);

impl<M: Maker> Strategy for Stamped<M> {
    type Target = M;
    type Stored = M;

    fn store(target: &M) -> M {
        let mut copy = target.clone();
        copy.recipe_mut().stamp = target.recipe().stamp;
        copy
    }

    fn load(stored: &M) -> M {
        Self::store(stored)
    }
}

fn saving<M: Maker>() -> impl Plugin {
    ComponentSnapshotPlugin::<Stamped<M>>::default()
}

fn hash(state: &impl Serialize) -> u64 {
    let mut hasher = bevy_ggrs::checksum_hasher();
    // A state that does not serialise is reported when it is noted.
    hasher.write(&bincode::serde::encode_to_vec(state, bincode::config::standard()).unwrap_or_default());
    hasher.finish()
}

fn keep_rate(physics: Res<Physics>, mut commands: Commands) {
    commands.insert_resource(RollbackFrameRate(physics.settings().tick_rate as usize));
}

fn with_history(world: &mut World, act: impl FnOnce(&mut History, &mut Physics) -> Result<(), Error>) {
    world.resource_scope(|world, mut history: Mut<History>| {
        let outcome = act(&mut history, &mut world.resource_mut());
        history.errors.extend(outcome.err());
    });
}

/// Starts the history if this is a session's first frame. The frame count is `ahead` of the world by so many.
fn begin<C: Config, S: Serialize>(world: &mut World, state: fn(&mut World) -> S, ahead: i32) {
    let frame = world.resource::<RollbackFrameCount>().0 - ahead;
    if world.resource::<History>().is_at(frame) {
        return;
    }
    world.run_system_cached(create).expect("the plug-in has added its resources");
    let is_sync_test = matches!(world.get_resource::<Session<C>>(), Some(Session::SyncTest(_)));
    let (game, seat) = (state(world), world.resource::<LocalPlayers>().0.iter().min().copied());
    with_history(world, |history, physics| history.begin(physics, frame, &game, seat, is_sync_test));
}

fn keep<C: Config, S: Serialize>(world: &mut World, state: fn(&mut World) -> S) {
    world.run_system_cached(create).expect("the plug-in has added its resources");
    let frame = world.resource::<RollbackFrameCount>().0;
    // ggrs asks for any rollback first, so a frame that has just run on confirmed inputs is final.
    let confirmed = match world.get_resource::<Session<C>>() {
        Some(Session::P2P(session)) => frame.min(session.confirmed_frame() + 1),
        _ => frame,
    };
    let player = |&(input, status): &(C::Input, InputStatus)| {
        let mut player = Player::new(input);
        player.connected = status != InputStatus::Disconnected;
        player
    };
    let inputs: Vec<_> = world.resource::<PlayerInputs<C>>().iter().map(player).collect();
    let game = state(world);
    with_history(world, |history, physics| history.keep(physics, [frame, confirmed], &inputs, &game));
}

fn load(world: &mut World) {
    let frame = world.resource::<RollbackFrameCount>().0;
    with_history(world, |history, physics| history.rewind(physics, frame));
}

fn confirm<C: Config>(
    In(kept_ticks): In<u32>,
    mut history: ResMut<History>,
    session: Option<Res<Session<C>>>,
    mut commands: Commands,
) {
    // Sparse saving and sync tests go back over confirmed frames.
    let window = match session.as_deref() {
        Some(Session::P2P(session)) => session.max_prediction(),
        Some(Session::SyncTest(session)) => session.check_distance(),
        _ => 0,
    };
    for notice in history.confirm(kept_ticks.max(window as u32 + 1)) {
        match notice {
            Notice::Predicted(event) => _ = commands.write_message(PhysicsEvent(event)),
            Notice::Withdrawn(event) => _ = commands.write_message(WithdrawnEvent(event)),
            Notice::Confirmed(event) => _ = commands.write_message(ConfirmedEvent(event)),
            Notice::RecordingStopped(error) => history.errors.push(error.into()),
            _ => {}
        }
    }
    if session.is_none() {
        history.end();
    }
    for error in history.errors.drain(..) {
        error!("{error}");
        commands.write_message(RollbackError(error));
    }
}
