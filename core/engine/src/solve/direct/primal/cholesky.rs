//! A sparse block Cholesky factorisation in fixed point, with its two substitutions.
//!
//! The matrix is in whole units of mass, with a diagonal below 2⁶⁰. So each entry of the factor is below 2³⁰, has 32
//! fractional bits to spare, and the top word of a sum of their products is in units again. That errs by a few units,
//! however stiff the stiffest row is. Sums wrap, which is exact whenever the total fits.

use alloc::vec::Vec;
use core::ops::Range;

use tautline_base::math::lean::{Lean, inverse_root, top};
use tautline_base::math::raw::{narrow, product};

/// The most freedoms of one unknown. For one that has three, the last of each row and column is not read.
pub(super) const MOST: usize = 4;
/// The fractional bits of a right-hand side, which is in units times m/s, and of the solution.
pub(super) const IMPULSE_BITS: u32 = 54;
pub(super) const SPEED_BITS: u32 = 46;

pub(super) type Block = [[i64; MOST]; MOST];

/// Repeats a block for three or four freedoms. Unlike a loop's, its index is always known to the compiler.
macro_rules! each_freedom {
    ($at:ident of $size:expr => $body:block) => {{
        let is_wide = $size > 3;
        each_freedom!($at, $body, 0 1 2);
        if is_wide {
            each_freedom!($at, $body, 3);
        }
    }};
    ($at:ident, $body:block, $($index:literal)+) => {$({
        let $at: usize = $index;
        $body
    })+};
}

/// Where the factor has blocks: for each unknown, the later ones that it is coupled to, in ascending order.
#[derive(Clone, Copy)]
pub(super) struct Pattern<'a> {
    pub starts: &'a [u32],
    pub later: &'a [u32],
}

impl Pattern<'_> {
    #[inline(always)]
    fn entries(&self, unknown: usize) -> Range<usize> {
        self.starts[unknown] as usize..self.starts[unknown + 1] as usize
    }

    /// The place of the block that couples an unknown to a later one.
    #[inline(always)]
    pub fn entry(&self, unknown: u32, later: u32) -> usize {
        let entries = self.entries(unknown as usize);
        match self.later[entries.clone()] {
            [first, ..] if first == later => entries.start,
            ref own => entries.start + own.partition_point(|&other| other < later),
        }
    }
}

/// One over the root of a pivot: `digits` over 2^(61 + `shift`).
#[derive(Clone, Copy, Default)]
struct Pivot {
    digits: i64,
    shift: u32,
}

impl Pivot {
    #[inline(always)]
    fn new(pivot: i64) -> Self {
        let zeros = pivot.leading_zeros() & !1;
        Self { digits: (inverse_root((pivot as u64) << zeros) >> 1) as i64, shift: 32 - zeros / 2 }
    }

    /// A sum of products with the factor's entries, over the root.
    #[inline(always)]
    fn of(self, sum: i128) -> i64 {
        (product(narrow(sum >> (32 | (self.shift % 32))), self.digits) >> 61) as i64
    }

    /// The same for an entry of the matrix less such a sum, which always fits.
    #[inline(always)]
    fn of_entry(self, entry: i64, taken: i128) -> i64 {
        (product((less(entry, taken) >> (32 | (self.shift % 32))) as i64, self.digits) >> 61) as i64
    }
}

/// One unknown's part of the system.
#[derive(Clone, Copy, Default)]
pub(super) struct Unknown {
    /// How many freedoms it has: three or four.
    pub size: u8,
    pub locks: [bool; 3],
    /// Whether it has been struck, or the forward substitution of a strike passes through it.
    pub is_reached: bool,
    /// No pivot is less than this, which its own mass gives.
    pub least: i64,
    /// Only the lower triangle is used.
    pub diagonal: Block,
    pub impulse: [i128; MOST],
}

impl Unknown {
    #[inline(always)]
    pub fn of_mass(mass: i64) -> Self {
        let diagonal =
            core::array::from_fn(|row| core::array::from_fn(|column| if row == column { mass } else { 0 }));
        Self { size: 3, locks: [false; 3], is_reached: false, least: mass, diagonal, impulse: [0; MOST] }
    }

    /// Adds the momentum of a mass at a velocity.
    #[inline(always)]
    pub fn strike(&mut self, mass: i64, velocity: Lean) {
        self.is_reached = true;
        for (sum, speed) in self.impulse.iter_mut().zip(velocity.held(crate::Fx::from_int(4096)).0) {
            *sum = sum.wrapping_add(product(mass, speed) << (IMPULSE_BITS - 32));
        }
    }
}

#[derive(Default)]
pub(super) struct Equations {
    pub unknowns: Vec<Unknown>,
    /// For each entry of the pattern. A row is a freedom of the later unknown.
    pub blocks: Vec<Block>,
}

#[derive(Default)]
pub(super) struct Matrix {
    /// What every solve starts from.
    pub given: Equations,
    /// That with what one solve adds, and then its factor.
    factor: Equations,
    pivots: Vec<[Pivot; MOST]>,
    pub solution: Vec<[i64; MOST]>,
    earlier: Vec<[i64; MOST]>,
}

#[inline(always)]
pub(super) fn dot(a: &[i64], b: &[i64]) -> i128 {
    a.iter().zip(b).fold(0, |sum: i128, (&a, &b)| sum.wrapping_add(product(a, b)))
}

/// An entry less the top word of a dot product, to within two units. It leaves out the carries between the products, and
/// rounds every other one up so that their errors cancel.
#[inline(always)]
fn less_top(entry: i64, signed: &[i64], other: &[i64]) -> i64 {
    signed.iter().zip(other).enumerate().fold(entry, |left, (at, (&a, &b))| match at % 2 {
        0 => left.wrapping_sub(top(product(a, b))),
        _ => left.wrapping_add(top(product(a, b))),
    })
}

/// A row of the factor for [`less_top`], with every other sign changed.
#[inline(always)]
fn alternating([a, b, c, d]: [i64; MOST]) -> [i64; MOST] {
    [a, b.wrapping_neg(), c, d.wrapping_neg()]
}

#[inline(always)]
fn less(whole: i64, sum: i128) -> i128 {
    (i128::from(whole) << 64).wrapping_sub(sum)
}

impl Matrix {
    /// Sizes the given equations and clears their blocks. Each unknown is still to be written.
    pub fn clear(&mut self, pattern: Pattern) {
        let count = pattern.starts.len() - 1;
        self.given.unknowns.resize(count, Unknown::default());
        self.given.blocks.clear();
        self.given.blocks.resize(pattern.later.len(), Block::default());
        self.pivots.resize(count, Default::default());
        self.solution.resize(count, [0; MOST]);
    }

    /// Gives the equations of the next solve, to be added to.
    pub fn start(&mut self) -> &mut Equations {
        self.factor.unknowns.clone_from(&self.given.unknowns);
        self.factor.blocks.clone_from(&self.given.blocks);
        &mut self.factor
    }

    /// Factors those, and finds their solution.
    pub fn solve(&mut self, pattern: Pattern) {
        for at in 0..self.solution.len() {
            if self.factor.unknowns[at].size == 3 {
                self.eliminate::<3>(at, pattern)
            } else {
                self.eliminate::<4>(at, pattern)
            }
        }
        self.substitute_all(pattern, true);
    }

    /// Unless it is whole, it leaves out the unknowns that no strike has reached. No others depend on those.
    fn substitute_all(&mut self, pattern: Pattern, is_whole: bool) {
        for at in (0..self.solution.len()).rev() {
            match self.factor.unknowns[at] {
                Unknown { is_reached: false, .. } if !is_whole => {}
                Unknown { size: 3, .. } => self.substitute::<3>(at, pattern),
                _ => self.substitute::<4>(at, pattern),
            }
        }
    }

    /// Comes between a solve and its strikes.
    pub fn clear_impulses(&mut self) {
        self.factor.unknowns.iter_mut().for_each(|own| (own.impulse, own.is_reached) = ([0; MOST], false));
    }

    /// Adds the momentum of a mass at a velocity to an unknown, for all later solves too.
    pub fn strike(&mut self, unknown: u32, mass: i64, velocity: Lean) {
        for equations in [&mut self.given, &mut self.factor] {
            equations.unknowns[unknown as usize].strike(mass, velocity);
        }
    }

    /// The solution, and the equations for strikes that no later solve is to have.
    pub fn struck(&mut self) -> (&[[i64; MOST]], &mut Equations) {
        (&self.solution, &mut self.factor)
    }

    /// Adds what the strikes do to the solution.
    pub fn solve_for_strikes(&mut self, pattern: Pattern) {
        self.earlier.clone_from(&self.solution);
        self.respond(pattern, true);
        for (speed, &earlier) in self.solution.as_flattened_mut().iter_mut().zip(self.earlier.as_flattened())
        {
            *speed = speed.wrapping_add(earlier);
        }
    }

    /// Makes that alone the solution, by substitution: for the whole matrix, or at least for what was struck.
    pub fn respond(&mut self, pattern: Pattern, is_whole: bool) {
        for at in 0..self.solution.len() {
            self.solution[at] = match self.factor.unknowns[at] {
                Unknown { is_reached: false, .. } => [0; MOST],
                Unknown { size: 3, .. } => self.pass_on::<3>(at, pattern),
                _ => self.pass_on::<4>(at, pattern),
            };
        }
        self.substitute_all(pattern, is_whole);
    }

    /// One step of a forward substitution.
    #[inline(always)]
    fn pass_on<const SIZE: usize>(&mut self, at: usize, pattern: Pattern) -> [i64; MOST] {
        let (own, mut forward, entries) = (&self.factor.unknowns[at], [0; MOST], pattern.entries(at));
        each_freedom!(row of SIZE => {
            let known = dot(&own.diagonal[row][..row], &forward[..row]);
            forward[row] = self.pivots[at][row].of(own.impulse[row].wrapping_sub(known));
        });
        for (factor, &other) in self.factor.blocks[entries.clone()].iter().zip(&pattern.later[entries]) {
            let other = &mut self.factor.unknowns[other as usize];
            other.is_reached = true;
            each_freedom!(row of other.size => {
                other.impulse[row] = other.impulse[row].wrapping_sub(dot(&factor[row][..SIZE], &forward[..SIZE]));
            });
        }
        forward
    }

    /// Factors one column of blocks, and takes it from the later ones and from their right-hand sides.
    #[inline(always)]
    fn eliminate<const SIZE: usize>(&mut self, at: usize, pattern: Pattern) {
        let (mut pivots, mut forward) = ([Pivot::default(); MOST], [0; MOST]);
        let Equations { unknowns, blocks } = &mut self.factor;
        let Unknown { diagonal: own, least, impulse, locks, .. } = &mut unknowns[at];
        each_freedom!(row of SIZE => {
            for column in 0..row {
                let taken = dot(&own[row][..column], &own[column][..column]);
                own[row][column] = pivots[column].of_entry(own[row][column], taken);
            }
            let left = own[row][row].wrapping_sub(top(dot(&own[row][..row], &own[row][..row])));
            if locks.get(row) != Some(&true) {
                pivots[row] = Pivot::new(left.max(*least));
            }
            forward[row] = pivots[row].of(impulse[row].wrapping_sub(dot(&own[row][..row], &forward[..row])));
        });
        let (own, entries) = (*own, pattern.entries(at));
        (self.pivots[at], self.solution[at]) = (pivots, forward);
        let (column, later_factors) = blocks[entries.start..].split_at_mut(entries.len());
        let later = &pattern.later[entries.clone()];
        for (factor, &other) in column.iter_mut().zip(later) {
            let other = &mut unknowns[other as usize];
            each_freedom!(row of other.size => {
                let mut parts = factor[row];
                for at in 0..SIZE {
                    parts[at] = pivots[at].of_entry(parts[at], dot(&parts[..at], &own[at][..at]));
                }
                factor[row] = parts;
                other.impulse[row] = other.impulse[row].wrapping_sub(dot(&parts[..SIZE], &forward[..SIZE]));
                let parts = alternating(parts);
                for (entry, earlier) in other.diagonal[row][..=row].iter_mut().zip(&*factor) {
                    *entry = less_top(*entry, &parts[..SIZE], &earlier[..SIZE]);
                }
            });
        }
        for (rank, (first, &one)) in column.iter().zip(later).enumerate().take(later.len().saturating_sub(1))
        {
            let (mut entry, columns) = (pattern.starts[one as usize] as usize, unknowns[one as usize].size);
            let first = first.map(alternating);
            for (second, &other) in column[rank + 1..].iter().zip(&later[rank + 1..]) {
                while pattern.later[entry] != other {
                    entry += 1;
                }
                let block = &mut later_factors[entry - entries.end];
                each_freedom!(row of unknowns[other as usize].size => {
                    each_freedom!(at of columns => {
                        block[row][at] = less_top(block[row][at], &first[at][..SIZE], &second[row][..SIZE]);
                    });
                });
            }
        }
    }

    #[inline(always)]
    fn substitute<const SIZE: usize>(&mut self, at: usize, pattern: Pattern) {
        let lift = SPEED_BITS + 64 - IMPULSE_BITS;
        let (mut sums, entries) =
            (self.solution[at].map(|part| i128::from(part) << lift), pattern.entries(at));
        let mut take = |parts: &[i64], speed: i64| {
            sums.iter_mut().zip(parts).for_each(|(sum, &part)| *sum = sum.wrapping_sub(product(part, speed)));
        };
        for (factor, &other) in self.factor.blocks[entries.clone()].iter().zip(&pattern.later[entries]) {
            let speeds = &self.solution[other as usize];
            each_freedom!(row of 3 + usize::from(speeds[3] != 0) => {
                take(&factor[row][..SIZE], speeds[row]);
            });
        }
        let (own, mut speeds) = (&self.factor.unknowns[at].diagonal, [0; MOST]);
        for row in (0..SIZE).rev() {
            let known = (row + 1..SIZE)
                .fold(0, |sum: i128, later| sum.wrapping_add(product(own[later][row], speeds[later])));
            speeds[row] = self.pivots[at][row].of(sums[row].wrapping_sub(known));
        }
        self.solution[at] = speeds;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A ring of four unknowns, whose first fills in a block between its two neighbours.
    const RING: Pattern = Pattern { starts: &[0, 2, 4, 5, 5], later: &[1, 3, 2, 3, 3] };
    const SIZES: [usize; 4] = [3, 4, 3, 4];
    const MASS: i64 = 1 << 20;

    /// Joins each unknown to the next by a spring along a whole direction, and pushes them so that they take these speeds.
    fn ring(stiffness: i64, speeds: [[i64; MOST]; 4]) -> Matrix {
        let mut whole = Matrix::default();
        whole.clear(RING);
        let matrix = &mut whole.given;
        matrix.unknowns.clear();
        for (size, speeds) in SIZES.into_iter().zip(speeds) {
            let mut unknown = Unknown { size: size as u8, least: MASS, ..Unknown::default() };
            for (at, &speed) in speeds.iter().enumerate().take(size) {
                (unknown.diagonal[at][at], unknown.impulse[at]) =
                    (MASS, product(MASS, speed) << IMPULSE_BITS);
            }
            matrix.unknowns.push(unknown);
        }
        for ([a, b], way) in [
            ([0, 1], [1, 2, -2, 1]),
            ([1, 2], [3, 0, 1, -1]),
            ([2, 3], [0, 1, 1, 2]),
            ([0, 3], [2, -1, 0, 1]),
        ] {
            let part = |of: usize, at: usize| {
                if at >= SIZES[of] {
                    0
                } else if of == a {
                    way[at]
                } else {
                    -way[at]
                }
            };
            let stretch: i64 =
                (0..MOST).map(|at| part(a, at) * speeds[a][at] + part(b, at) * speeds[b][at]).sum();
            for row in 0..MOST {
                for column in 0..MOST {
                    matrix.blocks[RING.entry(a as u32, b as u32)][row][column] +=
                        stiffness * part(b, row) * part(a, column);
                    [a, b].into_iter().for_each(|of| {
                        matrix.unknowns[of].diagonal[row][column] +=
                            stiffness * part(of, row) * part(of, column)
                    });
                }
                [a, b].into_iter().for_each(|of| {
                    matrix.unknowns[of].impulse[row] +=
                        product(stiffness, stretch * part(of, row)) << IMPULSE_BITS
                });
            }
        }
        whole
    }

    #[test]
    fn light_unknowns_keep_four_digits_under_springs_of_any_stiffness() {
        let speeds = [[1, -2, 3, 0], [0, 4, -1, 2], [-3, 1, 1, 0], [2, 2, -4, -1]];
        for stiffness in [0, MASS, MASS << 16, 1 << 55] {
            let mut matrix = ring(stiffness, speeds);
            matrix.start();
            matrix.solve(RING);
            for (found, wanted) in matrix.solution.as_flattened().iter().zip(speeds.as_flattened()) {
                assert!(
                    (found - (wanted << SPEED_BITS)).abs() < 1 << (SPEED_BITS - 13),
                    "{stiffness}: {found} for {wanted}"
                );
            }
        }
    }

    #[test]
    fn a_strike_from_the_factors_is_a_strike_before_them() {
        let mut matrix = ring(MASS << 8, [[1, -2, 3, 0], [0, 4, -1, 2], [-3, 1, 1, 0], [2, 2, -4, -1]]);
        matrix.given.unknowns[2].locks[1] = true;
        matrix.start();
        matrix.solve(RING);
        let before = matrix.solution.clone();
        matrix.clear_impulses();
        matrix.strike(1, MASS, crate::vec3!(5, -3, 2).into());
        matrix.solve_for_strikes(RING);
        let after = matrix.solution.clone();
        matrix.start();
        matrix.solve(RING);
        assert!(before != after && after[2][1] == 0);
        for (found, wanted) in after.as_flattened().iter().zip(matrix.solution.as_flattened()) {
            assert!((found - wanted).abs() < 1 << (SPEED_BITS - 16), "{found} for {wanted}");
        }
    }
}
