//! Keeps a wire's points within the reach of their edges, whatever the solves have left.

use super::obstacle::Surroundings;
use super::{Kind, NONE, Point, Wire, Wires};
use crate::solve::clock::Clock;
use crate::{Fx, Wide};

impl Wires {
    /// Slows each free point that its solves have left whipping beyond the reach of its two edges.
    pub(super) fn rein_in(&mut self, clock: &Clock) {
        for wire in self.list.iter().filter(|wire| !wire.is_swept && wire.give.is_none()) {
            for [behind, ahead] in self.edges[wire.edges.clone()].array_windows() {
                let [from, point, to] =
                    [behind.points[0], behind.points[1], ahead.points[1]].map(|at| &self.points[at as usize]);
                let is_free = point.knot.is_none()
                    && point.member == NONE
                    && point.first_touch == NONE
                    && point.partner == NONE
                    && !point.is_brushed;
                if !is_free
                    || (point.solved.linear - from.solved.linear).max_norm() * behind.slowness
                        < Fx::ONE.over(4)
                {
                    continue;
                }
                let rest = behind.rest + ahead.rest + (to.solved.slide - from.solved.slide) * clock.h;
                let now = (behind.length + ahead.length).max(rest);
                if from.goal.distance(point.goal) + point.goal.distance(to.goal) > now + wire.slop.times(2) {
                    let middle = from.goal.lerp(to.goal, behind.rest / (behind.rest + ahead.rest));
                    let room = (Wide::product(now, now) - (to.goal - from.goal).length_squared())
                        .max(Wide::ZERO)
                        .sqrt()
                        .to_fx();
                    let goal = middle + (point.goal - middle).at_most(room.half());
                    let point = &mut self.points[behind.points[1] as usize];
                    (point.goal, point.solved.linear) = (goal, clock.covering(goal - point.position));
                }
            }
        }
    }

    /// Merges each edge whose ends have outrun it with the next, and has its wire solved again instead of swept. A strut
    /// cannot hold two points that pass each other within a substep.
    pub(super) fn merge_outrun_edges(&mut self, around: Surroundings, clock: &Clock) {
        for wire in 0..self.list.len() {
            let Wire { is_swept, give, meets_actors, .. } = self.list[wire];
            // An actor's contacts keep their points through a substep.
            if is_swept || give.is_some() || meets_actors {
                continue;
            }
            for at in self.list[wire].edges.clone() {
                let edge = &self.edges[at];
                let [from, to] = edge.points.map(|end| self.point(end));
                let passing = (to.solved.linear - from.solved.linear)
                    .max_norm()
                    .max(from.solved.slide - to.solved.slide);
                if passing * edge.slowness < Fx::ONE.half()
                    || edge.is_locked
                    || !from.is_kept()
                    || !to.is_kept()
                {
                    continue;
                }
                let mut ends = edge.points;
                while let Some(spare) = self.spare_end(ends, around, clock) {
                    ends = self.take_out(spare);
                    self.list[wire].is_disturbed = true;
                }
            }
            if self.list[wire].is_disturbed {
                self.hand_over_momentum(wire, false);
                self.list[wire].is_swept = true;
            }
        }
    }

    /// An end that an edge should do without, if the substep would stretch the rope there.
    fn spare_end(&mut self, mut ends: [u32; 2], around: Surroundings, clock: &Clock) -> Option<u32> {
        let slop = self.wire_of(ends[0]).slop;
        let (rest, growth) = self.stretching_of(ends, clock);
        if rest >= Fx::ZERO && growth <= slop.times(2) {
            return None;
        }
        let worth =
            |end: u32| (self.point(end).slides, self.push_on(end), self.point(end).kind != Kind::Bend);
        if worth(ends[1]) < worth(ends[0]) {
            ends.reverse();
        }
        for end in ends {
            let point @ &Point { beside: [behind, ahead], .. } = self.point(end);
            if point.is_barrier() || point.partner != NONE {
                continue;
            }
            // One that is overtaken on a straight way goes as the substep ends, at no cost.
            if rest < Fx::ZERO && self.stretching_of([behind, ahead], clock).1 <= slop {
                return None;
            }
            if !self.needs_corner([behind, end, ahead], around) {
                return Some(end);
            }
        }
        None
    }

    /// The length of rope between two points as the substep ends, and how much more their chord is then stretched than now.
    fn stretching_of(&self, ends: [u32; 2], clock: &Clock) -> (Fx, Fx) {
        let [from, to] = ends.map(|end| self.point(end));
        let now = to.along - from.along;
        let then = now + (to.solved.slide - from.solved.slide) * clock.h;
        (then, from.goal.distance(to.goal) - then - (from.position.distance(to.position) - now).max(Fx::ZERO))
    }

    /// Takes a point out of its wire's shape, and gives the two that are then joined.
    pub(super) fn take_out(&mut self, index: u32) -> [u32; 2] {
        let point = &mut self.points[index as usize];
        *(if point.kind == Kind::Bend { &mut point.is_gone } else { &mut point.is_carried }) = true;
        let (ends, mut next) = (point.beside, point.first_touch);
        // Touches keep their indices through a substep.
        while let Some(touch) = self.touches.get_mut(next as usize) {
            (touch.impulse, touch.push, touch.sinking, touch.side_force) = Default::default();
            next = touch.next;
        }
        self.points[ends[0] as usize].beside[1] = ends[1];
        self.points[ends[1] as usize].beside[0] = ends[0];
        ends
    }

    /// Draws each stretched tail in along its own line, which crosses nothing and moves no load. What runs off a curve
    /// goes straight on for the rest of the substep, and so a tail that is whipped off a peg falls behind its rope.
    pub(super) fn draw_in_tails(&mut self) {
        for (wire, end) in (0..self.list.len()).flat_map(|wire| [(wire, 0), (wire, 1)]) {
            let Wire { ends, tips, give, .. } = self.list[wire];
            let tip = self.point(ends[end]);
            if give.is_some() || ends[end] != tips[end] || tip.knot.is_some() || tip.member != NONE {
                continue;
            }
            let mut root = self.next_kept(ends[end], 1 - end);
            while let Point { kind: Kind::Bend, is_stop: false, member: NONE, .. } = self.point(root) {
                root = self.next_kept(root, 1 - end);
            }
            self.draw_in(root, end);
        }
    }

    /// Lets the rope run in through the bends from `root` to one end, until no edge is too long by more than its slop.
    fn draw_in(&mut self, mut root: u32, end: usize) {
        let Wire { ends, slop, .. } = *self.wire_of(root);
        let (tip, outwards) = (ends[end], [-Fx::ONE, Fx::ONE][end]);
        let mut next = self.next_kept(root, end);
        loop {
            let Point { position, along, .. } = *self.point(root);
            let offset = self.point(next).position - position;
            let (least, left) = (offset.length() - slop, (self.point(tip).along - along).abs());
            if least >= left {
                self.points[tip as usize].position = position + offset.at_most(left + slop);
                while next != tip {
                    self.points[next as usize].is_gone = true;
                    next = self.next_kept(next, end);
                }
            }
            if next == tip {
                return;
            }
            let bend = &mut self.points[next as usize];
            bend.along = along + ((bend.along - along) * outwards).max(least).max(Fx::EPSILON) * outwards;
            (root, next) = (next, self.next_kept(next, end));
        }
    }
}
