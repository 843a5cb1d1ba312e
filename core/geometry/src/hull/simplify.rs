//! Chooses the corners of a hull from any number of points.
//!
//! This is Quickhull (Barber, Dobkin and Huhdanpaa, 1996), taking the farthest point of all first and
//! stopping at the most corners that a hull may have.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::cmp::Reverse;

use tautline_base::limits::MAX_HULL_VERTICES;
use tautline_base::{Fx, Vec3};

use super::first_tetrahedron;
use crate::Aabb;
use crate::exact::{Cross, Triple, first_greatest};
use crate::polytope::Polytope;

/// All the corners of the points' hull or, if those are too many, some that have the same bounds and
/// leave little outside. The points must be within the limits of a shape, and their order makes no difference.
pub fn simplified_hull(mut points: Vec<Vec3>) -> Vec<Vec3> {
    if points.len() <= MAX_HULL_VERTICES as usize {
        return points;
    }
    points.sort_by_key(|point| point.to_array());
    points.dedup();
    // A few of them are as flat as all of them, and are refused for that.
    let Some(tetrahedron) = first_tetrahedron(&points) else { return [points[0]; 4].into() };
    let tree = KdTree::new(&mut points);
    let mut polytope = Polytope::<Option<Outside>>::default();
    polytope.reset(tetrahedron);
    for axis in [[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1]] {
        let extreme = tree.support(Cross(axis), tetrahedron[0]);
        if !polytope.points.contains(&extreme) {
            polytope.add(extreme);
        }
    }
    while polytope.points.len() < MAX_HULL_VERTICES as usize
        && let Some(corner) = farthest_outside(&mut polytope, &tree)
    {
        polytope.add(corner);
    }
    polytope.points
}

/// The height of the point that is farthest above a facet, and that point, if any is above it.
type Outside = Option<(Fx, Vec3)>;

fn farthest_outside(polytope: &mut Polytope<Option<Outside>>, tree: &KdTree<'_>) -> Option<Vec3> {
    let Polytope { points, facets, .. } = polytope;
    let outside = facets.iter_mut().filter_map(|facet| {
        let (cross, base) = (facet.cross, points[facet.corners[0] as usize]);
        *facet.note.get_or_insert_with(|| {
            let farthest = tree.support(cross, base);
            let height = cross.normalized()?.dot(farthest - base);
            (cross.dot(farthest - base) > Triple::ZERO).then_some((height, farthest))
        })
    });
    outside.max_by_key(|&(height, point)| (height, point.to_array())).map(|(_, point)| point)
}

/// Orders points by how far along a direction they are. Of equals the least by x, y and z is the
/// greatest, which makes the greatest of all a corner of their hull.
type Rank = (Triple, Reverse<[Fx; 3]>);

/// Distinct points, halved at their median again and again.
struct KdTree<'a> {
    bounds: Aabb,
    /// A leaf's points.
    points: &'a [Vec3],
    halves: Option<Box<[Self; 2]>>,
}

impl<'a> KdTree<'a> {
    const LEAF_SIZE: usize = 16;

    fn new(points: &'a mut [Vec3]) -> Self {
        let bounds = Aabb::of_points(points.iter().copied());
        if points.len() <= Self::LEAF_SIZE {
            return Self { bounds, points, halves: None };
        }
        let (axis, middle) = (first_greatest((bounds.max - bounds.min).to_array()), points.len() / 2);
        #[expect(clippy::disallowed_methods, reason = "the points are distinct, so the key has no ties")]
        points.select_nth_unstable_by_key(middle, |point| (point.to_array()[axis], point.to_array()));
        let (low, high) = points.split_at_mut(middle);
        Self { bounds, points: &[], halves: Some(Box::new([Self::new(low), Self::new(high)])) }
    }

    /// The point of the greatest rank, by branch and bound from one of the points.
    fn support(&self, direction: Cross, start: Vec3) -> Vec3 {
        let mut best = (direction.dot(start), Reverse(start.to_array()));
        self.improve(direction, &mut best);
        best.1.0.into()
    }

    fn improve(&self, direction: Cross, best: &mut Rank) {
        for point in self.points {
            *best = (*best).max((direction.dot(*point), Reverse(point.to_array())));
        }
        let Some([low, high]) = self.halves.as_deref() else { return };
        let [low, high] = [low, high].map(|half| (half.bound(direction), half));
        for (bound, half) in if low.0 > high.0 { [low, high] } else { [high, low] } {
            if bound > *best {
                half.improve(direction, best);
            }
        }
    }

    /// A rank that none of its points exceeds.
    fn bound(&self, direction: Cross) -> Rank {
        let (min, max) = (self.bounds.min.to_array(), self.bounds.max.to_array());
        let corner = [0, 1, 2].map(|axis| if direction.0[axis] > 0 { max[axis] } else { min[axis] });
        (direction.dot(corner.into()), Reverse(min))
    }
}
