//! Boxes along the axes, and their motion along a line.

use tautline_base::math::raw;
use tautline_base::{Fx, Mat3, Pose, Quat, Vec3};

/// A box along the axes. Its faces belong to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Aabb {
    pub min: Vec3,
    pub max: Vec3,
}

impl Aabb {
    /// The box that holds nothing, and changes no union.
    pub const EMPTY: Self = Self { min: Vec3::splat(Fx::MAX), max: Vec3::splat(Fx::from_bits(-i64::MAX)) };

    #[inline]
    pub fn about(center: Vec3, half_extents: Vec3) -> Self {
        Self { min: center - half_extents, max: center + half_extents }
    }

    #[inline]
    pub fn of_points(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |all, point| all.union(&Self { min: point, max: point }))
    }

    #[inline]
    pub fn center(&self) -> Vec3 {
        self.min + (self.max - self.min).map(Fx::half)
    }

    /// The greatest magnitude of any component of its points, for a box that is not empty.
    #[inline]
    pub fn max_norm(&self) -> Fx {
        self.min.max_norm().max(self.max.max_norm())
    }

    /// Half the size, rounded up so that the box about [`center`](Self::center) holds this one.
    #[inline]
    pub fn half_extents(&self) -> Vec3 {
        self.max - self.center()
    }

    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        in_order(self.min, other.max) & in_order(other.min, self.max)
    }

    /// Whether all of another box is in it.
    #[inline]
    pub fn holds(&self, other: &Self) -> bool {
        in_order(self.min, other.min) & in_order(other.max, self.max)
    }

    #[inline]
    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        Self { min: self.min.zip(other.min, Fx::min), max: self.max.zip(other.max, Fx::max) }
    }

    /// The box with every face moved out by `margin`.
    #[inline]
    #[must_use]
    pub fn grown(&self, margin: Fx) -> Self {
        Self { min: self.min - Vec3::splat(margin), max: self.max + Vec3::splat(margin) }
    }

    #[inline]
    #[must_use]
    pub fn moved(&self, shift: Vec3) -> Self {
        Self { min: self.min + shift, max: self.max + shift }
    }

    /// The distance to another box, or zero if they overlap.
    #[inline]
    pub fn distance(&self, other: &Self) -> Fx {
        (self.min - other.max).zip(other.min - self.max, |a, b| a.max(b).max(Fx::ZERO)).length()
    }

    /// The bounds, in the pose's parent space, of this box in its local space.
    #[inline]
    #[must_use]
    pub fn placed(&self, pose: &Pose) -> Self {
        Self::about(pose.to_world(self.center()), turned_extents(&pose.rotation.into(), self.half_extents()))
    }

    /// The same for many boxes, from the pose's rotation as a matrix.
    #[inline]
    #[doc(hidden)]
    pub fn placer(pose: &Pose) -> impl Fn(Self) -> Self + use<> {
        let (origin, turn) =
            (pose.position, (pose.rotation != Quat::IDENTITY).then(|| Mat3::from(pose.rotation)));
        move |own| match &turn {
            Some(turn) => {
                Self::about(origin + *turn * own.center(), turned_extents(turn, own.half_extents()))
            }
            None => own.moved(origin),
        }
    }
}

#[inline(always)]
fn in_order(low: Vec3, high: Vec3) -> bool {
    (low.x <= high.x) & (low.y <= high.y) & (low.z <= high.z)
}

/// The half extents of the bounds of a turned box.
#[inline]
fn turned_extents(rotation: &Mat3, half_extents: Vec3) -> Vec3 {
    Mat3 { columns: rotation.columns.map(|column| column.map(Fx::abs)) } * half_extents
}

/// A box or a point that moves along a line, ready to be tested against many boxes.
#[derive(Clone, Copy, Debug)]
pub struct Sweep {
    start: Aabb,
    direction: Vec3,
    /// `1 / |direction|` on each axis, rounded down to [`Self::INVERSE_BITS`] fractional bits.
    inverses: [i64; 3],
}

impl Sweep {
    const INVERSE_BITS: u32 = 30;

    /// A box that moves along a unit direction.
    #[inline]
    pub fn new(start: Aabb, direction: Vec3) -> Self {
        let inverse = |part: Fx| (1 << (32 + Self::INVERSE_BITS)) / part.abs().to_bits().max(1);
        Self { start, direction, inverses: direction.to_array().map(inverse) }
    }

    /// A point that moves along a unit direction.
    #[inline]
    pub fn ray(origin: Vec3, direction: Vec3) -> Self {
        Self::new(Aabb { min: origin, max: origin }, direction)
    }

    /// How far the sweep goes before it meets a box, or `None` if it never does. Rounding errs
    /// towards an early hit.
    #[inline]
    pub fn entry(&self, target: &Aabb) -> Option<Fx> {
        let (lows, highs) =
            ((target.min - self.start.max).to_array(), (target.max - self.start.min).to_array());
        let (mut enter, mut exit) = (0, i128::from(i64::MAX) << Self::INVERSE_BITS);
        for (axis, heading) in self.direction.to_array().into_iter().enumerate() {
            let (near, far) =
                if heading < Fx::ZERO { (-highs[axis], -lows[axis]) } else { (lows[axis], highs[axis]) };
            if far < Fx::ZERO || (heading == Fx::ZERO && near > Fx::ZERO) {
                return None;
            }
            if heading != Fx::ZERO {
                enter = enter.max(raw::product(near.to_bits(), self.inverses[axis]));
                exit = exit.min(raw::product(far.to_bits(), self.inverses[axis] + 1));
            }
        }
        (enter <= exit).then(|| Fx::from_bits((enter >> Self::INVERSE_BITS) as i64))
    }
}
