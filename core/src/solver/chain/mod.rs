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
//! Lengths are compared as squares, so there is no square root. Vectors have bits to spare, so only the
//! change of velocity that comes out is rounded.
//!
//! Nothing here can overflow. A segment's reach is held within 2⁸ and there are at most 2¹¹, so
//! the string's averages stay within 2²¹. A direction's components are held within 2, and a segment
//! under a quarter of its length is slack, so the elimination's factors are within 14. Pulls are
//! held within 2¹⁸.

mod lengths;
mod string;

use string::Stiffening;

use super::clock::Clock;
use super::lean::{Factor, Gain, Lean, ONE, lift, mul, top};
use crate::limits::MAX_SPEED;
use crate::math::raw::product;
use crate::tolerances::{
    CHAIN_MISFIT, CHAIN_RECOVERY_RATE, CHAIN_SOFTNESS, RECOVERY, RECOVERY_SPEED, TAUT_MARGIN,
};
use crate::{Fx, Vec3, Wide};

/// The sum of 2¹¹ drifts of 2¹² m/s, each times the greatest pull, fits 64 bits without these.
const WEIGHED_BITS: u32 = 44;
/// How many more than 32 fractional bits a vector has, and a segment's `direction`.
const SPARE_BITS: u32 = 6;
const DIRECTION_SPARE_BITS: u32 = 26;
const MOST_REACH: i64 = ONE << SPARE_BITS << 8;
const MOST_DIRECTION: i64 = ONE << SPARE_BITS << 1;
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
    /// The mass that its first particle feels behind it.
    behind: i64,
    direction: Lean,
    /// uᵢ² and uᵢ·uᵢ₊₁.
    square: i64,
    ahead: i64,
    /// By how much it would end too long after the string step.
    overrun: i64,
    /// Its pull is `own` + `from_first`·λ₀ + `from_next`·λᵢ₊₁.
    own: i64,
    from_first: Gain,
    from_next: Gain,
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

    #[inline]
    fn direction(&self) -> Vec3 {
        self.direction.coarser(DIRECTION_SPARE_BITS).into()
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

/// Where a particle is after a substep of `h`.
#[inline(always)]
pub(super) fn moved(position: Vec3, velocity: Vec3, h: Factor) -> Vec3 {
    (Lean::from(position) + Lean::from(velocity) * h).into()
}

/// A drift times a pull, over 2^[`WEIGHED_BITS`] and rounded towards zero.
#[inline(always)]
fn weighed(drift: i64, pull: i64) -> i64 {
    let whole = (product(drift << 18, pull << 2) >> 64) as i64;
    whole - (whole >> 63)
}

/// The two end segments' constraints: `compliance`·λ, with `coupling` between them, ≥ `overrun`.
#[derive(Default)]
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
    pub slowness: Wide,
    to_units: Factor,
    from_units: Factor,
    /// An offset in metres is held within this power of two, and a speed in units within the next.
    most_offset: i64,
    most_change: i64,
    /// An offset that is lifted by so many bits has a square whose top word, times the factor, is in units.
    square_shift: u32,
    square_factor: Gain,
    softness: i64,
    /// The tolerances that are given in m/s.
    misfit: i64,
    margin: i64,
    recovery: Fx,
    /// A segment may end with a square of `least` + `kept`·excess.
    least: i64,
    kept: Gain,
    /// The velocity between neighbours that all segments share.
    shared: Lean,

    /// The last particle's change of velocity from the string step.
    last_change: Lean,
    /// The string's stiffness, if loading has just found it.
    stiffened: Option<Stiffening>,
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
            slowness,
            to_units: Factor::new(slowness.scaled(SPARE_BITS as i32)),
            from_units: Factor::new(speed.scaled(-(SPARE_BITS as i32))),
            most_offset: 1 << (length_bits + 8).min(61 - clock.rate.ilog2()),
            most_change: 1 << SPARE_BITS << (76 - speed.to_fx().to_bits().ilog2()).min(54),
            square_shift,
            square_factor: Gain::new((mantissa * mantissa).to_fx().positive_recip().to_bits()),
            softness: CHAIN_SOFTNESS.over(segments * segments).to_bits(),
            misfit: in_units(CHAIN_MISFIT).to_bits(),
            margin: in_units(TAUT_MARGIN).to_bits(),
            recovery: in_units(RECOVERY_SPEED),
            least: ONE,
            kept: Gain(0),
            shared: Lean::default(),

            last_change: Lean::default(),
            stiffened: None,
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
        // The string's divisions wait on each other, so they share a loop with work that does not.
        let (mut stretch, mut string) = (0, Stiffening::new(self.free[0], path_pull));
        let (mut pulls, mut drifts, rate) = (0, Lean::default(), i64::from(clock.rate));
        for ((segment, places), speeds) in
            segments.iter_mut().zip(positions.windows(2)).zip(velocities.windows(2))
        {
            string.take(segment);
            let offset = (Lean::from(places[1]) - places[0].into()).shrunk(self.most_offset);
            let [x, y, z] = offset
                .each(|part| lift(part, self.square_shift))
                .each(|part| (product(part, part) >> 64) as i64)
                .0;
            segment.excess = (self.square_factor.of(x + y + z) - self.least).max(0);
            let drift = Lean::from(speeds[1]) - speeds[0].into();
            segment.reach =
                (offset.each(|part| part * rate) + drift).floored_by(self.to_units).shrunk(MOST_REACH);
            (stretch, pulls) = (stretch + segment.excess, pulls + segment.pull);
            drifts = drifts + drift.each(|part| weighed(part, segment.pull));
        }
        self.stiffened = Some(string);
        // The mean drift, weighed by tension. The path pulls on every segment alike.
        let path_pull = string.path_pull;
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
        self.kept = Gain::new(ONE - shed.to_bits());
    }

    /// The directions of the end segments' pulls on the end particles, and those pulls.
    pub fn end_pulls(segments: &[Segment]) -> [(Vec3, Fx); 2] {
        let (first, last) = (&segments[0], &segments[segments.len() - 1]);
        [(first.direction(), first.pull()), (-last.direction(), last.pull())]
    }

    /// Applies the pulls to every particle but held ends, and moves the inner ones on by a substep of `h`.
    pub fn apply(&self, segments: &mut [Segment], [positions, velocities]: [&mut [Vec3]; 2], h: Factor) {
        let tug = |segment: &mut Segment| {
            segment.pull_sum += segment.pull;
            let beyond = (segment.pull - segment.guess) << (32 + SPARE_BITS - DIRECTION_SPARE_BITS);
            segment.direction.each(|part| top(product(part, beyond)))
        };
        let mut behind = tug(&mut segments[0]);
        if self.free[0] {
            self.push(&mut velocities[0], segments[0].change + behind + behind);
        }
        for ((segment, velocity), position) in
            segments[1..].iter_mut().zip(&mut velocities[1..]).zip(&mut positions[1..])
        {
            let ahead = tug(segment);
            self.push(velocity, segment.change + ahead - behind);
            (*position, behind) = (moved(*position, *velocity, h), ahead);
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
