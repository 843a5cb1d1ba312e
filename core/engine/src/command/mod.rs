//! Every change to a world, as a value that can be recorded and applied again.

mod apply;

use serde::{Deserialize, Serialize};

use crate::model::attachment::TieDef;
use crate::model::rope::PointEdit;
use crate::{
    ActorDef, ActorId, ActorProps, AnchorDef, AnchorId, AnchorProps, AreaDef, AreaId, AreaProps,
    AttachmentDef, AttachmentId, AttachmentProps, BodyDef, BodyId, BodyProps, ControlDef, ControlId,
    ControlProps, Fx, HookGroupDef, HookGroupId, HookGroupProps, JointDef, JointId, JointProps, LoopGroupDef,
    LoopGroupId, LoopGroupProps, Name, ParticleSet, Place, Pose, RopeDef, RopeEnd, RopeId, RopeProps,
    Settings, Vec3,
};

/// One change. Replays store the variant's index, so new variants go at the end.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Command {
    RetuneWorld(Settings),
    CreateBody(BodyDef),
    RemoveBody(BodyId),
    RetuneBody(BodyId, BodyProps),
    SetPose(BodyId, Pose),
    MoveTo(BodyId, Pose),
    SetVelocity { body: BodyId, linear: Option<Vec3>, angular: Option<Vec3> },
    Impulse { body: BodyId, impulse: Vec3, point: Option<Vec3>, angular: Vec3 },
    Force { body: BodyId, force: Vec3, point: Option<Vec3>, torque: Vec3 },
    CreateRope(RopeDef),
    RemoveRope(RopeId),
    RetuneRope(RopeId, RopeProps),
    SetParticle { actor: ParticleSet, place: Place, position: Option<Vec3>, velocity: Option<Vec3> },
    ParticleImpulse { actor: ParticleSet, place: Place, impulse: Vec3 },
    CreateAttachment(AttachmentDef),
    RemoveAttachment(AttachmentId),
    RetuneAttachment(AttachmentId, AttachmentProps),
    CreateJoint(JointDef),
    RemoveJoint(JointId),
    RetuneJoint(JointId, JointProps),
    CreateAnchor(AnchorDef),
    RemoveAnchor(AnchorId),
    RetuneAnchor(AnchorId, AnchorProps),
    ReleadAnchor(AnchorId, BodyId),
    Reroot(BodyId),
    ClearAnchors(Option<BodyId>),
    EnableAnchors(bool),
    CreateControl(ControlDef),
    RemoveControl(ControlId),
    RetuneControl(ControlId, ControlProps),
    CreateArea(AreaDef),
    RemoveArea(AreaId),
    RetuneArea(AreaId, AreaProps),
    BindEnds(RopeId, Fx),
    SetSound(RopeId, Option<(u32, Fx)>),
    EditPoint(RopeId, u32, PointEdit),
    CreateHookGroup(HookGroupDef),
    RemoveHookGroup(HookGroupId),
    RetuneHookGroup(HookGroupId, HookGroupProps),
    Hook(HookGroupId, bool),
    BreakHook(HookGroupId, u32),
    CreateLoopGroup(LoopGroupDef),
    RemoveLoopGroup(LoopGroupId),
    RetuneLoopGroup(LoopGroupId, LoopGroupProps),
    Cut(RopeId, Place, Name),
    CreateActor(ActorDef),
    RemoveActor(ActorId),
    RetuneActor(ActorId, ActorProps),
    Tie(TieDef),
    Untie(AttachmentId),
    Join([(RopeId, RopeEnd); 2]),
    Walk(BodyId, Vec3),
    Jump(BodyId, Fx),
    Teleport(BodyId, Pose),
    SeedRandom(u64),
    DrawRandom,
}

impl Command {
    /// The geometry that it refers to, which its serde form gives only by id.
    pub fn geometry(&self) -> Option<&crate::Geometry> {
        match self {
            Self::CreateBody(BodyDef { props, .. }) | Self::RetuneBody(_, props) => {
                props.shape.as_ref()?.geometry()
            }
            _ => None,
        }
    }

    /// Gives a deserialised command that geometry's data.
    pub fn link(&mut self, store: &tautline_geometry::GeometryStore) -> Result<(), crate::Error> {
        match self {
            Self::CreateBody(BodyDef { props, .. }) | Self::RetuneBody(_, props) => {
                store.link(&mut props.shape, &props.name)
            }
            _ => Ok(()),
        }
    }
}
