//! The particles of one span, as a chain of segments that pull but never push.
//!
//! The units are a segment's rest length, an inner particle's mass and the substep. Segment i joins
//! particles i and i + 1.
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
//! Lengths are compared as squares, so there is no square root.
//!
//! Nothing here can overflow. A segment's reach is held within 2⁸ and there are at most 2¹¹, so
//! the string's averages stay within 2²¹. A direction's components are held within 2, and a segment
//! under a quarter of its length is slack, so the elimination's factors are within 14. Pulls are
//! held within 2¹⁸.

use super::clock::Clock;
use super::lean::{Factor, Lean, ONE, floor, mul};
use crate::limits::MAX_SPEED;
use crate::math::raw::{product, rarely};
use crate::tolerances::{
    CHAIN_MISFIT, CHAIN_RECOVERY_RATE, CHAIN_SOFTNESS, RECOVERY, RECOVERY_SPEED, STRING_SURPRISE, TAUT_MARGIN,
};
use crate::{Fx, Vec3, Wide};

/// The sum of 2¹¹ drifts of 2¹² m/s, each times the greatest pull, fits 64 bits without these.
const WEIGHED_BITS: u32 = 44;
const MOST_REACH: i64 = ONE << 8;
const MOST_DIRECTION: i64 = ONE << 1;
const LEAST_TAUT_SQUARE: i64 = ONE >> 4;
const MOST_PULL: i64 = ONE << 18;
/// A string is straight long before this stiffness.
const MOST_PATH_PULL: i64 = ONE << 19;

#[derive(Clone, Copy, Default)]
pub(super) struct Segment {
    /// From its first particle to its second, if the substep had no tension.
    reach: Lean,
    /// The square of its length now, less the least that it may be asked to have.
    excess: i64,
    /// The pull that the string was stepped with.
    guess: i64,
    /// Its first particle's change of velocity from the string step. Between that step's two sweeps
    /// it is the change of the second particle at which the segment would not pull.
    change: Lean,
    /// The share of a gap to the next particle that its stiffness leaves open.
    stays: i64,
    direction: Lean,
    /// uᵢ² and uᵢ·uᵢ₊₁.
    square: i64,
    ahead: i64,
    /// By how much it would end too long after the string step.
    overrun: i64,
    /// Its pull is `own` + `from_first`·λ₀ + `from_next`·λᵢ₊₁.
    own: i64,
    from_first: i64,
    from_next: i64,
    is_taut: bool,
    pull: i64,
    /// The sum of its pulls during this tick.
    pull_sum: i64,
}

impl Segment {
    /// Starts a tick from the last one's pull.
    #[inline]
    pub fn resume(&mut self, pull: Fx) {
        (self.pull, self.pull_sum) = (held_pull(pull.to_bits()), 0);
    }

    pub fn pull(&self) -> Fx {
        Fx::from_bits(self.pull)
    }

    pub fn pull_sum(&self) -> Fx {
        Fx::from_bits(self.pull_sum)
    }
}

#[inline(always)]
fn held_pull(pull: i64) -> i64 {
    pull.clamp(0, MOST_PULL)
}

/// A drift times a pull, over 2^[`WEIGHED_BITS`] and rounded towards zero.
#[inline(always)]
fn weighed(drift: i64, pull: i64) -> i64 {
    let whole = (product(drift << 18, pull << 2) >> 64) as i64;
    whole - (whole >> 63)
}

/// The two end segments' constraints: `compliance`·λ, with `coupling` between them, ≥ `overrun`.
pub(super) struct Ends {
    pub directions: [Vec3; 2],
    /// In m/s.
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
    /// The unit of speed in m/s: a segment's length in a substep.
    pub speed: Fx,
    to_units: Factor,
    from_units: Factor,
    /// An offset in metres is held within this power of two, and a speed in units within the next.
    most_offset: i64,
    most_change: i64,
    /// An offset times this power of two has a square whose top word, times the factor, is in units.
    square_lift: i64,
    square_factor: i64,
    softness: i64,
    /// The tolerances that are given in m/s.
    misfit: i64,
    margin: i64,
    recovery: Fx,
    /// A segment may end with a square of `least` + `kept`·excess.
    least: i64,
    kept: i64,
    /// The velocity between neighbours that all segments share.
    shared: Lean,

    /// The last particle's change of velocity from the string step.
    last_change: Lean,
}

impl Chain {
    pub fn new(segments: u32, length: Wide, free: [bool; 2], clock: &Clock) -> Self {
        let speed = length.times(clock.rate);
        let slowness = Wide::ONE / speed;
        let length_bits = length.to_fx().to_bits().ilog2();
        let square_shift = 48 - length_bits;
        let mantissa = length.scaled(square_shift as i32 - 16);
        let in_units = |tolerance: Fx| (slowness * tolerance).to_fx();
        Self {
            free,
            speed: speed.to_fx(),
            to_units: Factor::new(slowness),
            from_units: Factor::new(speed),
            most_offset: 1 << (length_bits + 8).min(61 - clock.rate.ilog2()),
            most_change: 1 << (76 - speed.to_fx().to_bits().ilog2()).min(54),
            square_lift: 1 << square_shift,
            square_factor: (Wide::ONE / (mantissa * mantissa)).to_fx().to_bits(),
            softness: CHAIN_SOFTNESS.over(segments * segments).to_bits(),
            misfit: in_units(CHAIN_MISFIT).to_bits(),
            margin: in_units(TAUT_MARGIN).to_bits(),
            recovery: in_units(RECOVERY_SPEED),
            least: ONE,
            kept: 0,
            shared: Lean::default(),

            last_change: Lean::default(),
        }
    }

    /// Starts a substep. No segment is asked to be shorter than `least` rest lengths, so that a
    /// chain whose ends are too far apart still fits between them.
    pub fn load(
        &mut self,
        segments: &mut [Segment],
        [positions, velocities]: [&[Vec3]; 2],
        least: Fx,
        path_pull: Fx,
        clock: &Clock,
    ) {
        self.least = (least * least).to_bits().min(ONE << 16);
        let (positions, velocities) = (&positions[..=segments.len()], &velocities[..=segments.len()]);
        // Each loop is kept small enough for its values to stay in registers.
        let mut stretch = 0;
        for (segment, ends) in segments.iter_mut().zip(positions.windows(2)) {
            segment.reach = (Lean::from(ends[1]) - ends[0].into()).shrunk(self.most_offset);
            let lifted = segment.reach.each(|part| part * self.square_lift);
            let [x, y, z] = lifted.each(|part| (product(part, part) >> 64) as i64).0;
            segment.excess = (mul(x + y + z, self.square_factor) - self.least).max(0);
            stretch += segment.excess;
        }
        let (mut pulls, mut drifts, rate) = (0, Lean::default(), i64::from(clock.rate));
        for (segment, ends) in segments.iter_mut().zip(velocities.windows(2)) {
            let drift = Lean::from(ends[1]) - ends[0].into();
            segment.reach =
                ((segment.reach.each(|part| part * rate) + drift) * self.to_units).shrunk(MOST_REACH);
            pulls += segment.pull;
            drifts = drifts + drift.each(|part| weighed(part, segment.pull));
        }
        // The mean drift, weighed by tension. The path pulls on every segment alike.
        let path_pull = path_pull.to_bits().min(MOST_PATH_PULL);
        let whole_drift = Lean::from(velocities[segments.len()]) - velocities[0].into();
        let weight = pulls + path_pull * segments.len() as i64;
        let sums = drifts + whole_drift.each(|part| weighed(part, path_pull));
        let mean = sums
            .each(|sum| ((i128::from(sum) << WEIGHED_BITS).checked_div(weight.into()).unwrap_or(0)) as i64);
        self.shared = (mean.held(MAX_SPEED.times(4)) * self.to_units).shrunk(MOST_REACH);
        let (stretch, speed) =
            (Fx::from_bits(stretch / 2), self.recovery + Fx::from_bits(mul(pulls, self.softness)));
        let is_small = stretch * RECOVERY <= speed;
        let shed =
            if is_small { RECOVERY } else { (speed / stretch + CHAIN_RECOVERY_RATE * clock.h).min(RECOVERY) };
        self.kept = ONE - shed.to_bits();
    }

    /// Steps the string under its own pulls and the load path's. Gives the velocity that the path's
    /// part hands to each end, in m/s and beyond what the path's own row accounts for.
    pub fn straighten(&mut self, segments: &mut [Segment], path_pull: Fx) -> [Vec3; 2] {
        let path_pull = path_pull.to_bits().min(MOST_PATH_PULL);
        self.eliminate_string(segments, path_pull);
        let (mut next, mut next_direction, shared) = (self.last_change, Lean::default(), self.shared);
        for segment in segments.iter_mut().rev() {
            let mut direction = (next - segment.change) * Factor::ratio(segment.stays << 30);
            let mut ending = direction + shared;
            next = segment.reach + next - ending;
            segment.change = next;
            if !direction.is_within(MOST_DIRECTION) {
                rarely();
                ending = ending.shrunk(MOST_REACH);
                direction = direction.shrunk(MOST_DIRECTION);
                // A shortened direction moves the end less for each unit of pull.
                let overrun = Fx::from_bits(self.overrun(segment, ending));
                let share = Vec3::from(direction).length() / Vec3::from(ending).length().max(Fx::ONE);
                segment.overrun = (overrun * share.min(Fx::ONE)).to_bits();
            } else {
                segment.overrun = self.overrun(segment, ending);
            }
            (segment.square, segment.ahead) = (direction.dot(direction), direction.dot(next_direction));
            (segment.direction, next_direction) = (direction, direction);
        }
        if path_pull == 0 {
            return [Vec3::ZERO; 2];
        }
        let (first, last) = (&segments[0], &segments[segments.len() - 1]);
        let whole_reach = segments.iter().fold(Lean::default(), |sum, segment| sum + segment.reach);
        let mean = whole_reach.each(|part| part / segments.len() as i64);
        let handed = |offset: Lean| Vec3::from(offset) * Fx::from_bits(path_pull) * self.speed;
        [handed(first.reach + segments[1].change - mean), handed(mean - last.reach + last.change)]
    }

    #[inline(always)]
    fn overrun(&self, segment: &Segment, ending: Lean) -> i64 {
        (ending.dot(ending) - self.least - mul(segment.excess, self.kept)) >> 1
    }

    /// The string's forward sweep. It sums up all that lies behind each particle as one mass that
    /// wants to be in one place. Every step is an average, so nothing grows.
    fn eliminate_string(&mut self, segments: &mut [Segment], path_pull: i64) {
        // The share of `mass` + `behind` that is `behind`, for a mass of one or of a half.
        let trailing = |halves: u32, behind: i64| {
            let share = ONE - (u64::MAX / (ONE + (behind << halves)) as u64) as i64;
            Factor::ratio(share << 30)
        };
        let (mut wanted, mut behind, shared) = (Lean::default(), 0, self.shared);
        // A held end is infinitely heavy, and a free one is half a particle.
        let mut mass = self.free[0].then_some(ONE / 2);
        for segment in segments {
            segment.guess = segment.pull;
            let stiffness = segment.pull + path_pull;
            wanted = wanted * trailing(0, behind) - (segment.reach - shared);
            let stays = mass.map_or(ONE, |mass| {
                let spare_bits = (mass + behind + stiffness).ilog2() - 31;
                ((((mass + behind) as u64 >> spare_bits) << 32)
                    / ((mass + behind + stiffness) as u64 >> spare_bits)) as i64
            });
            (segment.change, segment.stays) = (wanted, stays);
            (behind, mass) = (mul(stiffness, stays), Some(ONE));
        }
        self.last_change = if self.free[1] { wanted * trailing(1, behind) } else { Lean::default() };
    }

    /// Eliminates the inner segments, taking each for taut or slack as the last pulls suggest.
    pub fn condense(&self, segments: &mut [Segment]) -> Ends {
        let last = segments.len() - 1;
        let mobility = self.free.map(|free| 1 + 2 * i64::from(free));
        // The string step has applied the guesses, and the unknowns are whole pulls.
        let (first, second) = (segments[0], &segments[1]);
        let mut first_overrun = product(first.overrun, ONE)
            + product(first.square * mobility[0], first.guess)
            - product(first.ahead, second.guess);
        let mut first_yielding = product(first.square * mobility[0], ONE);
        let (mut own, mut from_first, mut from_next) = (0, ONE, 0);
        let (mut behind, mut guess_behind) = (first.ahead, first.guess);
        for index in 1..last {
            let (guess_ahead, pull_ahead) = (segments[index + 1].guess, segments[index + 1].pull);
            let segment = &mut segments[index];
            let undone = product(2 * segment.square, segment.guess) - product(segment.ahead, guess_ahead);
            let overrun = segment.overrun + floor(undone + product(behind, own - guess_behind));
            let pivot = (2 * segment.square - mul(behind, from_next)).max(segment.square) + self.softness;
            let through = mul(behind, from_first);
            let inverse =
                if segment.square < LEAST_TAUT_SQUARE { 0 } else { (u64::MAX / pivot as u64) as i64 };
            own = mul(overrun, inverse).clamp(-MOST_PULL, MOST_PULL);
            (from_first, from_next) = (mul(through, inverse), mul(segment.ahead, inverse));
            (segment.own, segment.from_first, segment.from_next) = (own, from_first, from_next);
            segment.is_taut = segment.pull > 0
                || own + floor(product(from_first, first.pull) + product(from_next, pull_ahead))
                    > -self.margin;
            if segment.is_taut {
                first_overrun += product(through, own);
                first_yielding -= product(through, from_first);
            } else {
                (own, from_first, from_next) = (0, 0, 0);
            }
            (behind, guess_behind) = (segment.ahead, segment.guess);
        }
        let end = &segments[last];
        let last_overrun = end.overrun
            + floor(product(end.square * mobility[1], end.guess) + product(behind, own - guess_behind));
        let yielding = [floor(first_yielding), end.square * mobility[1] - mul(behind, from_next)];
        Ends {
            directions: [first.direction.into(), end.direction.into()],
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
        let surprise = |pull: i64, guess: i64| (pull - guess).abs() - pull.min(guess);
        let (mut misfit, mut greatest) = (0, first.max(next));
        let mut change = surprise(first, segments[0].guess).max(surprise(next, segments[end].guess));
        for segment in segments[1..end].iter_mut().rev() {
            next = segment.own + floor(product(segment.from_first, first) + product(segment.from_next, next));
            if !segment.is_taut || !(0..MOST_PULL).contains(&next) {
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

    /// The directions of the end segments' pulls on the end particles, and those pulls.
    pub fn end_pulls(segments: &[Segment]) -> [(Vec3, Fx); 2] {
        let (first, last) = (&segments[0], &segments[segments.len() - 1]);
        [(first.direction.into(), first.pull()), (-Vec3::from(last.direction), last.pull())]
    }

    /// Applies the pulls to every particle but held ends.
    pub fn apply(&self, segments: &mut [Segment], velocities: &mut [Vec3]) {
        let tug = |segment: &mut Segment| {
            segment.pull_sum += segment.pull;
            segment.direction * Factor::large(segment.pull - segment.guess)
        };
        let mut behind = tug(&mut segments[0]);
        if self.free[0] {
            self.push(&mut velocities[0], segments[0].change + behind + behind);
        }
        for (segment, velocity) in segments[1..].iter_mut().zip(&mut velocities[1..]) {
            let ahead = tug(segment);
            self.push(velocity, segment.change + ahead - behind);
            behind = ahead;
        }
        if self.free[1] {
            self.push(&mut velocities[segments.len()], self.last_change - behind - behind);
        }
    }

    #[inline(always)]
    fn push(&self, velocity: &mut Vec3, change: Lean) {
        let change = change.shrunk(self.most_change) * self.from_units;
        *velocity = (Lean::from(*velocity) + change).held(MAX_SPEED).into();
    }
}
