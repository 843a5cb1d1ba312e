//! Levels the touches that a point has with edges that lie flush in a surface made of several bodies.
//!
//! A touch holds its point above a whole plane. A piece that lies wholly under that plane can give any other normal only
//! from a seam. This is the rule that bodies have in `collide::seams`.

use super::Wires;
use super::touch::{Other, Touch};
use crate::solve::bodies::Bodies;
use crate::solve::clock::Clock;
use crate::solve::node::WORLD;
use crate::state::State;
use crate::tolerances::{FLUSH, PARALLEL};

impl Wires {
    /// For the touches from `first` on. All must be listed.
    pub(super) fn level_seams(&mut self, first: usize, state: &State, bodies: &Bodies, clock: &Clock) {
        for at in first..self.touches.len() {
            let ghost = &self.touches[at];
            let Some(plane) =
                self.touches_of(ghost.point).find(|plane| self.hides(plane, ghost, state, bodies))
            else {
                continue;
            };
            let (point, wire) = (self.point(ghost.point).position, self.wire_of(ghost.point));
            let (normal, gap, hardness) = (plane.normal, plane.gap, wire.contact_hardness);
            let (hub, ghost) = (point - normal * (gap + wire.radius), &mut self.touches[at]);
            (ghost.normal, ghost.site, ghost.hub, ghost.crease, ghost.is_flat) =
                (normal, point, hub, None, true);
            ghost.set_gap(gap, hardness, clock);
        }
    }

    fn hides(&self, plane: &Touch, ghost: &Touch, state: &State, bodies: &Bodies) -> bool {
        let (Other::Body(under), Other::Body(id)) = (plane.other, ghost.other) else { return false };
        // A plane that moves could let the point down onto the piece.
        if under == id
            || plane.body != WORLD
            || plane.is_passing
            || ghost.is_passing
            || plane.normal.dot(ghost.normal) > PARALLEL
        {
            return false;
        }
        let (body, depth) = (&state.bodies[id], plane.gap + self.wire_of(plane.point).radius);
        let pose = bodies.present_pose(id, body);
        let rise = plane.normal.dot(pose.position - self.point(plane.point).position) + depth;
        body.collider().is_some_and(|shape| {
            shape.piece_at(ghost.piece).is_some()
                && rise + shape.extent_along(ghost.piece, pose.rotation, plane.normal) <= FLUSH
        })
    }
}
