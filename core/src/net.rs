//! Matches between peers, on [`ggrs`](crate::rollback::ggrs): players, spectators, joining, recording and desync reports.
//!
//! Each peer makes a [`Match`] from the same world and [`Game`](crate::rollback::Game), and advances
//! it once a tick. docs/rollback.md is the guide.
//!
//! ```
#![doc = include_str!("../examples/match.rs")]
//! ```

#[cfg(not(target_family = "wasm"))]
pub use tautline_net::net::UdpSocket;
pub use tautline_net::net::{
    Address, Conditions, DesyncReport, Key, Ledger, Mark, Match, MatchDef, Notice, SimulatedNetwork, Stage,
    Statistics,
};
