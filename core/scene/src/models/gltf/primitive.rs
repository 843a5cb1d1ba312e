//! A primitive's triangles in its mesh's own space, with its morph targets applied.

use alloc::format;
use alloc::vec::Vec;

use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::{Invalid, Valid};
use gltf::json::{self, Index};
use tautline_engine::{Fx, Vec3};

use super::Asset;
use super::accessor::{Accessor, Role};
use super::document::Decimal;
use super::transform::bounded;
use crate::models::model::renumber;
use crate::models::{Parsed, polygon};

pub(super) struct Surface {
    /// The vertices that the triangles use. The others are never read.
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    /// Which element of the primitive's attributes each vertex is.
    pub elements: Vec<u32>,
    /// How many elements each attribute has.
    element_count: u32,
}

impl Surface {
    /// Gives `None` for points and lines, and for whatever else has no triangle.
    pub fn read(asset: &Asset<'_>, primitive: &Primitive, weights: &[Decimal]) -> Parsed<Option<Self>> {
        let mode = match primitive.mode {
            Valid(mode @ (Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan)) => mode,
            Valid(_) => return Ok(None),
            Invalid => return Err("its mode must be from 0 to 6".into()),
        };
        let Some(&positions) = primitive.attributes.get(&Valid(Semantic::Positions)) else { return Ok(None) };
        let positions = Accessor::open(asset, positions, &Role::VECTORS)?.filled("positions")?;
        let mut triangles = assemble(mode, &corners(asset, primitive, positions.count)?)?;
        let elements = renumber(triangles.as_flattened_mut());
        let vertices = elements.iter().map(|&element| vector(&positions, element)).collect::<Parsed<_>>()?;
        let mut surface = Self { vertices, triangles, elements, element_count: positions.count };
        for (index, (target, weight)) in primitive.targets.iter().flatten().zip(weights).enumerate() {
            let morphed = weight.value().and_then(|weight| surface.morph(asset, target.positions, weight));
            morphed.map_err(|problem| format!("morph target {index}: {problem}"))?;
        }
        Ok((!surface.triangles.is_empty()).then_some(surface))
    }

    /// Opens another attribute of its vertices.
    pub fn attribute<'a>(
        &self,
        asset: &'a Asset<'_>,
        index: Index<json::Accessor>,
        role: &Role,
    ) -> Parsed<Accessor<'a>> {
        asset.spend(self.elements.len())?;
        let accessor = Accessor::open(asset, index, role)?;
        if accessor.count < self.element_count {
            return Err(format!(
                "accessor {index} has {} elements for {} vertices",
                accessor.count, self.element_count
            ));
        }
        Ok(accessor)
    }

    fn morph(&mut self, asset: &Asset<'_>, target: Option<Index<json::Accessor>>, weight: Fx) -> Parsed {
        asset.spend(1)?;
        let Some(target) = target.filter(|_| weight != Fx::ZERO) else { return Ok(()) };
        let displacements = self.attribute(asset, target, &Role::VECTORS)?;
        for (vertex, &element) in self.vertices.iter_mut().zip(&self.elements) {
            *vertex = bounded(*vertex + bounded(vector(&displacements, element)? * weight)?)?;
        }
        Ok(())
    }
}

fn vector(accessor: &Accessor<'_>, element: u32) -> Parsed<Vec3> {
    accessor.reals(element).map(Vec3::from).map_err(|problem| format!("vertex {element}: {problem}"))
}

fn corners(asset: &Asset<'_>, primitive: &Primitive, vertices: u32) -> Parsed<Vec<u32>> {
    let Some(indices) = primitive.indices else {
        return asset.spend(vertices as usize).map(|()| (0..vertices).collect());
    };
    let indices = Accessor::open(asset, indices, &Role::INDICES)?.filled("indices")?;
    asset.spend(indices.count as usize)?;
    let corner = |place| match indices.integers(place) {
        [corner] if corner < vertices => Ok(corner),
        [corner] => Err(format!("it uses vertex {corner}, but there are only {vertices}")),
    };
    (0..indices.count).map(corner).collect()
}

/// Corners stay in the order stored, since a mesh collides alike on both sides.
fn assemble(mode: Mode, corners: &[u32]) -> Parsed<Vec<[u32; 3]>> {
    let mut triangles: Vec<_> = match (mode, corners.as_chunks()) {
        (Mode::TriangleStrip, _) => corners.windows(3).map(|run| [run[0], run[1], run[2]]).collect(),
        (Mode::TriangleFan, _) => polygon::fan(corners).collect(),
        (_, (whole, [])) => whole.to_vec(),
        _ => return Err(format!("its {} corners are not whole triangles", corners.len())),
    };
    // Strips are joined by triangles that repeat a corner, which must not count towards the limit.
    triangles.retain(|&[a, b, c]| a != b && b != c && c != a);
    Ok(triangles)
}
