//! Questions about where the bodies and ropes are.

mod ropes;

use alloc::vec::Vec;

pub use ropes::RopeHit;
use tautline_base::error::{Checked, Fault, each_within, require, unit_rotation, within};
use tautline_base::limits::MAX_COORDINATE;
use tautline_base::setters;
use tautline_geometry::{self, Aabb, Closest, Sweep, Workspace};

use crate::state::State;
use crate::{Body, BodyId, Error, Fx, Pose, RopeId, Shape, Vec3, World, fx};

/// Bounds are grown by this, so that rounding culls no hit even from across the world.
const PADDING: Fx = fx!(0.01);
/// No two points of a world are this far apart.
const ACROSS_THE_WORLD: Fx = MAX_COORDINATE.times(4);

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
struct Candidate<'a> {
    id: BodyId,
    body: &'a Body,
    shape: &'a Shape,
}

impl Candidate<'_> {
    fn bounds(&self) -> Aabb {
        self.body.bounds.grown(PADDING)
    }

    fn hit(&self, distance: Fx, point: Vec3, normal: Vec3, part: u32) -> Hit {
        Hit { body: self.id, tag: self.body.props.tag, distance, point, normal, part }
    }

    fn hit_by_ray(&self, origin: Vec3, direction: Vec3, sweep: &Sweep, limit: Fx) -> Option<Hit> {
        sweep.entry(&self.bounds()).filter(|&entry| entry <= limit)?;
        let hit = tautline_geometry::cast_ray(self.shape, &self.body.pose, origin, direction, limit)?;
        Some(self.hit(hit.distance, origin + direction * hit.distance, hit.normal, hit.part))
    }

    fn near_point(&self, point: Vec3, limit: Fx) -> Option<Hit> {
        if !self.bounds().grown(limit.max(Fx::ZERO)).overlaps(&Aabb { min: point, max: point }) {
            return None;
        }
        Some(self.nearest_to(point)).filter(|hit| hit.distance <= limit)
    }

    fn nearest_to(&self, point: Vec3) -> Hit {
        let found = tautline_geometry::project_point(self.shape, &self.body.pose, point);
        self.hit(found.distance, found.point, found.normal, found.part)
    }

    fn near_shape(&self, shape: &Shape, pose: &Pose, limit: Fx, work: &mut Workspace) -> Option<Hit> {
        let Closest { distance, point_b, normal, parts, .. } =
            tautline_geometry::closest(shape, pose, self.shape, &self.body.pose, limit, work)?;
        Some(self.hit(distance, point_b, -normal, parts[1]))
    }
}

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
        Ok(self.state.body_on_ray(origin, direction, limit, filter))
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
        let sweep = Sweep::ray(origin, direction);
        Ok(self.state.all_hits(filter, |body| body.hit_by_ray(origin, direction, &sweep, limit)))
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
        let (sweep, mut work) = (Sweep::new(shape.aabb(&pose), direction), Workspace::default());
        Ok(self.state.first_hit(filter, limit, |target, limit| {
            sweep.entry(&target.bounds()).filter(|&entry| entry <= limit)?;
            let hit = tautline_geometry::cast_shape(
                shape,
                &pose,
                direction,
                limit,
                target.shape,
                &target.body.pose,
                &mut work,
            )?;
            Some(target.hit(hit.distance, hit.point, hit.normal, hit.part))
        }))
    }

    /// The bodies that a point is in or on, each with its nearest way out. A mesh has no inside.
    pub fn bodies_at(&self, point: Vec3, filter: Filter) -> Result<Vec<Hit>, Error> {
        each_within("point", point, MAX_COORDINATE).map_err(refusal)?;
        Ok(self.state.all_hits(filter, |body| body.near_point(point, Fx::ZERO)))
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
        let (bounds, mut work) = (shape.aabb(&pose), Workspace::default());
        Ok(self.state.all_hits(filter, |body| {
            body.bounds().overlaps(&bounds).then(|| body.near_shape(shape, &pose, Fx::ZERO, &mut work))?
        }))
    }

    /// The body whose surface is nearest to a point, or else the one that the point is deepest in.
    pub fn nearest_body(&self, point: Vec3, max_distance: Fx, filter: Filter) -> Result<Option<Hit>, Error> {
        let limit =
            each_within("point", point, MAX_COORDINATE).and(checked_limit(max_distance)).map_err(refusal)?;
        Ok(self.state.nearest_body(point, limit, filter))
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

impl State {
    pub fn nearest_body(&self, point: Vec3, limit: Fx, filter: Filter) -> Option<Hit> {
        self.first_hit(filter, limit, |body, limit| body.near_point(point, limit))
    }

    fn body_on_ray(&self, origin: Vec3, direction: Vec3, limit: Fx, filter: Filter) -> Option<Hit> {
        let sweep = Sweep::ray(origin, direction);
        self.first_hit(filter, limit, |body, limit| body.hit_by_ray(origin, direction, &sweep, limit))
    }

    fn shaped(&self, id: BodyId) -> Result<Candidate<'_>, Error> {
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
    fn first_hit(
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

    fn all_hits(&self, filter: Filter, mut test: impl FnMut(&Candidate) -> Option<Hit>) -> Vec<Hit> {
        let mut hits: Vec<Hit> = self.candidates(filter).filter_map(|body| test(&body)).collect();
        hits.sort_by_key(|hit| (hit.distance, hit.body));
        hits
    }
}

fn refusal(fault: Fault) -> Error {
    fault.of("query", "")
}

fn checked_limit(max_distance: Fx) -> Checked<Fx> {
    within("max_distance", max_distance, Fx::ZERO..=Fx::MAX).map(|()| max_distance.min(ACROSS_THE_WORLD))
}

/// The unit direction, and the distance to look along it.
fn checked_ray(origin: Vec3, direction: Vec3, max_distance: Fx) -> Checked<(Vec3, Fx)> {
    each_within("origin", origin, MAX_COORDINATE)?;
    let direction = direction.normalized().ok_or_else(|| Fault::new("direction", "is zero"))?;
    Ok((direction, checked_limit(max_distance)?))
}

/// The pose at which to ask about a sound shape.
fn checked_probe(shape: &Shape, pose: Pose) -> Checked<Pose> {
    shape.check()?;
    require(shape.is_solid(), "shape", "is a mesh or a height field, but must be a solid")?;
    each_within("position", pose.position, MAX_COORDINATE)?;
    Ok(Pose::new(pose.position, unit_rotation("rotation", pose.rotation)?))
}
