//! Scenes, against the same worlds built with plain calls.

use tautline::scene::{Scene, SceneError};
use tautline::{
    AttachmentDef, AttachmentKind, BodyDef, Fx, Place, Pose, Quat, RopeDef, Settings, Shape, Vec3, World, fx,
    vec3, wide,
};

/// Three lines that the other tests add to.
const RIG: &str = r#"body = [{ name = "load", position = [0, -2, 0] }, { name = "cart", kind = "kinematic" }]
rope = [{ name = "line", points = [[0, 0, 0], [0, -2, 0]] }, { name = "late", points = [[0, 0, 0], [1, 0, 0]], spawn_tick = 9 }]
attachment = [{ name = "hook", actor = "line", particles = "end", target = "load", break_force = 900 }]
"#;

fn with_commands(commands: &[&str]) -> Result<Scene, SceneError> {
    let tables: String = commands.iter().map(|command| format!("{{ {command} }},\n")).collect();
    format!("{RIG}command = [{tables}]").parse()
}

fn play(scene: &Scene, world: &mut World, ticks: u64) {
    for _ in 0..ticks {
        scene.apply_due(world).unwrap();
        world.step();
    }
}

#[test]
fn every_key_of_the_world_and_a_body_is_its_plain_call() {
    let text = r#"
        world = { gravity = [1, -2, 3], tick_rate = 50, substeps = 7, sleep = false }
        [[body]]
        name = "a"
        tag = 18446744073709551615
        position = [1, 2, 3]
        rotation = [0, 3, 0, 4]
        velocity = [0, 5, 0]
        angular_velocity = [6, 0, 0]
        mass = 7.1
        inertia = [1, 1.5, 2]
        shape = { type = "capsule", radius = 0.1, half_height = 0.2 }
        linear_damping = 0.3
        angular_damping = 0.4
        gravity_scale = -0.5
        lock_translation = ["z", "x"]
        lock_rotation = ["y"]
        friction = 0.9
        restitution = 0.25
        collide = false
        sensor = true
        categories = 0b110
        mask = 0xffff_fffe
        [[body]]
        kind = "fixed"
        shape = { type = "box", half_extents = [1, 2, 3] }
        [[body]]
    "#;
    let settings = Settings::default().gravity(vec3!(1, -2, 3)).tick_rate(50).substeps(7).sleep(false);
    let full = BodyDef::dynamic()
        .name("a")
        .tag(u64::MAX)
        .position(vec3!(1, 2, 3))
        .rotation(Quat::new(fx!(0), fx!(3), fx!(0), fx!(4)))
        .velocity(vec3!(0, 5, 0))
        .angular_velocity(vec3!(6, 0, 0))
        .mass(fx!(7.1))
        .inertia([wide!(1), wide!(1.5), wide!(2)])
        .shape(Shape::Capsule { radius: fx!(0.1), half_height: fx!(0.2) })
        .linear_damping(fx!(0.3))
        .angular_damping(fx!(0.4))
        .gravity_scale(fx!(-0.5))
        .friction(fx!(0.9))
        .restitution(fx!(0.25))
        .collide(false)
        .sensor(true)
        .categories(6)
        .mask(!1)
        .lock_translation([true, false, true])
        .lock_rotation([false, true, false]);
    let mut want = World::new(settings).unwrap();
    for def in [full, BodyDef::fixed().shape(Shape::Box { half_extents: vec3!(1, 2, 3) }), BodyDef::dynamic()]
    {
        want.create_body(def).unwrap();
    }
    assert_eq!(Scene::parse(text).unwrap().world().hash(), want.hash());
}

#[test]
fn every_key_of_a_rope_and_an_attachment_is_its_plain_call() -> Result<(), tautline::Error> {
    let text = r#"
        attachment = [
            { actor = "a", particles = ["start", 2, { point = 1 }, { at = 6 }], kind = "static", order = -3, tag = 4 },
            { actor = "b", particles = "end", target = "a", compliance = 1e-12, break_force = 5 },
            { actor = "b", particles = 0, target = "a", target_particle = "end", position = [4, 4, 0] },
        ]
        [[rope]]
        name = "a"
        points = [[0, 0, 0], [4, 0, 0], [4, 4, 0]]
        segments = 8
        tension = -0.5
        velocity = [0, 0, 1]
        mass = 2
        radius = 0.1
        damping = 3
        tag = 9
        [[rope]]
        name = "b"
        points = [[0, 1, 0], [1, 1, 0]]
    "#;
    let mut want = World::default();
    let a = RopeDef::through([vec3!(0, 0, 0), vec3!(4, 0, 0), vec3!(4, 4, 0)]).name("a").segments(8).tag(9);
    let a = a.tension(fx!(-0.5)).velocity(vec3!(0, 0, 1)).mass(fx!(2)).radius(fx!(0.1)).damping(fx!(3));
    let a = want.create_rope(a)?;
    let b = want.create_rope(RopeDef::through([vec3!(0, 1, 0), vec3!(1, 1, 0)]).name("b"))?;
    let group =
        AttachmentDef::group(a, [Place::Start, Place::Particle(2), Place::Point(1), Place::At(fx!(6))]);
    want.create_attachment(group.kind(AttachmentKind::Static).order(-3).tag(4))?;
    want.create_attachment(
        AttachmentDef::new(b, Place::End).target(a).compliance(wide!(1e-12)).break_force(fx!(5)),
    )?;
    want.set_particle_position(b, Place::Start, vec3!(4, 4, 0))?;
    want.create_attachment(AttachmentDef::new(b, Place::Start).target((a, Place::End)))?;
    assert_eq!(Scene::parse(text).unwrap().world().hash(), want.hash());
    Ok(())
}

#[test]
fn every_command_is_its_plain_call() {
    let start = Scene::parse(RIG).unwrap().world();
    let (load, cart) = (start.find_body("load").unwrap(), start.find_body("cart").unwrap());
    let (line, hook) = (start.find_rope("line").unwrap(), start.find_attachment("hook").unwrap());
    let check = |command: &str, call: &dyn Fn(&mut World) -> Result<(), tautline::Error>| {
        let scene = with_commands(&[&format!("tick = 0, {command}").replace('V', "[1, 2, 3]")]).unwrap();
        let (mut got, mut want) = (scene.world(), start.clone());
        assert_eq!(got.hash(), start.hash(), "a command to come is no part of the state");
        scene.apply_due(&mut got).unwrap();
        call(&mut want).unwrap();
        assert!(got.hash() == want.hash() && got.hash() != start.hash(), "{command}");
    };
    let (v, origin, turned) = (vec3!(1, 2, 3), Vec3::ZERO, Quat::new(fx!(1), fx!(0), fx!(0), fx!(1)));
    check("do = 'set_velocity', body = 'load', velocity = V", &|w| w.set_velocity(load, v));
    check("do = 'set_velocity', body = 'load', angular_velocity = V", &|w| w.set_angular_velocity(load, v));
    check("do = 'impulse', body = 'load', impulse = V, point = [0, 0, 0]", &|w| {
        w.apply_impulse_at(load, v, origin)
    });
    check("do = 'impulse', body = 'load', angular_impulse = V", &|w| w.apply_angular_impulse(load, v));
    check("do = 'impulse', rope = 'line', particle = 0, impulse = V", &|w| {
        w.apply_particle_impulse(line, Place::Start, v)
    });
    check("do = 'force', body = 'load', force = V, point = [0, 0, 0]", &|w| {
        w.apply_force_at(load, v, origin)
    });
    check("do = 'force', body = 'load', torque = V", &|w| w.apply_torque(load, v));
    check("do = 'set_pose', body = 'load', rotation = [1, 0, 0, 1]", &|w| {
        w.set_pose(load, Pose::new(vec3!(0, -2, 0), turned))
    });
    check("do = 'move_to', body = 'cart', position = V", &|w| w.move_to(cart, v));
    check("do = 'set_particle', rope = 'line', particle = 0, position = V", &|w| {
        w.set_particle_position(line, Place::Start, v)
    });
    check("do = 'set_particle', rope = 'line', particle = 0, velocity = V", &|w| {
        w.set_particle_velocity(line, Place::Start, v)
    });
    check("do = 'set', gravity = V", &|w| w.retune(|settings| settings.gravity = v));
    check("do = 'set', name = 'cart', mass = 5", &|w| w.retune_body(cart, |props| props.mass = fx!(5)));
    check("do = 'set', name = 'line', damping = 5", &|w| w.retune_rope(line, |props| props.damping = fx!(5)));
    check("do = 'set', name = 'hook', break_force = 'none'", &|w| {
        w.retune_attachment(hook, |props| props.break_force = None)
    });
    check("do = 'remove', name = 'load'", &|w| w.remove_body(load));
    check("do = 'remove', name = 'line'", &|w| w.remove_rope(line));
    check("do = 'remove', name = 'hook'", &|w| w.remove_attachment(hook));
}

#[test]
fn a_force_lasts_its_ticks_or_until_its_body_goes() {
    let scene = Scene::parse(
        r#"
        world.gravity = [0, 0, 0]
        body = [{ name = "a", mass = 2 }, { name = "b" }]
        command = [
            { tick = 5, do = "force", body = "a", force = [8, 0, 0], ticks = 30 },
            { tick = 0, do = "force", body = "b", force = [1, 0, 0], ticks = 100 },
            { tick = 9, do = "remove", name = "b" },
        ]"#,
    )
    .unwrap();
    let mut world = scene.world();
    play(&scene, &mut world, 60);
    let speed = world[world.find_body("a").unwrap()].velocity().x;
    assert!((speed - fx!(2)).abs() < fx!(1e-5), "4 m/s² for half a second gave {speed} m/s");
}

#[test]
fn a_long_move_keeps_an_even_pace_and_ends_on_its_goal() {
    let command =
        "tick = 2, do = 'move_to', body = 'cart', position = [80, 0, 0], rotation = [0, 1, 0, 1], ticks = 40";
    let scene = with_commands(&[command]).unwrap();
    let mut world = scene.world();
    let cart = world.find_body("cart").unwrap();
    play(&scene, &mut world, 12);
    assert_eq!(world[cart].position(), vec3!(20, 0, 0));
    let angle = world[cart].rotation().to_scaled_axis().y;
    assert!((angle - Fx::PI / fx!(8)).abs() < fx!(1e-5), "a quarter of a right angle is not {angle}");
    play(&scene, &mut world, 40);
    assert_eq!((world[cart].position(), world[cart].velocity()), (vec3!(80, 0, 0), Vec3::ZERO));
}

#[test]
fn the_schedule_is_right_after_a_rollback_into_a_fresh_world() {
    let scene = Scene::parse(include_str!("../../replays/mishap.toml")).unwrap();
    let mut straight = scene.world();
    play(&scene, &mut straight, 35);
    let mut restored = World::from(straight.snapshot());
    play(&scene, &mut straight, 200);
    play(&scene, &mut restored, 200);
    assert_eq!(restored.hash(), straight.hash());
    assert!(straight.find_body("skip").is_none() && straight.find_body("sandbag").is_some());
}

#[test]
fn numbers_are_exact_in_every_spelling() {
    let x = |number: &str| {
        let world = Scene::parse(&format!("[[body]]\nposition = [{number}, 0, 0]")).unwrap().world();
        world.bodies().next().unwrap().1.position().x
    };
    for number in ["10_000", "+1e4", "1_0.0E+0_3", "0x27_10", "0o23420", "0b10011100010000", "100000e-1"] {
        assert_eq!(x(number), fx!(10_000), "{number}");
    }
    // Just over half a step. The nearest double is half a step exactly, which would round down to even.
    assert_eq!(x("1.0000000001164153218269348144531251"), Fx::ONE + Fx::EPSILON);
    assert_eq!(x("-1e-9999"), Fx::ZERO);
}

/// Requires an error with a line, a key, some words, and a suggestion or else "".
#[track_caller]
fn refused(outcome: Result<Scene, SceneError>, line: u32, key: &str, words: &str, suggestion: &str) {
    let error = outcome.unwrap_err();
    let found = (error.line, error.key.as_deref().unwrap_or(""), error.suggestion.as_deref().unwrap_or(""));
    assert_eq!(found, (Some(line), key, suggestion), "{error}");
    assert!(error.message.contains(words), "{error}");
}

#[test]
fn a_slip_is_told_the_nearest_valid_word() {
    let slip = |right, wrong| Scene::parse(&RIG.replacen(right, wrong, 1));
    refused(slip("body", "bodies"), 1, "bodies", "unknown key", "body");
    refused(slip("position", "Postion"), 1, "Postion", "body \"load\"", "position");
    refused(slip("position", "colour"), 1, "colour", "`gravity_scale`", "");
    refused(slip("kinematic", "kinematc"), 1, "kind", "kinematc", "kinematic");
    refused(slip("points", "pionts"), 2, "pionts", "`points` is missing", "points");
    refused(slip("target = \"load\"", "target = \"lode\""), 3, "target", "lode", "load");
    refused(
        slip("actor = \"line\"", "actor = \"load\""),
        3,
        "actor",
        "a rope, rod, cloth or soft_body, not the body",
        "",
    );
    refused(slip("\"hook\"", "\"cart\""), 3, "name", "the body on line 1", "");
    refused(slip("\"end\"", "{ pont = 1 }"), 3, "pont", "unknown key", "point");
    refused(with_commands(&["tick = 1, do = 'impluse'"]), 4, "do", "impluse", "impulse");
    refused(
        with_commands(&["tick = 1, do = 'force', body = 'load', torqe = 1"]),
        4,
        "torqe",
        "unknown",
        "torque",
    );
}

#[test]
fn a_bad_value_is_traced_to_its_line() {
    for (line, key, words) in [
        ("mass = nan", "mass", "finite number, not nan"),
        ("mass = -inf", "mass", "finite number, not -inf"),
        ("mass = 1e999999999999", "mass", "within"),
        ("mass = 0xffffffffffffffffffffffffffffffffff", "mass", "within"),
        ("mass = '3'", "mass", "needs a number"),
        ("mass = 0", "mass", "must be from"),
        ("mass = 1,5", "", "not valid TOML"),
        ("tag = -1", "tag", "from 0 to"),
        ("spawn_tick = 1.5", "spawn_tick", "whole number"),
        ("position = [1, 2]", "position", "a list of 2"),
        ("rotation = [0, 0, 0, 0]", "rotation", "no rotation"),
        ("shape = { type = 'sphere', radius = -1 }", "radius", "must be from"),
        ("shape = { type = 'sphere' }", "radius", "missing"),
        ("name = ''", "name", "empty"),
    ] {
        refused(Scene::parse(&format!("[[body]]\n[[body]]\nkind = 'dynamic'\n{line}\n")), 4, key, words, "");
    }
    refused(Scene::parse("\n[world]\n\ntick_rate = 1"), 4, "tick_rate", "must be from", "");
    refused(Scene::parse("[body]"), 1, "body", "[[body]]", "");
    refused(Scene::parse(&RIG.replace("\"end\"", "[777]")), 3, "particles", "777", "");
    refused(Scene::parse(&RIG.replace("break_force", "target_particle")), 3, "target_particle", "a rope", "");
}

#[test]
fn a_mistake_at_a_late_tick_is_found_while_loading() {
    let removal = "tick = 4000, do = 'remove', name = 'line'";
    for (command, key, words) in [
        ("tick = 8, do = 'set', name = 'late', mass = 2", "name", "spawns at tick 9"),
        ("tick = 5000, do = 'remove', name = 'hook'", "name", "gone by tick 5000"),
        ("tick = 5000, do = 'set', name = 'load', mass = -2", "mass", "must be from"),
        ("tick = 5000, do = 'set', name = 'load'", "", "no property"),
        ("tick = 5000, do = 'impulse', body = 'cart', impulse = [1, 0, 0]", "kind", "must be dynamic"),
        (
            "tick = 5000, do = 'force', body = 'load', torque = [1, 0, 0], point = [1, 0, 0]",
            "point",
            "without",
        ),
        ("tick = 5000, do = 'force', body = 'load', torque = [1, 0, 0], ticks = 0", "ticks", "1 or more"),
        ("tick = 5000, do = 'move_to', body = 'cart', position = [99, 0, 0]", "position", "too far"),
        ("tick = 5000, do = 'set_velocity', body = 'cart'", "", "needs `velocity` or"),
        (
            "tick = 5000, do = 'set_particle', rope = 'late', particle = 21, velocity = [0, 0, 0]",
            "particle",
            "21",
        ),
    ] {
        refused(with_commands(&[removal, command]), 5, key, words, "");
    }
    refused(Scene::parse(&RIG.replace("= 9 ", "= 9, segments = 0 ")), 2, "segments", "must be from", "");
    refused(
        Scene::parse(&RIG.replace("actor = \"line\"", "actor = \"late\"")),
        3,
        "actor",
        "`spawn_tick`",
        "",
    );
}

#[test]
fn what_motion_makes_valid_is_not_refused_while_loading() {
    let scene = Scene::parse(
        r#"
        world = { gravity = [0, 0, 0], tick_rate = 10 }
        body = [{ name = "a", velocity = [900, 0, 0] }, { name = "b", kind = "kinematic", velocity = [900, 0, 0] }]
        rope = [{ name = "line", points = [[45_000, 0, 0], [45_000, 1, 0]], spawn_tick = 500 }]
        attachment = [{ actor = "line", particles = "start", target = "b", spawn_tick = 500 }]
        command = [
            { tick = 500, do = "impulse", body = "a", impulse = [0, 1, 0], point = [45_000, 0, 0] },
            { tick = 500, do = "move_to", body = "b", position = [45_000, 1, 0] },
        ]"#,
    )
    .unwrap();
    let mut world = scene.world();
    play(&scene, &mut world, 501);
    assert_eq!(world.attachments().count(), 1);
}

#[test]
fn an_object_that_the_game_removed_is_an_error_that_changes_nothing() {
    let scene = with_commands(&["tick = 0, do = 'set', name = 'cart', mass = 2"]).unwrap();
    let mut world = scene.world();
    world.remove_body(world.find_body("cart").unwrap()).unwrap();
    let before = world.hash();
    let error = scene.apply_due(&mut world).unwrap_err();
    assert_eq!((error.line, world.hash()), (Some(4), before), "{error}");
}

#[test]
fn many_spawns_in_one_tick_each_find_their_own_target() {
    let mut text = String::from("[[rope]]\nname = 'line'\npoints = [[0, 0, 0], [1, 0, 0]]\n");
    for tag in 0..200 {
        text += &format!("[[body]]\nname = 'b{tag}'\ntag = {tag}\nspawn_tick = 0\n");
        text += &format!(
            "[[attachment]]\nactor = 'line'\nparticles = 0\ntarget = 'b{tag}'\ntag = {tag}\nspawn_tick = 0\n"
        );
    }
    let scene = Scene::parse(&text).unwrap();
    let mut world = scene.world();
    assert_eq!(world.bodies().count(), 0);
    scene.apply_due(&mut world).unwrap();
    let targets = world.attachments().map(|(_, attachment)| (attachment.target(), attachment.props().tag));
    assert!(targets.eq(world.bodies().map(|(id, _)| id.into()).zip(0..200)));
    assert_eq!(world.attachments().count(), 200);
}

#[test]
fn the_examples_in_the_manual_load_and_run() {
    let examples: Vec<_> = include_str!("../../docs/scenes.md").split("```toml").skip(1).collect();
    assert!(examples.len() >= 3);
    for example in examples {
        let scene =
            Scene::parse(example.split("```").next().unwrap()).unwrap_or_else(|error| panic!("{error}"));
        play(&scene, &mut scene.world(), 210);
    }
}
