//! The rollback frame in Rust, which the other hosts repeat call for call. It first writes the scene
//! and the players' inputs that they all read. They are those of `chained` in harness/compare.

use std::error::Error;
use std::f64::consts::TAU;
use std::fmt::Write;
use std::hint::black_box;
use std::time::Instant;
use std::{array, fs};

use tautline::scene::Scene;
use tautline::{Snapshot, Vec3};
use xxhash_rust::xxh3::xxh3_64;

const TICKS: usize = 360;
const SLOTS: usize = 9;
const PLAYERS: [&str; 4] = ["a", "b", "c", "d"];

fn scene() -> Result<String, std::fmt::Error> {
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for corner in 0..41 * 41 {
        let cell = [corner / 41, corner % 41];
        let [x, z] = cell.map(|at| f64::from(at) - 20.0);
        vertices.push([x, 0.15 * (0.9 * x).sin() * (0.7 * z).cos(), z]);
        if !cell.contains(&40) {
            triangles.extend([[corner, corner + 1, corner + 41], [corner + 1, corner + 42, corner + 41]]);
        }
    }
    let mut text = format!(
        "[[body]]\nkind = 'fixed'\nshape = {{ type = 'mesh', vertices = {vertices:.6?}, triangles = {triangles:?} }}\n"
    );
    let places = [-4.0, -1.5, 1.0, 3.5_f64];
    for (name, x) in PLAYERS.into_iter().zip(places) {
        writeln!(text, "[[body]]\nname = '{name}'\nposition = [{x}, 1.1, 0]\nmass = 75\nfriction = 0.2")?;
        writeln!(text, "lock_rotation = ['x', 'y', 'z']")?;
        writeln!(text, "shape = {{ type = 'capsule', radius = 0.3, half_height = 0.55 }}")?;
    }
    for (rope, &[from, to]) in places.array_windows().enumerate() {
        let points = [[from, 1.0, 0.0], [from.midpoint(to), 0.5, 1.6], [to, 1.0, 0.0]];
        writeln!(text, "[[rope]]\nname = '{rope}'\npoints = {points:?}\nmass = 1.5")?;
        for (end, holder) in [("start", PLAYERS[rope]), ("end", PLAYERS[rope + 1])] {
            writeln!(text, "[[attachment]]\nactor = '{rope}'\nparticles = '{end}'\ntarget = '{holder}'")?;
        }
    }
    Ok(text)
}

/// Each player's velocity, for each tick that is 10 more than a multiple of 25.
fn dashes() -> [[[f64; 3]; 4]; 14] {
    let mut count = 0_u64;
    let mut share = || {
        count += 1;
        f64::from(xxh3_64(&count.to_le_bytes()) as u16) / 65_536.0
    };
    array::from_fn(|_| {
        array::from_fn(|_| {
            let (hop, angle) = (if 3.0 * share() < 1.0 { 2.0 } else { 0.0 }, TAU * share());
            [4.0 * angle.cos(), hop, 4.0 * angle.sin()]
        })
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    let dashes = dashes();
    fs::write("chained.toml", scene()?)?;
    fs::write(
        "dashes.bin",
        Vec::from_iter(dashes.iter().flatten().flatten().flat_map(|part| part.to_ne_bytes())),
    )?;

    let mut world = Scene::from_file("chained.toml")?.world();
    let players = PLAYERS.map(|name| world.find_body(name).expect("the scene has it"));
    let (start, mut slots) = (world.snapshot(), [(); SLOTS].map(|()| Snapshot::default()));
    // The first pass warms up.
    for _ in 0..2 {
        world.load(&start);
        world.save(&mut slots[0]);
        let began = Instant::now();
        for frame in 0..TICKS {
            let first = frame.saturating_sub(SLOTS - 1);
            world.load(&slots[first % SLOTS]);
            for tick in first..=frame {
                if tick % 25 == 10 {
                    for (player, dash) in players.into_iter().zip(dashes[tick / 25]) {
                        world.set_velocity(player, Vec3::try_from(dash)?)?;
                    }
                }
                world.step();
                world.save(&mut slots[(tick + 1) % SLOTS]);
                black_box(world.hash());
            }
            world.bodies().for_each(|(_, body)| _ = black_box(body.pose()));
            world.ropes().flat_map(|(_, rope)| rope.points()).for_each(|point| _ = black_box(point));
        }
        println!("{} {}", began.elapsed().as_secs_f64() * 1e6 / TICKS as f64, world.hash());
    }
    Ok(())
}
