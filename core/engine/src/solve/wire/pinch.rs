//! Contacts between ropes that a load presses. Each is a touch between two bends.

use super::brush::Brush;
use super::crossing::Part;
use super::touch::{Other, Touch};
use super::{Kind, Wires};
use crate::collide::nearness::Nearness;
use crate::solve::clock::Clock;
use crate::state::State;
use crate::tolerances::{BENDING_LOADS, KNOT_REACH};
use crate::{Fx, Vec3, Wide, fx};

impl Wires {
    /// Puts a touch between two bends in the place of each brush that a load presses, so that the ropes can fold there and
    /// run through it. It follows a substep's motion.
    pub(in crate::solve) fn bend_at_loaded_brushes(&mut self, state: &State, clock: &Clock) {
        // The rest must change nothing if this returns, or one island would depend on whether another shares its thread.
        let is_pinch = |touch: &Touch| matches!(touch.other, Other::Rope(_));
        if !self.brushes.iter().any(|brush| brush.is_loaded) && !self.touches.iter().any(is_pinch) {
            return self.list_knotted();
        }
        self.list_crossings();
        self.sort_crossings();
        let mut brushes = core::mem::take(&mut self.brushes);
        for at in 0..brushes.len() {
            brushes[at].is_pinching = brushes[at].is_pinching
                && self.bend_at(&mut self.merged(&brushes[at], &brushes), state, clock);
        }
        brushes.retain(|brush| !brush.is_pinching);
        self.brushes = brushes;
        self.list_knotted();
        self.loosen_pinches();
        self.link_points();
    }

    /// Tells the loaded contacts that are lone crossings from those that make a knot. Pinches that began far apart make one
    /// too, as a loose knot draws tight.
    fn sort_crossings(&mut self) {
        for at in 0..self.brushes.len() {
            let brush = &self.brushes[at];
            self.brushes[at].is_pinching = brush.is_loaded
                && brush.wires[0] != brush.wires[1]
                && !self.has_neighbour(brush, false)
                && !self.is_in_knot(brush);
        }
        for at in 0..self.brushes.len() {
            // What is enough to draw a knot is too little for a pinch.
            if self.brushes[at].is_pinching && !self.bears(&self.brushes[at], false) {
                (self.brushes[at].is_pinching, self.brushes[at].is_loaded) = (false, false);
            }
        }
        for at in 0..self.touches.len() {
            let pinch = self.brush_for(&self.touches[at]);
            if let Some(pinch) =
                pinch.filter(|pinch| pinch.push > Wide::ZERO && self.has_neighbour(pinch, true))
            {
                self.newly_knotted.extend(self.knotted_round(&pinch));
            }
        }
    }

    /// Whether a contact's two ropes have another loaded one nearby. That is further along both, or else half a turn round
    /// from a pinch, which is further than a sling goes.
    fn has_neighbour(&self, brush: &Brush, is_pinch: bool) -> bool {
        let (reach, [first, second]) = (self.reach_of(brush), brush.wires);
        let is_near = |other: &Brush, has_pinch: bool| {
            let along =
                if other.wires == brush.wires { other.along } else { [other.along[1], other.along[0]] };
            let [a, b] = [0, 1].map(|side| (along[side] - brush.along[side]).abs());
            (other.wires == [first, second] || other.wires == [second, first])
                && (a.min(b) > reach + reach.half() || has_pinch && a.max(b) > reach * Fx::PI)
                && a.max(b) < reach.times(KNOT_REACH)
        };
        // A rope may bear any number of slings.
        let count = |wire: u32| self.list[wire as usize].crossing_count;
        self.crossings_of(if count(second) < count(first) { second } else { first }).any(|part| match part {
            Part::Brush(at) => self.brushes[at].is_loaded && is_near(&self.brushes[at], is_pinch),
            Part::Touch(at) => self.brush_for(&self.touches[at]).is_some_and(|other| is_near(&other, true)),
        })
    }

    /// The brush that would do the work of a touch between two ropes.
    fn brush_for(&self, touch: &Touch) -> Option<Brush> {
        let Other::Rope(other) = touch.other else { return None };
        let ([a, b], normal) = ([touch.point, other].map(|point| self.point(point)), touch.normal);
        let ([a, b], normal) = if a.wire <= b.wire { ([a, b], normal) } else { ([b, a], -normal) };
        Some(Brush::new([a.wire, b.wire], [a.along, b.along], normal, touch.push))
    }

    /// Turns the pinches that a knot has reached back into brushes.
    fn loosen_pinches(&mut self) {
        for at in 0..self.touches.len() {
            if let Some(mut brush) = self.brush_for(&self.touches[at]).filter(|brush| self.is_in_knot(brush))
            {
                self.touches[at].is_passing = true;
                let edges =
                    [0, 1].map(|side| self.edges[self.edge_at(brush.wires[side], brush.along[side])].points);
                brush.edges = edges;
                self.brushes.push(brush);
            }
        }
    }

    /// The edges that meet at a vertex can each have a brush there. Those of other wires may lie between them in the list.
    fn merged(&self, brush: &Brush, all: &[Brush]) -> Brush {
        let is_beside = |other: &&Brush| {
            other.wires == brush.wires
                && (0..2)
                    .all(|side| (other.along[side] - brush.along[side]).abs() < self.reach_of(brush).half())
        };
        let mut merged = Brush::new(brush.wires, brush.along, brush.normal, Wide::ZERO);
        for other in all.iter().filter(is_beside).filter(|other| other.push > Wide::ZERO) {
            merged.push += other.push;
            let share = (other.push / merged.push).to_fx();
            merged.along =
                [0, 1].map(|side| merged.along[side] + (other.along[side] - merged.along[side]) * share);
            merged.normal = merged.normal.lerp(other.normal, share);
        }
        merged.normal = merged.normal.normalized().unwrap_or(brush.normal);
        merged
    }

    /// Tells whether a touch now does the brush's work.
    fn bend_at(&mut self, brush: &mut Brush, state: &State, clock: &Clock) -> bool {
        self.place_brush(brush, state, clock);
        let (bends, reach) = (
            [0, 1].map(|side| self.point_between(brush.edges[side], brush.shares[side])),
            self.reach_of(brush),
        );
        let nearer = [0, 1].map(|side| brush.edges[side][usize::from(brush.shares[side] > fx!(0.5))]);
        let serves = [0, 1].map(|side| {
            let (end, radius) = (self.point(nearer[side]), self.wire_of(nearer[side]).radius);
            (end.along - bends[side].along).abs() < radius.half()
                && (end.kind == Kind::Bend || end.is_barrier())
        });
        let has_room = |side: usize| serves[side] || self.has_room_at(nearer[side], bends[side].along);
        let is_needless = self.is_held_apart(
            [0, 1].map(|side| self.spot(brush.edges[side], brush.shares[side])),
            brush.edges,
            reach,
        );
        if is_needless || !has_room(0) || !has_room(1) {
            return is_needless;
        }
        let points = [0, 1].map(|side| if serves[side] { nearer[side] } else { self.add_bend(bends[side]) });
        let mut touch = Touch::new(points[0], Other::Rope(points[1]), brush.normal, self, state);
        touch.set_gap(brush.normal.dot(bends[0].position - bends[1].position) - reach, Fx::ZERO, clock);
        (touch.push, touch.grasp.push) = (brush.push, brush.push.times(clock.rate).to_fx());
        self.note_crossing(Part::Touch(self.touches.len()), brush.wires);
        self.touches.push(touch);
        true
    }

    /// Measures a contact between two points again, and tells whether it goes on.
    pub(super) fn renew_crossing(
        &self,
        touch: &mut Touch,
        other: u32,
        state: &State,
        nearness: &Nearness,
        clock: &Clock,
    ) -> bool {
        let [a, b] = [touch.point, other].map(|point| self.wire_of(point));
        let (reach, offset) =
            (a.radius + b.radius, self.point(touch.point).position - self.point(other).position);
        let [(heading, own), (_, others)] = [touch.point, other].map(|point| self.heading(point));
        let square = (own[0] + own[1]).cross(others[0] + others[1]);
        let square = if square.dot(touch.normal) < Fx::ZERO { -square } else { square };
        // Where a rope folds it has no heading to speak of, and is pushed against its pull.
        let folds = own[0] - own[1] + others[1] - others[0];
        let pulls = if touch.grasp.is_tense { folds } else { Vec3::ZERO };
        let is_crossed = square.length_squared() > Wide::ONE || pulls.dot(touch.normal) > Fx::ONE;
        let normal =
            if is_crossed { square + pulls + touch.normal } else { offset - heading * offset.dot(heading) };
        let Some(normal) = normal.normalized().filter(|normal| normal.dot(touch.normal) > Fx::ZERO) else {
            return false;
        };
        let (height, hardness) = (normal.dot(offset), state.ropes[a.id].props.contact_hardness);
        let aside = offset - normal * height;
        // Ropes that lie side by side are only kept from sinking further, or a heap would creep.
        touch.set_gap(
            height - reach,
            if is_crossed && touch.grasp.is_tense { hardness } else { Fx::ZERO },
            clock,
        );
        (touch.normal, touch.seeking) = (normal, -aside * clock.stable_rate(hardness));
        let most_aside = if touch.points().all(|point| self.point(point).kind == Kind::Bend) {
            reach
        } else {
            reach.half()
        };
        // The edges of a fold lie inside the rope that it goes round, so no brush could take over from it.
        let is_hooked = folds.dot(normal) > Fx::ONE.half();
        let most_gap = if is_hooked || touch.push > Wide::ZERO { reach.half() } else { a.slop.min(b.slop) };
        let ends = [touch.point, other];
        let is_loaded = touch.push.times(8) > a.own_pull.max(b.own_pull).times(BENDING_LOADS);
        (is_loaded || is_hooked)
            && !self.are_joined(ends.map(|at| self.spot([at; 2], Fx::ZERO)), ends.map(|at| [at; 2]))
            && nearness.may_meet(a.id, b.id)
            && touch.gap <= most_gap
            && aside.rough_length() <= most_aside
    }
}
