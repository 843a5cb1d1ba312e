//! Nearest points.

use tautline_base::{Fx, Pose, Vec3};

use super::{Best, Parts, ground_over};
use crate::convex::Convex;
use crate::distance::{Gap, gap, to_point};
use crate::{Aabb, Shape, Workspace};

/// The point of a shape's surface that is nearest to another point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Projection {
    pub point: Vec3,
    /// The unit direction out of the shape.
    pub normal: Vec3,
    /// Negative inside a solid or under a height field.
    pub distance: Fx,
    pub part: u32,
}

/// The nearest points of two shapes, or the ends of the shortest way out of their overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Closest {
    /// Negative for an overlap. For shapes of several parts it is that of the deepest pair.
    pub distance: Fx,
    pub point_a: Vec3,
    pub point_b: Vec3,
    /// The unit direction from the first shape to the second.
    pub normal: Vec3,
    pub parts: [u32; 2],
}

/// Projects a point onto a shape. Inside a compound it goes to the surface of the part that it is
/// deepest in. An unlinked shape is infinitely far away.
pub fn project_point<'a>(shape: impl Into<Parts<'a>>, pose: &Pose, point: Vec3) -> Projection {
    let shape = shape.into();
    let local = pose.to_local(point);
    let spot = Aabb { min: local, max: local };
    let mut best = Best::within(Fx::MAX);
    best.search(
        shape,
        |bounds| Some(bounds.distance(&spot)),
        |best, part, piece| {
            if let Some(gap) = to_point(piece, local, best.limit + piece.radius) {
                best.offer(gap.distance - piece.radius, [part, 0], gap.normal);
            }
        },
    );
    let ([part, _], mut normal) = best.found.unwrap_or(([0, 0], Vec3::Y));
    let mut distance = best.limit;
    if distance > Fx::ZERO && ground_over(shape, local).is_some() {
        (normal, distance) = (-normal, -distance);
    }
    Projection {
        point: pose.to_world(local - normal * distance),
        normal: pose.rotation * normal,
        distance,
        part,
    }
}

/// The nearest points of two shapes, unless they are farther apart than `max_distance` or neither
/// is a solid.
pub fn closest<'a>(
    a: &Shape,
    pose_a: &Pose,
    b: impl Into<Parts<'a>>,
    pose_b: &Pose,
    max_distance: Fx,
    work: &mut Workspace,
) -> Option<Closest> {
    let swapped = !a.is_solid();
    let (a, b) = (Parts::from(a), b.into());
    let (solid, solid_pose, other, pose) =
        if swapped { (b, pose_b, a, pose_a) } else { (a, pose_a, b, pose_b) };
    let mut best = Best::within(max_distance);
    solid.shape.for_each_part(&pose.relative(solid_pose), |part, piece| {
        if !solid.has(part) {
            return;
        }
        let offer = |best: &mut Best<Gap>, other_part: u32, gap: Gap| match swapped {
            false => best.offer(gap.distance, [part, other_part], gap),
            true => best.offer(gap.distance, [other_part, part], gap.reversed()),
        };
        if let Some((triangle, gap)) = buried(piece, other) {
            return offer(&mut best, triangle, gap);
        }
        let reach = piece.aabb();
        best.search(
            other,
            |bounds| Some(bounds.distance(&reach)),
            |best, other_part, other_piece| {
                if let Some(gap) = gap(piece, other_piece, best.limit, &mut work.expansion) {
                    offer(best, other_part, gap);
                }
            },
        );
    });
    best.found.map(|(parts, gap)| Closest {
        distance: gap.distance,
        point_a: pose.to_world(gap.point),
        point_b: pose.to_world(gap.far_point()),
        normal: pose.rotation * gap.normal,
        parts,
    })
}

/// For a piece whose centre is under a height field, the triangle above and the way up to its plane.
pub(super) fn buried(piece: &Convex, shape: Parts<'_>) -> Option<(u32, Gap)> {
    let (index, up, triangle) = ground_over(shape, piece.center())?;
    let point = piece.support(-up) - up * piece.radius;
    Some((index, Gap { normal: -up, distance: piece.separation_along(&triangle, -up), point }))
}
