//! Actors that are drawn over seams, from under loads and round bars.

use std::f64::consts::PI;

use glam::{DQuat, DVec3};
use tautline::{ActorDef, AttachmentId, BodyDef, BodyId, Shape, fx};

use super::floor;
use crate::check::{greatest, mean, sweep};
use crate::rig::{G, Rig, cuboid, fixed, slab, turn, vector, weight};

const RADIUS: f64 = 0.01;

/// A floor of flush bodies.
fn tile(rig: &mut Rig) {
    (-4..8).for_each(|at| _ = rig.add(slab([0.7 * f64::from(at), -0.5, 0.0], [0.35, 0.5, 2.0])));
}

/// A hand holds one end of a cloth or a rod of 2 kg, which lies along x behind it.
fn trail(rig: &mut Rig, kind: &str) -> (BodyId, AttachmentId) {
    let (start, back) = (DVec3::Y * RADIUS, DVec3::X * -2.4);
    let (def, held) = match kind {
        "rod" => (ActorDef::rod([start, start + back].map(vector), 16), 1),
        _ => (ActorDef::cloth_grid(vector(start - DVec3::Z * 0.5), [DVec3::Z, back].map(vector), [6, 13]), 6),
    };
    let hand = rig.add(BodyDef::kinematic().position(vector(start)));
    let actor = rig.cast(def.mass(fx!(2)).radius(fixed(RADIUS)));
    (hand, rig.hold(actor, 0..held, hand))
}

/// The hand's pull in each tick, once it moves steadily.
fn pulls(rig: &mut Rig, (hand, hold): (BodyId, AttachmentId), velocity: DVec3) -> Vec<f64> {
    rig.run(0.5);
    rig.set_velocity(hand, vector(velocity)).unwrap();
    rig.run(0.4);
    rig.watch(1.0, |rig| rig.force(hold))
}

#[test]
fn a_cloth_or_a_rod_is_trailed_over_flush_tiles_with_its_friction_alone() {
    sweep([("cloth", 1.0), ("cloth", 3.0), ("rod", 1.0), ("rod", 3.0)], |(kind, speed), check| {
        let mut rig = Rig::earth(60);
        tile(&mut rig);
        let held = trail(&mut rig, kind);
        let pulls = pulls(&mut rig, held, DVec3::X * speed);
        check.near("the mean pull", mean(pulls.clone()), 0.5 * 2.0 * G, 0.1);
        check.at_most("the greatest pull", greatest(pulls), 2.0 * G);
    });
}

#[test]
fn a_soft_body_slides_over_flush_tiles_as_far_as_its_friction_lets_it() {
    sweep([3.0, 4.5, 6.0], |speed: f64, check| {
        let mut rig = Rig::earth(60);
        tile(&mut rig);
        let block = ActorDef::soft_box(vector([-1.0, 0.1 + RADIUS, 0.0]), vector([0.4, 0.1, 0.3]), [4; 3]);
        let block = rig.cast(block.mass(fx!(20)).radius(fixed(RADIUS)).velocity(vector(DVec3::X * speed)));
        rig.run(1.5);
        check.near("the distance", rig.middle(block).x + 1.0, speed * speed / (2.0 * 0.5 * G), 0.05);
    });
}

#[test]
fn a_cloth_or_a_rod_is_drawn_from_under_a_crate_with_the_friction_of_both_its_sides() {
    sweep([("cloth", 20.0), ("cloth", 200.0), ("rod", 20.0), ("rod", 200.0)], |(kind, mass), check| {
        let mut rig = Rig::earth(60);
        rig.add(floor());
        let load = weight(mass, [-0.6, 0.2 + 2.0 * RADIUS, 0.0]).shape(cuboid([0.2; 3]));
        rig.add(load.lock_translation([true, false, true]).lock_rotation([true; 3]));
        let held = trail(&mut rig, kind);
        let (pulls, friction) = (pulls(&mut rig, held, DVec3::X), 0.5 * (2.0 * mass + 2.0) * G);
        check.near("the mean pull", mean(pulls.clone()), friction, 0.03);
        check.near("the greatest pull", greatest(pulls), friction, 0.25);
    });
}

/// A hand holds a strap that goes over a bar to a load of 20 kg.
fn strap(bar: f64, rows: u32, friction: f64) -> (Rig, (BodyId, AttachmentId), BodyId) {
    let (mut rig, arm) = (Rig::earth(60), bar + RADIUS);
    let shape = Shape::Cylinder { radius: fixed(bar), half_height: fx!(1) };
    let level = turn(DQuat::from_rotation_x(PI / 2.0));
    rig.add(BodyDef::fixed().shape(shape).rotation(level).friction(fixed(friction)));
    let middle = |row: u32| {
        let along = (PI * arm + 3.0) * f64::from(row) / f64::from(rows - 1) - 0.5;
        let wrapped = along.clamp(0.0, PI * arm);
        DQuat::from_rotation_z(wrapped / arm) * DVec3::new(arm, along - wrapped, 0.0)
    };
    let points = (0..rows).flat_map(|row| [-0.1, 0.1].map(|z| vector(middle(row) + DVec3::Z * z)));
    let corners = (0..rows - 1).map(|row| 2 * row);
    let triangles = corners.flat_map(|at| [[at, at + 1, at + 2], [at + 1, at + 3, at + 2]]);
    let strap =
        ActorDef::cloth_mesh(points.collect(), triangles.collect()).mass(fixed(0.2)).radius(fixed(RADIUS));
    let strap = rig.cast(strap.friction(fixed(friction)));
    let hand = rig.add(BodyDef::kinematic().position(vector(middle(0))));
    let load = rig.add(weight(20.0, middle(rows - 1)));
    rig.hold(strap, 2 * rows - 2..2 * rows, load);
    let hold = rig.hold(strap, 0..2, hand);
    (rig, (hand, hold), load)
}

#[test]
fn a_strap_is_drawn_over_a_bar_by_the_capstan_law() {
    sweep(
        [
            (0.3, 41, 0.5, 0.5),
            (0.3, 41, 0.5, 1.5),
            (0.3, 81, 0.5, 0.5),
            (0.3, 81, 0.5, 1.5),
            (0.1, 81, 0.2, 0.5),
            (0.1, 81, 0.5, 0.5),
            (0.1, 81, 0.5, 0.7),
        ],
        |(bar, rows, friction, speed), check| {
            let (mut rig, held, _) = strap(bar, rows, friction);
            let pulls = pulls(&mut rig, held, DVec3::NEG_Y * speed);
            check.near("the mean pull", mean(pulls), 20.0 * G * (friction * PI).exp(), 0.2);
        },
    );
}

#[test]
fn a_coarse_strap_that_starts_cutting_into_its_bar_stays_on_it() {
    let (mut rig, _, load) = strap(0.03, 31, 0.5);
    let start = rig.position(load).y;
    rig.run(1.5);
    assert!(start - rig.position(load).y < 0.1);
}
