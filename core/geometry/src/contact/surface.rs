//! A convex piece against a mesh or a height field, in the mesh's space.
//!
//! A triangle on its own would push a body with its edges. Here it may do so only where the mesh
//! has a ridge or a border. At any other edge it pushes with its face, or not at all.

use alloc::vec::Vec;

use tautline_base::{Fx, Vec3, fx};

use super::clip::{Clipper, NEARLY_SQUARE};
use super::creases::{Summit, are_parallel, is_roof, overlooking};
use super::path::Path;
use super::triangle::Facing;
use super::{Manifold, ManifoldPoint, Tolerance, swept};
use crate::Workspace;
use crate::convex::{Convex, Core};
use crate::distance::{Expansion, Gap, gap};
use crate::mesh::Mesh;
use tautline_base::math::unsaturated::{LeanMatrix, LeanVector};

/// A triangle that bends no more than this to its neighbours, about 30°, is no wall or ledge.
const GENTLE: Fx = fx!(0.5);

/// Appends the manifolds from a piece, which is part `part` of its shape, to a mesh.
pub(super) fn collide_mesh(
    piece: &Convex,
    part: u32,
    mesh: &Mesh,
    (shift, margin): (Vec3, Fx),
    work: &mut Workspace,
    out: &mut Vec<Manifold>,
) {
    let (center, tolerance) = (piece.center(), Tolerance::for_size(piece.size()));
    let path = Path::new(shift, margin, tolerance);
    // How far the piece travels before it hits any triangle.
    let mut free = shift;
    if let Some(above) = mesh.triangle_over(center) {
        // Buried this deep, a piece may touch no triangle at all.
        let facing = Facing::new(mesh, above, piece, center);
        work.clipper.choose_over(piece, &facing, tolerance);
        work.clipper.project(piece, &facing);
        keep_points(&path, -facing.up, true, &mut work.clipper);
        work.patches.add((mesh, above), -facing.up, &work.clipper, &path);
        free = Vec3::ZERO;
    } else {
        work.gather(&mesh.tree, &swept(&piece.aabb(), shift, margin));
        if work.nearby.is_empty() {
            return;
        }
        for slot in 0..work.nearby.len() {
            let facing = Facing::new(mesh, work.nearby[slot], piece, center);
            if facing.is_out_of_reach(piece, center, &path) {
                continue;
            }
            let mut pair = Pair { piece: *piece, center, mesh, facing, path };
            let Some(touch) = pair.touch(work) else { continue };
            let (hits, lead) = (pair.path.touches(touch.distance), pair.path.lead);
            if hits && lead.max_norm() < free.max_norm() && shift.lean_dot(touch.normal) > Fx::ZERO {
                free = lead;
            }
            keep_points(&pair.path, touch.normal, hits, &mut work.clipper);
            if !work.clipper.points.is_empty() && !pair.is_behind_ledge(&touch) {
                work.patches.add((mesh, pair.facing.index), touch.normal, &work.clipper, &pair.path);
            }
        }
    }
    work.patches.finish(part, free, tolerance, &mut work.clipper.points, out);
}

/// Takes the clipper's points back to the start of a path. It drops those that are out of reach, and
/// those that would stop a piece that misses.
fn keep_points(path: &Path, normal: Vec3, hits: bool, Clipper { points, .. }: &mut Clipper) {
    let (reach, closing) = (path.reach(normal), path.rest.lean_dot(normal));
    points.retain(|&ManifoldPoint { separation, .. }| {
        separation <= reach
            && (hits || separation >= closing || separation < Fx::ZERO && !path.has_advanced())
    });
    if path.has_advanced() {
        path.rewind(normal, points);
        // The piece did not start in front of such a point's plane.
        points.retain(|point| point.separation >= Fx::ZERO);
    }
}

/// A piece on its way to one triangle.
struct Pair<'a> {
    piece: Convex<'a>,
    center: Vec3,
    mesh: &'a Mesh,
    facing: Facing<'a>,
    path: Path,
}

/// How a piece and a triangle lie at the end of the piece's way.
struct Touch {
    /// That of the clipper's points, from the piece to the triangle.
    normal: Vec3,
    distance: Fx,
    /// A point of the triangle that is near the piece.
    site: Vec3,
}

impl Pair<'_> {
    /// Moves the piece across a gap, if its shift closes it.
    #[inline]
    fn advance(&mut self, normal: Vec3, distance: Fx) -> bool {
        let Some(step) = self.path.advance(normal, distance) else { return false };
        self.piece.frame.origin += step;
        self.center += step;
        self.facing = Facing::new(self.mesh, self.facing.index, &self.piece, self.center);
        true
    }

    /// Advances to the triangle and leaves its points in the clipper.
    fn touch(&mut self, work: &mut Workspace) -> Option<Touch> {
        loop {
            if self.advance(-self.facing.up, self.facing.height) {
                continue;
            }
            let overhangs = self.facing.overhangs(&self.piece);
            let is_clipped = overhangs == [false; 3] || self.may_lie_flat();
            if is_clipped && let Some(touch) = self.touch_face(&mut work.clipper) {
                return Some(touch);
            }
            let gap =
                self.facing.gap(&self.piece, overhangs, self.path.longest_reach(), &mut work.expansion)?;
            if gap.distance > self.path.reach(gap.normal) {
                return None;
            }
            if !self.advance(gap.normal, gap.distance) {
                let normal = self.touch_across(gap, work)?;
                return Some(Touch { normal, distance: gap.distance, site: gap.far_point() });
            }
        }
    }

    /// Whether clipping may settle a piece whose lowest point is not over the triangle.
    #[inline]
    fn may_lie_flat(&self) -> bool {
        let (frame, up) = (&self.piece.frame, self.facing.up);
        match self.piece.core {
            Core::Point => false,
            Core::Segment { half_height } => {
                frame.axis().lean_dot(up).abs() * half_height <= self.path.tolerance.slop
            }
            Core::Box { .. } => frame.rotation.lean_transpose_mul(up).max_norm() >= NEARLY_SQUARE,
            _ => true,
        }
    }

    /// Most often the piece is hardly in the triangle, and either lies flat on it or has its lowest
    /// point over it. No edge could then give a normal that is much different.
    fn touch_face(&self, clipper: &mut Clipper) -> Option<Touch> {
        let Self { piece, facing, path, .. } = self;
        let (normal, tolerance) = (-facing.up, path.tolerance);
        clipper.choose_over(piece, facing, tolerance);
        clipper.clip_over(piece, facing, tolerance);
        let (first, distance) = (clipper.points.first()?, clipper.least_separation());
        let lies_flat =
            || distance <= path.margin && clipper.faces[0].normal.lean_dot(normal) >= NEARLY_SQUARE;
        let is_settled = tolerance.is_shallow(distance)
            && (distance <= facing.height + tolerance.tie || lies_flat())
            && !path.closes(normal, distance);
        is_settled.then(|| Touch { normal, distance, site: first.offset + normal.lean_mul(first.separation) })
    }

    /// Settles the triangle by its own gap, and gives the normal of its points.
    fn touch_across(&self, mut gap: Gap, work: &mut Workspace) -> Option<Vec3> {
        let Self { ref piece, mesh, facing: Facing { index, up, .. }, .. } = *self;
        let summit = Summit::of(mesh, index, up, -gap.normal);
        let from_below = mesh.grid.is_some() && gap.normal.y > fx!(0.001);
        if from_below || !summit.is_exposed(mesh, index, -gap.normal) {
            return self.touch_hidden(summit, &gap, work);
        }
        if let Summit::Face = summit {
            gap = Gap { normal: -up, point: gap.point - (up + gap.normal) * piece.radius, ..gap };
        }
        let (triangle, tolerance) = (self.facing.convex(), self.path.tolerance);
        work.clipper.choose_faces(piece, &triangle, gap.normal, tolerance);
        work.clipper.clip_with_witness(piece, &triangle, &gap, tolerance);
        Some(gap.normal)
    }

    /// Whether a normal is into the back of a wall that drops from the ledge that the piece is on.
    /// A piece sinks a little into what it rests on, and would meet that wall from inside.
    fn is_behind_ledge(&self, touch: &Touch) -> bool {
        let Self { ref piece, mesh, ref facing, center, .. } = *self;
        let (up, bend, arm) = (-touch.normal, facing.border.bend, center - touch.site);
        if mesh.grid.is_some() || up != facing.normal && up != -facing.normal {
            return false;
        }
        let has_roof = || {
            overlooking(mesh, facing.index, center).any(|(ledge, ledge_up)| {
                is_roof(mesh, ledge, ledge_up, facing.index, up)
                    && piece.separation_along(&facing.convex(), -ledge_up) >= -piece.size().over(4)
            })
        };
        // A ledge that bends so little would face down, and the piece is not under the triangle.
        let is_open = bend <= GENTLE && up.lean_dot(arm) + piece.size().over(4) > bend * arm.rough_length();
        #[cfg(test)]
        assert!(!is_open || !has_roof(), "the short cut hides a ledge");
        !is_open && has_roof()
    }

    /// Whether the piece passes through a neighbour of the triangle that lies in the same plane.
    fn pierces_beside(&self, expansion: &mut Expansion) -> bool {
        let (mesh, index) = (self.mesh, self.facing.index);
        let mut neighbours = mesh.triangles[index as usize].into_iter().flat_map(|hub| mesh.fan(hub));
        neighbours.any(|neighbour| {
            are_parallel(mesh, index, neighbour)
                && gap(&self.piece, &mesh.triangle(neighbour), Fx::ZERO, expansion).is_some()
        })
    }

    /// Settles a triangle whose own gap is at an edge or a corner that its neighbours hide.
    fn touch_hidden(&self, summit: Summit, gap: &Gap, work: &mut Workspace) -> Option<Vec3> {
        let Self { ref piece, mesh, ref facing, ref path, center } = *self;
        let (up, tolerance, clipper) = (facing.up, path.tolerance, &mut work.clipper);
        let (apart, risen) = (gap.distance > Fx::ZERO, path.lead.lean_dot(up));
        clipper.choose_over(piece, facing, tolerance);
        // A fast body must meet a ramp's plane before it is over the ramp, or it would pass through.
        if (apart || piece.is_ball())
            && facing.height - risen >= -piece.size().over(8)
            && summit.is_valley_about(mesh, up, center - path.lead)
        {
            clipper.project(piece, facing);
            let least = gap.distance.min(Fx::ZERO) + risen;
            clipper.points.iter_mut().for_each(|point| point.separation = point.separation.max(least));
            return Some(-up);
        }
        clipper.clip_over(piece, facing, tolerance);
        let least = clipper.least_separation();
        if apart && !(least < Fx::ZERO && !path.has_advanced() && self.pierces_beside(&mut work.expansion)) {
            // What is under the triangle and came through no neighbour has gone round the mesh's edge.
            clipper.points.retain(|point| point.separation >= Fx::ZERO);
            return Some(-up);
        }
        if clipper.points.is_empty() {
            return None;
        } else if facing.border.bend <= GENTLE && tolerance.is_shallow(least) {
            return Some(-up);
        }
        // A body that rests on a ledge is deep in the wall below it, but barely in the ledge.
        let (triangle, mut best) = (facing.convex(), (least + tolerance.tie, up));
        for (_, other_up) in overlooking(mesh, facing.index, center) {
            let height = piece.separation_along(&triangle, -other_up);
            if height > best.0 {
                best = (height, other_up);
            }
        }
        let normal = -best.1;
        if best.1 != up {
            clipper.choose_faces(piece, &triangle, normal, tolerance);
            clipper.clip(piece, &triangle, normal, tolerance);
        }
        Some(normal)
    }
}
