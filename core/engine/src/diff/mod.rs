//! Names the fields in which two worlds or any two values differ. `tautline::diff` has the guide.

pub mod trees;
mod worlds;

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

use serde::Serialize;
use tautline_base::tree::Tree;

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
/// # use tautline_engine as tautline;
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
        let fault = |cause: String| {
            tautline_base::error::Fault::new(field, alloc::format!("does not serialise: {cause}"))
        };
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
