//! The tree of nodes: where each is, and which the default scene shows.

use alloc::vec::Vec;
use alloc::{format, vec};

use tautline_base::limits::MAX_TRIANGLES;

use super::document::Document;
use super::transform::Transform;
use crate::models::Parsed;

/// Enough for a node for each triangle.
const MAX_NODES: usize = MAX_TRIANGLES as usize;

pub(super) struct Hierarchy {
    /// Each node's global transform. A fault in one matters only if a mesh depends on it.
    transforms: Vec<Option<Parsed<Transform>>>,
    /// The visible nodes of the default scene, depth first.
    pub shown: Vec<usize>,
}

impl Hierarchy {
    pub fn new(document: &Document<'_>) -> Parsed<Self> {
        if document.nodes.len() > MAX_NODES {
            return Err(format!("it has more than {MAX_NODES} nodes"));
        }
        let mut hierarchy = Self { transforms: vec![None; document.nodes.len()], shown: Vec::new() };
        hierarchy.shown = hierarchy.walk(document, &document.scenes.get(document.scene)?.nodes)?;
        if document.skins.len() > 0 {
            // Some exporters leave a skeleton out of the scene. A fault there is told if a joint needs it.
            for root in roots(document) {
                _ = hierarchy.walk(document, &[root]);
            }
        }
        Ok(hierarchy)
    }

    pub fn transform(&self, node: usize) -> Parsed<Transform> {
        let known = self.transforms.get(node).cloned().flatten();
        known.ok_or_else(|| format!("node {node} is missing, or is in no tree"))?
    }

    /// Places some trees, and gives their visible nodes. No node is visited twice, however they are linked.
    fn walk(&mut self, document: &Document<'_>, roots: &[usize]) -> Parsed<Vec<usize>> {
        let mut pending: Vec<_> = roots.iter().rev().map(|&root| (root, None, true)).collect();
        let mut shown = Vec::new();
        while let Some((index, parent, parent_is_shown)) = pending.pop() {
            let node = document.nodes.get(index)?;
            if self.transforms[index].is_some() {
                return Err(format!("node {index} has two parents, or is its own ancestor"));
            }
            let outer = parent.map_or(Ok(Transform::IDENTITY), |parent| self.transform(parent));
            self.transforms[index] = Some(outer.and_then(|outer| {
                let global = Transform::of_node(node).and_then(|local| outer.compose(&local));
                global.map_err(|problem| format!("the transform of node {index}: {problem}"))
            }));
            let is_shown = parent_is_shown && !node.is_hidden();
            shown.extend(is_shown.then_some(index));
            pending.extend(node.children.iter().rev().map(|&child| (child, Some(index), is_shown)));
        }
        Ok(shown)
    }
}

/// The nodes that have no parent.
fn roots(document: &Document<'_>) -> impl Iterator<Item = usize> + use<> {
    let mut is_root = vec![true; document.nodes.len()];
    for node in (0..is_root.len()).filter_map(|index| document.nodes.get(index).ok()) {
        for &child in node.children.iter().filter(|&&child| child < document.nodes.len()) {
            is_root[child] = false;
        }
    }
    (0..is_root.len()).filter(move |&index| is_root[index])
}
