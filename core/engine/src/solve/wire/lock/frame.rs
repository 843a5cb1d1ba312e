//! A lock in its rig. Three springs hold each held member on the piece, and three more step the turning of the pulls' levers
//! implicitly. The rope in the piece weighs on its held members, as that of any edge does on the edge's ends.

use super::{Exit, Lock, Locks, Member};
use crate::model::twist::Twist;
use crate::solve::bodies::Bodies;
use crate::solve::clock::Clock;
use crate::solve::direct::primal::{Assembly, FIXED, Graph, Hold, Seats, Solution, Spring, Third};
use crate::solve::node::{Node, NodeIndex};
use crate::solve::wire::edge::Edge;
use crate::solve::wire::obstacle::{Space, Surroundings};
use crate::solve::wire::springs::Writer;
use crate::solve::wire::{Point, Wires};
use crate::tolerances::{LOCK_TIME, RIGID_SOFTNESS};
use crate::{Fx, Mat3, Pose, Quat, Vec3, Wide};

impl Locks {
    /// Whether a point is the first of a free lock, whose spin is then an unknown with it.
    #[inline(always)]
    pub fn is_borne_by(&self, point: &Point) -> bool {
        self.members.get(point.member as usize).is_some_and(|&Member { lock, .. }| {
            self.list[lock as usize].watch.body.is_none()
                && self.members_of(lock as usize).start == point.member as usize
        })
    }
}

impl Wires {
    /// The locks that have a wire first.
    fn locks_of(&self, wire: u32) -> impl Iterator<Item = (usize, &Lock)> {
        let own = if self.locks.are_none() { 0..0 } else { self.locks.of_wire(wire) };
        own.map(|at| (at, &self.locks.list[at])).filter(|(_, lock)| lock.watch.is_locked)
    }

    fn held_in(&self, lock: usize) -> impl Iterator<Item = &Point> {
        let members = self.locks.members[self.locks.members_of(lock)].iter();
        members.map(|member| self.point(member.point)).filter(|point| !point.is_carried)
    }

    pub(super) fn exits_of(&self, lock: usize) -> impl Iterator<Item = Exit> + use<> {
        self.locks.list[lock].runs.clone().flat_map(|run| [0, 1].map(|side| Exit { run, side }))
    }

    /// The member at an exit, and the edge by which the rope leaves it.
    pub(super) fn leaving(&self, Exit { run, side }: Exit) -> (&Point, &Edge) {
        let own = &self.locks.runs[run].shaping;
        let point = self.point(self.locks.members[[own.start, own.end - 1][side]].point);
        (point, &self.edges[point.edges[side] as usize])
    }

    /// The bodies and the hubs that a wire's locks join it to.
    pub(in crate::solve::wire) fn locked_to(&self, wire: u32) -> impl Iterator<Item = NodeIndex> {
        self.locks_of(wire).flat_map(|(_, lock)| {
            let hubs = self.locks.runs[lock.runs.clone()].iter().map(|run| self.list[run.wire as usize].hub);
            hubs.chain([lock.body])
        })
    }

    /// The greatest impulse along an edge that leaves a lock.
    pub(super) fn load_on(&self, lock: usize) -> Wide {
        self.exits_of(lock).map(|exit| self.tension(self.leaving(exit).1)).max().unwrap_or_default()
    }

    pub(in crate::solve::wire) fn list_locks(&self, wire: u32, graph: &mut Graph) {
        for (at, lock) in self.locks_of(wire) {
            let first = self.point(self.locks.members[self.locks.members_of(at).start].point);
            let piece = if lock.watch.body.is_some() { graph.vertex_of(lock.body) } else { first.vertex };
            self.held_in(at).for_each(|point| graph.couple([point.vertex, piece], 3));
        }
    }

    pub(in crate::solve::wire) fn seat_locks(&mut self, wire: u32, seats: &Seats, nodes: &[Node]) {
        for at in if self.locks.are_none() { 0..0 } else { self.locks.of_wire(wire) } {
            let first = self.locks.members.get(self.locks.members_of(at).start).map(|first| first.point);
            let lock = &mut self.locks.list[at];
            match first.filter(|_| lock.watch.is_locked).map(|first| &self.points[first as usize]) {
                Some(_) if lock.watch.body.is_some() => {
                    (lock.frame, lock.seat) = (nodes[lock.body], seats.of_node(lock.body));
                    lock.drift = lock.frame.start;
                }
                Some(first) => {
                    let (frame, per_radius) =
                        (&mut lock.frame, self.list[wire as usize].radius.positive_recip());
                    frame.velocity = Twist { linear: first.free.linear, angular: lock.drift.angular };
                    frame.turn = Mat3 { columns: Vec3::AXES.map(|axis| axis * per_radius) };
                    (frame.arc_spin, lock.seat) = (lock.drift.angular, (first.unknown, true));
                }
                None => {}
            }
        }
    }

    pub(in crate::solve::wire) fn add_locks(&self, wire: u32, assembly: &mut Assembly, clock: &Clock) {
        for (at, Lock { frame, seat: (unknown, turns), drift, watch, .. }) in self.locks_of(wire) {
            let (mut springs, third) =
                ([Spring::default(); 3], if *turns { Third::Spin } else { Third::Nothing });
            let mut add = |own: u32, velocity: Vec3, mass: Wide, write: &dyn Fn(&mut Writer, usize)| {
                let mut writer = Writer::on_body(&mut springs, velocity, frame, *turns);
                (0..3).for_each(|axis| write(&mut writer, axis));
                let stiffness = assembly.unit.hardness(mass, writer.bits);
                springs.iter_mut().for_each(|spring| spring.stiffness = stiffness);
                assembly.add_hold(&Hold { ends: [own, *unknown], slides: false, third }, &springs);
            };
            let rigid = clock
                .weighing(self.load_on(at))
                .max(self.list[wire as usize].rig_mass)
                .scaled(-RIGID_SOFTNESS);
            for point in self.held_in(at).filter(|point| point.unknown != *unknown) {
                let lever = point.position - frame.position;
                let arc = frame.bend(lever, clock.h).to_array();
                add(point.unknown, point.free.linear, rigid, &|writer, axis| {
                    writer.write(
                        axis,
                        (Vec3::AXES[axis], Fx::ZERO),
                        || Vec3::AXES[axis].cross(lever),
                        arc[axis],
                    )
                });
            }
            if *turns {
                let lag = Wide::from(LOCK_TIME).max(clock.h.to_wide());
                let lag = if watch.body.is_some() { clock.h.to_wide() } else { lag };
                let moment = |(point, edge): (&Point, &Edge)| {
                    self.tension(edge) * (point.position - frame.position).rough_length()
                };
                add(
                    FIXED,
                    Vec3::ZERO,
                    self.exits_of(at).map(|exit| moment(self.leaving(exit))).sum::<Wide>() * lag,
                    &|writer, axis| {
                        writer.write(
                            axis,
                            (Vec3::ZERO, Fx::ZERO),
                            || Vec3::AXES[axis],
                            drift.angular.to_array()[axis],
                        )
                    },
                );
            }
        }
    }

    pub(in crate::solve::wire) fn review_locks(&mut self, wire: u32, solution: &Solution) {
        for at in if self.locks.are_none() { 0..0 } else { self.locks.of_wire(wire) } {
            let Lock { watch, frame, seat: (unknown, _), solved, .. } = &mut self.locks.list[at];
            if watch.is_locked && watch.body.is_none() {
                let [linear, spin] = [*unknown, *unknown + 1].map(|unknown| solution.change(unknown).0);
                let angular = frame.velocity.angular + frame.turn * spin;
                *solved = Twist { linear: frame.velocity.linear + linear, angular }.within_limits();
            }
        }
    }

    /// Gives the members of each hitch the velocity that its body starts a substep with.
    pub(in crate::solve::wire) fn start_locks(&mut self, bodies: &Bodies) {
        for at in 0..self.locks.list.len() {
            let Lock { watch, body, .. } = &self.locks.list[at];
            for member in &self.locks.members[self.locks.members_of(at)] {
                let point = &mut self.points[member.point as usize];
                if watch.is_locked && watch.body.is_some() && !point.is_carried {
                    point.ride(point.position, &bodies.nodes[*body]);
                }
            }
        }
    }

    /// Moves each lock through a substep, once the bodies have moved, and takes its members along.
    pub(in crate::solve::wire) fn move_locks(
        &mut self,
        Surroundings { state, bodies, .. }: Surroundings,
        clock: &Clock,
    ) {
        for at in 0..self.locks.list.len() {
            let (members, lock) = (self.locks.members_of(at), &mut self.locks.list[at]);
            if !lock.watch.is_locked {
                continue;
            }
            let frame = match lock.watch.body {
                Some(id) => {
                    lock.space = Space::of(bodies.present_pose(id, &state.bodies[id]));
                    &bodies.nodes[lock.body]
                }
                None => {
                    let turn = Quat::from_parts((lock.solved.angular * clock.h).map(Fx::half), Fx::ONE);
                    let rotation =
                        (turn * lock.space.pose.rotation).normalized().unwrap_or(lock.space.pose.rotation);
                    lock.frame.position += lock.solved.linear * clock.h;
                    (lock.frame.velocity, lock.space) =
                        (lock.solved, Space::of(Pose::new(lock.frame.position, rotation)));
                    &lock.frame
                }
            };
            for member in &self.locks.members[members] {
                let point = &mut self.points[member.point as usize];
                point.ride(lock.space.take_out(member.place), frame);
                point.pull_sum += if point.is_carried || member.is_last { Wide::ZERO } else { member.pull };
            }
        }
    }
}
