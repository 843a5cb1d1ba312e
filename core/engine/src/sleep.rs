//! What sleeps, and what wakes it.
//!
//! Bodies, ropes and actors that touch or are tied form an island, which falls asleep and wakes as one.
//! A body that nothing can push joins no island, or the floor would join them all. It is awake
//! while it moves and for one tick after a command changes it, and then wakes what it is bonded to.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use crate::state::State;
use crate::{ActorId, BodyId, RopeId, Target};

/// The island of something that fell asleep alone.
pub(crate) const ALONE: u64 = u64::MAX;

/// For how many ticks an island has been quiet, in two senses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Lull {
    /// It has hardly moved, which leads to sleep.
    pub still: u16,
    /// It has hung or swung smoothly, which leads to longer substeps.
    pub calm: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Rest {
    Awake(Lull),
    /// It fell asleep with all that has the same number.
    Asleep(u64),
}

impl Rest {
    pub const STIRRED: Self = Self::Awake(Lull { still: 0, calm: 0 });
    /// A new rope that is to fall asleep in its first tick, without moving. No count gets this high.
    pub const DOZING: Self = Self::Awake(Lull { still: u16::MAX, calm: 0 });

    #[inline]
    pub fn is_awake(self) -> bool {
        matches!(self, Self::Awake(_))
    }
}

/// Something that can sleep.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Member {
    Body(BodyId),
    Rope(RopeId),
    Actor(ActorId),
}

impl From<ActorId> for Member {
    fn from(actor: ActorId) -> Self {
        Self::Actor(actor)
    }
}

impl From<BodyId> for Member {
    fn from(body: BodyId) -> Self {
        Self::Body(body)
    }
}

impl From<RopeId> for Member {
    fn from(rope: RopeId) -> Self {
        Self::Rope(rope)
    }
}

impl Target {
    pub(crate) fn member(self) -> Option<Member> {
        match self {
            Self::Body(body) => Some(body.into()),
            _ => self.set().map(Member::from),
        }
    }
}

/// Two members of which one can move the other.
#[derive(Clone, Copy)]
pub(crate) struct Bond {
    pub members: [Member; 2],
    /// Whether the first moves the second even though that is kinematic.
    pub carries: bool,
}

impl Bond {
    pub fn new(a: impl Into<Member>, b: impl Into<Member>) -> Self {
        Self { members: [a.into(), b.into()], carries: false }
    }
}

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
