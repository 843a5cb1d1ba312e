//! The input is an OBJ file.

use std::f64::consts::TAU;

use crate::read_model;

pub fn run(bytes: &[u8]) -> bool {
    read_model("model.obj", bytes)
}

/// A pyramid on a star, whose points are on a coarse grid so that a mutation can make them touch.
fn pyramid(corners: u32) -> String {
    let vertex = |at: u32| {
        let (angle, radius) = (TAU * f64::from(at) / f64::from(corners), f64::from(200 + at % 3 * 90));
        format!("v {:.0} 0 {:.0}\n", radius * angle.cos(), radius * angle.sin())
    };
    let face: String = (1..=corners).map(|corner| format!(" {corner}")).collect();
    format!("{}f{face}\nv 0 9 0\nf 1/1 2//2 -1\n", (0..corners).map(vertex).collect::<String>())
}

pub fn seeds() -> Vec<Vec<u8>> {
    let grid: String = (0..16).map(|at| format!("v {} {} 0\r\n", at % 4, at / 4)).collect();
    let keyhole = grid + "f 1 4 16 13 1 \\\r\n 6 10 11 7 6 # a hole\r\nf 1 4 16 2 13\r\n";
    let utf16 = format!("\u{feff}{}", pyramid(4)).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let samples =
        ["chute", "rock"].map(|name| format!("{}/../replays/models/{name}.obj", env!("CARGO_MANIFEST_DIR")));
    let mut seeds = vec![keyhole.into(), pyramid(12).into(), pyramid(270).into(), utf16];
    seeds.extend(samples.map(|path| std::fs::read(path).unwrap()));
    seeds
}
