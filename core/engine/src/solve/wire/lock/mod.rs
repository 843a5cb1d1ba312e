//! Locks a knot that has stopped slipping, so that it costs about as much as the plain rope.
//!
//! A lock is one rigid piece, which is free or a part of the body that the knot is tied round. Each rope has a **run** or more
//! in it. The ends of a run are **held** on the piece, and so are the ends of any stretch that another rope touches. All its
//! other vertices are carried, and its contacts lie **dormant** in the state, from where they resume when it thaws.
//!
//! Nothing is assumed about friction. A knot is locked only for the loads that it has been seen to hold ([`watch`]), and a
//! substep that brings it anything else is solved again with the knot as it was ([`guard`]).

mod drift;
mod frame;
mod freeze;
mod guard;
mod pull;
mod search;
mod thaw;
mod watch;

use alloc::vec::Vec;
use core::ops::Range;

use tautline_base::union_find::Forest;

use pull::Pull;

use super::brush::Brush;
use super::obstacle::Space;
use super::refine::Knotted;
use super::{NONE, Point, Wires};
use crate::model::rope::{self, Watch};
use crate::model::twist::Twist;
use crate::solve::node::{Node, NodeIndex, WORLD};
use crate::{BodyId, Fx, Mat3, Pose, Quat, Vec3, Wide};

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
    /// The stop that holds each end, once that is known for this solve.
    stops: [Option<u32>; 2],
    /// As the tick ends.
    pulls: [Pull; 2],
}

impl Run {
    fn new(stored: rope::Run, wire: u32, number: usize) -> Self {
        Self { stored, wire, number, shaping: 0..0, end: 0, stops: [None; 2], pulls: Default::default() }
    }

    fn stretch(&self) -> Knotted {
        Knotted { wire: self.wire, along: self.stored.along }
    }
}

/// An end of a run.
#[derive(Clone, Copy)]
struct Exit {
    run: usize,
    side: usize,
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
    /// Its [`drift`], and the least mass that holds it.
    drift: Twist,
    holding: Wide,
    /// The motion of a free lock in the last solve.
    solved: Twist,
    /// As the tick ends: its load over that of the last, which the forces within it are taken to follow, and how it has turned.
    growth: Fx,
    turned: Mat3,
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
    /// The exits on the way to a stop.
    passed: Vec<Exit>,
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
            turned: Mat3::IDENTITY,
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
