//! Convex hulls.

pub(crate) mod faces;
pub(crate) mod simplify;

use alloc::format;
use alloc::vec::Vec;

use faces::{HullFace, flatness, merged_faces};
use tautline_base::error::{Checked, Fault, check_count};
use tautline_base::limits::{MAX_HULL_POINTS, MAX_HULL_VERTICES, MIN_SIZE};
use tautline_base::{Fx, Vec3};

use crate::checks::check_points;
use crate::exact::{Cross, Triple, first_greatest};
use crate::moments::Moments;
use crate::polytope::Polytope;

pub(crate) struct Hull {
    /// The corners, sorted by x, then y, then z.
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    pub faces: Vec<HullFace>,
    /// How far from a face's plane a corner of it may be.
    pub flatness: Fx,
    pub moments: Moments,
    /// The centre of mass.
    pub center: Vec3,
    /// Half the least width across a face.
    pub half_thickness: Fx,
}

impl Hull {
    pub fn new(points: &[Vec3]) -> Checked<Self> {
        check_count("points", points.len(), 4, MAX_HULL_POINTS)?;
        check_points("points", "point", points)?;
        let mut points = points.to_vec();
        points.sort_by_key(|point| point.to_array());
        let polytope = wrap(&points)?;

        let mut vertices = polytope.points.clone();
        vertices.sort_by_key(|vertex| vertex.to_array());
        let sorted_index = |corner: u32| {
            let place = polytope.points[corner as usize].to_array();
            vertices.partition_point(|vertex| vertex.to_array() < place) as u32
        };
        let triangles: Vec<_> = polytope.facets.iter().map(|facet| facet.corners.map(sorted_index)).collect();
        let flatness = flatness(&vertices);
        let faces = merged_faces(&vertices, &triangles, flatness);
        let width = |face: &HullFace| vertices.iter().map(|&vertex| -face.height(vertex)).max();
        let half_thickness = faces.iter().filter_map(width).min().unwrap_or(Fx::ZERO).half();
        // A plate of exactly the least thickness must pass however rounding turns it.
        if half_thickness < MIN_SIZE - MIN_SIZE.over(1024) {
            return Err(too_flat());
        }
        let moments = Moments::of_polyhedron(&vertices, &triangles);
        Ok(Self { vertices, triangles, faces, flatness, center: moments.center, moments, half_thickness })
    }

    /// The first corner that is farthest along a direction.
    #[inline]
    pub fn support(&self, direction: Vec3) -> Vec3 {
        self.vertices[first_greatest(self.vertices.iter().map(|vertex| vertex.wide_dot(direction)))]
    }
}

fn too_flat() -> Fault {
    Fault::new("points", format!("make a flat hull, which must be at least {:.3} m thick", MIN_SIZE.times(2)))
}

/// Wraps sorted points. Each point added is the first of those farthest in some direction, and so
/// a true corner: none is ever covered again, and wrapping the corners alone takes the same steps.
fn wrap(points: &[Vec3]) -> Checked<Polytope<bool>> {
    let mut polytope = Polytope::<bool>::default();
    polytope.reset(first_tetrahedron(points).ok_or_else(too_flat)?);
    // A facet's note says that no point is outside it. Each turn sets a note or adds a corner.
    while let Some(facet) = polytope.facets.iter_mut().find(|facet| !facet.note) {
        let (cross, base) = (facet.cross, polytope.points[facet.corners[0] as usize]);
        let farthest = points[first_greatest(points.iter().map(|&point| cross.dot(point - base)))];
        if cross.dot(farthest - base) <= Triple::ZERO {
            facet.note = true;
        } else if polytope.points.len() < MAX_HULL_VERTICES as usize {
            polytope.add(farthest);
        } else {
            return Err(Fault::new(
                "points",
                format!("make a hull of more than {MAX_HULL_VERTICES} corners"),
            ));
        }
    }
    Ok(polytope)
}

/// Four corners that are not in one plane.
pub(super) fn first_tetrahedron(points: &[Vec3]) -> Option<[Vec3; 4]> {
    let (a, b) = (*points.first()?, *points.last()?);
    let c = points[first_greatest(points.iter().map(|&c| Cross::of_triangle([a, b, c]).max_norm()))];
    let (up, down) = (Cross::of_triangle([a, b, c]), Cross::of_triangle([a, c, b]));
    let height = |point: Vec3| up.dot(point - a).max(down.dot(point - a));
    let d = points[first_greatest(points.iter().map(|&point| height(point)))];
    (height(d) > Triple::ZERO).then_some([a, b, c, d])
}
