//! The world: its objects, the commands that change them, and the solver that steps them.
//!
//! docs/architecture.md gives the order of the modules.

#![no_std]

extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

mod collide;
mod command;
pub mod diff;
pub mod internal;
mod island;
mod model;
mod solve;
mod state;
mod store;
mod tolerances;
mod world;

pub use model::actor::{Actor, ActorContact, ActorDef, ActorProps, ActorTouch, Material};
pub use model::anchor::{Anchor, AnchorDef, AnchorProps, LeaderPoints};
pub use model::area::{Area, AreaDef, AreaProps, Medium};
pub use model::attachment::{Attachment, AttachmentDef, AttachmentKind, AttachmentProps, Slide, Target};
pub use model::body::{Body, BodyDef, BodyKind, BodyProps, Character, Ground};
pub use model::contact::Contact;
pub use model::control::{Control, ControlDef, ControlProps, Effect};
pub use model::event::{Event, EventKind, Touch};
pub use model::joint::{Joint, JointDef, JointFrame, JointKind, JointProps, Motor, Suspension};
pub use model::particles::ParticleSet;
pub use model::place::Place;
pub use model::rigging::{
    AnchoringPoint, Breakage, HookGroup, HookGroupDef, HookGroupProps, HookPair, HookState, LoopGroup,
    LoopGroupDef, LoopGroupProps, Marker, MarkerState, Partner, Seat, Snapback,
};
pub use model::rope::{Rope, RopeContact, RopeDef, RopeEnd, RopeProps, Sound, Vertex, Winch};
pub use model::settings::Settings;
pub use state::StateHash;
pub use state::bytes::SIMULATION_REVISION;
pub use state::query::{ActorHit, Filter, Hit, RopeHit};
pub use tautline_base::Random;
pub use tautline_base::id::{
    ActorId, AnchorId, AreaId, AttachmentId, BodyId, ControlId, GeometryId, HookGroupId, JointId,
    LoopGroupId, RopeId,
};
pub use tautline_base::{Error, Fx, Mat3, Name, NumberError, Pose, Quat, Vec3, Wide, fx, vec3, wide};
pub use tautline_geometry::{Geometry, GeometryView, PartProps, Shape};
pub use world::snapshot::{FORMAT_VERSION, Snapshot};
pub use world::{Shot, ShotHit, World};
