//! Solves each rig: the constraints that are joined through movable nodes.

use alloc::vec::Vec;

use super::clock::Clock;
use super::constraint::{Constraints, Needs};
use super::direct::primal::{Budget, Outcome};
use super::direct::{Link, Rig, Row, System};
use super::joint::Joints;
use super::lone::Lone;
use super::node::{Floor, Node, NodeIndex, WORLD};
use super::ropes::Ropes;
use super::sets::{Owner, Sets};
use crate::store::Store;
use crate::tolerances::{
    CLOSING_SOLVES, MAX_PASSES, ROUND_SOLVES, SOLVES_PER_PASS, SWEEP_ROUNDS, TOUCHING_MISFIT,
};
use crate::{Fx, Rope, Wide};

/// How heavy a rig is, which sets its compliances, and how it is solved.
#[derive(Clone, Copy)]
pub(super) struct Weight {
    pub inverse_mass: Wide,
    lone: Option<Lone>,
    heaviest: NodeIndex,
    /// The most passes in a substep.
    passes: u32,
    /// Whether it has wires, meshes or a rod's contacts, which are long runs of rows that act one way.
    is_touching: bool,
    /// Whether it has only joints and contacts, whose rows do not depend on the velocities that they are solved for.
    is_rigid: bool,
    /// How often it may still be factored in this substep, unless it touches.
    budget: u32,
    /// Whether it has been solved since the rigs were last planned.
    is_factored: bool,
    is_last_pass: bool,
}

/// How often a rig that touches has been solved in this substep.
#[derive(Clone, Copy, Default)]
struct Solves {
    taken: u32,
    /// The same, less what its rounds have given back.
    spent: u32,
}

#[derive(Default)]
pub(super) struct Rigs {
    pub links: Vec<Link>,
    /// For each link.
    pub owners: Vec<Owner>,
    pub system: System,
    /// For each rig.
    pub weights: Vec<Weight>,
    /// For each node, those of the rig that touches and starts with it.
    solves: Vec<Solves>,
    own_wires: Vec<u32>,
    own_actors: Vec<u32>,
    /// The rows of all links, while the plan changes under them.
    shelf: Vec<Row>,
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
    pub fn rearrange(&mut self, sets: &mut Sets, nodes: &[Node], ropes: &Store<Rope>) {
        self.plan(sets, nodes, ropes);
        sets.joints.rank(&self.system.plan, &joint_of(&self.owners));
    }

    /// For all rigs that touch, as a substep starts. Were it only for those that are arranged again, one island's new
    /// contacts would change another's result.
    pub fn find_touching_floors(&self, sets: &Sets, nodes: &mut [Node], clock: &Clock) {
        let touching = self.system.plan.rigs.iter().rev().take_while(|rig| rig.is_touching);
        touching.for_each(|rig| self.find_floors(rig, sets, nodes, clock));
    }

    /// Arranges them again once they have been solved, when only the wires' bonds can have changed.
    pub fn rearrange_keeping_rows(&mut self, sets: &mut Sets, nodes: &[Node], ropes: &Store<Rope>) {
        let count = self.links.len() as u32;
        self.list_links(sets, nodes);
        self.shelf.clear();
        if !self.system.plan.fits(&self.links) {
            (0..count).for_each(|link| self.shelf.extend_from_slice(self.system.rows(link)));
        }
        self.rearrange(sets, nodes, ropes);
        let mut rest = &self.shelf[..];
        for link in (0..self.links.len() as u32).take_while(|_| !self.shelf.is_empty()) {
            let own = self.system.rows(link);
            own.copy_from_slice(rest.split_off(..own.len()).expect("bonds have no rows"));
        }
    }

    fn list_links(&mut self, sets: &Sets, nodes: &[Node]) {
        self.links.clear();
        self.owners.clear();
        sets.links(nodes).for_each(|(owner, ends, rows)| {
            let is_touching = sets.is_touching(owner);
            if rows > 0 || is_touching {
                let movable = |node: NodeIndex| if nodes[node].is_movable() { node } else { NodeIndex::NONE };
                self.links.push(Link { nodes: ends.map(movable), rows, is_touching });
                self.owners.push(owner);
            }
        });
    }

    /// Groups the constraints into rigs, and weighs each.
    pub fn plan(&mut self, sets: &mut Sets, nodes: &[Node], ropes: &Store<Rope>) {
        self.list_links(sets, nodes);
        self.system.arrange(&self.links, nodes.len());
        self.weights.clear();
        for rig in &self.system.plan.rigs {
            self.weights.push(self.weigh(rig, sets, nodes, ropes));
        }
    }

    #[inline]
    fn weigh(&self, rig: &Rig, sets: &mut Sets, nodes: &[Node], ropes: &Store<Rope>) -> Weight {
        let mut all = Needs { passes: MAX_PASSES, ..Needs::default() };
        for (_, owner) in self.members(rig) {
            let needs = sets.needs(owner, ropes);
            (all.mass, all.passes) = (all.mass.max(needs.mass), all.passes.max(needs.passes));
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
            is_touching: rig.is_touching,
            is_rigid: self
                .members(rig)
                .all(|(_, owner)| matches!(owner, Owner::Joint(_) | Owner::Contact(_))),
            budget: 0,
            is_factored: false,
            is_last_pass: false,
        }
    }

    /// Finds and applies this substep's impulses in every rig.
    pub fn solve(&mut self, sets: &mut Sets, nodes: &mut [Node], ropes: &Store<Rope>, clock: &Clock) {
        self.solves.clear();
        if self.weights.last().is_some_and(|weight| weight.is_touching) {
            self.solves.resize(nodes.len(), Solves::default());
        }
        for index in 0..self.weights.len() {
            let inverse_mass = self.weights[index].inverse_mass;
            for (_, owner) in self.members(&self.system.plan.rigs[index]) {
                sets.begin_substep(owner, ropes, nodes, inverse_mass, clock);
            }
            self.fill_budget(index);
            self.converge(index, sets, nodes, clock);
        }
    }

    fn fill_budget(&mut self, index: usize) {
        let weight = &mut self.weights[index];
        if weight.lone.is_none() {
            weight.budget = self.system.budget(&self.system.plan.rigs[index]);
        }
    }

    /// Solves a rig whose wires have been built again, with what contacts have done to its nodes.
    pub fn solve_anew(&mut self, index: usize, sets: &mut Sets, nodes: &mut [Node], clock: &Clock) {
        let most = self.weights[index].passes * SOLVES_PER_PASS - ROUND_SOLVES;
        self.find_floors(&self.system.plan.rigs[index], sets, nodes, clock);
        for &node in &self.system.plan.rig_nodes[self.system.plan.rigs[index].nodes.clone()] {
            nodes[node].take_outside_change();
            self.solves[node].spent = self.solves[node].spent.min(most);
        }
        self.converge(index, sets, nodes, clock);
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
            if let Some(index) =
                self.system.plan.rig_of(node).filter(|_| nodes[node].outside_change() > Fx::ZERO)
            {
                self.answer_change(index, sets, nodes, clock);
            }
        }
    }

    fn answer_change(&mut self, index: usize, sets: &mut Sets, nodes: &mut [Node], clock: &Clock) {
        let (rig, mut is_changed) = (&self.system.plan.rigs[index], false);
        if rig.is_touching
            && self.nodes_of(rig).iter().all(|&node| nodes[node].outside_change() <= TOUCHING_MISFIT)
        {
            return self.nodes_of(rig).iter().for_each(|&node| nodes[node].keep_outside_change());
        }
        self.nodes_of(rig).iter().for_each(|&node| is_changed |= nodes[node].take_outside_change());
        if is_changed {
            self.members(rig).for_each(|(_, owner)| sets.note_outside_change(owner));
            let Weight { is_rigid, is_touching, is_factored, .. } = self.weights[index];
            if !is_factored {
                self.fill_budget(index);
            }
            if !(is_factored && (is_rigid || is_touching) && self.reuse_factors(index, sets, nodes, clock)) {
                self.converge(index, sets, nodes, clock);
            }
        }
    }

    /// Solves a rig's rows again as they are, and tells whether that will do.
    fn reuse_factors(&mut self, index: usize, sets: &mut Sets, nodes: &mut [Node], clock: &Clock) -> bool {
        let rig = self.system.plan.rigs[index].clone();
        let outcome = if rig.is_touching {
            self.solve_touching(&rig, true, sets, nodes, clock)
        } else {
            self.system.solve_again(&rig, nodes, &mut self.weights[index].budget);
            Outcome::Solved
        };
        let has_converged = self.read_impulses(&rig, index, sets, nodes, clock);
        self.conclude(&rig, (outcome, has_converged), sets, nodes, clock) || self.weights[index].budget == 0
    }

    fn solve_touching(
        &mut self,
        rig: &Rig,
        is_factored: bool,
        sets: &mut Sets,
        nodes: &mut [Node],
        clock: &Clock,
    ) -> Outcome {
        let Self { system, owners, own_wires, own_actors, solves, weights, .. } = self;
        own_wires.clear();
        own_actors.clear();
        for &link in &system.plan.rig_links[rig.links.clone()] {
            match owners[link as usize] {
                Owner::Wire(bond) => own_wires.extend(bond.own_wire()),
                Owner::Actor(bond) => own_actors.extend(bond.own_actor()),
                _ => {}
            }
        }
        let (own, weight) = (&system.plan.rig_nodes[rig.nodes.clone()], &mut weights[rig.index]);
        let most_of =
            |count: fn(Solves) -> u32| own.iter().fold(0, |most, &node| count(solves[node]).max(most));
        let (first, taken, spent) =
            (own.first().copied(), most_of(|solves| solves.taken), most_of(|solves| solves.spent));
        let mut budget =
            Budget { spent, most: weight.passes * SOLVES_PER_PASS, has_pass: !weight.is_last_pass };
        let outcome = system.solve_touching(
            rig,
            nodes,
            &mut sets.actors.of_rig(own_actors, (sets.wires, own_wires), clock),
            &mut budget,
            is_factored,
        );
        first.into_iter().for_each(|node| {
            solves[node] = Solves { taken: taken + budget.spent - spent, spent: budget.spent }
        });
        weight.budget = budget.most.saturating_sub(budget.spent).max((outcome == Outcome::Stale).into());
        outcome
    }

    /// The most by which a rig that touches has overrun its whole budget in this substep.
    pub fn excess_solves(&self) -> u32 {
        let later = CLOSING_SOLVES + SWEEP_ROUNDS * (ROUND_SOLVES + CLOSING_SOLVES);
        let touching =
            self.system.plan.rigs.iter().zip(&self.weights).rev().take_while(|(rig, _)| rig.is_touching);
        let excess = |(rig, weight): (&Rig, &Weight)| {
            Some(
                self.solves[*self.nodes_of(rig).first()?]
                    .taken
                    .saturating_sub(weight.passes * SOLVES_PER_PASS + later),
            )
        };
        touching.filter_map(excess).max().unwrap_or_default()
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
        self.weights[index].is_factored = true;
        for pass in 0..self.weights[index].passes {
            self.weights[index].is_last_pass = pass + 1 == self.weights[index].passes;
            let has_converged = self.pass(&rig, index, sets, nodes, clock);
            let weight = &mut self.weights[index];
            weight.is_last_pass = false;
            // Ropes set their own count of passes.
            if has_converged || weight.budget == 0 && (weight.is_touching || weight.is_rigid && pass > 0) {
                break;
            }
            weight.budget = weight.budget.saturating_sub(weight.is_rigid.into());
            self.members(&rig).for_each(|(_, owner)| sets.note_unconverged(owner));
        }
    }

    /// Solves a rig from its last known tensions, and tells whether those were near enough.
    fn pass(&mut self, rig: &Rig, index: usize, sets: &mut Sets, nodes: &mut [Node], clock: &Clock) -> bool {
        let Weight { inverse_mass, heaviest, .. } = self.weights[index];
        let drift = nodes[heaviest].start.linear;
        self.nodes_of(rig).iter().for_each(|&node| nodes[node].restart(drift));
        self.members(rig).for_each(|(_, owner)| sets.begin_pass(owner, nodes));
        let lone = self.weights[index].lone.as_ref();
        let solved = match lone
            .and_then(|lone| lone.solve(inverse_mass, sets.ropes, &mut self.system, nodes, clock))
        {
            Some(has_converged) => (Outcome::Solved, has_converged),
            None => self.solve_rows(rig, index, sets, nodes, clock),
        };
        self.conclude(rig, solved, sets, nodes, clock)
    }

    /// Tells whether a pass is the last, from its outcome and from whether its links' guesses stand.
    #[inline]
    fn conclude(
        &self,
        rig: &Rig,
        (outcome, stand): (Outcome, bool),
        sets: &Sets,
        nodes: &mut [Node],
        clock: &Clock,
    ) -> bool {
        self.end_pass(rig, sets, nodes, clock) && stand && outcome == Outcome::Solved
            || outcome == Outcome::CutShort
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

    /// Solves any rig directly. Tells too whether its links' guesses stand.
    fn solve_rows(
        &mut self,
        rig: &Rig,
        index: usize,
        sets: &mut Sets,
        nodes: &mut [Node],
        clock: &Clock,
    ) -> (Outcome, bool) {
        let Self { system, owners, weights, .. } = self;
        let weight = &mut weights[index];
        if weight.lone.is_some() {
            weight.budget = system.budget(rig);
        }
        for at in rig.links.clone() {
            let link = system.plan.rig_links[at];
            sets.prepare(owners[link as usize], system.rows(link), nodes, weight.inverse_mass, clock);
        }
        let outcome = if rig.is_touching {
            self.solve_touching(rig, false, sets, nodes, clock)
        } else {
            system.solve(rig, nodes, &mut weight.budget);
            Outcome::Solved
        };
        (outcome, self.read_impulses(rig, index, sets, nodes, clock))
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
        let (Weight { inverse_mass, .. }, mut has_converged) = (self.weights[index], true);
        for at in rig.links.clone() {
            let link = self.system.plan.rig_links[at];
            let (owner, rows) = (self.owners[link as usize], self.system.rows(link));
            has_converged &= sets.read_impulses(owner, rows, nodes, inverse_mass, clock);
        }
        has_converged
    }

    fn find_floors(&self, rig: &Rig, sets: &Sets, nodes: &mut [Node], clock: &Clock) {
        for &node in self.nodes_of(rig) {
            nodes[node].floor = Floor::default();
        }
        self.members(rig).for_each(|(_, owner)| sets.raise_floors(owner, nodes, clock));
    }
}
