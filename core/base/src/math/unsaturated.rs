//! Products that round as those of [`Vec3`] do, but do not saturate, and so cost half as much.
//!
//! Each caller bounds its factors. A debug build checks that the result fits.

use super::raw::product;
use super::{Fine, Fx, Mat3, Quat, Vec3, lean};

#[inline(always)]
fn rounded(sum: i128) -> Fx {
    Fx::from_bits(lean::floor(sum + i128::from(((1 << 31) + (sum >> 127) as i64) as u64)))
}

pub trait LeanScalar {
    fn lean_mul(self, factor: Fx) -> Fx;
}

impl LeanScalar for Fx {
    #[inline(always)]
    fn lean_mul(self, factor: Fx) -> Fx {
        rounded(self.product(factor))
    }
}

pub trait LeanVector {
    fn lean_dot(self, other: Vec3) -> Fx;
    fn lean_cross(self, other: Vec3) -> Vec3;
    fn lean_mul(self, factor: Fx) -> Vec3;
    fn lean_abs(self) -> Vec3;
    /// A number with the highest bit that any component's magnitude has.
    fn any_bits(self) -> u64;
    fn lean_scaled_by(self, other: Vec3) -> Vec3;
    /// The product with a time, or another factor within ±1.
    fn lean_times(self, factor: Fine) -> Vec3;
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
    fn lean_scaled_by(self, other: Vec3) -> Vec3 {
        Vec3::new(self.x.lean_mul(other.x), self.y.lean_mul(other.y), self.z.lean_mul(other.z))
    }

    #[inline(always)]
    fn lean_times(self, factor: Fine) -> Vec3 {
        let part = |part: Fx| {
            let whole = product(part.to_bits(), factor.to_bits());
            let half = (1 << (Fine::FRACTION_BITS - 1)) + (whole >> 127) as i64;
            Fx::from_bits(((whole + i128::from(half as u64)) >> Fine::FRACTION_BITS) as i64)
        };
        Vec3::new(part(self.x), part(self.y), part(self.z))
    }

    #[inline(always)]
    fn any_bits(self) -> u64 {
        lean::Lean::from(self).any_bits()
    }

    #[inline(always)]
    fn lean_abs(self) -> Vec3 {
        self.map(|part| Fx::from_bits(part.to_bits().abs()))
    }
}

pub trait LeanMatrix {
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
pub fn rotation_matrix(Quat { x, y, z, w }: Quat) -> Mat3 {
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

pub trait LeanRotation {
    fn lean_mul(self, other: Quat) -> Quat;
    fn lean_turn(self, vector: Vec3) -> Vec3;
}

impl LeanRotation for Quat {
    #[inline(always)]
    fn lean_mul(self, b: Quat) -> Quat {
        let Quat { x, y, z, w } = self;
        Quat::new(
            rounded(w.product(b.x) + x.product(b.w) + y.product(b.z) - z.product(b.y)),
            rounded(w.product(b.y) + y.product(b.w) + z.product(b.x) - x.product(b.z)),
            rounded(w.product(b.z) + z.product(b.w) + x.product(b.y) - y.product(b.x)),
            rounded(w.product(b.w) - x.product(b.x) - y.product(b.y) - z.product(b.z)),
        )
    }

    #[inline(always)]
    fn lean_turn(self, vector: Vec3) -> Vec3 {
        let half = self.vector().lean_cross(vector);
        let twice = half + half;
        vector + twice.lean_mul(self.w) + self.vector().lean_cross(twice)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::TestRunner;

    use super::*;

    #[test]
    fn within_their_range_products_have_the_bits_of_those_that_saturate() {
        let vector = || {
            prop::array::uniform3(-1i64 << 46..1 << 46).prop_map(|parts| Vec3::from(parts.map(Fx::from_bits)))
        };
        let outcome = TestRunner::deterministic().run(&(vector(), vector(), 1..64_000u32), |(a, b, rate)| {
            let [p, q] = [a, b].map(|axis| Quat::from_axis_angle(axis, axis.x));
            prop_assert_eq!((a.lean_dot(b), a.lean_cross(b)), (a.dot(b), a.cross(b)));
            prop_assert_eq!((a.lean_mul(b.x), a.lean_scaled_by(b)), (a * b.x, a.scaled_by(b)));
            prop_assert_eq!(a.lean_times(Fine::recip(rate)), a * Fine::recip(rate));
            prop_assert_eq!(
                (p.lean_mul(q), p.lean_turn(b), rotation_matrix(p)),
                (p * q, p * b, Mat3::from(p))
            );
            prop_assert_eq!(rotation_matrix(p).lean_mul(b), Mat3::from(p) * b);
            Ok(())
        });
        outcome.unwrap();
    }
}
