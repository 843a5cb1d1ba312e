//! The signed distance from a cylinder to a segment, in the cylinder's space.
//!
//! A point's signed distance is convex along the segment. Its least is bracketed by two tangents, and
//! the next point tried is where they cross, as in Kelley's cutting-plane method.

use tautline_base::{Fx, Vec3, Wide};

use super::closed_forms::from_cylinder;
use super::{Gap, Segment};
use tautline_base::math::unsaturated::{LeanScalar, LeanVector};

/// The bracket halves with each step, or better.
const MAX_STEPS: u32 = 32;

#[derive(Clone, Copy)]
struct Tangent {
    along: Fx,
    distance: Fx,
    normal: Vec3,
    slope: Fx,
}

/// It is `None` for an overlap that is deeper than its deepest point, as one across the rim is.
pub(super) fn cylinder_to_segment(radius: Fx, half_height: Fx, segment: &Segment) -> Option<Gap> {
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
    for _ in 0..MAX_STEPS {
        let width = high.along - low.along;
        let step = (low.distance - high.distance + high.slope.lean_mul(width)) / (high.slope - low.slope);
        let step = step.min(width).max(Fx::ZERO);
        let (least, next) = (low.distance + low.slope.lean_mul(step), tangent(low.along + step));
        *(if next.slope < Fx::ZERO { &mut low } else { &mut high }) = next;
        if next.distance - least <= precision {
            // Of the blends of the two normals, this one is square to the segment.
            let share = low.slope / (low.slope - high.slope);
            let normal = low.normal.lerp(high.normal, share).normalized()?;
            let sine = (Wide::product(normal.x, normal.x) + Wide::product(normal.z, normal.z)).sqrt().to_fx();
            let distance = normal.lean_dot(center) - sine * radius - normal.y.abs() * half_height;
            return gap(next, normal, distance).filter(|_| next.distance - distance <= precision.times(2));
        }
    }
    None
}
