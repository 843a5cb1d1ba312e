//! The matrix type.

use serde::{Deserialize, Serialize};

use super::operators::binary;
use super::{Fx, Quat, Vec3, Wide};

/// A 3×3 matrix, by columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Mat3 {
    /// Where the x, y and z axes go.
    pub columns: [Vec3; 3],
}

impl Mat3 {
    /// The matrix that changes nothing.
    pub const IDENTITY: Self = Self { columns: Vec3::AXES };
    /// The zero matrix.
    pub const ZERO: Self = Self { columns: [Vec3::ZERO; 3] };

    /// The matrix with rows and columns swapped.
    #[inline(always)]
    #[must_use]
    pub fn transpose(&self) -> Self {
        let [a, b, c] = self.columns;
        Self { columns: [Vec3::new(a.x, b.x, c.x), Vec3::new(a.y, b.y, c.y), Vec3::new(a.z, b.z, c.z)] }
    }

    /// The transpose times a vector: for a rotation, the turn back.
    #[inline(always)]
    #[doc(hidden)]
    pub fn transpose_mul(&self, vector: Vec3) -> Vec3 {
        let [a, b, c] = self.columns;
        Vec3::new(a.dot(vector), b.dot(vector), c.dot(vector))
    }

    /// The determinant.
    pub fn determinant(&self) -> Wide {
        let [a, b, c] = self.columns;
        let [x, y, z] = wide_cross(b, c);
        x * a.x + y * a.y + z * a.z
    }

    /// The inverse, or `None` if the determinant is zero.
    pub fn inverse(&self) -> Option<Self> {
        let ([a, b, c], determinant) = (self.columns, self.determinant());
        let row = |p, q| Vec3::from(wide_cross(p, q).map(|minor| (minor / determinant).to_fx()));
        (determinant != Wide::ZERO).then(|| Self { columns: [row(b, c), row(c, a), row(a, b)] }.transpose())
    }
}

fn wide_cross(a: Vec3, b: Vec3) -> [Wide; 3] {
    let minor = |p, q, r, s| Wide::product(p, q) - Wide::product(r, s);
    [minor(a.y, b.z, a.z, b.y), minor(a.z, b.x, a.x, b.z), minor(a.x, b.y, a.y, b.x)]
}

binary!(Mul::mul(matrix: Mat3, vector: Vec3) -> Vec3 { matrix.transpose().transpose_mul(vector) });
binary!(Mul::mul(a: Mat3, b: Mat3) -> Mat3 { Mat3 { columns: b.columns.map(|column| a * column) } });

impl Default for Mat3 {
    #[inline]
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl From<Quat> for Mat3 {
    #[inline]
    fn from(Quat { x, y, z, w }: Quat) -> Self {
        let (x2, y2, z2) = (x + x, y + y, z + z);
        let plus = |a, b, c, d| (Wide::product(a, b) + Wide::product(c, d)).to_fx();
        let minus = |a, b, c, d| (Wide::product(a, b) - Wide::product(c, d)).to_fx();
        Self {
            columns: [
                Vec3::new(Fx::ONE - plus(y, y2, z, z2), plus(x, y2, w, z2), minus(x, z2, w, y2)),
                Vec3::new(minus(x, y2, w, z2), Fx::ONE - plus(x, x2, z, z2), plus(y, z2, w, x2)),
                Vec3::new(plus(x, z2, w, y2), minus(y, z2, w, x2), Fx::ONE - plus(x, x2, y, y2)),
            ],
        }
    }
}
