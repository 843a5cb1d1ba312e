//! The signed distance between two convex pieces.

mod closed_forms;
mod epa;
mod gjk;
mod over_face;
mod segment_box;
mod segment_cylinder;
mod simplex;
mod to_segment;

pub(super) use closed_forms::{Segment, between_segments, from_to, nearest_points, square_to_both};
pub(super) use epa::Expansion;
use tautline_base::{Fx, Vec3};
pub(super) use to_segment::{gap_at_edge, gap_of_box_and_capsule};

use crate::convex::{Convex, Core, Frame};
use tautline_base::math::unsaturated::LeanMatrix;

/// The closest points of two pieces, or the shortest way out of their overlap.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gap {
    /// The unit direction from the first piece to the second.
    pub normal: Vec3,
    /// Negative for an overlap.
    pub distance: Fx,
    /// On the first piece.
    pub point: Vec3,
}

impl Gap {
    /// The point on the second piece.
    #[inline]
    pub fn far_point(&self) -> Vec3 {
        self.point + self.normal * self.distance
    }

    /// The gap with the pieces swapped.
    #[inline]
    pub fn reversed(self) -> Self {
        Self { normal: -self.normal, distance: self.distance, point: self.far_point() }
    }
}

/// Whether an offset of this length, from a segment of that half length, is far more than rounding.
#[inline]
fn is_sharp(length: Fx, half_length: Fx) -> bool {
    length > (Fx::ONE + half_length).over(1 << 17)
}

/// The gap between two pieces, unless it is more than `limit`. The limit never changes a gap.
pub(super) fn gap(a: &Convex, b: &Convex, limit: Fx, expansion: &mut Expansion) -> Option<Gap> {
    let radii = a.radius + b.radius;
    let cores = match (&a.core, &b.core) {
        (_, Core::Point) => to_point(a, b.frame.origin, limit + radii)?,
        (Core::Point, _) => to_point(b, a.frame.origin, limit + radii)?.reversed(),
        (&Core::Segment { half_height: half_a }, &Core::Segment { half_height: half_b }) => {
            between_segments(&Segment::along_axis(a, half_a), &Segment::along_axis(b, half_b))
        }
        _ => match over_face::gap_over_a_face(a, b) {
            Some(gap) => gap,
            None => {
                gjk::search(a, b, limit + radii)?.unwrap_or_else(|simplex| expansion.overlap(a, b, simplex))
            }
        },
    };
    let distance = cores.distance - radii;
    (distance <= limit).then(|| Gap { distance, point: cores.point + cores.normal * a.radius, ..cores })
}

/// Whether two pieces overlap, or are no further apart than `limit`.
pub(super) fn is_within(a: &Convex, b: &Convex, limit: Fx) -> bool {
    gjk::search(a, b, limit + a.radius + b.radius).is_some()
}

/// The gap from a piece's core to a point. It may be `None` if it is more than `limit`.
#[inline]
pub(super) fn to_point(piece: &Convex, point: Vec3, limit: Fx) -> Option<Gap> {
    let frame = &piece.frame;
    match piece.core {
        Core::Point => closed_forms::between_points(frame.origin, point, limit, || Vec3::Y),
        Core::Segment { half_height } => {
            let nearest = Segment::along_axis(piece, half_height).nearest(point);
            closed_forms::between_points(nearest, point, limit, || frame.rotation.columns[0])
        }
        Core::Box { half_extents } => {
            Some(in_frame(frame, point, |local| closed_forms::from_box(half_extents, local)))
        }
        Core::Cylinder { radius, half_height } => {
            Some(in_frame(frame, point, |local| closed_forms::from_cylinder(radius, half_height, local)))
        }
        Core::Triangle { corners, normal, .. } => {
            let (normal, distance) = closed_forms::from_triangle(corners, normal, point - frame.origin);
            Some(Gap { normal, distance, point: point - normal * distance })
        }
        Core::Hull(hull) => {
            Some(gjk::search(piece, &Convex::point(point), limit)?.unwrap_or_else(|_| {
                in_frame(frame, point, |local| closed_forms::from_inside_hull(hull, local))
            }))
        }
    }
}

/// The gap to a point, from the normal and the distance that it has in a frame.
#[inline(always)]
fn in_frame(frame: &Frame, point: Vec3, measure: impl FnOnce(Vec3) -> (Vec3, Fx)) -> Gap {
    let (offset, is_turned) = (point - frame.origin, frame.is_turned());
    let (normal, distance) = measure(if is_turned { frame.rotation.transpose_mul(offset) } else { offset });
    let normal = if is_turned { frame.rotation.lean_mul(normal) } else { normal };
    Gap { normal, distance, point: point - normal * distance }
}
