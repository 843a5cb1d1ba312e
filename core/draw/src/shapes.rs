//! Meshes of bodies' shapes.

use core::f64::consts::FRAC_PI_2;

use glam::{DAffine3, DVec2, DVec3};
use tautline_base::error::within;
use tautline_base::limits::MAX_DRAWN_SIDES;
use tautline_engine::{Error, GeometryView, Shape};

use super::Mesh;
use super::mesh::circle;

impl Mesh {
    /// A shape in its body's space. What is round gets `sides` sides and smooth normals. Flat faces
    /// are textured in metres, and round ones once over.
    ///
    /// # Errors
    /// `sides` is less than 3, or more than [`MAX_DRAWN_SIDES`].
    pub fn of_shape(shape: &Shape, sides: u32) -> Result<Self, Error> {
        within("sides", sides, 3..=MAX_DRAWN_SIDES).map_err(|fault| fault.of("style", ""))?;
        let mut mesh = Self::default();
        mesh.add_shape(shape, DAffine3::IDENTITY, sides);
        Ok(mesh)
    }

    fn add_shape(&mut self, shape: &Shape, place: DAffine3, sides: u32) {
        match *shape {
            Shape::Sphere { radius } => self.add_capsule(radius.to_f64(), 0.0, place, sides),
            Shape::Capsule { radius, half_height } => {
                self.add_capsule(radius.to_f64(), half_height.to_f64(), place, sides);
            }
            Shape::Cylinder { radius, half_height } => {
                let [rim, top] = [DVec2::X * radius.to_f64(), DVec2::Y * half_height.to_f64()];
                for (from, to, normal) in [
                    (-top, rim - top, DVec2::NEG_Y),
                    (rim - top, rim + top, DVec2::X),
                    (rim + top, top, DVec2::Y),
                ] {
                    self.add_turned([(from, normal, 0.0), (to, normal, 1.0)].into_iter(), place, sides);
                }
            }
            Shape::Box { half_extents } => self.add_box(half_extents.into(), place),
            Shape::Shared(ref geometry) => match geometry.view() {
                GeometryView::Hull { vertices, triangles, .. }
                | GeometryView::Mesh { vertices, triangles, .. }
                | GeometryView::HeightField { vertices, triangles, .. } => {
                    let corner = |index: u32| DVec3::from(vertices[index as usize]);
                    triangles.iter().for_each(|triangle| self.add_face(&triangle.map(corner), place));
                }
                GeometryView::Compound { parts, .. } => {
                    for (pose, part) in parts {
                        let local =
                            DAffine3::from_rotation_translation(pose.rotation.into(), pose.position.into());
                        self.add_shape(part, place * local, sides);
                    }
                }
                GeometryView::Unlinked => {}
                view => unreachable!("{view:?} has no drawing"),
            },
            _ => unreachable!("{shape:?} has no drawing"),
        }
    }

    fn add_box(&mut self, half: DVec3, place: DAffine3) {
        for axis in 0..3 {
            let [out, u, v] = [0, 1, 2].map(|step| DVec3::AXES[(axis + step) % 3] * half);
            for (out, u) in [(out, u), (-out, -u)] {
                self.add_face(&[out - u - v, out + u - v, out + u + v, out - u + v], place);
            }
        }
    }

    /// Adds a flat convex polygon.
    fn add_face(&mut self, corners: &[DVec3], place: DAffine3) {
        let (first, normal) = (self.vertex_count(), (corners[1] - corners[0]).cross(corners[2] - corners[0]));
        let axis = normal.abs().max_position();
        for &corner in corners {
            let uv = DVec2::new(corner[(axis + 1) % 3], corner[(axis + 2) % 3]);
            self.push(place.transform_point3(corner), place.transform_vector3(normal), uv);
        }
        self.triangles.extend((first + 2..self.vertex_count()).map(|last| [first, last - 1, last]));
    }

    fn add_capsule(&mut self, radius: f64, half_height: f64, place: DAffine3, sides: u32) {
        let steps = sides.div_ceil(4);
        let point = |step: u32, center: f64| {
            let share = f64::from(step) / f64::from(steps);
            let mut normal = DVec2::from_angle(FRAC_PI_2 * (share - 1.0));
            if step.is_multiple_of(2 * steps) {
                normal.x = 0.0;
            }
            (normal * radius + DVec2::Y * center, normal, share / 2.0)
        };
        let lower = (0..=steps).map(|step| point(step, -half_height));
        let upper = (steps + u32::from(half_height == 0.0)..=2 * steps).map(|step| point(step, half_height));
        self.add_turned(lower.chain(upper), place, sides);
    }

    /// Turns a profile about y. It runs upward, and gives each point's normal and v.
    fn add_turned(
        &mut self,
        profile: impl Iterator<Item = (DVec2, DVec2, f64)>,
        place: DAffine3,
        sides: u32,
    ) {
        let first = self.triangles.len();
        for (ring, (point, normal, v)) in profile.enumerate() {
            for (u, round) in circle(sides) {
                let turned = |flat: DVec2| DVec3::new(flat.x * round.x, flat.y, -flat.x * round.y);
                self.push(
                    place.transform_point3(turned(point)),
                    place.transform_vector3(turned(normal)),
                    DVec2::new(u, v),
                );
            }
            if ring > 0 {
                self.join_rings(sides);
            }
        }
        // A ring on the axis is one point, so half of its triangles have no area.
        let positions = &self.positions;
        let is_empty = |triangle: &mut [u32; 3]| {
            let [a, b, c] = triangle.map(|index| positions[index as usize]);
            a == b || b == c
        };
        self.triangles.extract_if(first.., is_empty).for_each(drop);
    }
}
