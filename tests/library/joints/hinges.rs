//! A hinge's angle, limits and friction.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3};
use tautline::{BodyDef, JointDef, JointFrame, JointKind, Pose, Vec3, vec3};

use super::{SCALES, axle, bar, hinge, wheel};
use crate::check::{greatest, sweep};
use crate::rig::{G, RATES, Rig, fixed, turn, vector, weight};

#[test]
fn limits_anywhere_on_the_circle_stop_it_dead() {
    let ranges = [(-0.5, 0.5, 0.0), (-0.3, 4.0, 0.0), (2.5, 3.8, 3.5), (-5.0, -2.0, -4.0), (-9.0, 14.0, 1.0)];
    sweep(ranges.into_iter().flat_map(|range| SCALES.map(|scale| (range, scale))), |case, check| {
        let ((min, max, start), (mass, rate)) = case;
        for (spin, limit) in [(8.0, max), (-8.0, min), (400.0, max)] {
            let mut rig = Rig::space(rate);
            let turned = wheel(mass).rotation(turn(DQuat::from_rotation_z(start)));
            let body = rig.add(turned.angular_velocity(vector([0.0, 0.0, spin])));
            let joint = rig.join(axle(body).limits([min, max].map(fixed)));
            check.near("first rate", rig.travel_rate(joint), spin, 1e-6);
            check.at_most("error of the first angle", (rig.angle(joint) - start).abs(), 1e-6);
            let past = greatest(rig.watch(2.5, |rig| (rig.angle(joint) - limit) * spin.signum()));
            check.at_most("overshoot", past, 2e-4);
            check.at_most("distance from the limit", (rig.angle(joint) - limit).abs(), 2e-4);
            check.at_most("speed at the end", rig.unrest(), 1e-6);
            let off = rig.rotation(body).angle_between(DQuat::from_rotation_z(limit));
            check.at_most("turn from the limit", off, 1e-3);
        }
    });
}

#[test]
fn a_falling_flap_stays_on_its_limit_and_equal_limits_lock_it() {
    sweep(
        SCALES.into_iter().flat_map(|scale| [(scale, -0.7), (scale, 0.0)]),
        |((mass, rate), min), check| {
            let mut rig = Rig::earth(rate);
            let flap = rig.add(bar(mass, DVec3::ZERO, [2.0, 0.0, 0.0]));
            let joint = rig.join(hinge(flap, DVec3::ZERO).limits([min, 0.0].map(fixed)));
            rig.run(0.45);
            check.at_most("bounce", greatest(rig.watch(2.0, |rig| (rig.angle(joint) - min).abs())), 2e-4);
            check.near("torque", rig[joint].torque().to_f64(), mass * G * min.cos(), 1e-3);
        },
    );
}

#[test]
fn the_angle_counts_whole_turns_of_the_child_against_the_parent() {
    sweep(RATES, |rate, check| {
        let (mut rig, axis) = (Rig::space(rate), DVec3::new(1.0, 2.0, -2.0) / 3.0);
        let child = rig.add(wheel(1.0).angular_velocity(vector(axis * 300.0)));
        let parent = rig.add(wheel(3.0).angular_velocity(vector(axis * -20.0)));
        let joint = rig.join(JointDef::hinge(child, Vec3::ZERO, vector(axis * 7.0)).body_b(parent));
        rig.run(2.0);
        check.near("angle", rig.angle(joint), 640.0, 1e-5);
        check.near("rate", rig.travel_rate(joint), 320.0, 1e-5);
    });
}

#[test]
fn it_is_measured_between_bodies_that_it_cannot_move() {
    let mut rig = Rig::earth(60);
    let dial = rig.add(BodyDef::kinematic().angular_velocity(vec3!(0, 0, 5)));
    let joint = rig.join(axle(dial).limits([-1.0, 1.0].map(fixed)));
    rig.run(2.0);
    assert!((rig.angle(joint) - 10.0).abs() < 1e-5, "{}", rig.angle(joint));
    assert_eq!(rig[joint].torque_vector(), Vec3::ZERO);
}

#[test]
fn friction_is_a_constant_torque() {
    sweep(SCALES, |(mass, rate), check| {
        let mut rig = Rig::space(rate);
        let body = rig.add(wheel(mass).angular_velocity(vec3!(0, 0, 6)));
        let joint = rig.join(axle(body).max_friction(fixed(2.0 * mass)));
        rig.run(1.0);
        check.near("rate after 1 s", rig.travel_rate(joint), 4.0, 1e-4);
        check.near("effort", rig[joint].effort().to_f64(), -2.0 * mass, 1e-4);
        rig.run(3.0);
        check.near("angle at rest", rig.angle(joint), 9.0, 2e-3);
        check.at_most("speed at rest", rig.unrest(), 1e-6);
    });
}

#[test]
fn friction_holds_a_flap_only_if_it_is_enough() {
    sweep(SCALES, |(mass, rate), check| {
        let droop = |share: f64| {
            let mut rig = Rig::earth(rate);
            let flap = rig.add(bar(mass, DVec3::ZERO, [2.0, 0.0, 0.0]));
            let joint = rig.join(hinge(flap, DVec3::ZERO).max_friction(fixed(share * mass * G)));
            rig.run(0.5);
            -rig.angle(joint)
        };
        check.at_most("droop with 2% to spare", droop(1.02), 1e-5);
        check.near("droop with 5% too little", droop(0.95), 0.05 * G / (4.0025 / 3.0) / 8.0, 0.02);
    });
}

#[test]
fn a_velocity_that_it_forbids_goes_in_the_first_tick() {
    sweep(SCALES, |(mass, rate), check| {
        let mut rig = Rig::space(rate);
        let moving = wheel(mass).velocity(vec3!(3, 1, -2)).angular_velocity(vec3!(4, 5, 0));
        let body = rig.add(moving.position(vec3!(2, 0, 0)));
        let joint = rig.join(hinge(body, DVec3::ZERO));
        rig.step();
        // The angular momentum about the axis is 2·m, and the moment of inertia 5·m.
        check.close("spin", rig.spin(body), [0.0, 0.0, 0.4], 0.01);
        rig.run(1.0);
        check.close("spin later", rig.spin(body), [0.0, 0.0, 0.4], 1e-3);
        check.at_most("opening", rig.opening(joint), 1e-5);
    });
}

#[test]
fn frames_are_squared_up_and_the_second_follows_from_the_first() {
    sweep([false, true], |is_given, check| {
        let mut rig = Rig::space(60);
        let [a, b] = [([1.0, 2.0, 3.0], 0.7), ([-1.0, 0.0, 2.0], -2.0)].map(|(at, angle)| {
            rig.add(
                weight(1.0, at).rotation(turn(DQuat::from_axis_angle(DVec3::from(at).normalize(), angle))),
            )
        });
        let frame =
            JointFrame::new(vec3!(0.5, 0, 0), vec3!(0, 3, 0), vec3!(2, 0.1, 0)).positive(vec3!(0, 0.05, -1));
        let def = JointDef::framed(JointKind::Hinge, a, frame).body_b(b);
        let in_b = frame.transferred(rig[a].pose(), rig[b].pose());
        let joint = rig.join(if is_given { def.frame_b(in_b) } else { def });
        let [ours, theirs] = rig[joint].frames();
        check.close("axis", ours.axis.into(), DVec3::Y, 1e-8);
        check.close("zero", ours.zero.into(), DVec3::X, 1e-8);
        check.close("positive", ours.positive.unwrap().into(), -DVec3::Z, 1e-8);
        check.close("the parent's pivot", theirs.pivot.into(), in_b.pivot, 1e-8);
        rig.run(0.5);
        check.at_most("error", rig.opening(joint) + rig.tilt(joint) + rig.angle(joint).abs(), 1e-7);
        check.close("position", rig.position(a), [1.0, 2.0, 3.0], 1e-7);
    });
}

#[test]
fn new_limits_and_a_new_pose_take_the_nearest_turn() {
    sweep([60], |rate, check| {
        let mut rig = Rig::space(rate);
        let body = rig.add(wheel(1.0).angular_velocity(vector([0.0, 0.0, 3.0 * TAU + 0.2])));
        let joint = rig.join(axle(body));
        rig.run(1.0);
        rig.set_angular_velocity(body, Vec3::ZERO).unwrap();
        rig.retune_joint(joint, |props| props.limits = Some([-0.3, 4.0].map(fixed))).unwrap();
        check.near("angle within new limits", rig.angle(joint), 0.2, 1e-4);
        rig.set_pose(body, Pose::new(Vec3::ZERO, turn(DQuat::from_rotation_z(3.8)))).unwrap();
        rig.run(0.2);
        check.near("angle at a new pose", rig.angle(joint), 3.8, 1e-6);
    });
}
