//! A stretch of rope between held particles, or from one to a free end.
//!
//! Its [`Path`] carries heavy loads, and its [`Chain`] gives it shape and mass. Both are rows of
//! one link, so the rig's solution shares the tension between them.

use alloc::vec::Vec;
use core::ops::Range;

use tautline_base::limits::MAX_ROPE_LENGTH;
use tautline_base::math::lean::Factor;
use tautline_base::simd::Level;

use super::chain::{Chain, Ends, Fit, Segment, Tension};
use super::clock::Clock;
use super::direct::Row;
use super::gauge::{Gauge, Make};
use super::node::{Node, NodeIndex, WORLD};
use super::path::Path;
use crate::model::twist::Twist;
use crate::tolerances::{CALM_PARTING_SPEED, ROPE_STIFFNESS, STRAIN_RATE};
use crate::{Fx, Rope, RopeId, Vec3, Wide};

/// A held end of a span.
#[derive(Clone, Copy)]
pub(super) struct End {
    pub node: NodeIndex,
    /// The node that takes the sideways stiffness: the body that the particle is rigidly held to,
    /// or else the particle itself.
    pub carrier: NodeIndex,
    /// How far the particle is from the carrier's centre, or a little more.
    pub lever: Fx,
}

pub(super) struct Span {
    pub rope: RopeId,
    /// Its segments in the rope.
    pub within_rope: Range<usize>,
    /// Its segments in the solver's list.
    pub segments: Range<usize>,
    pub ends: [Option<End>; 2],
    pub path: Option<Path>,
    pub gauge: Gauge,
    /// What gravity adds to its free particles' velocities in a substep.
    pub fall: Vec3,
    fit: Fit,
    /// What its chain last asked of its ends.
    pub rows: Ends,
    /// The path's last known impulse, in the chain's units.
    path_pull: Fx,
    /// The velocities that straightening under the path's tension hands to the ends.
    reactions: [Vec3; 2],
    /// Whether any substep of this tick took its rig more than one pass.
    pub is_restless: bool,
}

impl Span {
    /// Puts a span at a place in a list, or at its end. Its segments start at `first_segment` in the solver's list.
    #[inline]
    pub fn put<'a>(
        (spans, place): (&'a mut Vec<Self>, usize),
        (id, rope): (RopeId, &Rope),
        within_rope: Range<usize>,
        first_segment: usize,
        ends: [Option<End>; 2],
        (clock, simd): (Clock, Level),
    ) -> &'a mut Self {
        let make = Make {
            rope: rope.sample_of(within_rope.clone()),
            segments: within_rope.len() as u32,
            free: [ends[0].is_none(), ends[1].is_none()],
            drawn_to: None,
            clock,
            simd,
        };
        if place == spans.len() {
            spans.push(Self::unplaced(id, make));
        }
        let span = &mut spans[place];
        (span.rope, span.segments) = (id, first_segment..first_segment + within_rope.len());
        (span.within_rope, span.ends) = (within_rope, ends);
        span.choose_units(make, rope);
        span
    }

    /// A chain's values are bounded for segments near their unit length. One whose ends are far
    /// too far apart is shaped as a longer chain, and its path draws them in.
    #[inline(always)]
    fn choose_units(&mut self, mut make: Make, rope: &Rope) {
        self.gauge.change_to(make);
        let (length, Range { start, end }) = (self.gauge.rest_length, self.within_rope.clone());
        let chord = (rope.positions[end] - rope.positions[start]).length_squared();
        if make.free == [false; 2] && chord > Wide::product(length, length).times(2) {
            make.drawn_to = Some(chord.scaled(-1).sqrt().to_fx().min(MAX_ROPE_LENGTH));
            self.gauge.change_to(make);
        }
    }

    fn unplaced(rope: RopeId, make: Make) -> Self {
        Self {
            rope,
            within_rope: 0..0,
            segments: 0..0,
            ends: [None; 2],
            path: None,
            gauge: Gauge::new(make),
            fall: Vec3::ZERO,
            fit: Fit::Stale,
            rows: Ends::default(),
            path_pull: Fx::ZERO,
            reactions: [Vec3::ZERO; 2],
            is_restless: false,
        }
    }

    /// Starts a tick from its path's last impulse and foreseen distance. The rest is written in each substep before it is read.
    pub fn resume(&mut self, (path_impulse, foreseen): (Wide, Fx), nodes: &[Node]) {
        (self.path, self.path_pull, self.is_restless) = (None, Fx::ZERO, false);
        // Two places on one rigid body cannot part.
        if let [Some(a), Some(b)] = self.ends
            && a.carrier != b.carrier
        {
            let masses = [a, b].into_iter().map(|end| nodes[end.carrier].mass);
            let end_mass = masses.filter(|&mass| mass != Wide::ZERO).min().unwrap_or_default();
            self.path = Some(Path::new(&self.gauge, (path_impulse, foreseen), end_mass));
            self.path_pull = (path_impulse * self.gauge.per_impulse).to_fx();
        }
    }

    /// A pull of its chain, from an impulse over an inner particle's mass.
    #[inline]
    pub fn pull_for(&self, speed: Fx) -> Fx {
        self.gauge.chain.as_ref().map_or(Fx::ZERO, |chain| (chain.slowness * speed).to_fx())
    }

    pub fn has_chain(&self) -> bool {
        self.gauge.chain.is_some()
    }

    #[inline]
    pub fn least_path_impulse(&self) -> Wide {
        self.path.as_ref().map_or(Wide::ZERO, Path::least_impulse)
    }

    pub fn row_count(&self) -> u32 {
        u32::from(self.path.is_some()) + 2 * u32::from(self.gauge.chain.is_some())
    }

    pub fn nodes(&self) -> [NodeIndex; 2] {
        self.ends.map(|end| end.map_or(WORLD, |end| end.node))
    }

    pub fn particles(&self) -> Range<usize> {
        self.within_rope.start..self.within_rope.end + 1
    }

    /// Starts a substep, in a rig of the given inverse mass.
    pub fn load(
        &mut self,
        rope: &Rope,
        segments: &mut [Segment],
        nodes: &[Node],
        inverse_mass: Wide,
        clock: &Clock,
    ) {
        let [a, b] = self.nodes().map(|node| &nodes[node]);
        let mut distance = match (&mut self.path, self.ends) {
            (Some(path), _) => path.load([a, b], inverse_mass, clock),
            (None, [Some(_), Some(_)]) => a.position.distance(b.position),
            (None, _) => Fx::ZERO,
        };
        let is_snatched = rope.cache.snatch_rate * rope.rest_length > CALM_PARTING_SPEED
            || self.path.as_ref().is_some_and(|path| path.snatch_rate > Fx::ZERO);
        let (particles, tension) = (self.particles(), Tension { path_pull: self.path_pull, is_snatched });
        let length = self.gauge.make.drawn_to.unwrap_or(self.gauge.rest_length);
        let Some(chain) = &mut self.gauge.chain else { return };
        self.fit = Fit::Stale;
        if self.path.is_some() && !a.is_movable() && !b.is_movable() {
            // Nothing will stop such ends from parting.
            distance = (b.position - a.position + (b.start.linear - a.start.linear) * clock.h).length();
        }
        let least = if distance > length { distance / length } else { Fx::ONE };
        let motion = [&rope.positions[particles.clone()], &rope.velocities[particles]];
        chain.load(&mut segments[self.segments.clone()], motion, least, tension, self.fall, clock);
    }

    /// Raises the ends' floors to bear the sideways stiffness of the last known tension.
    pub fn raise_floors(&self, segments: &[Segment], nodes: &mut [Node]) {
        for (side, end) in self.ends.iter().enumerate() {
            let Some(end) = end.as_ref().filter(|end| nodes[end.carrier].is_movable()) else {
                continue;
            };
            let segment = if side == 0 { self.segments.start } else { self.segments.end - 1 };
            let of_path = self.path.as_ref().map_or(Wide::ZERO, |path| path.impulse * path.slowness);
            let mass = if self.gauge.chain.is_some() {
                // The line as a whole, and as much of the rope as a wave crosses in a substep.
                let (own, half) =
                    (segments[segment].pull(), Fx::ONE.times(self.segments.len() as u32).half());
                of_path
                    + self.gauge.unit_mass * (own * self.gauge.line_share + (own + self.path_pull).min(half))
            } else {
                of_path + of_path
            };
            let floor = &mut nodes[end.carrier].floor;
            floor.mass += mass;
            if end.lever != Fx::ZERO {
                floor.moment += mass * end.lever * end.lever;
            }
        }
    }

    /// Steps the string, and finds what the chain asks of its ends.
    pub fn shape(&mut self, segments: &mut [Segment], nodes: &mut [Node]) {
        let pair = self.nodes();
        let path_pull = self.path_pull;
        let Some(chain) = &mut self.gauge.chain else { return };
        let segments = &mut segments[self.segments.clone()];
        if self.fit == Fit::Stale {
            self.reactions = chain.straighten(segments, path_pull);
        }
        for (node, reaction) in pair.into_iter().zip(self.reactions) {
            let node = &mut nodes[node];
            if node.is_movable() && reaction != Vec3::ZERO {
                node.velocity.linear += reaction * node.share_from(self.gauge.unit_mass);
            }
        }
        if self.fit != Fit::Good {
            self.rows = chain.condense(segments);
        }
    }

    /// Writes the rows, once it is shaped.
    pub fn prepare(&self, rows: &mut [Row], segments: &[Segment], nodes: &[Node], inverse_mass: Wide) {
        let (pair, ends) = (self.nodes(), &self.rows);
        if let (Some(path), Some(row)) = (&self.path, rows.last_mut()) {
            *row = path.row(pair, inverse_mass);
        }
        let Some(chain) = &self.gauge.chain else { return };
        let inverse_unit_mass = self.gauge.per_impulse * chain.speed;
        let pulls = [self.segments.start, self.segments.end - 1].map(|at| segments[at].pull());
        for (side, pull) in pulls.into_iter().enumerate() {
            let mut jacobian = [Twist::default(); 2];
            jacobian[side].linear = if side == 0 { ends.directions[0] } else { -ends.directions[1] };
            rows[side] = Row {
                nodes: pair,
                jacobian,
                target: ends.overrun[side] + jacobian[side].linear.dot(nodes[pair[side]].start.linear),
                compliance: inverse_unit_mass * ends.compliance[side],
                coupling: if side == 0 { Wide::ZERO } else { inverse_unit_mass * ends.coupling },
                bounds: Row::ONE_WAY,
                impulse: Wide::from(pull),
            };
        }
    }

    /// Takes the rows' answers, and tells whether the guesses behind them were good enough.
    pub fn read_impulses(&mut self, rows: &[Row], segments: &mut [Segment], nodes: &[Node]) -> bool {
        let pull = |row: &Row| (row.impulse * self.gauge.per_impulse).to_fx();
        let pulls = if self.has_chain() { [pull(&rows[0]), pull(&rows[1])] } else { [Fx::ZERO; 2] };
        self.accept(pulls, rows.last().map_or(Wide::ZERO, |row| row.impulse), segments, nodes)
    }

    /// The same from the chain's end pulls and the path's impulse.
    #[inline]
    pub fn accept(
        &mut self,
        pulls: [Fx; 2],
        of_path: Wide,
        segments: &mut [Segment],
        nodes: &[Node],
    ) -> bool {
        let [a, b] = self.nodes();
        let path_fits = self.path.as_mut().is_none_or(|path| path.settle(of_path, [&nodes[a], &nodes[b]]));
        self.path_pull =
            self.path.as_ref().map_or(Fx::ZERO, |path| (path.impulse * self.gauge.per_impulse).to_fx());
        let Some(chain) = &self.gauge.chain else { return path_fits };
        self.fit = chain.expand(&mut segments[self.segments.clone()], pulls);
        path_fits && self.fit == Fit::Good
    }

    /// For one segment that has been moved: puts those of its ends that are free back within its reach. Its path pulls
    /// along its direction at the start, so a stub that is shorter than a substep's travel can fly past what holds it.
    pub fn draw_in_tips(&self, tips: [bool; 2], rope: &mut Rope, nodes: &mut [Node]) {
        let (ends, count) = (&mut rope.positions[self.particles()], u32::from(tips[0]) + u32::from(tips[1]));
        let (chord, reach) =
            (ends[1] - ends[0], self.gauge.rest_length * (Fx::ONE + STRAIN_RATE / ROPE_STIFFNESS));
        if count == 0 || chord.length_squared() <= Wide::product(reach, reach) {
            return;
        }
        let excess = (chord - chord.at_most(reach)).map(|part| part.over(count));
        for side in (0..2).filter(|&side| tips[side]) {
            ends[side] += [excess, -excess][side];
            nodes[self.nodes()[side]].position = ends[side];
        }
    }

    /// Ends a substep, and moves its inner particles. Gives what the span adds to the tick's mean force on each end.
    pub fn apply(
        &mut self,
        rope: &mut Rope,
        segments: &mut [Segment],
        h: Factor,
        clock: &Clock,
    ) -> [Vec3; 2] {
        let mut forces = [Vec3::ZERO; 2];
        if let Some(path) = &mut self.path {
            path.finish(
                rope.velocities[self.within_rope.end] - rope.velocities[self.within_rope.start],
                clock,
            );
            let force = path.direction * clock.force(path.impulse);
            forces = [force, -force];
        }
        if let Some(chain) = &self.gauge.chain {
            let segments = &mut segments[self.segments.clone()];
            chain.apply(
                segments,
                [&mut rope.positions[self.particles()], &mut rope.velocities[self.particles()]],
                h,
            );
            for (side, (direction, pull)) in Chain::end_pulls(segments).into_iter().enumerate() {
                forces[side] += direction * self.gauge.force()(pull);
                if self.reactions[side] != Vec3::ZERO {
                    forces[side] += self.reactions[side] * self.gauge.unit_kick;
                }
            }
        }
        forces
    }
}
