//! Sets of players, and proposals of who plays on.

use core::cmp::Reverse;
use core::ops::{BitAnd, BitOr, Sub};

use serde::{Deserialize, Serialize};

/// A set of seats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Seats(u8);

impl Seats {
    pub const NONE: Self = Self(0);

    pub fn only(seat: usize) -> Self {
        Self(1 << seat)
    }

    pub fn has(self, seat: usize) -> bool {
        self.covers(Self::only(seat))
    }

    pub fn covers(self, other: Self) -> bool {
        self & other == other
    }

    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn iter(self) -> impl Iterator<Item = usize> + Clone {
        (0..u8::BITS as usize).filter(move |&seat| self.has(seat))
    }

    /// Of two groups that have lost each other, the one that ranks higher holds the match.
    pub fn rank(self) -> impl Ord {
        (self.len(), Reverse(self.0.trailing_zeros()))
    }
}

impl FromIterator<usize> for Seats {
    fn from_iter<I: IntoIterator<Item = usize>>(seats: I) -> Self {
        seats.into_iter().map(Self::only).fold(Self::NONE, BitOr::bitor)
    }
}

impl BitAnd for Seats {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Seats {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Sub for Seats {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

/// Who plays a round. It starts once all who stay have proposed the same lineup.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Lineup {
    /// Counts the match's rounds from 1.
    pub number: u64,
    /// Those who played the round before.
    pub stay: Seats,
    /// Those who have followed the match, and now take their seats.
    pub join: Seats,
}

impl Lineup {
    pub fn members(self) -> Seats {
        self.stay | self.join
    }
}
