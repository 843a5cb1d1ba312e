//! The stretches of wires that cannot get out of a body, because they are pinned in it or to its surface.

use tautline_geometry::{Aabb, project_point};

use super::obstacle::Space;
use super::{Kind, Point, Wires};
use crate::collide::broad_phase::Pairs;
use crate::model::particles::Particles;
use crate::state::State;
use crate::{BodyId, Fx, Vec3};

/// How many times an edge is halved to find where it leaves a body.
const HALVINGS: u32 = 6;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Buried {
    wire: u32,
    body: BodyId,
    along: [Fx; 2],
}

/// The length along a wire at which its points, from a pin on, stop being inside.
fn way_out<'a>(
    pin: &'a Point,
    onward: impl Iterator<Item = &'a Point>,
    is_inside: impl Fn(Vec3) -> bool,
) -> Fx {
    let mut last = pin;
    for next in onward {
        if !is_inside(next.position) {
            let halved = |share: Fx, level: u32| {
                let further = share + Fx::ONE.over(1u32 << level);
                if is_inside(last.position.lerp(next.position, further)) { further } else { share }
            };
            return last.along + (next.along - last.along) * (1..=HALVINGS).fold(Fx::ZERO, halved);
        }
        last = next;
    }
    last.along
}

impl Wires {
    pub(super) fn find_buried_pins(&mut self, state: &State, pairs: &Pairs) {
        self.buried.clear();
        for pin in self.points.iter().filter(|point| point.is_pinned || point.kind == Kind::Slide) {
            let wire = &self.list[pin.wire as usize];
            pairs.near(&Aabb::of_points([pin.position]).grown(wire.radius), |id| {
                let (body, rope) = (&state.bodies[id], &state.ropes[wire.id]);
                let Some(shape) = body.collider().filter(|_| rope.may_touch_body(id, body)) else { return };
                let (space, whole) = (Space::of(body.pose), shape.only_piece());
                let height = |position| match &whole {
                    Some(piece) => piece.surface(space.take_in(position)).distance,
                    None => project_point(shape, &body.pose, position).distance,
                };
                let under = whole.map(|piece| piece.surface(space.take_in(pin.position)));
                let depth = wire.radius - under.map_or_else(|| height(pin.position), |under| under.distance);
                if depth <= wire.slop {
                    return;
                }
                let order = &self.order[wire.order.clone()];
                let point = |at: &u32| &self.points[*at as usize];
                let (earlier, later) =
                    order.split_at(order.partition_point(|at| point(at).along < pin.along));
                // A convex body lies behind its plane at the pin, and most ropes lead away from that.
                let plane = under.map(|under| (space.turn_out(under.normal), under.distance));
                let is_inside = |position: Vec3| {
                    plane.is_none_or(|(normal, base)| base + normal.dot(position - pin.position) < -wire.slop)
                        && height(position) < -wire.slop
                };
                let [behind, ahead] = [
                    way_out(pin, earlier.iter().rev().map(point), is_inside),
                    way_out(pin, later.iter().map(point), is_inside),
                ]
                .map(|out| (out - pin.along).abs().max(depth) + wire.radius.times(2));
                self.buried.push(Buried {
                    wire: pin.wire,
                    body: id,
                    along: [pin.along - behind, pin.along + ahead],
                });
            });
        }
        self.buried.sort_unstable();
    }

    /// Whether all of a stretch of a wire is buried in a body.
    #[inline]
    pub(super) fn is_buried(&self, wire: u32, [from, to]: [Fx; 2], body: BodyId) -> bool {
        let later = &self.buried[self.buried.partition_point(|buried| buried.wire < wire)..];
        let mut own = later.iter().take_while(|buried| buried.wire == wire);
        own.any(|buried| buried.body == body && buried.along[0] <= from && to <= buried.along[1])
    }

    #[inline]
    pub(super) fn is_exempt(&self, point: &Point, body: BodyId) -> bool {
        point.is_shielded
            || point.is_covered
            || point.kind == Kind::Slide
            || self.is_buried(point.wire, [point.along; 2], body)
    }
}
