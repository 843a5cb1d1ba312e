//! Moving a shape along a line until it touches another.

use tautline_base::{Fx, Pose, Vec3, fx};

use super::nearest::buried;
use super::{Best, Parts};
use crate::convex::{Convex, Core};
use crate::distance::{Expansion, Gap, gap};
use crate::exact::towards;
use crate::{Shape, Sweep, Workspace};

/// A cast ends when the shapes are this near.
const TOUCHING: Fx = fx!(1e-6);
/// A path that closes a gap by less than this for each metre runs alongside.
const ALONGSIDE: Fx = fx!(1e-8);
/// The worst case is a path that just grazes, whose gap still falls to a quarter with each step.
const MAX_STEPS: u32 = 40;

/// Where a moving shape first touches another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ShapeHit {
    /// How far it has moved.
    pub distance: Fx,
    /// On the target.
    pub point: Vec3,
    /// The unit direction out of the target.
    pub normal: Vec3,
    /// The target's part.
    pub part: u32,
}

/// Moves a shape along a unit direction, without turning it. Shapes that overlap at the start hit
/// at zero, and those that only touch there hit if they are closing. One of them must be a solid.
pub fn cast_shape<'a>(
    moving: &Shape,
    pose: &Pose,
    direction: Vec3,
    max_distance: Fx,
    target: impl Into<Parts<'a>>,
    target_pose: &Pose,
    work: &mut Workspace,
) -> Option<ShapeHit> {
    // A moving mesh is a still one that the target moves against.
    let swapped = !moving.is_solid();
    let (moving, target) = (Parts::from(moving), target.into());
    let (solid, solid_pose, other, space) =
        if swapped { (target, target_pose, moving, pose) } else { (moving, pose, target, target_pose) };
    let heading = space.rotation.inverse() * if swapped { -direction } else { direction };
    let mut best = Best::within(max_distance);
    solid.shape.for_each_part(&space.relative(solid_pose), |part, piece| {
        if !solid.has(part) {
            return;
        }
        let parts = |other_part: u32| if swapped { [part, other_part] } else { [other_part, part] };
        if let Some((triangle, gap)) = buried(piece, other) {
            return best.offer(Fx::ZERO, parts(triangle), gap);
        }
        let sweep = Sweep::new(piece.aabb(), heading);
        best.search(
            other,
            |bounds| sweep.entry(bounds),
            |best, other_part, obstacle| {
                if let Some((distance, gap)) =
                    advance(*piece, heading, best.limit, obstacle, &mut work.expansion)
                {
                    let normal = face_met(piece, heading, distance, obstacle).unwrap_or(gap.normal);
                    best.offer(distance, parts(other_part), Gap { normal, ..gap });
                }
            },
        );
    });
    let distance = best.limit;
    best.found.map(|([part, _], gap)| {
        let (point, normal) = if swapped {
            (gap.point - heading * distance, gap.normal)
        } else {
            (gap.far_point(), -gap.normal)
        };
        ShapeHit { distance, point: space.to_world(point), normal: space.rotation * normal, part }
    })
}

/// The way into a triangle's face, if a piece ends its travel on that plane. Rounding decides which
/// triangle of a flat floor is met first, and that one may be met at its edge.
fn face_met(piece: &Convex, heading: Vec3, travelled: Fx, obstacle: &Convex) -> Option<Vec3> {
    let Core::Triangle { normal, .. } = obstacle.core else { return None };
    let (inwards, mut piece) = (towards(normal, heading), *piece);
    piece.frame.origin += heading * travelled;
    (inwards.dot(heading) > ALONGSIDE && piece.separation_along(obstacle, inwards) >= -TOUCHING)
        .then_some(inwards)
}

/// Moves a piece up to the plane that separates it from an obstacle, again and again. It never
/// passes the first touch, since the obstacle is wholly behind each plane.
pub(super) fn advance(
    mut piece: Convex,
    heading: Vec3,
    limit: Fx,
    obstacle: &Convex,
    expansion: &mut Expansion,
) -> Option<(Fx, Gap)> {
    let (start, mut travelled) = (piece.frame.origin, Fx::ZERO);
    let mut last = gap(&piece, obstacle, limit + TOUCHING, expansion)?;
    if last.distance < -TOUCHING {
        return Some((travelled, last));
    }
    for _ in 0..MAX_STEPS {
        let closing = last.normal.dot(heading);
        if closing <= ALONGSIDE {
            return None;
        }
        if last.distance <= TOUCHING {
            break;
        }
        // Stopping just short keeps the next gap positive, and so its normal sharp.
        travelled += (last.distance - TOUCHING.half()) / closing;
        if travelled > limit {
            return None;
        }
        piece.frame.origin = start + heading * travelled;
        let next = gap(&piece, obstacle, Fx::MAX, expansion)?;
        if next.distance <= TOUCHING {
            return Some((travelled, next));
        }
        last = next;
    }
    Some((travelled, last))
}
