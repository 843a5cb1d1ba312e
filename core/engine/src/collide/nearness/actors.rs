//! The bodies, ropes and actors that each actor may touch during a tick.

use alloc::vec::Vec;
use core::ops::ControlFlow;

use tautline_base::math::Fine;
use tautline_geometry::{Aabb, Bvh, Line, Stretch};

use super::{Nearness, reach_of};
use crate::collide::broad_phase::Pairs;
use crate::model::particles::Particles;
use crate::model::sleep::Bond;
use crate::state::State;
use crate::{Actor, ActorId, BodyId, Fx, Material, ParticleSet, RopeId};

/// An actor that collides, and how far it may get during the tick.
#[derive(Clone, Copy)]
struct Extent {
    id: ActorId,
    bounds: Aabb,
    margin: Fx,
    /// Its facets among the lines, once they are needed.
    line: Option<Line>,
}

/// The lists are in ascending order.
#[derive(Default)]
pub(super) struct ActorPairs {
    grazing: Vec<(ActorId, BodyId)>,
    /// Two actors are listed under the first. One that may touch itself is paired with itself.
    brushing: Vec<(ActorId, ParticleSet)>,
    /// The ropes among those.
    brushed: Vec<RopeId>,
    extents: Vec<Extent>,
    tree: Bvh,
    /// The extents that overlap the one at hand.
    overlapping: Vec<u32>,
}

fn paired_with<T: Copy>(id: ActorId, pairs: &[(ActorId, T)]) -> impl Iterator<Item = T> {
    let later = &pairs[pairs.partition_point(|pair| pair.0 < id)..];
    later.iter().take_while(move |pair| pair.0 == id).map(|pair| pair.1)
}

fn facet_bounds(actor: &Actor, index: u32, margin: Fx) -> Aabb {
    Aabb::of_points(actor.form.facets[index as usize].corners.map(|at| actor.positions[at as usize]))
        .grown(margin)
}

impl Nearness {
    pub fn bodies_near(&self, id: ActorId) -> impl Iterator<Item = BodyId> {
        paired_with(id, &self.actors.grazing)
    }

    pub fn sets_near(&self, id: ActorId) -> impl Iterator<Item = ParticleSet> {
        paired_with(id, &self.actors.brushing)
    }

    pub fn meets_actors(&self, id: RopeId) -> bool {
        self.actors.brushed.binary_search(&id).is_ok()
    }

    /// The ropes have been measured.
    pub(super) fn find_near_actors(&mut self, state: &State, pairs: &Pairs, tick: Fine) {
        self.actors.grazing.clear();
        self.actors.brushing.clear();
        self.actors.brushed.clear();
        self.actors.extents.clear();
        for (id, actor) in state.actors.iter().filter(|(_, actor)| actor.props.collide) {
            let margin = self.margin(id.into(), actor, state, tick);
            self.actors.extents.push(Extent {
                id,
                bounds: actor.outline().grown(margin),
                margin,
                line: None,
            });
        }
        if self.actors.extents.is_empty() {
            return;
        }
        let mut own = core::mem::take(&mut self.actors);
        own.tree.rebuild((0..).zip(own.extents.iter().map(|extent| extent.bounds)));
        for at in 0..own.extents.len() {
            own.find_bodies(at, state, pairs, tick);
            self.find_sets(at, &mut own, state);
        }
        own.grazing.sort_unstable();
        own.brushing.sort_unstable();
        own.brushed.sort_unstable();
        self.bonds.extend(own.grazing.iter().map(|&(actor, body)| Bond::new(actor, body)));
        self.bonds.extend(own.brushing.iter().map(|&(actor, set)| Bond::new(actor, set)));
        self.wired.extend_from_slice(&own.brushed);
        self.actors = own;
    }

    fn find_sets(&mut self, at: usize, own: &mut ActorPairs, state: &State) {
        let Extent { id, bounds, .. } = own.extents[at];
        let (actor, is_awake) = (&state.actors[id], !state.actors[id].is_asleep());
        let may_touch = |nearness: &Self, set: ParticleSet| {
            let other = state.particles(set).matter();
            actor.matter().admits(other.categories, other.mask) && !nearness.are_tied(id.into(), set)
        };
        own.overlapping.clear();
        self.tree.overlapping(&bounds, |index| own.overlapping.push(index));
        for rank in 0..own.overlapping.len() {
            let index = own.overlapping[rank] as usize;
            let other = self.extents[index].id;
            if (is_awake || state.ropes[other].is_awake()) && may_touch(self, other.into()) {
                let lines =
                    [self.skin_of(&mut own.extents[at], state), self.line_of((index, &state.ropes[other]))];
                if self.lines.pairs(lines, &mut |_| ControlFlow::Break(())).is_break() {
                    own.brushing.push((id, other.into()));
                    own.brushed.push(other);
                }
            }
        }
        if !is_awake {
            return;
        }
        if !matches!(actor.props.material, Material::SoftBody { .. }) && may_touch(self, id.into()) {
            own.brushing.push((id, id.into()));
        }
        own.overlapping.clear();
        own.tree.overlapping(&bounds, |index| own.overlapping.push(index));
        for index in own.overlapping.iter().map(|&index| index as usize) {
            let other = own.extents[index].id;
            if (index > at || state.actors[other].is_asleep()) && may_touch(self, other.into()) {
                let lines = [at, index].map(|at| self.skin_of(&mut own.extents[at], state));
                if self.lines.pairs(lines, &mut |_| ControlFlow::Break(())).is_break() {
                    own.brushing.push((id.min(other), id.max(other).into()));
                }
            }
        }
    }

    /// The bounds of an actor's facets, with its margin.
    fn skin_of(&mut self, Extent { id, margin, line, .. }: &mut Extent, state: &State) -> Line {
        let actor = &state.actors[*id];
        *line.get_or_insert_with(|| {
            self.lines.add(0..actor.form.facets.len() as u32, |rank| {
                let index = actor.form.order.get(rank as usize).copied().unwrap_or(rank);
                Stretch { bounds: facet_bounds(actor, index, *margin), headings: 0 }
            })
        })
    }
}

impl ActorPairs {
    fn find_bodies(&mut self, at: usize, state: &State, pairs: &Pairs, tick: Fine) {
        let Extent { id, bounds, margin, .. } = self.extents[at];
        let actor = &state.actors[id];
        let visit = |other: BodyId| {
            let body = &state.bodies[other];
            let Some(reaches) =
                actor.may_touch_body(other, body).then(|| reach_of(body, state, tick)).flatten()
            else {
                return;
            };
            if reaches(bounds)
                && (0..actor.form.facets.len() as u32)
                    .any(|index| reaches(facet_bounds(actor, index, margin)))
            {
                self.grazing.push((id, other));
            }
        };
        if actor.is_asleep() { pairs.awake_near(&bounds, visit) } else { pairs.near(&bounds, visit) }
    }
}
