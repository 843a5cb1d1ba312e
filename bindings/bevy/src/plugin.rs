//! The plug-in, its system sets and its messages.

use bevy::app::FixedMainScheduleOrder;
use bevy::ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy::prelude::*;

use crate::create::create;
use crate::follow::{follow_bodies, keep_time};
use crate::{Physics, Refused};

/// Steps [`Physics`] once in each run of a schedule, and draws it in every frame.
///
/// In one of Bevy's fixed schedules, it keeps `Time<Fixed>` at the world's tick rate.
pub struct PhysicsPlugin {
    schedule: InternedScheduleLabel,
}

impl PhysicsPlugin {
    /// Steps in this schedule. The default is `FixedUpdate`.
    pub fn new(schedule: impl ScheduleLabel) -> Self {
        Self { schedule: schedule.intern() }
    }
}

impl Default for PhysicsPlugin {
    fn default() -> Self {
        Self::new(FixedUpdate)
    }
}

/// The first four run in this order in the plug-in's schedule.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PhysicsSystems {
    /// For your systems that give commands, spawn and despawn.
    Control,
    /// Makes and removes the objects of components that have come and gone.
    Create,
    /// Steps the world.
    Step,
    /// For your systems that read what the step led to.
    React,
    /// Moves transforms and rope meshes, once in each frame, just before `Update`.
    Draw,
}

/// An event has happened in the world that is shown. A rollback that repeats it says nothing.
#[derive(Message, Clone, Debug, Deref)]
pub struct PhysicsEvent(pub tautline::Event);

/// A rollback has undone a [`PhysicsEvent`].
#[derive(Message, Clone, Debug, Deref)]
pub struct WithdrawnEvent(pub tautline::Event);

/// No rollback can undo a [`PhysicsEvent`] any more. Without rollback, it comes with that.
#[derive(Message, Clone, Debug, Deref)]
pub struct ConfirmedEvent(pub tautline::Event);

impl Plugin for PhysicsPlugin {
    fn build(&self, app: &mut App) {
        use PhysicsSystems::{Control, Create, Draw, React, Step};
        app.init_resource::<Physics>()
            .add_message::<PhysicsEvent>()
            .add_message::<WithdrawnEvent>()
            .add_message::<ConfirmedEvent>()
            .add_message::<Refused>()
            .configure_sets(self.schedule, (Control, Create, Step, React).chain())
            .configure_sets(RunFixedMainLoop, Draw.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop))
            .add_systems(self.schedule, (create.in_set(Create), step.in_set(Step)))
            .add_systems(RunFixedMainLoop, (keep_time, follow_bodies).chain().in_set(Draw));
        #[cfg(feature = "mesh")]
        app.add_systems(RunFixedMainLoop, crate::meshes::follow_ropes.after(follow_bodies).in_set(Draw));
        if app.world().resource::<FixedMainScheduleOrder>().labels.contains(&self.schedule) {
            app.add_systems(RunFixedMainLoop, keep_rate.in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop));
        }
    }
}

fn keep_rate(physics: Res<Physics>, mut time: ResMut<Time<Fixed>>) {
    time.set_timestep_hz(physics.settings().tick_rate.into());
}

fn step(
    mut physics: ResMut<Physics>,
    #[cfg(feature = "ggrs")] history: Option<ResMut<crate::History>>,
    mut happened: MessageWriter<PhysicsEvent>,
    mut confirmed: MessageWriter<ConfirmedEvent>,
) {
    let Physics { world, before, .. } = &mut *physics;
    before.clone_from(world);
    #[cfg(feature = "ggrs")]
    if history.is_some_and(|mut history| history.step(world)) {
        return physics.adopt_pieces();
    }
    world.step();
    happened.write_batch(world.events().iter().cloned().map(PhysicsEvent));
    confirmed.write_batch(world.events().iter().cloned().map(ConfirmedEvent));
    physics.adopt_pieces();
}
