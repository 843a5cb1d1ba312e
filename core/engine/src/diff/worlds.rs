//! Walks two states together, one object at a time.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use tautline_base::id::Id;
use tautline_base::tree::Tree;

use super::{Difference, trees};
use crate::BodyId;
use crate::state::State;

/// One thing in a part of the state. A part lists its items by ascending key.
pub(crate) struct Item {
    key: [u32; 5],
    subject: Subject,
    fields: Tree,
}

enum Subject {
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

    fn label(&self, part: &str, state: &State) -> String {
        let named = |id: &dyn ToString, name: Option<&Tree>| match name {
            Some(name @ Tree::Text(text)) if !text.is_empty() => format!("{} {name}", id.to_string()),
            _ => id.to_string(),
        };
        match &self.subject {
            Subject::Object(id) => {
                named(id, self.fields.field("props").and_then(|props| props.field("name")))
            }
            Subject::Pair(bodies) => {
                let [a, b] = bodies.map(|id| named(&id, Some(&Tree::of(&state.bodies[id].props.name))));
                format!("{part} of {a} and {b}, patch {}", self.key[4])
            }
            Subject::Rest => part.into(),
        }
    }
}

pub(super) fn compare(a: &State, b: &State) -> Vec<Difference> {
    let mut found = trees::compare("world", Some(&Tree::of(&a.header)), Some(&Tree::of(&b.header)));
    for (name, (ours, theirs)) in State::PART_NAMES.iter().zip(a.parts().zip(b.parts())) {
        let (mut ours, mut theirs) = (ours.items().peekable(), theirs.items().peekable());
        while let Some(key) = [ours.peek(), theirs.peek()].into_iter().flatten().map(|item| item.key).min() {
            let items = [&mut ours, &mut theirs].map(|items| items.next_if(|item| item.key == key));
            let [in_a, in_b] = items.each_ref().map(|item| item.as_ref().map(|item| &item.fields));
            let holder = items.iter().zip([a, b]).find_map(|(item, state)| Some((item.as_ref()?, state)));
            if let Some((item, state)) = holder.filter(|_| in_a != in_b) {
                found.extend(trees::compare(&item.label(name, state), in_a, in_b));
            }
        }
    }
    found
}
