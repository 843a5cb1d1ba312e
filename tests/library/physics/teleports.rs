//! A holder that is put somewhere else takes its rope along, and flings nothing.

use glam::{DQuat, DVec3};
use tautline::{BodyDef, BodyId, Filter, Place, Pose, Quat, RopeId, Shape, Target, World};

use crate::check::{greatest, least, sweep};
use crate::rig::{Rig, cuboid, fixed, line, turn, vector, weight};

/// The speed at which a rope that is too short draws its ends in, in m/s.
const DRAWING_SPEED: f64 = 1.5;

fn put(rig: &mut Rig, body: BodyId, position: DVec3) {
    rig.set_pose(body, Pose::new(vector(position), Quat::IDENTITY)).unwrap();
}

#[test]
fn a_load_that_is_put_out_of_reach_is_drawn_in_gently_and_left_at_rest() {
    // The load's mass, how far it is moved, the segments and the tick rate.
    let moves = [(50.0, 30.0, 20, 60), (1.0, 3.0, 20, 60), (1e4, 10.0, 100, 20), (5.0, 2.5, 4, 240)];
    sweep(moves, |(mass, distance, segments, rate), check| {
        let (mut rig, start, goal) = (Rig::space(rate), DVec3::NEG_Y * 2.0, DVec3::X * distance);
        let (hand, load) = (rig.add(BodyDef::kinematic()), rig.add(weight(mass, start)));
        rig.link(hand, line([DVec3::ZERO, start], segments), load);
        put(&mut rig, load, goal);
        let speeds = rig.watch(distance / DRAWING_SPEED + 2.0, |rig| rig.velocity(load).length());
        check.at_most("greatest speed", greatest(speeds), 1.05 * DRAWING_SPEED);
        check.near("distance from the holder", rig.position(load).length(), 2.0, 0.05);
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

fn block(rig: &mut Rig, position: [f64; 3], half_extents: [f64; 3]) -> BodyId {
    rig.add(BodyDef::fixed().shape(cuboid(half_extents)).position(vector(position)))
}

/// A floor at y = 0 and two players on it, with a rope that lies in a bow between them.
fn players(rig: &mut Rig, bow: f64) -> ([BodyId; 2], RopeId) {
    block(rig, [0.0, -1.0, 0.0], [50.0, 1.0, 50.0]);
    let places = [0.0, 2.0].map(|x| DVec3::new(x, 0.3, 0.0));
    let player = |place| weight(80.0, place).shape(cuboid([0.3; 3])).categories(2);
    let players = places.map(|place| rig.add(player(place)));
    let path = [places[0], DVec3::new(1.0, 0.1, bow), places[1]];
    let rope = rig.link(players[0], line(path, 30), players[1]).rope;
    rig.run(1.0);
    (players, rope)
}

/// How many of a rope's edges cross the surface of something other than a player.
fn crossings(rig: &Rig, rope: RopeId) -> f64 {
    let crosses = |edge: &&[DVec3]| {
        let (way, length) = (vector(edge[1] - edge[0]), edge[0].distance(edge[1]));
        let hit = || rig.cast_ray(vector(edge[0]), way, fixed(length), Filter::default().mask(1)).unwrap();
        length > 1e-6 && hit().is_some()
    };
    rig.centre_line(rope).windows(2).filter(crosses).count() as f64
}

/// Runs, and gives the greatest stretch, count of crossings and speed of a body.
fn worst(rig: &mut Rig, rope: RopeId, seconds: f64) -> [f64; 3] {
    let speed = |rig: &Rig| greatest(rig.bodies().map(|(id, _)| rig.velocity(id).length()));
    let seen = rig.watch(seconds, |rig| [rig.stretch(rope), crossings(rig, rope), speed(rig)]);
    [0, 1, 2].map(|part| greatest(seen.iter().map(|at| at[part])))
}

#[test]
fn players_who_are_moved_and_turned_together_take_their_rope_as_it_lies() {
    sweep([(30.0, 0.0), (-20.0, 2.0), (0.0, 3.0)], |(distance, angle), check| {
        let mut rig = Rig::earth(60);
        let (players, rope) = players(&mut rig, 2.0);
        let (before, rotation) = (rig.points(rope), DQuat::from_rotation_y(angle));
        let moved = |point: DVec3| rotation * point + DVec3::new(distance, 0.0, 9.0);
        // It stands between the old place and the new.
        block(&mut rig, [0.0, 5.0, 4.0], [50.0, 5.0, 0.1]);
        for player in players {
            let pose = Pose::new(vector(moved(rig.position(player))), turn(rotation));
            rig.set_pose(player, pose).unwrap();
        }
        let [stretch, crossings, speed] = worst(&mut rig, rope, 0.5);
        let errors = rig.points(rope).into_iter().zip(before).map(|(is, was)| is.distance(moved(was)));
        check.at_most("change of shape", greatest(errors), 0.02);
        check.that(stretch < 0.01 && crossings == 0.0 && speed < 0.01, "it lies still");
    });
}

#[test]
fn a_rope_goes_round_what_stands_in_its_way() {
    let wall = || {
        let corners = [[0.0, 0.0, -1.0], [0.0, 9.0, -1.0], [0.0, 9.0, 1.0], [0.0, 0.0, 1.0]];
        Shape::mesh(&corners.map(vector), &[[0, 1, 2], [0, 2, 3]]).unwrap()
    };
    let pillar = || Shape::Cylinder { radius: fixed(0.8), half_height: fixed(9.0) };
    // What stands where, and where the players are put along x.
    let cases = [
        ("wall", 3.5, [0.0, 5.0]),
        ("pillar", 3.5, [0.0, 5.0]),
        ("crate", 3.5, [0.0, 5.0]),
        ("wall", 21.0, [20.0, 22.0]),
        ("pillar", 21.0, [19.0, 23.0]),
        ("crate", 21.0, [23.0, 19.0]),
    ];
    sweep(cases, |(kind, at, goals): (_, f64, [f64; 2]), check| {
        let mut rig = Rig::earth(60);
        let (players, rope) = players(&mut rig, 3.0);
        let shape = match kind {
            "wall" => wall(),
            "pillar" => pillar(),
            _ => cuboid([0.7, 0.9, 8.0]),
        };
        rig.add(BodyDef::fixed().shape(shape).position(vector([at, 0.0, 0.0])));
        (0..2).for_each(|at| put(&mut rig, players[at], DVec3::new(goals[at], 0.3, 0.0)));
        let [stretch, crossings, speed] = worst(&mut rig, rope, 1.5);
        check.at_most("stretch", stretch, 0.01);
        check.at_most("crossings", crossings, 0.0);
        check.at_most("speed", speed, 0.05);
    });
}

#[test]
fn a_rope_that_cannot_reach_stays_on_its_peg_and_takes_its_load_up() {
    sweep(
        [(0.25, 50.0, [0.0, -2.0]), (0.01, 50.0, [0.0, -2.0]), (0.25, 5_000.0, [3.0, 0.0])],
        |(radius, mass, [x, y]), check| {
            let (mut rig, reach) = (Rig::earth(60), radius + 0.02);
            let peg = Shape::Cylinder { radius: fixed(radius), half_height: fixed(1.0) };
            let level = turn(DQuat::from_rotation_x(std::f64::consts::FRAC_PI_2));
            rig.add(BodyDef::fixed().shape(peg).rotation(level).friction(fixed(0.0)));
            let over =
                (0..=12).map(|at| DQuat::from_rotation_z(f64::from(at * 15).to_radians()) * DVec3::X * reach);
            let ends = [reach, -reach].map(|x| DVec3::new(x, -4.0, 0.0));
            let (hand, load) =
                (rig.add(BodyDef::kinematic().position(vector(ends[0]))), rig.add(weight(mass, ends[1])));
            let rope =
                rig.link(hand, line([ends[0]].into_iter().chain(over).chain([ends[1]]), 30), load).rope;
            rig.run(0.5);
            let goal = ends[0] + DVec3::new(x, y, 0.0);
            put(&mut rig, hand, goal);
            let [stretch, crossings, speed] = worst(&mut rig, rope, 8.0);
            check.at_most("crossings", crossings, 0.0);
            check.at_most("speed", speed, 0.3);
            check.at_most("stretch", stretch, 0.01);
            // The tangent from the holder, and the arc on to where the load hangs.
            let tangent = (goal.length_squared() - reach * reach).sqrt();
            let arc = reach * (std::f64::consts::PI - goal.y.atan2(goal.x) - (tangent / reach).atan());
            let hanging = rig[rope].rest_length().to_f64() - tangent - arc;
            check.near("the load's depth", -rig.position(load).y, hanging, 0.01);
        },
    );
}

#[test]
fn a_player_who_is_put_far_behind_a_wall_is_reached_round_it() {
    sweep([12.0, 45.0], |distance, check| {
        let mut rig = Rig::earth(60);
        let (players, rope) = players(&mut rig, 1.0);
        block(&mut rig, [6.0, 2.0, 0.0], [0.2, 2.0, 3.0]);
        put(&mut rig, players[1], DVec3::new(distance, 0.3, 0.0));
        let [_, crossings, speed] = worst(&mut rig, rope, 0.2);
        check.at_most("crossings", crossings, 0.0);
        check.at_most("speed", speed, 2.5);
    });
}

#[test]
fn a_free_end_comes_along_into_a_closed_room() {
    sweep([4.0, 0.6], |half, check| {
        let mut rig = Rig::earth(60);
        let corners = (0..8).map(|at| vector([1, 2, 4].map(|bit| if at & bit == 0 { -half } else { half })));
        let faces = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]];
        let triangles = faces.map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
        let room = Shape::mesh(&Vec::from_iter(corners), triangles.as_flattened()).unwrap();
        rig.add(BodyDef::fixed().shape(room).position(vector([20.0, 0.0, 0.0])));
        let (hand, rope) =
            (rig.add(BodyDef::kinematic()), rig.lay(line([DVec3::ZERO, DVec3::NEG_Y * 2.0], 20)));
        rig.tie(rope, Place::Start, hand);
        put(&mut rig, hand, DVec3::X * 20.0);
        let [stretch, crossings, _] = worst(&mut rig, rope, 1.0);
        check.that(stretch < 0.01 && crossings == 0.0, "it is whole and inside");
    });
}

#[test]
fn a_short_move_does_not_take_a_long_segment_through_a_post() {
    let mut rig = Rig::space(60);
    block(&mut rig, [1.0, 0.0, 0.2], [0.05, 1.0, 0.05]);
    let hand = rig.add(BodyDef::kinematic());
    let rope = rig.link(hand, line([[0.0; 3], [4.0, 0.0, 0.0], [4.0, 0.0, -4.0]], 2), Target::World).rope;
    put(&mut rig, hand, DVec3::Z * 0.7);
    assert_eq!(worst(&mut rig, rope, 0.1)[1], 0.0);
    assert!(rig.point(rope, Place::At(fixed(1.2))).z < 0.15, "it has stayed on its side");
}

#[test]
fn ropes_that_are_tied_to_a_rope_come_along_with_it() {
    let mut rig = Rig::space(60);
    let ends = [DVec3::ZERO, DVec3::X * 4.0];
    let posts = ends.map(|end| rig.add(BodyDef::kinematic().position(vector(end))));
    let span = rig.link(posts[0], line(ends, 8), posts[1]).rope;
    let [held, holding] = [1.0, 3.0].map(|x| rig.lay(line([[x, 0.0, 0.0], [x, -1.0, 0.0]], 4)));
    rig.tie(held, Place::Start, span);
    rig.tie(span, Place::At(fixed(3.0)), holding);
    let hitched = rig.lay(line([[2.2, 0.0, 0.0], [2.2, -1.0, 0.0]], 4));
    World::tie(&mut rig, hitched, Place::Start, span, Place::At(fixed(2.2)), fixed(50.0)).unwrap();
    (0..2).for_each(|at| put(&mut rig, posts[at], ends[at] + DVec3::Z * 30.0));
    assert!(greatest(rig.watch(0.5, |rig| rig.worst_stretch())) < 0.01);
    assert!(rig.point(holding, Place::Start).distance(DVec3::new(3.0, 0.0, 30.0)) < 0.01);
    assert!(rig.point(hitched, Place::Start).distance(DVec3::new(2.2, 0.0, 30.0)) < 0.01);
}
