//! The bending stiffness of a cable, as a discrete rod with no twist (Bergou and others, 2008).
//!
//! Two edges with the directions d₀ and d₁ and the mean length l store EI·|d₁ − d₀|²/2l. That is stepped implicitly. The
//! edges of a cable push too, or it would shrink instead of bending.

use super::edge::Edge;
use super::{Flow, Point, Wire, Wires};
use crate::solve::clock::Clock;
use crate::solve::direct::primal::{Assembly, FIXED};
use crate::solve::ropes::Ropes;
use crate::{Fx, Vec3, Wide};

/// The spring across one vertex.
struct Flex {
    /// Three points, each with what its velocity counts for.
    parts: [(u32, Fx); 3],
    tangent: Vec3,
    /// As a mass.
    stiffness: Wide,
    /// The sum of those velocities that would straighten it in a substep.
    target: Vec3,
}

impl Wires {
    fn flexes<'a>(&'a self, wire: &'a Wire, clock: &'a Clock) -> impl Iterator<Item = Flex> {
        let edges = if wire.rigidity > Wide::ZERO { &self.edges[wire.edges.clone()] } else { &[] };
        edges.array_windows().filter_map(|[behind, ahead]: &[Edge; 2]| {
            let lengths = [behind, ahead].map(|edge| edge.rest.max(edge.length).max(wire.slop));
            let least = lengths[0].min(lengths[1]);
            let [first, last] = lengths.map(|length| least / length);
            let slowness = least.times(clock.rate).positive_recip();
            Some(Flex {
                parts: [(behind.points[0], first), (ahead.points[0], -first - last), (ahead.points[1], last)],
                tangent: (behind.direction() + ahead.direction()).normalized()?,
                stiffness: wire.rigidity
                    * slowness
                    * slowness
                    * (lengths[0] + lengths[1]).half().positive_recip(),
                target: (behind.direction() - ahead.direction()) * least.times(clock.rate),
            })
        })
    }

    fn miss_of(&self, flex: &Flex, flow: impl Fn(&Point) -> &Flow) -> Vec3 {
        flex.target - flex.parts.iter().map(|&(point, part)| flow(self.point(point)).linear * part).sum()
    }

    pub(super) fn add_flexes(&self, wire: usize, assembly: &mut Assembly, clock: &Clock) {
        for flex in self.flexes(&self.list[wire], clock) {
            let [a, b, c] = flex.parts.map(|(point, part)| (self.point(point).unknown, part));
            let stiffness = assembly.unit.hardness(flex.stiffness, flex.parts[1].1.to_bits().unsigned_abs());
            let across = (stiffness, self.miss_of(&flex, |point| &point.free));
            assembly.add_blend([a, b, c, (FIXED, Fx::ZERO)], flex.tangent, (0, Fx::ZERO), across);
        }
    }

    /// Adds their forces to those that hold the knots.
    pub(super) fn tally_flexes(&self, ropes: &mut Ropes, clock: &Clock) {
        for flex in self.list.iter().flat_map(|wire| self.flexes(wire, clock)) {
            let miss = self.miss_of(&flex, |point| &point.solved);
            let force =
                (miss - flex.tangent * flex.tangent.dot(miss)).map(|part| clock.force(flex.stiffness * part));
            for (point, part) in flex.parts {
                self.point(point).knot.into_iter().for_each(|knot| ropes.knots[knot].holding -= force * part);
            }
        }
    }
}
