//! A convex piece against a mesh or a height field, in the mesh's space.
//!
//! A triangle on its own would push a body with its edges. Here it may do so only where the mesh
//! has a ridge or a border. At any other edge it pushes with its face, or not at all.

use alloc::vec::Vec;

use tautline_base::{Fx, Vec3, fx};

use super::clip::NEARLY_SQUARE;
use super::creases::{Summit, are_parallel, is_roof, overlooking};
use super::path::Path;
use super::{Manifold, Tolerance, swept};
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
    (shift, margin): (Vec3, Fx),
    work: &mut Workspace,
    out: &mut Vec<Manifold>,
) {
    let tolerance = Tolerance::for_size(piece.size());
    let start =
        Pair { piece: *piece, center: piece.center(), mesh, path: Path::new(shift, margin, tolerance) };
    // How far the piece travels before it hits any triangle.
    let mut free = shift;
    if let Some(above) = mesh.triangle_over(start.center) {
        // Buried this deep, a piece may touch no triangle at all.
        let normal = -mesh.normals[above as usize];
        work.clipper.choose_faces(piece, &mesh.triangle(above), normal, tolerance);
        work.clipper.project(piece, &mesh.triangle(above), normal);
        start.keep(above, normal, true, work);
        free = Vec3::ZERO;
    } else {
        work.gather(&mesh.tree, &swept(&piece.aabb(), shift, margin));
        for slot in 0..work.nearby.len() {
            let (triangle, mut pair) = (work.nearby[slot], start);
            let Some((normal, distance)) = pair.touch(triangle, work) else { continue };
            let hits = pair.path.touches(distance);
            if hits && pair.path.lead.max_norm() < free.max_norm() && shift.dot(normal) > Fx::ZERO {
                free = pair.path.lead;
            }
            pair.keep(triangle, normal, hits, work);
        }
    }
    work.patches.finish(part, free, tolerance, &mut work.clipper.points, out);
}

/// A piece on its way to one triangle.
#[derive(Clone, Copy)]
struct Pair<'a> {
    piece: Convex<'a>,
    center: Vec3,
    mesh: &'a Mesh,
    path: Path,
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
    /// Moves the piece across a gap, if its shift closes it.
    fn advance(&mut self, normal: Vec3, distance: Fx) -> bool {
        let Some(step) = self.path.advance(normal, distance) else { return false };
        self.piece.frame.origin += step;
        self.center += step;
        true
    }

    /// Adds the clipper's points to the patches, but none that would stop a piece that misses.
    fn keep(&self, triangle: u32, normal: Vec3, hits: bool, work: &mut Workspace) {
        let (path, points) = (&self.path, &mut work.clipper.points);
        let (reach, closing) = (path.reach(normal), path.rest.dot(normal));
        points.retain(|point| {
            point.separation <= reach
                && (hits
                    || point.separation >= closing
                    || point.separation < Fx::ZERO && !path.has_advanced())
        });
        if path.has_advanced() {
            path.rewind(normal, points);
            // The piece did not start in front of such a point's plane.
            points.retain(|point| point.separation >= Fx::ZERO);
        }
        if !points.is_empty() && !self.is_behind_ledge(triangle, normal) {
            work.patches.add(triangle, normal, &work.clipper, path);
        }
    }

    /// Advances to a triangle and leaves its points in the clipper. It returns their normal from the
    /// piece to the triangle, and the distance that is left.
    fn touch(&mut self, index: u32, work: &mut Workspace) -> Option<(Vec3, Fx)> {
        let (mesh, tolerance) = (self.mesh, self.path.tolerance);
        let (normal, triangle) = (mesh.normals[index as usize], mesh.triangle(index));
        let corner = mesh.corners(index)[0];
        loop {
            let up = if mesh.grid.is_some() { normal } else { towards(normal, self.center - corner) };
            let height = up.dot(self.piece.support(-up) - corner) - self.piece.radius;
            if height > self.path.reach(-up) {
                return None;
            }
            if self.advance(-up, height) {
                continue;
            }
            work.clipper.choose_faces(&self.piece, &triangle, -up, tolerance);
            work.clipper.clip(&self.piece, &triangle, -up, tolerance);
            // Most often the piece is hardly in the triangle, and either lies flat on it or has its lowest
            // point over it. No edge could then give a normal that is much different.
            let least = work.clipper.least_separation();
            let lies_flat =
                least <= self.path.margin && work.clipper.faces[0].normal.dot(-up) >= NEARLY_SQUARE;
            if least >= -tolerance.slop.times(8)
                && (lies_flat || least <= height + tolerance.tie)
                && !self.path.closes(-up, least)
            {
                return Some((-up, least));
            }
            let gap = gap(&self.piece, &triangle, self.path.longest_reach(), &mut work.expansion)?;
            if gap.distance > self.path.reach(gap.normal) {
                return None;
            }
            if !self.advance(gap.normal, gap.distance) {
                return Some((
                    self.touch_across(&Facing { index, triangle, up, height }, gap, work)?,
                    gap.distance,
                ));
            }
        }
    }

    /// Settles a triangle by its own gap. The clipper holds the points over its face.
    fn touch_across(&self, facing: &Facing, mut gap: Gap, work: &mut Workspace) -> Option<Vec3> {
        let Self { ref piece, mesh, path: Path { tolerance, .. }, .. } = *self;
        let Facing { index, triangle, up, .. } = *facing;
        let summit = Summit::of(mesh, index, up, -gap.normal);
        let from_below = mesh.grid.is_some() && gap.normal.y > fx!(0.001);
        if from_below || !summit.is_exposed(mesh, index, -gap.normal) {
            return self.touch_hidden(facing, summit, &gap, work);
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
        let Self { ref piece, mesh, .. } = *self;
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
                && gap(&self.piece, &mesh.triangle(neighbour), Fx::ZERO, expansion).is_some()
        })
    }

    /// Settles a triangle whose own gap is at an edge or a corner that its neighbours hide. The
    /// clipper holds the points over its face.
    fn touch_hidden(&self, facing: &Facing, summit: Summit, gap: &Gap, work: &mut Workspace) -> Option<Vec3> {
        let Self { ref piece, mesh, path: Path { tolerance, .. }, .. } = *self;
        let Facing { index, ref triangle, up, height } = *facing;
        let clipper = &mut work.clipper;
        let apart = gap.distance > Fx::ZERO;
        // A fast body must meet a ramp's plane before it is over the ramp, or it would pass through.
        if (apart || piece.is_ball())
            && height - self.path.lead.dot(up) >= -piece.size().over(8)
            && summit.is_valley_about(mesh, up, self.center - self.path.lead)
        {
            clipper.project(piece, triangle, -up);
            let least = gap.distance.min(Fx::ZERO) + self.path.lead.dot(up);
            clipper.points.iter_mut().for_each(|point| point.separation = point.separation.max(least));
            return Some(-up);
        }
        if apart
            && !(clipper.least_separation() < Fx::ZERO
                && !self.path.has_advanced()
                && self.pierces_beside(index, &mut work.expansion))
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
