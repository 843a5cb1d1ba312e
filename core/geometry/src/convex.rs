//! Convex pieces at a pose: all that the narrow phase ever compares.

use tautline_base::{Fx, Mat3, Pose, Vec3, Wide};

use crate::Aabb;
use crate::exact::{first_greatest, signed};
use crate::hull::Hull;
use tautline_base::math::unsaturated::{LeanMatrix, LeanScalar, LeanVector, rotation_matrix};

/// A pose with its rotation as a matrix.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub origin: Vec3,
    pub rotation: Mat3,
}

impl Frame {
    /// Places a point of a shape.
    #[inline(always)]
    pub fn to_world(self, local: Vec3) -> Vec3 {
        self.origin + self.rotation.lean_mul(local)
    }

    #[inline(always)]
    pub fn to_local(self, world: Vec3) -> Vec3 {
        self.rotation.transpose_mul(world - self.origin)
    }

    /// Whether its axes are not those of the space that it lies in.
    #[inline(always)]
    pub fn is_turned(&self) -> bool {
        let [x, y, _] = &self.rotation.columns;
        *x != Vec3::X || *y != Vec3::Y
    }

    /// The local y axis, along which capsules and cylinders lie.
    #[inline]
    pub fn axis(&self) -> Vec3 {
        self.rotation.columns[1]
    }
}

/// A convex piece before it is grown by its radius.
#[derive(Clone, Copy)]
pub(super) enum Core<'a> {
    Point,
    Segment {
        half_height: Fx,
    },
    Box {
        half_extents: Vec3,
    },
    Cylinder {
        radius: Fx,
        half_height: Fx,
    },
    Hull(&'a Hull),
    /// A mesh's triangle. Its frame never turns.
    Triangle {
        index: u32,
        corners: [Vec3; 3],
        normal: Vec3,
    },
}

impl Core<'_> {
    /// Of its bounds in its own frame, if it is centred in those.
    #[inline(always)]
    pub fn half_extents(self) -> Option<Vec3> {
        match self {
            Self::Point => Some(Vec3::ZERO),
            Self::Segment { half_height } => Some(Vec3 { y: half_height, ..Vec3::ZERO }),
            Self::Box { half_extents } => Some(half_extents),
            Self::Cylinder { radius, half_height } => Some(Vec3::new(radius, half_height, radius)),
            Self::Hull(_) | Self::Triangle { .. } => None,
        }
    }
}

/// All the points within `radius` of a core.
#[derive(Clone, Copy)]
pub(super) struct Convex<'a> {
    pub core: Core<'a>,
    pub radius: Fx,
    pub frame: Frame,
}

impl<'a> Convex<'a> {
    #[inline(always)]
    pub fn new(core: Core<'a>, radius: Fx, pose: &Pose) -> Self {
        let rotation =
            if matches!(core, Core::Point) { Mat3::IDENTITY } else { rotation_matrix(pose.rotation) };
        Self { core, radius, frame: Frame { origin: pose.position, rotation } }
    }

    /// In its own space.
    #[inline(always)]
    pub fn unplaced(core: Core<'a>, radius: Fx) -> Self {
        Self { core, radius, frame: Frame { origin: Vec3::ZERO, rotation: Mat3::IDENTITY } }
    }

    pub fn point(origin: Vec3) -> Self {
        Self::new(Core::Point, Fx::ZERO, &origin.into())
    }

    #[inline]
    pub fn triangle(index: u32, corners: [Vec3; 3], normal: Vec3) -> Self {
        let frame = Frame { origin: Vec3::ZERO, rotation: Mat3::IDENTITY };
        Self { core: Core::Triangle { index, corners, normal }, radius: Fx::ZERO, frame }
    }

    #[inline]
    pub fn is_ball(&self) -> bool {
        matches!(self.core, Core::Point)
    }

    /// A point well inside.
    #[inline]
    pub fn center(&self) -> Vec3 {
        match self.core {
            Core::Hull(hull) => self.frame.to_world(hull.center),
            Core::Triangle { corners: [a, b, c], .. } => {
                self.frame.origin + (a + b + c).map(|sum| sum.over(3))
            }
            _ => self.frame.origin,
        }
    }

    /// Half the least thickness, which tolerances scale with. A triangle sets no scale.
    #[inline]
    pub fn size(&self) -> Fx {
        match self.core {
            Core::Point | Core::Segment { .. } => self.radius,
            Core::Box { half_extents: half } => half.x.min(half.y).min(half.z),
            Core::Cylinder { radius, half_height } => radius.min(half_height),
            Core::Hull(hull) => hull.half_thickness,
            Core::Triangle { .. } => Fx::MAX,
        }
    }

    /// A point of the core that is farthest along a unit direction.
    #[inline]
    pub fn support(&self, direction: Vec3) -> Vec3 {
        let frame = &self.frame;
        let local = || frame.rotation.lean_transpose_mul(direction);
        match self.core {
            Core::Point => frame.origin,
            Core::Segment { half_height } => {
                frame.origin + frame.axis().lean_mul(signed(half_height, frame.axis().lean_dot(direction)))
            }
            Core::Box { half_extents } => frame.to_world(half_extents.zip(local(), signed)),
            Core::Cylinder { radius, half_height } => {
                let local = local();
                frame.to_world(Vec3 { y: signed(half_height, local.y), ..outwards(local).lean_mul(radius) })
            }
            Core::Hull(hull) => frame.to_world(hull.support(local())),
            Core::Triangle { corners, .. } => {
                frame.origin
                    + corners[first_greatest(corners.iter().map(|corner| corner.wide_dot(direction)))]
            }
        }
    }

    /// How far the whole core is in front of a plane, given by a point and a unit normal.
    #[inline(always)]
    pub fn core_height(&self, base: Vec3, normal: Vec3) -> Fx {
        let Frame { origin, ref rotation } = self.frame;
        let depth = match self.core {
            Core::Point => Fx::ZERO,
            Core::Segment { half_height } => self.frame.axis().lean_dot(normal).abs().lean_mul(half_height),
            Core::Box { half_extents } => {
                rotation.lean_transpose_mul(normal).lean_abs().lean_dot(half_extents)
            }
            _ => return normal.lean_dot(self.support(-normal) - base),
        };
        normal.lean_dot(origin - base) - depth
    }

    /// The gap from this piece to another along a unit direction. It is never more than their distance.
    pub fn separation_along(&self, other: &Convex, direction: Vec3) -> Fx {
        (other.support(-direction) - self.support(direction)).dot(direction) - self.radius - other.radius
    }

    #[inline]
    pub fn aabb(&self) -> Aabb {
        let Frame { origin, rotation } = self.frame;
        let core = match self.core {
            Core::Point => Aabb { min: origin, max: origin },
            Core::Segment { half_height } => {
                Aabb::about(origin, self.frame.axis().lean_abs().lean_mul(half_height))
            }
            Core::Box { half_extents } => Aabb::about(origin, rotation.lean_abs().lean_mul(half_extents)),
            Core::Cylinder { radius, half_height } => {
                let [x, y, z] = rotation.columns;
                let rim = x.zip(z, |x, z| (Wide::product(x, x) + Wide::product(z, z)).sqrt().to_fx());
                Aabb::about(origin, y.map(Fx::abs) * half_height + rim * radius)
            }
            Core::Hull(hull) => {
                Aabb::of_points(hull.vertices.iter().map(|&vertex| rotation * vertex)).moved(origin)
            }
            Core::Triangle { corners, .. } => Aabb::of_points(corners).moved(origin),
        };
        core.grown(self.radius)
    }
}

/// The unit vector from the y axis towards a point, or along x for a point on that axis.
#[inline]
pub(super) fn outwards(local: Vec3) -> Vec3 {
    Vec3 { y: Fx::ZERO, ..local }.normalized().unwrap_or(Vec3::X)
}
