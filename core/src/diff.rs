//! Names the fields in which two worlds, two replays or any two values differ.
//!
//! ```
//! use tautline::{BodyDef, World, diff, vec3};
//!
//! let mut a = World::default();
//! let load = a.create_body(BodyDef::dynamic().name("load"))?;
//! let mut b = a.clone();
//! b.set_velocity(load, vec3!(0.5, 0, 0))?;
//!
//! let differences = diff::worlds(&a, &b);
//! assert_eq!(differences[0].to_string(), r#"body#0.0 "load": velocity: [0, 0, 0] != [0.5, 0, 0]"#);
//! # Ok::<(), tautline::Error>(())
//! ```
//!
//! Everything is read through serde, as a hash reads it, so two values differ here just when their
//! bytes do. docs/determinism.md tells how to use the result.

pub use tautline_engine::diff::{Difference, snapshots, values, worlds};
#[cfg(feature = "std")]
pub use tautline_replay::diff::{Divergence, Found, ReplayError, States, replays};
