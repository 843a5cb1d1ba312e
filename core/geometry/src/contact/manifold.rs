//! Manifolds, and the choice of their four points.

use alloc::vec::Vec;

use tautline_base::{Fx, Pose, Quat, Vec3, Wide};

use super::Tolerance;
use crate::exact::first_greatest;
use tautline_base::math::unsaturated::{LeanMatrix, LeanVector, rotation_matrix};

/// A place where two shapes touch, or soon may.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ManifoldPoint {
    /// From the first shape's origin to the point on its surface, in world axes.
    pub offset: Vec3,
    /// How far along the normal the second shape's point is, before any shift. It is negative for
    /// an overlap.
    pub separation: Fx,
    /// The same from tick to tick while the same corners and edges touch. A corner of a solid on
    /// a mesh keeps it from one triangle to the next.
    pub feature: u32,
}

/// Up to four points of contact with one normal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Manifold {
    /// Each shape's part, or the lowest of the triangles merged here. It is 0 for a convex shape.
    pub parts: [u32; 2],
    /// The unit direction from the first shape to the second, in world axes.
    pub normal: Vec3,
    /// The part of the shift that the first shape travelled to where the manifold was found. The
    /// points touch at its origin plus this plus their offsets.
    pub lead: Vec3,
    /// How many of the points are in use, from 1 to 4.
    pub count: u8,
    pub points: [ManifoldPoint; 4],
}

impl Manifold {
    /// The points in use.
    #[inline]
    pub fn points(&self) -> &[ManifoldPoint] {
        &self.points[..usize::from(self.count)]
    }

    #[inline]
    pub(super) fn least_separation(&self) -> Fx {
        self.points().iter().fold(Fx::MAX, |least, point| least.min(point.separation))
    }

    #[inline(always)]
    pub(super) fn empty(parts: [u32; 2], normal: Vec3) -> Self {
        Self { parts, normal, lead: Vec3::ZERO, count: 0, points: [ManifoldPoint::default(); 4] }
    }

    #[inline(always)]
    fn of_few(parts: [u32; 2], normal: Vec3, few: &[ManifoldPoint]) -> Self {
        let mut manifold = Self { count: few.len() as u8, ..Self::empty(parts, normal) };
        manifold.points.iter_mut().zip(few).for_each(|(slot, point)| *slot = *point);
        manifold
    }

    /// The manifold of those of a clipped face's points that are within reach.
    #[inline(always)]
    pub(super) fn of_points(
        parts: [u32; 2],
        normal: Vec3,
        points: &mut Vec<ManifoldPoint>,
        (reach, tolerance): (Fx, Tolerance),
    ) -> Option<Self> {
        points.retain(|point| point.separation <= reach);
        match points.len() {
            0 => None,
            1..=4 => Some(Self::of_few(parts, normal, points)),
            _ => Some(Self::reduced(parts, normal, points, tolerance)),
        }
    }

    /// Chooses, of one or more points, the deepest and the distinct ones that span most with it.
    pub(super) fn reduced(
        parts: [u32; 2],
        normal: Vec3,
        points: &[ManifoldPoint],
        tolerance: Tolerance,
    ) -> Self {
        if points.len() == 1 {
            return Self::of_few(parts, normal, points);
        }
        let first = deepest(points, tolerance);
        let mut manifold = Self::of_few(parts, normal, &[first]);
        let (second, spread) = clearly_best(points, |point| (point.offset - first.offset).length_squared());
        if spread <= Wide::product(tolerance.slop, tolerance.slop) {
            return manifold;
        }
        manifold.push(second);
        if points.len() == 2 {
            return manifold;
        }

        let (a, b) = (first.offset, second.offset);
        let sliver = Wide::product((b - a).max_norm(), tolerance.slop);
        let left = normal.lean_cross(b - a);
        let (third, area) = clearly_best(points, |point| left.wide_dot(point.offset - a).abs());
        if area <= sliver {
            // All are in a line, and the deepest may be in its middle.
            let (other_end, beyond) = clearly_best(points, |point| (a - b).wide_dot(point.offset - a));
            if beyond > sliver {
                manifold.push(other_end);
            }
            return manifold;
        }
        manifold.push(third);

        let c = third.offset;
        let up = if left.wide_dot(c - a) > Wide::ZERO { normal } else { -normal };
        let sides = [(a, b), (b, c), (c, a)].map(|(from, to)| (from, (to - from).lean_cross(up)));
        let (fourth, added) = clearly_best(points, |point| {
            sides.iter().fold(Wide::ZERO, |most, &(from, out)| most.max(out.wide_dot(point.offset - from)))
        });
        if added > sliver {
            manifold.push(fourth);
        }
        manifold
    }

    #[inline]
    pub(super) fn push(&mut self, mut point: ManifoldPoint) {
        // One feature of a solid can touch several triangles.
        while self.points().iter().any(|other| other.feature == point.feature) {
            point.feature = point.feature.wrapping_add(0x4000_0001);
        }
        self.points[usize::from(self.count)] = point;
        self.count += 1;
    }

    /// Takes the manifold from a pose's local space to its parent's.
    pub(super) fn place(&mut self, pose: &Pose) {
        let points = &mut self.points[..usize::from(self.count)];
        if pose.rotation != Quat::IDENTITY {
            let rotation = rotation_matrix(pose.rotation);
            (self.normal, self.lead) = (rotation.lean_mul(self.normal), rotation.lean_mul(self.lead));
            points.iter_mut().for_each(|point| point.offset = rotation.lean_mul(point.offset));
        }
        points.iter_mut().for_each(|point| point.offset += pose.position);
    }

    /// Swaps the two shapes.
    pub(super) fn reverse(&mut self) {
        let closed = self.lead.lean_dot(self.normal);
        for point in &mut self.points[..usize::from(self.count)] {
            point.offset += self.lead + self.normal.lean_mul(point.separation - closed);
        }
        (self.normal, self.lead) = (-self.normal, -self.lead);
        self.parts.reverse();
    }
}

/// Of the points that tie for the deepest, the one farthest from the middle: a corner, if any is.
fn deepest(points: &[ManifoldPoint], tolerance: Tolerance) -> ManifoldPoint {
    let lowest = points[first_greatest(points.iter().map(|point| -point.separation))];
    let least = lowest.separation;
    if points.iter().filter(|point| point.separation <= least + tolerance.tie).count() == 1 {
        return lowest;
    }
    let middle =
        points.iter().map(|point| point.offset).sum::<Vec3>().map(|sum| sum.over(points.len() as u32));
    let score = |point: &ManifoldPoint| {
        if point.separation <= least + tolerance.tie {
            (point.offset - middle).length_squared()
        } else {
            -Wide::ONE
        }
    };
    clearly_best(points, score).0
}

/// The point with the best score. A later one must win by more than a shape at rest trembles, or
/// a symmetrical face would give other points on every tick.
#[inline(always)]
fn clearly_best(points: &[ManifoldPoint], score: impl Fn(&ManifoldPoint) -> Wide) -> (ManifoldPoint, Wide) {
    let mut best = (&points[0], score(&points[0]));
    for point in &points[1..] {
        let score = score(point);
        if score > best.1 && score > best.1 + best.1.abs().scaled(-8) {
            best = (point, score);
        }
    }
    (*best.0, best.1)
}
