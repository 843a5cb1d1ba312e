//! The three motors, each on a hinge and on a slider.

use std::f64::consts::TAU;

use tautline::{JointDef, JointId, Motor, Vec3};

use super::{SCALES, axle, position_motor, spring_motor, velocity_motor, wheel};
use crate::check::{Check, greatest, least, sweep};
use crate::physics::theory::period;
use crate::rig::{Rig, fixed};

/// Tries a motor, given as a function of the mass, on a body whose inertia is that mass.
fn each(motor: impl Fn(f64) -> Motor, measure: impl Fn(&mut Rig, JointId, f64, &mut Check)) {
    let cases = SCALES.into_iter().flat_map(|scale| [("hinge", scale), ("slider", scale)]);
    sweep(cases, |(kind, (mass, rate)), check| {
        let mut rig = Rig::space(rate);
        let body = rig.add(wheel(mass));
        let def = if kind == "hinge" { axle(body) } else { JointDef::slider(body, Vec3::Z) };
        let joint = rig.join(def.motor(motor(mass)).max_friction(fixed(100.0 * mass)));
        measure(&mut rig, joint, mass, check);
    });
}

#[test]
fn a_velocity_motor_runs_up_at_its_cap_and_switches_friction_off() {
    each(
        |mass| velocity_motor(-3.0, 2.0 * mass),
        |rig, joint, mass, check| {
            rig.run(1.0);
            check.near("rate after 1 s", rig.travel_rate(joint), -2.0, 1e-4);
            check.near("effort", rig[joint].effort().to_f64(), -2.0 * mass, 1e-4);
            rig.run(2.0);
            check.near("rate after 3 s", rig.travel_rate(joint), -3.0, 1e-6);
            check.near("travel", rig.travel(joint), -6.75, 2e-3);
            rig.retune_joint(joint, |props| props.motor = None).unwrap();
            rig.run(0.1);
            check.at_most("speed with friction back", rig.unrest(), 1e-6);
        },
    );
}

#[test]
fn a_motor_stalls_at_a_limit_however_strong() {
    for strength in [50.0, 1e12] {
        each(
            |mass| velocity_motor(2.0, (strength * mass).min(2e9)),
            |rig, joint, mass, check| {
                rig.retune_joint(joint, |props| props.limits = Some([-1.0, 1.0].map(fixed))).unwrap();
                check.near("greatest travel", greatest(rig.watch(2.0, |rig| rig.travel(joint))), 1.0, 3e-4);
                check.at_most("speed", rig.unrest(), 1e-3);
                if strength == 50.0 {
                    check.near("effort", rig[joint].effort().to_f64(), 50.0 * mass, 1e-4);
                }
            },
        );
    }
}

#[test]
fn a_position_motor_arrives_without_overshoot_and_holds_up_to_its_cap() {
    each(
        |mass| position_motor(8.0, 4.0, 10.0 * mass),
        |rig, joint, mass, check| {
            let run = rig.watch(3.5, |rig| (rig.travel(joint), rig.travel_rate(joint)));
            check.near("greatest travel", greatest(run.iter().map(|at| at.0)), 8.0, 1e-6);
            check.near("greatest rate", greatest(run.iter().map(|at| at.1)), 4.0, 1e-4);
            let mut push = |load: f64| {
                let (body, load) = (rig[joint].body_a(), Vec3::Z * fixed(load * mass));
                for _ in 0..rig.settings().tick_rate {
                    rig.apply_force(body, load).and(rig.apply_torque(body, load)).unwrap();
                    rig.step();
                }
                (rig.travel(joint), rig.travel_rate(joint))
            };
            check.near("travel under 90% of the cap", push(9.0).0, 8.0, 1e-6);
            check.near("rate under 110% of the cap", push(11.0).1, 1.0, 0.01);
        },
    );
}

#[test]
fn a_spring_keeps_its_period_and_its_swing() {
    each(
        |mass| spring_motor(0.5, 25.0 * mass, 0.0, 1e3 * mass),
        |rig, joint, _, check| {
            let swing = rig.watch(10.0, |rig| rig.travel(joint) - 0.5);
            check.near("period", period(swing.iter().copied(), rig.rate()), TAU / 5.0, 1e-3);
            check.near("last amplitude", -least(swing[swing.len() * 3 / 4..].iter().copied()), 0.5, 0.01);
        },
    );
}

#[test]
fn a_damped_spring_follows_the_textbook_curve() {
    each(
        |mass| spring_motor(1.0, 25.0 * mass, 6.0 * mass, 1e3 * mass),
        |rig, joint, _, check| {
            let misses = rig.watch(2.0, |rig| {
                let time = rig.tick() as f64 / rig.rate();
                let (sin, cos) = (4.0 * time).sin_cos();
                (1.0 - (-3.0 * time).exp() * (cos + 0.75 * sin) - rig.travel(joint)).abs()
            });
            check.at_most("greatest miss", greatest(misses), 0.01);
        },
    );
}

#[test]
fn a_spring_obeys_its_cap_and_is_stable_however_stiff() {
    each(
        |mass| spring_motor(1.0, 1e3 * mass, 0.0, mass),
        |rig, joint, _, check| {
            rig.run(1.0);
            check.near("rate", rig.travel_rate(joint), 1.0, 1e-4);
        },
    );
    each(
        |mass| spring_motor(0.1, 2e9, (100.0 * mass).min(2e9), 2e9),
        |rig, joint, _, check| {
            rig.run(1.0);
            check.near("travel", rig.travel(joint), 0.1, 1e-4);
            check.at_most("speed", rig.unrest(), 1e-4);
        },
    );
}

#[test]
fn a_motor_turns_its_parent_the_other_way() {
    sweep(SCALES, |(mass, rate), check| {
        let mut rig = Rig::space(rate);
        let [rotor, stator] = [mass, 3.0 * mass].map(|mass| rig.add(wheel(mass)));
        rig.join(axle(rotor).body_b(stator).motor(velocity_motor(4.0, 10.0 * mass)));
        rig.run(1.0);
        check.close("the child's spin", rig.spin(rotor), [0.0, 0.0, 3.0], 1e-5);
        check.close("the parent's spin", rig.spin(stator), [0.0, 0.0, -1.0], 1e-5);
    });
}
