//! A short cut for the commonest case, in which one piece is squarely over a flat side of another.

use tautline_base::{Fx, Vec3};

use super::Gap;
use super::gjk::precision;
use crate::convex::{Convex, Core, outwards};
use crate::exact::{first_greatest, signed};

/// The gap between two cores, if it is across the side of one that faces the other's centre. A
/// mesh's triangles have a short cut of their own.
pub(super) fn gap_over_a_face(a: &Convex, b: &Convex) -> Option<Gap> {
    if matches!(b.core, Core::Triangle { .. }) {
        return None;
    }
    let over = |base, other: &Convex| across(base, other, outermost_side(base, other.center())?.normal);
    over(a, b).or_else(|| over(b, a).map(Gap::reversed))
}

/// The gap along a local normal of `base`, if the other core's lowest point proves it to be the
/// true one: that point is over the side, or is no nearer to any other way out.
fn across(base: &Convex, other: &Convex, local_normal: Vec3) -> Option<Gap> {
    let normal = base.frame.rotation * local_normal;
    let lowest = other.support(-normal);
    let offset = lowest - base.support(normal);
    let distance = offset.dot(normal);
    let probe = outermost_side(base, lowest - normal * distance.max(Fx::ZERO))?;
    let proven = probe.height <= distance.min(Fx::ZERO) + precision(base, other, offset.max_norm());
    // A cylinder's round side is flat only along the line under the point.
    let on_the_side = !matches!(base.core, Core::Cylinder { .. }) || probe.normal == local_normal;
    (proven && on_the_side).then(|| Gap { normal, distance, point: lowest - normal * distance })
}

struct Side {
    /// In the piece's own axes.
    normal: Vec3,
    height: Fx,
}

/// The side of a solid core that a point is highest over, or least deep under.
fn outermost_side(piece: &Convex, point: Vec3) -> Option<Side> {
    let local = piece.frame.to_local(point);
    match piece.core {
        Core::Box { half_extents } => {
            let heights = (local.map(Fx::abs) - half_extents).to_array();
            let axis = first_greatest(heights);
            Some(Side { normal: Vec3::AXES[axis].zip(local, signed), height: heights[axis] })
        }
        Core::Cylinder { radius, half_height } => {
            let outward = outwards(local);
            let round = Side { normal: outward, height: outward.dot(local) - radius };
            let cap = Side { normal: Vec3::Y.zip(local, signed), height: local.y.abs() - half_height };
            Some(if round.height > cap.height { round } else { cap })
        }
        Core::Hull(hull) => {
            let (normal, height) = crate::distance::closed_forms::from_inside_hull(hull, local);
            Some(Side { normal, height })
        }
        Core::Point | Core::Segment { .. } | Core::Triangle { .. } => None,
    }
}
