//! Joints together with contacts.

use glam::DVec3;
use tautline::{BodyDef, JointDef, Vec3, vec3};

use super::{bar, hinge, velocity_motor};
use crate::check::{greatest, sweep};
use crate::rig::{G, RATES, Rig, cuboid, fixed, weight};

fn floor(rig: &mut Rig) {
    rig.add(BodyDef::fixed().position(vec3!(0, -1, 0)).shape(cuboid([20.0, 1.0, 20.0])));
}

#[test]
fn jointed_bodies_collide_only_if_asked_to() {
    sweep([(false, -2.0), (true, 0.0)], |(collide, offset), check| {
        let mut rig = Rig::earth(60);
        let cube = || cuboid([0.5; 3]);
        let base = rig.add(BodyDef::fixed().shape(cube()));
        let block = rig.add(weight(5.0, DVec3::Y).shape(cube()));
        let def = JointDef::slider(block, Vec3::Y).body_b(base).limits([-2.0, 1.0].map(fixed));
        let joint = rig.join(def.collide(collide));
        rig.run(1.5);
        check.at_most("error of the offset", (rig.travel(joint) - offset).abs(), 0.01);
    });
}

#[test]
fn a_hinged_plank_shares_its_weight_with_a_prop() {
    sweep(RATES, |rate, check| {
        let mut rig = Rig::earth(rate);
        rig.add(BodyDef::fixed().position(vec3!(3, -0.55, 0)).shape(cuboid([0.01, 0.5, 0.5])));
        let plank = rig.add(bar(30.0, DVec3::ZERO, [4.0, 0.0, 0.0]).friction(fixed(0.0)));
        let joint = rig.join(hinge(plank, DVec3::ZERO));
        rig.run(2.0);
        check.near("force", rig[joint].force().to_f64(), 10.0 * G, 0.02);
    });
}

#[test]
fn a_motor_that_is_stalled_against_a_wall_sleeps() {
    sweep(RATES, |rate, check| {
        let mut rig = Rig::space(rate);
        rig.retune(|settings| settings.sleep = true).unwrap();
        floor(&mut rig);
        let arm = rig.add(bar(10.0, DVec3::Y, [2.0, 1.0, 0.0]));
        let joint = rig.join(hinge(arm, DVec3::Y).motor(velocity_motor(-1.0, 200.0)));
        rig.run(3.0);
        check.near("angle", rig.angle(joint), -0.4985, 0.02);
        check.near("effort", rig[joint].effort().to_f64(), -200.0, 1e-3);
        check.that(rig[arm].is_asleep(), "it sleeps");
    });
}

#[test]
fn a_dropped_limb_holds_together_and_falls_asleep() {
    sweep(RATES, |rate, check| {
        let mut rig = Rig::earth(rate);
        rig.retune(|settings| settings.sleep = true).unwrap();
        floor(&mut rig);
        let points = [[0.0, 2.0, 0.0], [0.1, 1.4, 0.1], [0.3, 1.0, 0.1], [0.3, 0.6, 0.1], [0.5, 0.55, 0.1]];
        let [trunk, thigh, shin, foot] = [(0, 30.0), (1, 8.0), (2, 4.0), (3, 1.0)]
            .map(|(at, mass)| rig.add(bar(mass, points[at], points[at + 1])));
        let hip = JointDef::ball(thigh, vec3!(0.1, 1.4, 0.1)).body_b(trunk).cone(fixed(1.0));
        let hip = rig.join(hip.limits([-0.4, 0.4].map(fixed)).max_friction(fixed(0.5)));
        let knee = rig.join(hinge(shin, points[2]).body_b(thigh).limits([-2.0, 0.4].map(fixed)));
        rig.join(hinge(foot, points[3]).body_b(shin).limits([-0.5, 0.5].map(fixed)));
        let run = rig.watch(5.0, |rig| (rig.worst_opening(), rig.tilt(hip) - 1.0, -2.0 - rig.angle(knee)));
        check.at_most("opening", greatest(run.iter().map(|at| at.0)), 5e-3);
        check.at_most("overshoot", greatest(run.iter().map(|at| at.1.max(at.2))), 0.02);
        check.that(rig[trunk].is_asleep() && rig[foot].is_asleep(), "it sleeps");
    });
}
