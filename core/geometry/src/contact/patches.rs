//! Merging the contacts of triangles that share a plane of contact.

use alloc::vec::Vec;

use tautline_base::sort::sort_by_unique_key;
use tautline_base::{Fx, Vec3, fx};

use super::path::Path;
use super::{Clipper, Manifold, ManifoldPoint, Tolerance};
use crate::mesh::Mesh;
use tautline_base::math::unsaturated::LeanVector;

/// Normals whose components differ by no more than this are the same.
const SAME_NORMAL: Fx = fx!(0.0005);
/// How many of the latest patches a triangle is compared with, which bounds the cost on rough ground.
const MOST_COMPARED: usize = 64;

#[derive(Clone, Copy, Debug)]
struct Patch {
    triangle: u32,
    /// Triangles with other properties are not merged.
    choice: Option<u32>,
    normal: Vec3,
    /// A point of the mesh's supporting plane. Two treads of a stair are not one patch, or points
    /// over the lower could crowd out those that rest on the upper.
    anchor: Vec3,
    /// The shortest of its triangles' leads.
    lead: Vec3,
}

/// The contacts of one convex piece with a mesh, so far.
#[derive(Clone, Debug, Default)]
pub(crate) struct Patches {
    patches: Vec<Patch>,
    /// Each point with the index of its patch, whether it is off the piece's corners, and its own
    /// place in this list. Corners so sort first and win ties, and they outlast the triangles under them.
    points: Vec<((u32, bool, u32), ManifoldPoint)>,
}

impl Patches {
    /// Takes the clipper's points, which are those at the start of the path.
    pub(super) fn add(
        &mut self,
        (mesh, triangle): (&Mesh, u32),
        normal: Vec3,
        clipper: &Clipper,
        path: &Path,
    ) {
        let near = || clipper.points.iter();
        let Some(deepest) = near().min_by_key(|point| point.separation) else { return };
        let choice = mesh.table.choice(triangle);
        let anchor = deepest.offset + normal.lean_mul(deepest.separation);
        let same = self.patches.iter().enumerate().rev().take(MOST_COMPARED).find(|(_, patch)| {
            (patch.normal - normal).max_norm() <= SAME_NORMAL
                && patch.choice == choice
                && normal.lean_dot(anchor - patch.anchor).abs() <= path.tolerance.slop
        });
        let patch = same.map_or(self.patches.len(), |(index, _)| index);
        if patch == self.patches.len() {
            self.patches.push(Patch { triangle, choice, normal, anchor, lead: path.lead });
        } else if path.lead.max_norm() < self.patches[patch].lead.max_norm() {
            self.patches[patch].lead = path.lead;
        }
        let places = self.points.len() as u32..;
        let off_corners = |feature| clipper.faces[0].corners.iter().all(|corner| corner.feature != feature);
        self.points.extend(
            near()
                .zip(places)
                .map(|(&point, place)| ((patch as u32, off_corners(point.feature), place), point)),
        );
    }

    /// Appends a manifold for each patch, and empties itself. None stops the piece before it has
    /// travelled `free`. `buffer` is for its own use.
    pub(super) fn finish(
        &mut self,
        part: u32,
        free: Vec3,
        tolerance: Tolerance,
        buffer: &mut Vec<ManifoldPoint>,
        out: &mut Vec<Manifold>,
    ) {
        sort_by_unique_key(&mut self.points, |&(key, _)| key);
        for (patch, points) in self.patches.iter().zip(self.points.chunk_by(|a, b| a.0.0 == b.0.0)) {
            buffer.clear();
            buffer.extend(points.iter().map(|&(_, point)| point));
            let least = free.lean_dot(patch.normal);
            for point in buffer.iter_mut().filter(|point| point.separation >= Fx::ZERO) {
                point.separation = point.separation.max(least);
            }
            let manifold = Manifold::reduced([part, patch.triangle], patch.normal, buffer, tolerance);
            out.push(Manifold { lead: patch.lead, ..manifold });
        }
        self.patches.clear();
        self.points.clear();
    }
}
