//! The copies of a node's mesh (`EXT_mesh_gpu_instancing`).

use alloc::format;

use super::Asset;
use super::accessor::{Accessor, Role, checked_count};
use super::document::Node;
use super::transform::Transform;
use crate::models::Parsed;

pub(super) struct Instances<'a> {
    pub count: u32,
    translations: Option<Accessor<'a>>,
    rotations: Option<Accessor<'a>>,
    scales: Option<Accessor<'a>>,
}

impl<'a> Instances<'a> {
    /// Gives `None` for a node that shows its mesh once.
    pub fn read(asset: &'a Asset<'_>, node: &Node) -> Parsed<Option<Self>> {
        let Some(attributes) = node.instancing() else { return Ok(None) };
        let mut count = None;
        for index in attributes.values() {
            let own = asset.document.accessors.get(index.value())?.count.0;
            if *count.get_or_insert(own) != own {
                return Err("the attributes of its instances differ in count".into());
            }
        }
        let open = |name: &str, role| {
            attributes.get(name).map(|&index| Accessor::open(asset, index, role)).transpose()
        };
        Ok(Some(Self {
            translations: open("TRANSLATION", &Role::VECTORS)?,
            rotations: open("ROTATION", &Role::FOURS)?,
            scales: open("SCALE", &Role::VECTORS)?,
            count: checked_count(count.unwrap_or_default())?,
        }))
    }

    /// The global transform of one instance, given its node's.
    pub fn transform(&self, index: u32, node: &Transform) -> Parsed<Transform> {
        let global = || {
            node.compose(&Transform::from_parts(
                self.translations.as_ref().map(|accessor| accessor.reals(index)).transpose()?,
                self.rotations.as_ref().map(|accessor| accessor.reals(index)).transpose()?,
                self.scales.as_ref().map(|accessor| accessor.reals(index)).transpose()?,
            )?)
        };
        global().map_err(|problem| format!("instance {index}: {problem}"))
    }
}
