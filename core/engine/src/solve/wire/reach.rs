//! Keeps a wire's free points within the reach of their edges, whatever the solves have left.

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

    /// Draws each stretched tail in along its own line, which crosses nothing and moves no load. What runs off a curve
    /// goes straight on for the rest of the substep, and so a tail that is whipped off a peg falls behind its rope.
    pub(super) fn draw_in_tails(&mut self) {
        for (wire, end) in (0..self.list.len()).flat_map(|wire| [(wire, 0), (wire, 1)]) {
            let Wire { ends, tips, give, slop, .. } = self.list[wire];
            let tip = self.point(ends[end]);
            if give.is_some() || ends[end] != tips[end] || tip.knot.is_some() || tip.member != NONE {
                continue;
            }
            let mut root = self.next_kept(ends[end], 1 - end);
            while let Point { kind: Kind::Bend, is_stop: false, member: NONE, .. } = self.point(root) {
                root = self.next_kept(root, 1 - end);
            }
            self.draw_in(root, end, slop);
        }
    }

    /// Lets the rope run in through the bends from `root` to one end, until no edge is too long by more than `slop`.
    fn draw_in(&mut self, mut root: u32, end: usize, slop: Fx) {
        let (tip, outwards) = (self.wire_of(root).ends[end], [-Fx::ONE, Fx::ONE][end]);
        let mut next = self.next_kept(root, end);
        loop {
            let (from, offset) = (*self.point(root), self.point(next).position - self.point(root).position);
            let (least, left) = (offset.length() - slop, (self.point(tip).along - from.along).abs());
            if least >= left {
                self.points[tip as usize].position = from.position + offset.at_most(left + slop);
                while next != tip {
                    self.points[next as usize].is_gone = true;
                    next = self.next_kept(next, end);
                }
            }
            if next == tip {
                return;
            }
            let bend = &mut self.points[next as usize];
            bend.along =
                from.along + ((bend.along - from.along) * outwards).max(least).max(Fx::EPSILON) * outwards;
            (root, next) = (next, self.next_kept(next, end));
        }
    }
}
