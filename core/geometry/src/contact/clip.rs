//! Points of contact from two faces and a normal.

use alloc::vec::Vec;

use tautline_base::{Fx, Vec3, fx};

use super::face::{Corner, EdgeName, Face, cut_ends, cut_polygon};
use super::triangle::Facing;
use super::{ManifoldPoint, Tolerance};
use crate::convex::Convex;
use crate::distance::Gap;
use crate::exact::Cross;
use tautline_base::math::unsaturated::{LeanScalar, LeanVector};

/// A polygon that is turned farther than this cosine from the normal is seen too nearly edge-on
/// to measure gaps to.
const LEAST_FACING: Fx = fx!(0.2);
/// The cosine of 0.8°. A normal this near to a face's may be replaced by it.
pub(super) const NEARLY_SQUARE: Fx = fx!(0.9999);

/// The buffers of clipping, and the points that it last gave.
#[derive(Clone, Debug, Default)]
pub(crate) struct Clipper {
    pub(super) faces: [Face; 2],
    pub(super) corners: Vec<Corner>,
    pub(super) spare: Vec<Corner>,
    pub(super) points: Vec<ManifoldPoint>,
}

impl Clipper {
    /// Picks the faces that look at each other along a normal from `a` to `b`.
    pub(super) fn choose_faces(&mut self, a: &Convex, b: &Convex, normal: Vec3, tolerance: Tolerance) {
        self.faces[0].choose(a, 0, normal, tolerance);
        self.faces[1].choose(b, 1, -normal, tolerance);
    }

    /// The gap along the normal of a chosen face, if that is as good. A search's normal carries
    /// its last error, which would make a resting or rolling body creep.
    pub(super) fn squared_to_a_face(
        &mut self,
        a: &Convex,
        b: &Convex,
        gap: Gap,
        tolerance: Tolerance,
    ) -> Gap {
        let normals = [self.faces[0].normal, -self.faces[1].normal];
        // Turning the normal moves the far end of the gap, which must stay where the shapes are.
        let lever = gap.distance.abs() + a.radius + b.radius;
        let near = normals.into_iter().filter(|&normal| {
            normal.lean_dot(gap.normal) >= NEARLY_SQUARE
                && (normal - gap.normal).max_norm() * lever <= tolerance.slop
        });
        let best =
            near.map(|normal| (a.separation_along(b, normal), normal)).max_by_key(|&(distance, _)| distance);
        match best {
            Some((distance, normal)) if distance >= gap.distance - tolerance.tie => {
                // The line along which a cylinder lies moves with the normal.
                if normal != gap.normal && !self.faces.iter().all(Face::is_polygon) {
                    self.choose_faces(a, b, normal, tolerance);
                }
                Gap { normal, distance, point: gap.point + (normal - gap.normal) * a.radius }
            }
            _ => gap,
        }
    }

    /// Clips the chosen faces, and adds the gap's own point if they miss the least separation.
    pub(super) fn clip_with_witness(&mut self, a: &Convex, b: &Convex, gap: &Gap, tolerance: Tolerance) {
        self.clip(a, b, gap.normal, tolerance);
        for point in &mut self.points {
            point.separation = point.separation.max(gap.distance);
        }
        if self.least_separation() > gap.distance + tolerance.tie {
            let feature = self.faces[0].interior;
            self.points.push(ManifoldPoint { offset: gap.point, separation: gap.distance, feature });
        }
    }

    #[inline]
    pub(super) fn set_point(&mut self, point: ManifoldPoint) {
        self.points.clear();
        self.points.push(point);
    }

    #[inline]
    pub(super) fn least_separation(&self) -> Fx {
        self.points.iter().fold(Fx::MAX, |least, point| least.min(point.separation))
    }

    /// Finds the corners of where the chosen faces overlap as seen along the normal.
    pub(super) fn clip(&mut self, a: &Convex, b: &Convex, normal: Vec3, tolerance: Tolerance) {
        self.points.clear();
        let facing = [self.faces[0].normal.lean_dot(normal), -self.faces[1].normal.lean_dot(normal)];
        // The second piece wins a tie, since a mesh's triangle is always the second.
        let reference = usize::from(facing[1] >= facing[0] - fx!(1e-8));
        if facing[reference] >= LEAST_FACING {
            // On a slanted polygon, the same slop across the normal reaches farther past an edge.
            self.clip_to_polygon(reference, normal, tolerance.slop * facing[reference]);
            self.measure(reference, a, b, normal);
        } else if self.faces.iter().all(|face| face.corners.len() == 2) {
            self.pair_segments(a, b, normal, tolerance);
        }
    }

    /// Picks the face that a piece turns to a triangle.
    #[inline]
    pub(super) fn choose_over(&mut self, piece: &Convex, triangle: &Facing, tolerance: Tolerance) {
        self.faces[0].choose(piece, 0, -triangle.up, tolerance);
    }

    /// Finds the corners of the part of that face which is over the triangle.
    pub(super) fn clip_over(&mut self, piece: &Convex, triangle: &Facing, tolerance: Tolerance) {
        self.corners.clone_from(&self.faces[0].corners);
        for edge in [2, 0, 1] {
            let outside = |point: Vec3| triangle.outside(edge, point);
            if self.faces[0].is_polygon() {
                let name = EdgeName::new(1, triangle.index, edge as u32);
                cut_polygon(&mut self.corners, &mut self.spare, name, tolerance.slop, outside);
            } else {
                cut_ends(&mut self.corners, tolerance.slop, outside);
            }
        }
        self.measure_over(piece, triangle);
    }

    /// Takes that face's corners as they are, against the triangle's whole plane.
    pub(super) fn project(&mut self, piece: &Convex, triangle: &Facing) {
        self.corners.clone_from(&self.faces[0].corners);
        self.measure_over(piece, triangle);
    }

    #[inline]
    fn measure_over(&mut self, piece: &Convex, triangle: &Facing) {
        self.points.clear();
        let skin = triangle.up.lean_mul(piece.radius);
        for &Corner { point, feature, .. } in &self.corners {
            let separation = triangle.up.lean_dot(point - triangle.corners[0]) - piece.radius;
            self.points.push(ManifoldPoint { offset: point - skin, separation, feature });
        }
    }

    fn clip_to_polygon(&mut self, reference: usize, normal: Vec3, slop: Fx) {
        let (polygon, incident) = (&self.faces[reference], &self.faces[1 - reference]);
        let up = if (reference == 1) == polygon.clockwise { normal } else { -normal };
        self.corners.clone_from(&incident.corners);
        let mut from = polygon.corners[polygon.corners.len() - 1];
        for &to in &polygon.corners {
            // A length from 0.5 to 1.8 is near enough to one for comparing with the slop.
            let out = Cross::of(to.point - from.point, up).with_bits(32);
            let outside = |point: Vec3| out.lean_dot(point - from.point);
            if incident.is_polygon() {
                cut_polygon(&mut self.corners, &mut self.spare, from.edge, slop, outside);
            } else {
                cut_ends(&mut self.corners, slop, outside);
            }
            from = to;
        }
    }

    /// Makes a point of each corner, with its gap along the normal to a polygon's plane.
    fn measure(&mut self, reference: usize, a: &Convex, b: &Convex, normal: Vec3) {
        let polygon = &self.faces[reference];
        let (base, slant) =
            (polygon.corners[0].point, polygon.normal.lean_dot(normal).abs().positive_recip());
        self.points.extend(self.corners.iter().map(|corner| {
            let between_cores = polygon.normal.lean_dot(corner.point - base).lean_mul(slant);
            let along = if reference == 0 { a.radius - between_cores } else { a.radius };
            let separation = between_cores - a.radius - b.radius;
            ManifoldPoint {
                offset: corner.point + normal.lean_mul(along),
                separation,
                feature: corner.feature,
            }
        }));
    }

    /// Makes a point at each end of the stretch along which two segments run side by side.
    fn pair_segments(&mut self, a: &Convex, b: &Convex, normal: Vec3, tolerance: Tolerance) {
        let [start, end] = [0, 1].map(|index| self.faces[1].corners[index].point);
        let Some(axis) = (end - start).normalized() else { return };
        self.corners.clone_from(&self.faces[0].corners);
        cut_ends(&mut self.corners, tolerance.slop, |point| axis.lean_dot(start - point));
        cut_ends(&mut self.corners, tolerance.slop, |point| axis.lean_dot(point - end));
        // Farther to the side than this, the round surfaces have curved away from each other.
        let most_aside = a.size().min(b.size()).over(8);
        for corner in &self.corners {
            let across = start + axis * axis.lean_dot(corner.point - start) - corner.point;
            let between_cores = across.lean_dot(normal);
            if (across - normal * between_cores).max_norm() <= most_aside {
                let (offset, separation) =
                    (corner.point + normal * a.radius, between_cores - a.radius - b.radius);
                self.points.push(ManifoldPoint { offset, separation, feature: corner.feature });
            }
        }
    }
}
