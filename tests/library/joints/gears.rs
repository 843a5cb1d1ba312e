//! Gears and racks.

use glam::DVec3;
use tautline::{BodyKind, EventKind, JointDef, JointId, Vec3, fx};

use super::{SCALES, hinge, velocity_motor, wheel};
use crate::check::sweep;
use crate::rig::{G, Rig, fixed, vector, weight};

fn pair(rig: &mut Rig, mass: f64, ratio: f64) -> [JointId; 3] {
    let joints = [0.0, 3.0].map(|x| {
        let body = rig.add(wheel(mass).position(vector([x, 0.0, 0.0])));
        rig.join(hinge(body, [x, 0.0, 0.0]))
    });
    [joints[0], joints[1], rig.join(JointDef::gear(joints, fixed(ratio)))]
}

#[test]
fn a_motor_feels_the_second_inertia_times_the_square_of_the_ratio() {
    sweep(SCALES.into_iter().zip([3.0, -0.25, 1.0, -40.0]), |((mass, rate), ratio), check| {
        let mut rig = Rig::space(rate);
        let [first, second, gear] = pair(&mut rig, mass, ratio);
        rig.retune_joint(first, |props| props.motor = Some(velocity_motor(100.0, 10.0 * mass))).unwrap();
        rig.run(2.0);
        let gathering = 10.0 / (1.0 + ratio * ratio);
        check.near("rate", rig.travel_rate(first), 2.0 * gathering, 0.002);
        check.near("angle", rig.angle(second), ratio * rig.angle(first), 1e-4);
        check.near("torque on the second", rig[gear].effort().to_f64(), mass * ratio * gathering, 0.002);
    });
}

#[test]
fn a_falling_rack_turns_its_pinion() {
    let mut rig = Rig::earth(60);
    let (pinion, rack) = (rig.add(wheel(0.5)), rig.add(weight(30.0, [0.1, 0.0, 0.0])));
    let joints = [rig.join(hinge(pinion, [0.0; 3])), rig.join(JointDef::slider(rack, Vec3::Y))];
    rig.join(JointDef::gear(joints, fx!(0.1)));
    rig.run_restoring(1.0);
    assert!((rig.velocity(rack).y / (-G * 30.0 / 80.0) - 1.0).abs() < 0.002);
    assert!((rig.travel(joints[1]) - 0.1 * rig.angle(joints[0])).abs() < 1e-4);
}

#[test]
fn a_gearbox_in_space_keeps_its_angular_momentum() {
    sweep(
        [([1.0, 0.0, 0.0], Vec3::Z), ([0.5, 0.0, 0.5], Vec3::X), ([0.0, 0.0, 1.0], Vec3::Z)],
        |(place, axis), check| {
            let mut rig = Rig::space(60);
            let [case, driver, driven] = [(3.0, [0.0; 3]), (1.0, [0.0; 3]), (2.0, place)]
                .map(|(mass, place)| rig.add(wheel(mass).position(vector(place))));
            let first = rig.join(hinge(driver, [0.0; 3]).body_b(case).motor(velocity_motor(2.0, 20.0)));
            let second = rig.join(JointDef::hinge(driven, vector(place), axis).body_b(case));
            rig.join(JointDef::gear([first, second], fx!(-2)));
            rig.run(2.0);
            check.near("rate", rig.travel_rate(second), -4.0, 0.005);
            check.near("angle", rig.angle(second), -2.0 * rig.angle(first), 0.001);
            check.close("angular momentum", rig.angular_momentum(), DVec3::ZERO, 0.05);
        },
    );
}

#[test]
fn a_new_ratio_holds_from_where_the_joints_are() {
    let mut rig = Rig::space(60);
    let [first, second, gear] = pair(&mut rig, 1.0, 2.0);
    let driver = rig[first].body_a();
    rig.retune_body(driver, |props| props.kind = BodyKind::Kinematic).unwrap();
    rig.set_angular_velocity(driver, Vec3::Z * fx!(5)).unwrap();
    rig.run(1.0);
    rig.retune_joint(gear, |props| props.ratio = Some(fx!(-1))).unwrap();
    rig.run_restoring(1.0);
    assert!((rig.angle(second) - 5.0).abs() < 1e-3);
}

#[test]
fn a_gear_goes_and_breaks_with_its_joints() {
    for way in 0..3 {
        let mut rig = Rig::earth(60);
        let [first, _, gear] = pair(&mut rig, 1.0, 2.0);
        let body = rig[first].body_a();
        match way {
            0 => rig.remove_joint(first),
            1 => rig.remove_body(body),
            _ => rig.retune_joint(first, |props| props.break_force = Some(fx!(1))),
        }
        .unwrap();
        rig.step();
        let due = if way < 2 { EventKind::JointLost(gear) } else { EventKind::JointBroke(gear) };
        assert!(rig.events().iter().any(|event| event.kind == due));
        rig.run_restoring(0.1);
    }
}

#[test]
fn what_does_not_suit_a_gear_is_refused() {
    let mut rig = Rig::earth(60);
    let [first, second, gear] = pair(&mut rig, 1.0, 2.0);
    rig.refuses("joints", |world| world.create_joint(JointDef::gear([first, first], fx!(1))));
    rig.refuses("joints", |world| world.create_joint(JointDef::gear([first, gear], fx!(1))));
    rig.refuses("ratio", |world| world.create_joint(JointDef::gear([first, second], fx!(5000))));
    rig.refuses("ratio", |world| world.retune_joint(first, |props| props.ratio = Some(fx!(1))));
    rig.refuses("motor", |world| {
        world.retune_joint(gear, |props| props.motor = Some(velocity_motor(1.0, 1.0)))
    });
}

#[test]
fn joints_on_two_free_mounts_keep_their_ratio_and_each_its_momentum() {
    let mut rig = Rig::space(60);
    let [(first, case), (second, _)] = [(0.0, 0.3), (5.0, 4.0)].map(|(x, mass)| {
        let [rotor, case] = [1.0, mass].map(|mass| rig.add(wheel(mass).position(vector([x, 0.0, 0.0]))));
        (rig.join(hinge(rotor, [x, 0.0, 0.0]).body_b(case)), case)
    });
    rig.join(JointDef::gear([first, second], fx!(2)));
    for _ in 0..60 {
        rig.apply_torque(case, Vec3::Z).unwrap();
        rig.step();
    }
    // The torque acts on the first joint as 1/1.3 of itself, and meets its reduced inertia and four times the second's.
    let rate = -(1.0 / 1.3) / (0.3 / 1.3 + 4.0 * 0.8);
    assert!(
        (rig.travel_rate(first) / rate - 1.0).abs() < 0.01
            && (rig.travel_rate(second) / rate - 2.0).abs() < 0.02
    );
    assert!(rig.angular_momentum().distance(DVec3::Z) < 0.01);
}
