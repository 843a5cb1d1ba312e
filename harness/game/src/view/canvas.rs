//! Gathers triangles in world space, in batches that macroquad draws with one call each.

use std::f32::consts::TAU;

use macroquad::prelude::{Color, Mat4, Quat, Vec2, Vec3, Vertex, draw_mesh, vec3};
use tautline::draw::Mesh;
use tautline::{Error, Fx, Shape};

pub const BATCH_VERTICES: usize = 30_000;
pub const BATCH_INDICES: usize = 90_000;

/// The pattern that solid.frag gives a surface.
#[derive(Clone, Copy)]
pub enum Finish {
    Plain,
    Planks,
    Concrete,
    Strands,
    Ribs,
    Hazard,
}

#[derive(Clone, Copy)]
pub struct Paint(pub Color, pub Finish);

impl From<Color> for Paint {
    fn from(color: Color) -> Self {
        Self(color, Finish::Plain)
    }
}

impl From<u32> for Paint {
    fn from(hex: u32) -> Self {
        Color::from_hex(hex).into()
    }
}

impl Finish {
    pub fn of(self, hex: u32) -> Paint {
        Paint(Color::from_hex(hex), self)
    }
}

#[derive(Default)]
struct Batches(Vec<macroquad::models::Mesh>);

impl Batches {
    fn add(&mut self, mesh: &Mesh, matrix: Mat4, Paint(color, finish): Paint) {
        let has_room = |batch: &macroquad::models::Mesh| {
            batch.vertices.len() + mesh.positions.len() < BATCH_VERTICES
                && batch.indices.len() + 3 * mesh.triangles.len() < BATCH_INDICES
        };
        let index = self.0.iter().position(has_room).unwrap_or_else(|| {
            self.0.push(macroquad::models::Mesh { vertices: Vec::new(), indices: Vec::new(), texture: None });
            self.0.len() - 1
        });
        let (batch, color) = (&mut self.0[index], color.into());
        let first = batch.vertices.len() as u32;
        batch.indices.extend(mesh.triangles.as_flattened().iter().map(|index| (first + index) as u16));
        let corners = mesh.positions.iter().zip(&mesh.normals).zip(&mesh.uvs);
        batch.vertices.extend(corners.map(|((&position, &normal), &uv)| Vertex {
            position: matrix.transform_point3(position.into()),
            normal: matrix.transform_vector3(normal.into()).extend(f32::from(finish as u8)),
            uv: uv.into(),
            color,
        }));
    }
}

pub struct Canvas {
    batches: Batches,
    /// Each reaches 1 from its middle.
    cube: Mesh,
    ball: Mesh,
    drum: Mesh,
    /// The mesh that is being made.
    scratch: Mesh,
}

impl Canvas {
    pub fn new() -> Result<Self, Error> {
        Ok(Self {
            batches: Batches::default(),
            cube: Mesh::of_shape(&Shape::Box { half_extents: tautline::Vec3::splat(Fx::ONE) }, 4)?,
            ball: Mesh::of_shape(&Shape::Sphere { radius: Fx::ONE }, 12)?,
            drum: Mesh::of_shape(&Shape::Cylinder { radius: Fx::ONE, half_height: Fx::ONE }, 14)?,
            scratch: Mesh::default(),
        })
    }

    pub fn clear(&mut self) {
        for batch in &mut self.batches.0 {
            batch.vertices.clear();
            batch.indices.clear();
        }
    }

    pub fn submit(&self) {
        self.batches.0.iter().for_each(draw_mesh);
    }

    pub fn mesh(&mut self, mesh: &Mesh, matrix: Mat4, paint: impl Into<Paint>) {
        self.batches.add(mesh, matrix, paint.into());
    }

    /// A box in some body's space. Its pattern is laid in metres.
    pub fn cuboid(&mut self, space: Mat4, middle: Vec3, half: Vec3, paint: impl Into<Paint>) {
        let Self { scratch, cube, .. } = self;
        scratch.clone_from(cube);
        for ((position, normal), uv) in scratch.positions.iter_mut().zip(&cube.normals).zip(&mut scratch.uvs)
        {
            let at = middle + Vec3::from(*position) * half;
            *position = at.into();
            *uv = if normal[1] == 0.0 { [at.x + at.z, at.y] } else { [at.x, at.z] };
        }
        self.batches.add(scratch, space, paint.into());
    }

    /// A square bar between two points.
    pub fn bar(&mut self, space: Mat4, [from, to]: [Vec3; 2], radius: f32, paint: impl Into<Paint>) {
        self.batches.add(&self.cube, space * between(from, to, radius), paint.into());
    }

    pub fn drum(&mut self, space: Mat4, [from, to]: [Vec3; 2], radius: f32, paint: impl Into<Paint>) {
        self.batches.add(&self.drum, space * between(from, to, radius), paint.into());
    }

    pub fn ball(&mut self, middle: Vec3, radius: f32, paint: impl Into<Paint>) {
        let matrix = Mat4::from_scale_rotation_translation(Vec3::splat(radius), Quat::IDENTITY, middle);
        self.batches.add(&self.ball, matrix, paint.into());
    }

    /// A level ring. Its outer edge takes the last two radii in turn, which can give it teeth.
    pub fn ring(&mut self, middle: Vec3, [inner, outer @ ..]: [f32; 3], turn: f32, paint: impl Into<Paint>) {
        const SIDES: u32 = 32;
        let Mesh { positions, normals, uvs, triangles, .. } = &mut self.scratch;
        positions.clear();
        triangles.clear();
        for side in 0..SIDES {
            let way = Vec2::from_angle(turn + TAU * side as f32 / SIDES as f32);
            let radii = [inner, outer[side as usize % 2]];
            positions.extend(radii.map(|radius| (middle + vec3(way.x, 0.0, way.y) * radius).to_array()));
            let (here, next) = (2 * side, 2 * ((side + 1) % SIDES));
            triangles.extend([[here, next, here + 1], [next, next + 1, here + 1]]);
        }
        normals.clear();
        normals.resize(positions.len(), Vec3::Y.into());
        uvs.resize(positions.len(), [0.0; 2]);
        self.batches.add(&self.scratch, Mat4::IDENTITY, paint.into());
    }

    /// A square lattice girder, whose braces zigzag in so many bays.
    pub fn girder(&mut self, space: Mat4, [from, to]: [Vec3; 2], half_width: f32, bays: u8, color: Color) {
        let frame = between(from, to, half_width);
        let corner = |index: u8, bay: u8| {
            let (x, z) = [(1.0, 1.0), (1.0, -1.0), (-1.0, -1.0), (-1.0, 1.0)][usize::from(index % 4)];
            frame.transform_point3(vec3(x, 2.0 * f32::from(bay) / f32::from(bays) - 1.0, z))
        };
        for side in 0..4 {
            self.bar(space, [corner(side, 0), corner(side, bays)], 0.03 + half_width * 0.08, color);
            for bay in 0..bays {
                let brace = [corner(side + bay % 2, bay), corner(side + 1 - bay % 2, bay + 1)];
                self.bar(space, brace, 0.02 + half_width * 0.04, color);
            }
        }
    }
}

/// Takes a shape that reaches 1 from its middle, and lays its y axis from one point to another.
fn between(from: Vec3, to: Vec3, radius: f32) -> Mat4 {
    let rotation = Quat::from_rotation_arc(Vec3::Y, (to - from).try_normalize().unwrap_or(Vec3::Y));
    Mat4::from_scale_rotation_translation(
        vec3(radius, from.distance(to) / 2.0, radius),
        rotation,
        (from + to) / 2.0,
    )
}
