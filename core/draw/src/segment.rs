//! A game's own mesh, repeated along a rope.

use alloc::format;
use alloc::sync::Arc;

use glam::{DAffine3, DMat3, DVec3, Vec3};
use tautline_base::error::{Checked, Fault, require, within};
use tautline_base::limits::{MAX_DRAWN_SEGMENTS, MAX_SEGMENT_MESH_VERTICES};
use tautline_base::setters;

use super::Mesh;

/// An axis of a mesh's own space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    /// The x axis.
    X,
    /// The y axis.
    Y,
    /// The z axis.
    Z,
}

/// A mesh to repeat along a rope, once for each drawn segment. Each copy is scaled so that one
/// repeat fills its segment. Clones share the mesh.
///
/// `Style::radius_change` scales a copy's width. Without `Style::smooth`, the copies follow the physical
/// segments, even where the rope has contact vertices.
#[derive(Clone, Debug, PartialEq)]
pub struct SegmentMesh {
    pub(crate) mesh: Arc<Mesh>,
    bounds: [DVec3; 2],
    axis: Axis,
    repeat_length: f32,
    pub(crate) repeat_rotation: f32,
    pub(super) bendable: bool,
}

impl SegmentMesh {
    /// Rigid copies that follow each other along their z axes, without a gap or a turn.
    pub fn new(mesh: Mesh) -> Self {
        let points = mesh.positions.iter().map(|&point| Vec3::from(point).as_dvec3());
        let bounds =
            [DVec3::min, DVec3::max].map(|extreme| points.clone().reduce(extreme).unwrap_or_default());
        Self {
            mesh: mesh.into(),
            bounds,
            axis: Axis::Z,
            repeat_length: 1.0,
            repeat_rotation: 0.0,
            bendable: false,
        }
    }

    setters! {
        /// The mesh's axis that lies on the rope.
        axis(Axis) => axis;
        /// The distance from one copy to the next, over the mesh's size along its axis. 1.5 leaves half
        /// a mesh of space after each, and less than 1 overlaps them, as a chain's links do.
        repeat_length(f32) => repeat_length;
        /// How much further each copy is turned about the rope than the last, in radians.
        repeat_rotation(f32) => repeat_rotation;
        /// Blends each vertex between its nearest bones, so that copies bend with the rope.
        ///
        /// If the style has fewer `segments` than the rope, and the rope has `subdivide` off, the copies are
        /// spread over the physical segments and each bends with several bones.
        bendable(bool) => bendable;
    }

    pub(super) fn check(&self) -> Checked {
        let Mesh { positions, normals, uvs, triangles, .. } = &*self.mesh;
        within("repeat_length", self.repeat_length, 0.001..=1_000.0)?;
        require(self.repeat_rotation.is_finite(), "repeat_rotation", "is not finite")?;
        within("positions", positions.len(), 3..=MAX_SEGMENT_MESH_VERTICES as usize)?;
        require(normals.len() == positions.len(), "normals", "does not have one entry for each position")?;
        require(uvs.len() == positions.len(), "uvs", "does not have one entry for each position")?;
        require(positions.as_flattened().iter().all(|part| part.is_finite()), "positions", "is not finite")?;
        if let Some(index) = triangles.as_flattened().iter().find(|&&index| index as usize >= positions.len())
        {
            return Err(Fault::new("triangles", format!("names vertex {index} of {}", positions.len())));
        }
        require(self.size() > 1e-9, "axis", "is one along which the mesh has no size")
    }

    fn size(&self) -> f64 {
        (self.bounds[1] - self.bounds[0])[self.axis as usize]
    }

    /// From the mesh's own space to a space in which it starts at the origin and one repeat is 1 along +z.
    pub(crate) fn to_unit(&self) -> DAffine3 {
        let (x, y, z) = (DVec3::X, DVec3::Y, DVec3::Z);
        let turn = match self.axis {
            Axis::X => DMat3::from_cols(z, x, y),
            Axis::Y => DMat3::from_cols(y, z, x),
            Axis::Z => DMat3::IDENTITY,
        };
        DAffine3::from_scale(DVec3::splat(1.0 / (self.size() * f64::from(self.repeat_length))))
            * DAffine3::from_mat3_translation(turn, -z * self.bounds[0][self.axis as usize])
    }
}

// The indices of the most copies of the largest mesh fit their type.
const _: () = assert!(MAX_DRAWN_SEGMENTS.checked_mul(MAX_SEGMENT_MESH_VERTICES).is_some());
