//! Tests through the public API.

mod check;
mod determinism;
mod limits;
mod math;
mod objects;
mod physics;
mod property;
mod replay;
mod rig;
mod rollback;
mod scene;
mod snapshots;
