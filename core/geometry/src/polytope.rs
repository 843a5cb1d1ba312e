//! A convex surface of triangles that grows a point at a time. Exact predicates keep it closed and
//! convex, however nearly coplanar its points are.

use alloc::vec::Vec;

use tautline_base::Vec3;

use crate::exact::{Cross, Triple};

/// A triangle of a [`Polytope`], with a note that its user keeps on it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Facet<Note> {
    /// Indices of points, anticlockwise from outside.
    pub corners: [u32; 3],
    /// Twice the area, pointing out.
    pub cross: Cross,
    /// The default until the user sets it.
    pub note: Note,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Polytope<Note> {
    pub points: Vec<Vec3>,
    pub facets: Vec<Facet<Note>>,
    horizon: Vec<[u32; 2]>,
}

impl<Note: Default> Polytope<Note> {
    /// Starts again from four points that are not in one plane.
    pub fn reset(&mut self, [a, b, c, d]: [Vec3; 4]) {
        self.points.clear();
        self.points.extend([a, b, c, d]);
        self.facets.clear();
        let inverted = Cross::of_triangle([a, b, c]).dot(d - a) > Triple::ZERO;
        for [i, j, k] in [[0, 1, 2], [0, 3, 1], [1, 3, 2], [2, 3, 0]] {
            self.push_facet(if inverted { [i, k, j] } else { [i, j, k] });
        }
    }

    /// Adds a point, and covers with it all the facets that it is strictly outside.
    pub fn add(&mut self, point: Vec3) {
        let Self { points, facets, horizon } = self;
        horizon.clear();
        facets.retain(|&Facet { corners: [a, b, c], cross, .. }| {
            if cross.dot(point - points[a as usize]) <= Triple::ZERO {
                return true;
            }
            for [from, to] in [[a, b], [b, c], [c, a]] {
                match horizon.iter().position(|&edge| edge == [to, from]) {
                    Some(shared) => _ = horizon.swap_remove(shared),
                    None => horizon.push([from, to]),
                }
            }
            false
        });
        let apex = points.len() as u32;
        points.push(point);
        for index in 0..self.horizon.len() {
            let [from, to] = self.horizon[index];
            self.push_facet([from, to, apex]);
        }
    }

    fn push_facet(&mut self, corners: [u32; 3]) {
        let cross = Cross::of_triangle(corners.map(|corner| self.points[corner as usize]));
        self.facets.push(Facet { corners, cross, note: Note::default() });
    }
}
