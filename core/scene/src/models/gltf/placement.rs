//! Puts a node's mesh where a viewer shows it: by the node, by its instances or by its skin.

use alloc::format;

use gltf::json::mesh::Primitive;

use super::Asset;
use super::document::Decimal;
use super::hierarchy::Hierarchy;
use super::instances::Instances;
use super::primitive::Surface;
use super::skin::Skin;
use super::transform::Transform;
use crate::models::Parsed;
use crate::models::model::Model;

pub(super) fn add_node(model: &mut Model, asset: &Asset<'_>, hierarchy: &Hierarchy, index: usize) -> Parsed {
    let node = asset.document.nodes.get(index)?;
    let Some(mesh_index) = node.mesh else { return Ok(()) };
    let mesh = asset.document.meshes.get(mesh_index)?;
    asset.spend(mesh.primitives.len())?;

    let instances = Instances::read(asset, node)?;
    if instances.is_some() && node.skin.is_some() {
        return Err("it has both a skin and instances, which viewers do not agree on".into());
    }
    let transform = hierarchy.transform(index);
    let skin = node.skin.map(|skin| Skin::read(asset, hierarchy, skin)).transpose()?;
    let placement = Placement {
        weights: node.weights.as_deref().or(mesh.weights.as_deref()).unwrap_or_default(),
        skin: skin.filter(|skin| !transform.as_ref().is_ok_and(|transform| skin.is_rigid_with(transform))),
        instances,
        transform,
    };
    let added = mesh.primitives.iter().try_for_each(|primitive| placement.add(model, asset, primitive));
    added.map_err(|problem| format!("mesh {mesh_index}: {problem}"))
}

struct Placement<'a> {
    /// Of the morph targets.
    weights: &'a [Decimal],
    skin: Option<Skin>,
    instances: Option<Instances<'a>>,
    /// The node's own, which a skin overrides.
    transform: Parsed<Transform>,
}

impl Placement<'_> {
    fn add(&self, model: &mut Model, asset: &Asset<'_>, primitive: &Primitive) -> Parsed {
        let Some(mut surface) = Surface::read(asset, primitive, self.weights)? else { return Ok(()) };
        let copies = self.instances.as_ref().map_or(1, |instances| instances.count as usize);
        model.check_room(
            surface.vertices.len().saturating_mul(copies),
            surface.triangles.len().saturating_mul(copies),
        )?;
        if let Some(skin) = &self.skin
            && skin.deform(asset, primitive, &mut surface)?
        {
            return append(model, &surface, &Transform::IDENTITY);
        }
        let transform = self.transform.clone()?;
        let Some(instances) = &self.instances else { return append(model, &surface, &transform) };
        (0..instances.count)
            .try_for_each(|index| append(model, &surface, &instances.transform(index, &transform)?))
    }
}

fn append(model: &mut Model, surface: &Surface, transform: &Transform) -> Parsed {
    let first = model.vertices.len() as u32;
    model.triangles.extend(surface.triangles.iter().map(|triangle| triangle.map(|corner| first + corner)));
    for &vertex in &surface.vertices {
        model.vertices.push(transform.apply(vertex)?);
    }
    Ok(())
}
