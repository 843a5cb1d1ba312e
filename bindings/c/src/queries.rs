//! Rays, casts, overlaps and distances, for bodies, ropes and actors together.

use tautline::{ActorHit, ActorId, BodyId, Error, Filter, Fx, Hit, RopeHit, RopeId, Shape, Vec3};

use crate::ids::{Kinded, wrong_kind};
use crate::pointers::{Buffer, read_optional, write};
use crate::status::Outcome;
use crate::values::{double, fixed, pose};
use crate::world::reading;
use crate::{TlId, TlQuat, TlStatus, TlVec3, TlWorld};

/// What a query can find. A null pointer to one means every body that is no sensor, and nothing else.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct TlFilter {
    /// A body, a rope or an actor to pass over, or 0.
    pub skip: TlId,
    /// It must be in one of these categories.
    pub mask: u32,
    pub bodies: bool,
    pub ropes: bool,
    /// Rods, cloth and soft bodies.
    pub actors: bool,
    /// Whether the bodies include sensors.
    pub sensors: bool,
}

/// What a query asks with.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum TlShapeKind {
    /// `size.x` is its radius.
    Sphere = 0,
    /// `size` is its half extents.
    Box = 1,
    /// `size.x` is its radius, and `size.y` half the length of its straight part.
    Capsule = 2,
    /// `size.x` is its radius, and `size.y` half its length.
    Cylinder = 3,
}

/// A solid at a pose.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct TlShape {
    pub position: TlVec3,
    pub rotation: TlQuat,
    pub size: TlVec3,
    /// A `TlShapeKind`.
    pub kind: u32,
}

/// A place on a body, a rope or an actor.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct TlHit {
    /// 0 if the query found nothing.
    pub id: TlId,
    pub tag: u64,
    /// How far a ray or a cast went. For other queries the gap, which is negative for an overlap.
    pub distance: f64,
    /// On a rope, the metres from its start, as `tl_cut` takes them.
    pub along: f64,
    pub point: TlVec3,
    pub normal: TlVec3,
    /// On an actor, the nearest particle, as `tl_apply_particle_impulse` takes it.
    pub particle: u32,
}

impl TlHit {
    fn new(id: TlId, tag: u64, distance: Fx, point: Vec3, normal: Vec3) -> Self {
        Self {
            id,
            tag,
            distance: double(distance),
            point: point.into(),
            normal: normal.into(),
            ..Self::default()
        }
    }
}

impl From<Hit> for TlHit {
    fn from(Hit { body, tag, distance, point, normal, .. }: Hit) -> Self {
        Self::new(body.pack(), tag, distance, point, normal)
    }
}

impl From<RopeHit> for TlHit {
    fn from(RopeHit { rope, tag, along, distance, point, normal, .. }: RopeHit) -> Self {
        Self { along: double(along), ..Self::new(rope.pack(), tag, distance, point, normal) }
    }
}

impl From<ActorHit> for TlHit {
    fn from(ActorHit { actor, tag, particle, distance, point, normal, .. }: ActorHit) -> Self {
        Self { particle, ..Self::new(actor.pack(), tag, distance, point, normal) }
    }
}

impl TlShape {
    fn solid(&self) -> Outcome<Shape> {
        let half_extents = self.size.fixed("size")?;
        let [radius, half_height, _] = half_extents.to_array();
        let shapes = [
            (TlShapeKind::Sphere, Shape::Sphere { radius }),
            (TlShapeKind::Box, Shape::Box { half_extents }),
            (TlShapeKind::Capsule, Shape::Capsule { radius, half_height }),
            (TlShapeKind::Cylinder, Shape::Cylinder { radius, half_height }),
        ];
        let found = shapes.into_iter().find_map(|(kind, shape)| (kind as u32 == self.kind).then_some(shape));
        found
            .ok_or_else(|| TlStatus::Invalid.because(format_args!("there is no kind of shape {}", self.kind)))
    }
}

/// Infinity is no limit.
fn reach(max_distance: f64) -> Outcome<Fx> {
    if max_distance >= double(Fx::MAX) { Ok(Fx::MAX) } else { fixed(max_distance, "max_distance") }
}

/// The hits of a query among bodies, ropes and actors, as far as the filter wants each.
unsafe fn hits<B, R, A>(
    filter: *const TlFilter,
    bodies: impl FnOnce(Filter) -> Result<B, Error>,
    ropes: impl FnOnce(Filter) -> Result<R, Error>,
    actors: impl FnOnce(Filter) -> Result<A, Error>,
) -> Outcome<impl Iterator<Item = TlHit>>
where
    B: IntoIterator<Item = Hit>,
    R: IntoIterator<Item = RopeHit>,
    A: IntoIterator<Item = ActorHit>,
{
    let every_body =
        TlFilter { skip: 0, mask: u32::MAX, bodies: true, ropes: false, actors: false, sensors: false };
    let wanted = unsafe { read_optional(filter) }.unwrap_or(every_body);
    let mut filter = Filter::default().mask(wanted.mask).sensors(wanted.sensors);
    (filter.skip, filter.skip_rope) = (BodyId::unpack(wanted.skip), RopeId::unpack(wanted.skip));
    filter.skip_actor = ActorId::unpack(wanted.skip);
    if wanted.skip != 0 && (filter.skip, filter.skip_rope, filter.skip_actor) == (None, None, None) {
        return Err(wrong_kind(wanted.skip, "body, rope or actor"));
    }
    let bodies = wanted.bodies.then(|| bodies(filter)).transpose()?.into_iter().flatten();
    let ropes = wanted.ropes.then(|| ropes(filter)).transpose()?.into_iter().flatten();
    let actors = wanted.actors.then(|| actors(filter)).transpose()?.into_iter().flatten();
    Ok(bodies.map(TlHit::from).chain(ropes.map(TlHit::from)).chain(actors.map(TlHit::from)))
}

fn by_rank(a: &TlHit, b: &TlHit) -> std::cmp::Ordering {
    a.distance.total_cmp(&b.distance).then(a.id.cmp(&b.id))
}

unsafe fn write_first(hit: *mut TlHit, hits: impl Iterator<Item = TlHit>) -> Outcome {
    unsafe { write(hit, "hit", hits.min_by(by_rank).unwrap_or_default()) }
}

/// The first thing along a ray. `direction` may have any length but zero, and `max_distance` may be infinite.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_cast_ray(
    world: *const TlWorld,
    origin: TlVec3,
    direction: TlVec3,
    max_distance: f64,
    filter: *const TlFilter,
    hit: *mut TlHit,
) -> TlStatus {
    unsafe {
        reading(world, |world| {
            let (origin, direction, reach) =
                (origin.fixed("origin")?, direction.fixed("direction")?, reach(max_distance)?);
            let bodies = |filter| world.cast_ray(origin, direction, reach, filter);
            let ropes = |filter| world.cast_ray_at_ropes(origin, direction, reach, filter);
            let actors = |filter| world.cast_ray_at_actors(origin, direction, reach, filter);
            write_first(hit, hits(filter, bodies, ropes, actors)?)
        })
    }
}

/// The first thing that a shape touches as it moves along a line without turning.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_cast_shape(
    world: *const TlWorld,
    shape: TlShape,
    direction: TlVec3,
    max_distance: f64,
    filter: *const TlFilter,
    hit: *mut TlHit,
) -> TlStatus {
    unsafe {
        reading(world, |world| {
            let (solid, pose) = (shape.solid()?, pose(shape.position, shape.rotation)?);
            let (direction, reach) = (direction.fixed("direction")?, reach(max_distance)?);
            let bodies = |filter| world.cast_shape(&solid, pose, direction, reach, filter);
            let ropes = |filter| world.cast_shape_at_ropes(&solid, pose, direction, reach, filter);
            let actors = |filter| world.cast_shape_at_actors(&solid, pose, direction, reach, filter);
            write_first(hit, hits(filter, bodies, ropes, actors)?)
        })
    }
}

/// The thing whose surface is nearest to a point, or else the one that the point is deepest in.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_nearest(
    world: *const TlWorld,
    point: TlVec3,
    max_distance: f64,
    filter: *const TlFilter,
    hit: *mut TlHit,
) -> TlStatus {
    unsafe {
        reading(world, |world| {
            let (point, reach) = (point.fixed("point")?, reach(max_distance)?);
            let bodies = |filter| world.nearest_body(point, reach, filter);
            let ropes = |filter| world.nearest_rope(point, reach, filter);
            let actors = |filter| world.nearest_actor(point, reach, filter);
            write_first(hit, hits(filter, bodies, ropes, actors)?)
        })
    }
}

/// All that a shape overlaps or touches, deepest first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_overlap(
    world: *const TlWorld,
    shape: TlShape,
    filter: *const TlFilter,
    found: *mut TlHit,
    capacity: u32,
    count: *mut u32,
) -> TlStatus {
    unsafe {
        reading(world, |world| {
            let (solid, pose) = (shape.solid()?, pose(shape.position, shape.rotation)?);
            let bodies = |filter| world.bodies_overlapping(&solid, pose, filter);
            let ropes = |filter| world.ropes_overlapping(&solid, pose, filter);
            let actors = |filter| world.actors_overlapping(&solid, pose, filter);
            let mut all = Vec::from_iter(hits(filter, bodies, ropes, actors)?);
            all.sort_by(by_rank);
            Buffer { items: found, capacity, count }.fill(all.len(), all.into_iter())
        })
    }
}
