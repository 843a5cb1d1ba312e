//! Spans and ties as constraints of a rig.

use super::Ropes;
use crate::solve::clock::Clock;
use crate::solve::constraint::{Constraints, Needs};
use crate::solve::direct::Row;
use crate::solve::node::{Node, NodeIndex};
use crate::solve::tie::Role;
use crate::store::Store;
use crate::{Rope, Vec3, Wide};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::solve) struct SpanIndex(pub usize);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::solve) struct TieIndex(pub usize);

impl Constraints<SpanIndex> for Ropes {
    fn links(&self, _: &[Node]) -> impl Iterator<Item = (SpanIndex, [NodeIndex; 2], u32)> {
        self.spans.iter().enumerate().map(|(at, span)| (SpanIndex(at), span.nodes(), span.row_count()))
    }

    fn needs(&self, SpanIndex(at): SpanIndex, ropes: &Store<Rope>) -> Needs {
        Needs::of_rope(&ropes[self.spans[at].rope])
    }

    fn begin_substep(
        &mut self,
        SpanIndex(at): SpanIndex,
        ropes: &Store<Rope>,
        nodes: &[Node],
        inverse_mass: Wide,
        clock: &Clock,
    ) {
        let span = &mut self.spans[at];
        span.load(&ropes[span.rope], &mut self.segments, nodes, inverse_mass, clock);
    }

    fn begin_pass(&mut self, SpanIndex(at): SpanIndex, nodes: &mut [Node]) {
        self.spans[at].shape(&mut self.segments, nodes);
    }

    fn prepare(
        &mut self,
        SpanIndex(at): SpanIndex,
        rows: &mut [Row],
        nodes: &[Node],
        inverse_mass: Wide,
        _: &Clock,
    ) {
        self.spans[at].prepare(rows, &self.segments, nodes, inverse_mass);
    }

    fn read_impulses(
        &mut self,
        SpanIndex(at): SpanIndex,
        rows: &[Row],
        nodes: &[Node],
        _: Wide,
        _: &Clock,
    ) -> bool {
        self.spans[at].read_impulses(rows, &mut self.segments, nodes)
    }

    fn raise_floors(&self, SpanIndex(at): SpanIndex, nodes: &mut [Node], _: &Clock) {
        self.spans[at].raise_floors(&self.segments, nodes);
    }

    fn note_unconverged(&mut self, SpanIndex(at): SpanIndex) {
        self.spans[at].is_restless = true;
    }
}

impl Constraints<TieIndex> for Ropes {
    fn links(&self, nodes: &[Node]) -> impl Iterator<Item = (TieIndex, [NodeIndex; 2], u32)> {
        let ties = self.ties.iter().enumerate().filter(|(_, tie)| tie.role != Role::Drives);
        ties.map(|(at, tie)| (TieIndex(at), [tie.node, tie.other_node()], tie.row_count(nodes)))
    }

    fn needs(&self, TieIndex(at): TieIndex, _: &Store<Rope>) -> Needs {
        let borne = self.knot_at(self.ties[at].node).map(|knot| knot.borne);
        Needs { mass: borne.unwrap_or_default(), ..Needs::default() }
    }

    fn prepare(
        &mut self,
        TieIndex(at): TieIndex,
        rows: &mut [Row],
        nodes: &[Node],
        inverse_mass: Wide,
        clock: &Clock,
    ) {
        self.ties[at].prepare(rows, nodes, inverse_mass, clock);
    }

    fn read_impulses(
        &mut self,
        TieIndex(at): TieIndex,
        rows: &[Row],
        _: &[Node],
        _: Wide,
        _: &Clock,
    ) -> bool {
        self.ties[at].impulse = Row::rough_impulse(&rows[..3]);
        true
    }

    fn raise_floors(&self, TieIndex(at): TieIndex, nodes: &mut [Node], clock: &Clock) {
        self.ties[at].raise_floor(nodes, clock);
    }

    fn tally(&mut self, TieIndex(at): TieIndex, rows: &[Row], clock: &Clock) {
        let force = |row: &Row| clock.force(row.impulse);
        self.ties[at].force += Vec3::new(force(&rows[0]), force(&rows[1]), force(&rows[2]));
    }
}
