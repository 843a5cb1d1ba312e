//! The trees of ropes and of actors, which serve queries and shots.

use alloc::vec::Vec;

use tautline_base::id::Id;
use tautline_base::simd::Level;
use tautline_geometry::{Aabb, DynamicTrees, Leaf};

use super::suits;
use crate::store::{Store, Stored};
use crate::{Fx, fx};

/// How far a leaf reaches beyond its object, in metres, so that most ticks leave the tree alone.
const MARGIN: Fx = fx!(0.5);

/// The objects of one store, as they were at the last [`update`](Self::update).
#[derive(Clone)]
pub(crate) struct SetTree<I> {
    tree: DynamicTrees<1>,
    /// By slot.
    entries: Vec<Option<(I, Leaf)>>,
    simd: Level,
}

impl<I> Default for SetTree<I> {
    fn default() -> Self {
        Self { tree: DynamicTrees::default(), entries: Vec::new(), simd: Level::default() }
    }
}

impl<I: Id + PartialEq> SetTree<I> {
    pub fn update<T: Stored<Id = I>>(&mut self, store: &mut Store<T>, bounds: impl Fn(&T, Level) -> Aabb) {
        let Self { tree, entries, simd } = self;
        let slots = store.slot_count() as usize;
        entries.iter().skip(slots).flatten().for_each(|&(_, leaf)| tree.remove(leaf));
        entries.resize(slots, None);
        store.take_changed(|slot, object| {
            let wanted = object.map(|(id, object)| (id, bounds(object, *simd)));
            let is_stale = |&mut (was, leaf): &mut (I, Leaf)| {
                wanted.is_none_or(|(id, bounds)| id != was || !suits(tree.bounds(leaf), &bounds))
            };
            if let Some((_, leaf)) = entries[slot].take_if(is_stale) {
                tree.remove(leaf);
            }
            if let (None, Some((id, bounds))) = (entries[slot], wanted) {
                entries[slot] = Some((id, tree.insert(0, id.key().slot, bounds.grown(MARGIN))));
            }
        });
    }

    /// See [`DynamicTrees::search`]. It may visit an object whose own bounds cost more than the limit.
    pub fn search(&self, limit: Fx, cost: impl Fn(&Aabb) -> Option<Fx>, mut visit: impl FnMut(I) -> Fx) {
        let id_at = |slot: u32| self.entries[slot as usize].expect("each leaf has an entry").0;
        self.tree.search(limit, &cost, &mut |slot| visit(id_at(slot)));
    }
}
