//! The distance between cores that are apart, by the method of Gilbert, Johnson and Keerthi.

use tautline_base::{Fx, Vec3};

use super::Gap;
use super::simplex::{Simplex, Vertex};
use crate::convex::Convex;

/// Flat shapes need a handful of steps. Two round ones gain about a bit with each.
const MAX_STEPS: u32 = 48;

/// How near the bounds on a distance must come to end a search. One term is for the curve of a
/// cylinder, and the other for the rounding of a unit normal over the span of the shapes.
#[inline]
pub(super) fn precision(a: &Convex, b: &Convex, span: Fx) -> Fx {
    Fx::from_bits(4) + a.size().min(b.size()).over(1 << 23) + span.over(1 << 30)
}

/// The gap between two cores, or the simplex at which they were found to touch. It is `None` as
/// soon as the gap is known to be more than `limit`.
pub(super) fn search(a: &Convex, b: &Convex, limit: Fx) -> Option<Result<Gap, Simplex>> {
    let mut simplex = Simplex::default();
    let first = Vertex::least_along(a, b, (b.center() - a.center()).normalized().unwrap_or(Vec3::Y));
    simplex.push(first);
    let mut nearest = simplex.reduce();
    let mut span = first.offset.max_norm();
    // The widest gap along any direction tried, which is a lower bound on the distance.
    let (mut normal, mut distance) = (Vec3::Y, -Fx::MAX);
    for _ in 0..MAX_STEPS {
        let upper = nearest.distance.to_fx();
        let Some(direction) = nearest.direction.filter(|_| upper > precision(a, b, span)) else {
            return Some(Err(simplex));
        };
        let vertex = Vertex::least_along(a, b, direction);
        let lower = vertex.offset.dot(direction);
        if lower > limit {
            return None;
        }
        span = span.max(vertex.offset.max_norm());
        let converged = upper - lower <= precision(a, b, span) || simplex.holds(vertex.offset);
        if converged || lower > distance {
            (normal, distance) = (direction, lower);
        }
        if converged {
            break;
        }
        simplex.push(vertex);
        nearest = simplex.reduce();
    }
    if nearest.direction.is_none() || distance <= Fx::ZERO {
        return Some(Err(simplex));
    }
    Some(Ok(Gap { normal, distance, point: simplex.witness(&nearest) }))
}
