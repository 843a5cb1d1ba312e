//! What all parts of a joint share: a line along which the frames move, and a demand on it.
//!
//! With r the levers and n a direction, the speed of frame A against frame B is
//!
//! ```text
//! sliding:  n·(v_a + ω_a×r_a − v_b − ω_b×r_b)  − n·(bend_b − bend_a + h·ω_b×u)
//! turning:  n·(ω_a − ω_b)                      − n·(δ_b − δ_a + h·ω_b×ω_a/2)
//! ```
//!
//! The first term is J·v, with J from the start of the substep. The second allows for the arcs
//! that both follow until its end, and u is a slider's velocity along its axis. Together they keep
//! a swing's energy.

use tautline_base::math::Fine;
use tautline_base::math::unsaturated::LeanVector;

use super::side::Side;
use crate::model::twist::Twist;
use crate::{Fx, Vec3, Wide};

#[derive(Clone, Copy, Default)]
pub(in crate::solve) struct Line {
    pub jacobian: [Twist; 2],
    /// The J·v at which the frames do not move along the line.
    pub allowance: Fx,
}

#[derive(Clone, Copy)]
pub(in crate::solve) enum Demand {
    /// No motion, but for taking back an error at this speed.
    Hold { closing: Fx },
    /// No more motion backwards than closes this gap, which is below zero past the stop.
    Stop { gap: Fx },
    /// The same, with an impulse of at most `cap`. Easing leaves it alone.
    WeakStop { gap: Fx, cap: Wide },
    /// This speed, less `give` for each unit of an impulse that is at most `cap`.
    Drive { speed: Fx, give: Wide, cap: Wide },
}

/// Makes a joint's lines for one substep.
pub(super) struct Lines {
    levers: [Vec3; 2],
    pub sliding_allowance: Vec3,
    pub turning_allowance: Vec3,
    /// The spin of A against B that arcs are reckoned from.
    pub spin: Vec3,
    pub h: Fine,
}

impl Lines {
    #[inline(always)]
    pub fn new(sides: &[Side; 2], glide: Vec3, h: Fine) -> Self {
        let (lines, [a, b]) = (Self::of_turns(sides, h), sides);
        let carried = if glide == Vec3::ZERO { glide } else { b.turning.spin.lean_times(h).cross(glide) };
        Self { sliding_allowance: b.bend(h) - a.bend(h) + carried, ..lines }
    }

    /// For [`turning`](Self::turning) lines only.
    #[inline(always)]
    pub fn of_turns(sides: &[Side; 2], h: Fine) -> Self {
        let [a, b] = [sides[0].turning, sides[1].turning];
        Self {
            levers: [sides[0].lever, sides[1].lever],
            sliding_allowance: Vec3::ZERO,
            turning_allowance: b.tumble - a.tumble + b.spin.lean_times(h).lean_cross(a.spin).map(Fx::half),
            spin: a.spin - b.spin,
            h,
        }
    }

    #[inline(always)]
    pub fn sliding(&self, along: Vec3) -> Line {
        let side = |linear, lever: Vec3| Twist { linear, angular: lever.lean_cross(linear) };
        Line {
            jacobian: [side(along, self.levers[0]), side(-along, self.levers[1])],
            allowance: along.lean_dot(self.sliding_allowance),
        }
    }

    #[inline(always)]
    pub fn turning(&self, about: Vec3) -> Line {
        Line {
            jacobian: [
                Twist { linear: Vec3::ZERO, angular: about },
                Twist { linear: Vec3::ZERO, angular: -about },
            ],
            allowance: about.lean_dot(self.turning_allowance),
        }
    }
}

impl Line {
    #[inline(always)]
    pub fn is_sliding(&self) -> bool {
        self.jacobian[0].linear != Vec3::ZERO
    }

    #[inline(always)]
    pub fn reversed(self) -> Self {
        let reversed = |side: Twist| Twist { linear: -side.linear, angular: -side.angular };
        Self {
            jacobian: [reversed(self.jacobian[0]), reversed(self.jacobian[1])],
            allowance: -self.allowance,
        }
    }
}
