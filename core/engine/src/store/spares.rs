//! Objects that have left their slots, kept for their buffers.
//!
//! A rollback across a removal empties a slot and fills it again, and would otherwise allocate each time.
//! A spare is overwritten whole before it is used, so it decides nothing.

use alloc::vec::Vec;

use super::Stored;

/// By slot, so that a spare's buffers are of the size that its slot needs.
pub(crate) struct Spares<T>(Vec<Option<T>>);

impl<T> Default for Spares<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Stored> Spares<T> {
    pub fn keep(&mut self, slot: usize, object: Option<T>) {
        if T::HAS_BUFFERS && object.is_some() {
            self.0.resize_with(self.0.len().max(slot + 1), || None);
            self.0[slot] = object;
        }
    }

    /// A copy of `object` in the slot's old buffers, if it has any.
    pub fn refill(&mut self, slot: usize, object: &T) -> Option<T> {
        let mut spare = self.0.get_mut(slot)?.take()?;
        spare.clone_from(object);
        Some(spare)
    }

    /// Makes a slot's object equal to another, and loses no buffers.
    #[inline]
    pub fn copy(&mut self, slot: usize, ours: &mut Option<T>, theirs: Option<&T>) {
        match (ours.as_mut(), theirs) {
            (Some(ours), Some(theirs)) => ours.clone_from(theirs),
            _ => self.fill_or_empty(slot, ours, theirs),
        }
    }

    #[cold]
    fn fill_or_empty(&mut self, slot: usize, ours: &mut Option<T>, theirs: Option<&T>) {
        self.keep(slot, ours.take());
        *ours = theirs.map(|theirs| self.refill(slot, theirs).unwrap_or_else(|| theirs.clone()));
    }
}
