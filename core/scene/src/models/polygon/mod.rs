//! Cuts a face into triangles between its own corners, as seen along the axis nearest its normal.

mod ears;
mod monotone;
mod sweep;

use alloc::format;
use alloc::vec::Vec;

use tautline_engine::Vec3;

use super::Parsed;
use super::model::MAX_MAGNITUDE;

/// Ear clipping costs the square of the count or more, so larger faces are swept. Changing this
/// changes the triangles of some files, and so their hashes.
const MAX_CLIPPED_CORNERS: usize = 256;

/// The raw coordinates of a corner in the plane of projection.
type Point = [i64; 2];

/// A face's triangles, some of which may have no area.
pub(super) fn triangulate(vertices: &[Vec3], corners: &[u32]) -> Parsed<Vec<[u32; 3]>> {
    let at = |corner: u32| vertices[corner as usize];
    let mut corners = corners.to_vec();
    corners.dedup_by_key(|corner| at(*corner));
    if corners.first().copied().map(at) == corners.last().copied().map(at) {
        corners.pop();
    }
    // A face that is too large for exact areas is refused later, by its vertex.
    if corners.len() <= 3 || corners.iter().any(|&corner| at(corner).max_norm() > MAX_MAGNITUDE) {
        return Ok(fan(&corners).collect());
    }
    let Some(projection) = Projection::of(vertices, &corners) else { return Ok(Vec::new()) };
    if corners.len() > MAX_CLIPPED_CORNERS {
        let problem =
            || format!("a face of {} corners crosses itself; export it as triangles", corners.len());
        return sweep::triangulate(&projection, &corners).ok_or_else(problem);
    }
    let (mut triangles, rest) = ears::clip(&projection, corners.clone());
    // Where ears run out, the face touches or crosses itself. A viewer splits any quad at a diagonal.
    if rest.len() >= 3
        && corners.len() > 4
        && let Some(swept) = sweep::triangulate(&projection, &corners)
    {
        return Ok(swept);
    }
    triangles.extend(fan(&rest));
    Ok(triangles)
}

/// The triangles from the first corner to each side.
pub(super) fn fan(corners: &[u32]) -> impl Iterator<Item = [u32; 3]> {
    corners.windows(3).map(|run| [corners[0], run[1], run[2]])
}

/// A view of a face along an axis, from the side on which it runs anticlockwise.
struct Projection<'a> {
    vertices: &'a [Vec3],
    axes: [usize; 2],
}

impl<'a> Projection<'a> {
    /// The view with the greatest signed area (Newell's method), unless all corners are in line.
    fn of(vertices: &'a [Vec3], corners: &[u32]) -> Option<Self> {
        let best = |total: fn(i128, i128) -> i128| {
            let views = [[1, 2], [2, 0], [0, 1]].map(|axes| {
                let view = Self { vertices, axes };
                (axes, fan(corners).map(|triangle| view.area(triangle)).fold(0, total))
            });
            views.into_iter().max_by_key(|(_, area)| area.unsigned_abs()).filter(|&(_, area)| area != 0)
        };
        // The lobes of a figure of eight can cancel.
        let ([u, v], area) =
            best(i128::saturating_add).or_else(|| best(|sum, area| sum.saturating_add(area.abs())))?;
        Some(Self { vertices, axes: if area > 0 { [u, v] } else { [v, u] } })
    }

    fn point(&self, corner: u32) -> Point {
        let position = self.vertices[corner as usize].to_array();
        self.axes.map(|axis| position[axis].to_bits())
    }

    fn area(&self, triangle: [u32; 3]) -> i128 {
        let [a, b, c] = triangle.map(|corner| self.point(corner));
        orientation(a, b, c)
    }
}

/// Twice a triangle's signed area, exactly: positive if `c` is to the left of the line from `a` to `b`.
fn orientation(a: Point, b: Point, c: Point) -> i128 {
    let from_a = |to: Point, axis: usize| i128::from(to[axis] - a[axis]);
    from_a(b, 0) * from_a(c, 1) - from_a(b, 1) * from_a(c, 0)
}
