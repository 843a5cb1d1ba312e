//! Brings hooks into the solver, as bearings or as ties, and writes the bearings' results back.

use super::bearing::Bearing;
use super::side::Side;
use crate::island::Islands;
use crate::solve::Solver;
use crate::solve::node::WORLD;
use crate::solve::tie::Anchor;
use crate::state::State;
use crate::state::rigging::PairId;
use crate::{Seat, Wide};

impl Solver {
    /// Adds a bearing for each pair that moves during this tick and is not a tie.
    pub(super) fn list_clasps(&mut self, state: &State) {
        for grip in state.grips().filter(|grip| !grip.is_tie()) {
            let [Some(hook), Some(ring)] = grip.seats.map(|seat| self.side_at(seat, state)) else { continue };
            if [hook.node, ring.node] != [WORLD; 2] {
                self.joints.bearings.push(Bearing::of_grip(&grip, [hook, ring], &self.nodes, &self.clock));
            }
        }
    }

    /// What a pair that is a tie holds its particle to, and the size of its last impulse.
    pub(in crate::solve) fn hook_anchor(&self, id: PairId, state: &State) -> (Anchor, Wide) {
        let grip = state.grip(id).expect("it was listed");
        let anchor = match grip.particle_first()[1] {
            Seat::Body(body, frame) => self.body_anchor(body, frame.position + grip.play(), state),
            seat => {
                let node = seat.particle(state).and_then(|particle| self.knot_node(particle));
                Anchor::Knot { node: node.expect("both its particles are knots"), offset: grip.play() }
            }
        };
        (anchor, grip.cache().impulses[0])
    }

    /// `None` for a particle that takes no part.
    fn side_at(&mut self, seat: Seat, state: &State) -> Option<Side> {
        if let Seat::Body(body, frame) = seat {
            return Some(Side::new(Some(body), frame, self, state));
        }
        let (set, index) = seat.particle(state)?;
        let node = self.knot_node((set, index))?;
        if let Some(rope) = set.rope() {
            self.nodes[node as usize].velocity.linear = state.ropes[rope].velocities[index as usize];
        }
        Some(Side::of_knot(node))
    }

    /// Writes the forces back, attaches what has met, and keeps awake what is being drawn in.
    pub(in crate::solve) fn store_clasps(&mut self, state: &mut State, islands: &mut Islands) {
        for bearing in &self.joints.bearings {
            let Some((clasp, grip)) = bearing.clasp.and_then(|clasp| Some((clasp, state.grip(clasp.id)?)))
            else {
                continue;
            };
            let (force, has_attached) =
                (bearing.reading.force, clasp.is_attached && !grip.pair().is_attached());
            let stirs = has_attached || bearing.is_busy(&self.clock) || clasp.is_drawing(&self.clock);
            for member in
                grip.seats.map(Seat::member).into_iter().filter(|&member| state.can_be_pushed(member))
            {
                if stirs { islands.stir(member) } else { islands.unsettle(member) }
            }
            // What drives a particle does not bear this part of the force on it.
            for (node, force) in bearing.nodes().into_iter().zip([force, -force]) {
                if let Some(knot) = node.checked_sub(self.first_knot) {
                    self.knots[knot as usize].holding -= force;
                }
            }
            state.store_grip(clasp.id, force, bearing.cache);
            if has_attached {
                state.attach_pair(clasp.id);
            }
        }
    }
}
