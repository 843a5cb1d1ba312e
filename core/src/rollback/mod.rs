//! Running a world and a game's own state under [`ggrs`].
//!
//! A [`Game`] turns inputs into commands. A [`Driver`] owns it and the world, and does the saving,
//! loading and advancing that a ggrs session asks for. docs/rollback.md is the guide.
//!
//! ```
#![doc = include_str!("../../examples/rollback.rs")]
//! ```

mod driver;
mod error;
mod game;
mod log;
mod session;
mod sync_test;
mod verify;

pub use driver::Driver;
pub use error::Error;
pub(crate) use error::within;
pub use game::{Game, Player};
pub(crate) use game::{Hashes, check_input};
pub use ggrs;
pub(crate) use session::Driven;
pub use session::{Config, Session};
pub use sync_test::SyncTest;
pub use verify::verify;
