//! Finds where wires touch each other and themselves.

use alloc::vec::Vec;

use tautline_geometry::{Aabb, Bvh, nearest_along, nearest_between};

use super::friction::Friction;
use super::touch::{Other, Touch};
use super::{Kind, NONE, Point, Wires};
use crate::collide::nearness::Nearness;
use crate::solve::clock::Clock;
use crate::solve::node::Node;
use crate::state::State;
use crate::tolerances::MOST_CROSSINGS;
use crate::{Fx, Vec3, Wide, fx};

/// The most steps towards the meeting of two edges. A pair that needs more only grazes.
const MOST_STEPS: u32 = 32;

/// An edge on its way through a substep.
#[derive(Clone, Copy)]
struct Moving {
    points: [u32; 2],
    /// Whether it bears more than its rope, and whether it is being stretched.
    is_tense: bool,
    is_stretched: bool,
    /// Whether it ends at a load. A brush would let that push for nothing.
    is_loaded: bool,
    from: [Vec3; 2],
    moves: [Vec3; 2],
    bounds: Aabb,
}

#[derive(Default)]
pub(super) struct Crossings {
    edges: Vec<Moving>,
    tree: Bvh,
    near: Vec<u32>,
}

/// Where on each of two edges they first come within `reach` and close in, and the direction from the
/// second to the first. Edges that already lie well inside each other are left so, unless they
/// clearly cross.
fn meet([a, b]: [&Moving; 2], reach: Fx, slop: Fx) -> Option<([Fx; 2], Vec3)> {
    let passing = a.moves.iter().flat_map(|&one| b.moves.map(|other| (one - other).rough_length()));
    let safe_step = reach.over(4) / passing.fold(Fx::EPSILON, Fx::max);
    let mut time = Fx::ZERO;
    for _ in 0..MOST_STEPS {
        let lines = [a, b].map(|edge| [0, 1].map(|end| edge.from[end] + edge.moves[end] * time));
        let shares = nearest_between(lines);
        let offset = lines[0][0].lerp(lines[0][1], shares[0]) - lines[1][0].lerp(lines[1][1], shares[1]);
        let normal = offset.normalized()?;
        let (gap, moved) = (
            offset.dot(normal) - reach + slop,
            a.moves[0].lerp(a.moves[1], shares[0]) - b.moves[0].lerp(b.moves[1], shares[1]),
        );
        if time == Fx::ZERO
            && gap < -reach.half()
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

/// Whether two lines are at 30° or more.
fn are_square(lines: [[Vec3; 2]; 2]) -> bool {
    let [a, b] = lines.map(|[from, to]| (to - from).normalized().unwrap_or_default());
    a.cross(b).length_squared() >= Wide::ONE.scaled(-2)
}

impl Wires {
    /// Adds a touch, if `may_add`, or else a brush for each pair of edges that would run into each other.
    pub(super) fn sweep_ropes(
        &mut self,
        state: &State,
        nearness: &Nearness,
        nodes: &[Node],
        clock: &Clock,
        may_add: bool,
    ) {
        let mut crossings = core::mem::take(&mut self.crossings);
        crossings.edges.clear();
        self.drop_unsettled_brushes();
        self.crossed.clear();
        self.list.iter_mut().for_each(|wire| wire.last_crossing = NONE);
        (0..self.touches.len()).for_each(|touch| self.note_crossing(touch));
        for wire in self.list.iter().filter(|wire| wire.meets_ropes && !wire.is_settled) {
            crossings.edges.extend(self.edges[wire.edges.clone()].iter().map(|edge| {
                let from = edge.points.map(|point| self.point(point).position);
                let to = edge.points.map(|point| self.goal(point, nodes, clock));
                let bounds = Aabb::of_points([from[0], from[1], to[0], to[1]]).grown(wire.radius);
                let (is_tense, is_stretched) = (self.is_tense(edge), edge.length - edge.rest > wire.slop);
                let is_load = |point: &Point| point.knot.is_some() && nodes[point.node].is_movable();
                Moving {
                    points: edge.points,
                    is_tense,
                    is_stretched,
                    is_loaded: edge.points.iter().any(|&point| is_load(self.point(point))),
                    from,
                    moves: [to[0] - from[0], to[1] - from[1]],
                    bounds,
                }
            }));
        }
        crossings.tree.rebuild((0..).zip(crossings.edges.iter().map(|edge| edge.bounds)));
        for (at, edge) in (0..).zip(&crossings.edges) {
            crossings.near.clear();
            crossings
                .tree
                .overlapping(&edge.bounds, |other| crossings.near.extend((other > at).then_some(other)));
            crossings.near.sort_unstable();
            for other in crossings.near.iter().map(|&other| &crossings.edges[other as usize]) {
                let [a, b] = [edge, other].map(|edge| self.wire_of(edge.points[0]));
                if edge.points[1] != other.points[0]
                    && nearness.may_meet(a.id, b.id)
                    && let Some((shares, normal)) =
                        meet([edge, other], a.radius + b.radius, a.slop.min(b.slop))
                {
                    let is_pressed =
                        edge.is_tense && other.is_tense || edge.is_stretched || other.is_stretched;
                    let is_firm = is_pressed || edge.is_loaded || other.is_loaded;
                    let is_exact =
                        may_add && self.deserves_touch([edge, other].map(|edge| edge.points[0]), is_firm);
                    self.cross(
                        [edge.points, other.points],
                        (shares, normal),
                        [is_exact, is_pressed],
                        state,
                        clock,
                    );
                }
            }
        }
        self.crossings = crossings;
    }

    /// Whether the wires of two points get another touch. They always get their first, which may have a load behind it.
    fn deserves_touch(&self, points: [u32; 2], is_firm: bool) -> bool {
        let wires = points.map(|point| self.point(point).wire);
        let is_with_second = |touch: &Touch| touch.points().any(|at| self.point(at).wire == wires[1]);
        let is_first = || wires[0] != wires[1] && !self.crossings_of(wires[0]).any(is_with_second);
        let has_room = |&wire: &u32| self.crossings_of(wire).count() < MOST_CROSSINGS as usize;
        (is_firm || is_first()) && wires.iter().all(has_room)
    }

    /// A wire's touches with ropes, from the last to the first.
    fn crossings_of(&self, wire: u32) -> impl Iterator<Item = &Touch> {
        let last = self.crossed.get(self.list[wire as usize].last_crossing as usize);
        let entries = core::iter::successors(last, |&&(_, before)| self.crossed.get(before as usize));
        entries.map(|&(touch, _)| &self.touches[touch])
    }

    fn note_crossing(&mut self, touch: usize) {
        let Touch { point, other: Other::Rope(other), .. } = self.touches[touch] else { return };
        let [a, b] = [point, other].map(|point| self.point(point).wire as usize);
        for wire in core::iter::once(a).chain((b != a).then_some(b)) {
            let before = core::mem::replace(&mut self.list[wire].last_crossing, self.crossed.len() as u32);
            self.crossed.push((touch, before));
        }
    }

    fn cross(
        &mut self,
        edges: [[u32; 2]; 2],
        (shares, normal): ([Fx; 2], Vec3),
        [is_exact, is_pressed]: [bool; 2],
        state: &State,
        clock: &Clock,
    ) {
        let bends = [0, 1].map(|side| self.point_between(edges[side], shares[side]));
        let reach: Fx = edges.iter().map(|edge| self.wire_of(edge[0]).radius).sum();
        let is_at = |point: u32, side: usize| {
            self.point(point).wire == bends[side].wire
                && (self.point(point).along - bends[side].along).abs() < reach.times(2)
        };
        let is_known = |touch: &&Touch| match touch.other {
            Other::Rope(other) => {
                is_at(touch.point, 0) && is_at(other, 1) || is_at(touch.point, 1) && is_at(other, 0)
            }
            _ => false,
        };
        let is_one_place =
            bends[0].wire == bends[1].wire && (bends[0].along - bends[1].along).abs() < reach.times(2);
        // Beside a light touch, short slack edges could still curl into the other rope.
        let is_tense = self
            .crossings_of(bends[0].wire)
            .filter(is_known)
            .last()
            .map(|touch| touch.grasp.is_tense && is_pressed);
        if is_one_place || is_tense == Some(true) {
            return;
        }
        let gap = normal.dot(bends[0].position - bends[1].position) - reach;
        if !is_exact || is_tense.is_some() {
            let [a, b] = edges.map(|edge| &state.ropes[self.wire_of(edge[0]).id].props);
            // Only a deep overlap is undone, or a heap would creep.
            let sunk = (-gap - reach.over(4)).max(Fx::ZERO);
            let leaving = sunk * clock.stable_rate(a.contact_hardness) - gap.max(Fx::ZERO).times(clock.rate);
            return self.add_brush(edges, shares, normal, leaving, Friction::between(a, b).plain);
        }
        let mut is_passing = false;
        let points = [0, 1].map(|side| {
            let (bend, nearer) = (bends[side], edges[side][usize::from(shares[side] > fx!(0.5))]);
            let (end, radius) = (self.point(nearer), self.wire_of(nearer).radius);
            if (end.along - bend.along).abs() < radius.half() && (end.kind == Kind::Bend || end.is_barrier())
            {
                nearer
            } else if self.has_room_at(nearer, bend.along) {
                self.add_bend(bend)
            } else {
                is_passing = true;
                nearer
            }
        });
        let mut touch = Touch::new(points[0], Other::Rope(points[1]), normal, self, state);
        touch.set_gap(gap, Fx::ZERO, clock);
        (touch.is_passing, touch.grasp.push) = (is_passing, -Fx::EPSILON);
        self.touches.push(touch);
        self.note_crossing(self.touches.len() - 1);
    }

    /// Measures a contact between two points again, and tells whether it goes on.
    pub(super) fn renew_crossing(
        &self,
        touch: &mut Touch,
        other: u32,
        state: &State,
        nearness: &Nearness,
        clock: &Clock,
    ) -> bool {
        let [a, b] = [touch.point, other].map(|point| self.wire_of(point));
        let (reach, offset) =
            (a.radius + b.radius, self.point(touch.point).position - self.point(other).position);
        let [(heading, own), (_, others)] = [touch.point, other].map(|point| self.heading(point));
        let square = (own[0] + own[1]).cross(others[0] + others[1]);
        let square = if square.dot(touch.normal) < Fx::ZERO { -square } else { square };
        // Where a rope folds it has no heading to speak of, and is pushed against its pull.
        let pulls = if touch.grasp.is_tense { own[0] - own[1] + others[1] - others[0] } else { Vec3::ZERO };
        let is_crossed = square.length_squared() > Wide::ONE || pulls.dot(touch.normal) > Fx::ONE;
        let normal =
            if is_crossed { square + pulls + touch.normal } else { offset - heading * offset.dot(heading) };
        let Some(normal) = normal.normalized().filter(|normal| normal.dot(touch.normal) > Fx::ZERO) else {
            return false;
        };
        let (height, hardness) = (normal.dot(offset), state.ropes[a.id].props.contact_hardness);
        let aside = offset - normal * height;
        // Ropes that lie side by side are only kept from sinking further, or a heap would creep.
        touch.set_gap(
            height - reach,
            if is_crossed && touch.grasp.is_tense { hardness } else { Fx::ZERO },
            clock,
        );
        (touch.normal, touch.seeking) = (normal, -aside * clock.stable_rate(hardness));
        let most_aside = if touch.points().all(|point| self.point(point).kind == Kind::Bend) {
            reach
        } else {
            reach.half()
        };
        let most_gap = if touch.push > Wide::ZERO { reach.half() } else { a.slop.min(b.slop) };
        nearness.may_meet(a.id, b.id) && touch.gap <= most_gap && aside.rough_length() <= most_aside
    }
}
