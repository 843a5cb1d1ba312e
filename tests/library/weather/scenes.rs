//! Areas and the ropes' settings in scenes, and under rollback.

use tautline::scene::Scene;
use tautline::{Fx, Medium, Snapshot, World, fx, vec3};

const HARBOUR: &str = r#"
[world]
wind = [2, 0, 0]

[[area]]
name = "sea"
medium = { type = "water", density = 1025, flow = [0, 0, 0.5] }
position = [0, -5, 0]
half_extents = [50, 5, 50]

[[area]]
name = "squall"
medium = { type = "wind", velocity = [0, 0, 9] }
half_extents = [9, 9, 9]
spawn_tick = 10

[[body]]
name = "raft"
position = [5, 0, 0]
mass = 300
shape = { type = "box", half_extents = [1, 0.2, 1] }

[[rope]]
name = "line"
points = [[0, 1, 0], [3.95, 0.1, 0]]
segments = 8
static_start = true
bind_radius = 0.1
wind = [0, 1, 0]
wind_variation = 0.5
air_resistance = 2
water_resistance = 3
max_force = 1e6
sleep_speed = 0.05
solver_iterations = 12
max_time_step = 0.003
sound = { segment = 4, offset = 0.5 }

[[command]]
tick = 20
do = "add_point"
rope = "line"
point = 1
position = [2, -1, 0]

[[command]]
tick = 25
do = "move_point"
rope = "line"
point = 0
position = [0, 2, 0]

[[command]]
tick = 30
do = "remove_point"
rope = "line"
point = 1

[[command]]
tick = 35
do = "set"
name = "sea"
position = [0, -4.8, 0]

[[command]]
tick = 40
do = "remove"
name = "squall"

[[command]]
tick = 45
do = "set"
name = "line"
max_force = 0

[[command]]
tick = 46
do = "set"
name = "line"
max_force = "none"

[[command]]
tick = 46
do = "bind_ends"
rope = "line"
bind_radius = 1

[[command]]
tick = 50
do = "set_sound"
rope = "line"
sound = "none"
"#;

fn advance(scene: &Scene, world: &mut World) {
    scene.apply_due(world).unwrap();
    world.step();
}

#[test]
fn a_scene_says_it_all() {
    let scene = Scene::parse(HARBOUR).unwrap();
    let mut world = scene.world();
    let (rope, sea) = (world.find_rope("line").unwrap(), world.find_area("sea").unwrap());
    let water = Medium::Water { density: fx!(1025), flow: vec3!(0, 0, 0.5), damping: fx!(2) };
    assert_eq!((world[sea].props().medium, world.settings().wind), (water, vec3!(2, 0, 0)));
    let named = ["line:start", "line:end"].map(|name| world.find_attachment(name));
    assert!(!named.contains(&None) && world.end_attachments(rope).unwrap() == named);

    let mut events = Vec::new();
    for _ in 0..60 {
        advance(&scene, &mut world);
        events.extend(
            world.events().iter().map(|event| (event.tick, event.kind.label(), event.name.to_string())),
        );
    }
    assert_eq!(events, [(1, "rope_started", "line".into()), (46, "attachment_broke", "line:end".into())]);
    assert_eq!(world[rope].drawn_points().next(), Some(vec3!(0, 2, 0)));
    assert_eq!((world[rope].drawn_points().len(), world[rope].sound()), (2, None));
    assert!(!world.end_attachments(rope).unwrap().contains(&None));
    assert_eq!((world.areas().count(), world[sea].props().position.y), (1, fx!(-4.8)));
    assert!(world[world.find_body("raft").unwrap()].position().z > Fx::ZERO);
}

#[test]
fn it_all_goes_on_alike_from_bytes_and_after_a_rollback() {
    let scene = Scene::parse(HARBOUR).unwrap();
    let (mut world, mut saves) = (scene.world(), Vec::new());
    for _ in 0..60 {
        saves.push(world.snapshot());
        advance(&scene, &mut world);
    }
    for (earlier, later) in saves.iter().zip(&saves[4..]) {
        world.load(&Snapshot::from_bytes(&earlier.to_bytes()).unwrap());
        (0..4).for_each(|_| advance(&scene, &mut world));
        assert_eq!(world.hash(), later.hash(), "from tick {}", earlier.tick());
    }
}

#[test]
fn a_bad_value_is_refused_by_its_key() {
    for (good, bad, key) in [
        ("density = 1025", "density = -1", "density"),
        ("velocity = [0, 0, 9]", "velocity = [0, 0, 9], density = 1", "density"),
        ("half_extents = [9, 9, 9]", "half_extents = [9, 0, 9]", "half_extents"),
        ("wind = [2, 0, 0]", "wind = [2000, 0, 0]", "wind"),
        ("wind_variation = 0.5", "wind_variation = -0.5", "wind_variation"),
        ("air_resistance = 2", "air_resistance = 1001", "air_resistance"),
        ("water_resistance = 3", "water_resistance = -3", "water_resistance"),
        ("max_force = 1e6", "max_force = -1", "max_force"),
        ("sleep_speed = 0.05", "sleep_speed = 11", "sleep_speed"),
        ("solver_iterations = 12", "solver_iterations = 7", "solver_iterations"),
        ("max_time_step = 0.003", "max_time_step = 0", "max_time_step"),
        ("bind_radius = 0.1", "bind_radius = -0.1", "bind_radius"),
        ("segment = 4", "segment = 8", "sound"),
        ("offset = 0.5", "offset = 1.5", "sound"),
        ("point = 0", "point = 3", "point"),
        ("static_start = true", "asleep = true\nvelocity = [1, 0, 0]", "velocity"),
    ] {
        let error = Scene::parse(&HARBOUR.replace(good, bad)).unwrap_err();
        assert_eq!(error.key.as_deref(), Some(key), "{error}");
    }
}
