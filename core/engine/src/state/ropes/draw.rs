//! Draws a rope after holders that were moved a little between two ticks, as a character is on stairs.
//!
//! The solver sheds a stretch slowly, so a move in each tick would pile up in the first edge. Each vertex instead follows the
//! one before it until slack has taken up the move, from either end in turn (Aristidou and Lasenby, 2011: FABRIK). That
//! gives the rope no speed.

use alloc::vec::Vec;

use super::route::Obstacles;
use super::stops::Stop;
use crate::model::rope::Bend;
use crate::{Fx, Rope, Vec3, Vertex};

/// The most times that a line is drawn from each end.
const ROUNDS: u32 = 3;

/// A stretch of rope as it is being drawn.
#[derive(Default)]
pub(super) struct Draw {
    pub line: Vec<Vertex>,
    /// For each time that the rope has run through a corner, the place along it that was there and the one that is.
    runs: Vec<[Fx; 2]>,
    /// The stretch that no slack has taken up.
    pub left: Fx,
}

fn excess_of([from, to]: &[Vertex; 2]) -> Fx {
    (from.position.distance(to.position) - (to.along - from.along).abs()).max(Fx::ZERO)
}

impl Draw {
    /// Draws its line after the ends that are held, and leaves those for the solver to place. Tells whether slack has taken up
    /// some of the stretch.
    pub fn after(&mut self, ends: [Stop; 2], obstacles: &impl Obstacles) -> bool {
        self.runs.clear();
        self.place_ends(ends, |end| end.goal);
        let before = self.excess();
        for _ in 0..ROUNDS {
            let mut has_reached = false;
            for end in 0..2 {
                has_reached |= ends[end].is_held && self.follow(ends[1 - end].is_held, obstacles);
                self.line.reverse();
            }
            if !has_reached {
                break;
            }
        }
        self.left = self.excess();
        self.place_ends(ends, |end| end.origin);
        self.left < before - before.over(8)
    }

    fn place_ends(&mut self, ends: [Stop; 2], place: impl Fn(Stop) -> Vec3) {
        for (at, end) in [0, self.line.len() - 1].into_iter().zip(ends).filter(|(_, end)| end.is_held) {
            self.line[at].position = place(end);
        }
    }

    fn excess(&self) -> Fx {
        self.line.array_windows().map(excess_of).sum()
    }

    /// One pass from the first vertex. Tells whether it has left a stretch at a last one that `is_held`.
    fn follow(&mut self, is_held: bool, obstacles: &impl Obstacles) -> bool {
        let (least, mut at) = (obstacles.resolution().over(64), 1);
        while let Some(&own) = self.line.get(at) {
            let (leader, next) = (self.line[at - 1], self.line.get(at + 1).copied());
            let excess = excess_of(&[leader, own]);
            if excess <= least || next.is_none() && is_held {
                return excess > least;
            }
            let (next, drawn) =
                (next.unwrap_or(own), |by| own.position + (leader.position - own.position).at_most(by));
            if obstacles.is_clear([own.position, drawn(excess), next.position]) {
                self.line[at].position = drawn(excess);
            } else {
                // The rope runs through a corner, where a particle leaves a bend behind.
                let run = excess.min((next.along - own.along).abs() - obstacles.resolution().half());
                if run <= least {
                    break;
                }
                if own.particle.is_some() {
                    self.line.insert(at, Vertex { position: drawn(run), ..own });
                    at += 1;
                }
                let along = if next.along > own.along { own.along + run } else { own.along - run };
                self.line[at] = Vertex { along, particle: None, ..own };
                self.runs.push([own.along, along]);
            }
            at += 1;
        }
        false
    }

    /// Gives a rope its new line. A contact at a corner stays there.
    pub fn write(&self, rope: &mut Rope) {
        for &[from, to] in &self.runs {
            rope.touches.iter_mut().filter(|touch| touch.along == from).for_each(|touch| touch.along = to);
            rope.bends.iter_mut().filter(|bend| bend.along == from).for_each(|bend| bend.along = to);
        }
        for &Vertex { along, position, velocity, particle } in &self.line {
            match (particle, rope.bends.binary_search_by_key(&along, |bend| bend.along)) {
                (Some(index), _) => rope.positions[index as usize] = position,
                (None, Ok(at)) => rope.bends[at].position = position,
                (None, Err(at)) => {
                    let pull = rope.tensions[rope.locate(along).0];
                    rope.bends.insert(at, Bend { along, position, velocity, slide: Fx::ZERO, pull });
                }
            }
        }
    }
}

impl Rope {
    /// A bungee's stretch is its own, and drawing would tear at a knot or at turns on a drum.
    pub(super) fn can_be_drawn(&self) -> bool {
        self.props.axial_stiffness.is_none() && self.cache.knotted.is_empty() && self.cache.coils == [None; 2]
    }
}
