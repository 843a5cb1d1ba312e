//! The water that moves with a body.

use super::clock::Clock;
use super::motion::Mover;
use super::node::Node;
use crate::Pose;
use crate::model::body::unlocked;
use crate::state::State;

/// Gives a body its added mass for a tick. What it has gained since the last one arrives at the water's velocity, which is the
/// slam of a dive.
pub(super) fn immerse(mover: &mut Mover, node: &mut Node, state: &State, clock: &Clock) {
    let body = &state.bodies[mover.id];
    let Some((added, flow)) = state.added_mass(body, &body.pose, clock.h) else { return };
    mover.add_mass(node, added);
    let before = Pose::new(
        body.pose.position - body.velocity.map(|part| part.over(clock.tick_rate)),
        body.pose.rotation,
    );
    let had = if body.cache.is_stepped() {
        state.added_mass(body, &before, clock.h).unwrap_or_default().0
    } else {
        added
    };
    if had < added {
        let change = (flow - node.velocity.linear) * ((added - had) / (body.props.mass + added));
        node.velocity.linear += unlocked(change, node.locks);
    }
}
