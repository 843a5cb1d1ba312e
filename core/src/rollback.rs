//! Running a world and a game's own state under [`ggrs`].
//!
//! A [`Game`] turns inputs into commands. A [`Driver`] owns it and the world, and does the saving,
//! loading and advancing that a ggrs session asks for. docs/rollback.md is the guide.
//!
//! ```
#![doc = include_str!("../examples/rollback.rs")]
//! ```

pub use tautline_net::rollback::{Config, Driver, Error, Game, Player, Session, SyncTest, ggrs, verify};
