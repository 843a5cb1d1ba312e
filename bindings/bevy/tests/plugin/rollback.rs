//! Under bevy_ggrs, with a game that spawns and despawns as its inputs say.

use std::fmt::Debug;
use std::hash::Hash;
use std::io::Cursor;
use std::time::Duration;

use bevy::prelude::*;
use bevy_ggrs::ggrs::DesyncDetection;
use bevy_ggrs::prelude::*;
use bevy_ggrs::{LocalInputs, LocalPlayers, RollbackFrameCount};
use bevy_tautline::RollbackError;
use bevy_tautline::prelude::*;
use bevy_tautline::tautline::StateHash;
use bevy_tautline::tautline::net::{Conditions, DesyncReport, SimulatedNetwork};
use bevy_tautline::tautline::replay::{Buffer, Options, Replay};
use serde::Serialize;

use crate::{TICK, ball, headless, heard, listen, physics, run_to};

pub type Config<A> = GgrsConfig<u8, A>;

#[derive(Resource, Clone, Default, Serialize)]
pub struct Score {
    spawned: u32,
    despawned: u32,
}

/// A part of what a player hung up at a tick.
#[derive(Component, Clone, Copy)]
struct Hung {
    player: usize,
    tick: u64,
}

/// Runs each time that the physics steps from this tick.
#[derive(Resource)]
struct Fault(u64, Box<Mishap>);

type Mishap = dyn FnMut(&mut Physics, &mut Score) + Send + Sync;

/// On a 1 a player hangs up a load that soon breaks off. On a 2 and a 3 it takes its old ones down, in either way.
fn play<A: Send + Sync + Debug + Hash + Eq + Clone + 'static>(
    (mut physics, mut score, fault): (ResMut<Physics>, ResMut<Score>, Option<ResMut<Fault>>),
    inputs: Res<PlayerInputs<Config<A>>>,
    hung: Query<(Entity, &Hung)>,
    mut commands: Commands,
) {
    let tick = physics.tick();
    for (player, &(input, _)) in inputs.iter().enumerate() {
        let (top, part) =
            (vec3!(0, 5, 9) * Fx::from(player as i32) + FxVec3::Z, (Hung { player, tick }, Rollback));
        if input == 1 && tick % 3 == 0 {
            let at = Transform::from_translation(Vec3::from_array((top - FxVec3::Y).into()));
            let load = commands.spawn((Body::new(ball().mass(fx!(10)).collide(false)), at, part)).id();
            let rope = RopeDef::through([top, top - FxVec3::Y]).segments(1).static_start(true).collide(false);
            let rope = commands.spawn((Rope::new(rope), part)).id();
            commands.spawn((
                Attachment::new(rope, Place::End).to(load).with(|def| def.break_force(fx!(50))),
                part,
            ));
            score.spawned += 1;
        }
        for (entity, _) in
            hung.iter().filter(|(_, it)| input > 1 && it.player == player && it.tick + 2 < tick)
        {
            if input == 2 {
                commands.entity(entity).despawn()
            } else {
                commands.entity(entity).despawn_rollback()
            }
            score.despawned += 1;
        }
    }
    if let Some(mut fault) = fault.filter(|fault| fault.0 == tick) {
        fault.1(&mut physics, &mut score);
    }
}

/// A command and a spawn after the step, which the frame's save must hold.
fn react(mut physics: ResMut<Physics>, mut commands: Commands) {
    let (pendulum, tick) = (physics.find_body("pendulum").unwrap(), physics.tick());
    physics.apply_impulse(pendulum, vec3!(0, 0, 0.01)).unwrap();
    if tick % 16 == 0 {
        let part = (Hung { player: 0, tick }, Transform::from_xyz(7.0, 0.0, 0.0), Rollback);
        commands.spawn((Body::new(ball()), part));
    }
}

fn build_level(mut commands: Commands) {
    let pendulum =
        commands.spawn((Body::new(ball().name("pendulum")), Transform::from_xyz(-3.0, 0.0, 0.0))).id();
    commands.spawn(Joint::new(pendulum, |id| JointDef::ball(id, vec3!(-4, 0, 0))));
}

pub fn game<A: Send + Sync + Debug + Hash + Eq + Clone + 'static>(
    tune: impl FnOnce(RollbackPlugin<Config<A>>) -> RollbackPlugin<Config<A>>,
) -> (App, Buffer) {
    let read = |players: Res<LocalPlayers>, frame: Res<RollbackFrameCount>, mut commands: Commands| {
        let input = |&player: &usize| (player, [1, 2, 1, 0, 3][frame.0 as usize / (3 + player) % 5]);
        commands.insert_resource(LocalInputs::<Config<A>>(players.0.iter().map(input).collect()));
    };
    let (mut app, recording) = (headless(TICK), Buffer::default());
    let plugin = tune(RollbackPlugin::default()).state(|world| world.resource::<Score>().clone());
    app.add_plugins((GgrsPlugin::<Config<A>>::default(), plugin))
        .init_resource::<Score>()
        .rollback_resource_with_clone::<Score>()
        .rollback_component_with_copy::<Hung>()
        .add_systems(Startup, build_level)
        .add_systems(ReadInputs, read)
        .add_systems(
            GgrsSchedule,
            (play::<A>.in_set(PhysicsSystems::Control), react.in_set(PhysicsSystems::React)),
        )
        .add_observer(|mismatch: On<SyncTestMismatch>, faulty: Option<Res<Fault>>| {
            assert!(faulty.is_some(), "{:?}", mismatch.event());
        });
    listen::<RollbackError>(&mut app);
    listen::<PhysicsEvent>(&mut app);
    listen::<WithdrawnEvent>(&mut app);
    listen::<ConfirmedEvent>(&mut app);
    let options = Options::default().keyframe_interval(25);
    app.world_mut().resource_mut::<History>().record(recording.clone(), options).unwrap();
    (app, recording)
}

fn start_sync_test(app: &mut App, distance: usize) {
    let builder = SessionBuilder::<Config<usize>>::new().with_input_delay(2).with_check_distance(distance);
    app.insert_resource(Session::SyncTest(builder.start_synctest_session().unwrap()));
}

/// The hash at a tick, with no rollback and no network.
pub fn straight(tick: u64) -> StateHash {
    let (mut app, recording) = game::<usize>(|plugin| plugin);
    start_sync_test(&mut app, 0);
    run_to(&mut app, tick);
    conclude(&mut app, &recording, tick)
}

pub fn confirmed(app: &App) -> u64 {
    app.world().resource::<History>().confirmed_tick().unwrap_or(0)
}

/// Verifies the recording, and that it holds just the events that were confirmed. Gives its hash at a tick.
pub fn conclude(app: &mut App, recording: &Buffer, tick: u64) -> StateHash {
    app.world_mut().resource_mut::<History>().finish_recording().unwrap();
    assert!(heard::<RollbackError>(app).is_empty(), "{:?}", heard::<RollbackError>(app));
    let (mut replay, mut events) = (Replay::open(Cursor::new(recording.to_vec())).unwrap(), Vec::new());
    replay.verify(|world| events.extend_from_slice(world.events())).unwrap();
    assert!(events.len() > 5 && heard::<ConfirmedEvent>(app).iter().map(|it| &it.0).eq(&events));
    let standing = |count: usize| count - heard::<WithdrawnEvent>(app).len();
    let told = heard::<PhysicsEvent>(app).iter().filter(|it| it.tick <= confirmed(app)).count();
    assert!(told >= events.len() && standing(told) <= events.len());
    replay.seek(tick).unwrap();
    replay.world().hash()
}

#[test]
fn a_sync_test_passes_with_spawns_and_despawns_inside_its_rollbacks() {
    for distance in [2, 7] {
        let (mut app, recording) = game::<usize>(|plugin| plugin.kept_ticks(0));
        start_sync_test(&mut app, distance);
        run_to(&mut app, 70);
        let score = app.world().resource::<Score>();
        assert!(score.spawned > 10 && score.despawned > 20);
        assert_eq!(conclude(&mut app, &recording, 70), straight(70));
        assert_eq!(heard::<PhysicsEvent>(&app).len(), heard::<ConfirmedEvent>(&app).len());
    }
}

fn push(physics: &mut Physics) {
    let pendulum = physics.find_body("pendulum").unwrap();
    physics.apply_impulse(pendulum, FxVec3::Y).unwrap();
}

#[test]
fn a_sync_test_names_the_fields_that_differ() {
    for (in_world, words) in [(true, "\"pendulum\": velocity"), (false, "game: spawned")] {
        let ((mut app, _), mut runs) = (game::<usize>(|plugin| plugin), 0);
        let fault = move |physics: &mut Physics, score: &mut Score| {
            runs += 1;
            match in_world {
                _ if runs > 1 => {}
                true => push(physics),
                false => score.spawned += 1,
            }
        };
        app.insert_resource(Fault(10, Box::new(fault)));
        start_sync_test(&mut app, 3);
        run_to(&mut app, 12);
        let error = heard::<RollbackError>(&app)[0].to_string();
        assert!(error.contains("tick 11") && error.contains(words), "{error}");
    }
}

#[test]
fn a_second_session_goes_on_from_the_world_of_the_first() {
    let (mut app, first) = game::<usize>(|plugin| plugin);
    start_sync_test(&mut app, 3);
    run_to(&mut app, 20);
    app.world_mut().remove_resource::<Session<Config<usize>>>();
    (0..2).for_each(|_| app.update());
    let second = Buffer::default();
    app.world_mut().resource_mut::<History>().record(second.clone(), Options::default()).unwrap();
    start_sync_test(&mut app, 3);
    run_to(&mut app, 40);
    app.world_mut().resource_mut::<History>().finish_recording().unwrap();
    assert!(heard::<RollbackError>(&app).is_empty());
    for (recording, ticks) in [(first, [0, 20]), (second, [20, 40])] {
        let mut replay = Replay::open(Cursor::new(recording.take())).unwrap();
        replay.verify(|_| {}).unwrap();
        assert_eq!([replay.info().first_tick, replay.info().last_tick], ticks);
    }
}

/// Two apps on a slow network, until both have confirmed a tick.
fn duel(
    mut apps: [&mut App; 2],
    tick: u64,
    tune: fn(SessionBuilder<Config<usize>>) -> SessionBuilder<Config<usize>>,
) {
    let network = SimulatedNetwork::new(1, Conditions::default().latency(TICK * 5));
    for (seat, app) in apps.iter_mut().enumerate() {
        let builder =
            tune(SessionBuilder::new().with_input_delay(2).with_disconnect_timeout(Duration::from_secs(600)));
        let builder = builder.add_player(PlayerType::Local, seat).unwrap();
        let builder = builder.add_player(PlayerType::Remote(1 - seat), 1 - seat).unwrap();
        app.insert_resource(Session::P2P(builder.start_p2p_session(network.socket(seat)).unwrap()));
    }
    for _ in 0..20 * tick {
        if apps.iter().all(|app| confirmed(app) >= tick) {
            return;
        }
        network.pass(TICK);
        apps.iter_mut().for_each(|app| app.update());
    }
    panic!("the match stands at tick {}", physics(apps[0]).tick());
}

#[test]
fn mispredicted_spawns_are_undone_and_their_events_withdrawn() {
    let [(mut a, file_a), (mut b, file_b)] = [0, 1].map(|_| game::<usize>(|plugin| plugin.kept_ticks(0)));
    duel([&mut a, &mut b], 70, |builder| builder);
    assert_eq!([conclude(&mut a, &file_a, 70), conclude(&mut b, &file_b, 70)], [straight(70); 2]);
    assert!(!heard::<WithdrawnEvent>(&a).is_empty());
}

#[test]
fn on_a_desync_each_peer_writes_a_report_that_names_the_command() {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("reports");
    _ = std::fs::remove_dir_all(&folder);
    let [(mut a, _), (mut b, _)] = [0, 1].map(|_| game::<usize>(|plugin| plugin.reports(&folder)));
    b.insert_resource(Fault(23, Box::new(|physics, _| push(physics))));
    duel([&mut a, &mut b], 60, |builder| {
        builder.with_desync_detection_mode(DesyncDetection::On { interval: 10 })
    });
    assert_eq!(folder.read_dir().unwrap().count(), 2);
    let read = |seat| std::fs::read(folder.join(format!("seat-{seat}-frame-30.desync"))).unwrap();
    let [ours, theirs] = [0, 1].map(|seat| DesyncReport::from_bytes(&read(seat)).unwrap());
    let found = ours.diff(&theirs).unwrap();
    assert_eq!((ours.other_seat(), found.tick(), &found.inputs), (1, Some(24), &None));
    assert_eq!(found.commands.unwrap().tick, 23);
}
