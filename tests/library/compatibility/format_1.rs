//! The files of the first release.

use std::io::Cursor;

use tautline::replay::{self, Replay};
use tautline::{SIMULATION_REVISION, Snapshot, World, fx};

use super::{check_yard, counts, places, play};

const SCENE: &str = include_str!("../../fixtures/format-1/yard.toml");
/// The scene at tick 30.
const SNAPSHOT: &[u8] = include_bytes!("../../fixtures/format-1/yard.snapshot");
/// That snapshot, and then the fuzzer's commands of every kind.
const REPLAY: &[u8] = include_bytes!("../../fixtures/format-1/yard.replay");

const YARD: [usize; 10] = [9, 2, 3, 4, 1, 1, 1, 1, 1, 1];

const SNAPSHOT_PLACES: i64 = 483_737_652_956;

#[test]
fn the_first_formats_scene_opens_and_plays() {
    check_yard(&play(SCENE), YARD);
}

#[test]
fn the_first_formats_snapshot_opens_whole_and_steps() {
    let mut world = World::from(Snapshot::from_bytes(SNAPSHOT).unwrap());
    check_yard(&world, YARD);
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
    // Under another revision the ropes lie elsewhere, and the commands that attach and cut go by their places.
    if info.revision != SIMULATION_REVISION {
        found[3] = recorded[3];
    }
    assert_eq!((replay.world().tick(), found), (info.last_tick, recorded));
    match replay.verify(|_| {}) {
        Ok(hash) => assert_eq!((hash, info.revision), (info.last_hash, SIMULATION_REVISION)),
        Err(replay::Error::OtherRevision { .. }) => assert_ne!(info.revision, SIMULATION_REVISION),
        Err(error) => panic!("{error}. A change that moves a result must raise SIMULATION_REVISION"),
    }
}
