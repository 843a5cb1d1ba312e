//! Keeps a pile's manifolds from tick to tick, for as long as their bodies have hardly moved.
//!
//! The solver follows each gap, and the points move with the first body. What is left out is of the order of the
//! distance that the two have moved since the manifold was found, which its leeway bounds.

use tautline_base::limits::MAX_SIZE;
use tautline_base::math::lean::Lean;
use tautline_geometry::{Manifold, ManifoldPoint};

use super::found::{Found, Placed};
use crate::model::contact::Memory;
use crate::tolerances::{MANIFOLD_LEEWAY, MANIFOLD_TICKS, RECALL_SPEED};
use crate::{Body, Contact, Fx, Vec3, Wide, wide};

/// An offset is remembered with this many fewer fractional bits than an [`Fx`] has.
const COARSER: u32 = 10;

/// Whether a body is where its pile left it or is asleep, and is not about to go far.
#[inline]
pub(crate) fn is_settled(body: &Body) -> bool {
    let size = |vector: Vec3| Fx::from_bits(Lean::from(vector).any_bits() as i64);
    let is_slow = || size(body.velocity) + size(body.angular_velocity) * body.reach <= RECALL_SPEED;
    !body.rest.is_awake() || body.is_piled && [body.force, body.torque] == [Vec3::ZERO; 2] && is_slow()
}

impl Contact {
    /// Whether its manifold may be used again, if both its bodies are settled. A file may hold any normal or point.
    #[inline]
    pub(crate) fn is_remembered(&self, first: &Body) -> bool {
        self.cache.memory.leeway > 0
            && (1..=4).contains(&self.cache.memory.count)
            && (self.normal.length_squared() - Wide::ONE).abs() < wide!(1e-6)
            && (self.point - first.pose.position).max_norm() <= MAX_SIZE.times(2)
    }

    /// The contact as a new tick starts it.
    #[inline]
    pub(crate) fn recalled(&self, first: &Body, is_touching: bool) -> Found {
        let (memory, middle) = (&self.cache.memory, Lean::from(self.point - first.pose.position));
        let point = |at: usize| {
            let [x, y, z] = memory.offsets[at];
            let offset = middle + Lean([x.into(), y.into(), z.into()]).each(|part| part << COARSER);
            let separation = Fx::from_bits(memory.gaps[at].into());
            ManifoldPoint { offset: offset.into(), separation, feature: self.cache.features[at] }
        };
        let points = [point(0), point(1), point(2), point(3)];
        let manifold =
            Manifold { parts: [0; 2], normal: self.normal, lead: Vec3::ZERO, count: memory.count, points };
        let geometry = Some(Placed { manifold, origin: first.pose.position, lead: Vec3::ZERO });
        Found { contact: Self { is_touching, force: Fx::ZERO, ..*self }, geometry }
    }
}

impl Memory {
    /// For a manifold that has just been found where the bodies are. It has no points until a pile notes them.
    pub(crate) fn fresh(bodies: [&Body; 2]) -> Self {
        let leeway = bodies[0].reach.min(bodies[1].reach).over(1024).min(MANIFOLD_LEEWAY);
        Self { leeway: leeway.to_bits() as i32, ..Self::default() }
    }

    /// Notes how a tick ends, in which the bodies' surfaces have moved by `drift`. `middle` is the contact's point
    /// from the manifold's origin.
    #[inline]
    pub(crate) fn note(&mut self, manifold: &Manifold, middle: Vec3, gaps: [Fx; 4], drift: Fx) {
        let spent = drift + MANIFOLD_LEEWAY.over(MANIFOLD_TICKS);
        let leeway = i64::from(self.leeway).saturating_sub(spent.to_bits());
        let mut noted = Self { leeway: leeway as i32, count: manifold.count, ..Self::default() };
        let mut fits = leeway > 0;
        for (at, point) in manifold.points().iter().enumerate() {
            let offset = Lean::from(point.offset - middle).each(|part| ((part >> (COARSER - 1)) + 1) >> 1);
            fits &= offset.is_within(1 << 31) && i32::try_from(gaps[at].to_bits()).is_ok();
            noted.offsets[at] = [offset.0[0] as i32, offset.0[1] as i32, offset.0[2] as i32];
            noted.gaps[at] = gaps[at].to_bits() as i32;
        }
        *self = if fits { noted } else { Self::default() };
    }
}
