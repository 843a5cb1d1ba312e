//! A sparse block Cholesky factorisation in fixed point, in the form L·D·Lᵀ, with its two substitutions.
//!
//! The matrix is in whole units of mass, with a diagonal below 2⁶⁰. Each column is scaled by a power of two that is near
//! the root of its pivot, and so no root is taken. An entry is then below 2³¹, has 32 fractional bits to spare, and the top
//! word of a sum of products is in units again. That errs by a few units, however stiff the stiffest row is. Sums wrap,
//! which is exact whenever the total fits.

use alloc::vec::Vec;
use core::ops::Range;

use tautline_base::math::lean::{Lean, top};
use tautline_base::math::raw::{high, narrow, product};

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

/// A pivot p, as −4^`shift`/p with 62 fractional bits. That is from −1/2 to −2, or zero for a freedom that is locked.
///
/// A number that the compiler knows to be positive would take it two products where one will do.
#[derive(Clone, Copy, Default)]
struct Pivot {
    inverse: i64,
    shift: u32,
}

impl Pivot {
    /// One division gives half the digits, and a Newton step the rest.
    #[inline(always)]
    fn new(pivot: i64) -> Self {
        let zeros = pivot.leading_zeros();
        let digits = (pivot as u64) << zeros;
        let rough = (u64::MAX / ((digits >> 32) + 1)) << 31;
        let inverse = rough + high(rough, ((1 << 63) - 1 - high(digits, rough)) << 1);
        Self { inverse: !(inverse >> (1 + zeros % 2)) as i64, shift: (64 - zeros) / 2 }
    }

    /// An entry of its column with what earlier columns add to it, negated and over the power of two.
    #[inline(always)]
    fn scaled(self, entry: i64, added: i128) -> i64 {
        entry.wrapping_add(top(added)).wrapping_neg() << (32 - self.shift % 32)
    }

    /// That as an entry of the factor: over the pivot, and times the power of two.
    #[inline(always)]
    fn factor(self, scaled: i64) -> i64 {
        top(product(scaled, self.inverse)) << 2
    }

    /// A sum of products with the factor's entries, over the power of two.
    #[inline(always)]
    fn of(self, sum: i128) -> i64 {
        narrow(sum >> (32 | (self.shift % 32)))
    }

    /// What a part of a forward substitution starts the backward one with.
    #[inline(always)]
    fn divided(self, forward: i64) -> i64 {
        narrow(-product(forward, self.inverse) >> 62)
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

/// A row for [`less_top`], from one that is [scaled](Pivot::scaled) and so negated.
#[inline(always)]
fn alternating([a, b, c, d]: [i64; MOST]) -> [i64; MOST] {
    [a.wrapping_neg(), b, c.wrapping_neg(), d]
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
        core::array::from_fn(|row| if row < SIZE { self.pivots[at][row].divided(forward[row]) } else { 0 })
    }

    /// Factors one column of blocks, and takes it from the later ones and from their right-hand sides.
    #[inline(always)]
    fn eliminate<const SIZE: usize>(&mut self, at: usize, pattern: Pattern) {
        let (mut pivots, mut forward) = ([Pivot::default(); MOST], [0; MOST]);
        let Equations { unknowns, blocks } = &mut self.factor;
        let Unknown { diagonal: own, least, impulse, locks, .. } = &mut unknowns[at];
        each_freedom!(row of SIZE => {
            let mut scaled = [0; MOST];
            for column in 0..row {
                let added = dot(&scaled[..column], &own[column][..column]);
                scaled[column] = pivots[column].scaled(own[row][column], added);
                own[row][column] = pivots[column].factor(scaled[column]);
            }
            let left = own[row][row].wrapping_add(top(dot(&scaled[..row], &own[row][..row])));
            if locks.get(row) != Some(&true) {
                pivots[row] = Pivot::new(left.max(*least));
            }
            forward[row] = pivots[row].of(impulse[row].wrapping_sub(dot(&own[row][..row], &forward[..row])));
            self.solution[at][row] = pivots[row].divided(forward[row]);
        });
        let (own, entries) = (*own, pattern.entries(at));
        self.pivots[at] = pivots;
        let (column, later_factors) = blocks[entries.start..].split_at_mut(entries.len());
        let later = &pattern.later[entries.clone()];
        // From the last, so that each block meets the finished factors of those after it.
        for (rank, &one) in later.iter().enumerate().rev() {
            let (factor, other, mut first) =
                (&mut column[rank], &mut unknowns[one as usize], Block::default());
            let columns = other.size;
            each_freedom!(row of columns => {
                let (mut scaled, mut parts) = ([0; MOST], factor[row]);
                for at in 0..SIZE {
                    scaled[at] = pivots[at].scaled(parts[at], dot(&scaled[..at], &own[at][..at]));
                    parts[at] = pivots[at].factor(scaled[at]);
                }
                (factor[row], first[row]) = (parts, alternating(scaled));
                other.impulse[row] = other.impulse[row].wrapping_sub(dot(&parts[..SIZE], &forward[..SIZE]));
                for (entry, earlier) in other.diagonal[row][..=row].iter_mut().zip(&*factor) {
                    *entry = less_top(*entry, &first[row][..SIZE], &earlier[..SIZE]);
                }
            });
            let mut entry = pattern.starts[one as usize] as usize;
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
