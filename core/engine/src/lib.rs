//! The world: its objects, the commands that change them, and the solver that steps them.
//!
//! docs/architecture.md gives the order of the modules.

#![no_std]

extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

mod actor;
mod anchor;
mod area;
mod attachment;
mod body;
mod command;
mod contact;
mod control;
pub mod diff;
mod event;
mod indexed;
pub mod internal;
mod joint;
mod particles;
mod query;
mod rigging;
mod rope;
mod settings;
mod sleep;
mod snapshot;
mod solver;
mod spares;
mod state;
mod store;
mod tolerances;
mod world;

pub use actor::{Actor, ActorContact, ActorDef, ActorProps, Material};
pub use anchor::{Anchor, AnchorDef, AnchorProps, LeaderPoints};
pub use area::{Area, AreaDef, AreaProps, Medium};
pub use attachment::{Attachment, AttachmentDef, AttachmentKind, AttachmentProps, Slide, Target};
pub use body::{Body, BodyDef, BodyKind, BodyProps};
pub use contact::Contact;
pub use control::{Control, ControlDef, ControlProps, Effect};
pub use event::{Event, EventKind};
pub use joint::{Joint, JointDef, JointFrame, JointKind, JointProps, Motor};
pub use particles::ParticleSet;
pub use query::{Filter, Hit, RopeHit};
pub use rigging::{
    AnchoringPoint, Breakage, HookGroup, HookGroupDef, HookGroupProps, HookPair, HookState, LoopGroup,
    LoopGroupDef, LoopGroupProps, Marker, MarkerState, Partner, Seat, Snapback,
};
pub use rope::{Place, Rope, RopeContact, RopeDef, RopeEnd, RopeProps, Sound, Vertex, Winch};
pub use settings::Settings;
pub use snapshot::{FORMAT_VERSION, SIMULATION_REVISION, Snapshot};
pub use state::StateHash;
pub use tautline_base::id::{
    ActorId, AnchorId, AreaId, AttachmentId, BodyId, ControlId, GeometryId, HookGroupId, JointId,
    LoopGroupId, RopeId,
};
pub use tautline_base::{Error, Fx, Mat3, Name, NumberError, Pose, Quat, Vec3, Wide, fx, vec3, wide};
pub use tautline_geometry::{Geometry, GeometryView, Shape};
pub use world::{Shot, ShotHit, World};
