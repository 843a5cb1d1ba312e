//! The order in which a rig's vertices are eliminated, by minimum degree, and where that fills in.
//!
//! A rope goes from its ends with no fill, and a body that it touches in many places comes last, as a border. Ties go
//! by the order of the rig's own links, so no other rig decides anything.
//!
//! Contacts within a crumpled rope or a heap of actors can couple everything to everything. A rig in which they would make
//! the factorisation too dear is **jammed**, and they are left out of its pattern.

use alloc::collections::BinaryHeap;
use alloc::vec::Vec;
use core::cmp::Reverse;

use super::cholesky::Pattern;
use crate::solve::make_room;
use crate::tolerances::{FILL_GROWTH, FILL_PER_VERTEX};

/// A vertex with more neighbours than this is a border. It lists only other borders, or its list would cost their square.
const MOST_NEIGHBOURS: usize = 12;

/// All that an order follows from.
#[derive(Default, PartialEq)]
pub(super) struct Shape {
    /// For each vertex, whether it has a second unknown, for its spin.
    pub turns: Vec<bool>,
    pub pairs: Vec<[u32; 2]>,
    /// More pairs, which a jam leaves out.
    pub contacts: Vec<[u32; 2]>,
}

#[derive(Clone, Copy, Default)]
struct Vertex {
    is_border: bool,
    is_eliminated: bool,
    /// The last list of neighbours that it was seen in.
    seen: u64,
}

#[derive(Default)]
pub(super) struct Ordering {
    /// The shape that it was last found for.
    shape: Shape,
    pub is_jammed: bool,
    starts: Vec<u32>,
    later: Vec<u32>,
    /// For each vertex, its first unknown.
    pub unknowns: Vec<u32>,
    vertices: Vec<Vertex>,
    neighbours: Vec<Vec<u32>>,
    sequence: Vec<u32>,
    /// How many unknowns the sequence has, and how many lists of neighbours have been gone through.
    unknown_count: u32,
    visits: u64,
    /// The products of blocks that the sequence takes to factor, roughly.
    work: u64,
    queue: BinaryHeap<Reverse<u64>>,
}

impl Ordering {
    pub fn order(&mut self, shape: &Shape) {
        if self.shape != *shape || self.starts.is_empty() {
            self.shape.turns.clone_from(&shape.turns);
            self.shape.pairs.clone_from(&shape.pairs);
            self.shape.contacts.clone_from(&shape.contacts);
            self.choose();
            self.list();
        }
    }

    #[inline(always)]
    pub fn pattern(&self) -> Pattern<'_> {
        Pattern { starts: &self.starts, later: &self.later }
    }

    /// Finds a sequence with the contacts, unless that is too dear.
    fn choose(&mut self) {
        let allowed = FILL_PER_VERTEX * self.shape.turns.len() as u64;
        self.is_jammed = false;
        if !self.shape.contacts.is_empty() && self.fits(true, allowed) {
            return;
        }
        self.fits(false, u64::MAX);
        self.is_jammed = !self.shape.contacts.is_empty();
        // A large cloth that is loaded is dear by itself.
        if self.is_jammed && self.work * FILL_GROWTH > allowed {
            self.is_jammed = !self.fits(true, self.work * FILL_GROWTH) && self.fits(false, u64::MAX);
        }
    }

    /// Finds a sequence, but gives up once that takes more work than is `allowed`.
    fn fits(&mut self, has_contacts: bool, allowed: u64) -> bool {
        self.link(has_contacts);
        self.eliminate(allowed);
        self.work <= allowed
    }

    fn link(&mut self, has_contacts: bool) {
        let Self { shape, vertices, neighbours, .. } = self;
        let count = shape.turns.len();
        vertices.clear();
        vertices.resize(count, Vertex::default());
        neighbours.resize_with(neighbours.len().max(count), || Vec::with_capacity(MOST_NEIGHBOURS));
        neighbours[..count].iter_mut().for_each(Vec::clear);
        for &[a, b] in shape.pairs.iter().chain(shape.contacts.iter().take_while(|_| has_contacts)) {
            neighbours[a as usize].push(b);
            neighbours[b as usize].push(a);
        }
        for (vertex, list) in vertices.iter_mut().zip(neighbours.iter_mut()) {
            if list.len() > 1 {
                list.sort_unstable();
                list.dedup();
            }
            vertex.is_border = list.len() > MOST_NEIGHBOURS;
        }
        for (_, list) in vertices.iter().zip(neighbours).filter(|(vertex, _)| vertex.is_border) {
            list.retain(|&other| vertices[other as usize].is_border);
        }
    }

    fn key(&self, at: u32) -> Reverse<u64> {
        let (vertex, degree) = (self.vertices[at as usize], self.neighbours[at as usize].len() as u64);
        Reverse(u64::from(vertex.is_border) << 63 | degree << 32 | u64::from(at))
    }

    /// Most vertices have one neighbour or two, and need no queue.
    fn eliminate(&mut self, allowed: u64) {
        self.sequence.clear();
        self.unknowns.resize(self.vertices.len(), 0);
        (self.unknown_count, self.visits, self.work) = (0, 0, 0);
        let all = 0..self.vertices.len() as u32;
        all.clone().for_each(|at| self.peel(at));
        for at in all.clone() {
            if self.is_left_with(at, 2) {
                self.take(at);
                (0..self.neighbours[at as usize].len())
                    .for_each(|side| self.peel(self.neighbours[at as usize][side]));
            }
        }
        let mut queue = core::mem::take(&mut self.queue);
        queue.extend(all.filter(|&at| !self.vertices[at as usize].is_eliminated).map(|at| self.key(at)));
        while let Some(key) = queue.pop().filter(|_| self.work <= allowed) {
            let at = key.0 as u32;
            if !self.vertices[at as usize].is_eliminated && key == self.key(at) {
                self.take(at);
                queue.extend(self.neighbours[at as usize].iter().map(|&other| self.key(other)));
            }
        }
        queue.clear();
        self.queue = queue;
    }

    /// Whether a vertex that is no border is still to go, and has no more than so many neighbours.
    fn is_left_with(&self, at: u32, most: usize) -> bool {
        let Vertex { is_border, is_eliminated, .. } = self.vertices[at as usize];
        !is_border && !is_eliminated && self.neighbours[at as usize].len() <= most
    }

    /// Eliminates a vertex if it is a loose end, and each that then becomes one.
    fn peel(&mut self, mut at: u32) {
        while self.is_left_with(at, 1) {
            self.take(at);
            at = self.neighbours[at as usize].first().copied().unwrap_or(at);
        }
    }

    /// Eliminates a vertex, which keeps the neighbours that it has now.
    fn take(&mut self, at: u32) {
        (self.vertices[at as usize].is_eliminated, self.unknowns[at as usize]) = (true, self.unknown_count);
        self.unknown_count += 1 + u32::from(self.shape.turns[at as usize]);
        self.sequence.push(at);
        let own = core::mem::take(&mut self.neighbours[at as usize]);
        self.work += (own.len() as u64).pow(2);
        for &other in &own {
            let (list, is_border) =
                (&mut self.neighbours[other as usize], self.vertices[other as usize].is_border);
            list.retain(|&third| third != at);
            if own.len() > 1 {
                self.visits += 1;
                list.iter()
                    .chain([&other])
                    .for_each(|&third| self.vertices[third as usize].seen = self.visits);
                list.extend(own.iter().filter(|&&third| {
                    let third = &self.vertices[third as usize];
                    third.seen != self.visits && (!is_border || third.is_border)
                }));
            }
        }
        self.neighbours[at as usize] = own;
    }

    fn list(&mut self) {
        let Self { shape, starts, later, unknowns, neighbours, .. } = self;
        starts.clear();
        later.clear();
        for &at in &self.sequence {
            let (turns, start) = (shape.turns[at as usize], later.len());
            starts.push(start as u32);
            later.extend(turns.then_some(unknowns[at as usize] + 1));
            for &other in &neighbours[at as usize] {
                later.push(unknowns[other as usize]);
                later.extend(shape.turns[other as usize].then_some(unknowns[other as usize] + 1));
            }
            later[start..].sort_unstable();
            if turns {
                starts.push(later.len() as u32);
                later.extend_from_within(start + 1..);
            }
        }
        starts.push(later.len() as u32);
        // So that a few more contacts do not allocate in a world that has long been warm.
        let lengths = [starts.len(), later.len()];
        make_room(starts, 2 * lengths[0]);
        make_room(later, 2 * lengths[1]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A rope of so many vertices, each of which touches those that are some strides on.
    fn ordered(count: u32, strides: &[u32]) -> Ordering {
        let shape = Shape {
            turns: alloc::vec![false; count as usize],
            pairs: (1..count).map(|at| [at - 1, at]).collect(),
            contacts: (0..count)
                .flat_map(|at| strides.iter().map(move |stride| [at, (at * stride + 1) % count]))
                .filter(|[a, b]| a != b)
                .collect(),
        };
        let mut ordering = Ordering::default();
        ordering.order(&shape);
        ordering
    }

    #[test]
    fn a_rope_has_no_fill() {
        assert_eq!(ordered(500, &[]).later.len(), 499);
    }

    #[test]
    fn contacts_are_left_out_only_where_they_would_fill_the_matrix() {
        let (knot, crumpled) = (ordered(40, &[7, 11, 13]), ordered(1_001, &[17, 101, 353]));
        assert!(!knot.is_jammed && knot.later.len() > 39);
        assert!(crumpled.is_jammed && crumpled.later.len() == 1_000);
    }
}
