//! Contact recycling, after Catto's Box3D: a manifold is kept from tick to tick until its bodies have moved a set way
//! against each other.
//!
//! The solver moves its points and follows their gaps. What is left out is the change in which features touch, and a
//! feature that had no point was further away than the bodies may move.

use tautline_base::limits::MAX_SIZE;
use tautline_base::math::lean::Lean;

use super::broad_phase::Moving;
use super::patch::{Found, Patch, Tread};
use crate::model::contact::Memory;
use crate::tolerances::{CONTACT_MARGIN, MANIFOLD_LEEWAY, MANIFOLD_TICKS};
use crate::{Body, Contact, Fx, Vec3, Wide, wide};

/// An offset is remembered with this many fewer fractional bits than an [`Fx`] has.
const COARSER: u32 = 10;

/// Whether two bodies are where a step left them, and will not use up their margin in this one.
#[inline]
pub(super) fn may_recycle([a, b]: [&Moving; 2]) -> bool {
    let is_unchanged = |body: &Body| body.cache.is_stepped() || !body.rest.is_awake();
    is_unchanged(a.body)
        && is_unchanged(b.body)
        && (a.shift - b.shift).rough_length() + a.swing + b.swing <= CONTACT_MARGIN - MANIFOLD_LEEWAY
}

impl Contact {
    /// Whether its manifold may be used again. A file may hold any normal or point.
    #[inline]
    pub(super) fn is_remembered(&self, bodies: [&Moving; 2]) -> bool {
        self.cache.memory.leeway > 0
            && (1..=4).contains(&self.cache.memory.count)
            && (self.normal.length_squared() - Wide::ONE).abs() < wide!(1e-6)
            && (self.point - bodies[0].pose.position).max_norm() <= MAX_SIZE.times(2)
    }

    /// The contact as a new tick starts it.
    #[inline]
    pub(super) fn recycled(&self, [a, b]: [&Moving; 2], is_touching: bool) -> Found {
        let Memory { count, face, offsets, gaps, .. } = self.cache.memory;
        let offset =
            |[x, y, z]: [i32; 3]| Lean([x.into(), y.into(), z.into()]).each(|part| part << COARSER).into();
        let mut patch = Patch {
            normal: self.normal,
            count: count.into(),
            parts: self.parts,
            face: face.map(usize::from),
            levers: [self.point - a.center(), self.point - b.center()],
            offsets: [offset(offsets[0]), offset(offsets[1]), offset(offsets[2]), offset(offsets[3])],
            gaps: gaps.map(|gap| Fx::from_bits(gap.into())),
            tread: Tread::Plain,
        };
        if patch.face.is_none() {
            patch.levers[1] += patch.normal * patch.least_gap();
        }
        Found { contact: Self { is_touching, force: Fx::ZERO, ..*self }, patch, is_new: false }
    }
}

impl Memory {
    /// For a patch that has just been found where its bodies are. It has no points until the solver notes them.
    pub(super) fn fresh(patch: &Patch, bodies: [&Body; 2]) -> Self {
        let solid = bodies.into_iter().map(|body| body.thickness).filter(|&thickness| thickness > Fx::ZERO);
        let leeway = solid.fold(MANIFOLD_LEEWAY, |leeway, thickness| leeway.min(thickness.over(8)));
        // Without a flat face, the normal changes as the bodies slide.
        let leeway = if patch.face.is_some() { leeway } else { leeway.over(8) };
        Self { leeway: leeway.to_bits() as i32, ..Self::default() }
    }

    /// Notes how a tick ends, in which the bodies' surfaces have moved against each other by `drift`.
    #[inline]
    pub(crate) fn note(&mut self, patch: &Patch, drift: Fx) {
        let spent =
            drift + Fx::from_bits(self.leeway.into()).min(MANIFOLD_LEEWAY).over(MANIFOLD_TICKS) + Fx::EPSILON;
        let leeway = i64::from(self.leeway).saturating_sub(spent.to_bits());
        *self = Self::default();
        if leeway <= 0 {
            return;
        }
        let (count, face) = (patch.count as u8, patch.face.map(|side| side == 1));
        let (mut noted, mut fits) = (Self { leeway: leeway as i32, count, face, ..*self }, true);
        for (at, gap) in patch.gaps().iter().enumerate() {
            let offset: Vec3 = patch.offsets[at];
            let offset = Lean::from(offset).each(|part| ((part >> (COARSER - 1)) + 1) >> 1);
            fits &= offset.is_within(1 << 31) && i32::try_from(gap.to_bits()).is_ok();
            noted.offsets[at] = [offset.0[0] as i32, offset.0[1] as i32, offset.0[2] as i32];
            noted.gaps[at] = gap.to_bits() as i32;
        }
        if fits {
            *self = noted;
        }
    }
}
