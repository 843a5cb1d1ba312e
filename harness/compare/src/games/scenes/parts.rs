//! What several scenes are made with.

use std::f64::consts::FRAC_1_SQRT_2;
use std::ops::Range;

use rapier3d::glamx::{DQuat, DVec3, dvec3};
use xxhash_rust::xxh3::xxh3_64;

use crate::games::plan::{Body, Motion, Plan, Solid};

/// Lays a round solid along z.
pub const ON_ITS_SIDE: DQuat = DQuat::from_xyzw(FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2);

/// Irregular numbers that are the same in every run.
#[derive(Default)]
pub struct Scatter(u64);

impl Scatter {
    pub fn within(&mut self, range: Range<f64>) -> f64 {
        self.0 += 1;
        let share = f64::from(xxh3_64(&self.0.to_le_bytes()) as u16) / 65_536.0;
        range.start + share * (range.end - range.start)
    }

    pub fn up_to(&mut self, most: f64) -> f64 {
        self.within(-most..most)
    }
}

pub fn block(x: f64, y: f64, z: f64) -> Solid {
    Solid::Block { half_extents: dvec3(x, y, z) }
}

pub fn capsule(radius: f64, half_height: f64) -> Solid {
    Solid::Capsule { radius, half_height }
}

/// The level unit vector at an angle from x towards z.
pub fn bearing(angle: f64) -> DVec3 {
    dvec3(angle.cos(), 0.0, angle.sin())
}

fn on(ground: Solid, position: DVec3) -> Plan {
    Plan { bodies: vec![Body::new(Motion::Fixed, ground, position)], ..Plan::default() }
}

/// A scene with level ground at a height of zero.
pub fn on_a_floor() -> Plan {
    on(block(100.0, 1.0, 100.0), DVec3::NEG_Y)
}

/// A scene on 3,200 triangles with bumps of 15 cm.
pub fn on_bumps() -> Plan {
    on_a_mesh(40, |x, z| 0.15 * (0.9 * x).sin() * (0.7 * z).cos())
}

/// A scene on a square of so many metres, with two triangles for each square metre.
pub fn on_a_mesh(width: u32, height: impl Fn(f64, f64) -> f64) -> Plan {
    let (mut vertices, mut triangles, stride) = (Vec::new(), Vec::new(), width + 1);
    for corner in 0..stride * stride {
        let cell = [corner / stride, corner % stride];
        let [x, z] = cell.map(|at| f64::from(at) - f64::from(width) / 2.0);
        vertices.push(dvec3(x, height(x, z), z));
        if !cell.contains(&width) {
            let [along_z, along_x] = [corner + 1, corner + stride];
            triangles.extend([[corner, along_z, along_x], [along_z, along_x + 1, along_x]]);
        }
    }
    on(Solid::Mesh(vertices, triangles), DVec3::ZERO)
}
