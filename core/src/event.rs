//! What happened during a tick.

use serde::{Deserialize, Serialize};

use crate::codec::Digest;
use crate::{AnchorId, AttachmentId, BodyId, ControlId, JointId, Name, RopeId};

/// What happened, and to which object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum EventKind {
    /// An attachment's force passed its break force, or its rope's tension passed the rope's greatest.
    AttachmentBroke(AttachmentId),
    /// An attachment went with its rope or its target, when that was removed.
    AttachmentLost(AttachmentId),
    /// Two bodies began to touch, or one entered the other, which is a sensor.
    Touched(BodyId, BodyId),
    /// Two bodies stopped touching or overlapping, or one of them was removed.
    Parted(BodyId, BodyId),
    /// A joint's force or torque passed what breaks it.
    JointBroke(JointId),
    /// A joint went with one of its bodies, when that was removed.
    JointLost(JointId),
    /// An anchor went with its leader or its follower, when that was removed.
    AnchorLost(AnchorId),
    /// A control went with its body, its rope or its target, when that was removed.
    ControlLost(ControlId),
    /// A rope with a sound started moving.
    RopeStarted(RopeId),
    /// A rope with a sound came to rest.
    RopeStopped(RopeId),
}

impl EventKind {
    /// Its name in a trace, such as `attachment_broke`.
    pub fn label(&self) -> &'static str {
        match self {
            Self::AttachmentBroke(_) => "attachment_broke",
            Self::AttachmentLost(_) => "attachment_lost",
            Self::Touched(..) => "touched",
            Self::Parted(..) => "parted",
            Self::JointBroke(_) => "joint_broke",
            Self::JointLost(_) => "joint_lost",
            Self::AnchorLost(_) => "anchor_lost",
            Self::ControlLost(_) => "control_lost",
            Self::RopeStarted(_) => "rope_started",
            Self::RopeStopped(_) => "rope_stopped",
        }
    }
}

/// One entry of [`World::events`](crate::World::events).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Event {
    /// The tick that the step led to.
    pub tick: u64,
    /// What happened, and to which object.
    pub kind: EventKind,
    /// That object's name. The object itself may be gone.
    pub name: Name,
    /// That object's tag.
    pub tag: u64,
    /// The name and tag of the second object, if there are two.
    pub other: Option<(Name, u64)>,
}

impl Event {
    /// Equal for an event and its repeat after a rollback, and different for any other event.
    /// Remember the keys of recent ticks to play each sound once.
    pub fn key(&self) -> u128 {
        let mut digest = Digest::new();
        digest.add(self);
        digest.finish()
    }
}
