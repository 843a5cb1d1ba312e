//! The constraint graph: the bodies, contacts and joints of each island that has a contact or a joint.

use alloc::vec::Vec;
use core::ops::Range;

use super::bodies::Bodies;
use super::contact::{ContactIndex, Contacts, Tracks};
use super::joint::Joints;
use super::make_room;
use crate::island::Islands;
use crate::solve::node::{NodeIndex, WORLD};
use crate::tolerances::CROWD;

const NONE: u32 = u32::MAX;

/// An island's place in its group's graph.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct IslandIndex(pub u32);

/// Items by island. One island's can be added to, which moves them to the end.
struct Lists<T> {
    items: Vec<T>,
    ranges: Vec<Range<usize>>,
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self { items: Vec::new(), ranges: Vec::new() }
    }
}

impl<T: Copy + Default> Lists<T> {
    /// A counting sort, which keeps the items' order.
    fn gather(&mut self, islands: usize, items: impl Iterator<Item = (u32, T)> + Clone) {
        self.ranges.clear();
        self.ranges.resize(islands, 0..0);
        items.clone().for_each(|(island, _)| self.ranges[island as usize].end += 1);
        let total = self
            .ranges
            .iter_mut()
            .fold(0, |start, range| start + core::mem::replace(range, start..start).end);
        self.items.clear();
        self.items.resize(total, T::default());
        for (island, item) in items {
            let range = &mut self.ranges[island as usize];
            self.items[range.end] = item;
            range.end += 1;
        }
    }

    fn of(&self, island: IslandIndex) -> &[T] {
        &self.items[self.ranges[island.0 as usize].clone()]
    }

    fn push(&mut self, island: IslandIndex, item: T) {
        let (range, end) = (&mut self.ranges[island.0 as usize], self.items.len());
        if range.end != end {
            self.items.extend_from_within(range.clone());
            *range = end..self.items.len();
        }
        self.items.push(item);
        range.end += 1;
    }
}

#[derive(Default)]
pub(super) struct Graph {
    /// For each body's node, its island, if it is dynamic and that is in the graph.
    of_node: Vec<u32>,
    /// The same for each root of the tick's islands.
    of_root: Vec<u32>,
    count: u32,
    bodies: Lists<NodeIndex>,
    contacts: Lists<ContactIndex>,
    joints: Lists<usize>,
}

impl Graph {
    pub fn build(&mut self, islands: &Islands, bodies: &Bodies, contacts: &Contacts, joints: &Joints) {
        self.count = 0;
        self.of_node.clear();
        if contacts.is_empty() && joints.bearings.is_empty() {
            return;
        }
        let root_of = |node: NodeIndex| {
            let mover = bodies.mover_of(node)?;
            bodies.nodes[node].is_movable().then(|| islands.root_index(mover.id.into()))
        };
        self.of_root.clear();
        self.of_root.resize(islands.len(), NONE);
        self.of_node
            .extend(WORLD.onwards().take(bodies.movers.len() + 1).map(|node| root_of(node).unwrap_or(NONE)));
        let pairs = contacts.iter().map(|(_, contact)| contact.nodes);
        for nodes in pairs.chain(joints.bearings.iter().map(|joint| joint.nodes())) {
            if let Some(root) =
                Self::first(&self.of_node, nodes).filter(|&root| self.of_root[root as usize] == NONE)
            {
                (self.of_root[root as usize], self.count) = (self.count, self.count + 1);
            }
        }
        self.of_node
            .iter_mut()
            .filter(|root| **root != NONE)
            .for_each(|root| *root = self.of_root[*root as usize]);
        let (count, of_node) = (self.count as usize, &self.of_node);
        self.bodies.gather(
            count,
            of_node.iter().copied().zip(WORLD.onwards()).filter(|&(island, _)| island != NONE),
        );
        let of_contacts =
            contacts.iter().filter_map(|(at, contact)| Some((Self::first(of_node, contact.nodes)?, at)));
        self.contacts.gather(count, of_contacts);
        let of_joints = joints.bearings.iter().enumerate();
        self.joints.gather(
            count,
            of_joints.filter_map(|(at, joint)| Some((Self::first(of_node, joint.nodes())?, at))),
        );
        make_room(&mut self.contacts.items, 4 * contacts.len());
    }

    fn first(of_node: &[u32], nodes: [NodeIndex; 2]) -> Option<u32> {
        nodes.into_iter().filter_map(|node| of_node.get(node.at()).copied()).find(|&island| island != NONE)
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    pub fn islands(&self) -> impl ExactSizeIterator<Item = IslandIndex> + use<> {
        (0..self.count).map(IslandIndex)
    }

    #[inline]
    pub fn island_of(&self, node: NodeIndex) -> Option<IslandIndex> {
        self.of_node.get(node.at()).filter(|&&island| island != NONE).map(|&island| IslandIndex(island))
    }

    /// The nodes of its dynamic bodies.
    #[inline]
    pub fn bodies(&self, island: IslandIndex) -> &[NodeIndex] {
        self.bodies.of(island)
    }

    /// Whether it has too many bodies to follow each one closely.
    #[inline]
    pub fn is_crowd(&self, island: IslandIndex) -> bool {
        self.bodies(island).len() > CROWD
    }

    /// Whether it is a crowd in which some body is fast. Its loads will pass before iterations could settle them.
    pub fn is_crash(&self, island: IslandIndex, tracks: &Tracks) -> bool {
        self.is_crowd(island) && self.bodies(island).iter().any(|&node| tracks.is_fast(node))
    }

    /// They include those that have ended during the tick.
    #[inline]
    pub fn contacts(&self, island: IslandIndex) -> &[ContactIndex] {
        self.contacts.of(island)
    }

    #[inline]
    pub fn joints(&self, island: IslandIndex) -> &[usize] {
        self.joints.of(island)
    }

    pub fn add_contact(&mut self, island: IslandIndex, contact: ContactIndex) {
        self.contacts.push(island, contact);
    }
}
