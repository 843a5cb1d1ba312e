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

use super::coil::{OWN_TURN, WOUND};
use super::obstacle::Obstacle;
use super::touch::{Other, Touch};
use super::{Kind, Wires};
use crate::solve::clock::Clock;
use crate::solve::drag::{Drag, loosened};
use crate::tolerances::{PATH_SOFTNESS, SQUEEZED_LENGTH, SQUEEZED_TRAVEL};
use crate::{Fx, RopeProps, Vec3, Wide, fx};

#[derive(Clone, Copy, Default)]
pub(super) struct Friction {
    pub plain: Fx,
    pub pull: Fx,
    /// For the rope and the other rope: tanh(μ·θ/2), and that over sin(θ/2).
    wraps: [[Fx; 2]; 2],
    /// How much of the pull of each of their edges presses on the contact.
    leans: [[Fx; 2]; 2],
    /// The most impulse along each direction of friction, in the last solve and in the next.
    given: [Wide; 2],
    limits: [Wide; 2],
    pub drag: Drag,
}

impl Friction {
    pub fn on_body(rope: &RopeProps, body: Fx) -> Self {
        Self::of(rope, [body; 2])
    }

    /// On a piece of a body. A rope that winds onto its own last turn rolls off it, as if it had no friction.
    pub fn on_piece(rope: &RopeProps, on: &Obstacle, piece: u32) -> Self {
        match piece {
            OWN_TURN => Self::default(),
            WOUND => Self::between(rope, rope),
            _ => Self::on_body(rope, on.body.finish(piece).friction),
        }
    }

    pub fn between(rope: &RopeProps, other: &RopeProps) -> Self {
        Self::of(rope, [other.friction, other.friction_pull.unwrap_or(other.friction)])
    }

    fn of(rope: &RopeProps, other: [Fx; 2]) -> Self {
        let mean = |a: Fx, b: Fx| if a == b { a } else { (a * b).sqrt() };
        let pull = rope.friction_pull.filter(|_| rope.subdivide).unwrap_or(rope.friction);
        Self { plain: mean(rope.friction, other[0]), pull: mean(pull, other[1]), ..Self::default() }
    }

    /// Takes the directions in which one of its two ropes comes and goes, and that in which the contact pushes it.
    #[inline]
    pub fn wrap(&mut self, side: usize, [behind, ahead]: [Vec3; 2], normal: Vec3) {
        self.leans[side] = [behind.dot(normal), -ahead.dot(normal)];
        if self.leans[side][0] + self.leans[side][1] < fx!(0.0001) && (ahead - behind).max_norm() < fx!(0.02)
        {
            return self.wraps[side] = [self.pull * (ahead - behind).rough_length().half(), self.pull];
        }
        let sine = if self.pull == Fx::ZERO { Fx::ZERO } else { (ahead - behind).length().half() };
        self.wraps[side] = if sine < fx!(0.02) {
            [self.pull * sine, self.pull]
        } else {
            let square = sine * sine;
            let half_turn = match sine < fx!(0.3) {
                true => sine * (Fx::ONE + square * (fx!(0.16666667) + square * fx!(0.078))),
                false => sine.atan2((ahead + behind).length().half()),
            };
            let share = tanh(self.pull * half_turn);
            [share, share * sine.positive_recip()]
        };
    }

    /// The stiffnesses, as masses, that give its limits at a speed of slip.
    #[inline(always)]
    pub fn drags(&mut self, slip: Fx) -> [Wide; 2] {
        let slowness = self.drag.aim(slip);
        self.given = self.limits;
        self.limits.map(|limit| limit * slowness)
    }
}

/// The capstan law's e^(μ·θ) for the small turn between two directions.
pub(super) fn capstan_ratio(friction: Fx, [behind, ahead]: [Vec3; 2]) -> Fx {
    let exponent = friction * (ahead - behind).length();
    Fx::ONE + exponent + (exponent * exponent).half()
}

/// Within 1% for any value that is not negative, and far closer below 1.
fn tanh(value: Fx) -> Fx {
    let (value, square) = (value.min(fx!(3.5)), value.min(fx!(3.5)) * value.min(fx!(3.5)));
    let below = Fx::ONE + square * (fx!(45) + square).over(105);
    (value * (Fx::ONE + square.times(10).over(105)) * below.positive_recip()).min(Fx::ONE)
}

impl Wires {
    /// The impulses along a point's two edges.
    #[inline(always)]
    fn tensions_at(&self, point: u32) -> [Wide; 2] {
        self.point(point)
            .edges
            .map(|edge| self.edges.get(edge as usize).map_or(Wide::ZERO, |edge| self.tension(edge)))
    }

    /// The most friction along one of a contact's ropes, and whether its tension is most of the push.
    #[inline(always)]
    fn limit_along(touch: &Touch, side: usize, [behind, ahead]: [Wide; 2], plain: Wide) -> (Wide, bool) {
        let (friction, [share, coefficient]) = (&touch.friction, touch.friction.wraps[side]);
        let [from_behind, from_ahead] = friction.leans[side];
        if from_behind == Fx::ZERO && from_ahead == Fx::ZERO {
            return (plain, false);
        }
        let pressing = (behind * from_behind + ahead * from_ahead).clamp(Wide::ZERO, touch.push);
        let of_tension = match touch.slides[side] {
            true => ((behind + ahead) * share).min(pressing.times(2) * coefficient),
            false => pressing * coefficient,
        };
        (of_tension + (touch.push - pressing) * friction.plain, pressing.times(2) > touch.push)
    }

    /// The length of rope that a point stands for, in radii. A squeezed point is that much harder, as on a Winkler
    /// foundation, or a crowd of slack vertices would take the squeeze off those that bear the load.
    fn squeezed_length(&self, point: u32) -> Fx {
        let radius = self.wire_of(point).radius;
        let edges = self.point(point).edges.into_iter().filter_map(|at| self.edges.get(at as usize));
        let length: Fx =
            edges.map(|edge| edge.rest.clamp(radius.over(8), radius.times(SQUEEZED_LENGTH))).sum();
        length.half() / radius
    }

    /// Finds a contact's hardness and its limits of friction from the last known forces. Tells whether tension presses it.
    #[inline]
    pub(super) fn size_touch(&mut self, at: usize, clock: &Clock) -> bool {
        let touch = &self.touches[at];
        let (tensions, mut limits) = (self.tensions_at(touch.point), [(Wide::ZERO, false); 2]);
        let (wire, mut borne) = (self.wire_of(touch.point), clock.weighing(tensions[0].max(tensions[1])));
        // What is well inside has nothing left to keep out, and may be pushed out of two parts at each other.
        borne = if touch.gap < -wire.radius.times(2) {
            wire.mass.scaled(PATH_SOFTNESS + 2)
        } else {
            borne.max(wire.rig_mass)
        };
        if touch.is_squeezed {
            borne = borne * self.squeezed_length(touch.point);
        }
        if touch.push > Wide::ZERO {
            let plain = touch.push * touch.friction.plain;
            limits = [Self::limit_along(touch, 0, tensions, plain), (plain, false)];
            let point = self.point(touch.point);
            // A free end that is pulled round a corner would else lock on the face that it is leaving.
            if point.end != 0 && point.knot.is_none() && point.kind != Kind::Departure {
                let [behind, ahead] = touch.friction.leans[0];
                let pressing = (tensions[0] * behind + tensions[1] * ahead).clamp(Wide::ZERO, touch.push);
                limits.iter_mut().for_each(|limit| limit.0 = (touch.push - pressing) * touch.friction.plain);
            }
            if touch.is_squeezed {
                // With no friction, a wedge would shoot the point along its planes to far beyond where they hold.
                let share =
                    Wide::from(touch.slip * clock.h).share_of(wire.radius.times(SQUEEZED_TRAVEL).into());
                let least = touch.push * share;
                limits.iter_mut().for_each(|limit| limit.0 = limit.0.max(least));
            }
            if let (Other::Rope(other), true) = (touch.other, touch.slides[1]) {
                limits[1] = Self::limit_along(touch, 1, self.tensions_at(other), plain);
            }
        }
        let touch = &mut self.touches[at];
        (touch.borne, touch.friction.limits) = (borne, limits.map(|limit| limit.0));
        limits[0].1 || limits[1].1
    }

    /// By how much the last solve was off the friction that a contact is due, if that is over a sixteenth.
    #[inline]
    pub(super) fn review_friction(&mut self, at: usize, clock: &Clock) -> Wide {
        let is_tense = self.size_touch(at, clock);
        let touch = &mut self.touches[at];
        let limits = [touch.friction.given, touch.friction.limits].map(|[along, across]| along + across);
        let review = touch.friction.drag.review(limits, touch.slip);
        (touch.slip, touch.grasp.slip, touch.grasp.is_tense) = (review.slip, review.foreseen, is_tense);
        review.misfit
    }

    /// Loosens all of a wire's contacts once their friction has twice been far off. Tells whether it is now.
    pub(super) fn review_wrap(&mut self, wire: usize, misfit: Wide) -> bool {
        let is_rough = self.is_friction_rough(wire, misfit);
        let wire = &mut self.list[wire];
        wire.misjudged += u32::from(is_rough);
        for &at in self.placed[wire.touches.clone()].iter().take_while(|_| wire.misjudged > 1) {
            self.touches[at as usize].slip = loosened(self.touches[at as usize].slip);
        }
        is_rough
    }

    /// Whether the misfits of all of a wire's friction matter, beside its tension and its own motion.
    fn is_friction_rough(&self, wire: usize, misfit: Wide) -> bool {
        let wire = &self.list[wire];
        let own = wire.mass * wire.leeway;
        let tension =
            || self.edges[wire.edges.clone()].iter().map(|edge| self.tension(edge)).max().unwrap_or_default();
        misfit > own && misfit > tension().scaled(-5)
    }
}
