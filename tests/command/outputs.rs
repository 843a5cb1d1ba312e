//! What becomes of output files when a run is refused, fails or is killed.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use crate::sandbox::{SCENE, Sandbox};

/// Loading cannot know where the cart will be, so this fails only at tick 5.
const FAILS_LATE: &str = r#"
    body = [{ name = "cart", kind = "kinematic", velocity = [1, 0, 0] }]
    command = [{ tick = 5, do = "move_to", body = "cart", position = [500, 0, 0] }]
"#;

/// Starts a run that traces to a pipe, reads so many lines, and leaves the pipe to the caller.
fn traced(sandbox: &Sandbox, options: &str, lines: usize) -> (Child, impl Sized + use<>) {
    let mut command = sandbox.command(&format!("run scene.toml --trace - {options}"));
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut pipe = BufReader::new(child.stdout.take().unwrap()).lines();
    assert_eq!(pipe.by_ref().take(lines).count(), lines);
    (child, pipe)
}

#[test]
fn a_good_run_replaces_its_outputs_and_spares_an_old_partial_file() {
    let sandbox = Sandbox::new();
    ["out", "out.partial"].iter().for_each(|name| sandbox.write(name, "old"));
    let ending = sandbox.succeeds("run scene.toml --ticks 5 --record out");
    assert_eq!(sandbox.succeeds("verify out"), ending);
    assert_eq!(sandbox.files(), ["out", "out.partial", "scene.toml"]);
    assert_eq!(sandbox.read("out.partial"), b"old");
}

#[test]
fn a_refused_run_touches_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("bad.toml", "[wrold]");
    sandbox.write("out", "old");
    sandbox.fails("run bad.toml --trace out --record new", 2, "did you mean `world`?");
    sandbox.fails("run scene.toml --trace out --record absent/new", 2, "cannot be written");
    sandbox.fails("run scene.toml --trace new --record .", 2, "cannot be written");
    sandbox.fails("run scene.toml --trace ./scene.toml", 2, "is also the scene");
    sandbox.fails("run scene.toml --trace new --record ./new", 2, "is also the trace");
    sandbox.fails("run scene.toml --trace out --record out", 2, "is also the trace");
    sandbox.fails("run scene.toml --trace - --record -", 2, "standard output");
    assert_eq!(sandbox.files(), ["bad.toml", "out", "scene.toml"]);
    assert_eq!((sandbox.read("out"), sandbox.read("scene.toml")), (b"old".into(), SCENE.into()));
}

#[test]
fn a_failed_run_keeps_the_old_file_and_what_it_played() {
    let sandbox = Sandbox::new();
    sandbox.write("scene.toml", FAILS_LATE);
    sandbox.write("out", "old");
    let outcome = sandbox.fails("run scene.toml --record out", 2, "scene.toml:3:");
    assert!(outcome.stderr.contains("out.partial"), "{}", outcome.stderr);
    assert_eq!(sandbox.read("out"), b"old");
    sandbox.fails("verify out.partial", 2, "5 ticks are good");
    sandbox.fails("synctest scene.toml --ticks 20", 2, "scene.toml:3:");
}

#[test]
fn a_killed_run_keeps_the_old_file_and_what_it_played() {
    let sandbox = Sandbox::new();
    sandbox.write("old", "old");
    for (given, written) in [("old", "old.partial"), ("new", "new")] {
        let (mut child, _pipe) = traced(&sandbox, &format!("--ticks 1000000 --record {given}"), 21);
        child.kill().unwrap();
        child.wait().unwrap();
        let outcome = sandbox.fails(&format!("verify {written} --json"), 2, "ticks are good");
        assert!(outcome.json()["good_ticks"].as_u64().unwrap() >= 20);
    }
    assert_eq!(sandbox.read("old"), b"old");
}

#[test]
fn a_closed_pipe_ends_the_trace_quietly_but_not_the_recording() {
    let sandbox = Sandbox::new();
    for options in ["--ticks 1000000000", "--ticks 200 --record out"] {
        let (child, pipe) = traced(&sandbox, options, 1);
        drop(pipe);
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
    }
    assert!(sandbox.succeeds("verify out").starts_with("tick 200 "));
}

#[test]
fn a_recording_on_standard_output_has_no_summary_in_it() {
    let sandbox = Sandbox::new();
    let file = fs::File::create(sandbox.path("out")).unwrap();
    let output = sandbox.command("run scene.toml --ticks 5 --record -").stdout(file).output().unwrap();
    assert!(String::from_utf8(output.stderr).unwrap().contains(&sandbox.succeeds("verify out")));
}

#[cfg(unix)]
#[test]
fn devices_are_written_to_and_links_are_followed() {
    let sandbox = Sandbox::new();
    let ending = sandbox.succeeds("run scene.toml --ticks 2 --trace /dev/null --record /dev/null");

    let file = fs::File::create(sandbox.path("log")).unwrap();
    let status =
        sandbox.command("run scene.toml --ticks 2 --trace /dev/stdout").stdout(file).status().unwrap();
    let log = String::from_utf8(sandbox.read("log")).unwrap();
    assert!(
        status.success() && log.starts_with("{\"tick\":0,") && log.trim_end().ends_with(&ending),
        "{log}"
    );

    std::os::unix::fs::symlink("log", sandbox.path("link")).unwrap();
    sandbox.succeeds("run scene.toml --ticks 2 --record link");
    assert!(sandbox.path("link").is_symlink());
    assert_eq!(sandbox.succeeds("verify log"), ending);

    fs::hard_link(sandbox.path("scene.toml"), sandbox.path("twin")).unwrap();
    sandbox.fails("run scene.toml --trace twin", 2, "is also the scene");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let sandbox = Sandbox::new();
    sandbox.fails("run scene.toml --trace /dev/full", 2, "cannot be written");
    sandbox.fails("run scene.toml --record /dev/full", 2, "cannot be written");
}
