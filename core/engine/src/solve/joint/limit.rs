//! The parts that bound a freedom: a pair of limits, and a ball's cone.
//!
//! Each is a stop, with a gap g that must not fall below zero:
//!
//! ```text
//! limits  g = x − min  and  g = max − x     for the angle or offset x
//! cone    g = sin(cone − φ)                 for the angle φ between the two axes
//!
//! ġ ≥ −max(g, 0)/h,   Λ ≥ 0
//! ```
//!
//! A stop may close its whole gap in one substep and no more, so it is reached without rebound.

use alloc::vec::Vec;

use tautline_base::math::unsaturated::{LeanScalar, LeanVector};

use super::part::{Demand, Line, Lines};
use crate::{Fx, Vec3};

/// The gaps to the lower and the upper limit.
pub(super) fn gaps(limits: Option<[Fx; 2]>, travel: Fx) -> [Fx; 2] {
    limits.map_or([Fx::MAX; 2], |[min, max]| [travel - min, max - travel])
}

#[inline(always)]
pub(super) fn limit_parts(line: Line, [lower, upper]: [Fx; 2], emit: &mut impl FnMut(Line, Demand)) {
    emit(line, Demand::Stop { gap: lower });
    emit(line.reversed(), Demand::Stop { gap: upper });
}

#[derive(Clone, Copy)]
pub(super) struct Cone {
    sin: Fx,
    cos: Fx,
    /// A turn of frame A about this closes φ.
    inward: Vec3,
    /// Frame A's axis.
    axis: Vec3,
    pub gap: Fx,
}

/// The cones that were last asked for, in that order. A sine is dear, and each tick asks for the same ones.
#[derive(Default)]
pub(super) struct Cones {
    known: Vec<(Fx, Cone)>,
    next: usize,
}

impl Cones {
    pub fn rewind(&mut self) {
        self.next = 0;
    }

    pub fn get(&mut self, half_angle: Fx) -> Cone {
        let at = self.next;
        self.next += 1;
        match self.known.get_mut(at) {
            Some(known) if known.0 == half_angle => {}
            Some(known) => *known = (half_angle, Cone::new(half_angle)),
            None => self.known.push((half_angle, Cone::new(half_angle))),
        }
        self.known[at].1
    }
}

impl Cone {
    fn new(half_angle: Fx) -> Self {
        let (sin, cos) = half_angle.sin_cos();
        Self { sin, cos, inward: Vec3::X, axis: Vec3::Z, gap: Fx::ZERO }
    }

    pub fn measure(&mut self, [a, b]: [Vec3; 2]) {
        let across = a.lean_cross(b);
        (self.axis, self.inward) = (a, across.normalized().unwrap_or_else(|| b.perpendicular()));
        let (sin, cos) = (across.lean_dot(self.inward), a.lean_dot(b));
        let is_near = self.cos * cos + self.sin * sin > Fx::ZERO;
        self.gap = match is_near {
            true => self.sin * cos - self.cos * sin,
            false if cos > self.cos => Fx::FRAC_PI_2,
            false => -Fx::FRAC_PI_2,
        };
    }

    #[inline(always)]
    pub fn part(&self, lines: &Lines, emit: &mut impl FnMut(Line, Demand)) {
        // An axis that goes round the rim leaves it along a great circle, which its twist bends.
        let [round, twist] =
            [lines.spin.lean_dot(self.axis.lean_cross(self.inward)), lines.spin.lean_dot(self.axis)];
        let mut line = lines.turning(self.inward);
        line.allowance +=
            ((round.lean_mul(self.cos).lean_mul(self.sin.positive_recip()) + twist) * round * lines.h).half();
        emit(line, Demand::Stop { gap: self.gap });
    }
}
