//! Hunts desyncs, in generated worlds or in a game's own.
//!
//! A seed and a number decide a case: its world, its commands or inputs, and its rollbacks. The
//! straight run must agree at every tick with one that is rolled back, with one that is restored
//! from bytes, and with its replay. A case that fails is shrunk.
//!
//! ```
//! use serde::{Deserialize, Serialize};
//! use tautline::fuzz::{Check, Fuzzer};
//! use tautline::rollback::{Game, Player};
//! use tautline::{BodyDef, BodyId, Vec3, World};
//!
//! #[derive(Clone, Serialize, Deserialize)]
//! struct Jumper {
//!     body: BodyId,
//!     #[serde(skip)] // The bug
//!     has_jumped: bool,
//! }
//!
//! impl Game for Jumper {
//!     type Input = bool;
//!
//!     fn before_step(&mut self, world: &mut World, players: &[Player<bool>]) {
//!         if players[0].input && !std::mem::replace(&mut self.has_jumped, true) {
//!             _ = world.apply_impulse(self.body, Vec3::Y);
//!         }
//!     }
//! }
//!
//! let set_up = |world: &mut World| Jumper { body: world.create_body(BodyDef::dynamic()).unwrap(), has_jumped: false };
//! let report = Fuzzer::default().game(set_up, 1, |dice| dice.percent(50)).run(1, 0..10);
//! assert_eq!(report.failures[0].check, Check::Restore);
//! assert_eq!(report.failures[0].actions.len(), 2); // It takes two jumps.
//! ```
//!
//! A game that is restored from bytes gets a call of `Game::relink`. A failure's replay and scene include
//! a tick that panicked. docs/determinism.md has more.

pub use tautline_fuzzer::{Check, Coverage, Dice, Failure, Fuzzer, NoGame, Report};
#[doc(hidden)]
pub use tautline_fuzzer::{Outcome, play};
