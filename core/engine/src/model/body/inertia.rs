//! How a body turns when it is pushed.

use tautline_base::math::unsaturated::LeanVector;

use crate::{Fx, Mat3, Vec3};

/// The matrix F for which F·Fᵀ is the inverse inertia for each unit of mass, in world axes.
///
/// `axes` are the principal axes. Each lock takes one direction out of F, which leaves the exact
/// response of a body that a bearing stops from turning about that axis.
#[inline(always)]
pub(crate) fn turn_root(axes: &Mat3, inverse_gyration: Vec3, locks: [bool; 3]) -> Mat3 {
    let [a, b, c] = axes.columns;
    let root = Mat3 {
        columns: [
            a.lean_mul(inverse_gyration.x),
            b.lean_mul(inverse_gyration.y),
            c.lean_mul(inverse_gyration.z),
        ],
    };
    if locks == [false; 3] { root } else { locked(root, locks) }
}

#[inline(never)]
fn locked(root: Mat3, locks: [bool; 3]) -> Mat3 {
    let mut rows = root.transpose().columns;
    for axis in (0..3).filter(|&axis| locks[axis]) {
        if let Some(held) = rows[axis].normalized() {
            rows = rows.map(|row| row - held * row.dot(held));
        }
        rows[axis] = Vec3::ZERO;
    }
    Mat3 { columns: rows }.transpose()
}

/// The vector with its locked components at zero.
#[inline(always)]
pub(crate) fn unlocked(vector: Vec3, [x, y, z]: [bool; 3]) -> Vec3 {
    let keep = |part, locked| if locked { Fx::ZERO } else { part };
    Vec3::new(keep(vector.x, x), keep(vector.y, y), keep(vector.z, z))
}
