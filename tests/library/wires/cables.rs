//! Ropes with a bending stiffness.

use std::f64::consts::PI;

use glam::DVec3;
use tautline::{Error, Place, Target, fx};

use super::{RADIUS, cylinder, peg};
use crate::check::{least, sweep};
use crate::rig::{G, Rig, fixed, line, vector, weight};

#[test]
fn a_cable_that_is_clamped_droops_as_a_beam_does() {
    sweep(
        [(60, 20, 40.0), (20, 40, 100.0), (240, 40, 2_000.0)],
        |(rate, segments, rigidity): (u32, u32, f64), check| {
            let mut rig = Rig::earth(rate);
            let cable = line([[0.0; 3], [1.0, 0.0, 0.0]], segments).bending_stiffness(fixed(rigidity));
            let cable = rig.lay(cable.damping(fixed(10.0)));
            let holds = [0, 1].map(|at| rig.tie(cable, Place::Particle(at), Target::World));
            rig.run(2.0);
            // It is held level half way along its first segment.
            let free = 1.0 - 0.5 / f64::from(segments);
            check.near("droop", -rig.point(cable, Place::End).y, G * free.powi(4) / (8.0 * rigidity), 0.03);
            check.near(
                "the moment",
                rig.force(holds[0]) / f64::from(segments),
                G * (1.0 - 2.0 / f64::from(segments)) / 2.0,
                0.02,
            );
        },
    );
}

#[test]
fn a_cable_sags_between_two_pegs_as_a_beam_does() {
    sweep([50.0], |rigidity: f64, check| {
        let mut rig = Rig::earth(60);
        [-1.0, 1.0]
            .into_iter()
            .for_each(|x| _ = rig.add(peg(cylinder(0.05), [x, -0.05 - RADIUS, 0.0], 0.05)));
        let cable =
            line([[-1.1, 0.0, 0.0], [1.1, 0.0, 0.0]], 22).mass(fixed(2.2)).bending_stiffness(fixed(rigidity));
        let cable = rig.lay(cable.damping(fixed(10.0)));
        rig.run(2.0);
        let sag = -least(rig.points(cable).into_iter().map(|at| at.y));
        check.near("sag", sag, 5.0 * G * 16.0 / (384.0 * rigidity), 0.06);
    });
}

#[test]
fn a_cable_bears_a_push_up_to_eulers_load() {
    sweep([0.7, 1.5], |share: f64, check| {
        let (mut rig, rigidity) = (Rig::space(60), 20.0);
        let slider =
            rig.add(weight(5.0, DVec3::X).lock_translation([false, true, true]).linear_damping(fixed(2.0)));
        let cable =
            line([[0.0; 3], [0.5, 0.002, 0.0], [1.0, 0.0, 0.0]], 20).bending_stiffness(fixed(rigidity));
        rig.link(Target::World, cable, slider);
        let push = vector(DVec3::NEG_X * share * PI * PI * rigidity);
        let reaches = rig.watch(1.0, |rig| {
            rig.apply_force(slider, push).unwrap();
            rig.position(slider).x
        });
        check.that((least(reaches) < 0.9) == (share > 1.0), "it buckles only above that load");
    });
}

#[test]
fn a_bending_stiffness_below_zero_is_refused_by_name() {
    let refusal = Rig::earth(60).create_rope(line([[0.0; 3], [1.0, 0.0, 0.0]], 4).bending_stiffness(fx!(-1)));
    assert!(refusal.is_err_and(|error: Error| error.to_string().contains("bending_stiffness")));
}
