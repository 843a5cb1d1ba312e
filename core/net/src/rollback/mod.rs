//! Runs a world and a game's own state under one ggrs session. `tautline::rollback` has the guide.

mod driver;
mod error;
mod first_run;
mod game;
mod history;
mod session;
mod sync_test;
mod verify;

pub use driver::Driver;
pub use error::Error;
pub(crate) use error::within;
pub use game::{Game, Player};
pub(crate) use game::{Hashes, check_input};
pub use ggrs;
pub(crate) use history::{History, Moment};
pub(crate) use session::Driven;
pub use session::{Config, Session};
pub use sync_test::SyncTest;
pub use verify::verify;
