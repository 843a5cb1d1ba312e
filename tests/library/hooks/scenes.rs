//! Groups in scene files, and the samples.

use tautline::scene::Scene;
use tautline::{
    AnchoringPoint, Breakage, HookGroupDef, HookGroupProps, HookState, LoopGroupDef, LoopGroupProps, Place,
    Pose, Quat, Snapback, World, fx, vec3,
};

use super::happenings;

const OBJECTS: &str = r#"
    body = [{ name = "crate" }]
    rope = [{ name = "leg", points = [[0, 2, 0], [0, 0, 0]], segments = 4 }]
"#;

fn parse(rest: &str) -> Result<Scene, String> {
    Scene::parse(&format!("{OBJECTS}{rest}")).map_err(|error| error.to_string())
}

/// Runs a scene, and gives the events that are about groups.
fn run(scene: &Scene, world: &mut World, ticks: u32) -> Vec<&'static str> {
    let step = |_| {
        scene.apply_due(world).unwrap();
        world.step();
        happenings(world)
    };
    (0..ticks).flat_map(step).collect()
}

#[test]
fn every_key_reaches_its_property() {
    let world = parse(
        r#"
        [[hook_group]]
        name = "hooks"
        points = [{ rope = "leg", particle = 2, labels = ["a", "b"] }]
        default_point = { body = "crate", position = [1, 2, 3], rotation = [2, 0, 0, 0] }
        tag = 1
        enabled = false
        hook = true
        always_allow_unhooking = true
        prevent_crossing = true
        detach_force = 2
        attract_stiffness = 3
        attract_damping = 4
        attract_max_force = 5
        attach_distance = 6
        limit_x = 1
        limit_y = 2
        friction = 7
        pin_radius = 8
        breakage = { max_tension = 9, after_count = 10 }
        snapback = { scale = 11, max_impulse = 12 }
        display = false
        display_size = 13
        out_of_range_color = [1, 1, 1, 1]
        in_range_color = [2, 2, 2, 2]
        attracting_color = [3, 3, 3, 3]
        attached_color = [4, 4, 4, 4]
        detachable_color = [5, 5, 5, 5]

        [[loop_group]]
        name = "lugs"
        points = [{ body = "crate" }]
        tag = 1
        enabled = false
        range = 2
        range_extension = 3
        display = false
        display_size = 4
        show_range = true
        out_of_range_color = [1, 1, 1, 1]
        in_range_color = [2, 2, 2, 2]
        attracting_color = [3, 3, 3, 3]
        "#,
    );
    let world = world.unwrap().world();
    let hooks = &world[world.find_hook_group("hooks").unwrap()];
    let mut props = HookGroupProps::default();
    (props.name, props.tag, props.enabled, props.hook, props.display) =
        ("hooks".into(), 1, false, true, false);
    (props.always_allow_unhooking, props.prevent_crossing, props.detach_force) = (true, true, fx!(2));
    (props.attract_stiffness, props.attract_damping, props.attract_max_force) =
        (fx!(3), Some(fx!(4)), fx!(5));
    (props.attach_distance, props.limit_x, props.limit_y) = (fx!(6), Some(fx!(1)), Some(fx!(2)));
    (props.friction, props.pin_radius, props.display_size) = (fx!(7), fx!(8), fx!(13));
    props.breakage = Some(Breakage::new(fx!(9), 10));
    props.snapback = Some(Snapback::new(fx!(11), fx!(12)));
    [props.out_of_range_color, props.in_range_color, props.attracting_color] = [[1; 4], [2; 4], [3; 4]];
    [props.attached_color, props.detachable_color] = [[4; 4], [5; 4]];
    assert_eq!(hooks.props(), &props);
    let (body, rope) = (world.find_body("crate").unwrap(), world.find_rope("leg").unwrap());
    assert_eq!(hooks.points(), [AnchoringPoint::on_rope(rope, Place::At(fx!(1))).label("a").label("b")]);
    let frame = Pose::new(vec3!(1, 2, 3), Quat::new(fx!(1), fx!(0), fx!(0), fx!(0)));
    assert_eq!(hooks.default_point(), Some(&AnchoringPoint::on_body(body, frame)));

    let mut props = LoopGroupProps::default();
    (props.name, props.tag, props.enabled, props.display, props.show_range) =
        ("lugs".into(), 1, false, false, true);
    (props.range, props.range_extension, props.display_size) = (fx!(2), fx!(3), fx!(4));
    [props.out_of_range_color, props.in_range_color, props.attracting_color] = [[1; 4], [2; 4], [3; 4]];
    assert_eq!(world[world.find_loop_group("lugs").unwrap()].props(), &props);
}

#[test]
fn each_key_of_the_display_has_its_setter() {
    let shared = "display = false\nout_of_range_color = [1, 1, 1, 1]\nin_range_color = [2, 2, 2, 2]
        attracting_color = [3, 3, 3, 3]\npoints = [{ body = 'crate' }]";
    let mut world = parse(&format!(
        "[[hook_group]]\n{shared}\nattached_color = [4, 4, 4, 4]\ndetachable_color = [5, 5, 5, 5]
         [[loop_group]]\n{shared}\nshow_range = true"
    ))
    .unwrap()
    .world();
    let points = || [AnchoringPoint::on_body(world.find_body("crate").unwrap(), Pose::IDENTITY)];
    let hooks = HookGroupDef::new(points()).display(false).out_of_range_color([1; 4]).in_range_color([2; 4]);
    let hooks = hooks.attracting_color([3; 4]).attached_color([4; 4]).detachable_color([5; 4]);
    let loops = LoopGroupDef::new(points()).display(false).out_of_range_color([1; 4]).in_range_color([2; 4]);
    let loops = loops.attracting_color([3; 4]).show_range(true);
    let (hooks, loops) = (world.create_hook_group(hooks).unwrap(), world.create_loop_group(loops).unwrap());
    assert_eq!(world[hooks].props(), world.hook_groups().next().unwrap().1.props());
    assert_eq!(world[loops].props(), world.loop_groups().next().unwrap().1.props());
}

#[test]
fn commands_hook_break_set_and_remove() {
    let scene = parse(
        r#"
        hook_group = [{ name = "hooks", points = [{ rope = "leg", particle = "end" }], detach_force = 0 }]
        loop_group = [{ name = "lugs", points = [{ body = "crate" }], enabled = false }]
        attachment = [{ actor = "leg", particles = "start" }]
        command = [
            { tick = 1, do = "set", name = "lugs", enabled = true },
            { tick = 2, do = "hook", group = "hooks", on = true },
            { tick = 5, do = "break_hook", group = "hooks", point = 0 },
            { tick = 6, do = "remove", name = "lugs" },
        ]
        "#,
    );
    let scene = scene.unwrap();
    let wanted = [
        "hook_in_range",
        "hooking",
        "hook_attached",
        "hooked",
        "hook_broke",
        "unhooked",
        "hook_out_of_range",
    ];
    assert_eq!(run(&scene, &mut scene.world(), 8), wanted);
}

#[test]
fn a_bad_group_is_refused_with_its_cause() {
    let cases = [
        ("points = []", "`points` is empty"),
        ("range = 1", "`points` is missing"),
        (r#"points = ["crate"]"#, "`points` needs a table such as"),
        (r#"points = [{ body = "crat" }]"#, "did you mean `crate`"),
        (r#"points = [{ position = [0, 0, 0] }]"#, "exactly one of `body`, `rope` and `actor`"),
        (r#"points = [{ rope = "leg" }]"#, "`particle` is missing"),
        (
            r#"points = [{ rope = "leg", particle = 0, position = [0, 1, 0] }]"#,
            "`position` means nothing without `body`",
        ),
        (r#"points = [{ body = "crate", particle = 0 }]"#, "`particle` means nothing without `rope`"),
        (r#"points = [{ body = "crate", label = ["a"] }]"#, "did you mean `labels`"),
        ("points = [{ body = \"crate\" }]\nrange = -1", "`range` is -1"),
        ("points = [{ body = \"crate\" }]\nin_range_color = [0, 0, 300, 0]", "from 0 to 255"),
    ];
    let misplaced = parse(r#"hook_group = [{ points = [{ body = "crate" }], range = 1 }]"#).unwrap_err();
    assert!(misplaced.contains("`range` belongs in the loop group"), "{misplaced}");
    for (keys, words) in cases {
        let message = parse(&format!("[[loop_group]]\nname = \"lugs\"\n{keys}")).unwrap_err();
        assert!(message.contains(words) && message.contains("lugs"), "{message:?} should hold {words:?}");
    }
}

fn sample(name: &str) -> (Scene, World) {
    let scene = Scene::from_file(format!("{}/../replays/{name}.toml", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let world = scene.world();
    (scene, world)
}

#[test]
fn the_gantry_sets_its_container_down_further_along_and_lets_go() {
    let (scene, mut world) = sample("gantry");
    let (container, hooks) =
        (world.find_body("container").unwrap(), world.find_hook_group("slings").unwrap());
    run(&scene, &mut world, 480);
    assert!(world[hooks].state() == HookState::Hooked && world[container].position().y > fx!(2.5));
    assert!(run(&scene, &mut world, 720).contains(&"unhooked"));
    assert!(
        world[container].position().distance(vec3!(8, 1.3, 0)) < fx!(0.1) && world[container].is_asleep()
    );
}

#[test]
fn the_overload_breaks_its_four_legs_and_drops_its_load() {
    let (scene, mut world) = sample("overload");
    let breaks: Vec<_> = (0..360).filter(|_| run(&scene, &mut world, 1).contains(&"hook_broke")).collect();
    assert_eq!(breaks.len(), 4, "legs broke at {breaks:?}");
    assert!(world[world.find_body("ingot").unwrap()].position().y < fx!(1.1));
}
