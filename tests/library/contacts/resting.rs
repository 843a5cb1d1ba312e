//! Loads that rest, stack and are lifted off.

use glam::{DQuat, DVec3};
use tautline::{BodyDef, BodyId, Place, Vec3};

use super::{MASSES, at_each_rate};
use crate::check::{greatest, mean, sweep};
use crate::rig::{G, Rig, cuboid, line, turn, vector, weight};
use crate::shapes::{FLOORS, SOLIDS, cube, floor, floor_of, pyramid, solid};

/// The sum of the normal forces on a body.
fn support(rig: &Rig, body: BodyId) -> f64 {
    rig.contacts()
        .filter(|contact| contact.bodies().contains(&body))
        .map(|contact| contact.force().to_f64())
        .sum()
}

/// Runs, and gives the farthest that any body gets from its start, and the greatest speed at the end.
fn drift_and_speed(rig: &mut Rig, seconds: f64) -> (f64, f64) {
    let starts: Vec<_> = rig.bodies().map(|(id, _)| (id, rig.position(id))).collect();
    let drifts = rig
        .watch(seconds, |rig| greatest(starts.iter().map(|&(id, start)| rig.position(id).distance(start))));
    (greatest(drifts), greatest(starts.iter().map(|&(id, _)| rig.velocity(id).length())))
}

#[test]
fn a_pyramid_stands_at_any_mass_and_rate() {
    sweep(at_each_rate(MASSES), |(mass, rate), check| {
        let mut rig = Rig::earth(rate);
        rig.add(floor());
        pyramid(&mut rig, 5, mass);
        let (drift, speed) = drift_and_speed(&mut rig, 3.0);
        check.at_most("drift", drift, 0.02);
        check.at_most("speed", speed, 0.002);
    });
}

#[test]
fn a_pyramid_of_210_boxes_stands_for_a_minute_without_sleep() {
    sweep([20], |base, check| {
        let mut rig = Rig::earth(60);
        let ground = rig.add(floor());
        pyramid(&mut rig, base, 1.0);
        let (drift, speed) = drift_and_speed(&mut rig, 60.0);
        check.at_most("drift", drift, 0.05);
        check.at_most("speed", speed, 0.002);
        check.near("the floor's force", support(&rig, ground), 210.0 * G, 0.01);
    });
}

#[test]
fn a_tower_of_ten_boxes_stands() {
    sweep(at_each_rate([10]), |(count, rate), check| {
        let mut rig = Rig::earth(rate);
        rig.add(floor());
        for level in 0..count {
            rig.add(cube(
                20.0,
                [0.02 * f64::from(level % 2), f64::from(level) + 0.5, 0.01 * f64::from(level % 3)],
            ));
        }
        let (drift, speed) = drift_and_speed(&mut rig, 8.0);
        check.at_most("drift", drift, 0.05);
        check.at_most("speed", speed, 0.01);
    });
}

#[test]
fn a_light_box_bears_a_heavy_one() {
    sweep(
        at_each_rate([(1.0, 100.0), (1.0, 1_000.0), (100.0, 100.0), (10.0, 1_000.0)]),
        |((mass, ratio), rate), check| {
            let mut rig = Rig::earth(rate);
            let ground = rig.add(floor());
            rig.add(cube(mass, [0.0, 0.5, 0.0]));
            rig.add(cube(mass * ratio, [0.05, 1.5, 0.0]));
            let (drift, speed) = drift_and_speed(&mut rig, 5.0);
            check.at_most("drift", drift, 0.05);
            check.at_most("speed", speed, 0.01);
            check.near("the floor's force", support(&rig, ground), mass * (1.0 + ratio) * G, 0.02);
        },
    );
}

#[test]
fn a_contact_reports_the_weight_above_it() {
    sweep(at_each_rate([0.001, 50.0, 3e6]), |(mass, rate), check| {
        let mut rig = Rig::earth(rate);
        let ground = rig.add(floor());
        let [low, high] =
            [(1.0, 0.5), (2.0, 1.5)].map(|(share, y)| rig.add(cube(mass * share, [3.0, y, 4.0])));
        rig.run(2.0);
        check.that(rig.contacts().count() == 2, "there are two contacts");
        for (pair, height, carried) in [([ground, low], 0.0, 3.0), ([low, high], 1.0, 2.0)] {
            let contact = rig.contacts().find(|contact| contact.bodies() == pair).expect("no contact");
            check.near("force", contact.force().to_f64(), carried * mass * G, 0.01);
            check.close("normal", contact.normal().into(), DVec3::Y, 1e-3);
            check.close("point", contact.point().into(), [3.0, height, 4.0], 0.02);
        }
    });
}

#[test]
fn every_solid_comes_to_rest_on_every_floor() {
    sweep(SOLIDS.into_iter().flat_map(|kind| FLOORS.map(|level| (kind, level))), |(kind, level), check| {
        let mut rig = Rig::earth(60);
        rig.add(floor_of(level));
        let def =
            weight(30.0, [0.1, 0.8, 0.15]).shape(solid(kind)).rotation(turn(DQuat::from_rotation_y(0.4)));
        let body = rig.add(def);
        rig.run(2.0);
        check.at_most("error in height", (rig.position(body).y - 0.5).abs(), 0.005);
        check.close("position", rig.position(body), [0.1, 0.5, 0.15], 0.02);
        check.at_most("speed", rig.velocity(body).length() + rig.spin(body).length(), 0.002);
        check.near("force", support(&rig, body), 30.0 * G, 0.01);
    });
}

#[test]
fn a_box_tips_only_when_its_centre_is_past_the_edge() {
    sweep(at_each_rate([-0.05, 0.05]), |(overhang, rate), check| {
        let mut rig = Rig::earth(rate);
        rig.add(floor());
        let body = rig.add(cube(10.0, [50.0 + overhang, 0.5, 0.0]));
        rig.run(3.0);
        let drop = 0.5 - rig.position(body).y;
        if overhang > 0.0 { check.at_least("drop", drop, 2.0) } else { check.at_most("drop", drop, 0.005) }
    });
}

#[test]
fn a_load_that_is_both_held_and_resting_is_still_and_lifts_off() {
    sweep(at_each_rate([10.0, 10_000.0]), |(mass, rate), check| {
        let mut rig = Rig::earth(rate);
        rig.add(floor());
        // The rope holds one end of a beam up, and its other end rests on the floor.
        let tilt = DQuat::from_rotation_z(0.3);
        let center = DVec3::Y * -(tilt * DVec3::new(-2.0, -0.1, 0.0)).y;
        let lug = center + tilt * DVec3::new(2.0, 0.1, 0.0);
        let beam = rig.add(weight(mass, center).shape(cuboid([2.0, 0.1, 0.5])).rotation(turn(tilt)));
        let hook = rig.add(BodyDef::kinematic().position(vector(lug + DVec3::Y * 5.0)));
        let rope = rig.link(hook, line([lug + DVec3::Y * 5.0, lug], 10), beam).rope;
        rig.run(2.0);
        let speeds = rig.watch(1.0, |rig| rig.velocity(beam).length() + rig.spin(beam).length());
        check.at_most("speed", greatest(speeds), 0.002);
        check.close("position", rig.position(beam), center, 0.005);
        check.near("the floor's share", support(&rig, beam), mass * G / 2.0, 0.02);
        check.near("the rope's share", rig.tension(rope, Place::End), mass * G / 2.0, 0.02);

        rig.set_velocity(hook, vector([0.0, 0.5, 0.0])).unwrap();
        rig.run(7.0);
        let tensions = rig.watch(3.0, |rig| rig.tension(rope, Place::End));
        check.that(rig.contacts().count() == 0, "it has left the floor");
        check.near("the whole weight", mean(tensions), mass * G, 0.02);
        check.at_most("stretch", rig.stretch(rope), 0.01);
    });
}

#[test]
fn bodies_that_spawn_overlapping_ease_apart() {
    sweep(
        at_each_rate(SOLIDS.into_iter().flat_map(|kind| [(kind, 0.0), (kind, 0.3)])),
        |((kind, offset), rate), check| {
            let mut rig = Rig::space(rate);
            let [a, b] = [0.0, offset].map(|x| rig.add(weight(10.0, [x, 0.0, 0.0]).shape(solid(kind))));
            let speeds = rig.watch(3.0, |rig| rig.velocity(a).length().max(rig.velocity(b).length()));
            check.at_most("speed", greatest(speeds), 3.0);
            check.at_most("overlap", -rig.separation(a, b).unwrap().distance.to_f64(), 0.01);
            check.close("momentum", rig.momentum(), DVec3::ZERO, 1e-4);
        },
    );
}

#[test]
fn a_box_that_spawns_in_the_floor_comes_up_without_a_leap() {
    sweep(at_each_rate(FLOORS), |(level, rate), check| {
        let mut rig = Rig::earth(rate);
        rig.add(floor_of(level));
        let body = rig.add(cube(10.0, [3.0, 0.1, 0.0]));
        check.at_most("leap", greatest(rig.watch(2.0, |rig| rig.position(body).y)) - 0.5, 0.05);
        check.close("position", rig.position(body), [3.0, 0.5, 0.0], 0.02);
    });
}

#[test]
fn a_tumbling_heap_has_the_same_bits_1000_km_out() {
    for level in ["box", "mesh", "height field"] {
        let [near, far] = [Vec3::ZERO, vector([1e6, -1e6, 1e6])].map(|origin| {
            let mut rig = Rig::earth(60);
            rig.add(floor_of(level));
            for (kind, index) in SOLIDS.into_iter().zip(0..) {
                let height = f64::from(index);
                rig.add(
                    weight(5.0, [0.1 * height, 0.6 + 1.2 * height, 0.0])
                        .shape(solid(kind))
                        .angular_velocity(Vec3::X),
                );
            }
            for (id, position) in rig.bodies().map(|(id, body)| (id, body.position())).collect::<Vec<_>>() {
                rig.set_pose(id, position + origin).unwrap();
            }
            rig.watch(3.0, |rig| {
                let bodies = rig
                    .bodies()
                    .map(|(_, body)| (body.position() - origin, body.rotation(), body.velocity()));
                let contacts = rig.contacts().map(|contact| (contact.point() - origin, contact.force()));
                (bodies.collect::<Vec<_>>(), contacts.collect::<Vec<_>>())
            })
        });
        assert!(near.iter().any(|(_, contacts)| contacts.len() >= 5), "too little touches on the {level}");
        assert_eq!(
            near.iter().zip(&far).position(|(a, b)| a != b),
            None,
            "the first tick that differs on the {level}"
        );
    }
}
