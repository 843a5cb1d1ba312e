//! Which islands may take longer substeps, and how they change over.
//!
//! Short substeps pay for snatches, impacts and light parts under load. An island that only hangs
//! or swings has none of those, and is as exact at half the rate. It counts as calm after a while
//! with no command, contact, joint, spring, slack load or second solver pass.

use super::bodies::Bodies;
use super::clock::Clock;
use super::ropes::Ropes;
use super::tie::{Holder, Role};
use crate::island::Islands;
use crate::model::particles::extremes::step_bounds;
use crate::state::State;
use crate::tolerances::CALM_TURN_RATE;
use crate::{Fx, Vec3};

/// Tells the islands in which of them this tick was not calm.
pub(super) fn report_unrest(
    state: &State,
    islands: &mut Islands,
    is_calm: bool,
    bodies: &Bodies,
    ropes: &Ropes,
) {
    let turn_rate = if is_calm { CALM_TURN_RATE } else { CALM_TURN_RATE.half() };
    for (mover, node) in bodies.movers.iter().zip(&bodies.nodes[1..]) {
        if node.is_floored() || node.velocity.angular.max_norm() > turn_rate {
            islands.unsettle(mover.id.into());
        }
    }
    ropes.spans.iter().filter(|span| span.is_restless).for_each(|span| islands.unsettle(span.rope.into()));
    for tie in &ropes.ties {
        let rope = ropes.knots[tie.node.among(ropes.first_knot)].owner;
        if matches!(tie.holder, Holder::Pin(id, _) if state.attachments[id].broken) {
            islands.stir(rope.into());
        } else if !matches!(tie.role, Role::Drives | Role::Leads) {
            islands.unsettle(rope.into());
        }
    }
    let gravity = state.header.settings.gravity.rough_length();
    for strand in &ropes.strands {
        let rope = &state.ropes[strand.id];
        let most = rope.rest_length.over(rope.segments()) * turn_rate;
        let whips = step_bounds(&rope.velocities, ropes.simd).max_norm() > most;
        let may_snatch = ropes.spans[strand.spans.clone()].iter().any(|span| {
            let holds_load = span.nodes().iter().any(|&node| bodies.nodes[node].is_movable());
            holds_load && span.path.as_ref().is_some_and(|path| !path.is_calm(gravity))
        });
        if whips || may_snatch {
            islands.unsettle(strand.id.into());
        }
    }
}

/// Readies the bodies whose islands take another pace from the next tick on.
/// A velocity is that of the middle of the last substep. Without this shift to the middle of a
/// substep of the new length, each change would add or take energy.
pub(super) fn change_pace(state: &mut State, islands: &Islands, bodies: &Bodies, clock: &Clock) {
    let gravity = state.header.settings.gravity.rough_length();
    for (mover, node) in bodies.movers.iter().zip(&bodies.nodes[1..]) {
        if let Some(substeps) = islands.next_pace(mover.id.into()) {
            let shift = (Fx::ONE - Fx::ONE.times(clock.substeps).over(substeps)).half();
            let body = &mut state.bodies[mover.id];
            // More than a swing's acceleration is that of a blow, which does not go on.
            let most = (gravity * clock.h).times(2);
            let shifted = |end: Vec3, start: Vec3, most: Fx| Some(end + (end - start).at_most(most) * shift);
            let linear = shifted(node.velocity.linear, node.start.linear, most);
            let angular =
                shifted(node.velocity.angular, node.start.angular, most / body.spread.gyration.max_norm());
            // A velocity beyond the limits is refused, and the one that the body has will do.
            let arrival = body.cache.arrival;
            let _ = body.set_velocities(linear, angular);
            body.cache.arrival = arrival;
            body.cache.retime(Some(substeps));
        }
    }
}
