//! The locks' side of a sweep. A lock thaws if a body would reach it, or for a load that it has not held before. A rope that only
//! brushes it has the stretches that it meets held.

use alloc::vec::Vec;
use core::ops::Range;

use tautline_geometry::Aabb;

use super::watch::with_play;
use crate::model::rope::Watch;
use crate::solve::clock::Clock;
use crate::solve::wire::Wires;
use crate::solve::wire::obstacle::{Space, Surroundings};
use crate::tolerances::{KNOT_REACH, LOCK_PLAY, LOCK_TIME};
use crate::{Fx, Wide};

impl Wires {
    /// Finds where the carried members go, and the locks that fail. The other points must have their goals.
    pub(in crate::solve::wire) fn guard_locks(&mut self, around: Surroundings, clock: &Clock) {
        if self.locks.are_none() {
            return;
        }
        for at in 0..self.locks.list.len() {
            let lock = &self.locks.list[at];
            let is_swept =
                self.locks.runs[lock.runs.clone()].iter().all(|run| self.list[run.wire as usize].is_swept);
            if !lock.watch.is_locked || is_swept {
                continue;
            }
            let (origin, motion) = match lock.watch.body {
                Some(_) => (around.bodies.nodes[lock.body].position, around.bodies.nodes[lock.body].velocity),
                None => (lock.frame.position, lock.solved),
            };
            for member in &self.locks.members[self.locks.members_of(at)] {
                let point = &mut self.points[member.point as usize];
                if point.is_carried {
                    point.solved.linear = motion.at(point.position - origin);
                    point.find_goal(clock);
                }
            }
            let Watch { smoothed, loads, .. } = lock.watch;
            let most =
                smoothed + (*with_play(loads).end() - smoothed) * LOCK_TIME.times(clock.rate).max(Fx::ONE);
            let mut runs = lock.runs.clone();
            self.locks.list[at].is_failing |=
                self.demand_on(at, clock) > most || runs.any(|run| self.is_reached(at, run, around, clock));
        }
        for brush in self.brushes.iter().filter(|brush| brush.push > Wide::ZERO) {
            for (edge, other) in brush.edges.into_iter().zip([1, 0]) {
                // Its own ropes pressed on it while it was watched.
                let is_own = |lock: u32| {
                    let reach = self.reach_of(brush).times(KNOT_REACH);
                    self.locks.runs[self.locks.list[lock as usize].runs.clone()].iter().any(|run| {
                        let [start, end] = run.stored.along;
                        run.wire == brush.wires[other]
                            && (start - reach..end + reach).contains(&brush.along[other])
                    })
                };
                if let Some(lock) = self.lock_beyond(edge[0]).filter(|&lock| !is_own(lock))
                    && let lock = &mut self.locks.list[lock as usize]
                    && brush.push > Wide::from(lock.watch.load * LOCK_PLAY) * clock.h
                {
                    (lock.is_failing, lock.is_over) = (true, true);
                }
            }
        }
    }

    /// What holds the ways of some members through this substep.
    fn swept_by(&self, members: Range<usize>) -> Aabb {
        let points = self.locks.members[members].iter().map(|member| self.point(member.point));
        Aabb::of_points(points.flat_map(|point| [point.position, point.goal]))
    }

    /// The same for all that a shortcut stands for.
    pub(in crate::solve::wire) fn swept_behind(&self, [from, to]: [u32; 2]) -> Aabb {
        self.swept_by(self.point(from).member as usize..self.point(to).member as usize + 1)
    }

    /// The stretches that an edge stands for, which is only itself unless it is a shortcut.
    fn stretches_behind(&self, edge: [u32; 2]) -> impl Iterator<Item = [u32; 2]> {
        let [from, to] = edge.map(|point| self.point(point).member as usize);
        let members = if self.is_shortcut(edge) { &self.locks.members[from..=to] } else { &[] };
        let hidden = members.array_windows().map(|[from, to]| [from.point, to.point]);
        hidden.chain(members.is_empty().then_some(edge))
    }

    /// Whether a body that is not a lock's own may touch a run of it in this substep.
    fn is_reached(&mut self, lock: usize, run: usize, around: Surroundings, clock: &Clock) -> bool {
        let (wire, members) = (self.locks.runs[run].wire, self.locks.runs[run].shaping.clone());
        let (radius, own) = (self.list[wire as usize].radius, self.locks.list[lock].watch.body);
        self.list_near(wire, &self.swept_by(members.clone()).grown(radius), around);
        let others = self.near.iter().filter(|&&id| Some(id) != own);
        others.filter_map(|&id| self.obstacle(id, around.state, around.bodies)).any(|on| {
            let (next, mut is_reached) = (Space::of(on.next_pose(around.bodies, clock)), false);
            let way = |at: usize| {
                let point = self.point(self.locks.members[at].point);
                [on.space.take_in(point.position), next.take_in(point.goal)]
            };
            let bounds = Aabb::of_points(members.clone().flat_map(way)).grown(radius);
            self.pieces_near(wire, &on, &bounds, |piece| {
                let mut plane = piece.plane_before(bounds.center(), radius);
                let mut is_clear = |at: usize| {
                    let corners = [way(at - 1), way(at)];
                    if !corners.as_flattened().iter().all(|&corner| plane.is_below(corner, radius)) {
                        plane = piece.plane_before((corners[0][0] + corners[1][0]).map(Fx::half), radius);
                    }
                    corners.as_flattened().iter().all(|&corner| plane.is_below(corner, radius))
                };
                is_reached = is_reached || !members.clone().skip(1).all(&mut is_clear);
            });
            is_reached
        })
    }

    /// Pairs the stretches that two edges stand for, where they come near each other.
    pub(in crate::solve::wire) fn pair_stretches(
        &self,
        edges: [[u32; 2]; 2],
        pairs: &mut Vec<[[u32; 2]; 2]>,
    ) {
        let reach = edges.iter().map(|edge| self.wire_of(edge[0]).radius).sum();
        let swept = |ends: [u32; 2]| {
            let [from, to] = ends.map(|end| self.point(end));
            Aabb::of_points([from.position, from.goal, to.position, to.goal])
        };
        for one in self.stretches_behind(edges[0]) {
            let bounds = swept(one).grown(reach);
            let near = self.stretches_behind(edges[1]).filter(|&other| swept(other).overlaps(&bounds));
            pairs.extend(near.map(|other| [one, other]));
        }
    }

    /// For two stretches that need a contact: notes their ends that are not held, and tells whether there are any.
    pub(in crate::solve::wire) fn touch_hidden(&mut self, stretches: [[u32; 2]; 2]) -> bool {
        let (known, ends) =
            (self.locks.touched.len(), stretches.into_iter().flatten().map(|end| &self.points[end as usize]));
        self.locks.touched.extend(ends.filter(|end| end.is_carried).map(|end| end.member));
        self.locks.touched.len() > known
    }

    /// Holds the members that are touched and thaws the locks that fail, if a round is left to solve them in.
    pub(in crate::solve::wire) fn open_locks(&mut self, is_last: bool, around: Surroundings, clock: &Clock) {
        while let Some(member) = self.locks.touched.pop() {
            if is_last {
                self.locks.list[self.locks.members[member as usize].lock as usize].is_failing = true;
            } else {
                let wire = self.hold(member).wire;
                self.list[wire as usize].is_disturbed = true;
            }
        }
        if !is_last {
            self.thaw(around, clock);
        }
    }
}
