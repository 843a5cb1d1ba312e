//! The side that a convex piece turns to a direction, and its clipping by planes.

use alloc::vec::Vec;

use tautline_base::{Fx, Vec3, fx};

use super::Tolerance;
use crate::convex::{Convex, Core, Frame, outwards};
use crate::exact::{first_greatest, signed};
use crate::hull::Hull;
use tautline_base::math::unsaturated::{LeanMatrix, LeanVector};

/// The cosine of 45°, where a cylinder's cap takes over from its side.
const DIAGONAL: Fx = fx!(0.70710678118);

/// The corners that stand for a cylinder's rim, as x and z, anticlockwise from above.
const RIM: [[Fx; 2]; 8] = {
    let (less, minus_one) = (Fx::from_bits(-DIAGONAL.to_bits()), fx!(-1));
    [
        [Fx::ONE, Fx::ZERO],
        [DIAGONAL, less],
        [Fx::ZERO, minus_one],
        [less, less],
        [minus_one, Fx::ZERO],
        [less, DIAGONAL],
        [Fx::ZERO, Fx::ONE],
        [DIAGONAL, DIAGONAL],
    ]
};

/// Names an edge of a face of one of the two pieces in contact.
#[derive(Clone, Copy, Debug)]
pub(super) struct EdgeName(u32);

impl EdgeName {
    /// `piece` is 0 or 1, and a face has at most 256 edges.
    #[inline]
    pub fn new(piece: u32, face: u32, edge: u32) -> Self {
        Self(face << 9 | edge << 1 | piece)
    }

    /// The feature where two edges meet. It does not depend on which of them clipped the other.
    #[inline]
    pub fn meeting(self, other: Self) -> u32 {
        (self.0.min(other.0) + 1).wrapping_mul(0x9e37_79b1) ^ self.0.max(other.0)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Corner {
    pub point: Vec3,
    pub feature: u32,
    /// The edge to the next corner.
    pub edge: EdgeName,
}

impl Corner {
    /// Corner `index` of a face with `count` of them.
    #[inline]
    pub fn new(point: Vec3, piece: u32, face: u32, index: u32, count: u32) -> Self {
        let edge = EdgeName::new(piece, face, index);
        Self {
            point,
            feature: edge.meeting(EdgeName::new(piece, face, if index == 0 { count } else { index } - 1)),
            edge,
        }
    }

    /// End `index` of a segment.
    #[inline]
    pub fn end(point: Vec3, piece: u32, face: u32, index: u32) -> Self {
        let edge = EdgeName::new(piece, face, index);
        Self { point, feature: edge.meeting(edge), edge }
    }
}

/// A polygon, a segment or a point of a core.
#[derive(Clone, Debug, Default)]
pub(super) struct Face {
    pub corners: Vec<Corner>,
    /// A polygon's unit normal, pointing out. It is zero for a segment or a point.
    pub normal: Vec3,
    /// Whether a polygon's corners go clockwise from outside.
    pub clockwise: bool,
    /// The feature of a point of contact that is no corner.
    pub interior: u32,
}

impl Face {
    #[inline]
    pub fn is_polygon(&self) -> bool {
        self.corners.len() > 2
    }

    /// Becomes the side of a piece that is turned most to a unit direction. That side holds the
    /// core's farthest point in the direction.
    pub fn choose(&mut self, convex: &Convex, piece: u32, direction: Vec3, tolerance: Tolerance) {
        let frame = &convex.frame;
        let local = || frame.rotation.lean_transpose_mul(direction);
        match convex.core {
            Core::Point => self.set_ends(piece, 0, [frame.origin]),
            Core::Segment { half_height } => {
                let half = frame.axis().lean_mul(half_height);
                self.set_ends(piece, 0, [frame.origin - half, frame.origin + half]);
            }
            Core::Box { half_extents } => {
                let local = local().to_array();
                let axis = first_greatest(local.iter().map(|part| part.abs()));
                let side = BoxSide { axis, negative: local[axis] < Fx::ZERO };
                let corners = side.corners(frame, half_extents);
                self.set_polygon(piece, side.name(), side.normal(frame), side.negative, corners.into_iter());
            }
            Core::Cylinder { radius, half_height } => {
                self.choose_of_cylinder(frame, [radius, half_height], piece, local(), tolerance);
            }
            Core::Hull(hull) => self.choose_of_hull(frame, hull, piece, local()),
            Core::Triangle { index, corners, normal } => {
                let (corners, facing) = (
                    [frame.origin + corners[0], frame.origin + corners[1], frame.origin + corners[2]],
                    normal.lean_dot(direction),
                );
                if facing.abs() >= DIAGONAL {
                    let behind = facing < Fx::ZERO;
                    self.set_polygon(
                        piece,
                        index,
                        if behind { -normal } else { normal },
                        behind,
                        corners.into_iter(),
                    );
                } else {
                    let last = first_greatest(corners.iter().map(|corner| -corner.wide_dot(direction)));
                    self.set_ends(piece, index, [corners[(last + 1) % 3], corners[(last + 2) % 3]]);
                }
            }
        }
    }

    fn choose_of_cylinder(
        &mut self,
        frame: &Frame,
        size: [Fx; 2],
        piece: u32,
        local: Vec3,
        tolerance: Tolerance,
    ) {
        let [radius, half_height] = size;
        let outward = outwards(local);
        let on_rim = |outward: Vec3, y: Fx| frame.to_world(Vec3 { y, ..outward.lean_mul(radius) });
        if local.y.abs() < DIAGONAL {
            return self.set_ends(piece, 2, [on_rim(outward, -half_height), on_rim(outward, half_height)]);
        }
        let mut rim = RIM.map(|[x, z]| Vec3::new(x, Fx::ZERO, z));
        // While the cap is all but level, its lowest point is noise and the fixed corners serve.
        if outward.lean_dot(local) * radius > tolerance.tie {
            rim[first_greatest(rim.iter().map(|corner| corner.wide_dot(outward)))] = outward;
        }
        let below = local.y < Fx::ZERO;
        let corners = rim.into_iter().map(|corner| on_rim(corner, signed(half_height, local.y)));
        self.set_polygon(
            piece,
            below.into(),
            if below { -frame.axis() } else { frame.axis() },
            below,
            corners,
        );
    }

    fn choose_of_hull(&mut self, frame: &Frame, hull: &Hull, piece: u32, local: Vec3) {
        let tip = hull.support(local);
        let ranks = hull
            .faces
            .iter()
            .map(|face| (face.height(tip) >= -hull.flatness.times(2), face.normal.wide_dot(local)));
        let index = first_greatest(ranks);
        let face = &hull.faces[index];
        let corners = face.corners.iter().map(|&corner| frame.to_world(corner));
        self.set_polygon(piece, index as u32, frame.rotation * face.normal, false, corners);
    }

    fn set_ends<const N: usize>(&mut self, piece: u32, face: u32, ends: [Vec3; N]) {
        self.corners.clear();
        for (index, &end) in ends.iter().enumerate() {
            self.corners.push(Corner::end(end, piece, face, index as u32));
        }
        (self.normal, self.interior) = (Vec3::ZERO, if N == 1 { self.corners[0].feature } else { !face });
    }

    #[inline(always)]
    fn set_polygon(
        &mut self,
        piece: u32,
        face: u32,
        normal: Vec3,
        clockwise: bool,
        points: impl ExactSizeIterator<Item = Vec3>,
    ) {
        let count = points.len() as u32;
        self.corners.clear();
        for (index, point) in points.enumerate() {
            self.corners.push(Corner::new(point, piece, face, index as u32, count));
        }
        (self.normal, self.clockwise, self.interior) = (normal, clockwise, !face);
    }
}

/// One of a box's six faces.
#[derive(Clone, Copy)]
pub(super) struct BoxSide {
    pub axis: usize,
    pub negative: bool,
}

impl BoxSide {
    #[inline]
    pub fn name(self) -> u32 {
        2 * self.axis as u32 + u32::from(self.negative)
    }

    #[inline]
    pub fn normal(self, frame: &Frame) -> Vec3 {
        let column = frame.rotation.columns[self.axis];
        if self.negative { -column } else { column }
    }

    /// With u and v the two axes after the face's own, the edges that leave the corners are those
    /// at +v, -u, -v and +u.
    #[inline]
    pub fn corners(self, frame: &Frame, half_extents: Vec3) -> [Vec3; 4] {
        let half = half_extents.to_array();
        let arm = |step: usize| {
            frame.rotation.columns[(self.axis + step) % 3].lean_mul(half[(self.axis + step) % 3])
        };
        let (middle, u, v) = (frame.origin + self.normal(frame).lean_mul(half[self.axis]), arm(1), arm(2));
        [middle + u + v, middle - u + v, middle - u - v, middle + u - v]
    }
}

/// Cuts off what is outside a plane, if any corner is more than `slop` outside it. `spare` is a buffer.
#[inline]
pub(super) fn cut_polygon(
    corners: &mut Vec<Corner>,
    spare: &mut Vec<Corner>,
    plane: EdgeName,
    slop: Fx,
    outside: impl Fn(Vec3) -> Fx,
) {
    if corners.iter().all(|corner| outside(corner.point) <= slop) {
        return;
    }
    spare.clear();
    let mut from = corners[corners.len() - 1];
    let mut from_height = outside(from.point);
    for &to in corners.iter() {
        let to_height = outside(to.point);
        // Measuring from the inner end keeps the digits when the outer one is far away.
        let crossing = |inner: Vec3, inner_height: Fx, outer: Vec3, outer_height: Fx, edge| Corner {
            point: crossing_of(inner, inner_height, outer, outer_height),
            feature: from.edge.meeting(plane),
            edge,
        };
        // A kept corner that is on the plane, or just past it, stands in for the crossing.
        match (from_height <= slop, to_height <= slop) {
            (true, true) => spare.push(from),
            (true, false) if from_height >= -slop => spare.push(Corner { edge: plane, ..from }),
            (true, false) => {
                spare.extend([from, crossing(from.point, from_height, to.point, to_height, plane)])
            }
            (false, true) if to_height < -slop => {
                spare.push(crossing(to.point, to_height, from.point, from_height, from.edge));
            }
            (false, _) => {}
        }
        (from, from_height) = (to, to_height);
    }
    core::mem::swap(corners, spare);
}

/// Where a line passes through a plane, from the heights of a point on each side.
#[inline]
fn crossing_of(inner: Vec3, inner_height: Fx, outer: Vec3, outer_height: Fx) -> Vec3 {
    inner + (outer - inner).lean_mul(inner_height / (inner_height - outer_height))
}

/// Cuts a segment or a point in the same way. An end keeps its feature when it is moved.
#[inline]
pub(super) fn cut_ends(ends: &mut Vec<Corner>, slop: Fx, outside: impl Fn(Vec3) -> Fx) {
    let [first, second] = &mut ends[..] else {
        return ends.retain(|end| outside(end.point) <= slop);
    };
    let (first, second) = ((outside(first.point), first), (outside(second.point), second));
    let is_first_inner = first.0 < second.0;
    let ((inner_height, inner), (outer_height, outer)) =
        if is_first_inner { (first, second) } else { (second, first) };
    if inner_height > slop {
        ends.clear();
    } else if outer_height > slop && inner_height < -slop {
        outer.point = crossing_of(inner.point, inner_height, outer.point, outer_height);
    } else if outer_height > slop {
        ends.swap_remove(is_first_inner.into());
    }
}
