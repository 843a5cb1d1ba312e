//! Why a command failed, and the exit status that says so.

use std::fmt::Display;
use std::path::Path;

use serde_json::{Map, Value};
use tautline::scene::SceneError;

#[derive(Clone, Copy)]
pub enum Status {
    Desync = 1,
    BadInput = 2,
    OtherRevision = 3,
}

pub struct Failure {
    pub status: Status,
    pub message: String,
    /// What `--json` adds to the message.
    pub details: Map<String, Value>,
}

impl Failure {
    pub fn new(status: Status, message: impl Display) -> Self {
        Self { status, message: message.to_string(), details: Map::new() }
    }

    /// Bad input: something is wrong with a file.
    pub fn file(path: &Path, problem: impl Display) -> Self {
        Self::new(Status::BadInput, format!("{}: {problem}", path.display()))
    }

    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.details.insert(key.into(), value.into());
        self
    }
}

impl From<SceneError> for Failure {
    fn from(error: SceneError) -> Self {
        Self::new(Status::BadInput, &error)
            .with("file", error.file.map(|file| file.display().to_string()))
            .with("line", error.line)
            .with("column", error.column)
            .with("key", error.key)
            .with("suggestion", error.suggestion)
    }
}
