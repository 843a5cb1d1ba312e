//! The order in which a rig's vertices are eliminated, by minimum degree, and where that fills in.
//!
//! A rope goes from its ends with no fill, and a body that it touches in many places comes last, as a border. Ties go
//! by the order of the rig's own links, so no other rig decides anything.

use alloc::collections::BinaryHeap;
use alloc::vec::Vec;
use core::cmp::Reverse;

use super::cholesky::Pattern;
use crate::solve::make_room;

/// A vertex with more neighbours than this is a border. It lists only other borders, or its list would cost their square.
const MOST_NEIGHBOURS: usize = 12;

/// All that an order follows from.
#[derive(Default, PartialEq)]
pub(super) struct Shape {
    /// For each vertex, whether it has a second unknown, for its spin.
    pub turns: Vec<bool>,
    pub pairs: Vec<[u32; 2]>,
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
    starts: Vec<u32>,
    later: Vec<u32>,
    /// For each vertex, its first unknown.
    pub unknowns: Vec<u32>,
    vertices: Vec<Vertex>,
    neighbours: Vec<Vec<u32>>,
    sequence: Vec<u32>,
    queue: BinaryHeap<Reverse<u64>>,
}

impl Ordering {
    pub fn order(&mut self, shape: &Shape) {
        if self.shape != *shape || self.starts.is_empty() {
            self.shape.turns.clone_from(&shape.turns);
            self.shape.pairs.clone_from(&shape.pairs);
            self.link();
            self.eliminate();
            self.list();
        }
    }

    #[inline(always)]
    pub fn pattern(&self) -> Pattern<'_> {
        Pattern { starts: &self.starts, later: &self.later }
    }

    fn link(&mut self) {
        let Self { shape, vertices, neighbours, .. } = self;
        let count = shape.turns.len();
        vertices.clear();
        vertices.resize(count, Vertex::default());
        neighbours.resize_with(neighbours.len().max(count), || Vec::with_capacity(MOST_NEIGHBOURS));
        neighbours[..count].iter_mut().for_each(Vec::clear);
        for &[a, b] in &shape.pairs {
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

    /// Each vertex keeps the neighbours that it had when its turn came.
    fn eliminate(&mut self) {
        self.sequence.clear();
        self.unknowns.resize(self.vertices.len(), 0);
        let mut queue = core::mem::take(&mut self.queue);
        queue.extend((0..self.vertices.len() as u32).map(|at| self.key(at)));
        let (mut unknowns, mut seen) = (0, 0);
        while let Some(key) = queue.pop() {
            let at = key.0 as u32;
            if self.vertices[at as usize].is_eliminated || key != self.key(at) {
                continue;
            }
            (self.vertices[at as usize].is_eliminated, self.unknowns[at as usize]) = (true, unknowns);
            unknowns += 1 + u32::from(self.shape.turns[at as usize]);
            self.sequence.push(at);
            let own = core::mem::take(&mut self.neighbours[at as usize]);
            for &other in &own {
                let (list, is_border) =
                    (&mut self.neighbours[other as usize], self.vertices[other as usize].is_border);
                let degree = list.len();
                list.retain(|&third| third != at);
                seen += 1;
                list.iter().chain([&other]).for_each(|&third| self.vertices[third as usize].seen = seen);
                list.extend(own.iter().filter(|&&third| {
                    let third = &self.vertices[third as usize];
                    third.seen != seen && (!is_border || third.is_border)
                }));
                if list.len() != degree {
                    queue.push(self.key(other));
                }
            }
            self.neighbours[at as usize] = own;
        }
        self.queue = queue;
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
