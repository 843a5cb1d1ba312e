//! The `[[command]]` tables. Each `do` has one function, which reads its keys into an action.

use tautline_engine::internal::{Command, StateView, checked_pose};
use tautline_engine::{
    AnchorProps, AreaProps, AttachmentProps, BodyId, BodyKind, BodyProps, ControlProps, Fx, HookGroupProps,
    JointProps, LoopGroupProps, Pose, Quat, RopeProps, Settings, Vec3,
};

use super::actors::{self, particle_subject};
use super::anchors;
use super::error::{Mistake, Read};
use super::kind::Kind;
use super::names::{Names, Reference, subject};
use super::properties::Properties;
use super::stage::{Action, Refusal, Stage, action};
use super::table::{Edits, Table};

type Reader = fn(&mut Table<'_>, &Names) -> Read<Action>;

/// How a command is read, and whether it takes `ticks`.
#[derive(Clone, Copy)]
enum Form {
    Instant(Reader),
    Lasting(Reader),
}

const COMMANDS: &[(&str, Form)] = &[
    ("set_velocity", Form::Instant(set_velocity)),
    ("impulse", Form::Instant(impulse)),
    ("force", Form::Lasting(force)),
    ("set_pose", Form::Instant(set_pose)),
    ("teleport", Form::Instant(teleport)),
    ("walk", Form::Instant(walk)),
    ("jump", Form::Instant(jump)),
    ("move_to", Form::Lasting(move_to)),
    ("set_particle", Form::Instant(set_particle)),
    ("bind_ends", Form::Instant(super::rope_tools::bind_ends)),
    ("set_sound", Form::Instant(super::rope_tools::set_sound)),
    ("add_point", Form::Instant(super::rope_tools::add_point)),
    ("move_point", Form::Instant(super::rope_tools::move_point)),
    ("remove_point", Form::Instant(super::rope_tools::remove_point)),
    ("winch", Form::Instant(super::winches::winch)),
    ("cut", Form::Instant(super::winches::cut)),
    ("shoot", Form::Instant(super::winches::shoot)),
    ("tie", Form::Instant(super::ties::tie)),
    ("untie", Form::Instant(super::ties::untie)),
    ("join", Form::Instant(super::ties::join)),
    ("set", Form::Instant(set)),
    ("call", Form::Instant(super::calls::read)),
    ("remove", Form::Instant(remove)),
    ("hook", Form::Instant(super::hooks::hook)),
    ("break_hook", Form::Instant(super::hooks::break_hook)),
    ("relead", Form::Instant(anchors::relead)),
    ("reroot", Form::Instant(anchors::reroot)),
    ("clear_anchors", Form::Instant(anchors::clear)),
    ("enable_anchors", Form::Instant(anchors::enable)),
];

/// Reads a command's table, apart from `tick`, into its action and how many ticks that lasts.
pub(super) fn read(table: &mut Table<'_>, names: &Names) -> Read<(Action, u32)> {
    match table.required_value("do")?.choice(COMMANDS)? {
        Form::Instant(reader) => Ok((reader(table, names)?, 1)),
        Form::Lasting(reader) => {
            let ticks = duration(table)?;
            Ok((reader(table, names)?, ticks))
        }
    }
}

fn duration(table: &mut Table<'_>) -> Read<u32> {
    let Some(value) = table.value("ticks") else { return Ok(1) };
    Some(value.read()?).filter(|&ticks| ticks > 0).ok_or_else(|| value.expected("1 or more"))
}

fn set_velocity(table: &mut Table<'_>, names: &Names) -> Read<Action> {
    let (linear, angular) = (table.optional("velocity")?, table.optional("angular_velocity")?);
    let body = subject(table, names, Kind::Body)?;
    table.require_any(&["velocity", "angular_velocity"])?;
    Ok(action(move |stage| {
        let body = stage.body(&body)?;
        stage.run(Command::SetVelocity { body, linear, angular })
    }))
}

fn impulse(table: &mut Table<'_>, names: &Names) -> Read<Action> {
    if let Some(subject) = particle_subject(table, names)? {
        return particle_impulse(table, subject);
    }
    let (impulse, point) = (table.optional("impulse")?.unwrap_or_default(), table.optional("point")?);
    let angular = table.optional("angular_impulse")?.unwrap_or_default();
    let body = subject(table, names, Kind::Body)?;
    table.require_any(&["impulse", "angular_impulse"])?;
    table.require_with("point", "impulse")?;
    Ok(action(move |stage| {
        let body = stage.body(&body)?;
        let point = point.filter(|_| !stage.has_lost_track_of(body));
        stage.run(Command::Impulse { body, impulse, point, angular })
    }))
}

fn particle_impulse(table: &mut Table<'_>, subject: Reference) -> Read<Action> {
    let (place, impulse) = (table.required("particle")?, table.required("impulse")?);
    Ok(action(move |stage| {
        let actor = stage.particle_set(&subject)?;
        stage.run(Command::ParticleImpulse { actor, place, impulse })
    }))
}

fn force(table: &mut Table<'_>, names: &Names) -> Read<Action> {
    let (force, point) = (table.optional("force")?.unwrap_or_default(), table.optional("point")?);
    let torque = table.optional("torque")?.unwrap_or_default();
    let body = subject(table, names, Kind::Body)?;
    table.require_any(&["force", "torque"])?;
    table.require_with("point", "force")?;
    Ok(action(move |stage| {
        let Some(body) = lasting_subject(stage, &body, BodyKind::Dynamic)? else { return Ok(()) };
        let point = point.filter(|_| !stage.has_lost_track_of(body));
        stage.run(Command::Force { body, force, point, torque })
    }))
}

/// The body of a command that lasts, or `None` if it has since gone, changed its kind, or come to be carried or steered.
fn lasting_subject(
    stage: &mut Stage<'_>,
    body: &Reference,
    kind: BodyKind,
) -> Result<Option<BodyId>, Refusal> {
    if stage.age == 0 {
        return stage.body(body).map(Some);
    }
    let (body, state) = (stage.body(body).ok(), StateView::of(stage.world));
    let is_free = |id| !state.is_carried(id) && !state.is_steered(id);
    Ok(body.filter(|&id| stage.world[id].props().kind == kind && is_free(id)))
}

/// Reads a pose whose missing half stays as it is.
fn pose(table: &mut Table<'_>) -> Read<impl Fn(Pose) -> Pose + use<>> {
    let (position, rotation) = (table.optional::<Vec3>("position")?, table.optional::<Quat>("rotation")?);
    table.require_any(&["position", "rotation"])?;
    Ok(move |now: Pose| Pose::new(position.unwrap_or(now.position), rotation.unwrap_or(now.rotation)))
}

fn set_pose(table: &mut Table<'_>, names: &Names) -> Read<Action> {
    let (body, goal) = (subject(table, names, Kind::Body)?, pose(table)?);
    Ok(action(move |stage| {
        let body = stage.body(&body)?;
        let pose = goal(stage.world[body].pose());
        // Whether its link allows the pose depends on where its leader has got to.
        if stage.is_rehearsal() && StateView::of(stage.world).is_carried(body) {
            return Ok(checked_pose(pose)
                .map(drop)
                .map_err(|fault| fault.of("body", &stage.world[body].props().name))?);
        }
        stage.run(Command::SetPose(body, pose))
    }))
}

fn teleport(table: &mut Table<'_>, names: &Names) -> Read<Action> {
    let (body, goal) = (subject(table, names, Kind::Body)?, pose(table)?);
    Ok(action(move |stage| {
        let body = stage.body(&body)?;
        stage.run(Command::Teleport(body, goal(stage.world[body].pose())))
    }))
}

fn walk(table: &mut Table<'_>, names: &Names) -> Read<Action> {
    let (body, velocity) = (subject(table, names, Kind::Body)?, table.required("velocity")?);
    Ok(action(move |stage| {
        let body = stage.body(&body)?;
        stage.run(Command::Walk(body, velocity))
    }))
}

fn jump(table: &mut Table<'_>, names: &Names) -> Read<Action> {
    let (body, speed) = (subject(table, names, Kind::Body)?, table.required("speed")?);
    Ok(action(move |stage| {
        let body = stage.body(&body)?;
        stage.run(Command::Jump(body, speed))
    }))
}

fn move_to(table: &mut Table<'_>, names: &Names) -> Read<Action> {
    let (body, goal, ticks) = (subject(table, names, Kind::Body)?, pose(table)?, duration(table)?);
    Ok(action(move |stage| {
        let Some(body) = lasting_subject(stage, &body, BodyKind::Kinematic)? else { return Ok(()) };
        let goal = goal(stage.world[body].pose());
        if stage.has_lost_track_of(body) {
            stage.run(Command::SetPose(body, goal))?;
        }
        let next = first_stride(stage.world[body].pose(), goal, u64::from(ticks) - stage.age);
        stage.run(Command::MoveTo(body, next))?;
        if stage.is_rehearsal() {
            stage.run(Command::SetPose(body, goal))?;
        }
        Ok(())
    }))
}

/// The pose after the first of so many equal strides.
fn first_stride(from: Pose, goal: Pose, strides: u64) -> Pose {
    // A rotation that is none goes on as it is, for the world to refuse.
    let Some(rotation) = goal.rotation.normalized().filter(|_| strides > 1) else { return goal };
    let share = |whole: Vec3| whole.map(|part| Fx::from_bits(part.to_bits() / strides as i64));
    let turn = share((rotation * from.rotation.inverse()).to_scaled_axis());
    Pose::new(
        from.position + share(goal.position - from.position),
        Quat::from_axis_angle(turn, turn.length()) * from.rotation,
    )
}

fn set_particle(table: &mut Table<'_>, names: &Names) -> Read<Action> {
    let (position, velocity) = (table.optional("position")?, table.optional("velocity")?);
    let subject = particle_subject(table, names)?.map_or_else(|| subject(table, names, Kind::Rope), Ok)?;
    let place = table.required("particle")?;
    table.require_any(&["position", "velocity"])?;
    Ok(action(move |stage| {
        let actor = stage.particle_set(&subject)?;
        stage.run(Command::SetParticle { actor, place, position, velocity })
    }))
}

fn set(table: &mut Table<'_>, names: &Names) -> Read<Action> {
    let Some(name) = table.value("name") else {
        let edits =
            changes::<Settings>(table).map_err(|mistake| mistake.of("with no `name` it sets the world"))?;
        return Ok(action(move |stage| Ok(stage.world.retune(|settings| edits.apply(settings))?)));
    };
    let object = names.refer(name, Kind::ALL)?;
    macro_rules! retune {
        ($props:ty, $find:ident, $retune:ident) => {{
            let edits = changes::<$props>(table)?;
            action(move |stage| {
                let id = stage.$find(&object)?;
                Ok(stage.world.$retune(id, |props| edits.apply(props))?)
            })
        }};
    }
    Ok(match object.kind {
        Kind::Body => retune!(BodyProps, body, retune_body),
        Kind::Area => retune!(AreaProps, area, retune_area),
        Kind::Rope => retune!(RopeProps, rope, retune_rope),
        Kind::Rod | Kind::Cloth | Kind::SoftBody => {
            let edits = actors::edits(object.kind, table).and_then(|edits| some_of(edits, table))?;
            action(move |stage| {
                let id = stage.actor(&object)?;
                Ok(stage.world.retune_actor(id, |props| edits.apply(props))?)
            })
        }
        Kind::Attachment => retune!(AttachmentProps, attachment, retune_attachment),
        Kind::Anchor => retune!(AnchorProps, anchor, retune_anchor),
        Kind::Control => retune!(ControlProps, control, retune_control),
        Kind::Joint => retune!(JointProps, joint, retune_joint),
        Kind::HookGroup => retune!(HookGroupProps, hook_group, retune_hook_group),
        Kind::LoopGroup => retune!(LoopGroupProps, loop_group, retune_loop_group),
    })
}

fn changes<P: Properties + 'static>(table: &mut Table<'_>) -> Read<Edits<P>> {
    P::edits(table).and_then(|edits| some_of(edits, table))
}

fn some_of<P: 'static>(edits: Edits<P>, table: &Table<'_>) -> Read<Edits<P>> {
    table.finish()?;
    if edits.is_empty() { Err(Mistake::new(table.at, "gives no property to set")) } else { Ok(edits) }
}

fn remove(table: &mut Table<'_>, names: &Names) -> Read<Action> {
    let object = names.refer(table.required_value("name")?, Kind::ALL)?;
    Ok(action(move |stage| Ok(stage.find(&object)?.remove(stage.world)?)))
}
