//! A scene's text: its encodings, its size limit, and places in it.

use alloc::borrow::Cow;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use std::fs::File;
use std::io::Read as _;
use std::path::{Path, PathBuf};

use tautline_base::limits::MAX_SCENE_BYTES;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::error::{Mistake, SceneError};

/// How the files start that are likely to be given in place of a scene.
const OTHER_FILES: [(&str, &str); 3] =
    [("TAUTPLAY", "a replay"), ("TAUTSNAP", "a snapshot"), ("TAUTDSYN", "a desync report")];

pub(super) struct Source {
    pub file: Option<PathBuf>,
    text: String,
}

impl Source {
    pub fn new(file: Option<&Path>, mut text: String) -> Result<Self, SceneError> {
        check_size(file, text.len())?;
        text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
        Ok(Self { file: file.map(PathBuf::from), text })
    }

    pub fn read(path: &Path) -> Result<Self, SceneError> {
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(u64::from(MAX_SCENE_BYTES) + 1).read_to_end(&mut bytes))
            .map_err(|error| refusal(Some(path), "", Mistake::new(None, format!("cannot be read: {error}"))))?;
        if let Some((_, what)) = OTHER_FILES.iter().find(|(start, _)| bytes.starts_with(start.as_bytes())) {
            return Err(refusal(Some(path), "", Mistake::new(None, format!("is {what}, not a scene"))));
        }
        check_size(Some(path), bytes.len())?;
        let (text, malformed) = decode(&bytes);
        if let Some(at) = first_fault(&text, malformed) {
            let advice = "this is not UTF-8 text, nor UTF-16 with a byte order mark; save a scene as UTF-8";
            return Err(refusal(Some(path), &text, Mistake::new(at, advice)));
        }
        Self::new(Some(path), text.into_owned())
    }

    pub fn parse(&self) -> Result<Spanned<DeTable<'_>>, SceneError> {
        DeTable::parse(&self.text).map_err(|error| {
            let at = error.span().map(|span| span.start);
            let mut message = format!("not valid TOML: {}", error.message());
            let line = at.map(|at| self.line_around(at)).unwrap_or_default();
            if !line.is_empty() {
                message += &format!(", in `{}`", super::error::excerpt(line).replace("\\\"", "\""));
            }
            self.error(Mistake::new(at, message))
        })
    }

    pub fn error(&self, mistake: Mistake) -> SceneError {
        refusal(self.file.as_deref(), &self.text, mistake)
    }

    pub fn line_of(&self, at: usize) -> u32 {
        line_and_column(&self.text, at).0
    }

    /// Where `key` is in the top-level table that starts at `table_at`. Only an error needs this, so
    /// it parses the text again in place of keeping every key's place.
    pub fn find_key(&self, table_at: usize, key: &str) -> Option<usize> {
        let root = self.parse().ok()?;
        let mut tables = root.get_ref().values().flat_map(|value| match value.get_ref() {
            DeValue::Array(tables) => &tables[..],
            _ => core::slice::from_ref(value),
        });
        key_within(tables.find(|table| table.span().start == table_at)?.get_ref(), key)
    }

    fn line_around(&self, at: usize) -> &str {
        self.text.lines().nth(self.line_of(at) as usize - 1).unwrap_or_default().trim()
    }
}

fn key_within(value: &DeValue<'_>, key: &str) -> Option<usize> {
    let table = value.as_table()?;
    let own = table.get(key).map(|value| value.span().start);
    own.or_else(|| table.values().find_map(|inner| key_within(inner.get_ref(), key)))
}

fn check_size(file: Option<&Path>, bytes: usize) -> Result<(), SceneError> {
    if bytes <= MAX_SCENE_BYTES as usize {
        return Ok(());
    }
    let message = format!("a scene may have {} MiB at most", MAX_SCENE_BYTES >> 20);
    Err(refusal(file, "", Mistake::new(None, message)))
}

/// The text of a scene or a model, which is UTF-8 unless a byte order mark says UTF-16, and whether
/// any of it was malformed and has become U+FFFD.
pub(super) fn decode(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    (text, malformed)
}

/// Where the first malformed character is. UTF-16 without its mark starts with a NUL, and is wrong throughout.
fn first_fault(text: &str, malformed: bool) -> Option<usize> {
    if text.bytes().take(2).any(|byte| byte == 0) {
        return Some(0);
    }
    text.find(char::REPLACEMENT_CHARACTER).filter(|_| malformed)
}

fn line_and_column(text: &str, at: usize) -> (u32, u32) {
    let before = &text[..text.floor_char_boundary(at)];
    let in_line = before.rsplit('\n').next().unwrap_or_default();
    (before.matches('\n').count() as u32 + 1, in_line.chars().count() as u32 + 1)
}

fn refusal(file: Option<&Path>, text: &str, mistake: Mistake) -> SceneError {
    let Mistake { at, key, message, suggestion } = mistake;
    let (line, column) = at.map(|at| line_and_column(text, at)).unzip();
    SceneError { file: file.map(PathBuf::from), line, column, key, message, suggestion }
}
