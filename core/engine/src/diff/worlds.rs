//! Walks two states together, one object at a time.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use tautline_base::tree::Tree;

use super::{Difference, trees};
use crate::state::State;
use crate::store::item::{Item, Subject};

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

impl Item {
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
