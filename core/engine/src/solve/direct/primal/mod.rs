//! Solves a rig that touches for its velocities, and not for its impulses.
//!
//! A constraint that is free is a spring with the stiffness k = 1/compliance, and one on a bound gives that impulse Λ:
//!
//! ```text
//! (M + Σ k·JᵀJ)·Δv = Σ k·Jᵀ·(target − J·v) + Σ Jᵀ·Λ
//! ```
//!
//! The answer is that of the dual form. But a rope's matrix is block tridiagonal however many contacts it has with the
//! level, and a body is a border of it. Rows are added once, and [`Elements`] again for each solve.

mod assembly;
mod cholesky;
mod graph;
mod latch;
mod ordering;
mod rows;
mod stages;
mod stance;
mod term;
mod unit;

use alloc::vec::Vec;

pub(in crate::solve) use assembly::{Assembly, Hold, Shortfall, Solution, Spring, Strut, Third};
use cholesky::Matrix;
pub(in crate::solve) use graph::{FIXED, Graph, Seats};
pub(in crate::solve) use latch::{Latch, Verdict};
use ordering::Ordering;
use rows::Terms;
pub(in crate::solve) use stages::{Stage, Strikes};
pub(in crate::solve) use stance::Stance;
use tautline_base::math::lean::Lean;
pub(in crate::solve) use unit::Unit;

use super::plan::{Plan, Rig};
use super::row::Row;
use crate::Wide;
use crate::model::twist::Twist;
use crate::solve::node::{Node, NodeIndex};
use crate::tolerances::{CLOSING_SOLVES, FLINGING_SPEED};

/// How often a constraint may be put back on a bound. It then stays free, so no solve goes round in a circle.
const MOST_RELEASES: u8 = 2;

/// Constraints that bring unknowns of their own, and add their blocks without any rows.
pub(in crate::solve) trait Elements {
    /// Adds its vertices, and the pairs that it couples.
    fn list(&mut self, _: &mut Graph, _: &[Node]) {}

    /// Takes its unknowns, and measures its misses at the velocities with no impulse.
    fn seat(&mut self, _: &Seats, _: &[Node]) {}

    /// Adds its springs, as the last review left them.
    fn add_to(&mut self, _: &mut Assembly) {}

    /// How many stages the forces need that it has left out of the matrix.
    fn stages(&self) -> u32 {
        0
    }

    /// Takes how far the last stage has moved each unknown, over a substep, and gives the impulses of the next.
    fn strike(&mut self, _: &Stage, _: &Solution, _: &mut Strikes) {}

    /// Takes a solution. A latch that has had so many releases stays free.
    fn review(&mut self, _: &Solution, _releases: u8) -> Verdict {
        Verdict::default()
    }

    /// Halts all its latches.
    fn halt(&mut self) {}
}

impl Elements for () {}

/// The solves of one rig in a substep. After `most`, it takes [`CLOSING_SOLVES`] to close what is open, and then cuts
/// motion short.
#[derive(Clone, Copy, Default)]
pub(in crate::solve) struct Budget {
    pub spent: u32,
    pub most: u32,
    /// Whether a pass is left in which it could be listed again.
    pub has_pass: bool,
}

impl Budget {
    pub fn is_spent(self) -> bool {
        self.spent >= self.most
    }

    fn is_overdrawn(self) -> bool {
        self.spent >= self.most + CLOSING_SOLVES
    }

    fn releases(self) -> u8 {
        if self.is_spent() { u8::from(self.spent + 1 < self.most + CLOSING_SOLVES) } else { MOST_RELEASES }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(in crate::solve) enum Outcome {
    Solved,
    /// The budget was not enough.
    CutShort,
    /// It must be listed and solved again.
    Stale,
}

/// One rig, with its own rows.
pub(super) struct Problem<'a, E> {
    pub plan: &'a Plan,
    pub rig: &'a Rig,
    pub rows: &'a mut [Row],
    pub nodes: &'a mut [Node],
    pub elements: &'a mut E,
    pub budget: &'a mut Budget,
}

/// A node that has unknowns.
#[derive(Clone, Copy)]
struct Member {
    node: NodeIndex,
    unknown: u32,
    turns: bool,
    /// Its velocity with no impulse.
    base: Twist,
}

#[derive(Default)]
pub(super) struct Primal {
    ordering: Ordering,
    matrix: Matrix,
    unit: Unit,
    terms: Terms,
    members: Vec<Member>,
    /// The solution before its stages, if it has any.
    unforced: Vec<[i64; cholesky::MOST]>,
}

impl Primal {
    /// Solves a rig and applies its impulses.
    pub fn solve<E: Elements>(&mut self, problem: Problem<E>, graph: &mut Graph) -> Outcome {
        let (own, links) =
            (&problem.plan.rig_nodes[problem.rig.nodes.clone()], problem.plan.links_of(problem.rig));
        graph.start(own, problem.nodes);
        for link in links.clone().filter(|link| link.rows > 0) {
            graph.couple(link.nodes.map(|node| graph.vertex_of(node)), link.rows);
        }
        problem.rows.iter().filter(|row| !row.is_idle()).for_each(|row| graph.allow_for(row.compliance));
        problem.elements.list(graph, problem.nodes);
        self.ordering.order(&graph.shape);
        self.unit = graph.unit();
        let seats = Seats { graph, unknowns: &self.ordering.unknowns, unit: self.unit };
        self.members.clear();
        self.members.extend(own.iter().filter_map(|&node| {
            let (unknown, turns) = seats.of_node(node);
            (unknown != FIXED).then(|| Member { node, unknown, turns, base: problem.nodes[node].velocity })
        }));
        self.matrix.clear(self.ordering.pattern());
        seats.add_masses(&mut self.matrix.given);
        self.terms.write(links, problem.rows, &seats, problem.nodes);
        let mut given = Assembly::new(&mut self.matrix.given, &self.ordering, self.unit);
        self.terms.add_all(&mut given, problem.rows);
        problem.elements.seat(&seats, problem.nodes);
        graph.finish(own);
        self.factor_and_solve(problem.elements, problem.budget);
        self.iterate(problem)
    }

    /// The same for what contacts have done to its nodes since, from the factors that it has.
    pub fn solve_again<E: Elements>(&mut self, problem: Problem<E>) -> Outcome {
        self.matrix.clear_impulses();
        for member in &self.members {
            let node = &problem.nodes[member.node];
            let mass = self.unit.count(node.mass);
            self.matrix.strike(member.unknown, mass, Lean::from(node.velocity.linear - node.solved.linear));
            if let Some(rotor) = node.rotor.as_ref().filter(|_| member.turns) {
                let spin = rotor.axes.transpose_mul(node.velocity.angular - node.solved.angular);
                let momentum = rotor.axes * spin.scaled_by(rotor.gyration).scaled_by(rotor.gyration);
                self.matrix.strike(member.unknown + 1, mass, node.turn.transpose_mul(momentum).into());
            }
        }
        if problem.elements.stages() > 0 {
            self.matrix.solution.clone_from(&self.unforced);
        }
        self.matrix.solve_for_strikes(self.ordering.pattern());
        self.take_stages(problem.elements);
        self.iterate(problem)
    }

    fn factor_and_solve(&mut self, elements: &mut impl Elements, budget: &mut Budget) {
        let pattern = self.ordering.pattern();
        elements.add_to(&mut Assembly::new(self.matrix.start(), &self.ordering, self.unit));
        self.matrix.solve(pattern);
        self.take_stages(elements);
        budget.spent += 1;
    }

    /// Adds to the solution what the forces do that are not in the matrix.
    #[inline]
    fn take_stages(&mut self, elements: &mut impl Elements) {
        let (count, unit) = (elements.stages(), self.unit);
        if count == 0 {
            return;
        }
        self.unforced.clone_from(&self.matrix.solution);
        self.matrix.solution.fill(Default::default());
        for stage in Stage::all(count) {
            self.matrix.clear_impulses();
            let (speeds, equations) = self.matrix.struck();
            elements.strike(&stage, &Solution { speeds, unit }, &mut Strikes { equations, unit });
            self.matrix.respond(self.ordering.pattern(), stage.is_last);
            let speeds = self.matrix.solution.as_flattened_mut().iter_mut();
            for (speed, &unforced) in speeds.zip(self.unforced.as_flattened()) {
                *speed = speed.wrapping_add(assembly::times(unforced, stage.times[1].to_bits()));
            }
        }
    }

    /// Whether the solution gives the nodes much energy. Constraints that wrongly hold can lock a rig, and the small speeds
    /// that they seek then have any leverage.
    fn flings(&self, nodes: &[Node]) -> bool {
        let solution = Solution { speeds: &self.matrix.solution, unit: self.unit };
        let excess = |member: &Member| {
            let (was, is) = (member.base.linear, member.base.linear + solution.change(member.unknown).0);
            let allowed = was.length_squared()
                + was.length_squared().scaled(-3)
                + Wide::product(FLINGING_SPEED, FLINGING_SPEED);
            (is.length_squared() - allowed) * nodes[member.node].mass
        };
        self.members.iter().map(excess).sum::<Wide>() > Wide::ZERO
    }

    /// Solves again until the last solution will do, and applies that.
    fn iterate<E: Elements>(&mut self, Problem { rows, nodes, elements, budget, .. }: Problem<E>) -> Outcome {
        let outcome = loop {
            let solution = Solution { speeds: &self.matrix.solution, unit: self.unit };
            let releases = budget.releases();
            let verdict = self.terms.review(&solution, rows, releases) | elements.review(&solution, releases);
            if verdict.is_stale && budget.has_pass && !budget.is_overdrawn() {
                break Outcome::Stale;
            }
            let can_mend = verdict.is_wrong && verdict.can_move && !budget.is_overdrawn();
            if !can_mend && (!verdict.is_rough || budget.is_spent()) {
                break if verdict.is_wrong || verdict.is_stale { Outcome::CutShort } else { Outcome::Solved };
            }
            self.terms.turn(&mut Assembly::new(&mut self.matrix.given, &self.ordering, self.unit), rows);
            self.factor_and_solve(elements, budget);
        };
        if outcome == Outcome::CutShort && self.flings(nodes) {
            self.terms.halt(&mut Assembly::new(&mut self.matrix.given, &self.ordering, self.unit), rows);
            elements.halt();
            // It stands in for the last solve.
            self.factor_and_solve(elements, &mut { *budget });
            elements.review(&Solution { speeds: &self.matrix.solution, unit: self.unit }, 0);
        }
        let solution = Solution { speeds: &self.matrix.solution, unit: self.unit };
        self.terms.read(&solution, rows);
        if outcome != Outcome::Solved {
            let given =
                |member: &Member| nodes[member.node].mass * solution.change(member.unknown).0.rough_length();
            self.terms.temper(rows, self.members.iter().map(given).sum());
        }
        for member in &self.members {
            let node = &mut nodes[member.node];
            node.velocity.linear = member.base.linear + solution.change(member.unknown).0;
            if member.turns {
                node.velocity.angular =
                    member.base.angular + node.turn * solution.change(member.unknown + 1).0;
            }
        }
        outcome
    }
}

/// The impulses between which a constraint is free.
pub(in crate::solve) type Bounds = [Wide; 2];
