//! Knots that join two ropes, and that have slack tails.

use std::f64::consts::PI;

use glam::DVec3;
use tautline::{BodyDef, BodyId, Place, RopeId, Target};

use super::{RADIUS, arc};
use crate::check::{greatest, least, mean, sweep};
use crate::rig::{G, Rig, fixed, line, vector, weight};

/// A load that hangs from two ropes, which a loose reef knot joins.
pub(super) fn reef(mass: f64, friction: f64, segments: u32) -> (Rig, BodyId, [RopeId; 2]) {
    let side = [
        [0.025, 0.22, 0.028],
        [0.025, 0.12, 0.028],
        [0.035, 0.05, 0.0],
        [0.07, 0.0, -0.028],
        [0.11, -0.05, 0.0],
        [0.1, -0.12, 0.028],
        [0.055, -0.16, 0.028],
    ];
    let bight = side.into_iter().chain(side.into_iter().rev().map(|[x, y, z]| [-x, y, z]));
    let upper = Vec::from_iter([[0.025, 1.5, 0.0]].into_iter().chain(bight).chain([[-0.125, 1.0, 0.028]]));
    let lower = Vec::from_iter(upper.iter().map(|&[x, y, z]| [x, -y, -z]));
    let mut rig = Rig::earth(60);
    let load = rig.add(weight(mass, lower[0]).linear_damping(fixed(5.0)));
    let ropes = [upper, lower].map(|points| rig.lay(line(points, segments).friction(fixed(friction))));
    rig.tie(ropes[0], Place::Start, Target::World);
    rig.tie(ropes[1], Place::Start, load);
    (rig, load, ropes)
}

/// The least distance between two ropes, in diameters.
fn gap_between(rig: &Rig, ropes: [RopeId; 2]) -> f64 {
    let [first, second] = ropes.map(|rope| rig.samples(rope));
    least(first.iter().flat_map(|one| second.iter().map(|other| one.distance(*other)))) / (2.0 * RADIUS)
}

/// It holds if 2μ·e^(πμ) ≥ 1, which is from μ = 0.24 (Maddocks and Keller, 1987).
#[test]
fn a_reef_knot_holds_or_slips_as_its_friction_says() {
    sweep([(1.0, 20), (100.0, 4), (10_000.0, 20)], |(mass, segments), check| {
        let (mut rig, load, ropes) = reef(mass, 0.35, segments);
        let stretch = greatest(rig.watch(2.5, |rig| rig.worst_stretch()));
        let settled = rig.position(load).y;
        rig.run(0.5);
        check.at_least("the load's height", settled, -2.5);
        check.at_most("its creep", settled - rig.position(load).y, 0.005);
        check.at_least("the least gap in diameters", gap_between(&rig, ropes), 0.9);
        check.at_most("stretch", stretch, 0.01);

        let (mut rig, load, _) = reef(mass, 0.1, segments);
        rig.run(2.5);
        check.at_most("the height with little friction", rig.position(load).y, -4.0);
    });
}

#[test]
fn a_reef_knot_has_the_same_future_from_any_tick_s_bytes() {
    let (mut rig, _, ropes) = reef(100.0, 0.5, 10);
    rig.run_restoring(1.0);
    assert!(ropes.iter().all(|&rope| rig.added_vertices(rope) > 10));
}

#[test]
fn a_round_turn_on_a_rope_follows_the_capstan_law() {
    sweep([0.0, 0.15, 0.3], |friction, check| {
        let mut rig = Rig::earth(60);
        let host = line([DVec3::NEG_Z, DVec3::Z], 20).friction(fixed(friction));
        rig.link(Target::World, host, Target::World);
        let mut points = arc([0.0; 2], 2.1 * RADIUS, [0.0, 540.0], 0.045);
        let ends = [points[0], points[points.len() - 1]].map(|top| top - DVec3::Y * 2.0);
        points.insert(0, ends[0]);
        points.push(ends[1]);
        let load = rig.add(weight(100.0, ends[0]).linear_damping(fixed(2.0)));
        let hand = BodyDef::kinematic().position(vector(ends[1])).velocity(vector(DVec3::NEG_Y * 0.3));
        let hand = rig.add(hand);
        let link = rig.link(load, line(points, 20).mass(fixed(0.1)).friction(fixed(friction)), hand);
        rig.run(1.0);
        let pull = mean(rig.watch(1.5, |rig| rig.force(link.end)));
        let found = (pull / (100.0 * (G + 2.0 * 0.3))).ln() / (3.0 * PI);
        check.at_most("the error in the friction", (found - friction).abs(), 0.05);
    });
}
