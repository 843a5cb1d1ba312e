//! A sparse LDLᵀ factorisation in fixed point.
//!
//! The matrix is symmetric, positive definite and scaled to a diagonal of at most 1, with 60
//! fractional bits. Each pivot is shifted into 1/4..1 by a power of four, and its column by the
//! root of that, so every stored value is within ±4 however small the pivot. Vectors are 128 bits
//! wide, since one system can hold both grams and thousands of tonnes.

use alloc::vec::Vec;
use core::ops::Range;

use tautline_base::math::raw::{mul_shift, mul_whole, narrow, product, round_narrow, wide_add, wide_sub};

use super::plan::Plan;

/// Fractional bits of the matrix.
pub(super) const BITS: u32 = 60;
/// A diagonal is raised by 2^-this of itself, which is far above the rounding of the elimination.
pub(super) const GUARD_BITS: u32 = 44;

#[derive(Clone, Copy, Default)]
struct Pivot {
    /// 1 / (pivot · 4^`shift`), or zero for a row that is left out.
    inverse: i64,
    shift: u32,
}

impl Pivot {
    #[inline(always)]
    fn lifted(self, value: i128) -> i128 {
        mul_whole(value, 1 << self.shift)
    }
}

#[derive(Default)]
pub(super) struct Matrix {
    pub diagonal: Vec<i64>,
    /// The entries left of the diagonal, where the plan's columns put them.
    pub entries: Vec<i64>,
    factors: Vec<i64>,
    pivots: Vec<Pivot>,
    /// The row being eliminated, spread out by column. It is all zero between rows.
    spread: Vec<i64>,
}

impl Plan {
    #[inline(always)]
    pub(super) fn entries(&self, row: usize) -> Range<usize> {
        self.starts[row] as usize..self.starts[row + 1] as usize
    }
}

impl Matrix {
    pub fn resize(&mut self, rows: usize, entries: usize) {
        self.diagonal.resize(rows, 0);
        self.entries.resize(entries, 0);
        self.factors.resize(entries, 0);
        self.pivots.resize(rows, Pivot::default());
        self.spread.resize(rows, 0);
    }

    /// Factors the rows for which `is_free` holds, and leaves the others out.
    pub fn factor(&mut self, plan: &Plan, rows: Range<usize>, is_free: impl Fn(usize) -> bool) {
        for row in rows {
            if !is_free(row) {
                self.pivots[row] = Pivot::default();
                continue;
            }
            let (mut taken, entries) = (0i128, plan.entries(row));
            let columns = &plan.columns[entries.clone()];
            let (earlier_factors, factors) = self.factors[..entries.end].split_at_mut(entries.start);
            let mut is_empty = true;
            for ((factor, &entry), &column) in factors.iter_mut().zip(&self.entries[entries]).zip(columns) {
                let pivot = self.pivots[column as usize];
                *factor = 0;
                if pivot.inverse == 0 || is_empty && entry == 0 {
                    continue;
                }
                let mut sum = i128::from(entry) << BITS;
                if !core::mem::take(&mut is_empty) {
                    let earlier = plan.entries(column as usize);
                    for (&factor, &third) in
                        earlier_factors[earlier.clone()].iter().zip(&plan.columns[earlier])
                    {
                        sum = wide_sub(sum, product(factor, self.spread[third as usize]));
                    }
                }
                let scaled = narrow(sum >> ((BITS - pivot.shift) % 64));
                self.spread[column as usize] = scaled;
                *factor = narrow(product(scaled, pivot.inverse) >> BITS);
                taken = wide_add(taken, product(scaled, *factor));
            }
            columns.iter().for_each(|&column| self.spread[column as usize] = 0);
            let diagonal = self.diagonal[row];
            let pivot = diagonal.saturating_sub(round_narrow(taken, BITS)).max((diagonal >> GUARD_BITS) + 1);
            let shift = pivot.leading_zeros().saturating_sub(64 - BITS) / 2;
            let inverse = ((1u128 << (2 * BITS)) / u128::from((pivot as u64) << (2 * shift))) as i64;
            self.pivots[row] = Pivot { inverse, shift };
        }
    }

    /// Replaces the right-hand side with the solution. Rows that were left out become zero.
    pub fn solve(&self, plan: &Plan, rows: Range<usize>, values: &mut [i128]) {
        let factors = |row: usize| {
            let entries = plan.entries(row);
            self.factors[entries.clone()]
                .iter()
                .zip(&plan.columns[entries])
                .filter(|(factor, _)| **factor != 0)
        };
        for (row, pivot) in rows.clone().zip(&self.pivots[rows.clone()]) {
            values[row] = if pivot.inverse == 0 {
                0
            } else {
                pivot.lifted(factors(row).fold(values[row], |sum, (&factor, &column)| {
                    wide_sub(sum, mul_shift(values[column as usize], factor, BITS))
                }))
            };
        }
        for (value, pivot) in values[rows.clone()].iter_mut().zip(&self.pivots[rows.clone()]) {
            *value = mul_shift(*value, pivot.inverse, BITS);
        }
        for row in rows.rev() {
            if values[row] == 0 {
                continue;
            }
            let solved = self.pivots[row].lifted(values[row]);
            values[row] = solved;
            for (&factor, &column) in factors(row) {
                let value = &mut values[column as usize];
                *value = wide_sub(*value, mul_shift(solved, factor, BITS));
            }
        }
    }

    /// Takes the off-diagonal part of the matrix times `values` from `sums`, in the rows for
    /// which `is_wanted` holds.
    pub fn subtract_product(
        &self,
        plan: &Plan,
        rows: Range<usize>,
        values: &[i128],
        sums: &mut [i128],
        is_wanted: impl Fn(usize) -> bool,
    ) {
        for row in rows {
            let (entries, wants_row) = (plan.entries(row), is_wanted(row));
            for (&entry, &column) in self.entries[entries.clone()].iter().zip(&plan.columns[entries]) {
                let column = column as usize;
                if entry != 0 && wants_row && values[column] != 0 {
                    sums[row] = wide_sub(sums[row], mul_shift(values[column], entry, BITS));
                }
                if entry != 0 && is_wanted(column) && values[row] != 0 {
                    sums[column] = wide_sub(sums[column], mul_shift(values[row], entry, BITS));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::plan::Link;
    use super::*;
    use crate::solve::node::NodeIndex;

    const ONE: i64 = 1 << BITS;
    const HUNG: [NodeIndex; 2] = [NodeIndex::new(0), NodeIndex::NONE];

    /// Links of two rows each: a ring of `count` nodes, the first of which hangs on the world.
    fn ring(count: usize) -> Plan {
        let links = (0..count).map(|node| [node, (node + 1) % count].map(NodeIndex::new)).chain([HUNG]);
        let mut plan = Plan::default();
        plan.update(&links.map(|nodes| Link { nodes, rows: 2, ..Link::default() }).collect::<Vec<_>>());
        plan
    }

    /// A diagonally dominant matrix with an entry wherever the plan allows one.
    fn filled(plan: &Plan) -> Matrix {
        let mut matrix = Matrix::default();
        matrix.resize(plan.starts.len() - 1, plan.columns.len());
        matrix.diagonal.fill(ONE / 2);
        (0..).zip(&mut matrix.entries).for_each(|(at, entry)| *entry = (at * 7 % 11 - 5) * (ONE / 256));
        matrix
    }

    /// What is left of a right-hand side once the matrix times the solution is taken from it.
    fn residuals(matrix: &Matrix, plan: &Plan, wanted: &[i128], solution: &[i128]) -> Vec<i128> {
        let own = |row: usize| wanted[row] - mul_shift(solution[row], matrix.diagonal[row], BITS);
        let mut left: Vec<_> = (0..wanted.len()).map(own).collect();
        matrix.subtract_product(plan, 0..wanted.len(), solution, &mut left, |_| true);
        left
    }

    #[test]
    fn the_free_rows_are_met_and_the_others_get_nothing() {
        let plan = ring(9);
        let (mut matrix, rows) = (filled(&plan), 0..20);
        let wanted: Vec<i128> = (0..20).map(|row| (row * 5 % 7 - 3) << 70).collect();
        for every in [usize::MAX, 3] {
            let (is_free, mut solution) = (|row: usize| !(row + 1).is_multiple_of(every), wanted.clone());
            matrix.factor(&plan, rows.clone(), is_free);
            matrix.solve(&plan, rows.clone(), &mut solution);
            for (row, left) in residuals(&matrix, &plan, &wanted, &solution).into_iter().enumerate() {
                assert!(if is_free(row) { left.abs() < 1 << 20 } else { solution[row] == 0 }, "row {row}");
            }
        }
    }

    #[test]
    fn two_rows_that_are_all_but_the_same_keep_their_digits() {
        let mut plan = Plan::default();
        plan.update(&[Link { nodes: HUNG, rows: 2, ..Link::default() }]);
        let mut matrix = filled(&plan);
        (matrix.diagonal, matrix.entries) = ([ONE / 2 + (ONE >> 36); 2].into(), [ONE / 2].into());
        let mut values = [1 << 40, -1 << 40];
        matrix.factor(&plan, 0..2, |_| true);
        matrix.solve(&plan, 0..2, &mut values);
        assert!(
            (values[0] - (1 << 76)).abs() < 1 << 56 && (values[1] + (1 << 76)).abs() < 1 << 56,
            "{values:?}"
        );
    }

    #[test]
    fn a_ring_fills_in_no_faster_than_it_grows() {
        let [small, large] = [100, 1_000].map(|count| ring(count).columns.len());
        assert!(large <= 11 * small, "{small} entries, and then {large}");
    }
}
