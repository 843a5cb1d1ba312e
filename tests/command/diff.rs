//! `tautline diff`.

use serde_json::json;
use tautline::scene::Scene;

use crate::replays::forged;
use crate::sandbox::Sandbox;

const DRIFT: &str =
    "[world]\ngravity = [0, 0, 0]\ntick_rate = 64\n[[body]]\nname = \"load\"\nvelocity = [1, 0, 0]\n";

fn pushed(impulse: &str) -> String {
    format!("{DRIFT}[[command]]\ntick = 20\ndo = \"impulse\"\nbody = \"load\"\nimpulse = [{impulse}, 0, 0]\n")
}

fn record(sandbox: &Sandbox, name: &str, scene: &str, ticks: u32) -> String {
    sandbox.write("scene.toml", scene);
    sandbox.succeeds(&format!("run scene.toml --ticks {ticks} --record {name}"))
}

#[track_caller]
fn differs(sandbox: &Sandbox, files: &str, lines: &[&str]) {
    let report = sandbox.fails(&format!("diff {files}"), 1, "").stdout;
    lines.iter().for_each(|line| assert!(report.contains(line), "no {line:?} in\n{report}"));
}

#[test]
fn it_names_the_tick_the_field_and_the_command() {
    let sandbox = Sandbox::new();
    let ending = record(&sandbox, "a", &pushed("0.5"), 40);
    record(&sandbox, "b", &pushed("0.75"), 40);
    record(&sandbox, "c", DRIFT, 40);
    assert_eq!(sandbox.succeeds("diff a a"), ending);
    let velocity = r#"body#0.0 "load": velocity: [1.5, 0, 0] != [1.75, 0, 0]"#;
    differs(
        &sandbox,
        "a b",
        &["tick 21\n", velocity, "from 20 to 21", "Impulse.impulse: [0.5, 0, 0] != [0.75, 0, 0]"],
    );
    let report = sandbox.call("diff a b").stdout;
    assert!(report.starts_with("the commands first differ"), "the cause comes first:\n{report}");
    differs(&sandbox, "c a", &["tick 21\n", "command 0: (absent) != { Impulse = {"]);
    let report = sandbox.call("diff a b --json").json();
    assert_eq!(json!([report["same"], report["tick"], report["commands"]["tick"]]), json!([false, 21, 20]));
    assert_eq!(report["differences"][1]["values"], json!(["[1.5, 0, 0]", "[1.75, 0, 0]"]));
}

#[test]
fn other_starts_lengths_and_idle_commands_are_differences() {
    let sandbox = Sandbox::new();
    record(&sandbox, "a", DRIFT, 40);
    record(&sandbox, "short", DRIFT, 30);
    record(&sandbox, "heavy", &format!("{DRIFT}mass = 2"), 40);
    record(&sandbox, "idle", &pushed("0"), 40);
    differs(&sandbox, "a heavy", &["tick 0\n", "props.mass: 1 != 2", "no input or command differs"]);
    differs(&sandbox, "a short", &["agree on ticks 0 to 30", "tick 31", "short holds ticks 0 to 30"]);
    differs(&sandbox, "a idle", &["from 20 to 21"]);
    let bytes = sandbox.read("a");
    sandbox.write("cut", &bytes[..bytes.len() - 1]);
    sandbox.fails("diff a cut", 2, "cut: the replay is cut short");
    differs(&sandbox, "cut heavy", &["props.mass", "is cut short"]);
}

#[test]
fn snapshots_compare_with_each_other_and_with_replays() {
    let sandbox = Sandbox::new();
    record(&sandbox, "replay", DRIFT, 40);
    for (name, text) in [("a", DRIFT.into()), ("b", pushed("1"))] {
        let scene = Scene::parse(&text).unwrap();
        let mut world = scene.world();
        while world.tick() < 32 {
            scene.apply_due(&mut world).unwrap();
            world.step();
        }
        sandbox.write(name, world.snapshot().to_bytes());
    }
    assert_eq!(sandbox.succeeds("diff a a"), sandbox.succeeds("diff replay a"));
    differs(&sandbox, "a b", &["tick 32", "pose.position: [0.5, 0, 0] != [0.6875, 0, 0]"]);
    differs(&sandbox, "b replay", &["velocity: [2, 0, 0] != [1, 0, 0]"]);
    sandbox.fails("diff a scene.toml", 2, "scene.toml: is not a file that holds a replay");
    sandbox.fails("diff absent a", 2, "absent: cannot be read");
}

#[test]
fn a_replay_that_this_build_does_not_reproduce_is_told_by_its_keyframes() {
    let sandbox = Sandbox::new();
    record(&sandbox, "a", &pushed("0.5"), 610);
    record(&sandbox, "b", &pushed("0.75"), 610);
    // With a's command and its own hashes, b is what a faulty build would have recorded.
    let [theirs, ours] = [3_i64 << 30, 1 << 31].map(i64::to_le_bytes);
    let faulty = forged(&sandbox.read("b"), |kind, payload| {
        if let Some(at) = payload.windows(8).position(|bytes| bytes == theirs).filter(|_| kind == b'T') {
            payload[at..at + 8].copy_from_slice(&ours);
        }
    });
    sandbox.write("b", faulty);
    let said = [
        "tick 21\n",
        "does not reach the hashes of b",
        "keyframe, of 600",
        "[1.75, 0, 0]",
        "no input or command",
    ];
    differs(&sandbox, "a b", &said);
    sandbox.write("b", forged(&sandbox.read("a"), |kind, payload| payload[4] += u8::from(kind == b'H')));
    sandbox.fails("diff a b", 3, "b: the replay was made by simulation revision");
}
