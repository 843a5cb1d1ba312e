//! The parts that take freedoms away: the point, and the alignment.
//!
//! With p the pivots, a and b the two axes, and q the turn from frame B to frame A, what must stay
//! zero is
//!
//! ```text
//! point      p_a − p_b    along the world's axes, or for a slider along B's x and y
//! alignment  b×a          along B's x and y for a hinge, and otherwise 2·q.xyz along all of B's
//! ```

use tautline_base::math::unsaturated::rotation_matrix;

use super::part::{Demand, Line, Lines};
use crate::{Fx, JointKind, Mat3, Pose, Quat, Vec3};

/// Some of three lines at right angles, and the error along each.
#[derive(Clone, Copy, Default)]
pub(super) struct Lock {
    axes: Mat3,
    pub count: usize,
    pub error: Vec3,
}

impl Lock {
    /// Along so many of the first of some axes.
    pub fn along(axes: Mat3, count: usize, error: Vec3) -> Self {
        Self { axes, count, error }
    }

    /// `axes` are frame B's, and `relative` is frame A in them.
    #[inline]
    pub fn point(kind: JointKind, gap: Vec3, axes: Mat3, relative: &Pose) -> Self {
        match kind {
            JointKind::Slider => Self { axes, count: 2, error: Vec3 { z: Fx::ZERO, ..relative.position } },
            _ => Self { axes: Mat3::IDENTITY, count: 3, error: gap },
        }
    }

    #[inline]
    pub fn alignment(kind: JointKind, axes: Mat3, turn: Quat) -> Self {
        match kind {
            JointKind::Ball | JointKind::Distance | JointKind::Gear => {
                Self { axes, count: 0, error: Vec3::ZERO }
            }
            JointKind::Hinge | JointKind::Wheel => {
                Self { axes, count: 2, error: tilt(rotation_matrix(turn).columns[2]) }
            }
            JointKind::Fixed | JointKind::Slider => {
                let half = if turn.w < Fx::ZERO { -turn.vector() } else { turn.vector() };
                Self { axes, count: 3, error: half + half }
            }
        }
    }

    /// `line` is [`Lines::sliding`] or [`Lines::turning`], and `closing` a velocity in the lock's axes.
    #[inline(always)]
    pub fn parts(
        &self,
        lines: &Lines,
        line: impl Fn(&Lines, Vec3) -> Line,
        closing: Vec3,
        emit: &mut impl FnMut(Line, Demand),
    ) {
        for (&axis, closing) in self.axes.columns.iter().zip(closing.to_array()).take(self.count) {
            emit(line(lines, axis), Demand::Hold { closing });
        }
    }
}

/// z×`axis`, but kept at unit length beyond a right angle, so that a flipped axis comes round too.
fn tilt(axis: Vec3) -> Vec3 {
    let sine = Vec3::new(-axis.y, axis.x, Fx::ZERO);
    if axis.z >= Fx::ZERO { sine } else { sine.normalized().unwrap_or(Vec3::X) }
}
