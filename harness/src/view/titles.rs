//! What the page calls its sources.

use std::path::Path;

/// A file's name without its folder, since a page is made to be passed on.
pub fn of_one(path: &Path) -> String {
    tail(path, 1)
}

/// With only as many folders as it takes to tell them apart.
pub fn of_two(paths: [&Path; 2]) -> [String; 2] {
    let longest = paths[0].iter().count().max(paths[1].iter().count());
    let distinct = (1..=longest).map(|parts| paths.map(|path| tail(path, parts))).find(|[a, b]| a != b);
    distinct.unwrap_or_else(|| ["first", "second"].map(|place| format!("{} ({place})", of_one(paths[0]))))
}

fn tail(path: &Path, parts: usize) -> String {
    let tail = path.iter().skip(path.iter().count().saturating_sub(parts));
    tail.map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/").replace("//", "/")
}
