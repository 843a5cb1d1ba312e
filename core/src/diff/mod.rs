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
//! bytes do. docs/desyncs.md tells how to use the result.

#[cfg(feature = "std")]
mod replays;
pub(crate) mod trees;
mod worlds;

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

use serde::Serialize;

#[cfg(feature = "std")]
pub use replays::{Divergence, Found, ReplayError, States, replays};
pub(crate) use worlds::Item;

use crate::tree::Tree;
use crate::{Error, Snapshot, World};

/// A field that has two values.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// In a world, whose field it is, such as `body#3.0 "load"`. Otherwise it is empty.
    pub object: String,
    /// The way to the field, such as `players[1].score`. It is empty for the whole object or value.
    pub path: String,
    /// The first value and the second, written as in TOML. `None` where there is no such thing.
    pub values: [Option<String>; 2],
}

impl fmt::Display for Difference {
    /// One line, in which a long value is cut short.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        const LONGEST: usize = 200;
        for part in [&self.object, &self.path].into_iter().filter(|part| !part.is_empty()) {
            write!(formatter, "{part}: ")?;
        }
        for (value, separator) in self.values.iter().zip([" != ", ""]) {
            let value = value.as_deref().unwrap_or("(absent)");
            let shown = &value[..value.floor_char_boundary(LONGEST)];
            write!(formatter, "{shown}{}{separator}", if shown == value { "" } else { "…" })?;
        }
        Ok(())
    }
}

/// Compares any two values, such as a game's own state on two peers. Floats are compared by their
/// bits, and maps by their keys and then by the order of those.
///
/// ```
/// #[derive(serde::Serialize)]
/// struct Game {
///     scores: Vec<u32>,
/// }
///
/// let found = tautline::diff::values(&Game { scores: vec![3, 4] }, &Game { scores: vec![3, 5] })?;
/// assert_eq!(found[0].to_string(), "scores[1]: 4 != 5");
/// # Ok::<(), tautline::Error>(())
/// ```
///
/// # Errors
/// A value does not serialise.
pub fn values<T: Serialize + ?Sized>(a: &T, b: &T) -> Result<Vec<Difference>, Error> {
    let tree = |value, field| {
        let fault =
            |cause: String| crate::error::Fault::new(field, alloc::format!("does not serialise: {cause}"));
        Tree::try_of(value).map_err(|error| fault(error.to_string()).of("diff", ""))
    };
    Ok(trees::compare("", Some(&tree(a, "a")?), Some(&tree(b, "b")?)))
}

/// Compares all state, the solver's caches included. The list is empty just when the hashes are equal.
pub fn worlds(a: &World, b: &World) -> Vec<Difference> {
    worlds::compare(&a.state, &b.state)
}

/// The same for two snapshots.
pub fn snapshots(a: &Snapshot, b: &Snapshot) -> Vec<Difference> {
    worlds::compare(&a.state, &b.state)
}
