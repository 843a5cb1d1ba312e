//! Moves the kinematic bodies that are carried by an anchor or steered by a control.
//!
//! After each substep every follower is put in place, after the bodies that it goes by, and takes
//! the velocity that theirs imply. So it has no lag, and rigs and contacts see it move.

use alloc::vec::Vec;

use tautline_base::id::Id;
use tautline_base::limits::MAX_COORDINATE;

use super::bodies::Bodies;
use super::clock::Clock;
use super::node::{WORLD, bend};
use crate::island::Islands;
use crate::model::anchor::{Freedom, Motion, Mount};
use crate::model::twist::Twist;
use crate::state::State;
use crate::store::Store;
use crate::tolerances::{STEERED_SHIFT, STEERED_TURN};
use crate::{AnchorId, Body, BodyId, Effect, Pose, Quat, Vec3};

#[derive(Clone, Copy)]
struct Ride {
    anchor: AnchorId,
    leader: BodyId,
    mount: Mount,
    freedom: Freedom,
    /// Its own turn in a substep. A steered body has none.
    stride: Quat,
}

#[derive(Clone, Copy)]
struct Steer {
    effect: Effect,
    target: Option<BodyId>,
    own_velocity: Vec3,
}

#[derive(Clone, Copy)]
struct Follower {
    body: BodyId,
    ride: Option<Ride>,
    /// A body that rides has none.
    moved_by: Option<Steer>,
    turned_by: Option<Steer>,
    /// The first body on the way to its root that is not carried.
    carrier: BodyId,
    /// Its mean velocity over the coming substep, less its present one: it moves on an arc.
    bend: Vec3,
    /// How many of the followers that it goes by are not yet in the order.
    awaited: u32,
    is_ordered: bool,
}

#[derive(Default)]
pub(super) struct Followers {
    list: Vec<Follower>,
    /// For each slot of the bodies, its place in the list. It grows only when there are followers.
    places: Vec<Option<u32>>,
    order: Vec<u32>,
    /// One follower, one that goes by it, and whether the second rides on the first.
    edges: Vec<(u32, u32, bool)>,
    /// Those that wait for targets only.
    mounted: Vec<u32>,
}

impl Followers {
    fn place(&self, body: BodyId) -> Option<u32> {
        *self.places.get(body.key().slot as usize)?
    }

    fn get(&self, body: BodyId) -> Option<&Follower> {
        self.place(body).map(|place| &self.list[place as usize])
    }

    /// The body whose motion a body shares: the first on the way to its root that is not carried.
    pub fn carrier(&self, body: BodyId) -> BodyId {
        self.get(body).map_or(body, |follower| follower.carrier)
    }

    fn entry(&mut self, body: BodyId, slots: usize) -> &mut Follower {
        self.places.resize(slots, None);
        let place = *self.places[body.key().slot as usize].get_or_insert(self.list.len() as u32) as usize;
        if place == self.list.len() {
            let (ride, moved_by, turned_by, bend) = (None, None, None, Vec3::ZERO);
            self.list.push(Follower {
                body,
                ride,
                moved_by,
                turned_by,
                carrier: body,
                bend,
                awaited: 0,
                is_ordered: false,
            });
        }
        &mut self.list[place]
    }

    /// Orders each after its leader and its targets. Targets may form a ring, which leaders cannot:
    /// then one goes ahead of its target, and sees that as the substep's motion left it.
    fn sort(&mut self) {
        self.edges.clear();
        self.order.clear();
        self.mounted.clear();
        for index in 0..self.list.len() as u32 {
            let Follower { ride, moved_by, turned_by, .. } = self.list[index as usize];
            let leader = ride.and_then(|ride| self.place(ride.leader));
            let targets = [moved_by, turned_by].map(|steer| self.place(steer?.target?));
            let before = self.edges.len();
            self.edges.extend(leader.map(|leader| (leader, index, true)));
            self.edges.extend(targets.into_iter().flatten().map(|target| (target, index, false)));
            self.list[index as usize].awaited = (self.edges.len() - before) as u32;
            self.offer(index, leader.is_none());
        }
        self.edges.sort_unstable();
        let mut tried = 0;
        for done in 0..self.list.len() {
            while self.order.len() == done {
                self.enqueue(self.mounted[tried]);
                tried += 1;
            }
            let source = self.order[done];
            if let Some(ride) = self.list[source as usize].ride {
                self.list[source as usize].carrier = self.carrier(ride.leader);
            }
            let mut edge = self.edges.partition_point(|edge| edge.0 < source);
            while let Some(&(_, next, rides)) = self.edges.get(edge).filter(|edge| edge.0 == source) {
                self.list[next as usize].awaited -= 1;
                self.offer(next, rides);
                edge += 1;
            }
        }
    }

    fn offer(&mut self, index: u32, is_mounted: bool) {
        if self.list[index as usize].awaited == 0 {
            self.enqueue(index);
        } else if is_mounted {
            self.mounted.push(index);
        }
    }

    fn enqueue(&mut self, index: u32) {
        if !core::mem::replace(&mut self.list[index as usize].is_ordered, true) {
            self.order.push(index);
        }
    }
}

impl Follower {
    /// Applies its controls to its position and to its turn, which for a body that rides is in its
    /// leader's space. `pose_of` gives the other bodies' poses.
    fn steer(&self, mut pose: Pose, bodies: &Store<Body>, pose_of: impl Fn(BodyId) -> Pose) -> Pose {
        let target_of = |steer: &Steer| steer.target.map_or(Pose::IDENTITY, &pose_of);
        if let Some(steer) = &self.moved_by {
            let goal =
                steer.effect.position(pose.position, steer.target.map(|id| &bodies[id]), &target_of(steer));
            if (goal - pose.position).max_norm() > STEERED_SHIFT {
                pose.position = goal.each_at_most(MAX_COORDINATE);
            }
        }
        if let Some(steer) = &self.turned_by {
            let (target, freedom) = match &self.ride {
                Some(ride) => (pose_of(ride.leader).relative(&target_of(steer)), ride.freedom),
                None => (target_of(steer), Freedom::Any),
            };
            let turn = steer.effect.turn(&pose, &target, freedom);
            if turn.vector().max_norm() > STEERED_TURN {
                pose.rotation = (turn * pose.rotation).renormalized();
            }
        }
        pose
    }
}

/// The turn in a substep at an angular velocity.
fn stride(spin: Vec3, clock: &Clock) -> Quat {
    if spin == Vec3::ZERO { Quat::IDENTITY } else { Quat::from_axis_angle(spin, spin.length() * clock.h) }
}

impl Followers {
    /// Lists the followers that are awake, and puts them in place.
    pub(super) fn list(&mut self, state: &State, islands: &mut Islands, bodies: &mut Bodies, clock: &Clock) {
        for follower in self.list.drain(..) {
            self.places[follower.body.key().slot as usize] = None;
        }
        let slots = state.bodies.slot_count() as usize;
        for (id, anchor) in state.anchors.iter() {
            if bodies.node_of(anchor.follower) != WORLD && anchor.carries(&state.bodies) {
                let (mount, freedom) = (anchor.mount(), Freedom::of(&anchor.props));
                let stride = stride(mount.spin, clock);
                let ride = Ride { anchor: id, leader: anchor.leader, mount, freedom, stride };
                self.entry(anchor.follower, slots).ride = Some(ride);
            }
        }
        for (_, control) in state.controls.iter().filter(|(_, control)| control.props.enabled) {
            let effect = control.props.effect;
            if let Some(body) =
                control.body().filter(|&body| effect.steers() && bodies.node_of(body) != WORLD)
            {
                let steer = Steer {
                    effect: effect.normalized(),
                    target: control.target,
                    own_velocity: control.own_velocity,
                };
                let follower = self.entry(body, slots);
                follower.moved_by = follower.moved_by.or(effect.moves().then_some(steer));
                follower.turned_by = follower.turned_by.or(effect.turns().then_some(steer));
            }
        }
        // Sleep must not take even the slowest motion that a kinematic body has of its own.
        let is_restless = |follower: &&Follower| match follower.ride {
            Some(ride) => ride.mount.spin != Vec3::ZERO,
            None => {
                let body = &state.bodies[follower.body];
                follower.moved_by.map_or(body.velocity, |steer| steer.own_velocity) != Vec3::ZERO
                    || follower.turned_by.is_none() && body.angular_velocity != Vec3::ZERO
            }
        };
        self.list.iter().filter(is_restless).for_each(|follower| islands.stir(follower.body.into()));
        self.sort();
        self.put_in_place(&state.bodies, bodies, clock);
    }

    /// Gives the followers their mean velocities over the coming substep.
    pub(super) fn launch(&mut self, bodies: &mut Bodies) {
        for follower in &self.list {
            let node = bodies.node_of(follower.body);
            bodies.nodes[node].velocity.linear += follower.bend;
        }
    }

    /// Turns the followers through the substep that their leaders have just made, and puts them in place.
    pub(super) fn advance(&mut self, stored: &Store<Body>, bodies: &mut Bodies, clock: &Clock) {
        for follower in &mut self.list {
            if let Some(ride) = follower.ride.as_mut().filter(|ride| ride.stride != Quat::IDENTITY) {
                ride.mount.turn = (ride.stride * ride.mount.turn).renormalized();
            }
        }
        self.put_in_place(stored, bodies, clock);
    }

    /// Writes the followers' turns. It comes after the stored are stored, which can move a leader a
    /// little: onto the end of a move, or back inside the world.
    pub(super) fn store(&self, state: &mut State, bodies: &Bodies) {
        for follower in self.order.iter().map(|&index| &self.list[index as usize]) {
            let Some(ride) = follower.ride.as_ref().filter(|_| !bodies.is_ghost(follower.body)) else {
                continue;
            };
            if state.anchors[ride.anchor].turn != ride.mount.turn {
                state.anchors[ride.anchor].turn = ride.mount.turn;
            }
            let pose = ride.mount.pose(&state.bodies[ride.leader].pose);
            if state.bodies[follower.body].pose != pose {
                state.bodies[follower.body].place(pose);
            }
        }
    }

    fn put_in_place(&mut self, stored: &Store<Body>, bodies: &mut Bodies, clock: &Clock) {
        for at in 0..self.order.len() {
            let index = self.order[at] as usize;
            let mut follower = self.list[index];
            let motion = match follower.ride {
                Some(ride) => self.carry(&mut follower, ride, stored, bodies, clock),
                None => Self::steer_alone(&follower, stored, bodies, clock),
            };
            self.list[index] = follower;
            let node = bodies.node_of(follower.body);
            let node = &mut bodies.nodes[node];
            (node.position, node.rotation) = (motion.pose.position, motion.pose.rotation);
            node.velocity = Twist { linear: motion.velocity, angular: motion.spin };
        }
    }

    fn carry(
        &self,
        follower: &mut Follower,
        mut ride: Ride,
        stored: &Store<Body>,
        bodies: &Bodies,
        clock: &Clock,
    ) -> Motion {
        if follower.turned_by.is_some() {
            let pivot = Pose::new(ride.mount.leader_point, ride.mount.turn);
            let steered =
                Self::steer(follower, Motion { pose: pivot, ..Motion::default() }, stored, bodies, clock);
            (ride.mount.turn, ride.mount.spin) = (steered.pose.rotation, steered.spin);
            follower.ride = Some(ride);
        }
        let leader = bodies.motion_of(ride.leader, stored);
        let motion = ride.mount.motion(&leader);

        let b = motion.pose.rotation * ride.mount.follower_point;
        // A leader's node moves straight at its centre of mass, which need not be its origin.
        let a = motion.pose.position + b - bodies.nodes[bodies.node_of(ride.leader)].position;
        let inherited = self.get(ride.leader).map_or(Vec3::ZERO, |leader| leader.bend);
        follower.bend = inherited + bend(leader.spin, a, clock.h) - bend(motion.spin, b, clock.h);
        motion
    }

    fn steer_alone(follower: &Follower, stored: &Store<Body>, bodies: &Bodies, clock: &Clock) -> Motion {
        let mut own = bodies.motion_of(follower.body, stored);
        own.velocity = follower.moved_by.map_or(own.velocity, |steer| steer.own_velocity);
        Self::steer(follower, own, stored, bodies, clock).within_limits()
    }

    /// Steers a pose, and finds the velocities that take it to where it is steered a substep later.
    fn steer(
        follower: &Follower,
        mut own: Motion,
        stored: &Store<Body>,
        bodies: &Bodies,
        clock: &Clock,
    ) -> Motion {
        let now = follower.steer(own.pose, stored, |id| bodies.motion_of(id, stored).pose);
        let ahead = Pose::new(now.position + own.velocity * clock.h, now.rotation);
        let next = follower.steer(ahead, stored, |id| {
            let Motion { pose, velocity, spin } = bodies.motion_of(id, stored);
            Pose::new(pose.position + velocity * clock.h, stride(spin, clock) * pose.rotation)
        });
        if follower.moved_by.is_some() {
            own.velocity = clock.covering(next.position - now.position);
        }
        if follower.turned_by.is_some() {
            own.spin = clock.covering((next.rotation * now.rotation.inverse()).to_scaled_axis());
        }
        Motion { pose: now, ..own }
    }
}
