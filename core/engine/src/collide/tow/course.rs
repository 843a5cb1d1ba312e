//! Moves a convoy as far as it can go, sliding along what it meets.

use tautline_geometry::{Sweep, Workspace, cast_shape};

use super::convoy::{Convoy, Links};
use crate::collide::broad_phase::Pairs;
use crate::model::sleep::Member;
use crate::state::State;
use crate::state::query::Region;
use crate::state::query::probe::Probe;
use crate::tolerances::{CONTACT_MARGIN, TOUCH_DISTANCE};
use crate::{BodyId, Filter, Fx, Hit, ParticleSet, Pose, Vec3};

/// How many things a convoy may meet in one round.
const MEETINGS: u32 = 16;

#[derive(Clone, Copy)]
struct Meeting {
    distance: Fx,
    other: Member,
    /// Out of the other, and how deep the convoy is in that.
    normal: Vec3,
    depth: Fx,
}

#[derive(Default)]
pub(super) struct Course {
    work: Workspace,
}

impl Course {
    /// Gives how much of a move the convoy can make. A loose body that rests against it, as cargo does on a pallet, joins it.
    pub fn travel(
        &mut self,
        wanted: Vec3,
        (convoy, links): (&mut Convoy, &Links),
        state: &State,
        pairs: &Pairs,
    ) -> Vec3 {
        let (mut shift, mut left, mut met) = (Vec3::ZERO, wanted, 0);
        while met < MEETINGS {
            left = convoy.allowed(left, state);
            let Some(heading) = left.normalized().filter(|_| left.max_norm() > TOUCH_DISTANCE) else { break };
            let way = Way { shift, heading, length: left.dot(heading), convoy, links, state, pairs };
            let meetings = convoy.bodies().iter().filter_map(|&id| way.first_met(id, &mut self.work));
            let Some(Meeting { distance, other, normal, depth }) = meetings.min_by_key(|met| met.distance)
            else {
                return shift + left;
            };
            if let Member::Body(other) = other
                && (shift + heading * distance).max_norm() <= CONTACT_MARGIN
                && normal.dot(heading) < Fx::ZERO
                && convoy.take_on(other, links, state)
            {
                continue;
            }
            // A cast cannot start from within something, as a body that rests does.
            shift += heading * distance + convoy.allowed(normal * (depth + TOUCH_DISTANCE.over(8)), state);
            left -= heading * distance;
            left -= normal * normal.dot(left).min(Fx::ZERO);
            met += 1;
        }
        shift
    }
}

/// A straight move of a convoy that has already been moved by `shift`.
struct Way<'a> {
    shift: Vec3,
    heading: Vec3,
    length: Fx,
    convoy: &'a Convoy,
    links: &'a Links,
    state: &'a State,
    pairs: &'a Pairs,
}

impl Way<'_> {
    /// The first thing that one of its bodies meets, and of equals the one of the lowest id.
    fn first_met(&self, id: BodyId, work: &mut Workspace) -> Option<Meeting> {
        let &Self { shift, heading, length, convoy, links, state, pairs } = self;
        let body = &state.bodies[id];
        let shape = body.collider().filter(|shape| shape.is_solid() && !body.props.sensor)?;
        let pose = Pose::new(body.pose.position + shift, body.pose.rotation);
        let (searcher, filter) = (state.searcher(&pairs.trees), Filter::default().mask(body.layers.mask));
        let region = Region::Along(Sweep::new(shape.aabb(&pose), heading));
        let hit = searcher.first_hit(&region, length, filter, |other| {
            if convoy.has(other.id) || !pairs.may_touch([id.min(other.id), id.max(other.id)], state) {
                return None;
            }
            let at = &other.body.pose;
            let hit =
                other.among_parts(|parts| cast_shape(shape, &pose, heading, length, parts, at, work))?;
            Some(other.hit(hit.distance, hit.point, hit.normal, hit.part))
        });
        let mut first = hit.map(|Hit { body: other, distance, normal, .. }| {
            let overlap = state.shaped(other).ok().filter(|_| distance == Fx::ZERO);
            let overlap = overlap.and_then(|other| other.near_shape(shape, &pose, Fx::ZERO, work));
            let (normal, depth) =
                overlap.map_or((normal, Fx::ZERO), |overlap| (overlap.normal, -overlap.distance));
            Meeting { distance, other: other.into(), normal, depth }
        });
        let mut meet = |set: ParticleSet, distance: Fx, normal: Vec3| {
            let (particles, other) = (state.particles(set), Member::from(set));
            let may_touch = particles.matter().collide && particles.may_touch_body(id, body);
            if may_touch && normal.dot(heading) < Fx::ZERO && !convoy.holds(other, links) {
                let meetings =
                    first.into_iter().chain([Meeting { distance, other, normal, depth: Fx::ZERO }]);
                first = meetings.min_by_key(|met| (met.distance, met.other));
            }
            length
        };
        let probe = Probe::Cast { shape, pose, direction: heading };
        searcher.search_ropes(probe, length, filter, |hit| meet(hit.rope.into(), hit.distance, hit.normal));
        searcher.search_actors(probe, length, filter, |hit| meet(hit.actor.into(), hit.distance, hit.normal));
        first
    }
}
