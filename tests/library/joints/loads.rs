//! Readings against statics, breaking, and heavy loads on light parts.

use glam::DVec3;
use tautline::{EventKind, JointDef, Place, Vec3, vec3};

use super::{SCALES, bar, hinge, position_motor, velocity_motor};
use crate::check::{greatest, least, sweep};
use crate::rig::{G, RATES, Rig, fixed, leaning, line, vector, weight};

#[test]
fn a_cantilever_reads_its_weight_and_its_moment() {
    sweep(SCALES, |(mass, rate), check| {
        let mut rig = Rig::earth(rate);
        let beam = rig.add(bar(mass, DVec3::ZERO, [4.0, 0.0, 0.0]));
        let tip = rig.add(weight(2.0 * mass, [4.0, -1.0, 1.0]));
        let root = rig.join(JointDef::new(tautline::JointKind::Fixed, beam, Vec3::ZERO, Vec3::X));
        let hook = rig.join(JointDef::ball(tip, vec3!(4, 0, 1)).body_b(beam));
        rig.run(1.0);
        let per_weight = |load: Vec3| DVec3::from(load) / (mass * G);
        check.close("force at the root", per_weight(rig[root].force_vector()), [0.0, 3.0, 0.0], 1e-3);
        check.close("torque at the root", per_weight(rig[root].torque_vector()), [-2.0, 0.0, 10.0], 1e-3);
        check.close("force at the hook", per_weight(rig[hook].force_vector()), [0.0, 2.0, 0.0], 1e-3);
        check.close("torque at the hook", per_weight(rig[hook].torque_vector()), DVec3::ZERO, 0.0);
        check.close("the load", rig.position(tip), [4.0, -1.0, 1.0], 5e-5);
    });
}

#[test]
fn a_whirling_weight_reads_its_centripetal_force() {
    sweep(SCALES, |(mass, rate), check| {
        let mut rig = Rig::space(rate);
        let body =
            rig.add(weight(mass, [3.0, 0.0, 0.0]).velocity(vec3!(0, 6, 0)).angular_velocity(vec3!(0, 0, 2)));
        let joint = rig.join(hinge(body, DVec3::ZERO));
        rig.run(2.0);
        check.near("force", rig[joint].force().to_f64(), 12.0 * mass, 1e-3);
    });
}

#[test]
fn it_breaks_just_above_its_break_force_or_torque() {
    sweep(SCALES.into_iter().flat_map(|scale| [(scale, "force"), (scale, "torque")]), |case, check| {
        let ((mass, rate), load) = case;
        let mut rig = Rig::earth(rate);
        let beam = rig.add(bar(mass, DVec3::ZERO, [4.0, 0.0, 0.0]));
        let def = hinge(beam, DVec3::ZERO).limits([fixed(0.0); 2]).name("root").tag(7);
        let joint = rig.join(match load {
            "force" => def.break_force(fixed(1.01 * mass * G)),
            _ => def.break_torque(fixed(2.02 * mass * G)),
        });
        rig.run(1.0);
        check.that(!rig[joint].is_broken(), "it bears 99%");
        rig.retune_body(beam, |props| props.gravity_scale = fixed(1.02)).unwrap();
        rig.step();
        let events: Vec<_> =
            rig.events().iter().map(|event| (event.kind, event.name.as_str(), event.tag)).collect();
        check.that(events == [(EventKind::JointBroke(joint), "root", 7)], "101% breaks it, with an event");
        let later = rig.watch(1.0, |rig| rig.events().len());
        check.that(rig[joint].is_broken() && later.iter().all(|&count| count == 0), "it breaks once");
        check.near("speed of the fall", -rig.velocity(beam).y, 1.02 * G, 1e-4);
    });
}

#[test]
fn a_chain_of_light_links_swings_ten_tonnes() {
    sweep(RATES.into_iter().zip([1.0, 0.1, 1.0, 5.0]), |(rate, link_mass), check| {
        let (mut rig, mut last) = (Rig::earth(rate), None);
        for index in 0..20 {
            let [from, to] = [index, index + 1].map(|at| leaning(0.25 * f64::from(at), 40.0));
            let link = rig.add(bar(link_mass, from, to));
            let def = if index % 2 == 0 { hinge(link, from) } else { JointDef::ball(link, vector(from)) };
            rig.join(last.replace(link).into_iter().fold(def, JointDef::body_b));
        }
        let load = rig.add(weight(10_000.0, leaning(5.0, 40.0)));
        let hook = rig.join(JointDef::ball(load, vector(leaning(5.0, 40.0))).body_b(last.unwrap()));
        let run =
            rig.watch(10.0, |rig| (rig.worst_opening(), rig.position(load).y, rig[hook].force().to_f64()));
        let drop = 1.0 - 40.0_f64.to_radians().cos();
        check.at_most("opening", greatest(run.iter().map(|at| at.0)), 5e-4);
        check.near(
            "last height",
            greatest(run[run.len() * 2 / 3..].iter().map(|at| at.1)) + 5.0,
            5.0 * drop,
            0.02,
        );
        check.near("greatest force", greatest(run.iter().map(|at| at.2)), 1e4 * G * (1.0 + 2.0 * drop), 0.02);
    });
}

#[test]
fn a_light_boom_lifts_ten_tonnes_on_a_rope() {
    sweep(RATES, |rate, check| {
        let mut rig = Rig::earth(rate);
        let turret = rig.add(weight(50.0, DVec3::ZERO));
        let boom = rig.add(bar(200.0, DVec3::ZERO, [10.0, 0.0, 0.0]));
        let load = rig.add(weight(10_000.0, [10.0, -5.0, 0.0]));
        let slew = rig.join(JointDef::hinge(turret, Vec3::ZERO, Vec3::Y).motor(velocity_motor(0.0, 1e5)));
        let luff = rig.join(hinge(boom, DVec3::ZERO).body_b(turret).motor(velocity_motor(0.0, 1.5e6)));
        let hoist = rig.link(boom, line([[10.0, 0.0, 0.0], [10.0, -5.0, 0.0]], 20), load);
        rig.run(1.0);
        check.near("holding torque", rig[luff].effort().to_f64(), (10_001.0 * 10.0 + 200.0 * 5.0) * G, 2e-3);
        rig.retune_joint(luff, |props| props.motor = Some(position_motor(0.8, 0.1, 1.5e6))).unwrap();
        rig.retune_joint(slew, |props| props.motor = Some(velocity_motor(0.05, 1e5))).unwrap();
        let run = rig.watch(12.0, |rig| (rig.worst_opening(), rig.tilt(slew).max(rig.tilt(luff))));
        check.at_most("opening", greatest(run.iter().map(|at| at.0)), 5e-4);
        check.at_most("tilt", greatest(run.iter().map(|at| at.1)), 5e-4);
        check.near("angle", rig.angle(luff), 0.8, 1e-4);
        check.near("slew", rig.travel_rate(slew), 0.05, 1e-3);
        check.near(
            "height",
            least(rig.watch(3.0, |rig| rig.position(load).y)),
            10.0 * 0.8_f64.sin() - 5.0,
            0.02,
        );
        check.near("tension", rig.tension(hoist.rope, Place::End), 1e4 * G, 0.1);
    });
}
