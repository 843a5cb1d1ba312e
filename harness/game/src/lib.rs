//! Dockside without its window: two cranes race to load barges.
//!
//! All here is deterministic. It uses no float, no clock and no renderer, so it runs alike on every
//! peer, in a sync test and when a recording is verified.

pub mod bot;
pub mod rules;
