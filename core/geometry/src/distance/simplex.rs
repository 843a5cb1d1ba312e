//! The point of a segment, a triangle or a tetrahedron that is nearest to the origin.
//!
//! Directions come from exact cross products, never from the nearest point itself. They so keep
//! all their digits when a simplex is kilometres wide and the origin is a micron from it.

use tautline_base::{Fx, Vec3, Wide};

use crate::convex::Convex;
use crate::exact::{Cross, first_greatest, towards};

/// A point of the set of all offsets from one core to another.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Vertex {
    pub offset: Vec3,
    /// Where on the first core the offset starts.
    pub start: Vec3,
}

impl Vertex {
    /// The offset that goes least far along a unit direction.
    #[inline]
    pub fn least_along(a: &Convex, b: &Convex, direction: Vec3) -> Self {
        let start = a.support(direction);
        Self { offset: b.support(-direction) - start, start }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Nearest {
    /// A bit for each corner of the smallest feature that holds the nearest point.
    corners: u8,
    /// The unit direction from the origin to the point, or `None` if it is the origin.
    pub direction: Option<Vec3>,
    pub distance: Wide,
}

impl Nearest {
    #[inline]
    fn new(corners: u8, way: Vec3, corner: Vec3) -> Self {
        let direction = way.normalized();
        Self { corners, direction, distance: direction.map_or(Wide::ZERO, |unit| unit.wide_dot(corner)) }
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Simplex {
    pub vertices: [Vertex; 4],
    pub count: usize,
}

impl Simplex {
    pub fn push(&mut self, vertex: Vertex) {
        self.vertices[self.count] = vertex;
        self.count += 1;
    }

    pub fn holds(&self, offset: Vec3) -> bool {
        self.vertices[..self.count].iter().any(|vertex| vertex.offset == offset)
    }

    /// Finds the nearest point and drops the vertices that do not span it. All four stay only if
    /// the origin is inside them, and then there is no direction.
    pub fn reduce(&mut self) -> Nearest {
        let [a, b, c, d] = self.vertices.map(|vertex| vertex.offset);
        let nearest = match self.count {
            1 => Nearest::new(1, a, a),
            2 => within_edge(a, b, 0b11).unwrap_or_else(|| nearest_corner(&[a, b])),
            3 => nearest_on_triangle([a, b, c]),
            _ => nearest_on_tetrahedron([a, b, c, d]),
        };
        let before = core::mem::take(&mut self.count);
        for index in (0..before).filter(|index| nearest.corners >> index & 1 == 1) {
            self.push(self.vertices[index]);
        }
        nearest
    }

    /// The point on the first core where the nearest offset starts, for a reduced simplex.
    pub fn witness(&self, nearest: &Nearest) -> Vec3 {
        let [a, b, c, _] = self.vertices;
        let share = |part: Wide, whole: Wide| (part / whole).to_fx().clamp(Fx::ZERO, Fx::ONE);
        match self.count {
            2 => {
                let edge = b.offset - a.offset;
                a.start.lerp(b.start, share(-a.offset.wide_dot(edge), edge.length_squared()))
            }
            3 => {
                let point = nearest.direction.unwrap_or_default() * nearest.distance.to_fx();
                let whole = Cross::of_triangle([a.offset, b.offset, c.offset]);
                let axis = first_greatest(whole.0.map(i128::unsigned_abs));
                let weight = |corners| {
                    share(
                        Wide::from_bits(Cross::of_triangle(corners).0[axis]),
                        Wide::from_bits(whole.0[axis]),
                    )
                };
                a.start
                    + (b.start - a.start) * weight([a.offset, point, c.offset])
                    + (c.start - a.start) * weight([a.offset, b.offset, point])
            }
            _ => a.start,
        }
    }
}

fn nearest_corner(corners: &[Vec3]) -> Nearest {
    let index = first_greatest(corners.iter().map(|corner| -corner.length_squared()));
    Nearest::new(1 << index, corners[index], corners[index])
}

/// The nearest point of an edge, if it is not an end.
#[inline]
fn within_edge(a: Vec3, b: Vec3, corners: u8) -> Option<Nearest> {
    let edge = b - a;
    (a.wide_dot(edge) < Wide::ZERO && b.wide_dot(edge) > Wide::ZERO)
        .then(|| Nearest::new(corners, Cross::of(edge, Cross::of(a, edge).direction()).direction(), a))
}

pub(super) fn nearest_on_triangle(corners: [Vec3; 3]) -> Nearest {
    let normal = Cross::of_triangle(corners).direction();
    let mut inside = true;
    for (from, to) in [(0, 1), (1, 2), (2, 0)] {
        let (a, b) = (corners[from], corners[to]);
        if normal == Vec3::ZERO || Cross::of(a, b).direction().wide_dot(normal) < Wide::ZERO {
            inside = false;
            if let Some(nearest) = within_edge(a, b, 1 << from | 1 << to) {
                return nearest;
            }
        }
    }
    if inside {
        Nearest::new(0b111, towards(normal, corners[0]), corners[0])
    } else {
        nearest_corner(&corners)
    }
}

/// The last corner is the newest, so the origin is known not to be beyond the face opposite it.
fn nearest_on_tetrahedron(corners: [Vec3; 4]) -> Nearest {
    let apex = corners[3];
    let mut best = Nearest { corners: 0b1111, direction: None, distance: Wide::MAX };
    for [i, j, opposite] in [[0, 1, 2], [1, 2, 0], [2, 0, 1]] {
        let face = [corners[i], corners[j], apex];
        let normal = Cross::of_triangle(face).direction();
        let side = |offset: Vec3| normal.wide_dot(offset).to_bits().signum();
        let inward = side(corners[opposite] - apex);
        if inward != 0 && side(apex) != inward {
            continue;
        }
        let nearest = nearest_on_triangle(face);
        if nearest.distance < best.distance || (nearest.corners == 0b111 && inward != 0) {
            let bit = |from: usize, to: usize| (nearest.corners >> from & 1) << to;
            best = Nearest { corners: bit(0, i) | bit(1, j) | bit(2, 3), ..nearest };
        }
        if nearest.corners == 0b111 && inward != 0 {
            break;
        }
    }
    best
}
