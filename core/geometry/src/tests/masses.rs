//! Volumes and the spread of mass.

use std::f64::consts::PI;

use tautline_base::Mat3;

use super::reference::{dot, float, length, signed_distance, step};
use super::*;
use crate::MassShape;

/// The square of the radius of gyration about a unit axis through the centre of mass.
fn gyration_squared(mass: &MassShape, axis: Vec3) -> f64 {
    let local = float(Mat3::from(mass.axes).transpose_mul(axis));
    dot(local.map(|part| part * part), float(mass.gyration).map(|radius| radius * radius))
}

#[test]
fn primitives_match_their_formulas() {
    let cases = [
        (ball(2.0), 32.0 / 3.0 * PI, [1.6, 1.6]),
        (cuboid(1.0, 2.0, 3.0), 48.0, [13.0 / 3.0, 10.0 / 3.0]),
        (cylinder(2.0, 3.0), 24.0 * PI, [4.0, 2.0]),
        (capsule(1.0, 1.0), 10.0 / 3.0 * PI, [1.21, 0.46]),
    ];
    for (shape, volume, [across, along]) in cases {
        let mass = MassShape::of(Some(&shape));
        assert_eq!((mass.center, mass.axes), (Vec3::ZERO, Quat::IDENTITY));
        assert_near(shape.volume().to_f64(), volume, 1e-9);
        assert_near(gyration_squared(&mass, Vec3::X), across, 1e-8);
        assert_near(gyration_squared(&mass, Vec3::Y), along, 1e-8);
    }
}

#[test]
fn a_turned_box_is_the_same_as_a_hull_or_in_halves_at_any_scale() {
    check(
        60,
        (any_pose(1.0), any_direction(), prop_oneof![Just(0.001), Just(1.0), Just(2000.0)]),
        |(pose, axis, scale)| {
            let pose = Pose::new(pose.position * number(scale), pose.rotation);
            let (x, y, z) = (scale, 2.0 * scale, 3.0 * scale);
            let corners: Vec<_> =
                box_corners(x, y, z).into_iter().map(|corner| pose.to_world(corner)).collect();
            let halves =
                [(pose * at(0.0, -x, 0.0), cuboid(x, x, z)), (pose * at(0.0, x, 0.0), box_hull(x, x, z))];
            let wanted =
                gyration_squared(&MassShape::of(Some(&cuboid(x, y, z))), pose.rotation.inverse() * axis);
            for shape in [Shape::hull(&corners).unwrap(), Shape::compound(&halves).unwrap()] {
                let mass = MassShape::of(Some(&shape));
                assert_near(shape.volume().to_f64() / (8.0 * x * y * z), 1.0, 1e-5);
                assert_at(mass.center, pose.position, 1e-5 * scale);
                assert_near(gyration_squared(&mass, axis) / wanted, 1.0, 1e-5);
            }
        },
    );
}

#[test]
fn a_lopsided_solid_matches_a_sum_over_a_grid() {
    let wedge =
        Shape::hull(&[vec3!(0, 0, 0), vec3!(0.9, 0.1, 0), vec3!(0.1, 0.9, 0.2), vec3!(0.3, 0.2, 0.9)])
            .unwrap();
    let rod = (turned(at(-0.5, -0.3, 0.1), vec3!(1, 0, 2), 0.5), capsule(0.2, 0.3));
    let shape = Shape::compound(&[(Pose::IDENTITY, wedge), rod]).unwrap();
    let cells = (0..64_u32.pow(3))
        .map(|cell| [0, 6, 12].map(|shift| (f64::from(cell >> shift & 63) + 0.41) / 32.0 - 1.0));
    let inside: Vec<_> =
        cells.filter(|&point| signed_distance(&shape, &Pose::IDENTITY, point) < 0.0).collect();
    let share = 1.0 / inside.len() as f64;
    let center = inside.iter().fold([0.0; 3], |sum, &point| step(sum, point, share));

    let mass = MassShape::of(Some(&shape));
    assert_near(shape.volume().to_f64() * share * 32_f64.powi(3), 1.0, 0.01);
    assert_near(length(step(center, float(mass.center), -1.0)), 0.0, 0.005);
    for axis in [Vec3::X, Vec3::Y, Vec3::Z, vec3!(0.6, 0.8, 0), vec3!(0, 0.6, 0.8), vec3!(0.8, 0, 0.6)] {
        let arms = inside.iter().map(|&point| reference::cross(step(point, center, -1.0), float(axis)));
        assert_near(
            arms.map(|arm| dot(arm, arm) * share).sum::<f64>() / gyration_squared(&mass, axis),
            1.0,
            0.02,
        );
    }
}

#[test]
fn a_surface_has_no_volume_and_turns_about_its_origin() {
    let ground = field(3, 1.0, |_, _| 5.0);
    let mass = MassShape::of(Some(&ground));
    assert_eq!(
        (ground.volume(), mass.center, ground.is_solid()),
        (tautline_base::Wide::ZERO, Vec3::ZERO, false)
    );
    assert_near(gyration_squared(&mass, Vec3::Y), 2.0 / 3.0, 1e-8);
}
