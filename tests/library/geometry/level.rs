//! Play on a level that comes from a file.

use std::sync::Arc;

use tautline::World;
use tautline::rollback::{Game, Player, SyncTest};
use tautline::scene::Scene;

use super::exporter::{Exporter, NORMALIZED, SHORT, UNSIGNED_BYTE};
use super::scenes::load;

const SCENE: &str = r#"
    [[body]]
    name = "level"
    kind = "fixed"
    shape = { type = "mesh", file = "level.glb" }

    [[body]]
    name = "holder"
    kind = "kinematic"
    position = [0, 1.5, 0]
    shape = { type = "capsule", radius = 0.3, half_height = 0.6 }

    [[body]]
    name = "faller"
    position = [1.5, 1.5, 0]
    mass = 80
    friction = 0
    linear_damping = 1
    lock_rotation = ["x", "y", "z"]
    shape = { type = "capsule", radius = 0.3, half_height = 0.6 }

    [[rope]]
    name = "line"
    points = [[0, 1.5, 0], [0.75, 1, 2.3], [1.5, 1.5, 0]]

    [[attachment]]
    actor = "line"
    particles = "start"
    target = "holder"

    [[attachment]]
    name = "harness"
    actor = "line"
    particles = "end"
    target = "faller"

    [[command]]
    tick = 20
    do = "set_velocity"
    body = "faller"
    velocity = [3, 0, 0]
"#;

/// A platform 5 m square and 0.5 m high, as an optimiser writes it: four instances of a quantised tile, two of
/// them mirrored, whose one strip has triangles with no area.
fn level() -> Vec<u8> {
    let corners: Vec<_> =
        (0..8).map(|at| [at & 1, at >> 1 & 1, at >> 2].map(|bit| bit as f32 * 32_767.0)).collect();
    let strip =
        [6, 7, 4, 5, 1, 7, 3, 6, 2, 2, 2, 6, 4, 2, 0, 4, 1, 1, 0, 1, 2, 3].map(|corner| [corner as f32]);
    (Exporter::default().dense(SHORT, &corners, NORMALIZED).dense(UNSIGNED_BYTE, &strip, ""))
        .floats(&[[1.0, 1.0, 1.0], [-1.0, 1.0, 1.0], [1.0, 1.0, -1.0], [-1.0, 1.0, -1.0]])
        .glb(
            r#""extensionsRequired": ["KHR_mesh_quantization", "EXT_mesh_gpu_instancing"],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1, "mode": 5}]}],
            "nodes": [{"mesh": 0, "scale": [2.5, 0.5, 2.5],
                "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": 2}}}}]"#,
        )
}

#[derive(Clone, serde::Serialize)]
struct Script {
    #[serde(skip)]
    scene: Arc<Scene>,
}

impl Game for Script {
    type Input = u8;

    fn before_step(&mut self, world: &mut World, _: &[Player<u8>]) {
        self.scene.apply_due(world).unwrap();
    }
}

#[test]
fn a_player_falls_off_a_level_and_hangs_from_another_under_rollback() {
    let mut script = Script { scene: load(SCENE, &[("level.glb", &level())]).unwrap().into() };
    let test = SyncTest::new(120).check_distance(4).players(2);
    let (rolled_back, _) = test.run(script.scene.world(), script.clone(), |_, _| 0, |_| {}).unwrap();

    let mut world = script.scene.world();
    let mut run_to = |tick| {
        while world.tick() < tick {
            script.before_step(&mut world, &[]);
            world.step();
        }
        world.clone()
    };
    let height =
        |world: &World| world.body(world.find_body("faller").unwrap()).unwrap().position().y.to_f64();
    let standing = height(&run_to(20));
    assert!((standing - 1.4).abs() < 0.01, "it stands at {standing} m");
    assert_eq!(run_to(120).hash(), rolled_back.hash());

    // The rope runs 2.7 m to the edge, and the other 2.3 m hang from there.
    let end = run_to(360);
    assert!((height(&end) + 1.8).abs() < 0.2, "it hangs at {} m", height(&end));
    let force = end.attachment(end.find_attachment("harness").unwrap()).unwrap().force().to_f64();
    assert!((force / (80.0 * 9.81) - 1.0).abs() < 0.1, "its harness bears {force} N");
}
