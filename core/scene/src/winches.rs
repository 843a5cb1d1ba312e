//! Winches and slides, and the commands that winch, cut and shoot ropes.

use alloc::string::String;

use tautline_base::limits::{MAX_FORCE, MAX_SIZE};
use tautline_engine::{Filter, Fx, Name, Place, RopeEnd, Shot, Slide, Winch};

use super::error::Read;
use super::kind::Kind;
use super::names::{Names, subject};
use super::stage::{Action, action};
use super::table::{Edits, Table};
use super::value::{FromValue, Value, from_value};

fn winch_edits(table: &mut Table<'_>) -> Read<Edits<Winch>> {
    let mut edits = Edits::<Winch>::new();
    edits.read(table, "speed", |winch| &mut winch.speed)?;
    edits.read(table, "max_force", |winch| &mut winch.max_force)?;
    edits.read(table, "min_length", |winch| &mut winch.min_length)?;
    edits.read(table, "max_length", |winch| &mut winch.max_length)?;
    Ok(edits)
}

from_value! {
    RopeEnd = |value| value.choice(&[("start", Self::Start), ("end", Self::End)]);
    Winch = |value| {
        let mut table = value.table("a table such as { speed = -0.5, max_force = 2000 }")?;
        let edits = winch_edits(&mut table)?;
        table.finish().map(|()| edits.over_defaults())
    };
    Slide = |value| {
        let mut table = value.table("a table such as { speed = -1, max_force = 2000 }")?;
        let (speed, max_force) = (table.optional::<Fx>("speed")?, table.optional("max_force")?);
        let max_force = max_force.unwrap_or(if speed.is_some() { MAX_FORCE } else { Fx::ZERO });
        table.finish().map(|()| Self::driven(speed.unwrap_or_default(), max_force))
    };
}

pub(super) fn winch(table: &mut Table<'_>, names: &Names) -> Read<Action> {
    let (end, edits) = (table.optional("end")?.unwrap_or(RopeEnd::Start), winch_edits(table)?);
    let rope = subject(table, names, Kind::Rope)?;
    table.require_any(&["speed", "max_force", "min_length", "max_length"])?;
    Ok(action(move |stage| {
        let id = stage.rope(&rope)?;
        stage.world.retune_rope(id, |props| edits.apply(props.winch_mut(end)))?;
        // A rehearsal pays a winch out when it finds the rope.
        stage.rope(&rope).map(drop)
    }))
}

fn new_name(table: &mut Table<'_>) -> Read<Name> {
    Ok(table.optional::<String>("new_name")?.unwrap_or_default().into())
}

pub(super) fn cut(table: &mut Table<'_>, names: &Names) -> Read<Action> {
    let (name, rope, at) = (new_name(table)?, subject(table, names, Kind::Rope)?, table.required("at")?);
    Ok(action(move |stage| {
        let rope = stage.rope(&rope)?;
        stage.world.cut(rope, Place::At(at), name.clone())?;
        Ok(())
    }))
}

pub(super) fn shoot(table: &mut Table<'_>, _: &Names) -> Read<Action> {
    let (name, reach) = (new_name(table)?, table.optional("max_distance")?.unwrap_or(MAX_SIZE));
    let (impulse, mask) = (table.optional("impulse")?.unwrap_or_default(), table.optional("mask")?);
    let shot = Shot::new(table.required("origin")?, table.required("direction")?, reach, impulse);
    let shot = shot.new_name(name.clone()).filter(Filter::default().mask(mask.unwrap_or(u32::MAX)));
    Ok(action(move |stage| {
        if stage.is_rehearsal() {
            // What it will hit is not known, so it hits nothing.
            stage.world.shoot(shot.clone().filter(Filter::default().mask(0)))?;
            stage.expect_piece(&name);
            return Ok(());
        }
        stage.world.shoot(shot.clone())?;
        Ok(())
    }))
}
