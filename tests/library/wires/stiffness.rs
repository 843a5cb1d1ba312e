use std::f64::consts::PI;

use tautline::{Place, Target};

use super::{RADIUS, floor};
use crate::check::{greatest, least, sweep};
use crate::rig::{G, RATES, Rig, fixed, leaning, line, weight};

#[test]
fn a_bungee_is_a_spring_of_its_axial_stiffness_at_any_rate() {
    sweep(RATES.into_iter().zip([2, 10, 20, 40]), |(rate, segments), check| {
        let (mut rig, spring) = (Rig::earth(rate), 5_000.0 / 5.0);
        let load = rig.add(weight(100.0, [0.0, -5.0, 0.0]));
        let rope =
            line([[0.0; 3], [0.0, -5.0, 0.0]], segments).mass(fixed(0.1)).axial_stiffness(fixed(5_000.0));
        rig.link(Target::World, rope, load);
        let depths = rig.watch(PI * (100.0_f64 / spring).sqrt(), |rig| -rig.position(load).y);
        check.near(
            "stretch after half a period",
            depths[depths.len() - 1] - 5.0,
            2.0 * 100.0 * G / spring,
            0.01,
        );
    });
}

#[test]
fn stiffness_is_the_rate_at_which_a_stretch_goes() {
    sweep([1.0, 5.0], |stiffness: f64, check| {
        let mut rig = Rig::earth(60);
        let load = rig.add(weight(100.0, [0.0, -5.0, 0.0]));
        let rope = line([[0.0; 3], [0.0, -5.0, 0.0]], 10).tension(fixed(0.01)).stiffness(fixed(stiffness));
        rig.link(Target::World, rope, load);
        rig.run(0.2);
        let before = rig.worst_stretch();
        rig.run(0.2);
        check.near("what is left", rig.worst_stretch() / before, (-stiffness * 0.2).exp(), 0.02);
    });
}

#[test]
fn contact_hardness_is_the_rate_at_which_an_overlap_goes() {
    sweep([1.0, 10.0], |hardness: f64, check| {
        let mut rig = Rig::earth(60);
        rig.add(floor());
        let rope = rig.lay(line([[0.0; 3], [1.0, 0.0, 0.0]], 4).contact_hardness(fixed(hardness)));
        rig.run(0.1);
        check.near("overlap", RADIUS - rig.point(rope, Place::End).y, RADIUS * (-hardness * 0.1).exp(), 0.04);
    });
}

#[test]
fn a_wire_holds_tonnes_through_a_swing_and_a_snatch() {
    sweep([10.0, 10_000.0], |mass, check| {
        let mut rig = Rig::earth(60);
        let load = rig.add(weight(mass, leaning(5.0, 60.0)));
        let rope = line([[0.0; 3], leaning(5.0, 60.0).into()], 20).stiffness(fixed(31.0));
        rig.link(Target::World, rope, load);
        let heights = rig.watch(10.0, |rig| rig.position(load).y + 5.0);
        check.near("height", greatest(heights[450..].iter().copied()), 2.5, 0.003);

        let mut rig = Rig::earth(60);
        let load = rig.add(weight(mass, [0.0, -1.0, 0.0]));
        rig.link(
            Target::World,
            line([[0.0; 3], [0.3, -3.0, 0.0], [0.0, -1.0, 0.0]], 20).stiffness(fixed(31.0)),
            load,
        );
        let heights = rig.watch(2.0, |rig| rig.position(load).y);
        check.near("depth", -least(heights.iter().copied()), 5.037, 0.002);
        // The rope's own kilogram has fallen 2 m, and may pass that energy on.
        check.at_most("rebound", greatest(heights[70..].iter().copied()) + 5.037, 0.05 + 2.0 / mass);
    });
}
