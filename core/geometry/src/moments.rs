//! The volume moments of solids, from which their inertia follows.

use alloc::vec::Vec;
use core::array;

use tautline_base::{Fx, Mat3, Pose, Quat, Vec3, Wide, wide};

/// Each sweep of the search for principal axes about doubles their digits.
const MAX_SWEEPS: u32 = 8;

/// A solid's volume, its centre, and the mean products of its points' offsets from that centre.
/// Means stay within range from a millimetre to kilometres, where integrals would not.
#[derive(Clone, Copy)]
pub(super) struct Moments {
    pub volume: Wide,
    pub center: Vec3,
    pub(crate) covariance: [[Wide; 3]; 3],
}

impl Moments {
    pub(crate) fn aligned(volume: Wide, variances: [Wide; 3]) -> Self {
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

    pub(crate) fn sum(parts: &[Self]) -> Self {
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

    pub(crate) fn placed(&self, pose: &Pose) -> Self {
        let rows = Mat3::from(pose.rotation).transpose().columns;
        let covariance = table(|i, j| self.between(rows[i], rows[j]));
        Self { volume: self.volume, center: pose.to_world(self.center), covariance }
    }

    /// The mean product of the offsets along two directions.
    pub(crate) fn between(&self, a: Vec3, b: Vec3) -> Wide {
        let (a, b) = (a.to_array(), b.to_array());
        table(|i, j| self.covariance[i][j] * Wide::product(a[i], b[j])).into_iter().flatten().sum()
    }

    /// Jacobi's method: turns about each axis in turn until the other two are uncorrelated.
    pub(crate) fn principal_axes(&self) -> Quat {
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
