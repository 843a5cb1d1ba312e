//! The input is a byte that picks a generated world, then a list with each tick's commands.

use std::sync::LazyLock;

use crate::replay::{play, recording};
use crate::{SEED_WORLDS, forge, join, parts};

const FIRST_TICK: u64 = 6;
const SEED_TICKS: u64 = 6;
/// A tick's record starts with its hash, and a byte that says it has no game data.
const TICK_HEAD: usize = 17;

static RECORDINGS: LazyLock<Vec<Vec<forge::Record>>> =
    LazyLock::new(|| (0..SEED_WORLDS).map(|seed| recording(seed, FIRST_TICK, SEED_TICKS)).collect());

pub fn run(bytes: &[u8]) -> bool {
    let Some((&seed, ticks)) = bytes.split_first() else { return false };
    let recorded = &RECORDINGS[usize::from(seed) % RECORDINGS.len()];
    let of_kind = |wanted| recorded.iter().filter(move |(kind, _)| *kind == wanted).cloned();
    let start = of_kind(b'H').chain(of_kind(b'G')).chain(of_kind(b'K').take(1));
    let ticks = parts(ticks).map(|commands| (b'T', [&[0; TICK_HEAD], commands].concat()));
    play(&forge::seal(&start.chain(ticks).collect::<Vec<_>>()).concat())
}

pub fn seeds() -> Vec<Vec<u8>> {
    let seed = |(records, seed): (&Vec<forge::Record>, u8)| {
        let ticks =
            records.iter().filter(|(kind, _)| *kind == b'T').map(|(_, tick)| tick[TICK_HEAD..].to_vec());
        [vec![seed], join(ticks)].concat()
    };
    RECORDINGS.iter().zip(0..).map(seed).collect()
}
