//! Quaternions and poses, against `f64`.

use glam::{DMat3, DQuat, DVec3};
use proptest::prelude::*;
use tautline::{Fx, Mat3, Pose, Quat, Vec3, fx, vec3};

use super::{STEP, scalar, vector};

fn any_quat() -> impl Strategy<Value = Quat> {
    (vector(), scalar()).prop_map(|(Vec3 { x, y, z }, w)| Quat::new(x, y, z, w))
}

fn rotation() -> impl Strategy<Value = Quat> {
    let even = any::<[i64; 4]>().prop_map(|parts| Quat::from(parts.map(Fx::from_bits)));
    prop_oneof![even, any_quat()].prop_filter_map("zero", Quat::normalized)
}

/// Points of every size, up to 2,000 km.
fn point() -> impl Strategy<Value = Vec3> {
    vector().prop_map(|vector| vector / fx!(1024))
}

/// Whether a vector is within rounding of another, for work on values of some size.
fn agrees(found: Vec3, wanted: DVec3, size: Vec3) -> bool {
    DVec3::from(found).distance(wanted) <= 16.0 * STEP * (1.0 + size.length().to_f64())
}

proptest! {
    #![proptest_config(crate::property::cases(2_000))]

    #[test]
    fn products_match_floats(a in rotation(), b in rotation(), point in point()) {
        let floats = DQuat::from(a);
        prop_assert!(DQuat::from(a * b).abs_diff_eq(floats * DQuat::from(b), 0.501 * STEP));
        prop_assert!(DQuat::from(a * a.inverse()).abs_diff_eq(DQuat::IDENTITY, 3.0 * STEP));
        prop_assert!(DMat3::from(Mat3::from(a)).abs_diff_eq(DMat3::from_quat(floats), 0.501 * STEP));
        prop_assert!(agrees(a * point, floats.normalize() * DVec3::from(point), point));
        prop_assert_eq!(a * -point, -(a * point));
    }

    #[test]
    fn an_axis_and_an_angle_go_there_and_back(axis in vector(), bits in -13_490_000_000..13_490_000_000_i64, shift in 0..34) {
        prop_assume!(axis != Vec3::ZERO);
        let (angle, unit) = (Fx::from_bits(bits >> shift), DVec3::from(axis).normalize());
        let quat = Quat::from_axis_angle(axis, angle);
        prop_assert!(DQuat::from(quat).abs_diff_eq(DQuat::from_axis_angle(unit, angle.to_f64()), 3.0 * STEP));
        for same in [quat, Quat::from(quat.to_array().map(|part| -part))] {
            prop_assert!(agrees(same.to_scaled_axis(), unit * angle.to_f64(), Vec3::ZERO));
        }
    }

    #[test]
    fn an_arc_takes_one_direction_to_the_other(from in vector(), other in vector(), opposed in any::<bool>()) {
        let to = if opposed { other - from } else { other };
        prop_assume!(from != Vec3::ZERO && to != Vec3::ZERO);
        let quat = DQuat::from(Quat::from_arc(from, to));
        let (from, to) = (DVec3::from(from).normalize(), DVec3::from(to).normalize());
        prop_assert!((quat.length() - 1.0).abs() < 4.0 * STEP);
        let miss = (quat * from).distance(to);
        prop_assert!(miss < 1e-7, "it misses by {miss}");
        prop_assert!((quat.w - (from + to).length() / 2.0).abs() < 1e-7, "it is not the shortest turn");
    }

    #[test]
    fn poses_chain_and_undo(a in rotation(), b in rotation(), origin in point(), local in point()) {
        let (parent, child) = (Pose::new(origin, a), Pose::new(local, b));
        let wanted = DVec3::from(origin) + DQuat::from(a).normalize() * DVec3::from(local);
        prop_assert!(agrees(parent.to_world(local), wanted, local));
        prop_assert_eq!(parent * child, Pose::new(parent.to_world(local), a * b));
        let back = parent.relative(&(parent * child));
        prop_assert!(agrees(back.position, local.into(), local));
        prop_assert!(DQuat::from(back.rotation).abs_diff_eq(b.into(), 6.0 * STEP));
        prop_assert_eq!(parent.to_local(origin + local), Pose::new(Vec3::ZERO, a).to_local(local));
    }

    #[test]
    fn values_of_any_size_saturate_without_a_panic(a in any_quat(), point in vector(), angle in scalar()) {
        let pose = Pose::new(point, a);
        prop_assert_eq!(Quat::IDENTITY * (a * a), a * a);
        prop_assert_eq!(Mat3::IDENTITY * Mat3::from(a), Mat3::from(a));
        prop_assert_eq!((pose * pose).position, pose.to_world(point));
        prop_assert_eq!(pose.relative(&pose).position, Vec3::ZERO);
        prop_assert!(a.to_scaled_axis().length() < fx!(3.1416));
        prop_assert!((DQuat::from(Quat::from_axis_angle(point, angle)).length() - 1.0).abs() < 4.0 * STEP);
    }
}

#[test]
fn zero_vectors_give_no_rotation() {
    assert_eq!(Quat::from_axis_angle(Vec3::ZERO, fx!(1)), Quat::IDENTITY);
    assert_eq!(Quat::from_arc(Vec3::ZERO, Vec3::X), Quat::IDENTITY);
    assert_eq!(Quat::from_arc(Vec3::X, Vec3::ZERO), Quat::IDENTITY);
    assert_eq!(Quat::IDENTITY.to_scaled_axis(), Vec3::ZERO);
    assert_eq!(Quat::IDENTITY * vec3!(1e9, -2, 1e-9), vec3!(1e9, -2, 1e-9));
}
