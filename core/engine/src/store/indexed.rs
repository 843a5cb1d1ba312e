//! A store whose objects can be found by the bodies that they name.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};
use tautline_base::digest::Digest;
use tautline_base::id::{Id, Key};

use super::index::{Mention, Mentions};
use super::item::Item;
use super::sorted::Sorted;
use super::{Part, Store, Stored};
use crate::{BodyId, Error};

/// What a body is to an object.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Side {
    /// The object moves it.
    Subject,
    /// The object goes by it.
    Source,
}

/// An object that names up to two bodies.
pub(crate) trait Naming: Stored {
    /// Its subject and its source.
    fn bodies(&self) -> [Option<BodyId>; 2];
}

type Entry = (BodyId, Side, Key);

/// Writing through an id must leave the object's bodies alone: [`replace`](Self::replace) may change them.
#[derive(Serialize, Deserialize)]
pub(crate) struct Indexed<T> {
    store: Store<T>,
    /// Its entries and their order follow from the store alone.
    #[serde(skip)]
    index: Sorted<Entry>,
}

fn entries<T: Naming>(id: T::Id, object: &T) -> impl Iterator<Item = Entry> + use<T> {
    let sides = object.bodies().into_iter().zip([Side::Subject, Side::Source]);
    sides.filter_map(move |(body, side)| Some((body?, side, id.key())))
}

impl<T: Naming> Indexed<T> {
    /// The objects that have a body on one side, in the order of their slots.
    pub fn naming(&self, body: BodyId, side: Side) -> impl Iterator<Item = (T::Id, &T)> + Clone {
        self.naming_from(move |entry| (entry.0, entry.1) < (body, side), body, side)
    }

    /// Those of them that come after a given one.
    pub fn naming_after(&self, id: T::Id, body: BodyId, side: Side) -> impl Iterator<Item = (T::Id, &T)> {
        let key = id.key();
        self.naming_from(move |entry| *entry <= (body, side, key), body, side)
    }

    fn naming_from(
        &self,
        is_before: impl Fn(&Entry) -> bool,
        body: BodyId,
        side: Side,
    ) -> impl Iterator<Item = (T::Id, &T)> + Clone {
        let entries =
            self.index.skipping(is_before).take_while(move |entry| (entry.0, entry.1) == (body, side));
        entries.map(|entry| T::Id::from_key(entry.2)).map(|id| (id, &self.store[id]))
    }

    /// The objects that have a body on either side.
    pub fn around(&self, body: BodyId) -> Vec<T::Id> {
        self.naming(body, Side::Subject).chain(self.naming(body, Side::Source)).map(|(id, _)| id).collect()
    }

    pub fn insert(&mut self, object: T) -> Result<T::Id, Error> {
        let id = self.store.insert(object)?;
        self.list(id);
        Ok(id)
    }

    /// Removes an object that exists.
    pub fn take(&mut self, id: T::Id) -> T {
        self.unlist(id);
        let object = self.store[id].clone();
        self.store.remove(id).expect("it was listed");
        object
    }

    pub fn replace(&mut self, id: T::Id, object: T) {
        self.unlist(id);
        self.store[id] = object;
        self.list(id);
    }

    fn list(&mut self, id: T::Id) {
        for entry in entries(id, &self.store[id]) {
            self.index.insert(entry);
        }
    }

    fn unlist(&mut self, id: T::Id) {
        for entry in entries(id, &self.store[id]) {
            self.index.remove(entry);
        }
    }
}

/// The store's methods of the same names.
impl<T: Mentions> Indexed<T> {
    pub fn expect_name_search(&mut self) {
        self.store.expect_name_search();
    }

    pub fn list_mentioning(&mut self, mention: impl Into<Mention>) -> Vec<T::Id> {
        self.store.list_mentioning(mention)
    }

    /// The change must leave their bodies alone.
    pub fn change_mentioning(&mut self, mention: impl Into<Mention>, change: impl FnMut(&mut T)) {
        self.store.change_mentioning(mention, change);
    }
}

#[cfg(feature = "threads")]
impl<T: Stored> Indexed<T> {
    pub fn begin_log(&mut self) {
        self.store.begin_log();
    }

    pub fn take_written(&mut self, copy: &mut Self) {
        self.store.take_written(&mut copy.store);
    }
}

impl<T> Default for Indexed<T> {
    fn default() -> Self {
        Self { store: Store::default(), index: Sorted::default() }
    }
}

impl<T: Stored> Clone for Indexed<T> {
    fn clone(&self) -> Self {
        Self { store: self.store.clone(), index: self.index.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.store.clone_from(&source.store);
        self.index.clone_from(&source.index);
    }
}

impl<T> core::ops::Deref for Indexed<T> {
    type Target = Store<T>;

    fn deref(&self) -> &Store<T> {
        &self.store
    }
}

impl<T: Stored> core::ops::Index<T::Id> for Indexed<T> {
    type Output = T;

    fn index(&self, id: T::Id) -> &T {
        &self.store[id]
    }
}

impl<T: Stored> core::ops::IndexMut<T::Id> for Indexed<T> {
    fn index_mut(&mut self, id: T::Id) -> &mut T {
        &mut self.store[id]
    }
}

impl<T: Naming> Part for Indexed<T> {
    fn items(&self) -> Box<dyn Iterator<Item = Item> + '_> {
        self.store.items()
    }

    fn seal_quiet_pages(&mut self) {
        self.store.seal_quiet_pages();
    }

    fn hash_into(&self, whole: &mut Digest, page: &mut Digest) {
        self.store.hash_into(whole, page);
    }

    fn encode_caches(&self, bytes: &mut Vec<u8>) {
        self.store.encode_caches(bytes);
    }

    fn decode_caches(&mut self, bytes: &mut &[u8]) -> Result<(), String> {
        self.store.decode_caches(bytes)
    }

    fn adopt(&mut self) -> Result<(), String> {
        self.store.adopt()?;
        self.index = Sorted::default();
        let all = self.store.iter().flat_map(|(id, object)| entries(id, object));
        all.for_each(|entry| self.index.insert(entry));
        Ok(())
    }
}
