//! How mass is spread through a solid shape.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};
use tautline_base::limits::MIN_SIZE;
use tautline_base::{Fx, Mat3, Quat, Vec3, Wide, fx, wide};

use crate::Shape;
use crate::convex::Core;
use crate::moments::Moments;
use crate::shape::Layout;

const PI: Wide = wide!(3.14159265358979323846);

/// The spread of a body's mass, whatever its amount. Radii of gyration keep their digits where
/// moments of inertia would not: a moment is the mass times the square of its radius.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MassShape {
    /// The centre of mass, in the body's space.
    pub center: Vec3,
    /// The turn from the principal axes to the body's.
    pub axes: Quat,
    /// The radius of gyration about each principal axis.
    pub gyration: Vec3,
}

impl MassShape {
    /// The spread of a uniform solid. Without a shape it is that of a ball of 0.5 m radius. A mesh
    /// or a height field counts as a box of its size about the body's origin.
    pub fn of(shape: Option<&Shape>) -> Self {
        let moments = Moments::of(shape.unwrap_or(&Shape::Sphere { radius: fx!(0.5) }));
        let axes = moments.principal_axes();
        let [x, y, z] = Mat3::from(axes).columns.map(|axis| moments.between(axis, axis));
        let gyration = Vec3::from([y + z, z + x, x + y].map(|square| square.sqrt().to_fx()));
        Self { center: moments.center, axes, gyration }
    }
}

#[cfg(test)]
impl Shape {
    /// The volume in m³, which is zero for a shape that is not solid. Where a compound's parts
    /// overlap, each counts.
    pub fn volume(&self) -> Wide {
        Moments::of(self).volume
    }
}

impl Moments {
    fn of(shape: &Shape) -> Self {
        match shape.layout() {
            Layout::Convex(core, radius) => Self::of_convex(&core, radius),
            Layout::Compound(compound) => {
                let parts = compound.parts.iter().map(|(pose, part)| Self::of(part).placed(pose));
                Self::sum(&parts.collect::<Vec<_>>())
            }
            Layout::Mesh(mesh) => Self::hollow(mesh.tree.bounds().half_extents()),
            Layout::Unlinked => Self::hollow(Vec3::ZERO),
        }
    }

    pub fn of_convex(core: &Core, rounding: Fx) -> Self {
        let square = |length: Fx| Wide::product(length, length);
        match *core {
            Core::Point => Self::of_capsule(rounding, Fx::ZERO),
            Core::Segment { half_height } => Self::of_capsule(rounding, half_height),
            Core::Box { half_extents: half } => {
                let volume = Wide::product(half.x, half.y).times(8) * half.z;
                Self::aligned(volume, half.to_array().map(|half| square(half) / wide!(3)))
            }
            Core::Cylinder { radius, half_height } => {
                let (across, along) = (square(radius).scaled(-2), square(half_height) / wide!(3));
                Self::aligned(PI * square(radius) * half_height.times(2), [across, along, across])
            }
            Core::Hull(hull) => hull.moments,
            Core::Triangle { .. } => Self::hollow(Vec3::ZERO),
        }
    }

    fn of_capsule(radius: Fx, half_height: Fx) -> Self {
        let (r, h) = (Wide::product(radius, radius), Wide::product(half_height, half_height));
        let whole = Wide::from(half_height.times(3) + radius.times(2));
        let barrel = Wide::from(half_height.times(3)) / whole;
        let blend = |of_barrel: Wide, of_caps: Wide| barrel * of_barrel + (Wide::ONE - barrel) * of_caps;
        let across = blend(r.scaled(-2), r * wide!(0.2));
        let along =
            blend(h / wide!(3), r * wide!(0.2) + h + Wide::product(radius, half_height) * wide!(0.75));
        Self::aligned(PI * r * whole / wide!(1.5), [across, along, across])
    }

    /// The spread of a box, without its volume.
    fn hollow(half_extents: Vec3) -> Self {
        let half_extents = half_extents.map(|half| half.max(MIN_SIZE));
        Self { volume: Wide::ZERO, ..Self::of_convex(&Core::Box { half_extents }, Fx::ZERO) }
    }
}
