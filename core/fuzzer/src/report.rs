//! What the fuzzer found.

use core::fmt;
use std::format;
use std::prelude::v1::*;

use tautline_engine::diff::Difference;

use super::Coverage;
use super::guard::Panic;

/// The outcome of some cases. It does not depend on the number of threads.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// How many cases ran.
    pub cases: u64,
    /// How many ticks their straight runs had.
    pub ticks: u64,
    /// What those runs reached.
    pub coverage: Coverage,
    /// None, if all is well.
    pub failures: Vec<Failure>,
}

/// What a case must pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Check {
    /// Nothing panics. With overflow checks on, as in a debug build, nothing overflows.
    Panic,
    /// A world that nothing drives gains no energy.
    Energy,
    /// A second straight run agrees.
    Repeat,
    /// A run that goes astray and is rolled back agrees.
    Rollback,
    /// The state is within its limits, and a run that is restored from its bytes agrees.
    Restore,
    /// The replay verifies, and seeks.
    Replay,
    /// No rope's centre line crosses the surface of a fixed body.
    Crossing,
    /// No rope stretches by more than 3%.
    Stretch,
    /// No rig that touches is solved more often in a substep than its budget allows.
    Work,
}

impl fmt::Display for Check {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// A case that failed, after shrinking.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Failure {
    /// With [`case`](Self::case), it repeats the failure: `fuzzer.run(seed, [case])`.
    pub seed: u64,
    /// The case's number.
    pub case: u64,
    /// How many cases failed in this way.
    pub count: u64,
    /// The numbers of the later ones, which are not shrunk.
    pub others: Vec<u64>,
    /// The check that it failed.
    pub check: Check,
    /// The tick that was wrong or was never reached, counted from the start.
    pub tick: u64,
    /// What went wrong.
    pub message: String,
    /// The straight run's values, and then the other's. The game's own have the object `game`.
    pub differences: Vec<Difference>,
    /// The random commands and the inputs that it takes, each with its tick.
    pub actions: Vec<(u64, String)>,
    /// How many it had before shrinking.
    pub unshrunk_actions: usize,
    /// A scene of the straight run, with the game's commands in it. There is none if the game's set-up
    /// replaced, loaded or stepped the world.
    pub scene: Option<String>,
    /// A replay of the straight run. It is empty if the set-up panicked.
    pub replay: Vec<u8>,
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 8;
        let Self { seed, case, check, tick, message, differences, actions, unshrunk_actions, .. } = self;
        write!(formatter, "case {case} of seed {seed} fails the {check} check at tick {tick}: {message}")?;
        differences.iter().take(SHOWN).try_for_each(|difference| write!(formatter, "\n  {difference}"))?;
        write!(formatter, "\nshrunk from {unshrunk_actions} commands and inputs to {}", actions.len())?;
        actions.iter().take(SHOWN).try_for_each(|(tick, action)| {
            write!(
                formatter,
                "\n  tick {tick}: {action:.100}{}",
                if action.chars().count() > 100 { "…" } else { "" }
            )
        })
    }
}

/// A failed check.
#[derive(Clone)]
pub(super) struct Fault {
    pub check: Check,
    /// The check that was under way. It differs from `check` after a panic.
    pub run: Check,
    /// With the check, it tells one kind of failure from another.
    pub kind: String,
    pub tick: u64,
    pub message: String,
    pub differences: Vec<Difference>,
}

impl Fault {
    pub fn new(check: Check, tick: u64, kind: &str, detail: impl fmt::Display) -> Self {
        Self {
            check,
            run: check,
            kind: kind.into(),
            tick,
            message: format!("{kind}{detail}"),
            differences: Vec::new(),
        }
    }

    pub fn panic(run: Check, tick: u64, Panic { place, message }: Panic) -> Self {
        let during = if run == Check::Panic { String::new() } else { format!(", during the {run} check") };
        Self { run, ..Self::new(Check::Panic, tick, &place, format_args!(": {message}{during}")) }
    }

    pub fn is_like(&self, other: &Self) -> bool {
        (self.check, &self.kind) == (other.check, &other.kind)
    }
}

#[cfg(test)]
mod tests {
    use tautline_engine::internal::{Tap, skip_tick};
    use tautline_engine::{World, diff};
    use tautline_scene::{Scene, write_call};

    use super::*;

    #[test]
    fn whatever_the_generator_gives_reads_back_exactly() {
        for seed in (0..8).flat_map(|seed| [seed, !seed]) {
            let (mut world, mut text, mut commands) = (World::default(), String::new(), Vec::new());
            let tap = Tap::new(&mut world).unwrap();
            // Ticks pass without steps, which would only take time.
            for tick in 0..100 {
                crate::play(&mut world, seed);
                tap.drain(&mut world, &mut commands);
                text.extend(commands.iter().map(|command| write_call(tick, command)));
                skip_tick(&mut world);
            }
            let (scene, mut copy) = (Scene::parse(&text).unwrap(), World::default());
            for _ in 0..100 {
                scene.apply_due(&mut copy).unwrap();
                skip_tick(&mut copy);
            }
            assert_eq!(diff::worlds(&world, &copy), []);
        }
    }
}
