//! Contacts between bodies. They are solved in [lanes](super::iterative), or as [`rows`] of a rig on a load path.

mod anchors;
mod constraint;
mod rolling;
mod rows;
mod texture;

use alloc::vec::Vec;
use core::ops::{Index, IndexMut};

pub(super) use anchors::Tracks;
pub(super) use constraint::ContactConstraint;

use super::bodies::Bodies;
use super::clock::Clock;
use super::make_room;
use super::node::{FIRST_MOVER, NodeIndex};
use crate::collide::Collisions;
use crate::collide::patch::Found;
use crate::model::twist::Twist;
use crate::store::Store;
use crate::{Body, BodyId, Fx, Vec3};

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ContactIndex(pub u32);

#[derive(Default)]
pub(super) struct Contacts {
    list: Vec<ContactConstraint>,
    pub tracks: Tracks,
    /// Whether any is between two movable bodies and bounces.
    pub has_bouncy_pairs: bool,
    /// Whether any resists rolling.
    pub has_rolling: bool,
    /// The bodies that a moving surface draws along, and that must not sleep however slow it is.
    pub drawn: Vec<BodyId>,
    /// The movable nodes of those that were [links](ContactConstraint::is_link) as the tick began.
    pub linked: Vec<NodeIndex>,
    /// For each body's node, its shift and its turn in the tick, and how far that has turned its outline.
    drifts: Vec<(Twist, Fx)>,
}

impl Contacts {
    /// Takes those of the tick's contacts that can move one of these bodies.
    pub fn list(
        &mut self,
        found: &[Found],
        stored: &Store<Body>,
        bodies: &Bodies,
        has_joints: bool,
        clock: &Clock,
    ) {
        let is_movable = |id| bodies.nodes[bodies.node_of(id)].is_movable();
        let is_own =
            |found: &Found| found.patch.count > 0 && found.contact.bodies.into_iter().any(is_movable);
        let mut own = (0..).zip(found).filter(|(_, found)| is_own(found)).peekable();
        (self.has_bouncy_pairs, self.has_rolling) = (false, false);
        self.drawn.clear();
        self.linked.clear();
        if own.peek().is_none() && !has_joints {
            return self.list.clear();
        }
        self.tracks.start(bodies, stored);
        let mut count = 0;
        for (index, found) in own {
            if count == self.list.len() {
                self.list.push(ContactConstraint::blank(found.contact));
            }
            self.list[count].arrival = Fx::ZERO;
            self.list[count].start((Some(index), found), stored, bodies, &mut self.tracks, clock);
            self.has_bouncy_pairs |= self.list[count].is_bouncy_pair();
            let ContactConstraint { texture, contact, is_movable, .. } = &self.list[count];
            self.has_rolling |= texture.rolling_arm > Fx::ZERO;
            if contact.is_touching && texture.belt != Vec3::ZERO {
                self.drawn.push(contact.bodies[usize::from(is_movable[1])]);
            }
            if self.list[count].is_link() {
                self.linked.extend(self.list[count].movable_nodes());
            }
            count += 1;
        }
        self.list.truncate(count);
        make_room(&mut self.linked, 2 * count);
        make_room(&mut self.list, 2 * count);
    }

    /// Takes a contact that was found during the tick, in the place of one that has ended or else in a new one.
    pub fn put(
        &mut self,
        place: Option<ContactIndex>,
        found: &Found,
        stored: &Store<Body>,
        bodies: &Bodies,
        clock: &Clock,
    ) -> ContactIndex {
        let place = place.unwrap_or_else(|| {
            self.list.push(ContactConstraint::blank(found.contact));
            ContactIndex(self.list.len() as u32 - 1)
        });
        let constraint = &mut self.list[place.0 as usize];
        constraint.start((constraint.found, found), stored, bodies, &mut self.tracks, clock);
        (constraint.contact.cache.memory.leeway, constraint.is_followed, constraint.is_renewed) =
            (0, true, true);
        self.has_bouncy_pairs |= constraint.is_bouncy_pair();
        self.has_rolling |= constraint.texture.rolling_arm > Fx::ZERO;
        place
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (ContactIndex, &ContactConstraint)> + Clone {
        (0..).map(ContactIndex).zip(&self.list)
    }

    /// A contact, with what it needs to follow its bodies.
    #[inline]
    pub fn with_tracks(&mut self, index: ContactIndex) -> (&mut ContactConstraint, &mut Tracks) {
        (&mut self.list[index.0 as usize], &mut self.tracks)
    }

    /// Ends the tick, while the state still has the bodies where they began it.
    pub fn finish(&mut self, stored: &Store<Body>, bodies: &Bodies, clock: &Clock) {
        if self.list.is_empty() {
            return;
        }
        self.drifts.clear();
        self.drifts.push(Default::default());
        self.drifts.extend(bodies.movers.iter().zip(FIRST_MOVER.onwards()).map(|(mover, at)| {
            let (body, node) = (&stored[mover.id], &bodies.nodes[at]);
            let turn = self.tracks.turn_vector(at, &bodies.nodes);
            (
                Twist { linear: node.position - body.center_of_mass(), angular: turn },
                body.swing(node.rotation, turn),
            )
        }));
        for constraint in &mut self.list {
            let [a, b] = [&self.drifts[constraint.nodes[0]], &self.drifts[constraint.nodes[1]]];
            if !constraint.has_ended() {
                constraint.follow_to_end([&a.0, &b.0], &bodies.nodes, &mut self.tracks);
            }
            constraint.finish((a.0.linear - b.0.linear).rough_length() + a.1 + b.1, &bodies.nodes, clock);
        }
    }

    /// Writes the results over the contacts that the tick began with, and adds those that came later.
    pub fn store(&self, Collisions { found, late, arrivals, .. }: &mut Collisions) {
        late.reserve(self.list.len());
        arrivals.reserve(self.list.len());
        for (ContactIndex(rank), constraint) in self.iter() {
            if constraint.arrival > Fx::ZERO {
                arrivals.push((constraint.contact.bodies, constraint.arrival));
            }
            match constraint.found {
                Some(index) => {
                    let found = &mut found[index as usize];
                    found.contact = constraint.contact;
                    found.patch.count = constraint.patch.count;
                }
                None if constraint.has_ended() && constraint.contact.force == Fx::ZERO => {}
                None => late.push((rank, constraint.contact)),
            }
        }
    }
}

impl Index<ContactIndex> for Contacts {
    type Output = ContactConstraint;

    #[inline]
    fn index(&self, index: ContactIndex) -> &ContactConstraint {
        &self.list[index.0 as usize]
    }
}

impl IndexMut<ContactIndex> for Contacts {
    #[inline]
    fn index_mut(&mut self, index: ContactIndex) -> &mut ContactConstraint {
        &mut self.list[index.0 as usize]
    }
}
