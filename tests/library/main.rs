//! Tests through the public API.

mod check;
mod physics;
mod replay;
mod rig;
mod rollback;
