//! One body of a pile.
//!
//! Its record holds its velocity, then its spin about each principal axis times the radius of gyration,
//! which is a speed too. The axes are those at the start of the tick, as its patches' levers are.

use alloc::vec::Vec;

use tautline_base::math::Fine;
use tautline_base::math::lean::{Lean, top};
use tautline_base::math::raw::{product, round_shift};
use tautline_base::simd::lanes::{FACTOR_BITS, HALF, Record};

use super::batch::SPEED_BITS;
use crate::model::twist::Twist;
use crate::solve::clock::Clock;
use crate::solve::motion::{Mover, principal_axes, store_motion};
use crate::solve::node::{Node, pose_about};
use crate::tolerances::GENTLE_SPIN;
use crate::{Body, BodyId, Fx, Pose, Quat, Vec3, fx};

/// How many more fractional bits a record has than an [`Fx`].
const FINER: u32 = SPEED_BITS + FACTOR_BITS - 32;
/// The bound on each part of a record, as the bits of an [`Fx`].
const MOST_SPEED: i64 = 16 << 32;
/// The fractional bits of a block's `root`, whose parts the least radius of gyration keeps within 2¹⁴.
pub(super) const ROOT_BITS: u32 = 47;
const MOST_REACH: Fx = fx!(1024);
/// Each part of a spin holds half a bit more than its value, so that the lanes round it by flooring.
pub(super) const AT_REST: Record = [[0, 0], [0, HALF as i64], [HALF as i64; 2]];

#[derive(Clone, Copy, Default)]
pub(super) struct Block {
    /// `None` for the one that stands for all that does not move.
    pub id: Option<BodyId>,
    pub mass: Fx,
    pub center: Vec3,
    /// Each principal axis over its radius of gyration.
    pub root: [Lean; 3],
    /// The colours that its patches have taken, and the rounds that they need.
    pub colours: u64,
    pub rounds: u32,
    /// The change of its record in a substep from gravity and forces.
    fall: [Lean; 2],
    losses: [Fine; 2],
    /// Each part of its record's spin is gentle within this power of two.
    gentle: i64,
    /// The sums of its velocity over the substeps, and of its spin over those in which that was gentle.
    travel: [Lean; 2],
    /// Its place among the bodies that have turned faster, if it has.
    spinner: Option<u32>,
    /// How far its surface has moved in the tick, or more.
    pub drift: Fx,
    /// Whether its record has left its bounds.
    pub is_wild: bool,
    /// Whether its island was still a pile when that was last asked.
    pub is_piled: bool,
}

fn parts([[x, y], [z, a], [b, c]]: Record) -> [Lean; 2] {
    [Lean([x, y, z]), Lean([a, b, c])]
}

fn record([Lean([x, y, z]), Lean([a, b, c])]: [Lean; 2]) -> Record {
    [[x, y], [z, a], [b, c]]
}

/// A record's parts as the bits of [`Fx`]s.
fn coarse(record: Record) -> [Lean; 2] {
    let [velocity, spin] = parts(record);
    let round = |part: i64| ((part >> (FINER - 1)) + 1) >> 1;
    [velocity.each(round), spin.each(|part| round(part.wrapping_sub(HALF.into())))]
}

fn add(to: &mut Record, changes: [Lean; 2]) {
    let changes = record(changes);
    for (sum, change) in to.as_flattened_mut().iter_mut().zip(changes.as_flattened()) {
        *sum = sum.wrapping_add(change << FINER);
    }
}

fn is_tame(part: Vec3) -> bool {
    Lean::from(part).any_bits() < MOST_SPEED as u64
}

impl Block {
    /// `None` if the body is locked, or too large or too fast for the lanes.
    pub fn new(id: BodyId, body: &Body, gravity: Vec3, clock: &Clock) -> Option<(Self, Record)> {
        let (props, gyration) = (&body.props, body.spread.gyration);
        if [props.lock_translation, props.lock_rotation] != [[false; 3]; 2] || body.reach > MOST_REACH {
            return None;
        }
        let axes = principal_axes(body.pose.rotation, body.spread.axes);
        let column = |axis: Vec3, radius: Fx| {
            let inverse = radius.positive_recip().to_bits() << (ROOT_BITS - 32);
            Lean::from(axis).each(|part| top(product(part << 29, inverse)) << 3)
        };
        let [a, b, c] = axes.columns;
        let root = [column(a, gyration.x), column(b, gyration.y), column(c, gyration.z)];
        let (fall, mut twist) = Mover::kicks(body, gravity, clock);
        if twist != Vec3::ZERO {
            twist = axes.transpose_mul(twist).scaled_by(gyration.map(Fx::positive_recip));
        }
        let spin = axes.transpose_mul(body.angular_velocity).scaled_by(gyration);
        if ![body.velocity, spin, fall, twist].into_iter().all(is_tame) {
            return None;
        }
        let block = Self {
            id: Some(id),
            mass: props.mass,
            center: body.center_of_mass(),
            root,
            fall: [fall.into(), twist.into()],
            losses: [clock.loss(props.linear_damping), clock.loss(props.angular_damping)],
            gentle: 1 << (gyration.x.min(gyration.y).min(gyration.z) * GENTLE_SPIN).to_bits().ilog2(),
            ..Self::default()
        };
        let mut record = AT_REST;
        add(&mut record, [body.velocity.into(), spin.into()]);
        Some((block, record))
    }

    /// Applies gravity, forces and damping.
    #[inline(always)]
    pub fn accelerate(&self, record: &mut Record) {
        if self.losses != [Fine::ZERO; 2] {
            let motion = coarse(*record);
            add(record, [0, 1].map(|at| (-(Vec3::from(motion[at]) * self.losses[at])).into()));
        }
        add(record, self.fall);
    }

    /// Its motion as the bits of [`Fx`]s. If that is out of bounds, it is stopped and marked.
    #[inline]
    fn checked(&mut self, record: &mut Record) -> [Lean; 2] {
        let motion = coarse(*record);
        if motion[0].is_within(MOST_SPEED) && motion[1].is_within(MOST_SPEED) {
            return motion;
        }
        (self.is_wild, *record) = (true, AT_REST);
        Default::default()
    }

    #[inline]
    pub fn check(&mut self, record: &mut Record) {
        self.checked(record);
    }

    /// Moves on by a substep, and tells whether the turn is still to be made, by [`spin`](Self::spin).
    #[inline]
    pub fn advance(&mut self, record: &mut Record) -> bool {
        let [velocity, spin] = self.checked(record);
        let is_gentle = spin.is_within(self.gentle);
        self.travel[0] = self.travel[0] + velocity;
        if is_gentle {
            self.travel[1] = self.travel[1] + spin;
        }
        !is_gentle
    }

    /// Turns it through a substep as any other body is turned.
    pub fn spin(
        &mut self,
        record: &mut Record,
        body: &Body,
        spinners: &mut Vec<(Mover, Node)>,
        clock: &Clock,
    ) {
        let Some(id) = self.id else { return };
        let index = *self.spinner.get_or_insert_with(|| {
            let mut node = Node::BLANK;
            spinners.push((Mover::new(id, body, &mut node, Vec3::ZERO, clock), node));
            spinners.len() as u32 - 1
        });
        let ((mover, node), before) = (&mut spinners[index as usize], self.in_world(coarse(*record)[1]));
        node.velocity = Twist { linear: Vec3::ZERO, angular: before };
        mover.advance(node, clock);
        if node.velocity.angular != before {
            let axes = principal_axes(body.pose.rotation, body.spread.axes);
            let change = axes.transpose_mul(node.velocity.angular - before).scaled_by(body.spread.gyration);
            add(record, [Lean::default(), change.into()]);
        }
    }

    /// A record's spin in rad/s about the world's axes.
    fn in_world(&self, Lean([a, b, c]): Lean) -> Vec3 {
        let [x, y, z] = self.root;
        let part = |at: usize| {
            round_shift(product(x.0[at], a) + product(y.0[at], b) + product(z.0[at], c), ROOT_BITS) as i64
        };
        Lean([part(0), part(1), part(2)]).into()
    }

    /// Ends the tick: moves its centre, notes its drift, and gives its pose.
    pub fn finish(&mut self, body: &Body, spinners: &[(Mover, Node)], clock: &Clock) -> Pose {
        let (shift, turn) = (Vec3::from(self.travel[0]) * clock.h, self.in_world(self.travel[1]) * clock.h);
        let mut rotation =
            self.spinner.map_or(body.pose.rotation, |index| spinners[index as usize].1.rotation);
        if turn != Vec3::ZERO {
            rotation = (Quat::from_parts(turn.map(Fx::half), Fx::ONE) * rotation).renormalized();
        }
        self.center += shift;
        self.drift = if self.spinner.is_some() {
            Fx::MAX
        } else {
            shift.rough_length() + turn.rough_length() * body.reach
        };
        pose_about(body, self.center, rotation)
    }

    /// Writes the tick's result back.
    pub fn store(&self, record: Record, pose: Pose, body: &mut Body) {
        let [velocity, spin] = coarse(record);
        store_motion(pose, Twist { linear: velocity.into(), angular: self.in_world(spin) }, body);
        body.is_piled = true;
    }
}
