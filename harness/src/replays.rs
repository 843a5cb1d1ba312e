//! `tautline verify` and `tautline info`.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use serde_json::json;
use tautline::SIMULATION_REVISION;
use tautline::replay::{Error, Replay};

use crate::failure::{Failure, Status};
use crate::report::{Progress, Summary};

#[derive(clap::Args)]
pub struct Arguments {
    /// The replay, as `run --record` or a game wrote it
    replay: PathBuf,
}

pub fn verify(Arguments { replay: path }: &Arguments) -> Result<Summary, Failure> {
    let mut replay = open(path)?;
    let info = replay.info().clone();
    let mut progress = Progress::new(info.ticks());
    let outcome = replay.verify(|world| progress.reach(world.tick() - info.first_tick));
    let hash = outcome.map_err(|error| failure(path, &error))?;
    let caveat = if info.has_game_data { "; only the game itself can verify its own data" } else { "" };
    Ok(Summary::default()
        .line(format!("all {} ticks match{caveat}", info.ticks()))
        .field("ticks", info.ticks())
        .ending_on(info.last_tick, hash))
}

pub fn info(Arguments { replay: path }: &Arguments) -> Result<Summary, Failure> {
    let replay = open(path)?;
    let info = replay.info();
    let yes_or_no = |truth| if truth { "yes" } else { "no" };
    let revision = match info.revision {
        SIMULATION_REVISION => info.revision.to_string(),
        other => format!("{other}, but this build is revision {SIMULATION_REVISION}"),
    };
    let ticks = format!("{}, from {} to {}", info.ticks(), info.first_tick, info.last_tick);
    let rows = [
        ("format_version", json!(info.format_version), info.format_version.to_string()),
        ("revision", json!(info.revision), revision),
        ("complete", json!(info.complete), if info.complete { "yes" } else { "no, it is cut short" }.into()),
        ("ticks", json!(info.ticks()), ticks),
        ("tick_rate", json!(info.tick_rate), format!("{} Hz", info.tick_rate)),
        ("objects", json!(info.objects), counts(&info.objects)),
        ("commands", json!(info.commands), counts(&info.commands)),
        ("keyframes", json!(info.keyframes), info.keyframes.to_string()),
        ("geometries", json!(info.geometries), info.geometries.to_string()),
        ("game_data", json!(info.has_game_data), yes_or_no(info.has_game_data).into()),
        ("bytes", json!(info.bytes), info.bytes.to_string()),
        ("last_hash", json!(info.last_hash.to_string()), info.last_hash.to_string()),
    ];
    let summary = Summary::default().field("first_tick", info.first_tick).field("last_tick", info.last_tick);
    Ok(rows.into_iter().fold(summary, |summary, (key, value, text)| {
        summary.field(key, value).line(format!("{:16}{text}", key.replace('_', " ")))
    }))
}

fn counts(counts: &BTreeMap<&str, u64>) -> String {
    let each: Vec<_> = counts.iter().map(|(kind, count)| format!("{kind} {count}")).collect();
    if each.is_empty() { "none".into() } else { each.join(", ") }
}

pub fn open(path: &Path) -> Result<Replay<File>, Failure> {
    File::open(path).map_err(Error::from).and_then(Replay::open).map_err(|error| failure(path, &error))
}

pub fn failure(path: &Path, error: &Error) -> Failure {
    let failure = Failure::file(path, error);
    match *error {
        Error::Mismatch { tick, .. } | Error::Refused { tick, .. } => {
            Failure { status: Status::Desync, ..failure.with("tick", tick) }
        }
        Error::OtherRevision { found, .. } => {
            Failure { status: Status::OtherRevision, ..failure.with("revision", found) }
        }
        Error::Cut { ticks, .. } => failure.with("good_ticks", ticks),
        Error::Io(_) => Failure::file(path, format!("cannot be read: {error}")),
        _ => failure,
    }
}
