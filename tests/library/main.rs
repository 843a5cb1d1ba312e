//! Tests through the public API.

mod check;
mod physics;
mod rig;
