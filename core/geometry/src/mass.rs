//! How mass is spread through a solid shape.

use alloc::vec::Vec;
use core::array;

use serde::{Deserialize, Serialize};
use tautline_base::limits::MIN_SIZE;
use tautline_base::{Fx, Mat3, Pose, Quat, Vec3, Wide, fx, wide};

use super::Shape;
use super::convex::Core;
use super::shape::Layout;

const PI: Wide = wide!(3.14159265358979323846);
/// Each sweep of the search for principal axes about doubles their digits.
const MAX_SWEEPS: u32 = 8;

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
    #[doc(hidden)]
    pub fn volume(&self) -> Wide {
        Moments::of(self).volume
    }
}

/// A solid's volume, its centre, and the mean products of its points' offsets from that centre.
/// Means stay within range from a millimetre to kilometres, where integrals would not.
#[derive(Clone, Copy)]
pub(super) struct Moments {
    pub volume: Wide,
    pub center: Vec3,
    covariance: [[Wide; 3]; 3],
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

    fn aligned(volume: Wide, variances: [Wide; 3]) -> Self {
        Self {
            volume,
            center: Vec3::ZERO,
            covariance: table(|i, j| if i == j { variances[i] } else { Wide::ZERO }),
        }
    }

    /// The moments of a closed convex surface, as tetrahedra that share its first vertex.
    pub fn of_polyhedron(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Self {
        let tetrahedron = |triangle: &[u32; 3]| {
            let columns = triangle.map(|corner| vertices[corner as usize] - vertices[0]);
            let middle = columns.into_iter().sum::<Vec3>().map(|sum| sum.over(4));
            let arms =
                [columns[0], columns[1], columns[2], Vec3::ZERO].map(|corner| (corner - middle).to_array());
            let products =
                |i: usize, j: usize| arms.iter().map(|arm| Wide::product(arm[i], arm[j])).sum::<Wide>();
            Self {
                volume: Mat3 { columns }.determinant() / wide!(6),
                center: vertices[0] + middle,
                covariance: table(|i, j| products(i, j) / wide!(20)),
            }
        };
        Self::sum(&triangles.iter().map(tetrahedron).collect::<Vec<_>>())
    }

    fn sum(parts: &[Self]) -> Self {
        let volume: Wide = parts.iter().map(|part| part.volume).sum();
        let mean = |value: &dyn Fn(&Self) -> Wide| -> Wide {
            parts.iter().map(|part| part.volume / volume * value(part)).sum()
        };
        let center = Vec3::from(array::from_fn(|i| mean(&|part| part.center.to_array()[i].into()).to_fx()));
        let covariance = table(|i, j| {
            mean(&|part| {
                let arm = (part.center - center).to_array();
                part.covariance[i][j] + Wide::product(arm[i], arm[j])
            })
        });
        Self { volume, center, covariance }
    }

    fn placed(&self, pose: &Pose) -> Self {
        let rows = Mat3::from(pose.rotation).transpose().columns;
        let covariance = table(|i, j| self.between(rows[i], rows[j]));
        Self { volume: self.volume, center: pose.to_world(self.center), covariance }
    }

    /// The mean product of the offsets along two directions.
    fn between(&self, a: Vec3, b: Vec3) -> Wide {
        let (a, b) = (a.to_array(), b.to_array());
        table(|i, j| self.covariance[i][j] * Wide::product(a[i], b[j])).into_iter().flatten().sum()
    }

    /// Jacobi's method: turns about each axis in turn until the other two are uncorrelated.
    fn principal_axes(&self) -> Quat {
        let mut axes = Quat::IDENTITY;
        for about in (0..MAX_SWEEPS).flat_map(|_| 0..3) {
            let columns = Mat3::from(axes).columns;
            let (p, q) = (columns[(about + 1) % 3], columns[(about + 2) % 3]);
            let (along_p, along_q, coupling) = (self.between(p, p), self.between(q, q), self.between(p, q));
            if coupling.abs() <= (along_p + along_q).scaled(-28) {
                continue;
            }
            let scale = coupling.abs() + (along_p - along_q).abs();
            let (rise, run) = ((coupling.times(2) / scale).to_fx(), ((along_p - along_q) / scale).to_fx());
            let double_angle = if run < Fx::ZERO { (-rise).atan2(-run) } else { rise.atan2(run) };
            axes = (axes * Quat::from_axis_angle(Vec3::AXES[about], double_angle.half())).renormalized();
        }
        axes
    }
}

fn table(entry: impl Fn(usize, usize) -> Wide) -> [[Wide; 3]; 3] {
    array::from_fn(|i| array::from_fn(|j| entry(i, j)))
}
