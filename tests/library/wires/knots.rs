//! Ropes that press on ropes under load.

use std::f64::consts::TAU;

use glam::DVec3;
use tautline::scene::Scene;
use tautline::{BodyId, Place, Snapshot, Target, World};

use super::{RADIUS, least_gap};
use crate::check::{greatest, mean, sweep};
use crate::rig::{G, Link, Rig, cuboid, fixed, line, vector, weight};

/// A load that falls at a speed, on a rope with a loose overhand knot.
pub(super) fn overhand(mass: f64, speed: f64, segments: u32) -> (Rig, BodyId, Link) {
    let trefoil = (0..=60).map(|at| 2.5 - f64::from(at) / 12.0).map(|turn: f64| {
        let (x, y) = (turn.cos() - 2.0 * (2.0 * turn).cos() + 3.2, -turn.sin() - 2.0 * (2.0 * turn).sin());
        DVec3::new(x, y, -(3.0 * turn).sin()) * 0.04
    });
    let [top, above, below, bottom] = [0.5, 0.25, -0.25, -2.0].map(|height| DVec3::Y * height);
    let mut rig = Rig::earth(60);
    let load =
        rig.add(weight(mass, bottom).velocity(vector(DVec3::NEG_Y * speed)).linear_damping(fixed(2.0)));
    let points = [top, above].into_iter().chain(trefoil).chain([below, bottom]);
    let link = rig.link(Target::World, line(points, segments), load);
    (rig, load, link)
}

#[test]
fn an_overhand_knot_draws_tight_and_keeps_its_thickness() {
    sweep(
        [(1.0, 0.0, 60), (100.0, 0.0, 20), (100.0, 0.0, 2), (100.0, 6.0, 100), (10_000.0, 3.0, 40)],
        |(mass, speed, segments), check| {
            let (mut rig, load, link) = overhand(mass, speed, segments);
            let run = rig.watch(3.0, |rig| [rig.worst_stretch(), rig.force(link.end)]);
            // The tightest overhand knot takes up 10.1 diameters (Pierański, Przybył and Stasiak, 2001).
            let kept = rig.length(link.rope) - rig.position(load).distance(DVec3::Y * 0.5);
            check.near("the rope in the knot", kept, 10.1 * 2.0 * RADIUS, 0.1);
            check.at_least("the least gap in diameters", least_gap(&rig, link.rope), 0.9);
            check.near("the pull", mean(run[150..].iter().map(|at| at[1])), mass * G, 0.02);
            check.at_most("stretch", greatest(run.iter().map(|at| at[0])), 0.01);
        },
    );
}

#[test]
fn a_knot_has_the_same_future_from_any_tick_s_bytes() {
    let (mut rig, _, link) = overhand(100.0, 2.0, 30);
    for _ in 0..45 {
        let mut copy = World::from(Snapshot::from_bytes(&rig.snapshot().to_bytes()).unwrap());
        rig.step();
        copy.step();
        assert_eq!(copy.hash(), rig.hash(), "at tick {}", rig.tick());
    }
    assert!(rig.added_vertices(link.rope) > 10);
}

#[test]
fn a_clove_hitch_holds_on_a_rough_bar_and_slips_on_a_smooth_one() {
    sweep([1.0, 100.0, 10_000.0], |mass, check| {
        let mut rig = Rig::earth(60);
        *rig = Scene::parse(include_str!("../../../replays/hitches.toml")).unwrap().world();
        let loads = ["held", "dropped"].map(|name| rig.find_body(name).unwrap());
        loads.into_iter().for_each(|load| rig.retune_body(load, |props| props.mass = fixed(mass)).unwrap());
        let start = loads.map(|load| rig.position(load).y);
        rig.run(4.0);
        let dropped = start[1] - rig.position(loads[1]).y;
        // It takes up its slack for some seconds more.
        rig.remove_body(loads[1]).unwrap();
        rig.run(8.0);
        let settled = rig.position(loads[0]).y;
        rig.run(3.0);
        check.at_most("the drop on the rough bar", start[0] - settled, 0.25);
        check.at_most("its creep", settled - rig.position(loads[0]).y, 0.001);
        check.at_least("the drop on the smooth bar", dropped, 1.0);
    });
}

#[test]
fn twisted_strands_keep_their_turns() {
    sweep([(100.0, 2.0), (10_000.0, 5.0)], |(mass, turns): (f64, f64), check| {
        let mut rig = Rig::earth(60);
        let load = weight(mass, [0.0, -2.5, 0.0]).shape(cuboid([0.5; 3])).lock_rotation([true; 3]);
        let load = rig.add(load.linear_damping(fixed(2.0)));
        let strands = [0.022, -0.022].map(|radius| {
            let point = |at: u32| {
                let (sin, cos) = (TAU * turns * f64::from(at) / 100.0).sin_cos();
                [radius * cos, -0.02 * f64::from(at), radius * sin]
            };
            rig.link(Target::World, line((0..=100).map(point), 20), load).rope
        });
        rig.run(1.5);
        let apart = |at: u32| {
            let [a, b] = strands
                .map(|rope| rig.point(rope, Place::At(fixed(rig.length(rope) * f64::from(at) / 200.01))));
            glam::DVec2::new(a.x - b.x, a.z - b.z)
        };
        check.near(
            "turns",
            (0..200).map(|at| apart(at).angle_to(apart(at + 1))).sum::<f64>() / TAU,
            turns,
            0.02,
        );
        check.at_most("stretch", rig.worst_stretch(), 0.005);
    });
}

#[test]
fn one_rope_bears_any_number_of_slings() {
    sweep([20], |count: u32, check| {
        let (mut rig, half) = (Rig::earth(60), 0.15 * f64::from(count + 1));
        let place = |at: u32| {
            let x = 0.3 * f64::from(at) - half;
            DVec3::new(x, 0.1 * (x * x - half * half) / half, 0.0)
        };
        let main = rig.link(Target::World, line((0..count + 2).map(place), 2 * count + 2), Target::World);
        for top in (1..=count).map(place) {
            let load = rig.add(weight(50.0, top - DVec3::Y).linear_damping(fixed(3.0)));
            let drawn = [[-1.0, -0.2], [0.04, -0.05], [0.04, 0.05], [-1.0, 0.2]]
                .map(|[y, z]| top + DVec3::new(0.0, y, z));
            rig.link(load, line(drawn, 7), load);
        }
        let lifts =
            rig.watch(2.5, |rig| [main.start, main.end].map(|end| rig[end].force_vector().y.to_f64().abs()));
        check.near(
            "what the ends bear",
            mean(lifts[120..].iter().map(|[a, b]| a + b)),
            f64::from(51 * count + 1) * G,
            0.02,
        );
    });
}
