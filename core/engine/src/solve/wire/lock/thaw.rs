//! A lock's dormant contacts, and its thawing.

use super::{Lock, Locks, Member};
use crate::Fx;
use crate::model::rope::{Touch, Touched};
use crate::solve::clock::Clock;
use crate::solve::wire::obstacle::Surroundings;
use crate::solve::wire::{Kind, NONE, Wires};
use crate::state::State;

impl Wires {
    /// The lock that a stored contact of a wire is within.
    pub(in crate::solve::wire) fn dormant_in(&self, wire: u32, touch: &Touch) -> Option<usize> {
        let lock = match touch.other {
            _ if self.locks.are_none() => return None,
            Touched::Body(id) => {
                let (_, lock) = self.locks.at(wire, touch.along)?;
                (self.locks.list[lock as usize].watch.body == Some(id)).then_some(lock)
            }
            Touched::Rope(id, along) => {
                let lock = self.locks.around(wire, touch.along)?;
                self.locks.around(self.wire_for(id)?.0, along).filter(|&other| other == lock)
            }
        };
        lock.map(|lock| lock as usize)
    }

    /// Makes the members of each lock that fails plain vertices again, with their contacts. Their wires are disturbed.
    pub(super) fn thaw(&mut self, around: Surroundings, clock: &Clock) {
        let Locks { list, runs, members, .. } = &self.locks;
        if !list.iter().any(|lock| lock.is_failing) {
            return;
        }
        for run in list.iter().filter(|lock| lock.is_failing).flat_map(|lock| &runs[lock.runs.clone()]) {
            for (&Member { point, pull, is_last, .. }, at) in
                members[run.shaping.start..run.end].iter().zip(0..)
            {
                let (point, is_own) = (&mut self.points[point as usize], at < run.shaping.len());
                point.kind = if point.kind == Kind::Locked { Kind::Bend } else { point.kind };
                (point.member, point.is_pinned, point.is_shielded) = (NONE, false, false);
                (point.is_carried, point.is_passed, point.was_own) = (!is_own, !is_own, is_own);
                point.pull = if is_last { point.pull } else { pull };
            }
            self.list[run.wire as usize].is_disturbed = true;
        }
        self.link_points();
        for wire in 0..self.list.len() as u32 {
            let own = &self.list[wire as usize];
            for old in if own.is_disturbed { &around.state.ropes[own.id].touches[..] } else { &[] } {
                if let Some(lock) = self
                    .dormant_in(wire, old)
                    .map(|lock| &self.locks.list[lock])
                    .filter(|lock| lock.is_failing)
                {
                    self.wake_touch(wire, &Touch { normal: lock.turn() * old.normal, ..*old }, around, clock);
                }
            }
        }
        let Locks { list, locked, .. } = &mut self.locks;
        locked.retain(|&(_, lock)| !list[lock as usize].is_failing);
        list.iter_mut().filter(|lock| lock.is_failing).for_each(Lock::unlock);
    }

    fn wake_touch(&mut self, wire: u32, old: &Touch, around: Surroundings, clock: &Clock) {
        let Surroundings { state, bodies, .. } = around;
        let Some(mut touch) = self.resume_touch(wire, old, state, clock) else { return };
        let on = touch.other.body().and_then(|id| self.obstacle(id, state, bodies));
        touch.slip = touch.grasp.slip;
        if !self.point(touch.point).is_carried
            && on.is_some_and(|on| self.renew_on_body(&mut touch, &on, (state, bodies), clock))
        {
            self.touches.push(touch);
        }
    }

    /// Keeps only those of a rope's stored contacts that are dormant, as they are now.
    pub(in crate::solve::wire) fn keep_dormant(&self, wire: u32, state: &mut State) {
        let start = |wire: u32| self.point(self.list[wire as usize].tips[0]).along;
        state.ropes[self.list[wire as usize].id].touches.retain_mut(|touch| {
            let Some(lock) = self.dormant_in(wire, touch).filter(|_| touch.force > Fx::ZERO) else {
                return false;
            };
            let Lock { turned, growth, .. } = &self.locks.list[lock];
            touch.along -= start(wire);
            if let Touched::Rope(id, along) = &mut touch.other {
                *along -= self.wire_for(*id).map_or(Fx::ZERO, |(other, _)| start(other));
            }
            (touch.normal, touch.force) =
                ((*turned * touch.normal).each_at_most(Fx::ONE), touch.force * *growth);
            touch.grasp.iter_mut().for_each(|grasp| grasp.push *= *growth);
            true
        });
    }
}
