//! Takes ropes along with holders that were moved far between two ticks.
//!
//! The whole move would otherwise lie in one segment, wherever that led. Shedding it throws the rope after its holder, and the
//! rope then throws its load. So the rope is laid anew, before it is known what it may touch, and gains no speed by that.

use alloc::vec::Vec;

use tautline_base::limits::MAX_COORDINATE;
use tautline_base::sort::sort_by_unique_key;

use super::draw::Draw;
use super::lead::Lead;
use super::route::{Obstacles, Route, drawn_length};
use super::stops::{Stop, Stops};
use super::surroundings::{Site, Surroundings};
use crate::model::rope::{Bend, Touch};
use crate::state::State;
use crate::state::trees::BodyTree;
use crate::tolerances::{ROPE_SLOP, TELEPORT_STRETCH, TOUCH_DISTANCE};
use crate::{Fx, Rope, RopeId, Vec3, Vertex};

#[derive(Default)]
pub(crate) struct Teleports {
    stops: Stops,
    /// The ropes that have been laid anew in this tick, by ascending id.
    laid: Vec<RopeId>,
    /// One stretch as it was, as it is being laid, and the shortest way to lay it so far.
    old: Vec<Vertex>,
    route: Route,
    best: Vec<Vertex>,
    wraps: Vec<Touch>,
    draw: Draw,
}

/// Where a stretch starts from, before its ends are trailed to their holders.
#[derive(Clone, Copy, PartialEq)]
enum Start {
    /// As it lay, but moved with its holders.
    Carried,
    AsItLay,
    /// All at the end that has moved less.
    Gathered,
}

impl Teleports {
    /// A rope that is tied to one that is laid anew follows that in turn.
    pub fn follow(&mut self, state: &mut State, tree: &BodyTree, lead: &mut Lead) {
        self.laid.clear();
        lead.pulls.clear();
        lead.leaders.sort();
        let mut stops = core::mem::take(&mut self.stops);
        loop {
            let known = self.laid.len();
            for own in stops.list(state, &self.laid, &lead.leaders).chunk_by(|a, b| a.rope == b.rope) {
                if self.lay_rope(own, state, tree, lead)
                    && self.laid[..known].binary_search(&own[0].rope).is_err()
                {
                    self.laid.push(own[0].rope);
                }
            }
            lead.leaders.forget_shifts();
            if self.laid.len() == known {
                break;
            }
            self.laid.sort_unstable();
        }
        self.stops = stops;
    }

    /// Tells whether any stretch needed it.
    fn lay_rope(&mut self, stops: &[Stop], state: &mut State, tree: &BodyTree, lead: &mut Lead) -> bool {
        let (id, mut is_laid) = (stops[0].rope, false);
        if !stops.iter().any(|stop| stop.is_moved) {
            return false;
        }
        state.ropes[id].keep_corners();
        let tips = [0, state.ropes[id].segments()].map(|particle| Stop::free(id, particle, state));
        let all = [tips[0]].into_iter().chain(stops.iter().copied()).chain([tips[1]]);
        for ends in all.clone().zip(all.skip(1)).map(<[Stop; 2]>::from) {
            if ends[0].particle >= ends[1].particle || !ends[0].is_moved && !ends[1].is_moved {
                continue;
            }
            let tows = lead.tows(ends, state);
            let first = if tows { lead.departure(ends, state) } else { ends[0] };
            let last = if tows { lead.departure([ends[1], first], state) } else { ends[1] };
            is_laid |= self.lay_stretch(([first, last], tows), state, tree, lead);
            for (end, departure) in ends.into_iter().zip([first, last]) {
                state.ropes[id].carry(end.particle, departure);
            }
        }
        // No later round would know how far a spring has been towed.
        let is_placed = |stop: &&Stop| is_laid || lead.leaders.shift_of(stop.holder) != Vec3::ZERO;
        for stop in stops.iter().filter(is_placed) {
            state.ropes[id].positions[stop.particle as usize] = stop.goal;
        }
        is_laid
    }

    /// The same for one of them. It notes what its load would have to do for it to reach.
    fn lay_stretch(
        &mut self,
        (ends, tows): ([Stop; 2], bool),
        state: &mut State,
        tree: &BodyTree,
        lead: &mut Lead,
    ) -> bool {
        let (id, site) = (ends[0].rope, Site { tree, leaders: &lead.leaders });
        let [from, to] = ends.map(|end| state.ropes[id].along_particle(end.particle));
        let can_be_drawn = state.ropes[id].can_be_drawn();
        // A knot or a coil that an earlier round has undone is no reason to leave the rope stretched.
        let has_jumped = self.has_jumped(ends, state, site) || !can_be_drawn && lead.laid.contains(&id);
        let is_drawn = !has_jumped && can_be_drawn;
        if is_drawn {
            self.draw_after(ends, state, site);
        }
        if !has_jumped && (!tows || can_be_drawn && self.draw.left <= TOUCH_DISTANCE) {
            return false;
        }
        self.route.is_exact = tows;
        self.find_route(if tows { Lead::loosened(ends, state) } else { ends }, is_drawn, state, site);
        let excess = drawn_length(&self.best) - (to - from);
        let pulls = tows && excess > TOUCH_DISTANCE;
        if pulls {
            lead.pull(ends, (&self.best, &self.wraps), excess, state);
        }
        // Drawing keeps its contacts, and will mostly do once its load has followed a small move.
        if !has_jumped && (pulls || !can_be_drawn || lead.is_laden(ends, state)) {
            return false;
        }
        state.ropes[id].lay_along(&self.best, &self.wraps);
        lead.laid.extend((pulls && !can_be_drawn).then_some(id));
        true
    }

    /// Draws a stretch after ends that have not jumped.
    fn draw_after(&mut self, ends: [Stop; 2], state: &mut State, site: Site) {
        let rope = &state.ropes[ends[0].rope];
        rope.list_line(ends.map(|end| end.particle), &mut self.draw.line);
        if self.draw.after(ends, &Surroundings::new(state, site, rope, ends).with_margin(ends)) {
            self.draw.write(&mut state.ropes[ends[0].rope]);
        }
    }

    /// Whether the stretch between two stops needs a new line, however slack it is.
    fn has_jumped(&mut self, ends: [Stop; 2], state: &State, site: Site) -> bool {
        let rope = &state.ropes[ends[0].rope];
        rope.list_line(ends.map(|end| end.particle), &mut self.old);
        let (near, last) = (Surroundings::new(state, site, rope, ends), self.old.len() - 1);
        (self.old[0].position, self.old[last].position) = (ends[0].origin, ends[1].origin);
        near.has_jumped(ends[0], self.old[1].position)
            || near.has_jumped(ends[1], self.old[last - 1].position)
    }

    /// Finds the `best` line for it.
    fn find_route(&mut self, mut ends: [Stop; 2], is_drawn: bool, state: &State, site: Site) {
        let rope = &state.ropes[ends[0].rope];
        rope.list_line(ends.map(|end| end.particle), &mut self.old);
        // The end that has moved further leads.
        let is_reversed = ends[1].travel() > ends[0].travel();
        if is_reversed {
            ends.reverse();
            self.old.reverse();
        }
        let last = self.old.len() - 1;
        (self.old[0].position, self.old[last].position) = (ends[0].origin, ends[1].origin);
        let near = Surroundings::new(state, site, rope, ends);
        self.choose_route(ends, is_drawn, &near.with_margin(ends));
        if is_reversed {
            self.best.reverse();
        }
        // The solver takes a bend that touches nothing for slack, and would shed a stretch over it fast enough to fling the load.
        let is_stretched = !Route::fits(&self.best);
        let bends = self.best.iter().filter(|vertex| is_stretched && vertex.particle.is_none());
        self.wraps.clear();
        self.wraps.extend(bends.filter_map(|bend| near.wrap_at(bend)));
    }

    /// A stretch with an end that has stayed keeps its wraps, even if it is then too short. One that has moved as a whole
    /// has none to keep, and takes the first way that it is long enough for, or else the shortest.
    fn choose_route(&mut self, ends: [Stop; 2], is_drawn: bool, near: &Surroundings) {
        // One that has been drawn after its ends has made their move already, and must not be carried as far again.
        let (is_held, has_left) = (ends[1].is_held, !is_drawn && ends[1].travel() > TELEPORT_STRETCH.half());
        let rope = (self.old[self.old.len() - 1].along - self.old[0].along).abs();
        let starts: &[Start] = match (is_held, has_left) {
            // None of it could stay, and its way back from there could lead through a holder.
            (true, true) if ends[1].travel() > rope => &[Start::Carried, Start::Gathered],
            (true, true) => &[Start::Carried, Start::AsItLay, Start::Gathered],
            (true, false) => &[Start::AsItLay, Start::Gathered],
            (false, _) => &[Start::AsItLay, Start::Carried],
        };
        let mut shortest = Fx::MAX;
        for &start in starts {
            if !self.try_route(start, ends, near) {
                continue;
            }
            let length = self.route.length();
            if length < shortest {
                shortest = length;
                self.best.clone_from(&self.route.line);
            }
            if !has_left || Route::fits(&self.route.line) {
                return;
            }
        }
        if shortest == Fx::MAX {
            self.start(Start::Gathered, ends, near);
            self.route.straighten(ends[0].goal, is_held, near);
            self.best.clone_from(&self.route.line);
        }
    }

    fn try_route(&mut self, start: Start, ends: [Stop; 2], near: &Surroundings) -> bool {
        self.start(start, ends, near);
        let route = &mut self.route;
        let is_clear = start != Start::Carried
            || route.line.windows(2).all(|edge| near.sees(edge[0].position, edge[1].position));
        is_clear
            && [(ends[0], ends[1].is_held), (ends[1], true)].into_iter().all(|(end, is_other_held)| {
                let is_there = route.line[0].position.distance(end.goal) <= near.resolution().over(256);
                let has_way = !end.is_held || is_there || route.trail(end.goal, is_other_held, near);
                route.line.reverse();
                has_way
            })
    }

    fn start(&mut self, start: Start, ends: [Stop; 2], near: &Surroundings) {
        let line = &mut self.route.line;
        line.clone_from(&self.old);
        match start {
            Start::AsItLay => {}
            Start::Gathered => {
                line.drain(1..line.len() - 1);
                line.iter_mut().for_each(|vertex| vertex.position = ends[1].goal);
            }
            Start::Carried => {
                let ends = if ends[1].is_held { ends } else { [ends[0]; 2] };
                let carry = carriage(ends, near.state.header.settings.gravity, near.resolution());
                line.iter_mut().for_each(|vertex| vertex.position = carry(vertex.position));
            }
        }
    }
}

/// The rigid motion that takes two stops nearest to their goals, and keeps level what was level.
fn carriage([a, b]: [Stop; 2], gravity: Vec3, least_chord: Fx) -> impl Fn(Vec3) -> Vec3 {
    let down = gravity.normalized().unwrap_or(Vec3::Y);
    let level = move |offset: Vec3| offset - down * down.dot(offset);
    let heading = |chord: Vec3| level(chord).normalized().filter(|_| level(chord).length() > least_chord);
    let (cos, sin) = match [b.origin - a.origin, b.goal - a.goal].map(heading) {
        [Some(old), Some(new)] => (old.dot(new), down.dot(old.cross(new))),
        _ => (Fx::ONE, Fx::ZERO),
    };
    let [from, to] = [a.origin + b.origin, a.goal + b.goal].map(|sum| sum.map(Fx::half));
    move |point| {
        let offset = point - from;
        (to + offset + level(offset) * (cos - Fx::ONE) + down.cross(offset) * sin)
            .each_at_most(MAX_COORDINATE)
    }
}

/// The point of a line at a place that is on it.
fn sample(line: &[Vertex], along: Fx) -> (Vec3, Vec3) {
    let next = line.partition_point(|vertex| vertex.along < along).clamp(1, line.len() - 1);
    let (from, to) = (line[next - 1], line[next]);
    if along == to.along {
        return (to.position, to.velocity);
    }
    let share = (along - from.along) / (to.along - from.along).max(Fx::EPSILON);
    (from.position.lerp(to.position, share), from.velocity.lerp(to.velocity, share))
}

impl Rope {
    /// Its centre line from one particle to another.
    fn list_line(&self, particles: [u32; 2], line: &mut Vec<Vertex>) {
        let [from, to] = particles.map(|index| self.along_particle(index));
        let is_own = |vertex: &Vertex| match vertex.particle {
            Some(index) => (particles[0]..=particles[1]).contains(&index),
            None => from < vertex.along && vertex.along < to,
        };
        line.clear();
        line.extend(self.vertices().filter(is_own));
    }

    /// Takes what lies between a held particle and another stop as far as that is to go.
    fn carry(&mut self, held: u32, stop: Stop) {
        let (shift, [first, last]) =
            (stop.goal - stop.origin, [held.min(stop.particle), held.max(stop.particle)]);
        if first == last {
            return;
        }
        let places = self.along_particle(first)..self.along_particle(last);
        let bends =
            self.bends.iter_mut().filter(|bend| places.contains(&bend.along)).map(|bend| &mut bend.position);
        for position in bends.chain(&mut self.positions[first as usize + 1..last as usize]) {
            *position = (*position + shift).each_at_most(MAX_COORDINATE);
        }
        self.positions[stop.particle as usize] = stop.goal.each_at_most(MAX_COORDINATE);
    }

    /// Puts the stretch between two particles on a line. It keeps its contacts where it has not moved.
    fn lay_along(&mut self, line: &[Vertex], wraps: &[Touch]) {
        let [from, to] = [line[0].along, line[line.len() - 1].along];
        let is_beyond = |along: Fx| along < from || along > to;
        let (mut touches, slop) = (core::mem::take(&mut self.touches), self.props.radius * ROPE_SLOP);
        let has_stayed =
            |along: Fx| sample(line, along).0.distance(self.vertex_at(along).position) <= slop.over(16);
        touches.retain(|touch| is_beyond(touch.along) || has_stayed(touch.along));
        touches.extend(wraps);
        self.touches = touches;
        for index in self.particle_at(from)..=self.particle_at(to) {
            (self.positions[index as usize], self.velocities[index as usize]) =
                sample(line, self.along_particle(index));
        }
        self.bends.retain(|bend| bend.along <= from || bend.along >= to);
        let mut last = from;
        for &Vertex { along, position, velocity, particle } in line {
            if particle.is_none() && last < along && along < to {
                let pull = self.tensions[self.locate(along).0];
                self.bends.push(Bend { along, position, velocity, slide: Fx::ZERO, pull });
                last = along;
            }
        }
        sort_by_unique_key(&mut self.bends, |bend| bend.along);
        self.cache.forget_spans();
    }
}
