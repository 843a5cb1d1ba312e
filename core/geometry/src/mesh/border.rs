//! What contacts need to know of a triangle's edges and neighbours, worked out once.

use tautline_base::{Fx, Vec3, Wide};

use super::Mesh;
use crate::exact::{Cross, towards};

/// Edge `i` of a triangle runs from its corner `i` to the next.
pub(crate) struct Border {
    /// Each edge's unit normal in the triangle's plane, pointing out.
    pub outwards: [Vec3; 3],
    /// No less than the distance from the triangle's unit normal to that of any triangle that shares
    /// a corner, however they are wound. It is 2 if one folds back over an edge.
    pub bend: Fx,
}

impl Border {
    pub(super) fn of(mesh: &Mesh, triangle: u32) -> Self {
        let (indices, corners) = (mesh.triangles[triangle as usize], mesh.corners(triangle));
        let normal = mesh.normals[triangle as usize];
        let mut border = Self { outwards: [Vec3::ZERO; 3], bend: Fx::ZERO };
        for (edge, next) in [(0, 1), (1, 2), (2, 0)] {
            let outward = Cross::of(corners[next] - corners[edge], normal).normalized().unwrap_or_default();
            border.outwards[edge] = outward;
            for neighbour in mesh.fan(indices[edge]) {
                let other = towards(mesh.normals[neighbour as usize], normal);
                border.bend = border.bend.max((other - normal).rough_length());
            }
            let mut wings = mesh.wings([indices[edge], indices[next]]);
            if wings
                .any(|(wing, tip)| wing != triangle && outward.wide_dot(tip - corners[edge]) <= Wide::ZERO)
            {
                border.bend = Fx::from_int(2);
            }
        }
        border
    }
}
