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

use alloc::vec::Vec;
use core::ops::Range;

use factor::{BITS, GUARD_BITS, Matrix};
use plan::NONE;
pub(super) use plan::{Link, Plan, Rig};
use tautline_base::math::lean::Lean;
use tautline_base::math::raw::{mul_shift, narrow, product, scale, wide_add};

use super::node::{Node, NodeIndex};
use crate::model::body::unlocked;
use crate::model::twist::Twist;
use crate::tolerances::{
    CLOSING_ROUNDS, PIVOT_PATIENCE, SPARE_WORK, WIRE_PIVOT_ROUNDS, WIRE_PIVOT_SLOP, WORK_PER_ROW,
};
use crate::{Fx, Vec3, Wide};

/// A row on its bound is freed only if it errs by more than this, in m/s or rad/s.
const SLOP: Wide = Wide::from_bits(1 << 38);

/// A row that asks for less than this, in m/s or rad/s, only holds its nodes together.
const IDLE_SPEED: Fx = crate::fx!(0.01);

/// One scalar constraint between two nodes.
#[derive(Clone, Copy, Default)]
pub(super) struct Row {
    pub nodes: [NodeIndex; 2],
    pub jacobian: [Twist; 2],
    pub target: Fx,
    /// The speed that the row gives for each unit of impulse.
    pub compliance: Wide,
    /// The same between this row and the one before it in its link.
    pub coupling: Wide,
    /// The least and the greatest impulse.
    pub bounds: [Wide; 2],
    /// A guess going in, which says only whether to start on a bound, and the answer coming out.
    pub impulse: Wide,
}

impl Row {
    pub const UNBOUNDED: [Wide; 2] = [Wide::from_bits(-i128::MAX), Wide::MAX];
    pub const ONE_WAY: [Wide; 2] = [Wide::ZERO, Wide::MAX];

    /// By how much its nodes' velocities fall short of its target.
    pub fn miss(&self, nodes: &[Node]) -> Fx {
        let speed = |side: usize| self.jacobian[side].dot(&nodes[self.nodes[side]].velocity);
        self.target - speed(0) - speed(1)
    }

    /// The size of the joint impulse of rows at right angles, as [`Vec3::rough_length`] gives it.
    pub fn rough_impulse(rows: &[Self]) -> Wide {
        let sizes = rows.iter().map(|row| row.impulse.abs());
        (sizes.clone().sum::<Wide>() + sizes.max().unwrap_or_default()).scaled(-1)
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Status {
    #[default]
    Free,
    AtLeast,
    AtMost,
}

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
    /// By how much it errs while it is held, and whether this solution has had it free.
    miss: Wide,
    was_free: bool,
}

/// How often a solve may factor its matrix again.
pub(super) enum Budget<'a> {
    Left(&'a mut u32),
    OfWires,
}

#[derive(Default)]
pub(super) struct System {
    pub plan: Plan,
    /// A count that grows with the time that it has spent. Only the fuzzer reads it.
    pub effort: u64,
    /// Whether the rig to solve has wires, which are long runs of rows that act one way.
    has_wires: bool,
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
        let count = self.plan.starts.len() - 1;
        self.matrix.resize(count, self.plan.columns.len());
        [&mut self.wanted, &mut self.values, &mut self.spare]
            .into_iter()
            .for_each(|list| list.resize(count, 0));
        self.rows.clear();
        self.rows.resize(count, Row { bounds: Row::UNBOUNDED, ..Row::default() });
        self.scaled.resize(count, Scaled::default());
        for (index, block) in self.plan.blocks.iter().enumerate() {
            for axis in 0..block.rows as usize {
                let row = &mut self.scaled[block.first_row as usize + axis];
                *row = Scaled {
                    ports: block.ports,
                    own_ports: block.ports,
                    is_weld: index >= self.plan.link_count(),
                    ..Scaled::default()
                };
                if row.is_weld {
                    row.turns = [true; 2];
                    row.sides[0][axis / 3].0[axis % 3] = 1 << (BITS - 1);
                    row.sides[1][axis / 3].0[axis % 3] = -1 << (BITS - 1);
                }
            }
        }
    }

    pub fn row_count(&self) -> usize {
        self.rows.len()
    }

    #[inline]
    pub fn rows(&mut self, link: u32) -> &mut [Row] {
        let block = &self.plan.blocks[link as usize];
        &mut self.rows[block.first_row as usize..][..block.rows as usize]
    }

    /// How often a rig may be factored again in a substep, so that its work is linear in its rows.
    pub fn budget(&self, rig: &Rig) -> u32 {
        let (rows, entries) = (rig.rows.len() as u64, self.entry_count(rig.rows.clone()));
        let work = entries * entries / (2 * rows) + 8 * entries + 32 * rows;
        ((SPARE_WORK + WORK_PER_ROW * rows) / work).max(1) as u32
    }

    fn entry_count(&self, rows: Range<usize>) -> u64 {
        u64::from(self.plan.starts[rows.end] - self.plan.starts[rows.start])
    }

    /// Solves a rig's rows, and applies their impulses to its nodes. Tells whether the budget was enough.
    pub fn solve(&mut self, rig: &Rig, nodes: &mut [Node], budget: Budget) -> bool {
        for row in rig.rows.clone() {
            self.scale_row(row, nodes);
            self.assemble_row(row);
        }
        for &node in &self.plan.rig_nodes[rig.nodes.clone()] {
            self.unsolved[node] = nodes[node].velocity;
        }
        for (row, scaled) in self.rows[rig.rows.clone()].iter().zip(&mut self.scaled[rig.rows.clone()]) {
            scaled.status = match row.bounds {
                // A weld's row is never rewritten, so its impulse may be from another past.
                _ if scaled.is_weld => Status::Free,
                [least, _] if row.impulse <= least => Status::AtLeast,
                [_, most] if row.impulse >= most => Status::AtMost,
                _ => Status::Free,
            };
            scaled.was_free = false;
        }
        self.factor(rig.rows.clone());
        self.solve_factored(rig, nodes, budget)
    }

    /// Solves a rig's rows as they are, from the factors that it has, for what has changed its nodes since.
    pub fn solve_again(&mut self, rig: &Rig, nodes: &mut [Node], budget: Budget) -> bool {
        for &at in &self.plan.rig_nodes[rig.nodes.clone()] {
            let (node, unsolved) = (&mut nodes[at], &mut self.unsolved[at]);
            node.discount_outside_change();
            unsolved.linear += node.velocity.linear - node.solved.linear;
            unsolved.angular += node.velocity.angular - node.solved.angular;
            node.velocity = *unsolved;
        }
        self.solve_factored(rig, nodes, budget)
    }

    fn solve_factored(&mut self, rig: &Rig, nodes: &mut [Node], budget: Budget) -> bool {
        self.find_wanted(rig.rows.clone(), nodes);
        self.has_wires = matches!(budget, Budget::OfWires);
        let is_exact = match budget {
            Budget::OfWires => self.pivot(rig.rows.clone(), &mut { WIRE_PIVOT_ROUNDS }),
            Budget::Left(left) => self.pivot(rig.rows.clone(), left),
        };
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
        self.effort += self.entry_count(rows.clone()) + 8 * rows.len() as u64;
        self.matrix.factor(&self.plan, rows, |row| self.scaled[row].status == Status::Free);
    }

    /// Solves, and moves rows on and off their bounds until all agree. Moving them all at once is
    /// quick but can go round in a circle, so once that stops helping they move one at a time.
    fn pivot(&mut self, rows: Range<usize>, left: &mut u32) -> bool {
        let (mut fewest, mut patience) = (usize::MAX, PIVOT_PATIENCE);
        loop {
            self.solve_free_rows(rows.clone());
            let may_free = *left > 0;
            if !may_free && !self.has_wires {
                return self.conclude(rows);
            }
            let wrong = self.judge_rows(rows.clone(), may_free);
            if wrong == 0 {
                return may_free;
            }
            *left = left.saturating_sub(1);
            if self.has_wires && may_free && self.free_near_misses(rows.clone()) {
                self.factor(rows.clone());
                continue;
            }
            patience = if wrong < fewest { PIVOT_PATIENCE } else { patience.saturating_sub(1) };
            fewest = fewest.min(wrong);
            let movers = self.scaled[rows.clone()].iter_mut().rev().filter(|row| row.due != row.status);
            movers
                .take(if patience == 0 && may_free { 1 } else { wrong })
                .for_each(|row| row.status = row.due);
            self.factor(rows.clone());
        }
    }

    /// Ends a solve whose budget has run out, in a few more rounds that cannot cycle. Every row that is wrongly held is
    /// freed, so that nothing passes through and no friction drives. One that is beyond its bound stays so unless it does
    /// work. That cuts motion short, and adds no energy.
    fn conclude(&mut self, rows: Range<usize>) -> bool {
        for round in 0..=CLOSING_ROUNDS {
            if self.judge_rows(rows.clone(), true) == 0 {
                return round == 0;
            }
            let mut has_moved = false;
            for (row, scaled) in self.rows[rows.clone()].iter().zip(&mut self.scaled[rows.clone()]) {
                let does_work =
                    row.target.abs() > IDLE_SPEED && (row.target < Fx::ZERO) == (row.impulse < Wide::ZERO);
                let may_move = scaled.due == Status::Free || does_work || round == 0;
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

    /// Moves all the rows that are due to move, and frees those that are about to be, once each. A pull
    /// would otherwise pass along a wire by one edge in a round. Tells whether there were any.
    fn free_near_misses(&mut self, rows: Range<usize>) -> bool {
        let scaled = &mut self.scaled[rows.clone()];
        let freed = scaled.iter().filter(|row| row.status == Status::AtLeast && row.due == Status::Free);
        let Some(worst) = freed.map(|row| row.miss).max() else { return false };
        let mut has_freed = false;
        for (scaled, row) in scaled.iter_mut().zip(&self.rows[rows.clone()]) {
            if scaled.due == Status::AtLeast
                && !scaled.was_free
                && row.bounds == Row::ONE_WAY
                && scaled.miss > -worst.scaled(-1)
            {
                (scaled.due, has_freed) = (Status::Free, true);
            }
        }
        self.scaled[rows].iter_mut().filter(|_| has_freed).for_each(|row| row.status = row.due);
        has_freed
    }

    /// Reads each row's impulse, and finds the status that it is due. Counts those that differ.
    fn judge_rows(&mut self, rows: Range<usize>, may_free: bool) -> usize {
        let is_held = |row: usize| self.scaled[row].status != Status::Free;
        if may_free && rows.clone().any(is_held) {
            self.spare[rows.clone()].copy_from_slice(&self.wanted[rows.clone()]);
            self.matrix.subtract_product(&self.plan, rows.clone(), &self.values, &mut self.spare, is_held);
        }
        let (mut wrong, slop) = (0, if self.has_wires { WIRE_PIVOT_SLOP.into() } else { SLOP });
        for index in rows {
            let (row, scaled, value) = (&mut self.rows[index], &mut self.scaled[index], self.values[index]);
            let miss = || {
                let own = if value == 0 { 0 } else { mul_shift(value, self.matrix.diagonal[index], BITS) };
                Wide::from_bits(scale(self.spare[index].saturating_sub(own), -scaled.exponent))
            };
            let [least, most] = row.bounds;
            let may_free = may_free && least < most && scaled.status != Status::Free;
            scaled.miss = if may_free { miss() } else { Wide::ZERO };
            scaled.was_free |= scaled.status == Status::Free;
            row.impulse = match scaled.status {
                Status::Free => Wide::from_bits(scale(value, scaled.exponent)),
                Status::AtLeast => least,
                Status::AtMost => most,
            };
            scaled.due = match scaled.status {
                Status::Free if row.impulse < least => Status::AtLeast,
                Status::Free if row.impulse > most => Status::AtMost,
                Status::AtLeast if scaled.miss > slop => Status::Free,
                Status::AtMost if scaled.miss < -slop => Status::Free,
                unchanged => unchanged,
            };
            wrong += usize::from(scaled.due != scaled.status);
        }
        wrong
    }

    fn solve_free_rows(&mut self, rows: Range<usize>) {
        let mut any_pushes = false;
        for index in rows.clone() {
            let bound = match self.scaled[index].status {
                Status::Free => Wide::ZERO,
                Status::AtLeast => self.rows[index].bounds[0],
                Status::AtMost => self.rows[index].bounds[1],
            };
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
