//! A holder that is put somewhere else takes its rope along, and flings nothing.

use glam::DVec3;
use tautline::{BodyDef, BodyId, Place, Pose, Quat};

use crate::check::{greatest, sweep};
use crate::rig::{Rig, line, vector, weight};

/// The speed at which a rope that is too short draws its ends in, in m/s.
const DRAWING_SPEED: f64 = 1.5;

fn put(rig: &mut Rig, body: BodyId, position: DVec3) {
    rig.set_pose(body, Pose::new(vector(position), Quat::IDENTITY)).unwrap();
}

#[test]
fn a_load_is_drawn_in_gently_and_left_at_rest() {
    // The load's mass, how far its holder is moved, the segments and the tick rate.
    let moves = [(50.0, 30.0, 20, 60), (1.0, 3.0, 20, 60), (1e4, 10.0, 100, 20), (5.0, 1.0, 4, 240)];
    sweep(moves, |(mass, distance, segments, rate), check| {
        let (mut rig, start, goal) = (Rig::space(rate), DVec3::NEG_Y * 2.0, DVec3::X * distance);
        let (hand, load) = (rig.add(BodyDef::kinematic()), rig.add(weight(mass, start)));
        rig.link(hand, line([DVec3::ZERO, start], segments), load);
        put(&mut rig, hand, goal);
        let speeds = rig.watch(distance / DRAWING_SPEED + 2.0, |rig| rig.velocity(load).length());
        check.at_most("greatest speed", greatest(speeds), 1.05 * DRAWING_SPEED);
        check.near("distance from the holder", rig.position(load).distance(goal), 2.0, 0.05);
        check.at_most("last speed", rig.velocity(load).length(), 0.05);
    });
}

#[test]
fn a_rope_keeps_its_shape_when_both_ends_are_moved_alike() {
    sweep([(0.0, 30.0), (1.0, 30.0), (1.0, 1e5)], |(bow, distance), check| {
        let (mut rig, start, shift) = (Rig::space(60), DVec3::NEG_Y * 2.0, DVec3::X * distance);
        let (hand, load) = (rig.add(BodyDef::kinematic()), rig.add(weight(1.0, start)));
        let link = rig.link(hand, line([DVec3::ZERO, DVec3::new(0.0, -1.0, bow), start], 20), load);
        let before = rig.points(link.rope);
        put(&mut rig, hand, shift);
        put(&mut rig, load, start + shift);
        rig.run(0.5);
        let errors = rig.points(link.rope).into_iter().zip(before).map(|(is, was)| is.distance(was + shift));
        check.at_most("change of shape", greatest(errors), 1e-3);
        check.at_most("speed", rig.velocity(load).length(), 1e-3);
    });
}

#[test]
fn a_free_end_trails_and_does_not_tug_its_holder() {
    sweep([Place::Start, Place::End], |held, check| {
        let mut rig = Rig::space(60);
        let rope = rig.lay(line([DVec3::ZERO, DVec3::NEG_Y * 2.0], 20));
        let grip = rig.point(rope, held);
        let holder = rig.add(weight(1.0, grip));
        rig.tie(rope, held, holder);
        put(&mut rig, holder, DVec3::X * 30.0);
        check.at_most("stretch", greatest(rig.watch(0.5, |rig| rig.stretch(rope))), 1e-3);
        check.close("the holder", rig.position(holder), DVec3::X * 30.0, 1e-3);
    });
}
