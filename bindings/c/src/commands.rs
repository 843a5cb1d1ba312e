//! The commands that a game gives in every tick. All others go as text.

use std::ffi::c_char;

use tautline::{ActorId, BodyId, HookGroupId, ParticleSet, Place, RopeEnd, RopeId, World};

use crate::ids::{Kinded, wrong_kind};
use crate::pointers::{read_optional, read_text, write};
use crate::status::Outcome;
use crate::values::{fixed, pose};
use crate::world::editing;
use crate::{TlId, TlQuat, TlStatus, TlVec3, TlWorld};

unsafe fn on<I: Kinded>(
    world: *mut TlWorld,
    id: TlId,
    command: impl FnOnce(&mut World, I) -> Outcome,
) -> TlStatus {
    unsafe { editing(world, |host| command(&mut host.world, I::require(id)?)) }
}

fn particle_set(id: TlId) -> Outcome<ParticleSet> {
    let set = RopeId::unpack(id).map(ParticleSet::from).or(ActorId::unpack(id).map(ParticleSet::from));
    set.ok_or_else(|| wrong_kind(id, "rope or actor"))
}

/// Sets the velocity of a body's centre of mass, in m/s.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_set_velocity(world: *mut TlWorld, body: TlId, velocity: TlVec3) -> TlStatus {
    unsafe { on(world, body, |world, body| Ok(world.set_velocity(body, velocity.fixed("velocity")?)?)) }
}

/// Sets a body's angular velocity about world axes, in rad/s.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_set_angular_velocity(
    world: *mut TlWorld,
    body: TlId,
    velocity: TlVec3,
) -> TlStatus {
    unsafe {
        on(world, body, |world, body| Ok(world.set_angular_velocity(body, velocity.fixed("velocity")?)?))
    }
}

/// Strikes a body, in N·s, at a point of the world. A null `point` is its centre of mass.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_apply_impulse(
    world: *mut TlWorld,
    body: TlId,
    impulse: TlVec3,
    point: *const TlVec3,
) -> TlStatus {
    let point = unsafe { read_optional(point) };
    let strike = |world: &mut World, body: BodyId| match (impulse.fixed("impulse")?, point) {
        (impulse, Some(point)) => Ok(world.apply_impulse_at(body, impulse, point.fixed("point")?)?),
        (impulse, None) => Ok(world.apply_impulse(body, impulse)?),
    };
    unsafe { on(world, body, strike) }
}

/// Pushes a body during the next step, in newtons, at a point of the world. A null `point` is its centre of mass.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_apply_force(
    world: *mut TlWorld,
    body: TlId,
    force: TlVec3,
    point: *const TlVec3,
) -> TlStatus {
    let point = unsafe { read_optional(point) };
    let push = |world: &mut World, body: BodyId| match (force.fixed("force")?, point) {
        (force, Some(point)) => Ok(world.apply_force_at(body, force, point.fixed("point")?)?),
        (force, None) => Ok(world.apply_force(body, force)?),
    };
    unsafe { on(world, body, push) }
}

/// Twists a body during the next step, in N·m.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_apply_torque(world: *mut TlWorld, body: TlId, torque: TlVec3) -> TlStatus {
    unsafe { on(world, body, |world, body| Ok(world.apply_torque(body, torque.fixed("torque")?)?)) }
}

/// Strikes a particle of a rope or an actor, in N·s.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_apply_particle_impulse(
    world: *mut TlWorld,
    id: TlId,
    particle: u32,
    impulse: TlVec3,
) -> TlStatus {
    let strike = |host: &mut TlWorld| {
        let (set, impulse) = (particle_set(id)?, impulse.fixed("impulse")?);
        Ok(host.world.apply_particle_impulse(set, Place::Particle(particle), impulse)?)
    };
    unsafe { editing(world, strike) }
}

/// Moves a kinematic body to a pose during the next step, and draws along what it holds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_move_to(
    world: *mut TlWorld,
    body: TlId,
    position: TlVec3,
    rotation: TlQuat,
) -> TlStatus {
    unsafe { on(world, body, |world, body| Ok(world.move_to(body, pose(position, rotation)?)?)) }
}

/// Has a character make for a velocity over its ground, in m/s, until it is told another.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_walk(world: *mut TlWorld, character: TlId, velocity: TlVec3) -> TlStatus {
    unsafe { on(world, character, |world, body| Ok(world.walk(body, velocity.fixed("velocity")?)?)) }
}

/// Has a character leave its ground at a speed, in m/s. One that has no ground does nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_jump(world: *mut TlWorld, character: TlId, speed: f64) -> TlStatus {
    unsafe { on(world, character, |world, body| Ok(world.jump(body, fixed(speed, "speed")?)?)) }
}

/// Sets the speed of the winch at a rope's start, or at its end, in m/s. Below zero reels in.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_winch(world: *mut TlWorld, rope: TlId, at_end: bool, speed: f64) -> TlStatus {
    let end = if at_end { RopeEnd::End } else { RopeEnd::Start };
    unsafe { on(world, rope, |world, rope| Ok(world.winch(rope, end, fixed(speed, "speed")?)?)) }
}

/// On, a hook group hooks as soon as it is in range. Off, it lets go as soon as it can.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_hook(world: *mut TlWorld, group: TlId, is_on: bool) -> TlStatus {
    unsafe { on::<HookGroupId>(world, group, |world, group| Ok(world.hook(group, is_on)?)) }
}

/// Cuts a rope so many metres from its start. The piece beyond is a new rope. `new_name` and `piece` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_cut(
    world: *mut TlWorld,
    rope: TlId,
    along: f64,
    new_name: *const c_char,
    piece: *mut TlId,
) -> TlStatus {
    unsafe {
        on(world, rope, |world, rope| {
            let name = if new_name.is_null() { "" } else { read_text(new_name, "new_name")? };
            let made = world.cut(rope, Place::At(fixed(along, "along")?), name)?;
            if piece.is_null() { Ok(()) } else { write(piece, "piece", made.pack()) }
        })
    }
}
