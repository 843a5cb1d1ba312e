//! The rows for scenes like a game's, with both engines at their default settings.

mod measure;
mod ours;
mod plan;
mod rival;
mod scenes;

use measure::{Cost, measure};
pub use scenes::{GAMES, Game};

/// Rapier's cost over tautline's.
pub type Ratios = Cost;

pub fn print_heading() {
    println!("{:<17} {:<9} {:>12} {:>12} {:>11}  final hash", "row", "engine", "mean", "p99", "stretch/gap");
}

/// Prints a row, and gives its ratios if it counts.
pub fn compare(game: &Game, with_rival: bool, most_passes: u32) -> Option<Ratios> {
    let outcome = measure(game, with_rival, most_passes).expect("the scenes are within tautline's limits");
    let (name, ours) = (game.name, outcome.ours);
    let print = |engine, Cost { mean, p99 }, rest: String| {
        println!("{name:<17} {engine:<9} {mean:>9.1} µs {p99:>9.1} µs {rest}");
    };
    print("tautline", ours, format!("{:>10.3}%  {}", outcome.stretch * 100.0, outcome.final_hash));
    if let Some((cost, gap)) = outcome.rival {
        print("Rapier", cost, format!("{:>8.1} mm", gap * 1000.0));
    }
    if let Some(fault) = outcome.fault {
        println!("{name:<17} does not count: tautline {fault}");
        return None;
    }
    let (rival, _) = outcome.rival?;
    let ratios = Ratios { mean: rival.mean / ours.mean, p99: rival.p99 / ours.p99 };
    println!("{name:<17} {:<9} {:>12.3} {:>12.3}", "ratio", ratios.mean, ratios.p99);
    Some(ratios)
}
