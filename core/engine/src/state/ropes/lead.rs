//! Which ropes tow their loads after a leader, and how far they need those to follow.

use alloc::vec::Vec;

use super::leaders::Leaders;
use super::stops::{Stop, each_displaced_holder};
use crate::model::rope::{Touch, Touched};
use crate::model::sleep::Member;
use crate::state::State;
use crate::{Body, BodyId, Fx, Rope, RopeId, Vec3, Vertex};

/// A load must bring the end of a stretch of rope to within `reach` of the next corner.
#[derive(Clone, Copy)]
pub(crate) struct Pull {
    stretch: [Stop; 2],
    pub load: BodyId,
    leader: BodyId,
    /// What the corner is on, unless it is the leader.
    post: Option<BodyId>,
    pub end: Vec3,
    pub corner: Vec3,
    pub reach: Fx,
    /// The order in which it was found.
    pub rank: usize,
    pub is_met: bool,
}

impl Pull {
    /// The bodies that it pulls against. A load that takes one of them along gains less rope than it moves, or none.
    pub fn supports<'a>(&self, state: &'a State) -> impl Iterator<Item = BodyId> + use<'a> {
        bearers(self.stretch, state).chain(self.post).chain([self.leader])
    }
}

#[derive(Default)]
pub(crate) struct Lead {
    pub leaders: Leaders,
    /// The leaders that a command has moved, by ascending id.
    put: Vec<BodyId>,
    /// The ropes on which another rope, an actor or a grip bears, by ascending id.
    laden: Vec<RopeId>,
    /// The knotted or wound ropes that have been laid tight, and are waiting for their loads.
    pub(super) laid: Vec<RopeId>,
    pub pulls: Vec<Pull>,
}

/// Those that press.
fn touches_between(ends: [Stop; 2], rope: &Rope) -> impl Iterator<Item = &Touch> + Clone {
    let [from, to] = ends.map(|end| rope.along_particle(end.particle));
    let pressing = rope.touches.iter().filter(|touch| touch.force > Fx::ZERO);
    pressing.filter(move |touch| from.min(to) < touch.along && touch.along < from.max(to))
}

fn body_of(touch: &Touch) -> Option<BodyId> {
    if let Touched::Body(id) = touch.other { Some(id) } else { None }
}

/// The bodies that a stretch presses on.
fn bearers(ends: [Stop; 2], state: &State) -> impl Iterator<Item = BodyId> {
    let touches = touches_between(ends, &state.ropes[ends[0].rope]);
    touches.filter_map(body_of).filter(|&id| state.bodies.get(id).is_some())
}

impl Lead {
    /// Tells whether any body leads.
    pub fn find(&mut self, state: &State) -> bool {
        let is_put = |body: &Body| !body.cache.is_stepped() && body.rest.is_awake();
        self.put.clear();
        if state.ropes.slot_count() > 0 && state.bodies.unsealed().any(|(_, body)| is_put(body)) {
            each_displaced_holder(state, |id| self.put.extend(is_put(&state.bodies[id]).then_some(id)));
        }
        if self.put.is_empty() {
            return false;
        }
        self.put.sort_unstable();
        self.leaders.clear();
        self.laid.clear();
        self.leaders.add(&self.put, Vec3::ZERO);
        self.list_laden(state);
        true
    }

    fn list_laden(&mut self, state: &State) {
        let held = state.attachments.iter().map(|(_, held)| held);
        let held = held.filter(|held| held.props.slide.is_some() || held.target.set().is_some());
        let held = held.flat_map(|held| [Some(held.actor), held.target.set()]).flatten();
        let touching = state.touching_bonds().chain(state.grazing_bonds()).map(|bond| bond.members);
        let touching = touching.filter(|pair| !pair.iter().any(|member| matches!(member, Member::Body(_))));
        let members = touching.flatten().chain(held.chain(state.gripped_sets().flatten()).map(Member::from));
        self.laden.clear();
        self.laden
            .extend(members.filter_map(|member| if let Member::Rope(id) = member { Some(id) } else { None }));
        self.laden.sort_unstable();
    }

    /// Whether what holds one end of a stretch must follow what holds the other. A dynamic body that was put somewhere
    /// tows nothing heavier, and nothing else that was put.
    fn follows(&self, [own, other]: [Stop; 2], state: &State) -> bool {
        let is_put = |id: BodyId| self.put.binary_search(&id).is_ok();
        let Some(leader) = other.holder.filter(|&id| self.leaders.has(Some(id))) else { return false };
        let gives_way = |id: BodyId| {
            let [load, leader] = [id, leader].map(|id| &state.bodies[id]);
            !is_put(id) && load.is_dynamic() && load.props.mass <= leader.props.mass
        };
        !state.bodies[leader].is_dynamic() || !is_put(leader) || own.holder.is_some_and(gives_way)
    }

    /// Whether a stretch of rope may tow what holds it.
    pub(super) fn tows(&self, ends @ [first, second]: [Stop; 2], state: &State) -> bool {
        (self.follows(ends, state) || self.follows([second, first], state))
            && ends.iter().all(|end| end.is_held)
            && state.ropes[ends[0].rope].props.axial_stiffness.is_none()
    }

    /// Whether something loose bears on it, which a new route would not heed.
    pub(super) fn is_laden(&self, ends: [Stop; 2], state: &State) -> bool {
        self.laden.binary_search(&ends[0].rope).is_ok()
            || bearers(ends, state).any(|id| state.bodies[id].is_dynamic())
    }

    /// Takes both ends for moved, unless the stretch presses on what holds it. A load that is about to move is then not in
    /// its own rope's way.
    pub(super) fn loosened(ends: [Stop; 2], state: &State) -> [Stop; 2] {
        let is_borne = |end: Stop| bearers(ends, state).any(|id| Some(id) == end.holder);
        ends.map(|end| Stop { is_moved: end.is_moved || !is_borne(end), ..end })
    }

    /// The first particle of a stretch that is clear of the load which holds its first end. Up to there, it is towed as it lies.
    pub(super) fn departure(&self, ends @ [own, other]: [Stop; 2], state: &State) -> Stop {
        let (rope, shift) = (&state.ropes[own.rope], self.leaders.shift_of(own.holder));
        let is_load = |&id: &BodyId| state.bodies[id].is_dynamic() && own.is_moved == (shift != Vec3::ZERO);
        let Some(load) = own.holder.filter(is_load).map(Touched::Body) else { return own };
        let away = |touch: &&Touch| (touch.along - rope.along_particle(own.particle)).abs();
        let touches = touches_between(ends, rope);
        let foreign = touches.clone().filter(|touch| touch.other != load).map(|touch| away(&touch)).min();
        let borne = touches.filter(|touch| foreign.is_none_or(|foreign| away(touch) < foreign));
        let Some(last) = borne.max_by_key(away) else { return own };
        let particle = rope.locate(last.along).0 as u32 + u32::from(own.particle < other.particle);
        let origin = rope.positions[particle as usize];
        if particle == other.particle { own } else { Stop { particle, origin, goal: origin + shift, ..own } }
    }

    /// Notes the pulls of a stretch that lies tight along a line, which is longer than it by `excess`.
    pub(super) fn pull(
        &mut self,
        stretch: [Stop; 2],
        (line, wraps): (&[Vertex], &[Touch]),
        excess: Fx,
        state: &State,
    ) {
        let corners = [line[1], line[line.len() - 2]];
        for (side, corner) in corners.into_iter().enumerate() {
            let (own, other) = (stretch[side], stretch[1 - side]);
            if let (Some(load), Some(leader)) = (own.holder, other.holder)
                && own.pulls
                && self.follows([own, other], state)
            {
                let (end, rank) = (own.goal, self.pulls.len());
                let post = wraps.iter().find(|wrap| wrap.along == corner.along).and_then(body_of);
                let corner = corner.position;
                let reach = (end.distance(corner) - excess).max(Fx::ZERO);
                self.pulls.push(Pull {
                    stretch,
                    load,
                    leader,
                    post,
                    end,
                    corner,
                    reach,
                    rank,
                    is_met: false,
                });
            }
        }
    }
}
