//! A piece's way along its shift, by conservative advancement (Mirtich, Impulse-based Dynamic
//! Simulation of Rigid Body Systems, 1996).
//!
//! The piece is moved up to a plane that separates it from its obstacle, again and again, until the
//! two touch or the rest of the shift stays clear of the plane. It never passes the first touch.

use alloc::vec::Vec;

use tautline_base::{Fx, Vec3};

use super::{Manifold, ManifoldPoint, Tolerance};
use tautline_base::math::unsaturated::LeanVector;

/// The worst case is a path that just grazes, whose gap still falls to a quarter with each step.
const MAX_STEPS: u32 = 24;

#[derive(Clone, Copy)]
pub(super) struct Path {
    /// The part of the shift that has been travelled.
    pub lead: Vec3,
    /// The part that has not.
    pub rest: Vec3,
    pub margin: Fx,
    pub tolerance: Tolerance,
    steps: u32,
}

impl Path {
    #[inline]
    pub fn new(shift: Vec3, margin: Fx, tolerance: Tolerance) -> Self {
        Self { lead: Vec3::ZERO, rest: shift, margin, tolerance, steps: 0 }
    }

    #[inline]
    pub fn has_advanced(&self) -> bool {
        self.steps > 0
    }

    /// The widest gap along a normal that comes within the margin.
    #[inline]
    pub fn reach(&self, normal: Vec3) -> Fx {
        self.margin + self.rest.lean_dot(normal).max(Fx::ZERO)
    }

    /// No less than the reach along any normal.
    #[inline]
    pub fn longest_reach(&self) -> Fx {
        self.margin + self.rest.rough_length()
    }

    /// Whether a gap is too narrow to advance across.
    #[inline]
    pub fn touches(&self, distance: Fx) -> bool {
        distance <= self.tolerance.slop || self.steps == MAX_STEPS
    }

    /// Whether the rest of the shift closes a gap that is still open.
    #[inline]
    pub fn closes(&self, normal: Vec3, distance: Fx) -> bool {
        !self.touches(distance) && self.rest.lean_dot(normal) > distance
    }

    /// Crosses a gap if the shift [`closes`](Self::closes) it, and gives the step.
    #[inline(always)]
    pub fn advance(&mut self, normal: Vec3, distance: Fx) -> Option<Vec3> {
        self.closes(normal, distance).then(|| {
            // Stopping just short keeps the next gap positive, and so its normal sharp.
            let step = self.rest.lean_mul((distance - self.tolerance.tie) / self.rest.lean_dot(normal));
            (self.lead, self.rest, self.steps) = (self.lead + step, self.rest - step, self.steps + 1);
            step
        })
    }

    /// The manifold of those of a clipped face's points that come within the margin.
    #[inline(always)]
    pub fn manifold(
        &self,
        parts: [u32; 2],
        normal: Vec3,
        points: &mut Vec<ManifoldPoint>,
    ) -> Option<Manifold> {
        Manifold::of_points(parts, normal, points, (self.reach(normal), self.tolerance))
    }

    /// Appends the manifold of two solids, which was found here across a gap of `distance`.
    #[inline(always)]
    pub fn finish(&self, mut manifold: Manifold, distance: Fx, out: &mut Vec<Manifold>) {
        let (normal, points) = (manifold.normal, &mut manifold.points[..usize::from(manifold.count)]);
        // Past the closest approach, a plane no longer has the start in front of it.
        if self.has_advanced() && self.lead.lean_dot(normal) < Fx::ZERO {
            return;
        }
        if !self.touches(distance) {
            // Squaring the normal to a face may have turned it into the path of a miss.
            let closing = self.rest.lean_dot(normal);
            points.iter_mut().for_each(|point| point.separation = point.separation.max(closing));
        }
        self.rewind(normal, points);
        manifold.lead = self.lead;
        out.push(manifold);
    }

    /// Takes points that were found here back to the start.
    #[inline]
    pub fn rewind(&self, normal: Vec3, points: &mut [ManifoldPoint]) {
        if self.has_advanced() {
            let closed = self.lead.lean_dot(normal);
            for point in points {
                (point.offset, point.separation) = (point.offset - self.lead, point.separation + closed);
            }
        }
    }
}
