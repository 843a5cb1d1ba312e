//! Whether an edge or a contact, which acts one way, is taken to act in the next solve.
//!
//! A slack rope has many that are just about to. Small errors are therefore left to the next substep, which starts from
//! what this one has found.

use super::latch::Latch;
use crate::solve::direct::row::Status;

/// What the last solve found.
#[derive(Clone, Copy, Default, PartialEq)]
pub(in crate::solve) enum Stance {
    /// Nothing yet in this substep.
    #[default]
    Open,
    Acts,
    Rests,
    /// It acted the wrong way.
    Released,
}

impl Stance {
    #[inline(always)]
    pub fn after(latch: Latch, due: Status) -> Self {
        match due {
            Status::AtLeast if latch.is_free() => Self::Released,
            Status::AtLeast => Self::Rests,
            _ => Self::Acts,
        }
    }

    /// For one that has an impulse or not, and that the substep's first velocities would violate or not.
    #[inline(always)]
    pub fn guess(self, has_impulse: bool, is_foreseen: impl FnOnce() -> bool) -> Latch {
        Latch::acting(has_impulse || self == Self::Acts || self == Self::Open && is_foreseen())
    }

    #[inline(always)]
    pub fn end_substep(&mut self) {
        if *self == Self::Rests {
            *self = Self::Open;
        }
    }
}
