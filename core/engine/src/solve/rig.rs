//! Solves each rig: the spans and ties that are joined through movable nodes.

use tautline_base::limits::MAX_SPEED;

use super::direct::{Link, NONE, Rig, Row};
use super::lone::Lone;
use super::node::WORLD;
use super::tie::Role;
use super::wire::Part;
use super::{Solver, actors};
use crate::state::State;
use crate::store::Store;
use crate::tolerances::MAX_PASSES;
use crate::{Rope, Vec3, Wide};

/// What a link's rows belong to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Owner {
    Span(usize),
    Tie(usize),
    Joint(usize),
    Wire(Part),
    Rod(actors::Part),
}

/// How heavy a rig is, which sets its compliances.
#[derive(Clone, Copy)]
pub(super) struct Weight {
    pub mass: Wide,
    pub inverse_mass: Wide,
    lone: Option<Lone>,
    heaviest: u32,
    /// The most passes in a substep.
    passes: u32,
    has_wires: bool,
    /// Whether it has wires or a rod's contacts, which are long runs of rows that act one way.
    is_touching: bool,
}

impl Solver {
    /// Finds the rigs, and all that goes by them.
    pub(super) fn arrange(&mut self, state: &State) {
        self.arrange_with_floors(state, |_| true);
    }

    /// The same within a tick, for what touches. That must change nothing for the other rigs.
    pub(super) fn rearrange(&mut self, state: &State) {
        self.arrange_with_floors(state, |weight| weight.is_touching);
    }

    fn arrange_with_floors(&mut self, state: &State, needs_floors: fn(&Weight) -> bool) {
        self.arrange_rigs(&state.ropes);
        for index in 0..self.weights.len() {
            if needs_floors(&self.weights[index]) {
                self.find_floors(&self.system.plan.rigs[index].clone());
            }
        }
        self.rank_joints();
        self.find_touched_rigs();
    }

    /// Groups the spans, ties, joints and wires into rigs, and weighs each.
    pub(super) fn arrange_rigs(&mut self, ropes: &Store<Rope>) {
        self.links.clear();
        self.owners.clear();
        let spans =
            self.spans.iter().enumerate().map(|(at, span)| (Owner::Span(at), span.nodes(), span.row_count()));
        let ties = self.ties.iter().enumerate().filter(|(_, tie)| tie.role != Role::Drives);
        let ties =
            ties.map(|(at, tie)| (Owner::Tie(at), [tie.node, tie.other_node()], tie.row_count(&self.nodes)));
        let joints = self.joints.bearings.iter().enumerate();
        let joints =
            joints.map(|(at, joint)| (Owner::Joint(at), joint.nodes(), joint.row_count(&self.nodes)));
        let wires = self.wires.links().map(|(part, nodes, rows)| (Owner::Wire(part), nodes, rows));
        let rods = self.actors.links().map(|(part, nodes, rows)| (Owner::Rod(part), nodes, rows));
        for (owner, nodes, rows) in
            ties.chain(spans).chain(joints).chain(wires).chain(rods).filter(|&(.., rows)| rows > 0)
        {
            if self.is_left_out(owner, nodes) {
                continue;
            }
            let nodes = nodes.map(|node| if self.nodes[node as usize].is_movable() { node } else { NONE });
            self.links.push(Link { nodes, rows });
            self.owners.push(owner);
        }
        self.system.arrange(&self.links, self.nodes.len());
        self.weights.clear();
        for index in 0..self.system.plan.rigs.len() {
            let rig = self.system.plan.rigs[index].clone();
            let of_nodes = self.system.plan.rig_nodes[rig.nodes.clone()].iter();
            let of_nodes: Wide = of_nodes.map(|&node| self.nodes[node as usize].mass).sum();
            let of_ropes = rig.links.clone().map(|at| match self.owner(at).1 {
                Owner::Span(span) => ropes[self.spans[span].rope].props.mass.into(),
                Owner::Joint(_) | Owner::Rod(_) => Wide::ZERO,
                Owner::Wire(part) => ropes[self.wires.rope_of(part)].props.mass.into(),
                Owner::Tie(tie) => {
                    let knots =
                        [self.ties[tie].node, self.ties[tie].other_node()].map(|node| self.knot_at(node));
                    let other = knots[1].filter(|knot| knot.owner.rope().is_none());
                    knots[0].into_iter().chain(other).map(|knot| knot.borne).max().unwrap_or_default()
                }
            });
            let mass = of_nodes + of_ropes.max().unwrap_or_default();
            let inverse_mass = Wide::ONE / mass;
            let nodes = self.system.plan.rig_nodes[rig.nodes.clone()].iter().copied();
            let heaviest = nodes.max_by_key(|&node| self.nodes[node as usize].mass).unwrap_or(WORLD);
            let passes = rig.links.clone().fold(MAX_PASSES, |most, at| match self.owner(at).1 {
                Owner::Span(span) => most.max(ropes[self.spans[span].rope].props.solver_iterations),
                Owner::Wire(part) => most.max(ropes[self.wires.rope_of(part)].props.solver_iterations),
                _ => most,
            });
            let (mut has_wires, mut has_props) = (false, false);
            for at in rig.links.clone() {
                if let (_, Owner::Wire(part)) = self.owner(at) {
                    self.wires.weigh(part, inverse_mass);
                    has_wires = true;
                }
                has_props |= matches!(self.owner(at).1, Owner::Rod(actors::Part::Touch(_)));
            }
            self.weights.push(Weight {
                mass,
                inverse_mass,
                lone: self.find_lone(&rig),
                heaviest,
                passes,
                has_wires,
                is_touching: has_wires || has_props,
            });
        }
    }

    /// Finds and applies this substep's impulses in every rig.
    pub(super) fn solve_rigs(&mut self, ropes: &Store<Rope>) {
        for index in 0..self.system.plan.rigs.len() {
            let (rig, weight) = (self.system.plan.rigs[index].clone(), self.weights[index]);
            for at in rig.links.clone() {
                if let (_, Owner::Span(span)) = self.owner(at) {
                    let span = &mut self.spans[span];
                    span.load(
                        &ropes[span.rope],
                        &mut self.segments,
                        &self.nodes,
                        weight.inverse_mass,
                        &self.clock,
                    );
                }
            }
            self.converge(index);
        }
    }

    /// Solves a rig again, if contacts have changed its nodes' velocities since.
    pub(super) fn solve_rig_again(&mut self, index: usize, is_last: bool) {
        let mut is_changed = false;
        for &node in &self.system.plan.rig_nodes[self.system.plan.rigs[index].nodes.clone()] {
            is_changed |= self.nodes[node as usize].take_outside_change();
        }
        if !is_changed {
            return;
        }
        if self.weights[index].is_touching && !is_last {
            return self.follow_contacts(index);
        }
        // A blow can set a link spinning, so the joints' arcs are as open as in a first pass.
        for at in self.system.plan.rigs[index].links.clone() {
            if let (_, Owner::Joint(joint)) = self.owner(at) {
                self.joints.bearings[joint].is_first_pass = true;
            }
        }
        self.converge(index);
    }

    /// Answers the contacts without writing the rig's rows again, which for wires is most of the cost.
    fn follow_contacts(&mut self, index: usize) {
        let rig = self.system.plan.rigs[index].clone();
        let drift = self.nodes[self.weights[index].heaviest as usize].start.linear;
        for &node in &self.system.plan.rig_nodes[rig.nodes.clone()] {
            self.nodes[node as usize].rewind(drift);
        }
        self.system.solve_again(&rig, &mut self.nodes, true);
        for &node in &self.system.plan.rig_nodes[rig.nodes.clone()] {
            let node = &mut self.nodes[node as usize];
            node.solved = node.velocity;
        }
    }

    fn converge(&mut self, index: usize) {
        let rig = self.system.plan.rigs[index].clone();
        for _ in 0..self.weights[index].passes {
            if self.pass(&rig, self.weights[index]) {
                break;
            }
            for at in rig.links.clone() {
                if let (_, Owner::Span(span)) = self.owner(at) {
                    self.spans[span].is_restless = true;
                }
            }
        }
    }

    /// Lets the nodes take on the floors that this substep's tensions call for.
    pub(super) fn absorb_floors(&mut self, ropes: &mut Store<Rope>) {
        for (rig, weight) in self.system.plan.rigs.iter().zip(&self.weights) {
            let drift = self.nodes[weight.heaviest as usize].velocity.linear;
            for &index in &self.system.plan.rig_nodes[rig.nodes.clone()] {
                let node = &mut self.nodes[index as usize];
                if node.absorb(drift)
                    && let Some(knot) =
                        index.checked_sub(self.first_knot).map(|knot| &self.knots[knot as usize])
                    && let Some(rope) = knot.owner.rope()
                {
                    ropes[rope].velocities[knot.particle] = node.velocity.linear.each_at_most(MAX_SPEED);
                }
            }
        }
    }

    /// Adds the impulses of this substep to the ties' forces.
    pub(super) fn tally_ties(&mut self) {
        for (link, owner) in (0..).zip(&self.owners) {
            if let Owner::Tie(tie) = *owner {
                let (rows, force) = (self.system.rows(link), |row: &Row| self.clock.force(row.impulse));
                self.ties[tie].force += Vec3::new(force(&rows[0]), force(&rows[1]), force(&rows[2]));
            }
        }
    }

    pub(super) fn owner(&self, at: usize) -> (u32, Owner) {
        let link = self.system.plan.rig_links[at];
        (link, self.owners[link as usize])
    }

    /// Solves a rig from its last known tensions, and tells whether those were near enough.
    fn pass(&mut self, rig: &Rig, weight: Weight) -> bool {
        let drift = self.nodes[weight.heaviest as usize].start.linear;
        for &node in &self.system.plan.rig_nodes[rig.nodes.clone()] {
            self.nodes[node as usize].restart(drift);
        }
        for at in rig.links.clone() {
            if let (_, Owner::Span(span)) = self.owner(at) {
                self.spans[span].shape(&mut self.segments, &mut self.nodes);
            }
        }
        let (mut is_settled, is_exact) = match weight.lone.and_then(|lone| self.solve_lone(lone, &weight)) {
            Some(is_settled) => (is_settled, true),
            None => self.solve_rows(rig, weight),
        };
        self.find_floors(rig);
        for &node in &self.system.plan.rig_nodes[rig.nodes.clone()] {
            let node = &mut self.nodes[node as usize];
            node.solved = node.velocity;
            is_settled &= node.settle_arcs(self.clock.h) && !node.is_too_light();
        }
        is_settled || weight.is_touching && !is_exact
    }

    /// Solves any rig directly. Tells whether its links' guesses stand, and whether the answer is exact.
    fn solve_rows(
        &mut self,
        rig: &Rig,
        Weight { inverse_mass, has_wires, is_touching, .. }: Weight,
    ) -> (bool, bool) {
        for at in rig.links.clone() {
            let (link, owner) = self.owner(at);
            let rows = self.system.rows(link);
            match owner {
                Owner::Span(span) => {
                    self.spans[span].prepare(rows, &self.segments, &self.nodes, inverse_mass)
                }
                Owner::Wire(part) => self.wires.prepare(part, rows, &self.nodes, &self.clock),
                Owner::Joint(joint) => self.joints.bearings[joint].prepare(rows, inverse_mass, &self.clock),
                Owner::Tie(tie) => self.ties[tie].prepare(rows, &self.nodes, inverse_mass, &self.clock),
                Owner::Rod(part) => self.actors.prepare(part, rows, &self.nodes, inverse_mass, &self.clock),
            }
        }
        let is_exact = self.system.solve(rig, &mut self.nodes, is_touching);
        let mut is_settled = true;
        for at in rig.links.clone() {
            let (link, owner) = self.owner(at);
            let rows = self.system.rows(link);
            match owner {
                Owner::Span(span) => {
                    is_settled &= self.spans[span].settle(rows, &mut self.segments, &self.nodes)
                }
                Owner::Wire(part) => self.wires.settle(part, rows, &self.nodes, &self.clock),
                Owner::Tie(tie) => self.ties[tie].impulse = Row::rough_impulse(&rows[..3]),
                Owner::Rod(part) => is_settled &= self.actors.settle(part, rows, &self.nodes, inverse_mass),
                Owner::Joint(joint) => {
                    is_settled &= self.joints.bearings[joint].settle(rows, &self.nodes, &self.clock)
                }
            }
        }
        for at in rig.links.clone().filter(|_| has_wires) {
            if let (_, Owner::Wire(part)) = self.owner(at) {
                is_settled &= self.wires.review(part, &self.nodes);
            }
        }
        (is_settled, is_exact)
    }

    fn find_floors(&mut self, rig: &Rig) {
        for &node in &self.system.plan.rig_nodes[rig.nodes.clone()] {
            self.nodes[node as usize].floor = self.nodes[node as usize].least_floor;
        }
        for at in rig.links.clone() {
            match self.owner(at).1 {
                Owner::Span(span) => self.spans[span].raise_floors(&self.segments, &mut self.nodes),
                Owner::Wire(part) => self.wires.raise_floor(part, &mut self.nodes, &self.clock),
                Owner::Rod(part) => self.actors.raise_floors(part, &mut self.nodes, &self.clock),
                Owner::Tie(tie) => self.ties[tie].raise_floor(&mut self.nodes, &self.clock),
                Owner::Joint(joint) => self.joints.bearings[joint].raise_floors(&mut self.nodes, &self.clock),
            }
        }
    }
}
