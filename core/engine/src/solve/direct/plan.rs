//! Which rows form one system, the order in which they are eliminated, and where that fills in.
//!
//! A plan is a pure function of the links, and is made again only when they change.

use crate::solve::node::NodeIndex;
use alloc::collections::BinaryHeap;
use alloc::vec::Vec;
use core::cmp::Reverse;
use core::ops::Range;
use tautline_base::union_find::Forest;

/// No port or block.
pub(super) const NONE: u32 = u32::MAX;

/// All rows on one node are coupled, so a node with more links than this is split into parts that
/// are welded together. The answer is the same, and the cost grows with the links, not their cube.
const MOST_LINKS: u32 = 16;

/// Rows that act on the same two nodes.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(in crate::solve) struct Link {
    /// [`NodeIndex::NONE`] for one that no constraint can move.
    pub nodes: [NodeIndex; 2],
    pub rows: u32,
    /// Whether it is one of a long run of rows that act one way, which makes its rig one that touches.
    pub is_touching: bool,
}

impl Link {
    #[inline(always)]
    fn movable_nodes(&self) -> impl Iterator<Item = NodeIndex> + use<> {
        self.nodes.into_iter().filter(|&node| node != NodeIndex::NONE)
    }

    #[inline(always)]
    fn node(&self) -> Option<NodeIndex> {
        self.movable_nodes().next()
    }
}

/// A link in its place in the order. Welds come after the given links in number.
#[derive(Clone, Copy, Default)]
pub(super) struct Block {
    /// The node, or the part of a split node, on each side.
    pub ports: [u32; 2],
    pub rows: u32,
    pub first_row: u32,
    rig: u32,
    position: u32,
}

/// Links that are joined through movable nodes, as ranges of the plan's lists.
#[derive(Clone, Default)]
pub(in crate::solve) struct Rig {
    pub index: usize,
    /// Whether it is solved in the [primal](super::primal) form. Such rigs come last, and have no columns.
    pub is_touching: bool,
    pub links: Range<usize>,
    pub nodes: Range<usize>,
    pub rows: Range<usize>,
}

#[derive(Clone, Copy, Default)]
struct Hub {
    links: u32,
    served: u32,
    /// The node has 4^`split` parts, so that the root of a part's inverse mass is a shift.
    split: u32,
    first_port: u32,
    /// Its place among the rigs, if it has links.
    rig: Option<u32>,
    /// The first link of its rig, if that touches.
    touching: Option<u32>,
}

#[derive(Default)]
pub(in crate::solve) struct Plan {
    links: Vec<Link>,
    pub(super) blocks: Vec<Block>,
    pub rigs: Vec<Rig>,
    /// The given links, rig by rig.
    pub rig_links: Vec<u32>,
    /// The movable nodes, rig by rig.
    pub rig_nodes: Vec<NodeIndex>,
    /// For each row, where its entries left of the diagonal start in `columns`.
    pub(super) starts: Vec<u32>,
    pub(super) columns: Vec<u32>,
    hubs: Vec<Hub>,
    neighbours: Vec<Vec<u32>>,
    order: Vec<u32>,
    forest: Forest,
    groups: Groups,
    queue: BinaryHeap<Reverse<(u32, u32)>>,
    merged: Vec<u32>,
}

impl Plan {
    /// Makes the plan fit the links, and tells whether it had to change.
    pub(super) fn update(&mut self, links: &[Link]) -> bool {
        if self.fits(links) {
            return false;
        }
        self.links.clear();
        self.links.extend_from_slice(links);
        self.count_links();
        self.find_touching();
        self.assign_ports();
        self.find_neighbours();
        self.order_blocks();
        let dual = self.order.len();
        self.order_touching();
        self.list_rigs(dual);
        self.list_columns(dual);
        true
    }

    pub fn fits(&self, links: &[Link]) -> bool {
        self.links == links
    }

    pub(super) fn row_count(&self) -> usize {
        self.rigs.last().map_or(0, |last| last.rows.end)
    }

    pub(super) fn links_of(&self, rig: &Rig) -> impl Iterator<Item = &Link> + Clone {
        self.rig_links[rig.links.clone()].iter().map(|&link| &self.links[link as usize])
    }

    pub(super) fn link_count(&self) -> usize {
        self.links.len()
    }

    /// The power of two by which a node's parts are quicker to move than the whole.
    #[inline]
    pub(super) fn split(&self, node: NodeIndex) -> u32 {
        self.hubs[node].split
    }

    #[inline]
    pub fn rig_of(&self, node: NodeIndex) -> Option<usize> {
        Some(self.hubs.get(node.at())?.rig? as usize)
    }

    fn count_links(&mut self) {
        let nodes = || self.links.iter().flat_map(Link::movable_nodes);
        self.hubs.clear();
        self.hubs.resize(nodes().max().map_or(0, |last| last.at() + 1), Hub::default());
        nodes().for_each(|node| self.hubs[node].links += 1);
    }

    /// Labels the nodes of each rig that touches.
    fn find_touching(&mut self) {
        if !self.links.iter().any(|link| link.is_touching) {
            return;
        }
        self.forest.reset(0..self.hubs.len() as u32);
        for link in &self.links {
            link.movable_nodes().reduce(|last, node| {
                self.forest.join(last.at(), node.at());
                node
            });
        }
        for (link, index) in self.links.iter().zip(0..).filter(|(link, _)| link.is_touching) {
            if let Some(node) = link.node() {
                self.hubs[self.forest.root(node.at())].touching.get_or_insert(index);
            }
        }
        (0..self.hubs.len())
            .for_each(|node| self.hubs[node].touching = self.hubs[self.forest.root(node)].touching);
    }

    /// The label of a link's rig, if that touches.
    fn touching_rig(&self, index: usize) -> Option<u32> {
        let link = self.links.get(index)?;
        link.node().map_or(link.is_touching.then_some(index as u32), |node| self.hubs[node].touching)
    }

    fn assign_ports(&mut self) {
        let mut ports = 0;
        for hub in &mut self.hubs {
            while hub.touching.is_none() && hub.links > MOST_LINKS << (2 * hub.split) {
                hub.split += 1;
            }
            hub.first_port = ports;
            ports += 1 << (2 * hub.split);
        }
        self.blocks.clear();
        for link in &self.links {
            let ports = link.nodes.map(|node| {
                self.hubs.get_mut(node.at()).map_or(NONE, |hub| {
                    if hub.touching.is_some() {
                        return NONE;
                    }
                    let part = (u64::from(hub.served) << (2 * hub.split)) / u64::from(hub.links);
                    hub.served += 1;
                    hub.first_port + part as u32
                })
            });
            self.blocks.push(Block { ports, rows: link.rows, ..Block::default() });
        }
        for hub in &self.hubs {
            let parts = hub.first_port + 1..hub.first_port + (1 << (2 * hub.split));
            self.blocks.extend(parts.map(|port| Block {
                ports: [port - 1, port],
                rows: 6,
                ..Block::default()
            }));
        }
    }

    fn find_neighbours(&mut self) {
        // With room to spare, a later plan with other links in these places allocates nothing.
        let roomy = || Vec::with_capacity(MOST_LINKS as usize);
        self.neighbours.resize_with(self.neighbours.len().max(self.blocks.len()), roomy);
        self.neighbours[..self.blocks.len()].iter_mut().for_each(Vec::clear);
        let ports = self.hubs.last().map_or(0, |hub| hub.first_port + (1 << (2 * hub.split)));
        let sides =
            self.blocks.iter().zip(0..).flat_map(|(block, index)| block.ports.map(|port| (port, index)));
        for (_, sharing) in self.groups.gather(ports as usize, sides.filter(|&(port, _)| port != NONE)) {
            for &block in sharing {
                self.neighbours[block as usize].extend(sharing.iter().filter(|&&other| other != block));
            }
        }
        for list in &mut self.neighbours[..self.blocks.len()] {
            list.sort_unstable();
            list.dedup();
        }
    }

    /// Orders the rigs by their lowest blocks, which label them.
    fn order_blocks(&mut self) {
        self.order.clear();
        self.blocks.iter_mut().for_each(|block| (block.rig, block.position) = (NONE, NONE));
        for first in 0..self.blocks.len() as u32 {
            if let Some(label) = self.touching_rig(first as usize) {
                self.blocks[first as usize].rig = label;
                continue;
            }
            self.merged.clear();
            self.merged.push(first);
            while let Some(block) = self.merged.pop() {
                if self.blocks[block as usize].rig == NONE {
                    self.blocks[block as usize].rig = first;
                    self.merged.extend(&self.neighbours[block as usize]);
                    self.queue.push(Reverse((self.neighbours[block as usize].len() as u32, block)));
                }
            }
            self.eliminate();
        }
    }

    /// Orders the queued blocks by least degree. Each keeps the neighbours that it had when its turn came.
    fn eliminate(&mut self) {
        while let Some(Reverse((degree, block))) = self.queue.pop() {
            let index = block as usize;
            if self.blocks[index].position != NONE || self.neighbours[index].len() != degree as usize {
                continue;
            }
            self.blocks[index].position = self.order.len() as u32;
            self.order.push(block);
            for at in 0..degree as usize {
                let other = self.neighbours[index][at];
                self.merged.clear();
                let both = self.neighbours[other as usize].iter().chain(&self.neighbours[index]);
                self.merged.extend(both.filter(|&&third| third != block && third != other));
                self.merged.sort_unstable();
                self.merged.dedup();
                if self.merged.len() != self.neighbours[other as usize].len() {
                    self.queue.push(Reverse((self.merged.len() as u32, other)));
                }
                self.neighbours[other as usize].clone_from(&self.merged);
            }
        }
    }

    /// Adds the links of the rigs that touch, which keep their order.
    fn order_touching(&mut self) {
        if self.order.len() < self.blocks.len() {
            let left = self.blocks.iter().zip(0..).filter(|(block, _)| block.position == NONE);
            let rigs = self.groups.gather(self.links.len(), left.map(|(block, index)| (block.rig, index)));
            rigs.for_each(|(_, links)| self.order.extend(links));
        }
    }

    /// So many blocks are of the dual form.
    fn list_rigs(&mut self, dual: usize) {
        self.rigs.clear();
        self.rig_links.clear();
        self.rig_nodes.clear();
        let (mut row, mut label) = (0, NONE);
        for (position, &index) in self.order.iter().enumerate() {
            let block = &mut self.blocks[index as usize];
            if core::mem::replace(&mut label, block.rig) != block.rig {
                let [links, nodes, rows] = [self.rig_links.len(), self.rig_nodes.len(), row].map(|at| at..at);
                self.rigs.push(Rig {
                    index: self.rigs.len(),
                    is_touching: position >= dual,
                    links,
                    nodes,
                    rows,
                });
            }
            block.first_row = row as u32;
            row += block.rows as usize;
            if let Some(link) = self.links.get(index as usize) {
                self.rig_links.push(index);
                for node in link.movable_nodes() {
                    if self.hubs[node].rig.replace(self.rigs.len() as u32 - 1).is_none() {
                        self.rig_nodes.push(node);
                    }
                }
            }
            if let Some(rig) = self.rigs.last_mut() {
                (rig.links.end, rig.nodes.end, rig.rows.end) =
                    (self.rig_links.len(), self.rig_nodes.len(), row);
            }
        }
    }

    fn list_columns(&mut self, dual: usize) {
        let coupled = self.order[..dual].iter().zip(0..).flat_map(|(block, position)| {
            let later = self.neighbours[*block as usize].iter().chain([block]);
            let blocks = &self.blocks;
            later.map(move |&other| (blocks[other as usize].position, position))
        });
        self.columns.clear();
        self.starts.clear();
        let rows_at = |position: u32| {
            let block = &self.blocks[self.order[position as usize] as usize];
            block.first_row..block.first_row + block.rows
        };
        for (position, earlier) in self.groups.gather(dual, coupled) {
            for row in rows_at(position) {
                self.starts.push(self.columns.len() as u32);
                let columns = earlier.iter().flat_map(|&earlier| rows_at(earlier));
                self.columns.extend(columns.filter(|&column| column < row));
            }
        }
        self.starts.push(self.columns.len() as u32);
    }
}

/// A counting sort, so that a plan's cost grows with its links and no faster.
#[derive(Default)]
struct Groups {
    ends: Vec<u32>,
    values: Vec<u32>,
}

impl Groups {
    /// Gives each key below `keys` with its values, in the order in which they came.
    fn gather(
        &mut self,
        keys: usize,
        pairs: impl Iterator<Item = (u32, u32)> + Clone,
    ) -> impl Iterator<Item = (u32, &[u32])> {
        self.ends.clear();
        self.ends.resize(keys, 0);
        pairs.clone().for_each(|(key, _)| self.ends[key as usize] += 1);
        let total = self.ends.iter_mut().fold(0, |start, count| start + core::mem::replace(count, start));
        self.values.resize(total as usize, 0);
        pairs.for_each(|(key, value)| {
            self.values[self.ends[key as usize] as usize] = value;
            self.ends[key as usize] += 1;
        });
        let starts = core::iter::once(&0).chain(&self.ends);
        (0..).zip(starts.zip(&self.ends).map(|(&start, &end)| &self.values[start as usize..end as usize]))
    }
}
