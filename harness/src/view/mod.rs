//! `tautline view`. The page's own sources are in `harness/viewer`.
//!
//! A [`Player`] steps a source, `capture` turns each tick's objects into figures, a [`Film`] packs
//! them, and `page` wraps the films in HTML.

mod capture;
mod coding;
mod figure;
mod film;
mod meshes;
mod page;
mod player;

use std::io::Write;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use serde::Serialize;
use tautline::diff::{self, Difference};

use crate::failure::{Failure, Status};
use crate::output::Output;
use crate::report::{Progress, Summary};
use film::Film;
use player::Player;

/// An hour at 60 ticks a second.
const MAX_TICKS: u64 = 216_000;
/// Before compression. The browser holds all of it in memory.
const MAX_DATA_BYTES: usize = 128 << 20;
const SCENE_TICKS: u64 = 600;
const LISTED_DIFFERENCES: usize = 40;

#[derive(clap::Args)]
pub struct Arguments {
    /// A replay, a scene or a desync report
    source: PathBuf,
    /// Another, to lay over the first
    other: Option<PathBuf>,
    /// The page to write (`-` for standard output)
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The first tick to show [default: the first there is]
    #[arg(long, value_name = "TICK", allow_negative_numbers = true)]
    from: Option<u64>,
    /// How many ticks to play from there [default: all of a replay, 600 of a scene]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    ticks: Option<u64>,
    /// Show a replay that is cut, of another revision or not reproduced, with a warning on the page
    #[arg(long)]
    anyway: bool,
}

/// Where two sources first differ.
#[derive(Serialize)]
struct Parting {
    /// Counted from the page's first tick.
    frame: u64,
    differences: Vec<Difference>,
    unlisted: usize,
}

pub fn view(arguments: &Arguments) -> Result<Summary, Failure> {
    let paths = [Some(&arguments.source), arguments.other.as_ref()].into_iter().flatten();
    let mut players =
        paths.map(|path| Player::open(path, arguments.anyway)).collect::<Result<Vec<_>, _>>()?;
    let ticks = arguments.window(&players)?;
    let output = Output::create(&arguments.out, &players.iter().flat_map(Player::files).collect::<Vec<_>>())?;

    let (films, parting) = shoot(&mut players, &ticks, MAX_DATA_BYTES)?;
    let page = page::assemble(*ticks.start(), &films, parting.as_ref());
    let written = page.and_then(|page| output.writer().write_all(page.as_bytes()).map(|()| page.len()));
    let bytes = written.map_err(|error| output.with_remains(output.failure(&error)))?;
    output.commit()?;

    let (first, last) = ticks.into_inner();
    let warnings: Vec<_> = players.iter().flat_map(Player::warnings).collect();
    let mut summary = Summary::default()
        .line(format!("wrote {}: ticks {first} to {last} in {bytes} bytes", arguments.out.display()))
        .field("first_tick", first)
        .field("last_tick", last)
        .field("bytes", bytes)
        .field("warnings", warnings.clone());
    summary = warnings.into_iter().fold(summary, Summary::line);
    if players.len() > 1 {
        let tick = parting.map(|parting| first + parting.frame);
        summary = summary.field("differing_tick", tick).line(match tick {
            Some(tick) => format!("they first differ at tick {tick}"),
            None => "they differ in no tick that both show".into(),
        });
    }
    summary.to_stderr = output.is_stdout();
    Ok(summary.ending_on(players[0].world().tick(), players[0].hash()))
}

impl Arguments {
    /// The ticks to show. Each source holds at least one of them.
    fn window(&self, players: &[Player]) -> Result<RangeInclusive<u64>, Failure> {
        let recorded = || players.iter().filter_map(Player::recorded_ticks);
        let first = self.from.or(recorded().map(|ticks| *ticks.start()).min()).unwrap_or(0);
        let last = match (self.ticks, recorded().map(|ticks| *ticks.end()).max()) {
            (Some(ticks), _) => first.saturating_add(ticks),
            (None, Some(end)) => end.max(first),
            (None, None) => first.saturating_add(SCENE_TICKS),
        };
        players.iter().try_for_each(|player| player.require_some_of(&(first..=last)))?;
        let held = players.iter().map(|player| player.held_of(&(first..=last)));
        let (first, last) =
            held.fold((last, first), |(a, b), held| (a.min(*held.start()), b.max(*held.end())));
        if last - first > MAX_TICKS {
            let problem = format!("a page holds up to {MAX_TICKS} ticks, not {}", last - first);
            return Err(Failure::new(
                Status::BadInput,
                format!("{problem}; choose some with --from and --ticks"),
            ));
        }
        Ok(first..=last)
    }
}

/// Plays the sources side by side, so that both worlds are at hand where they part.
fn shoot(
    players: &mut [Player],
    ticks: &RangeInclusive<u64>,
    most_bytes: usize,
) -> Result<(Vec<Film>, Option<Parting>), Failure> {
    let first = *ticks.start();
    let mut films: Vec<_> = players.iter().map(|player| Film::new(player.title())).collect();
    let mut parting = None;
    let mut progress = Progress::new(ticks.end() - first);
    for (frame, tick) in (0..).zip(ticks.clone()) {
        for (player, film) in players.iter_mut().zip(&mut films) {
            if player.held_of(ticks).contains(&tick) {
                player.reach(tick)?;
                film.add(frame, player.world(), player.hash());
            }
        }
        if films.iter().map(Film::bytes).sum::<usize>() > most_bytes {
            let problem = format!("tick {tick} passes the {} MiB that a page holds", most_bytes >> 20);
            return Err(Failure::new(
                Status::BadInput,
                format!("{problem}; choose fewer with --from and --ticks"),
            ));
        }
        if let ([a, b], None) = (&*players, &parting)
            && [a, b].iter().all(|player| player.held_of(ticks).contains(&tick))
            && a.hash() != b.hash()
        {
            let mut differences = diff::worlds(a.world(), b.world());
            let unlisted = differences.len().saturating_sub(LISTED_DIFFERENCES);
            differences.truncate(LISTED_DIFFERENCES);
            parting = Some(Parting { frame, differences, unlisted });
        }
        progress.reach(frame);
    }
    players.iter().zip(&mut films).for_each(|(player, film)| film.warnings = player.warnings());
    Ok((films, parting))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Through the command it would take minutes to reach the limit.
    #[test]
    fn a_film_stops_at_the_tick_that_passes_the_limit() {
        let scene = std::path::Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../replays/swing.toml"));
        let attempt = |ticks| shoot(&mut [Player::open(scene, false)?], &(0..=ticks), 20_000);
        let message = attempt(MAX_TICKS).err().unwrap().message;
        let tick: u64 = message.split(' ').nth(1).unwrap().parse().unwrap();
        assert!(message.contains("--from and --ticks") && attempt(tick - 1).is_ok(), "{message}");
    }
}
