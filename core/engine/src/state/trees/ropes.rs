//! The tree of ropes, which serves queries and shots.

use alloc::vec::Vec;

use tautline_base::id::Id;
use tautline_base::simd::Level;
use tautline_geometry::{Aabb, DynamicTrees, Leaf};

use super::suits;
use crate::store::Store;
use crate::{Fx, Rope, RopeId, fx};

/// How far a leaf reaches beyond its rope, in metres, so that most ticks leave the tree alone.
const MARGIN: Fx = fx!(0.5);

/// The ropes, as they were at the last [`update`](Self::update).
#[derive(Clone, Default)]
pub(crate) struct RopeTree {
    tree: DynamicTrees<1>,
    /// By slot.
    entries: Vec<Option<(RopeId, Leaf)>>,
    simd: Level,
}

impl RopeTree {
    pub fn update(&mut self, ropes: &mut Store<Rope>) {
        let Self { tree, entries, simd } = self;
        let slots = ropes.slot_count() as usize;
        entries.iter().skip(slots).flatten().for_each(|&(_, leaf)| tree.remove(leaf));
        entries.resize(slots, None);
        ropes.take_changed(|slot, rope| {
            let wanted = rope.map(|(id, rope)| (id, rope.bounds(*simd)));
            let is_stale = |&mut (was, leaf): &mut (RopeId, Leaf)| {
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

    /// See [`DynamicTrees::search`]. It may visit a rope whose own bounds cost more than the limit.
    pub fn search(&self, limit: Fx, cost: impl Fn(&Aabb) -> Option<Fx>, mut visit: impl FnMut(RopeId) -> Fx) {
        let id_at = |slot: u32| self.entries[slot as usize].expect("each leaf has an entry").0;
        self.tree.search(limit, &cost, &mut |slot| visit(id_at(slot)));
    }
}
