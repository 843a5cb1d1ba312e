//! `tautline bench`. Its times are not judged.

use crate::sandbox::Sandbox;

#[test]
fn it_plays_the_scene_that_run_plays_and_accounts_for_the_whole_step() {
    let sandbox = Sandbox::new();
    assert_eq!(
        sandbox.succeeds("bench scene.toml --ticks 100"),
        sandbox.succeeds("run scene.toml --ticks 100")
    );
    assert_eq!(
        sandbox.succeeds("bench scene.toml --ticks 20 --threads 2"),
        sandbox.succeeds("run scene.toml --ticks 20")
    );
    let report = sandbox.call("bench scene.toml --ticks 20 --json").json();
    let phases = report["phases"].as_object().unwrap();
    assert!(phases.contains_key("rigs") && phases.contains_key("contacts"), "{report}");
    assert!((phases.values().map(|share| share.as_f64().unwrap()).sum::<f64>() - 1.0).abs() < 1e-9);
    for work in ["step", "save", "load", "hash"] {
        assert!(
            report["micros"][work]["median"].as_f64().unwrap()
                <= report["micros"][work]["worst"].as_f64().unwrap()
        );
    }
    let worst_step = report["micros"]["step"]["worst"].as_f64().unwrap();
    assert!(report["worst_frame"]["micros"].as_f64().unwrap() >= worst_step, "{report}");
    let start = tautline::scene::Scene::from_file(sandbox.path("scene.toml")).unwrap().world();
    assert!(report["snapshot_bytes"].as_u64().unwrap() >= start.snapshot().to_lean_bytes().len() as u64);
    sandbox.fails("bench scene.toml --ticks 0", 2, "--ticks must be from 1");
    sandbox.fails("bench scene.toml --threads 0", 2, "--threads: a world takes from 1 to 64");
}
