//! Dynamic followers, against closed forms.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3};
use tautline::{AnchorDef, BodyDef, Vec3, vec3};

use super::{apart, ball, hinge, weld};
use crate::check::{greatest, sweep};
use crate::rig::{G, RATES, Rig, leaning, turn, vector, weight};

#[test]
fn the_number_of_points_is_the_freedom() {
    let links = [
        (ball(DVec3::ZERO), [true, true]),
        (hinge(DVec3::ZERO, Vec3::Z), [true, false]),
        (weld(DVec3::ZERO), [false; 2]),
    ];
    sweep(links, |(points, wanted), check| {
        let mut rig = Rig::earth(60);
        let start = DQuat::from_scaled_axis(DVec3::new(0.4, -1.0, 2.0));
        let post = rig.add(BodyDef::fixed());
        let flap = rig.add(weight(1.0, DVec3::X).rotation(turn(start)).velocity(Vec3::Z));
        let def = AnchorDef::new(post, flap, points).follower_point(vector(start.inverse() * -DVec3::X));
        rig.create_anchor(def).unwrap();
        let path = rig.watch(1.0, |rig| rig.position(flap));
        check.at_most("the gap", greatest(path.iter().map(|at| (at.length() - 1.0).abs())), 1e-3);
        let moves = [greatest(path.iter().map(|at| -at.y)), greatest(path.iter().map(|at| at.z))];
        check.that(moves.map(|far| far > 2e-3) == wanted, &format!("it falls and strays by {moves:?}"));
    });
}

#[test]
fn a_hinged_follower_is_a_compound_pendulum() {
    sweep(RATES, |rate, check| {
        let mut rig = Rig::earth(rate);
        let start = leaning(2.0, 3.0);
        let (post, bob) = (rig.add(BodyDef::fixed()), rig.add(weight(10.0, start)));
        let def = AnchorDef::new(post, bob, hinge(DVec3::ZERO, Vec3::Z)).follower_point(vector(-start));
        rig.create_anchor(def).unwrap();
        rig.run(2.0);
        let period = TAU * ((4.0 + 0.1) / (2.0 * G)).sqrt();
        check.near("the swing", rig.position(bob).x, start.x * (2.0 * TAU / period).cos(), 0.02);
    });
}

#[test]
fn a_welded_follower_on_a_carried_arm_feels_its_weight_and_its_circle() {
    sweep(RATES, |rate, check| {
        let mut rig = Rig::earth(rate);
        let mast = rig.add(BodyDef::kinematic().angular_velocity(vec3!(0, 2, 0)));
        let arm = rig.mount(mast, weld([2.0, 0.0, 0.0]));
        let load = rig
            .add(weight(100.0, [3.0, 0.0, 0.0]).velocity(vec3!(0, 0, -6)).angular_velocity(vec3!(0, 2, 0)));
        let anchor = rig.lead(arm, load, weld(DVec3::X));
        rig.run(1.0);
        check.close("the position", rig.position(load), DQuat::from_rotation_y(2.0) * DVec3::X * 3.0, 1e-3);
        check.near("the force", rig[anchor].force().to_f64(), 100.0 * G.hypot(12.0), 0.01);
    });
}

#[test]
fn a_follower_is_drawn_to_points_that_move() {
    sweep([()], |(), check| {
        let mut rig = Rig::earth(60);
        let (post, sign) = (rig.add(BodyDef::fixed()), rig.add(weight(10.0, DVec3::ZERO)));
        let anchor = rig.lead(post, sign, weld(DVec3::ZERO));
        let points = [vec3!(1, 0, 0), vec3!(0, 0, 0), vec3!(1, 0, 1)];
        rig.retune_anchor(anchor, |props| props.leader_points = points.into()).unwrap();
        check.close("the position at once", rig.position(sign), DVec3::ZERO, 0.0);
        rig.run(4.0);
        check.close("the position", rig.position(sign), DVec3::X, 1e-3);
        let quarter = DQuat::from_rotation_z(TAU / 4.0);
        check.at_most("the rotation's error", apart(rig.rotation(sign), quarter), 1e-3);
        rig.enable_anchors(false);
        rig.run(1.0);
        check.near("the fall when switched off", rig.position(sign).y, -G / 2.0, 0.01);
    });
}
