//! Joints that start out of place, and joints that disagree.

use std::f64::consts::PI;

use glam::{DQuat, DVec3};
use tautline::{JointDef, JointFrame, JointKind, Vec3, vec3};

use super::{SCALES, axle, bar, hinge, wheel};
use crate::check::{greatest, sweep};
use crate::rig::{G, Rig, fixed, turn, vector};

#[test]
fn a_hinge_past_its_limit_eases_in_and_ends_at_rest() {
    sweep(SCALES.into_iter().zip([2.0, -3.0, 0.51, -0.8_f64]), |((mass, rate), start), check| {
        let mut rig = Rig::space(rate);
        let body = rig.add(wheel(mass).rotation(turn(DQuat::from_rotation_z(start))));
        let joint = rig.join(axle(body).limits([-0.5, 0.5].map(fixed)).break_torque(fixed(mass)));
        let angles = [vec![start], rig.watch(2.0, |rig| rig.angle(joint))].concat();
        let pace = greatest(angles.windows(2).map(|pair| (pair[1] - pair[0]).abs())) * rig.rate();
        check.at_most("pace", pace, 7.0);
        check.near("angle", rig.angle(joint), 0.5 * start.signum(), 5e-4);
        check.at_most("speed", rig.unrest(), 1e-6);
        check.that(!rig[joint].is_broken(), "it is whole");
    });
}

#[test]
fn frames_that_do_not_meet_ease_together_and_end_at_rest() {
    let kinds = [JointKind::Ball, JointKind::Hinge, JointKind::Fixed, JointKind::Slider];
    let misfits = [(0.02, 0.05), (0.7, 1.0), (0.0, PI), (30.0, 2.5)];
    let cases =
        kinds.into_iter().flat_map(|kind| misfits.into_iter().zip(SCALES).map(move |case| (kind, case)));
    sweep(cases, |(kind, ((gap, tilt), (mass, rate))), check| {
        let mut rig = Rig::space(rate);
        let child = rig.add(bar(mass, DVec3::ZERO, [2.0, 0.0, 0.0]));
        let parent = rig.add(bar(3.0 * mass, [-2.0, 0.0, 0.0], DVec3::ZERO));
        let frame_a = JointFrame::new(vec3!(-1, 0, 0), Vec3::Z, Vec3::X);
        let frame_b =
            JointFrame::new(vector([1.0, gap, 0.0]), vector([0.0, tilt.sin(), tilt.cos()]), Vec3::X);
        let joint = rig.join(JointDef::framed(kind, child, frame_a).body_b(parent).frame_b(frame_b));
        check.at_most("greatest speed", greatest(rig.watch(5.0, |rig| rig.unrest())), 0.1);
        check.at_most("opening", rig.opening(joint), 1e-6);
        check.at_most("tilt", if kind == JointKind::Ball { 0.0 } else { rig.tilt(joint) }, 1e-6);
        check.at_most("speed", rig.unrest(), 1e-4);
        let centre = (rig.position(child) + 3.0 * rig.position(parent)) / 4.0;
        check.close("centre of mass", centre, [-0.5, 0.0, 0.0], 1e-5);
    });
}

#[test]
fn the_higher_priority_wins_a_conflict_and_equals_share_it() {
    let priorities = [([0, 1], 0.1), ([5, -5], 0.0), ([i32::MIN, i32::MAX], 0.1), ([3, 3], 0.05)];
    sweep(priorities.into_iter().zip(SCALES), |((priorities, wanted), (mass, rate)), check| {
        let mut rig = Rig::earth(rate);
        let body = rig.add(wheel(mass));
        let joints = [0, 1].map(|side| {
            let frame_b = JointFrame::new(vector([0.1 * side as f64, 0.0, 0.0]), Vec3::Z, Vec3::X);
            rig.join(axle(body).frame_b(frame_b).priority(priorities[side]))
        });
        rig.run(3.0);
        check.close("position", rig.position(body), [wanted, 0.0, 0.0], 2e-4);
        let forces = joints.map(|joint| rig[joint].force().to_f64());
        check.near("the two forces", forces[0] + forces[1], mass * G, 1e-3);
    });
}

#[test]
fn priority_changes_nothing_without_a_conflict() {
    sweep([1, -1], |step, check| {
        let tip = |step: i32| {
            let (mut rig, mut last) = (Rig::earth(60), None);
            for index in 0..6 {
                let from = DVec3::new(0.3, -1.0, 0.0) * f64::from(index);
                let link = rig.add(bar(5.0, from, from + DVec3::new(0.3, -1.0, 0.0)));
                let def = hinge(link, from).priority(step * index);
                rig.join(last.replace(link).into_iter().fold(def, JointDef::body_b));
            }
            rig.run(2.0);
            rig.position(last.unwrap())
        };
        check.close("the tip", tip(step), tip(0), 1e-4);
    });
}

#[test]
fn a_chain_that_is_too_short_for_its_posts_comes_to_rest() {
    sweep([6.05, 7.0], |span, check| {
        let (mut rig, mut last) = (Rig::earth(60), None);
        for index in 0..6 {
            let from = DVec3::X * f64::from(index);
            let link = rig.add(bar(5.0, from, from + DVec3::X).linear_damping(fixed(2.0)));
            rig.join(last.replace(link).into_iter().fold(hinge(link, from), JointDef::body_b));
        }
        let [end, post] = [0.5, span].map(|x| JointFrame::new(vector([x, 0.0, 0.0]), Vec3::Z, Vec3::X));
        rig.join(JointDef::framed(JointKind::Hinge, last.unwrap(), end).frame_b(post));
        check.at_most("greatest speed", greatest(rig.watch(6.0, |rig| rig.unrest())), 1.0);
        check.near("worst opening", rig.worst_opening(), (span - 6.0) / 7.0, 0.1);
        let before = rig.position(last.unwrap());
        let wander = rig.watch(0.5, |rig| rig.position(last.unwrap()).distance(before));
        check.at_most("wander", greatest(wander), 1e-3);
    });
}
