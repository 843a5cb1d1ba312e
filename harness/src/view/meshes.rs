//! The meshes of a film, each stored once however many objects share it.

use std::collections::HashMap;

use tautline::draw::Mesh;
use tautline::{GeometryView, Shape};

use super::coding::put_triples;

const SIDES: u32 = 40;
const STEPS_TO_A_METRE: f64 = 1e5;
const STEPS_TO_A_NORMAL: f64 = 500.0;

/// For each mesh: its positions, its normals and its triangles. One without normals has flat faces.
#[derive(Default)]
pub struct Meshes {
    pub bytes: Vec<u8>,
    pub count: usize,
    shapes: HashMap<Shape, usize>,
    sheets: HashMap<Vec<[u32; 3]>, usize>,
}

impl Meshes {
    pub fn of_shape(&mut self, shape: &Shape) -> usize {
        if let Some(&index) = self.shapes.get(shape) {
            return index;
        }
        let view = if let Shape::Shared(geometry) = shape { Some(geometry.view()) } else { None };
        let index = match view {
            // These can be large, and a normal for each face would take six times the vertices.
            Some(
                GeometryView::Hull { vertices, triangles, .. }
                | GeometryView::Mesh { vertices, triangles, .. }
                | GeometryView::HeightField { vertices, triangles, .. },
            ) => {
                let positions = vertices.iter().map(|vertex| vertex.to_array().map(|part| part.to_f64()));
                self.add(&positions.collect::<Vec<_>>(), &[], triangles)
            }
            _ => {
                let mesh = Mesh::of_shape(shape, SIDES).expect("the count of sides is allowed");
                let positions = mesh.positions.iter().map(|position| position.map(f64::from));
                self.add(&positions.collect::<Vec<_>>(), &mesh.normals, &mesh.triangles)
            }
        };
        self.shapes.insert(shape.clone(), index);
        index
    }

    /// The mesh of a [`Form::Sheet`](super::figure::Form::Sheet).
    pub fn of_sheet(&mut self, triangles: &[[u32; 3]]) -> usize {
        if let Some(&index) = self.sheets.get(triangles) {
            return index;
        }
        let index = self.add(&[], &[], triangles);
        self.sheets.insert(triangles.into(), index);
        index
    }

    fn add(&mut self, positions: &[[f64; 3]], normals: &[[f32; 3]], triangles: &[[u32; 3]]) -> usize {
        let steps = |parts: [f64; 3], scale: f64| parts.map(|part| (part * scale).round() as i64);
        let bytes = &mut self.bytes;
        put_triples(bytes, positions.iter().map(|&position| steps(position, STEPS_TO_A_METRE)));
        put_triples(bytes, normals.iter().map(|normal| steps(normal.map(f64::from), STEPS_TO_A_NORMAL)));
        put_triples(bytes, triangles.iter().map(|triangle| triangle.map(i64::from)));
        self.count += 1;
        self.count - 1
    }
}
