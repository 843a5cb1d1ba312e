//! Rays, casts and overlaps for ropes.

use alloc::vec::Vec;

use crate::state::query::probe::Probe;
use crate::{Error, Filter, Fx, Pose, RopeHit, Shape, Vec3, World};

/// Queries for ropes. Each is the twin of one for bodies, and takes and refuses the same arguments.
/// Hits are in order of distance, then of id, with one at most for each rope. Bodies hide no rope:
/// to stop at them, give the distance of the twin's hit as `max_distance`.
///
/// ```
/// # use tautline_engine as tautline;
/// use tautline::{Filter, RopeDef, Vec3, World, fx, vec3};
///
/// let mut world = World::default();
/// let rope = world.create_rope(RopeDef::through([vec3!(0, 0, 0), vec3!(10, 0, 0)]).radius(fx!(0.25)))?;
///
/// let hit = world.cast_ray_at_ropes(vec3!(3.2, 5, 0), -Vec3::Y, fx!(100), Filter::default())?.unwrap();
/// assert_eq!(hit.rope, rope);
/// assert!((hit.along - fx!(3.2)).abs() < fx!(1e-6) && (hit.distance - fx!(4.75)).abs() < fx!(1e-6));
/// # Ok::<(), tautline::Error>(())
/// ```
impl World {
    /// The first rope along a ray. See [`cast_ray`](Self::cast_ray).
    pub fn cast_ray_at_ropes(
        &self,
        origin: Vec3,
        direction: Vec3,
        max_distance: Fx,
        filter: Filter,
    ) -> Result<Option<RopeHit>, Error> {
        let (probe, limit) = Probe::ray(origin, direction, max_distance)?;
        Ok(self.searcher().first_rope(probe, limit, filter))
    }

    /// Every rope along a ray, each where the ray first meets it.
    pub fn cast_ray_at_all_ropes(
        &self,
        origin: Vec3,
        direction: Vec3,
        max_distance: Fx,
        filter: Filter,
    ) -> Result<Vec<RopeHit>, Error> {
        let (probe, limit) = Probe::ray(origin, direction, max_distance)?;
        Ok(self.searcher().all_ropes(probe, limit, filter))
    }

    /// The first rope that a moving shape touches. See [`cast_shape`](Self::cast_shape).
    pub fn cast_shape_at_ropes(
        &self,
        shape: &Shape,
        pose: impl Into<Pose>,
        direction: Vec3,
        max_distance: Fx,
        filter: Filter,
    ) -> Result<Option<RopeHit>, Error> {
        let (probe, limit) = Probe::cast(shape, pose.into(), direction, max_distance)?;
        Ok(self.searcher().first_rope(probe, limit, filter))
    }

    /// The ropes that a point is in or on.
    pub fn ropes_at(&self, point: Vec3, filter: Filter) -> Result<Vec<RopeHit>, Error> {
        let (probe, limit) = Probe::point(point, Fx::ZERO)?;
        Ok(self.searcher().all_ropes(probe, limit, filter))
    }

    /// The ropes that a shape overlaps or touches, each at its deepest place.
    pub fn ropes_overlapping(
        &self,
        shape: &Shape,
        pose: impl Into<Pose>,
        filter: Filter,
    ) -> Result<Vec<RopeHit>, Error> {
        let (probe, limit) = Probe::solid(shape, pose.into())?;
        Ok(self.searcher().all_ropes(probe, limit, filter))
    }

    /// The rope whose surface is nearest to a point, or else the one that the point is deepest in.
    pub fn nearest_rope(
        &self,
        point: Vec3,
        max_distance: Fx,
        filter: Filter,
    ) -> Result<Option<RopeHit>, Error> {
        let (probe, limit) = Probe::point(point, max_distance)?;
        Ok(self.searcher().first_rope(probe, limit, filter))
    }
}
