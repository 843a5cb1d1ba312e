//! The rods, cloths or soft bodies of a trace line, each with what it presses on.

use std::io::{Result, Write};

use tautline::{Actor, ActorContact, ActorId, Material, World};

use super::{ByName, Json, key};

/// Those of one kind, as [`Material::kind`] names it.
pub(super) struct Actors<'a>(pub &'a World, pub &'static str);

impl Json for Actors<'_> {
    fn write(&self, out: &mut impl Write) -> Result<()> {
        let Self(world, kind) = *self;
        let of_kind = world.actors().filter(|(_, actor)| actor.props().material.label() == kind);
        let entries: Vec<_> = of_kind.map(|(id, actor)| Entry { world, id, actor }).collect();
        ByName(entries.iter().map(|entry| (entry.id, &entry.actor.props().name, entry))).write(out)
    }
}

struct Entry<'a> {
    world: &'a World,
    id: ActorId,
    actor: &'a Actor,
}

struct Touch<'a>(&'a World, ActorContact);

impl Json for Entry<'_> {
    fn write(&self, out: &mut impl Write) -> Result<()> {
        let Self { world, id, actor } = *self;
        let own = world.actor_contacts().filter(|contact| contact.actor == id);
        let (contacts, points) =
            (own.map(|contact| Touch(world, contact)).collect::<Vec<_>>(), actor.particles());
        let (asleep, tag) = (actor.is_asleep(), actor.props().tag);
        if !matches!(actor.props().material, Material::Rod { .. }) {
            return object!(out, "points": points, "contacts": contacts, "asleep": asleep, "tag": tag);
        }
        object!(out,
            "points": points,
            "rotations": (0..points.len() as u32).filter_map(|index| actor.rotation(index)).collect::<Vec<_>>(),
            "tension": [actor.tensions().first().copied(), actor.tensions().last().copied()],
            "contacts": contacts,
            "asleep": asleep,
            "tag": tag,
        )
    }
}

json! {
    Touch<'_> = |touch, out| object!(out,
        "point": touch.1.point,
        "normal": touch.1.normal,
        "force": touch.1.force,
        "on": key(touch.1.body, &touch.0[touch.1.body].props().name),
    );
}
