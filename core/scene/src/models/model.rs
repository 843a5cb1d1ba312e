//! What a reader makes of a file, and the shapes that are made of that.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use std::path::PathBuf;

use tautline_base::limits::{MAX_MESH_VERTICES, MAX_SIZE, MAX_TRIANGLES};
use tautline_engine::{Fx, Shape, Vec3, fx};
use tautline_geometry::simplified_hull;

use super::{Form, Parsed};

/// A transform or a vertex beyond this may have saturated. Within it, areas are exact in an `i128`.
pub(super) const MAX_MAGNITUDE: Fx = fx!(1e9);

/// All of a file's surfaces together.
#[derive(Default)]
pub(super) struct Model {
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    /// For a format whose vertices can stand alone as a cloud of points, whether all of them are usable.
    pub point_cloud: Option<Parsed>,
    /// Why its faces make no mesh. Their corners can still make a hull.
    pub flaw: Option<String>,
    /// The other files that it was read from.
    pub buffer_files: Vec<PathBuf>,
}

impl Model {
    /// Refuses to grow beyond the largest mesh.
    pub fn check_room(&self, vertices: usize, triangles: usize) -> Parsed {
        let counts = [
            ("vertices", self.vertices.len().saturating_add(vertices), MAX_MESH_VERTICES),
            ("triangles", self.triangles.len().saturating_add(triangles), MAX_TRIANGLES),
        ];
        let excess = counts.into_iter().find(|&(_, count, most)| count > most as usize);
        excess.map_or(Ok(()), |(what, _, most)| Err(format!("it has more than {most} {what}")))
    }

    pub fn shape(&self, form: Form, scale: Vec3) -> Parsed<Shape> {
        let vertices: Vec<_> = self.vertices.iter().map(|vertex| vertex.scaled_by(scale)).collect();
        match (form, &self.flaw) {
            (Form::Hull, _) => self.hull(vertices),
            (Form::Mesh, Some(flaw)) => Err(flaw.clone()),
            (Form::Mesh, None) => {
                let (vertices, triangles) = self.surface(&vertices)?;
                Shape::mesh(&vertices, &triangles).map_err(|error| error.to_string())
            }
        }
    }

    /// The hull of its faces or, if they span no volume, of its cloud of points.
    fn hull(&self, vertices: Vec<Vec3>) -> Parsed<Shape> {
        let wrap = |points| Shape::hull(&simplified_hull(points)).map_err(|error| error.to_string());
        self.surface(&vertices).and_then(|(corners, _)| wrap(corners)).or_else(|problem| {
            self.point_cloud.clone().unwrap_or(Err(problem))?;
            check_reach(&vertices, 0..vertices.len() as u32, MAX_SIZE)?;
            wrap(vertices)
        })
    }

    /// The triangles that have an area once scaled, and the vertices that they use, both in file order.
    fn surface(&self, vertices: &[Vec3]) -> Parsed<(Vec<Vec3>, Vec<[u32; 3]>)> {
        // Corners that have saturated could coincide, and their triangle would vanish unseen.
        check_reach(vertices, self.triangles.iter().flatten().copied(), MAX_MAGNITUDE)?;
        let mut triangles = self.triangles.clone();
        triangles.retain(|triangle| has_area(triangle.map(|corner| vertices[corner as usize])));
        if triangles.is_empty() {
            return Err("it has no faces with an area".into());
        }
        check_reach(vertices, triangles.iter().flatten().copied(), MAX_SIZE)?;
        let used = renumber(triangles.as_flattened_mut());
        Ok((used.into_iter().map(|index| vertices[index as usize]).collect(), triangles))
    }
}

/// Numbers the vertices that some corners use from 0 on, in order, and gives their old numbers.
pub(super) fn renumber(corners: &mut [u32]) -> Vec<u32> {
    let mut used = corners.to_vec();
    used.sort();
    used.dedup();
    for corner in corners {
        *corner = used.partition_point(|index| index < corner) as u32;
    }
    used
}

/// Whether the exact cross product of two sides is other than zero.
fn has_area([a, b, c]: [Vec3; 3]) -> bool {
    let (p, q) = ((b - a).to_array(), (c - a).to_array());
    [(0, 1), (1, 2), (2, 0)].into_iter().any(|(u, v)| p[u].product(q[v]) != p[v].product(q[u]))
}

fn check_reach(vertices: &[Vec3], used: impl Iterator<Item = u32>, most: Fx) -> Parsed {
    used.filter(|&index| vertices[index as usize].max_norm() > most).min().map_or(Ok(()), |index| {
        let Vec3 { x, y, z } = vertices[index as usize];
        Err(format!(
            "vertex {index} is at [{x:.3}, {y:.3}, {z:.3}], more than {MAX_SIZE} m from the model's origin \
             on an axis; give a `scale`, or export it nearer and place its body"
        ))
    })
}
