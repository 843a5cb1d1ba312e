//! What a triangle's neighbours say about a normal at its edges and corners.
//!
//! A normal is real only if the mesh there falls away from it on all sides. That test needs no
//! winding, so it serves both sides of a triangle and edges that more than two triangles share.

use tautline_base::{Fx, Vec3, Wide, fx};

use crate::exact::{first_greatest, towards};
use crate::mesh::Mesh;

/// A slope of less than one in 2¹² is level.
const LEVEL_BITS: i32 = 12;

/// Whether `offset` climbs along a unit direction.
#[inline]
fn rises(offset: Vec3, direction: Vec3) -> bool {
    offset.wide_dot(direction) > Wide::product(offset.max_norm(), Fx::ONE.over(1 << LEVEL_BITS))
}

/// Whether two triangles have the same normal, or opposite ones.
pub(super) fn are_parallel(mesh: &Mesh, a: u32, b: u32) -> bool {
    let (a, b) = (mesh.normals[a as usize], mesh.normals[b as usize]);
    (a - b).max_norm().min((a + b).max_norm()) < Fx::ONE.over(1 << LEVEL_BITS)
}

/// The part of a triangle that is farthest in some direction, by its vertices' indices.
#[derive(Clone, Copy)]
pub(super) enum Summit {
    Face,
    Edge { ends: [u32; 2], other: u32 },
    Corner(u32),
}

impl Summit {
    /// The part of a triangle that is farthest along the unit `outward`, with `up` the unit normal
    /// of the side that counts.
    pub fn of(mesh: &Mesh, triangle: u32, up: Vec3, outward: Vec3) -> Self {
        let tilt = (outward - up).max_norm();
        if tilt <= Fx::ONE.over(1 << (LEVEL_BITS - 1)) {
            return Self::Face;
        }
        let indices = mesh.triangles[triangle as usize];
        let top = first_greatest(indices.iter().map(|&index| mesh.vertex(index).wide_dot(outward)));
        let (top, next, last) = (indices[top], indices[(top + 1) % 3], indices[(top + 2) % 3]);
        let descent = |index: u32| {
            let edge = mesh.vertex(top) - mesh.vertex(index);
            edge.dot(outward) / edge.max_norm()
        };
        let (to_next, to_last) = (descent(next), descent(last));
        // A search's normal is only nearly square to the edge that it came from.
        if to_next.min(to_last) > tilt.over(8).min(Fx::ONE.over(512)) {
            Self::Corner(top)
        } else if to_next <= to_last {
            Self::Edge { ends: [top, next], other: last }
        } else {
            Self::Edge { ends: [top, last], other: next }
        }
    }

    /// Whether no neighbour rises above this part along the unit `outward`.
    pub fn is_exposed(self, mesh: &Mesh, triangle: u32, outward: Vec3) -> bool {
        match self {
            Self::Face => true,
            Self::Edge { ends, .. } => {
                let start = mesh.vertex(ends[0]);
                let along = (mesh.vertex(ends[1]) - start).normalized().unwrap_or_default();
                let away = |tip: Vec3| tip - start - along * along.dot(tip - start);
                mesh.wings(ends).all(|(wing, tip)| wing == triangle || !rises(away(tip), outward))
            }
            Self::Corner(top) => {
                let mut ring = mesh.fan(top).flat_map(|neighbour| mesh.corners(neighbour));
                ring.all(|corner| !rises(corner - mesh.vertex(top), outward))
            }
        }
    }

    /// Whether this is an edge along the bottom of a valley that `center` is in, with `up` the
    /// triangle's normal on that side.
    pub fn is_valley_about(self, mesh: &Mesh, up: Vec3, center: Vec3) -> bool {
        let Self::Edge { ends, other } = self else { return false };
        let start = mesh.vertex(ends[0]);
        mesh.wings(ends).any(|(wing, tip)| {
            let wing_up = towards(mesh.normals[wing as usize], center - start);
            rises(tip - start, up) && rises(mesh.vertex(other) - start, wing_up)
        })
    }
}

/// Whether an [`overlooking`] neighbour, whose normal is `roof_up`, roofs over the side of a
/// triangle whose normal is `up`.
pub(super) fn is_roof(mesh: &Mesh, neighbour: u32, roof_up: Vec3, triangle: u32, up: Vec3) -> bool {
    let (own, others) = (mesh.triangles[triangle as usize], mesh.triangles[neighbour as usize]);
    let shares_an_edge = others.iter().filter(|corner| own.contains(corner)).count() > 1;
    // Across a saddle point, a neighbour that faces much the same way climbs too, but hides nothing.
    (shares_an_edge || roof_up.dot(up) <= fx!(0.25))
        && others.iter().any(|&corner| rises(mesh.vertex(corner) - mesh.vertex(own[0]), up))
}

/// The neighbours whose planes have a triangle behind them as seen from `center`, each with its
/// normal on that side.
pub(super) fn overlooking(mesh: &Mesh, triangle: u32, center: Vec3) -> impl Iterator<Item = (u32, Vec3)> {
    let corners = mesh.corners(triangle);
    let neighbours = mesh.triangles[triangle as usize].into_iter();
    let neighbours = neighbours.flat_map(|hub| mesh.fan(hub).map(move |neighbour| (hub, neighbour)));
    neighbours.filter_map(move |(hub, neighbour)| {
        let (hub, normal) = (mesh.vertex(hub), mesh.normals[neighbour as usize]);
        if are_parallel(mesh, triangle, neighbour) {
            return None;
        }
        let up = if mesh.grid.is_some() { normal } else { towards(normal, center - hub) };
        corners.iter().all(|&corner| !rises(corner - hub, up)).then_some((neighbour, up))
    })
}
