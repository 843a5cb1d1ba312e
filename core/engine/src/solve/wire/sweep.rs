//! Finds what wires would run into at their solved velocities.
//!
//! Most of a rope is far from most pieces of a body, or lies flat on one. A plane that parts one edge from a piece is
//! therefore tried first on the next, and only what fails that is swept exactly.

use alloc::vec::Vec;
use core::ops::Range;

use tautline_base::sort::sort_by_unique_key;
use tautline_geometry::{Aabb, Meeting, Piece, Plane, nearest_along};

use super::graze::{Graze, Place};
use super::obstacle::{Obstacle, SAME_NORMAL, Space, Surroundings, crease};
use super::touch::{Other, Touch};
use super::{Kind, Wires};
use crate::model::twist::Twist;
use crate::solve::bodies::Bodies;
use crate::solve::clock::Clock;
use crate::solve::node::{NodeIndex, WORLD};
use crate::tolerances::{CORE_SHARE, MOST_TOUCHES, TOUCHING_MISFIT};
use crate::{Fx, Vec3, Wide};

/// So many edges share one search for pieces.
const RUN: usize = 8;

/// A point on its way through a substep, in a body's space.
#[derive(Clone, Copy, Default)]
struct Way {
    point: u32,
    ends: [Vec3; 2],
    /// How near it may come to a surface that it does not touch yet, if it may touch another.
    least: Option<Fx>,
    /// The same for the edges beside it.
    edge_least: Fx,
    /// Whether it is pressed on a curve of the body.
    is_wound: bool,
}

impl Way {
    #[inline(always)]
    fn clears(&self, plane: &Plane, height: Fx) -> bool {
        plane.is_below(self.ends[0], height) && plane.is_below(self.ends[1], height)
    }
}

#[derive(Default)]
pub(super) struct Sweeper {
    /// For each point that is not carried: where it is and will be. Then the bounds of each run of edges.
    goals: Vec<(u32, [Vec3; 2])>,
    runs: Vec<Aabb>,
    /// Each with its number in the order found.
    found: Vec<(Graze, usize)>,
    doubts: Vec<u32>,
    /// The velocity of each body that can be pushed, as a wire was swept against it.
    watched: Vec<(u32, NodeIndex, Twist)>,
}

impl Wires {
    /// Forgets the sweeps against bodies that have since been pushed.
    pub(super) fn watch_bodies(&mut self, bodies: &Bodies) {
        for &(wire, node, was) in &self.sweeper.watched {
            let is = bodies.nodes[node].velocity;
            if (is.linear - was.linear).max_norm().max((is.angular - was.angular).max_norm())
                > TOUCHING_MISFIT
            {
                self.list[wire as usize].is_swept = false;
            }
        }
    }

    pub(super) fn forget_sweeps(&mut self) {
        self.sweeper.watched.clear();
    }

    /// Adds a graze for whatever a wire that is not swept would run into.
    pub(super) fn sweep_bodies(&mut self, around: Surroundings, clock: &Clock) {
        let (mut sweeper, Surroundings { state, bodies, .. }) = (core::mem::take(&mut self.sweeper), around);
        sweeper.watched.retain(|watched| self.list[watched.0 as usize].is_swept);
        for at in 0..self.list.len() {
            let (wire, rope) = (&self.list[at], &state.ropes[self.list[at].id]);
            if !rope.props.collide || wire.is_swept {
                continue;
            }
            let goal = |index: usize| (index as u32, [self.points[index].position, self.points[index].goal]);
            sweeper.goals.clear();
            sweeper.goals.extend(wire.shaping(&self.edges).map(goal));
            sweeper.runs.clear();
            for run in runs(sweeper.goals.len()) {
                sweeper.runs.push(
                    Aabb::of_points(sweeper.goals[run].iter().flat_map(|goal| goal.1)).grown(wire.radius),
                );
            }
            let bounds = sweeper.runs.iter().fold(sweeper.runs[0], |all, run| all.union(run));
            self.list_near(at as u32, &bounds, around);
            for body in 0..self.near.len() {
                let Some(on) = self.obstacle(self.near[body], state, bodies) else { continue };
                if bodies.nodes[on.node].is_movable() {
                    sweeper.watched.push((at as u32, on.node, bodies.nodes[on.node].velocity));
                }
                self.sweep_body(at, &on, &mut sweeper, (bodies, clock));
            }
        }
        self.doubts.append(&mut sweeper.doubts);
        self.sweeper = sweeper;
    }

    fn sweep_body(
        &mut self,
        wire: usize,
        on: &Obstacle,
        sweeper: &mut Sweeper,
        (bodies, clock): (&Bodies, &Clock),
    ) {
        let (next, radius) = (on.next_pose(bodies, clock), self.list[wire].radius);
        let reach = if on.node == WORLD {
            on.body.bounds
        } else {
            on.shape.aabb(&on.space.pose).union(&on.shape.aabb(&next))
        };
        let next = if next == on.space.pose { on.space } else { Space::of(next) };
        sweeper.found.clear();
        for (run, _) in runs(sweeper.goals.len())
            .zip(&sweeper.runs)
            .filter(|(_, bounds)| on.is_drum || bounds.overlaps(&reach))
        {
            let (mut ways, mut bounds) = ([Way::default(); RUN + 1], [reach; RUN]);
            let (ways, is_last) = (&mut ways[..run.len()], run.end == sweeper.goals.len());
            for (way, &(point, [from, to])) in ways.iter_mut().zip(&sweeper.goals[run]) {
                *way = self.way(point, [on.space.take_in(from), next.take_in(to)], on);
            }
            // The point at which two runs meet is the later one's.
            ways[ways.len() - 1].least = ways[ways.len() - 1].least.filter(|_| is_last);
            for (bounds, [a, b]) in bounds.iter_mut().zip(ways.array_windows()) {
                *bounds = Aabb::of_points([a.ends[0], a.ends[1], b.ends[0], b.ends[1]]).grown(radius);
            }
            let bounds = &bounds[..ways.len() - 1];
            if on.shape.is_ground() {
                ways.iter_mut().for_each(|way| self.lift_from_ground(way, on, &mut sweeper.found));
            }
            let whole = bounds.iter().fold(bounds[0], |all, edge| all.union(edge));
            let (found, doubts) = (&mut sweeper.found, &mut sweeper.doubts);
            self.pieces_near(wire as u32, on, &whole, |piece| {
                self.sweep_piece(&piece, ways, bounds, on, (found, doubts))
            });
        }
        sort_by_unique_key(&mut sweeper.found, |(graze, number)| {
            (graze.place, graze.meeting.time, graze.meeting.surface.distance, graze.meeting.share, *number)
        });
        // A point takes its first meeting.
        sweeper
            .found
            .dedup_by(|later, kept| later.0.place == kept.0.place && matches!(kept.0.place, Place::Point(_)));
        let found = &sweeper.found;
        let has_met =
            |point: u32| found.binary_search_by_key(&Place::Point(point), |(graze, _)| graze.place).is_ok();
        let waits = |graze: &Graze| matches!(graze.place, Place::Edge(ends) if ends.into_iter().any(has_met));
        self.grazes.extend(found.iter().map(|&(graze, _)| Graze { waits: waits(&graze), ..graze }));
    }

    #[inline(always)]
    fn way(&self, point: u32, ends: [Vec3; 2], on: &Obstacle) -> Way {
        let (wire, mut count, mut deepest) = (self.wire_of(point), 0, None::<Fx>);
        let mut is_wound =
            self.point(point).kind == Kind::Departure && on.is_drum || self.is_locked_on(point, on.id);
        for touch in self.touches_of(point) {
            count += 1;
            if touch.other == Other::Body(on.id) && !touch.is_passing {
                deepest = Some(deepest.unwrap_or_default().min(touch.gap));
                is_wound |= touch.push > Wide::ZERO && !touch.is_flat;
            }
        }
        // All of a convex shape is behind the plane of one touch.
        let may_touch = count < MOST_TOUCHES && (deepest.is_none() || !on.is_convex);
        let least = wire.radius + deepest.map_or(Fx::ZERO, |gap| gap - wire.slop.over(4));
        // The pieces of one surface must not each take a rope that lies on it for their own.
        let allowance = if deepest.is_none() && on.is_convex { Fx::ZERO } else { wire.slop };
        Way {
            point,
            ends,
            least: may_touch.then_some(least),
            edge_least: wire.radius + deepest.unwrap_or_default() - allowance,
            is_wound,
        }
    }

    fn is_new(&self, point: u32, on: &Obstacle, meeting: &Meeting) -> bool {
        let (mut known, normal) = (self.touches_of(point), on.space.turn_out(meeting.surface.normal));
        known.all(|touch| touch.other != Other::Body(on.id) || touch.normal.dot(normal) <= SAME_NORMAL)
    }

    fn lift_from_ground(&self, way: &mut Way, on: &Obstacle, found: &mut Vec<(Graze, usize)>) {
        if let Some(surface) = way.least.and_then(|_| on.shape.ground_above(way.ends[0])) {
            let meeting = Meeting { time: Fx::ZERO, share: Fx::ZERO, point: way.ends[0], surface };
            way.least = None;
            if self.is_new(way.point, on, &meeting) && !self.is_exempt(self.point(way.point), on.id) {
                found.push((
                    Graze::new(Place::Point(way.point), on.id, meeting, None, way.ends[1]),
                    found.len(),
                ));
            }
        }
    }

    fn sweep_piece(
        &self,
        piece: &Piece,
        ways: &[Way],
        bounds: &[Aabb],
        on: &Obstacle,
        (found, doubts): (&mut Vec<(Graze, usize)>, &mut Vec<u32>),
    ) {
        let (own, mut known) = (piece.bounds(), None::<Plane>);
        let core = self.wire_of(ways[0].point).radius * CORE_SHARE;
        let mut note = |graze: Option<Graze>| {
            found.extend(graze.map(|graze| (Graze { piece: piece.index(), ..graze }, found.len())));
        };
        for (at, _) in bounds.iter().enumerate().filter(|(_, bounds)| bounds.overlaps(&own)) {
            let (a, b) = (&ways[at], &ways[at + 1]);
            if self.lock_beyond(a.point).is_some() {
                continue;
            }
            let least = a.edge_least.min(b.edge_least).max(core);
            let parts = |plane: &Plane| a.clears(plane, least) && b.clears(plane, least);
            let plane = known.filter(parts).unwrap_or_else(|| {
                let plane = piece.plane_before((a.ends[0] + b.ends[0]).map(Fx::half), least);
                if !parts(&plane) {
                    note(self.meet_edge(piece, [a, b], on));
                    // No fail-safe can keep an edge out of a piece that one of its ends is free to be in.
                    let is_in = |way: &Way| {
                        self.is_exempt(self.point(way.point), on.id)
                            && way.ends.iter().any(|&end| piece.holds_core(end, core))
                    };
                    let is_clear = a.clears(&plane, core) && b.clears(&plane, core);
                    doubts.extend((!is_clear && !is_in(a) && !is_in(b)).then_some(a.point));
                }
                plane
            });
            known = Some(plane);
            for way in &ways[at..at + 1 + usize::from(at + 1 == bounds.len())] {
                if let Some(least) = way.least.filter(|&least| !way.clears(&plane, least)) {
                    note(self.meet_point(piece, way, least, on));
                }
            }
        }
    }

    #[inline(never)]
    fn meet_point(&self, piece: &Piece, way: &Way, least: Fx, on: &Obstacle) -> Option<Graze> {
        let (point, wire) = (self.point(way.point), self.wire_of(way.point));
        // All of a piece is behind the plane of its own touch. Turns and a height field's walls have no index to themselves.
        let is_own = |touch: &Touch| {
            touch.other == Other::Body(on.id) && touch.piece == piece.index() && !touch.is_passing
        };
        let is_held_out = !on.is_drum && !on.shape.is_ground() && self.touches_of(way.point).any(is_own);
        if is_held_out || self.is_exempt(point, on.id) {
            return None;
        }
        let play = wire.slop.over(8);
        let mut meeting = piece.meet_point(way.ends[0], way.ends[1], least, play)?;
        if self.is_pulled(way.point, on.space.turn_out(way.ends[1] - way.ends[0]))
            && let Some(glance) = piece.glance([meeting.point, way.ends[1]], meeting.surface, least - play)
        {
            (meeting.point, meeting.surface) = glance;
        }
        if !self.is_new(way.point, on, &meeting) {
            return None;
        }
        let heading = on.space.turn_in(self.heading(way.point).0);
        let crease = crease(piece, meeting.point, heading, wire.radius);
        Some(Graze::new(Place::Point(way.point), on.id, meeting, crease, way.ends[1]))
    }

    #[inline(never)]
    fn meet_edge(&self, piece: &Piece, [a, b]: [&Way; 2], on: &Obstacle) -> Option<Graze> {
        let (wire, [from, to]) = (self.wire_of(a.point), [a, b].map(|way| self.point(way.point).along));
        let is_buried = |stretch: [Fx; 2]| self.is_buried(self.point(a.point).wire, stretch, on.id);
        if is_buried([from, to]) {
            return None;
        }
        let (lines, reach) = (
            [0, 1].map(|at| [a.ends[at], b.ends[at]]),
            if on.is_convex { wire.radius } else { wire.radius - wire.slop },
        );
        let slides = [a, b].map(|way| self.point(way.point).slides);
        let on_curve = match [a.is_wound, b.is_wound] {
            [false, false] => None,
            [true, true] if slides[0] == slides[1] => None,
            [true, true] => piece.meet_unrolling(lines[0], slides[0].into(), wire.radius, wire.slop),
            [_, is_second] => piece.meet_winding(lines, is_second.into(), wire.radius, wire.slop),
        };
        let mut meeting = on_curve.or_else(|| piece.meet_stretch(lines[0], lines[1], reach, wire.slop))?;
        // The bend is put where it will stay, which the rope that meets the body has yet to reach.
        let [share, _] = nearest_along([lines[0], [meeting.point; 2]], meeting.surface.normal);
        let has_room = |share: Fx| (to - from) * share.min(Fx::ONE - share) >= wire.radius.over(4);
        meeting.share = if has_room(share) { share } else { meeting.share };
        if is_buried([from + (to - from) * meeting.share; 2]) || !has_room(meeting.share) {
            return None;
        }
        let heading = (lines[0][1] - lines[0][0]).normalized().unwrap_or(Vec3::X);
        let (crease, goal) =
            (crease(piece, meeting.point, heading, wire.radius), a.ends[1].lerp(b.ends[1], meeting.share));
        Some(Graze::new(Place::Edge([a.point, b.point]), on.id, meeting, crease, goal))
    }
}

/// Splits so many points into runs, each of which starts where the last one ends.
fn runs(points: usize) -> impl Iterator<Item = Range<usize>> {
    (0..points - 1).step_by(RUN).map(move |first| first..(first + RUN + 1).min(points))
}
