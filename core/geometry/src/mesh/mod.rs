//! Triangle meshes.

mod border;
pub(crate) mod height_field;

use alloc::vec::Vec;
use alloc::{format, vec};

pub(crate) use border::Border;
use height_field::Grid;
use tautline_base::error::{Checked, check_count};
use tautline_base::limits::{HEIGHT_FIELD_DEPTH, MAX_MESH_VERTICES, MAX_TRIANGLES};
use tautline_base::{Fx, Vec3};

use crate::checks::{at_entry, check_points};
use crate::convex::Convex;
use crate::exact::Cross;
use crate::parts::PartTable;
use crate::{Aabb, Bvh};

/// The most triangles about one vertex that count as its neighbours, so that a huge fan does not
/// cost the square of its size.
const MAX_FAN: usize = 256;

/// A mesh, or a height field as the mesh of its surface.
pub(crate) struct Mesh {
    pub vertices: Vec<Vec3>,
    /// Indices of vertices. Of equal vertices only the first is used.
    pub triangles: Vec<[u32; 3]>,
    /// Each triangle's unit normal.
    pub normals: Vec<Vec3>,
    pub borders: Vec<Border>,
    pub tree: Bvh,
    /// The layout of a height field.
    pub grid: Option<Grid>,
    pub table: PartTable,
    /// The greatest distance of a triangle's corner from the origin.
    pub radius: Fx,
    /// The triangles at each vertex, one vertex after another.
    fans: Vec<u32>,
    /// Where each vertex's fan starts, and where the last one ends.
    fan_starts: Vec<u32>,
}

impl Mesh {
    pub fn new(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Checked<Self> {
        check_count("vertices", vertices.len(), 3, MAX_MESH_VERTICES)?;
        check_count("triangles", triangles.len(), 1, MAX_TRIANGLES)?;
        check_points("vertices", "vertex", vertices)?;
        for (index, triangle) in triangles.iter().enumerate() {
            if let Some(corner) = triangle.iter().find(|&&corner| corner as usize >= vertices.len()) {
                let problem = format!("uses vertex {corner}, but there are only {}", vertices.len());
                return Err(at_entry("triangles", "triangle", index, &problem));
            }
        }
        let first_equal = first_equal_vertices(vertices);
        let welded = triangles.iter().map(|triangle| triangle.map(|corner| first_equal[corner as usize]));
        Self::from_welded(vertices.to_vec(), welded.collect(), None)
    }

    pub(super) fn from_welded(
        vertices: Vec<Vec3>,
        triangles: Vec<[u32; 3]>,
        grid: Option<Grid>,
    ) -> Checked<Self> {
        let corners = |triangle: &[u32; 3]| triangle.map(|corner| vertices[corner as usize]);
        let mut normals = Vec::with_capacity(triangles.len());
        for (index, triangle) in triangles.iter().enumerate() {
            let normal = Cross::of_triangle(corners(triangle)).normalized();
            normals.push(normal.ok_or_else(|| at_entry("triangles", "triangle", index, "has no area"))?);
        }
        let mut tree = Bvh::default();
        tree.rebuild((0..).zip(triangles.iter().map(|triangle| Aabb::of_points(corners(triangle)))));
        let farthest = triangles.iter().flat_map(corners).map(Vec3::length_squared).max();
        let radius = farthest.unwrap_or_default().sqrt().to_fx();
        let (fans, fan_starts) = fans(vertices.len(), &triangles);
        let borders = Vec::new();
        let mut mesh = Self {
            vertices,
            triangles,
            normals,
            borders,
            tree,
            grid,
            table: PartTable::default(),
            radius,
            fans,
            fan_starts,
        };
        mesh.borders = (0..mesh.triangles.len() as u32).map(|index| Border::of(&mesh, index)).collect();
        Ok(mesh)
    }

    /// The bounds of the triangles, and of the ground below those of a height field.
    pub fn bounds(&self) -> Aabb {
        let mut bounds = self.tree.bounds();
        if self.grid.is_some() {
            bounds.min.y -= HEIGHT_FIELD_DEPTH;
        }
        bounds
    }

    #[inline]
    pub fn vertex(&self, index: u32) -> Vec3 {
        self.vertices[index as usize]
    }

    #[inline]
    pub fn corners(&self, triangle: u32) -> [Vec3; 3] {
        let [a, b, c] = self.triangles[triangle as usize];
        [self.vertex(a), self.vertex(b), self.vertex(c)]
    }

    #[inline]
    pub fn triangle(&self, index: u32) -> Convex<'static> {
        Convex::triangle(index, self.corners(index), self.normals[index as usize])
    }

    #[inline]
    fn whole_fan(&self, vertex: u32) -> &[u32] {
        &self.fans[self.fan_starts[vertex as usize] as usize..self.fan_starts[vertex as usize + 1] as usize]
    }

    /// The triangles that meet at a vertex.
    #[inline]
    pub fn fan(&self, vertex: u32) -> impl Iterator<Item = u32> {
        self.whole_fan(vertex).iter().copied().take(MAX_FAN)
    }

    /// The triangles that meet at an edge, each with its corner that is off the edge.
    #[inline]
    pub fn wings(&self, [from, to]: [u32; 2]) -> impl Iterator<Item = (u32, Vec3)> {
        let hub = if self.whole_fan(from).len() <= self.whole_fan(to).len() { from } else { to };
        self.fan(hub).filter_map(move |triangle| {
            let corners = self.triangles[triangle as usize];
            let has = |end: u32| (corners[0] == end) | (corners[1] == end) | (corners[2] == end);
            (has(from) & has(to))
                .then(|| (triangle, self.vertex(corners[0] ^ corners[1] ^ corners[2] ^ from ^ to)))
        })
    }
}

/// For each vertex, the index of the first that equals it.
fn first_equal_vertices(vertices: &[Vec3]) -> Vec<u32> {
    let mut sorted: Vec<([Fx; 3], u32)> = vertices.iter().map(|vertex| vertex.to_array()).zip(0..).collect();
    sorted.sort_unstable();
    let mut first_equal = vec![0; vertices.len()];
    for equals in sorted.chunk_by(|a, b| a.0 == b.0) {
        for &(_, index) in equals {
            first_equal[index as usize] = equals[0].1;
        }
    }
    first_equal
}

/// The triangles at each vertex in one list, and where each vertex's share of it starts.
fn fans(vertex_count: usize, triangles: &[[u32; 3]]) -> (Vec<u32>, Vec<u32>) {
    let mut starts = vec![0_u32; vertex_count + 1];
    for &corner in triangles.as_flattened() {
        starts[corner as usize] += 1;
    }
    for vertex in 1..starts.len() {
        starts[vertex] += starts[vertex - 1];
    }
    // Each entry is now its fan's end, and filling the fans backwards walks it down to the start.
    let mut fans = vec![0; 3 * triangles.len()];
    for (index, triangle) in triangles.iter().enumerate().rev() {
        for &corner in triangle {
            starts[corner as usize] -= 1;
            fans[starts[corner as usize] as usize] = index as u32;
        }
    }
    (fans, starts)
}
