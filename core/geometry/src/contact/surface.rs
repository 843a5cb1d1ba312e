//! A convex piece against a mesh or a height field, in the mesh's space.
//!
//! A triangle on its own would push a body with its edges. Here it may do so only where the mesh
//! has a ridge or a border. At any other edge it pushes with its face, or not at all.

use alloc::vec::Vec;

use tautline_base::{Fx, Vec3, fx};

use super::clip::NEARLY_SQUARE;
use super::creases::{Summit, are_parallel, is_roof, overlooking};
use super::{Manifold, Tolerance};
use crate::Workspace;
use crate::convex::Convex;
use crate::distance::{Expansion, Gap, gap};
use crate::exact::towards;
use crate::mesh::Mesh;

/// Appends the manifolds from a piece, which is part `part` of its shape, to a mesh.
pub(super) fn collide_mesh(
    piece: &Convex,
    part: u32,
    mesh: &Mesh,
    margin: Fx,
    work: &mut Workspace,
    out: &mut Vec<Manifold>,
) {
    let tolerance = Tolerance::for_size(piece.size());
    let pair = Pair { piece, center: piece.center(), mesh, margin, tolerance };
    if let Some(above) = mesh.triangle_over(pair.center) {
        // Buried this deep, a piece may touch no triangle at all.
        let normal = -mesh.normals[above as usize];
        work.clipper.choose_faces(piece, &mesh.triangle(above), normal, tolerance);
        work.clipper.project(piece, &mesh.triangle(above), normal);
        work.patches.add(above, normal, &work.clipper, margin, tolerance);
    } else {
        work.gather(&mesh.tree, &piece.aabb(), margin);
        for slot in 0..work.nearby.len() {
            let triangle = work.nearby[slot];
            if let Some(normal) = pair.touch(triangle, work)
                && work.clipper.least_separation() <= margin
                && !pair.is_behind_ledge(triangle, normal)
            {
                work.patches.add(triangle, normal, &work.clipper, margin, tolerance);
            }
        }
    }
    work.patches.finish(part, tolerance, &mut work.clipper.points, out);
}

struct Pair<'a> {
    piece: &'a Convex<'a>,
    center: Vec3,
    mesh: &'a Mesh,
    margin: Fx,
    tolerance: Tolerance,
}

/// A triangle, as it faces the piece.
struct Facing {
    index: u32,
    triangle: Convex<'static>,
    /// The unit normal on the side of the piece's centre, or the upper side of a height field.
    up: Vec3,
    /// The gap from the triangle's plane to the piece.
    height: Fx,
}

impl Pair<'_> {
    /// Leaves a triangle's points in the clipper, and returns their normal from the piece to it.
    fn touch(&self, index: u32, work: &mut Workspace) -> Option<Vec3> {
        let Self { piece, mesh, tolerance, .. } = *self;
        let (normal, corner) = (mesh.normals[index as usize], mesh.corners(index)[0]);
        let up = if mesh.grid.is_some() { normal } else { towards(normal, self.center - corner) };
        let height = up.dot(piece.support(-up) - corner) - piece.radius;
        if height > self.margin {
            return None;
        }
        let triangle = mesh.triangle(index);
        work.clipper.choose_faces(piece, &triangle, -up, tolerance);
        work.clipper.clip(piece, &triangle, -up, tolerance);
        // Most often the piece is hardly in the triangle, and either lies flat on it or has its lowest
        // point over it. No edge could then give a normal that is much different.
        let least = work.clipper.least_separation();
        let lies_flat = least <= self.margin && work.clipper.faces[0].normal.dot(-up) >= NEARLY_SQUARE;
        if least >= -tolerance.slop.times(8) && (lies_flat || least <= height + tolerance.tie) {
            return Some(-up);
        }

        let mut gap = gap(piece, &triangle, self.margin, &mut work.expansion)?;
        let summit = Summit::of(mesh, index, up, -gap.normal);
        let from_below = mesh.grid.is_some() && gap.normal.y > fx!(0.001);
        if from_below || !summit.is_exposed(mesh, index, -gap.normal) {
            return self.touch_hidden(&Facing { index, triangle, up, height }, summit, &gap, work);
        }
        if let Summit::Face = summit {
            gap = Gap { normal: -up, point: gap.point - (up + gap.normal) * piece.radius, ..gap };
        }
        work.clipper.choose_faces(piece, &triangle, gap.normal, tolerance);
        work.clipper.clip_with_witness(piece, &triangle, &gap, tolerance);
        Some(gap.normal)
    }

    /// Whether a normal is into the back of a wall that drops from the ledge that the piece is on.
    /// A piece sinks a little into what it rests on, and would meet that wall from inside.
    fn is_behind_ledge(&self, index: u32, normal: Vec3) -> bool {
        let Self { piece, mesh, .. } = *self;
        let up = -normal;
        if mesh.grid.is_some() || towards(mesh.normals[index as usize], up) != up {
            return false;
        }
        overlooking(mesh, index, self.center).any(|(ledge, ledge_up)| {
            is_roof(mesh, ledge, ledge_up, index, up)
                && piece.separation_along(&mesh.triangle(index), -ledge_up) >= -piece.size().over(4)
        })
    }

    /// Whether the piece passes through a neighbour of a triangle that lies in the same plane.
    fn pierces_beside(&self, index: u32, expansion: &mut Expansion) -> bool {
        let mesh = self.mesh;
        let mut neighbours = mesh.triangles[index as usize].into_iter().flat_map(|hub| mesh.fan(hub));
        neighbours.any(|neighbour| {
            are_parallel(mesh, index, neighbour)
                && gap(self.piece, &mesh.triangle(neighbour), Fx::ZERO, expansion).is_some()
        })
    }

    /// Settles a triangle whose own gap is at an edge or a corner that its neighbours hide. The
    /// clipper holds the points over its face.
    fn touch_hidden(&self, facing: &Facing, summit: Summit, gap: &Gap, work: &mut Workspace) -> Option<Vec3> {
        let Self { piece, mesh, tolerance, .. } = *self;
        let Facing { index, ref triangle, up, height } = *facing;
        let clipper = &mut work.clipper;
        let apart = gap.distance > Fx::ZERO;
        // A fast body must meet a ramp's plane before it is over the ramp, or it would pass through.
        if (apart || piece.is_ball())
            && height >= -piece.size().over(8)
            && summit.is_valley_about(mesh, up, self.center)
        {
            clipper.project(piece, triangle, -up);
            let least = gap.distance.min(Fx::ZERO);
            clipper.points.iter_mut().for_each(|point| point.separation = point.separation.max(least));
            return Some(-up);
        }
        if apart
            && !(clipper.least_separation() < Fx::ZERO && self.pierces_beside(index, &mut work.expansion))
        {
            // What is under the triangle and came through no neighbour has gone round the mesh's edge.
            clipper.points.retain(|point| point.separation >= Fx::ZERO);
            return Some(-up);
        }
        if clipper.points.is_empty() {
            return None;
        }
        // A body that rests on a ledge is deep in the wall below it, but barely in the ledge.
        let mut best = (clipper.least_separation() + tolerance.tie, up);
        for (_, other_up) in overlooking(mesh, index, self.center) {
            let height = piece.separation_along(triangle, -other_up);
            if height > best.0 {
                best = (height, other_up);
            }
        }
        let normal = -best.1;
        if best.1 != up {
            clipper.choose_faces(piece, triangle, normal, tolerance);
            clipper.clip(piece, triangle, normal, tolerance);
        }
        Some(normal)
    }
}
