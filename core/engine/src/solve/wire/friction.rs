//! How much friction a wire's contact can give.
//!
//! A rope that turns by θ at a contact slips along itself once
//!
//! ```text
//! |T₂ − T₁| = tanh(μ·θ/2)·(T₁ + T₂),   which is   T₂ = T₁·e^(μ·θ)
//! ```
//!
//! so a wrap follows the capstan law however few bends it has. Whatever else presses the rope there,
//! and all slipping across it, goes by Coulomb's law. The forces behind both are the last known ones.
//!
//! Friction is solved as a drag that gives its limit at the last known speed of slip. That speed falls
//! to a creep where the limit is enough, and grows where it is not. Unlike a bound, a drag that was
//! guessed wrongly adds no energy, and it leaves the solver no choices to try.

use super::Wires;
use super::touch::{Other, Touch};
use crate::solve::direct::Row;
use crate::tolerances::{BREAKAWAY_SPEED, CREEP_SPEED, FRICTION_MISFIT, LOCAL_FRICTION_MISFIT};
use crate::{Fx, RopeProps, Vec3, Wide, fx};

#[derive(Clone, Copy, Default)]
pub(super) struct Friction {
    pub plain: Fx,
    pull: Fx,
    /// For the rope and the other rope: tanh(μ·θ/2), and that over sin(θ/2).
    wraps: [[Fx; 2]; 2],
    /// The impulses that its rows were last allowed.
    limits: [Wide; 2],
    /// The speed of slip at which they were to give that.
    slip: Fx,
}

impl Friction {
    pub fn on_body(rope: &RopeProps, body: Fx) -> Self {
        Self::of(rope, [body; 2])
    }

    pub fn between(rope: &RopeProps, other: &RopeProps) -> Self {
        Self::of(rope, [other.friction, other.friction_pull.unwrap_or(other.friction)])
    }

    fn of(rope: &RopeProps, other: [Fx; 2]) -> Self {
        let mean = |a: Fx, b: Fx| if a == b { a } else { (a * b).sqrt() };
        let pull = rope.friction_pull.filter(|_| rope.subdivide).unwrap_or(rope.friction);
        Self { plain: mean(rope.friction, other[0]), pull: mean(pull, other[1]), ..Self::default() }
    }

    /// Takes the directions in which each rope comes and goes.
    pub fn wrap(&mut self, directions: [[Vec3; 2]; 2], has_second: bool) {
        for (wrap, [behind, ahead]) in self.wraps.iter_mut().zip(directions).take(1 + usize::from(has_second))
        {
            let sine = (ahead - behind).length().half();
            *wrap = if sine < fx!(0.02) || self.pull == Fx::ZERO {
                [tanh(self.pull * sine), self.pull]
            } else {
                let square = sine * sine;
                let half_turn = match sine < fx!(0.3) {
                    true => sine * (Fx::ONE + square * (fx!(0.16666667) + square * fx!(0.078))),
                    false => sine.atan2((ahead + behind).length().half()),
                };
                let share = tanh(self.pull * half_turn);
                [share, share / sine]
            };
        }
    }
}

/// Within 1% for any value that is not negative, and far closer below 1.
fn tanh(value: Fx) -> Fx {
    let (value, square) = (value.min(fx!(3.5)), value.min(fx!(3.5)) * value.min(fx!(3.5)));
    (value * (fx!(105) + square.times(10)) / (fx!(105) + square * (fx!(45) + square))).min(Fx::ONE)
}

impl Wires {
    /// The sum of a point's two tensions, and how much of a push they account for.
    fn pressing(&self, point: u32, normal: Vec3, push: Wide) -> (Wide, Wide) {
        let (mut sum, mut pressing) = (Wide::ZERO, Wide::ZERO);
        for (edge, sign) in self.point(point).edges.into_iter().zip([Fx::ONE, -Fx::ONE]) {
            if let Some(edge) = self.edges.get(edge as usize) {
                sum += self.tension(edge);
                pressing += self.tension(edge) * (edge.direction.dot(normal) * sign);
            }
        }
        (sum, pressing.clamp(Wide::ZERO, push))
    }

    /// The most impulse in each row of friction, and whether tension is most of the push.
    fn friction_limits(&self, touch: &Touch) -> ([Wide; 2], bool) {
        let (friction, mut is_tense) = (&touch.friction, false);
        let mut along = |side: usize, point: u32, normal: Vec3| {
            let ((sum, pressing), [share, coefficient]) =
                (self.pressing(point, normal, touch.push), friction.wraps[side]);
            is_tense |= pressing.times(2) > touch.push;
            let of_tension = if touch.slides[side] {
                (sum * share).min(pressing.times(2) * coefficient)
            } else {
                pressing * coefficient
            };
            of_tension + (touch.push - pressing) * friction.plain
        };
        let limits = match touch.other {
            Other::Rope(other) if touch.slides[1] => {
                [along(0, touch.point, touch.normal), along(1, other, -touch.normal)]
            }
            _ => [along(0, touch.point, touch.normal), touch.push * friction.plain],
        };
        (limits, is_tense)
    }

    /// Makes the rows of friction give their limit at the last known speed of slip.
    pub(super) fn limit_friction(&mut self, at: usize, rows: &mut [Row]) {
        let limits = self.friction_limits(&self.touches[at]).0;
        let touch = &mut self.touches[at];
        (touch.friction.limits, touch.friction.slip) = (limits, touch.grasp.slip.max(CREEP_SPEED));
        for (row, limit) in touch.friction_rows().into_iter().zip(limits) {
            if limit > Wide::ZERO {
                rows[row].compliance += (Wide::from(touch.friction.slip) / limit).min(Wide::ONE.scaled(40));
            } else {
                rows[row].bounds = [Wide::ZERO; 2];
            }
        }
    }

    pub(super) fn review_touch(&mut self, at: usize) -> bool {
        if matches!(self.touches[at].other, Other::Attachment(_)) {
            return true;
        }
        let (limits, is_tense) = self.friction_limits(&self.touches[at]);
        let (mass, touch) = (self.point(self.touches[at].point).mass, &mut self.touches[at]);
        let (slip, used) = (touch.grasp.slip, touch.grasp.slip / touch.friction.slip);
        let [given, limit] = [touch.friction.limits, limits].map(|[along, across]| along + across);
        let excess = given * used - limit;
        touch.grasp.is_tense = is_tense;
        if excess > limit.scaled(-7) {
            // A contact that breaks away would take many rounds to gather speed from a creep.
            touch.grasp.slip = slip.max(BREAKAWAY_SPEED);
        }
        let misfit = if slip > BREAKAWAY_SPEED { excess.abs() } else { excess };
        misfit <= limit.scaled(-4)
            || misfit * touch.inverse_mass <= FRICTION_MISFIT.into() && misfit <= mass * LOCAL_FRICTION_MISFIT
    }
}
