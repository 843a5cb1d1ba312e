//! Reading objects: in bulk into the caller's arrays, and one at a time.

use tautline::{BodyKind, HookState, Medium};

use crate::ids::{Kinded, existing};
use crate::pointers::{Buffer, write};
use crate::values::double;
use crate::world::reading;
use crate::{TlId, TlQuat, TlStatus, TlVec3, TlWorld};

/// Where a body is.
#[repr(C)]
pub struct TlBodyPose {
    pub id: TlId,
    pub position: TlVec3,
    pub rotation: TlQuat,
}

/// What moves a body.
#[repr(C)]
pub enum TlBodyKind {
    Dynamic = 0,
    Kinematic = 1,
    Fixed = 2,
}

/// A body as it is now.
#[repr(C)]
pub struct TlBody {
    pub position: TlVec3,
    pub rotation: TlQuat,
    pub center_of_mass: TlVec3,
    pub velocity: TlVec3,
    pub angular_velocity: TlVec3,
    pub mass: f64,
    pub tag: u64,
    /// The body that a character stands on, or 0.
    pub ground: TlId,
    pub kind: TlBodyKind,
    pub is_asleep: bool,
    pub is_sensor: bool,
}

/// A rope as it is now. Tensions are in newtons, averaged over the last tick.
#[repr(C)]
pub struct TlRope {
    pub rest_length: f64,
    pub radius: f64,
    pub start_tension: f64,
    pub end_tension: f64,
    pub tag: u64,
    pub segments: u32,
    pub is_asleep: bool,
}

/// A joint as it is now.
#[repr(C)]
pub struct TlJoint {
    pub angle: f64,
    pub angle_rate: f64,
    pub offset: f64,
    pub offset_rate: f64,
    pub force: f64,
    pub torque: f64,
    /// What its motor gives.
    pub effort: f64,
    pub tag: u64,
    pub is_broken: bool,
}

/// An attachment as it is now.
#[repr(C)]
pub struct TlAttachment {
    pub force: f64,
    pub tag: u64,
    pub is_broken: bool,
}

/// A box of wind or water.
#[repr(C)]
pub struct TlArea {
    pub position: TlVec3,
    pub rotation: TlQuat,
    pub half_extents: TlVec3,
    pub tag: u64,
    pub is_water: bool,
}

/// How far a hook group has got.
#[repr(C)]
pub enum TlHookState {
    OutOfRange = 0,
    InRange = 1,
    Hooking = 2,
    Hooked = 3,
}

/// A hook group as it is now.
#[repr(C)]
pub struct TlHookGroup {
    /// The loop group that it is hooking or has hooked, or else the nearest one in range, or 0.
    pub target: TlId,
    pub tag: u64,
    pub state: TlHookState,
    pub is_detachable: bool,
}

/// A patch on which two bodies touch.
#[repr(C)]
pub struct TlContact {
    pub body_a: TlId,
    pub body_b: TlId,
    pub point: TlVec3,
    /// From the first body to the second.
    pub normal: TlVec3,
    /// Along the normal, in newtons.
    pub force: f64,
    pub is_sensor: bool,
}

/// Every body's pose, in an order that is the same on every peer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_poses(
    world: *const TlWorld,
    poses: *mut TlBodyPose,
    capacity: u32,
    count: *mut u32,
) -> TlStatus {
    unsafe {
        reading(world, |world| {
            let all = world.bodies().map(|(id, body)| TlBodyPose {
                id: id.pack(),
                position: body.position().into(),
                rotation: body.rotation().into(),
            });
            Buffer { items: poses, capacity, count }.fill(world.bodies().count(), all)
        })
    }
}

/// A rope's centre line from start to end, whose count changes as it wraps. For an actor, its particles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_points(
    world: *const TlWorld,
    id: TlId,
    points: *mut TlVec3,
    capacity: u32,
    count: *mut u32,
) -> TlStatus {
    let buffer = Buffer { items: points, capacity, count };
    unsafe {
        reading(world, |world| {
            if tautline::ActorId::unpack(id).is_some() {
                let particles = existing(id, |id| world.actor(id))?.particles();
                return buffer.fill(particles.len(), particles.iter().map(|&point| point.into()));
            }
            let line = existing(id, |id| world.rope(id))?.points();
            buffer.fill(line.len(), line.map(TlVec3::from))
        })
    }
}

/// The patches on which bodies touch or overlap sensors, as the last step left them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_contacts(
    world: *const TlWorld,
    contacts: *mut TlContact,
    capacity: u32,
    count: *mut u32,
) -> TlStatus {
    unsafe {
        reading(world, |world| {
            let all = world.contacts().map(|contact| TlContact {
                body_a: contact.bodies()[0].pack(),
                body_b: contact.bodies()[1].pack(),
                point: contact.point().into(),
                normal: contact.normal().into(),
                force: double(contact.force()),
                is_sensor: contact.is_sensor(),
            });
            Buffer { items: contacts, capacity, count }.fill(world.contacts().count(), all)
        })
    }
}

/// Reads a body.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_body(world: *const TlWorld, id: TlId, body: *mut TlBody) -> TlStatus {
    let read = |body: &tautline::Body| TlBody {
        position: body.position().into(),
        rotation: body.rotation().into(),
        center_of_mass: body.center_of_mass().into(),
        velocity: body.velocity().into(),
        angular_velocity: body.angular_velocity().into(),
        mass: double(body.props().mass),
        tag: body.props().tag,
        ground: body.ground().map_or(0, |ground| ground.body.pack()),
        kind: match body.props().kind {
            BodyKind::Dynamic => TlBodyKind::Dynamic,
            BodyKind::Kinematic => TlBodyKind::Kinematic,
            _ => TlBodyKind::Fixed,
        },
        is_asleep: body.is_asleep(),
        is_sensor: body.props().sensor,
    };
    unsafe { reading(world, |world| write(body, "body", read(existing(id, |id| world.body(id))?))) }
}

/// Reads a rope.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_rope(world: *const TlWorld, id: TlId, rope: *mut TlRope) -> TlStatus {
    let read = |rope: &tautline::Rope| TlRope {
        rest_length: double(rope.rest_length()),
        radius: double(rope.props().radius),
        start_tension: double(rope.tension()[0]),
        end_tension: double(rope.tension()[1]),
        tag: rope.props().tag,
        segments: rope.segments(),
        is_asleep: rope.is_asleep(),
    };
    unsafe { reading(world, |world| write(rope, "rope", read(existing(id, |id| world.rope(id))?))) }
}

/// Reads a joint.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_joint(world: *const TlWorld, id: TlId, joint: *mut TlJoint) -> TlStatus {
    let read = |joint: &tautline::Joint| TlJoint {
        angle: double(joint.angle()),
        angle_rate: double(joint.angle_rate()),
        offset: double(joint.offset()),
        offset_rate: double(joint.offset_rate()),
        force: double(joint.force()),
        torque: double(joint.torque()),
        effort: double(joint.effort()),
        tag: joint.props().tag,
        is_broken: joint.is_broken(),
    };
    unsafe { reading(world, |world| write(joint, "joint", read(existing(id, |id| world.joint(id))?))) }
}

/// Reads an attachment.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_attachment(
    world: *const TlWorld,
    id: TlId,
    attachment: *mut TlAttachment,
) -> TlStatus {
    let read = |attachment: &tautline::Attachment| TlAttachment {
        force: double(attachment.force()),
        tag: attachment.props().tag,
        is_broken: attachment.is_broken(),
    };
    unsafe {
        reading(world, |world| {
            write(attachment, "attachment", read(existing(id, |id| world.attachment(id))?))
        })
    }
}

/// Reads an area.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_area(world: *const TlWorld, id: TlId, area: *mut TlArea) -> TlStatus {
    let read = |props: &tautline::AreaProps| TlArea {
        position: props.position.into(),
        rotation: props.rotation.normalized().unwrap_or_default().into(),
        half_extents: props.half_extents.into(),
        tag: props.tag,
        is_water: matches!(props.medium, Medium::Water { .. }),
    };
    unsafe { reading(world, |world| write(area, "area", read(existing(id, |id| world.area(id))?.props()))) }
}

/// Reads a hook group.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_hook_group(world: *const TlWorld, id: TlId, group: *mut TlHookGroup) -> TlStatus {
    let read = |group: &tautline::HookGroup| TlHookGroup {
        target: group.target().map_or(0, Kinded::pack),
        tag: group.props().tag,
        state: match group.state() {
            HookState::OutOfRange => TlHookState::OutOfRange,
            HookState::InRange => TlHookState::InRange,
            HookState::Hooking => TlHookState::Hooking,
            HookState::Hooked => TlHookState::Hooked,
        },
        is_detachable: group.is_detachable(),
    };
    unsafe { reading(world, |world| write(group, "group", read(existing(id, |id| world.hook_group(id))?))) }
}
