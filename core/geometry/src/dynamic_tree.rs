//! Trees of boxes whose leaves come and go one at a time.
//!
//! This is the dynamic bounding volume tree of Box2D and Bullet, kept balanced by height as an AVL tree is. Its form
//! depends on its history, so a caller must not let the order of a walk decide anything.

use alloc::vec::Vec;

use tautline_base::Fx;

use crate::aabb::Aabb;

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Node {
    bounds: Aabb,
    /// For a free node, the next.
    parent: u32,
    /// A leaf has its key in the first.
    children: [u32; 2],
    /// Zero for a leaf.
    height: u32,
}

/// Names an item for as long as it is in a tree.
#[derive(Clone, Copy)]
pub struct Leaf {
    tree: usize,
    node: u32,
}

/// `N` trees that share their nodes, so that moving an item between them allocates nothing.
#[derive(Clone)]
pub struct DynamicTrees<const N: usize> {
    nodes: Vec<Node>,
    roots: [u32; N],
    first_free: u32,
}

impl<const N: usize> Default for DynamicTrees<N> {
    fn default() -> Self {
        Self { nodes: Vec::new(), roots: [NONE; N], first_free: NONE }
    }
}

/// The sum of a box's sides, which stands in for how likely a query is to meet it.
fn size(bounds: &Aabb) -> Fx {
    (bounds.max - bounds.min).to_array().into_iter().sum()
}

impl<const N: usize> DynamicTrees<N> {
    pub fn insert(&mut self, tree: usize, key: u32, bounds: Aabb) -> Leaf {
        // Room for its parent too, which it needs as soon as it is in a tree with another.
        self.nodes.reserve(if self.first_free == NONE { 2 + N } else { 0 });
        let node = self.allocate(Node { bounds, parent: NONE, children: [key, NONE], height: 0 });
        let mut sibling = self.roots[tree];
        if sibling == NONE {
            self.roots[tree] = node;
            return Leaf { tree, node };
        }
        while self.node(sibling).height > 0 {
            // Growth alone would send everything down the branch that holds the floor.
            let cost = |child| {
                let own = &self.node(child).bounds;
                size(&own.union(&bounds)).times(2) - size(own)
            };
            let [a, b] = self.node(sibling).children;
            sibling = if cost(a) <= cost(b) { a } else { b };
        }
        let parent = self.allocate(Node { bounds, parent: NONE, children: [sibling, node], height: 1 });
        self.take_place(tree, sibling, parent);
        (self.node_mut(sibling).parent, self.node_mut(node).parent) = (parent, parent);
        self.refit_upwards(parent);
        Leaf { tree, node }
    }

    pub fn remove(&mut self, Leaf { tree, node }: Leaf) {
        let parent = self.node(node).parent;
        self.free(node);
        if parent == NONE {
            self.roots[tree] = NONE;
            return;
        }
        let [a, b] = self.node(parent).children;
        let sibling = if a == node { b } else { a };
        self.take_place(tree, parent, sibling);
        self.free(parent);
        self.refit_upwards(self.node(sibling).parent);
    }

    #[inline]
    pub fn bounds(&self, leaf: Leaf) -> &Aabb {
        &self.node(leaf.node).bounds
    }

    /// Visits the key of each item that overlaps a box.
    #[inline]
    pub fn overlapping(&self, tree: usize, bounds: &Aabb, mut visit: impl FnMut(u32)) {
        if self.roots[tree] != NONE {
            self.overlapping_below(self.roots[tree], bounds, &mut visit);
        }
    }

    fn overlapping_below(&self, at: u32, bounds: &Aabb, visit: &mut impl FnMut(u32)) {
        match self.node(at) {
            node if !node.bounds.overlaps(bounds) => {}
            &Node { height: 0, children: [key, _], .. } => visit(key),
            node => node.children.into_iter().for_each(|child| self.overlapping_below(child, bounds, visit)),
        }
    }

    /// Visits the items of all trees whose cost is at most a limit, roughly the cheapest first. Each visit returns the
    /// limit from then on. A box must cost no more than any box inside it.
    pub fn search(
        &self,
        mut limit: Fx,
        cost: &dyn Fn(&Aabb) -> Option<Fx>,
        visit: &mut dyn FnMut(u32) -> Fx,
    ) {
        for &root in self.roots.iter().filter(|&&root| root != NONE) {
            if cost(&self.node(root).bounds).is_some_and(|least| least <= limit) {
                limit = self.search_below(root, limit, cost, visit);
            }
        }
    }

    fn search_below(
        &self,
        at: u32,
        mut limit: Fx,
        cost: &dyn Fn(&Aabb) -> Option<Fx>,
        visit: &mut dyn FnMut(u32) -> Fx,
    ) -> Fx {
        let node = self.node(at);
        if node.height == 0 {
            return limit.min(visit(node.children[0]));
        }
        let [a, b] = node.children.map(|child| Some((cost(&self.node(child).bounds)?, child)));
        for (least, child) in [a.min(b), a.max(b)].into_iter().flatten() {
            if least <= limit {
                limit = self.search_below(child, limit, cost, visit);
            }
        }
        limit
    }

    fn refit_upwards(&mut self, mut at: u32) {
        while at != NONE {
            self.balance(at);
            self.refit(at);
            at = self.node(at).parent;
        }
    }

    /// If one child is too tall, swaps its taller child with the short one.
    fn balance(&mut self, at: u32) {
        let by_height =
            |[a, b]: [u32; 2]| if self.node(a).height <= self.node(b).height { [a, b] } else { [b, a] };
        let [short, tall] = by_height(self.node(at).children);
        if self.node(tall).height > self.node(short).height + 1 {
            let [kept, raised] = by_height(self.node(tall).children);
            (self.node_mut(at).children, self.node_mut(raised).parent) = ([raised, tall], at);
            (self.node_mut(tall).children, self.node_mut(short).parent) = ([kept, short], tall);
            self.refit(tall);
        }
    }

    fn refit(&mut self, at: u32) {
        let [a, b] = self.node(at).children;
        let (a, b) = (self.node(a), self.node(b));
        debug_assert!(a.height.abs_diff(b.height) <= 1);
        let fit = (a.bounds.union(&b.bounds), a.height.max(b.height) + 1);
        let node = self.node_mut(at);
        (node.bounds, node.height) = fit;
    }

    /// Hangs `new` where `old` hangs.
    fn take_place(&mut self, tree: usize, old: u32, new: u32) {
        let parent = self.node(old).parent;
        self.node_mut(new).parent = parent;
        if parent == NONE {
            self.roots[tree] = new;
        } else {
            let children = &mut self.node_mut(parent).children;
            children[usize::from(children[1] == old)] = new;
        }
    }

    fn allocate(&mut self, node: Node) -> u32 {
        let at = self.first_free;
        if at == NONE {
            self.nodes.push(node);
            return self.nodes.len() as u32 - 1;
        }
        self.first_free = core::mem::replace(self.node_mut(at), node).parent;
        at
    }

    fn free(&mut self, at: u32) {
        self.node_mut(at).parent = core::mem::replace(&mut self.first_free, at);
    }

    #[inline]
    fn node(&self, at: u32) -> &Node {
        &self.nodes[at as usize]
    }

    #[inline]
    fn node_mut(&mut self, at: u32) -> &mut Node {
        &mut self.nodes[at as usize]
    }
}

#[cfg(test)]
mod tests {
    use core::cell::Cell;

    use proptest::prelude::*;
    use proptest::test_runner::TestRunner;
    use tautline_base::Vec3;

    use super::*;

    fn cube(center: [i32; 3], half: i32) -> Aabb {
        Aabb::about(center.map(Fx::from_int).into(), Vec3::splat(Fx::from_int(half)))
    }

    #[test]
    fn after_any_changes_a_walk_finds_what_a_scan_does() {
        let change = (0..40_usize, 0..3_usize, prop::array::uniform3(-20..20), 0..8);
        let outcome = TestRunner::deterministic().run(&prop::collection::vec(change, 0..120), |changes| {
            let (mut trees, mut items) = (DynamicTrees::<2>::default(), [None::<(Leaf, Aabb)>; 40]);
            for (key, tree, center, half) in changes {
                let bounds = cube(center, half);
                items[key].take().into_iter().for_each(|(leaf, _)| trees.remove(leaf));
                items[key] = (tree < 2).then(|| (trees.insert(tree, key as u32, bounds), bounds));

                let (probe, mut found) = (bounds.grown(Fx::from_int(5)), Vec::new());
                trees.overlapping(0, &probe, |key| found.push(key as usize));
                found.sort_unstable();
                let is_found =
                    |&key: &usize| items[key].is_some_and(|it| it.0.tree == 0 && it.1.overlaps(&probe));
                prop_assert_eq!(found, Vec::from_iter((0..40).filter(is_found)));

                let (gap, mut least) = (|bounds: &Aabb| bounds.distance(&cube([30, 5, 0], 0)), Fx::MAX);
                trees.search(Fx::MAX, &|bounds| Some(gap(bounds)), &mut |key| {
                    least = least.min(gap(&items[key as usize].unwrap().1));
                    least
                });
                prop_assert_eq!(
                    least,
                    items.iter().flatten().map(|item| gap(&item.1)).min().unwrap_or(Fx::MAX)
                );
            }
            prop_assert!(trees.nodes.len() < 2 * 40);
            Ok(())
        });
        outcome.unwrap();
    }

    #[test]
    fn a_level_that_is_added_row_by_row_is_searched_in_few_steps() {
        let (mut trees, tested) = (DynamicTrees::<1>::default(), Cell::new(0));
        trees.insert(0, 0, Aabb { min: cube([0, -9, 0], 0).min, max: cube([600, -5, 600], 0).max });
        let place = |key: i32| [3 * (key % 200), 0, 3 * (key / 200)];
        (1..40_000).for_each(|key| _ = trees.insert(0, key as u32, cube(place(key), 1)));
        for key in (1..40_000).step_by(400).map(|key| key + key / 400) {
            let cost = |bounds: &Aabb| {
                tested.set(tested.get() + 1);
                bounds.overlaps(&cube(place(key), 0)).then_some(Fx::ZERO)
            };
            let mut found = Vec::new();
            trees.search(Fx::ZERO, &cost, &mut |key| {
                found.push(key as i32);
                Fx::ZERO
            });
            assert_eq!(found, [key]);
        }
        assert!(tested.get() / 100 < 200, "{} boxes for each query", tested.get() / 100);
    }
}
