//! Matches between peers, on [`ggrs`](crate::rollback::ggrs): players, spectators, joining, recording and desync reports.
//!
//! Each peer makes a [`Match`] from the same world and [`Game`](crate::rollback::Game), and advances
//! it once a tick. docs/rollback.md is the guide.
//!
//! ```
#![doc = include_str!("../examples/match.rs")]
//! ```

pub use tautline_net::net::{
    Address, Conditions, DesyncReport, Match, MatchDef, Notice, SimulatedNetwork, Stage, Statistics,
    UdpSocket,
};
