//! Whether a triangle keeps clear of a shape.

use tautline_base::{Fx, Pose, Vec3};

use crate::contact::PADDING;
use crate::convex::{Convex, Core};
use crate::distance::is_within;
use crate::shape::Layout;
use crate::{Aabb, Shape};

/// Whether no point of a triangle is in a shape, or within `margin` of it. Its corners may be in a line, or the same.
/// A height field counts as its surface alone.
pub fn is_clear(shape: &Shape, pose: &Pose, corners: [Vec3; 3], margin: Fx) -> bool {
    let corners = corners.map(|corner| pose.to_local(corner));
    // The search for a distance does not read a triangle's normal.
    let (triangle, reach) = (Convex::triangle(0, corners, Vec3::Y), Aabb::of_points(corners).grown(margin));
    // The bounds of a long triangle hold far more pieces than it comes near.
    let cost = |bounds: &Aabb| {
        let block = || {
            Convex::new(Core::Box { half_extents: bounds.half_extents() }, Fx::ZERO, &bounds.center().into())
        };
        (bounds.overlaps(&reach) && is_within(&triangle, &block(), margin + PADDING)).then_some(Fx::ZERO)
    };
    let mut has_met = false;
    let mut visit = |piece: Convex| {
        has_met |= is_within(&triangle, &piece, margin);
        if has_met { -Fx::ONE } else { Fx::ZERO }
    };
    match shape.layout() {
        Layout::Convex(core, radius) => _ = visit(Convex::unplaced(core, radius)),
        Layout::Compound(compound) => {
            compound.tree.search(Fx::ZERO, cost, |index| visit(compound.part(index, &Pose::IDENTITY)));
        }
        Layout::Mesh(mesh) => mesh.tree.search(Fx::ZERO, cost, |index| visit(mesh.triangle(index))),
        Layout::Unlinked => {}
    }
    !has_met
}
