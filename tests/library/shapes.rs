//! Shapes and floors for tests of contacts and queries.

use glam::DVec3;
use tautline::{BodyDef, BodyId, Fx, Pose, Shape};

use crate::rig::{Rig, cuboid, fixed, vector, weight};

pub fn ball(radius: f64) -> Shape {
    Shape::Sphere { radius: fixed(radius) }
}

/// A dynamic box of 1 m.
pub fn cube(mass: f64, position: impl Into<DVec3>) -> BodyDef {
    weight(mass, position).shape(cuboid([0.5; 3]))
}

/// A fixed box of 100 m by 100 m, whose top is at y = 0.
pub fn floor() -> BodyDef {
    BodyDef::fixed().shape(cuboid([50.0, 1.0, 50.0])).position(vector([0.0, -1.0, 0.0]))
}

/// A level square about the origin, with so many cells along each side.
pub fn grid_mesh(cells: u32, cell: f64) -> Shape {
    let (side, along) = (cells + 1, |index: u32| (f64::from(index) - f64::from(cells) / 2.0) * cell);
    let vertices: Vec<_> =
        (0..side * side).map(|at| vector([along(at % side), 0.0, along(at / side)])).collect();
    let corners = (0..cells * cells).map(|at| at / cells * side + at % cells);
    let triangles: Vec<_> =
        corners.flat_map(|at| [[at, at + side, at + side + 1], [at, at + side + 1, at + 1]]).collect();
    Shape::mesh(&vertices, &triangles).unwrap()
}

/// The corners of a box whose top is narrowed to a share.
fn frustum([x, y, z]: [f64; 3], share: f64) -> Shape {
    let level = |y: f64, share: f64| {
        [(x, z), (-x, z), (x, -z), (-x, -z)].map(|(x, z)| vector([x * share, y, z * share]))
    };
    Shape::hull(&[level(-y, 1.0), level(y, share)].concat()).unwrap()
}

/// Level ground of each kind, at least 40 m wide, whose top is at y = 0.
pub const FLOORS: [&str; 6] = ["box", "cylinder", "hull", "compound", "mesh", "height field"];

pub fn floor_of(kind: &str) -> BodyDef {
    let level = |shape| BodyDef::fixed().shape(shape);
    match kind {
        "box" => floor(),
        "cylinder" => floor().shape(Shape::Cylinder { radius: fixed(30.0), half_height: Fx::ONE }),
        "hull" => floor().shape(frustum([40.0, 1.0, 40.0], 0.5)),
        "compound" => {
            let half = |x: f64| (Pose::from(vector([x, 0.0, 0.0])), cuboid([10.0, 1.0, 20.0]));
            floor().shape(Shape::compound(&[half(-10.0), half(10.0)]).unwrap())
        }
        "mesh" => level(grid_mesh(50, 0.8)),
        "height field" => level(Shape::height_field(51, &[Fx::ZERO; 51 * 51], [fixed(0.8); 2]).unwrap()),
        _ => panic!("there is no floor {kind}"),
    }
}

/// A solid of each kind, which can stand with its origin 0.5 m above the ground.
pub const SOLIDS: [&str; 6] = ["sphere", "box", "capsule", "cylinder", "hull", "compound"];

pub fn solid(kind: &str) -> Shape {
    match kind {
        "sphere" => ball(0.5),
        "box" => cuboid([0.6, 0.5, 0.4]),
        "capsule" => Shape::Capsule { radius: fixed(0.3), half_height: fixed(0.2) },
        "cylinder" => Shape::Cylinder { radius: fixed(0.4), half_height: fixed(0.5) },
        "hull" => frustum([0.5; 3], 0.6),
        "compound" => {
            let foot = |(x, z)| (Pose::from(vector([x, -0.3, z])), ball(0.2));
            let [a, b, c] = [(0.4, 0.0), (-0.3, 0.4), (-0.3, -0.4)].map(foot);
            Shape::compound(&[(Pose::IDENTITY, cuboid([0.5, 0.1, 0.5])), a, b, c]).unwrap()
        }
        _ => panic!("there is no solid {kind}"),
    }
}

/// Boxes of 1 m with gaps of 5 cm, row by row, with the first at the origin.
pub fn pyramid(rig: &mut Rig, base: u32, mass: f64) -> Vec<BodyId> {
    let places =
        (0..base).flat_map(|row| (0..base - row).map(move |index| (f64::from(row), f64::from(index))));
    places.map(|(row, index)| rig.add(cube(mass, [1.05 * (index + row / 2.0), row + 0.5, 0.0]))).collect()
}
