use std::f64::consts::PI;

use glam::{DQuat, DVec3};
use tautline::{BodyDef, Fx, Place, Target};

use super::{RADIUS, cylinder, floor, peg};
use crate::check::{greatest, sweep};
use crate::rig::{G, Rig, cuboid, fixed, line, turn, vector, weight};

#[test]
fn a_wrap_holds_and_slips_by_the_capstan_law() {
    let cases = [(0.3, 180.0, 60), (0.1, 180.0, 20), (0.8, 180.0, 144), (0.15, 540.0, 60)];
    sweep(cases, |(friction, degrees, rate): (f64, f64, _), check| {
        let start = |share: f64| {
            let mut rig = Rig::earth(rate);
            rig.add(peg(cylinder(0.15), DVec3::ZERO, friction));
            let heavy = 100.0 * share * (friction * degrees.to_radians()).exp();
            let pair = rig.drape(0.15, degrees, [heavy, 100.0], |rope| rope.friction(fixed(friction)));
            (rig, pair.loads[0])
        };
        let (mut rig, load) = start(0.95);
        rig.run(1.0);
        check.at_most("the slip at 95%", (rig.position(load).y + 6.0).abs(), 0.002);
        let (mut rig, load) = start(1.6);
        check.near("acceleration at 160%", rig.fall_rate(load), G * 0.6 / 2.6, 0.04);
    });
}

#[test]
fn three_turns_round_a_post_hold_a_hundred_times_the_pull_on_the_tail() {
    sweep([100.0], |ratio, check| {
        let mut rig = Rig::space(60);
        rig.add(peg(cylinder(0.15), DVec3::ZERO, 0.3));
        let mut points = super::arc([0.0; 2], 0.17, [0.0, 1_080.0], 0.06);
        let ends = [points[0] - DVec3::Y * 2.0, points[points.len() - 1] + DVec3::Y * 2.0];
        points.insert(0, ends[0]);
        points.push(ends[1]);
        let (load, tail) = (rig.add(weight(1_000.0, ends[0])), rig.add(weight(10.0, ends[1])));
        let link = rig.link(load, line(points, 40).friction(fixed(0.3)), tail);
        rig.watch(1.0, |rig| {
            rig.apply_force(load, vector([0.0, -100.0 * ratio, 0.0])).unwrap();
            rig.apply_force(tail, vector([0.0, 100.0, 0.0])).unwrap();
        });
        check.at_most("the slip", (rig.position(load).y - ends[0].y).abs(), 0.002);
        check.near("ratio", rig.force(link.start) / rig.force(link.end), ratio, 0.01);
    });
}

#[test]
fn friction_pull_acts_along_a_taut_rope_and_combines_as_a_geometric_mean() {
    sweep([(0.0, 0.8, 0.2), (2.0, 0.0, 0.5)], |(friction, pull, of_peg): (f64, f64, f64), check| {
        let mut rig = Rig::earth(60);
        rig.add(peg(cylinder(0.25), DVec3::ZERO, of_peg));
        let pair = rig.drape(0.25, 180.0, [800.0, 100.0], |rope| {
            rope.friction(fixed(friction)).friction_pull(fixed(pull))
        });
        let held = 100.0 * ((pull * of_peg).sqrt() * PI).exp();
        check.near("acceleration", rig.fall_rate(pair.loads[0]), G * (800.0 - held) / (800.0 + held), 0.03);
    });
}

#[test]
fn a_slack_rope_on_a_slope_stays_or_slides_by_coulombs_law() {
    sweep(
        [(DVec3::X, 0.45), (DVec3::X, 0.6), (DVec3::Z, 0.45), (DVec3::Z, 0.6)],
        |(heading, slope): (_, f64), check| {
            let (mut rig, tilt) = (Rig::earth(60), DQuat::from_rotation_z(-slope.atan()));
            rig.add(floor().rotation(turn(tilt)).position(vector(tilt * -DVec3::Y)));
            let ends = [-heading, heading].map(|end| tilt * (end + DVec3::Y * RADIUS));
            let rope = rig.lay(line(ends, 8).friction_pull(Fx::ZERO));
            rig.run(2.0);
            let speed = DVec3::from(rig[rope].velocity_at(Place::Particle(4)).unwrap()).length();
            let wanted = (2.0 * G * (slope - 0.5) * slope.atan().cos()).max(0.0);
            check.at_most("error in speed", (speed - wanted).abs(), 0.001 + 0.06 * wanted);
        },
    );
}

#[test]
fn on_a_rope_of_sticks_friction_pull_damps_the_twist_of_its_load() {
    sweep([(false, (-2.0_f64).exp()), (true, 1.0)], |(subdivide, kept), check| {
        let mut rig = Rig::earth(60);
        let load = rig.add(weight(50.0, [0.0, -2.0, 0.0]).angular_velocity(vector([0.0, 3.0, 0.0])));
        let rope = line([[0.0; 3], [0.0, -2.0, 0.0]], 8).subdivide(subdivide).friction_pull(fixed(2.0));
        rig.link(Target::World, rope, load);
        rig.run(1.0);
        check.near("spin", rig.spin(load).y, 3.0 * kept, 0.001);
    });
}

#[test]
fn a_rope_that_is_trailed_over_flush_tiles_pulls_with_its_friction_alone() {
    sweep([2.3, 3.23, 5.3], |speed: f64, check| {
        let mut rig = Rig::earth(60);
        for tile in -7..12 {
            rig.add(BodyDef::fixed().shape(cuboid([0.5, 0.5, 1.0])).position(vector([
                f64::from(tile),
                -0.5,
                0.0,
            ])));
        }
        let velocity = vector([speed, 0.0, 0.1]);
        let hand = rig.add(BodyDef::kinematic().position(vector([0.0, RADIUS, 0.0])).velocity(velocity));
        let rope =
            rig.lay(line([[0.0, RADIUS, 0.0], [-6.0, RADIUS, -0.2]], 20).mass(fixed(4.0)).velocity(velocity));
        let grip = rig.tie(rope, Place::Start, hand);
        rig.run(0.5);
        let seen = rig.watch(1.5, |rig| (rig.force(grip), greatest(rig.points(rope).iter().map(|at| at.y))));
        check.near("the greatest pull", greatest(seen.iter().map(|at| at.0)), 0.5 * 4.0 * G, 0.1);
        check.near("the highest point", greatest(seen.iter().map(|at| at.1)), RADIUS, 0.05);
    });
}

#[test]
fn a_wrap_that_only_just_holds_does_not_creep() {
    sweep([(180.0, 30.0), (540.0, 2_000.0), (900.0, 2_000.0)], |(degrees, mass): (f64, f64), check| {
        let mut rig = Rig::earth(60);
        rig.retune(|settings| settings.sleep = false).unwrap();
        rig.add(peg(cylinder(0.25), [0.0; 3], 0.3));
        let tail = mass / (0.95 * 0.3 * degrees.to_radians()).exp();
        let pair = rig.drape(0.25, degrees, [mass, tail], |rope| rope.mass(fixed(0.01)).friction(fixed(0.3)));
        rig.run(3.0);
        let settled = rig.position(pair.loads[0]).y;
        rig.run(3.0);
        check.at_most("its creep", settled - rig.position(pair.loads[0]).y, 0.00003);
    });
}
