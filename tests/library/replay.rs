//! Recording, verifying, playing and seeking replays.

mod bad_files;
pub mod forge;

use std::cell::Cell;
use std::io::{self, Cursor, Write};

use tautline::replay::{Error, Options, Recorder, Replay};
use tautline::{AttachmentDef, BodyDef, BodyId, Fx, Place, RopeDef, StateHash, Vec3, World, fx, vec3};

/// A load on a rope.
pub fn pendulum() -> (World, BodyId) {
    let mut world = World::default();
    let load = world.create_body(BodyDef::dynamic().position(vec3!(3, -4, 0)).mass(fx!(100))).unwrap();
    let rope = world.create_rope(RopeDef::through([vec3!(0, 0, 0), vec3!(3, -4, 0)]).segments(3)).unwrap();
    world.create_attachment(AttachmentDef::new(rope, Place::Start)).unwrap();
    world.create_attachment(AttachmentDef::new(rope, Place::End).target(load)).unwrap();
    (world, load)
}

/// A pendulum that is struck at every other tick: the file, and the hash at each tick.
fn recording(ticks: u64, interval: u32) -> (Vec<u8>, Vec<StateHash>) {
    let (mut world, load) = pendulum();
    let options = Options::default().keyframe_interval(interval);
    let mut recorder = Recorder::new(Vec::new(), &mut world, options).unwrap();
    let mut hashes = vec![world.hash()];
    for tick in 0..ticks {
        if tick % 2 == 0 {
            world.apply_impulse(load, Vec3::Z * (Fx::from(tick as i32 % 7) - fx!(2.5))).unwrap();
        }
        recorder.step(&mut world).unwrap();
        hashes.push(world.hash());
    }
    (recorder.finish(&world).unwrap(), hashes)
}

fn open(file: &[u8]) -> Result<Replay<Cursor<&[u8]>>, Error> {
    Replay::open(Cursor::new(file))
}

fn verify(file: &[u8]) -> Result<StateHash, Error> {
    open(file)?.verify(|_| {})
}

#[test]
fn a_replay_verifies_through_every_recorded_hash() {
    let (file, hashes) = recording(50, 20);
    let mut replay = open(&file).unwrap();
    replay.seek(33).unwrap();
    let mut seen = Vec::new();
    assert_eq!(replay.verify(|world| seen.push(world.hash())).unwrap(), hashes[50]);
    assert_eq!(seen, hashes);
    assert!(!replay.step().unwrap());
}

#[test]
fn info_tells_what_a_replay_holds() {
    let (file, hashes) = recording(50, 20);
    let info = open(&file).unwrap().info().clone();
    assert_eq!(
        (info.format_version, info.revision),
        (tautline::FORMAT_VERSION, tautline::SIMULATION_REVISION)
    );
    assert_eq!((info.ticks(), info.keyframes, info.tick_rate, info.last_hash), (50, 3, 60, hashes[50]));
    assert_eq!(info.commands, [("impulse", 25)].into());
    assert_eq!(["bodies", "ropes", "attachments"].map(|kind| info.objects[kind]), [1, 1, 2]);
    assert_eq!((info.complete, info.has_game_data, info.bytes), (true, false, file.len() as u64));
}

#[test]
fn a_recording_starts_at_any_tick_amid_its_commands() {
    let (mut world, load) = pendulum();
    (0..7).for_each(|_| world.step());
    world.apply_force(load, vec3!(50, 0, 0)).unwrap();
    let mut recorder = Recorder::new(Vec::new(), &mut world, Options::default()).unwrap();
    world.remove_body(load).unwrap();
    world.remove_body(load).unwrap_err();
    world.create_body(BodyDef::dynamic()).unwrap();
    recorder.step(&mut world).unwrap();
    let file = recorder.finish(&world).unwrap();

    let mut replay = open(&file).unwrap();
    assert_eq!((replay.info().first_tick, replay.info().last_tick), (7, 8));
    assert_eq!(replay.verify(|_| {}).unwrap(), world.hash());
    assert_eq!(replay.world().events(), world.events());
    for tick in [6, 9] {
        assert!(matches!(replay.seek(tick), Err(Error::NoSuchTick { first: 7, last: 8, .. })));
    }
}

#[test]
fn a_replay_of_no_ticks_is_sound_and_may_lie_inside_another_file() {
    let (file, hashes) = recording(0, 1);
    let mut source = Cursor::new([b"prefix", &file[..]].concat());
    source.set_position(6);
    assert_eq!(Replay::open(source).unwrap().verify(|_| {}).unwrap(), hashes[0]);
}

#[test]
fn a_seek_reaches_any_tick_from_any_other() {
    for interval in [0, 1, 5] {
        let (file, hashes) = recording(15, interval);
        let mut replay = open(&file).unwrap();
        for tick in (0..=15).flat_map(|from| (0..=15).flat_map(move |to| [from, to])) {
            replay.seek(tick).unwrap();
            assert_eq!(replay.world().hash(), hashes[tick as usize], "tick {tick}, interval {interval}");
        }
    }
}

#[test]
fn a_longer_replay_takes_no_more_memory_and_still_seeks() {
    let peak = |ticks| {
        let (file, hashes) = recording(ticks, 1);
        let memory = allocation_counter::measure(|| {
            let mut replay = open(&file).unwrap();
            for tick in [ticks - 1, 1025, 3, ticks] {
                replay.seek(tick).unwrap();
                assert_eq!(replay.world().hash(), hashes[tick as usize]);
            }
        });
        memory.bytes_max
    };
    let (short, long) = (peak(1_500), peak(6_000));
    assert!(long <= short + 1024, "{short} bytes, then {long}");
}

#[test]
fn a_world_changed_behind_the_recorder_is_refused() {
    type Meddling = fn(&mut World);
    let meddlings: [(Meddling, &str); 4] = [
        (World::step, "stepped from tick 1 to tick 2"),
        (|world| world.load(&world.snapshot()), "loaded a snapshot"),
        (|world| *world = world.clone(), "not the world"),
        (
            |world| {
                *world = world.clone();
                std::mem::forget(Recorder::new(io::sink(), world, Options::default()));
            },
            "not the world",
        ),
    ];
    for (meddle, cause) in meddlings {
        let (mut world, mut file) = (pendulum().0, Vec::new());
        let mut recorder = Recorder::new(&mut file, &mut world, Options::default()).unwrap();
        recorder.step(&mut world).unwrap();
        meddle(&mut world);
        let before = world.hash();
        let error = recorder.step(&mut world).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
        assert_eq!(world.hash(), before);
        assert!(recorder.finish(&world).is_err());
        assert!(matches!(verify(&file), Err(Error::Cut { ticks: 1, .. })));
    }
}

#[test]
fn a_world_has_one_recorder_at_a_time_and_keeps_nothing_for_a_dropped_one() {
    let (mut world, load) = pendulum();
    let first = Recorder::new(io::sink(), &mut world, Options::default()).unwrap();
    assert!(Recorder::new(io::sink(), &mut world, Options::default()).is_err());
    drop(first);
    let pushes = || (0..100).for_each(|_| world.apply_force(load, Vec3::X).unwrap());
    assert_eq!(allocation_counter::measure(pushes).count_total, 0);
    assert!(Recorder::new(io::sink(), &mut world, Options::default()).is_ok());
}

#[test]
fn a_crash_keeps_every_tick_even_behind_a_buffer() {
    let (mut world, mut out) = (pendulum().0, io::BufWriter::with_capacity(1 << 20, Vec::new()));
    let mut recorder = Recorder::new(&mut out, &mut world, Options::default()).unwrap();
    (0..9).for_each(|_| recorder.step(&mut world).unwrap());
    drop(recorder);
    assert!(matches!(verify(out.get_ref()), Err(Error::Cut { ticks: 9, .. })));
}

#[test]
fn nothing_is_written_after_a_failed_write() {
    struct Disk<'a>(&'a mut Vec<u8>, &'a Cell<bool>);

    impl Write for Disk<'_> {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            if self.1.get() { Err(io::ErrorKind::StorageFull.into()) } else { self.0.write(bytes) }
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    let (mut world, mut file, full) = (pendulum().0, Vec::new(), Cell::new(false));
    let mut recorder = Recorder::new(Disk(&mut file, &full), &mut world, Options::default()).unwrap();
    recorder.step(&mut world).unwrap();
    full.set(true);
    assert!(matches!(recorder.step(&mut world), Err(Error::Io(_))));
    full.set(false);
    assert!(matches!(recorder.step(&mut world), Err(Error::Unrecordable { .. })));
    assert!(recorder.finish(&world).is_err());
    assert!(matches!(verify(&file), Err(Error::Cut { ticks: 1, .. })));
}
