//! Removal, errors and limits.

use tautline::limits::*;
use tautline::{
    BodyDef, BodyId, Error, EventKind, Fx, JointDef, JointFrame, JointKind, Motor, Snapshot, Vec3, World, fx,
    vec3,
};

use super::{axle, position_motor, spring_motor, velocity_motor};

const TINY: Fx = Fx::EPSILON;

fn world_with_body() -> (World, BodyId) {
    let mut world = World::default();
    let body = world.create_body(BodyDef::dynamic()).unwrap();
    (world, body)
}

#[track_caller]
fn refused(def: impl Fn(BodyId) -> JointDef, start: &str) {
    let (mut world, body) = world_with_body();
    let before = world.hash();
    let error = world.create_joint(def(body).name("knee")).unwrap_err().to_string();
    assert!(error.starts_with(&format!("joint \"knee\": {start}")), "{error}");
    assert_eq!(world.hash(), before);
}

/// Both ends of a range must run and save, and a value just past either must be refused.
#[track_caller]
fn ranges(start: &str, [least, most]: [Fx; 2], def: impl Fn(BodyId, Fx) -> JointDef) {
    for (at, past) in [(least, least - TINY), (most, most + TINY)] {
        let (mut world, body) = world_with_body();
        world.create_joint(def(body, at)).unwrap();
        (0..3).for_each(|_| world.step());
        assert_eq!(Snapshot::from_bytes(&world.snapshot().to_bytes()).unwrap().hash(), world.hash());
        refused(|body| def(body, past), start);
    }
}

#[test]
fn a_joint_that_makes_no_sense_is_refused_by_name() {
    refused(|body| JointDef::hinge(body, Vec3::ZERO, Vec3::ZERO), "`axis` has no length");
    refused(|body| axle(body).limits([fx!(1), fx!(-1)]), "`limits` has its min, 1, above its max, -1");
    refused(|body| axle(body).body_b(body), "`body_b` is the same body");
    refused(|body| JointDef::fixed(body).frame_b(JointFrame::default()), "`frame_b` needs a `frame_a`");
    refused(|body| JointDef::fixed(body).limits([Fx::ZERO; 2]), "`limits` needs a joint that can move");
    refused(|body| JointDef::fixed(body).max_friction(TINY), "`max_friction` needs a joint that can move");
    refused(|body| JointDef::fixed(body).motor(velocity_motor(1.0, 1.0)), "`motor` needs a hinge");
    refused(|body| JointDef::ball(body, Vec3::ZERO).motor(velocity_motor(1.0, 1.0)), "`motor` needs a hinge");
    refused(|body| axle(body).cone(Fx::ONE), "`cone` needs a ball");
    for (frame, problem) in [
        (JointFrame::new(Vec3::ZERO, Vec3::ZERO, Vec3::X), "has an `axis` of no length"),
        (JointFrame::new(Vec3::ZERO, Vec3::Z, Vec3::ZERO), "has a `zero` of no length"),
        (JointFrame::new(Vec3::ZERO, Vec3::Z, vec3!(0.001, 0, -1)), "has a `zero` along its `axis`"),
        (JointFrame::default().positive(-Vec3::Y), "is mirrored"),
        (JointFrame::default().positive(vec3!(1, 1, 0)), "has a `positive` that is not"),
        (JointFrame::default().positive(Vec3::ZERO), "has a `positive` that is not"),
    ] {
        refused(|body| JointDef::framed(JointKind::Hinge, body, frame), &format!("`frame_a` {problem}"));
        refused(|body| axle(body).frame_b(frame), &format!("`frame_b` {problem}"));
    }
}

#[test]
fn each_limit_is_accepted_and_a_value_past_it_refused() {
    let (forces, travels) = ([Fx::ZERO, MAX_FORCE], [-MAX_TRAVEL, MAX_TRAVEL]);
    let at = |x| JointFrame::new(Vec3::X * x, Vec3::Z, Vec3::X);
    ranges("`pivot`", [-MAX_SIZE, MAX_SIZE], |body, x| JointDef::ball(body, Vec3::X * x));
    ranges("`frame_a`", [-MAX_SIZE, MAX_SIZE], |body, x| JointDef::framed(JointKind::Fixed, body, at(x)));
    ranges("`frame_b`", [-MAX_COORDINATE, MAX_COORDINATE], |body, x| axle(body).frame_b(at(x)));
    ranges("`limits`", travels, |body, limit| axle(body).limits([limit; 2]));
    ranges("`cone`", [MIN_CONE, MAX_CONE], |body, cone| JointDef::ball(body, Vec3::X).cone(cone));
    ranges("`max_friction`", forces, |body, most| axle(body).max_friction(most));
    ranges("`break_force`", forces, |body, most| axle(body).break_force(most));
    ranges("`break_torque`", forces, |body, most| axle(body).break_torque(most));

    let motor = |key: &str, range, motor: fn(Fx) -> Motor| {
        let slides = key == "max_force" || range == [-MAX_SPEED, MAX_SPEED];
        let def = |body| if slides { JointDef::slider(body, Vec3::Y) } else { axle(body) };
        ranges(&format!("`motor` is out of range: `{key}`"), range, |body, value| {
            def(body).motor(motor(value))
        });
    };
    const BIG: Fx = MAX_FORCE;
    for key in ["max_torque", "max_force"] {
        motor(key, forces, |max_effort| Motor::Velocity { speed: Fx::ONE, max_effort });
    }
    for most in [MAX_SPEED, MAX_ANGULAR_SPEED] {
        motor("speed", [-most, most], |speed| Motor::Velocity { speed, max_effort: BIG });
    }
    motor("target", travels, |target| Motor::Position { target, max_speed: Fx::ONE, max_effort: BIG });
    let speeds = [Fx::ZERO, MAX_ANGULAR_SPEED];
    motor("max_speed", speeds, |max_speed| Motor::Position {
        target: MAX_TRAVEL,
        max_speed,
        max_effort: BIG,
    });
    const fn spring(target: Fx, stiffness: Fx, damping: Fx) -> Motor {
        Motor::Spring { target, stiffness, damping, max_effort: BIG }
    }
    motor("target", travels, |target| spring(target, BIG, TINY));
    motor("stiffness", forces, |stiffness| spring(Fx::ONE, stiffness, Fx::ZERO));
    motor("damping", forces, |damping| spring(MAX_TRAVEL, TINY, damping));
}

#[test]
fn a_refused_retune_changes_nothing() {
    let (mut world, body) = world_with_body();
    let joint = world.create_joint(axle(body).motor(position_motor(1.0, 1.0, 1.0))).unwrap();
    let before = world.hash();
    let change = world.retune_joint(joint, |props| {
        (props.collide, props.motor) = (true, Some(spring_motor(0.0, -1.0, 0.0, 1.0)));
    });
    assert!(matches!(change, Err(Error::Invalid { field: "motor", .. })), "{change:?}");
    assert_eq!(world.hash(), before);
}

#[test]
fn joints_go_with_either_body_and_their_ids_go_stale() {
    let (mut world, hip) = world_with_body();
    let shin = world.create_body(BodyDef::dynamic()).unwrap();
    let defs = [axle(hip).name("top").tag(1), axle(shin).body_b(hip).name("knee").tag(2), axle(shin)];
    let [top, knee, ankle] = defs.map(|def| world.create_joint(def).unwrap());
    assert_eq!(world.find_joint("knee"), Some(knee));
    world.remove_body(hip).unwrap();
    world.step();
    let events: Vec<_> =
        world.events().iter().map(|event| (event.kind, event.name.as_str(), event.tag)).collect();
    assert_eq!(events, [(EventKind::JointLost(top), "top", 1), (EventKind::JointLost(knee), "knee", 2)]);
    assert_eq!(world.joints().map(|(id, _)| id).collect::<Vec<_>>(), [ankle]);
    for outcome in [
        world.remove_joint(knee),
        world.retune_joint(top, |_| ()),
        world.create_joint(axle(hip)).map(drop),
        world.create_joint(axle(shin).body_b(hip)).map(drop),
    ] {
        assert!(matches!(outcome, Err(Error::Missing { .. })), "{outcome:?}");
    }
    world.remove_joint(ankle).unwrap();
    (0..60).for_each(|_| world.step());
    assert!(world[shin].position().y < fx!(-4.9));
}
