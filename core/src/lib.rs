//! Deterministic fixed-point 3D physics for ropes and rigging.
//!
//! A [`World`] holds bodies, ropes and attachments. Given the same commands it reaches the same
//! [`hash`](World::hash) on every machine, and a [`Snapshot`] puts it back exactly.
//!
//! ```
//! use tautline::{AttachmentDef, BodyDef, Place, RopeDef, World, fx, vec3};
//!
//! // Ten tonnes swing on a rope of one kilogram.
//! let mut world = World::default();
//! let load = world.create_body(BodyDef::dynamic().position(vec3!(6, -8, 0)).mass(fx!(10_000)))?;
//! let rope = world.create_rope(RopeDef::through([vec3!(0, 0, 0), vec3!(6, -8, 0)]))?;
//! world.create_attachment(AttachmentDef::new(rope, Place::Start))?;
//! world.create_attachment(AttachmentDef::new(rope, Place::End).target(load))?;
//!
//! let start = world.snapshot();
//! (0..100).for_each(|_| world.step());
//! assert!((world[load].position().length() - fx!(10)).abs() < fx!(0.001));
//!
//! // Roll back, and the same future comes again.
//! let first_time = world.hash();
//! world.load(&start);
//! (0..100).for_each(|_| world.step());
//! assert_eq!(world.hash(), first_time);
//! # Ok::<(), tautline::Error>(())
//! ```
//!
//! Units are SI, angles are radians, and space is right-handed with y up.
//!
//! # Features
//! Features add API and never change a result. Without `std` the crate needs only `alloc`.
//!
//! | Feature | Adds |
//! |---|---|
//! | `std` (default) | Recording and playing replays, and vector lanes for speed |
//! | `scene` | Loading TOML scenes |
//! | `threads` | `World::set_threads`, which changes no result |
//! | `ggrs` | Matches between peers, and running a world and a game's own state under ggrs |
//! | `fuzz` | Hunting desyncs in generated worlds, and in a game's own |
//! | `draw` | Meshes, bones and matrices for a renderer |
//! | `glam`, `mint` | `From` to their vectors, quaternions and matrices, and a checked `TryFrom` back |

#![no_std]
#![warn(missing_docs)]

pub mod diff;
#[cfg(feature = "draw")]
pub mod draw;
#[cfg(feature = "fuzz")]
pub mod fuzz;
#[cfg(feature = "ggrs")]
pub mod net;
#[cfg(feature = "std")]
pub mod replay;
#[cfg(feature = "ggrs")]
pub mod rollback;
#[cfg(feature = "scene")]
pub mod scene;

pub use tautline_base::{fx, limits, vec3, wide};
pub use tautline_engine::{
    Actor, ActorContact, ActorDef, ActorHit, ActorId, ActorProps, ActorTouch, Anchor, AnchorDef, AnchorId,
    AnchorProps, AnchoringPoint, Area, AreaDef, AreaId, AreaProps, Attachment, AttachmentDef, AttachmentId,
    AttachmentKind, AttachmentProps, Body, BodyDef, BodyId, BodyKind, BodyProps, Breakage, Character,
    Contact, Control, ControlDef, ControlId, ControlProps, Effect, Error, Event, EventKind, FORMAT_VERSION,
    Filter, Fx, Geometry, GeometryId, GeometryView, Ground, Hit, HookGroup, HookGroupDef, HookGroupId,
    HookGroupProps, HookPair, HookState, Joint, JointDef, JointFrame, JointId, JointKind, JointProps,
    LeaderPoints, LoopGroup, LoopGroupDef, LoopGroupId, LoopGroupProps, Marker, MarkerState, Mat3, Material,
    Medium, Motor, Name, NumberError, PartProps, ParticleSet, Partner, Place, Pose, Quat, Random, Rope,
    RopeContact, RopeDef, RopeEnd, RopeHit, RopeId, RopeProps, SIMULATION_REVISION, Seat, Settings, Shape,
    Shot, ShotHit, Slide, Snapback, Snapshot, Sound, StateHash, Suspension, Target, Touch, Vec3, Vertex,
    Wide, Winch, World,
};
