//! One scalar constraint, as both forms of the direct solver take it.

use crate::model::twist::Twist;
use crate::solve::node::NodeIndex;
use crate::{Fx, Wide};

/// A row that asks for less than this, in m/s or rad/s, only holds its nodes together.
const IDLE_SPEED: Fx = crate::fx!(0.01);

/// One scalar constraint between two nodes.
#[derive(Clone, Copy, Default)]
pub(in crate::solve) struct Row {
    pub nodes: [NodeIndex; 2],
    pub jacobian: [Twist; 2],
    pub target: Fx,
    /// The speed that the row gives for each unit of impulse.
    pub compliance: Wide,
    /// The same between this row and the one before it in its link.
    pub coupling: Wide,
    /// The least and the greatest impulse.
    pub bounds: [Wide; 2],
    /// A guess going in, which says only whether to start on a bound, and the answer coming out.
    pub impulse: Wide,
}

impl Row {
    pub const UNBOUNDED: [Wide; 2] = [Wide::from_bits(-i128::MAX), Wide::MAX];
    pub const ONE_WAY: [Wide; 2] = [Wide::ZERO, Wide::MAX];

    /// Whether it can give no impulse at all.
    #[inline(always)]
    pub(super) fn is_idle(&self) -> bool {
        self.bounds == [Wide::ZERO; 2]
    }

    /// Whether its impulse goes with a speed that it asks for, and so adds energy.
    pub(super) fn does_work(&self) -> bool {
        self.target.abs() > IDLE_SPEED && (self.target < Fx::ZERO) == (self.impulse < Wide::ZERO)
    }

    /// The size of the joint impulse of rows at right angles, as [`rough_length`](crate::Vec3::rough_length) gives it.
    pub fn rough_impulse(rows: &[Self]) -> Wide {
        let sizes = rows.iter().map(|row| row.impulse.abs());
        (sizes.clone().sum::<Wide>() + sizes.max().unwrap_or_default()).scaled(-1)
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(in crate::solve) enum Status {
    #[default]
    Free,
    AtLeast,
    AtMost,
}

impl Status {
    /// Where a row's guess puts it.
    #[inline(always)]
    pub fn of(row: &Row) -> Self {
        match row.bounds {
            [least, _] if row.impulse <= least => Self::AtLeast,
            [_, most] if row.impulse >= most => Self::AtMost,
            _ => Self::Free,
        }
    }

    /// The impulse that it holds a row to.
    #[inline(always)]
    pub fn bound(self, row: &Row) -> Option<Wide> {
        match self {
            Self::Free => None,
            Self::AtLeast => Some(row.bounds[0]),
            Self::AtMost => Some(row.bounds[1]),
        }
    }
}
