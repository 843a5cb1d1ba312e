//! The actors of one rig as elements of its matrix, beside its wires, and the links by which rigs are found.

use super::Actors;
use crate::Wide;
use crate::solve::clock::Clock;
use crate::solve::constraint::Constraints;
use crate::solve::direct::Row;
use crate::solve::direct::primal::{
    Assembly, Elements, FIXED, Graph, Seats, Solution, Stage, Strikes, Verdict,
};
use crate::solve::node::{Node, NodeIndex, WORLD};
use crate::solve::wire::Wires;
use crate::tolerances::RIGID_SOFTNESS;

/// Joins an actor's hub to a node that it acts on. Each mesh, and each rod that touches, has one to the world.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::solve) struct Bond {
    actor: u32,
    node: NodeIndex,
}

impl Bond {
    /// Its actor, if it is the one bond that stands for that.
    pub fn own_actor(self) -> Option<u32> {
        (self.node == WORLD).then_some(self.actor)
    }
}

impl Actors {
    /// Tells whether there are any, or were.
    pub(super) fn list_bonds(&mut self, nodes: &[Node]) -> bool {
        let had_any = !self.bonds.is_empty();
        self.bonds.clear();
        for (own, actor) in
            self.list.iter().zip(0..).filter(|(own, _)| !own.is_rod || !own.touches.is_empty())
        {
            let first = self.bonds.len();
            let knots = self.points[own.points.clone()]
                .iter()
                .filter(|point| point.knot.is_some())
                .map(|point| point.node);
            let touched = self.touches[own.touches.clone()].iter().map(|touch| touch.holder);
            let others = knots
                .chain(touched)
                .chain(self.bracers[own.bracers.clone()].iter().map(|bracer| bracer.felt));
            self.bonds.push(Bond { actor, node: WORLD });
            for node in others.filter(|&node| node != own.hub && nodes[node].is_movable()) {
                if self.bonds.last() != Some(&Bond { actor, node }) {
                    self.bonds.push(Bond { actor, node });
                }
            }
            self.bonds[first..].sort_unstable();
        }
        self.bonds.dedup();
        had_any || !self.bonds.is_empty()
    }

    /// The elements of a rig that has these actors and these wires.
    pub(in crate::solve) fn of_rig<'a>(
        &'a mut self,
        own: &'a [u32],
        (wires, own_wires): (&'a mut Wires, &'a [u32]),
        clock: &'a Clock,
    ) -> impl Elements {
        RigParts { actors: self, own, wires, own_wires, clock }
    }
}

impl Constraints<Bond> for Actors {
    fn links(&self, _: &[Node]) -> impl Iterator<Item = (Bond, [NodeIndex; 2], u32)> {
        self.bonds.iter().map(|&bond| (bond, [self.list[bond.actor as usize].hub, bond.node], 0))
    }

    fn is_touching(&self, _: Bond) -> bool {
        true
    }

    fn weigh(&mut self, bond: Bond, inverse_mass: Wide) {
        if let Some(actor) = bond.own_actor() {
            self.list[actor as usize].rig_mass = Wide::ONE / inverse_mass;
        }
    }

    /// A bond has no rows.
    fn prepare(&mut self, _: Bond, _: &mut [Row], _: &[Node], _: Wide, _: &Clock) {}

    fn read_impulses(&mut self, _: Bond, _: &[Row], _: &[Node], _: Wide, _: &Clock) -> bool {
        true
    }

    fn raise_floors(&self, bond: Bond, nodes: &mut [Node], clock: &Clock) {
        if let Some(actor) = bond.own_actor() {
            self.touches[self.list[actor as usize].touches.clone()]
                .iter()
                .for_each(|touch| touch.raise_floors(nodes, clock));
        }
    }
}

struct RigParts<'a> {
    actors: &'a mut Actors,
    own: &'a [u32],
    wires: &'a mut Wires,
    own_wires: &'a [u32],
    clock: &'a Clock,
}

impl<'a> RigParts<'a> {
    fn each(&self) -> impl Iterator<Item = usize> + use<'a> {
        self.own.iter().map(|&actor| actor as usize)
    }

    #[inline(always)]
    fn wires(&mut self) -> impl Elements {
        self.wires.of_rig(self.own_wires, self.clock)
    }
}

impl Elements for RigParts<'_> {
    fn list(&mut self, graph: &mut Graph, nodes: &[Node]) {
        self.wires().list(graph, nodes);
        for at in self.each() {
            if self.actors.list[at].has_struts() && !self.actors.list[at].is_aimed {
                self.actors.aim_threads(at, self.clock);
            }
            let Actors { list, points, threads, .. } = &mut *self.actors;
            for point in &mut points[list[at].points.clone()] {
                point.is_seated |= list[at].has_struts() || !list[at].folds.is_empty();
                point.vertex = match nodes.get(point.node.at()) {
                    None if !point.is_seated => FIXED,
                    None => graph.add_point(point.mass, None),
                    Some(node) => {
                        point.free = node.velocity.linear;
                        if node.is_movable() { graph.vertex_of(point.node) } else { FIXED }
                    }
                };
            }
            graph.allow_for((Wide::ONE / list[at].rig_mass.max(list[at].burden)).scaled(RIGID_SOFTNESS));
            for thread in &threads[list[at].struts()] {
                graph.couple(thread.points.map(|point| points[point as usize].vertex), 2);
            }
            self.actors.list_folds(at, graph);
            self.actors.couple_braces(at, graph, nodes);
        }
        self.each().for_each(|at| self.actors.list_touches(at, self.wires, graph, nodes, self.clock));
    }

    fn seat(&mut self, seats: &Seats, nodes: &[Node]) {
        self.wires().seat(seats, nodes);
        for at in self.each() {
            let actors = &mut *self.actors;
            for point in &mut actors.points[actors.list[at].points.clone()] {
                point.unknown = seats.of_vertex(point.vertex);
            }
            actors.seat_threads(at);
            actors.seat_braces(at, seats, nodes);
            actors.seat_touches(at, seats, nodes);
        }
    }

    fn add_to(&mut self, assembly: &mut Assembly) {
        self.wires().add_to(assembly);
        for at in self.each() {
            self.actors.add_threads(at, assembly);
            self.actors.add_folds(at, assembly);
            self.actors.add_braces(at, assembly);
            self.actors.add_touches(at, assembly);
        }
    }

    fn stages(&self) -> u32 {
        self.each()
            .filter_map(|at| Some(self.actors.list[at].staged.as_ref()?.stages))
            .max()
            .unwrap_or_default()
    }

    fn strike(&mut self, stage: &Stage, moved: &Solution, strikes: &mut Strikes) {
        self.each().for_each(|at| self.actors.strike_mesh(at, stage, (moved, strikes), self.clock));
    }

    fn review(&mut self, solution: &Solution, releases: u8) -> Verdict {
        let mut verdict = self.wires().review(solution, releases);
        for at in self.each() {
            let actors = &mut *self.actors;
            let (own, cell) = (actors.list[at].points.clone(), actors.list[at].cell);
            for (point, grain) in actors.points[own.clone()].iter_mut().zip(&actors.grains[own]) {
                let change = if point.is_seated {
                    solution.change(point.unknown).0
                } else {
                    grain.velocity(cell, self.clock)
                };
                point.solved = point.free + change;
            }
            actors.review_braces(at, solution);
            verdict |=
                actors.review_threads(at, solution, releases) | actors.review_touches(at, solution, releases);
            verdict.is_stale |=
                actors.list[at].staged.is_some() && releases > 1 && actors.review_fibres(at, self.clock);
        }
        verdict
    }

    fn halt(&mut self) {
        self.wires().halt();
        for at in self.each() {
            let Actors { list, threads, touches, .. } = &mut *self.actors;
            threads[list[at].struts()].iter_mut().for_each(|thread| thread.strut.latch.halt());
            touches[list[at].touches.clone()].iter_mut().for_each(|touch| touch.latch.halt());
        }
    }
}
