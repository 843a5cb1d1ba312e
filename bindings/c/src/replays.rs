//! Recording replays, and checking them.

use std::io::Cursor;

use tautline::replay::{Info, Replay};

use crate::pointers::{Buffer, read_bytes, write};
use crate::recording::Recording;
use crate::status::guard;
use crate::world::editing;
use crate::{TlHash, TlStatus, TlWorld};

/// What a replay holds.
#[repr(C)]
pub struct TlReplayInfo {
    pub first_tick: u64,
    pub last_tick: u64,
    /// The hash that was recorded for the last tick.
    pub last_hash: TlHash,
}

/// Starts to record from the present state. Ticks that a load undoes are left out, and a load of an earlier
/// state moves the start. A load of a later state that the recorded ticks do not lead to is refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_record_start(world: *mut TlWorld) -> TlStatus {
    unsafe {
        editing(world, |host| {
            host.recording = Some(Recording::new(&mut host.world)?);
            Ok(())
        })
    }
}

/// A whole replay of what is recorded, up to `last_tick` or the present, whichever is first. The recording goes on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_record_bytes(
    world: *mut TlWorld,
    last_tick: u64,
    bytes: *mut u8,
    capacity: u32,
    count: *mut u32,
) -> TlStatus {
    unsafe {
        editing(world, |host| {
            let recording = host.recording.as_ref();
            let recording =
                recording.ok_or_else(|| TlStatus::Invalid.because("the world is not being recorded"))?;
            Buffer { items: bytes, capacity, count }.copy(&recording.replay(last_tick)?)
        })
    }
}

/// Frees the recording, if there is one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_record_stop(world: *mut TlWorld) -> TlStatus {
    unsafe {
        editing(world, |host| {
            host.recording = None;
            Ok(())
        })
    }
}

/// Reads what a replay holds. With `verify` it also simulates every tick and checks its hash, as `tautline verify` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_read_replay(
    bytes: *const u8,
    size: u32,
    verify: bool,
    info: *mut TlReplayInfo,
) -> TlStatus {
    guard(|| {
        let mut replay = Replay::open(Cursor::new(unsafe { read_bytes(bytes, size) }?))?;
        if verify {
            replay.verify(|_| {})?;
        }
        let &Info { first_tick, last_tick, last_hash, .. } = replay.info();
        unsafe { write(info, "info", TlReplayInfo { first_tick, last_tick, last_hash: last_hash.into() }) }
    })
}
