//! Distances and depths between shapes.

use super::reference::{best_over_directions, float, gap_along, signed_distance};
use super::*;
use crate::{Closest, closest};

pub(super) fn nearest(a: &Shape, pose_a: &Pose, b: &Shape, pose_b: &Pose) -> Closest {
    closest(a, pose_a, b, pose_b, Fx::MAX, &mut Workspace::default()).unwrap()
}

/// A gap along the normal and a point of each shape that far apart prove a distance. A depth must
/// also be no more than that along any other direction.
fn assert_proven(a: &Shape, pose_a: &Pose, b: &Shape, pose_b: &Pose, tolerance: f64) {
    let found = nearest(a, pose_a, b, pose_b);
    let distance = found.distance.to_f64();
    assert_near(found.normal.length().to_f64(), 1.0, 1e-8);
    assert_near(gap_along(a, pose_a, b, pose_b, float(found.normal)), distance, tolerance);
    // The expansion may stop early for a cylinder that has many ways out of an overlap.
    let round = distance < 0.0 && [a, b].iter().any(|shape| matches!(shape, Shape::Cylinder { .. }));
    let slack = if round { -distance } else { 0.0 };
    assert_near(signed_distance(a, pose_a, float(found.point_a)), 0.0, 100.0 * tolerance + slack * 0.02);
    assert_near(signed_distance(b, pose_b, float(found.point_b)), 0.0, 100.0 * tolerance + slack * 0.02);
    let best = best_over_directions(|direction| gap_along(a, pose_a, b, pose_b, direction));
    assert!(best <= distance + tolerance + slack * 0.002, "{best} beats {distance}");
}

#[test]
fn distances_and_depths_are_the_least() {
    let placed = || (any_convex(0.2, 1.5), any_pose(1.2));
    check(3000, (placed(), placed()), |((a, pose_a), (b, pose_b))| {
        assert_proven(&a, &pose_a, &b, &pose_b, 1e-6)
    });
}

#[test]
fn millimetre_shapes_keep_their_digits() {
    let placed = || (any_convex(0.001, 0.004), any_pose(0.004));
    check(1000, (placed(), placed()), |((a, pose_a), (b, pose_b))| {
        assert_proven(&a, &pose_a, &b, &pose_b, 2e-8)
    });
}

#[test]
fn kilometre_shapes_do_not_overflow() {
    let placed = || (any_convex(2000.0, 10_000.0), any_pose(10_000.0));
    check(1000, (placed(), placed()), |((a, pose_a), (b, pose_b))| {
        assert_proven(&a, &pose_a, &b, &pose_b, 5e-3)
    });
}

#[test]
fn a_tiny_shape_finds_a_huge_slab() {
    let slabs = [cuboid(100.0, 0.5, 100.0), box_hull(10_000.0, 0.5, 10_000.0), cylinder(200.0, 0.5)];
    check(300, (any_convex(0.001, 0.005), any_pose(90.0), -0.0005..0.001), |(small, mut pose, height)| {
        pose.position.y = Fx::ZERO;
        pose.position.y = number(0.5 + height + reference::reach(&small, &pose, [0.0, -1.0, 0.0]));
        for slab in &slabs {
            let found = nearest(slab, &Pose::IDENTITY, &small, &pose);
            assert_near(found.distance.to_f64(), height, 2e-5);
            assert_at(found.normal, Vec3::Y, 1e-6);
        }
    });
}

#[test]
fn coincident_shapes_leave_by_the_shortest_way() {
    let cases = [
        (ball(1.0), 2.0),
        (capsule(0.5, 2.0), 1.0),
        (cuboid(1.0, 0.25, 2.0), 0.5),
        (box_hull(1.0, 2.0, 0.25), 0.5),
        (cylinder(1.0, 0.25), 0.5),
        (cylinder(0.25, 1.0), 0.5),
    ];
    let pose = turned(at(3.0, 2.0, 1.0), vec3!(1, 2, 3), 0.7);
    for (shape, depth) in &cases {
        assert_near(nearest(shape, &pose, shape, &pose).distance.to_f64(), -depth, 1e-4);
        assert_near(least_separation(&manifolds(shape, &pose, shape, &pose, MARGIN)), -depth, 1e-4);
    }
}

#[test]
fn a_compound_is_as_near_as_its_nearest_part() {
    check(150, (any_compound(), any_pose(2.0), any_compound(), any_pose(2.0)), |(a, pose_a, b, pose_b)| {
        let parts = |shape: &Shape, pose: Pose| {
            let crate::GeometryView::Compound { parts } = shape.geometry().unwrap().view() else {
                unreachable!()
            };
            parts.iter().map(|(local, part)| (pose * *local, part.clone())).collect::<Vec<_>>()
        };
        let (mut least, mut touching) = (f64::MAX, Vec::new());
        for (i, (at_a, part_a)) in (0..).zip(parts(&a, pose_a)) {
            for (j, (at_b, part_b)) in (0..).zip(parts(&b, pose_b)) {
                least = least.min(nearest(&part_a, &at_a, &part_b, &at_b).distance.to_f64());
                touching.extend(manifolds(&part_a, &at_a, &part_b, &at_b, MARGIN).iter().map(|_| [i, j]));
            }
        }
        assert_near(nearest(&a, &pose_a, &b, &pose_b).distance.to_f64(), least, 1e-4);
        let found = manifolds(&a, &pose_a, &b, &pose_b, MARGIN);
        assert_eq!(found.iter().map(|manifold| manifold.parts).collect::<Vec<_>>(), touching);
    });
}

#[test]
fn the_limit_only_filters() {
    let placed = || (any_convex(0.2, 1.0), any_pose(2.0));
    check(500, (placed(), placed()), |((a, pose_a), (b, pose_b))| {
        let found = nearest(&a, &pose_a, &b, &pose_b);
        let within = |limit| closest(&a, &pose_a, &b, &pose_b, limit, &mut Workspace::default());
        assert_eq!(within(found.distance + fx!(1e-6)), Some(found));
        assert_eq!(within(found.distance - Fx::EPSILON), None);
    });
}
