//! Islands of many bodies, which keep their rows for longer and mend their lanes.

use glam::DVec3;
use tautline::{BodyId, Snapshot, World};

use crate::check::{greatest, least, sweep};
use crate::rig::{G, RATES, Rig, fixed, vector, weight};
use crate::shapes::{ball, cube, floor, pyramid};

/// A ball on its way through a wall of 55 boxes.
fn crash(rate: u32, friction: f64) -> (Rig, Vec<BodyId>) {
    let mut rig = Rig::earth(rate);
    rig.add(floor().friction(fixed(friction)));
    let boxes = pyramid(&mut rig, 10, 20.0);
    let start = rig.position(boxes[boxes.len() - 1]).with_y(2.2) - DVec3::Z * 4.0;
    rig.add(weight(2_000.0, start).shape(ball(1.2)).velocity(vector([1.0, 0.0, 12.0])));
    (rig, boxes)
}

#[test]
fn a_crash_keeps_its_momentum_on_ice_and_gains_no_energy() {
    sweep(RATES, |rate, check| {
        let (mut rig, boxes) = crash(rate, 0.0);
        let (energy, momentum) = (rig.energy(), rig.momentum().with_y(0.0));
        let run = rig.watch(2.0, |rig| [rig.energy(), least(boxes.iter().map(|&id| rig.position(id).y))]);
        check.at_most("energy", greatest(run.iter().map(|at| at[0])) / energy, 1.001);
        check.at_least("height of a box", least(run.iter().map(|at| at[1])), 0.45);
        check.close("momentum", rig.momentum().with_y(0.0), momentum, 1e-4 * momentum.length());
    });
}

#[test]
fn a_crash_has_the_same_future_from_any_tick_s_bytes() {
    let (mut rig, _) = crash(60, 0.5);
    for _ in 0..60 {
        let mut copy = World::from(Snapshot::from_bytes(&rig.snapshot().to_bytes()).unwrap());
        rig.step();
        copy.step();
        assert_eq!(copy.hash(), rig.hash(), "at tick {}", rig.tick());
    }
}

#[test]
fn a_sliding_row_of_boxes_stops_where_friction_says() {
    sweep(RATES, |rate, check| {
        let mut rig = Rig::earth(rate);
        rig.add(floor());
        let thrown =
            |at: i32| cube(10.0, [1.01 * f64::from(at - 20), 0.5, 0.0]).velocity(vector([0.0, 0.0, 5.0]));
        let boxes = Vec::from_iter((0..40).map(|at| rig.add(thrown(at))));
        rig.run(1.5);
        boxes.iter().for_each(|&id| check.near("way", rig.position(id).z, 25.0 / G, 0.02));
    });
}

#[test]
fn a_wall_that_rings_sleeps_within_a_second_and_a_box_that_creeps_does_not() {
    let mut rig = Rig::earth(60);
    rig.retune(|settings| settings.sleep = true).unwrap();
    rig.add(floor());
    let boxes = pyramid(&mut rig, 20, 20.0);
    let creeping = cube(10.0, [0.0, 0.5, 9.0]).friction(fixed(0.0)).velocity(vector([0.012, 0.0, 0.0]));
    let creeping = rig.add(creeping);
    rig.run(1.0);
    assert!(boxes.iter().all(|&id| rig[id].is_asleep()));
    rig.run(2.0);
    assert!(!rig[creeping].is_asleep());
}
