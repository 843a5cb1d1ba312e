//! `tautline export`. Its models are read back as a scene's shapes, and measured with rays.

use tautline::scene::Scene;
use tautline::{Filter, Vec3, fx, vec3};

use crate::sandbox::Sandbox;

const YARD: &str = r#"
[world]
gravity = [0, 0, 0]

[[body]]
name = "a crate"
position = [0, 1, 0]
rotation = [0, 0, 1, 1]
velocity = [0, 2, 0]
shape = { type = "box", half_extents = [0.5, 0.25, 0.25] }

[[body]]
name = "ball"
position = [3, 0, 0]
shape = { type = "sphere", radius = 0.75 }

[[body]]
name = "marker"

[[rope]]
name = "line"
points = [[5, -1, 0], [9, -1, 0]]
radius = 0.125
"#;

#[test]
fn every_format_shows_each_object_where_it_is_at_the_tick() {
    let sandbox = Sandbox::new();
    sandbox.write("yard.toml", YARD);
    sandbox.succeeds("run yard.toml --ticks 40 --record yard.replay");
    let last_line = sandbox.succeeds("run yard.toml --ticks 30");
    for (source, model) in
        [("yard.replay", "a.glb"), ("yard.toml", "b.gltf"), ("yard.replay --smooth 7", "c.OBJ")]
    {
        assert_eq!(sandbox.succeeds(&format!("export {source} --tick 30 --out {model}")), last_line);
        let shape = format!("{{ type = \"mesh\", file = \"{model}\" }}");
        sandbox.write("model.toml", format!("[[body]]\nname = \"all\"\nkind = \"fixed\"\nshape = {shape}"));
        let world = Scene::from_file(sandbox.path("model.toml")).unwrap().world();
        for (above, top) in [(vec3!(0, 10, 0), 2.5), (vec3!(3, 10, 0), 0.75), (vec3!(7.1, 10, 0), -0.875)] {
            let hit = world.cast_ray(above, -Vec3::Y, fx!(20), Filter::default()).unwrap().unwrap();
            assert!((10.0 - hit.distance.to_f64() - top).abs() < 1e-4, "{model}: {hit:?}");
        }
    }
    assert!(String::from_utf8(sandbox.read("c.OBJ")).unwrap().contains("\no a_crate\n"));
    let document = sandbox.call("export yard.toml --out - --format gltf").json();
    let names: Vec<_> = document["nodes"].as_array().unwrap().iter().map(|node| &node["name"]).collect();
    assert_eq!(names, ["a crate", "ball", "marker", "line"]);
}

#[test]
fn a_snapshot_exports_its_own_tick() {
    let sandbox = Sandbox::new();
    sandbox.write("saved", Scene::parse(YARD).unwrap().world().snapshot().to_bytes());
    assert_eq!(sandbox.call("export saved --out a.obj --json").json()["objects"], 4);
    sandbox.fails("export saved --out a.obj --tick 1", 2, "holds tick 0");
}

#[test]
fn a_refused_export_loses_nothing() {
    let sandbox = Sandbox::new();
    sandbox.succeeds("run scene.toml --ticks 5 --record run.replay");
    sandbox.write("good.obj", "good");
    sandbox.fails("export run.replay --tick 6 --out good.obj", 2, "there is no tick 6");
    sandbox.fails("export run.replay --out model.stl", 2, "--format");
    sandbox.fails("export run.replay --out run.replay --format obj", 2, "is also the replay");
    sandbox.fails("export run.replay --out good.obj --sides 2", 2, "--sides");
    sandbox.fails("export missing --out good.obj", 2, "missing: cannot be read");
    assert_eq!(sandbox.read("good.obj"), b"good");
    assert_eq!(sandbox.files(), ["good.obj", "run.replay", "scene.toml"]);
}
