//! Questions about where the ropes are. A rope is a row of capsules between its vertices.

use alloc::vec::Vec;

use tautline_geometry::{Aabb, Workspace};

use super::probe::Probe;
use super::{Region, Searcher};
use crate::{Filter, Fx, Pose, Quat, Rope, RopeId, Shape, Vec3};

/// A rope that a query found, and the place on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RopeHit {
    /// The rope.
    pub rope: RopeId,
    /// Its [tag](crate::RopeProps::tag).
    pub tag: u64,
    /// How many metres of rope lie before the place, as [`Place::At`](crate::Place::At) takes it.
    pub along: Fx,
    /// How far a ray or a cast went, in metres. For other queries the gap, which is negative for an overlap.
    pub distance: Fx,
    /// On the rope's surface, in the world.
    pub point: Vec3,
    /// The unit direction out of the rope there.
    pub normal: Vec3,
}

impl RopeHit {
    fn rank(&self) -> (Fx, RopeId) {
        (self.distance, self.rope)
    }
}

struct Search<'a> {
    probe: Probe<'a>,
    region: Region,
    work: Workspace,
}

impl<'a> Search<'a> {
    fn new(probe: Probe<'a>) -> Self {
        Self { probe, region: probe.region(), work: Workspace::default() }
    }

    /// The distance, point and normal of a hit on a capsule.
    fn test(&mut self, capsule: &Shape, at: &Pose, limit: Fx) -> Option<(Fx, Vec3, Vec3)> {
        match self.probe {
            Probe::Ray { origin, direction } => {
                tautline_geometry::cast_ray(capsule, at, origin, direction, limit)
                    .map(|hit| (hit.distance, origin + direction * hit.distance, hit.normal))
            }
            Probe::Cast { shape, pose, direction } => {
                tautline_geometry::cast_shape(shape, &pose, direction, limit, capsule, at, &mut self.work)
                    .map(|hit| (hit.distance, hit.point, hit.normal))
            }
            Probe::Point(point) => {
                let found = tautline_geometry::project_point(capsule, at, point);
                (found.distance <= limit).then_some((found.distance, found.point, found.normal))
            }
            Probe::Solid { shape, pose } => {
                tautline_geometry::closest(shape, &pose, capsule, at, limit, &mut self.work)
                    .map(|found| (found.distance, found.point_b, -found.normal))
            }
        }
    }

    /// The nearest hit on a rope, and of equals the first along it.
    fn on_rope(&mut self, (id, rope): (RopeId, &Rope), limit: Fx) -> Option<RopeHit> {
        let (radius, mut best) = (rope.props.radius, None::<RopeHit>);
        for (from, to) in rope.vertices().zip(rope.vertices().skip(1)) {
            let limit = best.map_or(limit, |best| best.distance);
            let bounds = Aabb::of_points([from.position, to.position]).grown(radius);
            if self.region.least_distance(&bounds).is_none_or(|least| least > limit) {
                continue;
            }
            let chord = to.position - from.position;
            let (axis, length) = (chord.normalized().unwrap_or(Vec3::Y), chord.length());
            let pose = Pose::new(from.position + chord.map(Fx::half), Quat::from_arc(Vec3::Y, axis));
            let found = self.test(&Shape::Capsule { radius, half_height: length.half() }, &pose, limit);
            if let Some((distance, point, normal)) = found.filter(|found| best.is_none() || found.0 < limit) {
                let share =
                    (point - from.position).dot(axis).clamp(Fx::ZERO, length) / length.max(Fx::EPSILON);
                let along = from.along + (to.along - from.along) * share;
                best = Some(RopeHit { rope: id, tag: rope.props.tag, along, distance, point, normal });
            }
        }
        best
    }
}

impl Filter {
    fn admits_rope(&self, id: RopeId, rope: &Rope) -> bool {
        rope.props.enabled && rope.props.categories & self.mask != 0 && self.skip_rope != Some(id)
    }
}

impl Searcher<'_> {
    /// The nearest hit, and of equals the one of the lowest id.
    pub fn first_rope(self, probe: Probe<'_>, limit: Fx, filter: Filter) -> Option<RopeHit> {
        let mut best: Option<RopeHit> = None;
        self.search_ropes(probe, limit, filter, |hit| {
            best = best.into_iter().chain([hit]).min_by_key(RopeHit::rank);
            best.map_or(limit, |best| best.distance)
        });
        best
    }

    pub fn all_ropes(self, probe: Probe<'_>, limit: Fx, filter: Filter) -> Vec<RopeHit> {
        let mut hits = Vec::new();
        self.search_ropes(probe, limit, filter, |hit| {
            hits.push(hit);
            limit
        });
        hits.sort_by_key(RopeHit::rank);
        hits
    }

    /// Visits the hits within a limit. Each visit gives the distance beyond which no more are wanted.
    pub fn search_ropes(
        self,
        probe: Probe<'_>,
        limit: Fx,
        filter: Filter,
        mut visit: impl FnMut(RopeHit) -> Fx,
    ) {
        let (mut search, mut wanted) = (Search::new(probe), limit);
        let region = search.region;
        let cost = |bounds: &Aabb| region.least_distance(bounds);
        self.trees.ropes.search(limit, cost, |id| {
            let rope = &self.state.ropes[id];
            // The whole limit, since the best so far depends on the order of the visits.
            if let Some(hit) =
                filter.admits_rope(id, rope).then(|| search.on_rope((id, rope), limit)).flatten()
            {
                wanted = visit(hit);
            }
            wanted
        });
    }
}
