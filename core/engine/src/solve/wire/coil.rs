//! The turns that a rope has wound on the body to which its end is clamped.
//!
//! They cannot run, since the clamp is behind them, and friction keeps them from sliding aside. So they are a part of the
//! body, and no unknowns. The wire ends instead at its **departure**, the vertex at which it leaves them. A vertex joins the coil
//! once tension presses it on within the cone of friction, and leaves when the rope beyond draws it out of that cone.
//! Ropes meet the turns as capsules of the body, which lets them lie turn beside turn and layer on layer.

use alloc::vec::Vec;

use tautline_geometry::{Aabb, Piece, Plane, Surface};

use super::clamp::Clamp;
use super::friction::Friction;
use super::obstacle::{Obstacle, Space, Surroundings};
use super::touch::{Other, Touch};
use super::{Kind, NONE, Point, Wire, Wires};
use crate::solve::bodies::Bodies;
use crate::solve::clock::Clock;
use crate::solve::node::WORLD;
use crate::state::State;
use crate::tolerances::COIL_PLAY;
use crate::{BodyId, Fx, Pose, Vec3, fx};

/// The index of a piece that is a stretch of another rope's coil, and of one of a rope's own.
pub(super) const WOUND: u32 = NONE - 1;
pub(super) const OWN_TURN: u32 = NONE - 2;
/// So many radii of a coil before its departure are no obstacle to its own rope, which starts inside them.
const LEAD: u32 = 3;
/// So many of its first stretches have a kicker.
const STARTER: usize = 4;

/// A vertex of a coil.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    pub point: u32,
    /// In the body's space: where it is, and the direction in which the rope comes to it from the clamp.
    pub place: Vec3,
    pub heading: Vec3,
}

#[derive(Default)]
pub(super) struct Coil {
    pub wire: u32,
    pub end: usize,
    /// `None` while nothing is wound.
    pub body: Option<BodyId>,
    /// From the clamp on.
    pub turns: Vec<Turn>,
    pub departure: u32,
    pub clamp: Clamp,
}

/// What the first of some turns wind round.
pub(super) fn axis_of<'a>(turns: impl Iterator<Item = &'a Turn>) -> Vec3 {
    let mut headings = turns.map(|turn| turn.heading);
    let first = headings.next().unwrap_or(Vec3::X);
    let axis = headings.map(|heading| heading.cross(first)).find(|turn| turn.max_norm() > Fx::ONE.over(64));
    axis.and_then(Vec3::normalized).unwrap_or_else(|| first.perpendicular())
}

/// By how much a stretch of a coil is thicker on one side, so that the next turn rolls off to the other. A rope that is
/// wound in one plane would else balance on its first turn, or pile up against a flange. Drums have kickers for that.
fn kicker(coil: &Coil, at: usize, on: &Obstacle, radius: Fx) -> Vec3 {
    let (place, reach) = (coil.turns[at].place, radius + radius.half());
    let mut side = (at < STARTER).then(|| axis_of(coil.turns.iter().skip(1)));
    on.shape.pieces_near(&Aabb::of_points([place]).grown(reach), |piece| {
        let Surface { normal, distance, .. } = piece.surface(place);
        if distance < reach && normal.dot(axis_of(coil.turns[at.max(1)..].iter())).abs() > Fx::ONE.half() {
            side = Some(-normal);
        }
    });
    side.map_or(Vec3::ZERO, |side| side * radius.over(3))
}

impl Wires {
    pub(super) fn coils_on(&self, body: BodyId) -> impl Iterator<Item = &Coil> {
        let later = &self.drums[self.drums.partition_point(|drum| drum.0 < body)..];
        later.iter().take_while(move |drum| drum.0 == body).map(|&(_, coil)| &self.coils[coil])
    }

    pub(super) fn coils_of(&self, wire: u32) -> &[Coil] {
        &self.coils[2 * wire as usize..][..2]
    }

    /// Visits the pieces of a body that overlap some bounds in its space, with the turns on it that a wire may meet.
    #[inline]
    pub(super) fn pieces_near<'a>(
        &self,
        wire: u32,
        on: &Obstacle<'a>,
        bounds: &Aabb,
        mut visit: impl FnMut(Piece<'a>),
    ) {
        on.shape.pieces_near(bounds, |piece| {
            if on.body.is_plain || on.body.part_layers(piece.index()).meet(self.list[wire as usize].layers) {
                visit(piece);
            }
        });
        if on.is_drum {
            self.turns_near(wire, on, bounds, &mut visit);
        }
    }

    fn turns_near<'a>(&self, wire: u32, on: &Obstacle, bounds: &Aabb, visit: &mut dyn FnMut(Piece<'a>)) {
        let meets =
            |coil: &&Coil| self.meetings.binary_search(&[wire.min(coil.wire), wire.max(coil.wire)]).is_ok();
        for coil in self.coils_on(on.id).filter(meets) {
            let (radius, last) = (self.list[coil.wire as usize].radius, self.point(coil.departure).along);
            let (lead, index) =
                if coil.wire == wire { (radius.times(LEAD), OWN_TURN) } else { (Fx::ZERO, WOUND) };
            let bounds = bounds.grown(radius);
            for (at, [from, to]) in coil.turns.array_windows().enumerate() {
                if !Aabb::of_points([from.place, to.place]).overlaps(&bounds) {
                    continue;
                }
                let [start, end] = [from, to].map(|turn| (last - self.point(turn.point).along).abs());
                if start <= lead {
                    break;
                }
                let ends = [from.place, to.place - to.heading * (lead - end).max(Fx::ZERO)];
                let kicker = if index == OWN_TURN { kicker(coil, at, on, radius) } else { Vec3::ZERO };
                visit(Piece::capsule(ends.map(|end| end + kicker), radius + kicker.rough_length(), index));
            }
        }
    }

    /// Gives each wire the coils that its rope had, as far as no command has moved them. The points must be in order.
    pub(super) fn resume_coils(&mut self, state: &State, bodies: &Bodies) {
        self.coils.resize_with(self.coils.len().max(2 * self.list.len()), Coil::default);
        for at in 0..2 * self.list.len() {
            let (coil, wire) = (&mut self.coils[at], &self.list[at / 2]);
            (coil.wire, coil.end, coil.body) = (at as u32 / 2, at % 2, None);
            coil.turns.clear();
            let Some((id, length)) = state.ropes[wire.id].cache.coils[at % 2] else { continue };
            let Some(on) = state.bodies.get(id).and_then(|_| self.drum(at, id, state, bodies)) else {
                continue;
            };
            let (order, tip) = (wire.order.clone(), self.point(wire.tips[at % 2]).along);
            for step in 1..order.len() - 1 {
                let [last, next] = [step - 1, step]
                    .map(|step| if at % 2 == 0 { order.start + step } else { order.end - 1 - step });
                let (index, [from, to]) =
                    (self.order[next], [last, next].map(|at| self.point(self.order[at])));
                let (wire, rest) = (&self.list[at / 2], (to.along - from.along).abs());
                let stretch = from.position.distance(to.position) - rest;
                let is_in_place = stretch > -wire.slop && (wire.give.is_some() || stretch < wire.slop);
                if (to.along - tip).abs() > length + Fx::from_bits(1 << 8) || !is_in_place || !to.is_plain() {
                    break;
                }
                self.wind_on(at, index, &on);
            }
        }
        self.list_drums();
    }

    /// A body as the drum of a coil, if the wire's end is clamped to it.
    fn drum<'a>(&self, coil: usize, id: BodyId, state: &'a State, bodies: &Bodies) -> Option<Obstacle<'a>> {
        let (wire, end) = (&self.list[coil / 2], coil % 2);
        let (tip, on) = (self.point(wire.tips[end]), self.obstacle(id, state, bodies)?);
        let (props, is_held) = (&state.ropes[wire.id].props, on.node != WORLD || on.body.is_fixed());
        let is_felt = !bodies.nodes[on.node].is_movable() || props.push_bodies && !tip.is_driven;
        let is_clamped = tip.is_pinned && wire.clamps[end] == on.node && wire.reels[end].is_none();
        (is_clamped && is_held && is_felt && props.collide).then_some(on)
    }

    fn list_drums(&mut self) {
        self.drums.clear();
        let coils = self.coils[..2 * self.list.len()].iter().enumerate();
        self.drums.extend(coils.filter_map(|(at, coil)| Some((coil.body?, at))));
        self.drums.sort_unstable();
        self.met_drums.clear();
        for &[a, b] in self.meetings.iter().take_while(|_| !self.drums.is_empty()) {
            for [wire, owner] in [[a, b], [b, a]] {
                let own = &self.coils[2 * owner as usize..][..2];
                self.met_drums.extend(own.iter().filter_map(|coil| Some((wire, coil.body?))));
            }
        }
        self.met_drums.sort_unstable();
    }

    /// Winds on what tension holds, and off what it does not. Tells whether any wire has changed.
    pub(super) fn wind(&mut self, around: Surroundings, clock: &Clock) -> bool {
        let mut has_changed = false;
        for at in 0..2 * self.list.len() {
            let (wire, side) = (&self.list[at / 2], 1 - at % 2);
            let last = wire.ends[at % 2];
            let mut next = self.point(last).beside[side];
            if !self.point(last).is_pinned {
                continue;
            }
            let touched = || {
                self.touches_of(next).find_map(|touch| touch.other.body().filter(|_| touch.grasp.is_tense))
            };
            let drum = self.coils[at].body.or_else(touched);
            let Some(mut on) = drum.and_then(|id| self.drum(at, id, around.state, around.bodies)) else {
                continue;
            };
            while self.is_laid(at, next, &on, around.state) {
                let mut order = self.list[at / 2].order.clone();
                while let Some(place) = if side == 1 { order.next() } else { order.next_back() } {
                    let index = self.order[place];
                    if self.point(index).is_plain() && !self.point(index).is_wound {
                        self.wind_on(at, index, &on);
                    }
                    if index == next {
                        break;
                    }
                }
                (next, on.is_drum, has_changed) = (self.point(next).beside[side], true, true);
                self.list_drums();
            }
            if self.coils[at].body.is_none() {
                continue;
            }
            let (clear, ahead) =
                (self.clear_turns(at, &on, around, clock), on.space.take_in(self.point(next).position));
            let is_dead = self.wraps_on(at, next, &on, Fx::ZERO);
            while let [.., _, Turn { place, heading, .. }] = self.coils[at].turns[..]
                && (self.coils[at].turns.len() > clear
                    || !is_dead
                        && !self.is_seated(
                            at,
                            &on,
                            [place, heading, ahead],
                            COIL_PLAY.times(2),
                            around.state,
                        ))
            {
                self.wind_off(at);
                has_changed = true;
            }
            if self.coils[at].body.is_none() {
                self.list_drums();
            }
        }
        if has_changed {
            let points = &self.points;
            self.touches.retain(|touch| touch.points().all(|point| !points[point as usize].is_wound));
            self.list_touches();
        }
        has_changed
    }

    /// Whether the vertex after a wire's end lies on a drum as a turn does.
    fn is_laid(&self, coil: usize, next: u32, on: &Obstacle, state: &State) -> bool {
        let (wire, point) = (&self.list[coil / 2], self.point(next));
        let touches = || self.touches_of(next);
        let is_pressed =
            |touch: &Touch| touch.other == Other::Body(on.id) && touch.is_stop() && !touch.is_flat;
        let is_free = touches().all(|touch| touch.other.body().is_none_or(|id| id == on.id));
        if !point.is_plain() || !is_free || self.coils[coil].body.is_none() && !touches().any(is_pressed) {
            return false;
        }
        let [last, ahead] = [wire.ends[coil % 2], point.beside[1 - coil % 2]].map(|at| self.point(at));
        let [from, place, ahead] = [last, point, ahead].map(|point| on.space.take_in(point.position));
        let (middle, reach, mut is_on_drum) = ((from + place).map(Fx::half), wire.radius.times(2), false);
        self.pieces_near(point.wire, on, &Aabb::of_points([middle]).grown(reach), |piece| {
            is_on_drum |= piece.surface(middle).distance < reach;
        });
        let heading = (place - from).normalized().unwrap_or_default();
        heading.dot(place - from) > (point.along - last.along).abs() - wire.slop.half()
            && (is_on_drum && self.is_seated(coil, on, [place, heading, ahead], COIL_PLAY, state)
                || self.wraps_on(coil, next, on, fx!(-0.9)))
            && !self.cuts_into(point.wire, on, [from, place])
    }

    /// Whether a stretch cuts into a drum or its turns by half its radius, as one may that has just lost a bend. The next
    /// sweep would give it another, but a turn is not swept, and so would stay sunk.
    fn cuts_into(&self, wire: u32, on: &Obstacle, ends: [Vec3; 2]) -> bool {
        let (&Wire { radius, slop, .. }, mut cuts) = (&self.list[wire as usize], false);
        self.pieces_near(wire, on, &Aabb::of_points(ends).grown(radius), |piece| {
            cuts = cuts || piece.meet_stretch(ends, ends, radius.half(), slop).is_some();
        });
        cuts
    }

    /// Whether the rope from a vertex on stays on its drum until it has turned by the angle with this cosine. What lies
    /// behind such a wrap is held by it, even if it has no seat of its own, as where a turn climbs off another.
    fn wraps_on(&self, coil: usize, next: u32, on: &Obstacle, cosine: Fx) -> bool {
        let Some(turn) = self.coils[coil].turns.last() else { return false };
        let (mut from, gap) = (self.point(next), self.list[coil / 2].radius.times(LEAD * 4));
        let mut touched = from.along;
        while let at = from.beside[1 - coil % 2]
            && let Some(to) = self.points.get(at as usize)
            && (to.along - touched).abs() < gap
        {
            if self.touches_of(at).any(|touch| touch.other == Other::Body(on.id) && touch.is_stop()) {
                let place = on.space.take_in(to.position);
                let (way, chord) = (place - on.space.take_in(from.position), place - turn.place);
                // A rope that doubles back from a wedge has turned too, but not along an arc.
                let is_arc = chord.dot(way).min(chord.dot(turn.heading)) > Fx::ZERO;
                if is_arc && way.dot(turn.heading) < way.length() * cosine {
                    return true;
                }
                touched = to.along;
            }
            from = to;
        }
        false
    }

    /// Whether friction holds a vertex that has a heading and is drawn towards a place, give or take some radians.
    fn is_seated(
        &self,
        coil: usize,
        on: &Obstacle,
        [place, heading, ahead]: [Vec3; 3],
        play: Fx,
        state: &State,
    ) -> bool {
        let (wire, onward) = (&self.list[coil / 2], (ahead - place).normalized().unwrap_or(heading));
        let (push, props, reach) =
            (heading - onward, &state.ropes[wire.id].props, wire.radius + wire.slop.times(2));
        let (mut sides, mut holds) = ([None; 2], false);
        self.pieces_near(coil as u32 / 2, on, &Aabb::of_points([place]).grown(reach), |piece| {
            let surface = piece.surface(place);
            if surface.distance < reach {
                let across = surface.normal.cross(heading + onward).normalized().unwrap_or_default();
                let (pressing, aside) = (push.dot(surface.normal), push.dot(across));
                holds |= aside.abs() <= pressing * Friction::on_piece(props, on, piece.index()).plain + play
                    && pressing > -play;
                let side = &mut sides[usize::from(aside > Fx::ZERO)];
                *side = (*side).max(Some(pressing));
            }
        });
        // In a groove, two surfaces bear any push between them. Two that face each other bear none.
        holds || matches!(sides, [Some(left), Some(right)] if left + right > push.rough_length().over(4))
    }

    /// How many of a coil's turns no other body can reach in this substep.
    fn clear_turns(&mut self, coil: usize, on: &Obstacle, around: Surroundings, clock: &Clock) -> usize {
        let (wire, radius) = (coil as u32 / 2, self.list[coil / 2].radius);
        let local = Aabb::of_points(self.coils[coil].turns.iter().map(|turn| turn.place));
        let way = |on: &Obstacle| [on.space.pose, on.next_pose(around.bodies, clock)];
        let swept = |[from, to]: [Pose; 2]| local.placed(&from).union(&local.placed(&to));
        let own = way(on);
        self.list_near(wire, &swept(own).grown(radius), around);
        let (turns, reach) = (&self.coils[coil].turns, radius - self.list[coil / 2].slop);
        let mut clear = turns.len();
        for other in self
            .near
            .iter()
            .filter(|&&id| id != on.id)
            .filter_map(|&id| self.obstacle(id, around.state, around.bodies))
        {
            let passing = way(&other);
            let poses = [0, 1].map(|time| passing[time].relative(&own[time]));
            let spaces = poses.map(Space::of);
            other.shape.pieces_near(&swept(poses).grown(reach), |piece| {
                let mut plane = piece.plane_before(spaces[0].take_out(turns[0].place), reach);
                let is_clear = |pair: &&[Turn; 2]| {
                    let ends = spaces.map(|space| pair.map(|turn| space.take_out(turn.place)));
                    let parts =
                        |plane: &Plane| ends.as_flattened().iter().all(|&end| plane.is_below(end, reach));
                    if !parts(&plane) {
                        plane = piece.plane_before((ends[0][0] + ends[0][1]).map(Fx::half), reach);
                    }
                    parts(&plane) || self.is_buried(wire, [self.point(pair[1].point).along; 2], other.id)
                };
                clear = 1 + turns[..clear].array_windows().take_while(is_clear).count();
            });
        }
        clear
    }

    fn wind_on(&mut self, at: usize, index: u32, on: &Obstacle) {
        let (coil, wire) = (&mut self.coils[at], &mut self.list[at / 2]);
        if coil.body.replace(on.id).is_none() {
            let (point, tip) = (wire.tips[coil.end], &mut self.points[wire.tips[coil.end] as usize]);
            coil.turns.push(Turn { point, place: on.space.take_in(tip.position), heading: Vec3::ZERO });
            (tip.is_wound, tip.is_carried, tip.edges) = (true, true, [NONE; 2]);
            let own = Point::new(tip.wire, Kind::Departure, tip.along, tip.position, tip.velocity, tip.pull);
            let own = Point { end: tip.end, is_pinned: true, is_shielded: true, ..own };
            (coil.departure, wire.ends[coil.end]) = (self.points.len() as u32, self.points.len() as u32);
            self.order.push(coil.departure);
            self.points.push(own);
        }
        let (point, last) = (&mut self.points[index as usize], coil.turns[coil.turns.len() - 1]);
        (point.is_wound, point.is_carried, point.slides, point.slide) = (true, true, false, Fx::ZERO);
        let place = on.space.take_in(point.position);
        let heading = (place - last.place)
            .normalized()
            .filter(|_| (place - last.place).max_norm() > wire.slop.over(256));
        coil.turns.push(Turn { point: index, place, heading: heading.unwrap_or(last.heading) });
        self.depart_from(at, index);
        self.points[self.coils[at].departure as usize].pull = self.point(index).pull;
    }

    /// Frees the last vertex of a coil, and its clamped one too if that is all that is left.
    fn wind_off(&mut self, at: usize) {
        let pull = self.point(self.coils[at].departure).pull;
        let (coil, wire) = (&mut self.coils[at], &mut self.list[at / 2]);
        let kept = if coil.turns.len() > 2 { coil.turns.len() - 1 } else { 0 };
        for turn in coil.turns.drain(kept..) {
            let point = &mut self.points[turn.point as usize];
            (point.is_wound, point.is_carried, point.pull) = (false, false, pull);
            self.order.extend((!self.order[wire.order.clone()].contains(&turn.point)).then_some(turn.point));
        }
        if let Some(last) = coil.turns.last() {
            let last = last.point;
            return self.depart_from(at, last);
        }
        (coil.body, wire.ends[coil.end]) = (None, wire.tips[coil.end]);
        self.points[coil.departure as usize].is_gone = true;
    }

    fn depart_from(&mut self, coil: usize, turn: u32) {
        let Point { along, position, velocity, .. } = *self.point(turn);
        let departure = &mut self.points[self.coils[coil].departure as usize];
        (departure.along, departure.position, departure.velocity) = (along, position, velocity);
    }

    /// Takes the turns along with their bodies, once those have moved.
    pub(super) fn move_coils(&mut self, Surroundings { state, bodies, .. }: Surroundings) {
        for drum in 0..self.drums.len() {
            let (id, at) = self.drums[drum];
            let (space, node) =
                (Space::of(bodies.present_pose(id, &state.bodies[id])), &bodies.nodes[bodies.node_of(id)]);
            for turn in &self.coils[at].turns {
                self.points[turn.point as usize].ride(space.take_out(turn.place), node);
            }
            self.depart_from(at, self.coils[at].turns[self.coils[at].turns.len() - 1].point);
        }
    }
}
