//! The `[[joint]]` table.

use alloc::vec::Vec;

use tautline_base::limits::MAX_SIZE;
use tautline_engine::internal::{Site, joint_at};
use tautline_engine::{Fx, JointDef, JointFrame, JointKind, JointProps, Motor, Name, Quat, Suspension, Vec3};

use super::error::Read;
use super::kind::Kind;
use super::names::Names;
use super::properties::Properties;
use super::stage::{Action, action};
use super::table::Table;
use super::value::{FromValue, Value, from_value};

from_value! {
    JointKind = |value| value.choice(&[
        ("ball", Self::Ball), ("hinge", Self::Hinge), ("fixed", Self::Fixed), ("slider", Self::Slider),
        ("distance", Self::Distance), ("wheel", Self::Wheel), ("gear", Self::Gear),
    ]);
    [Fx; 2] = |value| value.array("a list [min, max]");
}

pub(super) fn joint(name: Name, table: &mut Table<'_>, names: &Names) -> Read<Action> {
    let mut props = JointProps::edits(table)?.over_defaults();
    props.name = name;
    if table.optional("type")? == Some(JointKind::Gear) {
        return gear(props, table, names);
    }
    let body_b = table.value("body_b").map(|value| names.refer(value, &[Kind::Body])).transpose()?;
    let frame_b = table.optional::<JointFrame>("frame_b")?;
    let body_a = names.refer(table.required_value("body_a")?, &[Kind::Body])?;
    let kind = table.required("type")?;
    let site = site(kind, table, props.cone.is_some() || props.limits.is_some())?;
    Ok(action(move |stage| {
        let (a, b) = (stage.body(&body_a)?, body_b.as_ref().map(|body| stage.body(body)).transpose()?);
        let is_lost = stage.has_lost_track_of(a) || b.is_some_and(|b| stage.has_lost_track_of(b));
        let (site, frame_b) = if is_lost { assume_within_reach(site, frame_b) } else { (site, frame_b) };
        let def = b.into_iter().fold(joint_at(kind, a, site), JointDef::body_b);
        let def = frame_b.into_iter().fold(def, JointDef::frame_b);
        stage.world.create_joint(def.props(props.clone()))?;
        Ok(())
    }))
}

fn gear(props: JointProps, table: &mut Table<'_>, names: &Names) -> Read<Action> {
    let (value, what) = (table.required_value("joints")?, "a list of two joints' names");
    let joints =
        value.items(what)?.map(|joint| names.refer(joint, &[Kind::Joint])).collect::<Read<Vec<_>>>()?;
    let [first, second] = <[_; 2]>::try_from(joints).map_err(|_| value.expected(what))?;
    let ratio = table.required("ratio")?;
    Ok(action(move |stage| {
        let joints = [stage.joint(&first)?, stage.joint(&second)?];
        stage.world.create_joint(JointDef::gear(joints, ratio).props(props.clone()))?;
        Ok(())
    }))
}

fn site(kind: JointKind, table: &mut Table<'_>, is_limited: bool) -> Read<Site> {
    if kind == JointKind::Distance {
        table.refuse_beside("pivot_b", &["frame_b"])?;
        return Ok(Site::Span { pivot: table.optional("pivot")?, pivot_b: table.required("pivot_b")? });
    }
    let up = if kind == JointKind::Wheel { table.value("up") } else { None };
    let [pivot, axis] = ["pivot", "axis"].map(|key| table.value(key));
    let frame_a = table.optional("frame_a")?;
    table.finish()?;
    table.require_with("frame_b", "frame_a")?;
    if let Some(frame_a) = frame_a {
        let problem = "cannot be given with `frame_a`, which has its own";
        return pivot.or(axis).or(up).map_or(Ok(Site::Local(frame_a)), |extra| Err(extra.mistake(problem)));
    }
    if kind == JointKind::Wheel {
        let up = table.optional("up")?.unwrap_or(Vec3::Y);
        return Ok(Site::Strut { pivot: table.optional("pivot")?, axis: table.required("axis")?, up });
    }
    if matches!(kind, JointKind::Ball | JointKind::Hinge) {
        table.require_any(&["pivot", "frame_a"])?;
    }
    let needs_axis =
        matches!(kind, JointKind::Hinge | JointKind::Slider) || kind == JointKind::Ball && is_limited;
    let axis = if needs_axis { table.required("axis")? } else { table.optional("axis")?.unwrap_or(Vec3::Y) };
    Ok(Site::World { pivot: table.optional("pivot")?, axis })
}

/// A rehearsal cannot know where the bodies will be, so it tries frames that do not depend on that.
fn assume_within_reach(site: Site, frame_b: Option<JointFrame>) -> (Site, Option<JointFrame>) {
    match site {
        Site::World { axis, .. } if axis == Vec3::ZERO => (site, frame_b),
        Site::World { .. } => (Site::Local(JointFrame::default()), Some(frame_b.unwrap_or_default())),
        Site::Local(_) => (site, Some(frame_b.unwrap_or_default())),
        Site::Span { .. } => (
            Site::Local(JointFrame::default()),
            Some(JointFrame::new(Vec3::splat(MAX_SIZE), Vec3::Z, Vec3::X)),
        ),
        Site::Strut { axis, up, .. } => (Site::Strut { pivot: None, axis, up }, frame_b),
        Site::Mesh(_) => (site, frame_b),
    }
}

impl FromValue for JointFrame {
    fn from_value(value: Value<'_>) -> Read<Self> {
        let mut table = value.table("a table { pivot, axis, zero }")?;
        let positive = table.optional("positive")?;
        let mut frame = Self::new(table.required("pivot")?, table.required("axis")?, table.required("zero")?);
        frame.positive = positive;
        table.finish().map(|()| frame)
    }
}

type MotorReader = fn(&mut Table<'_>) -> Read<Motor>;

const MOTORS: &[(&str, MotorReader)] = &[
    ("velocity", |table| Ok(Motor::Velocity { speed: table.required("speed")?, max_effort: cap(table)? })),
    ("position", |table| {
        let (target, max_speed) = (table.required("target")?, table.required("max_speed")?);
        Ok(Motor::Position { target, max_speed, max_effort: cap(table)? })
    }),
    ("spring", |table| {
        let (target, damping) = (table.optional("target")?, table.optional("damping")?);
        Ok(Motor::Spring {
            target: target.unwrap_or_default(),
            stiffness: table.required("stiffness")?,
            damping: damping.unwrap_or_default(),
            max_effort: cap(table)?,
        })
    }),
    ("orientation", |table| {
        let (target, damping) = (table.optional("target")?, table.optional("damping")?);
        Ok(Motor::Orientation {
            target: target.unwrap_or(Quat::IDENTITY),
            stiffness: table.required("stiffness")?,
            damping: damping.unwrap_or_default(),
            max_effort: cap(table)?,
        })
    }),
    ("spin", |table| Ok(Motor::Spin { velocity: table.required("velocity")?, max_effort: cap(table)? })),
];

impl FromValue for Suspension {
    fn from_value(value: Value<'_>) -> Read<Self> {
        let mut table = value.table("a table { stiffness, damping }")?;
        let damping = table.optional("damping")?.unwrap_or_default();
        let stiffness = table.required("stiffness")?;
        table.finish().map(|()| Self { stiffness, damping })
    }
}

/// A motor's cap, which is read after all its other keys.
fn cap(table: &mut Table<'_>) -> Read<Fx> {
    let (torque, force) = (table.optional("max_torque")?, table.value("max_force"));
    table.require_any(&["max_torque", "max_force"])?;
    match (torque, force) {
        (Some(_), Some(force)) => Err(force.mistake("cannot be given with `max_torque`")),
        (Some(torque), None) => Ok(torque),
        (None, _) => table.required("max_force"),
    }
}

impl FromValue for Motor {
    fn from_value(value: Value<'_>) -> Read<Self> {
        let mut table =
            value.table(r#"a table such as { type = "velocity", speed = 1, max_torque = 10 }"#)?;
        table.required_value("type")?.choice(MOTORS)?(&mut table)
    }
}
