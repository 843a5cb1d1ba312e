//! Rays, casts and overlaps for rods, cloth and soft bodies.

use alloc::vec::Vec;

use crate::state::query::probe::Probe;
use crate::{ActorHit, Error, Filter, Fx, Pose, Shape, Vec3, World};

/// Queries for actors. Each is the twin of one for ropes, and goes by the same rules.
///
/// ```
/// # use tautline_engine as tautline;
/// use tautline::{ActorDef, Filter, Vec3, World, fx, vec3};
///
/// let mut world = World::default();
/// let sheet = world.create_actor(ActorDef::cloth_grid(Vec3::ZERO, [Vec3::X, Vec3::Z], [3, 3]))?;
///
/// let hit = world.cast_ray_at_actors(vec3!(0.45, 5, 0.4), -Vec3::Y, fx!(100), Filter::default())?.unwrap();
/// assert_eq!((hit.actor, hit.particle), (sheet, 4));
/// assert!((hit.distance - fx!(4.99)).abs() < fx!(1e-5));
/// # Ok::<(), tautline::Error>(())
/// ```
impl World {
    /// The first actor along a ray. See [`cast_ray`](Self::cast_ray).
    pub fn cast_ray_at_actors(
        &self,
        origin: Vec3,
        direction: Vec3,
        max_distance: Fx,
        filter: Filter,
    ) -> Result<Option<ActorHit>, Error> {
        let (probe, limit) = Probe::ray(origin, direction, max_distance)?;
        Ok(self.searcher().first_actor(probe, limit, filter))
    }

    /// Every actor along a ray, each where the ray first meets it.
    pub fn cast_ray_at_all_actors(
        &self,
        origin: Vec3,
        direction: Vec3,
        max_distance: Fx,
        filter: Filter,
    ) -> Result<Vec<ActorHit>, Error> {
        let (probe, limit) = Probe::ray(origin, direction, max_distance)?;
        Ok(self.searcher().all_actors(probe, limit, filter))
    }

    /// The first actor that a moving shape touches. See [`cast_shape`](Self::cast_shape).
    pub fn cast_shape_at_actors(
        &self,
        shape: &Shape,
        pose: impl Into<Pose>,
        direction: Vec3,
        max_distance: Fx,
        filter: Filter,
    ) -> Result<Option<ActorHit>, Error> {
        let (probe, limit) = Probe::cast(shape, pose.into(), direction, max_distance)?;
        Ok(self.searcher().first_actor(probe, limit, filter))
    }

    /// The actors that a point is in or on.
    pub fn actors_at(&self, point: Vec3, filter: Filter) -> Result<Vec<ActorHit>, Error> {
        let (probe, limit) = Probe::point(point, Fx::ZERO)?;
        Ok(self.searcher().all_actors(probe, limit, filter))
    }

    /// The actors that a shape overlaps or touches, each at its deepest place.
    pub fn actors_overlapping(
        &self,
        shape: &Shape,
        pose: impl Into<Pose>,
        filter: Filter,
    ) -> Result<Vec<ActorHit>, Error> {
        let (probe, limit) = Probe::solid(shape, pose.into())?;
        Ok(self.searcher().all_actors(probe, limit, filter))
    }

    /// The actor whose surface is nearest to a point, or else the one that the point is deepest in.
    pub fn nearest_actor(
        &self,
        point: Vec3,
        max_distance: Fx,
        filter: Filter,
    ) -> Result<Option<ActorHit>, Error> {
        let (probe, limit) = Probe::point(point, max_distance)?;
        Ok(self.searcher().first_actor(probe, limit, filter))
    }
}
