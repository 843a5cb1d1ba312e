//! A sorted set in short blocks, so that a change moves few of its values. Unlike a tree, it is copied without
//! allocating.

use alloc::vec::Vec;

const BLOCK: usize = 64;

#[derive(Clone, Copy)]
struct Block<T> {
    count: usize,
    values: [T; BLOCK],
}

impl<T> Block<T> {
    fn values(&self) -> &[T] {
        &self.values[..self.count]
    }
}

pub(super) struct Sorted<T> {
    blocks: Vec<Block<T>>,
    /// The blocks that hold values, by ascending value.
    order: Vec<u32>,
    /// The others.
    empty: Vec<u32>,
}

impl<T: Copy + Ord> Sorted<T> {
    /// The values in order, but for the first ones, which `is_before` picks.
    #[inline]
    pub fn skipping(&self, is_before: impl Fn(&T) -> bool) -> impl Iterator<Item = &T> + Clone {
        let (rank, place) = self.seek(is_before);
        let mut blocks = self.order[rank..].iter().map(|&block| self.blocks[block as usize].values());
        blocks.next().map_or(&[][..], |first| &first[place..]).iter().chain(blocks.flatten())
    }

    pub fn insert(&mut self, value: T) {
        if self.order.is_empty() {
            self.add_block(0, Block { count: 0, values: [value; BLOCK] });
        }
        let (rank, place) = self.seek(|other| *other < value);
        let block = &mut self.blocks[self.order[rank] as usize];
        block.values.copy_within(place..block.count, place + 1);
        block.values[place] = value;
        block.count += 1;
        if block.count == BLOCK {
            block.count = BLOCK / 2;
            let mut upper = *block;
            upper.values.copy_within(BLOCK / 2.., 0);
            self.add_block(rank + 1, upper);
        }
    }

    /// Removes a value that it holds.
    pub fn remove(&mut self, value: T) {
        let (rank, place) = self.seek(|other| *other < value);
        let block = &mut self.blocks[self.order[rank] as usize];
        debug_assert!(block.values()[place] == value);
        block.values.copy_within(place + 1..block.count, place);
        block.count -= 1;
        if block.count == 0 {
            self.empty.push(self.order.remove(rank));
        }
    }

    /// The rank of a block and a place in it: those of the first value that is not picked, or of the very end.
    #[inline]
    fn seek(&self, is_before: impl Fn(&T) -> bool) -> (usize, usize) {
        let Some((_, earlier)) = self.order.split_last() else { return (0, 0) };
        let values = |block: u32| self.blocks[block as usize].values();
        let rank = earlier.partition_point(|&block| values(block).last().is_some_and(&is_before));
        (rank, values(self.order[rank]).partition_point(is_before))
    }

    fn add_block(&mut self, rank: usize, block: Block<T>) {
        let at = self.empty.pop().unwrap_or(self.blocks.len() as u32);
        match self.blocks.get_mut(at as usize) {
            Some(old) => *old = block,
            None => self.blocks.push(block),
        }
        self.order.insert(rank, at);
    }
}

impl<T> Default for Sorted<T> {
    fn default() -> Self {
        Self { blocks: Vec::new(), order: Vec::new(), empty: Vec::new() }
    }
}

impl<T: Copy> Clone for Sorted<T> {
    fn clone(&self) -> Self {
        Self { blocks: self.blocks.clone(), order: self.order.clone(), empty: self.empty.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.blocks.clone_from(&source.blocks);
        self.order.clone_from(&source.order);
        self.empty.clone_from(&source.empty);
    }
}

#[cfg(test)]
mod tests {
    use alloc::collections::BTreeSet;

    use super::*;

    #[test]
    fn it_holds_what_a_tree_does() {
        let (mut sorted, mut tree) = (Sorted::default(), BTreeSet::new());
        // Each stride visits every value, so the set fills and empties in another order each time.
        for value in
            [1, 499, 37, 1, 499, 211].into_iter().flat_map(|stride| (0..500).map(move |at| at * stride % 500))
        {
            if tree.insert(value) {
                sorted.insert(value);
            } else {
                tree.remove(&value);
                sorted.remove(value);
            }
            for from in [0, value, 500] {
                assert!(sorted.skipping(|&other| other < from).eq(tree.range(from..)));
            }
        }
    }
}
