//! Refines a wire where it is knotted.
//!
//! One loaded crossing is a [pinch](super::pinch), which the ropes run through. In a knot, a hitch or a lay of strands they
//! press along whole curves instead. There a wire gets vertices about a diameter apart that stay in the rope, and hard brushes.

use super::brush::Brush;
use super::crossing::are_square;
use super::touch::Touch;
use super::{Point, Wires};
use crate::state::State;
use crate::tolerances::{BENDING_LOADS, DRAWING_SPEED, KNOT_MARGIN, KNOT_SPACING};
use crate::{Fx, Wide};

/// A stretch of a wire.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Knotted {
    pub wire: u32,
    pub along: [Fx; 2],
}

impl Knotted {
    pub fn overlaps(&self, other: &Self) -> bool {
        self.wire == other.wire && self.along[0] <= other.along[1] && other.along[0] <= self.along[1]
    }

    pub fn holds(&self, other: &Self) -> bool {
        self.wire == other.wire && self.union(other) == *self
    }

    /// With another of the same wire, and all between them.
    pub fn union(&self, other: &Self) -> Self {
        Self { along: [self.along[0].min(other.along[0]), self.along[1].max(other.along[1])], ..*self }
    }
}

impl Wires {
    pub(super) fn resume_knotted(&mut self, state: &State) {
        for (own, wire) in self.list.iter().zip(0..) {
            self.knotted
                .extend(state.ropes[own.id].cache.knotted.iter().map(|&along| Knotted { wire, along }));
        }
    }

    /// The index of the first knotted stretch that ends beyond a place.
    #[inline]
    pub(super) fn stretch_from(&self, wire: u32, along: Fx) -> usize {
        self.knotted.partition_point(|one| (one.wire, one.along[1]) < (wire, along))
    }

    /// Those of a wire that end beyond a place, in order.
    #[inline]
    pub(super) fn knotted_from(&self, wire: u32, along: Fx) -> impl Iterator<Item = [Fx; 2]> {
        let later = &self.knotted[self.stretch_from(wire, along)..];
        later.iter().take_while(move |one| one.wire == wire).map(|one| one.along)
    }

    /// Whether any of a stretch of a wire is knotted.
    #[inline]
    pub(super) fn is_knotted(&self, wire: u32, [from, to]: [Fx; 2]) -> bool {
        !self.knotted.is_empty() && self.knotted_from(wire, from).next().is_some_and(|along| along[0] <= to)
    }

    pub(super) fn is_in_knot(&self, brush: &Brush) -> bool {
        (0..2).all(|side| self.is_knotted(brush.wires[side], [brush.along[side]; 2]))
    }

    /// Whether a brush's ropes are drawn against each other, and not thrown.
    pub(super) fn is_drawn(&self, brush: &Brush) -> bool {
        self.passing(brush, |point| &point.solved).max_norm() < DRAWING_SPEED
    }

    /// The impulse in each of a brush's ropes that is a load. Ropes that are drawn need little, but those that are only
    /// thrown press as hard.
    pub(super) fn least_loads(&self, brush: &Brush, is_drawn: bool) -> [Wide; 2] {
        let own = brush.wires.map(|wire| self.list[wire as usize].own_pull);
        own.map(|own| if is_drawn { own.over(BENDING_LOADS * 2) } else { own.times(BENDING_LOADS) })
    }

    /// Whether a load presses a brush: both its ropes bear one, or one does and a body backs the other.
    pub(super) fn bears(&self, brush: &Brush, is_drawn: bool) -> bool {
        let least = self.least_loads(brush, is_drawn);
        let is_tense = |side: usize| self.load_at(brush, side) > least[side];
        let is_backed = |side: usize| self.pressing_at(brush, side) > least[side];
        // Strands that only run side by side press with a small part of their tension.
        let slight = || {
            self.load_at(brush, 0)
                .over(4)
                .min(self.list[brush.wires[0] as usize].own_pull.times(BENDING_LOADS))
        };
        brush.push > least[0].max(least[1])
            && brush.push > slight()
            && (0..2).any(|side| is_tense(side) && (is_tense(1 - side) || is_backed(1 - side)))
    }

    /// Whether a brush is between turns that lie side by side on a body. They have their shape from that.
    pub(super) fn is_beside(&self, brush: &Brush) -> bool {
        let mut touches = brush.edges.as_flattened().iter().flat_map(|&point| self.touches_of(point));
        let is_under = |touch: &&Touch| touch.other.body().is_some() && touch.is_stop();
        touches.find(is_under).is_some_and(|touch| touch.normal.dot(brush.normal).abs() < Fx::ONE.half())
            && !are_square(brush.edges.map(|edge| edge.map(|point| self.point(point).position)))
    }

    /// What a contact makes knotted, on each of its wires.
    pub(super) fn knotted_round(&self, brush: &Brush) -> [Knotted; 2] {
        let margin = self.reach_of(brush) * KNOT_MARGIN;
        let around = |side: usize| [brush.along[side] - margin, brush.along[side] + margin];
        [0, 1].map(|side| Knotted { wire: brush.wires[side], along: around(side) })
    }

    /// Finds what is knotted from the brushes that have just been solved, and that are not to become pinches.
    pub(super) fn list_knotted(&mut self) {
        let known = self.knotted.len();
        let mut found = core::mem::take(&mut self.newly_knotted);
        for brush in self.brushes.iter().filter(|brush| known > 0 || brush.is_loaded) {
            let least = self.least_loads(brush, self.is_drawn(brush));
            let load = self.load_at(brush, 0).max(self.load_at(brush, 1));
            if brush.is_loaded {
                found.extend(self.knotted_round(brush));
            } else if !brush.is_beside
                && self.is_in_knot(brush)
                && !self.is_on_lock(brush)
                && load.times(8) > least[0].max(least[1])
            {
                // It keeps a knot but does not widen it, or that would spread along strands that only run side by side.
                for (Knotted { wire, along: [from, to] }, at) in
                    self.knotted_round(brush).into_iter().zip(brush.along)
                {
                    let own = self.knotted_from(wire, at).next();
                    found.extend(own.map(|own| Knotted { wire, along: [from.max(own[0]), to.min(own[1])] }));
                }
            }
        }
        found.extend(self.locks.stretches());
        found.sort_unstable();
        found.dedup_by(|later, kept| {
            let overlaps = later.wire == kept.wire && later.along[0] <= kept.along[1];
            kept.along[1] = if overlaps { kept.along[1].max(later.along[1]) } else { kept.along[1] };
            overlaps
        });
        self.knotted.clear();
        self.knotted.append(&mut found);
        self.newly_knotted = found;
    }

    /// Splits the edges that are too long for a knot, and tells whether there were any. The points must be linked.
    pub(super) fn refine(&mut self) -> bool {
        let known = self.points.len();
        for at in 0..self.knotted.len() {
            let Knotted { wire, along: [start, end] } = self.knotted[at];
            let (wire, spacing) = (&self.list[wire as usize], self.list[wire as usize].radius * KNOT_SPACING);
            let (order, most) = (&self.order[wire.order.clone()], wire.lasting_bends());
            let mut from =
                order[order.partition_point(|&at| self.point(at).along <= start).saturating_sub(1)];
            from = if self.point(from).is_carried { self.point(from).beside[0] } else { from };
            while let Point { along: last, beside: [_, to], .. } = *self.point(from)
                && let Some(&Point { along: next, .. }) = self.points.get(to as usize)
                && last < end
            {
                let rest = next - last;
                let along = (last + spacing.min(rest.half())).max(start.min(next - spacing));
                if next <= start
                    || rest <= spacing + spacing.half()
                    || self.lock_beyond(from).is_some()
                    || self.bends_at(from, along) >= most
                {
                    from = to;
                    continue;
                }
                let bend = self.point_between([from, to], (along - last) / rest);
                let bend =
                    self.add_bend(Point { beside: [from, to], stance: self.point(from).stance, ..bend });
                (self.points[from as usize].beside[1], self.points[to as usize].beside[0], from) =
                    (bend, bend, bend);
            }
        }
        self.points.len() > known
    }
}
