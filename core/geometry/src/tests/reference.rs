//! Slow, plain geometry in floating point, which shares no code with what it checks.

use std::array;
use std::vec::Vec;

use tautline_base::{Pose, Vec3};

use crate::{GeometryView, Shape};

pub type Point = [f64; 3];

pub fn float(vector: Vec3) -> Point {
    vector.into()
}

pub fn dot(a: Point, b: Point) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

pub fn cross(a: Point, b: Point) -> Point {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

/// `a + b * times`.
pub fn step(a: Point, b: Point, times: f64) -> Point {
    array::from_fn(|axis| a[axis] + b[axis] * times)
}

pub fn length(a: Point) -> f64 {
    dot(a, a).sqrt()
}

pub fn unit(a: Point) -> Point {
    a.map(|part| part / length(a))
}

fn turn_back(pose: &Pose, vector: Point) -> Point {
    let (axis, w) = (float(-pose.rotation.vector()), pose.rotation.w.to_f64());
    let twice = cross(axis, vector).map(|part| 2.0 * part);
    step(step(vector, twice, w), cross(axis, twice), 1.0)
}

pub fn triangles(shape: &Shape) -> Vec<[Vec3; 3]> {
    match shape.geometry().unwrap().view() {
        GeometryView::Hull { vertices, triangles }
        | GeometryView::Mesh { vertices, triangles }
        | GeometryView::HeightField { vertices, triangles, .. } => {
            triangles.iter().map(|triangle| triangle.map(|corner| vertices[corner as usize])).collect()
        }
        view => panic!("{view:?} has no triangles"),
    }
}

/// How far a convex shape reaches along a unit direction.
pub fn reach(shape: &Shape, pose: &Pose, direction: Point) -> f64 {
    let local @ [x, y, z] = turn_back(pose, direction);
    let own = match *shape {
        Shape::Sphere { radius } => radius.to_f64(),
        Shape::Box { half_extents } => dot(float(half_extents), local.map(f64::abs)),
        Shape::Capsule { radius, half_height } => radius.to_f64() + half_height.to_f64() * y.abs(),
        Shape::Cylinder { radius, half_height } => {
            radius.to_f64() * x.hypot(z) + half_height.to_f64() * y.abs()
        }
        Shape::Shared(ref geometry) => {
            let GeometryView::Hull { vertices, .. } = geometry.view() else { panic!("not convex") };
            vertices.iter().map(|&vertex| dot(float(vertex), local)).fold(f64::MIN, f64::max)
        }
    };
    own + dot(float(pose.position), direction)
}

/// The gap from one convex shape to another along a unit direction.
pub fn gap_along(a: &Shape, pose_a: &Pose, b: &Shape, pose_b: &Pose, direction: Point) -> f64 {
    -reach(b, pose_b, direction.map(|part| -part)) - reach(a, pose_a, direction)
}

/// The greatest value found by climbing from the best of many directions.
pub fn best_over_directions(value: impl Fn(Point) -> f64) -> f64 {
    let spiral = |index: u32| {
        let (y, angle) = (1.0 - (f64::from(index % 200) + 0.5) / 100.0, f64::from(index) * 2.399_963);
        [(1.0 - y * y).sqrt() * angle.cos(), y, (1.0 - y * y).sqrt() * angle.sin()]
    };
    let mut best = (f64::MIN, [0.0; 3]);
    for index in 0..600 {
        let nudge = 0.3 * 0.98_f64.powi(index as i32 - 200);
        let direction =
            if index < 200 { spiral(index) } else { unit(step(best.1, spiral(index * 77), nudge)) };
        if value(direction) > best.0 {
            best = (value(direction), direction);
        }
    }
    best.0
}

pub fn triangle_distance(corners: [Vec3; 3], point: Point) -> f64 {
    let [a, b, c] = corners.map(|corner| step(float(corner), point, -1.0));
    let (normal, edges) = (unit(cross(step(b, a, -1.0), step(c, a, -1.0))), [(a, b), (b, c), (c, a)]);
    if edges.iter().all(|&(from, to)| dot(cross(from, to), normal) >= 0.0) {
        return dot(a, normal).abs();
    }
    let to_edge = |(from, to): (Point, Point)| {
        let edge = step(to, from, -1.0);
        length(step(from, edge, (-dot(from, edge) / dot(edge, edge)).clamp(0.0, 1.0)))
    };
    edges.map(to_edge).into_iter().fold(f64::MAX, f64::min)
}

/// The distance to a shape, which is negative inside a solid.
pub fn signed_distance(shape: &Shape, pose: &Pose, point: Point) -> f64 {
    let local @ [x, y, z] = turn_back(pose, step(point, float(pose.position), -1.0));
    let from_excess = |excess: Point| {
        length(excess.map(|part| part.max(0.0))) + excess.into_iter().fold(f64::MIN, f64::max).min(0.0)
    };
    match *shape {
        Shape::Sphere { radius } => length(local) - radius.to_f64(),
        Shape::Box { half_extents } => from_excess(step(local.map(f64::abs), float(half_extents), -1.0)),
        Shape::Capsule { radius, half_height } => {
            length([x, (y.abs() - half_height.to_f64()).max(0.0), z]) - radius.to_f64()
        }
        Shape::Cylinder { radius, half_height } => {
            from_excess([x.hypot(z) - radius.to_f64(), y.abs() - half_height.to_f64(), f64::MIN])
        }
        Shape::Shared(ref geometry) => {
            if let GeometryView::Compound { parts } = geometry.view() {
                return parts
                    .iter()
                    .map(|(pose, part)| signed_distance(part, pose, local))
                    .fold(f64::MAX, f64::min);
            }
            let triangles = triangles(shape);
            let behind = |corners: &[Vec3; 3]| {
                let [a, b, c] = corners.map(float);
                dot(cross(step(b, a, -1.0), step(c, a, -1.0)), step(local, a, -1.0)) < 0.0
            };
            let distance =
                triangles.iter().map(|&corners| triangle_distance(corners, local)).fold(f64::MAX, f64::min);
            if shape.is_solid() && triangles.iter().all(behind) { -distance } else { distance }
        }
    }
}
