//! Tests of the `tautline` command, run as a user runs it.

mod bench;
mod diff;
mod export;
mod fuzz;
mod matches;
mod outputs;
mod replays;
mod samples;
mod sandbox;
mod scenes;
mod view;
