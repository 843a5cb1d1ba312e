//! The bonds along which one object wakes another.

use alloc::vec::Vec;

use super::State;
use crate::model::sleep::{ALONE, Bond, Member, Rest};

impl State {
    /// Every bond but contacts between bodies.
    pub fn bonds(&self) -> impl Iterator<Item = Bond> {
        let attachments = self.attachments.iter().filter(|(_, attachment)| attachment.acts(self));
        attachments
            .filter_map(|(_, attachment)| Some(Bond::new(attachment.actor, attachment.target.member()?)))
            .chain(self.touching_bonds())
            .chain(self.grazing_bonds())
            .chain(self.coupling_bonds())
            .chain(self.grip_bonds())
            .chain(self.carrying_bonds())
            .chain(self.controls.iter().filter_map(|(_, control)| control.bond()))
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
            Rest::Asleep(island) if island != ALONE => self.wake_where(|rest| rest == Rest::Asleep(island)),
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
        self.wake_where(|_| true);
    }

    /// Wakes something that is about to be removed, and whatever it may be holding up.
    pub fn wake_around(&mut self, member: impl Into<Member>) {
        let member = member.into();
        let contacts =
            self.contacts.iter().chain(self.resting_contacts.iter()).filter(|contact| !contact.is_sensor);
        let bonds =
            self.bonds().chain(contacts.map(|contact| Bond::new(contact.bodies[0], contact.bodies[1])));
        let around: Vec<_> = bonds.map(|bond| bond.members).filter(|pair| pair.contains(&member)).collect();
        around.into_iter().flatten().for_each(|other| self.disturb(other));
        self.wake(member);
    }

    fn wake_where(&mut self, wakes: impl Fn(Rest) -> bool) {
        self.bodies.change_where(|body| wakes(body.rest), |body| body.rest = Rest::STIRRED);
        self.ropes
            .change_where(|rope| rope.props.enabled && wakes(rope.rest), |rope| rope.rest = Rest::STIRRED);
        self.actors.change_where(|actor| wakes(actor.rest), |actor| actor.rest = Rest::STIRRED);
    }
}
