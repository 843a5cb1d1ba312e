//! Height fields.

use alloc::format;
use alloc::vec::Vec;

use tautline_base::error::{Checked, Fault, check_count, within};
use tautline_base::limits::{MAX_SIZE, MAX_TRIANGLES, MIN_SIZE};
use tautline_base::{Fx, Vec3};

use super::Mesh;
use crate::Aabb;
use crate::checks::at_entry;
use crate::convex::Convex;
use crate::exact::Cross;

/// The layout of a height field's vertices.
#[derive(Clone, Copy)]
pub(crate) struct Grid {
    pub columns: u32,
    pub rows: u32,
    pub cell: [Fx; 2],
}

impl Grid {
    fn new(columns: u32, heights: usize, cell: [Fx; 2]) -> Checked<Self> {
        within("columns", columns, 2..=MAX_TRIANGLES / 2 + 1)?;
        let most_rows = MAX_TRIANGLES / 2 / (columns - 1) + 1;
        check_count("heights", heights, 2 * columns, most_rows * columns)?;
        if !(heights as u32).is_multiple_of(columns) {
            return Err(Fault::new(
                "heights",
                format!("has {heights} entries, which is not whole rows of {columns}"),
            ));
        }
        let rows = heights as u32 / columns;
        for (spacing, count) in cell.into_iter().zip([columns, rows]) {
            within("cell", spacing, MIN_SIZE.times(2)..=MAX_SIZE.times(2).over(count - 1))?;
        }
        Ok(Self { columns, rows, cell })
    }

    /// Two triangles for each cell, row by row. They share the diagonal from +x to +z.
    fn triangles(self) -> Vec<[u32; 3]> {
        let Self { columns, rows, .. } = self;
        let cells = (0..rows - 1).flat_map(|row| (0..columns - 1).map(move |column| row * columns + column));
        cells.flat_map(|at| [[at, at + columns, at + 1], [at + 1, at + columns, at + columns + 1]]).collect()
    }
}

impl Mesh {
    pub fn height_field(columns: u32, heights: &[Fx], cell: [Fx; 2]) -> Checked<Self> {
        let grid = Grid::new(columns, heights.len(), cell)?;
        let centred = |spacing: Fx, index, count: u32| spacing.times(index) - spacing.times(count - 1).half();
        let mut vertices = Vec::with_capacity(heights.len());
        for (index, &height) in (0..).zip(heights) {
            within("heights", height, -MAX_SIZE..=MAX_SIZE)
                .map_err(|fault| at_entry("heights", "height", index as usize, &fault.problem))?;
            let (x, z) =
                (centred(cell[0], index % columns, columns), centred(cell[1], index / columns, grid.rows));
            vertices.push(Vec3::new(x, height, z));
        }
        Self::from_welded(vertices, grid.triangles(), Some(grid))
    }

    /// Visits the triangles that close a height field's ground near a box, each with the index of the one that it hangs from.
    pub fn walls_near(&self, near: &Aabb, mut visit: impl FnMut(u32, Convex<'static>)) {
        let Some(Grid { columns, rows, cell }) = self.grid else { return };
        let (bounds, counts) = (self.bounds(), [columns, rows]);
        if !bounds.overlaps(near) {
            return;
        }
        let down = |corner: Vec3| Vec3 { y: bounds.min.y, ..corner };
        let mut face = |index: u32, [a, b, c, d]: [Vec3; 4], normal: Vec3| {
            if Aabb::of_points([a, b, c, d]).overlaps(near) {
                let is_clockwise =
                    Cross::of_triangle([a, b, c]).normalized().is_some_and(|own| own.dot(normal) < Fx::ZERO);
                let [b, d] = if is_clockwise { [d, b] } else { [b, d] };
                for corners in [[a, b, c], [a, c, d]] {
                    visit(index, Convex::triangle(index, corners, normal));
                }
            }
        };
        let [least, most] = [near.min, near.max].map(|end| [end.x - bounds.min.x, end.z - bounds.min.z]);
        let index_of = |[column, row]: [u32; 2], stride: u32| row * stride + column;
        for (across, along, outward) in [(0, 1, Vec3::X), (1, 0, Vec3::Z)] {
            let cell_at = |place: Fx| {
                (place.to_bits() / cell[along].to_bits()).clamp(0, (counts[along] - 2).into()) as u32
            };
            let is_near = [least[across] <= Fx::ZERO, most[across] >= cell[across].times(counts[across] - 1)];
            for side in (0..2).filter(|&side| is_near[side as usize]) {
                let place = |inset: u32, step: u32| {
                    let mut place = [step; 2];
                    place[across] = side * (counts[across] - inset);
                    place
                };
                for step in cell_at(least[along])..=cell_at(most[along]) {
                    let [from, to] =
                        [step, step + 1].map(|step| self.vertex(index_of(place(1, step), columns)));
                    let triangle = 2 * index_of(place(2, step), columns - 1) + side;
                    face(
                        triangle,
                        [from, to, down(to), down(from)],
                        if side == 0 { -outward } else { outward },
                    );
                }
            }
        }
        if near.min.y <= bounds.min.y {
            let corners = [0, columns - 1, rows * columns - 1, (rows - 1) * columns];
            face(0, corners.map(|corner| down(self.vertex(corner))), -Vec3::Y);
        }
    }

    /// The triangle straight above a point that is inside a height field's ground.
    pub fn triangle_over(&self, point: Vec3) -> Option<u32> {
        let (grid, bounds) = (self.grid?, self.bounds());
        if !bounds.overlaps(&Aabb { min: point, max: point }) {
            return None;
        }
        let locate = |along: Fx, spacing: Fx, count: u32| {
            let index = ((along.to_bits() / spacing.to_bits()) as u32).min(count - 2);
            (index, along - spacing.times(index))
        };
        let [width, depth] = grid.cell;
        let (column, x) = locate(point.x - bounds.min.x, width, grid.columns);
        let (row, z) = locate(point.z - bounds.min.z, depth, grid.rows);
        let past_diagonal = x.product(depth) + z.product(width) > width.product(depth);
        let triangle = 2 * (row * (grid.columns - 1) + column) + u32::from(past_diagonal);
        let height = self.normals[triangle as usize].dot(point - self.corners(triangle)[0]);
        (height < Fx::ZERO).then_some(triangle)
    }
}
