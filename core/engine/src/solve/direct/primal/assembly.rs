//! The forms of spring that wires and actors are made of, each added to the matrix in one piece and measured in a solution.

use core::array::from_fn;

use tautline_base::math::lean::{Lean, lift, top};
use tautline_base::math::raw::{mul_shift, narrow, product, scale};
use tautline_base::math::unsaturated::LeanVector;

use super::cholesky::{Block, Equations, IMPULSE_BITS, MOST, Pattern, SPEED_BITS, dot};
use super::graph::FIXED;
use super::latch::Latch;
use super::ordering::Ordering;
use super::unit::Unit;
use crate::{Fx, Vec3, Wide};

/// A miss is held to this, in m/s, so that the right-hand side fits.
const MOST_MISS: Fx = Fx::from_int(4096);
const ONE: i64 = 1 << 32;

#[inline(always)]
pub(super) fn bounded(miss: Fx) -> Fx {
    miss.max(-MOST_MISS).min(MOST_MISS)
}

#[inline(always)]
pub(super) fn times(a: i64, b: i64) -> i64 {
    (product(a, b) >> 32) as i64
}

/// The same for a stiffness and a part within ±8, which spares the shift across two words.
#[inline(always)]
fn times_small(stiffness: i64, part: i64) -> i64 {
    top(product(lift(stiffness, 4), lift(part, 28)))
}

/// What a spring adds to a right-hand side, for its stiffness times one part.
#[inline(always)]
pub(super) fn pull(force: i64, miss: Fx) -> i128 {
    product(force << (IMPULSE_BITS - 50), miss.to_bits() << 18)
}

/// A speed with [`SPEED_BITS`], rounded.
#[inline(always)]
pub(super) fn coarse(speed: i64) -> Fx {
    Fx::from_bits(((speed >> (SPEED_BITS - 33)) + 1) >> 1)
}

/// Keeps two points from parting along a direction by more than the rope that runs in between them.
#[derive(Clone, Copy, Default)]
pub(in crate::solve) struct Strut {
    pub ends: [u32; 2],
    /// Whether the rope runs through either.
    pub slides: bool,
    pub direction: Vec3,
    pub stiffness: i64,
    pub latch: Latch,
}

/// What a [`Hold`] acts on besides two velocities and the first one's σ.
#[derive(Clone, Copy, Default, PartialEq)]
pub(in crate::solve) enum Third {
    #[default]
    Nothing,
    /// The σ of the second.
    Slide,
    /// The spin of the second, which is the unknown after it.
    Spin,
}

/// A point and what it touches.
#[derive(Clone, Copy, Default)]
pub(in crate::solve) struct Hold {
    pub ends: [u32; 2],
    pub slides: bool,
    pub third: Third,
}

/// One direction of a [`Hold`].
#[derive(Clone, Copy, Default)]
pub(in crate::solve) struct Spring {
    /// For the first velocity less the second, for the first σ, and for the third. They have 32 fractional bits.
    pub parts: [i64; 7],
    /// Zero while it does not act.
    pub stiffness: i64,
    /// By how much it falls short of its target with no impulse.
    pub miss: Fx,
}

/// A symmetric stiffness, with the impulses that it gives at no change of velocity.
struct Local<const N: usize> {
    matrix: [[i64; N]; N],
    impulse: [i128; N],
}

impl Local<MOST> {
    /// `along` for a direction and `across` for the two others, each with its miss.
    #[inline(always)]
    fn about(direction: Vec3, (along, miss): (i64, Fx), (across, aside): (i64, Vec3)) -> Self {
        let (unit, miss) = (Lean::from(direction).0, bounded(miss));
        let forces = unit.map(|part| times_small(along, part));
        let mut local = Self { matrix: [[0; MOST]; MOST], impulse: [0; MOST] };
        let mut excess = forces;
        (0..3).for_each(|row| local.impulse[row] = pull(forces[row], miss));
        if across != 0 {
            // The direction is a unit only to nine digits, which must not leave a stiffness below zero.
            let (kept, aside) = (across - (across >> 28), aside.each_at_most(MOST_MISS.over(4)));
            let aside = (aside - direction.lean_mul(direction.lean_dot(aside))).to_array();
            for row in 0..3 {
                excess[row] -= times_small(kept, unit[row]);
                local.impulse[row] = local.impulse[row].wrapping_add(pull(across, aside[row]));
            }
        }
        for row in 0..3 {
            for (column, &part) in unit[..=row].iter().enumerate() {
                let entry = times_small(excess[row], part) + if row == column { across } else { 0 };
                (local.matrix[row][column], local.matrix[column][row]) = (entry, entry);
            }
            (local.matrix[3][row], local.matrix[row][3]) = (-forces[row], -forces[row]);
        }
        (local.matrix[3][3], local.impulse[3]) = (along, -pull(along, miss));
        local
    }
}

pub(in crate::solve) struct Assembly<'a> {
    pub(super) equations: &'a mut Equations,
    pub(super) pattern: Pattern<'a>,
    pub unit: Unit,
    is_jammed: bool,
}

impl<'a> Assembly<'a> {
    pub(super) fn new(equations: &'a mut Equations, ordering: &'a Ordering, unit: Unit) -> Self {
        Self { equations, pattern: ordering.pattern(), unit, is_jammed: ordering.is_jammed }
    }

    /// Adds to the first `N` freedoms of an unknown, unless that is fixed.
    #[inline(always)]
    fn add_own<const N: usize>(
        &mut self,
        unknown: u32,
        entry: impl Fn(usize, usize) -> i64,
        impulse: impl Fn(usize) -> i128,
    ) {
        let Some(own) = self.equations.unknowns.get_mut(unknown as usize) else { return };
        for row in 0..N {
            own.impulse[row] = own.impulse[row].wrapping_add(impulse(row));
            for column in 0..=row {
                own.diagonal[row][column] = own.diagonal[row][column].wrapping_add(entry(row, column));
            }
        }
    }

    /// Adds between `A` freedoms of one unknown and `B` of another, unless either is fixed.
    #[inline(always)]
    fn add_between<const A: usize, const B: usize>(
        &mut self,
        [a, b]: [u32; 2],
        entry: impl Fn(usize, usize) -> i64,
    ) {
        if a.max(b) == FIXED {
            return;
        }
        let block: &mut Block = &mut self.equations.blocks[self.pattern.entry(a.min(b), a.max(b))];
        let mut add = |row: usize, column: usize, value: i64| {
            block[row][column] = block[row][column].wrapping_add(value)
        };
        if a < b {
            (0..A).for_each(|of_a| (0..B).for_each(|of_b| add(of_b, of_a, entry(of_a, of_b))));
        } else {
            (0..A).for_each(|of_a| (0..B).for_each(|of_b| add(of_a, of_b, entry(of_a, of_b))));
        }
    }

    #[inline(never)]
    pub(super) fn add_impulse(&mut self, unknown: u32, parts: [i64; MOST], impulse: Wide, sign: i64) {
        let impulse = scale(impulse.to_bits(), IMPULSE_BITS as i32 - self.unit.power);
        let part =
            |at: usize| mul_shift(impulse, parts[at], 32).clamp(-1 << 122, 1 << 122) * i128::from(sign);
        self.add_own::<MOST>(unknown, |_, _| 0, part);
    }

    /// Adds a strut with its miss, and a stiffness across it. That asks the first point to gain a velocity on the second.
    #[inline(always)]
    pub fn add_strut(&mut self, strut: &Strut, miss: Fx, across: (i64, Vec3)) {
        let along = if strut.latch.is_free() { strut.stiffness } else { 0 };
        if along | across.0 != 0 {
            let local = Local::about(strut.direction, (along, miss), across);
            if strut.slides {
                self.add_mirrored::<4>(strut.ends, &local)
            } else {
                self.add_mirrored::<3>(strut.ends, &local)
            }
        }
    }

    #[inline(always)]
    fn add_mirrored<const N: usize>(&mut self, ends: [u32; 2], Local { matrix, impulse }: &Local<MOST>) {
        self.add_own::<N>(ends[0], |row, column| matrix[row][column], |row| impulse[row]);
        self.add_own::<N>(ends[1], |row, column| matrix[row][column], |row| impulse[row].wrapping_neg());
        let ordered = [ends[0].min(ends[1]), ends[0].max(ends[1])];
        self.add_between::<N, N>(ordered, |row, column| -matrix[row][column]);
    }

    /// Gives a strut's first point a known impulse along a vector and on its σ, and its second the opposite.
    pub fn push_strut(&mut self, strut: &Strut, (vector, slide): (Vec3, Fx), impulse: Wide) {
        let [x, y, z] = Lean::from(vector).0;
        self.add_impulse(strut.ends[0], [x, y, z, slide.to_bits()], impulse, 1);
        self.add_impulse(strut.ends[1], [x, y, z, slide.to_bits()], impulse, -1);
    }

    /// Adds a contact with the same stiffness as a strut's, for a weighted sum of the velocities of four points.
    pub fn add_blend(&mut self, points: [(u32, Fx); 4], normal: Vec3, along: (i64, Fx), across: (i64, Vec3)) {
        if self.is_jammed {
            let moving =
                || points.into_iter().filter(|&(unknown, weight)| unknown != FIXED && weight != Fx::ZERO);
            let part = Fx::ONE.over(moving().count() as u32);
            let (along, across) = ((along.0, along.1 * part), (across.0, across.1 * part));
            return moving().for_each(|point| self.add_points(&[point], normal, along, across));
        }
        self.add_points(&points, normal, along, across);
    }

    fn add_points(&mut self, points: &[(u32, Fx)], normal: Vec3, along: (i64, Fx), across: (i64, Vec3)) {
        let Local { matrix, impulse } = Local::about(normal, along, across);
        for (at, &(unknown, weight)) in points.iter().enumerate().filter(|(_, point)| point.1 != Fx::ZERO) {
            let weighted: [[i64; 3]; 3] =
                from_fn(|row| from_fn(|column| times(matrix[row][column], weight.to_bits())));
            let entry =
                |other: Fx| move |row: usize, column: usize| times(weighted[row][column], other.to_bits());
            self.add_own::<3>(unknown, entry(weight), |row| mul_shift(impulse[row], weight.to_bits(), 32));
            for &(other, weight) in points[..at].iter().filter(|point| point.1 != Fx::ZERO) {
                if other == unknown {
                    self.add_own::<3>(unknown, entry(weight.times(2)), |_| 0);
                } else {
                    self.add_between::<3, 3>([unknown, other], entry(weight));
                }
            }
        }
    }

    /// Adds one spring on any unknowns, no two alike, each with what its three freedoms count for.
    pub fn add_row(&mut self, parts: &[(u32, Lean)], stiffness: i64, miss: Fx) {
        for (at, &(unknown, Lean(own))) in parts.iter().enumerate() {
            let forces = own.map(|part| times(stiffness, part));
            let impulse = |row: usize| pull(forces[row], bounded(miss));
            self.add_own::<3>(unknown, |row, column| times(forces[row], own[column]), impulse);
            for &(other, Lean(theirs)) in &parts[..at] {
                self.add_between::<3, 3>([unknown, other], |row, column| times(forces[row], theirs[column]));
            }
        }
    }

    /// The same for a contact among ropes and actors. In a jam each unknown makes up an equal part of the miss by itself,
    /// which cuts motion short and needs no block between two of them.
    pub fn add_contact_row(&mut self, parts: &[(u32, Lean)], stiffness: i64, miss: Fx) {
        match self.is_jammed {
            true => {
                parts.chunks(1).for_each(|part| self.add_row(part, stiffness, miss.over(parts.len() as u32)))
            }
            false => self.add_row(parts, stiffness, miss),
        }
    }

    #[inline(always)]
    pub fn add_hold(&mut self, hold: &Hold, springs: &[Spring]) {
        match (hold.third, hold.slides) {
            (Third::Nothing, false) => self.add_springs::<3, 3>(hold, springs),
            (Third::Nothing, true) => self.add_springs::<4, 4>(hold, springs),
            _ => self.add_springs::<4, 7>(hold, springs),
        }
    }

    /// `OWN` of the `N` parts are for the first end.
    #[inline]
    fn add_springs<const OWN: usize, const N: usize>(&mut self, hold: &Hold, springs: &[Spring]) {
        let mut local = Local { matrix: [[0_i64; N]; N], impulse: [0_i128; N] };
        // Only the parts of a spin can be large.
        let times =
            |stiffness, part| if N > MOST { times(stiffness, part) } else { times_small(stiffness, part) };
        for Spring { parts, stiffness, miss } in springs.iter().filter(|spring| spring.stiffness != 0) {
            for row in (0..N).filter(|&row| parts[row] != 0) {
                let force = times(*stiffness, parts[row]);
                local.impulse[row] = local.impulse[row].wrapping_add(pull(force, bounded(*miss)));
                for (entry, &part) in local.matrix[row].iter_mut().zip(&parts[..=row]) {
                    *entry = entry.wrapping_add(times(force, part));
                }
            }
        }
        let (Local { matrix, impulse }, [own, other]) = (&local, hold.ends);
        let entry = |a: usize, b: usize| matrix[a.max(b) % N][a.min(b) % N];
        self.add_own::<OWN>(own, entry, |row| impulse[row]);
        if other == FIXED {
            return;
        }
        self.add_own::<3>(other, entry, |row| impulse[row].wrapping_neg());
        self.add_between::<OWN, 3>([own, other], |a, b| -entry(a, b));
        match hold.third {
            Third::Spin if N == 7 => {
                self.add_own::<3>(other + 1, |a, b| entry(a + 4, b + 4), |row| impulse[(row + 4) % N]);
                self.add_between::<OWN, 3>([own, other + 1], |a, b| entry(a, b + 4));
                self.add_between::<3, 3>([other, other + 1], |a, b| -entry(a, b + 4));
            }
            Third::Slide if N == 7 => {
                let last = |a: usize, b: usize| match (a, b) {
                    (3, 3) => entry(4, 4),
                    (3, _) => -entry(4, b),
                    _ => 0,
                };
                self.add_own::<4>(other, last, |row| if row == 3 { impulse[4 % N] } else { 0 });
                self.add_between::<OWN, 4>([own, other], |a, b| if b == 3 { entry(a, 4) } else { 0 });
            }
            _ => {}
        }
    }

    /// Gives a hold's first end a known impulse on its σ.
    pub fn push_slide(&mut self, hold: &Hold, impulse: Wide) {
        self.add_impulse(hold.ends[0], [0, 0, 0, ONE], impulse, 1);
    }
}

/// The change of each unknown.
pub(in crate::solve) struct Solution<'a> {
    pub(super) speeds: &'a [[i64; MOST]],
    pub unit: Unit,
}

/// By how much a spring falls short of its target, to more digits than an [`Fx`] has.
#[derive(Clone, Copy, Default)]
pub(in crate::solve) struct Shortfall(i64);

impl Shortfall {
    #[inline(always)]
    fn new(miss: Fx, gained: i128) -> Self {
        Self(narrow((i128::from(bounded(miss).to_bits()) << SPEED_BITS).wrapping_sub(gained) >> 32))
    }

    #[inline(always)]
    pub fn speed(self) -> Fx {
        Fx::from_bits(self.0 >> (SPEED_BITS - 32))
    }

    /// The impulse of a spring that falls so short.
    #[inline(always)]
    pub fn impulse(self, stiffness: i64, unit: Unit) -> Wide {
        unit.impulse(stiffness, self.0)
    }

    pub fn plus(self, speed: Fx) -> Self {
        Self(self.0.saturating_add(speed.to_bits() << (SPEED_BITS - 32)))
    }
}

impl Solution<'_> {
    #[inline(always)]
    fn of(&self, unknown: u32) -> [i64; MOST] {
        self.speeds.get(unknown as usize).copied().unwrap_or_default()
    }

    /// Of a velocity, and of σ.
    #[inline(always)]
    pub fn change(&self, unknown: u32) -> (Vec3, Fx) {
        let [x, y, z, slide] = self.of(unknown).map(coarse);
        (Vec3::new(x, y, z), slide)
    }

    #[inline(always)]
    pub fn of_strut(&self, strut: &Strut, miss: Fx) -> Shortfall {
        let [a, b] = strut.ends.map(|end| self.of(end));
        let closing: [i64; MOST] = from_fn(|at| a[at].wrapping_sub(b[at]));
        let gained =
            dot(&Lean::from(strut.direction).0, &closing[..3]).wrapping_sub(i128::from(closing[3]) << 32);
        Shortfall::new(miss, gained)
    }

    pub fn of_blend(&self, points: [(u32, Fx); 4], normal: Vec3, miss: Fx) -> Shortfall {
        let speeds =
            points.map(|(unknown, _)| (dot(&Lean::from(normal).0, &self.of(unknown)[..3]) >> 32) as i64);
        Shortfall::new(miss, dot(&speeds, &points.map(|(_, weight)| weight.to_bits())))
    }

    #[inline]
    pub fn of_row(&self, parts: &[(u32, Lean)], miss: Fx) -> Shortfall {
        let gained = parts.iter().map(|(unknown, parts)| dot(&parts.0, &self.of(*unknown)[..3]));
        Shortfall::new(miss, gained.fold(0, i128::wrapping_add))
    }

    /// Measures any of a hold's springs.
    #[inline(always)]
    pub fn of_hold(&self, hold: &Hold) -> impl Fn(&Spring) -> Shortfall + use<> {
        let [own, other] = hold.ends.map(|end| self.of(end));
        let first: [i64; 4] = from_fn(|at| if at < 3 { own[at].wrapping_sub(other[at]) } else { own[3] });
        let third = match hold.third {
            Third::Nothing => None,
            Third::Slide => Some([other[3], 0, 0, 0]),
            Third::Spin => Some(self.of(hold.ends[1] + 1)),
        };
        move |spring| {
            let gained = third.map_or(0, |third| dot(&spring.parts[4..], &third[..3]));
            Shortfall::new(spring.miss, gained.wrapping_add(dot(&spring.parts[..4], &first)))
        }
    }
}
