//! Gaps to a capsule's axis or a triangle's edge, without the general search.
//!
//! Their normals are sharp enough for a contact, but not for a query. Each is `None` if it does not
//! apply, and then [`gap`](super::gap) has the answer.

use tautline_base::{Fx, Vec3, Wide};

use super::segment_box::box_to_segment;
use super::segment_cylinder::cylinder_to_segment;
use super::{Gap, Segment, between_segments, from_to, is_sharp};
use crate::convex::{Convex, Core};
use tautline_base::math::unsaturated::{LeanMatrix, LeanVector};

/// The gap from a ball, a capsule, a box or a cylinder to a segment. Beyond `limit` it may be a rough one.
#[inline]
fn gap_to_segment(piece: &Convex, segment: &Segment, limit: Fx) -> Option<Gap> {
    let frame = &piece.frame;
    let local = || Segment {
        center: frame.rotation.lean_transpose_mul(segment.center - frame.origin),
        axis: frame.rotation.lean_transpose_mul(segment.axis),
        ..*segment
    };
    let placed = |gap: Gap| Gap {
        normal: frame.rotation.lean_mul(gap.normal),
        point: frame.to_world(gap.point),
        ..gap
    };
    let (cores, length) = match piece.core {
        Core::Point => (from_to(frame.origin, segment.nearest(frame.origin), || Vec3::Y), Fx::ZERO),
        Core::Segment { half_height } => {
            (between_segments(&Segment::along_axis(piece, half_height), segment), half_height)
        }
        Core::Box { half_extents } => return box_to_segment(half_extents, &local()).map(placed),
        Core::Cylinder { radius, half_height } => {
            return cylinder_to_segment(radius, half_height, &local(), limit).map(placed);
        }
        Core::Hull(_) | Core::Triangle { .. } => return None,
    };
    is_sharp(cores.distance, length + segment.half_length).then(|| Gap {
        distance: cores.distance - piece.radius,
        point: cores.point + cores.normal.lean_mul(piece.radius),
        ..cores
    })
}

/// The gap between a box and a capsule, either way round.
#[inline]
pub(crate) fn gap_of_box_and_capsule(a: &Convex, b: &Convex) -> Option<Gap> {
    let from_box = |cuboid: &Convex, capsule: &Convex, half_height| {
        let gap = gap_to_segment(cuboid, &Segment::along_axis(capsule, half_height), Fx::MAX)?;
        Some(Gap { distance: gap.distance - capsule.radius, ..gap })
    };
    match (&a.core, &b.core) {
        (Core::Box { .. }, &Core::Segment { half_height }) => from_box(a, b, half_height),
        (&Core::Segment { half_height }, Core::Box { .. }) => from_box(b, a, half_height).map(Gap::reversed),
        _ => None,
    }
}

/// The gap from a piece to a triangle, if it is at the edge from `from` to `to`, whose unit direction
/// is `axis`. It is so if the third corner is no nearer along the normal of the edge's own gap.
pub(crate) fn gap_at_edge(piece: &Convex, [from, to, tip]: [Vec3; 3], axis: Vec3, limit: Fx) -> Option<Gap> {
    let half = (to - from).map(Fx::half);
    let edge = Segment { center: from + half, axis, half_length: half.lean_dot(axis) };
    let gap = gap_to_segment(piece, &edge, limit)?;
    (gap.normal.wide_dot(tip - gap.far_point()) >= Wide::ZERO).then_some(gap)
}
