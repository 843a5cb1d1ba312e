//! What happened during a tick.

use serde::{Deserialize, Serialize};
use tautline_base::digest::Digest;

use crate::{
    AnchorId, AttachmentId, BodyId, ControlId, Fx, HookGroupId, JointId, LoopGroupId, Name, RopeId, Vec3,
};

/// What happened, and to which object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum EventKind {
    /// An attachment's force passed its break force, or its rope's tension passed the rope's greatest.
    AttachmentBroke(AttachmentId),
    /// An attachment went with its rope or its target, when that was removed, or held two ends that were joined.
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
    /// A rope was cut. The second is the piece beyond the cut.
    RopeCut(RopeId, RopeId),
    /// A rope with a sound came to rest.
    RopeStopped(RopeId),
    /// A valid loop group came into range of a hook group.
    HookInRange(HookGroupId, LoopGroupId),
    /// It left the range, or stopped being valid.
    HookOutOfRange(HookGroupId, LoopGroupId),
    /// A hook group began to draw its hooks to a loop group.
    Hooking(HookGroupId, LoopGroupId),
    /// The hook with this index attached.
    HookAttached(HookGroupId, u32),
    /// The last of a hook group's pairs attached.
    Hooked(HookGroupId, LoopGroupId),
    /// A hooked group became able to let go.
    HookDetachable(HookGroupId, LoopGroupId),
    /// It stopped being able to.
    HookLoaded(HookGroupId, LoopGroupId),
    /// A group that was hooking or hooked let its partner go.
    Unhooked(HookGroupId, LoopGroupId),
    /// The pair of the hook with this index broke.
    HookBroke(HookGroupId, u32),
    /// A hook group went with the last body or rope that it had a hook on.
    HookGroupLost(HookGroupId),
    /// The same for a loop group.
    LoopGroupLost(LoopGroupId),
    /// A rope took in the second, which is gone.
    RopeJoined(RopeId, RopeId),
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
            Self::RopeCut(..) => "rope_cut",
            Self::RopeJoined(..) => "rope_joined",
            Self::RopeStarted(_) => "rope_started",
            Self::RopeStopped(_) => "rope_stopped",
            Self::HookInRange(..) => "hook_in_range",
            Self::HookOutOfRange(..) => "hook_out_of_range",
            Self::Hooking(..) => "hooking",
            Self::HookAttached(..) => "hook_attached",
            Self::Hooked(..) => "hooked",
            Self::HookDetachable(..) => "hook_detachable",
            Self::HookLoaded(..) => "hook_loaded",
            Self::Unhooked(..) => "unhooked",
            Self::HookBroke(..) => "hook_broke",
            Self::HookGroupLost(_) => "hook_group_lost",
            Self::LoopGroupLost(_) => "loop_group_lost",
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
    /// How the bodies of a [`Touched`](EventKind::Touched) met.
    #[serde(default)]
    pub touch: Option<Touch>,
}

/// Where and how hard two bodies met. Of several patches, it is that with the greatest force.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Touch {
    /// The middle of the patch, in the world.
    pub point: Vec3,
    /// The unit direction from the first body to the second.
    pub normal: Vec3,
    /// How fast they were closing, in m/s.
    pub speed: Fx,
    /// The index of each body's part or triangle. It is 0 for other shapes.
    pub parts: [u32; 2],
    /// The [tags](crate::Body::part_tag) of those.
    pub part_tags: [u64; 2],
}

impl Event {
    /// Equal for an event and its repeat after a rollback, and different for any other event.
    /// Remember the keys of recent ticks to play each sound once.
    pub fn key(&self) -> u128 {
        let mut digest = Digest::default();
        // A rollback may move a touch a little, and it is still the same one.
        digest.add(&(self.tick, self.kind, &self.name, self.tag, &self.other));
        digest.finish()
    }
}
