//! The wires' side of solving a substep again: their sweeps, and which of them a round takes.

use super::Wires;
use super::obstacle::Surroundings;
use super::touch::Other;
use crate::collide::Collisions;
use crate::collide::broad_phase::Pairs;
use crate::solve::bodies::Bodies;
use crate::solve::clock::Clock;
use crate::solve::make_room;
use crate::solve::node::NodeIndex;
use crate::state::State;
use crate::tolerances::SWEEP_ROUNDS;

impl Wires {
    /// Makes room too, so that a first round does not allocate in a world that has long been warm.
    pub(in crate::solve) fn begin_rounds(&mut self) {
        let (edges, legs, placed, builds) =
            (self.edges.len(), self.legs.len(), self.placed.len(), SWEEP_ROUNDS as usize + 1);
        make_room(&mut self.edges, builds * edges);
        make_room(&mut self.legs, builds * legs);
        make_room(&mut self.placed, builds * placed);
        self.forget_sweeps();
    }

    /// Sweeps the wires whose motion is new. Tells whether any must be solved again, which it may only if `is_last` is not set.
    pub(in crate::solve) fn sweep(
        &mut self,
        is_last: bool,
        state: &State,
        collisions: &Collisions,
        bodies: &Bodies,
        clock: &Clock,
    ) -> bool {
        self.watch_bodies(bodies);
        self.watch_ropes();
        for wire in self.list.iter().filter(|wire| !wire.is_swept) {
            wire.shaping(&self.edges).for_each(|point| self.points[point].find_goal(clock));
        }
        self.rein_in(clock);
        let Self { grazes, points, list, .. } = self;
        grazes.retain(|graze| list[points[graze.point() as usize].wire as usize].is_swept);
        let known = grazes.len();
        let around = Surroundings { state, pairs: &collisions.pairs, bodies };
        if !is_last {
            self.merge_outrun_edges(around, clock);
        }
        self.guard_locks(around, clock);
        self.sweep_ropes(state, clock, !is_last);
        self.solve_nudges(&bodies.nodes, clock);
        self.sweep_bodies(around, clock);
        self.list.iter_mut().for_each(|wire| wire.is_swept = true);
        if !is_last {
            self.weigh_grazes(known, state, bodies, clock);
        }
        self.open_locks(is_last, around, clock);
        self.list.iter().any(|wire| wire.is_disturbed)
    }

    /// Forgets the sweep of each wire that may meet one whose motion is new.
    fn watch_ropes(&mut self) {
        for [a, b] in self.meetings.iter().flat_map(|&[a, b]| [[a, b], [b, a]]) {
            self.list[a as usize].is_disturbed |= !self.list[b as usize].is_swept;
        }
        self.list.iter_mut().for_each(|wire| wire.is_swept &= !core::mem::take(&mut wire.is_disturbed));
    }

    pub(in crate::solve) fn disturbed_hubs(&self) -> impl Iterator<Item = NodeIndex> {
        self.list.iter().filter(|wire| wire.is_disturbed).map(|wire| wire.hub)
    }

    /// Settles all but the disturbed wires, and gives those their new touches. Two that share a bend are built together.
    pub(in crate::solve) fn begin_round(
        &mut self,
        is_in_disturbed_rig: impl Fn(NodeIndex) -> bool,
        state: &State,
        bodies: &Bodies,
        clock: &Clock,
    ) {
        for touch in self.touches.iter().filter(|touch| matches!(touch.other, Other::Rope(_))) {
            for point in touch.points() {
                let wire = &mut self.list[self.points[point as usize].wire as usize];
                wire.is_disturbed |= is_in_disturbed_rig(wire.hub);
            }
        }
        self.list.iter_mut().for_each(|wire| wire.is_settled = !core::mem::take(&mut wire.is_disturbed));
        self.touch_grazes(false, state, bodies, clock);
    }

    pub(in crate::solve) fn unsettled_hubs(&self) -> impl Iterator<Item = NodeIndex> {
        self.list.iter().filter(|wire| !wire.is_settled).map(|wire| wire.hub)
    }

    /// Stops short all that would still run into a body.
    pub(in crate::solve) fn end_rounds(
        &mut self,
        state: &State,
        pairs: &Pairs,
        bodies: &mut Bodies,
        clock: &Clock,
    ) {
        self.list.iter_mut().for_each(|wire| wire.is_settled = false);
        let (known, points) = (self.touches.len(), self.points.len());
        self.touch_grazes(true, state, bodies, clock);
        if self.points.len() > points {
            self.link_points();
        }
        for at in 0..self.touches.len() {
            if at >= known || self.touches[at].sinking > self.wire_of(self.touches[at].point).most_sinking {
                self.stop_short(at, &bodies.nodes, clock);
            }
        }
        self.keep_apart(clock);
        self.keep_clear(Surroundings { state, pairs, bodies }, clock);
        for &knot in &self.knots {
            let point = &mut self.points[knot as usize];
            if core::mem::take(&mut point.is_halted) {
                bodies.nodes[point.node].velocity.linear = point.solved.linear;
            }
        }
    }
}
