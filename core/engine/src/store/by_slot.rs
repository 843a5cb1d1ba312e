//! A value for each slot of a store, of which a tick sets few.

use alloc::vec::Vec;

/// An index for each slot, or `UNSET`. Clearing it costs only as much as was set.
#[derive(Clone, Default)]
pub(crate) struct BySlot<const UNSET: u32> {
    values: Vec<u32>,
    set: Vec<u32>,
}

impl<const UNSET: u32> BySlot<UNSET> {
    /// Makes it so many slots, none of them set.
    #[inline]
    pub fn reset(&mut self, slots: usize) {
        self.set.drain(..).for_each(|slot| self.values[slot as usize] = UNSET);
        self.values.resize(slots, UNSET);
        self.set.reserve(slots);
    }

    #[inline]
    pub fn set(&mut self, slot: usize, value: u32) {
        self.values[slot] = value;
        self.set.push(slot as u32);
    }

    #[inline]
    pub fn get(&self, slot: usize) -> u32 {
        self.values[slot]
    }

    #[cfg(feature = "threads")]
    pub fn copy_from(&mut self, source: &Self) {
        self.reset(source.values.len());
        source.set.iter().for_each(|&slot| self.set(slot as usize, source.get(slot as usize)));
    }
}
