//! Puts a contact into a place of a batch, and takes its result out again.

use tautline_base::math::lean::{Lean, ONE, mul, top};
use tautline_base::math::raw::product;
use tautline_base::simd::divider::Divider;
use tautline_base::simd::lanes::{FACTOR_BITS, WIDTH, Words};

use super::batch::{Batch, Lever, MOST_FRICTION, MOST_GAP, MOST_PUSH, Point, SPEED_BITS, factor, speed};
use super::block::{Block, ROOT_BITS};
use crate::collide::found::Found;
use crate::solve::clock::Clock;
use crate::solve::footing::{Footing, Outcome, friction_between};
use crate::tolerances::{CONTACT_SOFTNESS, LEAST_PATCH};
use crate::{Body, Fx, Vec3, Wide, fx};

/// A heavier body would feel too few digits of an impulse.
const LEAST_SHARE: Fx = fx!(0.0002);
/// Of the coefficient of friction, and of a point's grip, with as many fractional bits as an [`Fx`].
const MOST_COEFFICIENT: i64 = 2 * ONE;
const MOST_GRIP: i64 = 3 * ONE;

/// No point of a patch is further from its middle, nor that from a centre, along any axis.
const MOST_LEVER: Fx = fx!(4096);

/// A contact of a pile.
#[derive(Clone, Copy, Default)]
pub(super) struct Berth {
    /// Its place among the contacts that were found.
    pub found: u32,
    pub blocks: [u32; 2],
    /// Its batch, and its place there.
    pub batch: u32,
    pub place: u8,
    /// The lighter body's, and that over each body's.
    pub unit_mass: Fx,
    pub shares: [Fx; 2],
    pub rounds: u32,
    pub is_bouncy: bool,
    /// The middle, from the manifold's origin and from the first body's centre of mass.
    middle: Vec3,
    lever: Vec3,
    /// A twist is in units of a length that is 2 to the minus this, in metres.
    twist_shift: i32,
}

/// Two unit vectors that make a right-handed frame with a third, without a square root.
#[inline(always)]
fn frame(divider: impl Divider, normal: Lean) -> [Lean; 3] {
    let [x, y, z] = normal.0;
    let sign = if z < 0 { -1 } else { 1 };
    let inverse = divider.quotient(u64::MAX, (ONE + z.abs()) as u64) as i64;
    let (xx, xy, yy) = (mul(mul(x, x), inverse), mul(mul(x, y), inverse), mul(mul(y, y), inverse));
    [Lean([ONE - xx, -xy, -sign * x]), Lean([-sign * xy, sign * (ONE - yy), -y]), normal]
}

/// Fractional bits: of an axis, of an offset along one, and of a body's part in a turn about one. The top word of a
/// product of the last two has one bit more than a factor.
const AXIS_BITS: u32 = 62;
const OFFSET_BITS: u32 = 48;
const TURN_BITS: u32 = ROOT_BITS + AXIS_BITS - 64;
const _: () = assert!(TURN_BITS + OFFSET_BITS - 64 == FACTOR_BITS + 1);

/// The factors a·p − b·q, of two turns and two offsets.
#[inline(always)]
fn difference(a: Lean, p: i64, b: Lean, q: i64) -> Lean {
    let part = |at: usize| (top(product(a.0[at], p) - product(b.0[at], q)) + 1) >> 1;
    Lean([part(0), part(1), part(2)])
}

/// A body's arm for a slide along the axis that is neither of two.
#[inline(always)]
fn slide_arm(turns: [Lean; 3], lever: Lean, [first, second]: [usize; 2]) -> Lean {
    difference(turns[first], lever.0[second], turns[second], lever.0[first])
}

/// The top words of three dot products.
#[inline(always)]
fn along(axes: &[Lean; 3], vector: Lean) -> Lean {
    Lean([top(axes[0].products(vector)), top(axes[1].products(vector)), top(axes[2].products(vector))])
}

/// An offset, so lifted that its product with an axis has [`OFFSET_BITS`].
#[inline(always)]
fn lifted(offset: Vec3) -> Option<Lean> {
    let is_near = Lean::from(offset).is_within(MOST_LEVER.to_bits());
    is_near.then(|| Lean::from(offset).each(|part| part << (OFFSET_BITS + 64 - AXIS_BITS - 32)))
}

/// A body's spin's part in a turn about each axis, and its lever along those axes.
#[inline(always)]
fn seen_from(block: &Block, lever: Vec3, axes: &[Lean; 3]) -> Option<([Lean; 3], Lean)> {
    if block.id.is_none() {
        return Some(Default::default());
    }
    let turns = [along(&block.root, axes[0]), along(&block.root, axes[1]), along(&block.root, axes[2])];
    Some((turns, along(axes, lifted(lever)?)))
}

/// `value · 2^shift`, for a shift of either sign.
#[inline(always)]
fn shifted(value: i64, shift: i32) -> i64 {
    if shift < 0 { value >> -shift } else { value.saturating_mul(1 << shift) }
}

#[inline(always)]
fn put(to: &mut [Words; 3], place: usize, vector: Lean) {
    for (words, part) in to.iter_mut().zip(vector.0) {
        words.0[place] = part as i32;
    }
}

/// Writes a lever's arms and gives the mobility that they add, unless one is too long.
#[inline(always)]
fn put_arms(lever: &mut Lever, place: usize, arms: [Lean; 2], shares: [i32; 2]) -> Option<i64> {
    let mut mobility = 0;
    for side in 0..2 {
        let [x, y, z] = arms[side].0;
        if x.abs() + y.abs() + z.abs() >= 8 << FACTOR_BITS {
            return None;
        }
        put(&mut lever.arms[side], place, arms[side]);
        mobility += ((x * x + y * y + z * z) >> FACTOR_BITS) * i64::from(shares[side]);
    }
    Some(mobility >> FACTOR_BITS)
}

fn held(impulse: i64, most: i32) -> i32 {
    let most = i64::from(most) << (32 - SPEED_BITS);
    speed(Fx::from_bits(impulse.clamp(-most, most)))
}

fn broad(speed: i64) -> Fx {
    Fx::from_bits(speed << (32 - SPEED_BITS))
}

impl Berth {
    /// `None` if the masses are too unlike.
    pub fn new(found: u32, places: [u32; 2], blocks: &[Block]) -> Option<Self> {
        let (unit_mass, shares) = match places.map(|place| blocks[place as usize].mass) {
            [mass, _] if places[1] == 0 => (mass, [Fx::ONE, Fx::ZERO]),
            [_, mass] if places[0] == 0 => (mass, [Fx::ZERO, Fx::ONE]),
            [a, b] if a == b => (a, [Fx::ONE; 2]),
            [a, b] if a.min(b) < a.max(b) * LEAST_SHARE => return None,
            [a, b] if a < b => (a, [Fx::ONE, a / b]),
            [a, b] => (b, [b / a, Fx::ONE]),
        };
        Some(Self { found, blocks: places, unit_mass, shares, ..Self::default() })
    }

    #[inline(always)]
    pub fn place(&self) -> usize {
        usize::from(self.place) % WIDTH
    }

    /// Writes the patch. `None` if a value is beyond the lanes, which leaves it without effect.
    #[inline(always)]
    pub fn take(
        &mut self,
        divider: impl Divider,
        batch: &mut Batch,
        found: &Found,
        bodies: [&Body; 2],
        blocks: &[Block],
        clock: &Clock,
    ) -> Option<()> {
        let (placed, cache, place) = (found.geometry.as_ref()?, &found.contact.cache, self.place());
        let blocks = self.blocks.map(|block| &blocks[block as usize]);
        let center =
            |side: usize| blocks[side].id.map_or(bodies[side].pose.position, |_| blocks[side].center);
        let Footing { middle, levers, .. } = Footing::new(placed, [center(0), center(1)]);
        let (axes, friction) =
            (frame(divider, placed.manifold.normal.into()), friction_between(bodies).to_bits());
        let fine = |at: usize| axes[at].each(|part| part << (AXIS_BITS - 32));
        let fine = [fine(0), fine(1), fine(2)];
        let (a, at_a) = seen_from(blocks[0], levers[0], &fine)?;
        let (a, (b, at_b)) = (a.map(|turn| turn.each(|part| -part)), seen_from(blocks[1], levers[1], &fine)?);
        let shares = [factor(self.shares[0]), factor(self.shares[1])];
        let mass = |mobility: i64| divider.quotient(1 << (2 * FACTOR_BITS), mobility as u64) as i32;

        let spare_bits = (a[2].any_bits() | b[2].any_bits() | 1 << FACTOR_BITS).ilog2() - FACTOR_BITS;
        self.twist_shift = (spare_bits + FACTOR_BITS) as i32 - TURN_BITS as i32;
        let in_units = |arm: Lean| arm.each(|part| part >> spare_bits);
        let twist_mobility = put_arms(&mut batch.twist, place, [in_units(a[2]), in_units(b[2])], shares)?;
        (twist_mobility > (1 << FACTOR_BITS) / 7 && friction <= MOST_COEFFICIENT).then_some(())?;
        let first = [slide_arm(a, at_a, [1, 2]), slide_arm(b, at_b, [1, 2])];
        let second = [slide_arm(a, at_a, [2, 0]), slide_arm(b, at_b, [2, 0])];
        let slide_mobility = put_arms(&mut batch.slides[0], place, first, shares)?.max(put_arms(
            &mut batch.slides[1],
            place,
            second,
            shares,
        )?);

        let (linear, points) = (i64::from(shares[0] + shares[1]), placed.manifold.points());
        for ((point, given), push) in batch.points.iter_mut().zip(points).zip(cache.pushes) {
            let offset = lifted(given.offset - middle)?;
            let (x, y) = (top(fine[0].products(offset)), top(fine[1].products(offset)));
            let radius = match points.len() {
                1 => {
                    shifted((bodies[0].reach.min(bodies[1].reach) * LEAST_PATCH).to_bits(), self.twist_shift)
                }
                _ => radius([x, y], (OFFSET_BITS as i32 - 12 - self.twist_shift) as u32)?,
            };
            let arm = |turns: [Lean; 3], at: Lean| difference(turns[0], at.0[1] + y, turns[1], at.0[0] + x);
            let mobility = linear + put_arms(&mut point.lever, place, [arm(a, at_a), arm(b, at_b)], shares)?;
            let (grip, gap) = (mul(radius, friction), given.separation.times(clock.rate));
            (grip <= MOST_GRIP && gap.abs() < broad(MOST_GAP.into())).then_some(())?;
            (point.mass.0[place], point.gap.0[place]) = (mass(mobility), speed(gap));
            point.grip.0[place] = factor(Fx::from_bits(grip));
            point.lever.impulse.0[place] = held(push.to_bits().max(0), MOST_PUSH);
        }
        for (index, axis) in axes.into_iter().enumerate() {
            put(&mut batch.axes[index], place, axis.coarser(32 - FACTOR_BITS));
        }
        for (slide, axis) in batch.slides.iter_mut().zip(axes) {
            slide.impulse.0[place] = held(cache.friction.dot(axis.into()).to_bits(), MOST_FRICTION);
        }
        batch.twist.impulse.0[place] = held(shifted(cache.twist.to_bits(), self.twist_shift), 4 * MOST_PUSH);
        (batch.slide_mass.0[place], batch.twist_mass.0[place]) =
            (mass(linear + slide_mobility), mass(twist_mobility));
        (batch.friction.0[place], batch.rounds.0[place]) =
            (factor(Fx::from_bits(friction)), self.rounds as i32);
        batch.softness.0[place] = factor(CONTACT_SOFTNESS) / self.rounds.max(1) as i32;
        for (side, share) in shares.into_iter().enumerate() {
            (batch.blocks[side][place], batch.shares[side].0[place]) = (self.blocks[side] as usize, share);
            batch.is_uneven |= share != 0 && share != 1 << FACTOR_BITS;
        }
        batch.last_point = batch.last_point.max(points.len().saturating_sub(1));
        batch.most_rounds = batch.most_rounds.max(self.rounds);
        (self.middle, self.lever) = (middle, levers[0]);
        self.is_bouncy = bodies.iter().any(|body| body.props.restitution > Fx::ZERO);
        Some(())
    }

    /// The tick's result. `center` is where the first body's centre of mass has got to, and `drift` how far the two
    /// bodies' surfaces have moved.
    #[inline]
    pub fn outcome(&self, batch: &Batch, center: Vec3, drift: Fx, clock: &Clock) -> Outcome {
        let place = self.place();
        let kept = |lever: &Lever| if batch.ends_warm(place) { i64::from(lever.impulse.0[place]) } else { 0 };
        let slides = [kept(&batch.slides[0]), kept(&batch.slides[1])];
        let friction = |at: usize| {
            let part = |index: usize| slides[index] * i64::from(batch.axes[index][at].0[place]);
            (part(0) + part(1)) >> (SPEED_BITS + FACTOR_BITS - 32)
        };
        let [a, b, c, d] = &batch.points;
        let gap = |point: &Point| broad(point.gap.0[place].into()) * clock.h;
        Outcome {
            gaps: [gap(a), gap(b), gap(c), gap(d)],
            impulse: Wide::product(self.unit_mass, broad(batch.push_sums[place])),
            point: center + self.lever,
            pushes: [a, b, c, d].map(|point| broad(kept(&point.lever))),
            friction: Lean([friction(0), friction(1), friction(2)]).into(),
            twist: Fx::from_bits(shifted(broad(kept(&batch.twist)).to_bits(), -self.twist_shift)),
            rounds: self.rounds,
            drift: Some((self.middle, drift)),
        }
    }
}

/// The length of a vector in a plane to a thousandth, unless a part is 8 or more. The shift leaves 12 fractional bits.
#[inline(always)]
fn radius([x, y]: [i64; 2], shift: u32) -> Option<i64> {
    let [x, y] = [x.unsigned_abs() >> shift, y.unsigned_abs() >> shift];
    let (long, short) = (u32::try_from(x.max(y)).ok().filter(|&long| long < 1 << 15)?, x.min(y) as u32);
    // A guess within 3%, and one Newton step.
    let rough = long.max(long - long / 8 + short / 2).max(1);
    Some(i64::from(rough + (long * long + short * short) / rough) << 19)
}
