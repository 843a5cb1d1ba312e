//! A rope's sleep, being disabled, and its quality settings.

use std::f64::consts::PI;

use glam::DVec3;
use tautline::{
    AttachmentDef, AttachmentKind, BodyDef, BodyId, Fx, Place, RopeProps, Shape, Target, Vec3, fx, vec3,
};

use super::drowsy;
use crate::check::{greatest, mean, sweep};
use crate::rig::{G, Link, Rig, fixed, leaning, line, weight};
use crate::shapes::{cube, floor};

/// A load held out level on a rope that starts asleep.
fn poised(rig: &mut Rig, holder: BodyDef) -> (BodyId, Link) {
    let (holder, load) = (rig.add(holder), rig.add(weight(10.0, [3.0, 0.0, 0.0])));
    (load, rig.link(holder, line([[0.0; 3], [3.0, 0.0, 0.0]], 6).asleep(true), load))
}

#[test]
fn a_rope_starts_asleep_as_drawn_with_its_load_until_it_is_touched() {
    for holder in [BodyDef::fixed(), BodyDef::kinematic()] {
        let mut rig = drowsy();
        let (load, Link { rope, .. }) = poised(&mut rig, holder);
        let drawn = rig.points(rope);
        assert!(rig[rope].is_asleep());
        assert!(!rig.watch(1.0, |rig| rig[rope].is_asleep() && rig[load].is_asleep()).contains(&false));
        assert_eq!((rig.points(rope), rig[load].position()), (drawn, vec3!(3, 0, 0)));
        rig.apply_particle_impulse(rope, Place::Particle(2), Vec3::ZERO).unwrap();
        rig.run(0.5);
        assert!(rig.position(load).y < -1.0);
    }
}

#[test]
fn it_starts_awake_if_anything_would_move_it() {
    let causes: [fn(&mut Rig, BodyId); 4] = [
        |rig, load| rig.set_velocity(load, vec3!(0, 0, 0.001)).unwrap(),
        |rig, load| rig.apply_force(load, Vec3::Z).unwrap(),
        |rig, _| rig.retune(|settings| settings.sleep = false).unwrap(),
        |rig, _| {
            let (holder, _) = rig.bodies().next().unwrap();
            rig.set_velocity(holder, vec3!(0, 0, 0.001)).unwrap();
        },
    ];
    for cause in causes {
        let mut rig = drowsy();
        let (load, link) = poised(&mut rig, BodyDef::kinematic());
        cause(&mut rig, load);
        rig.step();
        assert!(!rig[link.rope].is_asleep() && rig.position(load).y < 0.0);
    }
}

#[test]
fn it_starts_awake_with_a_running_winch() {
    let (mut rig, mut props) = (drowsy(), RopeProps::default());
    props.winch_mut(tautline::RopeEnd::Start).speed = Fx::ONE;
    let rope = rig.lay(line([[0.0; 3], [0.0, -3.0, 0.0]], 6).props(props).static_start(true).asleep(true));
    rig.run(1.0);
    assert!(rig[rope].rest_length() > fx!(3.5));
}

#[test]
fn a_swing_sleeps_under_its_ropes_sleep_speed_and_never_at_its_top() {
    // The fastest speed of the swing, as a share of the sleep speed.
    sweep([(2.0, 0.8), (2.0, 1.2), (20.0, 0.8), (20.0, 1.2), (20.0, 4.0)], |(length, share), check| {
        let mut rig = drowsy();
        let angle = share * 0.2 / f64::sqrt(G * length);
        let (load, link) = rig.hang(100.0, leaning(length, angle.to_degrees()), 4);
        rig.retune_rope(link.rope, |props| props.sleep_speed = Some(fx!(0.2))).unwrap();
        rig.run(12.0);
        check.that(rig[load].is_asleep() == (share < 1.0), "it sleeps only if it is always slow");
    });
}

#[test]
fn a_low_sleep_speed_keeps_a_slow_rope_awake() {
    for (speed, sleeps) in [(None, true), (Some(fx!(0.001)), false)] {
        let mut rig = drowsy();
        rig.retune(|settings| settings.gravity = Vec3::ZERO).unwrap();
        let rope = rig.lay(line([[0.0; 3], [1.0, 0.0, 0.0]], 4).velocity(vec3!(0, 0.002, 0)));
        rig.retune_rope(rope, |props| props.sleep_speed = speed).unwrap();
        rig.run(1.0);
        assert_eq!(rig[rope].is_asleep(), sleeps);
    }
}

#[test]
fn a_disabled_rope_neither_moves_nor_pulls_and_holds_again_when_enabled() {
    let mut rig = drowsy();
    let (load, link) = rig.hang(100.0, [0.0, -3.0, 0.0], 6);
    let tail = rig.lay(line([[0.0, -1.0, 0.0], [0.0, -1.0, 1.0]], 2).damping(fx!(5)));
    let knot = rig.tie(tail, Place::Start, link.rope);
    rig.retune_body(load, |props| props.linear_damping = fx!(3)).unwrap();
    rig.retune_rope(link.rope, |props| props.damping = fx!(5)).unwrap();
    rig.run(8.0);
    assert!(rig[load].is_asleep());
    rig.retune_rope(link.rope, |props| props.enabled = false).unwrap();
    let (stopped, tail_height) = (rig.points(link.rope), rig.point(tail, Place::Start).y);
    rig.apply_particle_impulse(link.rope, Place::Particle(3), Vec3::ZERO).unwrap();
    rig.retune(|settings| settings.wind = Vec3::X).unwrap();
    rig.retune_body(load, |props| props.linear_damping = Fx::ZERO).unwrap();
    rig.run(0.2);
    assert!((rig.velocity(load).y + 0.2 * G).abs() < 1e-6, "the load does not fall freely");
    assert!(rig.point(tail, Place::Start).y < tail_height - 0.1, "it holds another rope");
    assert_eq!((rig.points(link.rope), rig[link.rope].tension()), (stopped, [Fx::ZERO; 2]));
    assert_eq!([link.start, link.end, knot].map(|held| rig.force(held)), [0.0; 3]);

    rig.retune_rope(link.rope, |props| props.enabled = true).unwrap();
    rig.run(3.0);
    assert!((rig.position(load).length() - 3.0).abs() < 0.01);
}

/// The greatest stretch of a slack rope whose load is thrown across it, in a world that does not shorten its substeps for that.
fn whipped(segments: u32, speed: f64, change: impl FnOnce(&mut RopeProps)) -> f64 {
    let mut rig = Rig::earth(60);
    rig.retune(|settings| settings.substeps = Some(4)).unwrap();
    let load = rig.add(weight(100.0, [0.0, -3.0, 0.0]).velocity(Vec3::X * fixed(speed)));
    let path = [DVec3::ZERO, DVec3::new(-2.0, -1.0, 1.0), DVec3::NEG_Y * 3.0];
    let link = rig.link(Target::World, line(path, segments), load);
    rig.retune_rope(link.rope, change).unwrap();
    greatest(rig.watch(1.0, |rig| rig.stretch(link.rope)))
}

#[test]
fn a_short_time_step_lessens_the_stretch_of_whipped_ropes() {
    // Any one whip is chaotic, so this takes the mean of several.
    let whips = [(40, 140.0), (200, 40.0), (200, 140.0)];
    let stretch =
        |change: fn(&mut RopeProps)| mean(whips.map(|(segments, speed)| whipped(segments, speed, change)));
    sweep([stretch(|_| ())], |usual, check| {
        check.at_most("stretch", stretch(|props| props.max_time_step = Some(fx!(0.001))), usual / 2.0);
    });
}

/// The greatest stretch of a rope that is wound round a post, as two loads snatch it.
fn hauled_round_a_post(speed: f64, iterations: u32) -> f64 {
    let mut rig = Rig::earth(60);
    rig.retune(|settings| settings.substeps = Some(4)).unwrap();
    rig.add(
        BodyDef::fixed().shape(Shape::Cylinder { radius: fx!(0.3), half_height: fx!(4) }).friction(fx!(2)),
    );
    let turns = (0..=72).map(|at| {
        let (sin, cos) = (f64::from(at) * PI / 8.0).sin_cos();
        DVec3::new(0.35 * cos, f64::from(at) / 100.0, 0.35 * sin)
    });
    let ends = [DVec3::new(0.35, 0.0, -1.2), DVec3::new(-0.35, 0.72, -1.2)];
    let loads = [(ends[0], speed), (ends[1], 1.0)].map(|(at, speed)| {
        rig.add(weight(80.0, at).gravity_scale(Fx::ZERO).velocity(Vec3::Z * fixed(-speed)))
    });
    let rope = line([ends[0]].into_iter().chain(turns).chain([ends[1]]), 60).solver_iterations(iterations);
    let link = rig.link(loads[0], rope, loads[1]);
    greatest(rig.watch(1.0, |rig| rig.stretch(link.rope)))
}

#[test]
fn more_iterations_lessen_the_stretch_of_a_rope_that_is_snatched_round_a_post() {
    // Only some snatches use up the usual number, so this takes the mean of many.
    let stretch =
        |iterations| mean((0..32).map(|at| hauled_round_a_post(6.0 + 0.25 * f64::from(at), iterations)));
    sweep([stretch(8)], |usual, check| check.at_most("stretch", stretch(100), usual * 0.9));
}

#[test]
fn a_time_step_gives_the_substeps_that_the_world_would_need_for_it() {
    // What falls from rest in n substeps of a tick T has gone g·T²·(n + 1)/(2n).
    sweep([(1.0, 4.0), (1.0 / 600.0, 10.0), (0.001, 17.0), (0.0001, 64.0)], |(time, substeps), check| {
        let mut rig = Rig::earth(60);
        let rope = rig.lay(line([[0.0; 3], [1.0, 0.0, 0.0]], 2).max_time_step(fixed(time)));
        rig.step();
        check.near(
            "fall",
            -rig.point(rope, Place::End).y,
            G / 3600.0 * (substeps + 1.0) / (2.0 * substeps),
            1e-4,
        );
    });
}

#[test]
fn a_stack_stands_still_while_a_rope_changes_the_substeps() {
    let mut rig = Rig::earth(60);
    rig.add(floor());
    let stack = [0.5, 1.5, 2.5].map(|y| rig.add(cube(10.0, [0.0, y, 0.0])));
    rig.run(1.0);
    // A static attachment joins their islands, and does not pull.
    let rope = rig.lay(line([[9.0, 9.0, 0.0], [9.0, 8.0, 0.0]], 2).max_time_step(fx!(0.001)));
    rig.attach(AttachmentDef::new(rope, Place::Start).target(stack[0]).kind(AttachmentKind::Static));
    let speed = greatest(rig.watch(0.3, |rig| rig.velocity(stack[2]).length()));
    assert!(speed < 0.02, "the top moves at {speed} m/s");
}
