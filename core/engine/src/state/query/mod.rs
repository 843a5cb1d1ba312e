//! Questions about where the bodies and ropes are.

pub(crate) mod ropes;

use alloc::vec::Vec;

pub use ropes::RopeHit;
use tautline_base::error::{Checked, Fault, each_within, require, unit_rotation, within};
use tautline_base::limits::MAX_COORDINATE;
use tautline_base::setters;
use tautline_geometry::{Aabb, Closest, Sweep, Workspace};

use super::State;
use crate::{Body, BodyId, Error, Fx, Pose, RopeId, Shape, Vec3, fx};

/// Bounds are grown by this, so that rounding culls no hit even from across the world.
const PADDING: Fx = fx!(0.01);
/// No two points of a world are this far apart.
pub(crate) const ACROSS_THE_WORLD: Fx = MAX_COORDINATE.times(4);

/// What a query can find. It never finds a body that has no shape or does not collide, or a
/// disabled rope.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Filter {
    /// A body or a rope must be in one of these [categories](crate::BodyProps::categories). The default is all.
    pub mask: u32,
    /// A body to pass over, such as the one that asks.
    pub skip: Option<BodyId>,
    /// A rope to pass over.
    pub skip_rope: Option<RopeId>,
    /// Whether sensors are found. The default is false.
    pub sensors: bool,
}

impl Default for Filter {
    fn default() -> Self {
        Self { mask: u32::MAX, skip: None, skip_rope: None, sensors: false }
    }
}

impl Filter {
    setters! {
        /// Sets [`mask`](#structfield.mask).
        mask(u32) => mask;
        /// Sets [`skip`](#structfield.skip).
        skip(BodyId) => skip;
        /// Sets [`skip_rope`](#structfield.skip_rope).
        skip_rope(RopeId) => skip_rope;
        /// Sets [`sensors`](#structfield.sensors).
        sensors(bool) => sensors;
    }

    fn admits(&self, id: BodyId, body: &Body) -> bool {
        body.props.categories & self.mask != 0
            && self.skip != Some(id)
            && (self.sensors || !body.props.sensor)
    }
}

/// A body that a query found, and the place on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hit {
    /// The body.
    pub body: BodyId,
    /// Its [tag](crate::BodyProps::tag).
    pub tag: u64,
    /// How far a ray or a cast went, in metres. For other queries the gap, which is negative for an overlap.
    pub distance: Fx,
    /// On the body's surface, in the world.
    pub point: Vec3,
    /// The unit direction out of the body there.
    pub normal: Vec3,
    /// The index of the compound's part or the triangle. It is 0 for other shapes.
    pub part: u32,
}

/// A body that a query may find.
pub(crate) struct Candidate<'a> {
    pub(crate) id: BodyId,
    pub(crate) body: &'a Body,
    pub(crate) shape: &'a Shape,
}

impl Candidate<'_> {
    pub(crate) fn bounds(&self) -> Aabb {
        self.body.bounds.grown(PADDING)
    }

    pub(crate) fn hit(&self, distance: Fx, point: Vec3, normal: Vec3, part: u32) -> Hit {
        Hit { body: self.id, tag: self.body.props.tag, distance, point, normal, part }
    }

    pub(crate) fn hit_by_ray(&self, origin: Vec3, direction: Vec3, sweep: &Sweep, limit: Fx) -> Option<Hit> {
        sweep.entry(&self.bounds()).filter(|&entry| entry <= limit)?;
        let hit = tautline_geometry::cast_ray(self.shape, &self.body.pose, origin, direction, limit)?;
        Some(self.hit(hit.distance, origin + direction * hit.distance, hit.normal, hit.part))
    }

    pub(crate) fn near_point(&self, point: Vec3, limit: Fx) -> Option<Hit> {
        if !self.bounds().grown(limit.max(Fx::ZERO)).overlaps(&Aabb { min: point, max: point }) {
            return None;
        }
        Some(self.nearest_to(point)).filter(|hit| hit.distance <= limit)
    }

    pub(crate) fn nearest_to(&self, point: Vec3) -> Hit {
        let found = tautline_geometry::project_point(self.shape, &self.body.pose, point);
        self.hit(found.distance, found.point, found.normal, found.part)
    }

    pub(crate) fn near_shape(
        &self,
        shape: &Shape,
        pose: &Pose,
        limit: Fx,
        work: &mut Workspace,
    ) -> Option<Hit> {
        let Closest { distance, point_b, normal, parts, .. } =
            tautline_geometry::closest(shape, pose, self.shape, &self.body.pose, limit, work)?;
        Some(self.hit(distance, point_b, -normal, parts[1]))
    }
}

impl State {
    pub fn nearest_body(&self, point: Vec3, limit: Fx, filter: Filter) -> Option<Hit> {
        self.first_hit(filter, limit, |body, limit| body.near_point(point, limit))
    }

    pub(crate) fn body_on_ray(
        &self,
        origin: Vec3,
        direction: Vec3,
        limit: Fx,
        filter: Filter,
    ) -> Option<Hit> {
        let sweep = Sweep::ray(origin, direction);
        self.first_hit(filter, limit, |body, limit| body.hit_by_ray(origin, direction, &sweep, limit))
    }

    pub(crate) fn shaped(&self, id: BodyId) -> Result<Candidate<'_>, Error> {
        let body = self.bodies.find(id)?;
        let bare = || Fault::new("shape", "is needed to measure a distance").of("body", &body.props.name);
        Ok(Candidate { id, body, shape: body.props.shape.as_ref().ok_or_else(bare)? })
    }

    /// In order of id.
    fn candidates(&self, filter: Filter) -> impl Iterator<Item = Candidate<'_>> {
        let admitted = self.bodies.iter().filter(move |&(id, body)| filter.admits(id, body));
        admitted.filter_map(|(id, body)| Some(Candidate { id, body, shape: body.collider()? }))
    }

    /// `test` is given the distance beyond which a hit is of no use.
    pub(crate) fn first_hit(
        &self,
        filter: Filter,
        limit: Fx,
        mut test: impl FnMut(&Candidate, Fx) -> Option<Hit>,
    ) -> Option<Hit> {
        self.candidates(filter).fold(None, |best: Option<Hit>, body| {
            let hit = test(&body, best.map_or(limit, |best| best.distance));
            hit.filter(|hit| best.is_none_or(|best| hit.distance < best.distance)).or(best)
        })
    }

    pub(crate) fn all_hits(
        &self,
        filter: Filter,
        mut test: impl FnMut(&Candidate) -> Option<Hit>,
    ) -> Vec<Hit> {
        let mut hits: Vec<Hit> = self.candidates(filter).filter_map(|body| test(&body)).collect();
        hits.sort_by_key(|hit| (hit.distance, hit.body));
        hits
    }
}

pub(crate) fn refusal(fault: Fault) -> Error {
    fault.of("query", "")
}

pub(crate) fn checked_limit(max_distance: Fx) -> Checked<Fx> {
    within("max_distance", max_distance, Fx::ZERO..=Fx::MAX).map(|()| max_distance.min(ACROSS_THE_WORLD))
}

/// The unit direction, and the distance to look along it.
pub(crate) fn checked_ray(origin: Vec3, direction: Vec3, max_distance: Fx) -> Checked<(Vec3, Fx)> {
    each_within("origin", origin, MAX_COORDINATE)?;
    let direction = direction.normalized().ok_or_else(|| Fault::new("direction", "is zero"))?;
    Ok((direction, checked_limit(max_distance)?))
}

/// The pose at which to ask about a sound shape.
pub(crate) fn checked_probe(shape: &Shape, pose: Pose) -> Checked<Pose> {
    shape.check()?;
    require(shape.is_solid(), "shape", "is a mesh or a height field, but must be a solid")?;
    each_within("position", pose.position, MAX_COORDINATE)?;
    Ok(Pose::new(pose.position, unit_rotation("rotation", pose.rotation)?))
}
