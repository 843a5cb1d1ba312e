//! Finds the knots that could be locked: the knotted stretches that press on each other, and the body that they go round.

use alloc::vec::Vec;
use core::ops::Range;

use super::watch::with_play;
use super::{Lock, Locks, Run};
use crate::model::particles::Particles;
use crate::model::rope::{self, Watch};
use crate::solve::clock::Clock;
use crate::solve::node::WORLD;
use crate::solve::wire::brush::Brush;
use crate::solve::wire::obstacle::Surroundings;
use crate::solve::wire::refine::Knotted;
use crate::solve::wire::touch::{Other, Touch};
use crate::solve::wire::{NONE, Point, Wires};
use crate::tolerances::{BENDING_LOADS, KNOT_REACH, LOCK_PLAY};
use crate::{BodyId, Fx, Wide};

impl Wires {
    /// Whether some vertices of a wire can be one piece, which is free or a part of a body. A cable's stiffness and the
    /// contacts with actors need every edge.
    pub(super) fn can_lock(
        &self,
        wire: u32,
        order: Range<usize>,
        body: Option<BodyId>,
        around: Surroundings,
    ) -> bool {
        let (wire, Surroundings { state, bodies, .. }) = (&self.list[wire as usize], around);
        let can_bear = |id: BodyId| {
            let (rope, body, node) = (&state.ropes[wire.id], &state.bodies[id], bodies.node_of(id));
            (node != WORLD || body.is_fixed())
                && (rope.props.push_bodies || !bodies.nodes[node].is_movable())
                && body.collider().is_some()
                && rope.may_touch_body(id, body)
        };
        order.len() > 1
            && wire.rigidity == Wide::ZERO
            && !wire.meets_actors
            && self.order[order].iter().all(|&point| self.point(point).is_plain())
            && body.is_none_or(can_bear)
    }

    fn touches_on(&self, order: Range<usize>) -> impl Iterator<Item = &Touch> {
        self.order[order].iter().flat_map(|&point| self.touches_of(point))
    }

    /// Whether they touch nothing but one body, if that.
    fn is_only_on(&self, order: Range<usize>, body: Option<BodyId>) -> bool {
        self.touches_on(order.clone()).all(|touch| body.map(Other::Body) == Some(touch.other))
            && self.order[order].iter().all(|&point| self.point(point).partner == NONE)
    }

    /// Whether a knot can be locked as it lies. One that only rests on a body would be glued to it, and one in a bungee
    /// would stop stretching.
    pub(super) fn is_fit(&self, lock: usize, around: Surroundings, clock: &Clock) -> bool {
        let (Lock { watch, runs, .. }, mut pressing) = (&self.locks.list[lock], Wide::ZERO);
        let is_plain = |run: &Run| {
            let order = self.order_between(run.wire, run.stored.along);
            pressing += self.touches_on(order.clone()).map(|touch| touch.push).sum();
            let (wire, [start, end], range) = (
                &self.list[run.wire as usize],
                run.stored.along,
                *with_play(watch.loads).end() - watch.loads[0],
            );
            let stretch = wire.give.map_or(Fx::ZERO, |give| (give * range * (end - start)).to_fx());
            stretch <= wire.slop
                && self.can_lock(run.wire, order.clone(), watch.body, around)
                && self.is_only_on(order, watch.body)
        };
        self.locks.runs[runs.clone()].iter().all(is_plain)
            && (watch.body.is_none() || pressing >= Wide::from(watch.load) * clock.h)
    }

    /// Whether a brush presses too hard to be left out of a lock.
    fn is_hard(&self, brush: &Brush) -> bool {
        brush.push > Wide::ZERO
            && self.is_in_knot(brush)
            && (brush.is_loaded
                || brush.push > self.load_at(brush, 0).max(self.load_at(brush, 1)) * LOCK_PLAY.half())
    }

    /// Starts to watch each knot that is neither locked nor watched as a whole.
    pub(super) fn find_knots(&mut self, around: Surroundings) {
        // Set 0 stands for all that is locked.
        self.locks.forest.reset(0..=self.knotted.len() as u32);
        for at in 0..self.locks.locked.len() {
            let Knotted { wire, along } = self.locks.locked[at].0;
            self.locks.forest.join(0, self.stretch_from(wire, along[0]) + 1);
        }
        if (1..=self.knotted.len()).all(|at| self.locks.forest.root(at) == 0) {
            return;
        }
        let mut pressed = core::mem::take(&mut self.locks.pressed);
        self.find_pressed(&mut pressed);
        for knot in pressed.chunk_by_mut(|a, b| a.0 == b.0) {
            let Locks { list, runs, .. } = &mut self.locks;
            let runs_of = |lock: &Lock| &runs[if lock.is_over { 0..0 } else { lock.runs.clone() }];
            let has_all = |lock: &Lock| {
                knot.iter().all(|(_, one)| runs_of(lock).iter().any(|run| run.stretch().holds(one)))
            };
            if list.iter().any(has_all) {
                continue;
            }
            // It takes over what was watched, or contacts that come and go would start it again for ever.
            for lock in list {
                for run in runs_of(lock).iter().map(Run::stretch) {
                    for (_, one) in knot.iter_mut().filter(|(_, one)| one.overlaps(&run)) {
                        (one.along, lock.is_over) = (one.union(&run).along, true);
                    }
                }
            }
            self.begin_watch(knot, around);
        }
        self.locks.pressed = pressed;
    }

    /// Lists the part of each knotted stretch that hard contacts press, after the knot that it is in.
    fn find_pressed(&mut self, pressed: &mut Vec<(u32, Knotted)>) {
        pressed.clear();
        pressed.extend(self.knotted.iter().map(|one| (0, Knotted { along: [Fx::MAX, -Fx::MAX], ..*one })));
        for at in 0..self.brushes.len() {
            let brush @ &Brush { wires, along, .. } = &self.brushes[at];
            if !self.is_hard(brush) {
                continue;
            }
            let [a, b] = [0, 1].map(|side| {
                let (wire, slop) = (wires[side], self.list[wires[side] as usize].slop);
                let ends = [(0, -slop), (1, slop)].map(|(end, beyond)| {
                    // A rope's end or a held particle stays outside, with its edge.
                    let points = self.edges[self.edge_at(wire, along[side] + beyond)].points;
                    let [outer, inner] = [points[end], points[1 - end]];
                    if self.point(outer).is_barrier() && self.point(outer).member == NONE {
                        inner
                    } else {
                        outer
                    }
                });
                let at = self.stretch_from(wire, along[side]);
                pressed[at].1 =
                    pressed[at].1.union(&Knotted { wire, along: ends.map(|end| self.point(end).along) });
                at + 1
            });
            self.locks.forest.join(a, b);
        }
        // Turns on one body hold each other through it.
        for at in 1..pressed.len() {
            let [last, next] = [at - 1, at].map(|at| self.knotted[at]);
            if last.wire == next.wire && self.is_wrapped(last.wire, [last.along[1], next.along[0]]) {
                self.locks.forest.join(at, at + 1);
            }
        }
        (1..).zip(pressed.iter_mut()).for_each(|(at, one)| one.0 = self.locks.forest.root(at) as u32);
        pressed.retain(|(knot, one)| *knot > 0 && one.along[0] < one.along[1]);
        pressed.sort_unstable();
    }

    /// Whether all of a stretch is pressed on one body, but for gaps too short to leave it.
    fn is_wrapped(&self, wire: u32, along @ [start, end]: [Fx; 2]) -> bool {
        let (gap, mut last, mut body) = (self.list[wire as usize].radius.times(KNOT_REACH), start, None);
        let mut stops = self.touches_on(self.order_between(wire, along)).filter(|touch| touch.is_stop());
        stops.all(|touch| {
            let along = self.point(touch.point).along;
            *body.get_or_insert(touch.other) == touch.other
                && along - core::mem::replace(&mut last, along) < gap
        }) && end - last < gap
    }

    /// A stretch with the rest of the knotted one that it is in, as far as nothing holds or touches that. A free knot turns with
    /// its ropes, so these margins do not bend, and they keep the edges beyond them clear of it.
    fn with_margins(&self, pressed @ Knotted { wire, along }: Knotted) -> Knotted {
        let [start, end] = self.knotted_from(wire, along[0]).next().unwrap_or(along);
        let is_margin = |point: &&Point| {
            (start..=end).contains(&point.along)
                && point.is_plain()
                && [point.first_touch, point.partner] == [NONE; 2]
        };
        let along = [0, 1].map(|side| {
            let first = self.point(self.order[self.nearest_in_order(&self.list[wire as usize], along[side])]);
            let outward =
                core::iter::successors(Some(first), |point| self.points.get(point.beside[side] as usize));
            outward.take_while(is_margin).last().map_or(along[side], |point| point.along)
        });
        pressed.union(&Knotted { wire, along })
    }

    /// Whether the rope between two stretches of one knot is a part of it. Where it is taut it would bear nothing otherwise.
    fn is_brace(&self, [last, next]: [Knotted; 2], body: Option<BodyId>, around: Surroundings) -> bool {
        let between @ Knotted { wire, along } = Knotted { along: [last.along[1], next.along[0]], ..next };
        let (order, least) =
            (self.order_between(wire, along), self.list[wire as usize].own_pull.over(BENDING_LOADS * 2));
        last.wire == next.wire
            && self.order[order.clone()].iter().all(|&at| self.point(at).pull > least)
            && self.can_lock(wire, order.clone(), body, around)
            && self.is_only_on(order, body)
            && !self.locks.watched().any(|run| run.stretch().overlaps(&between))
    }

    fn begin_watch(&mut self, knot: &[(u32, Knotted)], around: Surroundings) {
        let touched = |(_, one): &(u32, Knotted)| {
            self.touches_on(self.order_between(one.wire, one.along)).find_map(|touch| touch.other.body())
        };
        let (body, wire, first) = (knot.iter().find_map(touched), knot[0].1.wire, self.locks.runs.len());
        let watch = Watch::new(self.list[wire as usize].id, body);
        for &(_, pressed) in knot {
            let next = if body.is_some() { pressed } else { self.with_margins(pressed) };
            match self.locks.runs[first..].last().map(Run::stretch) {
                Some(last) if last.overlaps(&next) || self.is_brace([last, next], body, around) => self
                    .locks
                    .runs
                    .last_mut()
                    .into_iter()
                    .for_each(|run| run.stored.along = last.union(&next).along),
                _ => self.locks.runs.push(Run::new(rope::Run::new(watch, next.along), next.wire, 0)),
            }
        }
        let runs = first..self.locks.runs.len();
        let lock = Lock::new(Watch { runs: runs.len() as u32, ..watch }, runs.clone(), wire);
        runs.for_each(|at| self.locks.runs[at].stored.marks = self.marks_of(&lock, at, around));
        self.locks.list.push(lock);
    }
}
