//! How a body turns when it is pushed.

use tautline_base::math::unsaturated::LeanVector;

use crate::{Fx, Mat3, Vec3, fx};

/// Two unit vectors with this cosine are one, but for rounding.
pub(crate) const ALIGNED: Fx = fx!(0.99999999);

/// The matrix F for which F·Fᵀ is the inverse inertia for each unit of mass, in world axes.
///
/// `axes` are the principal axes. Each lock takes one direction out of F, which leaves the exact
/// response of a body that a bearing stops from turning about that axis.
#[inline(always)]
pub(crate) fn turn_root(axes: &Mat3, inverse_gyration: Vec3, locks: [bool; 3]) -> Mat3 {
    if locks != [false; 3]
        && let Some(free) = free_axes(axes, locks)
    {
        return planar(free, inverse_gyration);
    }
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

/// For a body that cannot turn, or only about one of its principal axes as in a 2D game: each of those as a world axis, or
/// zero if it is locked. They stay the same as it turns.
#[inline]
pub(crate) fn free_axes(axes: &Mat3, locks: [bool; 3]) -> Option<Mat3> {
    let free = match locks {
        [true, true, true] => return Some(Mat3::ZERO),
        [false, true, true] => 0,
        [true, false, true] => 1,
        [true, true, false] => 2,
        _ => return None,
    };
    let principal = axes.columns.iter().position(|axis| axis.to_array()[free].abs() >= ALIGNED)?;
    let mut kept = Mat3::ZERO;
    kept.columns[principal] = Vec3::AXES[free];
    Some(kept)
}

/// Such axes, each at a length.
#[inline]
pub(crate) fn planar(Mat3 { columns: [a, b, c] }: Mat3, lengths: Vec3) -> Mat3 {
    Mat3 { columns: [a.lean_mul(lengths.x), b.lean_mul(lengths.y), c.lean_mul(lengths.z)] }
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
