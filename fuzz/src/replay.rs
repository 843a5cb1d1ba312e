//! The input is a list of records, each as its kind and its payload. It is also read as it stands.

use std::io::Cursor;

use tautline::replay::{Options, Recorder, Replay};

use crate::{SEED_WORLDS, exercise, forge, generated, is_costly, join, parts};

const MOST_TICKS: usize = 12;

pub fn run(bytes: &[u8]) -> bool {
    play(&[b"TAUTPLAY", bytes].concat());
    let records: Vec<_> =
        parts(bytes).filter_map(<[u8]>::split_first).map(|(kind, rest)| (*kind, rest.to_vec())).collect();
    play(&forge::seal(&records).concat())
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
    let unsealed = |(kind, payload)| [vec![kind], payload].concat();
    (0..SEED_WORLDS).map(|seed| join(recording(seed, seed % 4, 5).into_iter().map(unsealed))).collect()
}
