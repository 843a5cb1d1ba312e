//! Steps a chain implicitly as a string, which gives the directions in which its segments pull.

use super::{Chain, DIRECTION_SPARE_BITS, MOST_DIRECTION, MOST_PATH_PULL, MOST_REACH, SPARE_BITS, Segment};
use crate::math::raw::rarely;
use crate::solver::lean::{Factor, Gain, Lean, ONE, top};
use crate::{Fx, Vec3};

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
    pub fn take(&mut self, segment: &mut Segment) {
        let stiffness = segment.pull + self.path_pull;
        let stays = self.mass.replace(ONE).map_or(ONE, |mass| {
            let (own, whole) = ((mass + self.behind) as u64, (mass + self.behind + stiffness) as u64);
            // A bound that does not wait for the last division.
            let spare_bits = ((mass + self.last_stiffness + stiffness) as u64 | 1 << 31).ilog2() - 31;
            ((own >> spare_bits << 32) / (whole >> spare_bits)) as i64
        });
        (segment.guess, segment.behind, segment.stays) = (segment.pull, self.behind, stays);
        (self.behind, self.last_stiffness) = (Gain::new(stays).of(stiffness), stiffness);
    }
}

/// The share of a particle's mass plus `behind` that is `behind`.
#[inline(always)]
fn trailing(behind: i64) -> Factor {
    Factor::ratio((ONE - (u64::MAX / (ONE + behind) as u64) as i64) << 30)
}

impl Chain {
    /// Steps the string under its own pulls and the load path's. Gives the velocity that the path's
    /// part hands to each end, in m/s and beyond what the path's own row accounts for.
    pub fn straighten(&mut self, segments: &mut [Segment], path_pull: Fx) -> [Vec3; 2] {
        let Stiffening { path_pull, behind, .. } = self.stiffened.take().unwrap_or_else(|| {
            let mut string = Stiffening::new(self.free[0], path_pull);
            segments.iter_mut().for_each(|segment| string.take(segment));
            string
        });
        self.eliminate_string(segments, behind);
        let (mut next, mut next_direction, shared) = (self.last_change, Lean::default(), self.shared);
        for segment in segments.iter_mut().rev() {
            let mut direction = (next - segment.change).floored_by(Factor::ratio(segment.stays << 30));
            let mut ending = direction + shared;
            next = segment.reach + next - ending;
            segment.change = next;
            if !direction.is_within(MOST_DIRECTION) {
                rarely();
                ending = ending.shrunk(MOST_REACH);
                direction = direction.shrunk(MOST_DIRECTION);
                // A shortened direction moves the end less for each unit of pull.
                let overrun = Fx::from_bits(self.overrun(segment, ending));
                let share = Vec3::from(direction).length()
                    / Vec3::from(ending).length().max(Fx::from_bits(ONE << SPARE_BITS));
                segment.overrun = (overrun * share.min(Fx::ONE)).to_bits();
            } else {
                segment.overrun = self.overrun(segment, ending);
            }
            let direction = direction.each(|part| part << (DIRECTION_SPARE_BITS - SPARE_BITS));
            let dot = |other: Lean| top(direction.products(other)) >> (2 * DIRECTION_SPARE_BITS - 32);
            (segment.square, segment.ahead) = (dot(direction), dot(next_direction));
            (segment.direction, next_direction) = (direction, direction);
        }
        if path_pull == 0 {
            return [Vec3::ZERO; 2];
        }
        let (first, last) = (&segments[0], &segments[segments.len() - 1]);
        let whole_reach = segments.iter().fold(Lean::default(), |sum, segment| sum + segment.reach);
        let mean = whole_reach.each(|part| part / segments.len() as i64);
        let (whole, offsets) = (
            Fx::from_bits(path_pull) * self.speed,
            [first.reach + segments[1].change - mean, mean - last.reach + last.change],
        );
        [
            Vec3::from(offsets[0].coarser(SPARE_BITS)) * whole,
            Vec3::from(offsets[1].coarser(SPARE_BITS)) * whole,
        ]
    }

    #[inline(always)]
    fn overrun(&self, segment: &Segment, ending: Lean) -> i64 {
        let ending = ending.each(|part| part << (16 - SPARE_BITS));
        (top(ending.products(ending)) - self.least - self.kept.of(segment.excess)) >> 1
    }

    /// The string's forward sweep: where all that lies behind each particle wants it to be. Every
    /// step is an average, so nothing grows. `behind` is the mass behind the last particle.
    fn eliminate_string(&mut self, segments: &mut [Segment], behind: i64) {
        let (mut wanted, shared) = (Lean::default(), self.shared);
        for segment in segments {
            wanted = wanted.floored_by(trailing(segment.behind)) - (segment.reach - shared);
            segment.change = wanted;
        }
        self.last_change = if self.free[1] { wanted * trailing(2 * behind) } else { Lean::default() };
    }
}
