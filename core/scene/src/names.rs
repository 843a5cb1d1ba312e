//! The names that a scene gives, and the check that each use of one fits.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use hashbrown::HashMap;
use tautline_engine::Name;

use super::error::{Mistake, Read, excerpt, nearest};
use super::kind::Kind;
use super::table::Table;
use super::value::Value;

pub(super) struct Declared {
    pub kind: Kind,
    pub spawn_tick: Option<u64>,
    /// Where the name is given in the text.
    pub at: usize,
}

/// A use of a name.
#[derive(Clone)]
pub(super) struct Reference {
    pub name: Name,
    pub kind: Kind,
    pub key: &'static str,
}

#[derive(Default)]
pub(super) struct Names {
    declared: HashMap<String, Declared>,
}

impl Names {
    /// Adds a name, or gives the earlier object that has it.
    pub fn declare(&mut self, name: &str, declared: Declared) -> Option<Declared> {
        self.declared.insert(name.into(), declared)
    }

    pub fn spawn_tick(&self, name: &str) -> Option<u64> {
        self.declared.get(name)?.spawn_tick
    }

    /// Reads the name of an object of one of `kinds`.
    pub fn refer(&self, value: Value<'_>, kinds: &[Kind]) -> Read<Reference> {
        let name = value.text()?;
        let found = self.declared.get(name).map(|declared| declared.kind);
        if let Some(kind) = found.filter(|kind| kinds.contains(kind)) {
            return Ok(Reference { name: name.into(), kind, key: value.key });
        }
        let mut wanted = kinds.iter().map(|kind| kind.word()).collect::<Vec<_>>().join(", ");
        if let Some(last) = wanted.rfind(", ") {
            wanted.replace_range(last..=last, " or");
        }
        let shown = excerpt(name);
        if let Some(kind) = found {
            return Err(value.mistake(format!("must name a {wanted}, not the {} \"{shown}\"", kind.word())));
        }
        let fitting = self.declared.iter().filter(|(_, declared)| kinds.contains(&declared.kind));
        // Sorted, so that the map's order breaks no tie.
        let fitting: BTreeSet<_> = fitting.map(|(name, _)| name.as_str()).collect();
        let suggestion = nearest(name, fitting.into_iter()).map(String::from);
        Err(Mistake { suggestion, ..value.mistake(format!("is \"{shown}\", but no {wanted} has that name")) })
    }
}

pub(super) fn subject(table: &mut Table<'_>, names: &Names, kind: Kind) -> Read<Reference> {
    names.refer(table.required_value(kind.word())?, &[kind])
}
