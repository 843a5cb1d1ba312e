//! The signed distance from a box to a segment, in the box's space.
//!
//! The squared distance along the segment is convex and piecewise quadratic, so its least is found
//! piece by piece (Schneider and Eberly, Geometric Tools for Computer Graphics). An overlap is
//! measured along the six axes that can separate them (Ericson, Real-Time Collision Detection).

use tautline_base::{Fx, Vec3, Wide};

use super::{Gap, Segment, between_segments, is_sharp};
use crate::exact::{first_greatest, signed, towards};
use tautline_base::math::unsaturated::LeanVector;

/// It is `None` where rounding would decide the normal.
pub(super) fn box_to_segment(half: Vec3, segment: &Segment) -> Option<Gap> {
    let along = nearest_along(half, segment);
    let point = segment.center + segment.axis.lean_mul(along);
    let outside = beyond(half, point);
    if !is_sharp(outside.max_norm(), segment.half_length) {
        return overlap(half, segment);
    }
    let is_level = outside.to_array().map(|part| part == Fx::ZERO);
    let normal = match is_level {
        [false, true, true] | [true, false, true] | [true, true, false] => {
            outside.map(|part| Fx::from_int(part.to_bits().signum() as i32))
        }
        _ => outside.normalized()?,
    };
    Some(Gap { normal, distance: normal.lean_dot(outside), point: point - outside })
}

/// The offset to a point from the nearest one of the box.
#[inline(always)]
fn beyond(half: Vec3, point: Vec3) -> Vec3 {
    point.zip(half, |part, half| part - part.min(half).max(-half))
}

/// How far from its centre the segment is nearest to the box.
fn nearest_along(half: Vec3, &Segment { center, axis, half_length }: &Segment) -> Fx {
    // Half the derivative of the squared distance, which is linear between the planes of the faces.
    let slope = |along: Fx| axis.wide_dot(beyond(half, center + axis.lean_mul(along)));
    let (mut low, mut high) = ((-half_length, slope(-half_length)), (half_length, slope(half_length)));
    if low.1 >= Wide::ZERO {
        return low.0;
    } else if high.1 <= Wide::ZERO {
        return high.0;
    }
    for (half, center, axis) in
        [(half.x, center.x, axis.x), (half.y, center.y, axis.y), (half.z, center.z, axis.z)]
    {
        for to_plane in [half - center, -half - center] {
            let is_before = |along: Fx| Wide::product(axis, along) < to_plane.into();
            if is_before(low.0) != is_before(high.0) {
                let along = to_plane / axis;
                let found = (along, slope(along));
                *(if found.1 < Wide::ZERO { &mut low } else { &mut high }) = found;
            }
        }
    }
    low.0 + (high.0 - low.0) * (low.1 / (low.1 - high.1)).to_fx()
}

/// The shortest way out, if the two overlap or just touch.
fn overlap(half: Vec3, segment: &Segment) -> Option<Gap> {
    let Segment { center, axis, half_length } = *segment;
    let gaps = (center.lean_abs() - axis.lean_abs().lean_mul(half_length) - half).to_array();
    let side = first_greatest(gaps);
    let (mut distance, mut normal, mut crossed) = (gaps[side], Vec3::AXES[side].zip(center, signed), None);
    for (edge, edge_axis) in Vec3::AXES.into_iter().enumerate() {
        let Some(across) = edge_axis.lean_cross(axis).normalized() else { continue };
        let gap = across.lean_dot(center).abs() - across.lean_abs().lean_dot(half);
        if gap > distance {
            (distance, normal, crossed) = (gap, towards(across, center), Some(edge));
        }
    }
    let on_segment = match crossed {
        None => center - axis * signed(half_length, axis.lean_dot(normal)),
        Some(edge) => {
            let mut middle = half.zip(normal, signed).to_array();
            let half_length = core::mem::take(&mut middle[edge]).abs();
            between_segments(segment, &Segment { center: middle.into(), axis: Vec3::AXES[edge], half_length })
                .point
        }
    };
    // Parallel features tie, and then the point may be off the box.
    let point = on_segment - normal * distance;
    (!is_sharp(beyond(half, point).max_norm(), half_length)).then_some(Gap { normal, distance, point })
}
