//! The particles of one span, as a chain of segments that pull but never push.
//!
//! The units are a segment's rest length, an inner particle's mass and the substep. Segment i joins
//! particles i and i + 1.
//!
//! 1. [`straighten`](Chain::straighten) steps the chain implicitly as a string under the last
//!    known tensions. That is stable under any tension, and gives the directions u in which the
//!    segments pull. The motion that all segments share is left out, so a swing is not damped.
//!    So is most of each segment's own, while substeps can follow the slowest wave. The string then
//!    resists a change of velocity, as in Newmark's method, where backward Euler would resist the velocity.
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
mod load;
mod string;

pub(super) use load::Tension;
use string::Stiffening;
use tautline_base::dispatch;
use tautline_base::limits::MAX_SPEED;
use tautline_base::math::lean::{Factor, Gain, Lean, ONE, top};
use tautline_base::math::raw::{product, rarely};
use tautline_base::simd::Level;
use tautline_base::simd::triples::{Padded, Scale, Triples};

use super::clock::Clock;
use crate::tolerances::{CHAIN_MISFIT, CHAIN_SOFTNESS, RECOVERY_SPEED, SUBSTEP_RATE, TAUT_MARGIN};
use crate::{Fx, Vec3, Wide};

/// How many more than 32 fractional bits a vector has.
const SPARE_BITS: u32 = 6;
/// The fractional bits of a vector that is shortened for dot products.
const SHORT_BITS: u32 = 29;
const MOST_REACH: i64 = ONE << SPARE_BITS << 8;
const MOST_SHORT: i64 = ONE << SPARE_BITS << 1;
const LEAST_TAUT_SQUARE: i64 = ONE >> 4;
const MOST_PULL: i64 = ONE << 18;
/// A segment that turns further than this in a substep is stepped wholly implicitly, or its pull would miss its length.
const MOST_KEPT: i64 = ONE << SPARE_BITS >> 1;
/// A string is straight long before this stiffness.
const MOST_PATH_PULL: i64 = ONE << 19;

#[derive(Clone, Copy, Default)]
pub(super) struct Segment {
    /// From its first particle to its second, if the substep had no tension.
    reach: Padded,
    /// The part of that which is its own motion in the substep, and which the string does not resist.
    kept: Padded,
    /// The square of its length now, less the least that it may be asked to have.
    excess: i64,
    /// The pull that the string was stepped with.
    guess: i64,
    /// Its first particle's change of velocity from the string step. Between that step's two sweeps
    /// it is the change of the second particle at which the segment would not pull.
    change: Padded,
    /// The share of a gap to the next particle that its stiffness closes.
    closes: u32,
    /// The mass that its first particle feels behind it.
    behind: i64,
    /// A short vector, times 2³².
    direction: Padded,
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
        self.direction.lean().each(|part| part >> SHORT_BITS).into()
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
    Lean::from(position).plus(velocity.into(), h).into()
}

#[inline(always)]
fn shorten<T: Triples>(triples: T, vector: T::Vector) -> T::Short {
    triples.shorten(vector, 32 + SPARE_BITS - SHORT_BITS)
}

/// A dot product of short vectors, with 32 fractional bits.
#[inline(always)]
fn from_dot(dot: i64) -> i64 {
    dot >> (2 * SHORT_BITS - 32)
}

/// The square of a vector's length, for one that is within the greatest reach.
#[inline(always)]
fn square<T: Triples>(triples: T, vector: T::Vector) -> i64 {
    if triples.is_within(vector, MOST_SHORT) {
        return from_dot(triples.square(shorten(triples, vector)));
    }
    rarely();
    let lifted = triples.unpack(vector).each(|part| part << (16 - SPARE_BITS));
    top(lifted.products(lifted))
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
    per_length: Scale,
    per_speed: Scale,
    from_units: Factor,
    /// An offset in metres is held within this power of two, and a speed in units within the next.
    most_offset: i64,
    most_change: i64,
    simd: Level,
    softness: i64,
    /// The tolerances that are given in m/s.
    misfit: i64,
    margin: i64,
    recovery: Fx,
    /// A segment may end with a square of `least` + `kept_excess`·excess.
    least: i64,
    kept_excess: Gain,
    /// The velocity between neighbours that all segments share.
    shared: Padded,
    /// The share of each segment's own motion that the string does not resist either.
    kept_motion: Scale,
    /// The square of its slowest wave's turn in a substep, for a sum of pulls of one.
    slowest_wave: i64,
    /// The last particle's change of velocity from the string step.
    last_change: Padded,
    /// The string's stiffness, if loading has just found it.
    stiffened: Option<Stiffening>,
}

impl Chain {
    pub fn new(segments: u32, length: Wide, free: [bool; 2], clock: &Clock, simd: Level) -> Self {
        let speed = length.times(clock.rate);
        let slowness = Wide::ONE / speed;
        // So that longer substeps let it give no more.
        let pace = Fx::ONE.times(clock.rate.min(SUBSTEP_RATE)).over(SUBSTEP_RATE);
        let in_units = |tolerance: Fx| (slowness * tolerance).to_fx();
        Self {
            free,
            speed: speed.to_fx(),
            slowness,
            per_length: Scale::new(Wide::ONE.scaled(SPARE_BITS as i32) / length),
            per_speed: Scale::new(slowness.scaled(SPARE_BITS as i32)),
            from_units: Factor::new(speed.scaled(-(SPARE_BITS as i32))),
            most_offset: 1 << (length.to_fx().to_bits().ilog2() + 8),
            most_change: 1 << SPARE_BITS << (76 - speed.to_fx().to_bits().ilog2()).min(54),
            simd,
            softness: (CHAIN_SOFTNESS * pace * pace).over(segments * segments).to_bits(),
            misfit: in_units(CHAIN_MISFIT).to_bits(),
            margin: in_units(TAUT_MARGIN).to_bits(),
            recovery: in_units(RECOVERY_SPEED),
            least: ONE,
            kept_excess: Gain(0),
            shared: Padded::default(),
            kept_motion: Scale::share(0),
            slowest_wave: (Fx::PI * Fx::PI).over(segments * segments).over(segments).to_bits(),
            last_change: Padded::default(),
            stiffened: None,
        }
    }

    /// The directions of the end segments' pulls on the end particles, and those pulls.
    pub fn end_pulls(segments: &[Segment]) -> [(Vec3, Fx); 2] {
        let (first, last) = (&segments[0], &segments[segments.len() - 1]);
        [(first.direction(), first.pull()), (-last.direction(), last.pull())]
    }

    /// Applies the pulls to every particle but held ends, and moves the inner ones on by a substep of `h`.
    pub fn apply(&self, segments: &mut [Segment], motion: [&mut [Vec3]; 2], h: Factor) {
        dispatch!(self.simd, _backend => self.pull_along(segments, motion, h))
    }

    #[inline(always)]
    fn pull_along(&self, segments: &mut [Segment], [positions, velocities]: [&mut [Vec3]; 2], h: Factor) {
        let tug = |segment: &mut Segment| {
            segment.pull_sum += segment.pull;
            let beyond = (segment.pull - segment.guess) << (32 + SPARE_BITS - SHORT_BITS);
            segment.direction.lean().each(|part| top(product(part, beyond)))
        };
        let mut behind = tug(&mut segments[0]);
        if self.free[0] {
            self.push(&mut velocities[0], segments[0].change.lean() + behind + behind);
        }
        for ((segment, velocity), position) in
            segments[1..].iter_mut().zip(&mut velocities[1..]).zip(&mut positions[1..])
        {
            let ahead = tug(segment);
            self.push(velocity, segment.change.lean() + ahead - behind);
            (*position, behind) = (moved(*position, *velocity, h), ahead);
        }
        if self.free[1] {
            self.push(&mut velocities[segments.len()], self.last_change.lean() - behind - behind);
        }
    }

    #[inline(always)]
    fn push(&self, velocity: &mut Vec3, change: Lean) {
        let change = change.shrunk(self.most_change);
        *velocity = Vec3::from(Lean::from(*velocity).plus(change, self.from_units)).shortened_into(MAX_SPEED);
    }
}
