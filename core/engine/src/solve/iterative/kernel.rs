//! The contact kernel: eight contacts that share no body, solved side by side.
//!
//! Speeds, gaps over the substep and impulses are in their island's [`Unit`](super::unit::Unit), with 22 fractional bits
//! and so a range of ±512. The unit keeps each part of a body's motion within 8. Factors are within 8, and gaps, misses
//! and impulses are clamped, so no word wraps.

use tautline_base::math::lean::over_root;
use tautline_base::simd::lanes::{FACTOR_BITS, HALF, Lanes, Record, Sum, WIDTH, Word, Words};

pub(super) const SPEED_BITS: u32 = 22;
pub(super) const MOST_GAP: i32 = 64 << SPEED_BITS;
pub(super) const MOST_PUSH: i32 = 32 << SPEED_BITS;
pub(super) const MOST_FRICTION: i32 = 128 << SPEED_BITS;
const MOST_MISS: i32 = 32 << SPEED_BITS;
/// Coefficients of friction are held over 2^this, so that the greatest fits a factor.
pub(super) const FRICTION_BITS: u32 = 4;

/// The angular part of one row. A body's spin is in units in which its inertia is its mass, so one vector gives both
/// the row's speed and the body's answer. The first body's is negated.
#[derive(Clone, Copy, Default)]
pub(super) struct Lever {
    pub arms: [[Words; 3]; 2],
    /// The part of the row's speed that no record gives, such as a kinematic body's.
    pub bias: Words,
    pub impulse: Words,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Point {
    pub lever: Lever,
    pub mass: Words,
    pub gap: Words,
    /// The twist that friction can bear for each unit of its push.
    pub grip: Words,
    /// The speed at which it parts once it touches.
    pub rebound: Words,
}

/// A lane that holds no contact is all zero, as is a point that a contact lacks.
#[derive(Clone, Copy, Default)]
pub(super) struct Batch {
    pub count: usize,
    /// The last that any of its contacts has.
    pub last_point: usize,
    pub most_iterations: u32,
    pub records: [[usize; WIDTH]; 2],
    /// The lighter body's mass over each body's.
    pub shares: [Words; 2],
    /// For each body and axis, the mask of where it is locked.
    pub locks: [[Words; 3]; 2],
    /// Whether it has a lock, or a share that is neither one nor zero. Without those, an impulse is applied as it is.
    pub is_uneven: bool,
    /// How fast a unit of push parts the two centres.
    pub mobility: Words,
    pub iterations: Words,
    pub give: Words,
    /// The change of a push that earns another sweep.
    pub misfit: Words,
    pub friction: Words,
    /// The greatest impulse of friction whatever the push, over 2^[`FRICTION_BITS`].
    pub most_friction: Words,
    /// The two tangents, then the normal.
    pub axes: [[Words; 3]; 3],
    pub points: [Point; 4],
    pub slides: [Lever; 2],
    pub slide_mass: Words,
    pub twist: Lever,
    pub twist_mass: Words,
    /// The mask of where it is an impact.
    pub is_impact: Words,
    /// The same for the next substep, as far as this one tells.
    pub will_strike: Words,
    /// The mask of where it pushed as the bodies moved. Elsewhere its plane may be one that they only pass by.
    pub has_pushed: Words,
    /// The mask of where it has pushed, or would close its gap within two more substeps.
    pub is_near: Words,
    /// The total of each substep's push.
    pub push_sums: [i64; WIDTH],
}

/// An island's tolerances, as words.
#[derive(Clone, Copy, Default)]
pub(super) struct Tolerances {
    pub recovery: i32,
    pub recovery_speed: i32,
    pub touch: i32,
    pub impact_speed: i32,
    /// The most sweeps of a contact, and of an impact.
    pub sweeps: [u32; 2],
}

/// What an iteration asks of the points.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    /// Not to overlap by the end of the substep, and softly to leave an overlap.
    Solve,
    /// To stop where the substep has brought them, which takes out the speed of leaving an overlap.
    Relax,
    /// To part after an impact. Friction comes only after this: if the push made up for what friction takes from the
    /// parting, a corner could leave with more energy than it brought.
    Bounce,
    /// Nothing, so that only friction acts.
    Rub,
}

/// Both bodies' velocity and spin, in a batch that is [`UNEVEN`](Batch::is_uneven) or not.
struct Motion<'a, L: Lanes, const UNEVEN: bool> {
    lanes: L,
    sums: [[Sum<L>; 6]; 2],
    shares: [Word<L>; 2],
    /// Masks of where each body can move.
    moves: [Word<L>; 2],
    locks: &'a [[Words; 3]; 2],
}

impl<'a, L: Lanes, const UNEVEN: bool> Motion<'a, L, UNEVEN> {
    #[inline(always)]
    fn new(
        lanes: L,
        places: &[[usize; WIDTH]; 2],
        shares: &[Words; 2],
        locks: &'a [[Words; 3]; 2],
        records: &[Record],
    ) -> Self {
        let shares = [lanes.read(&shares[0]), lanes.read(&shares[1])];
        Self {
            lanes,
            sums: [Sum::gather(lanes, records, &places[0]), Sum::gather(lanes, records, &places[1])],
            shares,
            moves: [shares[0].above(lanes.all(0)), shares[1].above(lanes.all(0))],
            locks,
        }
    }

    #[inline(always)]
    fn keep(self, places: &[[usize; WIDTH]; 2], records: &mut [Record]) {
        Sum::scatter(self.sums[0], records, &places[0]);
        Sum::scatter(self.sums[1], records, &places[1]);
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

    /// A row's speed, from that at which the centres part.
    #[inline(always)]
    fn speed(&self, parting: Sum<L>, lever: &Lever) -> Word<L> {
        (parting + self.turning(lever)).round() + self.lanes.read(&lever.bias)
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
    fn shift(&mut self, axis: &[Words; 3], [a, b]: [Word<L>; 2]) {
        self.shift_one(0, axis, -a);
        self.shift_one(1, axis, b);
    }

    #[inline(always)]
    fn shift_one(&mut self, side: usize, axis: &[Words; 3], amount: Word<L>) {
        let (lanes, sums, locks) = (self.lanes, &mut self.sums[side], &self.locks[side]);
        for at in 0..3 {
            let part =
                if UNEVEN { lanes.read(&axis[at]) & !lanes.read(&locks[at]) } else { lanes.read(&axis[at]) };
            sums[at] = sums[at] + part * amount;
        }
    }

    #[inline(always)]
    fn turn(&mut self, lever: &Lever, felt: [Word<L>; 2]) {
        self.turn_one(0, &lever.arms[0], felt[0]);
        self.turn_one(1, &lever.arms[1], felt[1]);
    }

    #[inline(always)]
    fn turn_one(&mut self, side: usize, [x, y, z]: &[Words; 3], amount: Word<L>) {
        let (lanes, sums) = (self.lanes, &mut self.sums[side]);
        sums[3] = sums[3] + lanes.read(x) * amount;
        sums[4] = sums[4] + lanes.read(y) * amount;
        sums[5] = sums[5] + lanes.read(z) * amount;
    }

    /// Gives a lever a new impulse where the mask holds, and tells the change and what each body takes of it.
    #[inline(always)]
    fn set(&mut self, lever: &mut Lever, whole: Word<L>, mask: Word<L>) -> (Word<L>, [Word<L>; 2]) {
        let was = self.lanes.read(&lever.impulse);
        let change = (whole - was) & mask;
        (was + change).write(&mut lever.impulse);
        let felt = self.felt(change);
        self.turn(lever, felt);
        (change, felt)
    }

    /// Applies a lever's impulse, and gives what each body takes.
    #[inline(always)]
    fn resume(&mut self, lever: &Lever) -> [Word<L>; 2] {
        let felt = self.felt(self.lanes.read(&lever.impulse));
        self.turn(lever, felt);
        felt
    }
}

impl Batch {
    /// Whether each record but the first, which never changes, is in one lane at most.
    pub fn shares_no_body(&self) -> bool {
        let records = self.records.as_flattened();
        records.iter().enumerate().all(|(at, record)| *record == 0 || !records[..at].contains(record))
    }

    /// Starts a substep. An impact's impulses are no guide to it.
    #[inline(always)]
    pub fn begin<L: Lanes>(&mut self, lanes: L) {
        let was_impact = lanes.read(&self.is_impact);
        lanes.read(&self.will_strike).write(&mut self.is_impact);
        if was_impact.any() {
            for lever in self.levers() {
                (lanes.read(&lever.impulse) & !was_impact).write(&mut lever.impulse);
            }
        }
    }

    /// Makes a lane do nothing.
    pub fn clear(&mut self, place: usize) {
        self.levers().into_iter().for_each(|lever| lever.impulse.0[place] = 0);
        self.points.iter_mut().for_each(|point| point.mass.0[place] = 0);
        for words in [&mut self.iterations, &mut self.is_impact, &mut self.will_strike, &mut self.has_pushed]
        {
            words.0[place] = 0;
        }
    }

    #[inline(always)]
    fn levers(&mut self) -> [&mut Lever; 7] {
        let ([a, b, c, d], [first, second]) = (&mut self.points, &mut self.slides);
        [&mut a.lever, &mut b.lever, &mut c.lever, &mut d.lever, first, second, &mut self.twist]
    }

    /// Applies the last substep's impulses.
    #[inline(always)]
    pub fn warm_start<L: Lanes, const UNEVEN: bool>(&mut self, lanes: L, records: &mut [Record]) {
        let levers = self.points[..point_count(self.last_point)].iter().map(|point| &point.lever);
        let mut any = lanes.read(&self.slides[0].impulse)
            | lanes.read(&self.slides[1].impulse)
            | lanes.read(&self.twist.impulse);
        for lever in levers {
            any = any | lanes.read(&lever.impulse);
        }
        if !any.abs().above(lanes.all(0)).any() {
            return;
        }
        let mut motion = Motion::<L, UNEVEN>::new(lanes, &self.records, &self.shares, &self.locks, records);
        let mut pushes = [lanes.all(0); 2];
        for point in &self.points[..point_count(self.last_point)] {
            let felt = motion.resume(&point.lever);
            pushes = [pushes[0] + felt[0], pushes[1] + felt[1]];
        }
        motion.shift(&self.axes[2], pushes);
        for index in 0..2 {
            let felt = motion.resume(&self.slides[index]);
            motion.shift(&self.axes[index], felt);
        }
        motion.resume(&self.twist);
        motion.keep(&self.records, records);
    }

    /// One iteration of the lanes that take so many. Each contact is swept until its own rows agree, since a box that
    /// lands flat would otherwise spin.
    #[inline(always)]
    pub fn iterate<L: Lanes, const UNEVEN: bool>(
        &mut self,
        lanes: L,
        records: &mut [Record],
        (stage, iteration): (Stage, u32),
        tolerances: &Tolerances,
    ) {
        let mut is_open = lanes.read(&self.iterations).above(lanes.all(iteration as i32));
        if stage != Stage::Solve {
            is_open = is_open & lanes.read(&self.has_pushed);
        }
        if !is_open.any() {
            return;
        }
        let Self { records: places, shares, locks, axes, points, slides, twist, .. } = self;
        let mut motion = Motion::<L, UNEVEN>::new(lanes, places, shares, locks, records);
        let points = &mut points[..point_count(self.last_point)];
        let (factors, masses) = ([&self.mobility, &self.give], [&self.slide_mass, &self.twist_mass]);
        for sweep in 1.. {
            // Relaxing takes the reverse order. One order for both would set stacks circling.
            if matches!(stage, Stage::Relax | Stage::Rub) {
                rub(
                    &mut motion,
                    (points, slides, twist),
                    (axes, masses, [&self.friction, &self.most_friction]),
                    is_open,
                );
            }
            if stage == Stage::Rub {
                break;
            }
            let greatest = press(&mut motion, (points, &axes[2]), factors, stage, is_open, tolerances);
            if stage == Stage::Solve {
                rub(
                    &mut motion,
                    (points, slides, twist),
                    (axes, masses, [&self.friction, &self.most_friction]),
                    is_open,
                );
            }
            let is_unsettled = greatest.above(lanes.read(&self.misfit));
            is_open = match sweep {
                _ if sweep < tolerances.sweeps[0] => is_unsettled,
                _ if sweep < tolerances.sweeps[1] => is_unsettled & lanes.read(&self.is_impact),
                _ => break,
            };
            if !is_open.any() {
                break;
            }
        }
        motion.keep(places, records);
    }

    /// Follows the gaps through the substep.
    #[inline(always)]
    pub fn advance<L: Lanes>(&mut self, lanes: L, records: &[Record], tolerances: &Tolerances) {
        let motion = Motion::<L, true>::new(lanes, &self.records, &self.shares, &self.locks, records);
        let (parting, none) = (motion.parting(&self.axes[2]), lanes.all(0));
        let [mut has_pushed, mut is_near, mut is_closing] = [none; 3];
        for point in &mut self.points[..point_count(self.last_point)] {
            let speed = motion.speed(parting, &point.lever).within(lanes.all(2 * MOST_GAP));
            let gap = (lanes.read(&point.gap) + speed).within(lanes.all(MOST_GAP));
            gap.write(&mut point.gap);
            has_pushed = has_pushed | lanes.read(&point.lever.impulse).above(none);
            let closes = lanes.all(2 * tolerances.touch).above(gap + speed.min(none) + speed.min(none));
            let is_present = lanes.read(&point.mass).above(none);
            is_near = is_near | closes & is_present;
            is_closing = is_closing | lanes.all(-tolerances.impact_speed).above(speed) & is_present;
        }
        (is_closing & !has_pushed).write(&mut self.will_strike);
        has_pushed.write(&mut self.has_pushed);
        (is_near | has_pushed).write(&mut self.is_near);
    }

    /// Ends a substep, and gives its greatest push.
    #[inline(always)]
    pub fn finish(&mut self) -> i32 {
        let mut pushes = [0; WIDTH];
        for point in &self.points[..point_count(self.last_point)] {
            pushes.iter_mut().zip(point.lever.impulse.0).for_each(|(sum, push)| *sum += push);
        }
        self.push_sums.iter_mut().zip(pushes).for_each(|(sum, push)| *sum += i64::from(push));
        pushes.into_iter().fold(0, i32::max)
    }
}

/// Solves the points where the mask holds, and gives the greatest change.
#[inline(always)]
fn press<L: Lanes, const UNEVEN: bool>(
    motion: &mut Motion<L, UNEVEN>,
    (points, normal): (&mut [Point], &[Words; 3]),
    [mobility, give]: [&Words; 2],
    stage: Stage,
    mask: Word<L>,
    tolerances: &Tolerances,
) -> Word<L> {
    let (lanes, count) = (motion.lanes, points.len());
    let (mut parting, none) = (motion.parting(normal), lanes.all(0));
    let (mut added, mut greatest) = ([none; 2], none);
    for step in 0..count {
        let point = &mut points[if stage == Stage::Solve { step } else { count - 1 - step }];
        let (gap, impulse) = (lanes.read(&point.gap), lanes.read(&point.lever.impulse));
        let (mut target, mut eased, mut mask) = (-gap.max(none), none * none, mask);
        let mut mass = lanes.read(&point.mass);
        if stage == Stage::Solve {
            let recovery = (-gap.min(none) * lanes.all(tolerances.recovery)).round();
            let give = lanes.read(give) & !gap.above(none);
            target = target + recovery.min(lanes.all(tolerances.recovery_speed));
            (eased, mass) = (impulse * give, mass - (mass * give).round());
        } else {
            let is_apart = gap.above(lanes.all(tolerances.touch));
            let rebound = lanes.read(&point.rebound) & !is_apart;
            // A point that is to bounce is not stopped short of the surface first.
            target = target & !rebound.above(none);
            if stage == Stage::Bounce {
                target = target + rebound;
            }
            mask = mask & (impulse.above(none) | !is_apart);
        }
        let miss = (target - motion.speed(parting, &point.lever)).within(lanes.all(MOST_MISS));
        let whole = (impulse + (miss * mass - eased).round()).max(none).min(lanes.all(MOST_PUSH));
        let (change, felt) = motion.set(&mut point.lever, whole, mask);
        parting = parting + change * lanes.read(mobility);
        (added, greatest) = ([added[0] + felt[0], added[1] + felt[1]], greatest.max(change.abs()));
    }
    motion.shift(reread(normal), added);
    greatest
}

/// A bound on friction, from its sum of products with coefficients.
#[inline(always)]
fn friction_bound<L: Lanes>(lanes: L, sum: Sum<L>, most: Word<L>) -> Word<L> {
    let is_great = (most * lanes.all(1 << FACTOR_BITS) - sum).is_negative();
    let bound = sum.round() & !is_great | most & is_great;
    (0..FRICTION_BITS).fold(bound, |bound, _| bound + bound)
}

/// Solves twisting and then sliding where the mask holds.
#[inline(always)]
fn rub<L: Lanes, const UNEVEN: bool>(
    motion: &mut Motion<L, UNEVEN>,
    (points, slides, twist): (&[Point], &mut [Lever; 2], &mut Lever),
    (axes, [slide_mass, twist_mass], [friction, most_friction]): (&[[Words; 3]; 3], [&Words; 2], [&Words; 2]),
    mask: Word<L>,
) {
    let (lanes, none) = (motion.lanes, motion.lanes.all(0));
    let (mut push, mut grip) = (none, none * none);
    for point in points {
        let impulse = lanes.read(&point.lever.impulse);
        (push, grip) = (push + impulse, grip + impulse * lanes.read(&point.grip));
    }
    let had_friction =
        lanes.read(&twist.impulse) | lanes.read(&slides[0].impulse) | lanes.read(&slides[1].impulse);
    if !((push | had_friction.abs()).above(none) & mask).any() {
        return;
    }
    let whole = stopping(motion, none * none, twist, twist_mass);
    motion.set(
        twist,
        whole.within(friction_bound(lanes, grip, lanes.all(MOST_FRICTION >> FRICTION_BITS))),
        mask,
    );

    // One mass for both directions keeps a sliding body's friction opposite to its motion.
    let most = friction_bound(lanes, push * lanes.read(friction), lanes.read(most_friction));
    let grips = most.above(none) & mask;
    let mut wholes = [
        stopping(motion, motion.parting(&axes[0]), &slides[0], slide_mass) & grips,
        stopping(motion, motion.parting(&axes[1]), &slides[1], slide_mass) & grips,
    ];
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
    let (slides, axes) = reread((slides, axes));
    let (_, felt) = motion.set(&mut slides[0], wholes[0], mask);
    motion.shift(&axes[0], felt);
    let (_, felt) = motion.set(&mut slides[1], wholes[1], mask);
    motion.shift(&axes[1], felt);
}

/// The impulse that would stop a row of friction.
#[inline(always)]
fn stopping<L: Lanes, const UNEVEN: bool>(
    motion: &Motion<L, UNEVEN>,
    parting: Sum<L>,
    lever: &Lever,
    mass: &Words,
) -> Word<L> {
    let slip = motion.speed(parting, lever).within(motion.lanes.all(MOST_MISS));
    motion.lanes.read(&lever.impulse) - (slip * motion.lanes.read(mass)).round()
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

/// The factors that shorten vectors in a plane to a length where the mask holds, and are one elsewhere.
#[inline(never)]
fn shares_within([x, y, most, mask]: &[Words; 4]) -> Words {
    let mut shares = Words([1 << FACTOR_BITS; WIDTH]);
    for place in (0..WIDTH).filter(|&place| mask.0[place] != 0) {
        let [x, y, most] = [x, y, most].map(|words| u64::from(words.0[place].unsigned_abs()));
        shares.0[place] = over_root(most, x * x + y * y, FACTOR_BITS).min(1 << FACTOR_BITS) as i32;
    }
    shares
}
