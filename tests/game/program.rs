//! The `dockside` program, as a player starts it.

use std::fs::{self, File};
use std::net::{Ipv4Addr, UdpSocket};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use dockside::rules::{Dockside, Side};
use tautline::replay::Replay;
use tautline::rollback;

use crate::screen::Screen;

const PATIENCE: Duration = Duration::from_secs(240);

/// A running game, which ends with the test.
struct Process(Child);

struct Outcome {
    status: Option<i32>,
    out: String,
    error: String,
}

fn start(screen: Option<&Screen>, folder: &Path, arguments: &str) -> Process {
    let mut command = Command::new(env!("CARGO_BIN_EXE_dockside"));
    command.args(arguments.split_whitespace()).current_dir(folder).env_remove("DISPLAY");
    command.envs(screen.map(|screen| ("DISPLAY", &screen.display)));
    Process(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap())
}

impl Process {
    fn finish(mut self) -> Outcome {
        let began = Instant::now();
        while self.0.try_wait().unwrap().is_none() {
            assert!(began.elapsed() < PATIENCE, "the game does not end");
            std::thread::sleep(Duration::from_millis(20));
        }
        Outcome {
            status: self.0.wait().unwrap().code(),
            out: std::io::read_to_string(self.0.stdout.take().unwrap()).unwrap(),
            error: std::io::read_to_string(self.0.stderr.take().unwrap()).unwrap(),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

impl Outcome {
    #[track_caller]
    fn assert_refused(&self, status: i32, cause: &str) {
        let Self { error, .. } = self;
        assert!(
            error.starts_with("error: ") && error.contains(cause) && !error.contains("panicked"),
            "{error}"
        );
        assert_eq!((self.status, &*self.out), (Some(status), ""));
    }

    /// Checks that it ended well, with the result that its recording leads to. Gives the game's end.
    #[track_caller]
    fn assert_recorded(&self, file: &Path, seconds: u32) -> Dockside {
        assert_eq!(self.status, Some(0), "{}", self.error);
        let mut replay = Replay::open(File::open(file).unwrap()).unwrap();
        // The first is what `tautline verify` runs.
        let hash = replay.verify(|_| {}).unwrap();
        let game = rollback::verify(&mut replay, Dockside::start(seconds).unwrap().1, |_| {}).unwrap();
        let [red, blue] = Side::BOTH.map(|side| game.score(side));
        let result = format!("red {red}, blue {blue} at tick {}, hash {hash}", game.last_tick);
        assert_eq!(self.out.lines().next(), Some(&*result));
        let world = replay.world();
        assert!(world.bodies().all(|(_, body)| !body.props().name.is_empty()));
        assert!(world.ropes().all(|(_, rope)| !rope.props().name.is_empty()));
        game
    }
}

fn sockets() -> ([UdpSocket; 2], String) {
    let sockets = [0, 1].map(|_| UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).unwrap());
    let [red, blue] = sockets.each_ref().map(|socket| socket.local_addr().unwrap().port());
    (sockets, format!("--players {red},{blue}"))
}

#[test]
fn two_processes_play_over_a_bad_link_and_end_on_one_hash() {
    let Some(screen) = Screen::open() else { return };
    let (folder, (_, players)) = (tempfile::tempdir().unwrap(), sockets());
    let peers = ["red", "blue"].map(|side| {
        let own = format!("--online {side} --bot {side} --record {side}.replay");
        let shared = "--seconds 13 --latency-ms 50 --loss 5 --size 160x120 --exit";
        (side, start(Some(&screen), folder.path(), &format!("{own} {players} {shared}")))
    });
    let [red, blue] = peers.map(|(side, peer)| {
        let (outcome, file) = (peer.finish(), folder.path().join(format!("{side}.replay")));
        let game = outcome.assert_recorded(&file, 13);
        assert!(game.score(Side::Red) > 0 && game.score(Side::Blue) > 0, "{}", outcome.out);
        assert!(
            outcome.out.contains("rollbacks ") && !outcome.out.contains("rollbacks 0,"),
            "{}",
            outcome.out
        );
        fs::read(file).unwrap()
    });
    assert!(red == blue, "the recordings differ");
}

#[test]
fn a_match_on_one_keyboard_is_recorded_and_never_over_another() {
    let Some(screen) = Screen::open() else { return };
    let folder = tempfile::tempdir().unwrap();
    let play = || {
        start(Some(&screen), folder.path(), "--seconds 1 --record a.replay --size 160x120 --exit").finish()
    };
    let first = play();
    play().assert_refused(1, "a.replay: ");
    first.assert_recorded(&folder.path().join("a.replay"), 1);
}

#[test]
#[cfg(target_os = "linux")]
fn a_missing_display_gets_a_message_and_leaves_no_recording() {
    let folder = tempfile::tempdir().unwrap();
    start(None, folder.path(), "--record a.replay").finish().assert_refused(1, "no window can be opened");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn a_port_in_use_gets_a_message() {
    let (folder, (held, players)) = (tempfile::tempdir().unwrap(), sockets());
    let outcome = start(None, folder.path(), &format!("--online blue {players}")).finish();
    outcome.assert_refused(1, &format!("{} cannot be bound", held[1].local_addr().unwrap()));
}

#[test]
fn a_flag_that_cannot_act_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    for (arguments, status, cause) in [
        ("--latency-ms 50", 2, "--online"),
        ("--loss 5", 2, "--online"),
        ("--players 1,2", 2, "--online"),
        ("--online green", 2, "red or blue"),
        ("--online red --players 7401", 2, "two addresses"),
        ("--online red --players 0,7402", 2, "from 1 to 65535"),
        ("--online red --players 7401,[::1]:7402", 2, "IPv4"),
        ("--online red --bot blue", 1, "the other process"),
        ("--seconds 0", 2, "--seconds"),
        ("--size 0x0", 2, "from 120"),
    ] {
        start(None, folder.path(), arguments).finish().assert_refused(status, cause);
    }
}
