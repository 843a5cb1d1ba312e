//! The files of earlier releases, which must go on opening whole. They are never written again.

use std::io::Cursor;

use tautline::replay::{self, Replay};
use tautline::scene::Scene;
use tautline::{Fx, SIMULATION_REVISION, Snapshot, Vec3, World, fx};

const SCENE: &str = include_str!("../fixtures/format-1/yard.toml");
/// The scene at tick 30.
const SNAPSHOT: &[u8] = include_bytes!("../fixtures/format-1/yard.snapshot");
/// That snapshot, and then the fuzzer's commands of every kind.
const REPLAY: &[u8] = include_bytes!("../fixtures/format-1/yard.replay");

fn counts(world: &World) -> [usize; 10] {
    [
        world.bodies().count(),
        world.ropes().count(),
        world.actors().count(),
        world.attachments().count(),
        world.joints().count(),
        world.anchors().count(),
        world.controls().count(),
        world.areas().count(),
        world.hook_groups().count(),
        world.loop_groups().count(),
    ]
}

const YARD: [usize; 10] = [9, 2, 3, 4, 1, 1, 1, 1, 1, 1];

/// The sum of the bits of every body's and particle's position, which no later solver can change in a stored file.
fn places(world: &World) -> i64 {
    let bodies = world.bodies().map(|(_, body)| body.position());
    let ropes = world.ropes().flat_map(|(_, rope)| rope.particles().iter().copied());
    let actors = world.actors().flat_map(|(_, actor)| actor.particles().iter().copied());
    bodies.chain(ropes).chain(actors).flat_map(Vec3::to_array).map(Fx::to_bits).sum()
}

const SNAPSHOT_PLACES: i64 = 483_737_652_956;

/// What the yard's first half second brings about under any solver.
fn check_yard(world: &World) {
    let body = |name| &world[world.find_body(name).unwrap()];
    assert_eq!((world.tick(), counts(world)), (30, YARD));
    assert_eq!(body("mallet").props().mass, fx!(2));
    assert!(world[world.find_hook_group("hook").unwrap()].pairs().len() == 1, "the hook is paired");
    assert!(
        (world[world.find_joint("hinge").unwrap()].angle() - Fx::ONE).abs() < fx!(0.01),
        "the door is open"
    );
    let drawn_in = fx!(5.6) - world[world.find_rope("fall").unwrap()].rest_length();
    assert!(drawn_in > fx!(0.05) && drawn_in < fx!(0.11), "the winch has drawn in {drawn_in} m");
    assert!(world.contacts().any(|contact| contact.force() > fx!(100)), "the crate rests on the ground");
}

#[test]
fn the_first_formats_scene_opens_and_plays() {
    let scene = Scene::parse(SCENE).unwrap();
    let mut world = scene.world();
    for _ in 0..30 {
        scene.apply_due(&mut world).unwrap();
        world.step();
    }
    check_yard(&world);
}

#[test]
fn the_first_formats_snapshot_opens_whole_and_steps() {
    let mut world = World::from(Snapshot::from_bytes(SNAPSHOT).unwrap());
    check_yard(&world);
    assert_eq!((places(&world), world.snapshot().geometry().len()), (SNAPSHOT_PLACES, 3));
    let load = world.find_body("load").unwrap();
    let height = world[load].position().y;
    (0..30).for_each(|_| world.step());
    assert!((world[load].position().y - height - fx!(0.1)).abs() < fx!(0.03), "the winch goes on lifting");
}

#[test]
fn the_first_formats_replay_opens_whole_and_is_exact_under_its_revision() {
    let mut replay = Replay::open(Cursor::new(REPLAY)).unwrap();
    let info = replay.info().clone();
    assert_eq!((info.format_version, info.revision, info.complete), (1, 1, true));
    assert_eq!((info.first_tick, info.last_tick, info.keyframes), (30, 34, 2));
    assert_eq!((info.commands.len(), info.commands.values().sum()), (48, 3180_u64));
    assert_eq!(places(replay.world()), SNAPSHOT_PLACES);
    while replay.step().unwrap() {}
    let (mut found, recorded) = (counts(replay.world()), [16, 4, 2, 4, 8, 4, 12, 14, 8, 4]);
    // Under another revision the ropes lie elsewhere, so a command that goes by their places can have another outcome.
    if info.revision != SIMULATION_REVISION && found[3].abs_diff(recorded[3]) <= 1 {
        found[3] = recorded[3];
    }
    assert_eq!((replay.world().tick(), found), (info.last_tick, recorded));
    match replay.verify(|_| {}) {
        Ok(hash) => assert_eq!((hash, info.revision), (info.last_hash, SIMULATION_REVISION)),
        Err(replay::Error::OtherRevision { .. }) => assert_ne!(info.revision, SIMULATION_REVISION),
        Err(error) => panic!("{error}. A change that moves a result must raise SIMULATION_REVISION"),
    }
}
