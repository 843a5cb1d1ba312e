//! Markers and particles on surfaces.

use glam::DVec3;
use tautline::{BodyDef, ControlDef, Effect, EventKind, Fx, Place, Shape, Target, Vec3, fx, vec3};

use crate::check::{greatest, least, sweep};
use crate::rig::{G, RATES, Rig, cuboid, line, weight};

const WHOLE: [Place; 2] = [Place::Start, Place::End];

#[test]
fn a_marker_stays_ten_centimetres_off_a_rolling_hull() {
    sweep(RATES, |rate, check| {
        let mut rig = Rig::space(rate);
        let half = DVec3::new(3.0, 1.0, 2.0);
        let hull =
            rig.add(weight(1e3, DVec3::ZERO).shape(cuboid(half)).angular_velocity(Vec3::X).velocity(Vec3::Y));
        let marker = rig.add(BodyDef::kinematic().position(vec3!(1, 5, 0.5)));
        rig.order(ControlDef::body(marker, Effect::Adhere { distance: fx!(0.1) }).target(hull));
        let errors = rig.watch(4.0, |rig| {
            let local = DVec3::from(rig[hull].pose().to_local(rig[marker].position()));
            ((local.abs() - half).max(DVec3::ZERO).length() - 0.1).abs()
        });
        check.at_most("the worst error", greatest(errors), 1e-6);
    });
}

#[test]
fn a_marker_crawls_over_ground_at_the_level_part_of_its_own_velocity() {
    sweep([()], |(), check| {
        let mut rig = Rig::earth(60);
        let slope = Shape::height_field(2, &[fx!(-10), fx!(10), fx!(-10), fx!(10)], [fx!(20); 2]).unwrap();
        let ground = rig.add(BodyDef::fixed().shape(slope));
        let marker = rig.add(BodyDef::kinematic().position(vec3!(1, -1, 0)).velocity(vec3!(2, 0, 0)));
        let control =
            rig.order(ControlDef::body(marker, Effect::Adhere { distance: Fx::ONE }).target(ground));
        rig.run(2.0);
        let off = DVec3::new(-1.0, 1.0, 0.0).normalize();
        check.close("the position", rig.position(marker), DVec3::new(2.0, 2.0, 0.0) + off, 1e-5);
        check.close("the velocity", rig.velocity(marker), [1.0, 1.0, 0.0], 1e-5);
        rig.remove_control(control).unwrap();
        check.close("the velocity once let go", rig.velocity(marker), [2.0, 0.0, 0.0], 0.0);
    });
}

#[test]
fn a_rope_that_adheres_under_a_slope_slides_down_it() {
    sweep(RATES, |rate, check| {
        let mut rig = Rig::earth(rate);
        rig.retune(|settings| settings.gravity = vec3!(3, -9, 0)).unwrap();
        let ceiling = rig.add(BodyDef::fixed().shape(cuboid([50.0, 1.0, 50.0])));
        let rope = rig.lay(line([[0.0, -1.5, 0.0], [0.0, -1.5, 2.0]], 8));
        let control =
            rig.order(ControlDef::rope(rope, WHOLE, Effect::Adhere { distance: fx!(0.1) }).target(ceiling));
        rig.run(1.0);
        check.at_most("the worst gap", greatest(rig.points(rope).iter().map(|at| (at.y + 1.1).abs())), 1e-8);
        check.close("the velocity", rig[rope].velocities()[4].into(), [3.0, 0.0, 0.0], 1e-4);
        check.that(rig[control].count() == 9, "it counts every particle");
    });
}

#[test]
fn only_the_given_stretch_adheres_and_an_attachment_wins() {
    sweep([()], |(), check| {
        let mut rig = Rig::earth(60);
        let ceiling = rig.add(BodyDef::fixed().shape(cuboid([50.0, 1.0, 50.0])));
        let rope = rig.lay(line([[0.0, -1.2, 0.0], [4.0, -1.2, 0.0]], 8).damping(fx!(3)));
        rig.tie(rope, Place::Start, Target::World);
        let stuck =
            ControlDef::rope(rope, [Place::At(fx!(2)), Place::Start], Effect::Adhere { distance: fx!(0.1) });
        let control = rig.order(stuck.target(ceiling));
        rig.run(8.0);
        let points = rig.points(rope);
        check.close("the held end", points[0], [0.0, -1.2, 0.0], 1e-9);
        check.near("the last that adheres", points[4].y, -1.1, 1e-8);
        check.near("the free end", points[8].y, -3.1, 0.01);
        rig.remove_rope(rope).unwrap();
        rig.step();
        assert!(rig.events().iter().any(|event| event.kind == EventKind::ControlLost(control)));
    });
}

#[test]
fn particles_are_expelled_the_shortest_way_or_a_given_one_and_counted() {
    sweep(
        [(None, [0.0, -1.0]), (Some(vec3!(0, 3, 0)), [0.0, 1.0]), (Some(vec3!(0, 1, 1)), [1.9, 1.0])],
        |(direction, [z, y]), check| {
            let mut rig = Rig::space(240);
            let block = rig.add(weight(1.0, DVec3::ZERO).shape(cuboid([1.25, 1.0, 5.0])));
            let rope = rig.lay(line([[-2.0, -0.9, 0.0], [2.0, -0.9, 0.0]], 8).collide(false));
            let control = rig.order(ControlDef::rope(rope, WHOLE, Effect::Expel { direction }).target(block));
            rig.step();
            check.that(rig[control].count() == 5, &format!("it counts {}, want 5", rig[control].count()));
            check.close("the middle", rig.points(rope)[4], [0.0, y, z], 1e-6);
            check.close("an end", rig.points(rope)[0], [-2.0, -0.9, 0.0], 1e-6);
            check.close("the block's velocity", rig.velocity(block), DVec3::ZERO, 0.0);
        },
    );
}

#[test]
fn an_expelled_rope_rides_a_lift_and_flies_off_when_it_stops() {
    sweep(RATES, |rate, check| {
        let mut rig = Rig::earth(rate);
        let lift = rig.add(BodyDef::kinematic().shape(cuboid([3.0, 1.0, 3.0])).velocity(vec3!(0, 5, 0)));
        let rope = rig.lay(line([[-1.0, 1.5, 0.0], [1.0, 1.5, 0.0]], 4).collide(false));
        let control =
            rig.order(ControlDef::rope(rope, WHOLE, Effect::Expel { direction: None }).target(lift));
        let heights = rig.watch(1.0, |rig| rig.points(rope)[2].y - rig.position(lift).y);
        check.at_least("the least height", least(heights), 1.0 - 1e-8);
        check.that(rig[control].count() == 5, "all of it rests on the lift");
        rig.set_velocity(lift, Vec3::ZERO).unwrap();
        rig.run(0.5);
        check.near("the flight", rig.points(rope)[2].y - 6.0, 2.5 - G / 8.0, 0.01);
        check.that(rig[control].count() == 0, "none of it touches");
    });
}
