//! A world as a host holds it: making it, giving it text, and stepping it.

use std::cell::Cell;
use std::ffi::c_char;

use tautline::scene::{self, Files, Scene};
use tautline::{SIMULATION_REVISION, World};
use tautline_engine::internal::StateView;
use tautline_geometry::GeometryStore;

use crate::meshes::Drawings;
use crate::pointers::{null, read_bytes, read_text, write};
use crate::recording::Recording;
use crate::snapshots::Slot;
use crate::status::{Failure, Outcome, guard};
use crate::{TlHash, TlStatus};

/// A world with its scene, its slots and its recording. One thread at a time may use it.
#[derive(Default)]
pub struct TlWorld {
    pub(crate) world: World,
    scene: Option<Scene>,
    files: Files,
    pub(crate) slots: Vec<Option<Box<Slot>>>,
    /// The pieces that this world's lean bytes may leave out.
    pub(crate) geometry: GeometryStore,
    pub(crate) recording: Option<Recording>,
    pub(crate) drawings: Drawings,
    /// Whether a call has panicked, and so may have left anything half done.
    is_poisoned: Cell<bool>,
}

impl TlWorld {
    fn open(&mut self, scene: Scene) -> Outcome {
        if self.recording.is_some() {
            return Err(
                TlStatus::Invalid.because("a recording cannot go on into another scene: stop it first")
            );
        }
        self.world = scene.world();
        self.geometry = StateView::of(&self.world).geometry();
        self.scene = Some(scene);
        self.slots.clear();
        Ok(())
    }

    fn step(&mut self) -> Outcome {
        let due = self.scene.as_ref().map_or(Ok(()), |scene| scene.apply_due(&mut self.world));
        // It steps in any case, or the next try would give the tick's earlier commands twice.
        match &mut self.recording {
            Some(recording) => recording.step(&mut self.world),
            None => self.world.step(),
        }
        due.map_err(|error| Failure::from(error).with_status(TlStatus::Skipped))
    }
}

/// Runs a call on a world that is neither null nor poisoned, and poisons it if the call panics.
unsafe fn checked(world: *const TlWorld, call: impl FnOnce() -> Outcome) -> TlStatus {
    match unsafe { world.as_ref() } {
        None => return null("world").report(),
        Some(host) if host.is_poisoned.get() => {
            return TlStatus::Panic.because("an earlier fault has ended this world").report();
        }
        Some(_) => {}
    }
    let status = guard(call);
    unsafe { &*world }.is_poisoned.set(status == TlStatus::Panic);
    status
}

pub(crate) unsafe fn editing(world: *mut TlWorld, call: impl FnOnce(&mut TlWorld) -> Outcome) -> TlStatus {
    unsafe { checked(world, || call(&mut *world)) }
}

pub(crate) unsafe fn reading(world: *const TlWorld, call: impl FnOnce(&World) -> Outcome) -> TlStatus {
    unsafe { checked(world, || call(&(*world).world)) }
}

/// Builds with the same revision have the same results, and can share a match.
#[unsafe(no_mangle)]
pub extern "C" fn tl_simulation_revision() -> u32 {
    SIMULATION_REVISION
}

/// Makes an empty world at tick 0.
#[unsafe(no_mangle)]
pub extern "C" fn tl_world_create() -> *mut TlWorld {
    Box::into_raw(Box::default())
}

/// Frees a world and all that it holds. Null is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_world_destroy(world: *mut TlWorld) {
    guard(|| {
        drop((!world.is_null()).then(|| unsafe { Box::from_raw(world) }));
        Ok(())
    });
}

/// Copies in a model file that later texts may name, such as `models/rock.obj`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_add_file(
    world: *mut TlWorld,
    name: *const c_char,
    bytes: *const u8,
    size: u32,
) -> TlStatus {
    unsafe {
        editing(world, |host| {
            host.files.insert(read_text(name, "name")?, read_bytes(bytes, size)?.into());
            Ok(())
        })
    }
}

/// Replaces the world with a scene's start, and empties the slots. Each step then applies the scene's
/// schedule. Its models are those of `tl_add_file`. It is refused while the world is recorded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_open_scene(world: *mut TlWorld, text: *const c_char) -> TlStatus {
    unsafe { editing(world, |host| host.open(Scene::parse_with(read_text(text, "text")?, &host.files)?)) }
}

/// The same from a file, whose models are beside it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_open_scene_file(world: *mut TlWorld, path: *const c_char) -> TlStatus {
    unsafe { editing(world, |host| host.open(Scene::from_file(read_text(path, "path")?)?)) }
}

/// Applies a scene's tables now, all or none: `[world]`, any object, and any `[[command]]` without its `tick`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_apply(world: *mut TlWorld, text: *const c_char) -> TlStatus {
    unsafe {
        editing(world, |host| Ok(scene::apply(&mut host.world, read_text(text, "text")?, &host.files)?))
    }
}

/// Applies what the scene has for this tick, and advances by one tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_step(world: *mut TlWorld) -> TlStatus {
    unsafe { editing(world, TlWorld::step) }
}

/// How many steps have been taken.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_tick(world: *const TlWorld, tick: *mut u64) -> TlStatus {
    unsafe { reading(world, |world| write(tick, "tick", world.tick())) }
}

/// How many ticks make a second.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_tick_rate(world: *const TlWorld, rate: *mut u32) -> TlStatus {
    unsafe { reading(world, |world| write(rate, "rate", world.settings().tick_rate)) }
}

/// The hash of all state. Worlds with equal hashes have the same future.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_hash(world: *const TlWorld, hash: *mut TlHash) -> TlStatus {
    unsafe { reading(world, |world| write(hash, "hash", world.hash().into())) }
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use super::*;
    use crate::tl_error_message;

    #[test]
    fn a_panic_becomes_a_status_and_ends_only_its_own_world() {
        let [world, other] = [tl_world_create(), tl_world_create()];
        unsafe {
            assert_eq!(editing(world, |host| panic!("at tick {}", host.world.tick())), TlStatus::Panic);
            assert_eq!(CStr::from_ptr(tl_error_message()), c"a fault in tautline: at tick 0");
            assert_eq!([tl_step(world), tl_step(other)], [TlStatus::Panic, TlStatus::Ok]);
            tl_world_destroy(world);
            tl_world_destroy(other);
        }
    }
}
