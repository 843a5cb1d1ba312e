//! The JSON of a glTF, as far as it bears on geometry.
//!
//! The `gltf` crate's types hold the primitives, accessors, views, buffers and skins. Nodes and morph
//! weights have types here, since that crate rounds their decimals to `f32`, and how it rounds depends
//! on the features of `serde_json` in a build. Its `Root` is not used: it refuses a file for a fault in
//! a material or an animation, and its validation can panic.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::cell::OnceCell;

use gltf::json::{self, Index};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use tautline_engine::{Fx, NumberError};

use crate::models::Parsed;

/// What every version of glTF starts with.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object")]
pub(super) struct Header {
    pub asset: Version,
    #[serde(default)]
    pub extensions_required: Vec<String>,
    pub extensions_used: Option<Box<RawValue>>,
}

#[derive(Deserialize)]
pub(super) struct Version {
    pub version: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(super) struct Document<'a> {
    pub scene: usize,
    pub scenes: List<'a, Scene>,
    pub nodes: List<'a, Node>,
    pub meshes: List<'a, Mesh>,
    pub skins: List<'a, json::Skin>,
    pub accessors: List<'a, json::Accessor>,
    pub buffer_views: List<'a, json::buffer::View>,
    pub buffers: List<'a, json::Buffer>,
}

#[derive(Deserialize)]
pub(super) struct Scene {
    #[serde(default)]
    pub nodes: Vec<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Node {
    pub children: Vec<usize>,
    pub mesh: Option<usize>,
    pub skin: Option<usize>,
    pub matrix: Option<Box<[Decimal; 16]>>,
    pub translation: Option<[Decimal; 3]>,
    pub rotation: Option<[Decimal; 4]>,
    pub scale: Option<[Decimal; 3]>,
    pub weights: Option<Vec<Decimal>>,
    pub extensions: Option<NodeExtensions>,
}

impl Node {
    /// The accessor of each attribute of its instances, if it has any.
    pub fn instancing(&self) -> Option<&BTreeMap<String, Index<json::Accessor>>> {
        let attributes = &self.extensions.as_ref()?.instancing.as_ref()?.attributes;
        (!attributes.is_empty()).then_some(attributes)
    }

    pub fn is_hidden(&self) -> bool {
        self.extensions.as_ref().and_then(|extensions| extensions.visibility.as_ref()?.visible) == Some(false)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct NodeExtensions {
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    instancing: Option<Instancing>,
    #[serde(rename = "KHR_node_visibility")]
    visibility: Option<Visibility>,
}

#[derive(Deserialize)]
struct Instancing {
    #[serde(default)]
    attributes: BTreeMap<String, Index<json::Accessor>>,
}

#[derive(Deserialize)]
struct Visibility {
    visible: Option<bool>,
}

#[derive(Deserialize)]
pub(super) struct Mesh {
    pub primitives: Vec<json::mesh::Primitive>,
    pub weights: Option<Vec<Decimal>>,
}

/// A number, straight from its text. One that fixed point cannot hold is an error only if it is used.
#[derive(Clone, Copy)]
pub(super) struct Decimal(Result<Fx, NumberError>);

impl Decimal {
    pub fn value(self) -> Parsed<Fx> {
        self.0.map_err(|error| error.to_string())
    }
}

impl<'de> Deserialize<'de> for Decimal {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(<&RawValue>::deserialize(deserializer)?.get().parse()))
    }
}

/// One of a document's arrays. An entry is parsed when it is first used, so that one which nothing
/// uses takes little memory and cannot refuse the file.
pub(super) struct List<'a, T>(Vec<(&'a RawValue, OnceCell<Box<T>>)>);

impl<T: Noun + DeserializeOwned> List<'_, T> {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn get(&self, index: usize) -> Parsed<&T> {
        let (text, parsed) = self.0.get(index).ok_or_else(|| format!("there is no {} {index}", T::NOUN))?;
        if let Some(entry) = parsed.get() {
            return Ok(entry);
        }
        let entry = serde_json::from_str(text.get())
            .map_err(|error| format!("{} {index} is not valid glTF: {error} of its own text", T::NOUN))?;
        Ok(parsed.get_or_init(|| entry))
    }
}

impl<T> Default for List<'_, T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de: 'a, 'a, T> Deserialize<'de> for List<'a, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let entries = Vec::<&RawValue>::deserialize(deserializer)?;
        Ok(Self(entries.into_iter().map(|text| (text, OnceCell::new())).collect()))
    }
}

/// What an error calls an entry.
pub(super) trait Noun {
    const NOUN: &str;
}

macro_rules! nouns {
    ($($type:ty = $noun:literal),+) => {$(
        impl Noun for $type {
            const NOUN: &str = $noun;
        }
    )+};
}

nouns! {
    Scene = "scene", Node = "node", Mesh = "mesh", json::Skin = "skin", json::Accessor = "accessor",
    json::buffer::View = "buffer view", json::Buffer = "buffer"
}
