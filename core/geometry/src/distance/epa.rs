//! The shortest way out of an overlap, by expanding a polytope inside the set of all offsets from
//! one core to the other until its facet nearest to the origin is on that set's surface.

use alloc::vec::Vec;

use tautline_base::{Fx, Vec3};

use super::Gap;
use super::gjk::precision;
use super::simplex::{Simplex, Vertex};
use crate::convex::{Convex, Core, outwards};
use crate::exact::{Cross, first_greatest};
use crate::polytope::{Facet, Polytope};

/// Only a cylinder deep in something, with many ways out that are nearly as short, takes them all.
const MAX_STEPS: u32 = 64;
/// No two cores that touch have an offset longer than this, and the polytope is exact up to it.
const MAX_SPAN: Fx = Fx::from_int(75_000);

/// A facet's outward unit normal, and how deep the origin is behind it.
type Plane = (Vec3, Fx);

/// The buffers of the expansion.
#[derive(Clone, Debug, Default)]
pub(crate) struct Expansion {
    polytope: Polytope<Option<Plane>>,
    /// Where on the first core each of the polytope's offsets starts.
    starts: Vec<Vec3>,
}

impl Expansion {
    /// The gap between cores that touch, starting from any simplex of their offsets.
    pub(super) fn overlap(&mut self, a: &Convex, b: &Convex, mut simplex: Simplex) -> Gap {
        let touching = simplex;
        let flat = |normal: Vec3| {
            let mut simplex = Simplex { count: touching.count.min(3), ..touching };
            let nearest = simplex.reduce();
            let distance = Vertex::least_along(a, b, normal).offset.dot(normal);
            Gap { normal, distance, point: simplex.witness(&nearest) }
        };
        if let Err(normal) = inflate(a, b, &mut simplex) {
            return flat(normal);
        }
        self.polytope.reset(simplex.vertices.map(|vertex| vertex.offset));
        self.starts.clear();
        self.starts.extend(simplex.vertices.map(|vertex| vertex.start));
        let mut span =
            simplex.vertices.iter().fold(Fx::ZERO, |span, vertex| span.max(vertex.offset.max_norm()));

        // The least overlap along any direction tried, which is an upper bound on the depth.
        let (mut normal, mut depth) = (Vec3::Y, Fx::MAX);
        let mut nearest = self.nearest_plane();
        for _ in 0..MAX_STEPS {
            let (outward, lower) = nearest;
            let vertex = Vertex::least_along(a, b, -outward);
            let upper = vertex.offset.dot(outward);
            span = span.max(vertex.offset.max_norm());
            if span > MAX_SPAN {
                return flat(-outward);
            }
            let converged = upper - lower <= precision(a, b, span);
            if converged || upper < depth {
                (normal, depth) = (-outward, upper);
            }
            if converged {
                return Gap { normal, distance: -depth, point: self.witness(outward * depth, outward) };
            }
            self.polytope.add(vertex.offset);
            self.starts.push(vertex.start);
            nearest = self.nearest_plane();
        }
        // The ways out through a cylinder's side are all square to its axis.
        for piece in [a, b].into_iter().filter(|piece| matches!(piece.core, Core::Cylinder { .. })) {
            let sideways = piece.frame.rotation * outwards(piece.frame.rotation.transpose_mul(normal));
            let overlap = -Vertex::least_along(a, b, sideways).offset.dot(sideways);
            if overlap < depth {
                (normal, depth) = (sideways, overlap);
            }
        }
        Gap { normal, distance: -depth, point: self.witness(-normal * depth, -normal) }
    }

    /// The plane of the facet that the origin is least deep behind.
    fn nearest_plane(&mut self) -> Plane {
        let Polytope { points, facets, .. } = &mut self.polytope;
        let mut nearest = (Vec3::Y, Fx::MAX);
        for Facet { corners, cross, note } in facets {
            let plane = *note.get_or_insert_with(|| {
                let normal = cross.normalized().unwrap_or(Vec3::Y);
                (normal, normal.dot(points[corners[0] as usize]))
            });
            if plane.1 < nearest.1 {
                nearest = plane;
            }
        }
        nearest
    }

    /// Where the offset on the polytope that is nearest to `target` starts. A flat side may be
    /// several facets, so all that face about the right way are tried.
    fn witness(&self, target: Vec3, outward: Vec3) -> Vec3 {
        let alignment =
            |facet: &Facet<Option<Plane>>| facet.note.map_or(Fx::ZERO, |plane| plane.0.dot(outward));
        let facets = &self.polytope.facets;
        let enough = facets.iter().map(alignment).max().unwrap_or_default() - tautline_base::fx!(0.01);
        let on_facet = |facet: &Facet<Option<Plane>>| {
            let mut simplex = Simplex::default();
            for corner in facet.corners.map(|corner| corner as usize) {
                simplex.push(Vertex {
                    offset: self.polytope.points[corner] - target,
                    start: self.starts[corner],
                });
            }
            (simplex.reduce(), simplex)
        };
        let candidates = facets.iter().filter(|facet| alignment(facet) >= enough).map(on_facet);
        let best = candidates.min_by_key(|(nearest, _)| nearest.distance);
        best.map_or(self.starts[0], |(nearest, simplex)| simplex.witness(&nearest))
    }
}

/// Grows a simplex to a tetrahedron, or returns the normal of a plane that holds all the offsets.
fn inflate(a: &Convex, b: &Convex, simplex: &mut Simplex) -> Result<(), Vec3> {
    while simplex.count < 4 {
        let [p, q, r, _] = simplex.vertices.map(|vertex| vertex.offset);
        let across = match simplex.count {
            1 => None,
            2 => (q - p).normalized().map(Vec3::perpendicular),
            _ => Cross::of_triangle([p, q, r]).normalized(),
        };
        let across = across.unwrap_or(Vec3::Y);
        let extremes = [across, -across].map(|direction| Vertex::least_along(a, b, direction));
        let heights = extremes.map(|vertex| (vertex.offset - p).dot(across).abs());
        let farther = first_greatest(heights);
        let span =
            [q, r, extremes[farther].offset].iter().fold(p.max_norm(), |span, at| span.max(at.max_norm()));
        if heights[farther] <= Fx::from_bits(8) + span.over(1 << 28) || span > MAX_SPAN {
            return Err(across);
        }
        simplex.push(extremes[farther]);
    }
    Ok(())
}
