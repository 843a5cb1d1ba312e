//! `tautline view`. What its page draws is tested in a browser, by `harness/viewer/test`.

mod comparing;

use std::io::{self, Read, Write};
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::read::GzDecoder;
use serde_json::{Value, json};
use tautline::replay::{Options, Recorder};
use tautline::scene::Scene;
use tautline::{SIMULATION_REVISION, World, fuzz};

use crate::replays::forged;
use crate::sandbox::{SCENE, Sandbox};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

fn recorded() -> (Sandbox, Vec<u8>) {
    let sandbox = Sandbox::new();
    sandbox.succeeds("run scene.toml --ticks 50 --record good.replay");
    let bytes = sandbox.read("good.replay");
    (sandbox, bytes)
}

fn of_another_revision(replay: &[u8]) -> Vec<u8> {
    forged(replay, |kind, payload| {
        if kind == b'H' {
            payload[4..8].copy_from_slice(&(SIMULATION_REVISION + 1).to_le_bytes());
        }
    })
}

/// The JSON at the start of a page's data.
fn header(page: &[u8]) -> Value {
    let (_, rest) = str::from_utf8(page).unwrap().split_once("application/octet-stream\">").unwrap();
    let packed = BASE64_STANDARD.decode(rest.split_once('<').unwrap().0).unwrap();
    let mut data = Vec::new();
    GzDecoder::new(&packed[..]).read_to_end(&mut data).unwrap();
    let start = data.iter().position(|byte| byte & 0x80 == 0).unwrap() + 1;
    serde_json::Deserializer::from_slice(&data[start..]).into_iter().next().unwrap().unwrap()
}

#[test]
fn a_replay_and_its_scene_give_the_same_film() {
    let (sandbox, _) = recorded();
    let ending = sandbox.succeeds("verify good.replay");
    assert_eq!(sandbox.succeeds("view good.replay --out a.html"), ending);
    assert_eq!(sandbox.succeeds("view scene.toml --ticks 50 --out b.html"), ending);
    let [a, b] = ["a.html", "b.html"].map(|page| header(&sandbox.read(page))["films"][0].take());
    assert_eq!((&a["title"], &a["count"]), (&json!("good.replay"), &json!(51)));
    assert_eq!((&a["tracks"], &a["looks"]), (&b["tracks"], &b["looks"]));

    let piped = sandbox.call("view good.replay --out - --json");
    assert_eq!(piped.stdout.as_bytes(), sandbox.read("a.html"));
    assert_eq!(serde_json::from_str::<Value>(&piped.stderr).unwrap()["bytes"], piped.stdout.len());
}

#[test]
fn from_and_ticks_choose_a_stretch() {
    let (sandbox, _) = recorded();
    let ending = sandbox.succeeds("run scene.toml --ticks 35");
    for source in ["good.replay", "scene.toml"] {
        assert_eq!(sandbox.succeeds(&format!("view {source} --from 30 --ticks 5 --out a.html")), ending);
        let header = header(&sandbox.read("a.html"));
        assert_eq!((&header["first_tick"], &header["films"][0]["count"]), (&json!("30"), &json!(6)));
    }
    let last_tick =
        |words| sandbox.call(&format!("view {words} --out a.html --json")).json()["last_tick"].take();
    assert_eq!(last_tick("good.replay --ticks 18446744073709551615 --from 1"), 50);
    assert_eq!(last_tick("scene.toml"), 600);
    assert_eq!(last_tick("scene.toml good.replay"), 50);
    assert_eq!(last_tick("scene.toml --ticks 0"), 0);
}

#[test]
fn the_clock_counts_from_tick_0_through_changes_of_rate() {
    let sandbox = Sandbox::new();
    let retune = |tick, rate| format!("[[command]]\ntick = {tick}\ndo = \"set\"\ntick_rate = {rate}\n");
    sandbox.write("scene.toml", [retune(30, 100), retune(700, 25)].concat());
    sandbox.succeeds("run scene.toml --ticks 710 --record a.replay");
    for source in ["scene.toml", "a.replay"] {
        for (from, seconds) in [(0, 0.0), (30, 0.5), (31, 0.51), (630, 6.5), (705, 7.4)] {
            sandbox.succeeds(&format!("view {source} --from {from} --ticks 2 --out a.html"));
            let found = header(&sandbox.read("a.html"))["films"][0]["seconds"].as_f64().unwrap();
            assert!((found - seconds).abs() < 1e-9, "{source} from {from}: {found}");
        }
    }
}

#[test]
fn a_page_holds_no_name_as_text_and_loads_nothing() {
    let sandbox = Sandbox::new();
    let name = "</script><b id=x>/*DATA*/Kräne";
    sandbox.write("<i>.toml", format!("[[body]]\nname = \"{name}\""));
    sandbox.succeeds("view <i>.toml --ticks 2 --out a.html");
    let page = String::from_utf8(sandbox.read("a.html")).unwrap();
    assert!(["Kräne", "<i>", " src=", "http:", "https:"].iter().all(|text| !page.contains(text)));
    assert_eq!(header(page.as_bytes())["films"][0]["looks"][0]["name"], name);
}

#[test]
fn a_refusal_leaves_a_good_page_alone() {
    let (sandbox, bytes) = recorded();
    sandbox.write("good.html", "good");
    for (place, words) in [(0, "not a replay"), (bytes.len() / 2, "damaged"), (bytes.len() - 1, "damaged")] {
        let mut damaged = bytes.clone();
        damaged[place] ^= 0x10;
        sandbox.write("bad.replay", damaged);
        sandbox.fails("view bad.replay --anyway --out good.html", 2, words);
        sandbox.fails("view good.replay bad.replay --out new.html", 2, "bad.replay");
    }
    sandbox.write("saved", Scene::parse(SCENE).unwrap().world().snapshot().to_bytes());
    sandbox.fails("view saved --out good.html", 2, "is a snapshot");
    sandbox.fails("view absent --out good.html", 2, "absent: cannot be read");
    sandbox.fails("view good.replay --from 51 --out good.html", 2, "there is no tick 51");
    sandbox.fails("view scene.toml --ticks 216001 --out good.html", 2, "up to 216000 ticks");
    sandbox.fails("view scene.toml good.replay --out good.replay", 2, "is also the replay");
    sandbox.fails("view scene.toml --out scene.toml", 2, "is also the scene");
    sandbox.fails("view scene.toml --out absent/page.html", 2, "cannot be written");
    assert_eq!(sandbox.read("good.html"), b"good");
    assert_eq!(sandbox.files(), ["bad.replay", "good.html", "good.replay", "saved", "scene.toml"]);
}

#[test]
fn an_unsound_replay_is_shown_only_on_request_and_with_a_warning() {
    let (sandbox, bytes) = recorded();
    let mut tick = 0;
    let desynced = forged(&bytes, |kind, payload| {
        tick += u32::from(kind == b'T');
        payload[0] ^= u8::from(kind == b'T' && tick == 17);
    });
    let cut = bytes[..bytes.len() - 26].to_vec();
    for (replay, status, warning) in [
        (cut, 2, "cut short after tick 49"),
        (of_another_revision(&bytes), 3, "approximate"),
        (desynced, 1, "not reproduced at tick 17"),
    ] {
        sandbox.write("odd.replay", replay);
        sandbox.write("page.html", "good");
        sandbox.fails("view odd.replay --out page.html", status, "--anyway");
        assert_eq!(sandbox.read("page.html"), b"good");
        assert_eq!(sandbox.files(), ["good.replay", "odd.replay", "page.html", "scene.toml"]);
        sandbox.succeeds("view odd.replay --anyway --from 20 --out page.html");
        assert!(header(&sandbox.read("page.html"))["films"][0]["warnings"][0].to_string().contains(warning));
    }
    let overlay = sandbox.call("view good.replay odd.replay --anyway --out page.html --json").json();
    assert_eq!(overlay["differing_tick"], 17);
}

#[test]
fn generated_worlds_are_shown() {
    let sandbox = Sandbox::new();
    for seed in 0..4 {
        let (mut world, file) = (World::default(), fs::File::create(sandbox.path("a.replay")).unwrap());
        let mut recorder = Recorder::new(file, &mut world, Options::default()).unwrap();
        for _ in 0..20 {
            fuzz::play(&mut world, seed);
            recorder.step(&mut world).unwrap();
        }
        recorder.finish(&world).unwrap();
        let ending = sandbox.succeeds("view a.replay --out a.html");
        assert_eq!(ending, format!("tick 20 hash {}", world.hash()));
    }
}

#[test]
fn a_minute_of_a_busy_sample_is_small() {
    let sandbox = Sandbox::new();
    sandbox.write("bridge.toml", fs::read(Path::new(ROOT).join("replays/bridge.toml")).unwrap());
    sandbox.succeeds("view bridge.toml --ticks 3600 --out page.html");
    let bytes = sandbox.read("page.html").len();
    assert!(bytes < 3_000_000, "{bytes}");
}

#[test]
fn the_page_works_in_a_browser() {
    let viewer = Path::new(ROOT).join("harness/viewer");
    let node = |words: &[&str]| {
        let mut command = Command::new("node");
        command.args(words).current_dir(&viewer).env("TAUTLINE", env!("CARGO_BIN_EXE_tautline")).output()
    };
    let probe = "(await import('./test/browser.js')).findBrowser()";
    if !node(&["--input-type=module", "--eval", probe]).is_ok_and(|output| output.status.success()) {
        let reason = "it needs Node.js, Chromium, and `npm ci` in harness/viewer";
        assert!(env::var_os("TAUTLINE_NEVER_SKIP").is_none(), "{reason}");
        // Unlike `eprintln`, this is not hidden when the test passes.
        return writeln!(io::stderr(), "skipped the test of the page in a browser: {reason}").unwrap();
    }
    let output = node(&["--test", "--test-concurrency=1", "test/data.test.js", "test/page.test.js"]).unwrap();
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "{stdout}{stderr}");
}
