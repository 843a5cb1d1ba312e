//! `tautline view` with two sources.

use std::fs;

use serde_json::{Value, json};

use super::{header, of_another_revision, recorded};
use crate::sandbox::{SCENE, Sandbox};

/// It also has `pushed.toml` and `pushed.replay`, which part from `good.replay` at tick 34.
fn pushed() -> Sandbox {
    let (sandbox, _) = recorded();
    let push = "\n[[command]]\ntick = 33\ndo = \"force\"\nbody = \"skip\"\nforce = [0, 0, 1]\n";
    sandbox.write("pushed.toml", [SCENE, push].concat());
    sandbox.succeeds("run pushed.toml --ticks 60 --record pushed.replay");
    sandbox
}

fn parting(sandbox: &Sandbox, words: &str) -> Value {
    sandbox.succeeds(&format!("view {words} --out a.html"));
    header(&sandbox.read("a.html"))["parting"].take()
}

fn sentences(parting: &Value) -> Vec<&str> {
    parting["findings"].as_array().unwrap().iter().map(|finding| finding["text"].as_str().unwrap()).collect()
}

/// What `tautline diff` prints, without the fields.
fn printed_sentences(sandbox: &Sandbox, files: &str) -> Vec<String> {
    let printed = sandbox.call(&format!("diff {files}")).stdout;
    printed.lines().filter(|line| !line.starts_with(' ')).map(String::from).collect()
}

#[test]
fn two_sources_part_where_diff_says() {
    let sandbox = pushed();
    let summary = sandbox.call("view good.replay pushed.replay --from 10 --out a.html --json").json();
    assert_eq!(
        summary["differing_tick"],
        sandbox.call("diff good.replay pushed.replay --json").json()["tick"]
    );
    let header = header(&sandbox.read("a.html"));
    let found = json!([header["parting"]["frame"], header["films"][0]["count"], header["films"][1]["count"]]);
    assert_eq!(found, json!([24, 41, 51]));
    assert!(header["parting"]["findings"].to_string().contains("skip"));
    assert!(sandbox.call("view good.replay scene.toml --out a.html").stdout.contains("differ in no tick"));
}

#[test]
fn the_ticks_that_are_shown_do_not_move_the_first_difference() {
    let sandbox = pushed();
    let whole = parting(&sandbox, "good.replay pushed.replay");
    assert_eq!(sentences(&whole), printed_sentences(&sandbox, "good.replay pushed.replay"));
    for (stretch, place) in [("--from 40", "before the page starts"), ("--ticks 20", "after the page ends")] {
        let words = format!("good.replay pushed.replay {stretch}");
        let part = parting(&sandbox, &words);
        assert_eq!(part["headline"], format!("they first differ at tick 34, {place}"));
        assert_eq!((&part["findings"], &part["frame"]), (&whole["findings"], &Value::Null));
        assert_eq!(sandbox.call(&format!("view {words} --out a.html --json")).json()["differing_tick"], 34);
    }
}

#[test]
fn a_scene_is_compared_as_its_replay_is() {
    let sandbox = pushed();
    let recorded = parting(&sandbox, "good.replay pushed.replay");
    // The cause and the effect, without the ticks that each file holds.
    let expected = json!(recorded["findings"].as_array().unwrap()[..2]);
    for sources in ["scene.toml pushed.toml", "good.replay pushed.toml", "scene.toml pushed.replay"] {
        assert_eq!(
            parting(&sandbox, &format!("{sources} --from 40 --ticks 5"))["findings"],
            expected,
            "{sources}"
        );
    }
}

#[test]
fn a_replay_of_another_revision_is_compared_by_simulating() {
    let sandbox = pushed();
    sandbox.write("old.replay", of_another_revision(&sandbox.read("pushed.replay")));
    let found = parting(&sandbox, "good.replay old.replay --anyway --from 40");
    assert_eq!(found["headline"], "they first differ at tick 34, before the page starts");
    assert!(sentences(&found)[0].contains("another revision"));
    assert_eq!(found["findings"][1], parting(&sandbox, "good.replay pushed.replay")["findings"][1]);
}

#[test]
fn two_desync_reports_overlay() {
    let sandbox = Sandbox::new();
    sandbox.fails("netsim scene.toml --ticks 100 --fault-at 30", 1, "desync");
    let reports = sandbox.files().into_iter().filter(|name| name.ends_with(".desync")).collect::<Vec<_>>();
    let summary = sandbox.call(&format!("view {} --out page.html --json", reports.join(" "))).json();
    assert_eq!(summary["differing_tick"], 31, "{summary}");
    assert_eq!(
        sentences(&parting(&sandbox, &reports.join(" "))),
        printed_sentences(&sandbox, &reports.join(" "))
    );
}

#[test]
fn two_files_of_one_name_get_two_titles() {
    let (sandbox, bytes) = recorded();
    for folder in ["home/mine/logs", "home/yours/logs"] {
        fs::create_dir_all(sandbox.path(folder)).unwrap();
        sandbox.write(&format!("{folder}/good.replay"), &bytes);
    }
    for (sources, titles) in [
        ("home/mine/logs/good.replay scene.toml", ["good.replay", "scene.toml"]),
        ("home/mine/logs/good.replay good.replay", ["logs/good.replay", "good.replay"]),
        (
            "home/mine/logs/good.replay home/yours/logs/good.replay",
            ["mine/logs/good.replay", "yours/logs/good.replay"],
        ),
        ("good.replay good.replay", ["good.replay (first)", "good.replay (second)"]),
    ] {
        sandbox.succeeds(&format!("view {sources} --ticks 0 --out a.html"));
        let films = header(&sandbox.read("a.html"))["films"].take();
        assert_eq!([&films[0]["title"], &films[1]["title"]], titles);
    }
}
