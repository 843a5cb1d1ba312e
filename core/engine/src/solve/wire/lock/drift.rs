//! A free lock's **drift**: the motion that its ropes would give it if it had no mass.
//!
//! The legs at a lock resist only what differs from that, as those of a plain rope do, so a knot does not damp a swing. The
//! drift comes from the stops beyond all free locks. Were it from the next lock's own motion, a row of knots would shake.

use tautline_geometry::Aabb;

use super::{Exit, Lock};
use crate::model::twist::Twist;
use crate::solve::node::Node;
use crate::solve::ropes::Ropes;
use crate::solve::wire::{NONE, Point, Wires};
use crate::{Fx, Vec3, Wide};

/// A rope that holds a lock from a stop.
struct Stay {
    /// Towards the stop, over the distance to it.
    way: Vec3,
    velocity: Vec3,
    mass: Wide,
    /// Across it, relative to the others.
    stiffness: Fx,
}

impl Wires {
    /// For a held member: the velocity that it has from what holds its lock, and the mass of that.
    pub(in crate::solve::wire) fn lock_stop(&self, point: &Point, nodes: &[Node]) -> Option<(Vec3, Wide)> {
        let lock = &self.locks.list[self.locks.members.get(point.member as usize)?.lock as usize];
        Some(match lock.watch.body {
            Some(_) => (point.start.linear, nodes[lock.body].mass),
            None => (lock.drift.at(point.position - lock.frame.position), lock.holding),
        })
    }

    /// For those whose wires are not settled.
    pub(in crate::solve::wire) fn aim_locks(&mut self, nodes: &[Node], ropes: &Ropes) {
        self.locks.runs.iter_mut().for_each(|run| run.stops = [None; 2]);
        for at in 0..self.locks.list.len() {
            let Lock { watch, wire, .. } = self.locks.list[at];
            if watch.is_locked && watch.body.is_none() && !self.list[wire as usize].is_settled {
                self.exits_of(at).for_each(|exit| self.find_stop(exit));
                self.find_drift(at, nodes, ropes);
            }
        }
    }

    /// Follows the load from an exit through any free locks, and notes for each exit on the way where that ends.
    fn find_stop(&mut self, mut exit: Exit) {
        self.locks.passed.clear();
        let stop = loop {
            // A ring of locks comes back to one that has no stop so far.
            match &mut self.locks.runs[exit.run].stops[exit.side] {
                Some(stop) => break *stop,
                unknown => *unknown = Some(NONE),
            }
            self.locks.passed.push(exit);
            let far = self.legs[self.leaving(exit).1.leg].points[exit.side];
            let lock =
                self.locks.members.get(self.point(far).member as usize).map(|member| member.lock as usize);
            let Some(lock) = lock.filter(|&lock| self.locks.list[lock].watch.body.is_none()) else {
                break if self.point(far).is_stop { far } else { NONE };
            };
            let others =
                self.exits_of(lock).filter(|&other| self.leaving(other).0.member != self.point(far).member);
            match others.max_by_key(|&other| self.tension(self.leaving(other).1)) {
                Some(onward) if !self.locks.list[lock].runs.contains(&exit.run) => exit = onward,
                _ => break NONE,
            }
        };
        self.locks.passed.iter().for_each(|exit| self.locks.runs[exit.run].stops[exit.side] = Some(stop));
    }

    fn find_drift(&mut self, at: usize, nodes: &[Node], ropes: &Ropes) {
        let middle = Aabb::of_points(self.exits_of(at).map(|exit| self.leaving(exit).0.position)).center();
        let load = self.load_on(at);
        let stay = |exit: Exit| {
            let stop = self.locks.runs[exit.run].stops[exit.side].filter(|&stop| stop != NONE)?;
            let (offset, (velocity, mass)) =
                (self.point(stop).position - middle, self.stop_at(stop, nodes, ropes));
            let nearness = offset.length().max(self.wire_of(stop).radius).positive_recip();
            let stiffness = self.tension(self.leaving(exit).1).share_of(load) * nearness;
            Some(Stay { way: offset * nearness * nearness, velocity, mass, stiffness })
        };
        let (mut whole, mut least) = (Fx::EPSILON, None::<Wide>);
        let [mut velocities, mut ways, mut turns] = [Vec3::ZERO; 3];
        for Stay { way, velocity, mass, stiffness } in self.exits_of(at).filter_map(stay) {
            (whole, velocities) = (whole + stiffness, velocities + velocity * stiffness);
            (ways, turns) = (ways + way * stiffness, turns + way.cross(velocity) * stiffness);
            least = least.into_iter().chain((mass != Wide::ZERO).then_some(mass)).min();
        }
        // The means of the stops' velocities, and of the rates at which their ropes then turn.
        let (linear, lock) = (velocities / whole, &mut self.locks.list[at]);
        let angular = (turns - ways.cross(linear)) / whole;
        let drift = Twist { linear: linear + angular.cross(lock.frame.position - middle), angular };
        (lock.drift, lock.holding) = (drift.within_limits(), least.unwrap_or_default());
    }
}
