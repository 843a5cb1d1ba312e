//! Contact manifolds between shapes.
//!
//! A pair of convex pieces first gets a normal, from a closed form, separating axes or a search.
//! The two faces that look at each other along it are then clipped against each other, and what is
//! left is reduced to four points.

mod boxes;
mod clip;
mod creases;
mod face;
mod manifold;
mod patches;
mod surface;

pub(super) use clip::Clipper;
pub use manifold::{Manifold, ManifoldPoint};
pub(super) use patches::Patches;
use tautline_base::{Fx, Pose, Vec3, fx};

use crate::convex::{Convex, Core};
use crate::distance::gap;
use crate::shape::Layout;
use crate::{Shape, Workspace};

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
}

/// Appends the manifolds of two shapes, with every point's separation at most `margin`. They come
/// in order of the solid's part and then the other's, where the solid is `a` unless `a` is a mesh
/// or a height field.
pub fn collide(
    a: &Shape,
    pose_a: &Pose,
    b: &Shape,
    pose_b: &Pose,
    margin: Fx,
    work: &mut Workspace,
    out: &mut alloc::vec::Vec<Manifold>,
) {
    // Solids meet in world axes about the first one's origin.
    let here = Pose::new(Vec3::ZERO, pose_a.rotation);
    let there = Pose::new(pose_b.position - pose_a.position, pose_b.rotation);
    match (a.layout(), b.layout()) {
        (Layout::Convex(core_a, radius_a), Layout::Convex(core_b, radius_b)) => {
            let (a, b) = (Convex::new(core_a, radius_a, &here), Convex::new(core_b, radius_b, &there));
            out.extend(collide_convex(&a, &b, [0, 0], margin, work));
        }
        (Layout::Mesh(_), Layout::Mesh(_)) | (Layout::Unlinked, _) | (_, Layout::Unlinked) => {}
        (_, Layout::Mesh(mesh)) => a.for_each_part(&there.relative(&here), |index, part| {
            let start = out.len();
            surface::collide_mesh(part, index, mesh, margin, work, out);
            out[start..].iter_mut().for_each(|manifold| manifold.place(&there));
        }),
        (Layout::Mesh(mesh), _) => b.for_each_part(&here.relative(&there), |index, part| {
            let start = out.len();
            surface::collide_mesh(part, index, mesh, margin, work, out);
            for manifold in &mut out[start..] {
                manifold.reverse();
                manifold.place(&here);
            }
        }),
        (_, Layout::Convex(core, radius)) => {
            let b = Convex::new(core, radius, &there);
            let reach = b.aabb().grown(margin.max(Fx::ZERO) + PADDING);
            a.for_each_part(&here, |index, part| {
                if part.aabb().overlaps(&reach) {
                    out.extend(collide_convex(part, &b, [index, 0], margin, work));
                }
            });
        }
        (_, Layout::Compound(compound)) => a.for_each_part(&here, |index, part| {
            let reach =
                part.aabb().moved(-there.position).placed(&Pose::new(Vec3::ZERO, there.rotation.inverse()));
            work.gather(&compound.tree, &reach, margin);
            for slot in 0..work.nearby.len() {
                let other = work.nearby[slot];
                out.extend(collide_convex(part, &compound.part(other, &there), [index, other], margin, work));
            }
        }),
    }
}

/// More than bounds can be out by when they are turned into another shape's space.
pub(super) const PADDING: Fx = fx!(0.0001);

impl Workspace {
    /// Lists in order the items that may be within `margin` of some bounds.
    fn gather(&mut self, tree: &crate::Bvh, bounds: &crate::Aabb, margin: Fx) {
        self.nearby.clear();
        tree.overlapping(&bounds.grown(margin.max(Fx::ZERO) + PADDING), |index| self.nearby.push(index));
        self.nearby.sort_unstable();
    }
}

#[inline]
fn collide_convex(
    a: &Convex,
    b: &Convex,
    parts: [u32; 2],
    margin: Fx,
    work: &mut Workspace,
) -> Option<Manifold> {
    let tolerance = Tolerance::for_size(a.size().min(b.size()));
    let mut known = None;
    if let (Core::Box { half_extents: half_a }, Core::Box { half_extents: half_b }) = (a.core, b.core) {
        let pair = [
            boxes::Cuboid { frame: &a.frame, half: half_a },
            boxes::Cuboid { frame: &b.frame, half: half_b },
        ];
        match boxes::collide_boxes(&pair, margin, tolerance, &mut work.clipper) {
            boxes::Verdict::Apart => return None,
            boxes::Verdict::Faces(normal) => {
                return Manifold::of_points(parts, normal, &mut work.clipper.points, margin, tolerance);
            }
            boxes::Verdict::Edges(gap) => known = Some(gap),
            boxes::Verdict::Unsure => {}
        }
    }
    let mut gap = known.or_else(|| gap(a, b, margin, &mut work.expansion))?;
    if a.is_ball() || b.is_ball() {
        let point = ManifoldPoint { offset: gap.point, separation: gap.distance, feature: 0 };
        return Some(Manifold::of_few(parts, gap.normal, &[point]));
    }
    work.clipper.choose_faces(a, b, gap.normal, tolerance);
    gap = work.clipper.squared_to_a_face(a, b, gap, tolerance);
    work.clipper.clip_with_witness(a, b, &gap, tolerance);
    Manifold::of_points(parts, gap.normal, &mut work.clipper.points, margin, tolerance)
}
