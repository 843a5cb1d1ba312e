//! The input is a byte that picks a generated world, then a list with each tick's commands.

use std::sync::OnceLock;

use crate::replay::{play, recording};
use crate::{SEED_WORLDS, forge, join, parts};

const FIRST_TICK: u64 = 6;
const SEED_TICKS: u64 = 6;
/// A tick's record starts with its hash, and a byte that says it has no game data.
const TICK_HEAD: usize = 17;

/// Each is made when it is first asked for, since all at once would pass for a hang.
fn recorded(seed: u8) -> &'static [forge::Record] {
    static ALL: [OnceLock<Vec<forge::Record>>; SEED_WORLDS as usize] = [const { OnceLock::new() }; _];
    let seed = u64::from(seed) % SEED_WORLDS;
    ALL[seed as usize].get_or_init(|| recording(seed, FIRST_TICK, SEED_TICKS))
}

pub fn run(bytes: &[u8]) -> bool {
    let Some((&seed, ticks)) = bytes.split_first() else { return false };
    let of_kind = |wanted| recorded(seed).iter().filter(move |(kind, _)| *kind == wanted).cloned();
    let start = of_kind(b'H').chain(of_kind(b'G')).chain(of_kind(b'K').take(1));
    let ticks = parts(ticks).map(|commands| (b'T', [&[0; TICK_HEAD], commands].concat()));
    play(&forge::seal(&start.chain(ticks).collect::<Vec<_>>()).concat())
}

pub fn seeds() -> Vec<Vec<u8>> {
    let seed = |seed: u8| {
        let ticks = recorded(seed)
            .iter()
            .filter(|(kind, _)| *kind == b'T')
            .map(|(_, tick)| tick[TICK_HEAD..].to_vec());
        [vec![seed], join(ticks)].concat()
    };
    (0..SEED_WORLDS as u8).map(seed).collect()
}
