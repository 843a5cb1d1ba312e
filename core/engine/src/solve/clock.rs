//! The lengths of a tick and a substep.

use tautline_base::math::Fine;

use crate::tolerances::{CONTACT_RATE, LEAST_OVERTAKING_TURN, NOMINAL_GRAVITY};
use crate::{Fx, Settings, Vec3, Wide};

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Clock {
    pub tick_rate: u32,
    pub substeps: u32,
    /// Substeps in a second. It is whole, so a distance becomes a speed with no rounding.
    pub rate: u32,
    /// A substep in seconds.
    pub h: Fine,
}

impl Clock {
    pub fn new(settings: &Settings, substeps: u32) -> Self {
        let rate = settings.tick_rate * substeps;
        Self { tick_rate: settings.tick_rate, substeps, rate, h: Fine::recip(rate) }
    }

    /// For how many substeps the contacts that were found will do.
    pub fn leg(&self) -> u32 {
        self.rate.div_ceil(CONTACT_RATE)
    }

    /// How many of those are left of the tick as a substep starts.
    pub fn left_of_leg(&self, substep: u32) -> u32 {
        (self.leg() - substep % self.leg()).min(self.substeps - substep)
    }

    /// The time that some substeps take.
    pub fn lengths(&self, substeps: u32) -> Fine {
        Fine::from_wide(self.h.to_wide().times(substeps))
    }

    /// How many times longer a substep is than one at an earlier rate.
    pub fn since(&self, rate: u32) -> Fx {
        if rate == self.rate { Fx::ONE } else { Fx::ONE.times(rate).over(self.rate) }
    }

    /// The velocity that covers an offset in one substep.
    #[inline(always)]
    pub fn covering(&self, offset: Vec3) -> Vec3 {
        offset.map(|part| part.times(self.rate))
    }

    /// What an impulse adds to a force that is averaged over the tick.
    #[inline]
    pub fn force(&self, impulse: Wide) -> Fx {
        impulse.times(self.tick_rate).to_fx()
    }

    /// The mass that would weigh as much as an impulse's force.
    #[inline(always)]
    pub fn weighing(&self, impulse: Wide) -> Wide {
        impulse * Fx::ONE.times(self.rate).over(NOMINAL_GRAVITY)
    }

    /// The share of a velocity that a damping rate takes in one substep: 1 − exp(−rate·h).
    pub fn loss(&self, damping: Fx) -> Fine {
        if damping == Fx::ZERO {
            return Fine::ZERO;
        }
        let x = Wide::from(damping) * self.h;
        let growth = x + (x * x).scaled(-1) + x * x * x / crate::wide!(6);
        Fine::from_wide(growth / (Wide::ONE + growth))
    }

    /// Whether a body turns so far in a substep that it overtakes what slides on it.
    #[inline(always)]
    pub fn overtakes(&self, spin: Vec3) -> bool {
        spin.max_norm() * self.h >= LEAST_OVERTAKING_TURN
    }

    /// A rate of recovery in 1/s, held to what removes half an error in a substep.
    pub fn stable_rate(&self, rate: Fx) -> Fx {
        rate.min(Fx::ONE.times(self.rate).half())
    }
}
