//! What a command tells the user: its progress, and at the end a summary or an error.

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use serde_json::{Map, Value};
use tautline::{StateHash, World};

use crate::failure::{Failure, Status};

/// A command's result, for people and for programs.
#[derive(Default)]
pub struct Summary {
    lines: Vec<String>,
    fields: Map<String, Value>,
    /// Set when standard output carries binary data.
    pub to_stderr: bool,
    is_failed: bool,
}

impl Summary {
    pub fn line(mut self, line: String) -> Self {
        self.lines.push(line);
        self
    }

    pub fn field(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.fields.insert(key.into(), value.into());
        self
    }

    /// Marks it as the report of a desync or a difference, which the exit status then tells.
    pub fn failed(self) -> Self {
        Self { is_failed: true, ..self }
    }

    /// Adds how many objects of each kind a world holds.
    pub fn census(self, world: &World) -> Self {
        let counts = [
            ("bodies", world.bodies().count()),
            ("ropes", world.ropes().count()),
            ("actors", world.actors().count()),
            ("attachments", world.attachments().count()),
            ("joints", world.joints().count()),
            ("anchors", world.anchors().count()),
            ("controls", world.controls().count()),
            ("areas", world.areas().count()),
            ("hook_groups", world.hook_groups().count()),
            ("loop_groups", world.loop_groups().count()),
        ];
        let line = counts.map(|(kind, count)| format!("{kind} {count}")).join(", ");
        let summary = self.line(line);
        counts.into_iter().fold(summary, |summary, (kind, count)| summary.field(kind, count))
    }

    /// Adds the last line, which scripts look for.
    pub fn ending_on(self, tick: u64, hash: StateHash) -> Self {
        self.line(format!("tick {tick} hash {hash}")).field("tick", tick).field("hash", hash.to_string())
    }
}

/// Prints the outcome, and gives its exit status.
pub fn conclude(outcome: Result<Summary, Failure>, json: bool) -> ExitCode {
    let found = outcome.as_ref().is_ok_and(|summary| summary.is_failed);
    let Err(Failure { status, message, mut details }) = outcome.and_then(|summary| print(summary, json))
    else {
        return if found { ExitCode::from(Status::Desync as u8) } else { ExitCode::SUCCESS };
    };
    // If these fail too, the status is all that is left to tell.
    _ = writeln!(io::stderr(), "error: {message}");
    if json {
        details.extend([("error".into(), message.into()), ("status".into(), (status as u8).into())]);
        _ = writeln!(io::stdout(), "{}", Value::Object(details));
    }
    ExitCode::from(status as u8)
}

fn print(summary: Summary, json: bool) -> Result<(), Failure> {
    let text = if json { Value::Object(summary.fields).to_string() } else { summary.lines.join("\n") };
    let mut stream: Box<dyn Write> =
        if summary.to_stderr { Box::new(io::stderr()) } else { Box::new(io::stdout()) };
    match writeln!(stream, "{text}").and_then(|()| stream.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Failure::new(Status::BadInput, format!("the summary cannot be written: {error}")))
        }
        _ => Ok(()),
    }
}

/// A bar on standard error, if that is a terminal, once the work has proved long.
pub struct Progress {
    bar: ProgressBar,
    /// When to show it, until it is shown.
    due: Option<Instant>,
}

impl Progress {
    pub fn new(ticks: u64) -> Self {
        Self::counting("tick", ticks)
    }

    pub fn counting(noun: &'static str, count: u64) -> Self {
        let style = ProgressStyle::with_template("{wide_bar} {msg} {pos} of {len}, {eta} left");
        let bar = ProgressBar::with_draw_target(Some(count), ProgressDrawTarget::hidden())
            .with_style(style.expect("the template is valid"))
            .with_message(noun)
            .with_finish(ProgressFinish::AndClear);
        Self { bar, due: Some(Instant::now() + Duration::from_millis(500)) }
    }

    /// Prints a line on standard error, above the bar.
    pub fn say(&self, line: &str) {
        self.bar.suspend(|| _ = writeln!(io::stderr(), "{line}"));
    }

    pub fn reach(&mut self, tick: u64) {
        if self.due.take_if(|due| Instant::now() >= *due).is_some() {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.bar.set_position(tick);
    }
}
