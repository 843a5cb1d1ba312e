//! The bodies that are towed as one piece.

use alloc::vec::Vec;

use tautline_base::id::Id;

use crate::model::body::unlocked;
use crate::model::sleep::Member;
use crate::state::State;
use crate::store::by_slot::BySlot;
use crate::{BodyId, Target, Vec3};

/// What each body is fastened to by a joint, an anchor, a hook or an attachment. `None` is the world.
#[derive(Default)]
pub(super) struct Links(Vec<(BodyId, Option<Member>)>);

impl Links {
    pub fn list(&mut self, state: &State) {
        self.0.clear();
        for (_, coupling, _) in state.couplings() {
            self.0.extend(coupling.body_b.is_none().then_some((coupling.body_a, None)));
        }
        let held = state.attachments.iter().filter(|(_, held)| matches!(held.target, Target::Body(_)));
        let bonds = state.coupling_bonds().chain(state.carrying_bonds()).chain(state.grip_bonds());
        for [a, b] in bonds.chain(held.filter_map(|(_, held)| held.bond(state))).map(|bond| bond.members) {
            for (own, other) in [(a, b), (b, a)] {
                if let Member::Body(own) = own {
                    self.0.push((own, Some(other)));
                }
            }
        }
        self.0.sort_unstable();
    }

    fn of(&self, body: BodyId) -> impl Iterator<Item = Option<Member>> {
        let later = &self.0[self.0.partition_point(|link| link.0 < body)..];
        later.iter().take_while(move |link| link.0 == body).map(|link| link.1)
    }
}

#[derive(Default)]
pub(super) struct Convoy {
    bodies: Vec<BodyId>,
    /// For each slot of the bodies, its place among those.
    places: BySlot<{ u32::MAX }>,
}

impl Convoy {
    pub fn bodies(&self) -> &[BodyId] {
        &self.bodies
    }

    pub fn has(&self, body: BodyId) -> bool {
        self.places.get(body.key().slot as usize) != u32::MAX
    }

    /// Whether a rope or an actor is fastened to it.
    pub fn holds(&self, member: Member, links: &Links) -> bool {
        self.bodies.iter().any(|&body| links.of(body).any(|other| other == Some(member)))
    }

    /// The part of a move that none of its bodies is locked against.
    pub fn allowed(&self, shift: Vec3, state: &State) -> Vec3 {
        self.bodies.iter().fold(shift, |shift, &id| unlocked(shift, state.bodies[id].props.lock_translation))
    }

    /// Starts again from one body. Tells whether that can be towed.
    pub fn gather(&mut self, body: BodyId, links: &Links, state: &State) -> bool {
        self.keep(0);
        self.places.reset(state.bodies.slot_count() as usize);
        self.take_on(body, links, state)
    }

    /// Adds a body with all that is jointed to it, unless any of that is asleep or cannot give way.
    pub fn take_on(&mut self, body: BodyId, links: &Links, state: &State) -> bool {
        let known = self.bodies.len();
        self.add(body);
        let mut next = known;
        while let Some(&id) = self.bodies.get(next) {
            let is_free = state.bodies[id].is_dynamic() || state.carrying(id).is_some();
            if !is_free || !state.bodies[id].rest.is_awake() || links.of(id).any(|other| other.is_none()) {
                self.keep(known);
                return false;
            }
            for other in links.of(id) {
                if let Some(Member::Body(other)) = other {
                    self.add(other);
                }
            }
            next += 1;
        }
        true
    }

    fn add(&mut self, body: BodyId) {
        if !self.has(body) {
            self.places.set(body.key().slot as usize, self.bodies.len() as u32);
            self.bodies.push(body);
        }
    }

    fn keep(&mut self, count: usize) {
        self.bodies.drain(count..).for_each(|body| self.places.set(body.key().slot as usize, u32::MAX));
    }
}
