//! The motors of a ball joint.

use std::f64::consts::PI;

use glam::{DQuat, DVec3};
use tautline::{BodyDef, JointDef, Motor, Quat, Vec3, fx};

use super::{SCALES, bar, hinge, wheel};
use crate::check::sweep;
use crate::rig::{G, Rig, fixed, turn, vector};

fn muscle(target: DQuat, [stiffness, damping, cap]: [f64; 3]) -> Motor {
    Motor::Orientation {
        target: turn(target),
        stiffness: fixed(stiffness),
        damping: fixed(damping),
        max_effort: fixed(cap),
    }
}

#[test]
fn a_ball_swings_about_its_target_at_the_period_of_its_spring() {
    sweep(SCALES, |(mass, rate), check| {
        let (mut rig, axis) = (Rig::space(rate), DVec3::new(1.0, 2.0, -2.0) / 3.0);
        let body = rig.add(wheel(mass));
        rig.join(
            JointDef::ball(body, Vec3::ZERO)
                .motor(muscle(DQuat::from_axis_angle(axis, 0.7), [mass * PI * PI, 0.0, 1e9])),
        );
        rig.run_restoring(1.0);
        check.close("turn after half a period", rig.rotation(body).to_scaled_axis(), axis * 1.4, 0.01);
    });
}

#[test]
fn a_limb_holds_a_pose_in_its_parents_space_and_sags_by_its_weight() {
    let (mut rig, facing) = (Rig::earth(60), DQuat::from_rotation_y(1.0));
    let trunk = rig.add(BodyDef::kinematic().rotation(turn(facing)));
    let arm = rig.add(bar(4.0, [0.0; 3], [0.0, -1.0, 0.0]));
    rig.join(
        JointDef::ball(arm, Vec3::ZERO).body_b(trunk).motor(muscle(DQuat::IDENTITY, [2000.0, 100.0, 500.0])),
    );
    rig.run(2.0);
    let wanted = facing * DVec3::new(0.5, -0.5 * (2.0 * G / 2000.0), 0.0);
    assert!(rig.position(arm).distance(wanted) < 2e-4, "{}", rig.position(arm));
}

#[test]
fn the_cap_is_the_same_about_every_axis() {
    let axis = DVec3::new(2.0, -1.0, 2.0) / 3.0;
    let motors = [
        muscle(DQuat::from_axis_angle(axis, 3.0), [1e4, 0.0, 4.0]),
        Motor::Spin { velocity: vector(axis * 3.0), max_effort: fx!(4) },
    ];
    sweep(motors, |motor, check| {
        let mut rig = Rig::space(60);
        let body = rig.add(wheel(2.0));
        rig.join(JointDef::ball(body, Vec3::ZERO).motor(motor));
        rig.run(1.0);
        check.close("spin", rig.spin(body), axis * 2.0, 0.01);
        if matches!(motor, Motor::Spin { .. }) {
            rig.run(1.0);
            check.close("last spin", rig.spin(body), axis * 3.0, 0.001);
        }
    });
}

#[test]
fn they_need_a_ball_and_a_rotation() {
    let mut rig = Rig::space(60);
    let body = rig.add(wheel(1.0));
    rig.refuses("motor", |world| {
        world.create_joint(hinge(body, [0.0; 3]).motor(muscle(DQuat::IDENTITY, [1.0; 3])))
    });
    let aimless = Motor::Orientation {
        target: Quat::from([fx!(0); 4]),
        stiffness: fx!(1),
        damping: fx!(1),
        max_effort: fx!(1),
    };
    rig.refuses("motor", |world| world.create_joint(JointDef::ball(body, Vec3::ZERO).motor(aimless)));
}
