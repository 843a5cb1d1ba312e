//! The components that make objects, and those that name what was made.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bevy::ecs::component::Mutable;
use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;
use serde::Serialize;
use tautline::{
    AttachmentDef, AttachmentId, BodyDef, BodyId, JointDef, JointId, Place, RopeDef, RopeId, Target,
};

/// The objects of one entity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ids {
    /// What its [`Body`] made.
    pub body: Option<BodyId>,
    /// What its [`Rope`] made.
    pub rope: Option<RopeId>,
    /// What its [`Attachment`] made.
    pub attachment: Option<AttachmentId>,
    /// What its [`Joint`] made.
    pub joint: Option<JointId>,
}

#[derive(Serialize)]
pub(crate) enum Def {
    Body(BodyDef),
    Rope(RopeDef),
    Attachment(AttachmentDef),
    Joint(JointDef),
}

/// Tells one insertion of a component from every other, also after a rollback has given its entity a new id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Stamp(u64);

impl Stamp {
    pub fn next() -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        Self(COUNT.fetch_add(1, Ordering::Relaxed))
    }
}

/// How to define an object, once the entities that it refers to have theirs.
pub(crate) struct Recipe {
    pub refers_to: Arc<[Entity]>,
    pub define: Arc<dyn Fn(&[Ids]) -> Option<Def> + Send + Sync>,
    pub stamp: Option<Stamp>,
}

impl Recipe {
    fn new(refers_to: &[Entity], define: impl Fn(&[Ids]) -> Option<Def> + Send + Sync + 'static) -> Self {
        Self { refers_to: refers_to.into(), define: Arc::new(define), stamp: None }
    }

    /// One that also refers to another entity, if there is one, and changes the definition.
    fn then(
        self,
        entity: Option<Entity>,
        change: impl Fn(Def, &[Ids]) -> Option<Def> + Send + Sync + 'static,
    ) -> Self {
        let refers_to: Vec<_> = self.refers_to.iter().copied().chain(entity).collect();
        Self::new(&refers_to, move |ids| {
            let (own, added) = ids.split_at(self.refers_to.len());
            change((self.define)(own)?, added)
        })
    }
}

impl Clone for Recipe {
    /// A copy makes an object of its own.
    fn clone(&self) -> Self {
        Self { refers_to: self.refers_to.clone(), define: self.define.clone(), stamp: None }
    }
}

impl fmt::Debug for Recipe {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Recipe").field("refers_to", &self.refers_to).finish_non_exhaustive()
    }
}

/// A component that makes an object.
pub(crate) trait Maker: Component<Mutability = Mutable> + Clone {
    #[cfg(any(feature = "ggrs", feature = "mesh"))]
    fn recipe(&self) -> &Recipe;
    fn recipe_mut(&mut self) -> &mut Recipe;
}

fn stamp<M: Maker>(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut maker) = world.get_mut::<M>(context.entity) {
        maker.recipe_mut().stamp.get_or_insert_with(Stamp::next);
    }
}

/// Makes a body, which lives as long as the component. Replacing the component makes a new body.
///
/// The definition's pose counts from the [`Transform`] that the entity was spawned with, and from then on the body
/// moves that transform. A scale changes only the drawing. Change a body through [`Physics`](crate::Physics).
#[derive(Component, Clone, Debug)]
#[component(on_insert = stamp::<Self>)]
#[require(Transform)]
pub struct Body(Recipe);

/// Makes a rope, through points in world space. The pieces that are cut from it stay this entity's.
#[derive(Component, Clone, Debug)]
#[component(on_insert = stamp::<Self>)]
pub struct Rope(Recipe);

/// Makes an attachment. One that has broken is not made again.
#[derive(Component, Clone, Debug)]
#[component(on_insert = stamp::<Self>)]
pub struct Attachment(Recipe);

/// Makes a joint. One that has broken is not made again.
#[derive(Component, Clone, Debug)]
#[component(on_insert = stamp::<Self>)]
pub struct Joint(Recipe);

macro_rules! makers {
    ($($maker:ident),+) => {$(
        impl Maker for $maker {
            #[cfg(any(feature = "ggrs", feature = "mesh"))]
            fn recipe(&self) -> &Recipe {
                &self.0
            }

            fn recipe_mut(&mut self) -> &mut Recipe {
                &mut self.0
            }
        }
    )+};
}

makers!(Body, Rope, Attachment, Joint);

impl Body {
    /// A body of this definition.
    pub fn new(def: BodyDef) -> Self {
        Self(Recipe::new(&[], move |_| Some(Def::Body(def.clone()))))
    }
}

impl Rope {
    /// A rope of this definition.
    pub fn new(def: RopeDef) -> Self {
        Self(Recipe::new(&[], move |_| Some(Def::Rope(def.clone()))))
    }
}

impl Attachment {
    /// Holds a place on an entity's rope to the world, where that place is now.
    pub fn new(rope: Entity, place: Place) -> Self {
        Self::of([rope], move |[rope]| Some(AttachmentDef::new(rope.rope?, place)))
    }

    /// Any definition, from the ids of some entities' objects.
    pub fn of<const N: usize>(
        entities: [Entity; N],
        define: impl Fn([Ids; N]) -> Option<AttachmentDef> + Send + Sync + 'static,
    ) -> Self {
        Self(Recipe::new(&entities, move |ids| define(ids.try_into().ok()?).map(Def::Attachment)))
    }

    /// Holds it to an entity's body instead, or to its rope if it has no body.
    #[must_use]
    pub fn to(self, target: Entity) -> Self {
        Self(self.0.then(Some(target), |def, ids| {
            let Def::Attachment(def) = def else { return None };
            Some(Def::Attachment(
                def.target(ids[0].body.map(Target::from).or(ids[0].rope.map(Target::from))?),
            ))
        }))
    }

    /// Changes the definition, as in `.with(|def| def.break_force(fx!(900)))`.
    #[must_use]
    pub fn with(self, change: impl Fn(AttachmentDef) -> AttachmentDef + Send + Sync + 'static) -> Self {
        Self(self.0.then(None, move |def, _| {
            let Def::Attachment(def) = def else { return None };
            Some(Def::Attachment(change(def)))
        }))
    }
}

impl Joint {
    /// Joins an entity's body to the world, as in `Joint::new(door, |id| JointDef::hinge(id, pivot, axis))`.
    pub fn new(child: Entity, define: impl Fn(BodyId) -> JointDef + Send + Sync + 'static) -> Self {
        Self::of([child], move |[child]| child.body.map(&define))
    }

    /// Any definition, from the ids of some entities' objects. A gear takes those of two joints.
    pub fn of<const N: usize>(
        entities: [Entity; N],
        define: impl Fn([Ids; N]) -> Option<JointDef> + Send + Sync + 'static,
    ) -> Self {
        Self(Recipe::new(&entities, move |ids| define(ids.try_into().ok()?).map(Def::Joint)))
    }

    /// Joins it to another entity's body instead.
    #[must_use]
    pub fn to(self, parent: Entity) -> Self {
        Self(self.0.then(Some(parent), |def, ids| {
            let Def::Joint(def) = def else { return None };
            Some(Def::Joint(def.body_b(ids[0].body?)))
        }))
    }
}

/// Makes this entity's [`Body`], a dynamic capsule, an upright walker. It may be added, changed and removed at any tick.
#[derive(Component, Clone, Copy, Debug, Default, Deref, DerefMut)]
pub struct Character(pub tautline::Character);

/// The id of what an entity's component has made. The object may have broken or been removed since.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[component(immutable, clone_behavior = Ignore)]
pub struct ObjectHandle<I: Copy + Send + Sync + 'static>(pub(crate) I);

impl<I: Copy + Send + Sync + 'static> ObjectHandle<I> {
    /// The id, for [`Physics`](crate::Physics).
    pub fn id(self) -> I {
        self.0
    }
}

/// What a [`Body`] has made.
pub type BodyHandle = ObjectHandle<BodyId>;
/// What a [`Rope`] has made.
pub type RopeHandle = ObjectHandle<RopeId>;
/// What an [`Attachment`] has made.
pub type AttachmentHandle = ObjectHandle<AttachmentId>;
/// What a [`Joint`] has made.
pub type JointHandle = ObjectHandle<JointId>;

/// The transform that an entity had before its body first moved it. A later body starts from this too, since what
/// is drawn differs between peers.
#[derive(Component, Clone, Copy)]
#[component(on_remove = put_back, clone_behavior = Ignore)]
pub(crate) struct Spawned(pub Transform);

/// A rollback has undone the body.
fn put_back(mut world: DeferredWorld, context: HookContext) {
    if let Some(&Spawned(spawned)) = world.get(context.entity)
        && let Some(mut transform) = world.get_mut::<Transform>(context.entity)
    {
        *transform = spawned;
    }
}
