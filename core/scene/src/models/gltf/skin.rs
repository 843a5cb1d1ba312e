//! Linear blend skinning, with the joints where their nodes are at rest (glTF 2.0, "Skins").

use alloc::format;
use alloc::vec::Vec;

use gltf::json::mesh::{Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use tautline_engine::{Fx, Vec3, fx};

use super::Asset;
use super::accessor::{Accessor, Role};
use super::hierarchy::Hierarchy;
use super::primitive::Surface;
use super::transform::Transform;
use crate::models::Parsed;

/// How far rounding to `f32` can leave a joint matrix from the bind pose: as a share of each axis,
/// and in metres.
const AXIS_TOLERANCE: Fx = fx!(1e-5);
const TRANSLATION_TOLERANCE: Fx = fx!(1e-4);

pub(super) struct Skin {
    /// Each joint's global transform times its inverse bind matrix.
    joints: Vec<Transform>,
}

impl Skin {
    pub fn read(asset: &Asset<'_>, hierarchy: &Hierarchy, index: usize) -> Parsed<Self> {
        let skin = asset.document.skins.get(index)?;
        asset.spend(skin.joints.len())?;
        let inverses = skin.inverse_bind_matrices.map(|index| Accessor::open(asset, index, &Role::MATRICES));
        let inverses = inverses.map(|opened| opened?.filled("inverse bind matrices")).transpose()?;
        if inverses.as_ref().is_some_and(|inverses| (inverses.count as usize) < skin.joints.len()) {
            return Err(format!("skin {index} has fewer inverse bind matrices than joints"));
        }
        let matrix = |node: usize, joint: u32| {
            let inverse = inverses.as_ref().map(|inverses| inverses.reals(joint)).transpose()?;
            hierarchy.transform(node)?.compose(&inverse.map_or(Transform::IDENTITY, Transform::from_matrix))
        };
        let joints = skin.joints.iter().zip(0..).map(|(node, joint)| {
            matrix(node.value(), joint).map_err(|problem| format!("skin {index}: joint {joint}: {problem}"))
        });
        Ok(Self { joints: joints.collect::<Parsed<_>>()? })
    }

    /// Whether every joint does what one transform does, but for rounding. That transform is then the
    /// better one to use: it keeps flat faces flat.
    pub fn is_rigid_with(&self, transform: &Transform) -> bool {
        self.joints.iter().all(|joint| {
            let mut axes = joint.linear.columns.into_iter().zip(transform.linear.columns);
            axes.all(|(a, b)| (a - b).max_norm() <= b.max_norm() * AXIS_TOLERANCE)
                && (joint.translation - transform.translation).max_norm() <= TRANSLATION_TOLERANCE
        })
    }

    /// Moves a surface into the scene's space. Tells whether its primitive has joints to move it by.
    pub fn deform(&self, asset: &Asset<'_>, primitive: &Primitive, surface: &mut Surface) -> Parsed<bool> {
        let attribute = |semantic| primitive.attributes.get(&Valid(semantic)).copied();
        let mut sets = Vec::new();
        for (set, joints) in (0..).map_while(|set| Some((set, attribute(Semantic::Joints(set))?))) {
            let weights = attribute(Semantic::Weights(set));
            let weights = weights.ok_or_else(|| format!("it has JOINTS_{set} but no WEIGHTS_{set}"))?;
            sets.push([
                surface.attribute(asset, joints, &Role::JOINTS)?,
                surface.attribute(asset, weights, &Role::FOURS)?,
            ]);
        }
        if sets.is_empty() {
            return Ok(false);
        }
        for (vertex, &element) in surface.vertices.iter_mut().zip(&surface.elements) {
            let blended = influences(&sets, element).and_then(|influences| self.blend(*vertex, &influences));
            *vertex = blended.map_err(|problem| format!("vertex {element}: {problem}"))?;
        }
        Ok(true)
    }

    /// The weighted mean of where the joints put a vertex. It is taken about the first of those places,
    /// so that its rounding does not grow with the distance from the origin.
    fn blend(&self, vertex: Vec3, influences: &[(u32, Fx)]) -> Parsed<Vec3> {
        let moved_by = |joint: u32| {
            self.joints
                .get(joint as usize)
                .ok_or_else(|| format!("its skin has no joint {joint}"))?
                .apply(vertex)
        };
        let total = influences.iter().fold(Fx::ZERO, |total, &(_, weight)| total + weight);
        let first = moved_by(influences[0].0)?;
        influences[1..].iter().try_fold(first, |mean, &(joint, weight)| {
            Ok(mean + (moved_by(joint)? - first) * (weight / total))
        })
    }
}

/// The joints that move a vertex, with their weights. There is at least one.
fn influences(sets: &[[Accessor<'_>; 2]], element: u32) -> Parsed<Vec<(u32, Fx)>> {
    let mut influences = Vec::new();
    for [joints, weights] in sets {
        influences.extend(joints.integers::<4>(element).into_iter().zip(weights.reals::<4>(element)?));
    }
    if influences.iter().any(|&(_, weight)| weight < Fx::ZERO) {
        return Err("a joint's weight is negative".into());
    }
    let (first, _) = influences[0];
    influences.retain(|&(_, weight)| weight != Fx::ZERO);
    // Viewers give a vertex with no weight to its first joint.
    if influences.is_empty() {
        influences.push((first, Fx::ONE));
    }
    Ok(influences)
}
