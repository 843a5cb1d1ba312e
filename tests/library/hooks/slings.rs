//! Loads on hooks, against statics.

use glam::DVec3;
use tautline::{AnchoringPoint, HookState, Place, Target, fx};

use super::{Sling, eager, forces, origin, point, post, upright, wide_loops};
use crate::check::{greatest, sweep};
use crate::rig::{G, RATES, Rig, cuboid, leaning, line, vector, weight};

fn tilt(rig: &Rig, sling: &Sling) -> f64 {
    (rig.rotation(sling.load) * DVec3::Y).angle_between(DVec3::Y)
}

fn settle(rig: &mut Rig, sling: &Sling) {
    rig.retune_body(sling.load, |props| (props.linear_damping, props.angular_damping) = (fx!(4), fx!(4)))
        .unwrap();
    rig.run(8.0);
}

#[test]
fn a_load_on_two_three_or_four_legs_hangs_level_with_the_forces_of_statics() {
    let cases = [(2, 10.0, 60), (3, 1e3, 20), (4, 1e4, 60), (4, 10.0, 240), (3, 1e4, 144), (2, 1e4, 20)];
    sweep(cases, |(count, mass, rate), check| {
        let mut rig = Rig::earth(rate);
        let legs: Vec<_> = upright(count).into_iter().map(|[_, lug]| [DVec3::Y * 2.1, lug]).collect();
        let sling = Sling::new(&mut rig, mass, &legs, |def| def);
        rig.run(2.0);
        check.at_most("tilt", tilt(&rig, &sling), 1e-4);
        check.close("position", rig.position(sling.load), DVec3::ZERO, 1e-4);
        for force in forces(&rig, sling.hooks) {
            // A leg is 1.7 m long and 1.5 m high.
            check.near(
                "force",
                force,
                mass * G / count as f64 * 1.7 / 1.5,
                if mass < 100.0 { 0.01 } else { 1e-3 },
            );
        }
    });
}

#[test]
fn an_off_centre_load_tilts_until_its_centre_is_under_the_top() {
    sweep([100.0, 1e4], |mass, check| {
        let (mut rig, top) = (Rig::earth(60), DVec3::new(0.3, 2.1, 0.0));
        let lugs = [DVec3::new(-0.5, 0.6, 0.0), DVec3::new(1.1, 0.6, 0.0)];
        let sling = Sling::new(&mut rig, mass, &lugs.map(|lug| [top, lug]), |def| def);
        settle(&mut rig, &sling);
        check.near("tilt", tilt(&rig, &sling), top.angle_between(DVec3::Y), 2e-3);
        // The sine rule, in the load's own frame.
        let [a, b] = lugs.map(|lug| (top - lug).angle_between(top));
        for (force, opposite) in forces(&rig, sling.hooks).into_iter().zip([b, a]) {
            check.near("force", force, mass * G * opposite.sin() / (a + b).sin(), 3e-3);
        }
    });
}

#[test]
fn when_one_leg_breaks_the_others_take_the_load() {
    let lugs = [[0.8, 0.0], [-0.4, 0.6], [-0.4, -0.6], [0.0, 0.8]].map(|[x, z]| DVec3::new(x, 0.6, z));
    sweep([20, 60], |rate, check| {
        let mut rig = Rig::earth(rate);
        let sling = Sling::new(&mut rig, 1e4, &lugs.map(|lug| [lug + DVec3::Y * 3.0, lug]), |def| def);
        rig.run(0.5);
        check.at_least("the fourth leg's force", forces(&rig, sling.hooks)[3], 1e4);
        rig.break_hook(sling.hooks, 3).unwrap();
        rig.run(1.0);
        let found = forces(&rig, sling.hooks);
        found[..3].iter().for_each(|&force| check.near("force", force, 1e4 * G / 3.0, 2e-3));
        check.at_most("the broken leg's force", found[3], 0.0);
        check.at_most("tilt", tilt(&rig, &sling), 1e-4);
        check.that(rig[sling.hooks].state() == HookState::Hooked, "it is still hooked");
    });
}

#[test]
fn ten_tonnes_swing_on_a_hook_as_on_an_attachment() {
    sweep(RATES, |rate, check| {
        let end = leaning(10.0, 40.0);
        let (mut tied, mut rig) = (Rig::earth(rate), Rig::earth(rate));
        let (twin, link) = tied.hang(1e4, end, 20);
        let (load, rope) = (rig.add(weight(1e4, end)), rig.lay(line([DVec3::ZERO, end], 20)));
        rig.tie(rope, Place::Start, Target::World);
        rig.loops(wide_loops([origin(load)]));
        let hooks = rig.hooks(eager([AnchoringPoint::on_rope(rope, Place::End)]));
        tied.run(5.0);
        check.at_most("stretch", greatest(rig.watch(5.0, |rig| rig.stretch(rope))), 1e-4);
        check.close("position", rig.position(load), tied.position(twin), 1e-4);
        check.near("force", forces(&rig, hooks)[0], tied.force(link.end), 1e-4);
    });
}

#[test]
fn a_light_block_carries_ten_tonnes_wherever_the_hook_and_the_loop_sit() {
    let cases = ["block to load", "block to strop", "tied end to load"];
    sweep(cases.into_iter().flat_map(|case| [(case, 20), (case, 60)]), |(case, rate), check| {
        let (mut rig, ring) = (Rig::earth(rate), DVec3::Y * 1.5);
        let load = rig.add(weight(1e4, DVec3::ZERO).shape(cuboid([1.0, 0.5, 1.0])));
        let block = rig.add(weight(10.0, ring));
        let hoist = rig.link(Target::World, line([DVec3::Y * 6.0, ring], 10), block);
        let (hook, eye) = match case {
            "block to load" => (origin(block), point(load, ring)),
            "tied end to load" => (AnchoringPoint::on_rope(hoist.rope, Place::End), point(load, ring)),
            _ => {
                let strop = rig.lay(line([ring, DVec3::Y * 0.6], 4).mass(fx!(0.1)));
                rig.tie(strop, Place::End, load);
                (origin(block), AnchoringPoint::on_rope(strop, Place::Start))
            }
        };
        rig.loops(wide_loops([eye]));
        let hooks = rig.hooks(eager([hook]));
        rig.run(1.0);
        check.at_most("speed", greatest(rig.watch(1.0, |rig| rig.velocity(load).length())), 1e-4);
        check.close("position", rig.position(load), DVec3::ZERO, 2e-4);
        check.close("force", rig[hooks].pairs()[0].force_vector().into(), -DVec3::Y * 1e4 * G, 10.0);
    });
}

#[test]
fn a_rope_hooked_to_a_fixed_ring_reports_its_load() {
    let mut rig = Rig::earth(60);
    let (ring, load) = (rig.add(post(DVec3::ZERO)), rig.add(weight(500.0, -DVec3::Y)));
    let rope = rig.lay(line([DVec3::ZERO, -DVec3::Y], 5));
    rig.tie(rope, Place::End, load);
    rig.loops(wide_loops([origin(ring)]));
    let hooks = rig.hooks(eager([AnchoringPoint::on_rope(rope, Place::Start)]));
    rig.run(1.0);
    assert!((forces(&rig, hooks)[0] - 501.0 * G).abs() < 0.1, "{:?}", forces(&rig, hooks));
}

#[test]
fn a_hung_load_sleeps_with_its_forces_and_follows_its_crane_again() {
    let mut rig = Rig::earth(60);
    rig.retune(|settings| settings.sleep = true).unwrap();
    let sling = Sling::new(&mut rig, 1e3, &upright(4), |def| def);
    rig.run(2.0);
    assert!(rig[sling.load].is_asleep());
    assert!((forces(&rig, sling.hooks).iter().sum::<f64>() - 1e3 * G).abs() < 1.0);
    rig.set_velocity(sling.crane, vector(DVec3::Y)).unwrap();
    rig.run(1.0);
    assert!((rig.position(sling.load).y - 1.0).abs() < 1e-3);
}
