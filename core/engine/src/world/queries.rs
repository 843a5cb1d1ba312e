//! Rays, casts, overlaps and distances.

use alloc::vec::Vec;

use tautline_base::error::{Fault, each_within};
use tautline_base::limits::MAX_COORDINATE;
use tautline_geometry::{Sweep, Workspace};

use crate::state::query::{
    ACROSS_THE_WORLD, Filter, Hit, Region, checked_limit, checked_probe, checked_ray, refusal,
};
use crate::{BodyId, Error, Fx, Pose, Shape, Vec3, World};

/// Queries. They change nothing, see every command at once, and give the same answer on every
/// peer. Hits are in order of distance, then of id, with one at most for each body.
///
/// A direction may have any length but zero, and [`Fx::MAX`] is a distance without a limit. A query
/// fails if a direction or a rotation is zero, a distance is negative, a position is beyond the
/// [`limits`](tautline_base::limits), or its shape is one that a dynamic body could not have.
///
/// ```
/// # use tautline_engine as tautline;
/// use tautline::{BodyDef, Filter, Shape, Vec3, World, fx, vec3};
///
/// let mut world = World::default();
/// let floor = world.create_body(BodyDef::fixed().shape(Shape::Box { half_extents: vec3!(9, 1, 9) }))?;
///
/// let hit = world.cast_ray(vec3!(2, 5, 0), -Vec3::Y, fx!(100), Filter::default())?.unwrap();
/// assert_eq!((hit.body, hit.distance, hit.normal), (floor, fx!(4), Vec3::Y));
/// assert_eq!(world.nearest_body(vec3!(2, 5, 0), fx!(100), Filter::default().skip(floor))?, None);
/// # Ok::<(), tautline::Error>(())
/// ```
impl World {
    /// The first body along a ray. One that the ray starts in is hit at `origin`, with a normal
    /// against the ray.
    pub fn cast_ray(
        &self,
        origin: Vec3,
        direction: Vec3,
        max_distance: Fx,
        filter: Filter,
    ) -> Result<Option<Hit>, Error> {
        let (direction, limit) = checked_ray(origin, direction, max_distance).map_err(refusal)?;
        Ok(self.searcher().body_on_ray(origin, direction, limit, filter))
    }

    /// Every body along a ray, each where the ray first meets it.
    pub fn cast_ray_all(
        &self,
        origin: Vec3,
        direction: Vec3,
        max_distance: Fx,
        filter: Filter,
    ) -> Result<Vec<Hit>, Error> {
        let (direction, limit) = checked_ray(origin, direction, max_distance).map_err(refusal)?;
        let region = Region::Along(Sweep::ray(origin, direction));
        Ok(self.searcher().all_hits(&region, limit, filter, |body| body.hit_by_ray(origin, direction, limit)))
    }

    /// The first body that a shape touches as it moves along a line without turning. A body that it
    /// overlaps at the start is hit at zero. One that it only touches is hit if they are closing.
    pub fn cast_shape(
        &self,
        shape: &Shape,
        pose: impl Into<Pose>,
        direction: Vec3,
        max_distance: Fx,
        filter: Filter,
    ) -> Result<Option<Hit>, Error> {
        let pose = checked_probe(shape, pose.into()).map_err(refusal)?;
        let (direction, limit) = checked_ray(pose.position, direction, max_distance).map_err(refusal)?;
        let (region, mut work) =
            (Region::Along(Sweep::new(shape.aabb(&pose), direction)), Workspace::default());
        Ok(self.searcher().first_hit(&region, limit, filter, |target| {
            let hit = target.among_parts(|parts| {
                tautline_geometry::cast_shape(
                    shape,
                    &pose,
                    direction,
                    limit,
                    parts,
                    &target.body.pose,
                    &mut work,
                )
            })?;
            Some(target.hit(hit.distance, hit.point, hit.normal, hit.part))
        }))
    }

    /// The bodies that a point is in or on, each with its nearest way out. A mesh has no inside.
    pub fn bodies_at(&self, point: Vec3, filter: Filter) -> Result<Vec<Hit>, Error> {
        each_within("point", point, MAX_COORDINATE).map_err(refusal)?;
        Ok(self
            .searcher()
            .all_hits(&Region::at(point), Fx::ZERO, filter, |body| body.near_point(point, Fx::ZERO)))
    }

    /// The bodies that a shape overlaps or touches, deepest first. Moving the shape by
    /// `-distance` along `normal` parts it from that part of that body.
    pub fn bodies_overlapping(
        &self,
        shape: &Shape,
        pose: impl Into<Pose>,
        filter: Filter,
    ) -> Result<Vec<Hit>, Error> {
        let pose = checked_probe(shape, pose.into()).map_err(refusal)?;
        let (region, mut work) = (Region::Around(shape.aabb(&pose)), Workspace::default());
        Ok(self
            .searcher()
            .all_hits(&region, Fx::ZERO, filter, |body| body.near_shape(shape, &pose, Fx::ZERO, &mut work)))
    }

    /// The body whose surface is nearest to a point, or else the one that the point is deepest in.
    pub fn nearest_body(&self, point: Vec3, max_distance: Fx, filter: Filter) -> Result<Option<Hit>, Error> {
        let limit =
            each_within("point", point, MAX_COORDINATE).and(checked_limit(max_distance)).map_err(refusal)?;
        Ok(self.searcher().nearest_body(point, limit, filter))
    }

    /// The point of one body's surface that is nearest to a point. Only its shape and pose matter.
    ///
    /// # Errors
    /// The body is gone or has no shape, or the point is out of range.
    pub fn nearest_point(&self, body: BodyId, point: Vec3) -> Result<Hit, Error> {
        each_within("point", point, MAX_COORDINATE).map_err(refusal)?;
        Ok(self.state.shaped(body)?.nearest_to(point))
    }

    /// The point of body `to` that is nearest to body `from`, or deepest in it. The matching point
    /// of `from` is `point + normal * distance`. Only their shapes and poses matter.
    ///
    /// # Errors
    /// A body is gone or has no shape, they are the same, or each is a mesh or a height field.
    pub fn separation(&self, from: BodyId, to: BodyId) -> Result<Hit, Error> {
        let (from, to) = (self.state.shaped(from)?, self.state.shaped(to)?);
        let refuse = |field, problem| Fault::new(field, problem).of("body", &to.body.props.name);
        if from.id == to.id {
            return Err(refuse("to", "is the same body as `from`"));
        }
        to.near_shape(from.shape, &from.body.pose, ACROSS_THE_WORLD, &mut Workspace::default())
            .ok_or_else(|| refuse("shape", "is a mesh or a height field, and so is the other body's"))
    }
}
