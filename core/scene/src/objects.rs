//! The tables that describe the world and its objects.

use alloc::vec;
use alloc::vec::Vec;

use tautline_engine::{
    AttachmentKind, BodyDef, BodyKind, BodyProps, Character, Name, Place, RopeDef, RopeProps,
};
use toml::de::DeValue;

use super::error::Read;
use super::kind::Kind;
use super::names::Names;
use super::properties::Properties;
use super::stage::{Action, action};
use super::table::Table;
use super::value::{FromValue, Value, from_value};
use super::{actors, anchors};

from_value! {
    BodyKind = |value| {
        value.choice(&[("dynamic", Self::Dynamic), ("kinematic", Self::Kinematic), ("fixed", Self::Fixed)])
    };
    AttachmentKind = |value| value.choice(&[("dynamic", Self::Dynamic), ("static", Self::Static)]);
}

/// Reads an object's table, apart from `name` and `spawn_tick`, into the action that creates it.
pub(super) fn spawn(kind: Kind, name: Name, table: &mut Table<'_>, names: &Names) -> Read<Action> {
    match kind {
        Kind::Body => body(name, table),
        Kind::Area => super::areas::area(name, table),
        Kind::Rope => rope(name, table),
        Kind::Rod | Kind::Cloth | Kind::SoftBody => actors::actor(kind, name, table),
        Kind::Attachment => super::attachments::attachment(name, table, names),
        Kind::Anchor => anchors::anchor(name, table, names),
        Kind::Control => anchors::control(name, table, names),
        Kind::Joint => super::joints::joint(name, table, names),
        Kind::HookGroup => super::hooks::hook_group(name, table, names),
        Kind::LoopGroup => super::hooks::loop_group(name, table, names),
    }
}

fn body(name: Name, table: &mut Table<'_>) -> Read<Action> {
    let mut def = BodyDef::dynamic().props(BodyProps::edits(table)?.over_defaults()).name(name);
    def = table.set("position", def, BodyDef::position)?;
    def = table.set("rotation", def, BodyDef::rotation)?;
    def = table.set("velocity", def, BodyDef::velocity)?;
    def = table.set("angular_velocity", def, BodyDef::angular_velocity)?;
    Ok(action(move |stage| {
        stage.world.create_body(def.clone())?;
        Ok(())
    }))
}

fn rope(name: Name, table: &mut Table<'_>) -> Read<Action> {
    let props = RopeProps::edits(table)?.over_defaults();
    let mut def =
        RopeDef::through(table.optional::<Vec<_>>("points")?.unwrap_or_default()).props(props).name(name);
    def = table.set("segments", def, RopeDef::segments)?;
    def = table.set("tension", def, RopeDef::tension)?;
    def = table.set("velocity", def, RopeDef::velocity)?;
    def = table.set("asleep", def, RopeDef::asleep)?;
    def = table.set("bind_radius", def, |def, radius: Option<_>| {
        radius.into_iter().fold(def, RopeDef::bind_radius)
    })?;
    def = table.set("static_start", def, RopeDef::static_start)?;
    def = table.set("static_end", def, RopeDef::static_end)?;
    def = table.set("sound", def, |def, sound| match sound {
        Some((segment, offset)) => def.sound(segment, offset),
        None => def,
    })?;
    table.required_value("points")?;
    Ok(action(move |stage| {
        stage.world.create_rope(def.clone())?;
        Ok(())
    }))
}

impl FromValue for Character {
    fn from_value(value: Value<'_>) -> Read<Self> {
        let (mut table, mut character) =
            (value.table("a table such as { step_height = 0.3 }")?, Self::default());
        table.update("step_height", &mut character.step_height)?;
        table.update("max_slope", &mut character.max_slope)?;
        table.update("max_force", &mut character.max_force)?;
        table.update("air_force", &mut character.air_force)?;
        table.finish().map(|()| character)
    }
}

impl FromValue for Place {
    fn from_value(value: Value<'_>) -> Read<Self> {
        match value.raw.get_ref() {
            DeValue::String(_) => value.choice(&[("start", Self::Start), ("end", Self::End)]),
            DeValue::Integer(_) | DeValue::Float(_) => value.read().map(Self::Particle),
            _ => {
                let mut table =
                    value.table(r#""start", "end", an index, { point = i } or { at = metres }"#)?;
                let (point, at) = (table.optional("point")?, table.optional("at")?);
                table.finish()?;
                let place = point.map(Self::Point).xor(at.map(Self::At));
                place.ok_or_else(|| value.mistake("needs exactly one of `point` and `at`"))
            }
        }
    }
}

/// One place, or a list of them.
impl FromValue for Vec<Place> {
    fn from_value(value: Value<'_>) -> Read<Self> {
        match value.items("a list") {
            Ok(items) => items.map(Value::read).collect(),
            Err(_) => Ok(vec![value.read()?]),
        }
    }
}
