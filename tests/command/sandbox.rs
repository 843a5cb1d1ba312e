//! A folder to run the command in.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// What `scene.toml` holds at first.
pub const SCENE: &str = include_str!("../../replays/mishap.toml");

pub struct Sandbox(TempDir);

pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        let sandbox = Self(TempDir::new().unwrap());
        sandbox.write("scene.toml", SCENE);
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn files(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// The command with these arguments, split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tautline"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command
    }

    pub fn call(&self, arguments: &str) -> Outcome {
        let output = self.command(arguments).output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Outcome { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    /// Requires success, and gives the last line of output.
    #[track_caller]
    pub fn succeeds(&self, arguments: &str) -> String {
        let outcome = self.call(arguments);
        assert_eq!((outcome.status, &*outcome.stderr), (Some(0), ""), "`{arguments}`");
        outcome.last_line().into()
    }

    /// Requires a status, and an error that holds some words.
    #[track_caller]
    pub fn fails(&self, arguments: &str, status: i32, words: &str) -> Outcome {
        let outcome = self.call(arguments);
        assert_eq!(outcome.status, Some(status), "`{arguments}`: {}", outcome.stderr);
        assert!(outcome.stderr.contains(words), "`{arguments}` should say {words:?}: {}", outcome.stderr);
        outcome
    }
}

impl Outcome {
    pub fn last_line(&self) -> &str {
        self.stdout.lines().last().unwrap_or_default()
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}
