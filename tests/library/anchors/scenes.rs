//! Anchors and controls in scenes, against the same worlds built with plain calls.

use tautline::scene::Scene;
use tautline::{
    AnchorDef, BodyDef, ControlDef, Effect, Error, Fx, Place, Pose, Quat, RopeDef, Shape, Vec3, World, fx,
    vec3,
};

const BODIES: &str = r#"
body = [
    { name = "hull", shape = { type = "sphere", radius = 1 } },
    { name = "arm", kind = "kinematic" },
    { name = "lamp", kind = "kinematic" },
]
rope = [{ name = "line", points = [[0, 0, 0], [2, 0, 0]] }]
"#;
const ARM: &str = r#"anchor = [{ name = "pin", leader = "hull", follower = "arm", leader_points = [[2, 0, 0], [2, 0, 1]] }]"#;

fn run(tables: &str, ticks: u32) -> World {
    let scene =
        Scene::parse(&format!("{BODIES}{tables}")).unwrap_or_else(|error| panic!("{tables}: {error}"));
    let mut world = scene.world();
    for _ in 0..ticks {
        scene.apply_due(&mut world).unwrap();
        world.step();
    }
    world
}

#[test]
fn every_key_of_an_anchor_and_a_control_is_its_plain_call() -> Result<(), Error> {
    let mut bare = World::default();
    let hull = bare.create_body(BodyDef::dynamic().name("hull").shape(Shape::Sphere { radius: Fx::ONE }))?;
    let [arm, lamp] = ["arm", "lamp"].map(|name| bare.create_body(BodyDef::kinematic().name(name)).unwrap());
    let line = bare.create_rope(RopeDef::through([Vec3::ZERO, vec3!(2, 0, 0)]).name("line"))?;
    let mut world = bare.clone();
    let def = AnchorDef::new(hull, arm, [Vec3::X, Vec3::Y, Vec3::Z]).follower_point(Vec3::Y);
    world.create_anchor(def.name("a").tag(3).enabled(false))?;
    let text = r#"anchor = [{ name = "a", tag = 3, enabled = false, leader = "hull", follower = "arm", leader_points = [[1, 0, 0], [0, 1, 0], [0, 0, 1]], follower_point = [0, 1, 0] }]"#;
    assert_eq!(run(text, 0).hash(), world.hash());

    let (x, y, z) = (Vec3::X, Vec3::Y, Vec3::Z);
    let half_turn = Quat::new(Fx::ONE, Fx::ZERO, Fx::ZERO, Fx::ZERO);
    let controls = [
        (
            r#"name = "c", tag = 4, enabled = false, body = "hull", effect = { type = "push", force = [1, 0, 0], point = [0, 1, 0], torque = [0, 0, 1] }"#,
            ControlDef::body(hull, Effect::Push { force: x, point: y, torque: z })
                .name("c")
                .tag(4)
                .enabled(false),
        ),
        (
            r#"rope = "line", target = "hull", effect = { type = "adhere", distance = 0.1 }"#,
            ControlDef::rope(line, [Place::Start, Place::End], Effect::Adhere { distance: fx!(0.1) })
                .target(hull),
        ),
        (
            r#"rope = "line", between = [2, { at = 1 }], target = "hull", effect = { type = "expel", direction = [0, 1, 0] }"#,
            ControlDef::rope(
                line,
                [Place::Particle(2), Place::At(Fx::ONE)],
                Effect::Expel { direction: Some(y) },
            )
            .target(hull),
        ),
        (
            r#"body = "lamp", effect = { type = "aim", axis = [1, 0, 0], point = [0, 1, 0] }"#,
            ControlDef::body(lamp, Effect::Aim { axis: x, point: y }),
        ),
        (
            r#"body = "lamp", effect = { type = "align", axis = [1, 0, 0], direction = [0, 1, 0], through = [0, 0, 1] }"#,
            ControlDef::body(lamp, Effect::Align { axis: x, direction: y, through: Some(z) }),
        ),
        (
            r#"body = "lamp", effect = { type = "match", rotation = [1, 0, 0, 0], position = [0, 0, 1] }"#,
            ControlDef::body(lamp, Effect::Match { rotation: half_turn, position: Some(z) }),
        ),
    ];
    for (keys, def) in controls {
        let mut world = bare.clone();
        world.create_control(def)?;
        assert_eq!(run(&format!("control = [{{ {keys} }}]"), 0).hash(), world.hash(), "{keys}");
    }
    Ok(())
}

#[test]
fn every_command_is_its_plain_call() {
    let tables = format!(
        "{ARM}\n{}\n",
        r#"control = [{ name = "aim", body = "lamp", effect = { type = "aim", axis = [1, 0, 0] } }]"#
    );
    let start = run(&tables, 0);
    let [arm, lamp] = ["arm", "lamp"].map(|name| start.find_body(name).unwrap());
    let (pin, aim) = (start.find_anchor("pin").unwrap(), start.find_control("aim").unwrap());
    type Call<'a> = &'a dyn Fn(&mut World);
    let commands: &[(&str, Call)] = &[
        (r#""relead", anchor = "pin", leader = "lamp""#, &|world| world.relead_anchor(pin, lamp).unwrap()),
        (r#""reroot", body = "arm""#, &|world| world.reroot(arm).unwrap()),
        (r#""clear_anchors", body = "lamp""#, &|world| world.clear_anchors_of(lamp).unwrap()),
        (r#""clear_anchors""#, &World::clear_anchors),
        (r#""enable_anchors", on = false"#, &|world| world.enable_anchors(false)),
        (r#""remove", name = "pin""#, &|world| world.remove_anchor(pin).unwrap()),
        (r#""remove", name = "aim""#, &|world| world.remove_control(aim).unwrap()),
        (r#""set", name = "aim", enabled = false"#, &|world| {
            world.retune_control(aim, |props| props.enabled = false).unwrap()
        }),
        (r#""set", name = "pin", leader_points = [[0, 1, 0]]"#, &|world| {
            world.retune_anchor(pin, |props| props.leader_points = [Vec3::Y].into()).unwrap();
        }),
        (r#""set_pose", body = "arm", rotation = [0, 0, 1, 1]"#, &|world| {
            world
                .set_pose(arm, Pose::new(vec3!(2, 0, 0), Quat::new(Fx::ZERO, Fx::ZERO, Fx::ONE, Fx::ONE)))
                .unwrap();
        }),
    ];
    for (keys, call) in commands {
        let mut world = start.clone();
        call(&mut world);
        world.step();
        assert_eq!(
            run(&format!("{tables}command = [{{ tick = 0, do = {keys} }}]"), 1).hash(),
            world.hash(),
            "{keys}"
        );
    }
}

#[test]
fn loading_does_not_judge_a_carried_body_by_where_it_starts() {
    // It is let go after a fall of 20 m, which one tick could not cover.
    let commands = r#"
        command = [
            { tick = 120, do = "remove", name = "pin" },
            { tick = 120, do = "move_to", body = "arm", position = [2, -20, 0] },
        ]"#;
    let world = run(&format!("{ARM}{commands}"), 121);
    assert_eq!(world[world.find_body("arm").unwrap()].position(), vec3!(2, -20, 0));
}

#[test]
fn a_mistake_names_its_key() {
    let anchor = |keys| format!(r#"anchor = [{{ leader = "hull", follower = "arm"{keys} }}]"#);
    let control = |keys| format!("control = [{{ {keys} }}]");
    let cases = [
        (anchor(""), "`leader_points` is missing"),
        (anchor(", leader_points = []"), "needs a list of one, two or three vectors"),
        (anchor(", leader_points = [[0, 0, 0], [0, 0, 0]]"), "coincide"),
        (
            format!(
                r#"{ARM}{}command = [{{ tick = 900, do = "move_to", body = "arm", position = [0, 0, 0] }}]"#,
                '\n'
            ),
            "set by the anchor \"pin\"",
        ),
        (
            format!(
                r#"{ARM}{}command = [{{ tick = 9, do = "set_pose", body = "arm", rotation = [0, 0, 0, 0] }}]"#,
                '\n'
            ),
            "`rotation` is zero",
        ),
        (control(r#"body = "lamp""#), "`effect` is missing"),
        (control(r#"effect = { type = "expel" }"#), "needs `body` or `rope`"),
        (
            control(r#"body = "lamp", rope = "line", effect = { type = "adhere" }"#),
            "cannot be given with `body`",
        ),
        (
            control(r#"body = "lamp", between = [0, 1], effect = { type = "adhere" }"#),
            "means nothing without `rope`",
        ),
        (control(r#"body = "hull", effect = { type = "push" }"#), "needs `force` or `torque`"),
        (
            control(r#"body = "lamp", effect = { type = "aim", axis = [1, 0, 0], pint = [0, 0, 0] }"#),
            "did you mean `point`",
        ),
    ];
    for (tables, words) in cases {
        let error = Scene::parse(&format!("{BODIES}{tables}")).expect_err(words).to_string();
        assert!(error.contains(words), "want {words:?} in: {error}");
    }
}

#[test]
fn the_examples_of_the_manual_run() {
    let examples = Vec::from_iter(include_str!("../../../docs/joints.md").split("```toml").skip(1));
    assert!(examples.len() >= 2);
    for example in examples {
        let scene = Scene::parse(example.split("```").next().unwrap()).unwrap();
        let mut world = scene.world();
        for _ in 0..130 {
            scene.apply_due(&mut world).unwrap();
            world.step();
        }
    }
}

#[test]
fn the_sample_crane_is_in_place_before_its_rope_is_tied_and_its_lamp_follows_the_load() {
    let scene = Scene::parse(include_str!("../../../replays/crane-arm.toml")).unwrap();
    let mut world = scene.world();
    let [boom, lamp, load] = ["boom", "lamp", "load"].map(|name| world.find_body(name).unwrap());
    let hoist = world.find_rope("hoist").unwrap();
    for _ in 0..240 {
        scene.apply_due(&mut world).unwrap();
        world.step();
        let points = world[hoist].particles();
        assert!(points[0].distance(world[boom].pose().to_world(vec3!(5, -0.2, 0))) < fx!(1e-6));
        let (stretch, may_be_slack) = (points[0].distance(points[12]) - fx!(3.8), world.tick() > 200);
        assert!(stretch < fx!(0.02) && (may_be_slack || stretch > fx!(-0.02)), "tick {}", world.tick());
        let wanted = (world[load].position() - world[lamp].position()).normalized().unwrap();
        assert!((world[lamp].rotation() * -Vec3::Y).distance(wanted) < fx!(1e-6));
    }
    assert!(world[load].position().y > fx!(5) && world[load].position().z < fx!(-4));
}
