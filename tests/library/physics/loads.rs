//! Tonnes on ropes of a kilogram, rigged in the ways that a crane is.

use std::f64::consts::TAU;

use glam::DVec3;
use tautline::{Place, Shape, Target, fx};

use super::theory::{pendulum_period, period};
use crate::check::{greatest, least, mean, sweep};
use crate::rig::{G, RATES, Rig, cuboid, fixed, leaning, line, vector, weight};

#[test]
fn two_loads_spin_about_each_other() {
    // The two masses, the segments, the speed at which the pair drifts, and the tick rate.
    let pairs = [
        (1e4, 1e4, 50, 0.0, 60),
        (1e4, 1e4, 10, 0.0, 20),
        (1e4, 100.0, 20, 0.0, 240),
        (1e7, 1e4, 20, 0.0, 60),
        (1e4, 1e4, 20, 500.0, 60),
    ];
    sweep(pairs, |(first, second, segments, drift, rate), check| {
        let (mut rig, spin, drift) = (Rig::space(rate), DVec3::Z * 1.5, DVec3::Y * drift);
        let ends = [-second, first].map(|other| DVec3::X * 10.0 * other / (first + second));
        let flow = |point: DVec3| spin.cross(point) + drift;
        let [a, b] = [(first, ends[0]), (second, ends[1])]
            .map(|(mass, at)| rig.add(weight(mass, at).velocity(vector(flow(at)))));
        let link = rig.link(a, line(ends, segments), b);
        rig.stir(link.rope, flow);
        let momentum = rig.momentum();
        let samples = rig.watch(15.0, |rig| (rig.position(b) - rig.position(a), rig.stretch(link.rope)));
        let reduced = first * second / (first + second);
        check.near("distance", greatest(samples.iter().map(|sample| sample.0.length())), 10.0, 0.005);
        check.at_most("stretch", greatest(samples.iter().map(|sample| sample.1)), 0.01);
        check.near("period", period(samples.iter().map(|sample| sample.0.x), rig.rate()), TAU / 1.5, 0.01);
        check.near("tension", rig.tension(link.rope, Place::At(fx!(5))), reduced * 1.5 * 1.5 * 10.0, 0.02);
        check.close("momentum", rig.momentum(), momentum, 1e-3 * reduced * 15.0);
    });
}

#[test]
fn a_load_in_the_middle_of_a_rope_pulls_both_halves() {
    // The load's mass, the lean of each half from the vertical, the segments and the tick rate.
    let vees = [(1e4, 45.0, 40, 60), (1e4, 80.0, 20, 20), (1e4, 10.0, 2, 240), (200.0, 60.0, 100, 60)];
    sweep(vees, |(mass, degrees, segments, rate), check| {
        let (mut rig, low) = (Rig::earth(rate), leaning(5.0, degrees));
        let load = rig.add(weight(mass, low).velocity(vector([0.0, 0.0, 0.1])));
        let drawn = line([DVec3::ZERO, low, DVec3::X * 2.0 * low.x], segments);
        let link = rig.link(Target::World, drawn, Target::World);
        let middle = rig.tie(link.rope, Place::Point(1), load);
        let samples = rig.watch(10.0, |rig| {
            (
                rig.position(load),
                rig.stretch(link.rope),
                [link.start, link.end, middle].map(|tie| rig.force(tie)),
            )
        });
        let force = |index: usize| mean(samples.iter().map(|sample| sample.2[index]));
        check.near("reach", greatest(samples.iter().map(|sample| sample.0.length())), 5.0, 0.005);
        check.at_most("stretch", greatest(samples.iter().map(|sample| sample.1)), 0.01);
        check.near("force at the start", force(0), mass * G * 2.5 / -low.y, 0.03);
        check.near("force at the end", force(1), mass * G * 2.5 / -low.y, 0.03);
        check.near("force at the load", force(2), mass * G, 0.02);
        let sway = period(samples.iter().map(|sample| sample.0.z), rig.rate());
        check.near("period across the span", sway, pendulum_period(-low.y, 0.0), 0.015);
    });
}

#[test]
fn two_loads_in_series_swing_in_their_slow_mode() {
    // The upper and lower masses, whether one rope carries both, and the tick rate.
    let series =
        [(1e4, 1e4, true, 60), (1e4, 1e4, false, 20), (10.0, 1e4, true, 60), (1e4, 200.0, false, 240)];
    sweep(series, |(upper, lower, one_rope, rate): (f64, f64, bool, u32), check| {
        // With equal lengths and μ = lower / total: ω² = g / (l·(1 + √μ)), and the leans are as √μ to 1.
        let root = (lower / (upper + lower)).sqrt();
        let (mut rig, knee) = (Rig::earth(rate), leaning(4.0, 5.0 * root));
        let foot = knee + leaning(4.0, 5.0);
        let [high, low] = [(upper, knee), (lower, foot)].map(|(mass, at)| rig.add(weight(mass, at)));
        let top = if one_rope {
            let link = rig.link(Target::World, line([DVec3::ZERO, knee, foot], 40), low);
            rig.tie(link.rope, Place::Point(1), high);
            link.start
        } else {
            rig.link(high, line([knee, foot], 20), low);
            rig.link(Target::World, line([DVec3::ZERO, knee], 20), high).start
        };
        let samples = rig.watch(20.0, |rig| (rig.position(low), rig.worst_stretch(), rig.force(top)));
        let swing = period(samples.iter().map(|sample| sample.0.x), rig.rate());
        check.near("period", swing, TAU * (4.0 * (1.0 + root) / G).sqrt(), 0.01);
        check.near("reach", greatest(samples.iter().map(|sample| sample.0.length())), 8.0, 0.005);
        check.at_most("stretch", greatest(samples.iter().map(|sample| sample.1)), 0.01);
        check.near(
            "force at the top",
            mean(samples.iter().map(|sample| sample.2)),
            (upper + lower) * G,
            0.02,
        );
    });
}

#[test]
fn ropes_on_one_body_share_its_weight() {
    // The number of ropes, how far out each is anchored, the load's mass and the tick rate.
    let rings =
        [(2, 1.0, 1e4, 60), (4, 1.0, 1e4, 60), (4, 4.0, 1e4, 20), (24, 1.0, 1e4, 60), (24, 4.0, 1e5, 240)];
    sweep(rings, |(count, spread, mass, rate), check| {
        let (mut rig, center) = (Rig::earth(rate), DVec3::NEG_Y * 4.25);
        let deck =
            rig.add(weight(mass, center).shape(Shape::Cylinder { radius: fx!(1), half_height: fx!(0.25) }));
        let hang = |index| {
            let (sin, cos) = (TAU * f64::from(index) / f64::from(count)).sin_cos();
            rig.link(Target::World, line([[spread * cos, 0.0, spread * sin], [cos, -4.0, sin]], 10), deck).end
        };
        let lugs: Vec<_> = (0..count).map(hang).collect();
        let samples = rig.watch(3.0, |rig| (rig.position(deck).distance(center), rig.worst_stretch()));
        check.at_most("movement", greatest(samples.iter().map(|sample| sample.0)), 0.02);
        check.at_most("stretch", greatest(samples.iter().map(|sample| sample.1)), 0.01);
        check.at_most("speed", rig.velocity(deck).length() + rig.spin(deck).length(), 0.01);
        let share = mass * G / f64::from(count) * f64::hypot(4.0, spread - 1.0) / 4.0;
        check.near("greatest force", greatest(lugs.iter().map(|&lug| rig.force(lug))), share, 0.05);
        check.near("least force", least(lugs.iter().map(|&lug| rig.force(lug))), share, 0.05);
    });
}

#[test]
fn a_deck_on_parallel_ropes_swings_level() {
    sweep([(4, 60), (4, 20), (24, 60)], |(count, rate), check| {
        let (mut rig, drop) = (Rig::earth(rate), leaning(5.0, 30.0));
        let deck = rig.add(weight(10_000.0, drop).shape(cuboid([2.0, 0.2, 2.0])));
        for index in 0..count {
            let (sin, cos) = (TAU * (f64::from(index) + 0.5) / f64::from(count)).sin_cos();
            let top = DVec3::new(2.0 * cos, 0.2, 2.0 * sin);
            rig.link(Target::World, line([top, top + drop], 8), deck);
        }
        let samples = rig.watch(12.0, |rig| (rig.position(deck), rig.rotation(deck), rig.worst_stretch()));
        let swing = period(samples.iter().map(|sample| sample.0.x), rig.rate());
        check.near("period", swing, pendulum_period(5.0, 30.0), 0.01);
        check.at_most(
            "tilt",
            greatest(samples.iter().map(|sample| sample.1.to_scaled_axis().length())),
            0.01,
        );
        check.at_most("stretch", greatest(samples.iter().map(|sample| sample.2)), 0.01);
        check.near("energy", rig.energy() / (10_000.0 * G) + 5.0, drop.y + 5.0, 0.05);
    });
}

#[test]
fn a_light_hook_block_carries_a_swinging_load() {
    // The masses of the block and the load, how far apart the block's two eyes are, and the tick rate.
    let cranes = [
        (10.0, 1e4, 0.0, 60),
        (10.0, 1e4, 0.0, 20),
        (1.0, 1e4, 0.0, 60),
        (1.0, 1e5, 0.0, 240),
        (10.0, 1e4, 0.4, 60),
        (1.0, 1e4, 0.4, 20),
    ];
    sweep(cranes, |(block_mass, mass, gap, rate), check| {
        let (mut rig, ring) = (Rig::earth(rate), [0.0, -5.0, 0.0]);
        let block = rig.add(weight(block_mass, [0.0, -5.0 + gap / 2.0, 0.0]).shape(cuboid([0.1, 0.2, 0.1])));
        let load = weight(mass, [0.0, -8.5, 0.0]).shape(cuboid([1.0, 0.5, 0.5]));
        let load = rig.add(load.velocity(vector(DVec3::Z)));
        rig.link(Target::World, line([[0.0; 3], [0.0, -5.0 + gap, 0.0]], 12), block);
        let slings = [-1.0, 1.0].map(|side| rig.link(block, line([ring, [side, -8.0, 0.0]], 12), load).end);
        let samples =
            rig.watch(8.0, |rig| (rig.position(load), rig.worst_stretch(), slings.map(|lug| rig.force(lug))));
        check.near(
            "far side of the swing",
            least(samples.iter().map(|sample| sample.0.z)),
            -(8.5 / G).sqrt(),
            0.05,
        );
        check.near("reach", greatest(samples.iter().map(|sample| sample.0.length())), 8.5, 0.005);
        check.at_most("stretch", greatest(samples.iter().map(|sample| sample.1)), 0.01);
        for sling in 0..2 {
            let force = mean(samples.iter().map(|sample| sample.2[sling]));
            check.near("force in a sling", force, mass * G / 2.0 * f64::hypot(3.0, 1.0) / 3.0, 0.03);
        }
    });
}

#[test]
fn two_ropes_knotted_end_to_end_swing_as_one() {
    sweep([(1e4, 20), (1e4, 60), (1e4, 240), (500.0, 60)], |(mass, rate), check| {
        let (mut rig, knot, end) = (Rig::earth(rate), leaning(4.0, 40.0), leaning(10.0, 40.0));
        let load = rig.add(weight(mass, end));
        let upper = rig.lay(line([DVec3::ZERO, knot], 16));
        rig.tie(upper, Place::Start, Target::World);
        let lower = rig.link((upper, Place::End), line([knot, end], 20), load).rope;
        let samples = rig.watch(20.0, |rig| {
            let gap = rig.point(upper, Place::End).distance(rig.point(lower, Place::Start));
            (rig.position(load), rig.worst_stretch(), gap)
        });
        let swing = period(samples.iter().map(|sample| sample.0.x), rig.rate());
        check.near("period", swing, pendulum_period(10.0, 40.0), 0.01);
        check.near("reach", greatest(samples.iter().map(|sample| sample.0.length())), 10.0, 0.005);
        check.at_most("stretch", greatest(samples.iter().map(|sample| sample.1)), 0.01);
        check.at_most("gap at the knot", greatest(samples.iter().map(|sample| sample.2)), 0.01);
        check.near("energy", rig.energy() / (mass * G) + 10.0, end.y + 10.0, 0.05);
    });
}

#[test]
fn a_rope_tied_to_the_middle_of_another_carries_tonnes() {
    sweep([(5e3, 20), (1e4, 60), (1e4, 240)], |(mass, rate), check| {
        let (mut rig, knot, end) = (Rig::earth(rate), [0.0, -3.0, 0.0], [0.0, -7.0, 0.0]);
        let bridle =
            rig.link(Target::World, line([[-4.0, 0.0, 0.0], knot, [4.0, 0.0, 0.0]], 20), Target::World);
        let load = rig.add(weight(mass, end).velocity(vector([0.3, 0.0, 0.3])));
        let pendant = rig.link(bridle.rope, line([knot, end], 16), load);
        let samples = rig.watch(12.0, |rig| {
            (rig.position(load), rig.worst_stretch(), rig.force(bridle.start), rig.force(pendant.start))
        });
        check.near("depth", -least(samples.iter().map(|sample| sample.0.y)), 7.0, 0.005);
        check.at_most("stretch", greatest(samples.iter().map(|sample| sample.1)), 0.01);
        check.near(
            "force at an anchor",
            mean(samples.iter().map(|sample| sample.2)),
            mass * G * 5.0 / 6.0,
            0.03,
        );
        check.near("force at the knot", mean(samples.iter().map(|sample| sample.3)), mass * G, 0.02);
        // Along the bridle the knot stands still, and across it the knot swings too.
        for (axis, length) in [(0, 4.0), (2, 7.0)] {
            let swing = period(samples.iter().map(|sample| sample.0[axis]), rig.rate());
            check.near(&format!("period along axis {axis}"), swing, pendulum_period(length, 0.0), 0.015);
        }
    });
}

#[test]
fn a_box_held_by_a_corner_turns_until_its_centre_is_under_the_rope() {
    sweep([(500.0, 60), (5.0, 240), (10_000.0, 20)], |(mass, rate), check| {
        let (mut rig, corner) = (Rig::earth(rate), DVec3::new(0.5, 0.3, 0.2));
        let body = weight(mass, DVec3::ZERO).shape(cuboid(corner));
        let body = rig.add(body.linear_damping(fx!(2)).angular_damping(fx!(4)));
        let link = rig.link(Target::World, line([corner + DVec3::Y * 3.0, corner], 12).damping(fx!(2)), body);
        check.at_most("stretch", greatest(rig.watch(15.0, |rig| rig.stretch(link.rope))), 0.01);
        check.close("centre", rig.position(body), corner - DVec3::Y * corner.length(), 0.02);
    });
}

#[test]
fn a_box_that_tumbles_on_a_rope_gains_no_energy() {
    sweep([(100.0, 60), (10_000.0, 20), (10_000.0, 240)], |(mass, rate), check| {
        let (mut rig, corner) = (Rig::earth(rate), DVec3::new(1.0, 0.3, 0.5));
        let body =
            rig.add(weight(mass, DVec3::ZERO).shape(cuboid(corner)).angular_velocity(vector(corner * 3.0)));
        let link = rig.link(Target::World, line([corner + DVec3::Y * 4.0, corner], 16), body);
        let start = rig.energy();
        let samples = rig.watch(15.0, |rig| {
            let lug = rig.position(body) + rig.rotation(body) * corner;
            (rig.energy() - start, rig.stretch(link.rope), lug.distance(rig.point(link.rope, Place::End)))
        });
        check.at_most(
            "energy gained, as height",
            greatest(samples.iter().map(|sample| sample.0)) / (mass * G),
            0.02,
        );
        check.at_most("stretch", greatest(samples.iter().map(|sample| sample.1)), 0.01);
        check.at_most("gap at the lug", greatest(samples.iter().map(|sample| sample.2)), 0.01);
    });
}

#[test]
fn a_kinematic_hoist_lifts_a_load() {
    sweep(RATES, |rate, check| {
        let mut rig = Rig::earth(rate);
        let hoist = rig.add(tautline::BodyDef::kinematic());
        let load = rig.add(weight(10_000.0, [0.0, -6.0, 0.0]));
        let link = rig.link(hoist, line([[0.0; 3], [0.0, -6.0, 0.0]], 20), load);
        let forces = rig.watch(2.0, |rig| {
            let time = rig.tick() as f64 / rig.rate();
            rig.move_to(hoist, tautline::Vec3::Y * fixed(time * time)).unwrap();
            rig.force(link.end)
        });
        check.close("load", rig.position(load), rig.position(hoist) - DVec3::Y * 6.0, 0.03);
        check.near(
            "force at 2 m/s²",
            mean(forces[forces.len() / 2..].iter().copied()),
            1e4 * (G + 2.0),
            0.02,
        );
    });
}
