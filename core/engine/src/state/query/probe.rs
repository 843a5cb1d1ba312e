//! What a query for ropes or actors asks with.

use tautline_base::error::each_within;
use tautline_base::limits::MAX_COORDINATE;
use tautline_geometry::Sweep;

use super::{Region, checked_limit, checked_probe, checked_ray, refusal};
use crate::{Error, Fx, Pose, Shape, Vec3};

/// It has been checked.
#[derive(Clone, Copy)]
pub(crate) enum Probe<'a> {
    Ray { origin: Vec3, direction: Vec3 },
    Cast { shape: &'a Shape, pose: Pose, direction: Vec3 },
    Point(Vec3),
    Solid { shape: &'a Shape, pose: Pose },
}

/// Each of these gives the distance to look within too.
impl<'a> Probe<'a> {
    pub fn ray(origin: Vec3, direction: Vec3, max_distance: Fx) -> Result<(Self, Fx), Error> {
        let (direction, limit) = checked_ray(origin, direction, max_distance).map_err(refusal)?;
        Ok((Self::Ray { origin, direction }, limit))
    }

    pub fn cast(
        shape: &'a Shape,
        pose: Pose,
        direction: Vec3,
        max_distance: Fx,
    ) -> Result<(Self, Fx), Error> {
        let pose = checked_probe(shape, pose).map_err(refusal)?;
        let (direction, limit) = checked_ray(pose.position, direction, max_distance).map_err(refusal)?;
        Ok((Self::Cast { shape, pose, direction }, limit))
    }

    pub fn point(point: Vec3, max_distance: Fx) -> Result<(Self, Fx), Error> {
        let limit =
            each_within("point", point, MAX_COORDINATE).and(checked_limit(max_distance)).map_err(refusal)?;
        Ok((Self::Point(point), limit))
    }

    pub fn solid(shape: &'a Shape, pose: Pose) -> Result<(Self, Fx), Error> {
        Ok((Self::Solid { shape, pose: checked_probe(shape, pose).map_err(refusal)? }, Fx::ZERO))
    }
}

impl<'a> Probe<'a> {
    /// Its solid if it has one, where it starts, and the way that it goes if it does.
    pub(super) fn parts(self) -> (Option<&'a Shape>, Pose, Option<Vec3>) {
        match self {
            Self::Ray { origin, direction } => (None, origin.into(), Some(direction)),
            Self::Cast { shape, pose, direction } => (Some(shape), pose, Some(direction)),
            Self::Point(point) => (None, point.into(), None),
            Self::Solid { shape, pose } => (Some(shape), pose, None),
        }
    }

    pub(super) fn region(self) -> Region {
        match self {
            Self::Ray { origin, direction } => Region::Along(Sweep::ray(origin, direction)),
            Self::Cast { shape, pose, direction } => Region::Along(Sweep::new(shape.aabb(&pose), direction)),
            Self::Point(point) => Region::at(point),
            Self::Solid { shape, pose } => Region::Around(shape.aabb(&pose)),
        }
    }
}
