//! The rods, cloths or soft bodies of a trace line, each with what it presses on.

use std::io::{Result, Write};

use tautline::{Actor, ActorId, Fx, Material, ParticleSet, Vec3, World};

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

struct Touch {
    point: Vec3,
    normal: Vec3,
    force: Fx,
    on: String,
}

impl Json for Entry<'_> {
    fn write(&self, out: &mut impl Write) -> Result<()> {
        let Self { world, id, actor } = *self;
        let on_bodies = world.actor_contacts().filter(|own| own.actor == id).map(|own| {
            let on = key(own.body, &world[own.body].props().name);
            Touch { point: own.point, normal: own.normal, force: own.force, on }
        });
        let on_others = world.actor_touches().filter(|own| own.actor == id).filter_map(|own| {
            let on = match own.other {
                ParticleSet::Rope(other) => key(other, &world[other].props().name),
                ParticleSet::Actor(other) => key(other, &world[other].props().name),
                _ => return None,
            };
            Some(Touch { point: own.point, normal: own.normal, force: own.force, on })
        });
        let (contacts, points) = (on_bodies.chain(on_others).collect::<Vec<_>>(), actor.particles());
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
    Touch = |touch, out| object!(out, "point": touch.point, "normal": touch.normal, "force": touch.force, "on": touch.on);
}
