//! The line that is drawn: stations along a rope, at a moment between two ticks.
//!
//! The ticks need not have the same vertices. Each is a curve, and a map from lengths along the
//! later one to lengths along the earlier says which points are blended.

use alloc::vec::Vec;

use glam::{DVec3, FloatExt};
use tautline_engine::{Rope, Vec3};

use super::track::{Knot, Track};
use super::{interval, share_of};

/// Stations closer than this, in metres, are drawn as one.
const TINY: f64 = 1e-5;

/// Where a rope's stations are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Course {
    /// At its particles and contacts.
    Vertices,
    Particles,
    Spline {
        segments: u32,
    },
    Averaged {
        segments: u32,
        passes: u32,
    },
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Station {
    /// From the rope's start, at the later tick.
    pub along: f64,
    /// From a fixed place in the rope's material.
    pub material: f64,
    pub position: DVec3,
}

/// One place on the rope, as its length along the rope at each tick.
#[derive(Clone, Copy, Debug)]
struct Pair {
    before: f64,
    after: f64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Line {
    before: Track,
    pub after: Track,
    share: f64,
    pairs: Vec<Pair>,
    pub stations: Vec<Station>,
}

impl Line {
    pub fn read(&mut self, before: &Rope, after: &Rope, share: f64, origin: Vec3) {
        self.before.read(if share < 1.0 { before } else { after }, origin);
        self.after.read(after, origin);
        self.share = share;
    }

    pub fn length(&self) -> f64 {
        self.after.end().along
    }

    pub fn has_contacts(&self) -> bool {
        self.before.contacts().chain(self.after.contacts()).next().is_some()
    }

    pub fn lay(&mut self, course: Course) {
        self.pair(course == Course::Vertices);
        let mut stations = core::mem::take(&mut self.stations);
        stations.clear();
        let length = self.length();
        let even = |count: u32| (0..=count).map(move |index| length * f64::from(index) / f64::from(count));
        let straight = |along| self.station(along, Track::straight);
        match course {
            Course::Vertices => {
                let earlier = self.before.knots.iter().map(|knot| self.later(knot.along));
                stations.extend(self.after.knots.iter().map(|knot| knot.along).chain(earlier).map(straight));
                #[expect(clippy::disallowed_methods, reason = "stations at one place are alike")]
                stations.sort_unstable_by(|a, b| a.along.total_cmp(&b.along));
                stations.dedup_by(|next, kept| next.along - kept.along < TINY);
            }
            Course::Particles => {
                let particles = self.after.knots.iter().filter(|knot| !knot.is_contact);
                stations.extend(particles.map(|knot| straight(knot.along)));
            }
            Course::Spline { segments } => {
                stations.extend(even(segments).map(|along| self.station(along, Track::spline)));
            }
            Course::Averaged { segments, passes } => {
                stations.extend(even(segments).map(straight));
                (0..passes).for_each(|_| average(&mut stations));
            }
        }
        self.stations = stations;
    }

    fn station(&self, along: f64, curve: fn(&Track, f64) -> DVec3) -> Station {
        let earlier = self.earlier(along);
        Station {
            along,
            material: (self.before.start + earlier).lerp(self.after.start + along, self.share),
            position: curve(&self.before, earlier).lerp(curve(&self.after, along), self.share),
        }
    }

    fn earlier(&self, along: f64) -> f64 {
        self.map(along, |pair| pair.after, |pair| pair.before)
    }

    fn later(&self, along: f64) -> f64 {
        self.map(along, |pair| pair.before, |pair| pair.after)
    }

    fn map(&self, along: f64, from: fn(&Pair) -> f64, to: fn(&Pair) -> f64) -> f64 {
        let index = interval(&self.pairs, along, from);
        let (low, high) = (&self.pairs[index], &self.pairs[index + 1]);
        to(low).lerp(to(high), share_of(along, from(low), from(high)))
    }

    /// Pairs the ends, and between them either corners or the material.
    fn pair(&mut self, by_corners: bool) {
        let shift = self.after.start - self.before.start;
        let [first, last] =
            [(self.before.knots[0], self.after.knots[0]), (self.before.end(), self.after.end())]
                .map(|(was, end)| self.pair_end(was, end, shift));
        let (pairs, before, after) = (&mut self.pairs, &self.before, &self.after);
        pairs.clear();
        pairs.push(first);
        let mut add = |pair: Pair| {
            let follows = |a: Pair, b: Pair| a.before > b.before + TINY && a.after > b.after + TINY;
            if follows(pair, pairs[pairs.len() - 1]) && follows(last, pair) {
                pairs.push(pair);
            }
        };
        if by_corners && after.contacts().next().is_some() {
            // Blending the material would cut a corner that the rope slides round.
            let reach = 4.0 * last.after / (after.knots.len() - after.contacts().count() - 1) as f64;
            for corner in after.contacts() {
                if let Some(was) = nearest(before.contacts_near(corner.along + shift, reach), corner)
                    && nearest(after.contacts_near(was.along - shift, reach), was)
                        .is_some_and(|back| back.along == corner.along)
                {
                    add(Pair { before: was.along, after: corner.along });
                }
            }
        } else {
            after.knots.iter().for_each(|knot| add(Pair { before: knot.along + shift, after: knot.along }));
        }
        pairs.push(last);
    }

    /// A winched end comes from the earlier end, and a cut end from within the earlier rope.
    /// Whichever of the two was nearer is taken.
    fn pair_end(&self, was: Knot, end: Knot, shift: f64) -> Pair {
        let within = (end.along + shift).clamp(0.0, self.before.end().along);
        let is_cut =
            self.before.straight(within).distance(end.position) < was.position.distance(end.position);
        Pair { before: if is_cut { within } else { was.along }, after: end.along }
    }
}

fn nearest<'a>(knots: impl Iterator<Item = &'a Knot>, to: &Knot) -> Option<&'a Knot> {
    let distance = |knot: &Knot| knot.position.distance_squared(to.position);
    knots.min_by(|a, b| distance(a).total_cmp(&distance(b)))
}

/// Moves each inner station halfway to the middle of its neighbours.
fn average(stations: &mut [Station]) {
    let mut behind = stations[0].position;
    for index in 1..stations.len() - 1 {
        let here = stations[index].position;
        stations[index].position = here.midpoint(behind.midpoint(stations[index + 1].position));
        behind = here;
    }
}
