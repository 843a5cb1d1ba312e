//! Shapes from Bevy's meshes, and Bevy's meshes from shapes and ropes.

use std::fmt;

use bevy::asset::RenderAssetUsages;
use bevy::camera::visibility::NoFrustumCulling;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;
use tautline::Shape;
use tautline::draw::{self, RopeDrawing, Style};

use crate::components::Maker;
use crate::{ObjectId, Physics, Rope};

/// Why a mesh gives no shape.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MeshError(String);

impl MeshError {
    fn new(cause: impl fmt::Display) -> Self {
        Self(cause.to_string())
    }
}

impl fmt::Display for MeshError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "the mesh gives no shape: {}", self.0)
    }
}

impl std::error::Error for MeshError {}

/// Makes colliders of a [`Mesh`]. Peers get the same shape from the same floats, such as those of one file.
pub trait MeshShapes {
    /// The convex hull of its vertices, which any body can have.
    ///
    /// # Errors
    /// Its vertices are not in the main world, or enclose nothing, or are beyond the limits.
    fn to_hull(&self) -> Result<Shape, MeshError>;

    /// Its triangles, for a fixed or kinematic body.
    ///
    /// # Errors
    /// It is of points or lines, or its vertices are not in the main world, or are beyond the limits.
    fn to_triangle_mesh(&self) -> Result<Shape, MeshError>;
}

impl MeshShapes for Mesh {
    fn to_hull(&self) -> Result<Shape, MeshError> {
        Shape::hull(&vertices(self)?).map_err(MeshError::new)
    }

    fn to_triangle_mesh(&self) -> Result<Shape, MeshError> {
        let vertices = vertices(self)?;
        let indices: Vec<u32> = match self.try_indices_option().map_err(MeshError::new)? {
            Some(indices) => indices.iter().map(|index| index as u32).collect(),
            None => (0..vertices.len() as u32).collect(),
        };
        let triangles: Vec<[u32; 3]> = match self.primitive_topology() {
            PrimitiveTopology::TriangleList => indices.as_chunks().0.to_vec(),
            PrimitiveTopology::TriangleStrip => {
                // Every other one runs the other way round.
                let facing = |(index, at): (usize, &[u32])| [at[index % 2], at[1 - index % 2], at[2]];
                indices.windows(3).enumerate().map(facing).collect()
            }
            other => return Err(MeshError(format!("it is a {other:?}, and has no triangles"))),
        };
        Shape::mesh(&vertices, &triangles).map_err(MeshError::new)
    }
}

fn vertices(mesh: &Mesh) -> Result<Vec<tautline::Vec3>, MeshError> {
    let positions = mesh.try_attribute(Mesh::ATTRIBUTE_POSITION).map_err(MeshError::new)?;
    let positions =
        positions.as_float3().ok_or_else(|| MeshError::new("its positions are not three floats each"))?;
    positions.iter().map(|&position| position.try_into().map_err(MeshError::new)).collect()
}

/// A mesh that draws a shape, with so many sides if it is round.
///
/// # Errors
/// The shape or the number of sides is beyond the limits.
pub fn mesh_of(shape: &Shape, sides: u32) -> Result<Mesh, tautline::Error> {
    Ok(joined(&[draw::Mesh::of_shape(shape, sides)?]))
}

fn joined(parts: &[draw::Mesh]) -> Mesh {
    let (mut positions, mut normals, mut uvs, mut indices) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for part in parts {
        indices.extend(part.triangles.as_flattened().iter().map(|index| index + positions.len() as u32));
        positions.extend_from_slice(&part.positions);
        normals.extend_from_slice(&part.normals);
        uvs.extend_from_slice(&part.uvs);
    }
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, normals)
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, uvs)
        .with_inserted_indices(Indices::U32(indices))
}

/// Gives a [`Rope`]'s entity a [`Mesh3d`] that follows the rope and its pieces. Add a material to see it.
#[derive(Component)]
#[require(Transform, NoFrustumCulling)]
pub struct RopeMesh {
    style: Style,
    drawings: Vec<RopeDrawing>,
    parts: Vec<draw::Mesh>,
}

impl RopeMesh {
    /// A tube or a chain in this style.
    ///
    /// # Errors
    /// A setting is out of range.
    pub fn new(style: Style) -> Result<Self, tautline::Error> {
        Ok(Self { drawings: vec![RopeDrawing::new(style.clone())?], style, parts: Vec::new() })
    }

    fn draw(&mut self, physics: &Physics, objects: &[ObjectId]) -> Mesh {
        let mut count = 0;
        for (index, object) in objects.iter().enumerate() {
            if self.drawings.len() == index {
                self.drawings.push(RopeDrawing::new(self.style.clone()).expect("the style has been checked"));
            }
            let &ObjectId::Rope(id) = object else { continue };
            let Some(rope) = physics.rope(id) else { continue };
            self.drawings[index].update_between(physics.before.rope(id).unwrap_or(rope), rope, physics.share);
            self.parts.resize_with(self.parts.len().max(count + 1), default);
            self.drawings[index].pose_into(&mut self.parts[count]);
            count += 1;
        }
        joined(&self.parts[..count])
    }
}

impl Default for RopeMesh {
    fn default() -> Self {
        Self::new(Style::default()).expect("the default style is within the limits")
    }
}

pub(crate) fn follow_ropes(
    physics: Res<Physics>,
    mut ropes: Query<(Entity, &Rope, &mut RopeMesh, &GlobalTransform, Option<&OwnMesh>)>,
    meshes: Option<ResMut<Assets<Mesh>>>,
    mut commands: Commands,
) {
    // A headless game has no meshes.
    let Some(mut meshes) = meshes else { return };
    for (entity, rope, mut drawn, transform, own) in &mut ropes {
        let made = rope.recipe().stamp.and_then(|stamp| physics.made.get(&stamp));
        let mut mesh = drawn.draw(&physics, made.map_or(&[], |made| &made.objects));
        if *transform != GlobalTransform::IDENTITY {
            mesh.transform_by(Transform::from_matrix(transform.to_matrix().inverse()));
        }
        match own {
            // The renderer cannot take an empty mesh.
            _ if mesh.count_vertices() == 0 => _ = commands.entity(entity).try_remove::<(Mesh3d, OwnMesh)>(),
            Some(OwnMesh(handle)) if meshes.get(handle).is_some_and(|old| *old == mesh) => {}
            Some(OwnMesh(handle)) => _ = meshes.insert(handle, mesh),
            None => {
                let handle = meshes.add(mesh);
                commands.entity(entity).try_insert((Mesh3d(handle.clone()), OwnMesh(handle)));
            }
        }
    }
}

/// The mesh that is this rope's alone, so that none of the game's is written over.
#[derive(Component)]
pub(crate) struct OwnMesh(Handle<Mesh>);
