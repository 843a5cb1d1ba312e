//! A holder that is put somewhere else takes its rope along, and flings nothing.

use glam::DVec3;
use tautline::{BodyDef, BodyId, Place, Pose, Quat};

use crate::check::{greatest, least, sweep};
use crate::rig::{Rig, cuboid, line, vector, weight};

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

#[test]
fn a_rope_that_lies_on_the_floor_goes_with_its_players_and_stays_on_top() {
    // How far each of the two is moved.
    sweep([[30.0, 30.0], [-30.0, -29.0], [0.0, 1.0], [-1.0, 0.0]], |shifts: [f64; 2], check| {
        let mut rig = Rig::earth(60);
        rig.add(BodyDef::fixed().shape(cuboid([50.0, 1.0, 50.0])).position(vector([0.0, -1.0, 0.0])));
        let places = [0.0, 2.0].map(|x| DVec3::new(x, 0.3, 0.0));
        let players = places.map(|place| rig.add(weight(80.0, place).shape(cuboid([0.3; 3]))));
        let link =
            rig.link(players[0], line([places[0], DVec3::new(1.0, 0.1, 2.0), places[1]], 20), players[1]);
        rig.run(1.0);
        let goals = [0, 1].map(|at| places[at] + DVec3::X * shifts[at]);
        (0..2).for_each(|at| put(&mut rig, players[at], goals[at]));
        let lowest = |rig: &Rig| least(rig.centre_line(link.rope).iter().map(|at| at.y));
        let seen = rig.watch(1.0, |rig| (rig.stretch(link.rope), lowest(rig)));
        check.at_most("stretch", greatest(seen.iter().map(|at| at.0)), 0.01);
        check.at_least("the lowest point", least(seen.iter().map(|at| at.1)), 0.01);
        (0..2).for_each(|at| check.close("a player", rig.position(players[at]), goals[at], 0.01));
    });
}
