//! Friction in a rig that touches: a drag that gives its limit at the last known speed of slip.
//!
//! That speed falls to a creep where the limit is enough, and grows where it is not. Unlike a bound, a drag that was
//! guessed wrongly adds no energy, and it leaves the solver no choices to try.

use tautline_base::limits::MAX_SPEED;
use tautline_base::math::lean::plane_length;

use crate::tolerances::{BREAKAWAY_GAIN, BREAKAWAY_SPEED, CREEP_SPEED, TOUCHING_MISFIT};
use crate::{Fx, Wide};

#[derive(Clone, Copy, Default)]
pub(super) struct Drag {
    /// One over the speed of slip at which the last solve was to give the limit.
    slowness: Fx,
    /// The speed of slip with which the substep began.
    pub first_slip: Fx,
}

/// What a solve has shown of a drag.
pub(super) struct Review {
    /// By how much it was off the impulse that it is due, if that is over a sixteenth.
    pub misfit: Wide,
    /// The speed of slip for the next solve, and for the next substep.
    pub slip: Fx,
    pub foreseen: Fx,
}

/// A speed of slip from its two parts.
#[inline(always)]
pub(super) fn speed_of(along: Fx, across: Fx) -> Fx {
    plane_length(along.to_bits(), across.to_bits()).min(MAX_SPEED)
}

/// The speed of slip of a contact that is loosened with all the others on its rope or actor.
///
/// A contact that sticks is stiffer than what it holds, so the first of a row takes the whole of a new load. Freed one
/// by one, each would pass it to the next. Loosened together, they share it by their limits.
#[inline(always)]
pub(super) fn loosened(slip: Fx) -> Fx {
    slip.max(BREAKAWAY_SPEED.half())
}

impl Drag {
    /// Readies it for a solve. A limit times what this gives is its stiffness, as a mass.
    #[inline(always)]
    pub fn aim(&mut self, slip: Fx) -> Fx {
        self.slowness = slip.max(CREEP_SPEED).positive_recip();
        self.slowness
    }

    /// Takes the limit that the solve was given, the one that is now due, and the speed of slip that came out.
    #[inline(always)]
    pub fn review(&self, [given, limit]: [Wide; 2], slip: Fx) -> Review {
        let excess = given * (slip * self.slowness) - limit;
        // A contact that breaks away would take many solves to gather speed from a creep. One that is only a little over
        // its limit must not let go, or it would overload the next, and a wrap that holds would creep.
        let next = match excess {
            _ if slip >= BREAKAWAY_SPEED || excess <= Wide::ZERO => slip,
            excess if excess >= limit => BREAKAWAY_SPEED,
            excess => (slip + (slip * (excess / limit).to_fx()).times(BREAKAWAY_GAIN)).min(BREAKAWAY_SPEED),
        };
        // A drag that lagged a slip that changes would give too much as that gathers speed, and let it creep on for long.
        let gain = (slip - self.first_slip).clamp(-slip.over(4), slip.half());
        // Too little friction on a slow slip takes many solves to mend, and does little harm.
        let misfit = if slip > TOUCHING_MISFIT { excess.abs() } else { excess };
        Review {
            misfit: if misfit > limit.scaled(-4) { misfit } else { Wide::ZERO },
            slip: next,
            foreseen: (next + if next == slip { gain } else { Fx::ZERO }).min(MAX_SPEED),
        }
    }
}
