//! Deterministic ropes, rigging and rigid bodies for Bevy, built for rollback. docs/bevy.md is the guide.
//!
//! ```
//! use bevy::prelude::*;
//! use bevy_tautline::prelude::*;
//!
//! fn hang_a_load(mut commands: Commands) {
//!     let load = BodyDef::dynamic().shape(Shape::Sphere { radius: fx!(0.3) }).mass(fx!(50));
//!     let load = commands.spawn((Body::new(load), Transform::from_xyz(2.0, 3.0, 0.0))).id();
//!     let rope = commands.spawn(Rope::new(RopeDef::through([vec3!(0, 3, 0), vec3!(2, 3, 0)]))).id();
//!     commands.spawn(Attachment::new(rope, Place::Start));
//!     commands.spawn(Attachment::new(rope, Place::End).to(load));
//! }
//!
//! App::new().add_plugins((MinimalPlugins, PhysicsPlugin::default())).add_systems(Startup, hang_a_load).update();
//! ```

#![warn(missing_docs)]
// A system's parameters spell out its query.
#![allow(clippy::type_complexity)]

mod components;
mod create;
mod follow;
#[cfg(feature = "gizmos")]
mod gizmos;
#[cfg(feature = "mesh")]
mod meshes;
mod physics;
mod plugin;
#[cfg(feature = "ggrs")]
mod rollback;

pub use components::{
    Attachment, AttachmentHandle, Body, BodyHandle, Character, Ids, Joint, JointHandle, ObjectHandle, Rope,
    RopeHandle,
};
pub use create::Refused;
#[cfg(feature = "gizmos")]
pub use gizmos::{PhysicsGizmoPlugin, PhysicsGizmos};
#[cfg(feature = "mesh")]
pub use meshes::{MeshError, MeshShapes, RopeMesh, mesh_of};
pub use physics::{ObjectId, Physics};
pub use plugin::{ConfirmedEvent, PhysicsEvent, PhysicsPlugin, PhysicsSystems, WithdrawnEvent};
#[cfg(feature = "ggrs")]
pub use rollback::{History, RollbackError, RollbackPlugin, SessionEvent};
pub use tautline;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/bevy.md")]
struct Guide;

/// What most games use. It has no name that Bevy's prelude has, so the fixed-point vector is `FxVec3`.
pub mod prelude {
    pub use tautline::{
        AttachmentDef, BodyDef, EventKind, Fx, JointDef, Place, RopeDef, RopeEnd, Shape, Vec3 as FxVec3, fx,
        vec3,
    };

    #[cfg(feature = "gizmos")]
    pub use crate::PhysicsGizmoPlugin;
    pub use crate::{
        Attachment, AttachmentHandle, Body, BodyHandle, Character, ConfirmedEvent, Joint, JointHandle,
        Physics, PhysicsEvent, PhysicsPlugin, PhysicsSystems, Rope, RopeHandle, WithdrawnEvent,
    };
    #[cfg(feature = "ggrs")]
    pub use crate::{History, RollbackPlugin, SessionEvent};
    #[cfg(feature = "mesh")]
    pub use crate::{MeshShapes, RopeMesh, mesh_of};
}
