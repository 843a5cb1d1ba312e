//! The tables `[[rod]]`, `[[cloth]]` and `[[soft_body]]`.

use alloc::vec::Vec;

use tautline_engine::internal::actor_props;
use tautline_engine::{ActorDef, ActorId, ActorProps, Fx, Material, Name, ParticleSet, Pose};

use super::error::Read;
use super::kind::Kind;
use super::names::{Names, Reference};
use super::properties::Properties;
use super::stage::{Action, Refusal, Stage, action};
use super::table::{Edits, Table};
use super::value::Value;

/// The kinds that are made of particles.
pub(super) const PARTICLE_KINDS: &[Kind] = &[Kind::Rope, Kind::Rod, Kind::Cloth, Kind::SoftBody];

impl Stage<'_> {
    pub fn actor(&mut self, reference: &Reference) -> Result<ActorId, Refusal> {
        match reference.kind {
            Kind::Rod => self.rod(reference),
            Kind::Cloth => self.cloth(reference),
            _ => self.soft_body(reference),
        }
    }

    pub fn particle_set(&mut self, reference: &Reference) -> Result<ParticleSet, Refusal> {
        Ok(if reference.kind == Kind::Rope {
            self.rope(reference)?.into()
        } else {
            self.actor(reference)?.into()
        })
    }
}

/// What a table's `rope`, or its `actor`, names. The second may be a rope too.
pub(super) fn particle_subject(table: &mut Table<'_>, names: &Names) -> Read<Option<Reference>> {
    match (table.value("rope"), table.value("actor")) {
        (Some(_), Some(actor)) => Err(actor.mistake("cannot be given with `rope`")),
        (Some(rope), None) => names.refer(rope, &[Kind::Rope]).map(Some),
        (None, actor) => actor.map(|actor| names.refer(actor, PARTICLE_KINDS)).transpose(),
    }
}

/// The properties that a table gives an actor of one kind. Its material's are keys of their own.
pub(super) fn edits(kind: Kind, table: &mut Table<'_>) -> Read<Edits<ActorProps>> {
    let mut edits = ActorProps::edits(table)?;
    macro_rules! material {
        ($variant:ident: $($field:ident),+) => {{$(
            if let Some(given) = table.optional(stringify!($field))? {
                edits.add(move |props| {
                    if let Material::$variant { $field, .. } = &mut props.material {
                        *$field = given;
                    }
                });
            }
        )+}};
    }
    match kind {
        Kind::Rod => material!(Rod: bend_stiffness, twist_stiffness, max_force),
        Kind::Cloth => material!(Cloth: stretch_compliance, bend_compliance),
        _ => material!(SoftBody: young, poisson, damping_ratio),
    }
    Ok(edits)
}

pub(super) fn actor(kind: Kind, name: Name, table: &mut Table<'_>) -> Read<Action> {
    let edits = edits(kind, table)?;
    let (velocity, groups) = (table.optional("velocity")?.unwrap_or_default(), groups(table)?);
    let def = match kind {
        Kind::Rod => rod(table)?,
        Kind::Cloth => cloth(table)?,
        _ => soft_body(table)?,
    };
    let mut def = groups.into_iter().fold(def, |def, (name, particles)| def.group(name, particles));
    edits.apply(actor_props(&mut def));
    let def = def.name(name).velocity(velocity);
    Ok(action(move |stage| {
        stage.world.create_actor(def.clone())?;
        Ok(())
    }))
}

fn rod(table: &mut Table<'_>) -> Read<ActorDef> {
    let (segments, tension) =
        (table.optional("segments")?.unwrap_or(20), table.optional("tension")?.unwrap_or(Fx::ZERO));
    Ok(ActorDef::stressed_rod(table.required::<Vec<_>>("points")?, segments, tension))
}

fn cloth(table: &mut Table<'_>) -> Read<ActorDef> {
    if let Some(triangles) = table.value("triangles") {
        table.refuse_beside("triangles", &["corner", "u", "v", "resolution"])?;
        return Ok(ActorDef::cloth_mesh(
            table.required("points")?,
            elements(triangles, "three indices [i, j, k]")?,
        ));
    }
    if let Some(points) = table.value("points") {
        return Err(points.mistake("needs `triangles`; a grid takes `corner`, `u` and `v` instead"));
    }
    let resolution = table.value("resolution").map(|value| value.array("two counts [nu, nv]")).transpose()?;
    let (corner, edges) =
        (table.optional("corner")?.unwrap_or_default(), [table.required("u")?, table.required("v")?]);
    Ok(ActorDef::cloth_grid(corner, edges, resolution.unwrap_or([11; 2])))
}

fn soft_body(table: &mut Table<'_>) -> Read<ActorDef> {
    if let Some(tetrahedra) = table.value("tetrahedra") {
        table.refuse_beside("tetrahedra", &["position", "rotation", "half_extents", "resolution"])?;
        return Ok(ActorDef::soft_mesh(
            table.required("points")?,
            elements(tetrahedra, "four indices [i, j, k, l]")?,
        ));
    }
    if let Some(points) = table.value("points") {
        return Err(points.mistake("needs `tetrahedra`; a box takes `position` and `half_extents` instead"));
    }
    let resolution =
        table.value("resolution").map(|value| value.array("three counts [nx, ny, nz]")).transpose()?;
    let mut pose = Pose::IDENTITY;
    table.update("position", &mut pose.position)?;
    table.update("rotation", &mut pose.rotation)?;
    Ok(ActorDef::soft_box(pose, table.required("half_extents")?, resolution.unwrap_or([4; 3])))
}

fn elements<const N: usize>(list: Value<'_>, each: &str) -> Read<Vec<[u32; N]>> {
    list.items("a list of lists of indices")?.map(|element| element.array(each)).collect()
}

/// By name, so that their order in the file changes nothing.
fn groups(table: &mut Table<'_>) -> Read<Vec<(Name, Vec<u32>)>> {
    let Some(value) = table.value("groups") else { return Ok(Vec::new()) };
    let entries = value
        .raw
        .get_ref()
        .as_table()
        .ok_or_else(|| value.expected("a table such as { hem = [0, 1, 2] }"))?;
    let group = |(name, raw): (&toml::Spanned<toml::de::DeString<'_>>, _)| {
        let particles = Value { raw, ..value }.items("a list of indices for each name")?.map(Value::read);
        Ok((Name::from(&**name.get_ref()), particles.collect::<Read<Vec<u32>>>()?))
    };
    let mut groups = entries.iter().map(group).collect::<Read<Vec<_>>>()?;
    groups.sort_by(|a, b| a.0.as_str().cmp(b.0.as_str()));
    Ok(groups)
}
