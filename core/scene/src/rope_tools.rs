//! The commands that bind a rope's ends, place its sound and edit its drawn points.

use tautline_engine::Fx;
use tautline_engine::internal::{Command, PointEdit};

use super::error::Read;
use super::kind::Kind;
use super::names::{Names, subject};
use super::stage::{Action, action};
use super::table::Table;
use super::value::{FromValue, Value};

pub(super) fn bind_ends(table: &mut Table<'_>, names: &Names) -> Read<Action> {
    let (rope, radius) = (subject(table, names, Kind::Rope)?, table.required("bind_radius")?);
    Ok(action(move |stage| {
        let rope = stage.rope(&rope)?;
        stage.run(Command::BindEnds(rope, radius))
    }))
}

pub(super) fn set_sound(table: &mut Table<'_>, names: &Names) -> Read<Action> {
    let (rope, place) = (subject(table, names, Kind::Rope)?, table.required("sound")?);
    Ok(action(move |stage| {
        let rope = stage.rope(&rope)?;
        stage.run(Command::SetSound(rope, place))
    }))
}

pub(super) fn add_point(table: &mut Table<'_>, names: &Names) -> Read<Action> {
    edit_point(PointEdit::Add(table.required("position")?), table, names)
}

pub(super) fn move_point(table: &mut Table<'_>, names: &Names) -> Read<Action> {
    edit_point(PointEdit::Move(table.required("position")?), table, names)
}

pub(super) fn remove_point(table: &mut Table<'_>, names: &Names) -> Read<Action> {
    edit_point(PointEdit::Remove, table, names)
}

fn edit_point(edit: PointEdit, table: &mut Table<'_>, names: &Names) -> Read<Action> {
    let (rope, point) = (subject(table, names, Kind::Rope)?, table.required("point")?);
    Ok(action(move |stage| {
        let rope = stage.rope(&rope)?;
        stage.run(Command::EditPoint(rope, point, edit))
    }))
}

/// A sound's segment and offset.
impl FromValue for (u32, Fx) {
    fn from_value(value: Value<'_>) -> Read<Self> {
        let mut table = value.table("a table such as { segment = 3, offset = 0.5 }")?;
        let place = (table.optional("segment")?.unwrap_or(0), table.optional("offset")?.unwrap_or_default());
        table.finish().map(|()| place)
    }
}
