//! Eight patches that share no body, solved side by side by the rules of `contact.rs`.
//!
//! Speeds, gaps over the substep and impulses have 22 fractional bits, and so a range of ±512 m/s. With
//! each part of a body's motion within 16 and a lever's parts within 8 together, no row's speed is beyond
//! 312. Gaps are within 128, masses within 1 and impulses within 64, so nothing wraps. Motion that leaves
//! those bounds stays in the 64-bit sums, where the pile finds it and throws its tick away.

use tautline_base::simd::lanes::{FACTOR_BITS, HALF, Lanes, Record, Sum, WIDTH, Word, Words};

use crate::Fx;
use crate::tolerances::{
    CONTACT_RECOVERY, CONTACT_RECOVERY_SPEED, IMPACT_SPEED, MAX_IMPACT_SWEEPS, MAX_SWEEPS, RELEASE_SPEED,
    SWEEP_MISFIT,
};

pub(super) const SPEED_BITS: u32 = 22;
pub(super) const MOST_GAP: i32 = 128 << SPEED_BITS;
/// A patch whose points push this hard together is beyond the lanes.
pub(super) const MOST_PUSH: i32 = 32 << SPEED_BITS;
pub(super) const MOST_FRICTION: i32 = 2 * MOST_PUSH;

/// The nearest speed in lanes, for one that is within their range.
pub(super) const fn speed(value: Fx) -> i32 {
    ((value.to_bits() + (1 << (31 - SPEED_BITS))) >> (32 - SPEED_BITS)) as i32
}

/// The same for a factor.
pub(super) const fn factor(value: Fx) -> i32 {
    ((value.to_bits() + (1 << (31 - FACTOR_BITS))) >> (32 - FACTOR_BITS)) as i32
}

/// The angular part of one scalar constraint. A body's spin is in units in which its inertia is its mass,
/// so one vector gives both the row's speed and the body's answer. The first body's is negated.
#[derive(Clone, Copy, Default)]
pub(super) struct Lever {
    pub arms: [[Words; 3]; 2],
    pub impulse: Words,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Point {
    pub lever: Lever,
    pub mass: Words,
    pub gap: Words,
    /// The twist that friction can bear for each unit of its push.
    pub grip: Words,
    /// The mask of where it closed fast enough for an impact as the substep began.
    is_hit: Words,
}

/// A place that holds no patch is all zero, as is a point that a patch lacks.
#[derive(Clone, Copy, Default)]
pub(super) struct Batch {
    pub count: usize,
    /// The last that any of its patches has.
    pub last_point: usize,
    pub most_rounds: u32,
    pub blocks: [[usize; WIDTH]; 2],
    /// The lighter body's mass over each body's.
    pub shares: [Words; 2],
    /// Whether any share is neither one nor zero. Without such, an impulse need not be scaled.
    pub is_uneven: bool,
    pub rounds: Words,
    pub softness: Words,
    pub friction: Words,
    /// The two tangents, then the normal.
    pub axes: [[Words; 3]; 3],
    pub points: [Point; 4],
    pub slides: [Lever; 2],
    pub slide_mass: Words,
    pub twist: Lever,
    pub twist_mass: Words,
    /// Masks of where a point closes fast enough for an impact, and where one has in this tick.
    is_fast: Words,
    pub was_fast: Words,
    /// The mask of where the last substep's impulses are kept.
    is_warm: Words,
    /// The greatest sum of its points' impulses in this tick, and the total of each substep's.
    pub greatest_push: Words,
    pub push_sums: [i64; WIDTH],
}

/// Both bodies' velocity and spin, in a batch that is [`UNEVEN`](Batch::is_uneven) or not.
struct Motion<L: Lanes, const UNEVEN: bool> {
    lanes: L,
    sums: [[Sum<L>; 6]; 2],
    shares: [Word<L>; 2],
    /// Masks of where each body can move.
    moves: [Word<L>; 2],
}

impl<L: Lanes, const UNEVEN: bool> Motion<L, UNEVEN> {
    #[inline(always)]
    fn of(lanes: L, batch: &Batch, records: &[Record]) -> Self {
        let shares = [lanes.read(&batch.shares[0]), lanes.read(&batch.shares[1])];
        Self {
            lanes,
            sums: [
                Sum::gather(lanes, records, &batch.blocks[0]),
                Sum::gather(lanes, records, &batch.blocks[1]),
            ],
            shares,
            moves: [shares[0].above(lanes.all(0)), shares[1].above(lanes.all(0))],
        }
    }

    #[inline(always)]
    fn keep(self, batch: &Batch, records: &mut [Record]) {
        Sum::scatter(self.sums[0], records, &batch.blocks[0]);
        Sum::scatter(self.sums[1], records, &batch.blocks[1]);
    }

    /// Each sum must hold [`HALF`] more than its value, as a spin's does.
    #[inline(always)]
    fn dot(&self, [x, y, z]: &[Words; 3], [a, b, c]: [Sum<L>; 3]) -> Sum<L> {
        self.lanes.read(x) * a.floor() + self.lanes.read(y) * b.floor() + self.lanes.read(z) * c.floor()
    }

    /// How fast the bodies' centres part along an axis.
    #[inline(always)]
    fn parting(&self, axis: &[Words; 3]) -> Sum<L> {
        let ([a, b], half) = (&self.sums, self.lanes.all(HALF) * self.lanes.all(1));
        self.dot(axis, [b[0] - a[0] + half, b[1] - a[1] + half, b[2] - a[2] + half])
    }

    #[inline(always)]
    fn turning(&self, lever: &Lever) -> Sum<L> {
        let [a, b] = &self.sums;
        self.dot(&lever.arms[0], [a[3], a[4], a[5]]) + self.dot(&lever.arms[1], [b[3], b[4], b[5]])
    }

    /// What each body takes of an impulse.
    #[inline(always)]
    fn felt(&self, impulse: Word<L>) -> [Word<L>; 2] {
        if UNEVEN {
            [(impulse * self.shares[0]).round(), (impulse * self.shares[1]).round()]
        } else {
            [impulse & self.moves[0], impulse & self.moves[1]]
        }
    }

    #[inline(always)]
    fn add(&mut self, side: usize, first: usize, [x, y, z]: &[Words; 3], amount: Word<L>) {
        let (lanes, sums) = (self.lanes, &mut self.sums[side]);
        sums[first] = sums[first] + lanes.read(x) * amount;
        sums[first + 1] = sums[first + 1] + lanes.read(y) * amount;
        sums[first + 2] = sums[first + 2] + lanes.read(z) * amount;
    }

    #[inline(always)]
    fn shift(&mut self, axis: &[Words; 3], [a, b]: [Word<L>; 2]) {
        self.add(0, 0, axis, -a);
        self.add(1, 0, axis, b);
    }

    #[inline(always)]
    fn turn(&mut self, lever: &Lever, [a, b]: [Word<L>; 2]) {
        self.add(0, 3, &lever.arms[0], a);
        self.add(1, 3, &lever.arms[1], b);
    }

    /// Gives a lever a new impulse where the mask holds, and tells what each body takes of the change.
    #[inline(always)]
    fn set(&mut self, lever: &mut Lever, whole: Word<L>, mask: Word<L>) -> (Word<L>, [Word<L>; 2]) {
        let was = self.lanes.read(&lever.impulse);
        let change = (whole - was) & mask;
        (was + change).write(&mut lever.impulse);
        let felt = self.felt(change);
        self.turn(lever, felt);
        (change, felt)
    }
}

impl Batch {
    /// Notes how fast the points close, before the substep's forces act.
    #[inline(always)]
    pub fn watch<L: Lanes>(&mut self, lanes: L, records: &[Record]) {
        let motion = Motion::<L, true>::of(lanes, self, records);
        let (parting, none) = (motion.parting(&self.axes[2]), lanes.all(0));
        let (mut is_fast, mut is_near) = (none, none);
        for point in &mut self.points[..point_count(self.last_point)] {
            let (approach, exists) =
                (-(parting + motion.turning(&point.lever)).round(), lanes.read(&point.mass).above(none));
            let is_hit = approach.above(lanes.all(speed(IMPACT_SPEED))) & exists;
            is_hit.write(&mut point.is_hit);
            is_fast = is_fast | is_hit;
            is_near = is_near | approach.above(lanes.all(-speed(RELEASE_SPEED))) & exists;
        }
        let is_warm = (is_near | lanes.all(2).above(lanes.read(&self.rounds))) & !lanes.read(&self.is_fast);
        is_warm.write(&mut self.is_warm);
        is_fast.write(&mut self.is_fast);
        (is_fast | lanes.read(&self.was_fast)).write(&mut self.was_fast);
    }

    /// Applies the last substep's impulses, but for an impact's.
    #[inline(always)]
    pub fn warm_start<L: Lanes, const UNEVEN: bool>(&mut self, lanes: L, records: &mut [Record]) {
        let (mut motion, is_warm) =
            (Motion::<L, UNEVEN>::of(lanes, self, records), lanes.read(&self.is_warm));
        let mut pushes = [lanes.all(0); 2];
        for point in &mut self.points[..point_count(self.last_point)] {
            let felt = resume(&mut motion, &mut point.lever, is_warm);
            pushes = [pushes[0] + felt[0], pushes[1] + felt[1]];
        }
        motion.shift(&self.axes[2], pushes);
        for index in 0..2 {
            let felt = resume(&mut motion, &mut self.slides[index], is_warm);
            motion.shift(&self.axes[index], felt);
        }
        resume(&mut motion, &mut self.twist, is_warm);
        motion.keep(self, records);
    }

    /// One round that stops the points from overlapping by the end of the substep, and eases overlaps apart.
    #[inline(always)]
    pub fn solve<L: Lanes, const UNEVEN: bool>(&mut self, lanes: L, records: &mut [Record], round: u32) {
        let mut motion = Motion::<L, UNEVEN>::of(lanes, self, records);
        let mut is_open = lanes.read(&self.rounds).above(lanes.all(round as i32));
        for sweep in 1.. {
            let is_unsettled = self.press::<L, UNEVEN, false>(&mut motion, is_open, 0);
            self.rub(&mut motion, is_open);
            is_open = self.may_go_on(lanes, is_unsettled, sweep);
            if !is_open.any() {
                break;
            }
        }
        motion.keep(self, records);
    }

    /// Follows the gaps through the substep.
    #[inline(always)]
    pub fn advance<L: Lanes>(&mut self, lanes: L, records: &[Record]) {
        let motion = Motion::<L, true>::of(lanes, self, records);
        let parting = motion.parting(&self.axes[2]);
        for point in &mut self.points[..point_count(self.last_point)] {
            let gap = lanes.read(&point.gap) + (parting + motion.turning(&point.lever)).round();
            gap.within(lanes.all(MOST_GAP)).write(&mut point.gap);
        }
        self.note_push(lanes);
    }

    /// One round that brings the points that pushed to rest against each other. They touch within a gap of `touch`.
    #[inline(always)]
    pub fn relax<L: Lanes, const UNEVEN: bool>(
        &mut self,
        lanes: L,
        records: &mut [Record],
        round: u32,
        touch: i32,
    ) {
        let mut motion = Motion::<L, UNEVEN>::of(lanes, self, records);
        let mut is_open = lanes.read(&self.rounds).above(lanes.all(round as i32));
        for sweep in 1.. {
            self.rub(&mut motion, is_open);
            let is_unsettled = self.press::<L, UNEVEN, true>(&mut motion, is_open, touch);
            is_open = self.may_go_on(lanes, is_unsettled, sweep);
            if !is_open.any() {
                break;
            }
        }
        motion.keep(self, records);
    }

    /// Ends a substep.
    #[inline(always)]
    pub fn finish<L: Lanes>(&mut self, lanes: L) {
        let mut pushes = Words::default();
        self.note_push(lanes).write(&mut pushes);
        self.push_sums.iter_mut().zip(pushes.0).for_each(|(sum, push)| *sum += i64::from(push));
    }

    /// Whether a patch's impulses are a guide to the next substep's.
    pub fn ends_warm(&self, place: usize) -> bool {
        self.is_fast.0[place] == 0
    }

    #[inline(always)]
    fn note_push<L: Lanes>(&mut self, lanes: L) -> Word<L> {
        let mut push = lanes.all(0);
        for point in &self.points[..point_count(self.last_point)] {
            push = push + lanes.read(&point.lever.impulse);
        }
        push.max(lanes.read(&self.greatest_push)).write(&mut self.greatest_push);
        push
    }

    #[inline(always)]
    fn may_go_on<L: Lanes>(&self, lanes: L, is_unsettled: Word<L>, sweeps: u32) -> Word<L> {
        match sweeps {
            ..MAX_SWEEPS => is_unsettled,
            MAX_SWEEPS..MAX_IMPACT_SWEEPS => is_unsettled & lanes.read(&self.is_fast),
            _ => lanes.all(0),
        }
    }

    /// Solves the points where the mask holds, and gives the mask of where that changed them much.
    #[inline(always)]
    fn press<L: Lanes, const UNEVEN: bool, const RELAXES: bool>(
        &mut self,
        motion: &mut Motion<L, UNEVEN>,
        mask: Word<L>,
        touch: i32,
    ) -> Word<L> {
        let (lanes, mobility) = (motion.lanes, motion.shares[0] + motion.shares[1]);
        let (mut parting, none) = (motion.parting(&self.axes[2]), lanes.all(0));
        let (mut added, mut greatest) = ([none; 2], none);
        let count = point_count(self.last_point);
        for step in 0..count {
            let point = &mut self.points[if RELAXES { count - 1 - step } else { step }];
            let (gap, impulse) = (lanes.read(&point.gap), lanes.read(&point.lever.impulse));
            let (mut target, mut eased, mut mask) = (-gap.max(none), none * none, mask);
            let mut mass = lanes.read(&point.mass);
            if RELAXES {
                let is_apart = gap.above(lanes.all(touch));
                target = target & (is_apart | !lanes.read(&point.is_hit));
                mask = mask & (impulse.above(none) | !is_apart);
            } else {
                let recovery = (-gap.min(none) * lanes.all(factor(CONTACT_RECOVERY))).round();
                let softness = lanes.read(&self.softness) & !gap.above(none);
                target = target + recovery.min(lanes.all(speed(CONTACT_RECOVERY_SPEED)));
                (eased, mass) = (impulse * softness, mass - (mass * softness).round());
            }
            let miss = target - (parting + motion.turning(&point.lever)).round();
            let whole = (impulse + (miss * mass - eased).round()).max(none).min(lanes.all(MOST_PUSH));
            let (change, felt) = motion.set(&mut point.lever, whole, mask);
            parting = parting + change * mobility;
            (added, greatest) = ([added[0] + felt[0], added[1] + felt[1]], greatest.max(change.abs()));
        }
        motion.shift(reread(&self.axes[2]), added);
        greatest.above(lanes.all(speed(SWEEP_MISFIT)))
    }

    #[inline(always)]
    fn rub<L: Lanes, const UNEVEN: bool>(&mut self, motion: &mut Motion<L, UNEVEN>, mask: Word<L>) {
        let (lanes, none) = (motion.lanes, motion.lanes.all(0));
        let (mut push, mut grip) = (none, none * none);
        for point in &self.points[..point_count(self.last_point)] {
            let impulse = lanes.read(&point.lever.impulse);
            (push, grip) = (push + impulse, grip + impulse * lanes.read(&point.grip));
        }
        // A twist's mass may be up to 8, so its speed is held to fit.
        let twisting = motion.turning(&self.twist).round().within(lanes.all(MOST_PUSH));
        let whole = lanes.read(&self.twist.impulse) - (twisting * lanes.read(&self.twist_mass)).round();
        motion.set(&mut self.twist, whole.within(grip.round().min(lanes.all(4 * MOST_PUSH))), mask);

        let most = (push * lanes.read(&self.friction)).round().min(lanes.all(MOST_FRICTION));
        let grips = most.above(none) & mask;
        let mut wholes = [self.stopping(motion, 0) & grips, self.stopping(motion, 1) & grips];
        let slips = (most * most - (wholes[0] * wholes[0] + wholes[1] * wholes[1])).is_negative();
        if slips.any() {
            let mut given = [Words::default(); 4];
            wholes[0].write(&mut given[0]);
            wholes[1].write(&mut given[1]);
            most.write(&mut given[2]);
            slips.write(&mut given[3]);
            let share = lanes.read(&shares_within(&given));
            wholes = [(wholes[0] * share).round(), (wholes[1] * share).round()];
        }
        let (slides, axes) = reread((&mut self.slides, &self.axes));
        let (_, felt) = motion.set(&mut slides[0], wholes[0], mask);
        motion.shift(&axes[0], felt);
        let (_, felt) = motion.set(&mut slides[1], wholes[1], mask);
        motion.shift(&axes[1], felt);
    }

    /// The impulse that would stop the slip along a tangent.
    #[inline(always)]
    fn stopping<L: Lanes, const UNEVEN: bool>(&self, motion: &Motion<L, UNEVEN>, index: usize) -> Word<L> {
        let (lanes, lever) = (motion.lanes, &self.slides[index]);
        let slip = (motion.parting(&self.axes[index]) + motion.turning(lever)).round();
        lanes.read(&lever.impulse) - (slip * lanes.read(&self.slide_mass)).round()
    }
}

/// The remainder tells the compiler that there are one to four.
#[inline(always)]
fn point_count(last_point: usize) -> usize {
    last_point % 4 + 1
}

/// Has words read from memory again after a branch. The compiler would else keep them widened, and multiply them as 64 bits.
#[inline(always)]
fn reread<T>(reference: T) -> T {
    core::hint::black_box(reference)
}

/// Applies a lever's impulse where the mask holds and forgets it elsewhere. Gives what each body takes.
#[inline(always)]
fn resume<L: Lanes, const UNEVEN: bool>(
    motion: &mut Motion<L, UNEVEN>,
    lever: &mut Lever,
    mask: Word<L>,
) -> [Word<L>; 2] {
    let impulse = motion.lanes.read(&lever.impulse) & mask;
    impulse.write(&mut lever.impulse);
    let felt = motion.felt(impulse);
    motion.turn(lever, felt);
    felt
}

/// The factors that shorten vectors in a plane to a length where the mask holds, and are one elsewhere.
#[inline(never)]
fn shares_within([x, y, most, mask]: &[Words; 4]) -> Words {
    let mut shares = Words([1 << FACTOR_BITS; WIDTH]);
    for place in (0..WIDTH).filter(|&place| mask.0[place] != 0) {
        let [x, y, most] = [x, y, most].map(|words| u64::from(words.0[place].unsigned_abs()));
        shares.0[place] = ((most << FACTOR_BITS) / (x * x + y * y).isqrt().max(most).max(1)) as i32;
    }
    shares
}
