//! Closed loops, whose rows are redundant.

use glam::{DQuat, DVec3};
use tautline::{JointDef, JointFrame, JointKind, Vec3, vec3};

use super::{bar, hinge, velocity_motor};
use crate::check::{greatest, sweep};
use crate::rig::{G, Rig, cuboid, vector, weight};

#[test]
fn a_driven_four_bar_keeps_to_its_geometry_for_a_minute() {
    sweep([(60, 1.0, 0.0), (20, 1_000.0, 0.6)], |(rate, mass, lean), check| {
        let (mut rig, plane) = (Rig::earth(rate), DQuat::from_axis_angle(DVec3::new(0.6, 0.8, 0.0), lean));
        let corners =
            [[0.0, 0.0], [0.0, 1.0], [4.0, 3.0], [4.0, 0.0]].map(|[x, y]| plane * DVec3::new(x, y, 0.0));
        let [crank, coupler, rocker] = [(0, 1.0), (1, mass), (2, 1.0)]
            .map(|(at, mass)| rig.add(bar(mass, corners[at], corners[at + 1])));
        let pin = |body, at: usize| JointDef::hinge(body, vector(corners[at]), vector(plane * DVec3::Z));
        let input = rig.join(pin(crank, 0).motor(velocity_motor(3.0, 1e3 * mass)));
        rig.join(pin(coupler, 1).body_b(crank));
        rig.join(pin(rocker, 2).body_b(coupler));
        let output = rig.join(pin(rocker, 3));
        let run = rig.watch(60.0, |rig| {
            let ((sin_in, cos_in), (sin_out, cos_out)) =
                (rig.angle(input).sin_cos(), rig.angle(output).sin_cos());
            let length = (4.0 - 3.0 * sin_out + sin_in).hypot(3.0 * cos_out - cos_in);
            (rig.worst_opening(), (length - 20.0_f64.sqrt()).abs())
        });
        check.at_most("opening", greatest(run.iter().map(|at| at.0)), 5e-4);
        check.at_most("misfit of the two angles", greatest(run.iter().map(|at| at.1)), 1e-3);
        check.near("turn", rig.angle(input), 180.0, 1e-3);
    });
}

#[test]
fn a_platform_on_three_parallel_links_swings_for_a_minute() {
    sweep([(60, 20.0), (20, 5_000.0)], |(rate, mass), check| {
        let (mut rig, hang) = (Rig::earth(rate), DVec3::new(1.2, -1.6, 0.0));
        let platform = rig.add(bar(mass, hang, hang + DVec3::X * 4.0));
        for top in [0.0, 2.0, 4.0].map(|x| DVec3::X * x) {
            let link = rig.add(bar(2.0, top, top + hang));
            rig.join(hinge(link, top));
            rig.join(hinge(platform, top + hang).body_b(link));
        }
        let run = rig.watch(60.0, |rig| (rig.worst_opening(), rig.position(platform).y));
        check.at_most("opening", greatest(run.iter().map(|at| at.0)), 1e-4);
        check.near("last height", greatest(run[run.len() * 9 / 10..].iter().map(|at| at.1)) + 2.0, 0.4, 0.02);
    });
}

#[test]
fn a_crank_drives_a_piston() {
    sweep([60, 144], |rate, check| {
        let mut rig = Rig::earth(rate);
        let crank = rig.add(bar(1.0, DVec3::ZERO, [0.5, 0.0, 0.0]));
        let rod = rig.add(bar(1.0, [0.5, 0.0, 0.0], [2.5, 0.0, 0.0]));
        let piston = rig.add(weight(20.0, [2.5, 0.0, 0.0]));
        let shaft = rig.join(hinge(crank, DVec3::ZERO).motor(velocity_motor(10.0, 1e4)));
        rig.join(hinge(rod, [0.5, 0.0, 0.0]).body_b(crank));
        rig.join(hinge(piston, [2.5, 0.0, 0.0]).body_b(rod));
        let bore = rig.join(JointDef::slider(piston, Vec3::X));
        let misses = rig.watch(10.0, |rig| {
            let (sin, cos) = rig.angle(shaft).sin_cos();
            (0.5 * cos + (4.0 - 0.25 * sin * sin).sqrt() - 2.5 - rig.travel(bore)).abs()
        });
        check.at_most("miss", greatest(misses), 1e-3);
        check.near("turn", rig.angle(shaft), 100.0, 1e-3);
    });
}

#[test]
fn a_door_on_two_hinges_shares_its_weight_and_turns_freely() {
    sweep([0.0, 0.002], |misfit, check| {
        let mut rig = Rig::earth(60);
        let panel = weight(30.0, [0.5, 0.0, 0.0]).shape(cuboid([0.5, 1.0, 0.02]));
        let door = rig.add(panel.velocity(vec3!(0, 0, -1)).angular_velocity(vec3!(0, 2, 0)));
        let hinges = [(0.8, misfit), (-0.8, 0.0)].map(|(y, misfit)| {
            let frames = [[-0.5, y, 0.0], [0.0, y + misfit, 0.0]];
            let [a, b] = frames.map(|pivot| JointFrame::new(vector(pivot), Vec3::Y, Vec3::X));
            rig.join(JointDef::framed(JointKind::Hinge, door, a).frame_b(b))
        });
        rig.run(20.0);
        check.near("rate", rig.travel_rate(hinges[0]), 2.0, 0.005);
        for hinge in hinges {
            check.near("lift", rig[hinge].force_vector().y.to_f64(), 15.0 * G, 0.01);
            check.at_most("opening", rig.opening(hinge), misfit / 2.0 + 1e-5);
        }
    });
}

#[test]
fn a_welded_ring_tumbles_as_one_body_for_a_minute() {
    sweep([60], |rate, check| {
        let mut rig = Rig::space(rate);
        let corners = [[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [2.0, 1.0, 0.0], [0.0, 1.0, 1.0]];
        let bars = [0, 1, 2, 3].map(|at| rig.add(bar(1.0 + at as f64, corners[at], corners[(at + 1) % 4])));
        (0..4).for_each(|at| _ = rig.join(JointDef::fixed(bars[at]).body_b(bars[(at + 1) % 4])));
        rig.apply_impulse(bars[0], vec3!(0, 3, 8)).unwrap();
        rig.run(0.5);
        let angular = rig.angular_momentum();
        let energy = rig.energy();
        check.at_most("opening", greatest(rig.watch(60.0, |rig| rig.worst_opening())), 1e-4);
        check.near("energy", rig.energy(), energy, 0.01);
        check.close("angular momentum", rig.angular_momentum(), angular, 0.01);
    });
}
