//! The entries of a store, as a diff compares them.

use alloc::string::{String, ToString};

use tautline_base::id::Id;
use tautline_base::tree::Tree;

use crate::BodyId;

/// One thing in a part of the state. A part lists its items by ascending key.
pub(crate) struct Item {
    pub(crate) key: [u32; 5],
    pub(crate) subject: Subject,
    pub(crate) fields: Tree,
}

pub(crate) enum Subject {
    Object(String),
    Pair([BodyId; 2]),
    /// The part itself.
    Rest,
}

impl Item {
    pub fn object(id: impl Id, fields: Tree) -> Self {
        Self {
            key: [id.key().slot, id.key().generation, 0, 0, 0],
            subject: Subject::Object(id.to_string()),
            fields,
        }
    }

    /// The `index`th of the things between two bodies.
    pub fn pair(bodies: [BodyId; 2], index: u32, fields: Tree) -> Self {
        let [a, b] = bodies.map(Id::key);
        Self {
            key: [a.slot, a.generation, b.slot, b.generation, index],
            subject: Subject::Pair(bodies),
            fields,
        }
    }

    /// What a part holds beside its objects.
    pub fn rest(fields: Tree) -> Self {
        Self { key: [u32::MAX; 5], subject: Subject::Rest, fields }
    }
}
