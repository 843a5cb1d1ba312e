//! The `tautline` command.

mod failure;
mod output;
mod report;
mod run;
mod trace;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

const EXIT_STATUSES: &str = "\
Exit status:
  0  done
  1  a desync was found
  2  bad input or usage
  3  the replay is sound, but of another simulation revision";

/// Deterministic physics for ropes and rigging: runs, records and verifies scenes
#[derive(Parser)]
#[command(name = "tautline", version, propagate_version = true, after_help = EXIT_STATUSES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print the summary, or the error, as one JSON object
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Simulate a scene and print its final hash
    Run(run::Arguments),
}

fn main() -> ExitCode {
    let Arguments { command, json } = Arguments::parse();
    let outcome = match command {
        Command::Run(arguments) => run::run(&arguments),
    };
    report::conclude(outcome, json)
}
