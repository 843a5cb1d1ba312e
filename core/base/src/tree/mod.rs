//! Any value as a tree, by way of serde, with the library's numbers and ids made readable.
//!
//! A tree prints as TOML.

mod bytes;
mod read;
mod write;

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Display, Formatter, Write};

use crate::id::Key;

/// The name of a field or a variant.
pub type Word = Cow<'static, str>;

#[derive(Clone, Debug, PartialEq)]
pub enum Tree {
    None,
    Some(Box<Self>),
    Bool(bool),
    /// As text that gives the number back exactly.
    Number(String),
    Text(String),
    Bytes(Vec<u8>),
    /// An id, with its type's name less the `Id`.
    Id(&'static str, Key),
    /// A vector or a quaternion, which is compared and shown as one value.
    Vector(Vec<Self>),
    List(Vec<Self>),
    Record(Vec<(Word, Self)>),
    Map(Vec<(Self, Self)>),
    Variant(Word, Option<Box<Self>>),
}

impl Tree {
    pub fn field(&self, name: &str) -> Option<&Self> {
        let Self::Record(fields) = self else { return None };
        fields.iter().find(|(word, _)| word == name).map(|(_, value)| value)
    }

    /// The same with one more field, if it is a record.
    pub fn with(mut self, name: &'static str, value: Self) -> Self {
        if let Self::Record(fields) = &mut self {
            fields.push((name.into(), value));
        }
        self
    }
}

impl Display for Tree {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => out.write_str("\"none\""),
            Self::Some(value) => value.fmt(out),
            Self::Bool(truth) => truth.fmt(out),
            Self::Number(digits) => out.write_str(digits),
            Self::Text(text) => quote(text, out),
            Self::Bytes(bytes) => {
                out.write_char('"')?;
                bytes.iter().try_for_each(|byte| write!(out, "{byte:02x}"))?;
                out.write_char('"')
            }
            Self::Id(kind, key) => write!(out, "\"{}#{}.{}\"", snake_case(kind), key.slot, key.generation),
            Self::Vector(items) | Self::List(items) => {
                join(out, ["[", "]"], items, |item, out| item.fmt(out))
            }
            Self::Record(fields) => {
                join(out, ["{ ", " }"], fields, |(name, value), out| write!(out, "{name} = {value}"))
            }
            Self::Map(entries) => {
                join(out, ["{ ", " }"], entries, |(key, value), out| write!(out, "{key} = {value}"))
            }
            Self::Variant(name, None) => quote(name, out),
            Self::Variant(name, Some(content)) => write!(out, "{{ {name} = {content} }}"),
        }
    }
}

fn join<T>(
    out: &mut Formatter<'_>,
    [open, close]: [&str; 2],
    items: &[T],
    write: impl Fn(&T, &mut Formatter<'_>) -> fmt::Result,
) -> fmt::Result {
    out.write_str(open)?;
    for (index, item) in items.iter().enumerate() {
        out.write_str(if index == 0 { "" } else { ", " })?;
        write(item, out)?;
    }
    out.write_str(close)
}

fn quote(text: &str, out: &mut Formatter<'_>) -> fmt::Result {
    out.write_char('"')?;
    text.chars().try_for_each(|letter| match letter {
        '"' | '\\' => write!(out, "\\{letter}"),
        _ if letter.is_control() => write!(out, "\\u{:04x}", u32::from(letter)),
        _ => out.write_char(letter),
    })?;
    out.write_char('"')
}

/// `hook_group` for `HookGroup`.
pub fn snake_case(name: &str) -> String {
    let mut words = String::new();
    for letter in name.chars() {
        words.extend((letter.is_uppercase() && !words.is_empty()).then_some('_'));
        words.extend(letter.to_lowercase());
    }
    words
}
