//! How mass is spread through a solid shape.

use serde::{Deserialize, Serialize};

use super::Shape;
use crate::{Fx, Quat, Vec3, Wide, fx, wide};

/// The spread of a body's mass, whatever its amount. Radii of gyration keep their digits where
/// moments of inertia would not: a moment is the mass times the square of its radius.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct MassShape {
    /// The centre of mass, in the body's space.
    pub center: Vec3,
    /// The turn from the principal axes to the body's.
    pub axes: Quat,
    /// The radius of gyration about each principal axis.
    pub gyration: Vec3,
}

impl MassShape {
    /// The spread of a uniform solid. Without a shape it is that of a ball of 0.5 m radius.
    pub fn of(shape: Option<&Shape>) -> Self {
        let square = |length: Fx| Wide::product(length, length);
        let squares = match *shape.unwrap_or(&Shape::Sphere { radius: fx!(0.5) }) {
            Shape::Sphere { radius } => [square(radius) * wide!(0.4); 3],
            Shape::Box { half_extents } => {
                let [x, y, z] = half_extents.to_array().map(|half| square(half) / wide!(3));
                [y + z, z + x, x + y]
            }
            Shape::Cylinder { radius, half_height } => {
                let across = square(radius).scaled(-2) + square(half_height) / wide!(3);
                [across, square(radius).scaled(-1), across]
            }
            Shape::Capsule { radius, half_height } => {
                let (r, h) = (square(radius), square(half_height));
                let barrel =
                    Wide::from(half_height.times(3)) / Wide::from(half_height.times(3) + radius.times(2));
                let blend =
                    |of_barrel: Wide, of_caps: Wide| barrel * of_barrel + (Wide::ONE - barrel) * of_caps;
                let caps_across = r * wide!(0.4) + h + Wide::product(radius, half_height) * wide!(0.75);
                let across = blend(r.scaled(-2) + h / wide!(3), caps_across);
                [across, blend(r.scaled(-1), r * wide!(0.4)), across]
            }
        };
        let gyration = Vec3::from(squares.map(|square| square.sqrt().to_fx()));
        Self { center: Vec3::ZERO, axes: Quat::IDENTITY, gyration }
    }
}
