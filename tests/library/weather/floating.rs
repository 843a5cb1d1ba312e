//! Bodies in water.

use std::f64::consts::PI;

use glam::{DQuat, DVec3};
use tautline::{BodyDef, BodyId, Medium, Place, Pose, Shape, Target, Wide, fx, vec3};

use super::sea;
use crate::check::{greatest, sweep};
use crate::rig::{G, RATES, Rig, cuboid, fixed, line, turn, vector, weight};
use crate::shapes::{ball, cube};

fn afloat(rate: u32, damping: f64, body: BodyDef) -> (Rig, BodyId) {
    let mut rig = Rig::earth(rate);
    rig.create_area(sea([0.0; 3], damping)).unwrap();
    let body = rig.add(body);
    (rig, body)
}

/// A box of 4 m by 1 m by 2 m.
fn barge(density: f64, height: f64) -> BodyDef {
    weight(8000.0 * density, [0.0, height, 0.0]).shape(cuboid([2.0, 0.5, 1.0]))
}

fn heel(rig: &Rig, body: BodyId) -> f64 {
    (rig.rotation(body) * DVec3::Y).angle_between(DVec3::Y)
}

#[test]
fn a_box_rights_itself_and_sleeps_at_its_draught() {
    sweep(RATES.into_iter().zip([0.1, 0.3, 0.5, 0.9]), |(rate, density), check| {
        let tilt = turn(DQuat::from_rotation_x(0.7) * DQuat::from_rotation_z(0.3));
        let (mut rig, body) = afloat(rate, 2.0, barge(density, 1.0).rotation(tilt));
        rig.retune(|settings| settings.sleep = true).unwrap();
        rig.run(18.0);
        check.close("centre", rig.position(body), [0.0, 0.5 - density, 0.0], 1e-3);
        check.at_most("heel", heel(&rig, body), 1e-3);
        check.that(rig[body].is_asleep(), "it sleeps");
    });
}

#[test]
fn every_solid_floats_at_the_draught_that_displaces_its_mass() {
    let (radius, half_height) = (fixed(0.5), fixed(1.0));
    let (cylinder, capsule) =
        (Shape::Cylinder { radius, half_height }, Shape::Capsule { radius, half_height });
    let tip = [[0.0, -1.0, 0.0], [2.0, 0.0, 2.0], [-2.0, 0.0, 2.0], [2.0, 0.0, -2.0], [-2.0, 0.0, -2.0]];
    let hull = |x: f64| (Pose::from(vector([x, 0.0, 0.0])), cuboid([0.25, 0.5, 2.0]));
    // At a draught of 0.25 m: a ball's cap, and the segment of a circle.
    let (cap, segment) = (PI * 0.0625 * (1.5 - 0.25) / 3.0, 0.25 * (PI / 3.0 - 0.75f64.sqrt() / 2.0));
    let lying = DQuat::from_rotation_z(PI / 2.0) * DQuat::from_rotation_y(0.2);
    let solids = [
        ("ball", ball(0.5), lying, cap, 0.25, 1e-4),
        ("disc", Shape::Cylinder { radius: fx!(2), half_height: fx!(0.5) }, DQuat::IDENTITY, PI, 0.25, 1e-4),
        ("log", cylinder, lying, 2.0 * segment, 0.25, 2e-3),
        ("capsule", capsule, lying, 2.0 * segment + cap, 0.25, 2e-3),
        ("pyramid", Shape::hull(&tip.map(vector)).unwrap(), DQuat::IDENTITY, 2.0 / 3.0, 0.5, 1e-4),
        ("catamaran", Shape::compound(&[hull(-1.0), hull(1.0)]).unwrap(), DQuat::IDENTITY, 1.0, 0.25, 1e-4),
    ];
    sweep(0..solids.len(), |index, check| {
        let (name, shape, rotation, displaced, height, margin) = solids[index].clone();
        let def = weight(1000.0 * displaced, [0.0, 0.6, 0.0]).shape(shape).rotation(turn(rotation));
        let (mut rig, body) = afloat(60, 4.0, def);
        rig.run(6.0);
        check.close(name, rig.position(body), [0.0, height, 0.0], margin);
        check.at_most("turn", rig.rotation(body).angle_between(rotation), 1e-3);
    });
}

#[test]
fn without_damping_a_box_heaves_and_rolls_at_its_natural_periods() {
    // At half density: a draught of 0.5 m, a beam of 2 m, and so this height of the metacentre.
    let (metacentre, gyration_squared) = (4.0 / (12.0 * 0.5) - 0.25, (4.0 + 1.0) / 12.0);
    // Half as much again moves with it.
    let motions = [(0.002, 0.0, G / 0.5 / 1.5), (0.0, 0.02, G * metacentre / gyration_squared / 1.5)];
    sweep(motions, |(lift, roll, stiffness): (f64, f64, f64), check| {
        let (mut rig, body) = afloat(240, 0.0, barge(0.5, lift).rotation(turn(DQuat::from_rotation_x(roll))));
        let seen =
            rig.watch(10.0, |rig| if lift > 0.0 { rig.position(body).y } else { 2.0 * rig.rotation(body).x });
        let falls: Vec<_> = (1..seen.len()).filter(|&at| seen[at - 1] > 0.0 && seen[at] <= 0.0).collect();
        let period = (falls[falls.len() - 1] - falls[0]) as f64 / (falls.len() - 1) as f64 / 240.0;
        check.near("period", period, 2.0 * PI / stiffness.sqrt(), 0.002);
        check.near("last amplitude", greatest(seen[1800..].iter().copied()), lift + roll, 0.02);
    });
}

#[test]
fn a_tall_box_falls_on_its_side() {
    let post = weight(500.0, [0.0; 3]).shape(cuboid([0.25, 1.0, 1.0]));
    let (mut rig, body) = afloat(60, 2.0, post.mass(fx!(1000)).rotation(turn(DQuat::from_rotation_z(0.01))));
    rig.run(15.0);
    assert!((heel(&rig, body) - PI / 2.0).abs() < 1e-3);
}

#[test]
fn a_sunken_body_goes_with_the_flow_at_its_terminal_velocity() {
    sweep([2.0, 0.5], |density, check| {
        let mut rig = Rig::earth(60);
        rig.create_area(sea([1.5, 0.0, 0.0], 8.0)).unwrap();
        let body = rig.add(cube(1000.0 * density, [0.0, -30.0, 0.0]).angular_velocity(vec3!(0, 3, 0)));
        rig.run(5.0);
        check.close("velocity", rig.velocity(body), [1.5, -G * (density - 1.0) / 8.0, 0.0], 1e-4);
        check.close("spin", rig.spin(body), [0.0; 3], 1e-4);
    });
}

#[test]
fn a_moored_buoy_pulls_with_its_lift_less_its_weight() {
    sweep([1.0, 100.0], |mass, check| {
        let (mut rig, buoy) = afloat(60, 2.0, cube(mass, [0.0, -3.0, 0.0]));
        let link =
            rig.link(Target::World, line([[0.0, -8.0, 0.0], [0.0, -3.5, 0.0]], 8).radius(fx!(0.008)), buoy);
        rig.run(2.0);
        check.near("pull", rig.tension(link.rope, Place::End), (1000.0 - mass) * G, 0.001);
    });
}

#[test]
fn the_lightest_and_thinnest_bodies_come_to_rest() {
    let sheet = |mass: f64, half: f64| weight(mass, [0.0, half + 0.05, 0.0]).shape(cuboid([1.0, half, 1.0]));
    let spinner =
        sheet(100.0, 0.1).inertia([Wide::from(fx!(0.01)); 3]).rotation(turn(DQuat::from_rotation_x(0.02)));
    let bodies = [(sheet(0.001, 0.001), 0.001), (sheet(1.0, 0.5), 0.5), (spinner, 0.075)];
    sweep(0..bodies.len(), |index, check| {
        let (mut rig, body) = afloat(60, 2.0, bodies[index].0.clone());
        rig.run(20.0);
        check.close("centre", rig.position(body), [0.0, bodies[index].1, 0.0], 1e-3);
        check.at_most("speed", rig.velocity(body).length() + rig.spin(body).length(), 3e-3);
    });
}

#[test]
fn a_rising_tide_wakes_and_lifts_what_floats_and_nothing_else() {
    let (mut rig, body) = afloat(60, 4.0, barge(0.5, 0.0));
    rig.retune(|settings| settings.sleep = true).unwrap();
    let [bare, beside] =
        [weight(1.0, [9.0, -1.0, 0.0]), cube(1.0, [201.0, -1.0, 0.0])].map(|def| rig.add(def));
    rig.run(1.0);
    assert!(rig[body].is_asleep());
    assert!([bare, beside].iter().all(|&body| (rig.velocity(body).y + G).abs() < 1e-6));
    let (area, _) = rig.areas().next().unwrap();
    rig.retune_area(area, |props| props.position.y += fx!(2)).unwrap();
    rig.run(8.0);
    assert!(rig[body].is_asleep() && (rig.position(body).y - 2.0).abs() < 1e-3);

    // Where waters overlap, only the one that it is deepest in acts.
    let brine = Medium::Water { density: fx!(2000), flow: vec3!(0, 0, 0), damping: fx!(4) };
    let over = rig.create_area(sea([0.0; 3], 4.0).position(vec3!(0, -47, 0))).unwrap();
    rig.retune_area(over, |props| props.medium = brine).unwrap();
    rig.run(8.0);
    assert!((rig.position(body).y - 3.25).abs() < 1e-3);
}

#[test]
fn a_ball_under_water_has_half_of_what_it_displaces_as_added_mass() {
    sweep(RATES.into_iter().zip([1.0 / 9.0, 0.001, 3.0, 0.5]), |(rate, density), check| {
        let displaced = 4000.0 * PI * 0.125 / 3.0;
        let (mut rig, body) =
            afloat(rate, 0.0, weight(displaced * density, [0.0, -20.0, 0.0]).shape(ball(0.5)));
        rig.apply_impulse(body, vector(DVec3::X * displaced)).unwrap();
        rig.run(0.5);
        let wanted = DVec3::new(1.0, 0.5 * G * (1.0 - density), 0.0) / (density + 0.5);
        check.close("velocity", rig.velocity(body), wanted, 0.01);
    });
}

#[test]
fn a_dive_shares_its_momentum_with_the_water() {
    let def = weight(4000.0 * PI * 0.125 / 3.0, [0.0, 0.6, 0.0]).shape(ball(0.5)).gravity_scale(fx!(0));
    let (mut rig, body) = afloat(60, 0.0, def.velocity(vec3!(0, -6, 0)));
    rig.run(1.0);
    assert!((rig.velocity(body).y + 4.0).abs() < 0.08, "{}", rig.velocity(body));
}
