//! Brings the hooks that are not ties into the solver as bearings, and writes their results back.

use super::Joints;
use super::bearing::Bearing;
use super::side::Side;
use crate::Seat;
use crate::island::Islands;
use crate::model::sleep::Member;
use crate::solve::bodies::Bodies;
use crate::solve::clock::Clock;
use crate::solve::node::WORLD;
use crate::solve::ropes::Ropes;
use crate::state::State;

impl Joints {
    /// Adds a bearing for each pair that moves during this tick and is not a tie.
    pub(super) fn list_clasps(
        &mut self,
        state: &State,
        takes_part: impl Fn([Member; 2]) -> bool,
        bodies: &mut Bodies,
        ropes: &Ropes,
        clock: &Clock,
    ) {
        for grip in state.grips().filter(|grip| !grip.is_tie() && takes_part(grip.seats.map(Seat::member))) {
            let [Some(hook), Some(ring)] = grip.seats.map(|seat| Self::side_at(seat, state, bodies, ropes))
            else {
                continue;
            };
            if [hook.node, ring.node] != [WORLD; 2] {
                self.bearings.push(Bearing::of_grip(&grip, [hook, ring], &bodies.nodes, clock));
            }
        }
    }

    /// `None` for a particle that takes no part.
    fn side_at(seat: Seat, state: &State, bodies: &mut Bodies, ropes: &Ropes) -> Option<Side> {
        if let Seat::Body(body, frame) = seat {
            return Some(Side::new(Some(body), frame, bodies, state));
        }
        let (set, index) = seat.particle(state)?;
        let node = ropes.knot_node((set, index))?;
        if let Some(rope) = set.rope() {
            bodies.nodes[node].velocity.linear = state.ropes[rope].velocities[index as usize];
        }
        Some(Side::of_knot(node))
    }

    /// Writes the forces back, attaches what has met, and keeps awake what is being drawn in.
    pub(in crate::solve) fn store_clasps(
        &self,
        state: &mut State,
        islands: &mut Islands,
        ropes: &mut Ropes,
        clock: &Clock,
    ) {
        for bearing in &self.bearings {
            let Some((clasp, grip)) =
                bearing.clasp.as_ref().and_then(|clasp| Some((clasp, state.grip(clasp.id)?)))
            else {
                continue;
            };
            let (force, has_attached) =
                (bearing.reading.force, clasp.is_attached && !grip.pair().is_attached());
            let stirs = has_attached || bearing.is_busy(clock) || clasp.is_drawing(clock);
            for member in
                grip.seats.map(Seat::member).into_iter().filter(|&member| state.can_be_pushed(member))
            {
                if stirs { islands.stir(member) } else { islands.unsettle(member) }
            }
            // What drives a particle does not bear this part of the force on it.
            for (node, force) in bearing.nodes().into_iter().zip([force, -force]) {
                if let Some(knot) = node.since(ropes.first_knot) {
                    ropes.knots[knot].holding -= force;
                }
            }
            state.store_grip(clasp.id, force, bearing.cache);
            if has_attached {
                state.attach_pair(clasp.id);
            }
        }
    }
}
