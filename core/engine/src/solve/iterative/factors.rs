//! The small L·D·Lᵀ factorisation of one joint's rows, in 64-bit words.
//!
//! The rows that hold come first, and only they are eliminated. What is left of the others is their Schur complement, on
//! which a bounded row takes one step of projected Gauss-Seidel. Sums wrap, which is exact whenever the total fits.

use tautline_base::math::raw::product;

use crate::model::joint::MOST_ROWS;

/// The fractional bits of the matrix, of its factors, and of the arms that make it.
pub(super) const BITS: u32 = 24;
/// A pivot is no less than 2⁻¹⁴, which only slows a row that would be.
const LEAST_PIVOT: i64 = 1 << (BITS - 14);
/// The greatest miss or impulse.
pub(super) const MOST_VALUE: i64 = 1 << 36;

#[derive(Clone, Default)]
pub(super) struct Factors {
    /// The matrix's lower triangle, and then its factors.
    pub lower: [[i64; MOST_ROWS]; MOST_ROWS],
    /// With 32 fractional bits.
    inverses: [i64; MOST_ROWS],
}

/// A sum of products with numbers of [`BITS`], to nearest.
#[inline(always)]
pub(super) fn rounded(sum: i64) -> i64 {
    sum.wrapping_add(1 << (BITS - 1)) >> BITS
}

#[inline(always)]
pub(super) fn plus(sum: i64, a: i64, b: i64) -> i64 {
    sum.wrapping_add(a.wrapping_mul(b))
}

impl Factors {
    #[inline(always)]
    fn over_pivot(&self, value: i64, row: usize) -> i64 {
        (product(value, self.inverses[row]).wrapping_add(1 << 31) >> 32) as i64
    }

    /// Eliminates the first `held` of `count` rows.
    #[inline(always)]
    pub fn eliminate(&mut self, held: usize, count: usize) {
        for pivot in 0..count {
            self.inverses[pivot] =
                ((1 << (BITS + 32)) / self.lower[pivot][pivot].max(LEAST_PIVOT) as u64) as i64;
            if pivot >= held {
                continue;
            }
            // From the last row up, so that the rows above still have their entries in this column.
            for row in (pivot + 1..count).rev() {
                let factor = self.over_pivot(self.lower[row][pivot], pivot);
                for column in pivot + 1..row + 1 {
                    self.lower[row][column] -= rounded(factor.wrapping_mul(self.lower[column][pivot]));
                }
                self.lower[row][pivot] = factor;
            }
        }
    }

    /// Turns the rows' misses into the changes of their impulses. `clamp` bounds that of a row that does not hold.
    #[inline(always)]
    pub fn solve(&self, held: usize, values: &mut [i64], clamp: impl Fn(usize, i64) -> i64) {
        let count = values.len().min(MOST_ROWS);
        for row in 0..count {
            let mut known = 0;
            for (&factor, &value) in self.lower[row].iter().zip(&values[..row]) {
                known = plus(known, factor, value);
            }
            let miss = values[row] - rounded(known);
            values[row] = if row < held { miss } else { clamp(row, self.over_pivot(miss, row)) };
        }
        for row in (0..count).rev() {
            if row < held {
                let mut known = 0;
                for (factors, &value) in self.lower[row + 1..].iter().zip(&values[row + 1..count]) {
                    known = plus(known, factors[row], value);
                }
                values[row] = self.over_pivot(values[row], row) - rounded(known);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ONE: i64 = 1 << BITS;
    const MATRIX: [[i64; 4]; 4] = [[4, 1, 2, 0], [1, 3, 0, 1], [2, 0, 5, 1], [0, 1, 1, 2]];

    fn solved(held: usize, misses: [i64; 4], clamp: impl Fn(usize, i64) -> i64) -> [i64; 4] {
        let (mut factors, mut values) = (Factors::default(), misses.map(|miss| miss * ONE));
        for (row, entries) in MATRIX.iter().enumerate() {
            (0..=row).for_each(|column| factors.lower[row][column] = entries[column] * ONE);
        }
        factors.eliminate(held, 4);
        factors.solve(held, &mut values, clamp);
        values
    }

    fn times_matrix(values: [i64; 4]) -> [i64; 4] {
        MATRIX.map(|row| row.iter().zip(values).map(|(entry, value)| entry * value).sum())
    }

    fn assert_near(found: [i64; 4], wanted: [i64; 4]) {
        assert!(
            found.iter().zip(wanted).all(|(found, wanted)| (found - wanted * ONE).abs() < 16),
            "{found:?}"
        );
    }

    #[test]
    fn rows_that_hold_and_one_free_row_are_met_exactly() {
        for held in [3, 4] {
            assert_near(solved(held, times_matrix([1, -2, 3, 4]), |_, change| change), [1, -2, 3, 4]);
        }
    }

    #[test]
    fn the_rows_that_hold_are_met_whatever_a_bounded_row_is_given() {
        let misses = times_matrix([1, -2, 3, 4]);
        let impulses = solved(3, misses, |_, change| change.min(ONE));
        let [a, b, c, _] = times_matrix(impulses);
        assert_near([a, b, c, impulses[3]], [misses[0], misses[1], misses[2], 1]);
    }
}
