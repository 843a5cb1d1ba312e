//! The same state has the same future, however a world came by it.

mod dice;
pub mod generator;
mod hashes;
mod pages;
mod random_runs;
mod shapes;
