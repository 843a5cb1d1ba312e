//! Where and why two sources part. It looks at all that they hold, not only at the page's ticks.

use std::ops::RangeInclusive;

use serde::Serialize;
use tautline::SIMULATION_REVISION;
use tautline::diff::{self, ReplayError};
use tautline::replay::Error;

use super::player::Player;
use crate::diff::findings::{Finding, Findings};
use crate::failure::Failure;
use crate::replays;
use crate::source::Recording;

#[derive(Serialize)]
pub struct Parting {
    #[serde(skip)]
    pub tick: Option<u64>,
    /// That tick, counted from the page's first, if the page has it.
    frame: Option<u64>,
    pub headline: String,
    findings: Vec<Finding>,
}

impl Parting {
    /// Call it once both have played the page's ticks, since a scene holds only those that it has played.
    pub fn of(a: Player, b: Player, shown: &RangeInclusive<u64>) -> Result<Self, Failure> {
        let paths = [&a, &b].map(|player| player.path.clone());
        let failure = |error: ReplayError| replays::failure(&paths[error.index], &error.cause);
        let mut findings = Findings::new([&a, &b].map(|player| player.title.clone()), false);
        let are_recorded = [&a, &b].iter().all(|player| player.recorded_ticks().is_some());
        let ((mut a, report_a), (mut b, report_b)) = (a.into_recording()?, b.into_recording()?);
        let first = a.info().first_tick.max(b.info().first_tick);
        let mut last = a.info().last_tick.min(b.info().last_tick);

        let tick = if [&a, &b].iter().all(|replay| replay.info().revision == SIMULATION_REVISION) {
            let found =
                report_a.zip(report_b).map_or_else(|| diff::replays(&mut a, &mut b), |(a, b)| a.diff(&b));
            let divergence = found.map_err(failure)?;
            findings.add_divergence(&divergence);
            if are_recorded {
                findings.add_extents(&divergence, [a.info(), b.info()]);
            }
            divergence.tick()
        } else {
            // Hashes of another revision mean nothing here, so it takes simulating.
            last = last.min(*shown.end());
            let tick = simulate([&mut a, &mut b], first..=last).map_err(failure)?;
            findings.say("one is of another revision, so only this build's worlds are compared".into());
            if let Some(tick) = tick {
                let differences = diff::worlds(a.world(), b.world());
                findings.add(format!("the worlds first differ at tick {tick}"), &differences);
            }
            tick
        };

        let headline = match tick {
            Some(tick) if tick < *shown.start() => {
                format!("they first differ at tick {tick}, before the page starts")
            }
            Some(tick) if tick > *shown.end() => {
                format!("they first differ at tick {tick}, after the page ends")
            }
            Some(tick) => format!("they first differ at tick {tick}"),
            None if first > last => "they have no tick in common".into(),
            None => format!("they differ in no tick from {first} to {last}"),
        };
        let frame = tick.filter(|tick| shown.contains(tick)).map(|tick| tick - shown.start());
        Ok(Self { tick, frame, headline, findings: findings.list })
    }
}

/// Plays both until their worlds differ, and gives that tick.
fn simulate(mut both: [&mut Recording; 2], ticks: RangeInclusive<u64>) -> Result<Option<u64>, ReplayError> {
    let first = *ticks.start();
    for tick in ticks {
        for (index, replay) in both.iter_mut().enumerate() {
            let past_desyncs = |played: Result<(), Error>| match played {
                Err(Error::Mismatch { .. } | Error::Refused { .. }) => Ok(()),
                played => played.map_err(|cause| ReplayError::new(index, cause)),
            };
            if tick == first {
                past_desyncs(replay.seek(tick))?;
            }
            while replay.world().tick() < tick {
                past_desyncs(replay.step_and_rejoin().map(drop))?;
            }
        }
        if both[0].world().hash() != both[1].world().hash() {
            return Ok(Some(tick));
        }
    }
    Ok(None)
}
