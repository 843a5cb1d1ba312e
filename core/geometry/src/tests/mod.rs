//! Tests against closed forms and references in floating point, and what they share.

mod building;
mod contacts;
mod distances;
mod masses;
mod probes;
mod queries;
mod reference;
mod shortcuts;
mod surfaces;
mod sweeps;
mod trees;

use std::vec::Vec;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use tautline_base::{Fx, Pose, Quat, Vec3, fx, vec3};

use crate::contact::ManifoldPoint;
use crate::{Manifold, Shape, Workspace, collide};

const MARGIN: Fx = fx!(0.02);
const FAR_AWAY: Vec3 = vec3!(1_000_000, -999_999.3, 777_777.7);

/// Runs a property on the same cases every time. `GEOMETRY_CASES=20` runs twenty times as many.
fn check<S: Strategy>(cases: u32, strategy: S, property: impl Fn(S::Value)) {
    let cases = cases * std::env::var("GEOMETRY_CASES").map_or(1, |times| times.parse().unwrap());
    let config = Config { cases, failure_persistence: None, max_shrink_iters: 0, ..Config::default() };
    let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let outcome = runner.run(&strategy, |value| {
        property(value);
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}

#[track_caller]
fn assert_near(found: f64, wanted: f64, tolerance: f64) {
    assert!((found - wanted).abs() <= tolerance, "{found} is not within {tolerance} of {wanted}");
}

#[track_caller]
fn assert_at(found: Vec3, wanted: Vec3, tolerance: f64) {
    assert!(
        found.distance(wanted).to_f64() <= tolerance,
        "{found:?} is not within {tolerance} of {wanted:?}"
    );
}

fn number(value: f64) -> Fx {
    Fx::try_from(value).unwrap()
}

fn vector(x: f64, y: f64, z: f64) -> Vec3 {
    Vec3::new(number(x), number(y), number(z))
}

fn at(x: f64, y: f64, z: f64) -> Pose {
    vector(x, y, z).into()
}

fn turned(pose: Pose, axis: Vec3, radians: f64) -> Pose {
    Pose::new(pose.position, Quat::from_axis_angle(axis, number(radians)) * pose.rotation)
}

fn far(pose: &Pose) -> Pose {
    Pose::new(pose.position + FAR_AWAY, pose.rotation)
}

fn ball(radius: f64) -> Shape {
    Shape::Sphere { radius: number(radius) }
}

fn cuboid(x: f64, y: f64, z: f64) -> Shape {
    Shape::Box { half_extents: vector(x, y, z) }
}

fn capsule(radius: f64, half_height: f64) -> Shape {
    Shape::Capsule { radius: number(radius), half_height: number(half_height) }
}

fn cylinder(radius: f64, half_height: f64) -> Shape {
    Shape::Cylinder { radius: number(radius), half_height: number(half_height) }
}

fn box_corners(x: f64, y: f64, z: f64) -> Vec<Vec3> {
    let side = |half: f64, bit: u32| if bit == 0 { -half } else { half };
    (0..8).map(|bits| vector(side(x, bits & 1), side(y, bits & 2), side(z, bits & 4))).collect()
}

fn box_hull(x: f64, y: f64, z: f64) -> Shape {
    Shape::hull(&box_corners(x, y, z)).unwrap()
}

/// A square height field of `count` by `count` heights, given as a function of x and z.
fn field(count: u32, cell: f64, height: impl Fn(f64, f64) -> f64) -> Shape {
    let place = |index: u32| cell * (f64::from(index) - f64::from(count - 1) / 2.0);
    let heights: Vec<_> =
        (0..count * count).map(|at| number(height(place(at % count), place(at / count)))).collect();
    Shape::height_field(count, &heights, [number(cell); 2]).unwrap()
}

/// The same triangles as a mesh, with no vertex shared and every third triangle wound backwards.
fn soup(shape: &Shape) -> Shape {
    let mut triangles = reference::triangles(shape);
    triangles.iter_mut().step_by(3).for_each(|corners| corners.reverse());
    let indices: Vec<_> = (0..triangles.len() as u32).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]).collect();
    Shape::mesh(triangles.as_flattened(), &indices).unwrap()
}

fn manifolds(a: &Shape, pose_a: &Pose, b: &Shape, pose_b: &Pose, margin: Fx) -> Vec<Manifold> {
    let mut out = Vec::new();
    collide(a, pose_a, b, pose_b, Vec3::ZERO, margin, &mut Workspace::default(), &mut out);
    out
}

fn all_points(manifolds: &[Manifold]) -> impl Iterator<Item = &ManifoldPoint> {
    manifolds.iter().flat_map(Manifold::points)
}

fn least_separation(manifolds: &[Manifold]) -> f64 {
    all_points(manifolds).map(|point| point.separation).min().expect("no contact").to_f64()
}

fn any_vector(reach: f64) -> impl Strategy<Value = Vec3> {
    [-reach..reach, -reach..reach, -reach..reach].prop_map(|[x, y, z]| vector(x, y, z))
}

fn any_direction() -> impl Strategy<Value = Vec3> {
    let oblique = any_vector(1.0).prop_map(|vector| vector.normalized().unwrap());
    prop_oneof![3 => oblique, 1 => (0..3_usize).prop_map(|axis| -Vec3::AXES[axis])]
}

/// Poses at random, with a good share that are aligned or nearly so, where ties and rounding bite.
fn any_pose(reach: f64) -> impl Strategy<Value = Pose> {
    let quarter = std::f64::consts::FRAC_PI_2;
    let angle = prop_oneof![4 => -3.2..3.2, 1 => Just(0.0), 1 => Just(quarter), 1 => -1e-4..1e-4];
    let on_grid = any_vector(2.5).prop_map(move |place| place.map(|part| part.round() * number(reach / 2.0)));
    let position = prop_oneof![4 => any_vector(reach), 1 => on_grid];
    (position, any_direction(), angle)
        .prop_map(|(position, axis, angle)| turned(position.into(), axis, angle))
}

/// Convex shapes whose sizes are from `least` to `most`.
fn any_convex(least: f64, most: f64) -> impl Strategy<Value = Shape> {
    let size = move || (least.ln()..most.ln()).prop_map(f64::exp);
    let extra = prop::collection::vec(any_vector(1.0), 0..12);
    (0..5, [size(), size(), size()], extra).prop_map(|(kind, [x, y, z], extra)| match kind {
        0 => ball(x),
        1 => cuboid(x, y, z),
        2 => capsule(x, y),
        3 => cylinder(x, y),
        _ => {
            let spikes = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
            let points = spikes.chain(extra).map(|point| point.scaled_by(vector(x, y, z)));
            Shape::hull(&points.collect::<Vec<_>>()).unwrap()
        }
    })
}

fn any_compound() -> impl Strategy<Value = Shape> {
    prop::collection::vec((any_pose(1.0), any_convex(0.1, 0.6)), 1..9)
        .prop_map(|parts| Shape::compound(&parts).unwrap())
}
