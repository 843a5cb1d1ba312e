//! Finds where wires touch bodies: the contacts that they have, and those that they would run into.

use alloc::vec::Vec;

use tautline_base::sort::sort_by_unique_key;
use tautline_geometry::{Aabb, Meeting, Piece, Surface, nearest_along};

use super::clusters::Item;
use super::touch::{Other, Touch};
use super::{Kind, Point, Wires};
use crate::collide::broad_phase::Pairs;
use crate::collide::nearness::Nearness;
use crate::model::particles::Particles;
use crate::solve::bodies::Bodies;
use crate::solve::clock::Clock;
use crate::solve::node::{Node, NodeIndex, WORLD};
use crate::state::State;
use crate::tolerances::MOST_TOUCHES;
use crate::{Body, BodyId, Fx, Pose, Quat, Shape, Vec3, Wide, fx};

/// Two normals that agree this well belong to one contact.
const SAME_NORMAL: Fx = fx!(0.9995);

/// Buffers for one wire and one body.
#[derive(Default)]
pub(super) struct Sweeper {
    bodies: Vec<BodyId>,
    /// For each point that is not carried: where it will be in the world, and its way in the body's space.
    goals: Vec<(u32, Vec3)>,
    ways: Vec<[Vec3; 2]>,
    has_met: Vec<bool>,
    /// Each with its crease, and its number in the order found.
    meetings: Vec<(Meeting, Option<Vec3>, usize)>,
}

/// A body as a wire finds it in this substep.
struct Obstacle<'a> {
    id: BodyId,
    shape: &'a Shape,
    pose: Pose,
    hardness: Fx,
    bodies: &'a Bodies,
    clock: &'a Clock,
}

/// The crease under a rope that lies on a piece with some heading, all in the piece's space.
fn crease(piece: &Piece, point: Vec3, heading: Vec3, radius: Fx) -> Option<Vec3> {
    piece.crease(point, heading * radius.over(4))
}

impl Wires {
    /// Measures the contacts again where the last substep left them, and drops those that have ended.
    pub(super) fn renew_touches(
        &mut self,
        state: &State,
        nearness: &Nearness,
        bodies: &Bodies,
        clock: &Clock,
    ) {
        let mut touches = core::mem::take(&mut self.touches);
        touches.retain_mut(|touch| {
            let is_there = |point: u32| !self.point(point).is_gone && !self.point(point).is_carried;
            !touch.is_passing
                && touch.points().all(is_there)
                && match touch.other {
                    Other::Body(id) => self.renew_on_body(touch, id, state, bodies, clock),
                    Other::Rope(other) => self.renew_crossing(touch, other, state, nearness, clock),
                    Other::Attachment(_) => true,
                }
        });
        self.touches = touches;
        self.list_touches();
        let touches = &mut self.touches;
        let mut has_twins = false;
        for at in 0..touches.len() {
            let later = core::iter::successors(touches.get(touches[at].next as usize), |one| {
                touches.get(one.next as usize)
            });
            let is_twin = |one: &Touch| {
                one.other == touches[at].other && one.normal.dot(touches[at].normal) > SAME_NORMAL
            };
            touches[at].is_passing = { later }.any(is_twin);
            has_twins |= touches[at].is_passing;
        }
        if has_twins {
            touches.retain(|touch| !touch.is_passing);
        }
    }

    fn renew_on_body(
        &self,
        touch: &mut Touch,
        id: BodyId,
        state: &State,
        bodies: &Bodies,
        clock: &Clock,
    ) -> bool {
        let (point, wire, body) = (self.point(touch.point), self.wire_of(touch.point), &state.bodies[id]);
        let rope = &state.ropes[wire.id];
        let may_touch = rope.may_touch_body(id, body) && !self.is_exempt(point, id);
        let Some(shape) = body.collider().filter(|_| may_touch) else { return false };
        let pose = bodies.present_pose(id, body);
        let (local, old) = (pose.to_local(point.position), pose.rotation.inverse() * touch.normal);
        let reach = wire.radius + if touch.push > Wide::ZERO { wire.radius } else { wire.slop };
        let mut best = None::<(Fx, Surface, Piece)>;
        shape.pieces_near(&Aabb::of_points([local]).grown(reach), |piece| {
            // A contact stays with its own face, or two in a shallow valley would take the same.
            let surface = piece.surface(local);
            let cost = surface.distance + (wire.radius * (Fx::ONE - surface.normal.dot(old))).times(4);
            if best.is_none_or(|(least, ..)| cost < least) {
                best = Some((cost, surface, piece));
            }
        });
        let (surface, crease) = match (shape.ground_above(local), best) {
            (Some(ground), _) => (ground, None),
            (None, Some((_, surface, piece))) if surface.distance <= reach => {
                let is_needed = point.kind == Kind::Bend || touch.grasp.is_tense;
                let heading = is_needed.then(|| pose.rotation.inverse() * self.heading(touch.point).0);
                (surface, heading.and_then(|heading| crease(&piece, local, heading, wire.radius)))
            }
            _ => return false,
        };
        let meeting = Meeting { time: Fx::ZERO, share: Fx::ZERO, point: local, surface };
        self.lay(
            touch,
            &Obstacle { id, shape, pose, hardness: rope.props.contact_hardness, bodies, clock },
            meeting,
            crease,
        );
        true
    }

    /// Sets a touch against the plane in which its point meets a body.
    fn lay(&self, touch: &mut Touch, on: &Obstacle, meeting: Meeting, crease: Option<Vec3>) {
        let (position, radius) = (self.point(touch.point).position, self.wire_of(touch.point).radius);
        touch.normal = on.pose.rotation * meeting.surface.normal;
        (touch.site, touch.hub) = (on.pose.to_world(meeting.point), on.pose.to_world(meeting.surface.hub));
        (touch.crease, touch.is_flat) = (crease.map(|crease| on.pose.rotation * crease), crease.is_none());
        touch.set_gap(
            touch.normal.dot(position - touch.site) + meeting.surface.distance - radius,
            on.hardness,
            on.clock,
        );
    }

    /// Adds a touch for whatever a wire would run into at its solved velocities.
    pub(super) fn sweep_bodies(&mut self, state: &State, pairs: &Pairs, bodies: &Bodies, clock: &Clock) {
        let mut sweeper = core::mem::take(&mut self.sweeper);
        for at in 0..self.list.len() {
            let (wire, rope) = (&self.list[at], &state.ropes[self.list[at].id]);
            if !rope.props.collide || wire.is_settled {
                continue;
            }
            let points =
                self.edges[wire.edges.clone()].iter().map(|edge| edge.points[0]).chain([wire.ends[1]]);
            sweeper.goals.clear();
            sweeper.goals.extend(points.map(|index| (index, self.goal(index, &bodies.nodes, clock))));
            let ends = sweeper.goals.iter().flat_map(|&(index, goal)| [self.point(index).position, goal]);
            sweeper.bodies.clear();
            pairs.near(&Aabb::of_points(ends).grown(wire.radius), |id| sweeper.bodies.push(id));
            sweeper.bodies.retain(|&id| rope.may_touch_body(id, &state.bodies[id]));
            sweeper.bodies.sort_unstable();
            for body in 0..sweeper.bodies.len() {
                let (id, hardness) = (sweeper.bodies[body], rope.props.contact_hardness);
                let Some(shape) = state.bodies[id].collider() else { continue };
                let node = bodies.node_of(id);
                self.has_strayed |=
                    node == WORLD && state.bodies[id].rest.is_awake() && !state.bodies[id].is_fixed();
                if bodies.nodes[node].is_movable() {
                    self.clusters.join(Item::Wire(at as u32), Item::Node(node));
                }
                let on = Obstacle {
                    id,
                    shape,
                    pose: bodies.present_pose(id, &state.bodies[id]),
                    hardness,
                    bodies,
                    clock,
                };
                let next = Self::next_pose(&on, &state.bodies[id]);
                let way = |&(index, goal): &(u32, Vec3)| {
                    [on.pose.to_local(self.point(index).position), next.to_local(goal)]
                };
                sweeper.ways.clear();
                sweeper.ways.extend(sweeper.goals.iter().map(way));
                self.sweep_body(at, &on, &mut sweeper, state);
            }
        }
        self.sweeper = sweeper;
    }

    /// Where a body will be after this substep, as far as a rope can tell.
    fn next_pose(on: &Obstacle, body: &Body) -> Pose {
        let node = match on.bodies.node_of(on.id) {
            WORLD => return on.pose,
            node => &on.bodies.nodes[node],
        };
        let spin = on.pose.rotation * on.shape.felt_spin(on.pose.rotation.inverse() * node.velocity.angular);
        let turn = Quat::from_parts((spin * on.clock.h).map(Fx::half), Fx::ONE).normalized();
        let rotation = turn.unwrap_or(Quat::IDENTITY) * on.pose.rotation;
        Pose::new(node.position + node.velocity.linear * on.clock.h - rotation * body.spread.center, rotation)
    }

    fn sweep_body(&mut self, wire: usize, on: &Obstacle, sweeper: &mut Sweeper, state: &State) {
        let (radius, slop) = (self.list[wire].radius, self.list[wire].slop);
        let bounds = on.shape.aabb(&Pose::IDENTITY);
        sweeper.has_met.clear();
        for (&(index, _), &way) in sweeper.goals.iter().zip(&sweeper.ways) {
            let swept = Aabb::of_points(way).grown(radius);
            let meeting = swept.overlaps(&bounds).then(|| self.meet_point(index, way, &swept, on)).flatten();
            sweeper.has_met.push(meeting.is_some());
            if let Some((meeting, crease)) = meeting {
                self.add_touch(index, on, meeting, crease, state);
            }
        }
        // The pieces of one surface must not each take a rope that lies on it for their own.
        let reach = if on.shape.is_convex() { radius } else { radius - slop };
        for at in 1..sweeper.goals.len() {
            let ([a, b], ends) =
                ([sweeper.ways[at - 1], sweeper.ways[at]], [sweeper.goals[at - 1].0, sweeper.goals[at].0]);
            let swept = Aabb::of_points([a[0], a[1], b[0], b[1]]).grown(radius);
            if sweeper.has_met[at - 1] || sweeper.has_met[at] || !swept.overlaps(&bounds) {
                continue;
            }
            sweeper.meetings.clear();
            on.shape.pieces_near(&swept, |piece| {
                if let Some(mut meeting) = piece.meet_stretch([a[0], b[0]], [a[1], b[1]], reach, slop) {
                    // The bend is put where it will stay, which the rope that meets the body has yet to reach.
                    let [share, _] =
                        nearest_along([[a[0], b[0]], [meeting.point; 2]], meeting.surface.normal);
                    meeting.share = if share > Fx::ZERO && share < Fx::ONE { share } else { meeting.share };
                    let heading = (b[0] - a[0]).normalized().unwrap_or(Vec3::X);
                    let crease = crease(&piece, meeting.point, heading, radius);
                    sweeper.meetings.push((meeting, crease, sweeper.meetings.len()));
                }
            });
            sort_by_unique_key(&mut sweeper.meetings, |&(meeting, _, number)| {
                (meeting.time, meeting.surface.distance, meeting.share, number)
            });
            let known = self.points.len();
            for &(meeting, crease, _) in &sweeper.meetings {
                self.bend_edge(ends, known, on, (meeting, crease), state);
            }
        }
    }

    /// The first surface of a body that a point would come too near.
    fn meet_point(
        &self,
        index: u32,
        [from, to]: [Vec3; 2],
        swept: &Aabb,
        on: &Obstacle,
    ) -> Option<(Meeting, Option<Vec3>)> {
        let (point, wire) = (self.point(index), self.wire_of(index));
        if self.is_exempt(point, on.id) || self.touches_of(index).count() >= MOST_TOUCHES {
            return None;
        }
        let known = || self.touches_of(index).filter(|touch| touch.other == Other::Body(on.id));
        let depth =
            known().map(|touch| touch.gap.min(Fx::ZERO) - wire.slop.over(4)).min().unwrap_or_default();
        let is_new = |meeting: &Meeting| {
            known().all(|touch| touch.normal.dot(on.pose.rotation * meeting.surface.normal) <= SAME_NORMAL)
        };
        if let Some(surface) = on.shape.ground_above(from) {
            let meeting = Meeting { time: Fx::ZERO, share: Fx::ZERO, point: from, surface };
            return is_new(&meeting).then_some((meeting, None));
        }
        let mut first = None::<(Meeting, Piece)>;
        on.shape.pieces_near(swept, |piece| {
            let rank = |meeting: &Meeting| (meeting.time, meeting.surface.distance);
            let meeting = piece.meet_point(from, to, wire.radius + depth, wire.slop.over(8)).filter(is_new);
            if let Some(meeting) = meeting.filter(|new| first.is_none_or(|(old, _)| rank(new) < rank(&old))) {
                first = Some((meeting, piece));
            }
        });
        let (meeting, piece) = first?;
        let heading = on.pose.rotation.inverse() * self.heading(index).0;
        // A bend is held in its place along the rope already, and could not give way.
        let is_head_on = point.slides && meeting.surface.normal.dot(heading).abs() > fx!(0.7);
        (!is_head_on).then(|| (meeting, crease(&piece, meeting.point, heading, wire.radius)))
    }

    fn add_touch(
        &mut self,
        point: u32,
        on: &Obstacle,
        meeting: Meeting,
        crease: Option<Vec3>,
        state: &State,
    ) {
        let mut touch = Touch::new(point, Other::Body(on.id), Vec3::ZERO, self, state);
        self.lay(&mut touch, on, meeting, crease);
        touch.grasp.push = -Fx::EPSILON;
        self.touches.push(touch);
    }

    /// Adds a bend where an edge meets a body, unless it is beside a point from `known` on.
    fn bend_edge(
        &mut self,
        ends: [u32; 2],
        known: usize,
        on: &Obstacle,
        (meeting, crease): (Meeting, Option<Vec3>),
        state: &State,
    ) {
        let (bend, radius) = (self.point_between(ends, meeting.share), self.wire_of(ends[0]).radius);
        let is_within = |other: &Point, room: Fx| (other.along - bend.along).abs() < room;
        if self.is_exempt(&bend, on.id)
            || ends.iter().any(|&end| is_within(self.point(end), radius.over(4)))
            || self.points[known..].iter().any(|other| is_within(other, radius))
        {
            return;
        }
        if self.has_room_at(ends[0], bend.along) {
            let bend = self.add_bend(bend);
            return self.add_touch(bend, on, meeting, crease, state);
        }
        // A stick is turned aside by its two ends, each by its share of what the point would sink.
        let (normal, weights) =
            (on.pose.rotation * meeting.surface.normal, [Fx::ONE - meeting.share, meeting.share]);
        let gap =
            normal.dot(bend.position - on.pose.to_world(meeting.point)) + meeting.surface.distance - radius;
        let body = &on.bodies.nodes[on.bodies.node_of(on.id)];
        let carried = body.velocity.at(bend.position - body.position);
        let speeds = ends.map(|end| {
            let end = self.point(end);
            normal.dot(end.motion(&on.bodies.nodes[end.node].velocity) - carried)
        });
        for end in 0..2 {
            self.add_touch(ends[end], on, meeting, None, state);
            let Some(touch) = self.touches.last_mut() else { continue };
            touch.set_gap(gap, on.hardness, on.clock);
            let short = touch.leaving - speeds[0] * weights[0] - speeds[1] * weights[1];
            touch.leaving =
                speeds[end] + short * weights[end] / (weights[0] * weights[0] + weights[1] * weights[1]);
            touch.is_passing = true;
            if short <= Fx::from_bits(1 << 22) || self.point(ends[end]).is_pinned {
                self.touches.pop();
            }
        }
    }
}

impl Wires {
    /// Where a point will be after this substep, at its solved velocity.
    pub(super) fn goal(&self, index: u32, nodes: &[Node], clock: &Clock) -> Vec3 {
        let point = self.point(index);
        point.position + point.motion(&nodes[point.node].velocity) * clock.h
    }

    /// A bend that would leave an edge as it is.
    pub(super) fn point_between(&self, ends: [u32; 2], share: Fx) -> Point {
        let [from, to] = ends.map(|end| self.point(end));
        let (along, position) =
            (from.along + (to.along - from.along) * share, from.position.lerp(to.position, share));
        let velocity = Point::velocity_between(from, to, share);
        Point {
            leg_pull: from.leg_pull,
            ..Point::new(from.wire, Kind::Bend, along, position, velocity, from.pull)
        }
    }

    /// Drops the touches from `known` on, which there is no round left to solve, and slows the points
    /// that would have sunk into a body by them.
    pub(super) fn stop_short(&mut self, known: usize, nodes: &mut [Node]) {
        for touch in self.touches.drain(known..) {
            let point = &mut self.points[touch.point as usize];
            point.is_gone = point.node == NodeIndex::NONE;
            if !point.is_gone && point.knot.is_none() && touch.leaving <= Fx::ZERO {
                let velocity = &mut nodes[point.node].velocity;
                velocity.linear +=
                    touch.normal * (touch.leaving - touch.normal.dot(point.motion(velocity))).max(Fx::ZERO);
            }
        }
    }
}
