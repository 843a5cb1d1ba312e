//! The files of the second format: the yard again, with all that this format adds.

use std::fs::{self, File};
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use tautline::net::{DesyncReport, Ledger};
use tautline::replay::{self, Options, Recorder, Replay};
use tautline::rollback::Player;
use tautline::{FORMAT_VERSION, Fx, SIMULATION_REVISION, Snapshot, Vec3, World, fuzz, fx};

use super::{check_yard, places, play};

const SCENE: &str = include_str!("../../fixtures/format-2/yard.toml");
const YARD: [usize; 10] = [16, 4, 3, 5, 6, 1, 1, 1, 1, 1];
const SNAPSHOT_PLACES: i64 = -191_811_124_046;

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/format-2").join(name)
}

fn read(name: &str) -> Vec<u8> {
    fs::read(path(name)).unwrap()
}

fn check_additions(world: &World) {
    check_yard(world, YARD);
    let body = |name| &world[world.find_body(name).unwrap()];
    let joint = |name| &world[world.find_joint(name).unwrap()];
    assert!((body("porter").velocity().x - fx!(2)).abs() < fx!(0.02), "the porter walks on the belt");
    assert!((joint("shaft").angle() + joint("hinge").angle() * fx!(2)).abs() < fx!(0.01), "the gear turns");
    let sag = fx!(3) - body("tyre").position().y;
    assert!((sag - fx!(20) * fx!(9.81) / fx!(20_000)).abs() < fx!(0.0005), "the strut gives {sag} m");
    assert_eq!(body("tyre").props().rolling_resistance, fx!(0.02));
    assert_eq!(world[world.find_rope("cable").unwrap()].props().bending_stiffness, fx!(2));
    assert!(world.find_attachment("hitch").is_some());
}

#[test]
fn its_scene_opens_and_plays() {
    check_additions(&play(SCENE));
}

#[test]
fn its_snapshot_opens_whole_and_steps() {
    let mut world = World::from(Snapshot::from_bytes(&read("yard.snapshot")).unwrap());
    check_additions(&world);
    assert_eq!((places(&world), world.snapshot().geometry().len()), (SNAPSHOT_PLACES, 5));
    let porter = world.find_body("porter").unwrap();
    let start = world[porter].position().x;
    (0..30).for_each(|_| world.step());
    assert!((world[porter].position().x - start - Fx::ONE).abs() < fx!(0.02), "the porter walks on");
}

#[test]
fn its_replay_opens_whole_and_is_exact_under_its_revision() {
    let mut replay = Replay::open(Cursor::new(read("yard.replay"))).unwrap();
    let info = replay.info().clone();
    assert_eq!((info.format_version, info.revision, info.complete), (2, 2, true));
    assert_eq!((info.first_tick, info.last_tick, info.keyframes), (30, 34, 2));
    assert_eq!(info.commands.len(), 56, "every kind of command");
    assert_eq!(places(replay.world()), SNAPSHOT_PLACES);
    while replay.step().unwrap() {}
    assert_eq!(replay.world().tick(), 34);
    match replay.verify(|_| {}) {
        Ok(hash) => assert_eq!((hash, info.revision), (info.last_hash, SIMULATION_REVISION)),
        Err(replay::Error::OtherRevision { .. }) => assert_ne!(info.revision, SIMULATION_REVISION),
        Err(error) => panic!("{error}. A change that moves a result must raise SIMULATION_REVISION"),
    }
}

#[test]
fn its_reports_open_and_name_what_differs() {
    let [a, b] = ["a.desync", "b.desync"].map(|name| DesyncReport::from_bytes(&read(name)).unwrap());
    assert_eq!((a.seat(), a.other_seat(), b.seat(), b.agreed_tick()), (Some(0), 1, Some(1), 30));
    let found = a.diff(&b).unwrap();
    assert_eq!(found.commands.unwrap().tick, 31);
    assert_eq!(found.states.unwrap().fields.unwrap().tick, 32);
}

/// A peer's report of two ticks. In the second, the peer in seat 1 alone pushes the crate.
fn report(seat: usize) -> Vec<u8> {
    let mut world = play(SCENE);
    let mut ledger = Ledger::new(&mut world, &0_u32, false).unwrap();
    for score in 1..=2_u32 {
        if (seat, score) == (1, 2) {
            world.apply_impulse(world.find_body("crate").unwrap(), Vec3::Y * fx!(200)).unwrap();
        }
        ledger.step(&mut world).and(ledger.note(&[Player::new(1_i8), Player::new(2)][..], &score)).unwrap();
    }
    ledger.confirm(32, 20);
    ledger.report(Some(seat), 1 - seat).unwrap().to_bytes()
}

/// The yard, and then the fuzzer's commands of every kind.
fn recording() -> Vec<u8> {
    let mut world = play(SCENE);
    let mut recorder =
        Recorder::new(Vec::new(), &mut world, Options::default().keyframe_interval(34)).unwrap();
    for tick in 0..4 {
        // A seed's high bits choose features too.
        let seeds = (tick * 300..).take(300).map(|count: u64| count.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        seeds.for_each(|seed| drop(fuzz::play(&mut world, seed)));
        // They lie in one tangle, which would take long to step.
        Vec::from_iter(world.actors().map(|it| it.0))
            .into_iter()
            .for_each(|id| world.remove_actor(id).unwrap());
        Vec::from_iter(world.ropes().map(|it| it.0).skip(4))
            .into_iter()
            .for_each(|id| world.remove_rope(id).unwrap());
        recorder.step(&mut world).unwrap();
    }
    recorder.finish(&world).unwrap()
}

#[test]
#[ignore = "writes the fixtures, which must have been deleted first, and only before their release"]
fn write_the_files() {
    assert_eq!((FORMAT_VERSION, SIMULATION_REVISION), (2, 2));
    let snapshot = play(SCENE).snapshot().to_bytes();
    for (name, bytes) in [
        ("yard.snapshot", snapshot),
        ("yard.replay", recording()),
        ("a.desync", report(0)),
        ("b.desync", report(1)),
    ] {
        File::create_new(path(name)).unwrap().write_all(&bytes).unwrap();
    }
}
