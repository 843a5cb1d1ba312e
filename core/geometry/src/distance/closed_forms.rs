//! Distances that need no search. Those from a shape to a local point give the shape's outward
//! normal and the signed distance.

use tautline_base::{Fx, Vec3, Wide};

use super::{Gap, simplex};
use crate::convex::{Convex, outwards};
use crate::exact::{Cross, first_greatest, signed};
use crate::hull::Hull;
use tautline_base::math::unsaturated::LeanVector;

/// An offset shorter than this, 60 nm, is mostly rounding and gives no direction.
const NOISE: Fx = Fx::from_bits(256);

pub(crate) struct Segment {
    pub center: Vec3,
    /// A unit vector.
    pub axis: Vec3,
    pub half_length: Fx,
}

impl Segment {
    #[inline]
    pub fn along_axis(piece: &Convex, half_length: Fx) -> Self {
        Self { center: piece.frame.origin, axis: piece.frame.axis(), half_length }
    }

    #[inline(always)]
    fn at(&self, along: Fx) -> Vec3 {
        self.center + self.axis.lean_mul(along.min(self.half_length).max(-self.half_length))
    }

    #[inline(always)]
    pub fn nearest(&self, point: Vec3) -> Vec3 {
        self.at((point - self.center).dot(self.axis))
    }
}

/// The gap between points, unless it is more than `limit`. `any_way` is the normal if they coincide.
#[inline]
pub(super) fn between_points(a: Vec3, b: Vec3, limit: Fx, any_way: impl Fn() -> Vec3) -> Option<Gap> {
    ((b - a).length_squared() <= Wide::product(limit + NOISE, limit + NOISE)).then(|| from_to(a, b, any_way))
}

#[inline]
pub(crate) fn from_to(a: Vec3, b: Vec3, any_way: impl Fn() -> Vec3) -> Gap {
    let offset = b - a;
    let normal = offset.normalized().filter(|_| offset.max_norm() > NOISE).unwrap_or_else(any_way);
    Gap { normal, distance: offset.dot(normal), point: a }
}

pub(crate) fn between_segments(a: &Segment, b: &Segment) -> Gap {
    let (on_a, on_b) = nearest_points(a, b);
    from_to(on_a, on_b, || square_to_both(a, b))
}

pub(crate) fn nearest_points(a: &Segment, b: &Segment) -> (Vec3, Vec3) {
    let (offset, across) = (b.center - a.center, a.axis.lean_cross(b.axis));
    let along_a = if across.max_norm() <= NOISE {
        offset.dot(a.axis)
    } else {
        (offset.cross(b.axis).wide_dot(across) / across.length_squared()).to_fx()
    };
    let on_b = b.nearest(a.at(along_a));
    (a.nearest(on_b), on_b)
}

/// A unit vector at a right angle to two segments.
#[cold]
pub(crate) fn square_to_both(a: &Segment, b: &Segment) -> Vec3 {
    let is_askew = a.axis.lean_cross(b.axis).max_norm() > NOISE;
    Cross::of(a.axis, b.axis).normalized().filter(|_| is_askew).unwrap_or_else(|| a.axis.perpendicular())
}

#[inline]
pub(super) fn from_box(half_extents: Vec3, point: Vec3) -> (Vec3, Fx) {
    let beyond = point.map(Fx::abs) - half_extents;
    let outside = beyond.map(|part| part.max(Fx::ZERO));
    let axis = first_greatest(beyond.to_array());
    let most = beyond.to_array()[axis];
    let over_a_face = outside.x + outside.y + outside.z == most.max(Fx::ZERO);
    let normal = if over_a_face { None } else { outside.normalized() };
    let (normal, distance) = normal.map_or((Vec3::AXES[axis], most), |normal| (normal, normal.dot(outside)));
    (normal.zip(point, signed), distance)
}

#[inline]
pub(super) fn from_cylinder(radius: Fx, half_height: Fx, point: Vec3) -> (Vec3, Fx) {
    // In the plane through the axis and the point, a cylinder is a rectangle.
    let outward = outwards(point);
    let section = Vec3::new(outward.dot(point), point.y, Fx::ZERO);
    let (beside, beyond) = (section.x - radius, point.y.abs() - half_height);
    if beyond <= beside.min(Fx::ZERO) {
        return (outward, beside);
    }
    let (normal, distance) = from_box(Vec3::new(radius, half_height, Fx::MAX), section);
    (Vec3 { y: normal.y, ..outward * normal.x }, distance)
}

pub(super) fn from_triangle(corners: [Vec3; 3], normal: Vec3, point: Vec3) -> (Vec3, Fx) {
    let offsets = [point - corners[0], point - corners[1], point - corners[2]];
    let (height, is_inside) = (normal.dot(offsets[0]), |from: usize, to: usize| {
        offsets[from].cross(offsets[to]).dot(normal) > NOISE
    });
    if height.abs() > NOISE && is_inside(0, 1) && is_inside(1, 2) && is_inside(2, 0) {
        return if height > Fx::ZERO { (normal, height) } else { (-normal, -height) };
    }
    let nearest = simplex::nearest_on_triangle(offsets);
    match nearest.direction {
        Some(direction) if nearest.distance.to_fx() > NOISE => (direction, nearest.distance.to_fx()),
        _ => (normal, Fx::ZERO),
    }
}

pub(super) fn from_inside_hull(hull: &Hull, point: Vec3) -> (Vec3, Fx) {
    let face = &hull.faces[first_greatest(hull.faces.iter().map(|face| face.height(point)))];
    (face.normal, face.height(point))
}
