//! A winch during a tick. It changes the length of the edge at its end, which slips above its force.

use crate::model::rope::Leeway;
use crate::solve::clock::Clock;
use crate::state::State;
use crate::tolerances::RECOVERY_ACCELERATION;
use crate::{Fx, RopeId, Wide};

#[derive(Clone, Copy)]
pub(super) struct Reel {
    speed: Fx,
    pub most_impulse: Option<Wide>,
    leeway: Leeway,
    /// Whether its load has drawn out all the rope, which then holds that load itself.
    is_run_out: bool,
    /// How much it has paid out during this tick.
    pub paid: Fx,
}

/// The fastest that something may go which must stop within some room, gently enough that a load
/// which it lifts does not fly on.
pub(super) fn stoppable_speed(room: Fx, clock: &Clock) -> Fx {
    let room = room.max(Fx::ZERO);
    (room * RECOVERY_ACCELERATION).times(2).sqrt().min(room.times(clock.rate))
}

impl Reel {
    /// At a rope's start and end.
    pub fn of(id: RopeId, state: &State, clock: &Clock) -> [Option<Self>; 2] {
        let winches = state.ropes[id].working_winches();
        if winches == [None; 2] {
            return [None; 2];
        }
        let leeways = state.winch_leeways(id);
        [0, 1].map(|end| {
            winches[end].map(|winch| Self {
                speed: winch.speed,
                most_impulse: winch.max_force.map(|force| Wide::from(force) * clock.h),
                leeway: leeways[end],
                is_run_out: false,
                paid: Fx::ZERO,
            })
        })
    }

    /// Starts a substep under the last known pull, and gives how fast it pays out unless it slips.
    pub fn start(&mut self, pull: Wide, clock: &Clock) -> Fx {
        let slips = self.most_impulse.is_some_and(|most| pull >= most - most.scaled(-8));
        self.is_run_out = slips && self.paid >= self.leeway.outwards;
        if self.is_run_out {
            return Fx::ZERO;
        }
        let [inwards, outwards] = [self.leeway.inwards + self.paid, self.leeway.outwards - self.paid];
        self.speed.clamp(-stoppable_speed(inwards, clock), stoppable_speed(outwards, clock))
    }

    /// The impulse above which it slips.
    pub fn grip(&self) -> Option<Wide> {
        self.most_impulse.filter(|_| !self.is_run_out)
    }

    /// Pays out a length, as far as it may, and gives what it did.
    pub fn pay(&mut self, length: Fx) -> Fx {
        let paid = (self.paid + length).clamp(-self.leeway.inwards, self.leeway.outwards);
        paid - core::mem::replace(&mut self.paid, paid)
    }
}
