//! `tautline diff`.

pub mod findings;

use std::path::{Path, PathBuf};

use serde_json::json;
use tautline::World;
use tautline::diff::{self, Divergence, Found, ReplayError, States};
use tautline::replay;

use crate::failure::Failure;
use crate::replays;
use crate::report::Summary;
use crate::source::{Recording, Source};
use findings::Findings;

#[derive(clap::Args)]
pub struct Arguments {
    /// A replay, a snapshot or a desync report
    a: PathBuf,
    /// Another
    b: PathBuf,
    /// List every field that differs, not only the first few
    #[arg(long)]
    all: bool,
}

pub fn diff(arguments: &Arguments) -> Result<Summary, Failure> {
    let Arguments { a, b, .. } = arguments;
    let neither = |path| {
        Err(Failure::file(path, "is not a file that holds a replay or a snapshot, nor a desync report"))
    };
    match (Source::open(a)?, Source::open(b)?) {
        (Source::Replay(mut a, report_a), Source::Replay(mut b, report_b)) => {
            let found =
                report_a.zip(report_b).map_or_else(|| diff::replays(&mut a, &mut b), |(a, b)| a.diff(&b));
            arguments.replays(&mut a, &mut b, found)
        }
        (Source::Snapshot(a), Source::Snapshot(b)) => Ok(arguments.worlds(&a, &b)),
        (Source::Snapshot(saved), Source::Replay(mut replay, _)) => {
            Ok(arguments.worlds(&saved, seek(&mut replay, saved.tick(), b)?))
        }
        (Source::Replay(mut replay, _), Source::Snapshot(saved)) => {
            Ok(arguments.worlds(seek(&mut replay, saved.tick(), a)?, &saved))
        }
        (Source::Other, _) => neither(a),
        (_, Source::Other) => neither(b),
    }
}

fn seek<'a>(replay: &'a mut Recording, tick: u64, path: &Path) -> Result<&'a World, Failure> {
    let checked = if replay.info().revision == tautline::SIMULATION_REVISION {
        replay.seek(tick)
    } else {
        // This simulates nothing, and names the revision.
        replay.verify(|_| {}).map(drop)
    };
    checked.map_err(|error| replays::failure(path, &error))?;
    Ok(replay.world())
}

impl Arguments {
    fn worlds(&self, a: &World, b: &World) -> Summary {
        let differences = diff::worlds(a, b);
        if differences.is_empty() {
            let summary = Summary::default().field("same", true).line("no difference".into());
            return summary.ending_on(a.tick(), a.hash());
        }
        let mut findings = self.findings();
        findings.add(format!("the worlds differ at tick {}", a.tick()), &differences);
        let summary = findings.summary().field("same", false).field("tick", a.tick());
        summary.field("differences", json!(differences)).failed()
    }

    fn replays(
        &self,
        a: &mut Recording,
        b: &mut Recording,
        found: Result<Divergence, ReplayError>,
    ) -> Result<Summary, Failure> {
        let failure = |index: usize, error: &replay::Error| replays::failure(self.paths()[index], error);
        let divergence = found.map_err(|error| failure(error.index, &error.cause))?;
        let Some(tick) = divergence.tick().or(findings::lone_tick([a.info(), b.info()])) else {
            let info = a.info().clone();
            // A cut file is never called sound.
            for (index, replay) in
                [a, b].into_iter().enumerate().filter(|(_, replay)| !replay.info().complete)
            {
                replay.verify(|_| {}).map_err(|error| failure(index, &error))?;
            }
            let summary = Summary::default()
                .field("same", true)
                .line(format!("no difference in {} ticks", info.ticks()));
            return Ok(summary.ending_on(info.last_tick, info.last_hash));
        };
        let mut findings = self.findings();
        findings.add_divergence(&divergence);
        findings.add_extents(&divergence, [a.info(), b.info()]);
        Ok(with_fields(findings.summary().field("same", false).field("tick", tick), &divergence).failed())
    }

    fn findings(&self) -> Findings {
        Findings::new(self.paths().map(|path| path.display().to_string()), self.all)
    }

    fn paths(&self) -> [&Path; 2] {
        [&self.a, &self.b]
    }
}

/// Adds what `--json` prints.
fn with_fields(mut summary: Summary, divergence: &Divergence) -> Summary {
    let Divergence { states, game_tick, game_fields, inputs, commands, shared_ticks, .. } = divergence;
    if let Some(States { hashes, reproduced, fields, .. }) = states {
        summary = summary
            .field("hashes", json!(hashes.map(|hash| hash.to_string())))
            .field("reproduced", json!(reproduced));
        if let Some(Found { tick, differences, .. }) = fields {
            summary = summary.field("differences", json!(differences)).field("differences_tick", *tick);
        }
    }
    summary
        .field("shared_ticks", json!(shared_ticks))
        .field("game_tick", json!(game_tick))
        .field("game_fields", json!(game_fields))
        .field("inputs", json!(inputs))
        .field("commands", json!(commands))
}
