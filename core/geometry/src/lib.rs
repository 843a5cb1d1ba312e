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
mod contact;
mod convex;
mod distance;
mod exact;
mod mass;
mod polytope;
mod probe;
mod query;
mod shape;
mod shared;
mod submerged;
#[cfg(test)]
mod tests;

pub use aabb::{Aabb, Sweep};
pub use bvh::Bvh;
pub use contact::{Manifold, ManifoldPoint, collide};
pub use mass::MassShape;
pub use probe::{Meeting, Piece, Surface, nearest_along, nearest_between};
pub use query::{Closest, cast_ray, cast_shape, closest, project_point};
pub use shape::Shape;
pub use shared::{Geometry, GeometryStore, GeometryView, simplified_hull};

/// Buffers that collision and queries reuse. What they hold between calls decides nothing.
#[derive(Clone, Debug, Default)]
pub struct Workspace {
    expansion: distance::Expansion,
    clipper: contact::Clipper,
    patches: contact::Patches,
    nearby: alloc::vec::Vec<u32>,
}
