//! Writes a contact's rows into a lane of a batch, and reads its impulses back.

use tautline_base::limits::MAX_SIZE;
use tautline_base::math::lean::{Lean, ONE, mul, over_root};
use tautline_base::math::raw::product;
use tautline_base::simd::divider::Divider;
use tautline_base::simd::lanes::{FACTOR_BITS, WIDTH, Words};

use super::kernel::{Batch, FRICTION_BITS, Lever, MOST_FRICTION, MOST_GAP, MOST_PUSH};
use super::records::Records;
use super::unit::{Unit, factor, shifted};
use crate::model::body::unlocked;
use crate::model::contact::Impulses;
use crate::model::twist::Twist;
use crate::solve::clock::Clock;
use crate::solve::contact::{ContactConstraint, ContactIndex};
use crate::solve::node::{Node, WORLD};
use crate::tolerances::{IMPACT_MISFIT, SWEEP_MISFIT};
use crate::{Fx, Vec3};

/// The greatest factor.
const MOST: i64 = i32::MAX as i64;
/// A row that is less mobile than this, as a factor, is one in which neither body gives.
const LEAST_MOBILITY: i64 = 1 << 8;

/// A contact's place among its island's batches.
#[derive(Clone, Copy, Default)]
pub(super) struct Lane {
    pub contact: ContactIndex,
    pub nodes: [u32; 2],
    pub batch: u32,
    pub place: u8,
    /// Whether its rows hold for one substep only: an impact's impulses must go, and a bias turns with its bodies.
    pub is_fleeting: bool,
    /// Whether they are those of a fast body, which hold for one substep only if it is near.
    pub is_fast: bool,
    /// A twist is in units of a length that is 2 to the minus this, in metres.
    twist_shift: i32,
}

/// Two unit vectors that make a right-handed frame with a third, without a square root (Duff and others, 2017).
#[inline(always)]
fn frame(divider: impl Divider, normal: Lean) -> [Lean; 3] {
    let [x, y, z] = normal.0;
    let sign = if z < 0 { -1 } else { 1 };
    let inverse = divider.quotient(u64::MAX, (ONE + z.abs()) as u64) as i64;
    let (xx, xy, yy) = (mul(mul(x, x), inverse), mul(mul(x, y), inverse), mul(mul(y, y), inverse));
    [Lean([ONE - xx, -xy, -sign * x]), Lean([-sign * xy, sign * (ONE - yy), -y]), normal]
}

#[inline(always)]
fn along(axes: &[Lean; 3], vector: Lean) -> Lean {
    let part = |at: usize| (axes[at].products(vector) >> 32) as i64;
    Lean([part(0), part(1), part(2)])
}

/// One body as a contact's frame sees it. Its levers are within 2¹⁵ and its turns within 2¹⁴, so their products fit.
#[derive(Clone, Copy, Default)]
struct Side {
    /// Its record's part in a turn about each axis.
    turns: [Lean; 3],
    lever: Lean,
}

impl Side {
    /// The factors turn(`first`)·p − turn(`second`)·q.
    #[inline(always)]
    fn arm(&self, [first, second]: [usize; 2], p: i64, q: i64) -> Lean {
        let part = |at: usize| {
            let whole = product(self.turns[first].0[at], p) - product(self.turns[second].0[at], q);
            (whole >> (64 - FACTOR_BITS)) as i64
        };
        Lean([part(0), part(1), part(2)])
    }

    /// For a slide along the axis that is neither of two.
    #[inline(always)]
    fn slide_arm(&self, axes: [usize; 2]) -> Lean {
        self.arm(axes, self.lever.0[axes[1]], self.lever.0[axes[0]])
    }

    /// For a push at an offset along the two tangents.
    #[inline(always)]
    fn push_arm(&self, x: i64, y: i64) -> Lean {
        self.arm([0, 1], self.lever.0[1] + y, self.lever.0[0] + x)
    }
}

#[inline(always)]
fn put(to: &mut [Words; 3], place: usize, vector: Lean) {
    for (words, part) in to.iter_mut().zip(vector.0) {
        words.0[place] = part as i32;
    }
}

/// Writes a lever's arms and gives the mobility that they add. Arms beyond the factors are cut short: such a contact
/// belongs in a rig, and is here only if that would be too dear.
#[inline(always)]
fn put_arms(lever: &mut Lever, place: usize, arms: [Lean; 2], shares: [i32; 2]) -> i64 {
    let mut mobility = 0;
    for side in 0..2 {
        if shares[side] == 0 {
            continue;
        }
        let arm @ Lean([x, y, z]) = arms[side].held(Fx::from_bits(MOST));
        put(&mut lever.arms[side], place, arm);
        let square = ((x * x) as u64 + (y * y) as u64 + (z * z) as u64) >> FACTOR_BITS;
        mobility += ((square * shares[side] as u64) >> FACTOR_BITS) as i64;
    }
    mobility
}

/// The length of a vector in a plane, to about four digits.
#[inline(always)]
fn radius(x: i64, y: i64) -> Fx {
    let spare = (x.unsigned_abs() | y.unsigned_abs()).checked_ilog2().unwrap_or(0).saturating_sub(14);
    let square = ((x >> spare).pow(2) + (y >> spare).pow(2)) as u64;
    Fx::from_bits((over_root(square, square.max(1), 0) << spare) as i64)
}

/// The part of a contact's relative motion that no record holds: a kinematic body's, and that of going round.
#[inline(always)]
fn bias(contact: &ContactConstraint, nodes: &[Node], clock: &Clock) -> Twist {
    if contact.nodes.contains(&WORLD) {
        return Twist::default();
    }
    let mut bias = Twist::default();
    if contact.is_movable != [true; 2] {
        bias = contact.relative(nodes, |node| {
            if node.is_movable() { Twist::default() } else { node.velocity.within_limits() }
        });
    }
    bias.linear += contact.arc(nodes, clock);
    bias
}

/// What a lane's rows are written from, besides its contact.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub nodes: &'a [Node],
    pub records: &'a Records,
    pub unit: Unit,
    pub clock: &'a Clock,
}

impl Lane {
    /// Takes the next place of a batch, and writes what holds for the whole tick.
    #[inline]
    pub fn new(
        (index, contact): (ContactIndex, &ContactConstraint),
        (number, batch): (u32, &mut Batch),
        nodes: &[Node],
        give: Fx,
    ) -> Self {
        let (place, iterations) = (batch.count % WIDTH, u32::from(contact.contact.cache.iterations).max(1));
        batch.count += 1;
        for side in 0..2 {
            let (share, node) = (factor(contact.shares[side]), contact.nodes[side] as usize);
            // A body too heavy to feel the contact is still seen to move.
            batch.records[side][place] = if nodes[node].is_movable() { node } else { WORLD as usize };
            batch.shares[side].0[place] = share.max(nodes[node].is_movable().into());
            batch.is_uneven |= nodes[node].is_movable() && share != 1 << FACTOR_BITS;
            if nodes[node].locks != [false; 3] {
                put(&mut batch.locks[side], place, Lean(nodes[node].locks.map(|lock| -i64::from(lock))));
                batch.is_uneven = true;
            }
        }
        batch.friction.0[place] = factor(shifted(contact.friction, -(FRICTION_BITS as i32)));
        // More iterations can bear a stiffer spring.
        batch.give.0[place] = if iterations == 1 { factor(give) } else { factor(give) / iterations as i32 };
        batch.iterations.0[place] = iterations as i32;
        batch.last_point = batch.last_point.max(contact.patch.count - 1);
        batch.most_iterations = batch.most_iterations.max(iterations);
        Self { contact: index, nodes: contact.nodes, batch: number, place: place as u8, ..Self::default() }
    }

    #[inline(always)]
    fn place(&self) -> usize {
        usize::from(self.place) % WIDTH
    }

    /// Whether it pushed in the last substep, or may in the next. Any other can keep its rows.
    #[inline(always)]
    pub fn is_near(&self, batch: &Batch) -> bool {
        batch.is_near.0[self.place()] != 0
    }

    /// Writes the rows of a normal and two levers, with their impulses, and gives the bits of their biases.
    #[inline(always)]
    pub fn write(
        &mut self,
        divider: impl Divider,
        batch: &mut Batch,
        (contact, (normal, levers)): (&ContactConstraint, (Vec3, [Vec3; 2])),
        context: &Context,
    ) -> u64 {
        let (Context { nodes, records, unit, clock }, place, patch) =
            (*context, self.place(), &contact.patch);
        let (axes, impulses) = (frame(divider, normal.into()), &contact.contact.cache.impulses);
        let shares = [batch.shares[0].0[place], batch.shares[1].0[place]];
        let mut sides = [Side::default(); 2];
        let mut linear = [i64::from(shares[0] + shares[1]); 3];
        for side in (0..2).filter(|&side| shares[side] != 0) {
            let node = contact.nodes[side] as usize;
            let [a, b, c] = records.entries[node].root.columns;
            let root = [a.into(), b.into(), c.into()];
            let lever = Lean::from(levers[side]).held(MAX_SIZE.times(2));
            let is_isotropic = records.entries[node].is_isotropic;
            let turn = |at: usize| {
                let own = if is_isotropic {
                    axes[at].each(|part| mul(part, a.x.to_bits()))
                } else {
                    along(&root, axes[at])
                };
                own.each(|part| if side == 0 { -part } else { part })
            };
            sides[side] = Side { turns: [turn(0), turn(1), turn(2)], lever: along(&axes, lever) };
            if nodes[node].locks != [false; 3] {
                for (linear, axis) in linear.iter_mut().zip(axes) {
                    let lost = Fx::ONE - unlocked(axis.into(), nodes[node].locks).length_squared().to_fx();
                    *linear = (*linear - mul(lost.to_bits(), shares[side].into())).max(0);
                }
            }
        }
        let mass = |mobility: i64| match mobility {
            ..LEAST_MOBILITY => 0,
            _ => divider.quotient(1 << (2 * FACTOR_BITS), mobility as u64).min(MOST as u64) as i32,
        };
        let kept = |impulse: Fx, mass: i32, most: i32| if mass == 0 { 0 } else { unit.word(impulse, most) };
        let bias = bias(contact, nodes, clock);
        let (slip, spin) = if bias.linear == Vec3::ZERO && bias.angular == Vec3::ZERO {
            Default::default()
        } else {
            let seen = |vector: Vec3| Vec3::from(along(&axes, Lean::from(vector).held(MAX_SIZE)));
            (seen(bias.linear), seen(bias.angular))
        };

        // The twist's unit of length brings its longest arm to between one and two.
        let twist_bits = (sides[0].turns[2].any_bits() | sides[1].turns[2].any_bits() | 1 << 16).ilog2();
        self.twist_shift = twist_bits as i32 - 32;
        let twist_arm =
            |side: usize| sides[side].turns[2].each(|part| (part << 12) >> (twist_bits + 12 - FACTOR_BITS));
        let twist_mass = mass(put_arms(&mut batch.twist, place, [twist_arm(0), twist_arm(1)], shares));
        batch.twist_mass.0[place] = twist_mass;
        batch.twist.impulse.0[place] =
            kept(shifted(impulses.twist, self.twist_shift), twist_mass, MOST_FRICTION);
        batch.twist.bias.0[place] = unit.word(shifted(spin.z, -self.twist_shift), MOST_GAP);

        let [first, second] = &mut batch.slides;
        let first_mobility = linear[0]
            + put_arms(first, place, [sides[0].slide_arm([1, 2]), sides[1].slide_arm([1, 2])], shares);
        let second_mobility = linear[1]
            + put_arms(second, place, [sides[0].slide_arm([2, 0]), sides[1].slide_arm([2, 0])], shares);
        let slide_mass = mass(first_mobility.max(second_mobility));
        for ((lever, axis), slip) in batch.slides.iter_mut().zip(axes).zip([slip.x, slip.y]) {
            lever.impulse.0[place] = kept(
                Fx::from_bits((Lean::from(impulses.friction).products(axis) >> 32) as i64),
                slide_mass,
                MOST_FRICTION,
            );
            lever.bias.0[place] = unit.word(slip, MOST_GAP);
        }

        let coefficient = shifted(contact.friction, self.twist_shift - FRICTION_BITS as i32);
        for (at, point) in batch.points.iter_mut().enumerate().take(patch.count) {
            let (mut x, mut y, mut arm, mut opening) = (0, 0, contact.least_radius, slip.z);
            if patch.count > 1 {
                let offset = Lean::from(patch.offsets[at]).held(MAX_SIZE.times(2));
                (x, y) = ((axes[0].products(offset) >> 32) as i64, (axes[1].products(offset) >> 32) as i64);
                arm = radius(x, y);
                if spin != Vec3::ZERO {
                    opening += spin.x * Fx::from_bits(y) - spin.y * Fx::from_bits(x);
                }
            }
            let mass = mass(
                linear[2]
                    + put_arms(
                        &mut point.lever,
                        place,
                        [sides[0].push_arm(x, y), sides[1].push_arm(x, y)],
                        shares,
                    ),
            );
            (point.mass.0[place], point.lever.bias.0[place]) = (mass, unit.word(opening, MOST_GAP));
            point.gap.0[place] = unit.word(patch.gaps[at].times(clock.rate), MOST_GAP);
            point.grip.0[place] = factor((arm * coefficient).min(Fx::from_int(7)));
            point.rebound.0[place] = unit.word(contact.rebounds[at], MOST_GAP);
            point.lever.impulse.0[place] = kept(impulses.normal[at], mass, MOST_PUSH).max(0);
        }
        for (index, axis) in axes.into_iter().enumerate() {
            put(&mut batch.axes[index], place, axis.coarser(32 - FACTOR_BITS));
        }
        // A lone point is solved at once, but for what friction does to it in an impact.
        let misfit = match (patch.count, contact.is_impact) {
            (1, false) => Fx::MAX,
            (1, true) => IMPACT_MISFIT,
            _ => SWEEP_MISFIT,
        };
        batch.misfit.0[place] = unit.word(misfit, MOST_FRICTION);
        (batch.slide_mass.0[place], batch.mobility.0[place]) = (slide_mass, linear[2] as i32);
        (batch.is_impact.0[place], self.is_fleeting) =
            (-i32::from(contact.is_impact), contact.is_impact || slip != Vec3::ZERO);
        Lean::from(slip).any_bits()
    }

    /// Gives a contact its impulses, and the pushes so far.
    #[inline(always)]
    pub fn read(&self, batch: &mut Batch, contact: &mut ContactConstraint, unit: Unit) {
        let place = self.place();
        let word = |lever: &Lever| i64::from(lever.impulse.0[place]);
        let friction = |at: usize| {
            let part = |index: usize| word(&batch.slides[index]) * i64::from(batch.axes[index][at].0[place]);
            Fx::from_bits(unit.speed((part(0) + part(1)) >> (FACTOR_BITS - 8)).to_bits() >> 8)
        };
        let [a, b, c, d] = &batch.points;
        contact.contact.cache.impulses = Impulses {
            normal: [
                unit.speed(word(&a.lever)),
                unit.speed(word(&b.lever)),
                unit.speed(word(&c.lever)),
                unit.speed(word(&d.lever)),
            ],
            friction: Vec3::new(friction(0), friction(1), friction(2)),
            twist: shifted(unit.speed(word(&batch.twist)), -self.twist_shift),
        };
        contact.push_sum += unit.speed(core::mem::take(&mut batch.push_sums[place]));
    }
}
