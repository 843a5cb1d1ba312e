//! Manifolds of shapes that move.

use super::distances::nearest;
use super::*;
use crate::cast_shape;

/// The widest gap that counts as a touch.
const SLOP: f64 = 0.002;

fn swept(a: &Shape, pose_a: &Pose, b: &Shape, pose_b: &Pose, shift: Vec3) -> Vec<Manifold> {
    let mut out = Vec::new();
    collide(a, pose_a, b, pose_b, shift, MARGIN, &mut Workspace::default(), &mut out);
    out
}

/// The share of a shift that is travelled until some point is `depth` past its plane.
fn stop(found: &[Manifold], shift: Vec3, depth: f64) -> Option<f64> {
    let shares = found.iter().filter_map(|manifold| {
        let (gap, closing) = (least_separation(&[*manifold]) + depth, shift.dot(manifold.normal).to_f64());
        (closing > gap.max(0.0)).then_some(gap / closing)
    });
    shares.min_by(f64::total_cmp)
}

fn assert_agrees_with_the_cast(a: &Shape, pose_a: &Pose, b: &Shape, pose_b: &Pose, shift: Vec3) {
    let distance_at = |share: f64| {
        let pose = Pose::new(pose_a.position + shift * number(share), pose_a.rotation);
        nearest(a, &pose, b, pose_b).distance.to_f64()
    };
    let Some(way) = shift.normalized().filter(|_| distance_at(0.0) > SLOP) else { return };
    let found = swept(a, pose_a, b, pose_b, shift);
    assert!(all_points(&found).all(|point| point.separation >= Fx::ZERO), "{found:?}");
    // Wherever the shift is stopped, the shapes touch. That covers misses too.
    if let Some(share) = stop(&found, shift, 1e-6) {
        assert!(distance_at(share) <= SLOP, "stopped {} away by {found:?}", distance_at(share));
    }
    let Some(hit) = cast_shape(a, pose_a, way, shift.length(), b, pose_b, &mut Workspace::default()) else {
        return;
    };
    let (share, closing) = ((hit.distance / shift.length()).to_f64(), -shift.dot(hit.normal).to_f64());
    let stopped = stop(&found, shift, 0.0).unwrap_or(1.0);
    let is_graze =
        || (1..=20).all(|step| distance_at(share + (stopped - share) * f64::from(step) / 20.0) > -SLOP);
    assert!((stopped - share) * closing <= SLOP || is_graze(), "{stopped} is after {share}: {found:?}");
}

fn any_solid() -> impl Strategy<Value = Shape> {
    prop_oneof![5 => any_convex(0.1, 0.8), 1 => any_compound()]
}

fn any_mesh() -> impl Strategy<Value = Shape> {
    let hills = field(9, 0.8, |x, z| 0.5 * (1.3 * x).sin() * (1.7 * z + x).cos());
    let downs = soup(&field(13, 0.7, |x, z| 0.12 * x.sin() * (1.3 * z).cos()));
    let meshes =
        [soup(&hills), hills, downs, soup(&field(5, 1.0, |_, _| 0.0)), soup(&box_hull(1.0, 0.4, 1.5))];
    prop::sample::select(meshes.to_vec())
}

/// Where a shift is aimed, and its length.
fn any_aim() -> impl Strategy<Value = (Vec3, f64)> {
    (any_vector(1.5), prop_oneof![0.0..0.1, 0.0..3.0, 0.0..16.0, 0.0..16.0])
}

#[test]
fn solids_are_stopped_where_a_cast_hits_and_nowhere_else() {
    let other = prop_oneof![5 => any_solid(), 1 => Just(cuboid(2.0, 0.005, 2.0))];
    check(
        4000,
        (any_solid(), any_pose(3.0), other, any_pose(0.5), any_aim()),
        |(a, pose_a, b, pose_b, aim)| {
            let shift = (aim.0 - pose_a.position).normalized().unwrap() * number(aim.1);
            assert_agrees_with_the_cast(&a, &pose_a, &b, &pose_b, shift);
        },
    );
}

#[test]
fn meshes_stop_a_solid_where_a_cast_hits_and_nowhere_else() {
    check(2500, (any_solid(), any_pose(2.0), any_mesh(), any_aim()), |(solid, mut pose, mesh, aim)| {
        pose.position.y = pose.position.y.abs() + fx!(0.6);
        let shift = (aim.0 - pose.position).normalized().unwrap() * number(aim.1);
        let place = turned(at(1.0, 2.0, 3.0), vec3!(1, 2, 3), 0.7);
        let (pose, shift) = (place * pose, place.rotation * shift);
        assert_agrees_with_the_cast(&solid, &pose, &mesh, &place, shift);
        assert_agrees_with_the_cast(&mesh, &place, &solid, &pose, -shift);
    });
}

#[test]
fn a_hit_has_the_points_of_the_touch_and_the_separations_of_the_start() {
    let (cube, pose, shift) = (cuboid(0.5, 0.5, 0.5), at(-4.0, 2.5, 0.0), vec3!(8, -4, 0));
    let slab = Shape::compound(&[(at(0.0, -0.5, 0.0), cuboid(2.0, 0.5, 2.0))]).unwrap();
    for floor in [slab, field(5, 1.0, |_, _| 0.0)] {
        let forth = swept(&cube, &pose, &floor, &Pose::IDENTITY, shift);
        let back = swept(&floor, &Pose::IDENTITY, &cube, &pose, -shift);
        for (found, sign, height) in [(forth, Fx::ONE, 0.5), (back, -Fx::ONE, 0.0)] {
            assert_eq!((found.len(), found[0].count, found[0].normal), (1, 4, -Vec3::Y * sign), "{found:?}");
            assert_at(found[0].lead, vec3!(4, -2, 0) * sign, SLOP);
            for point in found[0].points() {
                assert_near(point.separation.to_f64(), 2.0, 1e-6);
                assert_at(point.offset.map(Fx::abs), vector(0.5, height, 0.5), SLOP);
            }
        }
    }
}

#[test]
fn a_rolling_ball_passes_a_post_of_its_own_floor() {
    let ground = soup(&field(17, 0.5, |x, z| if x == 0.0 && z == 0.0 { 5.0 } else { 0.0 }));
    let shift = vec3!(6, -0.003, 0);
    for (aside, hits) in [(0.74, false), (0.3, true)] {
        let found = swept(&ball(0.25), &at(-3.0, 0.249, aside), &ground, &Pose::IDENTITY, shift);
        assert!(found.iter().any(|manifold| manifold.normal == -Vec3::Y && manifold.lead == Vec3::ZERO));
        assert_eq!(stop(&found, vec3!(6, 0, 0), SLOP).is_some(), hits, "{found:?}");
    }
}

#[test]
fn a_body_that_slides_into_a_crease_meets_its_far_side() {
    let valley = field(9, 1.0, |x, _| 0.75 * x.abs());
    check(200, (any_convex(0.1, 0.3), any_pose(0.3), 1.0..3.0), |(shape, mut pose, aside)| {
        pose.position += vector(aside, 4.0, 0.0);
        for ground in [&valley, &soup(&valley)] {
            let found = swept(&shape, &pose, ground, &Pose::IDENTITY, vec3!(0, -12, 0));
            for side in [vec3!(0.6, -0.8, 0), vec3!(-0.6, -0.8, 0)] {
                assert!(found.iter().any(|manifold| manifold.normal.distance(side) < fx!(1e-6)), "{found:?}");
            }
        }
    });
}
