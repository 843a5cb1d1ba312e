//! The tree of bodies, which serves the broad phase and queries.

use alloc::vec::Vec;

use tautline_base::id::Id;
use tautline_geometry::{Aabb, DynamicTrees, Leaf};

use super::{MOST_SLACK, suits};
use crate::store::Store;
use crate::{Body, BodyId, Fx, fx};

/// How far an awake body's leaf reaches beyond it, in metres, so that most ticks leave the tree alone.
const MARGIN: Fx = fx!(0.1);
/// The leaf also covers this many seconds of its motion.
const LOOK_AHEAD: Fx = fx!(0.15);

const RESTING: usize = 0;
const AWAKE: usize = 1;

#[derive(Clone, Copy)]
struct Entry {
    id: BodyId,
    leaf: Leaf,
    is_awake: bool,
}

/// The bodies that collide, as they were at the last [`update`](Self::update).
#[derive(Clone, Default)]
pub(crate) struct BodyTree {
    /// A resting body's leaf has its exact bounds.
    trees: DynamicTrees<2>,
    /// By slot.
    entries: Vec<Option<Entry>>,
    /// The slots whose leaves have changed since the broad phase last looked, and for each slot whether it is one.
    moved: Vec<u32>,
    has_moved: Vec<bool>,
}

impl BodyTree {
    pub fn update(&mut self, bodies: &mut Store<Body>) {
        let slots = bodies.slot_count() as usize;
        (slots..self.entries.len()).for_each(|slot| self.remove(slot));
        self.entries.resize(slots, None);
        self.has_moved.resize(slots.max(self.has_moved.len()), false);
        self.moved.reserve(self.has_moved.len() - self.moved.len());
        bodies.take_changed(|slot, body| match body.filter(|(_, body)| body.collider().is_some()) {
            Some((id, body)) if self.fits(id, body) => {}
            Some((id, body)) => self.insert(id, body, &body.bounds),
            None => self.remove(slot),
        });
    }

    #[inline]
    fn fits(&self, id: BodyId, body: &Body) -> bool {
        let Some(entry) = self.entries[id.key().slot as usize] else { return false };
        let held = self.trees.bounds(entry.leaf);
        (entry.id, entry.is_awake) == (id, body.rest.is_awake())
            && if entry.is_awake { held.holds(&body.bounds) } else { *held == body.bounds }
    }

    /// Makes an awake body's leaf hold all that it sweeps in a tick.
    #[inline]
    pub fn cover(&mut self, id: BodyId, body: &Body, swept: &Aabb) {
        if !self.leaf_of(id.key().slot).is_some_and(|(_, leaf)| suits(leaf, swept)) {
            self.insert(id, body, swept);
        }
    }

    fn insert(&mut self, id: BodyId, body: &Body, bounds: &Aabb) {
        let (slot, is_awake) = (id.key().slot, body.rest.is_awake());
        self.remove(slot as usize);
        self.note_move(slot);
        let leaf = if is_awake {
            let lead = (body.velocity * LOOK_AHEAD).at_most(MOST_SLACK.half());
            self.trees.insert(AWAKE, slot, bounds.union(&bounds.moved(lead)).grown(MARGIN))
        } else {
            self.trees.insert(RESTING, slot, *bounds)
        };
        self.entries[slot as usize] = Some(Entry { id, leaf, is_awake });
    }

    fn remove(&mut self, slot: usize) {
        if let Some(entry) = self.entries[slot].take() {
            self.note_move(slot as u32);
            self.trees.remove(entry.leaf);
        }
    }

    fn note_move(&mut self, slot: u32) {
        if !core::mem::replace(&mut self.has_moved[slot as usize], true) {
            self.moved.push(slot);
        }
    }

    #[inline]
    fn leaf_of(&self, slot: u32) -> Option<(&Entry, &Aabb)> {
        let entry = self.entries.get(slot as usize)?.as_ref()?;
        Some((entry, self.trees.bounds(entry.leaf)))
    }

    /// Whether a body's leaf has changed or gone since [`take_new_pairs`](Self::take_new_pairs).
    #[inline]
    pub fn has_moved(&self, id: BodyId) -> bool {
        self.has_moved[id.key().slot as usize]
    }

    pub fn has_any_moved(&self) -> bool {
        !self.moved.is_empty()
    }

    /// Visits once each pair of overlapping leaves, by ascending id, of which one has moved and one is awake.
    pub fn take_new_pairs(&mut self, mut visit: impl FnMut([BodyId; 2])) {
        for (&Entry { id, is_awake, .. }, leaf) in self.moved.iter().filter_map(|&slot| self.leaf_of(slot)) {
            let mut meet = |other: BodyId| {
                if other > id || !self.has_moved(other) {
                    visit([id.min(other), id.max(other)]);
                }
            };
            self.awake_in(leaf, &mut meet);
            if is_awake {
                self.resting_in(leaf, meet);
            }
        }
        self.moved.drain(..).for_each(|slot| self.has_moved[slot as usize] = false);
    }

    /// Visits the awake bodies whose leaves overlap some bounds.
    #[inline]
    pub fn awake_in(&self, bounds: &Aabb, mut visit: impl FnMut(BodyId)) {
        self.trees.overlapping(AWAKE, bounds, |slot| visit(self.id_at(slot)));
    }

    /// Visits the resting bodies that overlap some bounds.
    #[inline]
    pub fn resting_in(&self, bounds: &Aabb, mut visit: impl FnMut(BodyId)) {
        self.trees.overlapping(RESTING, bounds, |slot| visit(self.id_at(slot)));
    }

    /// See [`DynamicTrees::search`]. It may visit a body whose own bounds cost more than the limit.
    pub fn search(&self, limit: Fx, cost: impl Fn(&Aabb) -> Option<Fx>, mut visit: impl FnMut(BodyId) -> Fx) {
        self.trees.search(limit, &cost, &mut |slot| visit(self.id_at(slot)));
    }

    #[inline]
    fn id_at(&self, slot: u32) -> BodyId {
        self.entries[slot as usize].expect("each leaf has an entry").id
    }
}
