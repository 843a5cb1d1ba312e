//! Keeps a wire's centre line out of bodies and ropes, whatever the solves have left (after Bridson, Fedkiw and Anderson, 2002).
//!
//! Contacts keep a rope a whole radius off a surface, and nearly always that is enough. An edge whose way is in **doubt**
//! is swept once more, along the way that it will really go and with only its core. If that meets a body, the edge gets
//! a bend there or is stopped. Taking a point away moves a line too, so a corner that holds a body out is kept.

use tautline_base::sort::sort_by_unique_key;
use tautline_geometry::{Aabb, Meeting, Piece};

use super::obstacle::{Space, Surroundings};
use super::{Kind, NONE, Point, Wires};
use crate::solve::clock::Clock;
use crate::solve::node::WORLD;
use crate::tolerances::{CORE_SHARE, FAILSAFE_SWEEPS, WIRE_PIVOT_SLOP};
use crate::{Fx, Vec3};

/// Where the core of an edge first meets a body.
struct Halt {
    time: Fx,
    share: Fx,
    /// Where a point that stops there ends the substep, for the edge's first end, its second, and the meeting itself.
    goals: [Vec3; 3],
}

/// How an edge is kept clear. Each is surer than the one before it, and stretches the rope more.
#[derive(Clone, Copy, PartialEq)]
enum Remedy {
    /// It goes on along the surface.
    Glide,
    Stop,
    /// The same for what cannot move. A rope that is crushed has no clear way, and then the level comes first.
    StopAtLevel,
}

impl Wires {
    /// Puts the two edges of a point in doubt.
    pub(super) fn doubt(&mut self, point: u32) {
        self.doubts.extend([self.point(point).beside[0], point].into_iter().filter(|&first| first != NONE));
    }

    /// Resolves all doubts, and those that follow from that. The points must be linked.
    pub(super) fn keep_clear(&mut self, around: Surroundings, clock: &Clock) {
        let Self { doubts, points, .. } = self;
        doubts.sort_unstable();
        doubts.dedup();
        sort_by_unique_key(doubts, |&first| (points[first as usize].wire, first));
        while let Some(&last) = self.doubts.last() {
            let wire = self.point(last).wire;
            let others = self.doubts.partition_point(|&first| self.point(first).wire < wire);
            let budget = FAILSAFE_SWEEPS * self.list[wire as usize].order.len();
            let remedies =
                [(Remedy::Glide, budget / 2), (Remedy::Stop, budget), (Remedy::StopAtLevel, budget)];
            for remedy in remedies.into_iter().flat_map(|(remedy, count)| core::iter::repeat_n(remedy, count))
            {
                let Some(&first) = self.doubts[others..].last() else { break };
                self.doubts.pop();
                self.clear_edge(first, remedy, around, clock);
            }
            self.doubts.truncate(others);
        }
    }

    fn clear_edge(&mut self, first: u32, remedy: Remedy, around: Surroundings, clock: &Clock) {
        let ends = [first, self.point(first).beside[1]];
        if ends[1] == NONE || !self.point(first).is_kept() || self.lock_beyond(first).is_some() {
            return;
        }
        ends.into_iter().for_each(|end| self.points[end as usize].find_goal(clock));
        let Some(Halt { share, goals, .. }) = self.first_halt(ends, remedy, around, clock) else {
            return;
        };
        let bend = self.point_on_way(ends, share);
        let is_inside = ends.iter().all(|&end| self.point(end).along != bend.along);
        // Only a bend can hold back an edge whose end cannot be stopped, however full its segment is.
        let is_towed =
            self.wire_of(first).most_bends > 0 && ends.iter().any(|&end| self.point(end).is_shielded);
        if is_inside && (is_towed || self.has_room_at(first, bend.along)) {
            let bend = self.add_bend(Point { beside: ends, ..bend });
            self.points[ends[0] as usize].beside[1] = bend;
            self.points[ends[1] as usize].beside[0] = bend;
            self.hold_back(bend, goals[2], clock);
            return self.doubt(bend);
        }
        for end in 0..2 {
            let point = &mut self.points[ends[end] as usize];
            if !point.is_shielded && (is_inside || point.along == bend.along) {
                point.is_halted = true;
                // One that is already stopped there would else use up the sweeps of all the other edges.
                if self.hold_back(ends[end], goals[end], clock) > WIRE_PIVOT_SLOP {
                    self.doubt(ends[end]);
                }
            }
        }
    }

    /// Gives a point another goal, and tells by what speed that changes its way. The rope runs on through a bend.
    fn hold_back(&mut self, index: u32, goal: Vec3, clock: &Clock) -> Fx {
        let [behind, ahead] = self.heading(index).1;
        let point = &mut self.points[index as usize];
        let change = clock.covering(goal - point.position) - point.solved.linear;
        point.solved.linear += change;
        if point.kind == Kind::Bend && point.is_plain() {
            if !core::mem::replace(&mut point.slides, true) {
                point.tangent = (behind + ahead).map(Fx::half);
            }
            point.solved.slide += point.tangent.dot(change);
        }
        change.max_norm()
    }

    fn first_halt(
        &mut self,
        ends: [u32; 2],
        remedy: Remedy,
        around: Surroundings,
        clock: &Clock,
    ) -> Option<Halt> {
        let [a, b] = ends.map(|end| self.point(end));
        let (wire, lines, along) = (a.wire, [[a.position, b.position], [a.goal, b.goal]], [a.along, b.along]);
        let core = self.list[wire as usize].radius * CORE_SHARE;
        self.list_near(wire, &Aabb::of_points(lines.into_iter().flatten()).grown(core), around);
        let mut first = None::<Halt>;
        for on in self.near.iter().filter_map(|&id| self.obstacle(id, around.state, around.bodies)) {
            if on.node != WORLD && remedy == Remedy::StopAtLevel {
                continue;
            }
            let next = Space::of(on.next_pose(around.bodies, clock));
            let [from, to] =
                [lines[0].map(|end| on.space.take_in(end)), lines[1].map(|end| next.take_in(end))];
            self.pieces_near(wire, &on, &Aabb::of_points(from.into_iter().chain(to)).grown(core), |piece| {
                let Some(Meeting { time, share, point, surface }) = piece.meet_core(from, to, core) else {
                    return;
                };
                let place = along[0] + (along[1] - along[0]) * share;
                if first.as_ref().is_none_or(|first| time < first.time)
                    && !self.is_buried(wire, [place; 2], on.id)
                    // What is under a height field is in it, and on its way out.
                    && on.shape.ground_above(point).is_none()
                {
                    let goal = to[0].lerp(to[1], share);
                    let places = match remedy {
                        Remedy::Glide if surface.normal.dot(goal - point) < Fx::ZERO => [to[0], to[1], goal],
                        _ => [from[0].lerp(to[0], time), from[1].lerp(to[1], time), point],
                    };
                    let height = surface.distance + surface.normal.dot(places[2] - point);
                    let lift = surface.normal * (core - height).max(Fx::ZERO);
                    first =
                        Some(Halt { time, share, goals: places.map(|place| next.take_out(place + lift)) });
                }
            });
        }
        first
    }

    /// Whether a wire would come into a body or a rope by going straight from the first of three points to the last.
    pub(super) fn needs_corner(&mut self, points: [u32; 3], around: Surroundings) -> bool {
        let (wire, places) = (self.point(points[0]).wire, points.map(|point| self.point(point).position));
        let core = self.list[wire as usize].radius * CORE_SHARE;
        let bounds = Aabb::of_points(places).grown(core);
        // The corner goes to the chord. On a way along its own edge, what that edge is near would hide what the chord cuts.
        let share = place_of_corner(places, [Fx::ZERO, Fx::ONE]);
        let is_cut = |piece: &Piece, [from, corner, to]: [Vec3; 3]| {
            let foot = from.lerp(to, share);
            [from, to].into_iter().any(|end| piece.meet_core([end, corner], [end, foot], core).is_some())
                // No corner can keep a chord out of what one of its ends is in.
                && !piece.holds_core(from, core)
                && !piece.holds_core(to, core)
        };
        self.list_near(wire, &bounds, around);
        let mut meets = false;
        for on in self.near.iter().filter_map(|&id| self.obstacle(id, around.state, around.bodies)) {
            let places = places.map(|place| on.space.take_in(place));
            if on.shape.ground_above(places[1]).is_some() {
                continue;
            }
            self.pieces_near(wire, &on, &Aabb::of_points(places).grown(core), |piece| {
                meets = meets || is_cut(&piece, places)
            });
        }
        // The edges that are as good as joined to it hold nothing out. They would keep a spike that has run past them.
        let joined = self.list[wire as usize].joined_length();
        let own = [self.point(points[0]).along - joined, self.point(points[2]).along + joined];
        let mut others = self
            .meetings
            .iter()
            .filter(|pair| pair.contains(&wire))
            .map(|&[a, b]| &self.list[(a ^ b ^ wire) as usize]);
        meets
            || others.any(|other| {
                let shaping = self.order[other.order.clone()]
                    .iter()
                    .map(|&at| self.point(at))
                    .filter(|point| point.is_kept());
                shaping.clone().zip(shaping.skip(1)).any(|(from, to)| {
                    let ends = [from.position, to.position];
                    (from.wire != wire || to.along < own[0] || from.along > own[1])
                        && Aabb::of_points(ends).overlaps(&bounds)
                        && is_cut(&Piece::capsule(ends, Fx::ZERO, NONE), places)
                })
            })
    }

    /// Stops the ropes whose contacts have failed before their cores meet.
    pub(super) fn keep_apart(&mut self, clock: &Clock) {
        for _ in 0..FAILSAFE_SWEEPS {
            let mut has_moved = false;
            for at in 0..self.brushes.len() + self.nudges.len() {
                let brush =
                    self.brushes.get(at).unwrap_or_else(|| &self.nudges[at - self.brushes.len()].brush);
                let room = (brush.gap + self.reach_of(brush) * (Fx::ONE - CORE_SHARE)).max(Fx::ZERO);
                let excess =
                    -brush.normal.dot(self.passing(brush, |point| &point.solved)) - room.times(clock.rate);
                if excess <= WIRE_PIVOT_SLOP {
                    continue;
                }
                let (normal, parts) = (
                    brush.normal,
                    brush.parts().map(|(point, part)| {
                        (point, if self.point(point).is_shielded { Fx::ZERO } else { part })
                    }),
                );
                // Beside an end that is held, the other would be flung to make up for it.
                let change = normal
                    * (excess / parts.iter().map(|&(_, part)| part * part).sum::<Fx>().max(Fx::ONE.over(8)));
                for (index, part) in parts.into_iter().filter(|&(_, part)| part != Fx::ZERO) {
                    let point = &mut self.points[index as usize];
                    (point.solved.linear, point.is_halted, has_moved) =
                        (point.solved.linear + change * part, true, true);
                    self.doubt(index);
                }
            }
            if !has_moved {
                return;
            }
        }
    }

    /// Takes out of a wire's shape the points that have run through a bend from one side. They have gone straight on, off
    /// the line.
    fn make_way_for(&mut self, bend: u32, side: usize, around: Surroundings) {
        loop {
            let (passed, along) = (self.point(bend).beside[side], self.point(bend).along);
            let point = self.point(passed);
            let has_run_through = if side == 0 { point.along >= along } else { point.along <= along };
            if !has_run_through || point.slides || point.is_barrier() {
                return;
            }
            let beyond = point.beside[side];
            if self
                .needs_corner(if side == 0 { [beyond, passed, bend] } else { [bend, passed, beyond] }, around)
            {
                return;
            }
            self.take_out(passed);
        }
    }

    /// Takes away the bends that have slid past a neighbour. One that is needed goes back between the two.
    pub(super) fn drop_overtakers(&mut self, around: Surroundings) {
        for at in 0..self.order.len() {
            let index = self.order[at];
            if matches!(self.point(index), Point { slides: true, is_gone: false, is_carried: false, .. }) {
                (0..2).for_each(|side| self.make_way_for(index, side, around));
            }
        }
        for wire in 0..self.list.len() {
            let (mut last, mut limit) = (self.list[wire].ends[0], -Fx::MAX);
            let mut at = self.point(last).beside[1];
            while let Some(&Point { kind, along, beside: [_, next], .. }) = self.points.get(at as usize) {
                if kind == Kind::Bend && limit == -Fx::MAX {
                    let mut onward = core::iter::successors(Some(next), |&at| Some(self.point(at).beside[1]));
                    limit = onward
                        .find(|&at| self.point(at).kind != Kind::Bend)
                        .map_or(along, |at| self.point(at).along);
                }
                if kind != Kind::Bend {
                    limit = -Fx::MAX;
                } else if along <= self.point(last).along || along >= limit {
                    let places = [last, at, next].map(|at| self.point(at).position);
                    let between = [self.point(last).along, self.point(next).along.min(limit)];
                    let is_needed = self.needs_corner([last, at, next], around);
                    let bend = &mut self.points[at as usize];
                    (bend.is_gone, bend.along) = (!is_needed, place_of_corner(places, between));
                }
                (last, at) = (if self.point(at).is_gone { last } else { at }, next);
            }
        }
    }
}

/// The place along a rope at which the middle one of three points stretches it evenly between the others.
pub(super) fn place_of_corner([from, corner, to]: [Vec3; 3], [start, end]: [Fx; 2]) -> Fx {
    let [behind, ahead] = [from, to].map(|end| end.distance(corner) + Fx::EPSILON);
    start + ((end - start) * (behind / (behind + ahead))).max(Fx::EPSILON)
}
