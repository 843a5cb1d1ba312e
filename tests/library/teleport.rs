//! A body that is put elsewhere with all that it is tied to.

use glam::{DQuat, DVec3};
use tautline::{ActorDef, AnchorDef, BodyDef, BodyId, JointDef, Place, Pose, Vec3, fx, vec3};

use crate::rig::{Rig, cuboid, line, turn, vector, weight};

/// A hub with a hinged arm, a load on a rope, a rod and a carried lamp, all drifting and turning in space.
fn train() -> (Rig, [BodyId; 4]) {
    let mut rig = Rig::space(60);
    let hub = rig.add(weight(50.0, [0.0; 3]).velocity(vec3!(1, 0, 0)).angular_velocity(vec3!(0, 0.5, 1)));
    let (arm, load) = (
        rig.add(weight(5.0, [1.0, 0.0, 0.0])),
        rig.add(weight(20.0, [0.0, -3.0, 0.0]).velocity(vec3!(0, -1, 1))),
    );
    rig.create_joint(JointDef::hinge(arm, vec3!(0.5, 0, 0), Vec3::Z).body_b(hub)).unwrap();
    rig.link(hub, line([[0.0; 3], [0.0, -3.0, 0.0]], 8), load);
    let rod = rig.create_actor(ActorDef::rod([vec3!(0, -3, 0), vec3!(2, -3, 0)], 4)).unwrap();
    rig.attach(tautline::AttachmentDef::new(rod, Place::Start).target(load));
    let lamp = rig.add(BodyDef::kinematic());
    rig.create_anchor(AnchorDef::new(hub, lamp, [Vec3::Y])).unwrap();
    rig.run(0.3);
    (rig, [hub, arm, load, lamp])
}

#[test]
fn the_piece_goes_on_as_it_would_have() {
    let [(mut moved, bodies), (mut left, _)] = [train(), train()];
    let (spin, shift) =
        (DQuat::from_rotation_y(2.0) * DQuat::from_rotation_x(0.5), DVec3::new(500.0, 20.0, -3.0));
    let pose =
        Pose::new(vector(spin * moved.position(bodies[0]) + shift), turn(spin * moved.rotation(bodies[0])));
    moved.teleport(bodies[0], pose).unwrap();
    moved.run_restoring(0.5);
    left.run(0.5);
    for body in bodies {
        assert!(moved.position(body).distance(spin * left.position(body) + shift) < 0.002, "{body}");
        assert!(moved.velocity(body).distance(spin * left.velocity(body)) < 0.01, "{body}");
    }
}

#[test]
fn what_only_touches_it_or_cannot_be_pushed_stays() {
    let mut rig = Rig::earth(60);
    rig.retune(|settings| settings.sleep = true).unwrap();
    let post = rig.add(BodyDef::kinematic());
    let tray = rig.add(weight(5.0, [0.0; 3]).shape(cuboid([1.0, 0.1, 1.0])).lock_translation([true; 3]));
    let cup = rig.add(weight(1.0, [0.0, 0.2, 0.0]).shape(cuboid([0.1; 3])));
    rig.create_joint(JointDef::slider(tray, Vec3::X).body_b(post)).unwrap();
    rig.run(1.0);
    assert!(rig[cup].is_asleep());
    rig.teleport(tray, vec3!(9, 0, 0)).unwrap();
    rig.run(0.5);
    assert!(
        rig.position(post) == DVec3::ZERO && rig.position(cup).x.abs() < 1e-3 && rig.position(cup).y < -0.9
    );
}

#[test]
fn a_piece_that_would_leave_the_world_is_refused() {
    let (mut rig, [hub, .., lamp]) = train();
    rig.refuses("position", |world| world.teleport(hub, Vec3::Y * fx!(-1_999_999)));
    rig.refuses("position", |world| world.teleport(lamp, Vec3::X));
    rig.refuses("rotation", |world| world.teleport(hub, Pose::new(Vec3::X, [fx!(0); 4].into())));
}
