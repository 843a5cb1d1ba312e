//! The input is a list of records, each as its kind and its payload. It is also read as it stands.

use std::io::Cursor;

use tautline::replay::{Options, Recorder, Replay};

use crate::{SEED_WORLDS, exercise, forge, generated, is_costly, join, parts};

const MOST_TICKS: usize = 12;

pub fn run(bytes: &[u8]) -> bool {
    play(&[b"TAUTPLAY", bytes].concat());
    play(&sealed(bytes))
}

/// The file that an input stands for.
pub(crate) fn sealed(bytes: &[u8]) -> Vec<u8> {
    let records: Vec<_> =
        parts(bytes).filter_map(<[u8]>::split_first).map(|(kind, rest)| (*kind, rest.to_vec())).collect();
    forge::seal(&records).concat()
}

/// The input that stands for some records.
pub(crate) fn unsealed(records: Vec<forge::Record>) -> Vec<u8> {
    join(records.into_iter().map(|(kind, payload)| [vec![kind], payload].concat()))
}

pub(crate) fn starts_costly(file: &[u8]) -> bool {
    Replay::open(Cursor::new(file)).is_ok_and(|replay| is_costly(replay.world()))
}

/// Plays on through any desync, since a changed file cannot have the right hashes.
pub(crate) fn play(file: &[u8]) -> bool {
    let Ok(mut replay) = Replay::open(Cursor::new(file)) else { return false };
    for _ in 0..MOST_TICKS {
        if is_costly(replay.world()) {
            return true;
        }
        _ = replay.step();
    }
    if !is_costly(replay.world()) {
        exercise(&mut replay.world().clone());
    }
    _ = replay.seek(replay.info().first_tick);
    true
}

/// The records of some ticks of generated commands, from a tick on.
pub(crate) fn recording(seed: u64, first: u64, ticks: u64) -> Vec<forge::Record> {
    let mut world = generated(seed, first);
    let mut recorder =
        Recorder::new(Vec::new(), &mut world, Options::default().keyframe_interval(4)).unwrap();
    for _ in 0..ticks {
        tautline::fuzz::play(&mut world, seed);
        recorder.step(&mut world).unwrap();
    }
    forge::split(&recorder.finish(&world).unwrap())
}

pub fn seeds() -> Vec<Vec<u8>> {
    (0..SEED_WORLDS).map(|seed| unsealed(recording(seed, seed % 4, 5))).collect()
}
