//! Ropes at rest: their shape, their tension, and how they get there.

use glam::DVec3;
use tautline::{Place, Target, fx};

use super::theory::catenary;
use crate::check::{greatest, least, sweep};
use crate::rig::{G, RATES, Rig, fixed, line, vector, weight};

#[test]
fn the_tension_at_any_place_is_the_weight_below_it() {
    // The load's mass, the rope's mass, length and segments, and the tick rate.
    let hangs = [
        (100.0, 20.0, 5.0, 20, 60),
        (100.0, 20.0, 5.0, 20, 20),
        (10_000.0, 1.0, 10.0, 50, 240),
        (1.0, 100.0, 10.0, 40, 60),
        (0.001, 0.001, 1.0, 10, 60),
        (1e7, 1.0, 10.0, 20, 60),
        (1e7, 1e7, 10.0, 20, 60),
        (50.0, 1_000.0, 1_000.0, 1_000, 60),
    ];
    sweep(hangs, |(mass, rope_mass, length, segments, rate), check| {
        let (mut rig, end) = (Rig::earth(rate), DVec3::NEG_Y * length);
        let load = rig.add(weight(mass, end).linear_damping(fx!(2)));
        let link = rig.link(Target::World, line([DVec3::ZERO, end], segments).mass(fixed(rope_mass)), load);
        rig.run(3.0);
        let weight_below = |share: f64| (mass + rope_mass * (1.0 - share)) * G;
        let [top, bottom] = rig[link.rope].tension();
        check.near("tension at the start", top.to_f64(), weight_below(0.0), 0.02);
        check.near("tension at the end", bottom.to_f64(), weight_below(1.0), 0.02);
        for segment in [0, segments / 4, segments / 2, segments - 1] {
            let share = (f64::from(segment) + 0.5) / f64::from(segments);
            let found = rig.tension(link.rope, Place::At(fixed(share * length)));
            check.near(&format!("tension in segment {segment}"), found, weight_below(share), 0.02);
        }
        check.near("lift at the top", rig[link.start].force_vector().y.to_f64(), weight_below(0.0), 0.02);
        check.near("lift at the load", rig[link.end].force_vector().y.to_f64(), -weight_below(1.0), 0.02);
        check.near("depth", -rig.position(load).y, length, 0.005);
        check.at_most("stretch", rig.stretch(link.rope), 0.01);
    });
}

#[test]
fn a_rope_between_level_ends_hangs_as_a_catenary() {
    // The span, the rope's length, segments and mass, and the tick rate.
    let ropes: [(f64, f64, u32, f64, u32); 5] = [
        (10.0, 12.0, 48, 6.0, 60),
        (10.0, 12.0, 48, 6.0, 20),
        (4.0, 10.0, 60, 0.01, 240),
        (20.0, 20.5, 40, 2_000.0, 60),
        (50.0, 55.0, 200, 30.0, 60),
    ];
    sweep(ropes, |(span, length, segments, mass, rate), check| {
        let dip = (length * length - span * span).sqrt() / 2.0;
        let drawn = line([[0.0, 0.0, 0.0], [span / 2.0, -dip, 0.0], [span, 0.0, 0.0]], segments);
        let mut rig = Rig::earth(rate);
        let link = rig.link(Target::World, drawn.mass(fixed(mass)).damping(fx!(2)), Target::World);
        rig.run(15.0);
        let (sag, pull) = catenary(span, length);
        check.near("sag", -least(rig.points(link.rope).iter().map(|point| point.y)), sag, 0.01);
        for end in [link.start, link.end] {
            check.near("force at an end", rig.force(end), pull * mass / length * G, 0.03);
        }
        let lowest = rig.tension(link.rope, Place::Point(1));
        check.near("tension at the lowest point", lowest, (pull - sag) * mass / length * G, 0.03);
    });
}

#[test]
fn a_level_rope_under_load_sags_only_as_its_weight_demands() {
    let pulls = [(1e5, 50, 60), (1e5, 20, 20), (1e4, 200, 60), (1e3, 50, 240), (100.0, 20, 60)];
    sweep(pulls, |(pull, segments, rate), check| {
        let (mut rig, end) = (Rig::earth(rate), DVec3::X * 10.0);
        let sledge = weight(pull / G, end).lock_translation([false, true, true]).linear_damping(fx!(2));
        let sledge = rig.add(sledge);
        let link = rig.link(Target::World, line([DVec3::ZERO, end], segments).damping(fx!(3)), sledge);
        rig.watch(5.0, |rig| rig.apply_force(sledge, vector(DVec3::X * pull)).unwrap());
        let sag = greatest(rig.points(link.rope).iter().map(|point| point.y.abs()));
        let wanted = G * 10.0 / (8.0 * pull);
        check.at_most("error of the sag, in metres", (sag - wanted).abs(), 0.01);
        check.near("tension", rig.tension(link.rope, Place::At(fx!(5))), pull, 0.02);
    });
}

#[test]
fn a_free_rope_falls_as_one_and_damping_slows_it() {
    sweep(RATES.into_iter().flat_map(|rate| [(rate, 0.0), (rate, 1.5)]), |(rate, damping), check| {
        let mut rig = Rig::earth(rate);
        let drawn = line([[0.0, 0.0, 0.0], [1.0, 2.0, 0.0], [3.0, 2.0, 1.0]], 16);
        let rope = rig.lay(drawn.damping(fixed(damping)).velocity(vector([4.0, 0.0, 0.0])));
        let before = rig.points(rope);
        rig.run(1.0);
        let left = f64::exp(-damping);
        let fall = if damping == 0.0 { G } else { G * (1.0 - left) / damping };
        check.near("speed across", rig.momentum().x, 4.0 * left, 0.01);
        check.near("speed down", -rig.momentum().y, fall, 0.01);
        let moves: Vec<_> = rig.points(rope).iter().zip(before).map(|(now, before)| now - before).collect();
        check.at_most("change of shape", greatest(moves.iter().map(|shift| shift.distance(moves[0]))), 1e-4);
        check.at_most("tension", rig.tension(rope, Place::Point(1)), 1e-3);
    });
}

#[test]
fn a_rope_dropped_from_level_gains_no_energy() {
    sweep(
        [(20, 0.0, 60), (100, 0.0, 60), (30, 0.0, 20), (30, 0.1, 240), (32, 10.0, 60)],
        |(segments, load, rate), check| {
            let (mut rig, end) = (Rig::earth(rate), DVec3::X * 5.0);
            let rope = rig.lay(line([DVec3::ZERO, end], segments));
            rig.tie(rope, Place::Start, Target::World);
            if load > 0.0 {
                let load = rig.add(weight(load, end));
                rig.tie(rope, Place::End, load);
            }
            let released = (load + 0.5) * G * 5.0;
            let samples = rig
                .watch(10.0, |rig| (rig.energy() / released, rig.stretch(rope), rig.point(rope, Place::End)));
            check.at_most("energy gained", greatest(samples.iter().map(|sample| sample.0)), 0.01);
            check.at_most("stretch", greatest(samples.iter().map(|sample| sample.1)), 0.01);
            check.at_most("far side of the swing", least(samples.iter().map(|sample| sample.2.x)), -3.0);
        },
    );
}

#[test]
fn a_retuned_rope_and_load_weigh_what_they_now_are() {
    sweep(RATES, |rate, check| {
        let mut rig = Rig::earth(rate);
        let (load, link) = rig.hang(10_000.0, [0.0, -5.0, 0.0], 20);
        rig.run(1.0);
        rig.retune_body(load, |props| props.mass = fx!(10)).unwrap();
        rig.retune_rope(link.rope, |props| props.mass = fx!(30)).unwrap();
        check.at_most("jump", greatest(rig.watch(1.0, |rig| rig.position(load).y + 5.0)), 0.01);
        check.near("force at the top", rig.force(link.start), 40.0 * G, 0.02);
    });
}
