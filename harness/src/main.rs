//! The `tautline` command.

mod bench;
mod clock;
mod diff;
mod export;
mod failure;
mod fuzz;
mod net;
mod output;
mod replays;
mod report;
mod run;
mod source;
mod synctest;
mod trace;
mod view;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

const EXIT_STATUSES: &str = "\
Exit status:
  0  done
  1  a desync or a difference was found
  2  bad input or usage
  3  the replay is sound, but of another simulation revision";

/// Deterministic physics for ropes and rigging: runs, records and verifies scenes
#[derive(Parser)]
#[command(name = "tautline", version, after_help = EXIT_STATUSES)]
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
    /// Write a web page that plays a replay or a scene in 3D, or overlays two
    View(view::Arguments),
    /// Simulate a replay again and compare every tick's hash
    Verify(replays::Arguments),
    /// Run a scene under ggrs, rolling back at every tick, and compare the runs
    Synctest(synctest::Arguments),
    /// Tell what a scene costs: a step by phase, a save, a load, a hash, and how far a frame can roll back
    Bench(bench::Arguments),
    /// Play or watch a match over UDP, with seeded inputs
    Peer(net::peer::Arguments),
    /// Play a match between peers in this process, over a simulated network
    Netsim(net::netsim::Arguments),
    /// Tell what a replay holds, without simulating it
    Info(replays::Arguments),
    /// Name the first tick, the objects and the fields in which two replays or snapshots differ
    Diff(diff::Arguments),
    /// Hunt desyncs, panics and energy from nowhere, in generated worlds or in a scene
    Fuzz(fuzz::Arguments),
    /// Write a tick of a replay or a scene as a glTF or OBJ model
    Export(export::Arguments),
}

fn main() -> ExitCode {
    let Arguments { command, json } = Arguments::parse();
    let outcome = match command {
        Command::Run(arguments) => run::run(&arguments),
        Command::View(arguments) => view::view(&arguments),
        Command::Verify(arguments) => replays::verify(&arguments),
        Command::Synctest(arguments) => synctest::synctest(&arguments),
        Command::Bench(arguments) => bench::bench(&arguments),
        Command::Peer(arguments) => net::peer::peer(&arguments),
        Command::Netsim(arguments) => net::netsim::netsim(&arguments),
        Command::Info(arguments) => replays::info(&arguments),
        Command::Diff(arguments) => diff::diff(&arguments),
        Command::Fuzz(arguments) => fuzz::fuzz(&arguments),
        Command::Export(arguments) => export::export(&arguments),
    };
    report::conclude(outcome, json)
}
