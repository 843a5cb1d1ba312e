//! A display for the program to open its window on.

use std::io::{BufRead, BufReader, Write, stderr};
use std::process::{Child, Command, Stdio};

/// An Xvfb of this test's own. It listens on no port.
pub struct Screen {
    server: Child,
    pub display: String,
}

impl Screen {
    /// Where there is no Xvfb it says so and gives none, unless `.ci/run` has forbidden that.
    pub fn open() -> Option<Self> {
        let arguments = ["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "320x240x24"];
        let mut server =
            match Command::new("Xvfb").args(arguments).stdout(Stdio::piped()).stderr(Stdio::null()).spawn() {
                Ok(server) => server,
                Err(error) => {
                    assert!(
                        std::env::var_os("TAUTLINE_NEVER_SKIP").is_none(),
                        "Xvfb does not start: {error}"
                    );
                    // The test harness would hide what `eprintln!` says.
                    _ = writeln!(stderr(), "SKIPPED: a test of the game's window needs Xvfb ({error})");
                    return None;
                }
            };
        let mut number = String::new();
        BufReader::new(server.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        let screen = Self { server, display: format!(":{}", number.trim()) };
        assert!(!number.is_empty(), "Xvfb stopped before it was ready");
        Some(screen)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        // Unlike `Child::kill`, this lets it remove its socket.
        let asked = Command::new("sh").args(["-c", &format!("kill {}", self.server.id())]).status();
        if !asked.is_ok_and(|status| status.success()) {
            _ = self.server.kill();
        }
        _ = self.server.wait();
    }
}
