//! Why a match cannot go on as asked.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Display;

use ggrs::GgrsError;
use tautline_engine::StateHash;
use tautline_engine::diff::Difference;
use tautline_replay as replay;
use tautline_replay::Part;

/// Why a [`Match`](crate::net::Match), a [`Driver`](super::Driver) or a
/// [`SyncTest`](super::SyncTest) failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// In a sync test, a tick came out differently after a rollback.
    #[error(
        "desync at tick {tick}, in {part}: {first} on the first run, {again} after a rollback{}",
        lines(differences)
    )]
    #[non_exhaustive]
    Desync {
        /// The first tick that differed.
        tick: u64,
        /// [`Part::World`], or [`Part::Game`] if the world agreed.
        part: Part,
        /// The hash on the tick's first run.
        first: StateHash,
        /// The hash when it ran again.
        again: StateHash,
        /// The fields that differ, each with the first run's value and then the later one's.
        differences: Vec<Difference>,
    },
    /// Another peer came to play a different match.
    #[error("the peer in seat {seat} has another {what}")]
    #[non_exhaustive]
    Mismatch {
        /// That peer's seat.
        seat: usize,
        /// What differs, such as `simulation revision`.
        what: &'static str,
    },
    /// A peer that was watching or joining has lost every player.
    #[error("no player is left to follow after tick {tick}")]
    #[non_exhaustive]
    Abandoned {
        /// The last tick that it has.
        tick: u64,
    },
    /// ggrs refused a call.
    #[error("ggrs: {0}")]
    Ggrs(#[from] GgrsError),
    /// The recording has stopped. Every request was handled, and the match can go on without it.
    #[error(transparent)]
    Recording(#[from] replay::Error),
    /// A setting, an input, the game's state or the session cannot be used.
    #[error("{cause}")]
    #[non_exhaustive]
    Invalid {
        /// What is wrong, and with which of them.
        cause: String,
    },
}

impl Error {
    pub(crate) fn invalid(cause: impl Into<String>) -> Self {
        Self::Invalid { cause: cause.into() }
    }
}

/// The first few, each on a line of its own.
fn lines(differences: &[Difference]) -> String {
    const SHOWN: usize = 12;
    let rest =
        (differences.len() > SHOWN).then(|| format!("\n  and {} more fields", differences.len() - SHOWN));
    differences.iter().take(SHOWN).map(|difference| format!("\n  {difference}")).chain(rest).collect()
}

/// Refuses a setting that is out of range.
pub(crate) fn within<T: PartialOrd + Display>(what: &str, value: T, least: T, most: T) -> Result<(), Error> {
    if least <= value && value <= most {
        return Ok(());
    }
    Err(Error::invalid(format!("{what} is {value}, but must be from {least} to {most}")))
}
