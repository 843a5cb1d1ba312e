//! Finds contacts again within a tick, for the bodies that have left the way for which they were found.
//!
//! As a substep starts, that is a body that has been deflected, has turned far, or hangs in a chain. After it is solved, it is one that has
//! just been struck: what that would run into is added, and its island is solved again.

use alloc::vec::Vec;
use tautline_base::math::unsaturated::LeanVector;

use tautline_base::math::Fine;

use super::bodies::Bodies;
use super::clock::Clock;
use super::contact::{ContactIndex, Contacts, Tracks};
use super::graph::{Graph, IslandIndex};
use super::node::{FIRST_MOVER, NodeIndex};
use crate::collide::Collisions;
use crate::collide::blows::leeway;
use crate::collide::broad_phase::Moving;
use crate::collide::narrow_phase::NarrowPhase;
use crate::collide::patch::Found;
use crate::collide::seams::Seams;
use crate::model::contact::Impulses;
use crate::state::State;
use crate::tolerances::{FOLLOWED_SWING, MANIFOLD_LEEWAY, TOUCH_DISTANCE};
use crate::{BodyId, Contact, Fx, Vec3, fx};

/// The way that a body was foreseen to take.
#[derive(Clone, Copy, Default)]
struct Course {
    /// Where its contacts were last found, and where it was to be at the end of this leg.
    origin: Vec3,
    goal: Vec3,
    /// How far it has turned since.
    turn: Vec3,
    leeway: Fx,
    /// The bits of the change of velocity, along any axis, that would use up half of that in a substep.
    least_blow: u64,
    is_stale: bool,
}

#[derive(Default)]
pub(super) struct Refresh {
    /// For each body's node.
    courses: Vec<Course>,
    /// How far ahead contacts are found now.
    time: Fine,
    narrow_phase: NarrowPhase,
    seams: Seams,
    /// The pairs to look at, each with any contact that it has.
    pairs: Vec<([BodyId; 2], Option<ContactIndex>)>,
    before: Vec<Contact>,
    found: Vec<Found>,
}

/// What contacts are found in.
#[derive(Clone, Copy)]
pub(super) struct Scene<'a> {
    pub state: &'a State,
    pub collisions: &'a Collisions,
    pub bodies: &'a Bodies,
    pub clock: &'a Clock,
}

impl<'a> Scene<'a> {
    fn moving(&self, id: BodyId, time: Fine) -> Moving<'a> {
        let (body, node) = (&self.state.bodies[id], &self.bodies.nodes[self.bodies.node_of(id)]);
        Moving::new(
            body,
            self.bodies.present_pose(id, body),
            node.velocity,
            self.state.header.settings.gravity,
            time,
        )
    }
}

impl Refresh {
    /// Notes which bodies have left their courses as a substep starts, and tells whether any has.
    pub fn watch(
        &mut self,
        substep: u32,
        Scene { state, bodies, clock, .. }: Scene,
        contacts: &Contacts,
    ) -> bool {
        let (leg, mut has_any) = (clock.leg(), false);
        self.time = clock.lengths(clock.left_of_leg(substep));
        self.courses.resize(bodies.movers.len() + 1, Course::default());
        for ((mover, node), at) in bodies.movers.iter().zip(&bodies.nodes[1..]).zip(FIRST_MOVER.onwards()) {
            let course = &mut self.courses[at];
            let (is_new_leg, goal) =
                (substep.is_multiple_of(leg), || node.position + node.velocity.linear.lean_times(self.time));
            course.is_stale = false;
            if substep == 0 {
                let leeway = leeway(&state.bodies[mover.id]);
                *course = Course {
                    origin: node.position,
                    goal: goal(),
                    leeway,
                    least_blow: leeway.half().times(clock.rate).to_bits() as u64,
                    ..Course::default()
                };
            } else if is_new_leg || contacts.tracks.is_fast(at) {
                course.turn += node.velocity.angular.lean_times(clock.h);
                let swing = || state.bodies[mover.id].swing(node.rotation, course.turn);
                course.is_stale = match is_new_leg {
                    true => (node.position - course.origin).rough_length() + swing() > MANIFOLD_LEEWAY,
                    false => {
                        (goal() - course.goal).rough_length() > course.leeway
                            || course.turn.rough_length() > FOLLOWED_SWING
                                && swing() > state.bodies[mover.id].reach * FOLLOWED_SWING
                    }
                };
                if course.is_stale {
                    (course.origin, course.turn, has_any) = (node.position, Vec3::ZERO, true);
                }
                if course.is_stale || is_new_leg {
                    course.goal = goal();
                }
            }
        }
        for &at in contacts.linked.iter().filter(|_| substep > 0) {
            (self.courses[at].is_stale, has_any) = (true, true);
        }
        has_any
    }

    /// Notes which of an island's bodies this substep has struck off their courses, and tells whether any.
    pub fn watch_blows(
        &mut self,
        own: &[NodeIndex],
        Scene { bodies, clock, .. }: Scene,
        tracks: &Tracks,
    ) -> bool {
        self.time = clock.h;
        own.iter().fold(false, |has_any, &at| {
            let (node, course) = (&bodies.nodes[at], &mut self.courses[at]);
            let change = (node.velocity.linear - node.start.linear).any_bits();
            course.is_stale = change > course.least_blow || tracks.is_shifted(at);
            has_any | course.is_stale
        })
    }

    /// Lists the pairs of an island that have a stale body, and tells whether there are any.
    pub fn list_pairs(
        &mut self,
        (graph, island): (&Graph, IslandIndex),
        scene: Scene,
        contacts: &Contacts,
        heeds_kinematic: bool,
    ) -> bool {
        let Scene { state, collisions, bodies, .. } = scene;
        let is_stale = |node: NodeIndex| {
            self.courses[node].is_stale && (heeds_kinematic || graph.island_of(node).is_some())
        };
        // A foot holds for the whole tick.
        let stale = graph
            .contacts(island)
            .iter()
            .filter(|&&at| contacts[at].nodes.into_iter().any(is_stale) && !contacts[at].is_foot());
        self.pairs.clear();
        self.pairs.reserve(2 * contacts.len());
        self.pairs.extend(stale.map(|&at| (contacts[at].contact.bodies, Some(at))));
        for &node in graph.bodies(island).iter().filter(|&&node| is_stale(node)) {
            let id = bodies.movers[node.among(FIRST_MOVER)].id;
            let moving = scene.moving(id, self.time);
            let Some(shape) = moving.body.collider().filter(|_| !moving.body.props.sensor) else { continue };
            collisions.pairs.near(&moving.swept(&shape.aabb(&moving.pose)), |other| {
                let (pair, body) = ([id.min(other), id.max(other)], &state.bodies[other]);
                // Any other may be moving in another group, where the last guard against tunnelling looks for it.
                let is_at_hand = match (body.is_dynamic(), body.rest.is_awake() && !body.is_fixed()) {
                    (true, _) => graph.island_of(bodies.node_of(other)) == Some(island),
                    (false, true) => collisions.blows.pairs.binary_search(&pair).is_ok(),
                    (false, false) => true,
                };
                if other != id && is_at_hand && !body.props.sensor && collisions.pairs.may_touch(pair, state)
                {
                    self.pairs.push((pair, None));
                }
            });
        }
        self.pairs.sort_unstable();
        !self.pairs.is_empty()
    }

    /// Replaces the listed pairs' contacts, which must hold their impulses.
    pub fn renew(
        &mut self,
        (graph, island): (&mut Graph, IslandIndex),
        scene: Scene,
        contacts: &mut Contacts,
    ) {
        self.found.clear();
        for own in self.pairs.chunk_by(|a, b| a.0 == b.0) {
            let old = || own.iter().filter_map(|&(_, at)| at);
            old().for_each(|at| contacts[at].end(scene.clock));
            self.before.clear();
            self.before.extend(old().map(|at| contacts[at].contact));
            let (pair, [a, b]) = (own[0].0, own[0].0.map(|id| scene.moving(id, self.time)));
            self.narrow_phase.find(pair, [&a, &b], &self.before, &mut self.found);
            for (at, &is_taken) in old().zip(self.narrow_phase.taken()) {
                let contact = &mut contacts[at].contact;
                contact.cache.impulses = Impulses::default();
                contact.force = if is_taken { Fx::ZERO } else { contact.force };
            }
        }
        self.seams.drop_ghosts(&mut self.found, |id| scene.moving(id, self.time));
        scene.collisions.feet.adapt(&mut self.found, |id| scene.moving(id, self.time));
        for own in self.found.chunk_by(|a, b| a.contact.bodies == b.contact.bodies) {
            let pair = own[0].contact.bodies;
            let later = &self.pairs[self.pairs.partition_point(|other| other.0 < pair)..];
            let mut places = later.iter().take_while(|other| other.0 == pair).filter_map(|&(_, at)| at);
            for found in own {
                let place = places.find(|&at| contacts[at].contact.force == Fx::ZERO);
                let at = contacts.put(place, found, &scene.state.bodies, scene.bodies, scene.clock);
                if place.is_none() {
                    graph.add_contact(island, at);
                }
            }
        }
    }

    /// Finds what the listed pairs would run into during this substep with no contact for it, and tells whether anything.
    pub fn find_unforeseen(&mut self, scene: Scene, contacts: &Contacts) -> bool {
        self.found.clear();
        for own in self.pairs.chunk_by(|a, b| a.0 == b.0) {
            let (pair, [a, b]) = (own[0].0, own[0].0.map(|id| scene.moving(id, self.time)));
            self.narrow_phase.find(pair, [&a, &b], &[], &mut self.found);
        }
        self.seams.drop_ghosts(&mut self.found, |id| scene.moving(id, self.time));
        scene.collisions.feet.adapt(&mut self.found, |id| scene.moving(id, self.time));
        self.found.retain(|Found { contact, patch, .. }| {
            let [a, b] = contact.bodies.map(|id| scene.moving(id, self.time).shift);
            let later = &self.pairs[self.pairs.partition_point(|other| other.0 < contact.bodies)..];
            let mut known =
                later.iter().take_while(|other| other.0 == contact.bodies).filter_map(|&(_, at)| at);
            (a - b).dot(patch.normal) > patch.least_gap().max(Fx::ZERO) + TOUCH_DISTANCE.times(4)
                && !known.any(|at| {
                    !contacts[at].has_ended() && contacts[at].patch.normal.dot(patch.normal) > fx!(0.9)
                })
        });
        !self.found.is_empty()
    }

    /// Adds those contacts.
    pub fn add_unforeseen(
        &self,
        (graph, island): (&mut Graph, IslandIndex),
        scene: Scene,
        contacts: &mut Contacts,
    ) {
        for found in &self.found {
            let at = contacts.put(None, found, &scene.state.bodies, scene.bodies, scene.clock);
            contacts[at].begin_substep(
                &scene.bodies.nodes,
                |node| node.velocity.within_limits(),
                scene.clock,
            );
            graph.add_contact(island, at);
        }
    }
}
