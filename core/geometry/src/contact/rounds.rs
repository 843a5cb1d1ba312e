//! Balls and capsules against each other, by the nearest points of their axes (Ericson, Real-Time
//! Collision Detection).

use tautline_base::{Fx, Pose, Vec3, Wide};

use super::face::Corner;
use super::path::Path;
use super::{Manifold, ManifoldPoint, Tolerance};
use crate::convex::{Convex, Core};
use crate::distance::{Gap, Segment, from_to, nearest_points, square_to_both};
use tautline_base::math::unsaturated::{LeanScalar, LeanVector, rotation_matrix};

/// All the points within a radius of a segment, which for a ball has no length.
pub(super) struct Round {
    core: Segment,
    radius: Fx,
}

impl Round {
    #[inline(always)]
    pub fn at(core: &Core, radius: Fx, pose: &Pose) -> Option<Self> {
        Self::new(core, radius, pose.position, || rotation_matrix(pose.rotation).columns[1])
    }

    #[inline(always)]
    pub fn of(piece: &Convex) -> Option<Self> {
        Self::new(&piece.core, piece.radius, piece.frame.origin, || piece.frame.axis())
    }

    #[inline(always)]
    fn new(core: &Core, radius: Fx, center: Vec3, axis: impl FnOnce() -> Vec3) -> Option<Self> {
        let (axis, half_length) = match *core {
            Core::Point => (Vec3::Y, Fx::ZERO),
            Core::Segment { half_height } => (axis(), half_height),
            _ => return None,
        };
        Some(Self { core: Segment { center, axis, half_length }, radius })
    }

    #[inline(always)]
    fn is_ball(&self) -> bool {
        self.core.half_length == Fx::ZERO
    }

    /// The gap to another, unless it stays beyond the margin.
    #[inline(always)]
    fn gap(&self, other: &Self, path: &Path) -> Option<Gap> {
        let (a, b) = (&self.core, &other.core);
        let (from, to) = match (self.is_ball(), other.is_ball()) {
            (true, true) => (a.center, b.center),
            (true, false) => (a.center, b.nearest(a.center)),
            (false, true) => (a.nearest(b.center), b.center),
            (false, false) => nearest_points(a, b),
        };
        let (offset, radii) = (to - from, self.radius + other.radius);
        // Most pairs are beyond the margin and draw no nearer, which takes no root to tell.
        let near = radii + path.margin;
        if offset.length_squared() > Wide::product(near, near) && offset.wide_dot(path.rest) <= Wide::ZERO {
            return None;
        }
        let any_way = || if self.is_ball() && other.is_ball() { Vec3::Y } else { square_to_both(a, b) };
        let Gap { normal, distance, .. } = from_to(from, to, any_way);
        let distance = distance - radii;
        (distance <= path.reach(normal)).then(|| Gap {
            normal,
            distance,
            point: from + normal.lean_mul(self.radius),
        })
    }
}

/// The manifold where `a` first touches `b` along its shift, or where it is found to miss.
pub(super) fn collide_rounds(
    mut a: Round,
    b: &Round,
    parts: [u32; 2],
    (shift, margin): (Vec3, Fx),
    out: &mut alloc::vec::Vec<Manifold>,
) {
    let mut path = Path::new(shift, margin, Tolerance::for_size(a.radius.min(b.radius)));
    let gap = loop {
        let Some(gap) = a.gap(b, &path) else { return };
        let Some(step) = path.advance(gap.normal, gap.distance) else { break gap };
        a.core.center += step;
    };
    let mut manifold = Manifold::empty(parts, gap.normal);
    let mut nearest = ManifoldPoint { offset: gap.point, separation: gap.distance, feature: 0 };
    if !a.is_ball() && !b.is_ball() {
        add_ends(&a, b, &gap, &path, &mut manifold);
        nearest.feature = !0;
    }
    if manifold.least_separation() > gap.distance + path.tolerance.tie {
        manifold.push(nearest);
    }
    path.finish(manifold, gap.distance, out);
}

/// Adds a point at each end of the stretch along which two capsules run side by side.
fn add_ends(a: &Round, b: &Round, gap: &Gap, path: &Path, manifold: &mut Manifold) {
    let (slop, half) = (path.tolerance.slop, b.core.half_length);
    let (offset, cosine) = (a.core.center - b.core.center, a.core.axis.lean_dot(b.core.axis));
    let (middle, spread) = (offset.lean_dot(b.core.axis), cosine.lean_mul(a.core.half_length));
    // Farther to the side than this, the round surfaces have curved away from each other.
    let (most_aside, reach) = (a.radius.min(b.radius).over(8), path.reach(gap.normal));
    let ends = [(-a.core.half_length, middle - spread), (a.core.half_length, middle + spread)];
    for index in 0..2 {
        let ((mut along_a, mut along_b), (_, other_end)) = (ends[index], ends[1 - index]);
        if along_b.abs() > half + slop {
            let cut = along_b.min(half).max(-half);
            if if cut > Fx::ZERO { other_end >= cut - slop } else { other_end <= cut + slop } {
                continue;
            }
            (along_a, along_b) = ((cut - middle) / cosine, cut);
        }
        let arm = a.core.axis.lean_mul(along_a);
        let across = b.core.axis.lean_mul(along_b) - offset - arm;
        let between_cores = across.lean_dot(gap.normal);
        let separation = (between_cores - a.radius - b.radius).max(gap.distance);
        if separation <= reach && (across - gap.normal.lean_mul(between_cores)).max_norm() <= most_aside {
            let offset = a.core.center + arm + gap.normal.lean_mul(a.radius);
            let feature = Corner::end(offset, 0, 0, index as u32).feature;
            manifold.push(ManifoldPoint { offset, separation, feature });
        }
    }
}
