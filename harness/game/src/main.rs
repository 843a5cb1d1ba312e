//! Dockside in a window. docs/rollback.md has the rules, and a map of the source.

mod keys;
mod meter;
mod options;
mod play;
mod session;
mod view;
mod window;

use std::io::{Write, stderr};
use std::process::ExitCode;

use clap::Parser;

use options::Options;
use session::Session;

/// Why the game stopped, in words for the player.
type Failure = Box<dyn std::error::Error>;

fn main() -> ExitCode {
    let options = Options::parse();
    // The socket is bound first, so that a port in use flashes no window.
    let outcome =
        Session::start(&options).and_then(|session| window::open(options.size, play::play(options, session)));
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            _ = writeln!(stderr(), "error: {failure}");
            ExitCode::FAILURE
        }
    }
}
