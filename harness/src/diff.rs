//! `tautline diff`.

use std::path::{Path, PathBuf};

use serde_json::json;
use tautline::World;
use tautline::diff::{self, Difference, Divergence, Found, ReplayError, States};
use tautline::replay;

use crate::failure::Failure;
use crate::replays;
use crate::report::Summary;
use crate::source::{Recording, Source};

/// How many fields of one object are listed, so that a rope's particles do not hide the rest.
const FIELDS_OF_AN_OBJECT: usize = 8;
const OBJECTS: usize = 12;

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
        let summary = Summary::default().field("same", differences.is_empty());
        if differences.is_empty() {
            return summary.line("no difference".into()).ending_on(a.tick(), a.hash());
        }
        let summary = summary.field("tick", a.tick()).field("differences", json!(differences));
        self.list(summary.line(format!("the worlds differ at tick {}", a.tick())), &differences).failed()
    }

    fn replays(
        &self,
        a: &mut Recording,
        b: &mut Recording,
        found: Result<Divergence, ReplayError>,
    ) -> Result<Summary, Failure> {
        let failure = |index: usize, error: &replay::Error| replays::failure(self.paths()[index], error);
        let divergence = found.map_err(|error| failure(error.index, &error.cause))?;
        let infos = [a.info().clone(), b.info().clone()];
        let [held_a, held_b] = infos.each_ref().map(|info| [info.first_tick, info.last_tick]);
        let lone_tick = match held_a == held_b {
            true => None,
            false if held_a[0] == held_b[0] => Some(held_a[1].min(held_b[1]) + 1),
            false => Some(held_a[0].min(held_b[0])),
        };
        let Some(tick) = divergence.tick().or(lone_tick) else {
            // A cut file is never called sound.
            for (index, replay) in
                [a, b].into_iter().enumerate().filter(|(_, replay)| !replay.info().complete)
            {
                replay.verify(|_| {}).map_err(|error| failure(index, &error))?;
            }
            let summary = Summary::default()
                .field("same", true)
                .line(format!("no difference in {} ticks", infos[0].ticks()));
            return Ok(summary.ending_on(infos[0].last_tick, infos[0].last_hash));
        };
        let mut summary =
            self.describe(Summary::default().field("same", false).field("tick", tick), &divergence);
        if divergence.tick().is_none() {
            summary = summary.line(match divergence.shared_ticks {
                Some([first, last]) => {
                    format!("they agree on ticks {first} to {last}, but only one holds tick {tick}")
                }
                None => format!("they have no tick in common, and only one holds tick {tick}"),
            });
        }
        for (path, info) in
            self.paths().into_iter().zip(&infos).filter(|(_, info)| lone_tick.is_some() || !info.complete)
        {
            let cut = if info.complete { "" } else { ", and is cut short" };
            summary = summary.line(format!(
                "{} holds ticks {} to {}{cut}",
                path.display(),
                info.first_tick,
                info.last_tick
            ));
        }
        Ok(summary.failed())
    }

    /// Causes come before their effects: inputs, commands, the game and then the world.
    fn describe(&self, mut summary: Summary, divergence: &Divergence) -> Summary {
        let Divergence { states, game_tick, game_fields, inputs, commands, shared_ticks, .. } = divergence;
        for (what, found) in [("inputs", inputs), ("commands", commands)] {
            if let Some(Found { tick, differences, .. }) = found {
                summary = self.list(
                    summary
                        .line(format!("the {what} first differ before the step from {tick} to {}", tick + 1)),
                    differences,
                );
            }
        }
        if divergence.tick().is_some() && inputs.is_none() && commands.is_none() {
            summary = summary.line("no input or command differs".into());
        }
        if let Some(tick) = game_tick {
            summary = self.list(
                summary.line(format!("the game's own states first differ at tick {tick}")),
                game_fields,
            );
        }
        if let Some(states) = states {
            summary = self.describe_states(summary, states);
        }
        summary
            .field("shared_ticks", json!(shared_ticks))
            .field("game_tick", json!(game_tick))
            .field("game_fields", json!(game_fields))
            .field("inputs", json!(inputs))
            .field("commands", json!(commands))
    }

    fn describe_states(&self, summary: Summary, states: &States) -> Summary {
        let States { tick, hashes, reproduced, fields, .. } = states;
        let mut summary = summary
            .line(format!("the worlds first differ at tick {tick}"))
            .field("hashes", json!(hashes.map(|hash| hash.to_string())))
            .field("reproduced", json!(reproduced));
        for (path, _) in self.paths().into_iter().zip(reproduced).filter(|(_, reproduced)| !**reproduced) {
            summary = summary.line(format!("this build does not reach the hashes of {}", path.display()));
        }
        let Some(Found { tick: seen, differences, .. }) = fields else {
            return summary.line("the fields are not known, since they share no later keyframe".into());
        };
        if seen != tick {
            summary = summary.line(format!("their next shared keyframe, of {seen}, differs in"));
        }
        self.list(
            summary.field("differences", json!(differences)).field("differences_tick", *seen),
            differences,
        )
    }

    fn list(&self, mut summary: Summary, differences: &[Difference]) -> Summary {
        let (objects, fields) =
            if self.all { (usize::MAX, usize::MAX) } else { (OBJECTS, FIELDS_OF_AN_OBJECT) };
        let by_object = differences.chunk_by(|a, b| a.object == b.object);
        let mut hidden = differences.len();
        for difference in by_object.take(objects).flat_map(|object| object.iter().take(fields)) {
            (summary, hidden) = (summary.line(format!("  {difference}")), hidden - 1);
        }
        if hidden > 0 {
            summary.line(format!("  and {hidden} more fields, which --all lists"))
        } else {
            summary
        }
    }

    fn paths(&self) -> [&Path; 2] {
        [&self.a, &self.b]
    }
}
