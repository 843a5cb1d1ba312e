//! A ball joint's cone, twist limits and friction.

use glam::DVec3;
use tautline::{JointDef, JointKind, Vec3, vec3};

use super::{SCALES, bar, wheel};
use crate::check::{greatest, least, sweep};
use crate::rig::{G, Rig, fixed, vector};

#[test]
fn a_cone_stops_a_swing_in_any_direction() {
    let cases = SCALES.into_iter().zip([(0.05, 0.0), (0.8, 1.0), (1.6, 2.5), (2.9, 4.0)]);
    sweep(cases, |((mass, rate), (cone, heading)): (_, (f64, f64)), check| {
        let mut rig = Rig::space(rate);
        let body =
            rig.add(wheel(mass).angular_velocity(vector([heading.cos() * 5.0, 0.0, heading.sin() * 5.0])));
        let joint = rig.join(JointDef::ball(body, Vec3::ZERO).cone(fixed(cone)));
        check.at_most("overshoot", greatest(rig.watch(1.5, |rig| rig.tilt(joint))) - cone, 3e-4);
        check.at_most("distance from the rim", (rig.tilt(joint) - cone).abs(), 3e-4);
        check.at_most("speed", rig.unrest(), 1e-4);
    });
}

#[test]
fn a_leaning_pole_slides_round_its_cone() {
    sweep(SCALES, |(mass, rate), check| {
        let mut rig = Rig::earth(rate);
        let pole = rig.add(bar(mass, DVec3::ZERO, [0.0, 2.0, 0.0]).velocity(vec3!(1, 0, 0)));
        let joint = rig.join(JointDef::ball(pole, Vec3::ZERO).cone(fixed(0.5)));
        rig.run(1.0);
        check.near("torque at rest", rig[joint].torque().to_f64(), mass * G * 0.5_f64.sin(), 2e-3);
        rig.set_velocity(pole, vec3!(0, 0, 2)).unwrap();
        rig.run(0.2);
        let energy = rig.energy();
        let tilts = rig.watch(5.0, |rig| rig.tilt(joint));
        check.near("least tilt", least(tilts.iter().copied()), 0.5, 1e-3);
        check.near("greatest tilt", greatest(tilts), 0.5, 1e-3);
        check.near("energy", rig.energy(), energy, 2e-3);
    });
}

#[test]
fn limits_bound_the_twist_while_it_swings() {
    sweep(SCALES, |(mass, rate), check| {
        let mut rig = Rig::space(rate);
        let body = rig.add(wheel(mass).angular_velocity(vec3!(6, 0.5, 0)));
        let def = JointDef::new(JointKind::Ball, body, Vec3::ZERO, Vec3::X);
        let joint = rig.join(def.limits([-0.2, 0.9].map(fixed)));
        check.near("greatest twist", greatest(rig.watch(2.0, |rig| rig.angle(joint))), 0.9, 1e-3);
        let rotation = rig.rotation(body);
        check.near("twist of the body", 2.0 * rotation.x.atan2(rotation.w), rig.angle(joint), 1e-6);
        check.at_least("swing", rig.tilt(joint), 0.8);
    });
}

#[test]
fn friction_is_the_same_about_every_axis() {
    let axes = [DVec3::X, DVec3::ONE.normalize(), DVec3::new(0.6, 0.0, -0.8), -DVec3::Y];
    sweep(SCALES.into_iter().zip(axes), |((mass, rate), axis), check| {
        let mut rig = Rig::space(rate);
        let body = rig.add(wheel(mass).angular_velocity(vector(axis * 3.0)));
        rig.join(JointDef::ball(body, Vec3::ZERO).max_friction(fixed(2.0 * mass)));
        rig.run(1.0);
        check.close("spin after 1 s", rig.spin(body), axis, 1e-3);
        let mut twist = |size: f64| {
            let torque = vector(DVec3::new(2.0, -1.0, 2.0) / 3.0 * size * mass);
            rig.run(1.0);
            for _ in 0..rate {
                rig.apply_torque(body, torque).unwrap();
                rig.step();
            }
            rig.spin(body).length()
        };
        check.at_most("spin under 95% of the friction", twist(1.9), 1e-5);
        check.near("spin under 125% of the friction", twist(2.5), 0.5, 0.01);
    });
}

#[test]
fn limits_without_a_cone_keep_the_axes_from_opposing_and_add_no_energy() {
    sweep(SCALES, |(mass, rate), check| {
        let mut rig = Rig::space(rate);
        let body = rig.add(wheel(mass).angular_velocity(vec3!(5, 0.3, 0)));
        let joint = rig.join(JointDef::ball(body, Vec3::ZERO).limits([-0.1, 0.3].map(fixed)));
        let energy = rig.energy();
        let seen = rig.watch(2.0, |rig| (rig.tilt(joint), rig.energy()));
        check.near("greatest tilt", greatest(seen.iter().map(|at| at.0)), 2.6, 1e-3);
        check.at_most("energy", greatest(seen.iter().map(|at| at.1)), 1.005 * energy);
    });
}
