//! A holder that is put somewhere else tows its load at once and gives it no speed.

use glam::{DVec3, Vec3Swizzles};
use tautline::{BodyDef, BodyId, JointDef, Shape, Target, wide};

use crate::check::{greatest, sweep};
use crate::rig::{G, Link, Rig, cuboid, fixed, ground, line, slab, vector, weight};

fn put(rig: &mut Rig, body: BodyId, position: DVec3) {
    rig.set_pose(body, vector(position)).unwrap();
}

/// A hand at the origin, and a load 2 m below it.
fn hoist(rig: &mut Rig, load: BodyDef) -> (BodyId, BodyId, Link) {
    let below = DVec3::NEG_Y * 2.0;
    let (hand, load) = (rig.add(BodyDef::kinematic()), rig.add(load.position(vector(below))));
    (hand, load, rig.link(hand, line([DVec3::ZERO, below], 20), load))
}

fn crate_of(mass: f64) -> BodyDef {
    weight(mass, DVec3::ZERO).shape(cuboid([0.2; 3]))
}

#[test]
fn a_load_goes_to_the_nearest_place_that_its_rope_reaches() {
    let moves = [[0.0, 0.015, 0.0], [0.0, 0.2, 0.0], [0.2, 0.0, 0.0], [1.0, 0.5, -2.0], [3e4, 0.0, 0.0]];
    let cases = moves.into_iter().zip([50.0, 1e4, 0.1, 1.0, 50.0]).zip([60, 20, 240, 60, 60]);
    sweep(cases, |((goal, mass), rate), check| {
        let (mut rig, goal) = (Rig::space(rate), DVec3::from(goal));
        let (hand, load, link) = hoist(&mut rig, crate_of(mass));
        let nearest = goal + (rig.position(load) - goal).normalize() * 2.0;
        put(&mut rig, hand, goal);
        check.at_most("stretch", greatest(rig.watch(0.25, |rig| rig.stretch(link.rope))), 1e-3);
        check.close("the load", rig.position(load), nearest, 0.005);
        check.at_most("speed", rig.velocity(load).length(), 0.01);
    });
}

#[test]
fn a_dynamic_body_tows_what_is_no_heavier() {
    sweep([(1.0, 3.0), (80.0, 0.1), (80.0, 30.0), (81.0, 3.0)], |(mass, rise), check| {
        let mut rig = Rig::space(60);
        let [leader, load] = [(80.0, 0.0), (mass, -2.0)]
            .map(|(mass, y)| rig.add(crate_of(mass).position(vector(DVec3::Y * y))));
        rig.link(leader, line([DVec3::ZERO, DVec3::NEG_Y * 2.0], 20), load);
        rig.run(0.1);
        put(&mut rig, leader, DVec3::Y * rise);
        rig.step();
        let towed = if mass <= 80.0 { rise } else { 0.0 };
        check.close("the leader", rig.position(leader), DVec3::Y * rise, 0.005);
        check.close("the load", rig.position(load), DVec3::Y * (towed - 2.0), 0.005);
        check.at_most("speed", rig.velocity(load).length(), 0.1);
    });
}

#[test]
fn a_load_that_is_led_up_in_every_tick_pulls_with_its_weight() {
    sweep([0.1, 1.0, 5.0, 30.0], |speed, check| {
        let mut rig = Rig::earth(60);
        let (hand, load, link) = hoist(&mut rig, crate_of(500.0));
        rig.run(0.5);
        for tick in 1..=30 {
            put(&mut rig, hand, DVec3::Y * speed * f64::from(tick) / 60.0);
            rig.run_restoring(1.0 / 60.0);
            check.at_most("stretch", rig.stretch(link.rope), 1e-3);
            check.near("force", rig.force(link.end), 500.0 * G, 0.03);
        }
        check.near("the load's height", rig.position(load).y, speed / 2.0 - 2.0, 1e-3);
    });
}

#[test]
fn a_spring_is_towed_as_it_is_stretched() {
    sweep([0.1, 6.0], |rise, check| {
        let mut rig = Rig::earth(60);
        let (hand, load, link) = hoist(&mut rig, crate_of(50.0).linear_damping(fixed(10.0)));
        rig.retune_attachment(link.end, |props| props.compliance = wide!(1e-4)).unwrap();
        rig.run(2.0);
        put(&mut rig, hand, DVec3::Y * rise);
        check.at_most("stretch", greatest(rig.watch(0.25, |rig| rig.stretch(link.rope))), 1e-3);
        check.near("the load's height", rig.position(load).y, rise - 2.0 - 50.0 * G * 1e-4, 1e-3);
    });
}

#[test]
fn a_pallet_on_slings_stays_level_and_keeps_its_cargo() {
    sweep([0.015, 0.08, 0.2, 5.0], |rise, check| {
        let (mut rig, deck) = (Rig::earth(60), DVec3::NEG_Y * 2.0);
        let hand = rig.add(BodyDef::kinematic());
        let pallet = rig.add(weight(1_000.0, deck - DVec3::Y * 0.1).shape(cuboid([1.0, 0.1, 1.0])));
        let cargo = rig.add(crate_of(20.0).position(vector(deck + DVec3::Y * 0.2)));
        for [x, z] in [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]] {
            rig.link(hand, line([DVec3::ZERO, deck + DVec3::new(x, 0.0, z)], 20), pallet);
        }
        rig.run(0.5);
        let before = [pallet, cargo].map(|body| rig.position(body));
        put(&mut rig, hand, DVec3::Y * rise);
        check.at_most("stretch", greatest(rig.watch(0.25, |rig| rig.worst_stretch())), 1e-3);
        for (body, before) in [pallet, cargo].into_iter().zip(before) {
            check.close("position", rig.position(body), before + DVec3::Y * rise, 0.002);
            check.at_most("speed", rig.velocity(body).length(), 0.01);
        }
    });
}

#[test]
fn slings_keep_their_length_when_the_hook_of_a_swinging_pallet_is_raised() {
    // A rise of about one segment is the most that a rope is drawn after, and the least that it could be carried by.
    sweep([0.1, 0.14, 0.15, 0.16, 0.2], |rise, check| {
        let (mut rig, top) = (Rig::earth(60), DVec3::Y * 3.0);
        let hook = rig.add(BodyDef::fixed().position(vector(top)));
        let pallet = rig.add(weight(20.0, DVec3::Y).shape(cuboid([0.6, 0.1, 0.6])));
        for (x, z, segments) in [(0.5, 0.5, 6), (-0.5, -0.5, 13), (0.5, -0.5, 14)] {
            rig.link(hook, line([top, DVec3::new(x, 1.1, z)], segments), pallet);
        }
        let swing = [(6, [-0.23, 9.77, 0.18]), (2, [-0.21, 12.6, -0.24]), (12, [-0.357, 15.67, -0.145])];
        for (wait, place) in swing.into_iter().chain([(3, [-0.362, 15.67 + rise, -0.15])]) {
            (0..wait).for_each(|_| rig.step());
            put(&mut rig, hook, place.into());
        }
        check.at_most("stretch", greatest(rig.watch(0.1, |rig| rig.worst_stretch())), 0.002);
    });
}

#[test]
fn a_rope_that_runs_over_its_own_load_stays_on_it() {
    sweep([0.05, 0.5, 6.0], |rise, check| {
        let (mut rig, start) = (Rig::earth(60), DVec3::NEG_Y * 2.0);
        let hand = rig.add(BodyDef::kinematic().position(vector([0.22, 0.0, 0.0])));
        let load = rig.add(crate_of(50.0).position(vector(start)).lock_rotation([true; 3]));
        // It is tied under the load, and comes up its side.
        let path = [[0.22, 0.0, 0.0], [0.22, -2.22, 0.0], [-0.1, -2.22, 0.0]];
        let rope = rig.link(hand, line(path, 20), load).rope;
        rig.run(1.0);
        let before = rig.position(load);
        put(&mut rig, hand, DVec3::new(0.22, rise, 0.0));
        check.at_most("stretch", greatest(rig.watch(0.25, |rig| rig.stretch(rope))), 0.005);
        check.close("the load", rig.position(load), before + DVec3::Y * rise, 0.01);
    });
}

#[test]
fn a_move_passes_on_through_joints_and_further_ropes() {
    sweep([0.2, 7.0], |rise, check| {
        let mut rig = Rig::earth(60);
        let (hand, block, _) = hoist(&mut rig, crate_of(5.0));
        let [swivel, load] = [-2.5, -4.5].map(|y| rig.add(crate_of(800.0).position(vector([0.0, y, 0.0]))));
        rig.create_joint(JointDef::ball(swivel, vector([0.0, -2.25, 0.0])).body_b(block)).unwrap();
        rig.link(swivel, line([-2.5, -4.5].map(|y| DVec3::Y * y), 10), load);
        rig.run(0.5);
        put(&mut rig, hand, DVec3::Y * rise);
        check.at_most("stretch", greatest(rig.watch(0.25, |rig| rig.worst_stretch())), 1e-3);
        check.close("the load", rig.position(load), DVec3::Y * (rise - 4.5), 0.002);
        check.at_most("speed", rig.velocity(load).length(), 0.01);
    });
}

#[test]
fn a_load_slides_along_the_ground_and_past_a_slanting_wall() {
    sweep([false, true], |has_wall, check| {
        let (mut rig, start) = (Rig::earth(60), DVec3::new(-2.0, 0.3, 0.0));
        rig.add(ground());
        let ball = weight(50.0, start).shape(Shape::Sphere { radius: fixed(0.3) });
        let (hand, load) = (rig.add(BodyDef::kinematic().position(vector([0.0, 0.1, 0.0]))), rig.add(ball));
        let rope = rig.link(hand, line([DVec3::Y * 0.1, start], 20), load).rope;
        if has_wall {
            // The rope passes it, and the ball does not.
            rig.add(slab([2.0, 1.0, 0.7], [0.5, 1.0, 0.5]));
        }
        rig.run(0.5);
        put(&mut rig, hand, DVec3::new(8.0, 0.1, 0.0));
        check.at_most("stretch", greatest(rig.watch(0.05, |rig| rig.stretch(rope))), 0.01);
        check.near(
            "its distance",
            rig.position(load).distance(rig.position(hand)),
            start.xy().with_y(0.2).length(),
            0.01,
        );
        check.near("its height", rig.position(load).y, 0.3, 0.01);
        check.that((rig.position(load).z < -0.05) == has_wall, "only the wall turns it aside");
    });
}

#[test]
fn a_load_is_not_towed_through_anything() {
    sweep(["beam", "rope", "hinge", "lock"], |kind, check| {
        let mut rig = Rig::space(60);
        let (hand, load, _) =
            hoist(&mut rig, crate_of(50.0).lock_translation([false, kind == "lock", false]));
        match kind {
            "beam" => _ = rig.add(slab([0.15, -1.0, 0.0], [0.05, 0.02, 1.0])),
            "rope" => {
                _ = rig.link(Target::World, line([[0.1, -1.0, -1.0], [0.1, -1.0, 1.0]], 10), Target::World)
            }
            "hinge" => _ = rig.create_joint(JointDef::ball(load, vector([0.0, -2.5, 0.0]))).unwrap(),
            _ => {}
        }
        put(&mut rig, hand, DVec3::Y * 3.0);
        rig.step();
        let stop = if matches!(kind, "beam" | "rope") { -1.22 } else { -2.0 };
        check.near("the load's height", rig.position(load).y, stop, 0.005);
    });
}
