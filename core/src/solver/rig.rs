//! Solves each rig: the spans and ties that are joined through movable nodes.

use super::Solver;
use super::direct::{Link, NONE, Rig};
use super::node::Floor;
use super::tie::Role;
use crate::store::Store;
use crate::tolerances::MAX_PASSES;
use crate::{Rope, Vec3, Wide};

/// What a link's rows belong to.
#[derive(Clone, Copy)]
pub(super) enum Owner {
    Span(usize),
    Tie(usize),
}

impl Solver {
    /// Groups the spans and ties into rigs, and weighs each.
    pub(super) fn arrange_rigs(&mut self, ropes: &Store<Rope>) {
        self.links.clear();
        self.owners.clear();
        let spans =
            self.spans.iter().enumerate().map(|(at, span)| (Owner::Span(at), span.nodes(), span.row_count()));
        let ties = self.ties.iter().enumerate().filter(|(_, tie)| tie.role != Role::Drives);
        let ties = ties.map(|(at, tie)| (Owner::Tie(at), [tie.node, tie.anchor.node()], 3));
        for (owner, nodes, rows) in ties.chain(spans).filter(|&(.., rows)| rows > 0) {
            let nodes = nodes.map(|node| if self.nodes[node as usize].is_movable() { node } else { NONE });
            self.links.push(Link { nodes, rows });
            self.owners.push(owner);
        }
        self.system.arrange(&self.links, self.nodes.len());
        self.inverse_masses.clear();
        for index in 0..self.system.plan.rigs.len() {
            let rig = self.system.plan.rigs[index].clone();
            let of_nodes = self.system.plan.rig_nodes[rig.nodes.clone()].iter();
            let of_nodes: Wide = of_nodes.map(|&node| self.nodes[node as usize].mass).sum();
            let of_ropes = rig.links.clone().map(|at| match self.owner(at).1 {
                Owner::Span(span) => ropes[self.spans[span].rope].props.mass,
                Owner::Tie(tie) => {
                    ropes[self.knots[(self.ties[tie].node - self.first_knot) as usize].rope].props.mass
                }
            });
            self.inverse_masses.push(Wide::ONE / (of_nodes + of_ropes.max().unwrap_or_default().into()));
            self.find_floors(&rig);
        }
    }

    /// Finds and applies this substep's impulses in every rig.
    pub(super) fn solve_rigs(&mut self, ropes: &Store<Rope>) {
        for index in 0..self.system.plan.rigs.len() {
            let (rig, inverse_mass) = (self.system.plan.rigs[index].clone(), self.inverse_masses[index]);
            self.load_rig(&rig, ropes, inverse_mass);
            for _ in 0..MAX_PASSES {
                if self.pass(&rig, inverse_mass) {
                    break;
                }
            }
        }
    }

    /// Adds the impulses of this substep to the ties' forces.
    pub(super) fn tally_ties(&mut self) {
        for (link, owner) in (0..).zip(&self.owners) {
            if let Owner::Tie(tie) = *owner {
                let rows = self.system.rows(link);
                self.ties[tie].force +=
                    Vec3::from([0, 1, 2].map(|axis| self.clock.force(rows[axis].impulse)));
            }
        }
    }

    fn owner(&self, at: usize) -> (u32, Owner) {
        let link = self.system.plan.rig_links[at];
        (link, self.owners[link as usize])
    }

    fn load_rig(&mut self, rig: &Rig, ropes: &Store<Rope>, inverse_mass: Wide) {
        for at in rig.links.clone() {
            match self.owner(at) {
                (_, Owner::Span(span)) => {
                    let span = &mut self.spans[span];
                    span.load(&ropes[span.rope], &mut self.segments, &self.nodes, inverse_mass, &self.clock);
                }
                (link, Owner::Tie(tie)) => {
                    self.ties[tie].prepare(
                        self.system.rows(link),
                        &self.nodes,
                        ropes,
                        inverse_mass,
                        &self.clock,
                    );
                }
            }
        }
    }

    /// Solves a rig from its last known tensions, and tells whether those were near enough.
    fn pass(&mut self, rig: &Rig, inverse_mass: Wide) -> bool {
        for &node in &self.system.plan.rig_nodes[rig.nodes.clone()] {
            self.nodes[node as usize].restart();
        }
        for at in rig.links.clone() {
            if let (link, Owner::Span(span)) = self.owner(at) {
                self.spans[span].prepare(
                    self.system.rows(link),
                    &mut self.segments,
                    &mut self.nodes,
                    inverse_mass,
                );
            }
        }
        self.system.solve(rig, &mut self.nodes);
        let mut is_settled = true;
        for at in rig.links.clone() {
            if let (link, Owner::Span(span)) = self.owner(at) {
                is_settled &= self.spans[span].settle(self.system.rows(link), &mut self.segments);
            }
        }
        self.find_floors(rig);
        let nodes = &self.system.plan.rig_nodes[rig.nodes.clone()];
        is_settled && !nodes.iter().any(|&node| self.nodes[node as usize].is_too_light())
    }

    fn find_floors(&mut self, rig: &Rig) {
        for &node in &self.system.plan.rig_nodes[rig.nodes.clone()] {
            self.nodes[node as usize].floor = Floor::default();
        }
        for at in rig.links.clone() {
            if let (_, Owner::Span(span)) = self.owner(at) {
                self.spans[span].raise_floors(&self.segments, &mut self.nodes, &self.clock);
            }
        }
    }
}
