//! What is refused is named, and changes nothing.

use std::fmt::Debug;

use glam::DVec3;
use tautline::limits::*;
use tautline::{
    AnchorDef, BodyDef, BodyId, BodyKind, ControlDef, Effect, Error, Fx, LeaderPoints, Place, Pose, Quat,
    Shape, Vec3, World, fx, vec3,
};

use super::{ball, hinge, weld};
use crate::rig::{Rig, cuboid, line};

const AIM: Effect = Effect::Aim { axis: Vec3::X, point: Vec3::ZERO };
const ADHERE: Effect = Effect::Adhere { distance: Fx::ONE };
const PUSH: Effect = Effect::Push { force: Vec3::X, point: Vec3::ZERO, torque: Vec3::ZERO };
const EXPEL: Effect = Effect::Expel { direction: None };
const WHOLE: [Place; 2] = [Place::Start, Place::End];

#[track_caller]
fn refuses<T: Debug>(world: &World, words: &str, command: impl FnOnce(&mut World) -> Result<T, Error>) {
    let mut copy = world.clone();
    let error = command(&mut copy).expect_err(words).to_string();
    assert!(error.contains(words), "want {words:?} in: {error}");
    assert_eq!(copy.hash(), world.hash(), "{error}");
}

/// A hip, a knee on a hinge, a foot welded to that, and a free lamp.
fn leg() -> (Rig, [BodyId; 4]) {
    let mut rig = Rig::earth(60);
    let bodies = ["hip", "knee", "foot", "lamp"]
        .map(|name| rig.add(BodyDef::kinematic().name(name).shape(cuboid([0.1; 3]))));
    rig.create_anchor(AnchorDef::new(bodies[0], bodies[1], hinge(DVec3::X, Vec3::Z)).name("thigh")).unwrap();
    rig.create_anchor(AnchorDef::new(bodies[1], bodies[2], weld(DVec3::X)).name("shin")).unwrap();
    (rig, bodies)
}

#[test]
fn a_loop_and_a_second_leader_name_their_bodies() {
    let (rig, [hip, knee, foot, lamp]) = leg();
    let link = |leader, follower| {
        move |world: &mut World| world.create_anchor(AnchorDef::new(leader, follower, [Vec3::ZERO]).name("x"))
    };
    refuses(
        &rig,
        r#"anchor "x": `leader` would close a loop: "hip" -> "knee" -> "foot" -> "hip""#,
        link(foot, hip),
    );
    refuses(&rig, r#"loop: "lamp" -> "lamp""#, link(lamp, lamp));
    refuses(
        &rig,
        r#"`follower` is "foot", which follows "knee" and cannot follow "hip" too"#,
        link(hip, foot),
    );
    let thigh = rig.anchor_of(knee).unwrap();
    refuses(&rig, r#"loop: "knee" -> "foot" -> "knee""#, |world| world.relead_anchor(thigh, foot));
}

#[test]
fn bad_points_name_their_anchor() {
    let (rig, [hip, knee, _, lamp]) = leg();
    let (near, far) = (Vec3::Y * (MIN_ANCHOR_SPREAD - Fx::EPSILON), Vec3::Z * (MAX_SIZE + Fx::EPSILON));
    let cases: [(LeaderPoints, &str); 5] = [
        ([Vec3::X, Vec3::X + near].into(), "has points 0 and 1 that coincide"),
        ([Vec3::X, Vec3::Y, Vec3::Y].into(), "has points 1 and 2 that coincide"),
        ([Vec3::ZERO, vec3!(1, 2, 3), vec3!(-0.1, -0.2, -0.3)].into(), "lie on one line"),
        ([Vec3::ZERO, Vec3::X, vec3!(2, 0, 0) + near].into(), "lie on one line"),
        ([far].into(), "is "),
    ];
    let thigh = rig.anchor_of(knee).unwrap();
    for (points, problem) in cases {
        let words = format!("anchor \"thigh\": `leader_points` {problem}");
        refuses(&rig, &words, |world| world.create_anchor(AnchorDef::new(hip, lamp, points).name("thigh")));
        refuses(&rig, &words, |world| world.retune_anchor(thigh, |props| props.leader_points = points));
    }
    refuses(&rig, "`follower_point`", |world| world.retune_anchor(thigh, |props| props.follower_point = far));
    refuses(&rig, "`name`", |world| world.retune_anchor(thigh, |props| props.name = "n".repeat(256).into()));
    let least = [Vec3::ZERO, Vec3::X * MIN_ANCHOR_SPREAD, Vec3::Y * MIN_ANCHOR_SPREAD];
    rig.clone().create_anchor(AnchorDef::new(hip, lamp, least).follower_point(Vec3::X * MAX_SIZE)).unwrap();
}

#[test]
fn a_fixed_body_cannot_follow() {
    let (mut rig, [hip, knee, foot, _]) = leg();
    rig.retune_body(hip, |props| props.kind = BodyKind::Fixed).unwrap();
    let wall = rig.add(BodyDef::fixed());
    refuses(&rig, "is body#4.0, which is fixed", |world| {
        world.create_anchor(AnchorDef::new(hip, wall, [Vec3::X]))
    });
    refuses(&rig, r#"anchor "thigh": `follower` is "hip", which is fixed"#, |world| world.reroot(foot));
    refuses(&rig, r#"body "knee": `kind` cannot be fixed while it follows by the anchor "thigh""#, |world| {
        world.retune_body(knee, |props| props.kind = BodyKind::Fixed)
    });
}

#[test]
fn a_command_that_an_anchor_would_override_is_refused() {
    let (mut rig, [_, knee, foot, _]) = leg();
    let tilted = |at| Pose::new(at, Quat::from_axis_angle(Vec3::X, fx!(0.01)));
    refuses(&rig, r#"body "knee": `velocity` is set by the anchor "thigh""#, |world| {
        world.set_velocity(knee, Vec3::X)
    });
    refuses(&rig, "`position` is set by the anchor", |world| world.move_to(knee, Vec3::X));
    refuses(&rig, "`position` is set by the anchor", |world| world.set_pose(knee, vec3!(1.01, 0, 0)));
    refuses(&rig, r#"`rotation` is not open to it: the anchor "thigh" turns only about"#, |world| {
        world.set_pose(knee, tilted(Vec3::X))
    });
    refuses(&rig, "`angular_velocity` is not open", |world| {
        world.set_angular_velocity(knee, vec3!(0, 0.1, 1))
    });
    refuses(&rig, r#"the anchor "shin" does not turn"#, |world| world.set_angular_velocity(foot, Vec3::Z));
    refuses(&rig, "magnitude must be at most", |world| world.set_angular_velocity(knee, vec3!(0, 0, 501)));
    rig.enable_anchors(false);
    rig.set_velocity(knee, Vec3::X).and(rig.set_pose(foot, tilted(Vec3::Y))).unwrap();
}

#[test]
fn what_is_gone_is_named() {
    let (mut rig, [hip, knee, foot, lamp]) = leg();
    let (thigh, shin) = (rig.anchor_of(knee).unwrap(), rig.anchor_of(foot).unwrap());
    let control = rig.order(ControlDef::body(lamp, AIM).target(foot));
    let rope = rig.lay(line([DVec3::ZERO, DVec3::X], 2));
    rig.remove_body(foot).and(rig.remove_rope(rope)).unwrap();
    let body = "body#2.0 does not exist";
    refuses(&rig, body, |world| world.create_anchor(AnchorDef::new(foot, lamp, [Vec3::X])));
    refuses(&rig, body, |world| world.create_anchor(AnchorDef::new(hip, foot, [Vec3::X])));
    refuses(&rig, body, |world| world.relead_anchor(thigh, foot));
    refuses(&rig, body, |world| world.reroot(foot));
    refuses(&rig, body, |world| world.clear_anchors_of(foot));
    refuses(&rig, body, |world| world.create_control(ControlDef::body(foot, AIM)));
    refuses(&rig, body, |world| world.create_control(ControlDef::body(lamp, AIM).target(foot)));
    refuses(&rig, "rope#0.0 does not", |world| {
        world.create_control(ControlDef::rope(rope, WHOLE, EXPEL).target(hip))
    });
    refuses(&rig, "anchor#1.0 does not", |world| world.remove_anchor(shin));
    refuses(&rig, "control#0.0 does not", |world| world.remove_control(control));
}

#[test]
fn a_control_must_suit_what_it_names() {
    let (mut rig, [hip, knee, foot, lamp]) = leg();
    let (stone, rope) = (rig.add(BodyDef::dynamic()), rig.lay(line([DVec3::ZERO, DVec3::X], 2)));
    let sheet =
        rig.add(BodyDef::fixed().shape(Shape::mesh(&[Vec3::X, Vec3::Y, Vec3::Z], &[[0, 1, 2]]).unwrap()));
    let (on_lamp, zero, huge) = (|effect| ControlDef::body(lamp, effect), Vec3::ZERO, Vec3::X * Fx::MAX);
    let cases = [
        (ControlDef::body(stone, AIM), "`body` must be kinematic"),
        (ControlDef::body(foot, PUSH), "`body` must be dynamic, or be carried by a dynamic body"),
        (ControlDef::body(stone, PUSH).target(hip), "`target` means nothing to a push"),
        (on_lamp(AIM).target(lamp), "`target` is the controlled body itself"),
        (on_lamp(ADHERE), "`target` must be a body that has a shape"),
        (on_lamp(ADHERE).target(stone), "`target` must be a body that has a shape"),
        (on_lamp(EXPEL).target(hip), "`effect` acts on a rope"),
        (ControlDef::rope(rope, WHOLE, AIM), "`effect` acts on a body"),
        (
            ControlDef::rope(rope, WHOLE, EXPEL).target(sheet),
            "`target` must be a body that has a shape with an inside",
        ),
        (
            ControlDef::rope(rope, [Place::Start, Place::Particle(3)], EXPEL).target(hip),
            "`between` asks for particle 3",
        ),
        (
            ControlDef::body(knee, ADHERE).target(lamp),
            r#"`effect` would set the body's position, which the anchor "thigh" sets"#,
        ),
        (
            ControlDef::body(foot, AIM),
            r#"`effect` would set the body's rotation, which the anchor "shin" sets"#,
        ),
        (on_lamp(Effect::Aim { axis: zero, point: zero }), "`axis` is zero"),
        (on_lamp(Effect::Aim { axis: huge, point: huge }), "`point` is"),
        (on_lamp(Effect::Align { axis: huge, direction: zero, through: None }), "`direction` is zero"),
        (on_lamp(Effect::Align { axis: huge, direction: huge, through: Some(huge) }), "`through` is"),
        (on_lamp(Effect::Match { rotation: [Fx::ZERO; 4].into(), position: None }), "`rotation` is zero"),
        (on_lamp(Effect::Match { rotation: Quat::IDENTITY, position: Some(huge) }), "`position` is"),
        (on_lamp(Effect::Adhere { distance: -Fx::EPSILON }), "`distance` is"),
        (on_lamp(Effect::Expel { direction: Some(zero) }), "`direction` is zero"),
        (on_lamp(Effect::Push { force: huge, point: zero, torque: zero }), "`force` is"),
        (on_lamp(Effect::Push { force: zero, point: huge, torque: zero }), "`point` is"),
        (on_lamp(Effect::Push { force: zero, point: zero, torque: huge }), "`torque` is"),
    ];
    for (def, problem) in cases {
        refuses(&rig, &format!("control \"c\": {problem}"), |world| world.create_control(def.name("c")));
    }
}

#[test]
fn nothing_may_override_a_control_or_be_overridden_by_it() {
    let (mut rig, [hip, knee, foot, lamp]) = leg();
    let aim = rig.order(ControlDef::body(lamp, AIM).name("aim"));
    rig.order(ControlDef::body(lamp, ADHERE).target(foot).name("stick"));
    rig.order(ControlDef::body(knee, AIM).name("kick"));
    let pin = Effect::Match { rotation: Quat::IDENTITY, position: Some(Vec3::X) };
    refuses(&rig, r#"rotation, which the control "aim" sets"#, |world| {
        world.create_control(ControlDef::body(lamp, AIM))
    });
    refuses(&rig, r#"position, which the control "stick" sets"#, |world| {
        world.retune_control(aim, |props| props.effect = pin)
    });
    refuses(&rig, "to be pushed", |world| world.retune_control(aim, |props| props.effect = PUSH));
    refuses(&rig, r#"takes its position from the control "stick""#, |world| {
        world.create_anchor(AnchorDef::new(hip, lamp, ball(DVec3::X)))
    });
    refuses(&rig, r#"takes its rotation from the control "kick""#, |world| world.reroot(foot));
    refuses(&rig, r#"`angular_velocity` is set by the control "aim""#, |world| {
        world.set_angular_velocity(lamp, Vec3::X)
    });
    refuses(&rig, "`position` is set by the control", |world| world.move_to(lamp, Vec3::X));
    refuses(&rig, r#"`kind` does not suit the control "aim""#, |world| {
        world.retune_body(lamp, |props| props.kind = BodyKind::Dynamic)
    });
    refuses(&rig, r#"`shape` does not suit the control "stick""#, |world| {
        world.retune_body(foot, |props| props.shape = None)
    });
    rig.order(ControlDef::body(hip, pin));
    refuses(&rig, "`velocity` is set by the control control#3.0", |world| world.set_velocity(hip, Vec3::X));
    refuses(&rig, "`position` is set by the control", |world| world.set_pose(hip, Vec3::Y));
}

#[test]
fn a_full_world_says_so() {
    let mut rig = Rig::earth(60);
    let hub = rig.add(BodyDef::dynamic());
    (0..MAX_ANCHORS).for_each(|_| _ = rig.mount(hub, ball(DVec3::X)));
    let extra = rig.add(BodyDef::kinematic());
    refuses(&rig, "at most 50000 anchors", |world| {
        world.create_anchor(AnchorDef::new(hub, extra, [Vec3::X]))
    });
    let spokes = Vec::from_iter(rig.followers(hub).take(MAX_CONTROLS as usize));
    spokes.into_iter().for_each(|spoke| _ = rig.order(ControlDef::body(spoke, PUSH)));
    refuses(&rig, "at most 10000 controls", |world| world.create_control(ControlDef::body(hub, PUSH)));
}
