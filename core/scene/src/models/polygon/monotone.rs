//! Triangulates monotone pieces as a sweep meets their corners, with a stack of reflex corners for each
//! (Garey, Johnson, Preparata and Tarjan, "Triangulating a simple polygon", 1978).

use alloc::vec;
use alloc::vec::Vec;

use super::{Point, orientation};

/// Which boundary of a region a corner is on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Lower,
    Upper,
}

/// The corners of a monotone piece that are behind the sweep line and still lack triangles.
struct Chain {
    stack: Vec<Point>,
    /// Where the last of them is.
    side: Side,
}

impl Chain {
    fn starting_at(point: Point) -> Self {
        Self { stack: vec![point], side: Side::Lower }
    }

    fn last(&self) -> Point {
        self.stack[self.stack.len() - 1]
    }

    fn add(&mut self, point: Point, side: Side, triangles: &mut Vec<[Point; 3]>) {
        if side != self.side {
            self.close(point, triangles);
            *self = Self { stack: vec![self.last()], side };
        }
        while let [.., before, last] = self.stack[..] {
            let [a, b, c] = self.triangle(before, last, point);
            if orientation(a, b, c) <= 0 {
                break;
            }
            triangles.push([a, b, c]);
            self.stack.pop();
        }
        self.stack.push(point);
    }

    /// Joins every corner to one that sees them all.
    fn close(&self, point: Point, triangles: &mut Vec<[Point; 3]>) {
        triangles.extend(self.stack.windows(2).map(|edge| self.triangle(edge[0], edge[1], point)));
    }

    /// It runs anticlockwise if it is inside the piece.
    fn triangle(&self, from: Point, to: Point, apex: Point) -> [Point; 3] {
        if self.side == Side::Lower { [from, to, apex] } else { [to, from, apex] }
    }
}

/// The monotone pieces between two edges that are neighbours on the sweep line, lowest first: none
/// outside the face, two from a merge vertex until the next corner, and otherwise one.
#[derive(Default)]
pub(super) struct Region(Vec<Chain>);

impl Region {
    pub fn starting_at(point: Point) -> Self {
        Self(vec![Chain::starting_at(point)])
    }

    /// Takes a corner on one boundary.
    pub fn add(&mut self, point: Point, side: Side, triangles: &mut Vec<[Point; 3]>) {
        if self.0.len() == 2 {
            self.0.remove(usize::from(side == Side::Upper)).close(point, triangles);
        }
        self.0.iter_mut().for_each(|chain| chain.add(point, side, triangles));
    }

    /// Ends where its boundaries meet.
    pub fn close(self, point: Point, triangles: &mut Vec<[Point; 3]>) {
        self.0.iter().for_each(|chain| chain.close(point, triangles));
    }

    /// Parts at its latest corner, from which a diagonal will run to a split vertex. Gives the upper part.
    pub fn split(&mut self) -> Self {
        if let [chain] = &self.0[..] {
            self.0.insert(usize::from(chain.side == Side::Upper), Chain::starting_at(chain.last()));
        }
        Self(self.0.split_off(self.0.len() / 2))
    }

    /// Takes in the region above it, at a merge vertex.
    pub fn merge(&mut self, upper: Self) {
        self.0.extend(upper.0);
    }
}
