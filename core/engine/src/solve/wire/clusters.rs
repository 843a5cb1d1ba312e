//! Which wires and nodes can affect each other within a substep.

use alloc::vec::Vec;

use crate::island::union_find::Forest;
use crate::solve::node::NodeIndex;

/// A wire, or a movable node that is a body's or a knot's. A wire stands for its other nodes.
#[derive(Clone, Copy)]
pub(super) enum Item {
    Wire(u32),
    Node(NodeIndex),
}

#[derive(Default)]
pub(super) struct Clusters {
    /// The wires, and then the nodes.
    forest: Forest,
    /// For the entry at each cluster's root.
    is_marked: Vec<bool>,
    wires: u32,
}

impl Clusters {
    pub fn reset(&mut self, wires: usize, nodes: usize) {
        self.wires = wires as u32;
        self.forest.reset(0..(wires + nodes) as u32);
        self.is_marked.resize(wires + nodes, false);
    }

    pub fn join(&mut self, a: Item, b: Item) {
        self.forest.join(self.entry(a), self.entry(b));
    }

    /// Marks the clusters of these items and no others. The marks hold until the next join.
    pub fn mark(&mut self, items: impl Iterator<Item = Item>) {
        self.is_marked.fill(false);
        for item in items {
            let root = self.root(item);
            self.is_marked[root] = true;
        }
    }

    pub fn is_marked(&mut self, item: Item) -> bool {
        let root = self.root(item);
        self.is_marked[root]
    }

    fn root(&mut self, item: Item) -> usize {
        self.forest.root(self.entry(item))
    }

    fn entry(&self, item: Item) -> usize {
        match item {
            Item::Wire(wire) => wire as usize,
            Item::Node(node) => self.wires as usize + node.at(),
        }
    }
}
