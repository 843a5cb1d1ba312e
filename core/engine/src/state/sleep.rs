//! The bonds along which one object wakes another.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use super::State;
use crate::model::sleep::{ALONE, Bond, Member, Rest};
use crate::store::index::Mention;
use crate::{BodyId, Contact};

impl State {
    /// Every bond but contacts between bodies.
    pub fn bonds(&self) -> impl Iterator<Item = Bond> {
        (self.attachments.iter().filter_map(|(_, attachment)| attachment.bond(self)))
            .chain(self.touching_bonds())
            .chain(self.grazing_bonds())
            .chain(self.coupling_bonds())
            .chain(self.grip_bonds())
            .chain(self.carrying_bonds())
            .chain(self.controls.iter().filter_map(|(_, control)| control.bond()))
    }

    /// What shares a bond or a contact with a member, in no set order. One can come twice, as can the member.
    fn bonded_to(&mut self, member: Member) -> Vec<Member> {
        let mut bonds = Vec::new();
        for id in self.attachments.list_mentioning(member) {
            bonds.extend(self.attachments[id].bond(self));
        }
        bonds.extend(self.controls_on(member).into_iter().filter_map(|id| self.controls[id].bond()));
        self.expect_points_on();
        bonds.extend(self.grips_on(member).map(|grip| grip.bond()));
        bonds.extend(self.ropes.list_mentioning(member).into_iter().map(|id| Bond::new(id, member)));
        bonds.extend(self.actors.list_mentioning(member).into_iter().map(|id| Bond::new(id, member)));
        match member {
            Member::Body(body) => self.add_bonds_of_body(body, &mut bonds),
            Member::Rope(id) => bonds.extend(self.touching_bonds_of(id)),
            Member::Actor(id) => bonds.extend(self.grazing_bonds_of(id)),
        }
        let bonded = Vec::from_iter(bonds.into_iter().flat_map(|bond| bond.members));
        debug_assert!(self.are_all_bonded_to(member, &bonded));
        bonded
    }

    /// Those of the kinds that only a body has.
    fn add_bonds_of_body(&mut self, body: BodyId, bonds: &mut Vec<Bond>) {
        let joints = self.joints.list_mentioning(body).into_iter().map(|id| &self.joints[id]);
        bonds.extend(joints.filter(|joint| !joint.broken).filter_map(|joint| joint.coupling.bond()));
        let anchors = self.anchors.around(body).into_iter().map(|id| &self.anchors[id]);
        let holding = anchors.filter(|anchor| anchor.coupling.is_some() || anchor.carries(&self.bodies));
        bonds.extend(holding.map(|anchor| Bond::new(anchor.leader, anchor.follower)));
        bonds
            .extend(self.contacts.around(body).chain(self.resting_contacts.around(body)).filter_map(bond_of));
    }

    /// Whether a scan of every bond finds the same members.
    fn are_all_bonded_to(&self, member: Member, bonded: &[Member]) -> bool {
        let contacts = self.contacts.kept().chain(self.resting_contacts.kept()).filter_map(bond_of);
        let pairs =
            self.bonds().chain(contacts).map(|bond| bond.members).filter(|pair| pair.contains(&member));
        BTreeSet::from_iter(pairs.flatten().map(Mention::from))
            == BTreeSet::from_iter(bonded.iter().copied().map(Mention::from))
    }

    pub fn rest(&self, member: Member) -> Rest {
        match member {
            Member::Body(id) => self.bodies[id].rest,
            Member::Rope(id) if self.ropes[id].props.enabled => self.ropes[id].rest,
            Member::Rope(_) => Rest::Asleep(ALONE),
            Member::Actor(id) => self.actors[id].rest,
        }
    }

    pub fn set_rest(&mut self, member: Member, rest: Rest) {
        match member {
            Member::Body(id) => self.bodies[id].rest = rest,
            Member::Rope(id) if self.ropes[id].props.enabled => self.ropes[id].rest = rest,
            Member::Rope(_) => {}
            Member::Actor(id) => self.actors[id].rest = rest,
        }
    }

    /// Whether what it is bonded to can move it.
    pub fn can_be_pushed(&self, member: Member) -> bool {
        match member {
            Member::Body(id) => self.bodies[id].is_dynamic(),
            Member::Rope(id) => self.ropes[id].props.enabled,
            Member::Actor(_) => true,
        }
    }

    /// Wakes something that exists, with its island, and starts its time at rest again.
    pub fn wake(&mut self, member: impl Into<Member>) {
        let member = member.into();
        match self.rest(member) {
            Rest::Asleep(island) if island != ALONE => self.wake_island(island),
            _ => self.set_rest(member, Rest::STIRRED),
        }
    }

    /// Wakes something if it can be pushed, as when what held it has changed.
    pub fn disturb(&mut self, member: impl Into<Member>) {
        let member = member.into();
        if self.can_be_pushed(member) {
            self.wake(member);
        }
    }

    pub fn wake_all(&mut self) {
        self.bodies.change_where(|_| true, |body| body.rest = Rest::STIRRED);
        self.ropes.change_where(|rope| rope.props.enabled, |rope| rope.rest = Rest::STIRRED);
        self.actors.change_where(|_| true, |actor| actor.rest = Rest::STIRRED);
    }

    /// Wakes something that is about to be removed, and whatever it may be holding up.
    pub fn wake_around(&mut self, member: impl Into<Member>) {
        let member = member.into();
        self.bonded_to(member).into_iter().for_each(|other| self.disturb(other));
        self.wake(member);
    }

    fn wake_island(&mut self, island: u64) {
        self.bodies.change_mentioning(Mention::Island(island), |body| body.rest = Rest::STIRRED);
        self.ropes.change_mentioning(Mention::Island(island), |rope| rope.rest = Rest::STIRRED);
        self.actors.change_mentioning(Mention::Island(island), |actor| actor.rest = Rest::STIRRED);
    }
}

fn bond_of(contact: &Contact) -> Option<Bond> {
    (!contact.is_sensor).then(|| Bond::new(contact.bodies[0], contact.bodies[1]))
}
