//! What a sweep has found, and how it becomes a touch.
//!
//! A graze that matters has its rig solved again. Any other only stops its own point, and so do all that are left when
//! the rounds run out. Either way the rope stays on its side of the surface.

use tautline_base::limits::MAX_SPEED;
use tautline_geometry::Meeting;

use super::obstacle::Obstacle;
use super::touch::{Other, Touch};
use super::{Flow, Kind, NONE, Point, Wires};
use crate::solve::bodies::Bodies;
use crate::solve::clock::Clock;
use crate::solve::direct::primal::Stance;
use crate::solve::node::Node;
use crate::state::State;
use crate::{BodyId, Fx, Vec3};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Place {
    Point(u32),
    Edge([u32; 2]),
}

/// All in the body's space.
#[derive(Clone, Copy)]
pub(super) struct Graze {
    pub place: Place,
    pub body: BodyId,
    /// The piece of it, if that is known.
    pub piece: u32,
    pub meeting: Meeting,
    pub crease: Option<Vec3>,
    /// Whether it is of an edge whose end has met the body too, which may be enough once that is solved.
    pub waits: bool,
    /// How far above the surface the rope's centre would end the substep.
    pub height: Fx,
}

impl Graze {
    pub fn new(place: Place, body: BodyId, meeting: Meeting, crease: Option<Vec3>, goal: Vec3) -> Self {
        let height = meeting.surface.normal.dot(goal - meeting.point) + meeting.surface.distance;
        Self { place, body, piece: NONE, meeting, crease, waits: false, height }
    }

    pub fn point(&self) -> u32 {
        let (Place::Point(point) | Place::Edge([point, _])) = self.place;
        point
    }
}

impl Wires {
    /// Disturbs each wire whose grazes from `first` on would stretch it, or push what can move.
    pub(super) fn weigh_grazes(&mut self, first: usize, state: &State, bodies: &Bodies, clock: &Clock) {
        let points = &self.points;
        let wire_of = |graze: &Graze| points[graze.point() as usize].wire as usize;
        for own in self.grazes[first..].chunk_by(|a, b| wire_of(a) == wire_of(b)) {
            let stretching = own
                .iter()
                .try_fold(Fx::ZERO, |sum, graze| Some(sum + self.stretching(graze, state, bodies, clock)?));
            let wire = &mut self.list[wire_of(&own[0])];
            wire.is_disturbed |= stretching.is_none_or(|speed| speed > wire.leeway);
        }
    }

    /// How fast its edges would stretch if a graze stopped only its own point. `None` if more than that is at stake.
    fn stretching(&self, graze: &Graze, state: &State, bodies: &Bodies, clock: &Clock) -> Option<Fx> {
        let (point, wire) = (self.point(graze.point()), self.wire_of(graze.point()));
        let own = if let Place::Point(_) = graze.place { &point.edges[..] } else { &point.edges[1..] };
        let edges = own.iter().filter_map(|&edge| self.edges.get(edge as usize));
        let is_alone = match graze.place {
            Place::Point(_) => point.knot.is_none() && !point.slides,
            Place::Edge(ends) => self.has_room_at(ends[0], self.spot(ends, graze.meeting.share).along),
        };
        if !is_alone
            || bodies.nodes[bodies.node_of(graze.body)].is_movable()
            || edges.clone().any(|edge| self.is_tense(edge))
        {
            return None;
        }
        let speed = (wire.radius - graze.height).max(Fx::ZERO).times(clock.rate);
        let normal = bodies.present_pose(graze.body, &state.bodies[graze.body]).rotation
            * graze.meeting.surface.normal;
        let share = graze.meeting.share;
        let sharpness = if own.len() == 2 { Fx::ONE } else { (share - share * share).positive_recip() };
        Some(
            edges
                .map(|edge| {
                    speed * (normal.dot(edge.direction()).abs() + (speed * edge.slowness * sharpness).half())
                })
                .sum(),
        )
    }

    /// Turns the grazes of the wires that are not settled into touches.
    pub(super) fn touch_grazes(&mut self, is_last: bool, state: &State, bodies: &Bodies, clock: &Clock) {
        let (mut grazes, first) = (core::mem::take(&mut self.grazes), self.touches.len());
        for alike in grazes.chunk_by(|a, b| a.place == b.place && a.body == b.body) {
            let is_due = !self.wire_of(alike[0].point()).is_settled;
            let (Some(on), known) =
                (self.obstacle(alike[0].body, state, bodies).filter(|_| is_due), self.points.len())
            else {
                continue;
            };
            for graze in alike.iter().filter(|graze| is_last || !graze.waits) {
                match graze.place {
                    Place::Point(point) => self.add_touch(point, &on, graze, state, clock),
                    Place::Edge(ends) => {
                        self.bend_edge((ends, known), &on, graze, (state, &bodies.nodes), clock)
                    }
                }
            }
        }
        grazes.retain(|graze| self.wire_of(graze.point()).is_settled);
        self.grazes = grazes;
        if self.touches.len() > first {
            self.list_touches();
            self.level_seams(first, state, bodies, clock);
        }
    }

    fn add_touch(&mut self, point: u32, on: &Obstacle, graze: &Graze, state: &State, clock: &Clock) {
        let mut touch = Touch::new(point, Other::Body(on.id), Vec3::ZERO, self, state);
        self.lay_at(&mut touch, on, graze.meeting, graze.crease, clock);
        let own = self.point(point);
        touch.stance = Stance::Acts;
        self.lay_on(&mut touch, on, graze.piece, state);
        touch.grasp.is_tense = own.kind == Kind::Bend && own.pull > self.wire_of(point).own_pull;
        self.touches.push(touch);
    }

    /// Adds a bend where an edge meets a body, unless it is beside a point from `known` on.
    fn bend_edge(
        &mut self,
        (ends, known): ([u32; 2], usize),
        on: &Obstacle,
        graze: &Graze,
        (state, nodes): (&State, &[Node]),
        clock: &Clock,
    ) {
        let (share, [from, to]) = (graze.meeting.share, ends.map(|end| *self.point(end)));
        let (bend, radius) = (self.point_on_way(ends, share), self.wire_of(ends[0]).radius);
        if self.points[known..].iter().any(|other| (other.along - bend.along).abs() < radius) {
            return;
        }
        if self.has_room_at(ends[0], bend.along) {
            let bend = self.add_bend(Point { mass: from.mass.min(to.mass), ..bend });
            self.doubts.extend([ends[0], bend]);
            return self.add_touch(bend, on, graze, state, clock);
        }
        // A stick is turned aside by its two ends, each by its share of what the point would sink.
        let (normal, weights) = (on.space.turn_out(graze.meeting.surface.normal), [Fx::ONE - share, share]);
        let carried = nodes[on.node].velocity.at(bend.position - nodes[on.node].position);
        let speeds = [from, to].map(|end| normal.dot(end.solved.linear - carried));
        for end in 0..2 {
            self.add_touch(ends[end], on, &Graze { crease: None, ..*graze }, state, clock);
            let (hardness, position) =
                (self.wire_of(ends[0]).contact_hardness, self.point(ends[end]).position);
            let Some(touch) = self.touches.last_mut() else { continue };
            touch.set_gap(touch.gap + normal.dot(bend.position - position), hardness, clock);
            let short = touch.leaving - speeds[0] * weights[0] - speeds[1] * weights[1];
            let due =
                speeds[end] + short * weights[end] / (weights[0] * weights[0] + weights[1] * weights[1]);
            // An end that was made to rise would lift whatever hangs on the rope.
            touch.leaving = due.min(touch.leaving.max(Fx::ZERO));
            touch.is_passing = true;
            if short <= Fx::from_bits(1 << 22) || self.point(ends[end]).is_shielded {
                self.touches.pop();
            }
        }
    }

    /// Slows a touch's point, and nothing else, as much as it would sink into a body.
    pub(super) fn stop_short(&mut self, at: usize, nodes: &[Node], clock: &Clock) {
        let touch = &mut self.touches[at];
        let point = &mut self.points[touch.point as usize];
        let speed = touch.leaving - touch.normal.dot(point.solved.linear - touch.surface_velocity(nodes));
        if speed > Fx::ZERO && matches!(touch.other, Other::Body(_)) && !point.is_driven {
            let speed = speed.min(MAX_SPEED);
            point.solved.linear += touch.normal * speed;
            point.is_halted = true;
            touch.push += point.mass * speed;
            touch.force += touch.normal * clock.force(point.mass * speed);
            touch.grasp.push = touch.push.times(clock.rate).to_fx();
            self.doubt(self.touches[at].point);
        }
    }

    /// A bend that would leave an edge as it is.
    pub(super) fn point_between(&self, ends: [u32; 2], share: Fx) -> Point {
        let [from, to] = ends.map(|end| self.point(end));
        let (along, position) =
            (from.along + (to.along - from.along) * share, from.position.lerp(to.position, share));
        let velocity = Point::velocity_between(from, to, share);
        Point::new(from.wire, Kind::Bend, along, position, velocity, from.pull)
    }

    /// The same through a substep that is solved. Where the rope runs through the edge's ends, it runs through this too.
    pub(super) fn point_on_way(&self, ends: [u32; 2], share: Fx) -> Point {
        let [from, to] = ends.map(|end| self.point(end));
        let slide = from.solved.slide + (to.solved.slide - from.solved.slide) * share;
        let tangent = if slide == Fx::ZERO { None } else { (to.position - from.position).normalized() };
        Point {
            solved: Flow { linear: from.solved.linear.lerp(to.solved.linear, share), slide },
            slides: tangent.is_some(),
            tangent: tangent.unwrap_or_default(),
            ..self.point_between(ends, share)
        }
    }
}
