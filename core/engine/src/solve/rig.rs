//! Solves each rig: the constraints that are joined through movable nodes.

use alloc::vec::Vec;

use super::clock::Clock;
use super::constraint::{Constraints, Needs};
use super::direct::{Budget, Link, Rig, System};
use super::joint::Joints;
use super::lone::Lone;
use super::node::{Node, NodeIndex, WORLD};
use super::ropes::Ropes;
use super::sets::{Owner, Sets};
use crate::store::Store;
use crate::tolerances::MAX_PASSES;
use crate::{Rope, Wide};

/// How heavy a rig is, which sets its compliances, and how it is solved.
#[derive(Clone, Copy)]
pub(super) struct Weight {
    pub inverse_mass: Wide,
    lone: Option<Lone>,
    heaviest: NodeIndex,
    /// The most passes in a substep.
    passes: u32,
    /// Whether it has wires or a rod's contacts, which are long runs of rows that act one way.
    is_touching: bool,
    /// Whether it has only joints and contacts, whose rows do not depend on the velocities that they are solved for.
    is_rigid: bool,
    /// How often it may still be factored in this substep.
    budget: u32,
}

impl Weight {
    fn budget(&mut self) -> Budget<'_> {
        if self.is_touching { Budget::OfWires } else { Budget::Left(&mut self.budget) }
    }
}

#[derive(Default)]
pub(super) struct Rigs {
    pub links: Vec<Link>,
    /// For each link.
    pub owners: Vec<Owner>,
    pub system: System,
    /// For each rig.
    pub weights: Vec<Weight>,
    /// While a substep is solved again for its wires: for each body and knot, whether that leaves it as it is.
    pub settled: Vec<bool>,
}

/// Whether a substep that is solved again leaves out a link or a patch on these nodes.
#[inline]
pub(super) fn are_settled(settled: &[bool], nodes: [NodeIndex; 2]) -> bool {
    !settled.is_empty() && nodes.iter().all(|&node| settled.get(node.at()) != Some(&false))
}

fn joint_of(owners: &[Owner]) -> impl Fn(u32) -> Option<usize> {
    |link| if let Owner::Joint(joint) = owners[link as usize] { Some(joint) } else { None }
}

impl Rigs {
    /// Finds the rigs, and all that goes by them.
    pub fn arrange(&mut self, sets: &mut Sets, nodes: &mut [Node], ropes: &Store<Rope>, clock: &Clock) {
        self.plan(sets, nodes, ropes);
        self.system.plan.rigs.iter().for_each(|rig| self.find_floors(rig, sets, nodes, clock));
        sets.joints.rank(&self.system.plan, &joint_of(&self.owners));
    }

    /// The same within a tick, for what touches. That must change nothing for the other rigs.
    pub fn rearrange(&mut self, sets: &mut Sets, nodes: &mut [Node], ropes: &Store<Rope>, clock: &Clock) {
        self.plan(sets, nodes, ropes);
        let touching =
            self.system.plan.rigs.iter().zip(&self.weights).filter(|(_, weight)| weight.is_touching);
        touching.for_each(|(rig, _)| self.find_floors(rig, sets, nodes, clock));
        sets.joints.rank(&self.system.plan, &joint_of(&self.owners));
    }

    /// Groups the constraints into rigs, and weighs each.
    pub fn plan(&mut self, sets: &mut Sets, nodes: &[Node], ropes: &Store<Rope>) {
        self.links.clear();
        self.owners.clear();
        sets.links(nodes).for_each(|(owner, ends, rows)| {
            if rows > 0 && !self.is_left_out(sets, owner, ends) {
                let nodes = ends.map(|node| if nodes[node].is_movable() { node } else { NodeIndex::NONE });
                self.links.push(Link { nodes, rows });
                self.owners.push(owner);
            }
        });
        self.system.arrange(&self.links, nodes.len());
        self.weights.clear();
        for rig in &self.system.plan.rigs {
            self.weights.push(self.weigh(rig, sets, nodes, ropes));
        }
    }

    #[inline]
    pub fn is_left_out(&self, sets: &Sets, owner: Owner, nodes: [NodeIndex; 2]) -> bool {
        !self.settled.is_empty() && sets.is_left_out(owner, are_settled(&self.settled, nodes))
    }

    #[inline]
    fn weigh(&self, rig: &Rig, sets: &mut Sets, nodes: &[Node], ropes: &Store<Rope>) -> Weight {
        let mut all = Needs { passes: MAX_PASSES, ..Needs::default() };
        for (_, owner) in self.members(rig) {
            let needs = sets.needs(owner, ropes);
            (all.mass, all.passes) = (all.mass.max(needs.mass), all.passes.max(needs.passes));
            all.is_touching |= needs.is_touching;
        }
        let own = self.nodes_of(rig).iter().copied();
        let mass = own.clone().map(|node| nodes[node].mass).sum::<Wide>() + all.mass;
        let inverse_mass = Wide::ONE / mass;
        self.members(rig).for_each(|(_, owner)| sets.weigh(owner, inverse_mass));
        Weight {
            inverse_mass,
            lone: Lone::find(self.members(rig), mass, sets.ropes, nodes),
            heaviest: own.max_by_key(|&node| nodes[node].mass).unwrap_or(WORLD),
            passes: all.passes,
            is_touching: all.is_touching,
            is_rigid: self
                .members(rig)
                .all(|(_, owner)| matches!(owner, Owner::Joint(_) | Owner::Contact(_))),
            budget: 0,
        }
    }

    /// Finds and applies this substep's impulses in every rig.
    pub fn solve(&mut self, sets: &mut Sets, nodes: &mut [Node], ropes: &Store<Rope>, clock: &Clock) {
        for index in 0..self.weights.len() {
            let inverse_mass = self.weights[index].inverse_mass;
            if self.weights[index].lone.is_none() {
                self.weights[index].budget = self.system.budget(&self.system.plan.rigs[index]);
            }
            for (_, owner) in self.members(&self.system.plan.rigs[index]) {
                sets.begin_substep(owner, ropes, nodes, inverse_mass, clock);
            }
            self.converge(index, sets, nodes, clock);
        }
    }

    /// Solves again each rig with a node whose velocity has changed since, as contacts change it.
    pub fn answer_changes(&mut self, sets: &mut Sets, nodes: &mut [Node], clock: &Clock) {
        (0..self.weights.len()).for_each(|index| self.answer_change(index, sets, nodes, clock));
    }

    /// The same for the rigs of some nodes.
    pub fn answer_changes_to(
        &mut self,
        chosen: &[NodeIndex],
        sets: &mut Sets,
        nodes: &mut [Node],
        clock: &Clock,
    ) {
        for &node in chosen {
            if let Some(index) = self.system.plan.rig_of(node).filter(|_| nodes[node].has_outside_change()) {
                self.answer_change(index, sets, nodes, clock);
            }
        }
    }

    fn answer_change(&mut self, index: usize, sets: &mut Sets, nodes: &mut [Node], clock: &Clock) {
        let (rig, mut is_changed) = (&self.system.plan.rigs[index], false);
        self.nodes_of(rig).iter().for_each(|&node| is_changed |= nodes[node].take_outside_change());
        if is_changed {
            self.members(rig).for_each(|(_, owner)| sets.note_outside_change(owner));
            if !self.weights[index].is_rigid || !self.reuse_factors(index, sets, nodes, clock) {
                self.converge(index, sets, nodes, clock);
            }
        }
    }

    /// Solves a rig's rows again as they are, and tells whether that will do.
    fn reuse_factors(&mut self, index: usize, sets: &mut Sets, nodes: &mut [Node], clock: &Clock) -> bool {
        let rig = self.system.plan.rigs[index].clone();
        self.system.solve_again(&rig, nodes, self.weights[index].budget());
        let has_converged = self.read_impulses(&rig, index, sets, nodes, clock);
        self.end_pass(&rig, sets, nodes, clock) && has_converged || self.weights[index].budget == 0
    }

    /// Adds the impulses of this substep to the tick's forces.
    pub fn tally(&mut self, sets: &mut Sets, clock: &Clock) {
        for (link, &owner) in (0..).zip(&self.owners) {
            sets.tally(owner, self.system.rows(link), clock);
        }
    }

    /// Moves the bodies of each rig whose joints are out of place.
    pub fn ease_joints(&mut self, joints: &mut Joints, nodes: &mut [Node], clock: &Clock) {
        let inverse_mass = |rig: usize| self.weights[rig].inverse_mass;
        joints.ease_misplaced(inverse_mass, &mut self.system, &joint_of(&self.owners), nodes, clock);
    }

    /// Lets the nodes take on the floors that this substep's tensions call for.
    pub fn absorb_floors(&self, nodes: &mut [Node], ropes: &Ropes, stored: &mut Store<Rope>) {
        for (rig, weight) in self.system.plan.rigs.iter().zip(&self.weights) {
            let drift = nodes[weight.heaviest].velocity.linear;
            for &index in self.nodes_of(rig) {
                let node = &mut nodes[index];
                if node.absorb(drift) {
                    ropes.take_velocity(index, node.velocity.linear, stored);
                }
            }
        }
    }

    #[inline]
    pub fn nodes_of(&self, rig: &Rig) -> &[NodeIndex] {
        &self.system.plan.rig_nodes[rig.nodes.clone()]
    }

    /// A rig's links, each with its owner.
    #[inline]
    fn members(&self, rig: &Rig) -> impl ExactSizeIterator<Item = (u32, Owner)> + Clone {
        self.system.plan.rig_links[rig.links.clone()].iter().map(|&link| (link, self.owners[link as usize]))
    }

    fn converge(&mut self, index: usize, sets: &mut Sets, nodes: &mut [Node], clock: &Clock) {
        let rig = self.system.plan.rigs[index].clone();
        for pass in 0..self.weights[index].passes {
            let has_converged = self.pass(&rig, index, sets, nodes, clock);
            let weight = &mut self.weights[index];
            // Ropes set their own count of passes.
            if has_converged || weight.is_rigid && weight.budget == 0 && pass > 0 {
                break;
            }
            weight.budget = weight.budget.saturating_sub(weight.is_rigid.into());
            self.members(&rig).for_each(|(_, owner)| sets.note_unconverged(owner));
        }
    }

    /// Solves a rig from its last known tensions, and tells whether those were near enough.
    fn pass(&mut self, rig: &Rig, index: usize, sets: &mut Sets, nodes: &mut [Node], clock: &Clock) -> bool {
        let Weight { inverse_mass, heaviest, is_touching, .. } = self.weights[index];
        let drift = nodes[heaviest].start.linear;
        self.nodes_of(rig).iter().for_each(|&node| nodes[node].restart(drift));
        self.members(rig).for_each(|(_, owner)| sets.begin_pass(owner, nodes));
        let lone = self.weights[index].lone.as_ref();
        let (has_converged, is_exact) = match lone
            .and_then(|lone| lone.solve(inverse_mass, sets.ropes, &mut self.system, nodes, clock))
        {
            Some(has_converged) => (has_converged, true),
            None => self.solve_rows(rig, index, sets, nodes, clock),
        };
        self.end_pass(rig, sets, nodes, clock) && has_converged || is_touching && !is_exact
    }

    /// Tells whether the nodes' arcs and floors were near enough.
    #[inline]
    fn end_pass(&self, rig: &Rig, sets: &Sets, nodes: &mut [Node], clock: &Clock) -> bool {
        self.find_floors(rig, sets, nodes, clock);
        self.nodes_of(rig).iter().fold(true, |has_converged, &node| {
            let node = &mut nodes[node];
            node.solved = node.velocity;
            has_converged & (node.settle_arcs(clock.h) && !node.is_too_light())
        })
    }

    /// Solves any rig directly. Tells whether its links' guesses stand, and whether the answer is exact.
    fn solve_rows(
        &mut self,
        rig: &Rig,
        index: usize,
        sets: &mut Sets,
        nodes: &mut [Node],
        clock: &Clock,
    ) -> (bool, bool) {
        let Self { system, owners, weights, .. } = self;
        let weight = &mut weights[index];
        if weight.lone.is_some() {
            weight.budget = system.budget(rig);
        }
        for at in rig.links.clone() {
            let link = system.plan.rig_links[at];
            sets.prepare(owners[link as usize], system.rows(link), nodes, weight.inverse_mass, clock);
        }
        let is_exact = system.solve(rig, nodes, weight.budget());
        (self.read_impulses(rig, index, sets, nodes, clock), is_exact)
    }

    /// Tells whether the links' guesses stand.
    fn read_impulses(
        &mut self,
        rig: &Rig,
        index: usize,
        sets: &mut Sets,
        nodes: &[Node],
        clock: &Clock,
    ) -> bool {
        let (Weight { inverse_mass, is_touching, .. }, mut has_converged) = (self.weights[index], true);
        for at in rig.links.clone() {
            let link = self.system.plan.rig_links[at];
            let (owner, rows) = (self.owners[link as usize], self.system.rows(link));
            has_converged &= sets.read_impulses(owner, rows, nodes, inverse_mass, clock);
        }
        if is_touching {
            self.members(rig).for_each(|(_, owner)| has_converged &= sets.review(owner, nodes));
        }
        has_converged
    }

    fn find_floors(&self, rig: &Rig, sets: &Sets, nodes: &mut [Node], clock: &Clock) {
        for &node in self.nodes_of(rig) {
            nodes[node].floor = nodes[node].least_floor;
        }
        self.members(rig).for_each(|(_, owner)| sets.raise_floors(owner, nodes, clock));
    }
}
