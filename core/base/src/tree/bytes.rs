//! A tree as bytes: each node, and then its children. It is read with a bound on its depth, which a
//! derived `Deserialize` would not have.

use alloc::boxed::Box;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::Tree;
use crate::codec;

/// What lies deeper is kept as its text.
const DEEPEST: usize = 64;

#[derive(Serialize, Deserialize)]
enum Node<'a> {
    /// Anything that is compared as a whole, as it prints.
    Leaf(&'a str),
    Some,
    List(u64),
    Record(#[serde(borrow)] Vec<&'a str>),
    /// Keys and values take turns.
    Map(u64),
    Variant(&'a str),
}

impl Tree {
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.put(DEEPEST, &mut bytes);
        bytes
    }

    /// Gives a tree that prints and compares as the one that was written.
    pub fn from_bytes(mut bytes: &[u8]) -> Result<Self, String> {
        let tree = Self::take(DEEPEST, &mut bytes)?;
        codec::decode(bytes).map(|()| tree)
    }

    fn put(&self, depth: usize, bytes: &mut Vec<u8>) {
        let (node, children): (_, Vec<&Self>) = match self {
            Self::Some(value) if depth > 0 => (Node::Some, [&**value].into()),
            Self::List(items) if depth > 0 => (Node::List(items.len() as u64), items.iter().collect()),
            Self::Record(fields) if depth > 0 => {
                let (names, values) = fields.iter().map(|(name, value)| (&**name, value)).unzip();
                (Node::Record(names), values)
            }
            Self::Map(entries) if depth > 0 => (
                Node::Map(entries.len() as u64),
                entries.iter().flat_map(|(key, value)| [key, value]).collect(),
            ),
            Self::Variant(name, Some(content)) if depth > 0 => (Node::Variant(name), [&**content].into()),
            leaf => return codec::encode(&Node::Leaf(&leaf.to_string()), bytes),
        };
        codec::encode(&node, bytes);
        children.into_iter().for_each(|child| child.put(depth - 1, bytes));
    }

    fn take(depth: usize, bytes: &mut &[u8]) -> Result<Self, String> {
        let node = codec::take(bytes)?;
        let mut child = || Self::take(depth.checked_sub(1).ok_or("a value is nested too deeply")?, bytes);
        Ok(match node {
            Node::Leaf(text) => Self::Number(text.into()),
            Node::Some => Self::Some(Box::new(child()?)),
            Node::List(count) => Self::List((0..count).map(|_| child()).collect::<Result<_, _>>()?),
            Node::Record(names) => {
                let fields = names.into_iter().map(|name| Ok((String::from(name).into(), child()?)));
                Self::Record(fields.collect::<Result<_, String>>()?)
            }
            Node::Map(count) => {
                Self::Map((0..count).map(|_| Ok((child()?, child()?))).collect::<Result<_, String>>()?)
            }
            Node::Variant(name) => Self::Variant(String::from(name).into(), Some(Box::new(child()?))),
        })
    }
}
