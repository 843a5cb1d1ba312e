//! Tests through the public API.

mod anchors;
mod check;
mod contacts;
mod determinism;
mod diff;
mod drawing;
mod fuzzer;
mod geometry;
mod joints;
mod limits;
mod math;
mod net;
mod objects;
mod physics;
mod property;
mod queries;
mod replay;
mod rig;
mod rollback;
mod rope_queries;
mod rope_settings;
mod scene;
mod shapes;
mod sleep;
mod snapshots;
mod weather;
