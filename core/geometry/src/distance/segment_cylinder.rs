//! The signed distance from a cylinder to a segment, in the cylinder's space.
//!
//! A point's signed distance is convex along the segment. Its least is bracketed by two tangents, and
//! the next point tried is where they cross, as in Kelley's cutting-plane method. That is quick at a
//! kink. Outside the cylinder the squared distance is smooth, and two steps in three are secants of its slope.

use tautline_base::{Fx, Vec3, Wide};

use super::closed_forms::from_cylinder;
use super::{Gap, Segment};
use tautline_base::math::unsaturated::{LeanScalar, LeanVector};

/// The bracket halves with each of Kelley's steps, or better.
const MAX_STEPS: u32 = 96;

#[derive(Clone, Copy)]
struct Tangent {
    along: Fx,
    distance: Fx,
    normal: Vec3,
    slope: Fx,
}

/// It is `None` for an overlap that is deeper than its deepest point, as one across the rim is. A gap that is more than
/// `limit` may come out too small, but still more than that.
pub(super) fn cylinder_to_segment(radius: Fx, half_height: Fx, segment: &Segment, limit: Fx) -> Option<Gap> {
    let Segment { center, axis, half_length } = *segment;
    let tangent = |along: Fx| {
        let (normal, distance) = from_cylinder(radius, half_height, center + axis.lean_mul(along));
        Tangent { along, distance, normal, slope: normal.lean_dot(axis) }
    };
    let gap = |at: Tangent, normal: Vec3, distance: Fx| {
        Some(Gap { normal, distance, point: center + axis.lean_mul(at.along) - normal.lean_mul(distance) })
    };
    let (mut low, mut high) = (tangent(-half_length), tangent(half_length));
    if low.slope >= Fx::ZERO {
        return gap(low, low.normal, low.distance);
    } else if high.slope <= Fx::ZERO {
        return gap(high, high.normal, high.distance);
    }
    let precision = Fx::from_bits(16) + radius.min(half_height).over(1 << 21) + half_length.over(1 << 28);
    let [mut earlier, mut last] = [low, high];
    for round in 0..MAX_STEPS {
        let width = high.along - low.along;
        let step = (low.distance - high.distance + high.slope.lean_mul(width)) / (high.slope - low.slope);
        let step = step.min(width).max(Fx::ZERO);
        let (least, best) =
            (low.distance + low.slope.lean_mul(step), if low.distance < high.distance { low } else { high });
        if least > limit + precision.times(2) || best.distance - least <= precision {
            // Of the blends of the two normals, this one is square to the segment.
            let share = low.slope / (low.slope - high.slope);
            let normal = low.normal.lerp(high.normal, share).normalized()?;
            let sine = (Wide::product(normal.x, normal.x) + Wide::product(normal.z, normal.z)).sqrt().to_fx();
            let distance = normal.lean_dot(center) - sine * radius - normal.y.abs() * half_height;
            let is_sure = distance > limit || best.distance - distance <= precision.times(2);
            return gap(best, normal, distance).filter(|_| is_sure);
        }
        let secant =
            secant([earlier, last]).filter(|&at| round % 3 != 0 && low.along < at && at < high.along);
        (earlier, last) = (last, tangent(secant.unwrap_or(low.along + step)));
        *(if last.slope < Fx::ZERO { &mut low } else { &mut high }) = last;
    }
    None
}

/// Where the slope of the squared distance would be zero, if that were linear through two points outside the cylinder.
fn secant([a, b]: [Tangent; 2]) -> Option<Fx> {
    let [from, to] = [a, b].map(|at| Wide::product(at.distance, at.slope));
    (a.distance.min(b.distance) > Fx::ZERO && from != to)
        .then(|| b.along + (a.along - b.along) * (to / (to - from)).to_fx())
}
