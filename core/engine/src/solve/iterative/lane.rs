//! Writes a contact's rows into a lane of a batch, and reads its impulses back.

use tautline_base::limits::MAX_SIZE;
use tautline_base::math::lean::{Lean, ONE, mul, plane_length};
use tautline_base::math::unsaturated::LeanVector;
use tautline_base::simd::divider::Divider;
use tautline_base::simd::lanes::{FACTOR_BITS, WIDTH, Words};

use super::kernel::{Batch, FRICTION_BITS, Lever, MOST_FRICTION, MOST_GAP, MOST_PUSH};
use super::records::{Entry, Records};
use super::unit::{Unit, factor, shifted};
use crate::model::body::unlocked;
use crate::model::contact::Impulses;
use crate::model::twist::Twist;
use crate::solve::clock::Clock;
use crate::solve::contact::{ContactConstraint, ContactIndex};
use crate::solve::node::{Node, NodeIndex, WORLD};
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
    pub nodes: [NodeIndex; 2],
    pub batch: u32,
    pub place: u8,
    /// Whether it has rows and impulses. Otherwise it waits for them, unless it is idle.
    pub is_written: bool,
    /// Whether its contact has ended or gone into a rig.
    pub is_idle: bool,
    /// Whether its rows are those of a fast body, which hold for one substep only if it is near.
    pub is_fast: bool,
    /// Whether it has a bias, which turns with its bodies.
    is_biased: bool,
    is_bouncy: bool,
    /// The locks that all of its movable bodies have. Its axes leave those out, which costs the kernel nothing.
    locks: [bool; 3],
    has_rebounds: bool,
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

/// The fractional bits of a lever times its body's [power](Entry::power).
const LEVER_BITS: i32 = 24;
/// A length is lifted by this, so that it is only ever shifted down to those.
const LIFT: i32 = 6;

/// One body as a contact's frame sees it. Sums of its products wrap, which is exact for an arm below 2¹¹.
#[derive(Clone, Copy, Default)]
struct Side {
    /// Its record's part in a turn about each axis, as factors over its power.
    turns: [Lean; 3],
    /// Lifted, and with half of the bit that it is cut to.
    lever: Lean,
    shift: i32,
}

impl Side {
    /// `sign` is −1 for the first body. `lever` is along the axes already.
    #[inline(always)]
    fn new(entry: &Entry, axes: &[Lean; 3], lever: Lean, sign: i64) -> Self {
        let (root, shift) = (entry.factors(), 32 + LIFT - LEVER_BITS - entry.power);
        let turn = |Lean([x, y, z]): Lean| {
            let part = |Lean([a, b, c]): Lean| a * x + b * y + c * z;
            let whole = match entry.is_isotropic {
                true => Lean([x, y, z]).each(|part| part * root[0].0[0]),
                false => Lean([part(root[0]), part(root[1]), part(root[2])]),
            };
            whole.each(|part| (sign * part) >> 32)
        };
        let lever = lever.each(|part| (part << LIFT) + ((1 << shift) >> 1));
        Self { turns: [turn(axes[0]), turn(axes[1]), turn(axes[2])], lever, shift }
    }

    /// The factors turn(`first`)·p − turn(`second`)·q.
    #[inline(always)]
    fn arm(&self, [first, second]: [usize; 2], p: i64, q: i64) -> Lean {
        let (p, q) = (p >> self.shift, q >> self.shift);
        let part = |at: usize| {
            let whole = self.turns[first].0[at]
                .wrapping_mul(p)
                .wrapping_sub(self.turns[second].0[at].wrapping_mul(q));
            whole >> LEVER_BITS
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
        self.arm([0, 1], self.lever.0[1] + (y << LIFT), self.lever.0[0] + (x << LIFT))
    }
}

#[inline(always)]
fn put(to: &mut [Words; 3], place: usize, vector: Lean) {
    for (words, part) in to.iter_mut().zip(vector.0) {
        words.0[place] = part as i32;
    }
}

/// Writes one body's arm and gives the mobility that it adds. An arm beyond the factors is cut short: such a contact
/// belongs in a rig, and is here only if that would be too dear.
#[inline(always)]
fn put_arm(to: &mut [Words; 3], place: usize, arm: Lean, share: u64) -> i64 {
    let arm @ Lean([x, y, z]) = if arm.is_within(MOST + 1) { arm } else { cut_short(arm) };
    put(to, place, arm);
    let square = ((x * x) as u64 + (y * y) as u64 + (z * z) as u64) >> FACTOR_BITS;
    ((square * share) >> FACTOR_BITS) as i64
}

#[cold]
fn cut_short(arm: Lean) -> Lean {
    arm.each(|part| part.clamp(-MOST, MOST))
}

/// The part of a contact's relative motion that no record holds: a kinematic body's, a belt's, and that of going round.
#[inline(always)]
fn bias(contact: &ContactConstraint, nodes: &[Node], clock: &Clock) -> Twist {
    if contact.nodes.contains(&WORLD) {
        return Twist::along(contact.texture.belt);
    }
    let mut bias = Twist::default();
    if contact.is_movable != [true; 2] {
        bias = contact.relative(nodes, |node| {
            if node.is_movable() { Twist::default() } else { node.velocity.within_limits() }
        });
    }
    bias.linear += contact.bias(nodes, clock);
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
    /// Takes a place of a batch, and writes what holds for the whole tick.
    #[inline]
    pub fn new(
        (index, contact): (ContactIndex, &mut ContactConstraint),
        (number, batch, place): (u32, &mut Batch, usize),
        nodes: &[Node],
        give: Fx,
    ) -> Self {
        let (place, iterations) = (place % WIDTH, u32::from(contact.contact.cache.iterations).max(1));
        (batch.count, contact.is_renewed) = (batch.count.max(place + 1), false);
        let own = [0, 1]
            .map(|side| nodes[contact.nodes[if contact.is_movable[side] { side } else { 1 - side }]].locks);
        let locks = if own[0] == own[1] { own[0] } else { [false; 3] };
        for side in 0..2 {
            let (share, node) = (factor(contact.shares[side]), contact.nodes[side].at());
            // A body too heavy to feel the contact is still seen to move.
            batch.records[side][place] = if nodes[node].is_movable() { node } else { WORLD.at() };
            batch.shares[side].0[place] = share.max(nodes[node].is_movable().into());
            batch.is_uneven |= nodes[node].is_movable() && share != 1 << FACTOR_BITS;
            if own[0] != own[1] {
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
        Self {
            contact: index,
            nodes: contact.nodes,
            batch: number,
            place: place as u8,
            is_bouncy: contact.restitution > Fx::ZERO,
            locks,
            ..Self::default()
        }
    }

    #[inline(always)]
    pub fn place(&self) -> usize {
        usize::from(self.place) % WIDTH
    }

    /// Whether it pushed in the last substep, or may in the next. Any other can keep its rows.
    #[inline(always)]
    pub fn is_near(&self, batch: &Batch) -> bool {
        batch.is_near.0[self.place()] != 0
    }

    /// Whether its rows have held for the last substep only, whatever its bodies do now.
    #[inline(always)]
    pub fn is_fleeting(&self, batch: &Batch) -> bool {
        !self.is_written
            || self.is_fast && self.is_biased
            || self.is_bouncy && (self.has_rebounds || batch.is_impact.0[self.place()] != 0)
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
        let (count, mut offsets) = (patch.count.min(4), [[0; 2]; 4]);
        for (offset, &given) in offsets.iter_mut().zip(&patch.offsets[..count]).filter(|_| count > 1) {
            let given = Lean::from(given).held(MAX_SIZE.times(2));
            *offset = [(axes[0].products(given) >> 32) as i64, (axes[1].products(given) >> 32) as i64];
        }

        // The mobilities along the three axes, and what each point's arms add to the normal's.
        let (mut linear, mut turning, mut twists) =
            ([i64::from(shares[0] + shares[1]); 3], [0; 4], [Lean::default(); 2]);
        for side in (0..2).filter(|&side| shares[side] != 0) {
            let (node, share) = (contact.nodes[side].at(), shares[side] as u64);
            let (entry, lever) = (&records.entries[node], Lean::from(levers[side]).held(MAX_SIZE.times(2)));
            let own = Side::new(entry, &axes, along(&axes, lever), 2 * side as i64 - 1);
            if nodes[node].locks != [false; 3] {
                for (linear, axis) in linear.iter_mut().zip(axes) {
                    let locked = Lean::from(unlocked(axis.into(), nodes[node].locks.map(|lock| !lock)));
                    *linear =
                        (*linear - mul((locked.products(locked) >> 32) as i64, shares[side].into())).max(0);
                }
            }
            linear[0] += put_arm(&mut batch.slides[0].arms[side], place, own.slide_arm([1, 2]), share);
            linear[1] += put_arm(&mut batch.slides[1].arms[side], place, own.slide_arm([2, 0]), share);
            for at in 0..count {
                let ([x, y], arms) = (offsets[at], &mut batch.points[at].lever.arms[side]);
                turning[at] += put_arm(arms, place, own.push_arm(x, y), share);
            }
            twists[side] = own.turns[2].each(|part| part << (entry.power + 32 - FACTOR_BITS as i32));
        }
        let mass = |mobility: i64| match mobility {
            ..LEAST_MOBILITY => 0,
            _ => divider.quotient(1 << (2 * FACTOR_BITS), mobility as u64).min(MOST as u64) as i32,
        };
        let kept = |impulse: Fx, mass: i32, most: i32| if mass == 0 { 0 } else { unit.word(impulse, most) };
        let bias = bias(contact, nodes, clock);
        let has_bias = bias.linear != Vec3::ZERO || bias.angular != Vec3::ZERO;
        let (slip, spin) = if !has_bias {
            Default::default()
        } else {
            let seen = |vector: Vec3| Vec3::from(along(&axes, Lean::from(vector).held(MAX_SIZE)));
            (seen(bias.linear), seen(bias.angular))
        };

        // The twist's unit of length brings its longest arm to between one and two.
        let twist_bits = (twists[0].any_bits() | twists[1].any_bits() | 1 << 16).ilog2();
        self.twist_shift = twist_bits as i32 - 32;
        let mut twist_arm = |side: usize| {
            let arm = twists[side].each(|part| (part << 12) >> (twist_bits + 12 - FACTOR_BITS));
            put_arm(&mut batch.twist.arms[side], place, arm, shares[side] as u64)
        };
        let twist_mass = mass(twist_arm(0) + twist_arm(1));
        batch.twist_mass.0[place] = twist_mass;
        batch.twist.impulse.0[place] =
            kept(shifted(impulses.twist, self.twist_shift), twist_mass, MOST_FRICTION);
        batch.twist.bias.0[place] = unit.word(shifted(spin.z, -self.twist_shift), MOST_GAP);

        let slide_mass = mass(linear[0].max(linear[1]));
        for ((lever, axis), slip) in batch.slides.iter_mut().zip(axes).zip([slip.x, slip.y]) {
            lever.impulse.0[place] = kept(
                Fx::from_bits((Lean::from(impulses.friction).products(axis) >> 32) as i64),
                slide_mass,
                MOST_FRICTION,
            );
            lever.bias.0[place] = unit.word(slip, MOST_GAP);
        }

        batch.most_friction.0[place] = unit
            .word(contact.texture.most_friction.min(MAX_SIZE.times(1 << 8)), MOST_FRICTION)
            >> FRICTION_BITS;
        let coefficient = shifted(contact.friction, self.twist_shift - FRICTION_BITS as i32);
        for (at, point) in batch.points[..count].iter_mut().enumerate() {
            let ([x, y], mass) = (offsets[at], mass(linear[2] + turning[at]));
            let arm = if count > 1 { plane_length(x, y) } else { contact.least_radius };
            point.mass.0[place] = mass;
            point.lever.bias.0[place] = match has_bias {
                true => unit.word(slip.z + spin.x * Fx::from_bits(y) - spin.y * Fx::from_bits(x), MOST_GAP),
                false => 0,
            };
            point.gap.0[place] = unit.word(patch.gaps[at].times(clock.rate), MOST_GAP);
            point.grip.0[place] = factor((arm * coefficient).min(Fx::from_int(7)));
            point.rebound.0[place] =
                if contact.is_impact { unit.word(contact.rebounds[at], MOST_GAP) } else { 0 };
            point.lever.impulse.0[place] = kept(impulses.normal[at], mass, MOST_PUSH).max(0);
        }
        for (index, axis) in axes.into_iter().enumerate() {
            let axis = if self.locks == [false; 3] { axis } else { unlocked(axis.into(), self.locks).into() };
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
        batch.is_impact.0[place] = -i32::from(contact.is_impact);
        (self.is_written, self.is_biased) = (true, slip != Vec3::ZERO && !contact.nodes.contains(&WORLD));
        self.has_rebounds = self.is_bouncy && contact.is_impact;
        slip.any_bits()
    }

    /// Gives a contact its impulses, and the pushes so far.
    #[inline(always)]
    pub fn read(&self, batch: &mut Batch, contact: &mut ContactConstraint, unit: Unit) {
        if !self.is_written {
            return;
        }
        let place = self.place();
        contact.is_impact = batch.is_impact.0[place] != 0;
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
