//! The interface of everything that gives rows to a rig.

use super::clock::Clock;
use super::direct::Row;
use super::node::{Node, NodeIndex};
use crate::store::Store;
use crate::{Rope, Wide};

/// What one constraint asks of its rig.
#[derive(Clone, Copy, Default)]
pub(super) struct Needs {
    /// The mass that it stands for, which is in no node.
    pub mass: Wide,
    /// How many passes a substep may take, if that is more than usual.
    pub passes: u32,
}

impl Needs {
    pub fn of_rope(rope: &Rope) -> Self {
        Self { mass: rope.props.mass.into(), passes: rope.props.solver_iterations }
    }
}

/// A set of constraints, each of which has a key `K` and is one link of a rig. The phases are in the order of their use.
pub(super) trait Constraints<K> {
    /// Each one's key, its two nodes and its count of rows.
    fn links(&self, nodes: &[Node]) -> impl Iterator<Item = (K, [NodeIndex; 2], u32)>;

    /// Whether one is of a long run of rows that act one way, as loaded contacts are, or stands for a wire or an actor.
    fn is_touching(&self, _: K) -> bool {
        false
    }

    fn needs(&self, _: K, _: &Store<Rope>) -> Needs {
        Needs::default()
    }

    /// Tells one the inverse mass of its rig, once the rigs are found.
    fn weigh(&mut self, _: K, _inverse_mass: Wide) {}

    fn begin_substep(&mut self, _: K, _: &Store<Rope>, _: &[Node], _inverse_mass: Wide, _: &Clock) {}

    /// Comes before any row of the pass is written, so it may change the nodes' velocities.
    fn begin_pass(&mut self, _: K, _: &mut [Node]) {}

    /// Writes one's rows, in a rig of the given inverse mass.
    fn prepare(&mut self, key: K, rows: &mut [Row], nodes: &[Node], inverse_mass: Wide, clock: &Clock);

    /// Takes the solved rows, and tells whether the guesses behind them were good enough.
    fn read_impulses(
        &mut self,
        key: K,
        rows: &[Row],
        nodes: &[Node],
        inverse_mass: Wide,
        clock: &Clock,
    ) -> bool;

    /// Raises the nodes' mass scaling to bear the last known impulses.
    fn raise_floors(&self, key: K, nodes: &mut [Node], clock: &Clock);

    /// Tells one that a pass of its rig has not converged.
    fn note_unconverged(&mut self, _: K) {}

    /// Tells one that contacts have changed its rig's velocities, before that is solved again.
    fn note_outside_change(&mut self, _: K) {}

    /// Adds a substep's final impulses to the tick's forces.
    fn tally(&mut self, _: K, _: &[Row], _: &Clock) {}
}
