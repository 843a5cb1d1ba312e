//! Steps a chain implicitly as a string, which gives the directions in which its segments pull.

use tautline_base::dispatch;
use tautline_base::math::lean::{Lean, ONE, top};
use tautline_base::math::raw::{product, rarely};
use tautline_base::simd::divider::{Divider, Hardware};
use tautline_base::simd::triples::{Scale, Triples};

use super::{Chain, MOST_PATH_PULL, MOST_REACH, MOST_SHORT, SPARE_BITS, Segment, from_dot, shorten, square};
use crate::{Fx, Vec3};

/// One, as a share.
const ALL: i64 = 1 << Scale::SHARE_BITS;

/// Sums up, segment by segment, the string behind each particle as one mass.
#[derive(Clone, Copy)]
pub(super) struct Stiffening {
    pub path_pull: i64,
    behind: i64,
    /// The last segment's, which `behind` never exceeds.
    last_stiffness: i64,
    /// The next particle's. A held end is infinitely heavy, and a free one is half a particle.
    mass: Option<i64>,
}

impl Stiffening {
    pub fn new(starts_free: bool, path_pull: Fx) -> Self {
        let path_pull = path_pull.to_bits().min(MOST_PATH_PULL);
        Self { path_pull, behind: 0, last_stiffness: 0, mass: starts_free.then_some(ONE / 2) }
    }

    #[inline(always)]
    pub fn take(&mut self, divider: impl Divider, segment: &mut Segment) {
        let stiffness = segment.pull + self.path_pull;
        let stays = self.mass.replace(ONE).map_or(ALL, |mass| {
            let (own, whole) = ((mass + self.behind) as u64, (mass + stiffness + self.behind) as u64);
            // A bound that does not wait for the last division.
            let spare_bits = ((mass + self.last_stiffness + stiffness) as u64 | 1 << 32).ilog2() - 32;
            divider.quotient(own >> spare_bits << Scale::SHARE_BITS, whole >> spare_bits) as i64
        });
        (segment.guess, segment.behind, segment.closes) = (segment.pull, self.behind, (ALL - stays) as u32);
        (self.behind, self.last_stiffness) = (top(product(stays << 27, stiffness << 6)), stiffness);
    }
}

/// The share of a particle's mass plus `behind` that is `behind`.
#[inline(always)]
fn trailing(divider: impl Divider, behind: i64) -> Scale {
    Scale::share(ALL - divider.quotient(1 << 63, (ONE + behind) as u64) as i64)
}

impl Chain {
    /// Steps the string under its own pulls and the load path's. Gives the velocity that the path's
    /// part hands to each end, in m/s and beyond what the path's own row accounts for.
    #[inline]
    pub fn straighten(&mut self, segments: &mut [Segment], path_pull: Fx) -> [Vec3; 2] {
        let Stiffening { path_pull, behind, .. } = self.stiffened.take().unwrap_or_else(|| {
            // Motion that was kept through a sudden rise of tension would gain energy.
            let mut string = Stiffening::new(self.free[0], path_pull);
            for segment in segments.iter_mut() {
                string.take(Hardware, segment);
                segment.kept = Default::default();
            }
            self.kept_motion = Scale::share(0);
            string
        });
        let whole_reach = dispatch!(self.simd, backend, divider => {
            let whole_reach = self.eliminate_string(backend.triples(), divider, segments, behind);
            self.substitute_string(backend.triples(), segments);
            whole_reach
        });
        if path_pull == 0 {
            return [Vec3::ZERO; 2];
        }
        let (first, last) = (&segments[0], &segments[segments.len() - 1]);
        let mean = whole_reach.each(|part| part / segments.len() as i64);
        let (whole, offsets) = (
            Fx::from_bits(path_pull) * self.speed,
            [
                first.reach.lean() - first.kept.lean() + segments[1].change.lean() - mean,
                mean - last.reach.lean() + last.kept.lean() + last.change.lean(),
            ],
        );
        [
            Vec3::from(offsets[0].coarser(SPARE_BITS)) * whole,
            Vec3::from(offsets[1].coarser(SPARE_BITS)) * whole,
        ]
    }

    /// The shared velocity, less what the segments have kept of it.
    #[inline(always)]
    fn unkept_shared<T: Triples>(&self, triples: T) -> T::Vector {
        let shared = triples.load(&self.shared);
        triples.sub(shared, triples.times_rounded(shared, self.kept_motion))
    }

    /// The string's forward sweep: where all that lies behind each particle wants it to be. Every
    /// step is an average, so nothing grows. `behind` is the mass behind the last particle. Gives the sum of the reaches.
    #[inline(always)]
    fn eliminate_string<T: Triples>(
        &mut self,
        triples: T,
        divider: impl Divider,
        segments: &mut [Segment],
        behind: i64,
    ) -> Lean {
        let (none, shared) = (triples.pack(Lean::default()), self.unkept_shared(triples));
        let (mut wanted, mut whole_reach) = (none, none);
        for segment in segments {
            let reach = triples.sub(triples.load(&segment.reach), triples.load(&segment.kept));
            wanted = triples
                .add(triples.times(wanted, trailing(divider, segment.behind)), triples.sub(shared, reach));
            (segment.change, whole_reach) = (triples.pad(wanted), triples.add(whole_reach, reach));
        }
        self.last_change = triples.pad(if self.free[1] {
            triples.times_rounded(wanted, trailing(divider, 2 * behind))
        } else {
            none
        });
        triples.unpack(whole_reach)
    }

    /// The backward sweep: each particle's change, and each segment's direction and overrun.
    #[inline(always)]
    fn substitute_string<T: Triples>(&self, triples: T, segments: &mut [Segment]) {
        let (mut next, shared) = (triples.load(&self.last_change), self.unkept_shared(triples));
        let (mut next_direction, Self { least, kept_excess, .. }) =
            (shorten(triples, triples.pack(Lean::default())), *self);
        for segment in segments.iter_mut().rev() {
            let (wanted, allowed) = (triples.load(&segment.change), least + kept_excess.of(segment.excess));
            let gap = triples.sub(next, wanted);
            let closed = triples.times(gap, Scale::share(segment.closes.into()));
            let shared = triples.add(shared, triples.load(&segment.kept));
            next =
                triples.add(triples.add(triples.sub(triples.load(&segment.reach), shared), wanted), closed);
            segment.change = triples.pad(next);
            let mut direction = triples.sub(gap, closed);
            let ending = triples.add(direction, shared);
            if triples.is_within(direction, MOST_SHORT) {
                segment.overrun = (square(triples, ending) - allowed) >> 1;
            } else {
                rarely();
                let ending = triples.shrunk(ending, MOST_REACH);
                direction = triples.shrunk(direction, MOST_SHORT);
                let overrun = Fx::from_bits((square(triples, ending) - allowed) >> 1);
                segment.overrun =
                    (overrun * leverage(triples.unpack(direction), triples.unpack(ending))).to_bits();
            }
            let direction = shorten(triples, direction);
            let [own, ahead] = triples.dots(direction, next_direction);
            (segment.square, segment.ahead) = (from_dot(own), from_dot(ahead));
            (segment.direction, next_direction) = (triples.pad(triples.lengthen(direction)), direction);
        }
    }
}

/// How much less a direction that has been shrunk moves its segment's end for each unit of pull.
#[inline(always)]
fn leverage(direction: Lean, ending: Lean) -> Fx {
    let whole = Vec3::from(ending).length().max(Fx::from_bits(ONE << SPARE_BITS));
    (Vec3::from(direction).length() / whole).min(Fx::ONE)
}
