//! No two modules of a crate import each other, however long the way round.
//!
//! A module and its descendants count as one towards its siblings, and a re-export counts as an import of its source.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

type Module = Vec<String>;
/// The paths that each module imports.
type Imports = BTreeMap<Module, Vec<Module>>;

/// Each path of a `use` tree.
fn flatten(tree: &str) -> Vec<Module> {
    let (mut paths, mut prefixes, mut path) = (Vec::new(), vec![Module::new()], Module::new());
    for piece in format!("{tree},").split_inclusive(['{', '}', ',']) {
        let (words, mark) = piece.split_at(piece.len() - 1);
        let words = words.split_whitespace().next().unwrap_or_default();
        path.extend(words.split("::").filter(|word| !word.is_empty()).map(String::from));
        match mark {
            "{" => prefixes.push(path.clone()),
            _ if !words.is_empty() => paths.push(path.clone()),
            _ => {}
        }
        if mark == "}" {
            prefixes.pop();
        }
        path.clone_from(&prefixes[prefixes.len() - 1]);
    }
    paths
}

fn imports_of(source: &str) -> Vec<Module> {
    let lines = source.lines().take_while(|&line| line != "mod tests {");
    let code = lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join(" ");
    code.split(" use ").skip(1).flat_map(|rest| flatten(rest.split(';').next().unwrap())).collect()
}

fn read(folder: &Path, module: &[String], imports: &mut Imports) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let own =
            if ["lib", "mod"].contains(&name) { module.to_vec() } else { [module, &[name.into()]].concat() };
        if path.is_dir() {
            read(&path, &own, imports);
        } else {
            imports.insert(own, imports_of(&format!("\n\n{}", fs::read_to_string(&path).unwrap())));
        }
    }
}

/// The module that defines what a path names, if that is in the crate.
fn resolve(from: &Module, path: &[String], imports: &Imports) -> Option<Module> {
    let mut at = from.clone();
    for (index, word) in path.iter().enumerate() {
        let child = [&at[..], std::slice::from_ref(word)].concat();
        match word.as_str() {
            "crate" => at.clear(),
            "super" => _ = at.pop(),
            _ if imports.contains_key(&child) => at = child,
            _ if index == 0 => return None,
            _ => {
                let source = imports[&at].iter().find(|import| import.last() == Some(word));
                return source.map_or(Some(at.clone()), |source| resolve(&at, source, imports));
            }
        }
    }
    Some(at)
}

/// The modules that are on a cycle, or that lead from one cycle to another.
fn on_cycles(imports: &Imports) -> BTreeSet<String> {
    let mut edges = BTreeSet::new();
    for (from, paths) in imports {
        for to in paths.iter().filter_map(|path| resolve(from, path, imports)) {
            if let Some(parting) = from.iter().zip(&to).position(|(a, b)| a != b) {
                edges.insert([from, &to].map(|module| module[..=parting].join("::")));
            }
        }
    }
    loop {
        let [sources, targets] =
            [0, 1].map(|end| BTreeSet::from_iter(edges.iter().map(|edge| edge[end].clone())));
        if sources == targets {
            return sources;
        }
        edges.retain(|[from, to]| targets.contains(from) && sources.contains(to));
    }
}

#[test]
fn no_crate_has_a_cycle_of_imports() {
    let core = Path::new(env!("CARGO_MANIFEST_DIR")).join("../core");
    for layer in ["base", "geometry", "engine", "replay", "net", "scene", "draw", "fuzzer"] {
        let mut imports = Imports::new();
        read(&core.join(layer).join("src"), &[], &mut imports);
        // The files of each of these extend one struct.
        let is_exempt = |name: &str| name.starts_with("solve::actors::") || name.starts_with("solve::wire::");
        let found = Vec::from_iter(on_cycles(&imports).into_iter().filter(|name| !is_exempt(name)));
        assert!(imports.len() > 5 && found.is_empty(), "{layer}: {found:?}");
    }
}

#[test]
fn a_cycle_is_found_through_children_and_re_exports() {
    let sources = [
        ("", " pub use b::Thing;"),
        ("a", " use crate::c;"),
        ("a::inner", " use crate::{c::Other, Thing};"),
        ("b", " use super::a::{self, inner};"),
        ("c", " use std::fmt;"),
    ];
    let imports = sources.map(|(name, source)| (flatten(name).concat(), imports_of(source))).into();
    assert_eq!(Vec::from_iter(on_cycles(&imports)), ["a", "b"]);
}
