//! Disjoint sets of indices. A set's root is its lowest.

use alloc::vec::Vec;

#[derive(Default)]
pub struct Forest {
    parents: Vec<u32>,
}

impl Forest {
    /// Starts again from each index's parent, which is no higher than the index.
    pub fn reset(&mut self, parents: impl Iterator<Item = u32>) {
        self.parents.clear();
        self.parents.extend(parents);
    }

    /// Makes an index a set of its own. All of its old set must follow.
    pub fn detach(&mut self, index: usize) {
        self.parents[index] = index as u32;
    }

    pub fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        self.parents[a.max(b)] = a.min(b) as u32;
    }

    pub fn root(&mut self, mut index: usize) -> usize {
        while self.parents[index] as usize != index {
            self.parents[index] = self.parents[self.parents[index] as usize];
            index = self.parents[index] as usize;
        }
        index
    }
}
