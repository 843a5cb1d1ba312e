//! A sparse LDLᵀ factorisation in fixed point.
//!
//! The matrix is symmetric, positive definite and scaled to a diagonal of at most 1, with 60
//! fractional bits. Each pivot is shifted into 1/4..1 by a power of four, and its column by the
//! root of that, so every stored value is within ±4 however small the pivot. Vectors are 128 bits
//! wide, since one system can hold both grams and thousands of tonnes.

use alloc::vec::Vec;
use core::ops::Range;

use super::plan::Plan;
use crate::math::raw::{mul_shift, narrow, product, round_narrow, scale, wide_add, wide_sub};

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
            let mut taken = 0i128;
            for at in plan.entries(row) {
                let column = plan.columns[at] as usize;
                let pivot = self.pivots[column];
                if pivot.inverse == 0 {
                    self.factors[at] = 0;
                    continue;
                }
                let earlier = plan.entries(column);
                let mut sum = i128::from(self.entries[at]) << BITS;
                for (&factor, &third) in self.factors[earlier.clone()].iter().zip(&plan.columns[earlier]) {
                    sum = wide_sub(sum, product(factor, self.spread[third as usize]));
                }
                let scaled = narrow(sum >> (BITS - pivot.shift));
                self.spread[column] = scaled;
                self.factors[at] = round_narrow(product(scaled, pivot.inverse), BITS);
                taken = wide_add(taken, product(scaled, self.factors[at]));
            }
            plan.columns[plan.entries(row)].iter().for_each(|&column| self.spread[column as usize] = 0);
            let diagonal = self.diagonal[row];
            let pivot = diagonal.saturating_sub(round_narrow(taken, BITS)).max((diagonal >> GUARD_BITS) + 1);
            let shift = pivot.leading_zeros().saturating_sub(64 - BITS) / 2;
            let inverse = ((1u128 << (2 * BITS)) / u128::from((pivot as u64) << (2 * shift))) as i64;
            self.pivots[row] = Pivot { inverse, shift };
        }
    }

    /// Replaces the right-hand side with the solution. Rows that were left out become zero.
    pub fn solve(&self, plan: &Plan, rows: Range<usize>, values: &mut [i128]) {
        for row in rows.clone() {
            let pivot = self.pivots[row];
            let mut sum = 0;
            if pivot.inverse != 0 {
                sum = values[row];
                for at in plan.entries(row).filter(|&at| self.factors[at] != 0) {
                    sum = wide_sub(sum, mul_shift(values[plan.columns[at] as usize], self.factors[at], BITS));
                }
            }
            values[row] = scale(sum, pivot.shift as i32);
        }
        rows.clone().for_each(|row| values[row] = mul_shift(values[row], self.pivots[row].inverse, BITS));
        for row in rows.rev().filter(|&row| self.pivots[row].inverse != 0) {
            let solved = scale(values[row], self.pivots[row].shift as i32);
            values[row] = solved;
            for at in plan.entries(row).filter(|&at| self.factors[at] != 0) {
                let value = &mut values[plan.columns[at] as usize];
                *value = wide_sub(*value, mul_shift(solved, self.factors[at], BITS));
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
            for at in plan.entries(row).filter(|&at| self.entries[at] != 0) {
                let column = plan.columns[at] as usize;
                for (to, from) in [(row, column), (column, row)] {
                    if is_wanted(to) && values[from] != 0 {
                        sums[to] = wide_sub(sums[to], mul_shift(values[from], self.entries[at], BITS));
                    }
                }
            }
        }
    }
}
