//! Contact manifolds between shapes.
//!
//! A pair of convex pieces first gets a normal, from a closed form, separating axes or a search.
//! The two faces that look at each other along it are then clipped against each other, and what is
//! left is reduced to four points. A piece whose shift would close the gap is first advanced to
//! where it touches.

mod boxes;
mod clip;
mod creases;
mod deflection;
mod face;
mod manifold;
mod pair;
mod patches;
mod path;
mod rounds;
mod surface;
mod triangle;

use alloc::vec::Vec;

pub(super) use clip::Clipper;
use deflection::Deflection;
pub use manifold::{Manifold, ManifoldPoint};
#[cfg(test)]
pub(super) use pair::clipped;
use pair::collide_convex;
pub(super) use patches::Patches;
use rounds::{Round, collide_rounds};
use tautline_base::{Fx, Pose, Quat, Vec3, fx};

use crate::convex::Convex;
use crate::shape::Layout;
use crate::{Aabb, Bvh, Shape, Workspace};

/// Distances too small to choose by. They keep a manifold's points the same from tick to tick
/// while rounding and the solver move its shapes about.
#[derive(Clone, Copy)]
struct Tolerance {
    /// A corner this far past an edge is not clipped, and points this close count as one.
    slop: Fx,
    /// Separations that differ by this much count as equal.
    tie: Fx,
}

impl Tolerance {
    #[inline]
    fn for_size(size: Fx) -> Self {
        let slop = size.over(64).min(fx!(0.0005));
        Self { slop, tie: slop.over(8) }
    }

    /// Whether a separation is no deeper than that of a body at rest.
    #[inline]
    fn is_shallow(self, separation: Fx) -> bool {
        separation >= -self.slop.times(8)
    }
}

/// Shifts and margins are cut to this, 1,000 km, so that products need not saturate.
const FARTHEST: Fx = Fx::from_int(1 << 20);

/// Appends the manifolds of two shapes, of which `a` is expected to move by `shift` against `b`.
///
/// Each pair of convex pieces is swept on its own. If it hits, its manifold is that of the first
/// touch, and if it misses, it has none that stops the shift. Every point comes within `margin`
/// during the shift, except in the manifolds that a body may slide into after a hard hit.
///
/// Those come last. The others come in order of the solid's part and then the other's, where the
/// solid is `a` unless `a` is a mesh or a height field.
#[expect(clippy::too_many_arguments, reason = "two placed shapes, their motion and two buffers")]
pub fn collide(
    a: &Shape,
    pose_a: &Pose,
    b: &Shape,
    pose_b: &Pose,
    shift: Vec3,
    margin: Fx,
    work: &mut Workspace,
    out: &mut Vec<Manifold>,
) {
    // Solids meet in world axes about the first one's origin.
    let here = Pose::new(Vec3::ZERO, pose_a.rotation);
    let mut there = Pose::new(pose_b.position - pose_a.position, pose_b.rotation);
    if there.position.max_norm() > FARTHEST.times(4) {
        return;
    }
    let (shift, margin) = (shift.each_at_most(FARTHEST), margin.min(FARTHEST));
    if let (Layout::Convex(core_a, radius_a), Layout::Convex(core_b, radius_b)) = (a.layout(), b.layout()) {
        // This spares balls and capsules their matrices.
        if let (Some(a), Some(b)) =
            (Round::at(&core_a, radius_a, &here), Round::at(&core_b, radius_b, &there))
        {
            return collide_rounds(a, &b, [0, 0], (shift, margin), out);
        }
        let (mut a, b) = (Convex::new(core_a, radius_a, &here), Convex::new(core_b, radius_b, &there));
        return collide_convex(&mut a, &b, [0, 0], (shift, margin), work, out);
    }
    let first = out.len();
    collide_pieces((a, &here), (b, &there), (shift, margin), work, out);
    let size = || a.inner_radius().max(b.inner_radius());
    if let Some(deflection) = Deflection::of(&out[first..], shift, size) {
        let first_new = out.len();
        there.position -= deflection.lead;
        collide_pieces((a, &here), (b, &there), (Vec3::ZERO, margin + deflection.slide), work, out);
        deflection.merge(out, first, first_new);
    }
}

fn collide_pieces(
    (a, here): (&Shape, &Pose),
    (b, there): (&Shape, &Pose),
    (shift, margin): (Vec3, Fx),
    work: &mut Workspace,
    out: &mut Vec<Manifold>,
) {
    match (a.layout(), b.layout()) {
        (Layout::Mesh(_), Layout::Mesh(_)) | (Layout::Unlinked, _) | (_, Layout::Unlinked) => {}
        (_, Layout::Mesh(mesh)) => {
            let (start, (pose, shift)) = (out.len(), seen_from(there, here, shift));
            a.for_each_part(&pose, |index, part| {
                surface::collide_mesh(part, index, mesh, (shift, margin), work, out);
            });
            out[start..].iter_mut().for_each(|manifold| manifold.place(there));
        }
        (Layout::Mesh(mesh), _) => {
            let (start, (pose, shift)) = (out.len(), seen_from(here, there, -shift));
            b.for_each_part(&pose, |index, part| {
                surface::collide_mesh(part, index, mesh, (shift, margin), work, out);
            });
            for manifold in &mut out[start..] {
                manifold.reverse();
                manifold.place(here);
            }
        }
        (_, Layout::Convex(core, radius)) => {
            let b = Convex::new(core, radius, there);
            let reach = swept(&b.aabb(), -shift, margin);
            a.for_each_part(here, |index, part| {
                if part.aabb().overlaps(&reach) {
                    collide_convex(&mut { *part }, &b, [index, 0], (shift, margin), work, out);
                }
            });
        }
        (_, Layout::Compound(compound)) => a.for_each_part(here, |index, part| {
            let back = Pose::new(Vec3::ZERO, there.rotation.inverse());
            let bounds = part.aabb().moved(-there.position).placed(&back);
            work.gather(&compound.tree, &swept(&bounds, back.rotation * shift, margin));
            for slot in 0..work.nearby.len() {
                let (parts, other) = ([index, work.nearby[slot]], compound.part(work.nearby[slot], there));
                collide_convex(&mut { *part }, &other, parts, (shift, margin), work, out);
            }
        }),
    }
}

/// A solid's pose and shift in a mesh's space. Most meshes are not turned.
#[inline]
fn seen_from(mesh: &Pose, solid: &Pose, shift: Vec3) -> (Pose, Vec3) {
    if mesh.rotation == Quat::IDENTITY {
        return (Pose::new(solid.position - mesh.position, solid.rotation), shift);
    }
    (mesh.relative(solid), mesh.rotation.inverse() * shift)
}

/// More than bounds can be out by when they are turned into another shape's space.
pub(super) const PADDING: Fx = fx!(0.0001);

/// The bounds of all that a box comes within `margin` of during a shift.
#[inline]
fn swept(bounds: &Aabb, shift: Vec3, margin: Fx) -> Aabb {
    bounds.union(&bounds.moved(shift)).grown(margin.max(Fx::ZERO) + PADDING)
}

impl Workspace {
    /// Lists in order the items that overlap some bounds.
    fn gather(&mut self, tree: &Bvh, bounds: &Aabb) {
        self.nearby.clear();
        tree.overlapping(bounds, |index| self.nearby.push(index));
        self.nearby.sort_unstable();
    }
}
