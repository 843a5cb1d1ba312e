//! A tree of boxes.

use alloc::vec::Vec;

use tautline_base::Fx;
use tautline_base::sort::sort_by_unique_key;

use crate::Aabb;
use crate::exact::first_greatest;

const LEAF_ITEMS: usize = 4;
/// Every split is into halves, so 2³² items are at most 31 levels deep, and a walk keeps at most
/// one node waiting for each level.
const STACK: usize = 32;

#[derive(Clone, Copy, Debug)]
struct Node {
    bounds: Aabb,
    /// A leaf's first item, or the first of an inner node's two adjacent children.
    first: u32,
    /// A leaf's count of items, or 0 for an inner node.
    count: u32,
}

/// A bounding volume hierarchy over boxes with keys. Its form, and so the order of every walk,
/// depends only on the set of items that it was last built from.
#[derive(Clone, Debug, Default)]
pub struct Bvh {
    nodes: Vec<Node>,
    items: Vec<(u32, Aabb)>,
}

impl Bvh {
    /// Replaces the items, whose keys must differ, and keeps the buffers.
    pub fn rebuild(&mut self, items: impl IntoIterator<Item = (u32, Aabb)>) {
        self.items.clear();
        self.items.extend(items);
        self.nodes.clear();
        if self.items.is_empty() {
            return;
        }
        self.nodes.push(Node { bounds: Aabb::EMPTY, first: 0, count: self.items.len() as u32 });
        let mut next = 0;
        while next < self.nodes.len() {
            self.split(next);
            next += 1;
        }
        // Children follow their parents, so going backwards meets them first.
        for index in (0..self.nodes.len()).rev() {
            let node = self.nodes[index];
            self.nodes[index].bounds = match node.count {
                0 => {
                    self.nodes[node.first as usize].bounds.union(&self.nodes[node.first as usize + 1].bounds)
                }
                _ => self.items_of(&node).iter().fold(Aabb::EMPTY, |all, (_, bounds)| all.union(bounds)),
            };
        }
    }

    /// Halves a leaf that is too full, across the axis on which its items spread most.
    fn split(&mut self, index: usize) {
        let Node { first, count, .. } = self.nodes[index];
        let items = &mut self.items[first as usize..][..count as usize];
        if items.len() <= LEAF_ITEMS {
            sort_by_unique_key(items, |&(key, _)| key);
            return;
        }
        let spread = Aabb::of_points(items.iter().map(|(_, bounds)| bounds.min + bounds.max));
        let half = count / 2;
        let middle = half as usize;
        #[expect(
            clippy::disallowed_methods,
            reason = "keys are unique, so each half's set is fixed, and leaves are sorted"
        )]
        match first_greatest((spread.max - spread.min).to_array()) {
            0 => items.select_nth_unstable_by_key(middle, |(key, item)| (item.min.x + item.max.x, *key)),
            1 => items.select_nth_unstable_by_key(middle, |(key, item)| (item.min.y + item.max.y, *key)),
            _ => items.select_nth_unstable_by_key(middle, |(key, item)| (item.min.z + item.max.z, *key)),
        };
        self.nodes[index] = Node { bounds: Aabb::EMPTY, first: self.nodes.len() as u32, count: 0 };
        self.nodes.push(Node { bounds: Aabb::EMPTY, first, count: half });
        self.nodes.push(Node { bounds: Aabb::EMPTY, first: first + half, count: count - half });
    }

    fn items_of(&self, leaf: &Node) -> &[(u32, Aabb)] {
        &self.items[leaf.first as usize..][..leaf.count as usize]
    }

    /// The union of all the items.
    pub fn bounds(&self) -> Aabb {
        self.nodes.first().map_or(Aabb::EMPTY, |root| root.bounds)
    }

    /// Visits the key of each item that overlaps a box.
    #[inline]
    pub fn overlapping(&self, bounds: &Aabb, mut visit: impl FnMut(u32)) {
        let Some(mut node) = self.nodes.first().filter(|root| root.bounds.overlaps(bounds)) else { return };
        let (mut stack, mut waiting) = ([0_u32; STACK], 0);
        loop {
            if node.count == 0 {
                let children = &self.nodes[node.first as usize..][..2];
                let (left, right) =
                    (children[0].bounds.overlaps(bounds), children[1].bounds.overlaps(bounds));
                if left && right {
                    stack[waiting] = node.first + 1;
                    waiting += 1;
                }
                if left || right {
                    node = &children[usize::from(!left)];
                    continue;
                }
            } else {
                for (key, item) in self.items_of(node) {
                    if item.overlaps(bounds) {
                        visit(*key);
                    }
                }
            }
            let Some(fewer) = waiting.checked_sub(1) else { return };
            (node, waiting) = (&self.nodes[stack[fewer] as usize], fewer);
        }
    }

    /// Visits the items whose cost is at most a limit, roughly the cheapest first. Each visit
    /// returns the limit from then on. A box must cost no more than any box inside it.
    pub fn search(
        &self,
        mut limit: Fx,
        cost: impl Fn(&Aabb) -> Option<Fx>,
        mut visit: impl FnMut(u32) -> Fx,
    ) {
        let priced = |index: u32| Some((cost(&self.nodes.get(index as usize)?.bounds)?, index));
        let Some(root) = priced(0) else { return };
        let (mut stack, mut waiting) = ([root; STACK], 1);
        while waiting > 0 {
            waiting -= 1;
            let (least, index) = stack[waiting];
            let node = &self.nodes[index as usize];
            if least > limit {
                continue;
            }
            if node.count == 0 {
                let (left, right) = (priced(node.first), priced(node.first + 1));
                for child in [left.max(right), left.min(right)].into_iter().flatten() {
                    stack[waiting] = child;
                    waiting += 1;
                }
                continue;
            }
            for (key, item) in self.items_of(node) {
                if cost(item).is_some_and(|least| least <= limit) {
                    limit = limit.min(visit(*key));
                }
            }
        }
    }
}
