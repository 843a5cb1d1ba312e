//! The resource that holds the world, and what each component has made in it.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy::prelude::*;
use tautline::{AttachmentId, BodyId, EventKind, JointId, RopeId};

use crate::components::Stamp;

/// The id of anything that a component can make.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum ObjectId {
    Body(BodyId),
    Rope(RopeId),
    Attachment(AttachmentId),
    Joint(JointId),
}

macro_rules! object_ids {
    ($($kind:ident($id:ident)),+) => {$(
        impl From<$id> for ObjectId {
            fn from(id: $id) -> Self {
                Self::$kind(id)
            }
        }
    )+};
}

object_ids!(Body(BodyId), Rope(RopeId), Attachment(AttachmentId), Joint(JointId));

/// What one component has made.
#[derive(Clone, Default)]
pub(crate) struct Made {
    /// Its object, and then the pieces that were cut from that. It is empty if the world refused it.
    pub objects: Vec<ObjectId>,
    /// What a body's [`Character`](crate::Character) was when it was last applied.
    pub character: Option<tautline::Character>,
}

/// The physics world. It dereferences to a [`tautline::World`], which takes every command and query.
///
/// Insert one yourself to start from other settings, a scene or a snapshot.
#[derive(Resource, Default, Deref, DerefMut)]
pub struct Physics {
    #[deref]
    pub(crate) world: tautline::World,
    /// The world just before its last step.
    pub(crate) before: tautline::World,
    /// It rolls back with the world, and seldom changes, so saves share it.
    pub(crate) made: Arc<BTreeMap<Stamp, Made>>,
    pub(crate) entities: BTreeMap<ObjectId, Entity>,
    /// The tick that was last drawn, and how far the drawing was on its way there.
    pub(crate) shown_tick: u64,
    pub(crate) share: f32,
}

impl Physics {
    /// Takes a world, with whatever is in it.
    pub fn new(world: tautline::World) -> Self {
        Self { shown_tick: world.tick(), world, ..default() }
    }

    /// The entity whose component made an object, such as one that an event or a query names.
    pub fn entity(&self, id: impl Into<ObjectId>) -> Option<Entity> {
        self.entities.get(&id.into()).copied()
    }

    /// The world just before its last step, and how far from there to the present this frame is drawn, from 0 to 1.
    pub fn interpolation(&self) -> (&tautline::World, f32) {
        (&self.before, self.share)
    }

    /// Gives each piece that was cut off in the last tick to the owner of its rope.
    pub(crate) fn adopt_pieces(&mut self) {
        for event in self.world.events() {
            if let EventKind::RopeCut(rope, piece) = event.kind
                && let Some(entity) = self.entity(rope)
            {
                let mut all = Arc::make_mut(&mut self.made).values_mut();
                if let Some(made) = all.find(|made| made.objects.contains(&rope.into())) {
                    made.objects.push(piece.into());
                    self.entities.insert(piece.into(), entity);
                }
            }
        }
    }
}
