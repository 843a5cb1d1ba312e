//! Questions about where the bodies, ropes and actors are.

mod actors;
pub(crate) mod probe;
pub(crate) mod ropes;

use alloc::format;
use alloc::vec::Vec;

pub use actors::ActorHit;
pub use ropes::RopeHit;
use tautline_base::error::{Checked, Fault, each_within, require, unit_rotation, within};
use tautline_base::id::{Id, Key};
use tautline_base::limits::{MAX_COORDINATE, MAX_SKIPPED_BODIES};
use tautline_base::setters;
use tautline_geometry::{Aabb, Closest, Parts, Sweep, Workspace};

use super::State;
use super::trees::Trees;
use crate::{ActorId, Body, BodyId, Error, Fx, Pose, RopeId, Shape, Vec3, fx};

/// Bounds are grown by this, so that rounding culls no hit even from across the world.
const PADDING: Fx = fx!(0.01);
/// No two points of a world are this far apart.
pub(crate) const ACROSS_THE_WORLD: Fx = MAX_COORDINATE.times(4);

/// What a query can find. It never finds a body that has no shape or does not collide, or a
/// disabled rope.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Filter {
    /// A body, a rope or an actor must be in one of these [categories](crate::BodyProps::categories). The default is all.
    pub mask: u32,
    /// A body to pass over, such as the one that asks.
    pub skip: Option<BodyId>,
    /// A rope to pass over.
    pub skip_rope: Option<RopeId>,
    /// An actor to pass over.
    pub skip_actor: Option<ActorId>,
    /// Whether sensors are found. The default is false.
    pub sensors: bool,
    skipped: Skipped,
}

/// More bodies to pass over, by ascending id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Skipped {
    ids: [BodyId; MAX_SKIPPED_BODIES],
    count: usize,
}

impl Default for Filter {
    fn default() -> Self {
        let skipped =
            Skipped { ids: [BodyId::from_key(Key { slot: 0, generation: 0 }); MAX_SKIPPED_BODIES], count: 0 };
        Self { mask: u32::MAX, skip: None, skip_rope: None, skip_actor: None, sensors: false, skipped }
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
        /// Sets [`skip_actor`](#structfield.skip_actor).
        skip_actor(ActorId) => skip_actor;
        /// Sets [`sensors`](#structfield.sensors).
        sensors(bool) => sensors;
    }

    /// Passes over these bodies too, such as a vehicle with its wheels.
    ///
    /// # Errors
    /// That would be more than [`MAX_SKIPPED_BODIES`]. Give so many a category instead.
    pub fn skip_all(mut self, bodies: impl IntoIterator<Item = BodyId>) -> Result<Self, Error> {
        let Skipped { ids, count } = &mut self.skipped;
        for body in bodies {
            let Err(at) = ids[..*count].binary_search(&body) else { continue };
            if *count == MAX_SKIPPED_BODIES {
                return Err(refusal(Fault::new(
                    "skip",
                    format!("has more than {MAX_SKIPPED_BODIES} bodies"),
                )));
            }
            ids.copy_within(at..*count, at + 1);
            (ids[at], *count) = (body, *count + 1);
        }
        Ok(self)
    }

    fn admits(&self, id: BodyId, body: &Body) -> bool {
        body.layers.categories & self.mask != 0
            && self.skipped.ids[..self.skipped.count].binary_search(&id).is_err()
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
    /// The [tag](Body::part_tag) of the part, which is the body's unless that has its own.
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

impl Hit {
    fn rank(&self) -> (Fx, BodyId) {
        (self.distance, self.body)
    }
}

/// A body that a query may find.
pub(crate) struct Candidate<'a> {
    pub(crate) id: BodyId,
    pub(crate) body: &'a Body,
    pub(crate) shape: &'a Shape,
    /// The categories of the parts that count. `None` is any.
    mask: Option<u32>,
}

impl Candidate<'_> {
    pub(crate) fn hit(&self, distance: Fx, point: Vec3, normal: Vec3, part: u32) -> Hit {
        Hit { body: self.id, tag: self.body.part_tag(part), distance, point, normal, part }
    }

    pub(crate) fn among_parts<T>(&self, ask: impl FnOnce(Parts<'_>) -> T) -> T {
        self.body.among_parts(
            self.shape,
            |layers| self.mask.is_none_or(|mask| layers.categories & mask != 0),
            ask,
        )
    }

    pub(crate) fn hit_by_ray(&self, origin: Vec3, direction: Vec3, limit: Fx) -> Option<Hit> {
        let hit = self.among_parts(|parts| {
            tautline_geometry::cast_ray(parts, &self.body.pose, origin, direction, limit)
        })?;
        Some(self.hit(hit.distance, origin + direction * hit.distance, hit.normal, hit.part))
    }

    pub(crate) fn near_point(&self, point: Vec3, limit: Fx) -> Option<Hit> {
        Some(self.nearest_to(point)).filter(|hit| hit.distance <= limit)
    }

    pub(crate) fn nearest_to(&self, point: Vec3) -> Hit {
        let found = self.among_parts(|parts| tautline_geometry::project_point(parts, &self.body.pose, point));
        self.hit(found.distance, found.point, found.normal, found.part)
    }

    pub(crate) fn near_shape(
        &self,
        shape: &Shape,
        pose: &Pose,
        limit: Fx,
        work: &mut Workspace,
    ) -> Option<Hit> {
        let Closest { distance, point_b, normal, parts, .. } = self.among_parts(|parts| {
            tautline_geometry::closest(shape, pose, parts, &self.body.pose, limit, work)
        })?;
        Some(self.hit(distance, point_b, -normal, parts[1]))
    }
}

impl State {
    pub(crate) fn shaped(&self, id: BodyId) -> Result<Candidate<'_>, Error> {
        let body = self.bodies.find(id)?;
        let bare = || Fault::new("shape", "is needed to measure a distance").of("body", &body.props.name);
        Ok(Candidate { id, body, shape: body.props.shape.as_ref().ok_or_else(bare)?, mask: None })
    }

    /// `trees` must be up to date.
    pub fn searcher<'a>(&'a self, trees: &'a Trees) -> Searcher<'a> {
        Searcher { state: self, trees }
    }
}

/// A state with its trees.
#[derive(Clone, Copy)]
pub(crate) struct Searcher<'a> {
    state: &'a State,
    trees: &'a Trees,
}

/// Where a query looks.
#[derive(Clone, Copy)]
pub(crate) enum Region {
    Along(Sweep),
    Around(Aabb),
}

impl Region {
    pub fn at(point: Vec3) -> Self {
        Self::Around(Aabb { min: point, max: point })
    }

    /// A distance that no hit within some bounds is nearer than, or `None` if there can be no hit.
    fn least_distance(&self, bounds: &Aabb) -> Option<Fx> {
        let bounds = bounds.grown(PADDING);
        match self {
            Self::Along(sweep) => sweep.entry(&bounds),
            // An overlap can be of any depth.
            Self::Around(own) if own.overlaps(&bounds) => Some(-Fx::MAX),
            Self::Around(own) => Some(own.distance(&bounds)),
        }
    }
}

impl Searcher<'_> {
    pub fn nearest_body(self, point: Vec3, limit: Fx, filter: Filter) -> Option<Hit> {
        self.first_hit(&Region::at(point), limit, filter, |body| body.near_point(point, limit))
    }

    pub fn body_on_ray(self, origin: Vec3, direction: Vec3, limit: Fx, filter: Filter) -> Option<Hit> {
        let region = Region::Along(Sweep::ray(origin, direction));
        self.first_hit(&region, limit, filter, |body| body.hit_by_ray(origin, direction, limit))
    }

    /// The nearest hit, and of equals the one of the lowest id. `test` is not told of the best so far, since that
    /// depends on the order of the visits.
    pub fn first_hit(
        self,
        region: &Region,
        limit: Fx,
        filter: Filter,
        mut test: impl FnMut(&Candidate) -> Option<Hit>,
    ) -> Option<Hit> {
        let mut best: Option<Hit> = None;
        self.search(region, limit, filter, |body| {
            best = best.into_iter().chain(test(body)).min_by_key(Hit::rank);
            best.map_or(limit, |best| best.distance)
        });
        best
    }

    pub fn all_hits(
        self,
        region: &Region,
        limit: Fx,
        filter: Filter,
        mut test: impl FnMut(&Candidate) -> Option<Hit>,
    ) -> Vec<Hit> {
        let mut hits = Vec::new();
        self.search(region, limit, filter, |body| {
            hits.extend(test(body));
            limit
        });
        hits.sort_by_key(Hit::rank);
        hits
    }

    /// Visits the bodies that may have a hit within a limit, which each visit can lower.
    fn search(self, region: &Region, mut limit: Fx, filter: Filter, mut visit: impl FnMut(&Candidate) -> Fx) {
        let cost = |bounds: &Aabb| region.least_distance(bounds);
        self.trees.bodies.search(limit, cost, |id| {
            let body = &self.state.bodies[id];
            if let Some(shape) = body.collider().filter(|_| filter.admits(id, body))
                && cost(&body.bounds).is_some_and(|least| least <= limit)
            {
                limit = visit(&Candidate { id, body, shape, mask: Some(filter.mask) });
            }
            limit
        });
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
