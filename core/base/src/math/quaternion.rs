//! The rotation type.

use serde::{Deserialize, Serialize};

use super::operators::binary;
use super::{Fx, Vec3, Wide, vector};

/// A rotation, as a quaternion of unit length.
///
/// `a * b` turns by `b` and then by `a`, and `a * vector` turns the vector.
///
/// ```
/// # use tautline_base as tautline;
/// use tautline::{Fx, Quat, Vec3, fx};
///
/// let quarter_turn = Quat::from_axis_angle(Vec3::Z, Fx::FRAC_PI_2);
/// assert!((quarter_turn * Vec3::X).distance(Vec3::Y) < fx!(1e-8));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Quat {
    /// The axis's x, times the sine of half the angle.
    pub x: Fx,
    /// The axis's y, times the sine of half the angle.
    pub y: Fx,
    /// The axis's z, times the sine of half the angle.
    pub z: Fx,
    /// The cosine of half the angle.
    pub w: Fx,
}

impl Quat {
    /// No rotation.
    pub const IDENTITY: Self = Self::new(Fx::ZERO, Fx::ZERO, Fx::ZERO, Fx::ONE);

    /// A quaternion from its components, as they are. The world normalises any that it is given.
    #[inline(always)]
    pub const fn new(x: Fx, y: Fx, z: Fx, w: Fx) -> Self {
        Self { x, y, z, w }
    }

    #[inline(always)]
    #[doc(hidden)]
    pub const fn from_parts(vector: Vec3, w: Fx) -> Self {
        Self::new(vector.x, vector.y, vector.z, w)
    }

    /// A right-handed turn about an axis of any length. A zero axis gives no rotation.
    pub fn from_axis_angle(axis: Vec3, radians: Fx) -> Self {
        let (sin, cos) = radians.half().sin_cos();
        axis.normalized().map_or(Self::IDENTITY, |axis| Self::from_parts(axis * sin, cos))
    }

    /// The shortest turn from one direction to another. A zero vector gives no rotation.
    pub fn from_arc(from: Vec3, to: Vec3) -> Self {
        let (Some(from), Some(to)) = (from.normalized(), to.normalized()) else {
            return Self::IDENTITY;
        };
        let between = from + to;
        let Some(halfway) = between.normalized().filter(|_| between.max_norm() > crate::fx!(1e-8)) else {
            return Self::from_parts(from.perpendicular(), Fx::ZERO);
        };
        // The half angle's sine and cosine come from lengths, which keep their digits near a half turn.
        let axis = from.cross(halfway).normalized().unwrap_or_default();
        Self::from_parts(axis * from.distance(to).half(), between.length().half()).renormalized()
    }

    /// The axis times the angle in radians, the shorter way round.
    pub fn to_scaled_axis(self) -> Vec3 {
        let Some(axis) = self.vector().normalized() else {
            return Vec3::ZERO;
        };
        let angle = self.vector().length().atan2(self.w.abs()).times(2);
        if self.w < Fx::ZERO { -axis * angle } else { axis * angle }
    }

    /// The components as `[x, y, z, w]`.
    #[inline(always)]
    pub const fn to_array(self) -> [Fx; 4] {
        [self.x, self.y, self.z, self.w]
    }

    #[inline(always)]
    #[doc(hidden)]
    pub const fn vector(self) -> Vec3 {
        Vec3::new(self.x, self.y, self.z)
    }

    /// The opposite rotation.
    #[inline(always)]
    #[must_use]
    pub fn inverse(self) -> Self {
        Self::from_parts(-self.vector(), self.w)
    }

    /// The quaternion at unit length, or `None` if it is zero.
    pub fn normalized(self) -> Option<Self> {
        vector::unit(self.to_array()).map(Self::from)
    }

    /// The quaternion at unit length, cheaply when it is nearly there already.
    #[inline]
    #[doc(hidden)]
    pub fn renormalized(self) -> Self {
        let excess = self.excess();
        if excess.abs() > crate::fx!(1e-3) {
            return self.normalized().unwrap_or(Self::IDENTITY);
        }
        // The series of 1/√(1 + e) - 1, whose next term is at most about one step.
        let times = |a: Fx, b: Fx| Fx::from_bits(super::lean::mul(a.to_bits(), b.to_bits()));
        let change = times(times(excess, crate::fx!(0.375)) - crate::fx!(0.5), excess);
        let mend = |part: Fx| part + times(part, change);
        Self::new(mend(self.x), mend(self.y), mend(self.z), mend(self.w))
    }

    /// The square of the length, less one.
    #[inline(always)]
    #[doc(hidden)]
    pub fn excess(self) -> Fx {
        let Self { x, y, z, w } = self;
        // No square is above 2¹²⁶, so only their sum can pass the range.
        let square = |part: Fx| part.product(part) as u128;
        let sum = (square(x) + square(y) + square(z)).saturating_add(square(w));
        Fx::from_products(sum.min(i128::MAX as u128) as i128 - (1 << 64))
    }
}

/// Each component rounds once, from an exact sum.
#[inline(always)]
fn product(a: Quat, b: Quat) -> Quat {
    let part = |plus: [(Fx, Fx); 3], (p, q): (Fx, Fx)| {
        plus.into_iter().fold(-Wide::product(p, q), |sum, (p, q)| sum + Wide::product(p, q)).to_fx()
    };
    Quat::new(
        part([(a.w, b.x), (a.x, b.w), (a.y, b.z)], (a.z, b.y)),
        part([(a.w, b.y), (a.y, b.w), (a.z, b.x)], (a.x, b.z)),
        part([(a.w, b.z), (a.z, b.w), (a.x, b.y)], (a.y, b.x)),
        (Wide::product(a.w, b.w) - a.vector().wide_dot(b.vector())).to_fx(),
    )
}

binary!(Mul::mul(a: Quat, b: Quat) -> Quat { product(a, b) });

binary!(Mul::mul(rotation: Quat, vector: Vec3) -> Vec3 {
    let half = rotation.vector().cross(vector);
    let twice = half + half;
    vector + twice * rotation.w + rotation.vector().cross(twice)
});

impl Default for Quat {
    #[inline]
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl From<[Fx; 4]> for Quat {
    #[inline(always)]
    fn from([x, y, z, w]: [Fx; 4]) -> Self {
        Self::new(x, y, z, w)
    }
}
