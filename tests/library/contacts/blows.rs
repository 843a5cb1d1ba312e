//! Bounces, and bodies that are struck in the middle of a tick.

use glam::DVec3;
use tautline::{Fx, JointDef, Vec3};

use super::at_each_rate;
use crate::check::{greatest, least, sweep};
use crate::rig::{G, Rig, cuboid, vector, weight};
use crate::shapes::{ball, floor};

#[test]
fn an_elastic_ball_bounces_at_the_floor_and_keeps_its_energy() {
    sweep(at_each_rate([0.37, 3.0]), |(height, rate), check| {
        let mut rig = Rig::earth(rate);
        rig.add(floor());
        let body = rig.add(weight(1.0, [0.0, height + 0.2, 0.0]).shape(ball(0.2)).restitution(Fx::ONE));
        let run = rig.watch(30.0, |rig| (rig.position(body).y - 0.2, rig.velocity(body).y));
        check.at_least("least height", least(run.iter().map(|at| at.0)), -0.002);
        let last = run.iter().skip(run.len() * 9 / 10);
        let fall = |&(y, speed): &(f64, f64)| y + speed * speed / (2.0 * G);
        check.near("energy as a height", greatest(last.map(fall)), height, 0.05);
    });
}

#[test]
fn a_blow_passes_down_a_row_of_elastic_balls() {
    sweep(at_each_rate([0.0005, 0.01]), |(gap, rate), check| {
        let mut rig = Rig::space(rate);
        let place = |at: i32| {
            weight(2.0, [f64::from(at) * (0.3 + gap), 0.0, 0.0]).shape(ball(0.15)).restitution(Fx::ONE)
        };
        let cue = rig.add(place(-2).velocity(vector([3.0, 0.0, 0.0])));
        let row = [0, 1, 2, 3].map(|at| rig.add(place(at)));
        rig.run(0.5);
        check.near("the last ball's speed", rig.velocity(row[3]).x, 3.0, 0.01);
        let others = [cue, row[0], row[1], row[2]].map(|id| rig.velocity(id).length());
        check.at_most("any other's", greatest(others), 0.03);
    });
}

#[test]
fn a_ball_that_is_struck_in_mid_tick_does_not_pass_through_a_loose_sheet() {
    let cases = [(40.0, 0.1, false), (150.0, 0.3, false), (80.0, 0.15, true)];
    sweep(at_each_rate(cases), |((speed, gap, is_on_rail), rate), check| {
        let mut rig = Rig::space(rate);
        let cue = weight(1.0, [-0.25, 0.0, 0.0]).shape(ball(0.04)).restitution(Fx::ONE);
        rig.add(cue.velocity(vector([speed, 0.0, 0.0])));
        let struck = rig.add(weight(1.0, DVec3::ZERO).shape(ball(0.04)));
        let sheet = rig.add(weight(2.0, [gap, 0.0, 0.0]).shape(cuboid([0.005, 0.8, 0.8])));
        if is_on_rail {
            rig.create_joint(JointDef::slider(struck, Vec3::X)).unwrap();
        }
        let leads = rig.watch(0.25, |rig| rig.position(struck).x - rig.position(sheet).x);
        check.at_most("its centre beyond the sheet", greatest(leads), 0.0);
        check.at_most("energy", rig.energy(), 1.001 * speed * speed / 2.0);
        check.at_least("the sheet's speed", rig.velocity(sheet).x, speed / 4.0);
    });
}
