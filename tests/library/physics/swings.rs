//! Pendulums keep their length, their period and their height.

use std::f64::consts::TAU;

use glam::DVec3;
use tautline::{Place, Target};

use super::theory::{chain_period, pendulum_period, period};
use crate::check::{Check, greatest, least, mean, sweep};
use crate::rig::{G, RATES, Rig, fixed, leaning, line, vector, weight};

#[derive(Clone, Copy, Debug)]
struct Swing {
    mass: f64,
    length: f64,
    degrees: f64,
    segments: u32,
    rate: u32,
}

const TEN_TONNES: Swing = Swing { mass: 10_000.0, length: 10.0, degrees: 60.0, segments: 50, rate: 60 };

fn check_swing(swing: Swing, seconds: f64, check: &mut Check) {
    let Swing { mass, length, degrees, segments, rate } = swing;
    let (mut rig, start) = (Rig::earth(rate), leaning(length, degrees));
    let (load, link) = rig.hang(mass, start, segments);
    let (mut stretch, mut gap) = (f64::MIN, 0.0_f64);
    let path = rig.watch(seconds, |rig| {
        stretch = stretch.max(rig.stretch(link.rope));
        gap = gap.max(rig.point(link.rope, Place::End).distance(rig.position(load)));
        rig.position(load)
    });
    let wanted = pendulum_period(length, degrees);
    let last_swing = &path[path.len() - (wanted * rig.rate()) as usize..];
    let kept = (greatest(last_swing.iter().map(|at| at.y)) + length) / (start.y + length);
    check.near("reach", greatest(path.iter().map(|at| at.length())), length, 0.005);
    check.at_most("stretch", stretch, 0.01);
    check.at_most("gap at the load", gap, 0.01);
    check.at_least("height kept", kept, 0.95);
    check.at_most("height kept", kept, 1.01);
    check.near("period", period(path.iter().map(|at| at.x), rig.rate()), wanted, 0.01);
}

#[test]
fn ten_tonnes_swing_at_any_tick_rate() {
    sweep(RATES.map(|rate| Swing { rate, ..TEN_TONNES }), |swing, check| check_swing(swing, 30.0, check));
}

#[test]
fn any_heavy_load_swings() {
    let swings = [100.0, 1_000.0, 1e5, 1e7].map(|mass| Swing { mass, ..TEN_TONNES });
    sweep(swings, |swing, check| check_swing(swing, 30.0, check));
}

#[test]
fn ten_tonnes_swing_on_any_rope() {
    let ropes = [
        (10.0, 1, 60.0),
        (10.0, 2, 60.0),
        (10.0, 200, 45.0),
        (1.0, 20, 60.0),
        (3.0, 8, 89.0),
        (40.0, 30, 10.0),
    ];
    let swings = ropes.map(|(length, segments, degrees)| Swing { length, segments, degrees, ..TEN_TONNES });
    sweep(swings, |swing, check| check_swing(swing, 30.0, check));
}

#[test]
fn ten_tonnes_swing_on_a_kilometre_of_a_thousand_segments() {
    let swing = Swing { length: 1_000.0, segments: 1_000, degrees: 20.0, rate: 20, ..TEN_TONNES };
    sweep([swing], |swing, check| check_swing(swing, 85.0, check));
}

#[test]
fn the_tension_follows_the_swing() {
    sweep([(100.0, 60), (10_000.0, 20), (10_000.0, 240)], |(mass, rate), check| {
        let mut rig = Rig::earth(rate);
        let (load, link) = rig.hang(mass, leaning(10.0, 60.0), 20);
        rig.run(0.5);
        // From rest at θ₀ the tension at θ is m·g·(3·cos θ − 2·cos θ₀).
        let errors = rig.watch(7.0, |rig| {
            let halfway = rig.position(load) - rig.velocity(load) / (2.0 * rig.rate());
            let wanted = mass * G * (3.0 * -halfway.normalize().y - 1.0);
            (rig.tension(link.rope, Place::End) - wanted).abs() / (mass * G)
        });
        check.at_most("worst error, in weights of the load", greatest(errors), 0.05);
    });
}

#[test]
fn a_chain_swings_as_its_mass_is_spread() {
    // The rope's length, segments and mass, the load's mass, and the tick rate.
    let chains = [
        (1.0, 30, 1.0, 0.0, 60),
        (1.0, 30, 0.001, 0.0, 20),
        (5.0, 60, 500.0, 0.0, 240),
        (4.0, 20, 100.0, 1.0, 60),
        (4.0, 20, 100.0, 0.001, 60),
        (2.0, 20, 1.0, 1.0, 144),
        (2.0, 20, 0.001, 0.001, 60),
        (5.0, 32, 1.0, 10.0, 60),
        (5.0, 20, 1e7, 1e7, 60),
    ];
    sweep(chains, |(length, segments, mass, load, rate), check| {
        let (mut rig, end) = (Rig::earth(rate), leaning(length, 5.0));
        let rope = rig.lay(line([DVec3::ZERO, end], segments).mass(fixed(mass)));
        rig.tie(rope, Place::Start, Target::World);
        if load > 0.0 {
            let load = rig.add(weight(load, end));
            rig.tie(rope, Place::End, load);
        }
        let wanted = chain_period(length, mass, load);
        let sways = rig.watch(7.0 * wanted, |rig| mean(rig.points(rope).iter().map(|point| point.x)));
        let last_swing = &sways[sways.len() * 6 / 7..];
        check.at_least("sway kept", greatest(last_swing.iter().copied()) / (end.x / 2.0), 0.8);
        check.near("period", period(sways, rig.rate()), wanted, 0.015);
        check.at_most("stretch", rig.stretch(rope), 0.01);
    });
}

#[test]
fn a_conical_pendulum_keeps_its_height() {
    sweep(
        [(1_000.0, 30.0, 20), (10_000.0, 70.0, 60), (10_000.0, 45.0, 240)],
        |(mass, degrees, rate), check| {
            let (mut rig, start) = (Rig::earth(rate), leaning(5.0, degrees));
            let (load, link) = rig.hang(mass, start, 20);
            let spin = DVec3::Y * (G / -start.y).sqrt();
            rig.set_velocity(load, vector(spin.cross(start))).unwrap();
            rig.stir(link.rope, |point| spin.cross(point));
            let path = rig.watch(12.0, |rig| rig.position(load));
            check.at_most("change of height", greatest(path.iter().map(|at| (at.y - start.y).abs())), 0.05);
            check.near("period", period(path.iter().map(|at| at.x), rig.rate()), TAU / spin.y, 0.01);
            check.near("force at the top", rig.force(link.start), mass * G * 5.0 / -start.y, 0.02);
        },
    );
}

#[test]
fn a_load_whirls_at_500_metres_a_second() {
    sweep(
        [(100.0, 100.0, 60), (10_000.0, 200.0, 20), (1_000.0, 50.0, 240)],
        |(mass, length, rate), check| {
            let mut rig = Rig::space(rate);
            let (load, link) = rig.hang(mass, DVec3::X * length, 20);
            let spin = DVec3::Z * 500.0 / length;
            rig.set_velocity(load, vector(DVec3::Y * 500.0)).unwrap();
            rig.stir(link.rope, |point| spin.cross(point));
            check.at_most("stretch", greatest(rig.watch(4.0, |rig| rig.stretch(link.rope))), 0.01);
            check.near("reach", rig.position(load).length(), length, 0.005);
            check.near("speed", rig.velocity(load).length(), 500.0, 0.02);
            check.near("pull", rig.force(link.end), mass * 500.0 * 500.0 / length, 0.04);
        },
    );
}

#[test]
fn a_swing_far_from_the_origin_is_the_same_swing() {
    let path = |origin: DVec3| {
        let (mut rig, end) = (Rig::earth(60), origin + DVec3::new(8.0, -6.0, 0.0));
        let load = rig.add(weight(1_000.0, end));
        rig.link(Target::World, line([origin, end], 20), load);
        rig.watch(5.0, |rig| DVec3::from(rig[load].position() - vector(origin)))
    };
    let here = path(DVec3::ZERO);
    sweep([[9e5, -7e5, 8e5], [-1e6, 1e6, -1e6]], |origin, check| {
        check.at_most("far side of the swing", least(here.iter().map(|at| at.x)), -7.9);
        let gaps = here.iter().zip(path(origin.into())).map(|(here, there)| here.distance(there));
        check.at_most("greatest difference", greatest(gaps), 0.0);
    });
}

#[test]
fn a_short_swing_gains_no_height_and_keeps_most() {
    // The load's mass, the rope's length, how much of that is the load's own lever, the angle and the tick rate.
    let swings = [
        (10.0, 0.5, 0.0, 57.0, 60),
        (1e4, 0.3, 0.0, 80.0, 20),
        (10.0, 0.6, 0.3, 57.0, 60),
        (100.0, 2.0, 0.0, 57.0, 144),
    ];
    sweep(swings, |(mass, length, lever, degrees, rate), check| {
        let mut rig = Rig::earth(rate);
        let load = rig.add(weight(mass, leaning(length, degrees)));
        let rope = line([DVec3::ZERO, leaning(length - lever, degrees)], 4).mass(fixed(0.1));
        rig.link(Target::World, rope, load);
        let heights = rig.watch(120.0, |rig| rig.position(load).y + length);
        let (early, late) = heights.split_at(heights.len() * 5 / 6);
        let kept = greatest(late.iter().copied()) / greatest(early.iter().copied());
        check.at_most("height kept", kept, 1.0);
        check.at_least("height kept", kept, 0.96);
    });
}
