//! Refusals, sleep, rollback and scene keys.

use tautline::scene::Scene;
use tautline::{BodyDef, BodyKind, Character, Quat, Vec3, World, fx, vec3};

use super::person;
use crate::rig::{Rig, cuboid, ground, line, slab, weight};

#[test]
fn what_does_not_suit_a_character_is_refused_by_name() {
    let (mut rig, usual) = (Rig::earth(60), Character::default());
    let (walker, plain) = (rig.stand([0.0; 3]), rig.add(BodyDef::dynamic()));
    for (field, def) in [
        ("character", person([0.0; 3], usual).shape(cuboid([1.0; 3]))),
        ("character", person([0.0; 3], usual).kind(BodyKind::Kinematic)),
        ("character", person([0.0; 3], usual).sensor(true)),
        ("step_height", person([0.0; 3], usual.step_height(fx!(-0.1)))),
        ("step_height", person([0.0; 3], usual.step_height(fx!(2)))),
        ("max_slope", person([0.0; 3], usual.max_slope(fx!(45)))),
        ("max_force", person([0.0; 3], usual.max_force(fx!(-1)))),
        ("air_force", person([0.0; 3], usual.air_force(fx!(-1)))),
    ] {
        rig.refuses(field, |world| world.create_body(def));
    }
    rig.refuses("character", |world| world.retune_body(walker, |props| props.shape = None));
    rig.refuses("character", |world| world.walk(plain, Vec3::X));
    rig.refuses("character", |world| world.jump(plain, fx!(1)));
    rig.refuses("velocity", |world| world.walk(walker, vec3!(2000, 0, 0)));
    rig.refuses("speed", |world| world.jump(walker, fx!(-1)));
}

#[test]
fn it_sleeps_while_it_is_told_to_stand_and_falls_when_its_ground_goes() {
    let mut rig = Rig::earth(60);
    rig.retune(|settings| settings.sleep = true).unwrap();
    let (floor, walker) = (rig.add(ground()), rig.stand([0.0; 3]));
    rig.watch(1.0, |rig| rig.go(walker, [0.0; 3]));
    assert!(rig[walker].is_asleep() && rig[walker].is_grounded());
    rig.go(walker, [0.005, 0.0, 0.0]);
    rig.run(2.0);
    assert!((rig.soles(walker).x - 0.01).abs() < 1e-3);
    rig.remove_body(floor).unwrap();
    assert!(!rig[walker].is_grounded());
}

#[test]
fn to_face_it_in_each_tick_does_not_trip_it() {
    let mut rig = Rig::earth(60);
    rig.add(ground());
    rig.add(slab([6.0, 0.1, 0.0], [5.0, 0.1, 5.0]));
    let walker = rig.stand([0.0; 3]);
    rig.go(walker, [2.0, 0.0, 0.0]);
    rig.watch(1.5, |rig| {
        let facing = Quat::from_axis_angle(Vec3::Y, fx!(0.1)) * rig[walker].rotation();
        let pose = tautline::Pose::new(rig[walker].position(), facing);
        rig.set_pose(walker, pose).unwrap();
    });
    assert!(rig.soles(walker).distance([2.9, 0.2, 0.0].into()) < 0.02);
}

#[test]
fn all_of_its_state_is_in_the_snapshot() {
    let mut rig = Rig::earth(30);
    rig.add(ground());
    rig.add(slab([3.0, 0.1, 0.0], [2.0, 0.1, 5.0]));
    rig.add(weight(10.0, [3.0, 0.6, 0.0]).shape(cuboid([0.4; 3])));
    let [leader, follower] = [0.0, -2.0].map(|x| rig.stand([x, 0.0, 0.0]));
    rig.link(leader, line([[0.0, 0.9, 0.0], [-2.0, 0.9, 0.0]], 6), follower);
    rig.go(leader, [3.0, 0.0, 0.0]);
    rig.run_restoring(1.0);
    rig.jump(follower, fx!(3)).unwrap();
    rig.run_restoring(1.0);
}

#[test]
fn scene_keys_and_commands_are_its_calls() {
    let scene = Scene::parse(
        r#"
        body = [{ name = "a", shape = { type = "capsule", radius = 0.3, half_height = 0.6 }, mass = 80, position = [0, 0.9, 0], character = { step_height = 0.2, max_slope = 0.5, max_force = 700, air_force = 9 } }]
        command = [
            { tick = 0, do = "walk", body = "a", velocity = [1, 0, 2] },
            { tick = 0, do = "jump", body = "a", speed = 3 },
            { tick = 0, do = "teleport", body = "a", position = [4, 5, 6] },
        ]"#,
    )
    .unwrap();
    let (mut loaded, mut built) = (scene.world(), World::default());
    scene.apply_due(&mut loaded).unwrap();
    let character =
        Character::default().step_height(fx!(0.2)).max_slope(fx!(0.5)).max_force(fx!(700)).air_force(fx!(9));
    let body = built.create_body(person([0.0; 3], character).name("a")).unwrap();
    built
        .walk(body, vec3!(1, 0, 2))
        .and(built.jump(body, fx!(3)))
        .and(built.teleport(body, vec3!(4, 5, 6)))
        .unwrap();
    assert_eq!(loaded.hash(), built.hash());
}
