//! Writes each target's first inputs to `fuzz/corpus/`, and checks that the target accepts them.

use std::path::Path;
use std::{fs, io};

use tautline_fuzz::{commands, gltf, obj, packets, replay, report, scene, snapshot};

fn write(target: &str, seeds: &[Vec<u8>], run: fn(&[u8]) -> bool) -> io::Result<()> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(target);
    fs::create_dir_all(&folder)?;
    for (index, seed) in seeds.iter().enumerate() {
        assert!(
            run(seed),
            "{target} refuses its seed {index}, so it would fuzz little more than that refusal"
        );
        fs::write(folder.join(format!("seed-{index}")), seed)?;
    }
    println!("{target}: {} seeds", seeds.len());
    Ok(())
}

fn main() -> io::Result<()> {
    write("snapshot", &snapshot::seeds(), snapshot::run)?;
    write("replay", &replay::seeds(), replay::run)?;
    write("commands", &commands::seeds(), commands::run)?;
    write("scene", &scene::seeds(), scene::run)?;
    write("obj", &obj::seeds(), obj::run)?;
    write("gltf", &gltf::seeds(), gltf::run)?;
    write("report", &report::seeds(), report::run)?;
    write("packets", &packets::seeds(), packets::run)
}
