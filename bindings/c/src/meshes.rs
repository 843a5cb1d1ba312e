//! Triangles for a renderer.

use tautline::draw::{ActorDrawing, Mesh, RopeDrawing};
use tautline::{ActorId, BodyId, RopeId, Shape, World};
use tautline_base::digest::Digest;

use crate::ids::{Kinded, existing, wrong_kind};
use crate::pointers::{Buffer, write};
use crate::status::Outcome;
use crate::world::{editing, reading};
use crate::{TlId, TlStatus, TlWorld};

/// Of a round body.
const SIDES: u32 = 24;

/// A corner of a mesh's triangles.
#[repr(C)]
pub struct TlVertex {
    pub position: [f32; 3],
    pub normal: [f32; 3],
    pub uv: [f32; 2],
}

/// Buffers that all of a world's objects share.
#[derive(Default)]
pub(crate) struct Drawings {
    rope: RopeDrawing,
    actor: ActorDrawing,
    solid: Mesh,
}

impl Drawings {
    fn mesh(&mut self, world: &World, id: TlId) -> Outcome<&Mesh> {
        if RopeId::unpack(id).is_some() {
            self.rope.update(existing(id, |id| world.rope(id))?);
            return Ok(self.rope.mesh());
        }
        if ActorId::unpack(id).is_some() {
            self.actor.update(existing(id, |id| world.actor(id))?);
            return Ok(self.actor.mesh());
        }
        if BodyId::unpack(id).is_none() {
            return Err(wrong_kind(id, "body, rope or actor"));
        }
        let shape = existing(id, |id| world.body(id))?.props().shape.as_ref();
        self.solid = shape.map(|shape| Mesh::of_shape(shape, SIDES)).transpose()?.unwrap_or_default();
        Ok(&self.solid)
    }
}

/// A body's shape in its own space, or a rope or an actor where it is in the world. Each three indices
/// make a triangle, anticlockwise from outside. If either buffer is too short, both counts are written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_mesh(
    world: *mut TlWorld,
    id: TlId,
    vertices: *mut TlVertex,
    vertex_capacity: u32,
    vertex_count: *mut u32,
    indices: *mut u32,
    index_capacity: u32,
    index_count: *mut u32,
) -> TlStatus {
    let vertices = Buffer { items: vertices, capacity: vertex_capacity, count: vertex_count };
    let indices = Buffer { items: indices, capacity: index_capacity, count: index_count };
    unsafe {
        editing(world, |host| {
            let Mesh { positions, normals, uvs, triangles, .. } = host.drawings.mesh(&host.world, id)?;
            let corners = triangles.as_flattened();
            vertices.expect(positions.len()).and(indices.expect(corners.len()))?;
            let vertex = |at: usize| TlVertex { position: positions[at], normal: normals[at], uv: uvs[at] };
            vertices.fill(positions.len(), (0..positions.len()).map(vertex))?;
            indices.fill(corners.len(), corners.iter().copied())
        })
    }
}

/// A number that is equal for equal shapes, and 0 for a body with none. Keep meshes by it, since a shape can
/// be set, and after a rollback an id can be another body's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_shape_key(world: *const TlWorld, body: TlId, key: *mut u64) -> TlStatus {
    let key_of = |shape: &Shape| {
        let mut digest = Digest::default();
        digest.add(shape);
        digest.finish() as u64
    };
    unsafe {
        reading(world, |world| {
            write(key, "key", existing(body, |id| world.body(id))?.props().shape.as_ref().map_or(0, key_of))
        })
    }
}
