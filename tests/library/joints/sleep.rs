//! What keeps jointed bodies awake, and what wakes them.

use glam::{DQuat, DVec3};
use tautline::{BodyDef, JointDef, JointId, Vec3, vec3};

use super::{axle, bar, hinge, position_motor, spring_motor, velocity_motor, wheel};
use crate::check::sweep;
use crate::rig::{G, RATES, Rig, fixed, turn};

fn drowsy(mut rig: Rig) -> Rig {
    rig.retune(|settings| settings.sleep = true).unwrap();
    rig
}

fn sleeps(rig: &Rig, joint: JointId) -> bool {
    rig[rig[joint].body_a()].is_asleep()
}

#[test]
fn a_motor_that_is_still_driving_keeps_its_body_awake() {
    let motors = [
        (velocity_motor(1e-5, 10.0), 4e-5),
        (velocity_motor(-5.0, 1e-4), -8e-4),
        (position_motor(1.0, 1e-3, 10.0), 4e-3),
        (spring_motor(1.0, 1.0, 1e3, 10.0), 4e-3),
    ];
    sweep(motors.into_iter().zip(RATES), |((motor, angle), rate), check| {
        let mut rig = drowsy(Rig::space(rate));
        let body = rig.add(wheel(1.0));
        let joint = rig.join(axle(body).motor(motor));
        check.that(!rig.watch(4.0, |rig| sleeps(rig, joint)).contains(&true), "it stays awake");
        check.near("angle", rig.angle(joint), angle, 0.02);
    });
}

#[test]
fn a_motor_that_is_stalled_or_on_target_lets_it_sleep_and_a_retune_wakes_it() {
    let motors = [
        velocity_motor(0.0, 500.0),
        velocity_motor(2.0, 500.0),
        velocity_motor(2.0, 1e9),
        position_motor(0.3, 2.0, 500.0),
        position_motor(3.0, 2.0, 500.0),
        spring_motor(0.4, 600.0, 180.0, 500.0),
    ];
    sweep(motors.into_iter().zip(RATES.into_iter().cycle()), |(motor, rate), check| {
        let mut rig = drowsy(Rig::earth(rate));
        let arm = rig.add(bar(10.0, DVec3::ZERO, [2.0, 0.0, 0.0]));
        let joint = rig.join(hinge(arm, DVec3::ZERO).limits([-1.0, 0.5].map(fixed)).motor(motor));
        rig.run(3.0);
        check.that(sleeps(&rig, joint), "it sleeps");
        check.near("the force that it keeps reading", rig[joint].force().to_f64(), 10.0 * G, 1e-3);
        rig.retune_joint(joint, |props| props.motor = None).unwrap();
        rig.run(1.0);
        check.near("angle without the motor", rig.angle(joint), -1.0, 1e-3);
    });
}

#[test]
fn it_stays_awake_until_it_has_eased_in() {
    let mut rig = drowsy(Rig::space(60));
    let body = rig.add(wheel(1.0).rotation(turn(DQuat::from_rotation_z(3.0))));
    let joint = rig.join(axle(body).limits([-0.1, 0.1].map(fixed)));
    rig.run(2.0);
    assert!(sleeps(&rig, joint) && (rig.angle(joint) - 0.1).abs() < 1e-3, "{}", rig.angle(joint));
}

#[test]
fn whatever_could_move_a_sleeping_chain_wakes_all_of_it() {
    sweep(["push", "move", "remove joint", "remove body", "break"], |cause, check| {
        let mut rig = drowsy(Rig::earth(60));
        let hook = rig.add(BodyDef::kinematic());
        let [upper, lower] = [0.0, -1.0].map(|top| rig.add(bar(1.0, [0.0, top, 0.0], [0.0, top - 1.0, 0.0])));
        let top = rig.join(JointDef::ball(upper, Vec3::ZERO).body_b(hook));
        rig.join(JointDef::ball(lower, vec3!(0, -1, 0)).body_b(upper));
        rig.run(1.0);
        check.that(rig[upper].is_asleep() && rig[lower].is_asleep(), "it sleeps");
        let outcome = match cause {
            "push" => rig.apply_impulse(upper, vec3!(2, 0, 0)),
            "move" => rig.set_velocity(hook, vec3!(0, 1, 0)),
            "remove joint" => rig.remove_joint(top),
            "remove body" => rig.remove_body(hook),
            _ => rig.retune_joint(top, |props| props.break_force = Some(fixed(1.0))),
        };
        outcome.unwrap();
        rig.run(0.3);
        check.at_least("the lower link's move", rig.position(lower).distance([0.0, -1.5, 0.0].into()), 0.05);
    });
}
