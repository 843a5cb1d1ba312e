//! What a renderer keeps for one rod, cloth or soft body.

use alloc::vec::Vec;

use glam::{DQuat, DVec2, DVec3};
use tautline_base::error::within;
use tautline_base::limits::MAX_DRAWN_SIDES;
use tautline_engine::internal::{grid, rest_tangents};
use tautline_engine::{Actor, Error, Vec3};

use super::mesh::circle;
use super::{Mesh, within_tick};

/// One actor's mesh, in buffers that each update reuses.
///
/// A rod is a closed tube whose texture turns with its twist. A cloth or a soft body has one vertex for
/// each particle, in their order, with smooth normals. Draw both sides of a cloth.
///
/// ```
/// # mod tautline { pub use tautline_draw as draw; pub use tautline_engine::*; }
/// use tautline::draw::ActorDrawing;
/// use tautline::{ActorDef, World, vec3};
///
/// let mut world = World::default();
/// let flag = world.create_actor(ActorDef::cloth_grid(vec3!(0, 0, 0), [vec3!(2, 0, 0), vec3!(0, 1, 0)], [9, 5]))?;
/// let mut drawing = ActorDrawing::default();
/// drawing.update(&world[flag]);
/// assert_eq!((drawing.mesh().triangles.len(), drawing.mesh().normals[0]), (64, [0.0, 0.0, 1.0]));
/// # Ok::<(), tautline::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ActorDrawing {
    sides: u32,
    origin: Vec3,
    points: Vec<DVec3>,
    normals: Vec<DVec3>,
    mesh: Mesh,
}

impl Default for ActorDrawing {
    /// One that gives a rod 8 sides.
    fn default() -> Self {
        Self { sides: 8, origin: Vec3::ZERO, points: Vec::new(), normals: Vec::new(), mesh: Mesh::default() }
    }
}

impl ActorDrawing {
    /// A drawing that gives a rod so many sides. It is empty until its first update.
    ///
    /// # Errors
    /// They are fewer than 3, or beyond the [`limits`](tautline_base::limits).
    pub fn new(sides: u32) -> Result<Self, Error> {
        within("sides", sides, 3..=MAX_DRAWN_SIDES).map_err(|fault| fault.of("style", ""))?;
        Ok(Self { sides, ..Self::default() })
    }

    /// Makes later updates give positions relative to a point, such as the camera.
    pub fn set_origin(&mut self, origin: Vec3) {
        self.origin = origin;
    }

    /// Draws an actor as it is.
    pub fn update(&mut self, actor: &Actor) {
        self.update_between(actor, actor, 1.0);
    }

    /// Draws an actor at a `share`, from 0 to 1, of the way from one tick to the next. If `before` has
    /// other particles, it draws `after`.
    pub fn update_between(&mut self, before: &Actor, after: &Actor, share: f32) {
        let is_same = before.particles().len() == after.particles().len()
            && rest_tangents(before).is_some() == rest_tangents(after).is_some();
        let (before, share) = (if is_same { before } else { after }, within_tick(share));
        let between = |(&from, &to): (&Vec3, &Vec3)| {
            DVec3::from(from - self.origin).lerp((to - self.origin).into(), share)
        };
        self.points.clear();
        self.points.extend(before.particles().iter().zip(after.particles()).map(between));
        self.mesh.clear();
        if rest_tangents(after).is_some() { self.tube(before, after, share) } else { self.surface(after) }
    }

    /// The mesh, where the actor is.
    pub fn mesh(&self) -> &Mesh {
        &self.mesh
    }

    fn surface(&mut self, actor: &Actor) {
        self.mesh.triangles.extend(actor.triangles());
        self.normals.clear();
        self.normals.resize(self.points.len(), DVec3::ZERO);
        for triangle in &self.mesh.triangles {
            let [a, b, c] = triangle.map(|corner| self.points[corner as usize]);
            triangle.iter().for_each(|&corner| self.normals[corner as usize] += (b - a).cross(c - a));
        }
        let uv = unwrapping(actor);
        for (index, (&point, &normal)) in self.points.iter().zip(&self.normals).enumerate() {
            self.mesh.push(point, normal, uv(index));
        }
    }

    fn tube(&mut self, before: &Actor, after: &Actor, share: f64) {
        let Some(tangents) = rest_tangents(after) else { return };
        let (radius, last) = (after.props().radius.to_f64(), self.points.len() - 1);
        let tangent = |bone: usize| DVec3::from(tangents(bone.min(last - 1)));
        // The frame at rest is carried along without twist, so that only the rod's own shows.
        let (mut rest, mut ends) =
            (DQuat::from_rotation_arc(DVec3::Z, tangent(0).normalize()), [DQuat::IDENTITY; 2]);
        for (index, &center) in self.points.iter().enumerate() {
            let along = (tangent(index.saturating_sub(1)) + tangent(index)).normalize_or(tangent(index));
            rest = (DQuat::from_rotation_arc((rest * DVec3::Z).normalize(), along.normalize()) * rest)
                .normalize();
            let [from, to] = [before, after]
                .map(|rod| DQuat::from(rod.rotation(index as u32).unwrap_or_default()).normalize());
            let frame = from.slerp(to, share) * rest;
            for (u, point) in circle(self.sides) {
                let outward = frame * point.extend(0.0);
                self.mesh.push(center + outward * radius, outward, DVec2::new(u, index as f64 / last as f64));
            }
            ends[index.min(1)] = frame;
            if index > 0 {
                self.mesh.join_rings(self.sides);
            }
        }
        self.mesh.add_disc(self.points[0], ends[0], radius, -1.0, self.sides);
        self.mesh.add_disc(self.points[last], ends[1], radius, 1.0, self.sides);
    }
}

/// Each particle's texture coordinates: its place in a grid, or else in the rest shape as that is seen
/// along its thinnest axis.
fn unwrapping(actor: &Actor) -> impl Fn(usize) -> DVec2 {
    let rest = |index: usize| DVec3::from(actor.rest_particles()[index] - actor.rest_particles()[0]);
    let all = (0..actor.rest_particles().len()).map(rest);
    let (low, high) =
        all.fold((DVec3::ZERO, DVec3::ZERO), |(low, high), point| (low.min(point), high.max(point)));
    let axes = [[2, 1], [0, 2], [0, 1]][(high - low).min_position()];
    move |index| match grid(actor).map(|counts| counts.map(|count| count as usize)) {
        Some([nu, nv]) => {
            DVec2::new((index % nu) as f64 / (nu - 1) as f64, (index / nu) as f64 / (nv - 1) as f64)
        }
        None => axes.map(|axis| (rest(index) - low)[axis] / (high - low)[axis].max(f64::MIN_POSITIVE)).into(),
    }
}
