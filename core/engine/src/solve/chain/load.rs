//! Reads a chain's particles into its own units at the start of a substep.

use tautline_base::dispatch;
use tautline_base::math::lean::{Gain, Lean, ONE, mul, top};
use tautline_base::math::raw::product;
use tautline_base::simd::divider::Divider;
use tautline_base::simd::triples::{Padded, Scale, Triples};

use super::string::Stiffening;
use super::{Chain, MOST_KEPT, MOST_REACH, Segment, square};
use crate::solve::clock::Clock;
use crate::tolerances::{CHAIN_RECOVERY_RATE, RECOVERY, WAVE_LOSS};
use crate::{Fx, Vec3};

/// Gives each part's share of a sum, or a little less.
#[derive(Clone, Copy)]
struct Whole {
    lift: u32,
    inverse: i64,
}

impl Whole {
    #[inline(always)]
    fn new(sum: i64) -> Self {
        let lift = sum.max(1).leading_zeros() - 1;
        let digits = (sum.max(1) << lift >> Scale::SHARE_BITS) as u64;
        Self { lift, inverse: (u64::MAX / (digits + 1)) as i64 }
    }

    #[inline(always)]
    fn share_of(self, part: i64) -> Scale {
        Scale::share(top(product(part << self.lift, self.inverse)))
    }
}

/// What a span knows of its load.
#[derive(Clone, Copy)]
pub(in crate::solve) struct Tension {
    pub path_pull: Fx,
    /// Whether it is about to come taut or just has. Its waves would then be stretch.
    pub is_snatched: bool,
}

impl Chain {
    /// Starts a substep. No segment is asked to be shorter than `least` rest lengths, so that a
    /// chain whose ends are too far apart still fits between them. Its free particles have gained `fall`.
    #[inline]
    pub fn load(
        &mut self,
        segments: &mut [Segment],
        motion: [&[Vec3]; 2],
        least: Fx,
        Tension { path_pull, is_snatched }: Tension,
        fall: Vec3,
        clock: &Clock,
    ) {
        self.least = (least * least).to_bits().min(ONE << 16);
        let (string, pulls) =
            (Stiffening::new(self.free[0], path_pull), segments.iter().map(|segment| segment.pull).sum());
        let whole = pulls + string.path_pull * segments.len() as i64;
        let (tension, fall) = (Whole::new(whole), fall.into());
        let kept = if is_snatched { 0 } else { ONE - WAVE_LOSS.to_bits() - mul(whole, self.slowest_wave) };
        self.kept_motion = Scale::share(kept.max(0) >> 1);
        let stretch = dispatch!(self.simd, backend, divider => {
            self.read(backend.triples(), divider, segments, motion, string, (tension, fall))
        });
        let (stretch, speed) =
            (Fx::from_bits(stretch / 2), self.recovery + Fx::from_bits(mul(pulls, self.softness)));
        let is_small = stretch * RECOVERY <= speed;
        let shed =
            if is_small { RECOVERY } else { (speed / stretch + CHAIN_RECOVERY_RATE * clock.h).min(RECOVERY) };
        self.kept_excess = Gain::new(ONE - shed.to_bits());
    }

    /// Finds each segment's reach and the mean drift, weighed by tension. Gives the sum of the excesses.
    #[inline(always)]
    fn read<T: Triples>(
        &mut self,
        triples: T,
        divider: impl Divider,
        segments: &mut [Segment],
        [positions, velocities]: [&[Vec3]; 2],
        mut string: Stiffening,
        (tension, fall): (Whole, Lean),
    ) -> i64 {
        let Self { per_length, per_speed, most_offset, least, kept_motion: kept, .. } = *self;
        let mut last = [triples.pack(positions[0].into()), triples.pack(velocities[0].into())];
        let (mut stretch, mut shared) = (0, triples.pack(Lean::default()));
        for ((segment, &position), &velocity) in
            segments.iter_mut().zip(&positions[1..]).zip(&velocities[1..])
        {
            // The string's divisions wait on each other, so they share a loop with work that does not.
            string.take(divider, segment);
            let next = [triples.pack(position.into()), triples.pack(velocity.into())];
            let offset =
                triples.times(triples.shrunk(triples.sub(next[0], last[0]), most_offset), per_length);
            let drift = triples.times(triples.sub(next[1], last[1]), per_speed);
            segment.excess = (square(triples, offset) - least).max(0);
            segment.reach = triples.pad(triples.shrunk(triples.add(offset, drift), MOST_REACH));
            let is_followed = triples.is_within(drift, MOST_KEPT);
            segment.kept =
                if is_followed { triples.pad(triples.times_rounded(drift, kept)) } else { Padded::default() };
            let weighed = triples.times_rounded(drift, tension.share_of(segment.pull + string.path_pull));
            (stretch, shared, last) = (stretch + segment.excess, triples.add(shared, weighed), next);
        }
        // A held end has not fallen as the others have, which is no motion of its segment's own.
        let fall = triples.shrunk(triples.times(triples.pack(fall), per_speed), MOST_REACH);
        let (fall, end) = (triples.times_rounded(fall, kept), segments.len() - 1);
        if !self.free[0] {
            segments[0].kept = triples.pad(triples.sub(triples.load(&segments[0].kept), fall));
        }
        if !self.free[1] {
            segments[end].kept = triples.pad(triples.add(triples.load(&segments[end].kept), fall));
        }
        (self.shared, self.stiffened) = (triples.pad(triples.shrunk(shared, MOST_REACH)), Some(string));
        stretch
    }
}
