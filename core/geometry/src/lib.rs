//! Shapes and what follows from them alone: mass, bounds, distances, contacts and casts.
//!
//! Everything here is a pure function of its arguments. Only differences of positions are
//! multiplied, so a result has the same bits wherever in the world its shapes are.

#![no_std]

extern crate alloc;
#[cfg(test)]
extern crate std;

mod aabb;
mod bounds;
mod bvh;
mod checks;
mod contact;
mod convex;
mod distance;
mod dynamic_tree;
mod exact;
mod hull;
mod line_tree;
mod mass;
mod mesh;
mod moments;
mod parts;
mod polytope;
mod probe;
mod query;
mod shape;
mod side;
mod submerged;
#[cfg(test)]
mod tests;

pub use aabb::{Aabb, Sweep};
pub use bvh::Bvh;
pub use contact::{Manifold, ManifoldPoint, collide};
pub use dynamic_tree::{DynamicTrees, Leaf};
pub use hull::simplify::simplified_hull;
pub use line_tree::{Line, LineTree, Stretch};
pub use mass::MassShape;
pub use parts::PartProps;
pub use probe::{Meeting, Piece, Plane, Surface, nearest_along, nearest_between, nearest_in_triangle};
pub use query::{Closest, Parts, ThickFacet, cast_ray, cast_shape, closest, is_clear, project_point};
pub use shape::Shape;
pub use shape::shared::{Geometry, GeometryStore, GeometryView};

/// Buffers that collision and queries reuse. What they hold between calls decides nothing.
#[derive(Clone, Debug, Default)]
pub struct Workspace {
    expansion: distance::Expansion,
    clipper: contact::Clipper,
    patches: contact::Patches,
    nearby: alloc::vec::Vec<u32>,
}
