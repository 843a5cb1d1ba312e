//! A rope pulls but never pushes, and comes taut without rebound.

use glam::DVec3;
use tautline::{Place, Target, fx};

use crate::check::{greatest, least, sweep};
use crate::rig::{G, RATES, Rig, fixed, line, vector, weight};

#[test]
fn a_tow_rope_snatches_without_adding_energy() {
    // The masses of the tug and the barge, the tug's speed, the scene's scale and the tick rate.
    let tows = [
        (1_000.0, 100.0, 2.0, 1.0, 60),
        (1_000.0, 100.0, 2.0, 1.0, 20),
        (1e4, 1e4, 10.0, 1.0, 240),
        (1e7, 1e4, 5.0, 2.0, 60),
        (1e4, 1_000.0, 500.0, 100.0, 60),
    ];
    sweep(tows, |(heavy, light, speed, scale, rate), check| {
        let mut rig = Rig::space(rate);
        let drawn =
            [[0.0, 0.0, 0.0], [1.5, 2.0, 0.0], [3.0, 0.0, 0.0]].map(|point| DVec3::from(point) * scale);
        let tug = rig.add(weight(heavy, drawn[2]).velocity(vector(DVec3::X * speed)));
        let barge = rig.add(weight(light, drawn[0]));
        let link = rig.link(barge, line(drawn, 20).mass(fx!(0.1)), tug);
        let (momentum, energy) = (rig.momentum(), rig.energy());
        let samples = rig.watch(2.0, |rig| {
            let apart = rig.position(tug).distance(rig.position(barge));
            [
                rig.momentum().distance(momentum) / momentum.x,
                rig.energy() / energy,
                apart,
                rig.stretch(link.rope),
            ]
        });
        let worst = |index: usize| greatest(samples.iter().map(|sample| sample[index]));
        check.at_most("change of momentum", worst(0), 0.002);
        check.at_most("energy", worst(1), 1.005);
        check.near("greatest distance", worst(2), 5.0 * scale, 0.01);
        check.at_most("stretch", worst(3), 0.01);
        check.near("the barge's speed", rig.velocity(barge).x, speed * heavy / (heavy + light), 0.02);
    });
}

#[test]
fn a_dropped_load_is_caught_without_rebound() {
    // The load's mass, the drop, the segments and the tick rate. The rope is 10 m long.
    let drops: [(f64, f64, u32, u32); 6] = [
        (1e4, 2.0, 50, 60),
        (1e4, 8.0, 50, 60),
        (1e4, 5.0, 20, 20),
        (200.0, 5.0, 20, 240),
        (1e7, 2.0, 20, 60),
        (1e4, 0.1, 2, 60),
    ];
    sweep(drops, |(mass, drop, segments, rate), check| {
        let (mut rig, depth) = (Rig::earth(rate), 10.0 - drop);
        let elbow = [(25.0 - depth * depth / 4.0).sqrt(), -depth / 2.0, 0.0];
        let load = rig.add(weight(mass, [0.0, -depth, 0.0]));
        let link = rig.link(Target::World, line([[0.0; 3], elbow, [0.0, -depth, 0.0]], segments), load);
        let samples = rig.watch(3.0, |rig| (rig.position(load).length(), rig.stretch(link.rope)));
        let caught = ((2.0 * drop / G).sqrt() * rig.rate()) as usize + 2;
        check.near("reach", greatest(samples.iter().map(|sample| sample.0)), 10.0, 0.01);
        check.at_most("stretch", greatest(samples.iter().map(|sample| sample.1)), 0.01);
        check.at_most("rebound", 10.0 - least(samples[caught..].iter().map(|sample| sample.0)), 0.02 * drop);
        check.near("force at rest", rig.force(link.end), mass * G, 0.05);
    });
}

#[test]
fn a_load_thrown_straight_up_its_rope_flies_freely() {
    sweep(
        [(1e4, 50, 60), (1e4, 1, 60), (100.0, 20, 20), (100.0, 10, 240)],
        |(mass, segments, rate), check| {
            let mut rig = Rig::earth(rate);
            let (load, link) = rig.hang(mass, [0.0, -10.0, 0.0], segments);
            rig.run(0.5);
            let twin = rig.add(weight(mass, rig.position(load) + DVec3::X * 5.0));
            for body in [load, twin] {
                rig.set_velocity(body, vector([0.0, 8.0, 0.0])).unwrap();
            }
            let lags = rig.watch(1.5, |rig| (rig.position(load).y - rig.position(twin).y).abs());
            check.at_most("lag behind a free body", greatest(lags), 0.01 * 8.0 * 8.0 / (2.0 * G));
            check.at_most("stretch on landing", greatest(rig.watch(1.0, |rig| rig.stretch(link.rope))), 0.01);
            check.near("depth", -rig.position(load).y, 10.0, 0.005);
        },
    );
}

#[test]
fn slack_lets_a_load_fall_to_the_rest_length() {
    sweep([(1e4, -0.25, 60), (1e4, -1.0, 20), (100.0, -0.02, 240)], |(mass, tension, rate), check| {
        let (mut rig, end, rest) = (Rig::earth(rate), DVec3::NEG_Y * 4.0, 4.0 * (1.0 - tension));
        let load = rig.add(weight(mass, end));
        let link = rig.link(Target::World, line([DVec3::ZERO, end], 20).tension(fixed(tension)), load);
        check.near("rest length", rig[link.rope].rest_length().to_f64(), rest, 1e-8);
        rig.run(0.1);
        check.near("speed of the fall", -rig.velocity(load).y, G * 0.1, 0.01);
        check.near("reach", greatest(rig.watch(2.0, |rig| -rig.position(load).y)), rest, 0.01);
        check.near("depth", -rig.position(load).y, rest, 0.005);
    });
}

#[test]
fn a_slack_rope_at_rest_stays_at_rest() {
    sweep(RATES, |rate, check| {
        let (mut rig, ends) = (Rig::space(rate), [DVec3::ZERO, DVec3::new(3.0, 1.0, 2.0)]);
        let [a, b] = ends.map(|at| rig.add(weight(1.0, at)));
        let link = rig.link(a, line(ends, 20).tension(fx!(-0.5)), b);
        rig.run(2.0);
        check.close("the far body", rig.position(b), ends[1], 1e-6);
        check.at_most("energy", rig.energy(), 1e-9);
        check.at_most("force", rig.force(link.end), 1e-3);
    });
}

#[test]
fn tension_raises_a_load_without_flinging_it() {
    sweep([(1e4, 0.1, 60), (1e4, 0.5, 20), (10.0, 0.2, 240)], |(mass, tension, rate), check| {
        let (mut rig, end, rest) = (Rig::earth(rate), DVec3::NEG_Y * 10.0, 10.0 * (1.0 - tension));
        let load = rig.add(weight(mass, end));
        let link = rig.link(Target::World, line([DVec3::ZERO, end], 20).tension(fixed(tension)), load);
        check.near("least depth", least(rig.watch(4.0, |rig| -rig.position(load).y)), rest, 0.01);
        check.near("depth", -rig.position(load).y, rest, 0.005);
        check.near("force", rig.force(link.end), mass * G, 0.02);
    });
}

#[test]
fn tension_draws_free_bodies_together_and_leaves_them_still() {
    sweep([(1e4, 1e4, 60), (100.0, 1e4, 20), (10.0, 30.0, 240)], |(first, second, rate), check| {
        let (mut rig, ends) = (Rig::space(rate), [DVec3::ZERO, DVec3::X * 10.0]);
        let [a, b] = [rig.add(weight(first, ends[0])), rig.add(weight(second, ends[1]))];
        rig.link(a, line(ends, 20).mass(fx!(0.1)).tension(fx!(0.1)), b);
        rig.run(4.0);
        check.near("distance", rig.position(b).x - rig.position(a).x, 9.0, 0.01);
        check.near("the lighter one's share", rig.position(a).x, second / (first + second), 0.1);
        check.at_most("closing speed", rig.velocity(a).distance(rig.velocity(b)), 0.02);
    });
}

#[test]
fn a_rope_too_short_for_its_anchors_stays_straight_and_calm() {
    sweep([(0.01, 20, 60), (0.2, 50, 20), (0.9, 10, 240)], |(tension, segments, rate), check| {
        let (mut rig, end) = (Rig::earth(rate), DVec3::X * 10.0);
        let link = rig.link(
            Target::World,
            line([DVec3::ZERO, end], segments).tension(fixed(tension)),
            Target::World,
        );
        let sags =
            rig.watch(5.0, |rig| greatest(rig.points(link.rope).iter().map(|point| point.y.hypot(point.z))));
        check.at_most("sag", greatest(sags), 0.05);
        let speeds = rig[link.rope].velocities().iter().map(|velocity| velocity.length().to_f64());
        check.at_most("speed", greatest(speeds), 0.5);
        check.close("the end", rig.point(link.rope, Place::End), end, 1e-3);
        check.at_least("tension", rig.tension(link.rope, Place::At(fx!(0.5))), G);
    });
}

#[test]
fn a_thrown_load_keeps_its_rope_at_its_length() {
    // The load's mass and velocity, the segments and the tick rate.
    let throws = [
        (100.0, [0.0, 0.0, 40.0], 200, 60),
        (1e4, [0.0, -30.0, 0.0], 100, 30),
        (1.0, [-20.0, 0.0, 0.0], 100, 144),
        (100.0, [0.0, 0.0, 80.0], 50, 60),
        // Through its own rope, which is then a wire beyond the budget for whips.
        (100.0, [26.5, 30.0, 1.4], 200, 60),
    ];
    sweep(throws, |(mass, velocity, segments, rate), check| {
        let (mut rig, drawn) = (Rig::earth(rate), [[0.0; 3], [2.5, -1.0, 0.0], [0.0, -2.0, 0.0]]);
        let load = rig.add(weight(mass, drawn[2]).velocity(vector(velocity)));
        let link = rig.link(Target::World, line(drawn, segments), load);
        check.at_most("stretch", greatest(rig.watch(0.75, |rig| rig.stretch(link.rope))), 0.01);
    });
}

#[test]
fn a_snatch_that_is_over_within_a_tick_leaves_a_rope_at_its_length() {
    let dashes = [3.0, 5.0, 8.0].into_iter().flat_map(|speed| [0.02, 0.04, 0.06].map(|slack| (speed, slack)));
    sweep(dashes, |(speed, slack): (f64, f64), check| {
        let mut rig = Rig::earth(60);
        let [holder, runner] =
            [0.0, 3.3].map(|x| rig.add(weight(80.0, [x, 0.0, 0.0]).lock_translation([false, true, false])));
        let sag = ((1.65 + slack / 2.0).powi(2) - 1.65 * 1.65).sqrt();
        let link = rig.link(holder, line([[0.0; 3], [1.65, -sag, 0.0], [3.3, 0.0, 0.0]], 10), runner);
        rig.run(10.0 / 60.0);
        rig.set_velocity(runner, vector([speed, 0.0, 1.0])).unwrap();
        check.at_most("stretch", greatest(rig.watch(0.5, |rig| rig.stretch(link.rope))), 0.005);
    });
}
