//! Meshes, bones and matrices for a renderer. They are floats, derived from the state, and nothing
//! here can change a world.
//!
//! ```
//! use tautline::draw::{RopeDrawing, Style};
//! use tautline::{RopeDef, World, vec3};
//!
//! let mut world = World::default();
//! let rope = world.create_rope(RopeDef::through([vec3!(0, 0, 0), vec3!(5, 0, 0)]))?;
//! let mut drawing = RopeDrawing::new(Style::default().smooth(true).segments(40).sides(6))?;
//!
//! // Keep the rope as it was before each step, and draw any moment between the two ticks.
//! let before = world[rope].clone();
//! world.step();
//! drawing.update_between(&before, &world[rope], 0.25);
//!
//! let mesh = drawing.mesh();
//! let (vertex_buffer, index_buffer) = (mesh.positions.as_flattened(), mesh.triangles.as_flattened());
//! assert_eq!((vertex_buffer.len(), index_buffer.len()), (3 * mesh.uvs.len(), 3 * (2 * 40 * 6 + 2 * 6)));
//! # Ok::<(), tautline::Error>(())
//! ```
//!
//! docs/drawing.md lists what each style gives.

pub use tautline_draw::{
    ActorDrawing, Axis, Bone, DebugKind, DebugLine, Matrix, Mesh, RopeDrawing, SegmentMesh, Style,
    debug_lines, matrix_between,
};
