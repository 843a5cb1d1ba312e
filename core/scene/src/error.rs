//! What is wrong with a scene, and what was probably meant.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::cmp::Reverse;
use core::fmt;
use std::path::PathBuf;

/// Why a scene was refused. It prints as `file:line:column: message`, with any suggestion.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SceneError {
    /// The file, if the scene came from one.
    pub file: Option<PathBuf>,
    /// The line, counted from 1, unless the fault is with the file as a whole.
    pub line: Option<u32>,
    /// The character in that line, counted from 1.
    pub column: Option<u32>,
    /// The key at fault, if it is one key.
    pub key: Option<String>,
    /// What is wrong.
    pub message: String,
    /// The valid key, name or choice that is nearest to a misspelt one.
    pub suggestion: Option<String>,
}

impl fmt::Display for SceneError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line.zip(self.column)) {
            (Some(file), Some((line, column))) => write!(formatter, "{}:{line}:{column}: ", file.display())?,
            (Some(file), None) => write!(formatter, "{}: ", file.display())?,
            (None, Some((line, column))) => write!(formatter, "line {line}, column {column}: ")?,
            (None, None) => {}
        }
        formatter.write_str(&self.message)?;
        self.suggestion.iter().try_for_each(|meant| write!(formatter, "; did you mean `{meant}`?"))
    }
}

impl core::error::Error for SceneError {}

/// An error whose place is still a byte offset.
#[derive(Debug)]
pub(super) struct Mistake {
    pub at: Option<usize>,
    pub key: Option<String>,
    pub message: String,
    pub suggestion: Option<String>,
}

/// The outcome of reading part of a scene.
pub(super) type Read<T = ()> = Result<T, Mistake>;

impl Mistake {
    pub fn new(at: impl Into<Option<usize>>, message: impl Into<String>) -> Self {
        Self { at: at.into(), key: None, message: message.into(), suggestion: None }
    }

    pub fn key(self, key: &str) -> Self {
        Self { key: Some(key.into()), ..self }
    }

    /// Says first whose mistake it is.
    pub fn of(self, owner: &str) -> Self {
        Self { message: format!("{owner}: {}", self.message), ..self }
    }

    /// Suggests the word that is nearest to `given`, or lists them all if none is near.
    pub fn among(mut self, given: &str, valid: &[&str]) -> Self {
        self.suggestion = nearest(given, valid.iter().copied()).map(String::from);
        if self.suggestion.is_none() {
            let words: Vec<_> = valid.iter().map(|word| format!("`{word}`")).collect();
            self.message += &format!("; expected one of {}", words.join(", "));
        }
        self
    }
}

/// The word that `given` is most likely a slip for, if any is close. The first of equals wins.
pub(super) fn nearest<'a>(given: &str, valid: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let given = given.to_lowercase();
    let length = given.chars().count();
    let close = |word: &'a str| {
        let other = word.chars().count();
        // The bound on the lengths also keeps a huge word from costing time.
        if length > 3 * other {
            return None;
        }
        let lower = word.to_lowercase();
        let edits = strsim::osa_distance(&given, &lower);
        let is_part = length.min(other) >= 4 && (lower.contains(&given) || given.contains(&lower));
        let same_start = given.chars().zip(lower.chars()).take_while(|(a, b)| a == b).count();
        (2 * edits <= length.max(other).min(6) || is_part).then_some((edits, Reverse(same_start), word))
    };
    valid.filter_map(close).min_by_key(|&(edits, start, _)| (edits, start)).map(|(_, _, word)| word)
}

/// Text from the scene, made short and printable for a message.
pub(super) fn excerpt(text: &str) -> String {
    const MOST: usize = 60;
    let mut shown: String = text.chars().take(MOST).collect::<String>().escape_debug().collect();
    if text.chars().nth(MOST).is_some() {
        shown.push('…');
    }
    shown
}
