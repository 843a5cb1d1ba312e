//! The vector type.

use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};

use super::operators::{additive, binary};
use super::root::{inverse_root, root};
use super::{Fx, Wide, raw};

/// A vector of three [`Fx`]. Dot and cross products round once, from exact 128-bit sums.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Deserialize)]
pub struct Vec3 {
    /// To the right.
    pub x: Fx,
    /// Up.
    pub y: Fx,
    /// Towards the viewer.
    pub z: Fx,
}

impl Vec3 {
    /// The zero vector.
    pub const ZERO: Self = Self::splat(Fx::ZERO);
    /// The unit vector along x.
    pub const X: Self = Self::new(Fx::ONE, Fx::ZERO, Fx::ZERO);
    /// The unit vector along y.
    pub const Y: Self = Self::new(Fx::ZERO, Fx::ONE, Fx::ZERO);
    /// The unit vector along z.
    pub const Z: Self = Self::new(Fx::ZERO, Fx::ZERO, Fx::ONE);
    #[doc(hidden)]
    pub const AXES: [Self; 3] = [Self::X, Self::Y, Self::Z];

    /// A vector from its components. For literals, [`vec3!`](crate::vec3) is shorter.
    #[inline(always)]
    pub const fn new(x: Fx, y: Fx, z: Fx) -> Self {
        Self { x, y, z }
    }

    /// A vector with one value in every component.
    #[inline(always)]
    pub const fn splat(value: Fx) -> Self {
        Self::new(value, value, value)
    }

    /// The components as `[x, y, z]`.
    #[inline(always)]
    pub const fn to_array(self) -> [Fx; 3] {
        [self.x, self.y, self.z]
    }

    /// The dot product.
    #[inline(always)]
    pub fn dot(self, other: Self) -> Fx {
        self.wide_dot(other).to_fx()
    }

    /// The exact dot product.
    #[inline(always)]
    #[doc(hidden)]
    pub fn wide_dot(self, other: Self) -> Wide {
        Wide::product(self.x, other.x) + Wide::product(self.y, other.y) + Wide::product(self.z, other.z)
    }

    /// The cross product.
    #[inline(always)]
    #[must_use]
    pub fn cross(self, other: Self) -> Self {
        // One product can reach 2^126 only when positive, so the difference always fits.
        let minor = |a: Fx, b: Fx, c: Fx, d: Fx| Fx::from_products(a.product(b) - c.product(d));
        Self::new(
            minor(self.y, other.z, self.z, other.y),
            minor(self.z, other.x, self.x, other.z),
            minor(self.x, other.y, self.y, other.x),
        )
    }

    /// The exact square of the length, which outgrows an [`Fx`] from 46 km on.
    #[inline(always)]
    pub fn length_squared(self) -> Wide {
        self.wide_dot(self)
    }

    /// The length, to nearest.
    #[inline]
    pub fn length(self) -> Fx {
        Fx::from_bits(raw::narrow(root(self.length_squared().to_bits() as u128) as i128))
    }

    /// The distance to another point.
    #[inline]
    pub fn distance(self, other: Self) -> Fx {
        (self - other).length()
    }

    /// The unit vector in this direction, or `None` for the zero vector.
    #[inline]
    pub fn normalized(self) -> Option<Self> {
        unit(self.to_array()).map(Self::from)
    }

    /// The point at `share` of the way to `other`.
    #[inline]
    #[must_use]
    pub fn lerp(self, other: Self, share: Fx) -> Self {
        self + (other - self) * share
    }

    /// The vector shortened, if need be, to a length of `most`. It is zero if that is negative.
    #[inline]
    #[must_use]
    pub fn clamp_length(self, most: Fx) -> Self {
        self.at_most(most.max(Fx::ZERO))
    }

    /// The unit vector in this direction, or zero for the zero vector.
    #[inline]
    #[must_use]
    pub fn normalized_or_zero(self) -> Self {
        self.normalized().unwrap_or_default()
    }

    /// Its part along a direction of any length. It is zero if that is zero.
    #[inline]
    #[must_use]
    pub fn project_onto(self, direction: Self) -> Self {
        let unit = direction.normalized_or_zero();
        unit * unit.dot(self)
    }

    /// Its part in the plane with a normal of any length.
    #[inline]
    #[must_use]
    pub fn project_onto_plane(self, normal: Self) -> Self {
        self - self.project_onto(normal)
    }

    /// Its mirror image in the plane with a normal of any length.
    #[inline]
    #[must_use]
    pub fn reflect(self, normal: Self) -> Self {
        let along = self.project_onto(normal);
        self - along - along
    }

    /// The point that is `step` nearer to `goal`, or `goal` itself if that is within reach.
    #[inline]
    #[must_use]
    pub fn move_towards(self, goal: Self, step: Fx) -> Self {
        self + (goal - self).clamp_length(step)
    }

    /// The angle to another vector, from 0 to π. It is 0 if either is zero.
    pub fn angle_to(self, other: Self) -> Fx {
        let [a, b] = [self, other].map(Self::normalized_or_zero);
        a.cross(b).length().atan2(a.dot(b))
    }

    /// A unit vector at a right angle to this unit vector.
    #[inline]
    #[doc(hidden)]
    pub fn perpendicular(self) -> Self {
        let across = if self.x.abs() > self.z.abs() {
            Self::new(-self.y, self.x, Fx::ZERO)
        } else {
            Self::new(Fx::ZERO, -self.z, self.y)
        };
        across.normalized().unwrap_or(Self::X)
    }

    #[inline(always)]
    #[doc(hidden)]
    pub fn map(self, mut each: impl FnMut(Fx) -> Fx) -> Self {
        Self::new(each(self.x), each(self.y), each(self.z))
    }

    #[inline(always)]
    #[doc(hidden)]
    pub fn zip(self, other: Self, mut each: impl FnMut(Fx, Fx) -> Fx) -> Self {
        Self::new(each(self.x, other.x), each(self.y, other.y), each(self.z, other.z))
    }

    /// `a·p + b·q`, rounded once.
    #[inline(always)]
    #[doc(hidden)]
    pub fn blend(a: Self, p: Fx, b: Self, q: Fx) -> Self {
        a.zip(b, |a, b| (Wide::product(a, p) + Wide::product(b, q)).to_fx())
    }

    /// The product component by component.
    #[inline(always)]
    #[doc(hidden)]
    pub fn scaled_by(self, other: Self) -> Self {
        self.zip(other, |a, b| a * b)
    }

    /// The greatest magnitude of a component.
    #[inline(always)]
    #[doc(hidden)]
    pub fn max_norm(self) -> Fx {
        self.x.abs().max(self.y.abs()).max(self.z.abs())
    }

    /// The length or up to 23% more, without a square root.
    #[inline(always)]
    #[doc(hidden)]
    pub fn rough_length(self) -> Fx {
        (self.x.abs() + self.y.abs() + self.z.abs() + self.max_norm()).half()
    }

    /// The vector with each component held within ±`most`.
    #[inline(always)]
    #[doc(hidden)]
    pub fn each_at_most(self, most: Fx) -> Self {
        let most = most.to_bits();
        self.map(|part| Fx::from_bits(part.to_bits().min(most).max(most.wrapping_neg())))
    }

    /// The vector shortened, if need be, until each component is within ±`most`. It keeps its direction.
    #[inline(always)]
    #[doc(hidden)]
    pub fn shortened_into(self, most: Fx) -> Self {
        let is_well_within = super::lean::Lean::from(self).any_bits() <= most.to_bits() as u64;
        if is_well_within { self } else { self.shortened_into_cube(most) }
    }

    #[inline(never)]
    fn shortened_into_cube(self, most: Fx) -> Self {
        let longest = self.max_norm();
        if longest <= most {
            return self;
        }
        self.map(|part| (Wide::product(part, most) / longest.into()).to_fx()).each_at_most(most)
    }

    /// The vector shortened, if need be, to a length of `most`.
    #[inline(always)]
    #[doc(hidden)]
    pub fn at_most(self, most: Fx) -> Self {
        let (x, y, z) = (
            self.x.to_bits().unsigned_abs(),
            self.y.to_bits().unsigned_abs(),
            self.z.to_bits().unsigned_abs(),
        );
        let is_well_within = (x | y | z) < most.to_bits().max(0) as u64 / 2;
        if is_well_within { self } else { self.shortened(most) }
    }

    #[inline(never)]
    fn shortened(self, most: Fx) -> Self {
        if self.length_squared() <= Wide::product(most, most) {
            return self;
        }
        self.normalized().map_or(self, |direction| direction * most)
    }
}

/// Scales components to unit length. They are shifted to one size first, so that a tiny vector
/// comes out as exact as a large one.
#[inline]
pub(super) fn unit<const N: usize>(components: [Fx; N]) -> Option<[Fx; N]> {
    let any_bits = components.iter().fold(0, |bits, part| bits | part.to_bits().unsigned_abs());
    if any_bits == 0 {
        return None;
    }
    let zeros = any_bits.leading_zeros();
    let (mut sizes, mut square) = ([0; N], 0);
    for (size, component) in sizes.iter_mut().zip(components) {
        *size = component.to_bits().unsigned_abs() << zeros >> 2;
        square += raw::product(*size as i64, *size as i64) as u128;
    }
    // The square is from 2¹²² to under 2¹²⁶. Which half of that is a toss-up, so no branch may ask.
    let top = (square >> 64) as u64;
    let spare = (top.leading_zeros() / 2 - 1) % 2;
    let inverse = inverse_root(top << (2 + 2 * spare) | (square as u64) >> (62 - 2 * spare)) >> (2 - spare);
    let mut unit = [Fx::ZERO; N];
    for ((part, size), component) in unit.iter_mut().zip(sizes).zip(components) {
        let (rounded, sign) =
            (((raw::high(size, inverse) + (1 << 26)) >> 27) as i64, component.to_bits() >> 63);
        *part = Fx::from_bits((rounded ^ sign) - sign);
    }
    Some(unit)
}

binary!(Add::add(a: Vec3, b: Vec3) -> Vec3 { Vec3::new(a.x + b.x, a.y + b.y, a.z + b.z) });
binary!(Sub::sub(a: Vec3, b: Vec3) -> Vec3 { Vec3::new(a.x - b.x, a.y - b.y, a.z - b.z) });
binary!(Mul::mul(a: Vec3, b: Fx) -> Vec3 { Vec3::new(a.x * b, a.y * b, a.z * b) });
binary!(Div::div(a: Vec3, b: Fx) -> Vec3 { Vec3::new(a.x / b, a.y / b, a.z / b) });
additive!(Vec3);

impl core::ops::Neg for Vec3 {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y, -self.z)
    }
}

impl From<[Fx; 3]> for Vec3 {
    #[inline(always)]
    fn from([x, y, z]: [Fx; 3]) -> Self {
        Self::new(x, y, z)
    }
}

/// As a derive would write it, but inlined: most of what is hashed is vectors.
impl Serialize for Vec3 {
    #[inline(always)]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Vec3", 3)?;
        fields.serialize_field("x", &self.x)?;
        fields.serialize_field("y", &self.y)?;
        fields.serialize_field("z", &self.z)?;
        fields.end()
    }
}

impl core::fmt::Debug for Vec3 {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(formatter, "[{}, {}, {}]", self.x, self.y, self.z)
    }
}
