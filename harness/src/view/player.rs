//! Steps a replay or a scene, and decides what to do about a replay that is not sound.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use tautline::net::DesyncReport;
use tautline::replay::Error;
use tautline::{SIMULATION_REVISION, StateHash, World};

use super::take::Take;
use crate::failure::Failure;
use crate::replays;
use crate::source::{Recording, Source};

const ANYWAY: &str = "\n--anyway shows it all the same";

pub struct Player {
    pub path: PathBuf,
    pub title: String,
    medium: Medium,
    /// The ticks from which the steps have a rate, and that rate. The first is taken to hold from tick 0.
    rates: Vec<(u64, u32)>,
    /// Whether to play on past a desync.
    is_lenient: bool,
    /// The first tick that this build did not reproduce.
    desync: Option<u64>,
    /// The present tick's hash in the file, if this build reached another.
    recorded_hash: Option<StateHash>,
}

enum Medium {
    Replay(Box<Recording>, Option<DesyncReport>),
    Scene(Box<Take>),
}

impl Player {
    pub fn open(path: &Path, title: String, anyway: bool, is_compared: bool) -> Result<Self, Failure> {
        let (medium, rates, is_lenient) = match Source::open(path)? {
            Source::Replay(mut replay, report) => {
                let info = replay.info();
                if !anyway && (!info.complete || info.revision != SIMULATION_REVISION) {
                    replay.verify(|_| {}).map_err(|error| refusal(path, &error))?;
                }
                let mut rates = vec![(0, replay.info().tick_rate)];
                rates.extend(replay.tick_rate_changes().map_err(|error| refusal(path, &error))?);
                // One side of a desync is bound to hold what this build does not do.
                let is_lenient = anyway || report.is_some();
                (Medium::Replay(replay, report), rates, is_lenient)
            }
            Source::Snapshot(_) => {
                return Err(Failure::file(
                    path,
                    "is a snapshot, which has no ticks to play; `export` shows one",
                ));
            }
            // Its first bytes are damaged, and an error about TOML would mislead.
            Source::Other if path.is_file() && path.extension().is_some_and(|end| end == "replay") => {
                return Err(replays::failure(path, &Error::NotAReplay));
            }
            Source::Other => {
                let take = Take::open(path, is_compared)?;
                let rates = vec![(0, take.world.settings().tick_rate)];
                (Medium::Scene(take.into()), rates, false)
            }
        };
        Ok(Self { path: path.into(), title, medium, rates, is_lenient, desync: None, recorded_hash: None })
    }

    /// Of a scene it holds the ticks played so far.
    pub fn into_recording(self) -> Result<(Recording, Option<DesyncReport>), Failure> {
        match self.medium {
            Medium::Replay(replay, report) => Ok((*replay, report)),
            Medium::Scene(take) => {
                Ok((take.into_recording().map_err(|error| replays::failure(&self.path, &error))?, None))
            }
        }
    }

    /// The files that it reads, each with its role.
    pub fn files(&self) -> Vec<(&str, &Path)> {
        match &self.medium {
            Medium::Replay(..) => vec![("replay", &self.path)],
            Medium::Scene(take) => {
                let models = take.scene.model_files().iter().map(|path| ("model", path.as_path()));
                models.chain([("scene", self.path.as_path())]).collect()
            }
        }
    }

    /// `None` for a scene, which has every tick.
    pub fn recorded_ticks(&self) -> Option<RangeInclusive<u64>> {
        let Medium::Replay(replay, _) = &self.medium else { return None };
        Some(replay.info().first_tick..=replay.info().last_tick)
    }

    pub fn held_of(&self, ticks: &RangeInclusive<u64>) -> RangeInclusive<u64> {
        let held = self.recorded_ticks().unwrap_or(0..=u64::MAX);
        *ticks.start().max(held.start())..=*ticks.end().min(held.end())
    }

    pub fn require_some_of(&self, ticks: &RangeInclusive<u64>) -> Result<(), Failure> {
        match self.recorded_ticks().map(RangeInclusive::into_inner) {
            Some((first, last)) if self.held_of(ticks).is_empty() => Err(Failure::file(
                &self.path,
                format!("there is no tick {}: the replay holds ticks {first} to {last}", ticks.start()),
            )),
            _ => Ok(()),
        }
    }

    pub fn world(&self) -> &World {
        match &self.medium {
            Medium::Replay(replay, _) => replay.world(),
            Medium::Scene(take) => &take.world,
        }
    }

    pub fn hash(&self) -> StateHash {
        self.recorded_hash.unwrap_or_else(|| self.world().hash())
    }

    /// The time from tick 0 to the present tick.
    pub fn seconds(&self) -> f64 {
        let (mut seconds, mut end) = (0.0, self.world().tick());
        for &(from, rate) in self.rates.iter().rev() {
            seconds += end.saturating_sub(from) as f64 / f64::from(rate);
            end = end.min(from);
        }
        seconds
    }

    /// Plays on to a tick that it holds.
    pub fn reach(&mut self, tick: u64) -> Result<(), Failure> {
        let mut may_seek = self.desync.is_none();
        while self.world().tick() < tick {
            let played = match &mut self.medium {
                Medium::Scene(take) => {
                    take.scene.apply_due(&mut take.world)?;
                    let rate = take.world.settings().tick_rate;
                    if self.rates.last().is_none_or(|&(_, last)| last != rate) {
                        self.rates.push((take.world.tick(), rate));
                    }
                    take.step()
                }
                Medium::Replay(replay, _) if may_seek && replay.world().tick() + 1 < tick => {
                    replay.seek(tick)
                }
                Medium::Replay(replay, _) if self.is_lenient => replay.step_and_rejoin().map(drop),
                Medium::Replay(replay, _) => replay.step().map(drop),
            };
            may_seek = false;
            self.recorded_hash = None;
            played.or_else(|error| self.excuse(&error))?;
        }
        Ok(())
    }

    fn excuse(&mut self, error: &Error) -> Result<(), Failure> {
        let (tick, recorded) = match *error {
            Error::Mismatch { tick, recorded, .. } if self.is_lenient => (tick, Some(recorded)),
            Error::Refused { tick, .. } if self.is_lenient => (tick + 1, None),
            _ => return Err(refusal(&self.path, error)),
        };
        self.desync.get_or_insert(tick);
        self.recorded_hash = recorded;
        Ok(())
    }

    /// What someone who watches must know about the ticks played so far.
    pub fn warnings(&self) -> Vec<String> {
        let Medium::Replay(replay, _) = &self.medium else { return Vec::new() };
        let info = replay.info();
        let cut = (!info.complete).then(|| format!("is cut short after tick {}", info.last_tick));
        let revision = (info.revision != SIMULATION_REVISION).then(|| {
            format!(
                "is of revision {}: its motion is approximate, and the hashes are this build's",
                info.revision
            )
        });
        let desync = self.desync.map(|tick| {
            format!("is not reproduced at tick {tick}: from there it is exact only at its keyframes")
        });
        [cut, revision, desync].into_iter().flatten().map(|text| format!("{} {text}", self.title)).collect()
    }
}

fn refusal(path: &Path, error: &Error) -> Failure {
    let mut failure = replays::failure(path, error);
    if matches!(
        error,
        Error::Cut { .. } | Error::OtherRevision { .. } | Error::Mismatch { .. } | Error::Refused { .. }
    ) {
        failure.message += ANYWAY;
    }
    failure
}
