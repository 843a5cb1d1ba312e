//! Solves a chain's length constraints: down to the two end segments, and back.

use tautline_base::dispatch;
use tautline_base::math::lean::{Gain, ONE, floor, mul, top};
use tautline_base::math::raw::{product, rarely};
use tautline_base::simd::divider::Divider;

use super::{Chain, Ends, Fit, LEAST_TAUT_SQUARE, MOST_PULL, Segment, held_pull};
use crate::Fx;
use crate::tolerances::STRING_SURPRISE;

impl Chain {
    /// Eliminates the inner segments, taking each for taut or slack as the last pulls suggest.
    pub fn condense(&self, segments: &mut [Segment]) -> Ends {
        dispatch!(self.simd, _backend, divider => self.eliminate_pulls(divider, segments))
    }

    #[inline(always)]
    fn eliminate_pulls(&self, divider: impl Divider, segments: &mut [Segment]) -> Ends {
        let last = segments.len() - 1;
        let mobility = self.free.map(|free| 1 + 2 * i64::from(free));
        // The string step has applied the guesses, and the unknowns are whole pulls.
        let (first, second) = (segments[0], &segments[1]);
        let mut first_overrun = product(first.overrun, ONE)
            + product(first.square * mobility[0], first.guess)
            - product(first.ahead, second.guess);
        let mut first_yielding = product(first.square * mobility[0], ONE);
        let (mut own, mut from_first, mut inverse) = (0, ONE, Gain(0));
        let (mut behind, mut guess_behind) = (first.ahead, first.guess);
        for index in 1..last {
            let (guess_ahead, pull_ahead) = (segments[index + 1].guess, segments[index + 1].pull);
            let segment = &mut segments[index];
            let (coupling, square) = (Gain::new(behind), segment.square);
            let undone =
                Gain::new(square).times(2 * segment.guess) - Gain::new(segment.ahead).times(guess_ahead);
            let overrun = segment.overrun + top(undone + coupling.times(own - guess_behind));
            // The divisions wait on each other, so one product alone lies between them.
            let (least, taken) = (square + self.softness, inverse.of(coupling.of(behind)));
            let mut pivot = least + square - taken;
            if taken > square {
                rarely();
                pivot = least;
            }
            let through = coupling.of(from_first);
            inverse = Gain::new(if square < LEAST_TAUT_SQUARE {
                0
            } else {
                divider.quotient(u64::MAX, pivot as u64) as i64
            });
            (own, from_first) = (inverse.of(overrun), inverse.of(through));
            if !(-MOST_PULL..=MOST_PULL).contains(&own) {
                rarely();
                own = own.signum() * MOST_PULL;
            }
            (segment.own, segment.from_first) = (own, Gain::new(from_first));
            segment.from_next = Gain::new(inverse.of(segment.ahead));
            segment.is_taut = segment.pull > 0
                || own + top(segment.from_first.times(first.pull) + segment.from_next.times(pull_ahead))
                    > -self.margin;
            if segment.is_taut {
                first_overrun += product(through, own);
                first_yielding -= product(through, from_first);
            } else {
                (own, from_first, inverse) = (0, 0, Gain(0));
            }
            (behind, guess_behind) = (segment.ahead, segment.guess);
        }
        let end = &segments[last];
        let last_overrun = end.overrun
            + floor(product(end.square * mobility[1], end.guess) + product(behind, own - guess_behind));
        let yielding = [floor(first_yielding), end.square * mobility[1] - inverse.of(mul(behind, behind))];
        Ends {
            directions: [first.direction(), end.direction()],
            overrun: [
                Fx::from_products(first_overrun) * self.speed,
                Fx::from_bits(last_overrun) * self.speed,
            ],
            compliance: [0, 1].map(|side| Fx::from_bits(yielding[side].max(0) + self.softness)),
            coupling: Fx::from_bits(-mul(behind, from_first)),
        }
    }

    /// Finds the inner pulls from those at the ends.
    pub fn expand(&self, segments: &mut [Segment], [first, last]: [Fx; 2]) -> Fit {
        let (first, mut next, end) =
            (held_pull(first.to_bits()), held_pull(last.to_bits()), segments.len() - 1);
        (segments[0].pull, segments[end].pull) = (first, next);
        // Twice the amount by which a pull has more than doubled or halved.
        let surprise = |pull: i64, guess: i64| (pull - 2 * guess).max(guess - 2 * pull);
        let (mut misfit, mut greatest) = (0, first.max(next));
        let mut change = surprise(first, segments[0].guess).max(surprise(next, segments[end].guess));
        for segment in segments[1..end].iter_mut().rev() {
            next = segment.own + segment.from_first.of(first) + segment.from_next.of(next);
            if !segment.is_taut || !(0..MOST_PULL).contains(&next) {
                rarely();
                misfit = misfit.max(if segment.is_taut { -next } else { next });
                next = held_pull(next);
            }
            segment.pull = next;
            greatest = greatest.max(next);
            change = change.max(surprise(next, segment.guess));
        }
        if misfit > self.misfit + greatest / 64 {
            Fit::Misjudged
        } else if change > 2 * STRING_SURPRISE.to_bits() {
            Fit::Stale
        } else {
            Fit::Good
        }
    }
}
