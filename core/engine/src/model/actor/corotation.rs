//! The rotation of a soft body's material, followed a step at a time (Müller, Bender, Chentanez and Macklin, 2016).
//!
//! Each tetrahedron takes a step in each substep, so this is in raw bits. A matrix is its three columns.

use tautline_base::math::lean::{Lean, ONE, floor, mul};
use tautline_base::math::raw::product;

use crate::{Fx, Quat, fx};

/// No part of a deformation may be greater.
pub(super) const MOST_DEFORMATION: Fx = Fx::from_int(1 << 24);

/// Σ vectorᵢ · weightᵢ.
#[inline(always)]
pub(crate) fn combined([a, b, c]: &[Lean; 3], weights: Lean) -> Lean {
    let part = |at: usize| floor(Lean([a.0[at], b.0[at], c.0[at]]).products(weights));
    Lean([part(0), part(1), part(2)])
}

/// The matrix of a unit quaternion.
#[inline(always)]
pub(crate) fn axes_of(rotation: Quat) -> [Lean; 3] {
    let (Lean([x, y, z]), w) = (rotation.vector().into(), rotation.w.to_bits());
    let twice = |a: i64, b: i64| mul(2 * a, b);
    let [xx, yy, zz, xy, yz, zx] =
        [twice(x, x), twice(y, y), twice(z, z), twice(x, y), twice(y, z), twice(z, x)];
    let [wx, wy, wz] = [twice(w, x), twice(w, y), twice(w, z)];
    [
        Lean([ONE - yy - zz, xy + wz, zx - wy]),
        Lean([xy - wz, ONE - xx - zz, yz + wx]),
        Lean([zx + wy, yz - wx, ONE - xx - yy]),
    ]
}

/// One step from a rotation towards that of a deformation. It leads out of an inversion by the shortest way.
#[inline(always)]
pub(crate) fn turn_towards(rotation: Quat, deformation: &[Lean; 3]) -> Quat {
    let (axes, mut sums, mut all, mut least) = (axes_of(rotation), [0; 3], 0, i64::MAX);
    for (axis, column) in axes.iter().zip(deformation) {
        let stretch = floor(axis.products(*column)).abs();
        (all, least) = (all + stretch, least.min(stretch));
        for (at, sum) in sums.iter_mut().enumerate() {
            *sum += across(*axis, *column, at);
        }
    }
    let torque = Lean([floor(sums[0]), floor(sums[1]), floor(sums[2])]);
    // The true divisor about each axis is the sum of the other two stretches, which this is never far below.
    let divisor = (Fx::from_bits(all - least) + crate::Vec3::from(torque).max_norm()).max(fx!(0.001));
    let per_torque = (divisor + divisor).positive_recip().to_bits();
    let half_turn = torque.each(|part| mul(part, per_torque));
    let (vector, w) = (Lean::from(rotation.vector()), rotation.w.to_bits());
    let part = |at: usize| vector.0[at] + floor(product(half_turn.0[at], w) + across(half_turn, vector, at));
    let w = Fx::from_bits(w - floor(half_turn.products(vector)));
    Quat::from_parts(Lean([part(0), part(1), part(2)]).into(), w).renormalized()
}

/// One part of a cross product, with twice the fractional bits.
#[inline(always)]
pub(crate) fn across(a: Lean, b: Lean, at: usize) -> i128 {
    let (next, last) = ((at + 1) % 3, (at + 2) % 3);
    product(a.0[next], b.0[last]) - product(a.0[last], b.0[next])
}

/// A cross product that fits.
#[inline(always)]
pub(crate) fn cross(a: Lean, b: Lean) -> Lean {
    Lean([floor(across(a, b, 0)), floor(across(a, b, 1)), floor(across(a, b, 2))])
}
