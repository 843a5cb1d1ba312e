use glam::DVec3;
use tautline::{BodyDef, Fx, Place, RopeDef, Shape, Target, Vec3};

use super::{RADIUS, cylinder, floor, level, peg};
use crate::check::{greatest, least, sweep};
use crate::rig::{G, Rig, cuboid, fixed, line, turn, vector, weight};

fn grounds() -> [BodyDef; 3] {
    let corners = [[-9.0, 0.0, -9.0], [9.0, 0.0, -9.0], [9.0, 0.0, 9.0], [-9.0, 0.0, 9.0]].map(vector);
    let mesh = Shape::mesh(&corners, &[[0, 1, 2], [0, 2, 3]]).unwrap();
    let field = Shape::height_field(13, &[Fx::ZERO; 169], [fixed(0.7); 2]).unwrap();
    [floor(), BodyDef::fixed().shape(mesh), BodyDef::fixed().shape(field)]
}

#[test]
fn a_rope_lands_on_any_ground_at_any_speed_and_sleeps_there() {
    sweep((0..3).flat_map(|ground| [(ground, 0.0), (ground, 200.0)]), |(ground, speed), check| {
        let mut rig = Rig::earth(60);
        rig.retune(|settings| settings.sleep = true).unwrap();
        rig.add(grounds()[ground].clone());
        let rope =
            rig.lay(line([[-1.0, 1.0, 0.1], [1.0, 1.2, 0.3]], 10).velocity(vector([0.0, -speed, 0.0])));
        let lowest = least(rig.watch(2.0, |rig| least(rig.points(rope).iter().map(|point| point.y))));
        check.at_least("lowest", lowest, RADIUS * 0.9);
        check.near("highest", greatest(rig.points(rope).iter().map(|point| point.y)), RADIUS, 0.02);
        check.that(rig[rope].is_asleep(), "it sleeps");
    });
}

#[test]
fn a_rope_that_is_drawn_in_the_ground_comes_up_gently() {
    sweep([(0, 0.0), (0, -0.3), (2, -0.05), (2, -0.1), (2, -0.3), (2, -0.5)], |(ground, height), check| {
        let mut rig = Rig::earth(60);
        rig.add(grounds()[ground].clone());
        let rope = rig.lay(line([[-1.0, height, 0.1], [1.0, height, 0.3]], 10));
        let heights = rig.watch(1.5, |rig| rig.point(rope, Place::Particle(5)).y);
        check.at_most("highest", greatest(heights.iter().copied()), RADIUS + 0.01);
        check.near("height", heights[heights.len() - 1], RADIUS, 0.02);
    });
}

#[test]
fn a_thin_fast_bar_between_two_particles_is_stopped() {
    let blows = [(5.0, 30.0), (5.0, 60.0), (0.05, 200.0), (5.0, 200.0), (500.0, 30.0)];
    sweep(
        blows.into_iter().flat_map(|blow| [0.1, 0.27, 1.3].map(|y| (blow, y))),
        |((mass, speed), y), check| {
            let mut rig = Rig::space(60);
            let shape = Shape::Capsule { radius: fixed(0.005), half_height: fixed(4.0) };
            let bar = weight(mass, [-2.0, y, 0.0]).shape(shape).rotation(turn(level()));
            let bar = rig.add(bar.velocity(vector([speed, 0.0, 0.0])));
            let rope = line([[0.0, -2.0, 0.0], [-0.6, 0.0, 0.0], [0.0, 2.0, 0.0]], 8).radius(fixed(0.005));
            rig.link(Target::World, rope, Target::World);
            check.at_most("furthest", greatest(rig.watch(0.5, |rig| rig.position(bar).x)), 0.8);
        },
    );
}

#[test]
fn a_fast_rope_does_not_pass_a_thin_post() {
    sweep([20.0, 150.0], |speed, check| {
        let mut rig = Rig::space(60);
        rig.add(peg(cylinder(0.005), [0.0, 0.13, 0.0], 0.5));
        let rope = line([[-1.0, -2.0, 0.0], [-1.0, 2.0, 0.0]], 8).velocity(vector([speed, 0.0, 0.0]));
        let rope = rig.lay(rope);
        let behind = |rig: &mut Rig| least(rig.samples(rope).iter().map(|point| point.x));
        check.at_most("its hindmost point", greatest(rig.watch(2.5 / speed, behind)), 0.0);
    });
}

#[test]
fn a_rope_and_a_body_that_collide_keep_their_momentum() {
    sweep([true, false], |push_bodies, check| {
        let mut rig = Rig::space(60);
        let ball = rig.add(weight(2.0, [1.0, 0.1, 0.0]).shape(Shape::Sphere { radius: fixed(0.3) }));
        let rope = line([[0.0, -1.0, 0.0], [0.0, 1.0, 0.0]], 20).velocity(vector([3.0, 0.0, 0.0]));
        let rope = rig.lay(rope.push_bodies(push_bodies));
        rig.run(0.45);
        check.at_most(
            "the rope's middle",
            rig.point(rope, Place::At(fixed(1.1))).x,
            rig.position(ball).x - 0.3,
        );
        if push_bodies {
            check.close("momentum", rig.momentum(), [3.0, 0.0, 0.0], 0.06);
        } else {
            check.close("the ball's velocity", rig.velocity(ball), DVec3::ZERO, 0.0);
        }
    });
}

#[test]
fn two_slings_bear_a_beam_that_lies_in_them() {
    sweep([100.0, 10_000.0], |mass, check| {
        let mut rig = Rig::earth(60);
        let beam = rig.add(weight(mass, [0.0, -2.0, 0.0]).shape(cuboid([0.3, 0.2, 2.0])));
        let links = [-1.0, 1.0].map(|z| {
            let path = [[-0.32, 0.0, z], [-0.32, -2.22, z], [0.32, -2.22, z], [0.32, 0.0, z]];
            rig.link(Target::World, line(path, 20), Target::World)
        });
        rig.run(1.5);
        check.close("the beam", rig.position(beam), [0.0, -2.01, 0.0], 0.01);
        check.at_most("its speed", rig.velocity(beam).length(), 0.002);
        let forces = links.iter().flat_map(|link| [link.start, link.end]).map(|end| rig.force(end));
        check.near("the four ends' forces", forces.sum(), (mass + 2.0) * G, 0.005);
    });
}

#[test]
fn flags_and_masks_let_a_rope_fall_through() {
    type Case = (fn(RopeDef) -> RopeDef, fn(BodyDef) -> BodyDef, bool);
    let cases: [Case; 6] = [
        (|rope| rope.categories(2).mask(4), |body| body.categories(4).mask(2), true),
        (|rope| rope.collide(false), |body| body, false),
        (|rope| rope.mask(!4), |body| body.categories(4), false),
        (|rope| rope.categories(2), |body| body.mask(!2), false),
        (|rope| rope, |body| body.sensor(true), false),
        (|rope| rope, |body| body.collide(false), false),
    ];
    for (index, (rope, body, lands)) in cases.into_iter().enumerate() {
        let mut rig = Rig::earth(60);
        rig.add(body(floor()));
        let rope = rig.lay(rope(line([[0.0, 0.2, 0.0], [1.0, 0.2, 0.0]], 4)));
        rig.run(0.5);
        assert_eq!(rig.point(rope, Place::End).y > 0.0, lands, "case {index}");
    }
}

#[test]
fn an_attachment_inside_a_collider_pushes_nothing() {
    sweep([true, false], |ignore_attached, check| {
        let mut rig = Rig::space(60);
        let block = rig.add(weight(1.0, DVec3::ZERO).shape(cuboid([2.0, 0.1, 0.3])));
        let rope = rig.lay(line([[0.0; 3], [4.0, 0.0, 0.0]], 20).ignore_attached(ignore_attached));
        rig.tie(rope, Place::Start, block);
        rig.run(1.0);
        check.at_most("energy", rig.energy(), 1e-9);
    });
}

#[test]
fn a_rope_meets_the_body_that_it_is_attached_to_only_if_asked() {
    sweep([true, false], |ignore_attached, check| {
        let mut rig = Rig::earth(60);
        let ground = rig.add(floor());
        let rope = rig
            .lay(line([[0.0; 3], [1.0, 0.5, 0.0]], 10).ignore_attached(ignore_attached).damping(fixed(3.0)));
        rig.tie(rope, Place::Start, ground);
        rig.run(1.0);
        check.that(
            (rig.point(rope, Place::End).y < -0.5) == ignore_attached,
            "it hangs through the floor if it ignores it",
        );
    });
}

#[test]
fn a_rope_that_is_freed_inside_a_body_ignores_it_until_they_have_parted() {
    let mut rig = Rig::space(60);
    let block = rig.add(BodyDef::fixed().shape(cuboid([0.5; 3])));
    let rope = rig.lay(line([[0.0; 3], [0.2, 0.0, 0.0]], 2));
    let tie = rig.tie(rope, Place::Start, block);
    rig.step();
    rig.remove_attachment(tie).unwrap();
    rig.run(0.2);
    assert_eq!(rig[rope].position_at(Place::Start), Some(Vec3::ZERO));
    for speed in [1.0, -1.0] {
        rig.stir(rope, |_| DVec3::Y * speed);
        rig.run(1.0);
    }
    assert!((rig.point(rope, Place::Start).y - 0.5 - RADIUS).abs() < 0.001);
}

#[test]
fn a_sleeping_rope_wakes_when_it_is_struck_or_loses_its_support() {
    let mut rig = Rig::earth(60);
    rig.retune(|settings| settings.sleep = true).unwrap();
    let (ground, rope) = (rig.add(floor()), rig.lay(line([[-1.0, RADIUS, 0.0], [1.0, RADIUS, 0.0]], 10)));
    rig.run(1.0);
    assert!(rig[rope].is_asleep());
    let plough = BodyDef::kinematic().shape(cuboid([2.0, 0.5, 0.1])).position(vector([0.0, 0.0, -0.5]));
    let plough = rig.add(plough.velocity(Vec3::Z));
    rig.run(1.0);
    rig.set_velocity(plough, Vec3::ZERO).unwrap();
    rig.run(1.5);
    assert!(rig[rope].is_asleep() && rig.point(rope, Place::End).z > 0.6);
    rig.remove_body(ground).unwrap();
    rig.run(0.5);
    assert!(rig.point(rope, Place::End).y < -1.0);
}

#[test]
fn a_rope_that_swings_under_the_rim_of_a_height_field_stays_out_of_its_ground() {
    sweep([DVec3::X, DVec3::NEG_X, DVec3::Z, DVec3::NEG_Z], |outward, check| {
        let mut rig = Rig::earth(60);
        let field = Shape::height_field(5, &[Fx::ZERO; 20], [fixed(1.5), fixed(2.0)]).unwrap();
        rig.add(BodyDef::fixed().shape(field));
        let aside = outward.cross(DVec3::Y) * 0.4 + DVec3::Y * RADIUS;
        let rope = rig.lay(line([outward * 2.5 + aside, outward * 5.0 + aside], 12).static_start(true));
        let depth = |point: &DVec3| (3.0 - point.dot(outward)).min(-point.y);
        let deepest = greatest(rig.watch(3.0, |rig| greatest(rig.samples(rope).iter().map(depth))));
        check.at_most("depth in the ground", deepest, 0.0);
        check.near("the end's height", rig.point(rope, Place::End).y, -2.0, 0.05);
    });
}

#[test]
fn a_slack_rope_on_the_ground_does_not_push_what_it_is_tied_to() {
    let mut rig = Rig::earth(60);
    rig.add(floor());
    let puck = |x: f64| weight(1.0, [x, 0.1, 0.0]).shape(cuboid([0.1; 3])).friction(Fx::ZERO);
    let pucks = [-1.0, 1.0].map(|x| rig.add(puck(x)));
    let rope = line([[-0.9, RADIUS, 0.0], [0.9, RADIUS, 0.0]], 2).mass(fixed(5.0)).tension(fixed(-0.4));
    rig.link(pucks[0], rope, pucks[1]);
    rig.run(1.0);
    let apart = rig.position(pucks[0]).distance(rig.position(pucks[1]));
    assert!((apart - 2.0).abs() < 0.01, "they are {apart} m apart");
}

#[test]
fn a_ball_that_falls_over_a_ropes_fixed_end_does_not_stretch_it() {
    sweep([0.88, 0.9, 0.92, 1.0], |x, check| {
        let mut rig = Rig::earth(60);
        let ball = weight(5.0, [x, 1.0, 0.1]).shape(Shape::Sphere { radius: fixed(0.3) });
        rig.add(ball.velocity(vector([0.0, -5.0, 0.0])));
        rig.lay(line([[0.0; 3], [1.0, 0.0, 0.0]], 5).static_end(true));
        check.at_most("stretch", greatest(rig.watch(0.5, |rig| rig.worst_stretch())), 0.007);
    });
}
