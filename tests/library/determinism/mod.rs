//! The same state has the same future, however a world came by it.

mod hashes;
mod pages;
mod random_runs;
