//! A hash table from keys to the slots that have them. Its buffers are reused, so changing it seldom allocates.

use alloc::vec::Vec;
use core::iter::successors;

/// A key of a [`Multimap`].
pub(super) trait Hashed: Copy + Ord {
    /// Equal keys give equal bits.
    fn bits(self) -> u64;
}

/// One key of one slot.
#[derive(Clone, Copy)]
struct Link<K> {
    key: K,
    slot: u32,
    /// Its neighbours in its bucket.
    before: Option<u32>,
    after: Option<u32>,
    /// The slot's next key, or the next free link.
    sibling: Option<u32>,
}

pub(super) struct Multimap<K> {
    links: Vec<Link<K>>,
    first_free: Option<u32>,
    /// The first link of each. They are a power of two, and no fewer than the links.
    buckets: Vec<Option<u32>>,
    /// For each slot, the link of its least key.
    heads: Vec<Option<u32>>,
    wanted: Vec<K>,
}

impl<K> Default for Multimap<K> {
    fn default() -> Self {
        Self {
            links: Vec::new(),
            first_free: None,
            buckets: Vec::new(),
            heads: Vec::new(),
            wanted: Vec::new(),
        }
    }
}

impl<K: Hashed> Multimap<K> {
    /// The slots that have a key, each once, in an order that depends on the table's history.
    pub fn get(&self, key: K) -> impl Iterator<Item = u32> {
        let first = self.buckets.get(self.bucket(key)).copied().flatten();
        successors(first, |&at| self.links[at as usize].after)
            .map(|at| &self.links[at as usize])
            .filter_map(move |link| (link.key == key).then_some(link.slot))
    }

    /// Replaces a slot's keys. They may come in any order, and more than once.
    pub fn set(&mut self, slot: u32, keys: impl Iterator<Item = K>) {
        self.wanted.clear();
        self.wanted.extend(keys);
        self.wanted.sort_unstable();
        self.wanted.dedup();
        self.heads.resize(self.heads.len().max(slot as usize + 1), None);
        let held = successors(self.heads[slot as usize], |&at| self.links[at as usize].sibling);
        if held.map(|at| self.links[at as usize].key).eq(self.wanted.iter().copied()) {
            return;
        }
        while let Some(at) = self.heads[slot as usize] {
            self.unlink(at);
            let freed = self.first_free.replace(at);
            self.heads[slot as usize] = core::mem::replace(&mut self.links[at as usize].sibling, freed);
        }
        while let Some(key) = self.wanted.pop() {
            let link = Link { key, slot, before: None, after: None, sibling: self.heads[slot as usize] };
            self.heads[slot as usize] = Some(self.add(link));
        }
    }

    fn add(&mut self, link: Link<K>) -> u32 {
        let at = self.first_free.unwrap_or(self.links.len() as u32);
        if let Some(free) = self.links.get_mut(at as usize) {
            self.first_free = core::mem::replace(free, link).sibling;
        } else {
            self.links.push(link);
        }
        if self.links.len() > self.buckets.len() {
            // The links only grow when none is free.
            self.buckets.clear();
            self.buckets.resize(self.links.len().next_power_of_two(), None);
            (0..at).for_each(|older| self.link(older));
        }
        self.link(at);
        at
    }

    fn link(&mut self, at: u32) {
        let bucket = self.bucket(self.links[at as usize].key);
        let after = self.buckets[bucket].replace(at);
        (self.links[at as usize].before, self.links[at as usize].after) = (None, after);
        if let Some(after) = after {
            self.links[after as usize].before = Some(at);
        }
    }

    fn unlink(&mut self, at: u32) {
        let Link { key, before, after, .. } = self.links[at as usize];
        let bucket = self.bucket(key);
        match before {
            Some(before) => self.links[before as usize].after = after,
            None => self.buckets[bucket] = after,
        }
        if let Some(after) = after {
            self.links[after as usize].before = before;
        }
    }

    /// Fibonacci hashing.
    fn bucket(&self, key: K) -> usize {
        let spread = key.bits().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        ((spread * self.buckets.len() as u64) >> 32) as usize
    }
}
