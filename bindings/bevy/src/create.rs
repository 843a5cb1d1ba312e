//! Brings the world into line with the components, in an order that entity ids do not decide.
//!
//! Objects are removed in the order of their ids, and made in the order of their definitions' bytes. Only
//! definitions that are the same in everything keep the order of their insertion.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use tautline::{BodyId, NumberError, Pose};

use crate::components::{Def, Maker, Recipe, Spawned, Stamp};
use crate::physics::Made;
use crate::{
    Attachment, AttachmentHandle, Body, BodyHandle, Character, Ids, Joint, JointHandle, ObjectHandle,
    ObjectId, Physics, Rope, RopeHandle,
};

/// The world has refused what a component asked for, alike on every peer. It is logged too.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct Refused {
    /// The component's entity.
    pub entity: Entity,
    /// What is wrong.
    pub cause: String,
}

#[derive(SystemParam)]
pub(crate) struct Components<'w, 's> {
    makers: Query<
        'w,
        's,
        (Entity, AnyOf<(&'static mut Body, &'static mut Rope, &'static mut Attachment, &'static mut Joint)>),
    >,
    handles: Query<
        'w,
        's,
        (
            Entity,
            AnyOf<(
                &'static BodyHandle,
                &'static RopeHandle,
                &'static AttachmentHandle,
                &'static JointHandle,
            )>,
        ),
    >,
    commands: Commands<'w, 's>,
}

impl Components<'_, '_> {
    fn each(&mut self, mut visit: impl FnMut(Entity, Stamp, &Recipe)) {
        for (entity, (body, rope, attachment, joint)) in &mut self.makers {
            stamped(body, |stamp, recipe| visit(entity, stamp, recipe));
            stamped(rope, |stamp, recipe| visit(entity, stamp, recipe));
            stamped(attachment, |stamp, recipe| visit(entity, stamp, recipe));
            stamped(joint, |stamp, recipe| visit(entity, stamp, recipe));
        }
    }

    /// Notes whose each object is, and gives each entity's ids.
    fn survey(&mut self, physics: &mut Physics) -> EntityHashMap<Ids> {
        let mut ids = EntityHashMap::<Ids>::default();
        physics.entities.clear();
        self.each(|entity, stamp, _| {
            let objects = physics.made.get(&stamp).map_or(&[][..], |made| &made.objects);
            physics.entities.extend(objects.iter().map(|&object| (object, entity)));
            objects.iter().take(1).for_each(|&object| ids.entry(entity).or_default().set(object));
        });
        ids
    }

    /// Gives each entity the handles of its objects, and no others.
    fn link(&mut self, physics: &mut Physics) {
        fn set<I: Copy + PartialEq + Send + Sync + 'static>(
            entity: &mut EntityCommands,
            had: Option<I>,
            has: Option<I>,
        ) {
            match has {
                _ if had == has => {}
                Some(id) => _ = entity.try_insert(ObjectHandle(id)),
                None => _ = entity.try_remove::<ObjectHandle<I>>(),
            }
        }
        let mut wanted = self.survey(physics);
        self.handles.iter().for_each(|(entity, _)| _ = wanted.entry(entity).or_default());
        for (entity, ids) in wanted {
            let (body, rope, attachment, joint) =
                self.handles.get(entity).map(|(_, had)| had).unwrap_or_default();
            let entity = &mut self.commands.entity(entity);
            set(entity, body.map(|it| it.0), ids.body);
            set(entity, rope.map(|it| it.0), ids.rope);
            set(entity, attachment.map(|it| it.0), ids.attachment);
            set(entity, joint.map(|it| it.0), ids.joint);
        }
    }
}

fn stamped<M: Maker>(maker: Option<Mut<'_, M>>, visit: impl FnOnce(Stamp, &Recipe)) {
    if let Some(mut maker) = maker {
        let recipe = maker.bypass_change_detection().recipe_mut();
        // One that was assigned in place has passed no hook.
        visit(*recipe.stamp.get_or_insert_with(Stamp::next), recipe);
    }
}

impl Ids {
    fn set(&mut self, object: ObjectId) {
        match object {
            ObjectId::Body(id) => self.body = Some(id),
            ObjectId::Rope(id) => self.rope = Some(id),
            ObjectId::Attachment(id) => self.attachment = Some(id),
            ObjectId::Joint(id) => self.joint = Some(id),
        }
    }
}

/// What a definition is completed from.
#[derive(SystemParam)]
pub(crate) struct Surroundings<'w, 's> {
    places: Query<'w, 's, (&'static Transform, Option<&'static Spawned>, Option<&'static ChildOf>)>,
    details: Query<'w, 's, (Option<&'static Name>, Option<&'static Character>)>,
}

impl Surroundings<'_, '_> {
    fn spawned(&self, entity: Entity) -> Option<(Transform, Option<Entity>)> {
        let (transform, spawned, parent) = self.places.get(entity).ok()?;
        Some((spawned.map_or(*transform, |it| it.0), parent.map(ChildOf::parent)))
    }

    /// Where an entity was spawned, in world space. The sums are in fixed point, since those of floats depend on
    /// the processor.
    fn pose(&self, entity: Entity) -> Result<Pose, NumberError> {
        let (mut pose, mut next) = (Pose::from(tautline::Vec3::ZERO), Some(entity));
        while let Some((Transform { translation, rotation, scale }, parent)) =
            next.and_then(|it| self.spawned(it))
        {
            let [x, y, z] = tautline::Vec3::try_from(scale.to_array())?.to_array();
            pose.position =
                tautline::Vec3::new(pose.position.x * x, pose.position.y * y, pose.position.z * z);
            pose = Pose::new(translation.to_array().try_into()?, rotation.to_array().try_into()?) * pose;
            next = parent;
        }
        Ok(pose)
    }

    fn character(&self, entity: Entity) -> Option<tautline::Character> {
        self.details.get(entity).ok()?.1.map(|it| it.0)
    }

    /// What decides an object's place in the order.
    fn key(&self, entity: Entity, def: &Def) -> Vec<u8> {
        let pose = matches!(def, Def::Body(_)).then(|| self.pose(entity).ok());
        let name = self.details.get(entity).ok().and_then(|(name, _)| name).map(Name::as_str);
        bincode::serde::encode_to_vec((def, pose, name), bincode::config::standard())
            .expect("a definition serialises")
    }
}

pub(crate) fn create(mut physics: ResMut<Physics>, mut components: Components, around: Surroundings) {
    let (mut waiting, mut kept, mut retuned) = (Vec::new(), Vec::new(), BTreeMap::new());
    components.each(|entity, stamp, recipe| match physics.made.get(&stamp) {
        None => waiting.push((entity, stamp, recipe.clone())),
        Some(made) => {
            kept.push(stamp);
            if let Some(&ObjectId::Body(id)) = made.objects.first()
                && made.character != around.character(entity)
            {
                retuned.insert(id, (entity, stamp));
            }
        }
    });
    if waiting.is_empty() && retuned.is_empty() && kept.len() == physics.made.len() {
        return;
    }
    let physics = &mut *physics;
    remove_all_but(physics, &kept.into_iter().collect());
    for (id, (entity, stamp)) in retuned {
        if let Err(cause) = set_character(physics, stamp, id, around.character(entity)) {
            refuse(&mut components.commands, entity, cause.to_string());
        }
    }
    // Each round makes what refers only to objects that exist.
    while !waiting.is_empty() {
        let (ids, mut ready) = (components.survey(physics), Vec::new());
        waiting.retain(|(entity, stamp, recipe)| {
            let ids: Vec<_> =
                recipe.refers_to.iter().map(|it| ids.get(it).copied().unwrap_or_default()).collect();
            let def = (recipe.define)(&ids);
            def.map(|def| ready.push((around.key(*entity, &def), *stamp, *entity, def))).is_none()
        });
        if ready.is_empty() {
            break;
        }
        ready.sort_by(|a, b| (&a.0, a.1).cmp(&(&b.0, b.1)));
        for (_, stamp, entity, def) in ready {
            let (mut made, is_body) = (Made::default(), matches!(def, Def::Body(_)));
            if let Some((spawned, _)) = around.spawned(entity).filter(|_| is_body) {
                made.character = around.character(entity);
                components.commands.entity(entity).try_insert(Spawned(spawned));
            }
            match make(&mut physics.world, def, entity, &around) {
                Ok(object) => made.objects.push(object),
                Err(cause) => refuse(&mut components.commands, entity, cause.to_string()),
            }
            Arc::make_mut(&mut physics.made).insert(stamp, made);
        }
    }
    for (entity, stamp, recipe) in waiting {
        let cause =
            format!("it refers to {:?}, of which one lacks the object that it needs", recipe.refers_to);
        refuse(&mut components.commands, entity, cause);
        Arc::make_mut(&mut physics.made).insert(stamp, Made::default());
    }
    components.link(physics);
}

/// After a rollback, entities may have other ids, and objects other owners.
#[cfg(feature = "ggrs")]
pub(crate) fn link(mut physics: ResMut<Physics>, mut components: Components) {
    components.link(&mut physics);
}

fn remove_all_but(physics: &mut Physics, kept: &BTreeSet<Stamp>) {
    let gone = Arc::make_mut(&mut physics.made).extract_if(.., |stamp, _| !kept.contains(stamp));
    // Joints and attachments go first, so that no event says that they have lost what they held.
    for object in gone.flat_map(|(_, made)| made.objects).collect::<BTreeSet<_>>().into_iter().rev() {
        // It may have broken, or have gone with another.
        _ = match object {
            ObjectId::Body(id) => physics.remove_body(id),
            ObjectId::Rope(id) => physics.remove_rope(id),
            ObjectId::Attachment(id) => physics.remove_attachment(id),
            ObjectId::Joint(id) => physics.remove_joint(id),
        };
    }
}

fn set_character(
    physics: &mut Physics,
    stamp: Stamp,
    body: BodyId,
    character: Option<tautline::Character>,
) -> Result<(), tautline::Error> {
    Arc::make_mut(&mut physics.made).entry(stamp).or_default().character = character;
    physics.retune_body(body, |props| props.character = character)
}

fn make(
    world: &mut tautline::World,
    def: Def,
    entity: Entity,
    around: &Surroundings,
) -> Result<ObjectId, Box<dyn std::error::Error>> {
    Ok(match def {
        Def::Body(def) => {
            let origin =
                around.pose(entity).map_err(|cause| format!("its transform cannot be used: {cause}"))?;
            let id = world
                .create_body(around.character(entity).into_iter().fold(def, |def, it| def.character(it)))?;
            if origin != Pose::from(tautline::Vec3::ZERO) {
                world.set_pose(id, origin * world[id].pose()).inspect_err(|_| _ = world.remove_body(id))?;
            }
            id.into()
        }
        Def::Rope(def) => world.create_rope(def)?.into(),
        Def::Attachment(def) => world.create_attachment(def)?.into(),
        Def::Joint(def) => world.create_joint(def)?.into(),
    })
}

fn refuse(commands: &mut Commands, entity: Entity, cause: String) {
    error!("a physics component of {entity} was refused: {cause}");
    commands.write_message(Refused { entity, cause });
}
