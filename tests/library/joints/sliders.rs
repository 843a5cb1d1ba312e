//! Sliders.

use glam::DVec3;
use tautline::{BodyDef, JointDef, Vec3, vec3};

use super::{SCALES, bar, wheel};
use crate::check::{greatest, sweep};
use crate::rig::{G, RATES, Rig, fixed, vector, weight};

#[test]
fn it_runs_down_a_slope_against_friction_and_stops_at_its_limit() {
    sweep(SCALES, |(mass, rate), check| {
        let (mut rig, down) = (Rig::earth(rate), DVec3::new(0.48, -0.6, 0.64));
        let body = rig.add(wheel(mass).angular_velocity(vec3!(1, 2, 3)));
        let def = JointDef::slider(body, vector(down)).limits([-1.0, 4.0].map(fixed));
        let joint = rig.join(def.max_friction(fixed(0.2 * mass * G)));
        rig.run(1.0);
        check.near("rate", rig[joint].offset_rate().to_f64(), 0.4 * G, 1e-4);
        check.near("offset", rig[joint].offset().to_f64(), 0.2 * G, 5e-3);
        check.near("force", rig[joint].force().to_f64(), mass * G * 0.8_f64.hypot(0.2), 1e-3);
        check.near("greatest offset", greatest(rig.watch(2.0, |rig| rig.travel(joint))), 4.0, 1e-5);
        check.close("position", rig.position(body), down * 4.0, 1e-4);
        check.at_most("turn", rig.rotation(body).to_scaled_axis().length(), 1e-5);
        check.at_most("speed", rig.unrest(), 1e-5);
    });
}

#[test]
fn a_bead_flies_out_along_a_turning_rail() {
    sweep(SCALES, |(mass, rate), check| {
        let mut rig = Rig::space(rate);
        let rail = rig.add(BodyDef::kinematic().angular_velocity(vec3!(0, 0, 2)));
        let bead = rig.add(weight(mass, DVec3::X).velocity(vec3!(0, 2, 0)).angular_velocity(vec3!(0, 0, 2)));
        let joint = rig.join(JointDef::slider(bead, Vec3::X).body_b(rail));
        check.at_most("opening", greatest(rig.watch(1.0, |rig| rig.opening(joint))), 1e-4);
        check.near("radius", 1.0 + rig.travel(joint), 2.0_f64.cosh(), 0.01);
    });
}

#[test]
fn a_free_pair_keeps_its_momenta_and_its_energy() {
    sweep(RATES, |rate, check| {
        let mut rig = Rig::space(rate);
        let rail = rig.add(bar(5.0, [-2.0, 0.0, 0.0], [2.0, 0.0, 0.0]).angular_velocity(vec3!(0.3, 0.5, 1)));
        let bead = rig.add(weight(2.0, [1.0, 0.3, 0.0]).velocity(vec3!(-2, 1, 0)));
        let joint = rig.join(JointDef::slider(bead, Vec3::X).body_b(rail));
        let (momentum, angular) = (rig.momentum(), rig.angular_momentum());
        rig.run(0.1);
        let energy = rig.energy();
        let errors = rig.watch(5.0, |rig| rig.opening(joint) + rig.tilt(joint));
        check.at_most("error", greatest(errors), 1e-4);
        check.close("momentum", rig.momentum(), momentum, 1e-5);
        check.close("angular momentum", rig.angular_momentum(), angular, 1e-3);
        check.near("energy", rig.energy(), energy, 0.01);
    });
}
