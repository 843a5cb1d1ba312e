//! The parts that bound a freedom: a pair of limits, and a ball's cone.
//!
//! Each is a stop, with a gap g that must not fall below zero:
//!
//! ```text
//! limits  g = x − min  and  g = max − x     for the angle or offset x
//! cone    g = (a·b − cos φ) / sin φ         for the two axes, and the half angle φ
//!
//! ġ ≥ −max(g, 0)/h,   Λ ≥ 0
//! ```
//!
//! A stop may close its whole gap in one substep and no more, so it is reached without rebound.

use super::part::{Demand, Line, Lines};
use crate::{Fx, Vec3};

/// The gaps to the lower and the upper limit.
pub(super) fn gaps(limits: Option<[Fx; 2]>, travel: Fx) -> [Fx; 2] {
    limits.map_or([Fx::MAX; 2], |[min, max]| [travel - min, max - travel])
}

pub(super) fn limit_parts(line: Line, [lower, upper]: [Fx; 2], emit: &mut impl FnMut(Line, Demand)) {
    emit(line, Demand::Stop { gap: lower });
    emit(line.reversed(), Demand::Stop { gap: upper });
}

#[derive(Clone, Copy)]
pub(super) struct Cone {
    sin: Fx,
    cos: Fx,
    axes: [Vec3; 2],
    /// One over the sine of the present angle, or of φ if that is greater.
    scale: Fx,
    pub gap: Fx,
}

impl Cone {
    pub fn new(half_angle: Fx) -> Self {
        let (sin, cos) = half_angle.sin_cos();
        Self { sin, cos, axes: [Vec3::Z; 2], scale: Fx::ONE, gap: Fx::ZERO }
    }

    pub fn measure(&mut self, [a, b]: [Vec3; 2]) {
        self.axes = [a, b];
        self.scale = a.cross(b).length().max(self.sin).positive_recip();
        self.gap = (a.dot(b) - self.cos) * self.scale;
    }

    pub fn part(&self, lines: &Lines, emit: &mut impl FnMut(Line, Demand)) {
        let [a, b] = self.axes;
        let inward = a.cross(b);
        let mut line = lines.turning(match self.gap < Fx::ZERO {
            true => inward.normalized().unwrap_or_else(|| b.perpendicular()),
            false => inward * self.scale,
        });
        // An axis that goes round the rim leaves it along a great circle.
        line.allowance -= b.dot((lines.spin * lines.h).cross(lines.spin.cross(a))).half() * self.scale;
        emit(line, Demand::Stop { gap: self.gap });
    }
}
