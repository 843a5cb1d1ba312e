//! Rays, projections and casts.

use super::distances::nearest;
use super::reference::{float, signed_distance, step};
use super::*;
use crate::query::cast::ShapeHit;
use crate::query::nearest::Projection;
use crate::query::ray::RayHit;
use crate::{cast_ray, cast_shape, project_point};

const RANGE: Fx = fx!(10);

fn any_target() -> impl Strategy<Value = Shape> {
    let hills = soup(&field(5, 1.0, |x, z| 0.5 * x.sin() * (2.0 * z).cos()));
    prop_oneof![5 => any_convex(0.3, 1.5), 1 => any_compound(), 1 => Just(hills)]
}

/// Steps along a path by the distance to the nearest surface, which can never pass a hit.
fn march(distance_at: impl Fn(f64) -> f64, end: f64) -> f64 {
    let mut along = 0.0;
    for _ in 0..60 {
        along += distance_at(along).max(0.0);
        if along > end {
            break;
        }
    }
    along
}

#[test]
fn projections_match_signed_distances() {
    check(2000, (any_target(), any_pose(0.5), any_pose(1.5)), |(shape, pose, spot)| {
        let found = project_point(&shape, &pose, spot.position);
        assert_near(found.distance.to_f64(), signed_distance(&shape, &pose, float(spot.position)), 1e-6);
        assert_at(found.point + found.normal * found.distance, spot.position, 1e-7);
        let on_surface = signed_distance(&shape, &pose, float(found.point));
        // One part's surface may be inside another.
        assert!(on_surface < 1e-6 && (on_surface > -1e-6 || found.distance < Fx::ZERO));
        let moved = project_point(&shape, &far(&pose), spot.position + FAR_AWAY);
        assert_eq!(moved, Projection { point: found.point + FAR_AWAY, ..found });
    });
}

#[test]
fn rays_stop_at_the_first_surface() {
    check(
        2000,
        (any_target(), any_pose(0.5), any_vector(1.2), any_direction()),
        |(shape, pose, aim, direction)| {
            let origin = aim - direction * fx!(2);
            let distance_at =
                |along| signed_distance(&shape, &pose, step(float(origin), float(direction), along));
            let hit = cast_ray(&shape, &pose, origin, direction, RANGE);
            assert_eq!(hit, cast_ray(&shape, &far(&pose), origin + FAR_AWAY, direction, RANGE));
            let marched = march(distance_at, 10.0);
            let Some(RayHit { distance, normal, .. }) = hit else {
                return assert!(distance_at(marched) > 1e-9);
            };
            if distance_at(0.0) < 0.0 {
                return assert_eq!(distance, Fx::ZERO);
            }
            assert_near(distance_at(distance.to_f64()), 0.0, 1e-7);
            assert!(distance_at(marched) > 1e-9 || distance.to_f64() < marched + 1e-6);
            let lifted = origin + direction * distance + normal * fx!(1e-5);
            assert_near(signed_distance(&shape, &pose, float(lifted)), 1e-5, 1e-6);
        },
    );
}

#[test]
fn a_ray_from_far_away_hits_a_tiny_shape() {
    for shape in [ball(0.001), cuboid(0.001, 0.001, 0.001), capsule(0.001, 0.001), cylinder(0.001, 0.001)] {
        let hit = cast_ray(&shape, &Pose::IDENTITY, vec3!(-1_000_000, 0, 0), Vec3::X, Fx::MAX).unwrap();
        assert_near(hit.distance.to_f64(), 999_999.999, 1e-8);
        assert_eq!(hit.normal, -Vec3::X);
        assert_eq!(cast_ray(&shape, &Pose::IDENTITY, vec3!(-1_000_000, 0, 0.0011), Vec3::X, Fx::MAX), None);
    }
}

#[test]
fn no_ray_slips_between_triangles() {
    let ground = field(9, 0.37, |x, z| 0.1 * (3.0 * x).sin() * (2.0 * z).cos());
    let triangles = reference::triangles(&ground);
    check(1000, (any_vector(1.0), 2..6_usize, 2..6_usize, 0..3_i64), |(from, row, column, quarters)| {
        let [a, b, _] = triangles[16 * row + 2 * column];
        let origin = from + vec3!(0, 5, 0);
        let toward = a.lerp(b, Fx::from_ratio(quarters, 4)) - origin;
        let hit = cast_ray(&ground, &Pose::IDENTITY, origin, toward.normalized().unwrap(), RANGE).unwrap();
        assert_near(hit.distance.to_f64(), toward.length().to_f64(), 1e-7);
    });
}

#[test]
fn casts_stop_at_the_first_touch() {
    let work = || Workspace::default();
    let cases = (any_convex(0.1, 0.6), any_pose(1.0), any_direction(), any_target(), any_pose(0.5));
    check(600, cases, |(moving, mut pose, direction, target, target_pose)| {
        pose.position -= direction * fx!(2.5);
        let after = |along: f64| Pose::new(pose.position + direction * number(along), pose.rotation);
        let distance_at = |along| nearest(&moving, &after(along), &target, &target_pose).distance.to_f64();
        let hit = cast_shape(&moving, &pose, direction, RANGE, &target, &target_pose, &mut work());
        let marched = march(distance_at, 10.0);
        let Some(hit) = hit else { return assert!(distance_at(marched) > 1e-9) };
        let moved =
            cast_shape(&moving, &far(&pose), direction, RANGE, &target, &far(&target_pose), &mut work());
        assert_eq!(moved, Some(ShapeHit { point: hit.point + FAR_AWAY, ..hit }));
        if distance_at(0.0) < 0.0 {
            return assert_eq!(hit.distance, Fx::ZERO);
        }
        assert_near(distance_at(hit.distance.to_f64()), 0.0, 2e-6);
        assert!(distance_at(marched) > 1e-9 || hit.distance.to_f64() < marched + 1e-6);
        assert_near(signed_distance(&target, &target_pose, float(hit.point)), 0.0, 1e-5);
        assert!(hit.normal.dot(direction) < Fx::ZERO);

        let back = cast_shape(&target, &target_pose, -direction, RANGE, &moving, &pose, &mut work()).unwrap();
        assert_near(back.distance.to_f64(), hit.distance.to_f64(), 1e-4);
        assert_near(signed_distance(&moving, &pose, float(back.point)), 0.0, 1e-5);
    });
}

#[test]
fn a_shape_that_only_touches_can_slide_and_leave() {
    let (floor, cube) = (cuboid(5.0, 0.5, 5.0), cuboid(0.5, 0.5, 0.5));
    let cast = |way| {
        cast_shape(&cube, &at(0.0, 1.0, 0.0), way, RANGE, &floor, &Pose::IDENTITY, &mut Workspace::default())
    };
    assert_eq!((cast(Vec3::X), cast(Vec3::Y)), (None, None));
    assert_eq!(cast(-Vec3::Y).map(|hit| (hit.distance, hit.normal)), Some((Fx::ZERO, Vec3::Y)));
}

#[test]
fn ties_go_to_the_lowest_part() {
    // The tree sorts these by place, which is the reverse of their order.
    let parts: Vec<_> =
        (0..20).map(|index| (at(-0.125 * f64::from(index), 0.0, 0.0), cuboid(4.0, 1.0, 1.0))).collect();
    let (row, here, above) = (Shape::compound(&parts).unwrap(), Pose::IDENTITY, at(0.0, 3.0, 0.0));
    assert_eq!(cast_ray(&row, &here, above.position, -Vec3::Y, RANGE).unwrap().part, 0);
    assert_eq!(project_point(&row, &here, above.position).part, 0);
    assert_eq!(nearest(&row, &here, &ball(0.5), &above).parts, [0, 0]);
    assert_eq!(
        cast_shape(&ball(0.5), &above, -Vec3::Y, RANGE, &row, &here, &mut Workspace::default()).unwrap().part,
        0
    );
}

#[test]
fn the_ground_under_a_height_field_is_inside() {
    let (ground, here, under) = (field(5, 1.0, |x, _| 0.75 * x), Pose::IDENTITY, at(0.0, -1.0, 0.3));
    let projection = project_point(&ground, &here, under.position);
    assert_near(projection.distance.to_f64(), -0.8, 1e-8);
    assert_at(projection.normal, vec3!(-0.6, 0.8, 0), 1e-8);
    assert_eq!(cast_ray(&ground, &here, under.position, Vec3::X, RANGE).unwrap().distance, Fx::ZERO);
    assert_near(nearest(&ground, &here, &ball(0.1), &under).distance.to_f64(), -0.9, 1e-8);
    let hit = cast_shape(&ball(0.1), &under, Vec3::X, RANGE, &ground, &here, &mut Workspace::default());
    assert_eq!(hit.unwrap().distance, Fx::ZERO);
}
