//! Anchors and controls among contacts and sleep.

use glam::{DQuat, DVec3};
use tautline::{
    BodyDef, BodyId, BodyKind, ControlDef, Effect, Error, Fx, Place, Quat, Snapshot, Vec3, World, fx, vec3,
};

use super::{apart, ball, hinge, weld};
use crate::check::sweep;
use crate::rig::{Rig, cuboid, line, weight};

fn floored() -> Rig {
    let mut rig = Rig::earth(60).with_sleep();
    rig.add(BodyDef::fixed().position(-Vec3::Y).shape(cuboid([50.0, 1.0, 50.0])));
    rig
}

fn block(position: impl Into<DVec3>) -> BodyDef {
    weight(10.0, position).shape(cuboid([0.5; 3]))
}

#[test]
fn a_body_does_not_touch_what_it_carries_and_they_sleep_and_wake_together() {
    let mut rig = floored();
    let cart = rig.add(block([0.0, 0.5, 0.0]));
    let parts = [(); 3].map(|()| rig.add(BodyDef::kinematic().shape(cuboid([0.3; 3]))));
    for (leader, follower) in [(cart, parts[0]), (parts[0], parts[1]), (parts[0], parts[2])] {
        rig.lead(leader, follower, weld([0.2, 0.1, 0.0]));
    }
    rig.run(1.5);
    assert!(rig.position(cart).distance(DVec3::Y * 0.5) < 0.002);
    assert!(rig[cart].is_asleep() && parts.iter().all(|&part| rig[part].is_asleep()));
    rig.apply_impulse(cart, vec3!(30, 0, 0)).unwrap();
    rig.run(0.2);
    assert!(rig.position(cart).x > 0.4);
    assert!(rig.position(parts[2]).distance(rig[cart].pose().to_world(vec3!(0.4, 0.2, 0)).into()) < 1e-8);
}

#[test]
fn a_crate_sleeps_on_a_carried_deck_and_then_rides_round_on_it() {
    sweep([()], |(), check| {
        let mut rig = Rig::earth(60).with_sleep();
        let ground = rig.add(BodyDef::fixed());
        let mast = rig.mount(ground, hinge(DVec3::ZERO, Vec3::Y));
        let deck = rig.add(BodyDef::kinematic().shape(cuboid([2.0, 0.5, 2.0])));
        rig.lead(mast, deck, weld([4.0, 0.0, 0.0]));
        let load = rig.add(block([4.0, 1.0, 0.0]));
        rig.run(1.5);
        check.that(rig[load].is_asleep() && rig[deck].is_asleep(), "all is asleep");
        rig.set_angular_velocity(mast, vec3!(0, 0.2, 0)).unwrap();
        rig.run(1.0);
        let seat = |rig: &Rig| DVec3::from(rig[deck].pose().to_local(rig[load].position()));
        let gripped = seat(&rig);
        check.near("the slip until it grips", gripped.z, 0.8 * 0.8 / (2.0 * 0.5 * 9.81), 0.1);
        rig.run(5.0);
        check.close("its seat", seat(&rig), gripped, 0.002);
    });
}

#[test]
fn a_bat_at_the_end_of_a_chain_hits_in_the_tick_in_which_it_is_swung() {
    let mut rig = Rig::space(60).with_sleep();
    let ground = rig.add(BodyDef::fixed());
    let shoulder = rig.mount(ground, hinge(DVec3::ZERO, Vec3::Z));
    let bat = rig.add(BodyDef::kinematic().shape(cuboid([1.0, 0.02, 0.5])));
    rig.lead(shoulder, bat, weld([20.0, 0.0, 0.0]));
    let puck = rig.add(weight(0.1, [20.0, 0.3, 0.0]).shape(cuboid([0.05; 3])));
    rig.run(1.0);
    rig.set_angular_velocity(shoulder, vec3!(0, 0, 3)).unwrap();
    rig.step();
    assert!(rig.position(puck).y > rig.position(bat).y && rig.position(bat).y > 0.99);
}

#[test]
fn the_slowest_motion_of_a_followers_own_goes_on() {
    sweep([()], |(), check| {
        let mut rig = floored();
        let tower = rig.add(block([0.0, 0.5, 0.0]));
        let hand = rig.mount(tower, hinge(DVec3::Y, Vec3::Z));
        rig.set_angular_velocity(hand, vec3!(0, 0, 0.0001)).unwrap();
        let post = rig.add(BodyDef::fixed());
        let snail = rig.add(BodyDef::kinematic().position(vec3!(0, 9, 0)).velocity(vec3!(0.0001, 0, 0)));
        rig.order(
            ControlDef::body(snail, Effect::Match { rotation: Quat::IDENTITY, position: None }).target(post),
        );
        rig.run(5.0);
        check.near("the hand's turn", apart(rig.rotation(hand), rig.rotation(tower)), 5e-4, 0.001);
        check.near("the snail's way", rig.position(snail).x, 5e-4, 0.001);
    });
}

#[test]
fn what_is_steered_sleeps_until_its_target_moves() {
    sweep([BodyKind::Fixed, BodyKind::Kinematic, BodyKind::Dynamic], |kind, check| {
        let mut rig = Rig::space(60).with_sleep();
        let def = BodyDef::default().kind(kind);
        let (target, post) =
            (rig.add(def.position(vec3!(3, 1, 2)).shape(cuboid([1.0; 3]))), rig.add(BodyDef::fixed()));
        let (lamp, marker) = (rig.mount(post, ball(DVec3::ZERO)), rig.add(BodyDef::kinematic()));
        let rope = rig.lay(line([[0.0, 9.0, 0.0], [0.2, 9.0, 0.0]], 2).collide(false));
        rig.order(ControlDef::body(lamp, Effect::Aim { axis: Vec3::X, point: Vec3::ZERO }).target(target));
        rig.order(ControlDef::body(marker, Effect::Adhere { distance: Fx::ONE }).target(target));
        rig.order(
            ControlDef::rope(rope, [Place::Start, Place::End], Effect::Expel { direction: None })
                .target(target),
        );
        rig.run(1.5);
        check
            .that(rig[lamp].is_asleep() && rig[marker].is_asleep() && rig[rope].is_asleep(), "all is asleep");
        rig.set_pose(target, vec3!(0, 8.5, 0)).unwrap();
        rig.step();
        check.close("the beam", rig.rotation(lamp) * DVec3::X, DVec3::Y, 1e-7);
        check.near("the rope's height", rig.points(rope)[1].y, 9.5, 1e-7);
        let off = ((rig.position(marker) - rig.position(target)).abs() - 1.0).max(DVec3::ZERO);
        check.near("the marker's distance", off.length(), 1.0, 1e-6);
    });
}

#[test]
fn a_sleeping_load_wakes_when_anything_above_it_changes() {
    type Change = fn(&mut Rig, [BodyId; 3]) -> Result<(), Error>;
    let changes: [Change; 6] = [
        |rig, [post, ..]| rig.set_pose(post, Vec3::Y),
        |rig, [_, arm, _]| rig.set_angular_velocity(arm, Vec3::Z),
        |rig, [_, arm, _]| {
            let anchor = rig.anchor_of(arm).unwrap();
            rig.retune_anchor(anchor, |props| props.follower_point.y = fx!(-1))
        },
        |rig, [_, arm, _]| rig.remove_body(arm),
        |rig, [.., load]| rig.clear_anchors_of(load),
        |rig, [_, arm, _]| {
            rig.create_control(ControlDef::body(arm, Effect::Aim { axis: Vec3::X, point: Vec3::Y })).map(drop)
        },
    ];
    sweep(0..changes.len(), |case, check| {
        let mut rig = Rig::earth(60).with_sleep();
        let post = rig.add(BodyDef::fixed());
        let arm = rig.mount(post, ball(DVec3::ZERO));
        let load = rig.add(weight(5.0, DVec3::X));
        rig.lead(arm, load, weld(DVec3::X));
        rig.run(1.5);
        check
            .that(rig[load].is_asleep() && apart(rig.rotation(load), DQuat::IDENTITY) < 1e-4, "it is asleep");
        changes[case](&mut rig, [post, arm, load]).unwrap();
        rig.run(0.5);
        check.at_least("its move", rig.position(load).distance(DVec3::X), 0.2);
    });
}

#[test]
fn a_fresh_world_from_bytes_goes_on_alike_while_a_tree_sleeps_and_wakes() {
    let mut rig = floored();
    let cart = rig.add(block([0.0, 0.6, 0.0]));
    let arm = rig.mount(cart, hinge(DVec3::Y, Vec3::Y));
    let (lamp, trailer) = (rig.mount(arm, ball(DVec3::X)), rig.add(block([2.0, 0.6, 0.0])));
    rig.lead(cart, trailer, hinge([2.0, 0.0, 0.0], Vec3::Z));
    rig.order(ControlDef::body(lamp, Effect::Aim { axis: Vec3::X, point: Vec3::ZERO }).target(trailer));
    let push = Effect::Push { force: vec3!(300, 0, 0), point: -Vec3::Y, torque: Vec3::ZERO };
    let thruster = rig.order(ControlDef::body(arm, push).enabled(false));
    let (mut copy, mut sleep) = (rig.clone(), Vec::new());
    for tick in 0..200 {
        for world in [&mut *rig, &mut copy] {
            if [80, 90].contains(&tick) {
                world.retune_control(thruster, |props| props.enabled = tick == 80).unwrap();
            }
            world.step();
        }
        copy = World::from(Snapshot::from_bytes(&copy.snapshot().to_bytes()).unwrap());
        assert_eq!(copy.hash(), rig.hash(), "tick {tick}");
        sleep.push(rig[lamp].is_asleep());
    }
    sleep.dedup();
    assert_eq!(sleep, [false, true, false, true]);
}
