//! Finds a store's objects by what they mention, at a cost that follows what has changed.
//!
//! A search asks the index about the pages that it has taken in, and scans those that were written since. So it finds
//! the same objects however stale the index is, and no command has to keep that up to date. The index is working
//! memory: it is never copied, saved or hashed, and the order of a search must decide nothing.

use alloc::vec::Vec;

use tautline_base::codec::checksum;
use tautline_base::id::Id;
use tautline_base::sort::sort_by_unique_key;

use super::multimap::{Hashed, Multimap};
use super::{Store, Stored};
use crate::{ActorId, BodyId, LoopGroupId, RopeId};

/// So many searches in a tick are left to scan. Building an index costs about as much as they do.
pub(crate) const SCANS_BEFORE_INDEX: u32 = 16;

/// What an object can be found by.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Mention {
    Body(BodyId),
    Rope(RopeId),
    Actor(ActorId),
    LoopGroup(LoopGroupId),
    /// The number of the island that it sleeps in.
    Island(u64),
    /// The hash of its own name.
    Name(u64),
}

impl Mention {
    fn name(name: &str) -> Self {
        Self::Name(checksum(name.as_bytes()) as u64)
    }
}

impl Hashed for Mention {
    fn bits(self) -> u64 {
        match self {
            Self::Body(id) => id.key().slot.into(),
            Self::Rope(id) => (1 << 32) | u64::from(id.key().slot),
            Self::Actor(id) => (2 << 32) | u64::from(id.key().slot),
            Self::LoopGroup(id) => (3 << 32) | u64::from(id.key().slot),
            Self::Island(bits) | Self::Name(bits) => !bits,
        }
    }
}

/// An object that has a name, which may be empty.
pub(crate) trait Named {
    fn name(&self) -> &str;
}

/// What the index notes of an object. It must follow from that object alone.
pub(crate) trait Mentions: Stored + Named {
    /// All but its name, in any order. One may come twice.
    fn mentions(&self) -> impl Iterator<Item = Mention>;

    /// How much it counts towards [`Store::total_size`].
    fn size(&self) -> usize {
        1
    }
}

#[derive(Default)]
pub(super) struct Index {
    slots_by_mention: Multimap<Mention>,
    /// By slot.
    sizes: Vec<usize>,
    total_size: usize,
    /// Since the last tick or load.
    pub searches: u32,
}

impl Index {
    fn set(&mut self, slot: usize, size: usize, mentions: impl Iterator<Item = Mention>) {
        self.sizes.resize(self.sizes.len().max(slot + 1), 0);
        self.total_size = self.total_size - core::mem::replace(&mut self.sizes[slot], size) + size;
        self.slots_by_mention.set(slot as u32, mentions);
    }

    /// Forgets all but so many slots.
    pub fn truncate(&mut self, slots: usize) {
        (slots..self.sizes.len()).for_each(|slot| self.set(slot, 0, core::iter::empty()));
        self.sizes.truncate(slots);
    }
}

impl<T: Mentions> Store<T> {
    /// Counts a search that is to come. Once a tick has had many, this updates the index, and says so.
    pub fn expect_search(&mut self) -> bool {
        self.index.searches = self.index.searches.saturating_add(1);
        let is_due = self.index.searches > SCANS_BEFORE_INDEX;
        if is_due {
            self.update_index(|_| true);
        }
        is_due
    }

    /// The objects that mention something, each once, in no set order.
    pub fn mentioning(&self, mention: impl Into<Mention>) -> impl Iterator<Item = (T::Id, &T)> {
        let mention = mention.into();
        let unindexed = self.unindexed_slots().filter_map(|slot| self.entry_at(slot as u32));
        self.indexed(mention).chain(unindexed.filter(move |(_, object)| has(*object, mention)))
    }

    /// Their ids, in the order of their slots.
    pub fn list_mentioning(&mut self, mention: impl Into<Mention>) -> Vec<T::Id> {
        let mention = mention.into();
        self.expect_search();
        let mut ids = Vec::new();
        self.mentioning(mention).for_each(|(id, _)| ids.push(id));
        sort_by_unique_key(&mut ids, |id| id.key());
        debug_assert!(
            (self.iter().filter(|(_, object)| has(*object, mention)).map(|(id, _)| id.key()))
                .eq(ids.iter().map(|id| id.key()))
        );
        ids
    }

    /// Changes each of them once, in no set order.
    pub fn change_mentioning(&mut self, mention: impl Into<Mention>, mut change: impl FnMut(&mut T)) {
        let mention = mention.into();
        if !self.expect_search() {
            return self.change_where(|object| has(object, mention), change);
        }
        let index = core::mem::take(&mut self.index);
        debug_assert_eq!(
            index.slots_by_mention.get(mention).count(),
            self.iter().filter(|(_, object)| has(*object, mention)).count()
        );
        for slot in index.slots_by_mention.get(mention) {
            self.write(slot).object.iter_mut().for_each(&mut change);
        }
        self.index = index;
    }

    /// Removes them, in the order of their slots.
    pub fn remove_mentioning(&mut self, mention: impl Into<Mention>, mut removed: impl FnMut(T::Id, &T)) {
        for id in self.list_mentioning(mention) {
            removed(id, &self[id]);
            self.remove(id).expect("it was listed");
        }
    }

    /// Like [`expect_search`](Self::expect_search), for a search by name. Even one of those in each tick is worth
    /// taking in the sealed pages, which it would otherwise scan for ever.
    pub fn expect_name_search(&mut self) {
        if !self.expect_search() {
            self.update_index(|is_sealed| is_sealed);
        }
    }

    /// The first object that has a name. An empty name finds none.
    pub fn named(&self, name: &str) -> Option<T::Id> {
        if name.is_empty() {
            return None;
        }
        let has_name = |(_, object): &(T::Id, &T)| object.name() == name;
        let unindexed = self.unindexed_slots().filter_map(|slot| self.entry_at(slot as u32)).find(has_name);
        let found = self.indexed(Mention::name(name)).filter(has_name).chain(unindexed);
        found.map(|(id, _)| id).min_by_key(|id| id.key())
    }

    /// The sum of the objects' [sizes](Mentions::size).
    pub fn total_size(&self) -> usize {
        let total = self.unindexed_slots().fold(self.index.total_size, |total, slot| {
            total - self.index.sizes.get(slot).unwrap_or(&0) + self.at(slot as u32).map_or(0, T::size)
        });
        debug_assert_eq!(total, self.iter().map(|(_, object)| object.size()).sum::<usize>());
        total
    }

    fn indexed(&self, mention: Mention) -> impl Iterator<Item = (T::Id, &T)> {
        let slots = self.index.slots_by_mention.get(mention);
        slots
            .filter(|&slot| self.pages.is_indexed(slot as usize / T::PAGE))
            .filter_map(|slot| self.entry_at(slot))
    }

    fn unindexed_slots(&self) -> impl Iterator<Item = usize> {
        self.pages
            .unindexed()
            .flat_map(|pages| pages.start * T::PAGE..self.slots.len().min(pages.end * T::PAGE))
    }

    /// Takes in the written pages that are picked by whether they are sealed.
    fn update_index(&mut self, picked: impl Fn(bool) -> bool) {
        self.pages.take_unindexed(picked, |page| {
            for slot in Self::page(page, self.slots.len()) {
                let object = self.slots[slot].object.as_ref();
                let name = object.map(T::name).filter(|name| !name.is_empty()).map(Mention::name);
                let mentions = object.into_iter().flat_map(T::mentions).chain(name);
                self.index.set(slot, object.map_or(0, T::size), mentions);
            }
        });
    }
}

#[inline]
fn has(object: &impl Mentions, mention: Mention) -> bool {
    object.mentions().any(|other| other == mention)
}
