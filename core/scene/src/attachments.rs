//! The `[[attachment]]` tables.

use alloc::vec::Vec;

use tautline_engine::internal::StateView;
use tautline_engine::{AttachmentDef, AttachmentProps, Name, ParticleSet, Place, Target, Vec3, World};

use super::actors::PARTICLE_KINDS;
use super::error::Read;
use super::kind::Kind;
use super::names::{Names, Reference};
use super::properties::Properties;
use super::stage::{Action, Refusal, Stage, action};
use super::table::Table;
use super::value::Value;

pub(super) fn attachment(name: Name, table: &mut Table<'_>, names: &Names) -> Read<Action> {
    let mut props = AttachmentProps::edits(table)?.over_defaults();
    props.name = name;
    let target_kinds = [&[Kind::Body], PARTICLE_KINDS].concat();
    let target = table.value("target").map(|value| names.refer(value, &target_kinds)).transpose()?;
    let target_particle = table.optional::<Place>("target_particle")?;
    let position = table.optional::<Vec3>("position")?;
    let actor = names.refer(table.required_value("actor")?, PARTICLE_KINDS)?;
    let (particles, group) = particles(table.required_value("particles")?)?;
    table.finish()?;
    if group.is_some() && actor.kind == Kind::Rope {
        return Err(table.required_value("particles")?.mistake("names a group, but a rope has none"));
    }
    let to_particles = target.as_ref().is_some_and(|target| target.kind != Kind::Body);
    if let Some(value) = table.value("target_particle").filter(|_| !to_particles) {
        return Err(value.mistake("needs a rope, a rod, a cloth or a soft body as the `target`"));
    }
    if let Some(value) = table.value("position").filter(|_| particles.len() != 1) {
        return Err(value.mistake("can place only one particle, so `particles` must name just one"));
    }
    Ok(action(move |stage| {
        let set = stage.particle_set(&actor)?;
        let target = find_target(stage, target.as_ref(), target_particle)?;
        // A place that is not there is left for the attachment to refuse, under its own key.
        if let Some(position) =
            position.filter(|_| StateView::of(stage.world).particle_position(set, particles[0]).is_some())
        {
            stage.world.set_particle_position(set, particles[0], position)?;
        }
        if stage.is_rehearsal() {
            bring_within_reach(stage.world, set, &particles, group.as_ref(), target);
        }
        let def = match (&group, set) {
            (Some(group), ParticleSet::Actor(actor)) => AttachmentDef::named_group(actor, group.clone()),
            _ => AttachmentDef::group(set, particles.iter().copied()),
        };
        stage.world.create_attachment(def.target(target).props(props.clone()))?;
        Ok(())
    }))
}

/// Places, or the name in `{ group = "name" }`.
fn particles(value: Value<'_>) -> Read<(Vec<Place>, Option<Name>)> {
    if let Ok(mut table) = value.table("")
        && let Some(group) = table.value("group")
    {
        return table.finish().and(group.text()).map(|name| (Vec::new(), Some(name.into())));
    }
    Ok((value.read()?, None))
}

fn find_target(
    stage: &mut Stage<'_>,
    target: Option<&Reference>,
    place: Option<Place>,
) -> Result<Target, Refusal> {
    let Some(target) = target else { return Ok(Target::World) };
    if target.kind == Kind::Body {
        return Ok(stage.body(target)?.into());
    }
    Ok(match (stage.particle_set(target)?, place) {
        (set, None) => set.into(),
        (ParticleSet::Rope(rope), Some(place)) => (rope, place).into(),
        (ParticleSet::Actor(actor), Some(place)) => (actor, place).into(),
        (set, Some(_)) => unreachable!("a scene cannot name {set:?}"),
    })
}

/// A rehearsal cannot know how far apart the particles and their target will be, so it assumes the best.
fn bring_within_reach(
    world: &mut World,
    set: ParticleSet,
    places: &[Place],
    group: Option<&Name>,
    target: Target,
) {
    let position = |set, place| StateView::of(world).particle_position(set, place);
    let goal = match target {
        Target::Body(body) => Some(world[body].position()),
        Target::RopeAt(rope, place) => position(rope.into(), place),
        Target::ActorAt(actor, place) => position(actor.into(), place),
        Target::Rope(rope) if set != rope => position(rope.into(), Place::Start),
        Target::Actor(actor) if set != actor => position(actor.into(), Place::Start),
        _ => None,
    };
    let group = match (set, group) {
        (ParticleSet::Actor(id), Some(name)) => {
            let found = world[id].groups().find(|&(group, _)| group == name.as_str());
            found.map(|(_, particles)| particles.to_vec()).unwrap_or_default()
        }
        _ => Vec::new(),
    };
    let places = places.iter().copied().chain(group.into_iter().map(Place::Particle));
    for (place, goal) in places.zip(goal.into_iter().cycle()) {
        _ = world.set_particle_position(set, place, goal);
    }
}
