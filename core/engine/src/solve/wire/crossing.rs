//! Finds where wires touch each other and themselves.

use alloc::vec::Vec;
use core::ops::{ControlFlow, Range};

use tautline_geometry::{Aabb, Line, LineTree, Stretch, nearest_along, nearest_between};

use super::brush::Brush;
use super::edge::Edge;
use super::touch::{Other, Touch};
use super::{NONE, Point, Wire, Wires};
use crate::solve::clock::Clock;
use crate::solve::direct::primal::Stance;
use crate::state::State;
use crate::tolerances::{BRUSHES_PER_EDGE, CORE_SHARE, MOST_BRUSHES};
use crate::{Fx, Vec3, Wide, fx};

/// The most steps towards the meeting of two edges. A pair that needs more only grazes.
const MOST_STEPS: u32 = 32;
/// The steps of bisection that find when two edges go through each other.
const HALVINGS: u32 = 12;

/// A contact between two ropes.
#[derive(Clone, Copy)]
pub(super) enum Part {
    Touch(usize),
    Brush(usize),
}

/// A place on a wire.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub wire: u32,
    pub along: Fx,
    pub position: Vec3,
}

/// An edge on its way through a substep.
#[derive(Clone, Copy)]
struct Moving {
    points: [u32; 2],
    from: [Vec3; 2],
    moves: [Vec3; 2],
}

impl Moving {
    #[inline(always)]
    fn at(&self, time: Fx) -> [Vec3; 2] {
        [0, 1].map(|end| self.from[end] + self.moves[end] * time)
    }

    fn shares_an_end(&self, other: &Self, within: Fx) -> bool {
        self.from.iter().any(|&one| other.from.iter().any(|&other| (one - other).max_norm() < within))
    }
}

#[derive(Default)]
pub(super) struct Crossings {
    tree: LineTree,
    /// For each wire that is being swept.
    lines: Vec<Option<Line>>,
    /// The ends of two edges or stretches of locks.
    pairs: Vec<[[u32; 2]; 2]>,
}

/// Whether two edges stay further apart than a distance along the line between their middles.
#[inline]
fn are_parted([a, b]: [&Moving; 2], distance: Fx) -> bool {
    let axis = a.from[0] + a.from[1] - b.from[0] - b.from[1];
    let heights = |edge: &Moving| {
        let [first, second] =
            [axis.wide_dot(edge.from[0] - a.from[0]), axis.wide_dot(edge.from[1] - a.from[0])];
        [[first, second], [first + axis.wide_dot(edge.moves[0]), second + axis.wide_dot(edge.moves[1])]]
    };
    let (above, below, least) = (heights(a), heights(b), Wide::product(distance, axis.rough_length()));
    (0..2).all(|time| above[time][0].min(above[time][1]) - below[time][0].max(below[time][1]) > least)
}

/// Where on each of two edges they first come within `reach` and `slop`, and close in, and the direction from the
/// second to the first. Edges that already lie well inside each other are left so, unless they
/// clearly cross.
fn meet([a, b]: [&Moving; 2], reach: Fx, slop: Fx) -> Option<([Fx; 2], Vec3)> {
    let passing = a.moves.iter().flat_map(|&one| b.moves.map(|other| (one - other).rough_length()));
    let safe_step = reach.over(4) / passing.fold(Fx::EPSILON, Fx::max);
    let mut time = Fx::ZERO;
    for _ in 0..MOST_STEPS {
        let lines = [a, b].map(|edge| edge.at(time));
        let shares = nearest_between(lines);
        let offset = lines[0][0].lerp(lines[0][1], shares[0]) - lines[1][0].lerp(lines[1][1], shares[1]);
        let normal = offset.normalized()?;
        let (gap, moved) = (
            offset.dot(normal) - reach - slop,
            a.moves[0].lerp(a.moves[1], shares[0]) - b.moves[0].lerp(b.moves[1], shares[1]),
        );
        if time == Fx::ZERO
            && gap < -reach.half() - slop - slop
            && (offset.dot(normal) < reach.over(8) || !are_square(lines))
        {
            return None;
        }
        if gap < Fx::ZERO && normal.dot(moved) < -Fx::from_bits(64) {
            return Some((
                if time == Fx::ZERO { shares } else { nearest_along([a.from, b.from], normal) },
                normal,
            ));
        }
        let [from_a, from_b] = [a, b].map(|edge| edge.moves.map(|shift| normal.dot(shift)));
        let closing = from_b[0].max(from_b[1]) - from_a[0].min(from_a[1]);
        let height = (gap + slop.over(4)).max(Fx::ZERO);
        if height >= closing * (Fx::ONE - time) {
            return None;
        }
        time = (time + (height / closing).max(safe_step)).min(Fx::ONE);
    }
    None
}

/// Where on each of two edges their centre lines go through each other, and the direction that would stop the first.
/// They do so at a time when their four ends are in one plane (Provot, 1997).
fn pass_through([a, b]: [&Moving; 2], reach: Fx) -> Option<([Fx; 2], Vec3)> {
    let square = |[a, b]: [[Vec3; 2]; 2]| (a[1] - a[0]).cross(b[1] - b[0]);
    let volume = |time: Fx| square([a.at(time), b.at(time)]).wide_dot(a.at(time)[0] - b.at(time)[0]);
    let (mut times, is_above) = ([Fx::ZERO, Fx::ONE], volume(Fx::ZERO) > Wide::ZERO);
    if (volume(Fx::ONE) > Wide::ZERO) == is_above {
        return None;
    }
    for _ in 0..HALVINGS {
        let middle = (times[0] + times[1]).half();
        times[usize::from((volume(middle) > Wide::ZERO) != is_above)] = middle;
    }
    let (lines, near) = ([a, b].map(|edge| edge.at(times[0])), reach.over(32));
    let (shares, way) = (nearest_between(lines), square(lines).normalized()?);
    let apart = |[a, b]: [[Vec3; 2]; 2]| a[0].lerp(a[1], shares[0]) - b[0].lerp(b[1], shares[1]);
    let normal = if is_above { way } else { -way };
    // Edges that start inside each other have no sides to keep.
    (apart(lines).max_norm() < near && normal.dot(apart([a.from, b.from])) > near.over(8))
        .then_some((shares, normal))
}

/// Adds to one of several lists that share a buffer, each entry with the place of the one before it.
fn append(lists: &mut Vec<(Part, u32)>, part: Part, last: &mut u32) {
    lists.push((part, core::mem::replace(last, lists.len() as u32)));
}

/// Whether two lines are at 30° or more.
pub(super) fn are_square(lines: [[Vec3; 2]; 2]) -> bool {
    let [a, b] = lines.map(|[from, to]| (to - from).normalized().unwrap_or_default());
    a.cross(b).length_squared() >= Wide::ONE.scaled(-2)
}

impl Wires {
    /// Adds a brush, if `may_add`, or else a nudge for each pair of edges that would run into each other.
    pub(super) fn sweep_ropes(&mut self, state: &State, clock: &Clock, may_add: bool) {
        self.drop_unswept_nudges();
        let mut crossings = core::mem::take(&mut self.crossings);
        let Crossings { tree, lines, pairs } = &mut crossings;
        tree.clear();
        lines.clear();
        pairs.clear();
        for wire in &self.list {
            let stretch = |edge: u32| {
                let edge = &self.edges[edge as usize];
                if edge.is_locked {
                    return Stretch {
                        bounds: self.swept_behind(edge.points).grown(wire.radius),
                        headings: 0,
                    };
                }
                let [a, b] = edge.points.map(|point| self.point(point));
                let headings = |offset: Vec3| Stretch::headings(offset, edge.rest.half());
                let bounds = Aabb::of_points([a.position, b.position, a.goal, b.goal]).grown(wire.radius);
                Stretch { bounds, headings: headings(b.position - a.position) & headings(b.goal - a.goal) }
            };
            let keys = wire.edges.start as u32..wire.edges.end as u32;
            let line = (wire.meets_ropes && !wire.is_swept).then(|| tree.add(keys, stretch));
            line.into_iter().for_each(|line| tree.mark_crushed(line, &|run| self.volume_of(wire, run)));
            lines.push(line);
        }
        let mut note = |[a, b]: [u32; 2]| {
            let edges = [a, b].map(|edge| &self.edges[edge as usize]);
            let ends = edges.map(|edge| edge.points);
            if !edges[0].is_locked && !edges[1].is_locked {
                pairs.extend((!self.follows_on(edges)).then_some(ends));
            } else if !self.are_in_one_lock(ends) {
                self.pair_stretches(ends, pairs);
            }
            ControlFlow::Continue(())
        };
        for &[a, b] in &self.meetings {
            _ = match [a, b].map(|wire| lines[wire as usize]) {
                [Some(line), _] if a == b => tree.folds(line, &mut note),
                [Some(a), Some(b)] => tree.pairs([a, b], &mut note),
                _ => continue,
            };
        }
        if !pairs.is_empty() {
            self.list_crossings();
        }
        for pair in pairs.iter() {
            let [a, b] = pair.map(|ends| self.moving(ends));
            let [of_a, of_b] = [a, b].map(|edge| self.wire_of(edge.points[0]));
            let (reach, slop) = (of_a.radius + of_b.radius, of_a.slop.min(of_b.slop));
            if a.shares_an_end(&b, reach.over(16)) || are_parted([&a, &b], reach + slop) {
                continue;
            }
            if let Some(meeting) = meet([&a, &b], reach, slop) {
                self.cross([a.points, b.points], meeting, may_add, state, clock);
            }
            if let Some(meeting) = pass_through([&a, &b], reach) {
                self.block([a.points, b.points], meeting, may_add, state, clock);
            }
        }
        self.crossings = crossings;
    }

    fn volume_of(&self, wire: &Wire, edges: Range<u32>) -> Wide {
        let (first, last) = (&self.edges[edges.start as usize], &self.edges[edges.end as usize - 1]);
        let length = self.point(last.points[1]).along - self.point(first.points[0]).along;
        Wide::product(wire.radius, wire.radius) * Fx::PI * length
    }

    /// Whether an edge is next to an earlier one, or so nearly in line with it that they are nearest where they are joined.
    #[inline]
    fn follows_on(&self, [first, second]: [&Edge; 2]) -> bool {
        let (end, start) = (self.point(first.points[1]), self.point(second.points[0]));
        first.points[1] == second.points[0]
            || end.wire == start.wire
                && start.along - end.along < self.list[end.wire as usize].joined_length()
                && first.direction().dot(second.direction()) > Fx::ONE.half()
    }

    fn moving(&self, points: [u32; 2]) -> Moving {
        let ends = points.map(|point| self.point(point));
        Moving { points, from: ends.map(|end| end.position), moves: ends.map(|end| end.goal - end.position) }
    }

    pub(super) fn spot(&self, ends: [u32; 2], share: Fx) -> Spot {
        let [from, to] = ends.map(|end| self.point(end));
        let along = from.along + (to.along - from.along) * share;
        Spot { wire: from.wire, along, position: from.position.lerp(to.position, share) }
    }

    pub(super) fn list_crossings(&mut self) {
        self.crossed.clear();
        for wire in &mut self.list {
            (wire.last_crossing, wire.last_pinch, wire.crossing_count) = (NONE, NONE, 0);
            self.edges[wire.edges.clone()].iter_mut().for_each(|edge| edge.last_brush = NONE);
        }
        for at in 0..self.touches.len() {
            if let Touch { point, other: Other::Rope(other), .. } = self.touches[at] {
                self.note_crossing(Part::Touch(at), [point, other].map(|point| self.point(point).wire));
            }
        }
        (0..self.brushes.len()).for_each(|at| self.note_brush(at));
    }

    pub(super) fn note_crossing(&mut self, part: Part, [a, b]: [u32; 2]) {
        for wire in core::iter::once(a).chain((b != a).then_some(b)) {
            let wire = &mut self.list[wire as usize];
            wire.crossing_count += 1;
            append(&mut self.crossed, part, &mut wire.last_crossing);
            if let Part::Touch(_) = part {
                append(&mut self.crossed, part, &mut wire.last_pinch);
            }
        }
    }

    fn note_brush(&mut self, at: usize) {
        let Brush { wires, along, .. } = self.brushes[at];
        let edge = self.edge_at(wires[0], along[0]);
        self.note_crossing(Part::Brush(at), wires);
        append(&mut self.crossed, Part::Brush(at), &mut self.edges[edge].last_brush);
    }

    /// One of the lists in `crossed`, from the last to the first.
    fn crossings_up_to(&self, last: u32) -> impl Iterator<Item = Part> {
        let entry = |at: u32| self.crossed.get(at as usize);
        core::iter::successors(entry(last), move |&&(_, before)| entry(before)).map(|&(part, _)| part)
    }

    /// A wire's touches and brushes with ropes.
    pub(super) fn crossings_of(&self, wire: u32) -> impl Iterator<Item = Part> {
        self.crossings_up_to(self.list[wire as usize].last_crossing)
    }

    /// Whether there is a brush as good as a new one, within a distance along the ropes.
    fn is_known(&self, brush: &Brush, within: Fx) -> bool {
        let [first, last] =
            [-within, within].map(|offset| self.edge_at(brush.wires[0], brush.along[0] + offset));
        let mut near = self.edges[first..=last].iter().flat_map(|edge| self.crossings_up_to(edge.last_brush));
        near.any(|part| matches!(part, Part::Brush(at) if self.brushes[at].is_like(brush, within)))
    }

    /// Whether two places on edges are as good as one: beside each other in a rope, or by held particles that overlap.
    /// Nothing could part them, and the least miss would take any force.
    pub(super) fn are_joined(&self, places: [Spot; 2], edges: [[u32; 2]; 2]) -> bool {
        let reach: Fx = edges.iter().map(|edge| self.wire_of(edge[0]).radius).sum();
        let apart = (places[0].along - places[1].along).abs();
        // Across less than a right angle, a contact would only fight the rope between the two as that is drawn away.
        let is_open = || {
            (places[0].position - places[1].position).length_squared().times(2) > Wide::product(apart, apart)
        };
        if places[0].wire == places[1].wire
            && (apart < self.wire_of(edges[0][0]).joined_length() || is_open())
        {
            return true;
        }
        let knots = |side: usize| {
            let walk = move |end: usize| {
                let next = move |point: &&Point| self.points.get(point.beside[end] as usize);
                let points = core::iter::successors(Some(self.point(edges[side][end])), next);
                points.take_while(move |point| (point.along - places[side].along).abs() < reach.times(3))
            };
            walk(0).chain(walk(1)).filter(|point| point.knot.is_some())
        };
        knots(0).any(|one| knots(1).any(|other| (one.position - other.position).max_norm() < reach))
    }

    /// Whether a pinch holds two places apart. The edges that fold at it overlap, and a contact between them would fight it.
    /// It cannot keep the core of a narrow fold clear, though.
    pub(super) fn is_held_apart(&self, places: [Spot; 2], edges: [[u32; 2]; 2], reach: Fx) -> bool {
        let is_at = |point: u32, side: usize| {
            let span = if edges[side].contains(&point) { reach.times(2) } else { reach.half() };
            self.point(point).wire == places[side].wire
                && (self.point(point).along - places[side].along).abs() < span
        };
        let is_shallow = places[0].position.distance(places[1].position) > reach * CORE_SHARE;
        is_shallow
            && self.crossings_up_to(self.list[places[0].wire as usize].last_pinch).any(|part| match part {
                Part::Touch(at) => match self.touches[at] {
                    Touch { point, other: Other::Rope(other), .. } => {
                        is_at(point, 0) && is_at(other, 1) || is_at(point, 1) && is_at(other, 0)
                    }
                    _ => false,
                },
                Part::Brush(_) => false,
            })
    }

    /// Whether an edge and the next both head within 30° of a direction, for a reach or more. Another edge that meets the first
    /// from there is inside the second, unless it only follows on from it.
    fn runs_on_towards(&self, [edge, other]: [[u32; 2]; 2], way: Vec3, reach: Fx) -> bool {
        [(0, -way), (1, way)].into_iter().any(|(end, way)| {
            let edges = self.point(edge[end]).edges.map(|at| self.edges.get(at as usize));
            let heads = |edge: &Edge| edge.direction().dot(way) > fx!(0.87);
            edges.iter().all(|edge| edge.is_some_and(heads))
                && edges[end].is_some_and(|next| next.length >= reach && !other.contains(&next.points[end]))
        })
    }

    /// Adds a brush for edges that would go through each other, whatever other contacts were meant to prevent that.
    fn block(
        &mut self,
        edges: [[u32; 2]; 2],
        (shares, normal): ([Fx; 2], Vec3),
        may_add: bool,
        state: &State,
        clock: &Clock,
    ) {
        let places = [0, 1].map(|side| self.spot(edges[side], shares[side]));
        let mut brush = Brush::new(places.map(|at| at.wire), places.map(|at| at.along), normal, Wide::ZERO);
        if !self.are_joined(places, edges)
            && !self.touch_hidden(edges)
            && self.has_room_for(&brush, BRUSHES_PER_EDGE)
        {
            self.place_brush(&mut brush, state, clock);
            brush.stance = Stance::Acts;
            self.add_new_brush(brush, may_add);
        }
    }

    fn has_room_for(&self, brush: &Brush, per_edge: u32) -> bool {
        let mut wires = brush.wires.iter().map(|&wire| &self.list[wire as usize]);
        wires.all(|wire| wire.crossing_count < MOST_BRUSHES + per_edge * wire.edges.len() as u32)
    }

    fn add_new_brush(&mut self, brush: Brush, is_urgent: bool) {
        self.brushes.push(brush);
        self.note_brush(self.brushes.len() - 1);
        brush.wires.into_iter().for_each(|wire| self.list[wire as usize].is_disturbed |= is_urgent);
    }

    fn cross(
        &mut self,
        edges: [[u32; 2]; 2],
        (shares, normal): ([Fx; 2], Vec3),
        may_add: bool,
        state: &State,
        clock: &Clock,
    ) {
        let places = [0, 1].map(|side| self.spot(edges[side], shares[side]));
        let mut brush = Brush::new(places.map(|at| at.wire), places.map(|at| at.along), normal, Wide::ZERO);
        let reach = self.reach_of(&brush);
        if self.are_joined(places, edges)
            || self.runs_on_towards(edges, -normal, reach)
            || self.runs_on_towards([edges[1], edges[0]], normal, reach)
            || self.is_held_apart(places, edges, reach)
            || self.is_known(&brush, reach.half())
            || self.touch_hidden(edges)
        {
            return;
        }
        let is_tense = |side: usize| self.is_tense(&self.edges[self.point(edges[side][0]).edges[1] as usize]);
        let is_loaded = is_tense(0) && is_tense(1) || self.is_in_knot(&brush);
        self.place_brush(&mut brush, state, clock);
        let sinking = brush.leaving - normal.dot(self.passing(&brush, |point| &point.solved));
        let [a, b] = brush.wires.map(|wire| &self.list[wire as usize]);
        let is_urgent = sinking > (a.most_sinking + b.most_sinking).times(2);
        // A nudge moves only the ends of two edges, so a blow would stretch their ropes.
        let is_blow = sinking > a.most_stretching.min(b.most_stretching).times(4);
        let per_edge = if is_loaded || is_blow { BRUSHES_PER_EDGE } else { 0 };
        if self.has_room_for(&brush, per_edge) && (may_add || !is_urgent) {
            brush.stance = if sinking > Fx::ZERO { Stance::Acts } else { Stance::Open };
            self.add_new_brush(brush, is_urgent);
        } else if sinking > Fx::ZERO {
            self.add_nudge(brush);
        }
    }
}
