//! Manifolds against meshes and height fields.

use std::f64::consts::FRAC_PI_2;

use super::distances::nearest;
use super::reference::reach;
use super::*;

fn both_kinds(field: Shape) -> [Shape; 2] {
    [soup(&field), field]
}

/// Moves a shape up or down until its lowest point is at a height.
fn lowered(shape: &Shape, mut pose: Pose, height: f64) -> Pose {
    pose.position.y += number(height + reach(shape, &pose, [0.0, -1.0, 0.0]));
    pose
}

#[test]
fn a_flat_mesh_acts_as_one_plane() {
    let grounds = both_kinds(field(17, 0.5, |_, _| 0.0));
    let margin = prop_oneof![Just(MARGIN), Just(fx!(1))];
    let height = prop_oneof![Just(0.0), -0.01..0.015, -0.05..0.0];
    check(1200, (any_convex(0.15, 0.8), any_pose(1.0), height, margin), |(shape, pose, height, margin)| {
        let pose = lowered(&shape, pose, height);
        for ground in &grounds {
            let found = manifolds(ground, &Pose::IDENTITY, &shape, &pose, margin);
            assert_eq!(found.len(), 1, "{found:?}");
            assert_eq!(found[0].normal, Vec3::Y);
            assert_near(least_separation(&found), height, 1e-4);
            all_points(&found).for_each(|point| assert_near(point.offset.y.to_f64(), 0.0, 1e-4));
        }
    });
}

#[test]
fn a_sliding_box_keeps_its_four_corners() {
    let slab = cuboid(0.6, 0.2, 0.4);
    for ground in both_kinds(field(17, 0.5, |_, _| 0.0)) {
        let mut seen = std::collections::BTreeSet::new();
        for step in 0..200 {
            let pose = at(0.013 * f64::from(step) - 1.0, 0.198, 0.005 * f64::from(step));
            let found = manifolds(&slab, &pose, &ground, &Pose::IDENTITY, MARGIN);
            assert_eq!((found.len(), found[0].count, found[0].normal), (1, 4, -Vec3::Y));
            all_points(&found)
                .for_each(|point| assert_at(point.offset.map(Fx::abs), vec3!(0.6, 0.2, 0.4), 0.01));
            seen.extend(all_points(&found).map(|point| point.feature));
        }
        assert_eq!(seen.len(), 4);
    }
}

#[test]
fn round_shapes_roll_over_inner_edges() {
    let on_side = turned(Pose::IDENTITY, Vec3::X, FRAC_PI_2).rotation;
    for ground in both_kinds(field(17, 0.5, |_, _| 0.0)) {
        for (shape, count) in [(ball(0.3), 1), (capsule(0.3, 0.4), 2), (cylinder(0.3, 0.4), 2)] {
            for step in 0..150 {
                let pose = turned(
                    Pose::new(vector(0.004 * f64::from(step), 0.299, 0.0), on_side),
                    Vec3::Z,
                    f64::from(step),
                );
                let found = manifolds(&shape, &pose, &ground, &Pose::IDENTITY, MARGIN);
                assert_eq!((found.len(), found[0].count, found[0].normal), (1, count, -Vec3::Y), "{found:?}");
                all_points(&found).for_each(|point| assert_near(point.offset.x.to_f64(), 0.0, 1e-6));
            }
        }
    }
}

#[test]
fn rough_ground_is_never_missed_and_never_felt_early() {
    let grounds = both_kinds(field(13, 0.6, |x, z| 0.35 * (1.7 * x).sin() * (2.3 * z + x).cos()));
    check(700, (any_convex(0.15, 0.7), any_pose(1.5), -0.004..0.01), |(shape, pose, lift)| {
        let (mut pose, down) = (lowered(&shape, pose, 1.0), -Vec3::Y);
        let work = &mut Workspace::default();
        let hit = crate::cast_shape(&shape, &pose, down, fx!(9), &grounds[0], &Pose::IDENTITY, work).unwrap();
        pose.position.y += number(lift) - hit.distance;
        for ground in &grounds {
            let distance = nearest(&shape, &pose, ground, &Pose::IDENTITY).distance.to_f64();
            let least = least_separation(&manifolds(&shape, &pose, ground, &Pose::IDENTITY, MARGIN));
            assert!(least <= distance + 5e-4, "{least} is beyond {distance}");
            assert!(least >= 3.0 * distance.min(0.0) - 5e-4, "{least} is deeper than {distance}");
        }
    });
}

#[test]
fn a_ridge_pushes_with_its_edge() {
    for roof in both_kinds(field(5, 1.0, |x, _| -x.abs())) {
        let found = manifolds(&roof, &Pose::IDENTITY, &ball(0.5), &at(0.14, 0.48, 0.3), MARGIN);
        assert_eq!((found.len(), found[0].count), (1, 1));
        assert_at(found[0].normal, vec3!(0.28, 0.96, 0), 1e-8);

        let found = manifolds(&roof, &Pose::IDENTITY, &cuboid(1.0, 0.1, 0.7), &at(0.2, 0.099, 0.1), MARGIN);
        assert_eq!((found.len(), found[0].count, found[0].normal), (1, 2, Vec3::Y));
    }
}

#[test]
fn a_valley_pushes_with_both_faces_and_no_edge() {
    for valley in both_kinds(field(5, 1.0, |x, _| 0.75 * x.abs())) {
        let found = manifolds(&valley, &Pose::IDENTITY, &ball(0.4), &at(0.0, 0.499, 0.0), fx!(0.5));
        assert_eq!(found.len(), 2);
        assert_at(found[0].normal, vec3!(0.6, 0.8, 0), 1e-8);
        assert_at(found[1].normal, vec3!(-0.6, 0.8, 0), 1e-8);
    }
}

#[test]
fn a_fast_body_sees_the_ramp_ahead() {
    for ground in both_kinds(field(9, 2.0, |x, _| 0.75 * x.max(0.0))) {
        for (shape, height) in
            [(ball(0.25), 0.6 * 2.0 + 0.8 * 0.249 - 0.25), (cuboid(0.25, 0.25, 0.25), 0.6 * 1.75 - 0.0008)]
        {
            let found = manifolds(&ground, &Pose::IDENTITY, &shape, &at(-2.0, 0.249, 0.3), fx!(3));
            assert_eq!(found.len(), 2, "{found:?}");
            assert_at(found[1].normal, vec3!(-0.6, 0.8, 0), 1e-8);
            assert_near(least_separation(&found[1..]), height, 1e-6);
        }
    }
}

#[test]
fn the_wall_below_a_ledge_does_not_catch_what_is_on_it() {
    let block = soup(&box_hull(2.0, 2.0, 2.0));
    let place = (1.0..1.9, -1.0..1.0, -3.2..3.2, -0.003..0.003, -0.004..0.0);
    check(600, (place, 0..3_usize), |((x, z, heading, tilt, height), kind)| {
        let shape = &[cuboid(0.8, 0.2, 0.5), cylinder(0.7, 0.2), ball(0.4)][kind];
        let pose = lowered(
            shape,
            turned(turned(at(x, 0.0, z), Vec3::Y, heading), vec3!(1, 0, 1), tilt),
            2.0 + height,
        );
        let found = manifolds(&block, &Pose::IDENTITY, shape, &pose, fx!(0.3));
        assert!(least_separation(&found) >= height - 1e-4, "{found:?}");
        found.iter().for_each(|manifold| assert_at(manifold.normal, Vec3::Y, 0.01));
    });
}

#[test]
fn a_mesh_has_two_sides_and_a_height_field_is_solid_below() {
    let [mesh, ground] = both_kinds(field(5, 1.0, |_, _| 0.0));
    let below = manifolds(&mesh, &Pose::IDENTITY, &ball(0.5), &at(0.3, -0.49, 0.2), MARGIN);
    assert_eq!(below[0].normal, -Vec3::Y);
    for shape in [ball(0.5), cuboid(0.5, 0.5, 0.5)] {
        let buried = manifolds(&ground, &Pose::IDENTITY, &shape, &at(0.3, -3.0, 0.2), MARGIN);
        assert_eq!((buried.len(), buried[0].normal), (1, Vec3::Y));
        assert_near(least_separation(&buried), -3.5, 1e-8);
    }
    assert_eq!(manifolds(&mesh, &Pose::IDENTITY, &ground, &Pose::IDENTITY, MARGIN), []);
}

#[test]
fn swapping_a_mesh_and_a_solid_mirrors_the_manifolds() {
    let hills = field(9, 0.7, |x, z| 0.3 * x.sin() * z.cos());
    check(100, (any_compound(), any_pose(0.5), any_pose(0.5)), |(solid, pose, ground)| {
        let (forth, back) = (
            manifolds(&solid, &pose, &hills, &ground, MARGIN),
            manifolds(&hills, &ground, &solid, &pose, MARGIN),
        );
        assert_eq!(forth.len(), back.len());
        for (forth, back) in forth.iter().zip(&back) {
            assert_eq!(
                (forth.normal, forth.parts, forth.count),
                (-back.normal, [back.parts[1], back.parts[0]], back.count)
            );
            for (near, far) in forth.points().iter().zip(back.points()) {
                assert_at(
                    pose.position + near.offset + forth.normal * near.separation,
                    ground.position + far.offset,
                    1e-7,
                );
            }
        }
    });
}
