//! Draws a rope after holders that were moved a little between two ticks, as a character is on stairs.
//!
//! The solver sheds a stretch slowly, so a move in each tick would pile up in the first edge. Each vertex instead follows the
//! one before it until slack has taken up the move, from either end in turn (Aristidou and Lasenby, 2011: FABRIK). That
//! gives the rope no speed.

use super::route::Obstacles;
use crate::{Fx, Rope, Vec3, Vertex};

/// The most times that a line is drawn from each end.
const ROUNDS: u32 = 3;

fn excess_of([from, to]: &[Vertex; 2]) -> Fx {
    (from.position.distance(to.position) - (to.along - from.along).abs()).max(Fx::ZERO)
}

/// Draws a line after those of its ends that have goals. Tells whether slack has taken up some of the stretch. A taut rope
/// is left to the solver, which draws its loads in.
pub(super) fn draw(line: &mut [Vertex], goals: [Option<Vec3>; 2], obstacles: &impl Obstacles) -> bool {
    for (at, goal) in [0, line.len() - 1].into_iter().zip(goals) {
        line[at].position = goal.unwrap_or(line[at].position);
    }
    let whole = |line: &[Vertex]| line.array_windows().map(excess_of).sum::<Fx>();
    let before = whole(line);
    for _ in 0..ROUNDS {
        let mut has_reached = false;
        for end in 0..2 {
            has_reached |= goals[end].is_some() && follow(line, goals[1 - end].is_some(), obstacles);
            line.reverse();
        }
        if !has_reached {
            break;
        }
    }
    whole(line) < before - before.over(8)
}

/// One pass from the first vertex. Tells whether it has left a stretch at a last one that `is_held`.
fn follow(line: &mut [Vertex], is_held: bool, obstacles: &impl Obstacles) -> bool {
    for at in 1..line.len() {
        let (leader, own, next) = (line[at - 1], line[at], line.get(at + 1).copied());
        let excess = excess_of(&[leader, own]);
        if excess <= obstacles.resolution().over(64) {
            break;
        } else if next.is_none() && is_held {
            return true;
        }
        let (place, next) =
            (own.position + (leader.position - own.position).at_most(excess), next.unwrap_or(own));
        if obstacles.is_clear([own.position, place, next.position]) {
            line[at].position = place;
        } else if own.particle.is_none() {
            // The rope runs through a bend that a corner holds.
            let room = ((next.along - own.along).abs() - obstacles.resolution().half()).max(Fx::ZERO);
            line[at].along += if next.along > own.along { excess.min(room) } else { -excess.min(room) };
        } else {
            break;
        }
    }
    false
}

impl Rope {
    /// A bungee's stretch is its own, and drawing would tear at a knot or at turns on a drum.
    pub(super) fn can_be_drawn(&self) -> bool {
        self.props.axial_stiffness.is_none() && self.cache.knotted.is_empty() && self.cache.coils == [None; 2]
    }

    /// Moves the vertices of a stretch, which ascend along it. A bend takes its contacts along.
    pub(super) fn move_vertices(&mut self, line: &[Vertex]) {
        let mut bends = self.bends.iter_mut().skip_while(|bend| bend.along <= line[0].along);
        for vertex in line {
            if let Some(index) = vertex.particle {
                self.positions[index as usize] = vertex.position;
            } else if let Some(bend) = bends.next() {
                let own = self.touches.iter_mut().filter(|touch| touch.along == bend.along);
                own.for_each(|touch| touch.along = vertex.along);
                (bend.along, bend.position) = (vertex.along, vertex.position);
            }
        }
    }
}
