//! Bounces, collisions and fast bodies.

use std::f64::consts::FRAC_PI_2;

use glam::{DQuat, DVec3};
use tautline::{BodyDef, Fx, Shape, Target};

use super::{MASSES, at_each_rate};
use crate::check::{greatest, sweep};
use crate::rig::{G, Rig, cuboid, fixed, line, turn, vector, weight};
use crate::shapes::{SOLIDS, ball, floor, grid_mesh, solid};

#[test]
fn a_ball_bounces_to_the_square_of_the_larger_restitution() {
    sweep(at_each_rate(MASSES), |(mass, rate), check| {
        for (own, floors) in [(0.8, 0.0), (0.2, 0.5), (1.0, 1.0), (0.0, 0.0)] {
            let mut rig = Rig::earth(rate);
            rig.add(floor().restitution(fixed(floors)));
            let body = rig.add(weight(mass, [0.0, 5.25, 0.0]).shape(ball(0.25)).restitution(fixed(own)));
            let fall = rig.watch(1.2, |rig| 0.25 - rig.position(body).y);
            let top = greatest(rig.watch(1.3, |rig| rig.position(body).y - 0.25));
            let wanted = 5.0 * f64::max(own, floors).powi(2);
            check.at_most(
                &format!("error in a height of {wanted:.2}"),
                (top - wanted).abs(),
                0.03 * wanted + 0.002,
            );
            check.at_most("depth", greatest(fall), 0.02);
        }
    });
}

#[test]
fn a_bouncing_ball_comes_to_rest() {
    sweep(at_each_rate([0.8]), |(restitution, rate), check| {
        let mut rig = Rig::earth(rate);
        rig.add(floor());
        let body = rig.add(weight(1.0, [0.0, 1.25, 0.0]).shape(ball(0.25)).restitution(fixed(restitution)));
        rig.run((2.0 / G).sqrt() * (1.0 + restitution) / (1.0 - restitution));
        check.at_most("speed", greatest(rig.watch(0.5, |rig| rig.velocity(body).length())), 0.002);
    });
}

#[test]
fn a_head_on_collision_gives_the_textbook_speeds() {
    let pairs = [(1.0, 1.0), (0.001, 0.003), (10_000.0, 10.0), (1e6, 1e7)];
    sweep(at_each_rate(pairs), |((first, second), rate), check| {
        for restitution in [0.0, 0.5, 1.0] {
            let mut rig = Rig::space(rate);
            let [a, b] = [(first, -2.0, 6.0), (second, 1.03, -2.0)].map(|(mass, x, speed)| {
                let def = weight(mass, [x, 0.0, 0.0]).shape(ball(0.5)).restitution(fixed(restitution));
                rig.add(def.velocity(vector(DVec3::X * speed)))
            });
            rig.run(1.0);
            let exchange = (1.0 + restitution) * 8.0 / (first + second);
            check.close(
                &format!("the first at {restitution}"),
                rig.velocity(a),
                DVec3::X * (6.0 - exchange * second),
                0.08,
            );
            check.close(
                &format!("the second at {restitution}"),
                rig.velocity(b),
                DVec3::X * (exchange * first - 2.0),
                0.08,
            );
        }
    });
}

#[test]
fn a_glancing_collision_keeps_momentum_and_gains_no_energy() {
    sweep(at_each_rate(SOLIDS), |(kind, rate), check| {
        for (restitution, friction) in [(0.0, 0.5), (0.6, 0.5), (1.0, 0.0)] {
            let mut rig = Rig::space(rate);
            let surface = |def: BodyDef| def.restitution(fixed(restitution)).friction(fixed(friction));
            rig.add(surface(
                weight(3.0, [-2.0, 0.3, 0.1]).shape(solid(kind)).velocity(vector([5.0, 0.0, 0.0])),
            ));
            let tilt = turn(DQuat::from_axis_angle(DVec3::new(0.6, 0.0, 0.8), 0.5));
            let target = rig.add(surface(weight(7.0, [0.0; 3]).shape(solid("box")).rotation(tilt)));
            let (momentum, spin, energy) = (rig.momentum(), rig.angular_momentum(), rig.energy());
            rig.run(1.0);
            check.at_least("the target's speed", rig.velocity(target).length(), 0.3);
            check.close("momentum", rig.momentum(), momentum, 1e-4);
            check.close("angular momentum", rig.angular_momentum(), spin, 0.03 * spin.length());
            check.at_most(&format!("energy kept at {restitution}"), rig.energy() / energy, 1.01);
            if friction == 0.0 {
                check.at_least("energy kept when elastic", rig.energy() / energy, 0.95);
            }
        }
    });
}

#[test]
fn newtons_cradle_passes_the_blow_to_the_last_ball() {
    sweep(at_each_rate([0.0, 0.02]), |(gap, rate), check| {
        let mut rig = Rig::earth(rate);
        let balls = [0.0, 1.0, 2.0, 3.0, 4.0].map(|index| {
            let (top, lead) =
                (DVec3::new(index * (0.5 + gap), 0.0, 0.0), if index == 0.0 { -0.5_f64 } else { 0.0 });
            let center = top + 4.0 * DVec3::new(lead.sin(), -lead.cos(), 0.0);
            let body =
                rig.add(weight(100.0, center).shape(ball(0.25)).restitution(Fx::ONE).friction(Fx::ZERO));
            rig.link(Target::World, line([top, center], 4), body);
            body
        });
        rig.run(1.3);
        let speed = (2.0 * G * 4.0 * (1.0 - 0.5_f64.cos())).sqrt();
        let rises = rig.watch(1.0, |rig| balls.map(|body| rig.position(body).y + 4.0));
        let share =
            |index: usize| (2.0 * G * greatest(rises.iter().map(|rise| rise[index])).max(0.0)).sqrt() / speed;
        check.near("the last ball's share of the speed", share(4), 1.0, 0.05);
        check.at_most("the others' share", greatest((0..4).map(share)), 0.1);
    });
}

/// A wall at x = 0, which is 2 cm thick or has no thickness.
fn wall(kind: &str) -> BodyDef {
    let upright = BodyDef::fixed().rotation(turn(DQuat::from_rotation_z(FRAC_PI_2)));
    match kind {
        "box" => upright.shape(cuboid([20.0, 0.01, 20.0])),
        "mesh" => upright.shape(grid_mesh(8, 5.0)),
        _ => upright.shape(Shape::height_field(9, &[Fx::ZERO; 81], [fixed(5.0); 2]).unwrap()),
    }
}

#[test]
fn a_thin_wall_stops_a_bullet() {
    let shots =
        [ball(0.05), cuboid([0.05; 3]), Shape::Capsule { radius: fixed(0.02), half_height: fixed(0.05) }];
    let cases = ["box", "mesh", "height field"].into_iter().flat_map(|kind| [(kind, 200.0), (kind, 500.0)]);
    sweep(at_each_rate(cases), |((kind, speed), rate), check| {
        for (shot, start) in shots.iter().flat_map(|shot| [(shot, -7.3), (shot, -0.2)]) {
            let mut rig = Rig::space(rate);
            rig.add(wall(kind));
            let body = rig
                .add(weight(0.01, [start, 0.3, 0.4]).shape(shot.clone()).velocity(vector(DVec3::X * speed)));
            let xs = rig.watch(0.3, |rig| rig.position(body).x);
            check.at_most(&format!("the farthest x of {shot:?}"), greatest(xs), -0.01);
            check.at_least(&format!("the last x of {shot:?}"), rig.position(body).x, -0.08);
        }
    });
}

#[test]
fn a_thin_wall_stops_a_ball_that_is_struck_from_rest() {
    let cases = ["box", "mesh"].into_iter().flat_map(|kind| [(kind, false), (kind, true)]);
    sweep(at_each_rate(cases), |((kind, by_a_bat), rate), check| {
        let mut rig = Rig::space(rate);
        rig.add(wall(kind));
        let body = rig.add(weight(0.05, [-0.6, 0.3, 0.4]).shape(ball(0.05)));
        rig.run(0.1);
        if by_a_bat {
            let bat = weight(0.05, [-1.0, 0.3, 0.4]).shape(ball(0.05)).restitution(Fx::ONE);
            rig.add(bat.velocity(vector([200.0, 0.0, 0.0])));
        } else {
            rig.apply_impulse(body, vector([10.0, 0.0, 0.0])).unwrap();
        }
        check.at_most("the farthest x", greatest(rig.watch(0.3, |rig| rig.position(body).x)), -0.01);
        check.at_least("its last x", rig.position(body).x, -0.08);
    });
}

#[test]
fn two_fast_bodies_do_not_pass_through_each_other() {
    sweep(at_each_rate([100.0, 500.0]), |(speed, rate), check| {
        let mut rig = Rig::space(rate);
        let shot =
            rig.add(weight(1.0, [-7.3, 0.0, 0.0]).shape(ball(0.05)).velocity(vector(DVec3::X * speed)));
        let plate = rig.add(
            weight(1.0, [3.0, 0.0, 0.0]).shape(cuboid([0.01, 1.0, 1.0])).velocity(vector(DVec3::X * -speed)),
        );
        check.at_most(
            "lead",
            greatest(rig.watch(0.3, |rig| rig.position(shot).x - rig.position(plate).x)),
            -0.03,
        );
    });
}

#[test]
fn a_fast_ball_that_passes_close_by_an_edge_is_not_deflected() {
    let cases = ["box", "mesh"].into_iter().flat_map(|kind| [(kind, 30.0), (kind, 200.0)]);
    sweep(at_each_rate(cases), |((kind, speed), rate), check| {
        for start in [-7.3, -5.0, -1.1] {
            let mut rig = Rig::space(rate);
            rig.add(wall(kind));
            let body =
                rig.add(weight(1.0, [start, 20.12, 0.4]).shape(ball(0.1)).velocity(vector(DVec3::X * speed)));
            let events: usize = rig.watch(0.4, |rig| rig.events().len()).into_iter().sum();
            check.close("velocity", rig.velocity(body), DVec3::X * speed, 1e-6);
            check.that(events == 0, "there is no event");
        }
    });
}

#[test]
fn a_plate_that_bounces_on_one_corner_after_another_gains_no_energy() {
    let tilts = (1..=12).flat_map(|x| (1..=6).map(move |z| (0.01 * f64::from(x), 0.02 * f64::from(z))));
    sweep(tilts, |(x, z), check| {
        let mut rig = Rig::earth(60);
        rig.add(floor().friction(fixed(0.6)));
        let plate =
            weight(1.0, [0.0, 0.5, 0.0]).shape(cuboid([0.4, 0.05, 0.3])).velocity(vector([0.0, -8.0, 0.0]));
        let tilt = DQuat::from_rotation_x(x) * DQuat::from_rotation_z(z);
        rig.add(plate.rotation(turn(tilt)).restitution(fixed(1.0)).friction(fixed(0.6)));
        let start = rig.energy();
        check.at_most("energy", greatest(rig.watch(0.2, |rig| rig.energy())), 1.01 * start);
    });
}

#[test]
fn a_rough_corner_that_bounces_leaves_with_no_more_energy_than_it_brought() {
    let cases =
        [0.5, 0.8, 1.1].into_iter().flat_map(|tilt| [-4.0, -2.0, 2.0, 4.0].map(|slide| (tilt, slide)));
    sweep(cases, |(tilt, slide), check| {
        for is_fixed in [true, false] {
            let mut rig = Rig::space(60);
            let ground =
                if is_fixed { floor() } else { weight(1e4, [0.0, -1.0, 0.0]).shape(cuboid([5.0, 1.0, 5.0])) };
            rig.add(ground.friction(fixed(1.0)));
            let def = weight(1.0, [0.0, 0.7, 0.0]).shape(cuboid([0.5, 0.05, 0.05])).friction(fixed(1.0));
            let def = def.rotation(turn(DQuat::from_rotation_z(tilt))).restitution(fixed(1.0));
            let stick = rig.add(def.velocity(vector([slide, -4.0, 0.0])));
            let before = rig.energy();
            check.at_most(
                "energy over the first",
                greatest(rig.watch(0.3, |rig| rig.energy())) / before,
                1.01,
            );
            check.at_least("height", rig.position(stick).y, 0.0);
        }
    });
}
