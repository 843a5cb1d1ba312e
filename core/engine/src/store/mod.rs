//! A generational arena whose unchanged pages are neither copied nor hashed again.
//!
//! Slots are grouped into pages. A page that goes a whole tick without a write is sealed with its
//! hash. Two pages with equal seals have equal contents, whichever worlds they belong to, so a
//! save or a load skips them. Seals only ever save work: they decide nothing.

pub(crate) mod by_slot;
pub(crate) mod index;
pub(crate) mod indexed;
pub(crate) mod item;
mod multimap;
mod pages;
mod sorted;
mod spares;

use alloc::boxed::Box;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::ops::Range;

use index::Index;
use item::Item;
pub(crate) use pages::Page;
use pages::Pages;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use spares::Spares;
use tautline_base::digest::Digest;
use tautline_base::id::{Id, Key};
use tautline_base::tree::Tree;
use tautline_base::{codec, error};

use crate::Error;

/// An object that lives in a [`Store`]. Its serde form is its model, which later releases keep
/// reading. Its cache is state too, but means something only to the solver that wrote it.
pub(crate) trait Stored: Clone + Serialize {
    type Id: Id;
    type Cache: Serialize + DeserializeOwned;
    const PLURAL: &'static str;
    const MOST: u32;
    /// Slots in a page. It is part of the hash's definition.
    const PAGE: usize;
    /// Whether it owns lists, which its slot then keeps after it has gone.
    const HAS_BUFFERS: bool = false;

    fn cache(&self) -> &Self::Cache;
    fn cache_mut(&mut self) -> &mut Self::Cache;
}

#[derive(Clone, Serialize, Deserialize)]
struct Slot<T> {
    generation: u32,
    /// For an empty slot, the one that was emptied before it.
    next_free: Option<u32>,
    object: Option<T>,
}

impl<T> Slot<T> {
    const NEW: Self = Self { generation: 0, next_free: None, object: None };
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Store<T> {
    slots: Vec<Slot<T>>,
    first_free: Option<u32>,
    #[serde(skip)]
    pages: Pages,
    /// In a thread's copy, which slots have been written to. Elsewhere it is empty.
    #[serde(skip)]
    log: Vec<bool>,
    #[serde(skip, default = "Spares::default")]
    spares: Spares<T>,
    #[serde(skip)]
    index: Index,
}

impl<T> Default for Store<T> {
    fn default() -> Self {
        Self {
            slots: Vec::new(),
            first_free: None,
            pages: Pages::default(),
            log: Vec::new(),
            spares: Spares::default(),
            index: Index::default(),
        }
    }
}

impl<T: Stored> Store<T> {
    pub fn insert(&mut self, object: T) -> Result<T::Id, Error> {
        let slot = self.first_free.unwrap_or(self.slot_count());
        if slot >= T::MOST {
            return Err(error::full(T::PLURAL, T::MOST));
        }
        if slot == self.slot_count() {
            self.slots.push(Slot::NEW);
            self.pages.resize(slot as usize / T::PAGE, self.slots.len().div_ceil(T::PAGE));
        }
        let object = self.spares.refill(slot as usize, &object).unwrap_or(object);
        let entry = self.write(slot);
        entry.object = Some(object);
        let generation = entry.generation;
        self.first_free = entry.next_free.take();
        Ok(T::Id::from_key(Key { slot, generation }))
    }

    pub fn remove(&mut self, id: T::Id) -> Result<(), Error> {
        self.find(id)?;
        let next_free = self.first_free.replace(id.key().slot);
        let entry = self.write(id.key().slot);
        entry.generation = entry.generation.wrapping_add(1);
        entry.next_free = next_free;
        let gone = entry.object.take();
        self.spares.keep(id.key().slot as usize, gone);
        Ok(())
    }

    #[inline]
    pub fn get(&self, id: T::Id) -> Option<&T> {
        let entry = self.slots.get(id.key().slot as usize)?;
        entry.object.as_ref().filter(|_| entry.generation == id.key().generation)
    }

    /// The object in a slot, if there is one.
    pub fn at(&self, slot: u32) -> Option<&T> {
        self.slots.get(slot as usize)?.object.as_ref()
    }

    /// The same with its id.
    pub fn entry_at(&self, slot: u32) -> Option<(T::Id, &T)> {
        let entry = self.slots.get(slot as usize)?;
        Some((T::Id::from_key(Key { slot, generation: entry.generation }), entry.object.as_ref()?))
    }

    pub fn find(&self, id: T::Id) -> Result<&T, Error> {
        self.get(id).ok_or_else(|| error::missing(id))
    }

    pub fn find_mut(&mut self, id: T::Id) -> Result<&mut T, Error> {
        self.find(id)?;
        Ok(&mut self[id])
    }

    /// The objects in the order of their slots.
    pub fn iter(&self) -> impl Iterator<Item = (T::Id, &T)> + Clone {
        self.slots.iter().zip(0..).filter_map(|(entry, slot)| {
            Some((T::Id::from_key(Key { slot, generation: entry.generation }), entry.object.as_ref()?))
        })
    }

    /// The objects whose pages are not sealed, in the order of their slots. That is all that were written in the last
    /// tick or since, and so all that are awake.
    #[inline]
    pub fn unsealed(&self) -> impl Iterator<Item = (T::Id, &T)> {
        let pages = core::iter::successors(self.pages.next_open(0), |page| self.pages.next_open(page + 1));
        pages
            .flat_map(|page| Self::page(page, self.slots.len()))
            .filter_map(|slot| self.entry_at(slot as u32))
    }

    /// Changes those of them that `picked` picks.
    pub fn change_unsealed(&mut self, picked: impl Fn(&T) -> bool, mut change: impl FnMut(&mut T)) {
        let mut from = 0;
        while let Some(page) = self.pages.next_open(from) {
            self.change_among(Self::page(page, self.slots.len()), &picked, &mut change);
            from = page + 1;
        }
    }

    /// Visits the slots that may have changed since the last call, for the one tree that follows this store.
    #[inline]
    pub fn take_changed(&mut self, mut visit: impl FnMut(usize, Option<(T::Id, &T)>)) {
        let mut from = 0;
        while let Some(page) = self.pages.take_changed(from) {
            Self::page(page, self.slots.len()).for_each(|slot| visit(slot, self.entry_at(slot as u32)));
            from = page + 1;
        }
    }

    /// Every object, for writing. This unseals the whole store.
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.write_all();
        self.log.fill(true);
        self.slots.iter_mut().filter_map(|entry| entry.object.as_mut())
    }

    /// Changes the objects that `picked` picks, and leaves the other pages sealed.
    pub fn change_where(&mut self, picked: impl Fn(&T) -> bool, change: impl FnMut(&mut T)) {
        self.change_among(0..self.slots.len(), picked, change);
    }

    fn change_among(
        &mut self,
        slots: Range<usize>,
        picked: impl Fn(&T) -> bool,
        mut change: impl FnMut(&mut T),
    ) {
        for slot in slots.map(|slot| slot as u32) {
            if self.at(slot).is_some_and(&picked) {
                self.write(slot).object.iter_mut().for_each(&mut change);
            }
        }
    }

    /// One more than the highest slot that an id can have.
    pub fn slot_count(&self) -> u32 {
        self.slots.len() as u32
    }

    #[inline(always)]
    fn write(&mut self, slot: u32) -> &mut Slot<T> {
        self.pages.write(slot as usize / T::PAGE);
        #[cfg(feature = "threads")]
        if let Some(is_written) = self.log.get_mut(slot as usize) {
            *is_written = true;
        }
        &mut self.slots[slot as usize]
    }

    fn write_all(&mut self) {
        self.pages.resize(0, self.slots.len().div_ceil(T::PAGE));
    }

    /// A page's slots, when there are so many in all.
    #[inline]
    fn page(page: usize, slots: usize) -> Range<usize> {
        page * T::PAGE..slots.min((page + 1) * T::PAGE)
    }

    /// Adds empty slots or drops the last ones. The free list is the caller's to mend.
    fn resize(&mut self, count: usize) {
        for (slot, entry) in self.slots.iter_mut().enumerate().skip(count) {
            self.spares.keep(slot, entry.object.take());
        }
        self.pages.resize(self.slots.len().min(count) / T::PAGE, count.div_ceil(T::PAGE));
        self.slots.resize_with(count, || Slot::NEW);
        self.index.truncate(count);
    }

    fn hash_page(slots: &[Slot<T>], digest: &mut Digest) -> u128 {
        for entry in slots {
            digest.add(&(entry, entry.object.as_ref().map(T::cache)));
        }
        digest.finish()
    }
}

#[cfg(feature = "threads")]
impl<T: Stored> Store<T> {
    pub fn begin_log(&mut self) {
        self.log.clear();
        self.log.resize(self.slots.len(), false);
    }

    pub fn log(&self) -> &[bool] {
        &self.log
    }

    /// Swaps in the objects that a copy has written to. It must have added and removed none.
    pub fn take_written(&mut self, copy: &mut Self) {
        for ((theirs, slot), _) in
            copy.slots.iter_mut().zip(0..).zip(&copy.log).filter(|(_, is_written)| **is_written)
        {
            core::mem::swap(&mut self.write(slot).object, &mut theirs.object);
        }
    }
}

/// What the state does with each of its stores, whatever they hold.
pub(crate) trait Part {
    /// Seals the pages that nothing wrote to since the last call.
    fn seal_quiet_pages(&mut self);
    /// Adds the store's hash to `whole`, using `page` as a buffer.
    fn hash_into(&self, whole: &mut Digest, page: &mut Digest);
    fn encode_caches(&self, bytes: &mut Vec<u8>);
    fn decode_caches(&mut self, bytes: &mut &[u8]) -> Result<(), String>;
    /// Checks a decoded store's size and free list, and readies it for use.
    fn adopt(&mut self) -> Result<(), String>;
    /// All that is hashed, for a diff.
    fn items(&self) -> Box<dyn Iterator<Item = Item> + '_>;
}

impl<T: Stored> Part for Store<T> {
    fn items(&self) -> Box<dyn Iterator<Item = Item> + '_> {
        let fields = |object: &T| Tree::of(object).with("cache", Tree::of(object.cache()));
        let links = self
            .slots
            .iter()
            .zip(0_u32..)
            .filter(|(entry, _)| entry.object.is_none() || entry.next_free.is_some());
        let links =
            links.map(|(entry, slot)| (Tree::of(&slot), Tree::of(&(entry.generation, entry.next_free))));
        let rest = Tree::Record(Vec::new())
            .with("first_free", Tree::of(&self.first_free))
            .with("free_slots", Tree::Map(links.collect()));
        Box::new(
            self.iter().map(move |(id, object)| Item::object(id, fields(object))).chain([Item::rest(rest)]),
        )
    }

    fn seal_quiet_pages(&mut self) {
        self.index.searches = 0;
        let mut digest = None;
        self.pages.after_tick(|page| {
            Self::hash_page(
                &self.slots[Self::page(page, self.slots.len())],
                digest.get_or_insert_with(Digest::default),
            )
        });
    }

    fn hash_into(&self, whole: &mut Digest, page: &mut Digest) {
        whole.add(&(self.slot_count(), self.first_free));
        for (seal, slots) in self.pages.list().iter().zip(self.slots.chunks(T::PAGE)) {
            whole.add(&seal.hash_or(|| Self::hash_page(slots, page)));
        }
    }

    fn encode_caches(&self, bytes: &mut Vec<u8>) {
        self.iter().for_each(|(_, object)| codec::encode(object.cache(), bytes));
    }

    fn decode_caches(&mut self, bytes: &mut &[u8]) -> Result<(), String> {
        self.values_mut().try_for_each(|object| codec::take(bytes).map(|cache| *object.cache_mut() = cache))
    }

    fn adopt(&mut self) -> Result<(), String> {
        if self.slots.len() > T::MOST as usize {
            return Err(error::full(T::PLURAL, T::MOST).to_string());
        }
        // A walk of as many empty slots as there are, which then ends, has seen each of them once.
        let broken = || format!("the free list of the {} is broken", T::PLURAL);
        let mut next = self.first_free;
        for _ in self.slots.iter().filter(|entry| entry.object.is_none()) {
            let entry = next.and_then(|slot| self.slots.get(slot as usize)).ok_or_else(broken)?;
            next = if entry.object.is_none() { entry.next_free } else { return Err(broken()) };
        }
        if next.is_some() {
            return Err(broken());
        }
        self.write_all();
        Ok(())
    }
}

/// For ids that the state itself holds, which are checked when they enter it.
impl<T: Stored> core::ops::Index<T::Id> for Store<T> {
    type Output = T;

    #[inline]
    fn index(&self, id: T::Id) -> &T {
        self.get(id).expect("the state refers only to objects that exist")
    }
}

impl<T: Stored> core::ops::IndexMut<T::Id> for Store<T> {
    #[inline]
    fn index_mut(&mut self, id: T::Id) -> &mut T {
        self.write(id.key().slot).object.as_mut().expect("the state refers only to objects that exist")
    }
}

impl<T: Stored> Clone for Store<T> {
    fn clone(&self) -> Self {
        Self {
            slots: self.slots.clone(),
            first_free: self.first_free,
            pages: self.pages.clone(),
            ..Self::default()
        }
    }

    fn clone_from(&mut self, source: &Self) {
        let count = source.slots.len();
        if self.slots.len() != count {
            self.resize(count);
        }
        self.pages.copy_from(&source.pages, |page| {
            let slots = Self::page(page, count);
            let pairs = self.slots[slots.clone()].iter_mut().zip(&source.slots[slots.clone()]);
            for ((ours, theirs), slot) in pairs.zip(slots) {
                (ours.generation, ours.next_free) = (theirs.generation, theirs.next_free);
                self.spares.copy(slot, &mut ours.object, theirs.object.as_ref());
            }
        });
        self.first_free = source.first_free;
        self.index.searches = 0;
    }
}
