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
//! | `glam`, `mint` | Checked conversions to and from their vectors, quaternions and matrices |

#![no_std]
#![warn(missing_docs)]

extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;
// The fuzzer's generator uses the public API, as a game does.
#[cfg(feature = "fuzz")]
extern crate self as tautline;

mod actor;
mod anchor;
mod area;
mod attachment;
mod body;
mod codec;
mod command;
mod contact;
mod control;
pub mod diff;
mod digest;
#[cfg(feature = "draw")]
pub mod draw;
mod error;
mod event;
#[cfg(feature = "fuzz")]
pub mod fuzz;
mod geometry;
mod id;
mod indexed;
mod joint;
pub mod limits;
mod macros;
mod math;
mod name;
#[cfg(feature = "ggrs")]
pub mod net;
mod packing;
mod particles;
mod query;
#[cfg(feature = "std")]
pub mod replay;
mod rigging;
#[cfg(feature = "ggrs")]
pub mod rollback;
mod rope;
#[cfg(feature = "scene")]
pub mod scene;
mod settings;
mod sleep;
mod snapshot;
mod solver;
mod spares;
mod state;
mod store;
mod tolerances;
mod tree;
mod world;

pub use actor::{Actor, ActorContact, ActorDef, ActorProps, Material};
pub use anchor::{Anchor, AnchorDef, AnchorProps, LeaderPoints};
pub use area::{Area, AreaDef, AreaProps, Medium};
pub use attachment::{Attachment, AttachmentDef, AttachmentKind, AttachmentProps, Slide, Target};
pub use body::{Body, BodyDef, BodyKind, BodyProps};
pub use contact::Contact;
pub use control::{Control, ControlDef, ControlProps, Effect};
pub use error::Error;
pub use event::{Event, EventKind};
pub use geometry::{Geometry, GeometryId, GeometryView, Shape};
pub use id::{
    ActorId, AnchorId, AreaId, AttachmentId, BodyId, ControlId, HookGroupId, JointId, LoopGroupId, RopeId,
};
pub use joint::{Joint, JointDef, JointFrame, JointKind, JointProps, Motor};
pub use math::{Fx, Mat3, NumberError, Pose, Quat, Vec3, Wide};
pub use name::Name;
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
pub use world::{Shot, ShotHit, World};

/// Keeps the README's example working.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;

/// The same for the manual's whole programs.
#[cfg(doctest)]
#[doc = include_str!("../../docs/actors.md")]
#[doc = include_str!("../../docs/hooks.md")]
#[doc = include_str!("../../docs/joints.md")]
#[doc = include_str!("../../docs/winches.md")]
#[doc = include_str!("../../docs/wrapping.md")]
struct Manual;
