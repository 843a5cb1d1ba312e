//! What sleeps, and what wakes it.
//!
//! Bodies, ropes and actors that touch or are tied form an island, which falls asleep and wakes as one.
//! A body that nothing can push joins no island, or the floor would join them all. It is awake
//! while it moves and for one tick after a command changes it, and then wakes what it is bonded to.

use serde::{Deserialize, Serialize};

use crate::{ActorId, BodyId, RopeId};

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
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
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
