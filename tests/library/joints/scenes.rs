//! Joints in scene files.

use tautline::scene::Scene;
use tautline::{BodyDef, JointDef, JointFrame, JointKind, Vec3, World, fx, vec3};

use super::{position_motor, spring_motor, velocity_motor};

fn scene(joint: &str) -> Result<Scene, String> {
    let bodies = r#"body = [{ name = "a", position = [1, 2, 3] }, { name = "b" }]"#;
    Scene::parse(&format!("{bodies}\n[[joint]]\nname = 'j'\nbody_a = 'a'\n{joint}"))
        .map_err(|error| error.to_string())
}

#[test]
fn every_key_makes_the_same_joint_as_its_call() {
    let mut start = World::default();
    let a = start.create_body(BodyDef::dynamic().name("a").position(vec3!(1, 2, 3))).unwrap();
    let b = start.create_body(BodyDef::dynamic().name("b")).unwrap();
    let frames = [JointFrame::new(Vec3::X, Vec3::Y, Vec3::Z), JointFrame::default()];
    for (keys, def) in [
        (
            "type = 'fixed'\nbody_b = 'b'\ntag = 4\npriority = -2\ncollide = true\nbreak_force = 5\nbreak_torque = 6",
            JointDef::fixed(a).body_b(b).tag(4).priority(-2).collide(true).break_force(fx!(5)).break_torque(fx!(6)),
        ),
        ("type = 'ball'\npivot = [1, 0, 0]\nmax_friction = 2", JointDef::ball(a, Vec3::X).max_friction(fx!(2))),
        (
            "type = 'ball'\npivot = [1, 0, 0]\naxis = [0, 0, 1]\ncone = 1\nlimits = [-1, 2]",
            JointDef::new(JointKind::Ball, a, Vec3::X, Vec3::Z).cone(fx!(1)).limits([fx!(-1), fx!(2)]),
        ),
        (
            "type = 'slider'\naxis = [1, 0, 0]\nmotor = { type = 'position', target = 1, max_speed = 2, max_force = 3 }",
            JointDef::slider(a, Vec3::X).motor(position_motor(1.0, 2.0, 3.0)),
        ),
        (
            "type = 'hinge'\npivot = [0, 1, 0]\naxis = [1, 0, 0]\nmotor = { type = 'velocity', speed = 1, max_torque = 2 }",
            JointDef::hinge(a, Vec3::Y, Vec3::X).motor(velocity_motor(1.0, 2.0)),
        ),
        (
            "type = 'hinge'\nframe_a = { pivot = [1, 0, 0], axis = [0, 1, 0], zero = [0, 0, 1], positive = [1, 0, 0] }
             frame_b = { pivot = [0, 0, 0], axis = [0, 0, 1], zero = [1, 0, 0] }
             motor = { type = 'spring', target = 1, stiffness = 2, damping = 3, max_torque = 4 }",
            JointDef::framed(JointKind::Hinge, a, frames[0]).frame_b(frames[1]).motor(spring_motor(1.0, 2.0, 3.0, 4.0)),
        ),
    ] {
        let mut world = start.clone();
        world.create_joint(def.name("j")).unwrap();
        assert_eq!(scene(keys).unwrap().world().hash(), world.hash(), "{keys}");
    }
}

#[test]
fn a_mistake_is_named() {
    let hinge = "type = 'hinge'\npivot = [0, 0, 0]\naxis = [0, 0, 1]";
    let frame = "{ pivot = [0, 0, 0], axis = [0, 0, 1], zero = [1, 0, 0] }";
    for (keys, problem) in [
        ("type = 'hige'".into(), "did you mean `hinge`"),
        ("type = 'hinge'\naxis = [0, 0, 1]".into(), "needs `pivot` or `frame_a`"),
        ("type = 'slider'".into(), "`axis` is missing"),
        ("type = 'ball'\npivot = [0, 0, 0]\ncone = 1".into(), "`axis` is missing"),
        ("type = 'slider'\naxis = [0, 0, 0]\nspawn_tick = 9".into(), "`axis` has no length"),
        (format!("{hinge}\nframe_a = {frame}"), "`pivot` cannot be given with `frame_a`"),
        (format!("{hinge}\nframe_b = {frame}"), "`frame_b` means nothing without `frame_a`"),
        (format!("{hinge}\nlimits = [1]"), "`limits` needs a list [min, max]"),
        (format!("{hinge}\nlimits = [1, 0]\nspawn_tick = 9"), "above its max"),
        (format!("{hinge}\nbody_b = 'c'"), "no body has that name"),
        (format!("{hinge}\nmotor = {{ type = 'velocity', speed = 1 }}"), "needs `max_torque`"),
        (
            format!("{hinge}\nmotor = {{ type = 'velocity', speed = 1, max_torque = 1, target = 1 }}"),
            "key `target`",
        ),
        (
            format!("{hinge}\nmotor = {{ type = 'velocity', speed = 1, max_torque = 1, max_force = 1 }}"),
            "cannot be",
        ),
    ] {
        let error = scene(&keys).err().unwrap_or_else(|| panic!("accepted: {keys}"));
        assert!(error.contains("joint \"j\"") && error.contains(problem), "{error}");
    }
}

#[test]
fn a_joint_spawns_is_set_and_is_removed() {
    let scene = scene(
        "type = 'slider'\naxis = [0, 1, 0]\nspawn_tick = 10
        [[command]]\ntick = 20\ndo = 'set'\nname = 'j'\nlimits = [-1, 0]
        [[command]]\ntick = 90\ndo = 'remove'\nname = 'j'",
    );
    let (scene, mut offsets) = (scene.unwrap(), Vec::new());
    let mut world = scene.world();
    for _ in 0..91 {
        scene.apply_due(&mut world).unwrap();
        world.step();
        offsets.push(world.find_joint("j").map(|joint| (world[joint].offset() * fx!(1_000)).round()));
    }
    assert_eq!([offsets[9], offsets[89], offsets[90]], [None, Some(fx!(-1_000)), None]);
}
