//! Moves constraints on and off their bounds, by the primal-dual active set method (Hintermüller, Ito and Kunisch, 2002).

use core::ops::{BitOr, BitOrAssign};

use super::Bounds;
use crate::solve::direct::row::Status;
use crate::tolerances::WIRE_PIVOT_SLOP;
use crate::{Fx, Wide};

/// What a solution is worth.
#[derive(Clone, Copy, Default)]
pub(in crate::solve) struct Verdict {
    /// Something pulls that may only push, or the like.
    pub is_wrong: bool,
    /// Some latch will turn before the next solve.
    pub can_move: bool,
    /// A force that a spring was sized by has proved far off.
    pub is_rough: bool,
    /// Something must act that has no place in the matrix.
    pub is_stale: bool,
}

impl BitOr for Verdict {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            is_wrong: self.is_wrong | other.is_wrong,
            can_move: self.can_move | other.can_move,
            is_rough: self.is_rough | other.is_rough,
            is_stale: self.is_stale | other.is_stale,
        }
    }
}

impl BitOrAssign for Verdict {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Setting {
    status: Status,
    /// Whether it has given up its gap, and holds its two sides where they are.
    is_cut_short: bool,
}

/// Whether a constraint is free or on a bound, in the last solve and in the next.
#[derive(Clone, Copy, Default)]
pub(in crate::solve) struct Latch {
    now: Setting,
    next: Setting,
    /// How often it has been put on a bound.
    releases: u8,
    /// Whether it seeks no speed at all, and so does no work.
    is_halted: bool,
}

impl Latch {
    #[inline(always)]
    pub fn new(status: Status) -> Self {
        let setting = Setting { status, is_cut_short: false };
        Self { now: setting, next: setting, releases: 0, is_halted: false }
    }

    /// For one that acts one way.
    #[inline(always)]
    pub fn acting(acts: bool) -> Self {
        Self::new(if acts { Status::Free } else { Status::AtLeast })
    }

    #[inline(always)]
    pub fn status(self) -> Status {
        self.now.status
    }

    #[inline(always)]
    pub fn is_free(self) -> bool {
        self.now.status == Status::Free
    }

    /// Whether it is free and seeks a speed.
    #[inline(always)]
    pub fn seeks(self) -> bool {
        self.is_free() && !self.is_halted
    }

    /// A miss that was measured against a target, as the constraint now seeks it.
    #[inline(always)]
    pub fn miss(self, miss: Fx, target: Fx) -> Fx {
        if self.is_halted {
            miss - target
        } else if self.now.is_cut_short {
            miss - target.min(Fx::ZERO)
        } else {
            miss
        }
    }

    /// The status that one which acts one way is due, from how far it falls short.
    #[inline(always)]
    pub fn due_one_way(self, shortfall: Fx) -> Status {
        let least = if self.is_free() { Fx::ZERO } else { WIRE_PIVOT_SLOP };
        if shortfall >= least { Status::Free } else { Status::AtLeast }
    }

    /// The same for any, from the impulse that its spring would give if it fell short by so much more.
    pub fn due(self, bounds: Bounds, spring: impl Fn(Fx) -> Wide) -> Status {
        match self.now.status {
            Status::Free if spring(Fx::ZERO) < bounds[0] => Status::AtLeast,
            Status::Free if spring(Fx::ZERO) > bounds[1] => Status::AtMost,
            status if bounds[0] == bounds[1] => status,
            Status::AtLeast if spring(-WIRE_PIVOT_SLOP) <= bounds[0] => Status::AtLeast,
            Status::AtMost if spring(WIRE_PIVOT_SLOP) >= bounds[1] => Status::AtMost,
            _ => Status::Free,
        }
    }

    /// Chooses its next setting, and tells whether that differs.
    ///
    /// One that has had its `releases` stays free, so that nothing passes through. If it would then pull its two sides
    /// across a gap, it holds them where they are. With no releases, all that have a gap do so: that cuts motion short,
    /// and adds no energy whatever the next solution is.
    #[inline(always)]
    pub fn choose(&mut self, due: Status, has_gap: bool, releases: u8) -> bool {
        let status = if self.is_free() && self.releases >= releases { Status::Free } else { due };
        let cuts = status == Status::Free && has_gap && (releases == 0 || status != due);
        self.next = Setting { status, is_cut_short: self.now.is_cut_short || cuts };
        // Reading back both bytes at once would wait for their stores.
        status != self.now.status || cuts && !self.now.is_cut_short
    }

    /// The same for one with a bound that is not zero, such as friction or a motor. That stays on its bound.
    #[inline(always)]
    pub fn choose_capped(&mut self, due: Status, releases: u8) -> bool {
        self.next.status = if !self.is_free() && self.releases >= releases { self.now.status } else { due };
        self.will_turn()
    }

    /// It keeps its status.
    pub fn halt(&mut self) {
        (self.next, self.is_halted) = (self.now, true);
    }

    #[inline(always)]
    pub fn will_turn(self) -> bool {
        self.next != self.now
    }

    #[inline(always)]
    pub fn turn(&mut self) {
        self.releases += u8::from(self.next.status != self.now.status && self.next.status != Status::Free);
        self.now = self.next;
    }
}
