//! What never moves, made once. Of all this only the quay and the masts are in the world.

use dockside::rules::Side;
use dockside::rules::cargo::BAYS;
use dockside::rules::crane::PIVOTS;
use dockside::rules::harbour::{QUAY_EDGE, QUAY_HEIGHT};
use macroquad::prelude::{Mat4, Vec3, vec3};

use super::canvas::{Canvas, Finish};
use super::color_of;
use super::moment::float;

const CONTAINER_COLORS: [u32; 5] = [0xa65a43, 0x4a7391, 0xc9a24e, 0x5d8a70, 0xb9bcb8];

pub fn build(mut canvas: Canvas) -> Canvas {
    let (height, edge) = (QUAY_HEIGHT.to_f32(), QUAY_EDGE.to_f32());
    // Heights below are from the top of the quay.
    let quay = Mat4::from_translation(Vec3::Y * height);
    canvas.cuboid(quay, vec3(0.0, -3.0, edge - 45.0), vec3(120.0, 3.0, 45.0), Finish::Concrete.of(0xb3aea3));
    canvas.cuboid(quay, vec3(0.0, -0.1, edge - 0.19), vec3(120.0, 0.115, 0.21), Finish::Hazard.of(0xf5c431));
    for x in (-8..8).map(|index| index as f32 * 4.0 + 2.0) {
        canvas.cuboid(quay, vec3(x, -1.3, edge + 0.1), vec3(0.2, 1.0, 0.14), 0x3b3129);
        if x.abs() > 12.0 {
            canvas.drum(quay, [vec3(x, 0.0, edge - 0.9), vec3(x, 0.4, edge - 0.9)], 0.2, 0x30363d);
            canvas.drum(quay, [vec3(x, 0.4, edge - 0.9), vec3(x, 0.52, edge - 0.9)], 0.3, 0x30363d);
        }
    }
    for (bay, _) in BAYS {
        for (out, along) in [(Vec3::X, Vec3::Z), (-Vec3::X, Vec3::Z), (Vec3::Z, Vec3::X), (-Vec3::Z, Vec3::X)]
        {
            canvas.cuboid(quay, float(bay) + out, along + vec3(0.04, 0.012, 0.04), 0xeeeae0);
        }
    }
    for side in Side::BOTH {
        let pivot = float(PIVOTS[side.seat()]);
        let foot = vec3(pivot.x, height, pivot.z);
        canvas.cuboid(Mat4::IDENTITY, foot + Vec3::Y * 0.2, vec3(1.1, 0.2, 1.1), 0x85827b);
        canvas.girder(Mat4::IDENTITY, [foot, pivot - Vec3::Y * 0.8], 0.55, 8, color_of(side));
    }
    add_yard(&mut canvas, quay);
    canvas
}

/// Stacks of containers, beyond the cranes' reach.
fn add_yard(canvas: &mut Canvas, quay: Mat4) {
    for (row, z) in [-7.0, -10.0, -13.0, -19.0, -22.0, -25.0, -31.0, -34.0].into_iter().enumerate() {
        for column in 0..14 {
            let x = (column as f32 - 6.5) * 6.8;
            // Any scatter that looks unplanned will do.
            let scatter = (column * column * 7 + row * row * 5 + column * row * 3 + row) % 11;
            let is_in_the_way = z > -16.0 && x.abs() < 18.0;
            for level in 0..if is_in_the_way { 0 } else { [1, 2, 1, 0][scatter % 4] } {
                let paint = Finish::Ribs.of(CONTAINER_COLORS[(scatter + 2 * level) % CONTAINER_COLORS.len()]);
                canvas.cuboid(quay, vec3(x, 1.15 + 2.32 * level as f32, z), vec3(3.0, 1.15, 1.2), paint);
            }
        }
    }
}
