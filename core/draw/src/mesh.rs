//! Triangles in buffers that a GPU takes as they are.

use alloc::vec::Vec;

use glam::{DQuat, DVec2, DVec3, Mat3, Mat4, Vec3};

use super::Matrix;
use super::bones::Skin;

/// A triangle mesh, with one buffer for each attribute. `as_flattened` gives a buffer's plain numbers.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Mesh {
    /// In metres.
    pub positions: Vec<[f32; 3]>,
    /// Of unit length.
    pub normals: Vec<[f32; 3]>,
    /// Texture coordinates.
    pub uvs: Vec<[f32; 2]>,
    /// The bones that move each vertex. Empty unless the mesh is skinned.
    pub joints: Vec<[u16; 4]>,
    /// Those bones' weights, which add up to 1. Empty unless the mesh is skinned.
    pub weights: Vec<[f32; 4]>,
    /// Indices of vertices, anticlockwise from outside.
    pub triangles: Vec<[u32; 3]>,
}

impl Mesh {
    /// A mesh without bones, such as a [`SegmentMesh`](super::SegmentMesh) takes.
    pub fn new(
        positions: Vec<[f32; 3]>,
        normals: Vec<[f32; 3]>,
        uvs: Vec<[f32; 2]>,
        triangles: Vec<[u32; 3]>,
    ) -> Self {
        Self { positions, normals, uvs, triangles, ..Self::default() }
    }

    /// Whether its vertices are in the bind pose, to be moved by bones.
    pub fn is_skinned(&self) -> bool {
        !self.joints.is_empty()
    }

    pub(super) fn clear(&mut self) {
        self.positions.clear();
        self.normals.clear();
        self.uvs.clear();
        self.joints.clear();
        self.weights.clear();
        self.triangles.clear();
    }

    pub(super) fn vertex_count(&self) -> u32 {
        self.positions.len() as u32
    }

    pub(super) fn push(&mut self, position: DVec3, normal: DVec3, uv: DVec2) {
        self.positions.push(position.as_vec3().into());
        self.normals.push(normal.normalize_or(DVec3::Y).as_vec3().into());
        self.uvs.push(uv.as_vec2().into());
    }

    /// Gives a skin to the vertices that have none yet.
    pub(super) fn bind(&mut self, Skin([first, second], weight): Skin) {
        // glTF wants no bone named twice, and bone 0 where there is no weight.
        let (joints, weights) = match weight as f32 {
            ..=0.0 => ([first, 0], [1.0, 0.0]),
            1.0.. => ([second, 0], [1.0, 0.0]),
            weight => ([first, second], [1.0 - weight, weight]),
        };
        self.joints.resize(self.positions.len(), [joints[0] as u16, joints[1] as u16, 0, 0]);
        self.weights.resize(self.positions.len(), [weights[0], weights[1], 0.0, 0.0]);
    }

    /// Joins the last two rings of `sides + 1` vertices. Seen from the later ring, they run anticlockwise.
    pub(super) fn join_rings(&mut self, sides: u32) {
        let later = self.vertex_count() - (sides + 1);
        for (low, high) in (later - (sides + 1)..).zip(later..later + sides) {
            self.triangles.extend([[low, low + 1, high + 1], [low, high + 1, high]]);
        }
    }

    /// Closes a tube that runs along a frame's z axis. `facing` is 1 at its end, and −1 at its start.
    pub(super) fn add_disc(&mut self, position: DVec3, frame: DQuat, radius: f64, facing: f64, sides: u32) {
        let center = self.vertex_count();
        for point in [DVec2::ZERO].into_iter().chain(circle(sides).map(|(_, point)| point)) {
            self.push(
                position + frame * point.extend(0.0) * radius,
                frame * DVec3::Z * facing,
                (point + 1.0) / 2.0,
            );
        }
        let fan = |rim| if facing > 0.0 { [center, rim, rim + 1] } else { [center, rim + 1, rim] };
        self.triangles.extend((center + 1..=center + sides).map(fan));
    }

    /// Becomes a mesh moved by its bones' matrices, as a vertex shader would move it.
    pub(super) fn pose(&mut self, source: &Self, matrices: &[Matrix]) {
        self.clear();
        self.positions.extend(&source.positions);
        self.normals.extend(&source.normals);
        self.uvs.extend(&source.uvs);
        self.triangles.extend(&source.triangles);
        let skins = source.joints.iter().zip(&source.weights);
        for ((position, normal), (joints, weights)) in
            self.positions.iter_mut().zip(&mut self.normals).zip(skins)
        {
            let part = |index: usize| {
                Mat4::from_cols_array_2d(&matrices[usize::from(joints[index])]) * weights[index]
            };
            let blend = part(0) + part(1);
            *position = blend.transform_point3(Vec3::from(*position)).into();
            // The cofactors turn normals rightly, even where a bone has no length.
            let Mat3 { x_axis: x, y_axis: y, z_axis: z } = Mat3::from_mat4(blend);
            let turned = Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * Vec3::from(*normal);
            *normal = turned.normalize_or(Vec3::from(*normal)).into();
        }
    }
}

/// The points of a unit circle with `sides` sides, the first of them twice, each with its share of the turn.
pub(super) fn circle(sides: u32) -> impl Iterator<Item = (f64, DVec2)> {
    let step = DVec2::from_angle(core::f64::consts::TAU / f64::from(sides));
    let points = core::iter::successors(Some(DVec2::X), move |&point| Some(step.rotate(point)));
    (0..)
        .zip(points.take(sides as usize).chain([DVec2::X]))
        .map(move |(index, point)| (f64::from(index) / f64::from(sides), point))
}
