//! Distance and spring joints.

use std::f64::consts::PI;

use glam::DVec3;
use tautline::{JointDef, Vec3, fx};

use super::{SCALES, spring_motor, velocity_motor};
use crate::check::{greatest, least, sweep};
use crate::rig::{G, Rig, leaning, vector, weight};

#[test]
fn a_rigid_one_swings_keeps_its_height_and_bears_a_push() {
    sweep(SCALES, |(mass, rate), check| {
        let (mut rig, start) = (Rig::earth(rate), leaning(2.0, 60.0));
        let [bob, head] = [start, DVec3::new(9.0, 2.0, 0.0)].map(|place| rig.add(weight(mass, place)));
        let rod = rig.join(JointDef::distance(bob, vector(start), Vec3::ZERO));
        let prop = rig.join(JointDef::distance(head, vector([9.0, 2.0, 0.0]), vector([9.0, 0.0, 0.0])));
        let seen = rig.watch(8.0, |rig| (rig.position(bob), rig[rod].force().to_f64()));
        check.at_most(
            "change of length",
            greatest(seen.iter().map(|(place, _)| (place.length() - 2.0).abs())),
            1e-4,
        );
        check.near(
            "last height",
            greatest(seen[seen.len() * 2 / 3..].iter().map(|(place, _)| place.y)) + 2.0,
            1.0,
            0.01,
        );
        check.near("greatest force", greatest(seen.iter().map(|&(_, force)| force)), 2.0 * mass * G, 0.01);
        check.close("the prop's push", DVec3::from(rig[prop].force_vector()) / mass, DVec3::Y * G, 0.01);
    });
}

#[test]
fn a_spring_bounces_at_its_period_to_twice_its_sag() {
    sweep(SCALES, |(mass, rate), check| {
        let mut rig = Rig::earth(rate);
        let load = rig.add(weight(mass, [0.0, -2.0, 0.0]));
        let motor = spring_motor(2.0, mass * PI * PI, 0.0, 1e9);
        let spring = rig.join(JointDef::distance(load, vector([0.0, -2.0, 0.0]), Vec3::ZERO).motor(motor));
        rig.run_restoring(1.0);
        check.near("deepest stretch", rig.travel(spring) - 2.0, 2.0 * G / (PI * PI), 0.005);
        rig.run(1.0);
        check.close("place after a period", rig.position(load), [0.0, -2.0, 0.0], 0.01);
    });
}

#[test]
fn limits_make_a_tether_and_a_motor_a_ram_that_stays_where_it_stops() {
    let mut rig = Rig::earth(60);
    let load = rig.add(weight(10.0, [0.0, -1.0, 0.0]));
    let joint = rig.join(JointDef::distance(load, -Vec3::Y, Vec3::ZERO).limits([fx!(0), fx!(3)]));
    assert!((least(rig.watch(1.5, |rig| rig.position(load).y)) + 3.0).abs() < 1e-3);
    rig.retune_joint(joint, |props| props.motor = Some(velocity_motor(-0.5, 1e4))).unwrap();
    rig.run(2.0);
    assert!((rig.travel(joint) - 2.0).abs() < 0.005 && (rig[joint].effort().to_f64() + 10.0 * G).abs() < 0.1);
    rig.retune_joint(joint, |props| (props.motor, props.limits) = (None, None)).unwrap();
    rig.run(1.0);
    assert!((rig.travel(joint) - 2.0).abs() < 0.005);
}

#[test]
fn a_heavy_load_hangs_still_from_light_links() {
    let mut rig = Rig::earth(60);
    let place = |link: u32| leaning(f64::from(link), 3.0);
    let bodies = [1, 2, 3].map(|link| rig.add(weight(if link == 3 { 1e4 } else { 0.1 }, place(link))));
    for (link, &body) in (1..).zip(&bodies) {
        let def = JointDef::distance(body, vector(place(link)), vector(place(link - 1)));
        rig.join(if link == 1 { def } else { def.body_b(bodies[link as usize - 2]) });
    }
    assert!(
        greatest(rig.watch(4.0, |rig| rig.unrest())) < 0.4
            && (rig.position(bodies[2]).length() - 3.0).abs() < 1e-3
    );
}

#[test]
fn what_does_not_suit_one_is_refused() {
    let mut rig = Rig::earth(60);
    let def = JointDef::distance(rig.add(weight(1.0, [0.0; 3])), Vec3::ZERO, Vec3::X);
    let body = rig.add(weight(1.0, [0.0; 3]));
    rig.refuses("pivot_b", |world| world.create_joint(JointDef::distance(body, Vec3::X, Vec3::X)));
    rig.refuses("limits", |world| world.create_joint(def.clone().limits([fx!(-1), fx!(1)])));
    rig.refuses("max_friction", |world| world.create_joint(def.clone().max_friction(fx!(1))));
    rig.refuses("brake", |world| world.create_joint(def.brake(fx!(1))));
}
