//! Manifolds between solids.

use std::f64::consts::FRAC_PI_2;

use super::distances::nearest;
use super::reference::{float, gap_along, signed_distance};
use super::*;

fn only(a: &Shape, pose_a: &Pose, b: &Shape, pose_b: &Pose) -> Manifold {
    let found = manifolds(a, pose_a, b, pose_b, MARGIN);
    assert_eq!(found.len(), 1, "{found:?}");
    found[0]
}

fn features(manifold: &Manifold) -> Vec<u32> {
    let mut features: Vec<_> = manifold.points().iter().map(|point| point.feature).collect();
    features.sort_unstable();
    features
}

fn floors() -> [Shape; 3] {
    [cuboid(100.0, 0.5, 100.0), box_hull(100.0, 0.5, 100.0), cylinder(100.0, 0.5)]
}

/// The least separation is the distance, the normal is an axis that shows it, and every point is
/// on both shapes.
fn assert_faithful(a: &Shape, pose_a: &Pose, b: &Shape, pose_b: &Pose, margin: Fx) {
    const SLOP: f64 = 0.0011;
    let distance = nearest(a, pose_a, b, pose_b).distance.to_f64();
    let found = manifolds(a, pose_a, b, pose_b, margin);
    let [manifold] = found[..] else {
        return assert!(found.is_empty() && distance > margin.to_f64() - SLOP, "{found:?} at {distance}");
    };
    let slack = SLOP + 0.002 * (-distance).max(0.0);
    assert_near(least_separation(&found), distance, slack);
    assert_near(gap_along(a, pose_a, b, pose_b, float(manifold.normal)), distance, slack);
    assert!(features(&manifold).windows(2).all(|pair| pair[0] != pair[1]), "{manifold:?}");
    for point in manifold.points() {
        assert!(point.separation <= margin);
        let on_a = pose_a.position + point.offset;
        for (shape, pose, point) in
            [(a, pose_a, on_a), (b, pose_b, on_a + manifold.normal * point.separation)]
        {
            let off = signed_distance(shape, pose, float(point));
            // The far end of a capsule is a point of its inner ball, and two round sides may pass askew.
            let round = matches!(shape, Shape::Capsule { .. } | Shape::Cylinder { .. });
            let allowed = if round { 0.2 * shape.inner_radius().to_f64() } else { 0.0 } + 3.0 * slack;
            assert!(off <= allowed && (round || off >= -allowed), "{off} off {shape:?} in {manifold:?}");
        }
    }
}

#[test]
fn manifolds_agree_with_distances_either_way_round() {
    let placed = || (any_convex(0.2, 1.2), any_pose(1.2));
    check(
        4000,
        (placed(), placed(), prop_oneof![Just(MARGIN), Just(fx!(5))]),
        |((a, pose_a), (b, pose_b), margin)| {
            assert_faithful(&a, &pose_a, &b, &pose_b, margin);
            assert_faithful(&b, &pose_b, &a, &pose_a, margin);
        },
    );
}

#[test]
fn shapes_that_just_touch_have_faithful_manifolds() {
    let placed = || (any_convex(0.2, 1.2), any_pose(3.0));
    let gap = prop_oneof![Just(0.0), -0.003..0.003, -1e-7..1e-7];
    check(4000, (placed(), placed(), gap), |((a, pose_a), (b, mut pose_b), gap)| {
        let found = nearest(&a, &pose_a, &b, &pose_b);
        pose_b.position += found.normal * (number(gap) - found.distance);
        assert_faithful(&a, &pose_a, &b, &pose_b, MARGIN);
    });
}

#[test]
fn separating_axes_agree_with_the_search() {
    let placed = || (any_vector(0.5), any_pose(1.0));
    check(4000, (placed(), placed()), |((size_a, pose_a), (size_b, pose_b))| {
        let [a, b] = [size_a, size_b].map(|size| Shape::Box { half_extents: size + Vec3::splat(fx!(0.6)) });
        assert_faithful(&a, &pose_a, &b, &pose_b, fx!(1));
    });
}

#[test]
fn results_are_the_same_far_away_and_with_a_used_workspace() {
    let hills = field(9, 0.7, |x, z| 0.3 * x.sin() * z.cos());
    let shape = || prop_oneof![4 => any_convex(0.2, 1.2), 1 => any_compound(), 1 => Just(hills.clone()), 1 => Just(soup(&hills))];
    let used = std::cell::RefCell::new(Workspace::default());
    check(800, (shape(), any_pose(1.0), shape(), any_pose(1.0)), |(a, pose_a, b, pose_b)| {
        let mut out = Vec::new();
        collide(&a, &far(&pose_a), &b, &far(&pose_b), Vec3::ZERO, MARGIN, &mut used.borrow_mut(), &mut out);
        assert_eq!(out, manifolds(&a, &pose_a, &b, &pose_b, MARGIN));
        assert_eq!(a.aabb(&far(&pose_a)), a.aabb(&pose_a).moved(FAR_AWAY));
    });
}

#[test]
fn resting_shapes_have_full_manifolds_with_steady_features() {
    let lying = |height| turned(at(0.0, height, 0.0), Vec3::Z, FRAC_PI_2);
    let resting = [
        (ball(0.5), at(0.0, 1.0, 0.0), 1),
        (cuboid(0.5, 0.5, 0.5), at(0.0, 1.0, 0.0), 4),
        (box_hull(0.5, 0.5, 0.5), at(0.0, 1.0, 0.0), 4),
        (cylinder(0.5, 0.5), at(0.0, 1.0, 0.0), 4),
        (cylinder(0.5, 1.0), lying(1.0), 2),
        (capsule(0.5, 1.0), lying(1.0), 2),
    ];
    check(40, (any_vector(0.0002), any_direction(), 0.0..2e-5), |(shift, axis, tilt)| {
        for (floor, (shape, pose, count)) in
            floors().iter().flat_map(|floor| resting.iter().map(move |case| (floor, case)))
        {
            let still = only(floor, &Pose::IDENTITY, shape, pose);
            let shaken = turned(Pose::new(pose.position + shift, pose.rotation), axis, tilt);
            let moved = only(floor, &Pose::IDENTITY, shape, &shaken);
            assert_eq!((still.count, features(&still)), (*count, features(&moved)), "{shape:?} on {floor:?}");
            assert_at(moved.normal, Vec3::Y, 3e-5);
            let middle =
                moved.points().iter().map(|point| point.offset).sum::<Vec3>() / Fx::from_int((*count).into());
            assert_at(middle, vec3!(0, 0.5, 0), 0.001);
            assert_eq!(only(shape, &shaken, floor, &Pose::IDENTITY).count, *count);
        }
    });
}

#[test]
fn stacked_boxes_keep_their_features() {
    let cube = cuboid(0.5, 0.5, 0.5);
    check(300, (any_vector(0.0002), any_direction(), 0.0..3e-4), |(shift, axis, tilt)| {
        for place in [vec3!(0, 1, 0), vec3!(0.525, 1, 0), vec3!(-0.3, 1, 0.4)] {
            let still = only(&cube, &Pose::IDENTITY, &cube, &place.into());
            let moved = only(&cube, &Pose::IDENTITY, &cube, &turned((place + shift).into(), axis, tilt));
            assert_eq!((moved.count, features(&moved)), (4, features(&still)), "at {place:?}");
        }
    });
}

#[test]
fn a_cylinder_rolls_at_one_height() {
    let wheel = cylinder(0.5, 0.2);
    for step in 0..100 {
        let pose = turned(
            turned(at(0.03 * f64::from(step), 0.999, 0.0), Vec3::X, FRAC_PI_2),
            Vec3::Z,
            -0.06 * f64::from(step),
        );
        for floor in floors() {
            let manifold = only(&wheel, &pose, &floor, &Pose::IDENTITY);
            assert_eq!(manifold.count, 2);
            assert_at(manifold.normal, -Vec3::Y, 1e-8);
            for point in manifold.points() {
                assert_near(point.separation.to_f64(), -0.001, 1e-7);
                assert_at(point.offset.map(Fx::abs), vec3!(0, 0.5, 0.2), 1e-7);
            }
        }
    }
}

#[test]
fn logs_side_by_side_touch_at_both_ends_and_crossed_at_one_point() {
    let logs = [capsule(0.25, 1.0), cylinder(0.25, 1.0)];
    for (a, b) in logs.iter().flat_map(|a| logs.iter().map(move |b| (a, b))) {
        let beside = only(a, &Pose::IDENTITY, b, &at(0.3 * 0.998, 0.5, 0.4 * 0.998));
        assert_at(beside.normal, vec3!(0.6, 0, 0.8), 1e-3);
        let mut heights: Vec<_> =
            beside.points().iter().map(|point| (point.offset.y * fx!(100)).round()).collect();
        heights.sort_unstable();
        assert_eq!(heights, [fx!(-50), fx!(100)]);
        assert_eq!(only(a, &Pose::IDENTITY, b, &turned(at(0.499, 0.0, 0.0), Vec3::X, 1.0)).count, 1);
    }
}

#[test]
fn a_small_ball_rests_on_a_large_slab() {
    let tilt = turned(Pose::IDENTITY, vec3!(1, 0.2, 3), 0.4);
    for floor in floors() {
        let manifold = only(&floor, &tilt, &ball(0.0025), &(tilt * at(61.0, 0.5024, -70.0)));
        assert_at(manifold.normal, tilt.rotation * Vec3::Y, 1e-8);
        assert_near(manifold.points[0].separation.to_f64(), -0.0001, 1e-6);
    }
}

#[test]
fn nothing_panics_at_any_size_or_pose() {
    use crate::{cast_ray, cast_shape, closest, project_point};
    let cliffs = field(4, 6000.0, |x, z| 9999.0 * (x + 2.0 * z).sin());
    let shape =
        || prop_oneof![6 => any_convex(0.002, 10_000.0), 1 => Just(cliffs.clone()), 1 => Just(soup(&cliffs))];
    let pose =
        || prop_oneof![any_pose(0.01), any_pose(100.0), any_pose(10_000.0), any_pose(2e6), any_pose(2e9)];
    let margin = prop_oneof![Just(MARGIN), Just(fx!(100)), Just(Fx::MAX)];
    check(
        3000,
        (shape(), pose(), shape(), pose(), margin, any_direction()),
        |(a, pose_a, b, pose_b, margin, way)| {
            let work = &mut Workspace::default();
            let mut normals: Vec<_> =
                manifolds(&a, &pose_a, &b, &pose_b, margin).iter().map(|found| found.normal).collect();
            let mut swept = Vec::new();
            collide(&a, &pose_a, &b, &pose_b, way * margin, MARGIN, work, &mut swept);
            normals.extend(swept.iter().map(|found| found.normal));
            normals.extend(closest(&a, &pose_a, &b, &pose_b, margin, work).map(|found| found.normal));
            normals.extend(cast_shape(&a, &pose_a, way, margin, &b, &pose_b, work).map(|hit| hit.normal));
            normals.extend(cast_ray(&a, &pose_a, pose_b.position, way, margin).map(|hit| hit.normal));
            normals.push(project_point(&a, &pose_a, pose_b.position).normal);
            normals.iter().for_each(|normal| assert_near(normal.length().to_f64(), 1.0, 1e-7));
        },
    );
}
