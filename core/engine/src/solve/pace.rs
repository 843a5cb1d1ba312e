//! Which islands may take longer substeps, and how they change over.
//!
//! Short substeps pay for snatches, impacts and light parts under load. An island that only hangs
//! or swings has none of those, and is as exact at half the rate. It counts as calm after a while
//! with no command, contact, joint, spring, slack load or second solver pass.

use super::Solver;
use super::tie::{Holder, Role};
use crate::collide::extremes::step_bounds;
use crate::island::Islands;
use crate::island::pace::Pace;
use crate::state::State;
use crate::tolerances::CALM_TURN_RATE;
use crate::{Fx, Vec3};

impl Solver {
    /// Sizes the buffers for all that `other` holds, so that an island's first change of pace does
    /// not allocate in a world that has long been warm.
    pub(super) fn make_room_for(&mut self, other: &Self, state: &State, islands: &Islands) {
        let size = |solver: &Self| [solver.nodes.len(), solver.segments.len(), solver.ties.len()];
        if other.spans.is_empty()
            || size(other).into_iter().zip(self.room).all(|(needed, room)| needed <= room)
        {
            return;
        }
        (self.clock, self.is_idle) = (other.clock, false);
        self.joints.bearings.clear();
        self.list_movers(state, |body| islands.can_calm(body.into()));
        self.lay_out_ropes(state, |set| islands.can_calm(set.into()), |_| false);
        self.arrange_rigs(&state.ropes);
        self.room = [0, 1, 2].map(|at| size(other)[at].max(self.room[at]));
    }

    /// Tells the islands in which of them this tick was not calm.
    pub(super) fn report_unrest(&self, state: &State, islands: &mut Islands, pace: Pace) {
        let turn_rate = if pace.is_calm { CALM_TURN_RATE } else { CALM_TURN_RATE.half() };
        for (mover, node) in self.movers.iter().zip(&self.nodes[1..]) {
            if node.is_floored() || node.velocity.angular.max_norm() > turn_rate {
                islands.unsettle(mover.id.into());
            }
        }
        self.spans.iter().filter(|span| span.is_restless).for_each(|span| islands.unsettle(span.rope.into()));
        for tie in &self.ties {
            let rope = self.knots[(tie.node - self.first_knot) as usize].owner;
            if matches!(tie.holder, Holder::Pin(id, _) if state.attachments[id].broken) {
                islands.stir(rope.into());
            } else if !matches!(tie.role, Role::Drives | Role::Leads) {
                islands.unsettle(rope.into());
            }
        }
        let gravity = state.header.settings.gravity.rough_length();
        for strand in &self.strands {
            let rope = &state.ropes[strand.id];
            let most = rope.rest_length.over(rope.segments()) * turn_rate;
            let whips = step_bounds(&rope.velocities, self.simd).max_norm() > most;
            let may_snatch = self.spans[strand.spans.clone()].iter().any(|span| {
                let holds_load = span.nodes().iter().any(|&node| self.nodes[node as usize].is_movable());
                holds_load && span.path.as_ref().is_some_and(|path| !path.is_calm(gravity))
            });
            if whips || may_snatch {
                islands.unsettle(strand.id.into());
            }
        }
    }

    /// Readies the bodies whose islands take the other pace, of `substeps`, from the next tick on.
    /// A velocity is that of the middle of the last substep. Without this shift to the middle of a
    /// substep of the new length, each change would add or take energy.
    pub(super) fn change_pace(&self, state: &mut State, islands: &Islands, substeps: u32) {
        let shift = (Fx::ONE - Fx::ONE.times(self.clock.substeps).over(substeps)).half();
        for (mover, node) in self.movers.iter().zip(&self.nodes[1..]) {
            if islands.changes_pace(mover.id.into()) {
                let shifted = |end: Vec3, start: Vec3| Some(end + (end - start) * shift);
                let linear = shifted(node.velocity.linear, node.start.linear);
                // A velocity beyond the limits is refused, and the one that the body has will do.
                let _ = state.bodies[mover.id]
                    .set_velocities(linear, shifted(node.velocity.angular, node.start.angular));
            }
        }
    }
}
