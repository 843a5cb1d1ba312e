//! The commands that tie, untie and join ropes.

use alloc::string::String;

use tautline_engine::internal::{self, Command, TieDef};
use tautline_engine::{Name, Place, RopeEnd, RopeId};

use super::error::Read;
use super::kind::Kind;
use super::names::{Names, subject};
use super::stage::{Action, Stage, action};
use super::table::Table;

/// A rehearsal cannot know how far apart two ropes will be, so it assumes the best.
fn bring_together(stage: &mut Stage<'_>, ropes: [RopeId; 2]) {
    if stage.is_rehearsal() {
        let point = stage.world[ropes[0]].particles()[0];
        ropes.into_iter().for_each(|rope| internal::gather_rope(stage.world, rope, point));
    }
}

pub(super) fn tie(table: &mut Table<'_>, names: &Names) -> Read<Action> {
    let name = Name::from(table.optional::<String>("new_name")?.unwrap_or_default());
    let (place, at) = (table.optional("place")?.unwrap_or(Place::End), Place::At(table.required("at")?));
    let (rope, slip_force) = (subject(table, names, Kind::Rope)?, table.required("slip_force")?);
    let onto = table.value("onto").map_or(Ok(rope.clone()), |value| names.refer(value, &[Kind::Rope]))?;
    Ok(action(move |stage| {
        let (rope, onto) = (stage.rope(&rope)?, stage.rope(&onto)?);
        bring_together(stage, [rope, onto]);
        stage.run(Command::Tie(TieDef { rope, place, onto, at, slip_force, name: name.clone() }))
    }))
}

pub(super) fn untie(table: &mut Table<'_>, names: &Names) -> Read<Action> {
    let tie = names.refer(table.required_value("tie")?, &[Kind::Attachment])?;
    Ok(action(move |stage| {
        let tie = stage.attachment(&tie)?;
        stage.run(Command::Untie(tie))
    }))
}

pub(super) fn join(table: &mut Table<'_>, names: &Names) -> Read<Action> {
    let end = table.optional("end")?.unwrap_or(RopeEnd::End);
    let other_end = table.optional("other_end")?.unwrap_or(RopeEnd::Start);
    let rope = subject(table, names, Kind::Rope)?;
    let other = names.refer(table.required_value("other")?, &[Kind::Rope])?;
    Ok(action(move |stage| {
        let (rope, other) = (stage.rope(&rope)?, stage.rope(&other)?);
        if stage.is_rehearsal() {
            internal::make_room_to_join(stage.world, [rope, other]);
            internal::make_room_to_join(stage.world, [other, rope]);
        }
        bring_together(stage, [rope, other]);
        stage.run(Command::Join([(rope, end), (other, other_end)]))
    }))
}
