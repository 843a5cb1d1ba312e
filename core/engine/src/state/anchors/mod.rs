//! Anchors in a state.

mod commands;
mod moves;
mod tree;
