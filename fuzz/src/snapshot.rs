//! The input is a snapshot without its checksum.

use tautline::{Snapshot, World};
use xxhash_rust::xxh3::xxh3_128;

use crate::{SEED_WORLDS, exercise, generated, is_costly};

pub fn run(bytes: &[u8]) -> bool {
    let sealed = [bytes, &xxh3_128(bytes).to_le_bytes()].concat();
    let Ok(mut world) = Snapshot::from_bytes(&sealed).map(World::from) else { return false };
    if !is_costly(&world) {
        exercise(&mut world);
    }
    true
}

pub fn seeds() -> Vec<Vec<u8>> {
    let worlds = (0..SEED_WORLDS).flat_map(|seed| [3, 8, 20].map(|ticks| generated(seed, ticks)));
    worlds.map(|world| world.snapshot().to_bytes()).map(|bytes| bytes[..bytes.len() - 16].to_vec()).collect()
}
