//! Questions about one shape, or one pair. They are asked and answered in world space, and worked
//! out in the space of the shape that may be a mesh. Of equal answers the lowest part's wins.

pub(super) mod cast;
mod clearance;
mod facet;
pub(super) mod nearest;
pub(super) mod ray;

pub use cast::cast_shape;
pub use clearance::is_clear;
pub use facet::ThickFacet;
pub use nearest::{Closest, closest, project_point};
pub use ray::cast_ray;
use tautline_base::{Fx, Pose, Vec3};

use crate::contact::PADDING;
use crate::convex::Convex;
use crate::shape::Layout;
use crate::{Aabb, Shape};

/// A shape, and which of its parts or triangles a query can find. A `&Shape` converts into all of them.
#[derive(Clone, Copy)]
pub struct Parts<'a> {
    pub shape: &'a Shape,
    pub admits: Option<&'a dyn Fn(u32) -> bool>,
}

impl<'a> From<&'a Shape> for Parts<'a> {
    fn from(shape: &'a Shape) -> Self {
        Self { shape, admits: None }
    }
}

impl Parts<'_> {
    fn has(&self, part: u32) -> bool {
        self.admits.is_none_or(|admits| admits(part))
    }
}

/// The nearest answer so far.
struct Best<T> {
    /// No answer farther than this is of use.
    limit: Fx,
    found: Option<([u32; 2], T)>,
}

impl<T> Best<T> {
    fn within(limit: Fx) -> Self {
        Self { limit, found: None }
    }

    fn offer(&mut self, distance: Fx, parts: [u32; 2], answer: T) {
        let wins_tie = || self.found.as_ref().is_none_or(|(held, _)| parts < *held);
        if distance < self.limit || (distance == self.limit && wins_tie()) {
            *self = Self { limit: distance, found: Some((parts, answer)) };
        }
    }

    /// Visits the pieces of a shape, in its own space, that may hold a better answer. `bound` gives
    /// the least distance of an answer in a box, or zero if it can be negative.
    fn search(
        &mut self,
        parts: Parts<'_>,
        bound: impl Fn(&Aabb) -> Option<Fx>,
        mut visit: impl FnMut(&mut Self, u32, &Convex),
    ) {
        let first_limit = self.limit.max(Fx::ZERO);
        let bound = |bounds: &Aabb| bound(&bounds.grown(PADDING));
        let mut visit = |index: u32, piece: Convex| {
            if parts.has(index) {
                visit(self, index, &piece);
            }
            self.limit.max(Fx::ZERO)
        };
        match parts.shape.layout() {
            Layout::Convex(core, radius) => _ = visit(0, Convex::new(core, radius, &Pose::IDENTITY)),
            Layout::Compound(compound) => {
                compound
                    .tree
                    .search(first_limit, bound, |index| visit(index, compound.part(index, &Pose::IDENTITY)));
            }
            Layout::Mesh(mesh) => {
                mesh.tree.search(first_limit, bound, |index| visit(index, mesh.triangle(index)))
            }
            Layout::Unlinked => {}
        }
    }
}

/// The triangle above a local point that is inside a height field's ground, with its normal.
fn ground_over(parts: Parts<'_>, point: Vec3) -> Option<(u32, Vec3, Convex<'static>)> {
    let Layout::Mesh(mesh) = parts.shape.layout() else { return None };
    mesh.triangle_over(point)
        .filter(|&index| parts.has(index))
        .map(|index| (index, mesh.normals[index as usize], mesh.triangle(index)))
}
