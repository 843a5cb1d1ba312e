//! Hunts desyncs in generated worlds.

mod dice;
mod generator;
mod shapes;

pub use dice::Dice;
pub use generator::{Outcome, play};
