//! One convex piece of a solid against another.

use tautline_base::{Fx, Vec3};

use super::boxes::{Cuboid, Verdict, collide_boxes};
use super::path::Path;
use super::{Manifold, ManifoldPoint, Tolerance};
use crate::Workspace;
use crate::convex::{Convex, Core};
use crate::distance::{Gap, gap, gap_of_box_and_capsule};

/// The manifold where `a` first touches `b` along its shift, or where it is found to miss.
#[inline]
pub(super) fn collide_convex(
    mut a: Convex,
    b: &Convex,
    parts: [u32; 2],
    (shift, margin): (Vec3, Fx),
    work: &mut Workspace,
) -> Option<Manifold> {
    let mut path = Path::new(shift, margin, Tolerance::for_size(a.size().min(b.size())));
    let (mut manifold, distance) = loop {
        let gap = match separating_axes(&a, b, &path, work) {
            Verdict::Apart => return None,
            Verdict::Faces(normal, distance) => {
                break (Manifold::of_points(parts, normal, &mut work.clipper.points, &path)?, distance);
            }
            Verdict::Closing(normal, distance) => {
                a.frame.origin += path.advance(normal, distance)?;
                continue;
            }
            Verdict::Edges(gap) => gap,
            Verdict::Unsure => gap_of_box_and_capsule(&a, b)
                .or_else(|| gap(&a, b, path.longest_reach(), &mut work.expansion))?,
        };
        match path.advance(gap.normal, gap.distance) {
            Some(step) => a.frame.origin += step,
            None => break (across_gap(&a, b, parts, gap, &path, work)?, gap.distance),
        }
    };
    let (normal, points) = (manifold.normal, &mut manifold.points[..usize::from(manifold.count)]);
    if !path.touches(distance) {
        // Squaring the normal to a face may have turned it into the path of a miss.
        let closing = path.rest.dot(normal);
        points.iter_mut().for_each(|point| point.separation = point.separation.max(closing));
    }
    path.rewind(normal, points);
    manifold.lead = path.lead;
    // Past the closest approach, a plane no longer has the start in front of it.
    (!path.has_advanced() || path.lead.dot(normal) >= Fx::ZERO).then_some(manifold)
}

#[inline]
fn separating_axes(a: &Convex, b: &Convex, path: &Path, work: &mut Workspace) -> Verdict {
    let (Core::Box { half_extents: half_a }, Core::Box { half_extents: half_b }) = (a.core, b.core) else {
        return Verdict::Unsure;
    };
    let pair = [Cuboid { frame: &a.frame, half: half_a }, Cuboid { frame: &b.frame, half: half_b }];
    collide_boxes(&pair, path, &mut work.clipper)
}

#[inline]
fn across_gap(
    a: &Convex,
    b: &Convex,
    parts: [u32; 2],
    gap: Gap,
    path: &Path,
    Workspace { clipper, .. }: &mut Workspace,
) -> Option<Manifold> {
    if gap.distance > path.reach(gap.normal) {
        return None;
    }
    if a.is_ball() || b.is_ball() {
        let point = ManifoldPoint { offset: gap.point, separation: gap.distance, feature: 0 };
        return Some(Manifold::of_few(parts, gap.normal, &[point]));
    }
    clipper.choose_faces(a, b, gap.normal, path.tolerance);
    let gap = clipper.squared_to_a_face(a, b, gap, path.tolerance);
    clipper.clip_with_witness(a, b, &gap, path.tolerance);
    Manifold::of_points(parts, gap.normal, &mut clipper.points, path)
}
