//! The `[[anchor]]` and `[[control]]` tables, and the commands on anchor trees.

use alloc::vec::Vec;

use tautline_engine::internal::{Command, control_props};
use tautline_engine::{
    AnchorDef, AnchorProps, ControlDef, ControlProps, Effect, LeaderPoints, Name, Place, Vec3,
};

use super::error::Read;
use super::kind::Kind;
use super::names::{Names, Reference};
use super::properties::Properties;
use super::stage::{Action, Object, action};
use super::table::Table;
use super::value::{FromValue, Value};

fn body(table: &mut Table<'_>, key: &'static str, names: &Names) -> Read<Reference> {
    names.refer(table.required_value(key)?, &[Kind::Body])
}

fn optional(table: &mut Table<'_>, key: &'static str, kind: Kind, names: &Names) -> Read<Option<Reference>> {
    table.value(key).map(|value| names.refer(value, &[kind])).transpose()
}

pub(super) fn anchor(name: Name, table: &mut Table<'_>, names: &Names) -> Read<Action> {
    let mut props = AnchorProps::edits(table)?.over_defaults();
    props.name = name;
    let (leader, follower) = (body(table, "leader", names)?, body(table, "follower", names)?);
    table.required_value("leader_points")?;
    Ok(action(move |stage| {
        let def = AnchorDef::new(stage.body(&leader)?, stage.body(&follower)?, props.leader_points);
        let id = stage.world.create_anchor(def.props(props.clone()))?;
        stage.lose_track_under(Object::Anchor(id));
        Ok(())
    }))
}

pub(super) fn control(name: Name, table: &mut Table<'_>, names: &Names) -> Read<Action> {
    let edits = ControlProps::edits(table)?;
    let (body, rope) =
        (optional(table, "body", Kind::Body, names)?, optional(table, "rope", Kind::Rope, names)?);
    let target = optional(table, "target", Kind::Body, names)?;
    let between = table.value("between").map(|value| value.array("a list of two places")).transpose()?;
    let effect = table.required("effect")?;
    table.require_any(&["body", "rope"])?;
    table.require_with("between", "rope")?;
    let Some(subject) = body.xor(rope) else {
        return Err(table
            .required_value("rope")?
            .mistake("cannot be given with `body`: a control acts on one"));
    };
    Ok(action(move |stage| {
        let mut def = match subject.kind {
            Kind::Rope => {
                ControlDef::rope(stage.rope(&subject)?, between.unwrap_or([Place::Start, Place::End]), effect)
            }
            _ => ControlDef::body(stage.body(&subject)?, effect),
        };
        edits.apply(control_props(&mut def));
        if let Some(target) = &target {
            def = def.target(stage.body(target)?);
        }
        let id = stage.world.create_control(def.name(name.clone()))?;
        stage.lose_track_under(Object::Control(id));
        Ok(())
    }))
}

pub(super) fn relead(table: &mut Table<'_>, names: &Names) -> Read<Action> {
    let anchor = names.refer(table.required_value("anchor")?, &[Kind::Anchor])?;
    let leader = body(table, "leader", names)?;
    Ok(action(move |stage| {
        let command = Command::ReleadAnchor(stage.anchor(&anchor)?, stage.body(&leader)?);
        stage.run(command)
    }))
}

pub(super) fn reroot(table: &mut Table<'_>, names: &Names) -> Read<Action> {
    let body = body(table, "body", names)?;
    Ok(action(move |stage| {
        let body = stage.body(&body)?;
        stage.lose_track_of(stage.world.root(body));
        stage.run(Command::Reroot(body))
    }))
}

pub(super) fn clear(table: &mut Table<'_>, names: &Names) -> Read<Action> {
    let body = optional(table, "body", Kind::Body, names)?;
    Ok(action(move |stage| {
        let body = body.as_ref().map(|body| stage.body(body)).transpose()?;
        stage.run(Command::ClearAnchors(body))
    }))
}

pub(super) fn enable(table: &mut Table<'_>, _: &Names) -> Read<Action> {
    let enabled = table.required("on")?;
    Ok(action(move |stage| stage.run(Command::EnableAnchors(enabled))))
}

impl FromValue for LeaderPoints {
    fn from_value(value: Value<'_>) -> Read<Self> {
        match value.read::<Vec<Vec3>>()?[..] {
            [a] => Ok([a].into()),
            [a, b] => Ok([a, b].into()),
            [a, b, c] => Ok([a, b, c].into()),
            _ => Err(value.expected("a list of one, two or three vectors")),
        }
    }
}

type EffectReader = fn(&mut Table<'_>) -> Read<Effect>;

const EFFECTS: &[(&str, EffectReader)] = &[
    ("push", push),
    ("adhere", |table| Ok(Effect::Adhere { distance: table.optional("distance")?.unwrap_or_default() })),
    ("expel", |table| Ok(Effect::Expel { direction: table.optional("direction")? })),
    ("aim", |table| {
        Ok(Effect::Aim { point: table.optional("point")?.unwrap_or_default(), axis: table.required("axis")? })
    }),
    ("align", |table| {
        let through = table.optional("through")?;
        Ok(Effect::Align { through, axis: table.required("axis")?, direction: table.required("direction")? })
    }),
    ("match", |table| {
        let rotation = table.optional("rotation")?.unwrap_or_default();
        Ok(Effect::Match { rotation, position: table.optional("position")? })
    }),
];

fn push(table: &mut Table<'_>) -> Read<Effect> {
    let [force, point, torque] =
        ["force", "point", "torque"].map(|key| table.optional(key).map(Option::unwrap_or_default));
    let effect = Effect::Push { force: force?, point: point?, torque: torque? };
    table.require_any(&["force", "torque"])?;
    table.require_with("point", "force").map(|()| effect)
}

impl FromValue for Effect {
    fn from_value(value: Value<'_>) -> Read<Self> {
        let mut table = value.table(r#"a table such as { type = "push", force = [0, 100, 0] }"#)?;
        let effect = table.required_value("type")?.choice(EFFECTS)?(&mut table)?;
        table.finish().map(|()| effect)
    }
}
