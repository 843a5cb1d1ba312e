//! The `[[hook_group]]` and `[[loop_group]]` tables, and the commands on hooks.

use alloc::vec::Vec;

use tautline_engine::{
    AnchoringPoint, Breakage, HookGroupDef, HookGroupProps, LoopGroupDef, LoopGroupProps, Name, Place, Pose,
    Snapback,
};

use super::error::Read;
use super::kind::Kind;
use super::names::{Names, Reference};
use super::properties::Properties;
use super::stage::{Action, Refusal, Stage, action};
use super::table::Table;
use super::value::{FromValue, Value, from_value};

const POINT: &str =
    r#"a table such as { body = "crate", position = [0, 1, 0] } or { rope = "leg", particle = "end" }"#;

/// An anchoring point whose body, rope or actor is still a name.
struct Point {
    on: Reference,
    frame: Pose,
    particle: Option<Place>,
    labels: Vec<Name>,
}

impl Point {
    fn read(value: Value<'_>, names: &Names) -> Read<Self> {
        let mut table = value.table(POINT)?;
        let body = table.value("body").map(|name| names.refer(name, &[Kind::Body])).transpose();
        let particles = super::actors::particle_subject(&mut table, names);
        let (mut frame, particle) = (Pose::IDENTITY, table.optional("particle")?);
        table.update("position", &mut frame.position)?;
        table.update("rotation", &mut frame.rotation)?;
        let labels = table.optional("labels")?.unwrap_or_default();
        table.finish()?;
        let on = body?
            .xor(particles?)
            .ok_or_else(|| value.mistake("needs exactly one of `body`, `rope` and `actor` in a point"))?;
        for (key, needed) in [("position", "body"), ("rotation", "body")] {
            table.require_with(key, needed)?;
        }
        if on.kind == Kind::Body {
            table.require_with("particle", "rope")?;
        } else {
            table.required_value("particle")?;
        }
        Ok(Self { on, frame, particle, labels })
    }

    fn find(&self, stage: &mut Stage<'_>) -> Result<AnchoringPoint, Refusal> {
        let point = match self.particle {
            Some(particle) if self.on.kind == Kind::Rope => {
                AnchoringPoint::on_rope(stage.rope(&self.on)?, particle)
            }
            Some(particle) => AnchoringPoint::on_actor(stage.actor(&self.on)?, particle),
            None => AnchoringPoint::on_body(stage.body(&self.on)?, self.frame),
        };
        Ok(self.labels.iter().cloned().fold(point, AnchoringPoint::label))
    }
}

fn points(table: &mut Table<'_>, names: &Names) -> Read<Vec<Point>> {
    table
        .required_value("points")?
        .items("a list of points")?
        .map(|point| Point::read(point, names))
        .collect()
}

fn find_all(points: &[Point], stage: &mut Stage<'_>) -> Result<Vec<AnchoringPoint>, Refusal> {
    points.iter().map(|point| point.find(stage)).collect()
}

pub(super) fn hook_group(name: Name, table: &mut Table<'_>, names: &Names) -> Read<Action> {
    let mut props = HookGroupProps::edits(table)?.over_defaults();
    props.name = name;
    let default_point = table.value("default_point").map(|point| Point::read(point, names)).transpose()?;
    let points = points(table, names)?;
    table.finish().map_err(|unknown| {
        table.value("range").map_or(unknown, |range| range.mistake("belongs in the loop group"))
    })?;
    Ok(action(move |stage| {
        let mut def = HookGroupDef::new(find_all(&points, stage)?).props(props.clone());
        if let Some(point) = &default_point {
            def = def.default_point(point.find(stage)?);
        }
        stage.world.create_hook_group(def)?;
        Ok(())
    }))
}

pub(super) fn loop_group(name: Name, table: &mut Table<'_>, names: &Names) -> Read<Action> {
    let mut props = LoopGroupProps::edits(table)?.over_defaults();
    props.name = name;
    let points = points(table, names)?;
    Ok(action(move |stage| {
        let def = LoopGroupDef::new(find_all(&points, stage)?).props(props.clone());
        stage.world.create_loop_group(def)?;
        Ok(())
    }))
}

fn group(table: &mut Table<'_>, names: &Names) -> Read<Reference> {
    names.refer(table.required_value("group")?, &[Kind::HookGroup])
}

pub(super) fn hook(table: &mut Table<'_>, names: &Names) -> Read<Action> {
    let (group, on) = (group(table, names)?, table.required("on")?);
    Ok(action(move |stage| {
        let group = stage.hook_group(&group)?;
        Ok(stage.world.hook(group, on)?)
    }))
}

pub(super) fn break_hook(table: &mut Table<'_>, names: &Names) -> Read<Action> {
    let (group, point) = (group(table, names)?, table.required("point")?);
    Ok(action(move |stage| {
        let group = stage.hook_group(&group)?;
        Ok(stage.world.break_hook(group, point)?)
    }))
}

from_value! {
    [u8; 4] = |value| value.array("a colour [red, green, blue, alpha], each from 0 to 255");
    Vec<Name> = |value| value.items(r#"a list such as ["red"]"#)?.map(|label| label.text().map(Name::from)).collect();
    Breakage = |value| {
        let mut table = value.table("a table such as { max_tension = 5000, after_count = 10 }")?;
        let after_count = table.optional("after_count")?.unwrap_or(1);
        let max_tension = table.required("max_tension")?;
        table.finish().map(|()| Self::new(max_tension, after_count))
    };
    Snapback = |value| {
        let mut table = value.table("a table such as { scale = 0.001, max_impulse = 5 }")?;
        let snapback = Self::new(table.required("scale")?, table.required("max_impulse")?);
        table.finish().map(|()| snapback)
    };
}
