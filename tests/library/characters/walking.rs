//! On fixed ground: slopes, steps, walls and jumps.

use glam::{DQuat, DVec3};
use tautline::{BodyDef, Character, Fx, Shape, fx};

use super::person;
use crate::check::{greatest, sweep};
use crate::rig::{G, RATES, Rig, fixed, ground, line, slab, turn, vector};

/// A slope through the origin that rises along x, and the soles of a character that rests on it above that.
fn slope(angle: f64) -> (BodyDef, DVec3) {
    let tilt = DQuat::from_rotation_z(angle);
    (slab(tilt * -DVec3::Y, [100.0, 1.0, 100.0]).rotation(turn(tilt)), DVec3::Y * (0.3 / angle.cos() - 0.3))
}

/// Six steps from x = 1, and a landing, as separate bodies or as one mesh.
fn stairs(rig: &mut Rig, [rise, run]: [f64; 2], is_mesh: bool) {
    rig.add(ground());
    let edge = |step: u32| 1.0 + run * f64::from(step);
    if !is_mesh {
        return (0..6).for_each(|step| {
            _ = rig
                .add(slab([edge(step) + 20.0, rise * (f64::from(step) + 0.5), 0.0], [20.0, rise / 2.0, 20.0]))
        });
    }
    let profile = (0..6).flat_map(|step| [step, step + 1].map(|level| [edge(step), rise * f64::from(level)]));
    let profile = profile.chain([[40.0, 6.0 * rise]]);
    let vertices = Vec::from_iter(profile.flat_map(|[x, y]| [vector([x, y, -20.0]), vector([x, y, 20.0])]));
    let triangles = Vec::from_iter((0..vertices.len() as u32 - 2).map(|at| [at, at + 1, at + 2]));
    rig.add(BodyDef::fixed().shape(Shape::mesh(&vertices, &triangles).unwrap()));
}

#[test]
fn it_gathers_speed_by_its_force_whatever_the_friction_and_stops_the_same_way() {
    sweep(RATES.into_iter().zip([0.0, 0.5, 2.0, 0.01]), |(rate, friction), check| {
        let mut rig = Rig::earth(rate);
        rig.add(ground().friction(fixed(friction)));
        let walker = rig.add(person([0.0; 3], Character::default().max_force(fx!(400))));
        rig.go(walker, [3.0, 7.0, 4.0]);
        rig.run(0.5);
        check.close("velocity on the way", rig.velocity(walker), [1.5, 0.0, 2.0], 0.01);
        rig.run(1.0);
        check.close("velocity", rig.velocity(walker), [3.0, 0.0, 4.0], 0.001);
        check.near("weight on the ground", rig[walker].ground().unwrap().force.to_f64(), 80.0 * G, 0.001);
        let from = rig.position(walker);
        rig.go(walker, [0.0; 3]);
        rig.run(1.5);
        check.near("way to stop", rig.position(walker).distance(from), 2.5, 0.01);
    });
}

#[test]
fn it_stands_and_walks_on_a_slope_within_its_steepest() {
    sweep(RATES.into_iter().zip([0.3, 0.6, 0.79, 0.05]), |(rate, angle), check| {
        let (mut rig, (hill, soles)) = (Rig::earth(rate), slope(angle));
        rig.add(hill);
        let walker = rig.add(person(soles, Character::default().max_force(fx!(1000))));
        rig.run(1.0);
        check.close("soles at rest", rig.soles(walker), soles, 0.001);
        check.close(
            "normal",
            rig[walker].ground().unwrap().normal.into(),
            [-angle.sin(), angle.cos(), 0.0],
            1e-4,
        );
        for speed in [4.0, -4.0] {
            rig.go(walker, [speed, 0.0, 0.0]);
            check.at_most("ticks aloft", rig.ticks_aloft(walker, 1.5), 0.0);
            check.close("velocity", rig.velocity(walker), [speed, 0.0, 0.0], 0.01);
            let now = rig.soles(walker);
            check.at_most("height off the slope", (now.y - soles.y - now.x * angle.tan()).abs(), 0.003);
        }
    });
}

#[test]
fn it_slides_down_a_steeper_slope_and_cannot_run_up_it() {
    let (mut rig, (hill, soles)) = (Rig::earth(60), slope(0.6));
    rig.add(hill);
    let build = Character::default().max_slope(fx!(0.5));
    let slider = rig.add(person(soles, build));
    assert_eq!(rig.ticks_aloft(slider, 1.0), 60.0);
    assert!((rig.velocity(slider).length() / (G * 0.6_f64.sin()) - 1.0).abs() < 0.01);

    rig.remove_body(slider).unwrap();
    rig.add(ground());
    let runner = rig.add(person([-3.0, 0.0, 0.0], build));
    rig.go(runner, [6.0, 0.0, 0.0]);
    assert!(greatest(rig.watch(2.0, |rig| rig.soles(runner).y)) < 0.005);
    assert!((rig.soles(runner).x + 0.3 * 0.3_f64.tan()).abs() < 0.005 && rig[runner].is_grounded());
}

#[test]
fn it_takes_stairs_up_and_down_at_its_speed_with_its_feet_on_them() {
    let flights = [
        (60, [0.18, 0.3], 2.0),
        (20, [0.2, 0.25], 5.0),
        (144, [0.38, 0.5], 1.0),
        (240, [0.05, 0.2], 3.0),
        (60, [0.3, 0.3], 7.0),
    ];
    sweep(
        flights.into_iter().flat_map(|flight| [(flight, false), (flight, true)]),
        |((rate, steps, speed), is_mesh), check| {
            let mut rig = Rig::earth(rate);
            stairs(&mut rig, steps, is_mesh);
            let walker = rig.add(
                person([-1.0, 0.0, 0.0], Character::default().step_height(fx!(0.4)))
                    .velocity(vector([speed, 0.0, 0.0])),
            );
            rig.go(walker, [speed, 0.0, 0.0]);
            let seconds = (6.0 / speed).ceil();
            check.at_most("ticks aloft going up", rig.ticks_aloft(walker, seconds), 0.0);
            check.close(
                "soles at the top",
                rig.soles(walker),
                [speed * seconds - 1.0, 6.0 * steps[0], 0.0],
                0.02,
            );
            rig.go(walker, [-speed, 0.0, speed / 4.0]);
            check.at_most("ticks aloft going down", rig.ticks_aloft(walker, seconds + 1.0), 0.0);
            check.at_most("height at the bottom", rig.soles(walker).y.abs(), 0.002);
        },
    );
}

#[test]
fn a_step_stops_it_if_and_only_if_that_is_above_its_step_height() {
    let steps = [[0.3, 0.29], [0.3, 0.32], [0.5, 0.5], [0.5, 0.53], [0.1, 0.15], [0.03, 0.07], [0.0, 0.1]];
    sweep(
        steps.into_iter().flat_map(|step| [(step, 60, 6.0), (step, 240, 0.5)]),
        |([most, rise], rate, speed), check| {
            let mut rig = Rig::earth(rate);
            rig.add(ground());
            rig.add(slab([51.0, rise / 2.0, 0.0], [50.0, rise / 2.0, 50.0]));
            let walker = rig.add(person([0.0; 3], Character::default().step_height(fixed(most))));
            rig.go(walker, [speed, 0.0, speed / 2.0]);
            check.at_most("ticks aloft", rig.ticks_aloft(walker, 2.5), 0.0);
            check.at_most(
                "miss in height",
                (rig.soles(walker).y - if rise <= most { rise } else { 0.0 }).abs(),
                0.002,
            );
            check.near("speed along the step", rig.velocity(walker).z, speed / 2.0, 0.01);
        },
    );
}

#[test]
fn it_climbs_along_a_wall_but_not_under_a_low_roof() {
    let mut rig = Rig::earth(60);
    stairs(&mut rig, [0.2, 0.3], false);
    rig.add(slab([0.0, 0.0, 1.3], [30.0, 9.0, 1.0]));
    rig.add(slab([0.0, 2.1, -10.0], [9.0, 0.2, 2.0]));
    let [beside, under] = [0.0, -10.0].map(|z| rig.stand([0.0, 0.0, z]));
    rig.go(beside, [2.0, 0.0, 1.0]);
    rig.go(under, [2.0, 0.0, 0.0]);
    rig.run(2.5);
    assert!((rig.soles(beside).y - 1.2).abs() < 0.002 && rig.soles(beside).x > 4.5);
    assert!(rig.soles(under).y < 0.102 && rig.soles(under).x < 1.0);
}

#[test]
fn it_runs_off_a_cliff_on_a_parabola() {
    let mut rig = Rig::earth(60);
    rig.add(slab([-5.0, -1.0, 0.0], [5.0, 1.0, 5.0]));
    let runner = rig.stand([-3.0, 0.0, 0.0]);
    rig.go(runner, [5.0, 0.0, 0.0]);
    rig.run(2.0);
    let (soles, velocity) = (rig.soles(runner), rig.velocity(runner));
    let left_at = soles.x + velocity.x * velocity.y / G;
    assert!((velocity.x - 5.0).abs() < 0.01 && (0.0..0.35).contains(&left_at), "{velocity} from {left_at}");
}

#[test]
fn a_jump_reaches_its_height_lands_in_place_and_needs_a_ground() {
    sweep(RATES.into_iter().zip([0.0, 0.5, 0.0, 0.3]), |(rate, angle), check| {
        let (mut rig, (hill, soles)) = (Rig::earth(rate), slope(angle));
        rig.add(hill);
        let jumper = rig.stand(soles);
        let heights = rig.watch(0.8, |rig| {
            if rig.tick() < 4 {
                rig.jump(jumper, fx!(5)).unwrap();
            }
            rig.soles(jumper).y - soles.y
        });
        check.near("height", greatest(heights), 12.5 / G, 0.01);
        rig.run(0.7);
        check.close("soles", rig.soles(jumper), soles, 0.005);
    });
}

#[test]
fn in_the_air_it_steers_only_by_its_air_force() {
    for (force, speed) in [(Fx::ZERO, 0.0), (fx!(160), 2.0), (fx!(8000), 3.0)] {
        let mut rig = Rig::earth(60);
        let flier = rig.add(person([0.0; 3], Character::default().air_force(force)));
        rig.go(flier, [3.0, 0.0, 0.0]);
        rig.run(1.0);
        assert!(rig.velocity(flier).distance(DVec3::new(speed, -G, 0.0)) < 1e-4);
    }
}

#[test]
fn a_slack_rope_keeps_its_length_between_two_who_run_up_stairs() {
    sweep([(false, 60), (true, 60), (false, 120)], |(is_mesh, rate), check| {
        let mut rig = Rig::earth(rate);
        stairs(&mut rig, [0.18, 0.3], is_mesh);
        let [left, right] = [-2.0, 0.0].map(|z| rig.stand([0.0, 0.0, z]));
        let path = [rig.position(left), DVec3::new(-1.2, 0.5, -1.0), rig.position(right)];
        let link = rig.link(left, line(path, 20), right);
        [left, right].into_iter().for_each(|climber| rig.go(climber, [4.0, 0.0, 0.0]));
        check.at_most("stretch", greatest(rig.watch(1.6, |rig| rig.stretch(link.rope))), 0.01);
        check.near("height", rig.soles(left).y, 6.0 * 0.18, 0.02);
    });
}

#[test]
fn a_taut_rope_keeps_its_length_while_one_tows_another_up_stairs() {
    sweep([(false, 60), (true, 60), (false, 120)], |(is_mesh, rate), check| {
        let mut rig = Rig::earth(rate);
        stairs(&mut rig, [0.18, 0.3], is_mesh);
        let [leader, follower] = [0.0, -1.5].map(|x| rig.stand([x, 0.0, 0.0]));
        let link = rig.link(leader, line([rig.position(leader), rig.position(follower)], 20), follower);
        rig.go(leader, [4.0, 0.0, 0.0]);
        rig.go(follower, [2.5, 0.0, 0.0]);
        check.at_most("stretch", greatest(rig.watch(2.5, |rig| rig.stretch(link.rope))), 0.01);
        check.near("height", rig.soles(follower).y, 6.0 * 0.18, 0.02);
    });
}
