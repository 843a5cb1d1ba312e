//! What each fuzz target does with its bytes, and the inputs that it starts from.
//!
//! Each `run` adds the checksums itself, so that mutations reach the decoders. It tells whether the
//! bytes were accepted, which every seed must be.

pub mod commands;
#[path = "../../tests/library/net/envelope.rs"]
pub mod envelope;
#[path = "../../tests/library/geometry/exporter.rs"]
pub mod exporter;
#[path = "../../tests/library/replay/forge.rs"]
pub mod forge;
mod framing;
pub mod gltf;
pub mod obj;
pub mod packets;
pub mod replay;
pub mod report;
pub mod scene;
pub mod snapshot;

use std::path::{Path, PathBuf};

use framing::{join, parts};
use tautline::scene::Scene;
use tautline::{Settings, Snapshot, World};

/// How many generated worlds the seeds are taken from.
const SEED_WORLDS: u64 = 40;

/// Steps a world that a reader has accepted. It must stay readable, and a copy made through bytes
/// must keep up with it.
fn exercise(world: &mut World) {
    let mut copy = through_bytes(world);
    for _ in 0..2 {
        world.step();
        copy.step();
        assert_eq!(world.hash(), copy.hash(), "a copy has gone another way");
    }
    through_bytes(world);
}

fn through_bytes(world: &World) -> World {
    let copy = Snapshot::from_bytes(&world.snapshot().to_bytes()).expect("a world's own bytes are readable");
    assert_eq!(copy.hash(), world.hash(), "a state has changed on its way through bytes");
    copy.into()
}

/// Reads a model as a mesh and as a hull, through scenes in a folder of their own, since only a scene can
/// name a model. A shape that is accepted must survive a snapshot.
fn read_model(name: &str, bytes: &[u8]) -> bool {
    let folder = tempfile::tempdir().expect("there is a folder for temporary files");
    std::fs::write(folder.path().join(name), bytes).unwrap();
    let scenes = ["mesh", "hull"].map(|form| {
        let path = folder.path().join(form);
        let text = format!("[[body]]\nkind = 'fixed'\nshape = {{ type = '{form}', file = '{name}' }}");
        std::fs::write(&path, text).unwrap();
        Scene::from_file(path).map(|scene| drop(through_bytes(&scene.world())))
    });
    scenes.iter().any(Result::is_ok)
}

/// Whether a world is so large that stepping it would take the fuzzer's time, and find nothing.
fn is_costly(world: &World) -> bool {
    world.ropes().map(|(_, rope)| rope.segments()).sum::<u32>() > 400
}

/// The files in `replays/` with an extension.
fn samples(extension: &str) -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../replays");
    let paths = folder.read_dir().expect("the samples are there").map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> = paths.filter(|path| path.extension().is_some_and(|it| it == extension)).collect();
    paths.sort();
    paths
}

/// An empty world with one substep in a tick, so that more inputs are tried in a second.
fn quick_world() -> World {
    World::new(Settings::default().tick_rate(240)).expect("the rate is within the limits")
}

/// A world after so many ticks of generated commands.
fn generated(seed: u64, ticks: u64) -> World {
    let mut world = quick_world();
    for _ in 0..ticks {
        tautline::fuzz::play(&mut world, seed);
        world.step();
    }
    world
}
