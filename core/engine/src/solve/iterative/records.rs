//! The bodies' velocities as the lanes see them.
//!
//! A record holds a body's velocity, and then its spin about each principal axis times the radius of gyration, which is
//! a speed too. Only changes pass between a record and its node, so a steady motion is never rounded.

use alloc::vec::Vec;

use tautline_base::math::lean::Lean;
use tautline_base::math::unsaturated::{LeanMatrix, LeanVector};
use tautline_base::simd::lanes::{FACTOR_BITS, HALF, Record};

use super::unit::Unit;
use crate::model::body::{free_axes, planar, turn_root};
use crate::model::twist::Twist;
use crate::solve::node::{Node, NodeIndex};
use crate::{Fx, Mat3, Vec3};

/// Each part of a spin holds half a bit more than its value, so that the lanes round it by flooring.
const AT_REST: Record = [[0, 0], [0, HALF as i64], [HALF as i64; 2]];

/// A spin in either form is held to this, so that its product with a radius of gyration or the inverse of one fits.
const MOST_SPIN: Fx = Fx::from_int(1 << 14);

#[derive(Clone, Copy, Default)]
pub(super) struct Entry {
    /// Each column is the spin for a unit of that part of the record.
    pub root: Mat3,
    /// Each column is the angular momentum for the same, over the mass.
    momentum: Mat3,
    /// No part of the root is above 2 to the power of this.
    pub power: i32,
    /// Whether both are multiples of the identity.
    pub is_isotropic: bool,
    /// Whether they stay as they are while the body turns.
    is_steady: bool,
    /// The node's velocity and the record when they last agreed.
    agreed: (Twist, Record),
}

/// By node. The first stands for all that cannot be moved.
#[derive(Default)]
pub(super) struct Records {
    /// They are padded to a power of two.
    pub list: Vec<Record>,
    pub entries: Vec<Entry>,
}

#[inline(always)]
fn parts([[x, y], [z, a], [b, c]]: Record) -> [Lean; 2] {
    [Lean([x, y, z]), Lean([a, b, c])]
}

#[inline(always)]
fn add(record: &mut Record, [Lean([x, y, z]), Lean([a, b, c])]: [Lean; 2]) {
    for (sum, change) in record.as_flattened_mut().iter_mut().zip([x, y, z, a, b, c]) {
        *sum = sum.wrapping_add(change);
    }
}

/// Comparing with `!=` would call the library.
#[inline(always)]
fn differ(a: &[i64], b: &[i64]) -> bool {
    a.iter().zip(b).fold(0, |bits, (a, b)| bits | a ^ b) != 0
}

/// What a record has gained over another, in m/s.
#[inline(always)]
fn gain(record: Record, over: Record, unit: Unit) -> [Vec3; 2] {
    let mut difference = record;
    for (part, was) in difference.as_flattened_mut().iter_mut().zip(over.as_flattened()) {
        *part = part.wrapping_sub(*was);
    }
    let [velocity, spin] = parts(difference);
    [unit.velocity(velocity), unit.velocity(spin)]
}

impl Entry {
    /// Takes a movable node's present axes.
    #[inline(always)]
    pub fn orient(&mut self, node: &Node) {
        let Some(rotor) = &node.rotor else { return };
        let ([a, b, c], Vec3 { x, y, z }) = (rotor.axes.columns, rotor.gyration);
        let greatest = rotor.inverse_gyration.any_bits() | 1 << (FACTOR_BITS - 1);
        self.power = greatest.ilog2() as i32 - 31;
        self.is_isotropic = x == y && y == z && rotor.locks == [false; 3];
        let free = if rotor.locks == [false; 3] { None } else { free_axes(&rotor.axes, rotor.locks) };
        self.is_steady = self.is_isotropic || free.is_some();
        if let Some(free) = free {
            (self.root, self.momentum) = (planar(free, rotor.inverse_gyration), planar(free, rotor.gyration));
            return;
        }
        if self.is_isotropic {
            let diagonal = |part: Fx| Mat3 {
                columns: [Vec3::X.lean_mul(part), Vec3::Y.lean_mul(part), Vec3::Z.lean_mul(part)],
            };
            (self.root, self.momentum) = (diagonal(rotor.inverse_gyration.x), diagonal(x));
            return;
        }
        self.root = turn_root(&rotor.axes, rotor.inverse_gyration, rotor.locks);
        self.momentum = Mat3 { columns: [a.lean_mul(x), b.lean_mul(y), c.lean_mul(z)] };
        if rotor.locks != [false; 3] {
            self.momentum = self.momentum * (self.momentum.transpose() * self.root);
        }
    }

    /// The root's columns over its power, as factors.
    #[inline(always)]
    pub fn factors(&self) -> [Lean; 3] {
        let ([a, b, c], shift) = (self.root.columns, self.power + 32 - FACTOR_BITS as i32);
        let column = |column: Vec3| Lean::from(column).each(|part| part >> shift);
        [column(a), column(b), column(c)]
    }

    /// A velocity with a gain of its record.
    #[inline(always)]
    fn sped(&self, velocity: &Twist, linear: Vec3, spin: Vec3) -> Twist {
        let spin = Vec3::from(Lean::from(spin).held(MOST_SPIN));
        let angular =
            if self.is_isotropic { spin.lean_mul(self.root.columns[0].x) } else { self.root.lean_mul(spin) };
        Twist { linear: velocity.linear + linear, angular: velocity.angular + angular }
    }

    #[inline(always)]
    fn whitened(&self, velocity: &Twist) -> [Vec3; 2] {
        let spin = Vec3::from(Lean::from(velocity.angular).held(MOST_SPIN));
        [
            velocity.linear,
            if self.is_isotropic {
                spin.lean_mul(self.momentum.columns[0].x)
            } else {
                self.momentum.lean_transpose_mul(spin)
            },
        ]
    }
}

impl Records {
    pub fn reset(&mut self, nodes: usize) {
        self.list.resize(nodes.next_power_of_two(), AT_REST);
        self.entries.resize(nodes, Entry::default());
    }

    /// Starts some bodies' records from their nodes, in the least unit from `least` up that holds them all.
    #[inline]
    pub fn load(&mut self, bodies: &[NodeIndex], nodes: &[Node], least: Unit) -> Unit {
        let mut bits = 0;
        for &at in bodies {
            let (entry, velocity) = (&mut self.entries[at], nodes[at].velocity);
            let [linear, spin] = entry.whitened(&velocity);
            bits |= linear.any_bits() | spin.any_bits();
            entry.agreed.0 = Twist { linear, angular: spin };
        }
        let unit = Unit::holding(bits).max(least);
        for &at in bodies {
            let (entry, mut record) = (&mut self.entries[at], AT_REST);
            add(&mut record, [unit.parts(entry.agreed.0.linear), unit.parts(entry.agreed.0.angular)]);
            (self.list[at], entry.agreed) = (record, (nodes[at].velocity, record));
        }
        unit
    }

    /// Takes on what has changed a node's velocity since the two agreed, and gives the bits of that.
    #[inline(always)]
    pub fn pull(&mut self, at: NodeIndex, node: &Node, unit: Unit) -> u64 {
        let (entry, record) = (&mut self.entries[at], &mut self.list[at]);
        let (was, is) = (&entry.agreed.0, &node.velocity);
        let differs = |a: Vec3, b: Vec3| differ(&Lean::from(a).0, &Lean::from(b).0);
        if !(differs(was.linear, is.linear) | differs(was.angular, is.angular)) {
            return 0;
        }
        let [linear, spin] =
            entry.whitened(&Twist { linear: is.linear - was.linear, angular: is.angular - was.angular });
        let change = [unit.parts(linear), unit.parts(spin)];
        [record, &mut entry.agreed.1].into_iter().for_each(|record| add(record, change));
        entry.agreed.0 = *is;
        linear.any_bits() | spin.any_bits()
    }

    /// Gives a node what its record has gained since the two agreed.
    #[inline(always)]
    pub fn push(&mut self, at: NodeIndex, node: &mut Node, unit: Unit) {
        let (entry, record) = (&mut self.entries[at], self.list[at]);
        if differ(record.as_flattened(), entry.agreed.1.as_flattened()) {
            let [linear, spin] = gain(record, entry.agreed.1, unit);
            let velocity = entry.sped(&node.velocity, linear, spin);
            (node.velocity, entry.agreed) = (velocity, (velocity, record));
            if !velocity.is_well_within_limits() {
                node.velocity.hold_within_limits();
                entry.agreed.0 = node.velocity;
            }
        }
    }

    /// The same for a body that has turned since, which takes the gain as an angular momentum. It is oriented anew.
    #[inline(always)]
    pub fn push_turned(&mut self, at: NodeIndex, node: &mut Node, unit: Unit) {
        let entry = &mut self.entries[at];
        if entry.is_steady {
            return self.push(at, node, unit);
        }
        let [linear, spin] = gain(self.list[at], entry.agreed.1, unit);
        let momentum = entry.momentum.lean_mul(Lean::from(spin).held(MOST_SPIN).into());
        entry.orient(node);
        node.velocity = entry.sped(&node.velocity, linear, entry.root.transpose_mul(momentum));
        node.velocity.hold_within_limits();
    }
}
