//! `tautline fuzz`.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

#[test]
fn shards_share_a_campaign_s_cases() {
    let sandbox = Sandbox::new();
    let run = |shard: &str| {
        sandbox.call(&format!("fuzz --seed 3 --cases 5 --ticks 12 --json --shard {shard}")).json()
    };
    let (whole, shards) = (run("1/1"), [run("1/2"), run("2/2")]);
    let ticks: u64 = shards.iter().map(|shard| shard["ticks"].as_u64().unwrap()).sum();
    assert_eq!(json!([whole["ticks"], shards[0]["cases"], shards[1]["cases"]]), json!([ticks, 3, 2]));
    for (command, cases) in whole["reached"]["commands"].as_object().unwrap() {
        let count = |shard: &Value| shard["reached"]["commands"][command].as_u64().unwrap_or(0);
        assert_eq!(*cases, shards.iter().map(count).sum::<u64>(), "{command}");
    }
    assert_eq!(
        sandbox.succeeds("fuzz --scene scene.toml --cases 2 --ticks 30"),
        "seed 0: 2 cases, 60 ticks, 0 failed"
    );
    assert_eq!(sandbox.files(), ["scene.toml"]);
}

#[test]
fn a_failure_is_saved_with_the_command_that_repeats_it() {
    let sandbox = Sandbox::new();
    // The scene pushes its bodies, so it is not passive.
    let found = sandbox.fails("fuzz --seed 4 --scene scene.toml --passive --ticks 400 --json", 1, "").json();
    let failure = &found["failures"][0];
    assert_eq!(json!([found["cases"], failure["check"]]), json!([1, "energy"]));
    assert_eq!(sandbox.files(), ["fuzz-4-0.replay", "fuzz-4-0.toml", "scene.toml"]);
    let ending = sandbox.succeeds(&format!("run scene.toml --ticks {}", failure["tick"]));
    assert_eq!(sandbox.succeeds(&format!("run fuzz-4-0.toml --ticks {}", failure["tick"])), ending);
    assert_eq!(sandbox.succeeds("verify fuzz-4-0.replay"), ending);

    let repeat = failure["repeat"].as_str().unwrap().replace('\'', "").replace("tautline", "");
    assert_eq!(sandbox.fails(&format!("{repeat} --json"), 1, "").json()["failures"], found["failures"]);
}

#[test]
fn bad_options_are_refused_at_once() {
    let sandbox = Sandbox::new();
    for (options, words) in [
        ("--shard 0/2", "I from 1 to N"),
        ("--shard 3/2", "I from 1 to N"),
        ("--shard 3/4 --cases 2", "has none of the 2 cases"),
        ("--cases 0", "--cases"),
        ("--case 1 --cases 4", "--cases"),
        ("--out nowhere", "nowhere: is not a folder"),
        ("--scene absent.toml", "absent.toml"),
    ] {
        sandbox.fails(&format!("fuzz {options}"), 2, words);
    }
}
