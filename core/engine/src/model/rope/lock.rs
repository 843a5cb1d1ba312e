//! What a rope remembers of a knot that may have stopped slipping. The solver's side is in `solve/wire/lock`.

use serde::{Deserialize, Serialize};

use super::Rope;
use crate::{BodyId, Fx, RopeId, Vec3};

/// An empty range.
const NOTHING: [Fx; 2] = [Fx::MAX, Fx::ZERO];

/// What is known of a whole knot.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Watch {
    /// Its first rope with a number, which name it, and how many runs it has in all ropes.
    pub key: (RopeId, u32),
    pub runs: u32,
    /// What it is tied round, if it is a hitch.
    pub body: Option<BodyId>,
    pub is_locked: bool,
    /// For how many ticks it has kept its shape without being locked.
    pub ticks: u16,
    /// The greatest pull on it as the last tick ended, in newtons, the same smoothed, and the range of those that it has held.
    pub load: Fx,
    pub smoothed: Fx,
    pub loads: [Fx; 2],
}

impl Watch {
    pub fn new(first: RopeId, body: Option<BodyId>) -> Self {
        let (load, smoothed) = (Fx::ZERO, Fx::ZERO);
        Self { key: (first, 0), runs: 0, body, is_locked: false, ticks: 0, load, smoothed, loads: NOTHING }
    }
}

/// One rope's way through a knot.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Run {
    /// Each run has a copy, so that a rope which forgets its own leaves the others too few.
    pub watch: Watch,
    pub along: [Fx; 2],
    /// Measures of its shape, from when the watch began.
    pub marks: [Vec3; 2],
    /// At each end: the smoothed pull that holds it, and the range of that over the knot's greatest which it has held.
    pub supports: [Fx; 2],
    pub shares: [[Fx; 2]; 2],
    /// While it is locked: the direction of each pull that it was locked under, and checksums of its vertices.
    pub headings: [Vec3; 2],
    pub stamps: [i64; 2],
}

impl Run {
    pub fn new(watch: Watch, along: [Fx; 2]) -> Self {
        let (marks, headings) = ([Vec3::ZERO; 2], [Vec3::ZERO; 2]);
        Self { watch, along, marks, supports: [Fx::ZERO; 2], shares: [NOTHING; 2], headings, stamps: [0; 2] }
    }
}

impl Rope {
    /// Whether some of it is knotted and not locked.
    pub(crate) fn has_working_knot(&self) -> bool {
        let is_locked = |&[from, to]: &[Fx; 2]| {
            self.cache
                .runs
                .iter()
                .any(|run| run.watch.is_locked && run.along[0] <= from && to <= run.along[1])
        };
        !self.cache.knotted.iter().all(is_locked)
    }
}
