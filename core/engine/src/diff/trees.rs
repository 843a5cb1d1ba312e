//! Walks two trees together.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use tautline_base::tree::Tree;

use super::Difference;

/// The innermost parts in which two trees differ. `None` is a tree that is not there.
pub fn compare(object: &str, a: Option<&Tree>, b: Option<&Tree>) -> Vec<Difference> {
    let mut walk = Walk { object, found: Vec::new() };
    walk.visit("", a, b);
    walk.found
}

struct Walk<'a> {
    object: &'a str,
    found: Vec<Difference>,
}

impl Walk<'_> {
    fn visit(&mut self, path: &str, a: Option<&Tree>, b: Option<&Tree>) {
        if a == b {
            return;
        }
        let before = self.found.len();
        let member = |name: &str| if path.is_empty() { name.into() } else { format!("{path}.{name}") };
        match a.zip(b) {
            Some((Tree::Some(a), Tree::Some(b))) => self.visit(path, Some(a), Some(b)),
            Some((Tree::Variant(name, a), Tree::Variant(other, b))) if name == other => {
                self.visit(&member(name), a.as_deref(), b.as_deref());
            }
            Some((Tree::List(a), Tree::List(b))) => {
                for index in 0..a.len().max(b.len()) {
                    self.visit(&format!("{path}[{index}]"), a.get(index), b.get(index));
                }
            }
            Some((Tree::Record(a), Tree::Record(b))) => {
                self.visit_keyed(path, [a, b].map(|fields| labelled(fields, |name| member(name))));
            }
            Some((Tree::Map(a), Tree::Map(b))) => {
                self.visit_keyed(
                    path,
                    [a, b].map(|entries| labelled(entries, |key| format!("{path}[{key}]"))),
                );
            }
            _ => {}
        }
        if self.found.len() == before {
            self.report(path.into(), [a, b].map(|tree| tree.map(Tree::to_string)));
        }
    }

    fn visit_keyed(&mut self, path: &str, [a, b]: [Vec<(String, &Tree)>; 2]) {
        let before = self.found.len();
        let [in_a, in_b] =
            [&a, &b].map(|side| BTreeMap::from_iter(side.iter().map(|(key, value)| (key, *value))));
        for (key, _) in a.iter().chain(b.iter().filter(|(key, _)| !in_a.contains_key(key))) {
            self.visit(key, in_a.get(key).copied(), in_b.get(key).copied());
        }
        // The same entries in another order, as a hash map gives them, have other bytes.
        let out_of_order = a.iter().zip(&b).enumerate().find(|(_, (a, b))| a.0 != b.0);
        if let Some((index, (a, b))) = out_of_order.filter(|_| self.found.len() == before) {
            let place = format!("{path} (order of keys, at entry {index})");
            self.report(place.trim_start().into(), [a, b].map(|(key, _)| Some(key.clone())));
        }
    }

    fn report(&mut self, path: String, values: [Option<String>; 2]) {
        self.found.push(Difference { object: self.object.into(), path, values });
    }
}

fn labelled<K>(entries: &[(K, Tree)], path_to: impl Fn(&K) -> String) -> Vec<(String, &Tree)> {
    entries.iter().map(|(key, value)| (path_to(key), value)).collect()
}
