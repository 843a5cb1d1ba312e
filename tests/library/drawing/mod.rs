//! Drawing, against geometry in closed form.

mod between;
mod bones;
mod segments;
mod shapes;
mod tackle;
mod tubes;

use std::collections::BTreeMap;
use std::f32::consts::TAU;

use glam::Vec3;
use tautline::draw::{Mesh, RopeDrawing, Style};
use tautline::{Place, Rope, RopeDef, World};

/// A rope of a length, with its particles at these points.
fn rope(length: f32, points: impl IntoIterator<Item = Vec3>) -> Rope {
    let points: Vec<tautline::Vec3> = points.into_iter().map(|point| point.try_into().unwrap()).collect();
    let straight = [Vec3::ZERO, Vec3::X * length].map(|end| end.try_into().unwrap());
    let mut world = World::default();
    let id = world
        .create_rope(RopeDef::through(straight).subdivide(false).segments(points.len() as u32 - 1))
        .unwrap();
    for (index, &point) in (0..).zip(&points) {
        world.set_particle_position(id, Place::Particle(index), point).unwrap();
    }
    world[id].clone()
}

/// Along x from the origin.
fn straight(length: f32, segments: u32) -> Rope {
    rope(length, (0..=segments).map(|index| Vec3::X * (length * index as f32 / segments as f32)))
}

/// Part of the unit circle about z, from +x.
fn arc(angle: f32, segments: u32) -> Rope {
    let step = angle / segments as f32;
    let points = (0..=segments).map(|index| glam::Vec2::from_angle(step * index as f32).extend(0.0));
    rope(2.0 * (step / 2.0).sin() * segments as f32, points)
}

fn drawn(style: Style, rope: &Rope) -> RopeDrawing {
    let mut drawing = RopeDrawing::new(style).unwrap();
    drawing.update(rope);
    drawing
}

fn posed(drawing: &RopeDrawing) -> Mesh {
    let mut mesh = Mesh::default();
    drawing.pose_into(&mut mesh);
    mesh
}

fn vectors(floats: &[[f32; 3]]) -> Vec<Vec3> {
    floats.iter().map(|&floats| floats.into()).collect()
}

/// The area of a regular polygon with its corners on a circle.
fn polygon_area(radius: f32, sides: u32) -> f32 {
    sides as f32 / 2.0 * (TAU / sides as f32).sin() * radius * radius
}

/// The volume inside a mesh, which must be closed and face outward with its normals.
#[track_caller]
fn volume(mesh: &Mesh) -> f32 {
    let (points, mut edges, mut volume) = (vectors(&mesh.positions), BTreeMap::new(), 0.0);
    for triangle in &mesh.triangles {
        let [a, b, c] = triangle.map(|index| points[index as usize]);
        volume += a.as_dvec3().dot(b.as_dvec3().cross(c.as_dvec3())) / 6.0;
        for normal in triangle.map(|index| Vec3::from(mesh.normals[index as usize])) {
            assert!(
                normal.is_normalized() && normal.dot((b - a).cross(c - a)) > -1e-7,
                "{normal} faces inward"
            );
        }
        let [a, b, c] = [a, b, c].map(|point| (point * 4321.0).round().as_ivec3().to_array());
        for (from, to) in [(a, b), (b, c), (c, a)] {
            *edges.entry((from.min(to), from.max(to))).or_insert(0) += from.cmp(&to) as i32;
        }
    }
    assert!(edges.values().all(|&excess| excess == 0), "the mesh has a hole");
    volume as f32
}

#[track_caller]
fn assert_near(found: f32, wanted: f32, margin: f32) {
    assert!((found - wanted).abs() <= margin, "{found}, want {wanted} ±{margin}");
}

#[track_caller]
fn assert_at(found: impl Into<Vec3>, wanted: impl Into<Vec3>) {
    let (found, wanted) = (found.into(), wanted.into());
    assert!(found.distance(wanted) < 1e-5, "{found}, want {wanted}");
}

/// Each way to draw a tube.
fn styles() -> [Style; 4] {
    [(false, false), (false, true), (true, false), (true, true)]
        .map(|(bones, smooth)| Style::default().use_bones(bones).smooth(smooth))
}
