//! `netsim`, and `peer` processes on loopback.

use std::io::{BufRead, BufReader, Lines};
use std::net::{Ipv4Addr, UdpSocket};
use std::process::{Child, ChildStderr, Stdio};

use crate::sandbox::Sandbox;

/// Cheap to step, so that a busy machine keeps up with real time.
const BALL: &str = "[world]\ntick_rate = 200\ngravity = [0, 0, 0]\n[[body]]\nname = \"ball\"\n";

struct Process(Child, Lines<BufReader<ChildStderr>>);

impl Process {
    /// Starts a peer, and returns once it listens.
    fn start(sandbox: &Sandbox, arguments: &str) -> Self {
        let mut command = sandbox.command(&format!("peer scene.toml {arguments}"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stderr.take().unwrap()).lines();
        let mut process = Self(child, lines);
        process.await_line("listening on 127.0.0.1:");
        process
    }

    #[track_caller]
    fn await_line(&mut self, words: &str) {
        let mut said = Vec::new();
        let found = self
            .1
            .by_ref()
            .map(Result::unwrap)
            .inspect(|line| said.push(line.clone()))
            .any(|line| line.contains(words));
        assert!(found, "it never said {words:?}: {said:?}");
    }

    /// Requires success, and gives the last line of output.
    #[track_caller]
    fn finish(&mut self) -> String {
        let said: Vec<_> = self.1.by_ref().collect();
        assert!(self.0.wait().unwrap().success(), "{said:?}");
        BufReader::new(self.0.stdout.take().unwrap()).lines().last().unwrap().unwrap()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// A sandbox with the ball, and two ports that were free just now.
fn venue() -> (Sandbox, String) {
    let sandbox = Sandbox::new();
    sandbox.write("scene.toml", BALL);
    let sockets = [0, 1].map(|_| UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).unwrap());
    (sandbox, sockets.map(|socket| socket.local_addr().unwrap().port().to_string()).join(","))
}

#[test]
fn netsim_repeats_its_hash_on_any_network_and_records_it() {
    let sandbox = Sandbox::new();
    let play = |more: &str| sandbox.succeeds(&format!("netsim scene.toml --ticks 60 --peers 3 {more}"));
    let end = play("--seed 1 --latency-ms 100 --loss 0.2 --record a.replay");
    assert_eq!(sandbox.succeeds("verify a.replay"), end);
    assert_eq!(play("--seed 1 --latency-ms 0 --prediction 0 --duplication 1 --record b.replay"), end);
    assert_eq!(sandbox.read("a.replay"), sandbox.read("b.replay"));
    assert_ne!(play("--seed 2 --latency-ms 0"), end);
    assert_ne!(sandbox.succeeds("run scene.toml --ticks 60"), end);
}

#[test]
fn seeded_inputs_push_bodies_and_ropes_and_work_winches_and_hooks() {
    let sandbox = Sandbox::new();
    let rope = "[[rope]]\nname = \"line\"\npoints = [[0, 9, 0], [0, 5, 0]]\nsegments = 2\n";
    let hooks = "[[hook_group]]\nname = \"hooks\"\npoints = [{ body = \"ball\" }]\n";
    let winch = "[[command]]\ntick = 0\ndo = \"winch\"\nrope = \"line\"\nspeed = 0\n";
    sandbox.write("scene.toml", [BALL, rope, hooks, winch].concat());
    sandbox.succeeds("netsim scene.toml --ticks 300 --peers 4 --latency-ms 0 --record a.replay");
    let info = sandbox.call("info a.replay --json").json();
    for command in ["force", "particle_impulse", "retune_rope", "hook"] {
        assert!(info["commands"][command].as_u64() > Some(1), "{command}: {info}");
    }
}

#[test]
fn two_peers_and_a_spectator_end_on_the_hash_that_netsim_gives() {
    let (sandbox, ports) = venue();
    let common = format!("--ticks 300 --players {ports} --timeout-ms 60000");
    let mut peers = ["--watch --record w.replay", "--seat 0 --spectators 1", "--seat 1 --record 1.replay"]
        .map(|role| Process::start(&sandbox, &format!("{common} {role}")));
    let end = sandbox.succeeds("netsim scene.toml --ticks 300");
    peers.iter_mut().for_each(|peer| assert_eq!(peer.finish(), end));
    assert_eq!(sandbox.succeeds("verify w.replay"), end);
    assert_eq!(sandbox.succeeds("verify 1.replay"), end);
}

#[test]
fn a_killed_peer_leaves_a_readable_recording_and_the_other_running_and_can_rejoin() {
    let (sandbox, ports) = venue();
    // The match has no end in sight, so that no step of this test has to be in time.
    let start =
        |role| Process::start(&sandbox, &format!("--ticks 12000 --players {ports} --timeout-ms 1500 {role}"));
    let (mut killed, mut stays) =
        (start("--seat 0 --record killed.replay"), start("--seat 1 --record stays.replay"));
    killed.await_line("seat 1 joined at tick 1");
    stays.await_line("seat 1 joined at tick 1");
    drop(killed);
    stays.await_line("seat 0 left");
    let mut back = start("--seat 0 --record back.replay");
    stays.await_line("seat 0 joined");
    back.await_line("seat 1 joined");
    drop((back, stays));
    for file in ["killed", "stays", "back"] {
        let outcome = sandbox.fails(&format!("verify {file}.replay --json"), 2, "cut");
        assert!(outcome.json()["good_ticks"].as_u64().unwrap() > 0);
    }
    assert!(sandbox.read("stays.replay").starts_with(&sandbox.read("killed.replay")));
}

#[test]
fn a_key_file_opens_a_seat_from_any_address_however_it_was_saved() {
    let (sandbox, ports) = venue();
    sandbox.write("unix", "seven ropes hold one load\n");
    sandbox.write("windows", "\u{feff}seven ropes hold one load\r\n");
    sandbox.write("other", "six ropes");
    let common = format!("--ticks 100 --players {ports} --timeout-ms 60000");
    let mut first = Process::start(&sandbox, &format!("{common} --seat 0 --key-file unix"));
    sandbox.fails(
        &format!("peer scene.toml {common} --seat 1 --key-file other --wait-ms 300"),
        2,
        "no match",
    );
    let mut second = Process::start(&sandbox, &format!("{common} --seat 1 --key-file windows --bind 0"));
    let end = sandbox.succeeds("netsim scene.toml --ticks 100");
    assert_eq!([first.finish(), second.finish()], [end.clone(), end]);
}

#[test]
fn peers_with_different_scenes_both_say_so() {
    let (sandbox, ports) = venue();
    let mut first = Process::start(&sandbox, &format!("--players {ports} --seat 0"));
    sandbox.write("other.toml", format!("{BALL}[[command]]\ntick = 9\ndo = \"remove\"\nname = \"ball\""));
    sandbox.fails(
        &format!("peer other.toml --players {ports} --seat 1 --record r"),
        2,
        "seat 0 has another scene",
    );
    first.await_line("seat 1 has another scene");
    assert!(!sandbox.path("r").exists());
}

#[test]
fn bad_arguments_to_a_match_are_named() {
    let (sandbox, ports) = venue();
    for (arguments, words) in [
        ("--peers 9", "--peers"),
        ("--loss 1.5", "from 0 to 1"),
        ("--loss 1 --ticks 1", "too few packets"),
        ("--input-delay 128", "--input-delay"),
        ("--reports nowhere", "not a folder"),
        ("--record scene.toml", "also the scene"),
        ("--fault-at 600", "--fault-at"),
    ] {
        sandbox.fails(&format!("netsim scene.toml {arguments}"), 2, words);
    }
    sandbox.write("empty", "\r\n");
    sandbox.write("key", "a secret");
    for (arguments, words) in [
        ("", "--seat"),
        ("--seat 2", "seat is 2"),
        ("--watch --seat 0", "cannot be used with"),
        ("--seat 0 --players 0", "names no one peer"),
        ("--seat 0 --players here", "IP:PORT"),
        ("--seat 0 --key-file empty", "empty: a key's secret is empty"),
        ("--seat 0 --key-file key --record key", "also the key file"),
        ("--seat 0 --wait-ms 20", "too few players"),
    ] {
        sandbox.fails(&format!("peer scene.toml --players {ports} {arguments}"), 2, words);
    }
}

#[test]
fn on_a_desync_each_peer_writes_a_report_and_diff_names_the_cause() {
    let (sandbox, _) = venue();
    let outcome = sandbox.fails(
        "netsim scene.toml --peers 3 --fault-at 70 --record 0.replay --json",
        1,
        "desync after",
    );
    let reports: Vec<String> = serde_json::from_value(outcome.json()["reports"].clone()).unwrap();
    assert!(sandbox.succeeds("verify 0.replay").starts_with("tick "));
    let found = sandbox.call(&format!("diff {} {}", reports[0], reports[2]));
    assert_eq!(found.status, Some(1));
    for words in [
        "at tick 71",
        "\"ball\": velocity: [",
        "game: deeds[0]: ",
        "commands first differ before the step from 70",
    ] {
        assert!(found.stdout.contains(words), "{words}: {}", found.stdout);
    }
    sandbox.succeeds("netsim scene.toml --peers 3 --record good.replay");
    assert!(sandbox.call(&format!("diff good.replay {}", reports[2])).stdout.contains("at tick 71"));
    sandbox.write("cut.desync", &sandbox.read(&reports[0])[..100]);
    sandbox.fails(
        &format!("diff {} cut.desync", reports[0]),
        2,
        "cut.desync: the desync report cannot be read",
    );
}
