//! Merging a hull's coplanar triangles into polygons.

use alloc::vec;
use alloc::vec::Vec;
use core::cmp::Reverse;

use tautline_base::limits::MIN_SIZE;
use tautline_base::{Fx, Vec3, fx};

use crate::exact::{Cross, first_greatest};

/// A flat side of a hull.
pub(crate) struct HullFace {
    /// The unit normal, pointing out.
    pub normal: Vec3,
    /// The plane's distance from the origin along the normal.
    pub offset: Fx,
    /// The corners, anticlockwise from outside.
    pub corners: Vec<Vec3>,
}

impl HullFace {
    /// How far a point is outside the plane.
    #[inline]
    pub fn height(&self, point: Vec3) -> Fx {
        self.normal.dot(point) - self.offset
    }
}

/// How far from a plane a corner may be and still count as in it. It covers corners that have
/// passed through `f32`, and their distance from the origin sets how far those are out.
pub(super) fn flatness(vertices: &[Vec3]) -> Fx {
    let reach = vertices.iter().fold(Fx::ZERO, |reach, vertex| reach.max(vertex.max_norm()));
    (reach.over(1 << 19) + Fx::from_bits(8)).min(MIN_SIZE.over(4))
}

/// The faces of a convex surface. The largest triangles go first, since their planes are surest,
/// and each takes in those that lie in its plane.
pub(super) fn merged_faces(vertices: &[Vec3], triangles: &[[u32; 3]], flatness: Fx) -> Vec<HullFace> {
    let corners = |triangle: [u32; 3]| triangle.map(|index| vertices[index as usize]);
    let mut largest_first: Vec<_> =
        triangles.iter().map(|&triangle| (triangle, Cross::of_triangle(corners(triangle)))).collect();
    largest_first.sort_by_key(|(_, cross)| Reverse(cross.max_norm()));

    let (mut faces, mut merged) = (Vec::new(), vec![false; triangles.len()]);
    for (seed, &(triangle, cross)) in largest_first.iter().enumerate() {
        if merged[seed] {
            continue;
        }
        let Some(normal) = cross.normalized() else { continue };
        let base = vertices[triangle[0] as usize];
        let in_plane: Vec<_> = vertices.iter().map(|&vertex| normal.dot(base - vertex) <= flatness).collect();
        for (done, (other, other_cross)) in merged.iter_mut().zip(&largest_first) {
            // A sliver along an edge lies in the plane too, but may be all that bounds the hull there.
            *done |= other.iter().all(|&index| in_plane[index as usize])
                && other_cross.normalized().is_some_and(|other| other.dot(normal) > fx!(0.999));
        }
        let members =
            vertices.iter().zip(&in_plane).filter(|&(_, &member)| member).map(|(&vertex, _)| vertex);
        faces.push(HullFace {
            normal,
            offset: normal.dot(base),
            corners: outline(members.collect(), normal),
        });
    }
    faces
}

/// The convex outline of points near a plane, anticlockwise about its normal.
fn outline(mut points: Vec<Vec3>, normal: Vec3) -> Vec<Vec3> {
    let axis = first_greatest(normal.to_array().map(Fx::abs));
    points.sort_by_key(|point| [1, 2].map(|step| point.to_array()[(axis + step) % 3]));
    let mut ring: Vec<Vec3> = Vec::new();
    // One pass finds the lower chain, and a pass back finds the upper.
    for _ in 0..2 {
        let start = ring.len();
        for &point in &points {
            while let [.., before, last] = ring[start..]
                && Cross::of_triangle([before, last, point]).0[axis] <= 0
            {
                ring.pop();
            }
            ring.push(point);
        }
        ring.pop();
        points.reverse();
    }
    if normal.to_array()[axis] < Fx::ZERO {
        ring.reverse();
    }
    ring
}
