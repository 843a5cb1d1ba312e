//! The particles of one span, as a chain of segments that pull but never push.
//!
//! Masses are in inner particles, and lengths and impulses are speeds: a length is divided by the
//! substep h, and an impulse by a particle's mass. Segment i joins particles i and i + 1.
//!
//! 1. [`straighten`](Chain::straighten) steps the chain implicitly as a string under the last
//!    known tensions. That is stable under any tension, and gives the directions u in which the
//!    segments pull. The motion that all segments share is left out, so a swing is not damped.
//! 2. [`condense`](Chain::condense) eliminates the inner pulls λ from the length constraints
//!
//!    ```text
//!    aᵢ·λᵢ − bᵢ₋₁·λᵢ₋₁ − bᵢ·λᵢ₊₁ ≥ rᵢ,   λᵢ ≥ 0,   aᵢ = (wᵢ + wᵢ₊₁)·uᵢ² + softness,   bᵢ = uᵢ·uᵢ₊₁
//!    ```
//!
//!    which leaves two rows, for the end segments, to be solved with the rest of the rig.
//! 3. [`expand`](Chain::expand) recovers the inner pulls from those two.
//!
//! Lengths are compared as squares, so there is no square root. Directions are near unit length,
//! and every factor of the two eliminations is within ±1 for a chain near its rest length.

use super::clock::Clock;
use crate::limits::MAX_SPEED;
use crate::math::Fine;
use crate::tolerances::{
    CHAIN_MISFIT, CHAIN_RECOVERY_RATE, CHAIN_SOFTNESS, MAX_STRING_STIFFNESS, RECOVERY, RECOVERY_SPEED,
    STRING_SURPRISE, TAUT_MARGIN,
};
use crate::{Fx, Vec3, Wide, fx};

#[derive(Clone, Copy, Default)]
pub(super) struct Segment {
    /// From its first particle to its second, as the substep began.
    offset: Vec3,
    /// How fast that offset would change with no tension.
    drift: Vec3,
    /// The square of the length that it may end at, in rest lengths.
    allowed: Fx,
    /// The pull that the string was stepped with.
    guess: Fx,
    stiffness: Fx,
    /// Its first particle's change of velocity from the string step.
    change: Vec3,
    /// How much of the next particle's change that follows.
    follow: Fx,
    direction: Vec3,
    /// By how much it would end too long after the string step.
    overrun: Fx,
    /// Its pull is `own` + `from_first`·λ₀ + `from_next`·λᵢ₊₁.
    own: Fx,
    from_first: Fx,
    from_next: Fx,
    is_taut: bool,
    pub pull: Fx,
    /// The sum of its pulls during this tick.
    pub pull_sum: Fx,
}

/// The two end segments' constraints: `compliance`·λ, with `coupling` between them, ≥ `overrun`.
pub(super) struct Ends {
    pub directions: [Vec3; 2],
    pub overrun: [Fx; 2],
    pub compliance: [Fx; 2],
    pub coupling: Fx,
}

/// What a chain's last solution says about the guesses behind it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fit {
    /// The string was stepped with pulls far from those that came out, or not at all yet.
    Stale,
    /// The directions will do, but some segments were wrongly taken for taut or slack.
    Misjudged,
    Good,
}

/// A chain of two or more segments.
#[derive(Clone, Copy)]
pub(super) struct Chain {
    /// Whether each end particle is free. A held one moves with its node.
    free: [bool; 2],
    /// A segment's rest length.
    length: Fx,
    pub inverse_length: Fine,
    softness: Fx,
    greatest_guess: Fx,
    /// The last particle's change of velocity from the string step.
    last_change: Vec3,
}

impl Chain {
    pub fn new(segments: u32, segment_length: Wide, free: [bool; 2], clock: &Clock) -> Self {
        let length = segment_length.times(clock.rate);
        Self {
            free,
            length: length.to_fx(),
            inverse_length: Fine::from_wide(Wide::ONE / length),
            softness: CHAIN_SOFTNESS.over(segments * segments),
            greatest_guess: (length * MAX_STRING_STIFFNESS).to_fx().min(fx!(1e6)),
            last_change: Vec3::ZERO,
        }
    }

    /// Starts a substep. No segment is asked to be shorter than `least` rest lengths, so that a
    /// chain whose ends are too far apart still fits between them.
    pub fn load(
        &self,
        segments: &mut [Segment],
        positions: &[Vec3],
        velocities: &[Vec3],
        least: Fx,
        clock: &Clock,
    ) {
        let least = least * least;
        let (mut stretch, mut pulls) = (Fx::ZERO, Fx::ZERO);
        for ((segment, ends), speeds) in
            segments.iter_mut().zip(positions.windows(2)).zip(velocities.windows(2))
        {
            segment.offset = clock.covering(ends[1] - ends[0]);
            segment.drift = speeds[1] - speeds[0];
            let in_lengths = segment.offset * self.inverse_length;
            segment.allowed = (in_lengths.dot(in_lengths) - least).max(Fx::ZERO);
            stretch += segment.allowed;
            pulls += segment.pull;
        }
        let (stretch, speed) = (stretch * self.length.half(), RECOVERY_SPEED + pulls * self.softness);
        let is_small = stretch * RECOVERY <= speed;
        let shed =
            if is_small { RECOVERY } else { (speed / stretch + CHAIN_RECOVERY_RATE * clock.h).min(RECOVERY) };
        let kept = Fx::ONE - shed;
        segments.iter_mut().for_each(|segment| segment.allowed = least + segment.allowed * kept);
    }

    /// Steps the string under its own pulls and the load path's. Gives the impulse on each end
    /// from the path's part, less what the path's own row accounts for.
    pub fn straighten(&mut self, segments: &mut [Segment], path_stiffness: Fx) -> [Vec3; 2] {
        let path_stiffness = path_stiffness.min(MAX_STRING_STIFFNESS);
        let shared = self.weigh(segments, path_stiffness);
        // Each row is divided through by its diagonal, so that no product outgrows an offset.
        let (mut carried, mut behind, mut held_behind) = (Vec3::ZERO, Fx::ZERO, Fx::ZERO);
        for (index, segment) in segments.iter_mut().enumerate() {
            let reach = segment.offset + segment.drift - shared;
            (segment.follow, segment.change) = (Fx::ZERO, Vec3::ZERO);
            if index > 0 || self.free[0] {
                let mass = if index == 0 { fx!(0.5) } else { Fx::ONE };
                let inverse = Fine::inverse_of(mass + held_behind + segment.stiffness);
                segment.follow = segment.stiffness * inverse;
                segment.change = Vec3::blend(reach, segment.follow, carried, behind * inverse);
            }
            (carried, behind) = (segment.change - reach, segment.stiffness);
            held_behind = behind - behind * segment.follow;
            segment.direction = reach;
        }
        self.last_change = Vec3::ZERO;
        if self.free[1] {
            self.last_change = carried * (behind * Fine::inverse_of(fx!(0.5) + held_behind));
        }
        let (mut next, mut total, turn) = (self.last_change, Vec3::ZERO, shared * self.inverse_length);
        let mut end_reach = [Vec3::ZERO; 2];
        let last = segments.len() - 1;
        for (index, segment) in segments.iter_mut().enumerate().rev() {
            segment.change += next * segment.follow;
            let reach = segment.direction + next - segment.change;
            next = segment.change;
            segment.direction = reach * self.inverse_length;
            let ending = segment.direction + turn;
            segment.overrun = (ending.dot(ending) - segment.allowed) * self.length.half();
            total += reach;
            if index == 0 || index == last {
                end_reach[usize::from(index == last)] = reach;
            }
        }
        let mean = total.map(|part| part.over(last as u32 + 1));
        [(end_reach[0] - mean) * path_stiffness, (mean - end_reach[1]) * path_stiffness]
    }

    /// Sets each segment's stiffness, and gives the mean drift by that weight.
    fn weigh(&self, segments: &mut [Segment], path_stiffness: Fx) -> Vec3 {
        let (mut weight, mut sums) = (Fx::ZERO, [Wide::ZERO; 3]);
        for segment in segments {
            segment.guess = segment.pull.min(self.greatest_guess);
            segment.stiffness = segment.guess * self.inverse_length + path_stiffness;
            weight += segment.stiffness;
            for (sum, part) in sums.iter_mut().zip(segment.drift.to_array()) {
                *sum += Wide::product(part, segment.stiffness);
            }
        }
        if weight == Fx::ZERO {
            return Vec3::ZERO;
        }
        let inverse = Wide::ONE / Wide::from(weight);
        sums.map(|sum| (sum * inverse).to_fx()).into()
    }

    /// The inverse mass that a segment's pull meets: that of both its particles, but for held ends.
    #[inline(always)]
    fn mobility(&self, index: usize, last: usize) -> u32 {
        match index {
            0 => 1 + 2 * u32::from(self.free[0]),
            _ if index == last => 1 + 2 * u32::from(self.free[1]),
            _ => 2,
        }
    }

    /// Eliminates the inner segments, taking each for taut or slack as the last pulls suggest.
    pub fn condense(&self, segments: &mut [Segment]) -> Ends {
        let last = segments.len() - 1;
        let first_pull = segments[0].pull;
        let mut ends = Ends {
            directions: [segments[0].direction, segments[last].direction],
            overrun: [Fx::ZERO; 2],
            compliance: [Fx::ZERO; 2],
            coupling: Fx::ZERO,
        };
        let (mut own, mut from_first, mut from_next) = (Fx::ZERO, Fx::ONE, Fx::ZERO);
        let (mut behind, mut guess_behind) = (Fx::ZERO, Fx::ZERO);
        for index in 0..=last {
            let direction = segments[index].direction;
            let next = segments.get(index + 1);
            let (ahead, guess_ahead, pull_ahead) = next
                .map_or_else(Default::default, |next| (direction.dot(next.direction), next.guess, next.pull));
            let segment = &mut segments[index];
            let yielding = direction.dot(direction).times(self.mobility(index, last));

            // The string step has applied the guesses, and the unknowns are whole pulls.
            let undone = Wide::product(yielding, segment.guess) - Wide::product(ahead, guess_ahead)
                + Wide::product(behind, own - guess_behind);
            let overrun = segment.overrun + undone.to_fx();
            let pivot = (yielding - behind * from_next).max(Fx::ZERO) + self.softness;
            let through = behind * from_first;
            if index == 0 {
                (ends.overrun[0], ends.compliance[0]) = (overrun, pivot);
            } else if index == last {
                (ends.overrun[1], ends.compliance[1], ends.coupling) = (overrun, pivot, -through);
            } else {
                let inverse = pivot.positive_recip();
                (own, from_first, from_next) = (overrun * inverse, through * inverse, ahead * inverse);
                (segment.own, segment.from_first, segment.from_next) = (own, from_first, from_next);
                segment.is_taut = segment.pull > Fx::ZERO
                    || overrun + through * first_pull + ahead * pull_ahead > -TAUT_MARGIN;
                if !segment.is_taut {
                    (own, from_first, from_next) = Default::default();
                }
                ends.overrun[0] += through * own;
                ends.compliance[0] -= through * from_first;
            }
            (behind, guess_behind) = (ahead, segment.guess);
        }
        // Rounding must not make the pair indefinite.
        ends.compliance[0] = ends.compliance[0].max(self.softness);
        ends
    }

    /// Finds the inner pulls from those at the ends.
    pub fn expand(&self, segments: &mut [Segment], [first, mut next]: [Fx; 2]) -> Fit {
        let last = segments.len() - 1;
        (segments[0].pull, segments[last].pull) = (first, next);
        let surprise = |segment: &Segment| {
            (segment.pull.half() - segment.guess).max(segment.guess.half() - segment.pull)
        };
        let (mut misfit, mut greatest) = (Fx::ZERO, first.max(next));
        let mut change = surprise(&segments[0]).max(surprise(&segments[last]));
        for segment in segments[1..last].iter_mut().rev() {
            let from_ends = Wide::product(segment.from_first, first) + Wide::product(segment.from_next, next);
            let pull = segment.own + from_ends.to_fx();
            misfit = misfit.max(if segment.is_taut { -pull } else { pull });
            next = pull.max(Fx::ZERO);
            segment.pull = next;
            greatest = greatest.max(next);
            change = change.max(surprise(segment));
        }
        if misfit > CHAIN_MISFIT + greatest.over(64) {
            Fit::Misjudged
        } else if change * self.inverse_length > STRING_SURPRISE {
            Fit::Stale
        } else {
            Fit::Good
        }
    }

    /// The impulse that the end segments put on the end particles.
    pub fn end_pulls(segments: &[Segment]) -> [Vec3; 2] {
        let (first, last) = (&segments[0], &segments[segments.len() - 1]);
        [first.direction * first.pull, -last.direction * last.pull]
    }

    /// Applies the pulls to every particle but held ends.
    pub fn apply(&self, segments: &mut [Segment], velocities: &mut [Vec3]) {
        let mut behind = Vec3::ZERO;
        for (index, (segment, velocity)) in segments.iter_mut().zip(velocities.iter_mut()).enumerate() {
            let ahead = segment.direction * (segment.pull - segment.guess);
            if index > 0 {
                *velocity = (*velocity + segment.change + ahead - behind).each_at_most(MAX_SPEED);
            } else if self.free[0] {
                *velocity = (*velocity + segment.change + ahead + ahead).each_at_most(MAX_SPEED);
            }
            behind = ahead;
            segment.pull_sum += segment.pull;
        }
        if self.free[1] {
            let velocity = &mut velocities[segments.len()];
            *velocity = (*velocity + self.last_change - behind - behind).each_at_most(MAX_SPEED);
        }
    }
}
