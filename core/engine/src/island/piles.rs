//! Which islands are piles.

use super::{Entry, Islands};
use crate::BodyId;
use crate::collide::broad_phase::stride;
use crate::collide::narrow_phase::Collisions;
use crate::model::sleep::Member;
use crate::state::State;

impl Entry {
    pub(super) fn is_pile(&self) -> bool {
        self.has_contact && !self.is_rigged
    }
}

impl Islands {
    /// Marks the bodies that are not dynamic, or on which more acts than contacts with what is dynamic or still.
    pub(super) fn mark_rigged(&mut self, state: &State, collisions: &Collisions) {
        if collisions.found.is_empty() {
            return;
        }
        let bonded =
            state.bonds().chain(collisions.nearness.bonds.iter().copied()).flat_map(|bond| bond.members);
        let coupled = state.couplings().flat_map(|(_, coupling, _)| coupling.bodies());
        let controlled = state.controls.iter().filter(|(_, control)| control.props.enabled);
        let others = coupled.chain(controlled.filter_map(|(_, control)| control.body()));
        for member in bonded
            .chain(others.chain(collisions.nearness.exposed.iter().map(|pair| pair.1)).map(Member::from))
        {
            if let Some(entry) = self.entry_mut(member) {
                entry.is_rigged = true;
            }
        }
        self.driven.iter().for_each(|&[_, driven]| self.entries[driven as usize].is_rigged = true);
        let settings = &state.header.settings;
        for entry in &mut self.entries {
            let Member::Body(id) = entry.member else { continue };
            let body = &state.bodies[id];
            let margin = || stride(body.velocity.max_norm(), settings.gravity, settings.tick_rate);
            entry.is_rigged |= !body.is_dynamic()
                || state.areas.iter().any(|(_, area)| area.region.may_move_body(body, margin()));
        }
    }

    /// How many members are awake.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// How many of them have a contact.
    pub fn in_contact(&self) -> usize {
        self.entries.iter().filter(|entry| entry.has_contact).count()
    }

    pub fn has_piles(&self) -> bool {
        self.entries.iter().any(|entry| self.entries[entry.parent as usize].is_pile())
    }

    /// One of the members that are awake, if it is in a pile.
    #[inline]
    pub fn piled_body(&self, at: usize) -> Option<BodyId> {
        match self.entries[at] {
            Entry { member: Member::Body(id), parent, .. } if self.entries[parent as usize].is_pile() => {
                Some(id)
            }
            _ => None,
        }
    }

    #[inline]
    pub fn is_pile(&self, body: BodyId) -> bool {
        self.root(body.into()).is_some_and(Entry::is_pile)
    }

    /// Leaves a body's island to the usual solver in this tick.
    pub fn spill(&mut self, body: BodyId) {
        if let Some(root) = self.root_mut(body.into()) {
            root.is_rigged = true;
        }
    }
}
