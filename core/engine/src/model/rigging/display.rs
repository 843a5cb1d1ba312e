//! What a host draws to show how far each group has got.

use super::HookState;
use crate::{Fx, Vec3};

/// What a [`Marker`] shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MarkerState {
    /// No valid partner is near enough.
    OutOfRange,
    /// One is, but nothing acts on this point.
    InRange,
    /// It is being drawn to its partner.
    Attracting,
    /// It holds its partner, and may not let go.
    Attached,
    /// It holds its partner, and may let go.
    Detachable,
}

impl MarkerState {
    /// Its name in a trace, such as `attracting`.
    pub fn label(self) -> &'static str {
        match self {
            Self::OutOfRange => "out_of_range",
            Self::InRange => "in_range",
            Self::Attracting => "attracting",
            Self::Attached => "attached",
            Self::Detachable => "detachable",
        }
    }

    /// That of a point in a group's state. `is_attached` is `None` if it has no partner.
    pub(crate) fn of(group: HookState, is_attached: Option<bool>, is_detachable: bool) -> Self {
        match is_attached {
            None if group == HookState::OutOfRange => Self::OutOfRange,
            None => Self::InRange,
            Some(false) => Self::Attracting,
            Some(true) if is_detachable => Self::Detachable,
            Some(true) => Self::Attached,
        }
    }

    pub(crate) fn of_group(group: HookState, is_detachable: bool) -> Self {
        Self::of(group, group.is_engaged().then_some(group == HookState::Hooked), is_detachable)
    }
}

/// A ball to draw at a group's centroid, or at one of its points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Marker {
    /// The point's index, or `None` for the centroid.
    pub point: Option<u32>,
    /// Its centre, in the world.
    pub position: Vec3,
    /// Its radius, in metres.
    pub size: Fx,
    /// What it shows.
    pub state: MarkerState,
    /// The group's colour for that: red, green, blue and alpha.
    pub color: [u8; 4],
}
