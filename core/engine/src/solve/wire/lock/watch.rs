//! Watches each knot as a tick ends. One that keeps its shape for as long as an island takes to sleep is locked.
//!
//! Whether friction holds a knot depends on the ratios of the pulls on it, and on their directions. The watch notes the
//! range of each that the knot has held, for as long as it keeps that shape. So a swing thaws it only until it has been
//! through a whole period.

use core::ops::RangeInclusive;

use super::pull::Pull;
use super::{Lock, Run};
use crate::model::rope::Watch;
use crate::solve::clock::Clock;
use crate::solve::wire::Wires;
use crate::solve::wire::obstacle::Surroundings;
use crate::state::State;
use crate::tolerances::{LOCK_PLAY, LOCK_TIME, SLEEP_TIME};
use crate::{Fx, Quat, Vec3};

fn widened([least, most]: [Fx; 2], value: Fx) -> [Fx; 2] {
    [least.min(value), most.max(value)]
}

pub(super) fn with_play([least, most]: [Fx; 2]) -> RangeInclusive<Fx> {
    least - least * LOCK_PLAY..=most + most * LOCK_PLAY
}

impl Wires {
    fn position_at(&self, wire: u32, along: Fx) -> Vec3 {
        let order = &self.order[self.list[wire as usize].order.clone()];
        let next = order.partition_point(|&at| self.point(at).along < along).clamp(1, order.len() - 1);
        let [from, to] = [next - 1, next].map(|at| self.point(order[at]));
        let share = (along - from.along) / (to.along - from.along).max(Fx::EPSILON);
        from.position.lerp(to.position, share.clamp(Fx::ZERO, Fx::ONE))
    }

    /// Measures of a run's shape that no rigid motion changes: where two of its places are on its body, or else how far they are
    /// from three of the next run's. They keep away from the ends, where a tail flaps.
    pub(super) fn marks_of(
        &self,
        lock: &Lock,
        run: usize,
        Surroundings { state, bodies, .. }: Surroundings,
    ) -> [Vec3; 2] {
        let eighth = |run: usize, count: u32| {
            let Run { wire, stored, .. } = &self.locks.runs[run];
            self.position_at(
                *wire,
                stored.along[0] + (stored.along[1] - stored.along[0]).over(8).times(count),
            )
        };
        let own = [3, 5].map(|count| eighth(run, count));
        match lock.watch.body {
            Some(id) => own.map(|place| bodies.present_pose(id, &state.bodies[id]).to_local(place)),
            None => {
                let next = if run + 1 == lock.runs.end { lock.runs.start } else { run + 1 };
                let others = [2, 4, 6].map(|count| eighth(next, count));
                own.map(|place| others.map(|other| other.distance(place)).into())
            }
        }
    }

    pub(super) fn has_kept_shape(&self, lock: usize, around: Surroundings) -> bool {
        let lock = &self.locks.list[lock];
        lock.runs.clone().all(|at| {
            let (run, marks) = (&self.locks.runs[at], self.marks_of(lock, at, around));
            let most = self.list[run.wire as usize].slop.half();
            (0..2).all(|mark| (marks[mark] - run.stored.marks[mark]).max_norm() <= most)
        })
    }

    /// Locks and unlocks the knots for the next tick, and starts to watch new ones.
    pub(in crate::solve) fn watch_knots(&mut self, around: Surroundings, clock: &Clock) {
        for at in 0..self.locks.list.len() {
            let lock = &self.locks.list[at];
            let is_knotted = self.locks.runs[lock.runs.clone()]
                .iter()
                .all(|run| self.is_knotted(run.wire, run.stored.along));
            let is_still = lock.watch.is_locked || is_knotted && self.has_kept_shape(at, around);
            let is_over = lock.is_over || !is_still;
            self.locks.list[at].is_over = is_over;
            if self.locks.list[at].watch.is_locked {
                self.review_locked(at, clock);
            } else if !is_over {
                self.review_watched(at, around, clock);
            }
        }
        if !self.knotted.is_empty() {
            self.find_knots(around);
        }
    }

    /// Takes the pulls on a knot, and gives the greatest demand. That and the supports are smoothed too.
    fn take_pulls(&mut self, at: usize, clock: &Clock) -> Fx {
        let (Lock { runs, watch, .. }, mut load) = (&self.locks.list[at], Fx::ZERO);
        let is_first = watch.ticks == 0 && !watch.is_locked;
        let share =
            if is_first { Fx::ONE } else { LOCK_TIME.times(clock.tick_rate).max(Fx::ONE).positive_recip() };
        for run in runs.clone() {
            let pulls = self.pulls_on(&self.locks.runs[run], watch.body, clock);
            (self.locks.runs[run].pulls, load) = (pulls, load.max(pulls[0].demand).max(pulls[1].demand));
        }
        for Run { stored, pulls, .. } in &mut self.locks.runs[runs.clone()] {
            for (smoothed, pull) in stored.supports.iter_mut().zip(pulls) {
                // A light tail flaps, but nothing can let go of it.
                let support =
                    if pull.is_held || pull.support > load * LOCK_PLAY { pull.support } else { Fx::ZERO };
                *smoothed += (support - *smoothed) * share;
            }
        }
        let smoothed = &mut self.locks.list[at].watch.smoothed;
        *smoothed = (*smoothed + (load - *smoothed) * share).max(Fx::EPSILON);
        load
    }

    fn review_watched(&mut self, at: usize, around: Surroundings, clock: &Clock) {
        let (load, lock) = (self.take_pulls(at, clock), &mut self.locks.list[at]);
        let watch = &mut lock.watch;
        (watch.load, watch.loads, watch.ticks) =
            (load, widened(watch.loads, watch.smoothed), watch.ticks.saturating_add(1));
        for Run { stored, pulls, .. } in &mut self.locks.runs[lock.runs.clone()] {
            stored.shares =
                [0, 1].map(|end| widened(stored.shares[end], stored.supports[end] / watch.smoothed));
            stored.headings = pulls.map(|pull| pull.force.normalized_or_zero());
        }
        if Fx::ONE.times(u32::from(watch.ticks)) >= SLEEP_TIME.times(clock.tick_rate) {
            let (runs, is_fit) = (lock.runs.clone(), self.is_fit(at, around, clock));
            for run in runs.clone() {
                let order = self.order_between(self.locks.runs[run].wire, self.locks.runs[run].stored.along);
                self.locks.runs[run].stored.along =
                    [order.start, order.end - 1].map(|at| self.point(self.order[at]).along);
            }
            runs.for_each(|run| {
                self.locks.runs[run].stored.marks = self.marks_of(&self.locks.list[at], run, around)
            });
            let lock = &mut self.locks.list[at];
            (lock.watch.is_locked, lock.is_over) = (is_fit, !is_fit);
        }
    }

    fn review_locked(&mut self, at: usize, clock: &Clock) {
        let (load, members) = (self.take_pulls(at, clock), self.locks.members_of(at));
        let lock = &mut self.locks.list[at];
        lock.growth = load / core::mem::replace(&mut lock.watch.load, load).max(Fx::EPSILON);
        lock.turned = lock.turn().into();
        for member in self.locks.members[members].iter().filter(|member| !member.is_last) {
            let point = &mut self.points[member.point as usize];
            (point.pull, point.pull_sum) = (member.pull * lock.growth, point.pull_sum * lock.growth);
        }
        let (runs, Watch { smoothed, loads, .. }) = (&mut self.locks.runs[lock.runs.clone()], lock.watch);
        let ends =
            runs.iter().flat_map(|run| [0, 1].map(|end| (run.pulls[end].force, run.stored.headings[end])));
        let (greatest, heading) = ends.max_by_key(|(force, _)| force.length_squared()).unwrap_or_default();
        // A free knot lines up with its load, so only the angles between its pulls count.
        let turn = match greatest.normalized().zip((lock.turned * heading).normalized()) {
            Some((is, was)) if lock.watch.body.is_none() => Quat::from_arc(was, is) * lock.turn(),
            _ => lock.turn(),
        };
        let mut holds = !lock.is_failing && with_play(loads).contains(&smoothed);
        for Run { stored, pulls, .. } in runs {
            for (end, Pull { force, .. }) in pulls.iter().enumerate() {
                stored.headings[end] = turn * stored.headings[end];
                let (share, [fewest, most]) = (stored.supports[end] / smoothed, stored.shares[end]);
                // A tail holds a hitch by however little it pulls, but must pull hard to do anything else.
                holds &= with_play([fewest, most + LOCK_PLAY]).contains(&share)
                    && (*force - stored.headings[end] * force.length()).rough_length()
                        <= greatest.rough_length() * LOCK_PLAY;
            }
        }
        if !holds {
            lock.unlock();
        }
    }

    /// Writes the runs of the knots that are still watched.
    pub(in crate::solve::wire) fn store_locks(&self, state: &mut State) {
        self.list.iter().for_each(|wire| state.ropes[wire.id].cache.runs.clear());
        for lock in self.locks.list.iter().filter(|lock| !lock.is_over) {
            let first = self.list[lock.wire as usize].id;
            let key = (first, state.ropes[first].cache.runs.len() as u32);
            for Run { wire, stored, .. } in &self.locks.runs[lock.runs.clone()] {
                let (own, mut stored) = (&self.list[*wire as usize], *stored);
                if lock.watch.is_locked {
                    stored.stamps = self.stamps(self.order_between(*wire, stored.along));
                }
                stored.along = stored.along.map(|along| along - self.point(own.tips[0]).along);
                stored.watch = Watch { key, ..lock.watch };
                state.ropes[own.id].cache.runs.push(stored);
            }
        }
    }
}
