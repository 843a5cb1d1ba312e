//! A joint of a light mechanism, as one block of the Gauss-Seidel iteration.
//!
//! Its rows' matrix K = J·W·Jᵀ is [factored](super::factors) in each substep. The rows that hold are then met exactly,
//! and a limit or friction meets the inertia of the bodies about the pivot, not about their centres. Speeds and impulses
//! are words of the island's unit, as in the [kernel](super::kernel). A turn counts at about the least radius of gyration.

use tautline_base::simd::lanes::{FACTOR_BITS, Record};

use super::factors::{BITS, Factors, MOST_VALUE, plus, rounded};
use super::records::Records;
use super::unit::{Unit, shifted};
use crate::model::body::unlocked;
use crate::model::joint::MOST_ROWS;
use crate::solve::clock::Clock;
use crate::solve::joint::{Bearing, Demand, Joints, Line};
use crate::solve::node::{Node, NodeIndex};
use crate::solve::softness::Softness;
use crate::tolerances::{ITERATED_REACH, RECOVERY_SPEED};
use crate::{Fx, Vec3};

const ONE: i64 = 1 << BITS;

/// An axis that leaves a plane by less than this sine lies in it.
const NULL_ROW: Fx = crate::fx!(0.001);
/// The first so many rows hold the pivots together along the world's axes, and all others turn.
const SLIDING: usize = 3;

/// Each body's [root](super::records::Entry::root), by columns.
type Roots = [[[i64; 3]; 3]; 2];

#[derive(Clone, Copy, Default)]
struct Row {
    /// Its direction on the first body. The second has the opposite.
    direction: [i64; 3],
    /// The part in it of each record's spin.
    arms: [[i64; 3]; 2],
    /// While solving, and while relaxing.
    targets: [i64; 2],
    compliances: [i64; 2],
    bounds: [i64; 2],
    impulse: i64,
    /// Its place among all of its joint's rows.
    slot: usize,
}

#[derive(Clone, Default)]
pub(super) struct Block {
    pub joint: usize,
    pub nodes: [NodeIndex; 2],
    unit_mass: Fx,
    shares: [i64; 2],
    /// The axis across the plane that its bodies are locked to, if they are.
    locks: [bool; 3],
    /// A turn counts at 2 to the power of this, in metres.
    radius: i32,
    unit: Unit,
    /// What its first rows' targets allow for the pivots' arcs.
    allowance: Vec3,
    /// How many rows it has, and how many of them hold.
    count: usize,
    held: usize,
    rows: [Row; MOST_ROWS],
    factors: Factors,
}

/// Runs work with counts that the compiler knows, for balls and hinges.
macro_rules! unrolled {
    ($counts:expr, $known:pat => $work:expr) => {
        match $counts {
            (3, 3) => {
                let $known = (3, 3);
                $work
            }
            (3, 4) => {
                let $known = (3, 4);
                $work
            }
            (3, 5) => {
                let $known = (3, 5);
                $work
            }
            (5, 5) => {
                let $known = (5, 5);
                $work
            }
            (5, 6) => {
                let $known = (5, 6);
                $work
            }
            (held, count) => {
                let $known = (held, count.min(MOST_ROWS));
                $work
            }
        }
    };
}

#[inline(always)]
fn narrowed(value: Fx, bits: u32) -> i64 {
    ((value.to_bits() >> (31 - bits)) + 1) >> 1
}

#[inline(always)]
fn each_narrowed(Vec3 { x, y, z }: Vec3, bits: u32) -> [i64; 3] {
    [narrowed(x, bits), narrowed(y, bits), narrowed(z, bits)]
}

#[inline(always)]
fn dot(sum: i64, a: &[i64; 3], b: &[i64; 3]) -> i64 {
    plus(plus(plus(sum, a[0], b[0]), a[1], b[1]), a[2], b[2])
}

#[inline(always)]
fn add_multiple(sums: &mut [i64; 3], vector: &[i64; 3], factor: i64) {
    *sums = [
        plus(sums[0], vector[0], factor),
        plus(sums[1], vector[1], factor),
        plus(sums[2], vector[2], factor),
    ];
}

impl Block {
    pub fn start(&mut self, joint: usize, bearing: &Bearing, nodes: &[Node]) {
        let pair = bearing.nodes().map(|node| &nodes[node]);
        let [a, b] = pair.map(|node| node.mass.to_fx());
        (self.joint, self.nodes, self.unit_mass) = (joint, bearing.nodes(), a.min(b));
        self.locks = pair[0].locks;
        self.shares = if a < b { [ONE, narrowed(a / b, BITS)] } else { [narrowed(b / a, BITS), ONE] };
        let radii = pair
            .into_iter()
            .filter_map(|node| node.rotor.as_ref())
            .flat_map(|rotor| rotor.gyration.to_array());
        self.radius = radii.fold(Fx::from_int(16), Fx::min).to_bits().max(1).ilog2() as i32 - 31;
    }

    /// The power of two that turns a row's own speed into a linear one.
    #[inline(always)]
    fn radius_of(&self, is_sliding: bool) -> i32 {
        if is_sliding { 0 } else { self.radius }
    }

    /// Writes the substep's rows, and applies the last one's impulses.
    pub fn warm_start(
        &mut self,
        joints: &Joints,
        records: &mut Records,
        unit: Unit,
        softness: Softness,
        clock: &Clock,
    ) {
        self.unit = unit;
        self.write_rows(&joints.bearings[self.joint], records, softness, clock);
        unrolled!((self.held, self.count), (held, count) => {
            self.factor(held, count, softness);
            self.apply(count, |at| self.rows[at].impulse, &mut records.list);
        });
    }

    fn write_rows(&mut self, bearing: &Bearing, records: &Records, softness: Softness, clock: &Clock) {
        let root = |side: usize| {
            let [a, b, c] = records.entries[self.nodes[side]].root.columns;
            [each_narrowed(a, BITS), each_narrowed(b, BITS), each_narrowed(c, BITS)]
        };
        let (roots, rate) = ([root(0), root(1)], softness.recovery.times(clock.rate));
        let closing = |error: Vec3| (error * -rate).at_most(RECOVERY_SPEED);
        let mut lasts = [Fx::ZERO; MOST_ROWS];
        if let Some(loads) = &bearing.cache.loads {
            lasts
                .iter_mut()
                .zip(loads)
                .filter(|(_, load)| **load != Fx::ZERO)
                .for_each(|(last, &load)| *last = load * clock.h);
        }
        let (levers, error) = bearing.pivots();
        self.allowance = bearing.arc_allowance(clock);
        self.write_pivot_rows(&roots, levers, closing(unlocked(error, self.locks)), &lasts);
        let mut next_slot = SLIDING;
        bearing.turning_parts(
            clock,
            closing,
            #[inline(always)]
            |line: Line, demand| {
                let slot = next_slot;
                next_slot += 1;
                if !matches!(demand, Demand::Stop { gap } | Demand::WeakStop { gap, .. } if gap > ITERATED_REACH) {
                    let own = (slot, line.jacobian[0].angular, line.allowance, lasts[slot]);
                    self.add_turning_row(own, demand, &roots, rate, clock);
                }
            },
        );
    }

    /// The first rows. Along the axis e, the arm of a lever r on a root's column c is e·(c×r).
    #[inline(always)]
    fn write_pivot_rows(&mut self, roots: &Roots, levers: [Vec3; 2], closing: Vec3, lasts: &[Fx; MOST_ROWS]) {
        let levers = [each_narrowed(levers[0], FACTOR_BITS), each_narrowed(-levers[1], FACTOR_BITS)];
        let [closing, allowance] = [closing.to_array(), self.allowance.to_array()];
        for slot in 0..SLIDING {
            let (next, last) = ((slot + 1) % 3, (slot + 2) % 3);
            let arm = |side: usize| {
                let (lever, half) = (&levers[side], 1 << (FACTOR_BITS - 1));
                let part = |column: &[i64; 3]| {
                    plus(plus(half, column[next], lever[last]), -column[last], lever[next]) >> FACTOR_BITS
                };
                [part(&roots[side][0]), part(&roots[side][1]), part(&roots[side][2])]
            };
            let word = |speed: Fx| self.unit.long_word(speed, 0);
            let mut direction = [0; 3];
            direction[slot] = ONE;
            self.rows[slot] = Row {
                direction,
                arms: [arm(0), arm(1)],
                targets: [word(closing[slot] + allowance[slot]), word(allowance[slot])],
                compliances: [0; 2],
                bounds: [-MOST_VALUE, MOST_VALUE],
                impulse: word(lasts[slot]).clamp(-MOST_VALUE, MOST_VALUE),
                slot,
            };
        }
        (self.count, self.held) = (SLIDING, SLIDING);
    }

    /// Adds a row about an axis, which takes an error back at `rate`.
    fn add_turning_row(
        &mut self,
        (slot, axis, allowance, last): (usize, Vec3, Fx, Fx),
        demand: Demand,
        roots: &Roots,
        rate: Fx,
        clock: &Clock,
    ) {
        let (unit, radius) = (self.unit, self.radius);
        // A row about an axis in its plane has no arms, and would wind up any error for good.
        let is_null = self.locks != [false; 3] && (axis - unlocked(axis, self.locks)).max_norm() < NULL_ROW;
        let (axis, allowance, last, demand) = match demand {
            Demand::Hold { .. } if is_null => {
                (Vec3::ZERO, Fx::ZERO, Fx::ZERO, Demand::Hold { closing: Fx::ZERO })
            }
            _ if is_null => return,
            _ => (axis, allowance, last, demand),
        };
        let (speeds, bounds, compliance) = match demand {
            Demand::Hold { closing } => ([closing, Fx::ZERO], [-MOST_VALUE, MOST_VALUE], 0),
            Demand::Stop { gap } | Demand::WeakStop { gap, .. } => {
                let closing = -gap.max(Fx::ZERO).times(clock.rate);
                let recovery = (-gap.min(Fx::ZERO) * rate).min(RECOVERY_SPEED);
                ([closing + recovery, closing], [0, MOST_VALUE], 0)
            }
            Demand::Drive { speed, give, cap } => {
                let cap = (cap / self.unit_mass.into()).scaled(-radius).to_fx();
                let give = (give * self.unit_mass).scaled(2 * radius).to_fx().min(Fx::ONE);
                let cap = unit.long_word(cap, 0).min(MOST_VALUE - 1);
                ([speed; 2], [-cap, cap], narrowed(give, BITS))
            }
        };
        let (turn, shift) = (each_narrowed(axis, FACTOR_BITS), (FACTOR_BITS as i32 - radius) as u32);
        let arm = |side: usize, sign: i64| {
            let part = |at: usize| sign * (dot(1 << (shift - 1), &roots[side][at], &turn) >> shift);
            [part(0), part(1), part(2)]
        };
        let target = |stage: usize| unit.long_word(speeds[stage] + allowance, radius);
        self.rows[self.count] = Row {
            direction: each_narrowed(axis, BITS),
            arms: [arm(0, 1), arm(1, -1)],
            targets: [target(0), target(1)],
            compliances: [compliance; 2],
            bounds,
            impulse: unit.long_word(last, -radius).max(bounds[0]).min(bounds[1]),
            slot,
        };
        self.count += 1;
        self.held += usize::from(matches!(demand, Demand::Hold { .. }));
    }

    #[inline(always)]
    fn factor(&mut self, held: usize, count: usize, softness: Softness) {
        let ([a, b], give) = (self.shares, narrowed(softness.give, BITS));
        for at in 0..count {
            let row = &self.rows[at];
            let felt = |arm: &[i64; 3], share: i64| {
                [rounded(arm[0] * share), rounded(arm[1] * share), rounded(arm[2] * share)]
            };
            let felt = [felt(&row.arms[0], a), felt(&row.arms[1], b)];
            for (entry, other) in self.factors.lower[at].iter_mut().zip(&self.rows[..at + 1]) {
                *entry = rounded(dot(dot(0, &felt[0], &other.arms[0]), &felt[1], &other.arms[1]));
            }
            let diagonal = &mut self.factors.lower[at][at];
            *diagonal += row.compliances[1] + if at < SLIDING { a + b } else { 0 };
            if at < held {
                self.rows[at].compliances[0] = rounded(*diagonal * give);
            }
        }
        // The give is left out of the factors, which then serve relaxing too.
        self.factors.eliminate(held, count);
    }

    /// Allows for the arcs of its bodies' present spins.
    pub fn reckon_arcs(&mut self, joints: &mut Joints, nodes: &[Node], clock: &Clock) {
        let bearing = &mut joints.bearings[self.joint];
        bearing.take_spins(nodes);
        let was = core::mem::replace(&mut self.allowance, bearing.arc_allowance(clock));
        let change = (self.allowance - was).to_array();
        for (row, change) in self.rows.iter_mut().zip(change) {
            row.targets = row.targets.map(|target| target + self.unit.long_word(change, 0));
        }
    }

    /// Goes over to its island's unit, which has grown during a substep.
    pub fn follow_unit(&mut self, unit: Unit) {
        let shift = unit.above(core::mem::replace(&mut self.unit, unit).min(unit));
        for row in &mut self.rows[..self.count] {
            let bounds = row.bounds.iter_mut().filter(|bound| bound.abs() < MOST_VALUE);
            bounds.chain(&mut row.targets).chain([&mut row.impulse]).for_each(|word| *word /= 1 << shift);
        }
    }

    /// One iteration, in which its softness gives way at no more than a speed. Gives the greatest speed by which it missed.
    /// Both are words.
    pub fn solve(&mut self, records: &mut [Record], relaxes: bool, most_give: i64) -> i64 {
        unrolled!((self.held, self.count), counts => self.solve_rows(counts, records, usize::from(relaxes), most_give << BITS))
    }

    #[inline(always)]
    fn solve_rows(
        &mut self,
        (held, count): (usize, usize),
        records: &mut [Record],
        stage: usize,
        most_give: i64,
    ) -> i64 {
        let ([[x_a, y_a], [z_a, p_a], [q_a, r_a]], [[x_b, y_b], [z_b, p_b], [q_b, r_b]]) =
            (records[self.nodes[0]], records[self.nodes[1]]);
        let part = |a: i64, b: i64| a.wrapping_sub(b).wrapping_add(1 << (FACTOR_BITS - 1)) >> FACTOR_BITS;
        let parting = [part(x_a, x_b), part(y_a, y_b), part(z_a, z_b)];
        let spin_a = [p_a >> FACTOR_BITS, q_a >> FACTOR_BITS, r_a >> FACTOR_BITS];
        let spin_b = [p_b >> FACTOR_BITS, q_b >> FACTOR_BITS, r_b >> FACTOR_BITS];
        let (mut values, mut worst) = ([0; MOST_ROWS], 0);
        for (at, (value, row)) in values.iter_mut().zip(&self.rows[..count]).enumerate() {
            let mut give = row.compliances[stage].wrapping_mul(row.impulse);
            if at < held {
                give = give.max(-most_give).min(most_give);
            }
            let mut speed = dot(dot(give, &row.arms[0], &spin_a), &row.arms[1], &spin_b);
            if at < SLIDING {
                speed = plus(speed, ONE, parting[at]);
            }
            *value = row.targets[stage] - rounded(speed);
            if at < held || row.impulse != row.bounds[usize::from(*value > 0)] {
                worst = worst.max(value.abs());
            }
        }
        let clamp = |at: usize, change: i64| {
            let Row { impulse, bounds, .. } = self.rows[at];
            change.max(bounds[0] - impulse).min(bounds[1] - impulse)
        };
        self.factors.solve(held, &mut values[..count], clamp);
        for (change, row) in values.iter_mut().zip(&mut self.rows[..count]) {
            *change = (row.impulse + *change).clamp(-MOST_VALUE, MOST_VALUE) - row.impulse;
            row.impulse += *change;
        }
        self.apply(count, |at| values[at], records);
        worst
    }

    #[inline(always)]
    fn apply(&self, count: usize, impulse: impl Fn(usize) -> i64, records: &mut [Record]) {
        let [mut linear, mut first, mut second] = [[0; 3]; 3];
        for (at, row) in self.rows[..count].iter().enumerate() {
            if at < SLIDING {
                linear[at] = impulse(at) << BITS;
            }
            add_multiple(&mut first, &row.arms[0], impulse(at));
            add_multiple(&mut second, &row.arms[1], impulse(at));
        }
        let mut give = |side: usize, sign: i64, [a, b, c]: [i64; 3]| {
            let (record, share) = (&mut records[self.nodes[side]], self.shares[side]);
            let parts = [
                linear[0].wrapping_mul(sign),
                linear[1].wrapping_mul(sign),
                linear[2].wrapping_mul(sign),
                a,
                b,
                c,
            ];
            // A record has four more bits than a sum.
            for (sum, part) in record.as_flattened_mut().iter_mut().zip(parts) {
                *sum = plus(*sum, rounded(part << (FACTOR_BITS - BITS)), share);
            }
        };
        give(0, 1, first);
        give(1, -1, second);
    }

    /// Gives its joint the substep's impulses.
    pub fn finish(&self, joints: &mut Joints, clock: &Clock) {
        let (bearing, [mut force, mut torque, mut friction]) =
            (&mut joints.bearings[self.joint], [[0; 3]; 3]);
        let loads = bearing.cache.loads.insert(Default::default());
        for (at, row) in self.rows[..self.count].iter().enumerate() {
            loads[row.slot] =
                shifted(self.unit.speed(row.impulse), self.radius_of(at < SLIDING)).times(clock.rate);
            add_multiple(if at < SLIDING { &mut force } else { &mut torque }, &row.direction, row.impulse);
            if row.bounds[1] < MOST_VALUE {
                add_multiple(&mut friction, &row.direction, row.impulse);
            }
        }
        let weight = self.unit_mass.times(clock.tick_rate);
        let load = |sums: [i64; 3], is_sliding: bool| {
            let part = |at: usize| shifted(self.unit.speed(rounded(sums[at])), self.radius_of(is_sliding));
            if sums == [0; 3] { Vec3::ZERO } else { Vec3::new(part(0), part(1), part(2)) * weight }
        };
        bearing.add_loads([load(force, true), load(torque, false), load(friction, false)]);
    }
}
