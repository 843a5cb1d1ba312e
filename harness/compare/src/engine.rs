//! What the measurement needs from a physics engine.

use crate::scene::Observation;

/// Ticks that one rollback simulates again.
pub const ROLLBACK: usize = 8;

/// Saved states that a rollback of that depth needs.
pub const SLOTS: usize = ROLLBACK + 1;

/// A running scene with [`SLOTS`] saved states, whose buffers are reused.
pub trait Engine {
    fn step(&mut self);

    /// Saves all state and gives its hash.
    fn save(&mut self, slot: usize) -> u128;

    fn load(&mut self, slot: usize);

    /// The size of all state as portable bytes.
    fn snapshot_bytes(&self) -> usize;

    fn observe(&self) -> Observation;
}
