//! Makes the locks of a tick from what their ropes have stored.

use core::ops::Range;

use tautline_base::sort::sort_by_unique_key;

use super::{Lock, Locks, Member, Run};
use crate::model::rope;
use crate::solve::node::WORLD;
use crate::solve::wire::obstacle::{Space, Surroundings};
use crate::solve::wire::refine::Knotted;
use crate::solve::wire::{Kind, Point, Wires};
use crate::{Fx, Pose, Quat, Wide};

impl Wires {
    /// Checksums of some vertices' positions and of their velocities, which tell whether a command has changed any.
    pub(super) fn stamps(&self, order: Range<usize>) -> [i64; 2] {
        let add = |sum: i64, part: Fx| sum.rotate_left(7).wrapping_add(part.to_bits());
        self.order[order].iter().map(|&at| self.point(at)).fold([0; 2], |[positions, velocities], point| {
            [(positions, point.position), (velocities, point.velocity)]
                .map(|(sum, vector)| vector.to_array().into_iter().fold(sum, add))
        })
    }

    /// Takes up the watches that the ropes had, and the locks that no command has disturbed. The points must be in order.
    pub(in crate::solve::wire) fn resume_locks(&mut self, around: Surroundings) {
        let Locks { list, runs, .. } = &mut self.locks;
        for (own, wire) in self.list.iter().zip(0..) {
            for &stored in &around.state.ropes[own.id].cache.runs {
                runs.push(Run::new(stored, wire, runs.len()));
            }
        }
        sort_by_unique_key(runs, |run| (run.stored.watch.key, run.number));
        let mut first = 0;
        for alike in runs.chunk_by(|a, b| a.stored.watch.key == b.stored.watch.key) {
            let (Run { stored: rope::Run { watch, .. }, wire, .. }, own) =
                (&alike[0], first..first + alike.len());
            let is_apart = |[a, b]: &[Run; 2]| (a.wire, a.stored.along[1]) < (b.wire, b.stored.along[0]);
            first = own.end;
            if watch.runs as usize == alike.len()
                && watch.key.0 == self.list[*wire as usize].id
                && alike.array_windows().all(is_apart)
                && watch.body.is_none_or(|id| around.state.bodies.get(id).is_some())
            {
                list.push(Lock::new(*watch, own, *wire));
            }
        }
        for lock in 0..self.locks.list.len() {
            if self.locks.list[lock].watch.is_locked && self.is_undisturbed(lock, around) {
                self.freeze(lock, around);
            } else {
                self.locks.list[lock].unlock();
            }
        }
        self.locks.locked.sort_unstable();
    }

    fn is_undisturbed(&self, lock: usize, around: Surroundings) -> bool {
        let (Lock { runs, watch, .. }, mut last) = (&self.locks.list[lock], 0);
        let is_as_stored = |run: &Run| {
            let order = self.order_between(run.wire, run.stored.along);
            let [positions, velocities] = self.stamps(order.clone());
            core::mem::replace(&mut last, order.end) <= order.start
                && self.can_lock(run.wire, order, watch.body, around)
                && positions == run.stored.stamps[0]
                // Sleep takes all motion.
                && [run.stored.stamps[1], 0].contains(&velocities)
        };
        self.locks.runs[runs.clone()].iter().all(is_as_stored)
            && self.do_meet(lock)
            && (watch.body.is_none() || self.has_kept_shape(lock, around))
    }

    /// Whether each of a lock's ropes still collides with another of them, or with itself.
    fn do_meet(&self, lock: usize) -> bool {
        let wires = || self.locks.runs[self.locks.list[lock].runs.clone()].iter().map(|run| run.wire);
        let is_lone = wires().all(|wire| wire == self.locks.list[lock].wire);
        let meet = |a: u32, b: u32| {
            (a != b || is_lone) && self.meetings.binary_search(&[a.min(b), a.max(b)]).is_ok()
        };
        wires().all(|a| wires().any(|b| meet(a, b)))
    }

    fn freeze(&mut self, lock: usize, Surroundings { state, bodies, .. }: Surroundings) {
        let (runs, body) = (self.locks.list[lock].runs.clone(), self.locks.list[lock].watch.body);
        let Run { wire, stored, .. } = &self.locks.runs[runs.start];
        let origin = self.point(self.order[self.order_between(*wire, stored.along).start]).position;
        let pose =
            body.map_or(Pose::new(origin, Quat::IDENTITY), |id| bodies.present_pose(id, &state.bodies[id]));
        let (space, own) = (Space::of(pose), &mut self.locks.list[lock]);
        (own.space, own.first_rotation, own.frame.position) = (space, pose.rotation, origin);
        own.body = body.map_or(WORLD, |id| bodies.node_of(id));
        runs.for_each(|run| self.freeze_run(lock, run));
    }

    fn freeze_run(&mut self, lock: usize, run: usize) {
        let (Knotted { wire, along }, space) = (self.locks.runs[run].stretch(), self.locks.list[lock].space);
        let (order, near) =
            (&self.order[self.order_between(wire, along)], self.list[wire as usize].radius.half());
        let point = |at: usize| &self.points[order[at] as usize];
        let is_passed = |at: usize| {
            let is_beside =
                |other: &Point| other.kind == Kind::Bend && (other.along - point(at).along).abs() < near;
            (1..order.len() - 1).contains(&at)
                && point(at).kind != Kind::Bend
                && (is_beside(point(at - 1)) || is_beside(point(at + 1)))
        };
        let member = |at: usize| {
            let (place, pull) = (space.take_in(point(at).position), point(at).pull);
            Member { point: order[at], lock: lock as u32, place, pull, is_last: at + 1 == order.len() }
        };
        let (first, members) = (self.locks.members.len(), &mut self.locks.members);
        members.extend((0..order.len()).filter(|&at| !is_passed(at)).map(member));
        let shaping = first..members.len();
        members.extend((0..order.len()).filter(|&at| is_passed(at)).map(member));
        for (member, at) in members[first..].iter().zip(first as u32..) {
            let point = &mut self.points[member.point as usize];
            point.kind = if point.kind == Kind::Bend { Kind::Locked } else { point.kind };
            (point.member, point.slide) = (at, Fx::ZERO);
            (point.is_carried, point.is_passed, point.was_own) = (true, true, false);
        }
        let along = [first, shaping.end - 1].map(|end| self.hold(end as u32).along);
        let run = &mut self.locks.runs[run];
        (run.shaping, run.end, run.stored.along) = (shaping, self.locks.members.len(), along);
        self.locks.locked.push((Knotted { wire, along }, lock as u32));
    }

    /// Makes a member an unknown that is held on its lock.
    pub(super) fn hold(&mut self, member: u32) -> &Point {
        let Member { point, is_last, .. } = self.locks.members[member as usize];
        let point = &mut self.points[point as usize];
        (point.is_carried, point.is_passed, point.is_pinned, point.is_shielded) = (false, false, true, true);
        point.pull = if is_last { point.pull } else { Wide::ZERO };
        point
    }

    /// Holds the ends of the stretch that a place is on, if that is locked.
    pub(in crate::solve::wire) fn expose(&mut self, wire: u32, along: Fx) {
        let Some(lock) = self.locks.around(wire, along) else { return };
        let Locks { list, runs, members, .. } = &self.locks;
        let runs = &runs[list[lock as usize].runs.clone()];
        let own =
            runs[runs.partition_point(|run| (run.wire, run.stored.along[1]) < (wire, along))].shaping.clone();
        let next = own.start + members[own].partition_point(|member| self.point(member.point).along < along);
        (next - 1..=next).for_each(|member| _ = self.hold(member as u32));
    }
}
