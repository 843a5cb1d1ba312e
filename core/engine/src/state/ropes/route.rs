//! Lays a stretch of rope from an end that has been moved, round whatever is in the way.
//!
//! The way from the new place, through the old one and on along the centre line, is pulled tight until the rope is long
//! enough for it. A corner is cut only where the triangle that this sweeps is clear, so the rope stays on what it was wrapped round.

use alloc::vec::Vec;

use tautline_base::limits::{MAX_COORDINATE, MAX_SIZE};

use crate::model::rope::path::share_of;
use crate::{Fx, Vec3, Vertex};

/// How many times a corner is halved to find how much of it can be cut, and how often each is tried.
const HALVINGS: u32 = 12;
const PASSES: u32 = 8;

/// What a rope must keep out of.
pub(super) trait Obstacles {
    /// Whether the rope may lie anywhere in a triangle.
    fn is_clear(&self, corners: [Vec3; 3]) -> bool;

    /// The least distance that matters.
    fn resolution(&self) -> Fx;

    fn sees(&self, from: Vec3, to: Vec3) -> bool {
        self.is_clear([from, to, to])
    }
}

/// A stretch's centre line, from either end.
#[derive(Default)]
pub(super) struct Route {
    pub line: Vec<Vertex>,
    /// Whether a stretch that a load could have caused is taken out too.
    pub is_exact: bool,
    /// The way that is being pulled tight, with the distance along it to each corner.
    way: Vec<(Vec3, Fx)>,
    loose: Vec<(Vec3, Fx)>,
    laid: Vec<Vertex>,
}

/// The greatest share for which something holds that holds for all smaller ones.
fn most_of(holds: impl Fn(Fx) -> bool) -> Fx {
    let halved = |share: Fx, level: u32| {
        Some(share + Fx::ONE.over(1u32 << level)).filter(|&more| holds(more)).unwrap_or(share)
    };
    if holds(Fx::ONE) { Fx::ONE } else { (1..=HALVINGS).fold(Fx::ZERO, halved) }
}

pub(super) fn drawn_length(line: &[Vertex]) -> Fx {
    line.windows(2).map(|pair| pair[0].position.distance(pair[1].position)).sum()
}

/// Whether a length is no more than so much rope, but for what a load stretches that by.
fn is_within(length: Fx, rope: Fx) -> bool {
    length <= rope + rope.over(256)
}

/// The two corners of the narrowest way round what lies between two points, of those that step aside, go across and step back.
fn detour([from, to]: [Vec3; 2], obstacles: &impl Obstacles) -> Option<[Vec3; 2]> {
    let steps = [Fx::ZERO, Fx::ONE, -Fx::ONE];
    let sides = (1..27).map(|code| Vec3::new(steps[code / 9], steps[code % 3], steps[code / 3 % 3]));
    let widths = core::iter::successors(Some(obstacles.resolution()), |&width| Some(width.times(2)));
    let narrowest = |side: Vec3| {
        let corners =
            |width: Fx| (width, [from, to].map(|end| (end + side * width).each_at_most(MAX_COORDINATE)));
        let tried = widths.clone().take_while(|&width| width <= MAX_SIZE).map(corners);
        let mut reached = tried.take_while(|&(_, [a, b])| obstacles.sees(from, a) && obstacles.sees(to, b));
        reached
            .find(|&(_, [a, b])| obstacles.sees(a, b))
            .map(|(width, corners)| (width * side.length(), corners))
    };
    sides.filter_map(narrowest).min_by_key(|found| found.0).map(|found| found.1)
}

impl Route {
    pub fn length(&self) -> Fx {
        drawn_length(&self.line)
    }

    /// How much rope lies before one of its vertices.
    fn rope_before(&self, at: usize) -> Fx {
        (self.line[at].along - self.line[0].along).abs()
    }

    /// Whether a line is no longer than its rope.
    pub fn fits(line: &[Vertex]) -> bool {
        is_within(drawn_length(line), (line[line.len() - 1].along - line[0].along).abs())
    }

    /// Takes its first vertex to `goal`, and draws as much rope after it as that needs. The last stays where it is if it
    /// `is_held`, and the rope is stretched if it cannot reach. Tells whether there was a way, and else changes nothing.
    pub fn trail(&mut self, goal: Vec3, is_held: bool, obstacles: &impl Obstacles) -> bool {
        self.way.clear();
        self.push(goal);
        let seen = self.line.iter().position(|vertex| obstacles.sees(goal, vertex.position));
        if seen.is_none() {
            let Some(corners) = detour([goal, self.line[0].position], obstacles) else { return false };
            corners.into_iter().for_each(|corner| self.pull_to(corner, obstacles));
        }
        let (entry, last) = (seen.unwrap_or(0), self.line.len() - 1);
        let (whole, mut beyond) = (self.rope_before(last), drawn_length(&self.line[entry..]));
        for at in entry..=last {
            self.pull_to(self.line[at].position, obstacles);
            let rest = whole - self.rope_before(at);
            let can_stay = if self.is_exact { beyond <= rest } else { is_within(beyond, rest) };
            if at == last {
                self.tighten(whole, obstacles);
            } else if self.way_length() > self.rope_before(at) || !can_stay {
                beyond -= self.line[at].position.distance(self.line[at + 1].position);
                continue;
            }
            self.lay(at, is_held);
            break;
        }
        true
    }

    /// Lays it straight from `goal` to its last vertex, through anything. One that is not held goes only as far as is clear.
    pub fn straighten(&mut self, goal: Vec3, is_held: bool, obstacles: &impl Obstacles) {
        let last = self.line.len() - 1;
        let far = self.line[last].position;
        let far = if is_held { far } else { goal + (far - goal).at_most(self.rope_before(last)) };
        let share =
            if is_held { Fx::ONE } else { most_of(|share| obstacles.sees(goal, goal.lerp(far, share))) };
        self.way.clear();
        [goal, goal.lerp(far, share)].into_iter().for_each(|corner| self.push(corner));
        self.lay(last, is_held);
    }

    fn way_length(&self) -> Fx {
        self.way.last().map_or(Fx::ZERO, |last| last.1)
    }

    fn push(&mut self, corner: Vec3) {
        self.way.push((
            corner,
            self.way.last().map_or(Fx::ZERO, |&(last, length)| length + last.distance(corner)),
        ));
    }

    /// Goes on to a point, and drops the corners that it can then do without.
    fn pull_to(&mut self, point: Vec3, obstacles: &impl Obstacles) {
        while let [.., (before, _), (corner, _)] = self.way[..]
            && obstacles.is_clear([before, corner, point])
        {
            self.way.pop();
        }
        self.push(point);
    }

    /// Cuts off as much of each corner as is clear, until the way is no longer than `rope` or gets no shorter.
    fn tighten(&mut self, rope: Fx, obstacles: &impl Obstacles) {
        for _ in 0..PASSES {
            let was = self.way_length();
            if was <= rope {
                return;
            }
            self.loose.clear();
            self.loose.extend(self.way.drain(1..));
            for at in 0..self.loose.len() - 1 {
                let [before, corner, next] =
                    [self.way[self.way.len() - 1], self.loose[at], self.loose[at + 1]].map(|at| at.0);
                let cut = |share: Fx| [corner.lerp(before, share), corner, corner.lerp(next, share)];
                let [from, _, to] = cut(most_of(|share| obstacles.is_clear(cut(share))));
                // Each cut adds a vertex, which has to be worth it.
                if from.distance(corner) + corner.distance(to) - from.distance(to)
                    > obstacles.resolution().over(4)
                {
                    [from, to].into_iter().for_each(|corner| self.pull_to(corner, obstacles));
                } else {
                    self.pull_to(corner, obstacles);
                }
            }
            self.pull_to(self.loose[self.loose.len() - 1].0, obstacles);
            if self.way_length() >= was {
                return;
            }
        }
    }

    /// Puts the way in the place of its vertices up to one. Slack goes to the middle third, since it would fall through a holder
    /// that it lay in. The velocity goes evenly from end to end, so no part is thrown across the new line.
    fn lay(&mut self, last: usize, is_held: bool) {
        let ([from, to], rope) = ([self.line[0], self.line[last]], self.rope_before(last).max(Fx::EPSILON));
        let length = if is_held { self.way_length() } else { self.way_length().min(rope) };
        let (lead, slack) = (length.over(3), (rope - length).max(Fx::ZERO));
        let vertex = |position: Vec3, distance: Fx| {
            let middle = (length - lead.times(2)).max(Fx::EPSILON);
            let gathered =
                share_of(slack, (distance - lead).clamp(Fx::ZERO, middle).to_bits(), middle.to_bits());
            let (before, whole) = ((distance + gathered).to_bits(), (length + slack).to_bits());
            let along = from.along + share_of(to.along - from.along, before, whole);
            let velocity = from.velocity.lerp(to.velocity, share_of(Fx::ONE, before, whole));
            Vertex { along, position, velocity, particle: None }
        };
        self.laid.clear();
        self.laid.push(Vertex { position: self.way[0].0, ..from });
        for &[(a, near), (b, far)] in self.way.array_windows() {
            let on_way = |distance: Fx| {
                a + (b - a).map(|part| {
                    share_of(part, (distance - near).to_bits(), (far - near).max(Fx::EPSILON).to_bits())
                })
            };
            let thirds = [lead, length - lead]
                .into_iter()
                .filter(|&mark| slack > Fx::ZERO && near < mark && mark < far);
            self.laid.extend(thirds.map(|mark| vertex(on_way(mark), mark)));
            if far >= length {
                self.laid.push(Vertex { position: if far > length { on_way(length) } else { b }, ..to });
                break;
            }
            self.laid.push(vertex(b, far));
        }
        self.laid.extend(&self.line[last + 1..]);
        core::mem::swap(&mut self.line, &mut self.laid);
    }
}
