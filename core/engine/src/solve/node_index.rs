//! A node's place in its group's list, and in every list that goes by nodes.

use alloc::vec::Vec;
use core::ops::{Index, IndexMut};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct NodeIndex(u32);

/// The node that stands for the world and for every body that does not move. It comes first.
pub(super) const WORLD: NodeIndex = NodeIndex(0);

impl NodeIndex {
    /// No node. It is beyond every list.
    pub const NONE: Self = Self(u32::MAX);

    #[inline(always)]
    pub const fn new(at: usize) -> Self {
        Self(at as u32)
    }

    #[inline(always)]
    pub const fn at(self) -> usize {
        self.0 as usize
    }

    /// This one and all that follow it.
    #[inline(always)]
    pub fn onwards(self) -> impl Iterator<Item = Self> + Clone {
        (self.0..).map(Self)
    }

    /// The one that lies so many further on.
    #[inline(always)]
    pub const fn plus(self, count: usize) -> Self {
        Self::new(self.at() + count)
    }

    /// Its place among those from `first` on, of which it must be one.
    #[inline(always)]
    pub const fn among(self, first: Self) -> usize {
        self.at() - first.at()
    }

    /// The same, or `None` if it comes before them.
    #[inline(always)]
    pub const fn since(self, first: Self) -> Option<usize> {
        self.at().checked_sub(first.at())
    }
}

/// The node of the first body that moves.
pub(super) const FIRST_MOVER: NodeIndex = WORLD.plus(1);

macro_rules! indexed {
    ($($list:ty),+) => {$(
        impl<T> Index<NodeIndex> for $list {
            type Output = T;

            #[inline(always)]
            fn index(&self, node: NodeIndex) -> &T {
                &self[node.at()]
            }
        }

        impl<T> IndexMut<NodeIndex> for $list {
            #[inline(always)]
            fn index_mut(&mut self, node: NodeIndex) -> &mut T {
                &mut self[node.at()]
            }
        }
    )+};
}

indexed!([T], Vec<T>);
