//! Why a command or a snapshot is refused.

use alloc::format;
use alloc::string::{String, ToString};
use core::fmt::Display;
use core::ops::RangeInclusive;

use crate::id::GeometryId;
use crate::{Fx, Quat, Vec3};

/// Why a call was refused. The world is as it was before the call.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A value is out of range, or makes no sense for this object.
    #[error("{object}: `{field}` {problem}")]
    #[non_exhaustive]
    Invalid {
        /// The object's kind and name, such as `rope "hawser"`.
        object: String,
        /// The field or argument at fault, spelled as its scene key.
        field: &'static str,
        /// What is wrong with it.
        problem: String,
    },
    /// An id's object was removed, or never existed.
    #[error("{object} does not exist")]
    #[non_exhaustive]
    Missing {
        /// The id's kind and number.
        object: String,
    },
    /// The world holds as many objects of a kind as [`limits`](crate::limits) allows.
    #[error("a world holds at most {limit} {objects}")]
    #[non_exhaustive]
    Full {
        /// The kind of object.
        objects: &'static str,
        /// The most that a world holds.
        limit: u32,
    },
    /// Bytes are not a sound snapshot.
    #[error("damaged snapshot: {cause}")]
    #[non_exhaustive]
    Damaged {
        /// What is wrong with them.
        cause: String,
    },
    /// A snapshot's bytes leave out a piece of geometry, and the reader was not given it.
    #[error("{object} needs geometry {id}, which was not given")]
    #[non_exhaustive]
    MissingGeometry {
        /// The piece.
        id: GeometryId,
        /// The first body that uses it, such as `body "level"`.
        object: String,
    },
    /// Bytes were written by a later release.
    #[error("format version {found} is newer than version {supported}, the last that this build reads")]
    #[non_exhaustive]
    NewerFormat {
        /// The version in the bytes.
        found: u32,
        /// The last version that this build reads.
        supported: u32,
    },
}

// Only this crate can build the variants, which may gain fields.

pub fn missing(id: impl Display) -> Error {
    Error::Missing { object: id.to_string() }
}

pub fn full(objects: &'static str, limit: u32) -> Error {
    Error::Full { objects, limit }
}

pub fn damaged(cause: String) -> Error {
    Error::Damaged { cause }
}

pub fn missing_geometry(id: GeometryId, body: &str) -> Error {
    Error::MissingGeometry { id, object: describe("body", body) }
}

pub fn newer_format(found: u32, supported: u32) -> Error {
    Error::NewerFormat { found, supported }
}

/// A bad field, before it is known whose it is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub field: &'static str,
    pub problem: String,
}

/// The outcome of checking fields.
pub type Checked<T = ()> = Result<T, Fault>;

impl Fault {
    pub fn new(field: &'static str, problem: impl Into<String>) -> Self {
        Self { field, problem: problem.into() }
    }

    /// The error for an object of a kind, with its name if it has one.
    pub fn of(self, kind: &str, name: &str) -> Error {
        Error::Invalid { object: describe(kind, name), field: self.field, problem: self.problem }
    }
}

/// An object's kind, with its name if it has one.
pub fn describe(kind: &str, name: &str) -> String {
    if name.is_empty() { kind.into() } else { format!("{kind} \"{name}\"") }
}

/// Refuses a field unless something holds.
pub fn require(holds: bool, field: &'static str, problem: &str) -> Checked {
    if holds { Ok(()) } else { Err(Fault::new(field, problem)) }
}

/// Refuses a value outside a range.
pub fn within<T: PartialOrd + Display>(field: &'static str, value: T, range: RangeInclusive<T>) -> Checked {
    if range.contains(&value) {
        return Ok(());
    }
    Err(Fault::new(field, format!("is {value}, but must be from {} to {}", range.start(), range.end())))
}

pub fn check_count(field: &'static str, count: usize, least: u32, most: u32) -> Checked {
    if (least as usize..=most as usize).contains(&count) {
        return Ok(());
    }
    Err(Fault::new(field, format!("has {count} entries, but must have from {least} to {most}")))
}

/// Refuses a vector with a component beyond ±`most`.
pub fn each_within(field: &'static str, vector: Vec3, most: Fx) -> Checked {
    if vector.max_norm() <= most {
        return Ok(());
    }
    Err(Fault::new(field, format!("is {vector:?}, but each component must be within ±{most}")))
}

/// Refuses a vector longer than `most`.
pub fn no_longer_than(field: &'static str, vector: Vec3, most: Fx) -> Checked {
    // Shortening a vector to its limit can overshoot by rounding, and that must still load.
    if vector.length() <= most + most.over(1 << 20) {
        return Ok(());
    }
    Err(Fault::new(field, format!("is {vector:?}, but its magnitude must be at most {most}")))
}

/// A given rotation at unit length.
pub fn unit_rotation(field: &'static str, rotation: Quat) -> Checked<Quat> {
    rotation
        .normalized()
        .ok_or_else(|| Fault::new(field, "is zero, which is no rotation; none is [0, 0, 0, 1]"))
}

/// Refuses a stored rotation that is not of unit length.
pub fn is_unit(field: &'static str, rotation: Quat) -> Checked {
    require(rotation.excess().abs() < crate::fx!(1e-6), field, "is not of unit length")
}
