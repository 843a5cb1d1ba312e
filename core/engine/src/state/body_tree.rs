//! Finds bodies by where they are, at a cost that follows what has changed.
//!
//! It is working memory: it follows the bodies' store, and its form depends on its history. So it only narrows a
//! search, and the order of its visits must decide nothing.

use alloc::vec::Vec;

use tautline_base::id::Id;
use tautline_geometry::{Aabb, DynamicTrees, Leaf};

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
    /// Counts the changes to what rests.
    resting_version: u64,
}

impl BodyTree {
    pub fn update(&mut self, bodies: &mut Store<Body>) {
        let slots = bodies.slot_count() as usize;
        (slots..self.entries.len()).for_each(|slot| self.remove(slot));
        self.entries.resize(slots, None);
        bodies.take_changed(|slot, body| match body.filter(|(_, body)| body.collider().is_some()) {
            Some((id, body)) if self.fits(id, body) => {}
            Some((id, body)) => self.insert(id, body),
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

    fn insert(&mut self, id: BodyId, body: &Body) {
        let (slot, is_awake) = (id.key().slot, body.rest.is_awake());
        self.remove(slot as usize);
        let leaf = if is_awake {
            let swept = body.bounds.union(&body.bounds.moved(body.velocity * LOOK_AHEAD));
            self.trees.insert(AWAKE, slot, swept.grown(MARGIN))
        } else {
            self.resting_version += 1;
            self.trees.insert(RESTING, slot, body.bounds)
        };
        self.entries[slot as usize] = Some(Entry { id, leaf, is_awake });
    }

    fn remove(&mut self, slot: usize) {
        if let Some(entry) = self.entries[slot].take() {
            self.resting_version += u64::from(!entry.is_awake);
            self.trees.remove(entry.leaf);
        }
    }

    /// It is the same for as long as the resting bodies and their bounds are.
    pub fn resting_version(&self) -> u64 {
        self.resting_version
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
