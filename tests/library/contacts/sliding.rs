//! Friction, seams, platforms and locks.

use std::f64::consts::FRAC_PI_2;

use glam::{DQuat, DVec3};
use tautline::{BodyDef, BodyId, Fx, Shape};

use super::{MASSES, at_each_rate};
use crate::check::{greatest, sweep};
use crate::rig::{G, Rig, cuboid, fixed, turn, vector, weight};
use crate::shapes::{SOLIDS, ball, cube, floor, floor_of, solid};

const SIN: f64 = 0.5;
const COS: f64 = 0.866_025_403_784_438_6;

/// A body after 2 s on a slope of 30° that falls along a heading. The two frictions differ.
fn on_a_slope(rate: u32, heading: DVec3, friction: f64, body: BodyDef) -> (Rig, BodyId) {
    let mut rig = Rig::earth(rate);
    rig.retune(|settings| settings.gravity = vector(G * (heading * SIN - DVec3::Y * COS))).unwrap();
    rig.add(floor().friction(fixed(friction * 3.0)));
    let body = rig.add(body.friction(fixed(friction / 3.0)));
    rig.run(2.0);
    (rig, body)
}

fn slab(mass: f64) -> BodyDef {
    weight(mass, [0.0, 0.1, 0.0]).shape(cuboid([0.5, 0.1, 0.5]))
}

#[test]
fn a_box_grips_or_slides_alike_in_any_direction() {
    sweep(at_each_rate(MASSES), |(mass, rate), check| {
        for heading in [DVec3::X, DVec3::new(-0.6, 0.0, 0.8)] {
            let (rig, body) = on_a_slope(rate, heading, 1.1 * SIN / COS, slab(mass));
            check.at_most("speed when it grips", rig.velocity(body).length(), 0.002);
            check.close("position when it grips", rig.position(body), [0.0, 0.1, 0.0], 0.005);
            for friction in [0.0, 0.3] {
                let ((rig, body), speed) =
                    (on_a_slope(rate, heading, friction, slab(mass)), 2.0 * G * (SIN - friction * COS));
                check.close("velocity when it slides", rig.velocity(body), heading * speed, 0.02 * speed);
            }
        }
    });
}

#[test]
fn a_ball_and_a_cylinder_roll_or_skid() {
    let drum = Shape::Cylinder { radius: fixed(0.5), half_height: fixed(0.7) };
    sweep(at_each_rate(MASSES), |(mass, rate), check| {
        for (name, shape, inertia) in [("ball", ball(0.5), 0.4), ("cylinder", drum.clone(), 0.5)] {
            let def =
                weight(mass, [0.0, 0.5, 0.0]).shape(shape).rotation(turn(DQuat::from_rotation_x(FRAC_PI_2)));
            let rolling = 2.0 * G * SIN / (1.0 + inertia);
            let skidding = (2.0 * G * (SIN - 0.1 * COS), 2.0 * G * 0.1 * COS / inertia);
            for (friction, (speed, rim_speed)) in [(0.8, (rolling, rolling)), (0.1, skidding)] {
                let (rig, body) = on_a_slope(rate, DVec3::X, friction, def.clone());
                check.near(&format!("the {name}'s speed at {friction}"), rig.velocity(body).x, speed, 0.02);
                check.near(
                    &format!("the {name}'s rim at {friction}"),
                    -rig.spin(body).z * 0.5,
                    rim_speed,
                    0.02,
                );
            }
        }
    });
}

#[test]
fn a_thrown_box_stops_where_friction_says_and_a_spun_one_stops_too() {
    sweep(at_each_rate(MASSES), |(mass, rate), check| {
        let mut rig = Rig::earth(rate);
        rig.add(floor());
        let thrown = rig.add(slab(mass).velocity(vector([3.0, 0.0, 4.0])));
        let spun =
            rig.add(slab(mass).position(vector([-5.0, 0.1, 0.0])).angular_velocity(vector([0.0, 8.0, 0.0])));
        rig.run(2.0);
        check.near("distance", rig.position(thrown).with_y(0.0).length(), 25.0 / G, 0.02);
        check.at_most("speed", rig.velocity(thrown).length(), 1e-3);
        check.at_most("spin", rig.spin(spun).length(), 1e-3);
        check.close("the spun one's position", rig.position(spun), [-5.0, 0.1, 0.0], 0.01);
    });
}

#[test]
fn nothing_catches_on_the_inner_edges_of_a_level() {
    let cases = SOLIDS.into_iter().flat_map(|kind| [(kind, "mesh"), (kind, "height field")]);
    sweep(cases.flat_map(|case| [(case, 20), (case, 60)]), |((kind, level), rate), check| {
        for velocity in [DVec3::X * 2.0, DVec3::new(12.0, 0.0, -7.0)] {
            let mut rig = Rig::earth(rate);
            rig.add(floor_of(level).friction(Fx::ZERO));
            let body = rig.add(weight(20.0, [-10.0, 0.5, 8.0]).shape(solid(kind)));
            rig.run(0.3);
            rig.set_velocity(body, vector(velocity)).unwrap();
            let jolts =
                rig.watch(2.0, |rig| (rig.velocity(body).distance(velocity), rig.spin(body).length()));
            check.at_most("change of velocity", greatest(jolts.iter().map(|jolt| jolt.0)), 0.02);
            check.at_most("spin", greatest(jolts.iter().map(|jolt| jolt.1)), 0.02);
        }
    });
}

#[test]
fn a_moving_platform_carries_its_load() {
    sweep(at_each_rate(MASSES), |(mass, rate), check| {
        let (mut rig, velocity) = (Rig::earth(rate), DVec3::new(2.0, 0.0, 0.0));
        let deck = BodyDef::kinematic().shape(cuboid([5.0, 0.5, 5.0]));
        let platform = rig.add(deck.position(vector([0.0, -0.5, 0.0])).velocity(vector(velocity)));
        let load = rig.add(slab(mass));
        let offset =
            |rig: &Rig| rig.rotation(platform).inverse() * (rig.position(load) - rig.position(platform));
        rig.run(1.0);
        check.close("velocity", rig.velocity(load), velocity, 0.002);
        check.near("slip", -offset(&rig).x, 4.0 / G, 0.03);

        // It rises and turns, and the load keeps its place.
        rig.set_velocity(platform, vector([2.0, 1.0, 0.0])).unwrap();
        rig.set_angular_velocity(platform, vector([0.0, 0.5, 0.0])).unwrap();
        rig.run(1.0);
        let place = offset(&rig);
        rig.run(3.0);
        check.close("place", offset(&rig), place.with_y(0.6), 0.01);
        check.close("spin", rig.spin(load), [0.0, 0.5, 0.0], 0.005);
    });
}

#[test]
fn a_kinematic_blade_pushes_a_row_of_boxes() {
    sweep(at_each_rate([1.0, 10_000.0]), |(mass, rate), check| {
        let mut rig = Rig::earth(rate);
        rig.add(floor());
        let blade =
            rig.add(BodyDef::kinematic().shape(cuboid([0.05, 2.0, 2.0])).position(vector([-1.0, 0.0, 0.0])));
        let row = [0.0, 1.2, 2.4].map(|x| rig.add(cube(mass, [x, 0.5, 0.0])));
        rig.watch(3.0, |rig| {
            let next = vector(rig.position(blade) + DVec3::X / rig.rate());
            rig.move_to(blade, next).unwrap();
        });
        let front = rig.position(blade).x + 0.05;
        for (body, x) in row.into_iter().zip([0.5, 1.5, 2.5]) {
            check.close("position", rig.position(body), [front + x, 0.5, 0.0], 0.02);
        }
        let push = rig
            .contacts()
            .filter(|contact| contact.bodies()[0] == blade)
            .map(|contact| contact.force().to_f64());
        let weight_on_floor = rig
            .contacts()
            .filter(|contact| contact.bodies()[0] < blade)
            .map(|contact| contact.force().to_f64());
        check.near("push", push.sum(), 0.5 * weight_on_floor.sum::<f64>(), 0.02);
    });
}

#[test]
fn contacts_respect_locked_axes() {
    sweep(at_each_rate([50.0]), |(mass, rate), check| {
        let def = weight(mass, [0.0, 0.5, 0.0]).shape(ball(0.5));
        let (rig, body) = on_a_slope(rate, DVec3::X, 0.3, def.clone().lock_rotation([true; 3]));
        check.near(
            "the speed of a ball that cannot roll",
            rig.velocity(body).x,
            2.0 * G * (SIN - 0.3 * COS),
            0.02,
        );
        check.at_most("its spin", rig.spin(body).length(), 0.0);

        let (rig, body) = on_a_slope(
            rate,
            DVec3::new(0.6, 0.0, 0.8),
            0.0,
            def.clone().lock_translation([false, false, true]),
        );
        check.near("the speed of a ball on a rail", rig.velocity(body).x, 2.0 * G * SIN * 0.6, 0.02);
        check.at_most("its way off the rail", rig.position(body).z.abs(), 0.0);

        // A body that cannot give way bears a load as a floor does.
        let mut rig = Rig::earth(rate);
        let shelf =
            rig.add(cube(0.01, [0.0, -0.5, 0.0]).lock_translation([true; 3]).lock_rotation([true; 3]));
        let load = rig.add(cube(mass, [0.2, 1.0, 0.0]));
        rig.run(2.0);
        check.close("the shelf", rig.position(shelf), [0.0, -0.5, 0.0], 0.0);
        check.close("its load", rig.position(load), [0.2, 0.5, 0.0], 0.01);
    });
}
