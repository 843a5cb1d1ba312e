//! Solves all the rows of a rig together and exactly, so that no mass ratio makes it sag.
//!
//! A row asks for an impulse Λ within its bounds such that
//!
//! ```text
//! J·v + compliance·Λ = target,    v = v_free + W·Jᵀ·Λ
//! ```
//!
//! or, with Λ on a bound, such that the row errs only towards that bound. W is the inverse mass.
//! Each row of J·√W is scaled by its own power of two to a length just under 1, which gives a
//! matrix with 60 good bits whatever the masses. Rows start on the bounds that they ended on, and are
//! moved by block principal pivoting (Júdice and Pires, 1994) for as long as the rig's budget lasts.

mod factor;
mod plan;
pub(super) mod primal;
mod row;

use alloc::vec::Vec;
use core::ops::Range;

use factor::{BITS, GUARD_BITS, Matrix};
use plan::NONE;
pub(super) use plan::{Link, Plan, Rig};
use primal::{Budget, Elements, Graph, Outcome, Primal, Problem};
pub(super) use row::{Row, Status};
use tautline_base::math::lean::Lean;
use tautline_base::math::raw::{mul_shift, narrow, product, scale, wide_add};

use super::node::Node;
use crate::model::body::unlocked;
use crate::model::twist::Twist;
use crate::tolerances::{CLOSING_ROUNDS, MAX_PASSES, PIVOT_PATIENCE, SPARE_WORK, WORK_PER_ROW};
use crate::{Vec3, Wide};

/// A row on its bound is freed only if it errs by more than this, in m/s or rad/s.
const SLOP: Wide = Wide::from_bits(1 << 38);

/// A row of J·√W times 2^`exponent`.
#[derive(Clone, Copy, Default)]
struct Scaled {
    /// For each node, the linear and the angular part.
    sides: [[Lean; 2]; 2],
    turns: [bool; 2],
    /// The link's ports, and the same with `NONE` where this row has no effect.
    own_ports: [u32; 2],
    ports: [u32; 2],
    exponent: i32,
    status: Status,
    /// The status that the last solution calls for.
    due: Status,
    is_weld: bool,
}

#[derive(Default)]
pub(super) struct System {
    pub plan: Plan,
    /// For each rig that touches, and one more for a solve that leaves out its elements.
    primals: Vec<Primal>,
    bare: Primal,
    graph: Graph,
    rows: Vec<Row>,
    scaled: Vec<Scaled>,
    matrix: Matrix,
    wanted: Vec<i128>,
    values: Vec<i128>,
    spare: Vec<i128>,
    /// For each node, the sum of its scaled impulses.
    sums: Vec<[[i128; 3]; 2]>,
    /// For each node, its velocity before its rig's impulses.
    unsolved: Vec<Twist>,
}

impl System {
    /// Makes room for the links' rows.
    pub fn arrange(&mut self, links: &[Link], nodes: usize) {
        self.sums.resize(nodes, Default::default());
        self.unsolved.resize(nodes, Twist::default());
        if !self.plan.update(links) {
            return;
        }
        let touching = self.plan.rigs.iter().rev().take_while(|rig| rig.is_touching).count();
        self.primals.resize_with(self.primals.len().max(touching), Primal::default);
        let count = self.plan.starts.len() - 1;
        self.matrix.resize(count, self.plan.columns.len());
        [&mut self.wanted, &mut self.values, &mut self.spare]
            .into_iter()
            .for_each(|list| list.resize(count, 0));
        // All rows but those of welds are written before they are read.
        self.rows.resize(self.rows.len().max(self.plan.row_count()), Row::default());
        self.scaled.resize(count, Scaled::default());
        for (index, block) in
            self.plan.blocks.iter().enumerate().filter(|(_, block)| (block.first_row as usize) < count)
        {
            for axis in 0..block.rows as usize {
                let row = &mut self.scaled[block.first_row as usize + axis];
                *row = Scaled {
                    ports: block.ports,
                    own_ports: block.ports,
                    is_weld: index >= self.plan.link_count(),
                    ..Scaled::default()
                };
                if row.is_weld {
                    self.rows[block.first_row as usize + axis] =
                        Row { bounds: Row::UNBOUNDED, ..Row::default() };
                    row.turns = [true; 2];
                    row.sides[0][axis / 3].0[axis % 3] = 1 << (BITS - 1);
                    row.sides[1][axis / 3].0[axis % 3] = -1 << (BITS - 1);
                }
            }
        }
    }

    #[inline]
    pub fn rows(&mut self, link: u32) -> &mut [Row] {
        let block = &self.plan.blocks[link as usize];
        &mut self.rows[block.first_row as usize..][..block.rows as usize]
    }

    /// How often a rig may be factored again in a substep, so that its work is linear in its rows.
    pub fn budget(&self, rig: &Rig) -> u32 {
        if rig.is_touching {
            return MAX_PASSES;
        }
        let (rows, entries) = (rig.rows.len() as u64, self.entry_count(rig.rows.clone()));
        let work = entries * entries / (2 * rows) + 8 * entries + 32 * rows;
        ((SPARE_WORK + WORK_PER_ROW * rows) / work).max(1) as u32
    }

    fn entry_count(&self, rows: Range<usize>) -> u64 {
        u64::from(self.plan.starts[rows.end] - self.plan.starts[rows.start])
    }

    /// Solves a rig's rows, and applies their impulses to its nodes. Tells whether the budget was enough.
    pub fn solve(&mut self, rig: &Rig, nodes: &mut [Node], budget: &mut u32) -> bool {
        if rig.is_touching {
            let (rows, budget) =
                (&mut self.rows[rig.rows.clone()], &mut Budget { spent: 0, most: *budget, has_pass: false });
            let problem = Problem { plan: &self.plan, rig, rows, nodes, elements: &mut (), budget };
            return self.bare.solve(problem, &mut self.graph) == Outcome::Solved;
        }
        for row in rig.rows.clone() {
            self.scale_row(row, nodes);
            self.assemble_row(row);
        }
        for &node in &self.plan.rig_nodes[rig.nodes.clone()] {
            self.unsolved[node] = nodes[node].velocity;
        }
        for (row, scaled) in self.rows[rig.rows.clone()].iter().zip(&mut self.scaled[rig.rows.clone()]) {
            // A weld's row is never rewritten, so its impulse may be from another past.
            scaled.status = if scaled.is_weld { Status::Free } else { Status::of(row) };
        }
        self.factor(rig.rows.clone());
        self.solve_factored(rig, nodes, budget)
    }

    /// The same for a rig that touches, together with its elements. It may go on from the factors that it has.
    pub fn solve_touching(
        &mut self,
        rig: &Rig,
        nodes: &mut [Node],
        elements: &mut impl Elements,
        budget: &mut Budget,
        is_factored: bool,
    ) -> Outcome {
        let (primal, rows) =
            (&mut self.primals[self.plan.rigs.len() - 1 - rig.index], &mut self.rows[rig.rows.clone()]);
        let problem = Problem { plan: &self.plan, rig, rows, nodes, elements, budget };
        if is_factored { primal.solve_again(problem) } else { primal.solve(problem, &mut self.graph) }
    }

    /// Solves a rig's rows as they are, from the factors that it has, for what has changed its nodes since.
    pub fn solve_again(&mut self, rig: &Rig, nodes: &mut [Node], budget: &mut u32) -> bool {
        for &at in &self.plan.rig_nodes[rig.nodes.clone()] {
            let (node, unsolved) = (&mut nodes[at], &mut self.unsolved[at]);
            node.discount_outside_change();
            unsolved.linear += node.velocity.linear - node.solved.linear;
            unsolved.angular += node.velocity.angular - node.solved.angular;
            node.velocity = *unsolved;
        }
        self.solve_factored(rig, nodes, budget)
    }

    fn solve_factored(&mut self, rig: &Rig, nodes: &mut [Node], budget: &mut u32) -> bool {
        self.find_wanted(rig.rows.clone(), nodes);
        let is_exact = self.pivot(rig.rows.clone(), budget);
        self.apply(rig, nodes);
        is_exact
    }

    fn scale_row(&mut self, index: usize, nodes: &[Node]) {
        let (row, scaled) = (&self.rows[index], &mut self.scaled[index]);
        if scaled.is_weld {
            return;
        }
        // Magnitudes are counted in bits above the point.
        let of_compliance = (65 - row.compliance.to_bits().leading_zeros() as i32) >> 1;
        let mut magnitudes = [i32::MIN; 2];
        for (side, magnitude) in magnitudes.iter_mut().enumerate() {
            let (node, jacobian) = (&nodes[row.nodes[side]], &row.jacobian[side]);
            scaled.ports[side] = NONE;
            if !node.is_movable() {
                continue;
            }
            let turns = jacobian.angular != Vec3::ZERO && node.rotor.is_some();
            let angular = if turns { node.turn.transpose_mul(jacobian.angular) } else { Vec3::ZERO };
            let parts = [Lean::from(unlocked(jacobian.linear, node.locks)), angular.into()];
            let any_bits = parts[0].any_bits() | parts[1].any_bits();
            if any_bits == 0 {
                continue;
            }
            // Both factors are shifted to the top of their words, and the product is lowered below.
            let (zeros, root) = (any_bits.leading_zeros(), node.root.to_bits());
            let root_zeros = root.leading_zeros();
            let lifted =
                |part: i64| (product(part << zeros.saturating_sub(1), root << (root_zeros - 1)) >> 64) as i64;
            scaled.sides[side] =
                [parts[0].each(lifted), if turns { parts[1].each(lifted) } else { Lean::default() }];
            (scaled.ports[side], scaled.turns[side]) = (scaled.own_ports[side], turns);
            *magnitude = 48 - (zeros.max(1) + root_zeros) as i32 + self.plan.split(row.nodes[side]) as i32;
        }
        let magnitude = of_compliance.max(magnitudes[0]).max(magnitudes[1]);
        scaled.exponent = -magnitude - 2;
        for side in (0..2).filter(|&side| scaled.ports[side] != NONE) {
            let lower = (magnitude - magnitudes[side] + 4).min(62);
            let lowered = |part: i64| (part + (1 << (lower - 1))) >> lower;
            scaled.sides[side][0] = scaled.sides[side][0].each(lowered);
            if scaled.turns[side] {
                scaled.sides[side][1] = scaled.sides[side][1].each(lowered);
            }
        }
    }

    fn assemble_row(&mut self, index: usize) {
        let (row, scaled) = (&self.rows[index], &self.scaled[index]);
        // The exponents keep a compliance, and so a coupling, below 1/16.
        let in_matrix = |value: Wide, other: &Scaled| {
            narrow(scale(value.to_bits(), scaled.exponent + other.exponent + BITS as i32 - 64))
        };
        let diagonal = scaled.dot(scaled) + in_matrix(row.compliance, scaled);
        self.matrix.diagonal[index] = diagonal + (diagonal >> GUARD_BITS) + 256;
        let range = self.plan.entries(index);
        let entries = &mut self.matrix.entries[range.clone()];
        for (entry, &column) in entries.iter_mut().zip(&self.plan.columns[range]) {
            *entry = scaled.dot(&self.scaled[column as usize]);
        }
        if let Some(entry) = entries.last_mut().filter(|_| row.coupling != Wide::ZERO) {
            *entry = entry.saturating_add(in_matrix(row.coupling, &self.scaled[index - 1]));
        }
    }

    /// By how much each row misses its target with no impulse at all.
    fn find_wanted(&mut self, rows: Range<usize>, nodes: &[Node]) {
        for index in rows {
            let row = &self.rows[index];
            let mut miss = Wide::from(row.target);
            for (jacobian, node) in row.jacobian.iter().zip(row.nodes) {
                let velocity = &nodes[node].velocity;
                if jacobian.linear != Vec3::ZERO && velocity.linear != Vec3::ZERO {
                    miss -= jacobian.linear.wide_dot(velocity.linear);
                }
                if jacobian.angular != Vec3::ZERO {
                    miss -= jacobian.angular.wide_dot(velocity.angular);
                }
            }
            self.wanted[index] = scale(miss.to_bits(), self.scaled[index].exponent);
        }
    }

    fn factor(&mut self, rows: Range<usize>) {
        self.matrix.factor(&self.plan, rows, |row| self.scaled[row].status == Status::Free);
    }

    /// Solves, and moves rows on and off their bounds until all agree. Moving them all at once is
    /// quick but can go round in a circle, so once that stops helping they move one at a time.
    fn pivot(&mut self, rows: Range<usize>, left: &mut u32) -> bool {
        let (mut fewest, mut patience) = (usize::MAX, PIVOT_PATIENCE);
        loop {
            self.solve_free_rows(rows.clone());
            if *left == 0 {
                return self.conclude(rows);
            }
            let wrong = self.judge_rows(rows.clone());
            if wrong == 0 {
                return true;
            }
            *left -= 1;
            patience = if wrong < fewest { PIVOT_PATIENCE } else { patience.saturating_sub(1) };
            fewest = fewest.min(wrong);
            let movers = self.scaled[rows.clone()].iter_mut().rev().filter(|row| row.due != row.status);
            movers.take(if patience == 0 { 1 } else { wrong }).for_each(|row| row.status = row.due);
            self.factor(rows.clone());
        }
    }

    /// Ends a solve whose budget has run out, in a few more rounds that cannot cycle. Every row that is wrongly held is
    /// freed, so that nothing passes through and no friction drives. One that is beyond its bound stays so unless it does
    /// work. That cuts motion short, and adds no energy.
    fn conclude(&mut self, rows: Range<usize>) -> bool {
        for round in 0..=CLOSING_ROUNDS {
            if self.judge_rows(rows.clone()) == 0 {
                return round == 0;
            }
            let mut has_moved = false;
            for (row, scaled) in self.rows[rows.clone()].iter().zip(&mut self.scaled[rows.clone()]) {
                let may_move = scaled.due == Status::Free || row.does_work() || round == 0;
                if scaled.due != scaled.status && round < CLOSING_ROUNDS && may_move {
                    (scaled.status, has_moved) = (scaled.due, true);
                }
            }
            if !has_moved {
                break;
            }
            self.factor(rows.clone());
            self.solve_free_rows(rows.clone());
        }
        self.rows[rows]
            .iter_mut()
            .for_each(|row| row.impulse = row.impulse.clamp(row.bounds[0], row.bounds[1]));
        false
    }

    /// Reads each row's impulse, and finds the status that it is due. Counts those that differ.
    fn judge_rows(&mut self, rows: Range<usize>) -> usize {
        let is_held = |row: usize| self.scaled[row].status != Status::Free;
        if rows.clone().any(is_held) {
            self.spare[rows.clone()].copy_from_slice(&self.wanted[rows.clone()]);
            self.matrix.subtract_product(&self.plan, rows.clone(), &self.values, &mut self.spare, is_held);
        }
        let mut wrong = 0;
        for index in rows {
            let (row, scaled, value) = (&mut self.rows[index], &mut self.scaled[index], self.values[index]);
            let miss = || {
                let own = if value == 0 { 0 } else { mul_shift(value, self.matrix.diagonal[index], BITS) };
                Wide::from_bits(scale(self.spare[index].saturating_sub(own), -scaled.exponent))
            };
            let [least, most] = row.bounds;
            let miss = if least < most && scaled.status != Status::Free { miss() } else { Wide::ZERO };
            row.impulse =
                scaled.status.bound(row).unwrap_or_else(|| Wide::from_bits(scale(value, scaled.exponent)));
            scaled.due = match scaled.status {
                Status::Free if row.impulse < least => Status::AtLeast,
                Status::Free if row.impulse > most => Status::AtMost,
                Status::AtLeast if miss > SLOP => Status::Free,
                Status::AtMost if miss < -SLOP => Status::Free,
                unchanged => unchanged,
            };
            wrong += usize::from(scaled.due != scaled.status);
        }
        wrong
    }

    fn solve_free_rows(&mut self, rows: Range<usize>) {
        let mut any_pushes = false;
        for index in rows.clone() {
            let bound = self.scaled[index].status.bound(&self.rows[index]).unwrap_or_default();
            self.spare[index] =
                if bound == Wide::ZERO { 0 } else { scale(bound.to_bits(), -self.scaled[index].exponent) };
            self.values[index] = self.wanted[index];
            any_pushes |= bound != Wide::ZERO;
        }
        if any_pushes {
            self.matrix.subtract_product(&self.plan, rows.clone(), &self.spare, &mut self.values, |_| true);
        }
        self.matrix.solve(&self.plan, rows.clone(), &mut self.values);
        if any_pushes {
            rows.for_each(|index| self.values[index] = wide_add(self.values[index], self.spare[index]));
        }
    }

    /// The impulses on a light node nearly cancel, so they are summed before they are rounded.
    fn apply(&mut self, rig: &Rig, nodes: &mut [Node]) {
        for index in rig.rows.clone() {
            let (scaled, value) = (&self.scaled[index], self.values[index]);
            if scaled.is_weld || value == 0 {
                continue;
            }
            for side in (0..2).filter(|&side| scaled.ports[side] != NONE) {
                let sums = &mut self.sums[self.rows[index].nodes[side]];
                for (sums, parts) in
                    sums.iter_mut().zip(&scaled.sides[side]).take(1 + usize::from(scaled.turns[side]))
                {
                    for (sum, part) in sums.iter_mut().zip(parts.0).filter(|&(_, part)| part != 0) {
                        *sum = wide_add(*sum, mul_shift(value, part, BITS));
                    }
                }
            }
        }
        for &index in &self.plan.rig_nodes[rig.nodes.clone()] {
            let node = &mut nodes[index];
            let (root, split) = (node.root, self.plan.split(index));
            let part =
                |sum: i128| (Wide::from_bits(if split == 0 { sum } else { sum >> split }) * root).to_fx();
            let [[x, y, z], [a, b, c]] = core::mem::take(&mut self.sums[index]);
            node.velocity.linear += Vec3::new(part(x), part(y), part(z));
            if a | b | c != 0 {
                node.velocity.angular += node.turn * Vec3::new(part(a), part(b), part(c));
            }
        }
    }
}

impl Scaled {
    /// Each of a row's twelve entries is at most 1/4, so nothing here can overflow.
    #[inline(always)]
    fn dot(&self, other: &Self) -> i64 {
        let mut sum = 0;
        for ours in 0..2 {
            let port = self.ports[ours];
            if port == NONE || !other.ports.contains(&port) {
                continue;
            }
            let theirs = usize::from(other.ports[0] != port);
            sum += self.sides[ours][0].products(other.sides[theirs][0]);
            if self.turns[ours] && other.turns[theirs] {
                sum += self.sides[ours][1].products(other.sides[theirs][1]);
            }
        }
        (sum >> BITS) as i64
    }
}
