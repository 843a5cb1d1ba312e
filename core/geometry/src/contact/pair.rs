//! One convex piece of a solid against another.

use alloc::vec::Vec;

use tautline_base::{Fx, Vec3};

use super::boxes::{Cuboid, Verdict, collide_boxes};
use super::path::Path;
use super::rounds::{Round, collide_rounds};
use super::{Clipper, Manifold, ManifoldPoint, Tolerance};
use crate::Workspace;
use crate::convex::{Convex, Core};
use crate::distance::{Gap, gap, gap_of_box_and_capsule};

/// Appends the manifold where `a` first touches `b` along its shift, or where it is found to miss.
pub(super) fn collide_convex(
    a: &mut Convex,
    b: &Convex,
    parts: [u32; 2],
    (shift, margin): (Vec3, Fx),
    work: &mut Workspace,
    out: &mut Vec<Manifold>,
) {
    if let (Some(a), Some(b)) = (Round::of(a), Round::of(b)) {
        return collide_rounds(a, &b, parts, (shift, margin), out);
    }
    let mut path = Path::new(shift, margin, Tolerance::for_size(a.size().min(b.size())));
    let Some((normal, distance)) = approach(a, b, &mut path, work) else { return };
    if let Some(manifold) = path.manifold(parts, normal, &mut work.clipper.points) {
        path.finish(manifold, distance, out);
    }
}

/// Advances `a` and leaves its points in the clipper. It gives their normal, and the gap that is left.
#[inline]
fn approach(a: &mut Convex, b: &Convex, path: &mut Path, work: &mut Workspace) -> Option<(Vec3, Fx)> {
    loop {
        let gap = match separating_axes(a, b, path, work) {
            Verdict::Apart => return None,
            Verdict::Faces(normal, distance) => return Some((normal, distance)),
            Verdict::Closing(normal, distance) => {
                a.frame.origin += path.advance(normal, distance)?;
                continue;
            }
            Verdict::Edges(gap) => gap,
            Verdict::Unsure => gap_of_box_and_capsule(a, b)
                .or_else(|| gap(a, b, path.longest_reach(), &mut work.expansion))?,
        };
        if gap.distance > path.reach(gap.normal) {
            return None;
        }
        match path.advance(gap.normal, gap.distance) {
            Some(step) => a.frame.origin += step,
            None => return Some((clip_across(a, b, gap, path.tolerance, &mut work.clipper), gap.distance)),
        }
    }
}

#[inline]
fn separating_axes(a: &Convex, b: &Convex, path: &Path, work: &mut Workspace) -> Verdict {
    let (Core::Box { half_extents: half_a }, Core::Box { half_extents: half_b }) = (a.core, b.core) else {
        return Verdict::Unsure;
    };
    let pair = [Cuboid { frame: &a.frame, half: half_a }, Cuboid { frame: &b.frame, half: half_b }];
    collide_boxes(&pair, path, &mut work.clipper)
}

/// Finds the points about a gap, and gives their normal.
#[inline]
fn clip_across(a: &Convex, b: &Convex, gap: Gap, tolerance: Tolerance, clipper: &mut Clipper) -> Vec3 {
    if a.is_ball() || b.is_ball() {
        clipper.set_point(ManifoldPoint { offset: gap.point, separation: gap.distance, feature: 0 });
        return gap.normal;
    }
    clipper.choose_faces(a, b, gap.normal, tolerance);
    let gap = clipper.squared_to_a_face(a, b, gap, tolerance);
    clipper.clip_with_witness(a, b, &gap, tolerance);
    gap.normal
}

/// The points of the general path, for tests to compare closed forms with.
#[cfg(test)]
pub(crate) fn clipped(a: &Convex, b: &Convex, gap: Gap) -> Vec<ManifoldPoint> {
    let mut clipper = Clipper::default();
    clip_across(a, b, gap, Tolerance::for_size(a.size().min(b.size())), &mut clipper);
    clipper.points
}
