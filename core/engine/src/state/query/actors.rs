//! Questions about where the rods, cloth and soft bodies are. Each is its segments or triangles, grown by its radius, and a
//! soft body is also all that those enclose.

use alloc::vec::Vec;

use tautline_geometry::{Aabb, ThickFacet, Workspace};

use super::Searcher;
use super::probe::Probe;
use crate::model::actor::Anatomy;
use crate::model::particles::Particles;
use crate::{Actor, ActorId, Filter, Fx, Mat3, Vec3, Wide};

/// A rod, a cloth or a soft body that a query found, and the place on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ActorHit {
    /// The actor.
    pub actor: ActorId,
    /// Its [tag](crate::ActorProps::tag).
    pub tag: u64,
    /// The index of a rod's segment, or of one of the [triangles](Actor::triangles) of any other.
    pub part: u32,
    /// The particle of that part which is nearest to the place, as [`Place::Particle`](crate::Place::Particle) takes it.
    pub particle: u32,
    /// How far a ray or a cast went, in metres. For other queries the gap, which is negative for an overlap.
    pub distance: Fx,
    /// On the actor's surface, in the world.
    pub point: Vec3,
    /// The unit direction out of the actor there.
    pub normal: Vec3,
}

impl ActorHit {
    fn rank(&self) -> (Fx, ActorId) {
        (self.distance, self.actor)
    }
}

/// Whether a point is in one of a soft body's tetrahedra.
fn encloses(actor: &Actor, point: Vec3) -> bool {
    let Anatomy::Soft(flesh) = &actor.form.anatomy else { return false };
    let is_in = |corners: [u32; 4]| {
        let [a, b, c, d] =
            corners.map(|corner| actor.form.cell.measure(actor.positions[corner as usize] - point));
        let volumes =
            [[b, c, d], [a, d, c], [a, b, d], [a, c, b]].map(|columns| Mat3 { columns }.determinant());
        volumes.iter().all(|&volume| volume >= Wide::ZERO) && volumes != [Wide::ZERO; 4]
    };
    actor.outline().overlaps(&Aabb::of_points([point]))
        && flesh.tetrahedra.iter().any(|own| is_in(own.corners))
}

/// The nearest hit on an actor's surface, and of equals that of the lowest part.
fn on_surface(
    probe: Probe<'_>,
    (id, actor): (ActorId, &Actor),
    limit: Fx,
    work: &mut Workspace,
) -> Option<ActorHit> {
    let (region, (solid, pose, direction), radius) = (probe.region(), probe.parts(), actor.props.radius);
    let mut best = None::<ActorHit>;
    for (facet, part) in actor.form.facets.iter().zip(0..) {
        let (corners, limit) =
            (facet.corners.map(|at| actor.positions[at as usize]), best.map_or(limit, |best| best.distance));
        if region.least_distance(&Aabb::of_points(corners).grown(radius)).is_none_or(|least| least > limit) {
            continue;
        }
        let found = ThickFacet { corners, radius }.meet((solid, &pose), direction, limit, work);
        if let Some((distance, point, normal)) = found.filter(|found| best.is_none() || found.0 < limit) {
            let away = |&at: &u32| (actor.positions[at as usize] - point).length_squared();
            let particle = facet.corners.into_iter().min_by_key(away).unwrap_or_default();
            best =
                Some(ActorHit { actor: id, tag: actor.props.tag, part, particle, distance, point, normal });
        }
    }
    best
}

fn on_actor(
    probe: Probe<'_>,
    target: (ActorId, &Actor),
    limit: Fx,
    work: &mut Workspace,
) -> Option<ActorHit> {
    let ((solid, pose, direction), radius) = (probe.parts(), target.1.props.radius);
    let start = solid.map_or(pose.position, |shape| shape.aabb(&pose).center());
    let hit = if encloses(target.1, start) {
        // The way out is through the nearest triangle, to the far side of its thickness.
        let near = on_surface(Probe::Point(start), target, super::ACROSS_THE_WORLD, work)?;
        let (normal, depth) = (-near.normal, near.distance + radius.times(2));
        let distance = if direction.is_some() { Fx::ZERO } else { -depth };
        ActorHit { distance, point: start + normal * depth, normal, ..near }
    } else {
        on_surface(probe, target, limit, work)?
    };
    Some(match probe {
        Probe::Ray { origin, direction } if hit.distance == Fx::ZERO => {
            ActorHit { point: origin, normal: -direction, ..hit }
        }
        _ => hit,
    })
}

impl Searcher<'_> {
    /// The nearest hit, and of equals the one of the lowest id.
    pub fn first_actor(self, probe: Probe<'_>, limit: Fx, filter: Filter) -> Option<ActorHit> {
        let mut best: Option<ActorHit> = None;
        self.search_actors(probe, limit, filter, |hit| {
            best = best.into_iter().chain([hit]).min_by_key(ActorHit::rank);
            best.map_or(limit, |best| best.distance)
        });
        best
    }

    pub fn all_actors(self, probe: Probe<'_>, limit: Fx, filter: Filter) -> Vec<ActorHit> {
        let mut hits = Vec::new();
        self.search_actors(probe, limit, filter, |hit| {
            hits.push(hit);
            limit
        });
        hits.sort_by_key(ActorHit::rank);
        hits
    }

    /// Visits the hits within a limit. Each visit gives the distance beyond which no more are wanted.
    pub fn search_actors(
        self,
        probe: Probe<'_>,
        limit: Fx,
        filter: Filter,
        mut visit: impl FnMut(ActorHit) -> Fx,
    ) {
        let (region, mut work, mut wanted) = (probe.region(), Workspace::default(), limit);
        let cost = |bounds: &Aabb| region.least_distance(bounds);
        self.trees.actors.search(limit, cost, |id| {
            let actor = &self.state.actors[id];
            let is_admitted = actor.props.categories & filter.mask != 0 && filter.skip_actor != Some(id);
            // The whole limit, since the best so far depends on the order of the visits.
            if let Some(hit) = is_admitted.then(|| on_actor(probe, (id, actor), limit, &mut work)).flatten() {
                wanted = visit(hit);
            }
            wanted
        });
    }
}
