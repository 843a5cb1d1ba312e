//! Saving and loading, in numbered slots and as bytes.

use tautline::Snapshot;
use tautline_engine::internal::StateView;

use crate::pointers::{Buffer, read_bytes};
use crate::recording::Bookmark;
use crate::status::Outcome;
use crate::world::editing;
use crate::{TlStatus, TlWorld};

/// Slots are numbered from 0 to one less than this.
pub const TL_MAX_SLOTS: u32 = 4096;

#[derive(Default)]
pub(crate) struct Slot {
    snapshot: Snapshot,
    bookmark: Bookmark,
}

fn index_of(slot: u32) -> Outcome<usize> {
    if slot >= TL_MAX_SLOTS {
        return Err(
            TlStatus::Invalid.because(format_args!("`slot` is {slot}, but must be below {TL_MAX_SLOTS}"))
        );
    }
    Ok(slot as usize)
}

impl TlWorld {
    fn save(&mut self, index: usize) {
        if self.slots.len() <= index {
            self.slots.resize_with(index + 1, || None);
        }
        let slot = self.slots[index].get_or_insert_default();
        self.world.save(&mut slot.snapshot);
        slot.bookmark.set(self.recording.as_ref(), &self.world);
    }

    fn load(&mut self, index: usize) -> Outcome {
        let slot = self.slots.get(index).and_then(Option::as_deref);
        let slot = slot.ok_or_else(|| TlStatus::Missing.because(format_args!("slot {index} is empty")))?;
        match &mut self.recording {
            Some(recording) => recording.load(&mut self.world, &slot.snapshot, &slot.bookmark)?,
            None => self.world.load(&slot.snapshot),
        }
        Ok(())
    }

    fn load_bytes(&mut self, bytes: &[u8]) -> Outcome {
        let present = StateView::of(&self.world).geometry();
        let snapshot = Snapshot::from_lean_bytes(bytes, self.geometry.iter().chain(present.iter()))?;
        match &mut self.recording {
            Some(recording) => recording.load(&mut self.world, &snapshot, &Bookmark::default())?,
            None => self.world.load(&snapshot),
        }
        Ok(())
    }

    fn bytes(&mut self, is_lean: bool) -> Vec<u8> {
        let snapshot = self.world.snapshot();
        if !is_lean {
            return snapshot.to_bytes();
        }
        snapshot.geometry().iter().for_each(|piece| self.geometry.insert(piece));
        snapshot.to_lean_bytes()
    }
}

/// Copies all state into a slot. It reuses the slot's memory, and allocates only where the world has outgrown that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_save(world: *mut TlWorld, slot: u32) -> TlStatus {
    unsafe { editing(world, |host| index_of(slot).map(|index| host.save(index))) }
}

/// Replaces all state with a slot's. A recording goes back with it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_load(world: *mut TlWorld, slot: u32) -> TlStatus {
    unsafe { editing(world, |host| host.load(index_of(slot)?)) }
}

/// All state as bytes that are the same on every machine. Lean bytes leave out hulls and meshes, for
/// this world or one that has opened the same scene.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_save_bytes(
    world: *mut TlWorld,
    lean: bool,
    bytes: *mut u8,
    capacity: u32,
    count: *mut u32,
) -> TlStatus {
    unsafe { editing(world, |host| Buffer { items: bytes, capacity, count }.copy(&host.bytes(lean))) }
}

/// Replaces all state with what either form of bytes holds. The scene's schedule stays.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_load_bytes(world: *mut TlWorld, bytes: *const u8, size: u32) -> TlStatus {
    unsafe { editing(world, |host| host.load_bytes(read_bytes(bytes, size)?)) }
}
