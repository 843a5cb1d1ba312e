//! Locks a knot that has stopped slipping, so that it costs about as much as the plain rope.
//!
//! A lock is one rigid piece, which is free or a part of the body that the knot is tied round. Each rope has a **run** or more
//! in it. The ends of a run are **held** on the piece, and so are the ends of any stretch that another rope touches. All its
//! other vertices are carried, and its contacts lie **dormant** in the state, from where they resume when it thaws.
//!
//! Nothing is assumed about friction. A knot is locked only for the loads that it has been seen to hold ([`watch`]), and a
//! substep that brings it anything else is solved again with the knot as it was ([`guard`]).

mod frame;
mod guard;
mod pull;
mod search;
mod watch;

use alloc::vec::Vec;
use core::ops::Range;

use tautline_base::sort::sort_by_unique_key;
use tautline_base::union_find::Forest;

use pull::Pull;

use super::brush::Brush;
use super::obstacle::{Space, Surroundings};
use super::refine::Knotted;
use super::{Kind, NONE, Point, Wires};
use crate::model::rope::{self, Touch, Touched, Watch};
use crate::model::twist::Twist;
use crate::solve::clock::Clock;
use crate::solve::node::{Node, NodeIndex, WORLD};
use crate::state::State;
use crate::{BodyId, Fx, Pose, Quat, Vec3, Wide};

/// A vertex of a lock.
#[derive(Clone, Copy)]
struct Member {
    point: u32,
    lock: u32,
    /// In the lock's space.
    place: Vec3,
    /// The impulse along the rope beyond it, as the tick began.
    pull: Wide,
    /// Whether the rope leaves the lock beyond it.
    is_last: bool,
}

#[derive(Clone)]
struct Run {
    stored: rope::Run,
    wire: u32,
    /// Its place among all that were stored.
    number: usize,
    /// The members that make its shape, in order, and where those end that only lie beside a bend.
    shaping: Range<usize>,
    end: usize,
    /// As the tick ends.
    pulls: [Pull; 2],
}

impl Run {
    fn new(stored: rope::Run, wire: u32, number: usize) -> Self {
        Self { stored, wire, number, shaping: 0..0, end: 0, pulls: Default::default() }
    }

    fn stretch(&self) -> Knotted {
        Knotted { wire: self.wire, along: self.stored.along }
    }
}

/// A knot that is locked, or is being watched for that.
struct Lock {
    watch: Watch,
    runs: Range<usize>,
    /// The wire of its first run.
    wire: u32,
    /// Whether it must thaw as soon as it can, and whether its watch ends with this tick.
    is_failing: bool,
    is_over: bool,
    /// The node of its body, or else the world.
    body: NodeIndex,
    space: Space,
    /// Its rotation as the tick began.
    first_rotation: Quat,
    /// A copy of its body's node, or else one for its first member that turns.
    frame: Node,
    /// That node's unknown, and whether its spin is one.
    seat: (u32, bool),
    /// The motion that the ropes which hold it would give it, and the least mass that those come from.
    drift: Twist,
    holding: Wide,
    /// The motion of a free lock in the last solve.
    solved: Twist,
    /// Its load over that of the last tick. The forces within it are taken to follow that.
    growth: Fx,
}

#[derive(Default)]
pub(super) struct Locks {
    /// Those that the tick began with are in the order of their first wires.
    list: Vec<Lock>,
    runs: Vec<Run>,
    members: Vec<Member>,
    /// The runs that are locked, in order, each with its lock.
    locked: Vec<(Knotted, u32)>,
    /// For the search: the knotted stretches that press on each other, and the part of each that they press.
    forest: Forest,
    pressed: Vec<(u32, Knotted)>,
    /// The members that a sweep has found to be touched.
    touched: Vec<u32>,
}

impl Locks {
    pub fn clear(&mut self) {
        self.list.clear();
        self.runs.clear();
        self.members.clear();
        self.locked.clear();
    }

    #[inline(always)]
    pub fn are_none(&self) -> bool {
        self.locked.is_empty()
    }

    /// The lock of the edge beyond a point.
    #[inline(always)]
    pub fn beyond(&self, point: &Point) -> Option<u32> {
        self.members.get(point.member as usize).filter(|member| !member.is_last).map(|member| member.lock)
    }

    pub fn stretches(&self) -> impl Iterator<Item = Knotted> {
        self.locked.iter().map(|&(stretch, _)| stretch)
    }

    /// The runs of those that will still be watched in the next tick.
    fn watched(&self) -> impl Iterator<Item = &Run> {
        self.list.iter().filter(|lock| !lock.is_over).flat_map(|lock| &self.runs[lock.runs.clone()])
    }

    /// Those that have a wire first.
    fn of_wire(&self, wire: u32) -> Range<usize> {
        self.list.partition_point(|lock| lock.wire < wire)
            ..self.list.partition_point(|lock| lock.wire <= wire)
    }

    fn members_of(&self, lock: usize) -> Range<usize> {
        let runs = &self.list[lock].runs;
        self.runs[runs.start].shaping.start..self.runs[runs.end - 1].end
    }

    /// The locked run that a place is in or at an end of.
    fn at(&self, wire: u32, along: Fx) -> Option<(Knotted, u32)> {
        let at = self.locked.partition_point(|(run, _)| (run.wire, run.along[1]) < (wire, along));
        self.locked.get(at).copied().filter(|(run, _)| run.wire == wire && run.along[0] <= along)
    }

    /// The lock that has rope on both sides of a place.
    fn around(&self, wire: u32, along: Fx) -> Option<u32> {
        self.at(wire, along).filter(|(run, _)| !run.along.contains(&along)).map(|(_, lock)| lock)
    }
}

impl Wires {
    #[inline(always)]
    pub(super) fn lock_beyond(&self, point: u32) -> Option<u32> {
        self.locks.beyond(self.point(point))
    }

    /// Whether the edge between two points stands for stretches of a lock that nothing touches.
    #[inline(always)]
    pub(super) fn is_shortcut(&self, [from, to]: [u32; 2]) -> bool {
        self.lock_beyond(from).is_some() && self.point(to).member > self.point(from).member + 1
    }

    #[inline(always)]
    pub(super) fn are_in_one_lock(&self, [a, b]: [[u32; 2]; 2]) -> bool {
        self.lock_beyond(a[0]).is_some_and(|lock| self.lock_beyond(b[0]) == Some(lock))
    }

    #[inline(always)]
    pub(super) fn is_locked_on(&self, point: u32, body: BodyId) -> bool {
        let member = self.locks.members.get(self.point(point).member as usize);
        member.is_some_and(|member| self.locks.list[member.lock as usize].watch.body == Some(body))
    }

    pub(super) fn is_on_lock(&self, brush: &Brush) -> bool {
        brush.edges.iter().any(|edge| self.lock_beyond(edge[0]).is_some())
    }

    /// The places in `order` from the vertex nearest to one place on a wire to that nearest to another.
    fn order_between(&self, wire: u32, along: [Fx; 2]) -> Range<usize> {
        let [first, last] = along.map(|along| self.nearest_in_order(&self.list[wire as usize], along));
        first..last.max(first) + 1
    }

    /// A checksum of some vertices, which tells whether a command has changed any.
    fn stamp(&self, order: Range<usize>) -> i64 {
        let points = self.order[order].iter().map(|&at| self.point(at));
        let parts = points.flat_map(|point| [point.position, point.velocity]).flat_map(Vec3::to_array);
        parts.fold(0, |sum: i64, part| sum.rotate_left(7).wrapping_add(part.to_bits()))
    }

    /// Takes up the watches that the ropes had, and the locks that no command has disturbed. The points must be in order.
    pub(super) fn resume_locks(&mut self, around: Surroundings) {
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
            core::mem::replace(&mut last, order.end) <= order.start
                && self.can_lock(run.wire, order.clone(), watch.body, around)
                && self.stamp(order) == run.stored.stamp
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
        for run in runs {
            let Run { wire, stored, .. } = self.locks.runs[run];
            let (order, near) =
                (self.order_between(wire, stored.along), self.list[wire as usize].radius.half());
            let (order, first, mut ends) = (&self.order[order], self.locks.members.len(), [0; 2]);
            for (pass, end) in ends.iter_mut().enumerate() {
                for (at, &point) in order.iter().enumerate() {
                    let (own, is_last) = (&self.points[point as usize], at + 1 == order.len());
                    let is_beside = |at: usize| {
                        let other = &self.points[order[at] as usize];
                        other.kind == Kind::Bend && (other.along - own.along).abs() < near
                    };
                    let is_inner_particle = at > 0 && !is_last && matches!(own.kind, Kind::Particle(_));
                    if usize::from(is_inner_particle && (is_beside(at - 1) || is_beside(at + 1))) == pass {
                        let (place, pull) = (space.take_in(own.position), own.pull);
                        self.locks.members.push(Member { point, lock: lock as u32, place, pull, is_last });
                    }
                }
                *end = self.locks.members.len();
            }
            for at in first..ends[1] {
                let point = &mut self.points[self.locks.members[at].point as usize];
                point.kind = if point.kind == Kind::Bend { Kind::Locked } else { point.kind };
                (point.member, point.slide) = (at as u32, Fx::ZERO);
                (point.is_carried, point.is_passed, point.was_own) = (true, true, false);
            }
            let along = [first, ends[0] - 1].map(|end| self.hold(end as u32).along);
            let run = &mut self.locks.runs[run];
            (run.shaping, run.end, run.stored.along) = (first..ends[0], ends[1], along);
            self.locks.locked.push((Knotted { wire, along }, lock as u32));
        }
    }

    /// Makes a member an unknown that is held on its lock.
    fn hold(&mut self, member: u32) -> &Point {
        let Member { point, is_last, .. } = self.locks.members[member as usize];
        let point = &mut self.points[point as usize];
        (point.is_carried, point.is_passed, point.is_pinned, point.is_shielded) = (false, false, true, true);
        point.pull = if is_last { point.pull } else { Wide::ZERO };
        point
    }

    /// Holds the ends of the stretch that a place is on, if that is locked.
    pub(super) fn expose(&mut self, wire: u32, along: Fx) {
        let Some(lock) = self.locks.around(wire, along) else { return };
        let Locks { list, runs, members, .. } = &self.locks;
        let runs = &runs[list[lock as usize].runs.clone()];
        let own =
            runs[runs.partition_point(|run| (run.wire, run.stored.along[1]) < (wire, along))].shaping.clone();
        let next = own.start + members[own].partition_point(|member| self.point(member.point).along < along);
        (next - 1..=next).for_each(|member| _ = self.hold(member as u32));
    }

    /// The lock that a stored contact of a wire is within.
    pub(super) fn dormant_in(&self, wire: u32, touch: &Touch) -> Option<usize> {
        let lock = match touch.other {
            _ if self.locks.are_none() => return None,
            Touched::Body(id) => {
                let (_, lock) = self.locks.at(wire, touch.along)?;
                (self.locks.list[lock as usize].watch.body == Some(id)).then_some(lock)
            }
            Touched::Rope(id, along) => {
                let lock = self.locks.around(wire, touch.along)?;
                self.locks.around(self.wire_for(id)?.0, along).filter(|&other| other == lock)
            }
        };
        lock.map(|lock| lock as usize)
    }

    /// Makes a lock's members plain vertices again, with their contacts. Its wires must then be built again.
    fn thaw(&mut self, lock: usize, around: Surroundings, clock: &Clock) {
        let runs = self.locks.list[lock].runs.clone();
        for run in &self.locks.runs[runs.clone()] {
            for at in run.shaping.start..run.end {
                let Member { point, pull, is_last, .. } = self.locks.members[at];
                let (point, is_own) = (&mut self.points[point as usize], at < run.shaping.end);
                point.kind = if point.kind == Kind::Locked { Kind::Bend } else { point.kind };
                (point.member, point.is_pinned, point.is_shielded) = (NONE, false, false);
                (point.is_carried, point.is_passed, point.was_own) = (!is_own, !is_own, is_own);
                point.pull = if is_last { point.pull } else { pull };
            }
            self.list[run.wire as usize].is_disturbed = true;
        }
        self.link_points();
        let turn = self.locks.list[lock].turn();
        for run in runs.clone() {
            let Run { wire, stored, .. } = self.locks.runs[run];
            for old in &around.state.ropes[self.list[wire as usize].id].touches {
                if (stored.along[0]..=stored.along[1]).contains(&old.along)
                    && self.dormant_in(wire, old).is_some()
                {
                    self.wake_touch(wire, &Touch { normal: turn * old.normal, ..*old }, around, clock);
                }
            }
        }
        self.locks.locked.retain(|&(_, own)| own as usize != lock);
        self.locks.list[lock].unlock();
    }

    fn wake_touch(&mut self, wire: u32, old: &Touch, around: Surroundings, clock: &Clock) {
        let Surroundings { state, bodies, .. } = around;
        let Some(mut touch) = self.resume_touch(wire, old, state, clock) else { return };
        let on = touch.other.body().and_then(|id| self.obstacle(id, state, bodies));
        touch.slip = touch.grasp.slip;
        if !self.point(touch.point).is_carried
            && on.is_some_and(|on| self.renew_on_body(&mut touch, &on, (state, bodies), clock))
        {
            self.touches.push(touch);
        }
    }

    /// Keeps only those of a rope's stored contacts that are dormant, as they are now.
    pub(super) fn keep_dormant(&self, wire: u32, state: &mut State) {
        let start = |wire: u32| self.point(self.list[wire as usize].tips[0]).along;
        let mut last = None::<(usize, Space, Fx)>;
        state.ropes[self.list[wire as usize].id].touches.retain_mut(|touch| {
            let Some(lock) = self.dormant_in(wire, touch).filter(|_| touch.force > Fx::ZERO) else {
                return false;
            };
            let change = || {
                (
                    lock,
                    Space::of(Pose::new(Vec3::ZERO, self.locks.list[lock].turn())),
                    self.locks.list[lock].growth,
                )
            };
            let (_, turn, growth) =
                *last.insert(last.filter(|&(known, ..)| known == lock).unwrap_or_else(change));
            touch.along -= start(wire);
            if let Touched::Rope(id, along) = &mut touch.other {
                *along -= self.wire_for(*id).map_or(Fx::ZERO, |(other, _)| start(other));
            }
            (touch.normal, touch.force) = (turn.turn_out(touch.normal), touch.force * growth);
            touch.grasp.iter_mut().for_each(|grasp| grasp.push *= growth);
            true
        });
    }
}

impl Lock {
    fn new(watch: Watch, runs: Range<usize>, wire: u32) -> Self {
        Self {
            watch,
            runs,
            wire,
            is_failing: false,
            is_over: false,
            body: WORLD,
            space: Space::of(Pose::IDENTITY),
            first_rotation: Quat::IDENTITY,
            frame: Node::BLANK,
            seat: (NONE, false),
            drift: Twist::default(),
            holding: Wide::ZERO,
            solved: Twist::default(),
            growth: Fx::ONE,
        }
    }

    fn unlock(&mut self) {
        if core::mem::take(&mut self.watch.is_locked) {
            (self.watch.ticks, self.is_failing) = (0, false);
        }
    }

    /// How it has turned in this tick.
    fn turn(&self) -> Quat {
        self.space.pose.rotation * self.first_rotation.inverse()
    }
}
