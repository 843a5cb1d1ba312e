//! What a body may slide into after a hard, slanting hit on a shape of many pieces.
//!
//! It then leaves the line that was swept, and in a crease it would pass through the far side.

use alloc::vec::Vec;

use tautline_base::{Fx, Vec3, fx};

use super::Manifold;

/// Where a shift is first stopped, and how the body goes on.
pub(super) struct Deflection {
    pub lead: Vec3,
    /// How far it can slide from there.
    pub slide: Fx,
}

impl Deflection {
    /// It is `None` if the body stays within half its `size` of the swept line.
    pub fn of(manifolds: &[Manifold], shift: Vec3, size: impl Fn() -> Fx) -> Option<Self> {
        let stops = manifolds.iter().filter_map(|manifold| {
            let (gap, closing) = (manifold.least_separation().max(Fx::ZERO), shift.dot(manifold.normal));
            (closing > gap).then_some((gap, closing, manifold.normal))
        });
        let deepest = stops.clone().map(|(gap, closing, _)| closing - gap).max()?;
        let harmless = size().half();
        if deepest <= harmless {
            return None;
        }
        let shares = stops.map(|(gap, closing, normal)| (gap / closing, normal));
        let (share, normal) = shares.min_by_key(|&(share, _)| share)?;
        let (lead, rest) = (shift * share, shift - shift * share);
        let slide = (rest - normal * rest.dot(normal)).length();
        (slide > harmless).then_some(Self { lead, slide })
    }

    /// Takes the manifolds from `first_new` on, which were found at the hit, back to the start. It
    /// drops those that repeat one from `first` on, or that would act before the hit.
    pub fn merge(&self, out: &mut Vec<Manifold>, first: usize, first_new: usize) {
        let mut kept = first_new;
        for index in first_new..out.len() {
            let mut new = out[index];
            let closed = self.lead.dot(new.normal);
            for point in &mut new.points[..usize::from(new.count)] {
                point.separation = point.separation.max(Fx::ZERO) + closed;
            }
            let repeats = |old: &Manifold| {
                (old.normal - new.normal).max_norm() <= fx!(0.0005)
                    && old.least_separation() <= new.least_separation() + fx!(0.0005)
            };
            if new.least_separation() >= Fx::ZERO && !out[first..first_new].iter().any(repeats) {
                out[kept] = Manifold { lead: self.lead, ..new };
                kept += 1;
            }
        }
        out.truncate(kept);
    }
}
