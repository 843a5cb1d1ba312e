//! A place on a rope or an actor.

use serde::{Deserialize, Serialize};

use crate::Fx;

/// A place on a rope or an actor. Where a particle is needed, the nearest one is taken. Cloth and soft
/// bodies have only particles, of which `Start` is the first and `End` the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Place {
    /// Where the rope begins.
    Start,
    /// Where the rope ends.
    End,
    /// So many metres of unstretched rope from the start.
    At(Fx),
    /// A point that the rope was drawn through, counted from 0.
    Point(u32),
    /// A particle, counted from 0 at the start.
    Particle(u32),
}
