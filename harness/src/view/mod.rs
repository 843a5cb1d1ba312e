//! `tautline view`. The page's own sources are in `harness/viewer`.
//!
//! A [`Player`] steps a source, `capture` turns each tick's objects into figures, a [`Film`] packs
//! them, a [`Parting`] compares two sources, and `page` wraps it all in HTML.

mod capture;
mod coding;
mod figure;
mod film;
mod meshes;
mod page;
mod parting;
mod player;
mod take;
mod titles;

use std::io::Write;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use crate::failure::{Failure, Status};
use crate::output::Output;
use crate::report::{Progress, Summary};
use film::Film;
use parting::Parting;
use player::Player;

/// An hour at 60 ticks a second.
const MAX_TICKS: u64 = 216_000;
/// Before compression. The browser holds all of it in memory.
const MAX_DATA_BYTES: usize = 128 << 20;
const SCENE_TICKS: u64 = 600;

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

pub fn view(arguments: &Arguments) -> Result<Summary, Failure> {
    let mut players = arguments.players()?;
    let ticks = arguments.window(&players)?;
    let output = Output::create(&arguments.out, &players.iter().flat_map(Player::files).collect::<Vec<_>>())?;

    let films = shoot(&mut players, &ticks, MAX_DATA_BYTES)?;
    let (end_tick, end_hash) = (players[0].world().tick(), players[0].hash());
    let pair = <[Player; 2]>::try_from(players).ok();
    let parting = pair.map(|[a, b]| Parting::of(a, b, &ticks)).transpose()?;
    let page = page::assemble(*ticks.start(), &films, parting.as_ref());
    let written = page.and_then(|page| output.writer().write_all(page.as_bytes()).map(|()| page.len()));
    let bytes = written.map_err(|error| output.with_remains(output.failure(&error)))?;
    output.commit()?;

    let (first, last) = ticks.into_inner();
    let warnings: Vec<_> = films.into_iter().flat_map(|film| film.warnings).collect();
    let mut summary = Summary::default()
        .line(format!("wrote {}: ticks {first} to {last} in {bytes} bytes", arguments.out.display()))
        .field("first_tick", first)
        .field("last_tick", last)
        .field("bytes", bytes)
        .field("warnings", warnings.clone());
    summary = warnings.into_iter().fold(summary, Summary::line);
    if let Some(parting) = parting {
        summary = summary.field("differing_tick", parting.tick).line(parting.headline);
    }
    summary.to_stderr = output.is_stdout();
    Ok(summary.ending_on(end_tick, end_hash))
}

impl Arguments {
    fn players(&self) -> Result<Vec<Player>, Failure> {
        let Self { source, other, anyway, .. } = self;
        let Some(other) = other else {
            return Ok(vec![Player::open(source, titles::of_one(source), *anyway, false)?]);
        };
        let paths = [source.as_path(), other.as_path()];
        let titled = paths.into_iter().zip(titles::of_two(paths));
        titled.map(|(path, title)| Player::open(path, title, *anyway, true)).collect()
    }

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

/// Plays the sources side by side, since the limit is on their sum.
fn shoot(
    players: &mut [Player],
    ticks: &RangeInclusive<u64>,
    most_bytes: usize,
) -> Result<Vec<Film>, Failure> {
    let mut films = players.iter_mut().map(|player| lead_in(player, ticks)).collect::<Result<Vec<_>, _>>()?;
    let mut progress = Progress::new(ticks.end() - ticks.start());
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
        progress.reach(frame);
    }
    players.iter().zip(&mut films).for_each(|(player, film)| film.warnings = player.warnings());
    Ok(films)
}

/// Plays up to a film's first tick by way of the one before, which the forces there are measured from.
fn lead_in(player: &mut Player, ticks: &RangeInclusive<u64>) -> Result<Film, Failure> {
    let (mut film, first) = (Film::new(player.title.clone()), *player.held_of(ticks).start());
    if player.world().tick() < first {
        player.reach(first - 1)?;
        film.lead_in(player.world());
    }
    player.reach(first)?;
    film.seconds = player.seconds();
    Ok(film)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Through the command it would take minutes to reach the limit.
    #[test]
    fn a_film_stops_at_the_tick_that_passes_the_limit() {
        let scene = std::path::Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../replays/swing.toml"));
        let attempt =
            |ticks| shoot(&mut [Player::open(scene, String::new(), false, false)?], &(0..=ticks), 20_000);
        let message = attempt(MAX_TICKS).err().unwrap().message;
        let tick: u64 = message.split(' ').nth(1).unwrap().parse().unwrap();
        assert!(message.contains("--from and --ticks") && attempt(tick - 1).is_ok(), "{message}");
    }
}
