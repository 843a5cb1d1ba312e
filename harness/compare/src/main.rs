//! Runs the same scenes in tautline and in Rapier. docs/performance.md gives the method.

mod audit;
#[path = "../../src/clock.rs"]
mod clock;
mod engine;
mod games;
mod measure;
mod ours;
mod plot;
mod pulley;
mod rival;
mod rows;
mod scaling;
mod scene;
mod search;
mod windings;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use clap::builder::PossibleValuesParser;
use serde_json::Value;

use games::GAMES;
use measure::{Entrant, Outcome, measure};
use rows::{ROWS, Row};
use windings::{LOCKED_KNOT, WINDINGS};

/// Runs the same scenes in tautline and in Rapier. A ratio is Rapier's cost over tautline's.
#[derive(Parser)]
#[command(version)]
struct Options {
    /// The rows to measure [default: all]
    #[arg(value_parser = PossibleValuesParser::new(row_names()))]
    rows: Vec<String>,
    /// End with one JSON object of the ratios; null for a row that does not count
    #[arg(long)]
    json: bool,
    /// Draw the ratios in this SVG file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["only_tautline", "search"])]
    plot: Option<PathBuf>,
    /// Run tautline alone, for profiling
    #[arg(long, conflicts_with = "json")]
    only_tautline: bool,
    /// How many times to time each scene; a slow game scene is timed once
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    passes: u32,
    /// Try Rapier's options and list its cheapest set-ups for each row (takes minutes)
    #[arg(long, conflicts_with_all = ["json", "only_tautline", "passes"])]
    search: bool,
    /// Measure how tautline's cost grows with each kind of object, at two sizes ten times apart
    #[arg(long, exclusive = true)]
    scaling: bool,
}

fn row_names() -> impl Iterator<Item = &'static str> {
    ROWS.iter()
        .map(|row| row.name)
        .chain(GAMES.iter().map(|game| game.name))
        .chain(WINDINGS.iter().map(|winding| winding.name))
        .chain([LOCKED_KNOT])
}

fn main() -> ExitCode {
    let options = Options::parse();
    if cfg!(debug_assertions) {
        eprintln!("warning: this is a debug build, so its times mean nothing; pass --release to cargo");
    }
    if options.scaling {
        scaling::report().expect("the scenes are within tautline's limits");
        return ExitCode::SUCCESS;
    }
    let is_named = |row: &str| options.rows.iter().any(|name| name == row);
    let is_wanted = |row: &str| options.rows.is_empty() || is_named(row);
    if let Some(name) =
        options.rows.iter().find(|&name| options.search && ROWS.iter().all(|row| row.name != name))
    {
        eprintln!("error: `{name}` has no set-up of Rapier's, so --search has nothing to try");
        return ExitCode::from(2);
    }
    let rows: Vec<_> = ROWS.iter().filter(|row| is_wanted(row.name)).collect();
    if !rows.is_empty() {
        println!(
            "{:<17} {:<9} {:>12} {:>13} {:>7}  final hash",
            "row", "engine", "cost", "stretch/drift", "height"
        );
    }
    if options.search {
        search_rows(&rows);
        return ExitCode::SUCCESS;
    }
    let mut ratios: Vec<_> = rows.iter().map(|row| (row.name, compare(row, &options))).collect();
    let mut tails = Vec::new();
    for game in GAMES.iter().filter(|game| is_wanted(game.name)) {
        if tails.is_empty() {
            games::print_heading();
        }
        let both = games::compare(game, !options.only_tautline, options.passes);
        ratios.push((game.name, both.map(|ratios| ratios.mean)));
        tails.push((format!("{}_p99", game.name), both.map(|ratios| ratios.p99)));
    }
    if is_wanted(LOCKED_KNOT) || WINDINGS.iter().any(|winding| is_wanted(winding.name)) {
        windings::print_heading();
    }
    for winding in WINDINGS.iter().filter(|winding| is_wanted(winding.name)) {
        tails.push((format!("{}_over_pulley", winding.name), windings::compare(winding, options.passes)));
    }
    if is_wanted(LOCKED_KNOT) {
        tails.push((format!("{LOCKED_KNOT}_over_plain"), Some(windings::compare_locked(options.passes))));
    }
    if options.json {
        let means = ratios.iter().map(|&(name, ratio)| (name.to_owned(), ratio));
        println!("{}", Value::from_iter(means.chain(tails)));
    }
    if let Some(path) = &options.plot
        && let Err(error) = plot::save(path, &ratios)
    {
        eprintln!("error: {} cannot be written: {error}", path.display());
        return ExitCode::from(2);
    }
    ExitCode::SUCCESS
}

/// Prints a row, and gives its ratio if it counts.
fn compare(row: &Row, options: &Options) -> Option<f64> {
    let both = [Entrant::Tautline, Entrant::Rapier(row.rapier)];
    let entrants = if options.only_tautline { &both[..1] } else { &both };
    let outcomes = measure(&(row.scene)(), row.work, entrants, options.passes);
    outcomes.iter().for_each(|outcome| print_outcome(row, outcome));
    let [ours @ Outcome { fault: None, .. }, rival @ Outcome { fault: None, .. }] = &outcomes[..] else {
        return None;
    };
    let ratio = rival.cost / ours.cost;
    println!("{:<17} {:<9} {ratio:>12.2}", row.name, "ratio");
    Some(ratio)
}

fn search_rows(rows: &[&Row]) {
    let scene_name = |row: &Row| row.name.split('_').next();
    for rows in rows.chunk_by(|a, b| scene_name(a) == scene_name(b)) {
        let scene = (rows[0].scene)();
        let finalists = search::finalists(&scene, rows[0].rapier);
        for row in rows {
            for outcome in search::rank(&scene, row.work, &finalists) {
                print_outcome(row, &outcome);
                if let Entrant::Rapier(setup) = outcome.entrant {
                    println!("    {setup:?}{}", if setup == row.rapier { " (in use)" } else { "" });
                }
            }
        }
    }
}

fn print_outcome(row: &Row, outcome: &Outcome) {
    let (name, engine, cost) = (row.name, outcome.entrant.name(), row.work.format(outcome.cost));
    let quality = &outcome.quality;
    let (error, height) = match quality.height_kept().or(quality.progress) {
        Some(height) => (format!("{:.3}%", quality.stretch * 100.0), format!("{:.1}%", height * 100.0)),
        None => (format!("{:.1} mm", quality.drift * 1000.0), String::new()),
    };
    println!("{name:<17} {engine:<9} {cost:>12} {error:>13} {height:>7}  {:032x}", outcome.final_hash);
    if let Some(fault) = &outcome.fault {
        println!("{name:<17} does not count: {engine} {fault}");
    }
}
