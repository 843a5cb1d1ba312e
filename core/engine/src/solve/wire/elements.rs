//! The wires of one rig as elements of its matrix, and the links by which rigs are found.

use super::touch::Other;
use super::{Flow, Wires};
use crate::solve::clock::Clock;
use crate::solve::constraint::{Constraints, Needs};
use crate::solve::direct::Row;
use crate::solve::direct::primal::{Assembly, Elements, FIXED, Graph, Seats, Solution, Verdict};
use crate::solve::node::{Node, NodeIndex, WORLD};
use crate::store::Store;
use crate::tolerances::RIGID_SOFTNESS;
use crate::{Rope, Wide};

/// Joins a wire's hub to a node that it acts on. Each wire has one to the world.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::solve) struct Bond {
    wire: u32,
    node: NodeIndex,
}

impl Bond {
    /// Its wire, if it is the one bond that stands for that.
    pub fn own_wire(self) -> Option<u32> {
        (self.node == WORLD).then_some(self.wire)
    }
}

impl Wires {
    pub(super) fn list_bonds(&mut self, nodes: &[Node]) {
        let mut bonds = core::mem::take(&mut self.bonds);
        bonds.clear();
        for (own, wire) in self.list.iter().zip(0..) {
            let first = bonds.len();
            let knots = self.knots[own.knots.clone()].iter().map(|&point| self.points[point as usize].node);
            let hub_of = |wire: u32| self.list[wire as usize].hub;
            let touches = self.placed[own.touches.clone()].iter().map(|&at| &self.touches[at as usize]);
            let touched = touches.map(|touch| match touch.other {
                Other::Rope(other) => hub_of(self.points[other as usize].wire),
                _ => touch.felt,
            });
            let brushed =
                self.placed[own.brushes.clone()].iter().map(|&at| hub_of(self.brushes[at as usize].wires[1]));
            bonds.push(Bond { wire, node: WORLD });
            for node in knots
                .chain(touched)
                .chain(brushed)
                .chain(self.locked_to(wire))
                .chain(
                    self.coils[2 * wire as usize..][..2]
                        .iter()
                        .filter(|coil| coil.body.is_some())
                        .map(|coil| coil.clamp.node),
                )
                .filter(|&node| node != own.hub && nodes[node].is_movable())
            {
                if bonds.last() != Some(&Bond { wire, node }) {
                    bonds.push(Bond { wire, node });
                }
            }
            bonds[first..].sort_unstable();
        }
        bonds.dedup();
        self.bonds = bonds;
    }

    /// The elements of a rig that has these wires.
    pub(in crate::solve) fn of_rig<'a>(&'a mut self, own: &'a [u32], clock: &'a Clock) -> impl Elements {
        RigWires { wires: self, own, clock }
    }
}

impl Constraints<Bond> for Wires {
    fn links(&self, _: &[Node]) -> impl Iterator<Item = (Bond, [NodeIndex; 2], u32)> {
        self.bonds.iter().map(|&bond| (bond, [self.list[bond.wire as usize].hub, bond.node], 0))
    }

    fn is_touching(&self, _: Bond) -> bool {
        true
    }

    fn needs(&self, bond: Bond, ropes: &Store<Rope>) -> Needs {
        let wire = &self.list[bond.wire as usize];
        Needs { mass: wire.hauled, ..Needs::of_rope(&ropes[wire.id]) }
    }

    fn weigh(&mut self, bond: Bond, inverse_mass: Wide) {
        if let Some(wire) = bond.own_wire().map(|wire| &mut self.list[wire as usize]) {
            (wire.inverse_mass, wire.rig_mass) = (inverse_mass, Wide::ONE / inverse_mass);
        }
    }

    /// A bond has no rows.
    fn prepare(&mut self, _: Bond, _: &mut [Row], _: &[Node], _: Wide, _: &Clock) {}

    fn read_impulses(&mut self, _: Bond, _: &[Row], _: &[Node], _: Wide, _: &Clock) -> bool {
        true
    }

    fn raise_floors(&self, bond: Bond, nodes: &mut [Node], clock: &Clock) {
        if let Some(wire) = bond.own_wire().map(|wire| &self.list[wire as usize]) {
            self.placed[wire.touches.clone()]
                .iter()
                .for_each(|&at| self.touches[at as usize].raise_floor(nodes, clock));
        }
    }
}

struct RigWires<'a> {
    wires: &'a mut Wires,
    own: &'a [u32],
    clock: &'a Clock,
}

impl RigWires<'_> {
    fn each(&self) -> impl Iterator<Item = usize> + use<'_> {
        self.own.iter().map(|&wire| wire as usize)
    }
}

impl Elements for RigWires<'_> {
    fn list(&mut self, graph: &mut Graph, nodes: &[Node]) {
        for &wire in self.own {
            let Wires { list, edges, points, locks, .. } = &mut *self.wires;
            for index in list[wire as usize].shaping(edges) {
                let point = &mut points[index];
                point.vertex = match nodes.get(point.node.at()) {
                    None if locks.is_borne_by(point) => graph.add_turning_point(point.mass),
                    None => graph.add_point(point.mass, point.slides.then_some(point.tangent)),
                    Some(node) => {
                        point.free.linear = node.velocity.linear;
                        if node.is_movable() { graph.vertex_of(point.node) } else { FIXED }
                    }
                };
            }
        }
        let wires = &*self.wires;
        let vertex = |point: u32| wires.point(point).vertex;
        for (wire, coils) in self.each().map(|at| (&wires.list[at], wires.coils_of(at as u32))) {
            for coil in coils.iter().filter(|coil| coil.body.is_some() && nodes[coil.clamp.node].is_movable())
            {
                graph.couple([vertex(coil.departure), graph.vertex_of(coil.clamp.node)], 12);
            }
            wires.list_locks(wires.point(wire.ends[0]).wire, graph);
            graph.allow_for(wire.inverse_mass.scaled(RIGID_SOFTNESS));
            wires.edges[wire.edges.clone()].iter().for_each(|edge| graph.couple(edge.points.map(vertex), 2));
            for [behind, ahead] in
                wires.edges[wire.edges.clone()].array_windows().take_while(|_| wire.rigidity > Wide::ZERO)
            {
                graph.couple([behind.points[0], ahead.points[1]].map(vertex), 2);
            }
            for touch in wires.placed[wire.touches.clone()].iter().map(|&at| &wires.touches[at as usize]) {
                let other = match touch.other {
                    Other::Rope(other) => vertex(other),
                    _ if nodes[touch.felt].is_movable() => graph.vertex_of(touch.felt),
                    _ => continue,
                };
                graph.couple([vertex(touch.point), other], 3);
            }
            for &at in &wires.placed[wire.brushes.clone()] {
                let [first, second] = wires.brushes[at as usize].edges;
                first.into_iter().for_each(|a| {
                    second.into_iter().for_each(|b| graph.couple_contact([a, b].map(vertex), 1))
                });
            }
        }
    }

    fn seat(&mut self, seats: &Seats, nodes: &[Node]) {
        for &wire in self.own {
            let Wires { list, edges, points, .. } = &mut *self.wires;
            for index in list[wire as usize].shaping(edges) {
                points[index].unknown = seats.of_vertex(points[index].vertex);
            }
        }
        for &wire in self.own {
            let wires = &mut *self.wires;
            wires.seat_lengths(wire as usize, seats.unit);
            wires.seat_clamps(wire as usize, seats, nodes, self.clock);
            wires.seat_locks(wire, seats, nodes);
            for at in wires.list[wire as usize].touches.clone() {
                wires.seat_touch(wires.placed[at] as usize, seats, nodes, self.clock);
            }
            for at in wires.list[wire as usize].brushes.clone() {
                wires.seat_brush(wires.placed[at] as usize, self.clock);
            }
        }
    }

    fn add_to(&mut self, assembly: &mut Assembly) {
        for &wire in self.own {
            let wires = &mut *self.wires;
            wires.add_lengths(wire as usize, assembly);
            wires.add_clamps(wire, assembly);
            wires.add_locks(wire, assembly, self.clock);
            wires.add_flexes(wire as usize, assembly, self.clock);
            for at in wires.list[wire as usize].touches.clone() {
                wires.touches[wires.placed[at] as usize].add_to(assembly, &mut wires.springs);
            }
            for at in wires.list[wire as usize].brushes.clone() {
                wires.add_brush(wires.placed[at] as usize, assembly);
            }
        }
    }

    fn halt(&mut self) {
        let Wires { list, edges, placed, touches, brushes, .. } = &mut *self.wires;
        for wire in self.own.iter().map(|&wire| &list[wire as usize]) {
            edges[wire.edges.clone()].iter_mut().for_each(|edge| edge.strut.latch.halt());
            placed[wire.touches.clone()].iter().for_each(|&at| touches[at as usize].latch.halt());
            placed[wire.brushes.clone()].iter().for_each(|&at| brushes[at as usize].latch.halt());
        }
    }

    fn review(&mut self, solution: &Solution, releases: u8) -> Verdict {
        let (wires, mut verdict) = (&mut *self.wires, Verdict::default());
        for &wire in self.own {
            wires.list[wire as usize].is_swept = false;
            for index in wires.list[wire as usize].shaping(&wires.edges) {
                let point = &mut wires.points[index];
                let (linear, slide) = solution.change(point.unknown);
                point.solved = Flow { linear: point.free.linear + linear, slide: point.free.slide + slide };
            }
            wires.review_locks(wire, solution);
            verdict |= wires.review_lengths(wire as usize, solution, releases);
        }
        let is_sound = !verdict.is_wrong && !verdict.is_rough && releases > 1;
        self.own.iter().for_each(|&wire| wires.review_arcs(wire as usize, is_sound, &mut verdict));
        // Contacts go by the tensions of both their ropes, and brushes by the contacts too.
        for &wire in self.own {
            let mut misfit = Wide::ZERO;
            for at in wires.list[wire as usize].touches.clone() {
                verdict |= wires.review_touch(
                    wires.placed[at] as usize,
                    solution,
                    releases,
                    &mut misfit,
                    self.clock,
                );
            }
            verdict.is_rough |= wires.review_wrap(wire as usize, misfit);
        }
        for &wire in self.own {
            for at in wires.list[wire as usize].brushes.clone() {
                verdict |= wires.review_brush(wires.placed[at] as usize, solution, releases, self.clock);
            }
        }
        verdict
    }
}
