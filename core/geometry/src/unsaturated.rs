//! Products that round as those of [`Vec3`] do, but do not saturate.
//!
//! One factor is always a unit vector, a rotation or a share. The other is within a shape, or within
//! the 2²⁴ m that `collide` holds its offsets to. A debug build checks that the result fits.

use tautline_base::math::lean;
use tautline_base::{Fx, Mat3, Quat, Vec3};

#[inline(always)]
fn rounded(sum: i128) -> Fx {
    Fx::from_bits(lean::floor(sum + i128::from(((1 << 31) + (sum >> 127) as i64) as u64)))
}

pub(crate) trait LeanScalar {
    fn lean_mul(self, factor: Fx) -> Fx;
}

impl LeanScalar for Fx {
    #[inline(always)]
    fn lean_mul(self, factor: Fx) -> Fx {
        rounded(self.product(factor))
    }
}

pub(crate) trait LeanVector {
    fn lean_dot(self, other: Vec3) -> Fx;
    fn lean_cross(self, other: Vec3) -> Vec3;
    fn lean_mul(self, factor: Fx) -> Vec3;
    fn lean_abs(self) -> Vec3;
}

impl LeanVector for Vec3 {
    #[inline(always)]
    fn lean_dot(self, other: Vec3) -> Fx {
        rounded(self.x.product(other.x) + self.y.product(other.y) + self.z.product(other.z))
    }

    #[inline(always)]
    fn lean_cross(self, other: Vec3) -> Vec3 {
        Vec3::new(
            rounded(self.y.product(other.z) - self.z.product(other.y)),
            rounded(self.z.product(other.x) - self.x.product(other.z)),
            rounded(self.x.product(other.y) - self.y.product(other.x)),
        )
    }

    #[inline(always)]
    fn lean_mul(self, factor: Fx) -> Vec3 {
        Vec3::new(self.x.lean_mul(factor), self.y.lean_mul(factor), self.z.lean_mul(factor))
    }

    #[inline(always)]
    fn lean_abs(self) -> Vec3 {
        self.map(|part| Fx::from_bits(part.to_bits().abs()))
    }
}

pub(crate) trait LeanMatrix {
    fn lean_mul(&self, vector: Vec3) -> Vec3;
    fn lean_transpose_mul(&self, vector: Vec3) -> Vec3;
    fn lean_abs(&self) -> Mat3;
}

impl LeanMatrix for Mat3 {
    #[inline(always)]
    fn lean_mul(&self, vector: Vec3) -> Vec3 {
        self.transpose().lean_transpose_mul(vector)
    }

    #[inline(always)]
    fn lean_transpose_mul(&self, vector: Vec3) -> Vec3 {
        let [x, y, z] = self.columns;
        Vec3::new(x.lean_dot(vector), y.lean_dot(vector), z.lean_dot(vector))
    }

    #[inline(always)]
    fn lean_abs(&self) -> Mat3 {
        let [x, y, z] = self.columns;
        Mat3 { columns: [x.lean_abs(), y.lean_abs(), z.lean_abs()] }
    }
}

/// The matrix of a unit quaternion. A caller pays only for the columns that it uses.
#[inline(always)]
pub(crate) fn rotation_matrix(Quat { x, y, z, w }: Quat) -> Mat3 {
    let twice = |sum: i128| rounded(sum << 1);
    let (xx, yy, zz) = (x.product(x), y.product(y), z.product(z));
    let (xy, xz, yz) = (x.product(y), x.product(z), y.product(z));
    let (wx, wy, wz) = (w.product(x), w.product(y), w.product(z));
    Mat3 {
        columns: [
            Vec3::new(Fx::ONE - twice(yy + zz), twice(xy + wz), twice(xz - wy)),
            Vec3::new(twice(xy - wz), Fx::ONE - twice(xx + zz), twice(yz + wx)),
            Vec3::new(twice(xz + wy), twice(yz - wx), Fx::ONE - twice(xx + yy)),
        ],
    }
}
