//! Why a replay cannot be written, read or verified.

use alloc::string::String;
use core::fmt;
use std::io;

use tautline_engine::StateHash;

/// Why a replay cannot be written, read or verified.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Reading or writing failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The bytes do not start as a replay does.
    #[error("not a replay: it does not start with TAUTPLAY")]
    NotAReplay,
    /// Bytes were changed, dropped, moved or added.
    #[error("damaged replay, in the record at byte {offset}: {cause}")]
    #[non_exhaustive]
    Damaged {
        /// Where the first bad record starts.
        offset: u64,
        /// What is wrong with it.
        cause: String,
    },
    /// The file stops before its end mark, as after a crash.
    #[error("the replay is cut short: {ticks} ticks are good")]
    #[non_exhaustive]
    Cut {
        /// How many ticks can be played.
        ticks: u64,
    },
    /// The file was written by a later release.
    #[error("format version {found} is newer than version {supported}, the last that this build reads")]
    #[non_exhaustive]
    NewerFormat {
        /// The version in the file.
        found: u32,
        /// The last version that this build reads.
        supported: u32,
    },
    /// The file is sound and plays, but other physics made it, so its hashes cannot be checked.
    #[error("the replay was made by simulation revision {found}, and this build is revision {current}")]
    #[non_exhaustive]
    OtherRevision {
        /// The revision that made the file.
        found: u32,
        /// This build's [`SIMULATION_REVISION`](tautline_engine::SIMULATION_REVISION).
        current: u32,
    },
    /// Simulating again gave another state than the recorded one.
    #[error("desync at tick {tick}, in {part}: recorded {recorded}, simulated {simulated}")]
    #[non_exhaustive]
    Mismatch {
        /// The first tick that differs.
        tick: u64,
        /// What differs.
        part: Part,
        /// The hash in the file.
        recorded: StateHash,
        /// The hash that this run reached.
        simulated: StateHash,
    },
    /// The world refused a command that it had accepted when it was recorded.
    #[error("desync at tick {tick}: a recorded command was refused: {cause}")]
    #[non_exhaustive]
    Refused {
        /// The tick at which it was given.
        tick: u64,
        /// Why it was refused.
        cause: tautline_engine::Error,
    },
    /// A seek asked for a tick that the replay does not hold.
    #[error("there is no tick {tick}: the replay holds ticks {first} to {last}")]
    #[non_exhaustive]
    NoSuchTick {
        /// The tick that was asked for.
        tick: u64,
        /// The replay's first tick.
        first: u64,
        /// The replay's last tick.
        last: u64,
    },
    /// The game's own data is missing, or is not of the type that was asked for.
    #[error("cannot read the game's data: {cause}")]
    #[non_exhaustive]
    GameData {
        /// What is wrong with it.
        cause: String,
    },
    /// Going on would have made a wrong file. What has been written is good.
    #[error("cannot record: {cause}")]
    #[non_exhaustive]
    Unrecordable {
        /// What happened.
        cause: String,
    },
}

impl Error {
    pub(crate) fn damaged(offset: u64, cause: impl Into<String>) -> Self {
        Self::Damaged { offset, cause: cause.into() }
    }

    #[doc(hidden)]
    pub fn game_data(cause: String) -> Self {
        Self::GameData { cause }
    }

    #[doc(hidden)]
    pub fn unrecordable(cause: impl Into<String>) -> Self {
        Self::Unrecordable { cause: cause.into() }
    }
}

/// What a hash is of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Part {
    /// The world after a step.
    World,
    /// The world that a keyframe holds.
    Keyframe,
    /// The game's own state after a step.
    Game,
    /// The game's state that a keyframe holds.
    GameKeyframe,
    /// The world as the game drove it from the recorded inputs.
    GameCommands,
}

impl Part {
    /// Fails unless the two hashes of this part agree.
    #[doc(hidden)]
    pub fn compare(self, tick: u64, recorded: StateHash, simulated: StateHash) -> Result<(), Error> {
        if recorded == simulated {
            Ok(())
        } else {
            Err(Error::Mismatch { tick, part: self, recorded, simulated })
        }
    }
}

impl fmt::Display for Part {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::World => "the world",
            Self::Keyframe => "the world's keyframe",
            Self::Game => "the game's state",
            Self::GameKeyframe => "the game's keyframe",
            Self::GameCommands => "the world as the game drives it",
        })
    }
}
