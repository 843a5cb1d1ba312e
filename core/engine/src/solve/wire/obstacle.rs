//! A body as a wire finds it in a substep, and the measuring of the touches that a wire has.

use tautline_geometry::{Aabb, Meeting, Piece, Surface};

use super::coil::OWN_TURN;
use super::friction::Friction;
use super::touch::{Other, Touch};
use super::{Kind, NONE, Point, Wires};
use crate::collide::broad_phase::Pairs;
use crate::collide::nearness::Nearness;
use crate::model::particles::Particles;
use crate::solve::bodies::Bodies;
use crate::solve::clock::Clock;
use crate::solve::node::{Node, NodeIndex, WORLD};
use crate::state::State;
use crate::{Body, BodyId, Fx, Mat3, Pose, Quat, Shape, Vec3, Wide, fx};

/// Two normals that agree this well belong to one contact.
pub(super) const SAME_NORMAL: Fx = fx!(0.9995);

/// A pose that takes many points in and out. Most of a level is not turned.
#[derive(Clone, Copy)]
pub(super) struct Space {
    pub pose: Pose,
    axes: Option<Mat3>,
}

impl Space {
    pub fn of(pose: Pose) -> Self {
        Self { pose, axes: (pose.rotation != Quat::IDENTITY).then(|| Mat3::from(pose.rotation)) }
    }

    #[inline(always)]
    pub fn turn_in(&self, vector: Vec3) -> Vec3 {
        self.axes.as_ref().map_or(vector, |axes| axes.transpose_mul(vector))
    }

    #[inline(always)]
    pub fn turn_out(&self, vector: Vec3) -> Vec3 {
        self.axes.as_ref().map_or(vector, |axes| *axes * vector)
    }

    #[inline(always)]
    pub fn take_in(&self, point: Vec3) -> Vec3 {
        self.turn_in(point - self.pose.position)
    }

    #[inline(always)]
    pub fn take_out(&self, point: Vec3) -> Vec3 {
        self.turn_out(point) + self.pose.position
    }
}

pub(super) struct Obstacle<'a> {
    pub id: BodyId,
    pub body: &'a Body,
    pub shape: &'a Shape,
    pub is_convex: bool,
    /// Whether it has a coil on it.
    pub is_drum: bool,
    pub node: NodeIndex,
    pub space: Space,
}

/// Where a wire finds bodies.
#[derive(Clone, Copy)]
pub(in crate::solve) struct Surroundings<'a> {
    pub state: &'a State,
    pub pairs: &'a Pairs,
    pub bodies: &'a Bodies,
}

impl Obstacle<'_> {
    /// Where it will be after this substep, as far as a rope can tell.
    pub fn next_pose(&self, bodies: &Bodies, clock: &Clock) -> Pose {
        if self.node == WORLD {
            return self.space.pose;
        }
        let node = &bodies.nodes[self.node];
        let spin = match self.body.is_centred() {
            true => self.space.turn_out(self.shape.felt_spin(self.space.turn_in(node.velocity.angular))),
            false => node.velocity.angular,
        };
        let turn = Quat::from_parts((spin * clock.h).map(Fx::half), Fx::ONE).normalized();
        let rotation = turn.unwrap_or(Quat::IDENTITY) * self.space.pose.rotation;
        Pose::new(
            node.position + node.velocity.linear * clock.h - rotation * self.body.spread.center,
            rotation,
        )
    }
}

/// The crease under a rope that lies on a piece with some heading, all in the piece's space.
pub(super) fn crease(piece: &Piece, point: Vec3, heading: Vec3, radius: Fx) -> Option<Vec3> {
    piece.crease(point, heading * radius.over(4))
}

impl Wires {
    pub(super) fn obstacle<'a>(&self, id: BodyId, state: &'a State, bodies: &Bodies) -> Option<Obstacle<'a>> {
        let (body, is_drum) = (&state.bodies[id], self.coils_on(id).next().is_some());
        let (shape, space) = (body.collider()?, Space::of(bodies.present_pose(id, body)));
        let is_convex = shape.is_convex() && !is_drum;
        Some(Obstacle { id, body, shape, is_convex, is_drum, node: bodies.node_of(id), space })
    }

    /// Lists in `near` the bodies that a wire may touch within some bounds, by ascending id.
    pub(super) fn list_near(&mut self, wire: u32, bounds: &Aabb, around: Surroundings) {
        let (rope, bodies) = (&around.state.ropes[self.list[wire as usize].id], &around.state.bodies);
        self.near.clear();
        around.pairs.near(bounds, |id| self.near.extend(rope.may_touch_body(id, &bodies[id]).then_some(id)));
        // Turns stand out beyond the bounds of their drum.
        let later = &self.met_drums[self.met_drums.partition_point(|met| met.0 < wire)..];
        for &(_, id) in later.iter().take_while(|met| met.0 == wire) {
            self.near
                .extend((rope.may_touch_body(id, &bodies[id]) && !self.near.contains(&id)).then_some(id));
        }
        self.near.sort_unstable();
        let is_stray = |&id: &BodyId| {
            around.bodies.node_of(id) == WORLD && bodies[id].rest.is_awake() && !bodies[id].is_fixed()
        };
        self.has_strayed |= self.near.iter().any(is_stray);
    }

    /// Measures the contacts again where the last substep left them, and drops those that have ended.
    pub(super) fn renew_touches(
        &mut self,
        state: &State,
        nearness: &Nearness,
        bodies: &Bodies,
        clock: &Clock,
    ) {
        let (mut touches, mut last) = (core::mem::take(&mut self.touches), None::<Obstacle>);
        touches.retain_mut(|touch| {
            let is_there = |point: u32| !self.point(point).is_gone && !self.point(point).is_carried;
            touch.stance.end_substep();
            touch.slip = touch.grasp.slip;
            !touch.is_passing
                && touch.points().all(is_there)
                && match touch.other {
                    Other::Body(id) => {
                        if last.as_ref().is_none_or(|last| last.id != id) {
                            last = self.obstacle(id, state, bodies);
                        }
                        last.as_ref().is_some_and(|on| self.renew_on_body(touch, on, (state, bodies), clock))
                    }
                    Other::Rope(other) => self.renew_crossing(touch, other, state, nearness, clock),
                    Other::Attachment(_) => true,
                }
        });
        self.touches = touches;
        self.list_touches();
        self.level_seams(0, state, bodies, clock);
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
            self.list_touches();
        }
    }

    pub(super) fn renew_on_body(
        &self,
        touch: &mut Touch,
        on: &Obstacle,
        (state, bodies): (&State, &Bodies),
        clock: &Clock,
    ) -> bool {
        let (point, wire) = (self.point(touch.point), self.wire_of(touch.point));
        if !state.ropes[wire.id].may_touch_body(on.id, on.body) || self.is_exempt(point, on.id) {
            return false;
        }
        let (local, old) = (on.space.take_in(point.position), on.space.turn_in(touch.normal));
        let reach = wire.radius + if touch.push > Wide::ZERO { wire.radius } else { wire.slop };
        let measured = |piece: Piece<'_>| piece.surface(local);
        // A contact stays with its own face, or two in a shallow valley would take the same.
        let mut best = (!on.is_drum)
            .then(|| on.shape.piece_at(touch.piece))
            .flatten()
            .map(|piece| (Fx::ZERO, measured(piece), piece));
        if !on.is_convex && best.is_none_or(|(_, surface, _)| surface.normal.dot(old) < SAME_NORMAL) {
            best = None;
            self.pieces_near(point.wire, on, &Aabb::of_points([local]).grown(reach), |piece| {
                let surface: Surface = measured(piece);
                let cost = surface.distance + (wire.radius * (Fx::ONE - surface.normal.dot(old))).times(4);
                if best.is_none_or(|(least, ..)| cost < least) {
                    best = Some((cost, surface, piece));
                }
            });
        }
        let (surface, crease) = match (on.shape.ground_above(local), best) {
            (Some(ground), _) => (ground, None),
            (None, Some((_, surface, piece))) if surface.distance <= reach => {
                let is_needed = point.kind == Kind::Bend || touch.grasp.is_tense;
                let heading = is_needed.then(|| on.space.turn_in(self.rough_heading(touch.point)));
                self.lay_on(touch, on, piece.index(), state);
                (surface, heading.and_then(|heading| crease(&piece, local, heading, wire.radius)))
            }
            _ => return false,
        };
        let body = &bodies.nodes[on.node];
        // The planes of two corners would make a wedge of a gap that the rope fits.
        let glance = best.filter(|_| point.is_squeezed && !touch.grasp.is_tense).and_then(|(_, _, piece)| {
            let step = (point.velocity - body.velocity.at(point.position - body.position)) * clock.h;
            let least = surface.distance.min(wire.radius) - wire.slop.over(8);
            let way = [local, local + on.space.turn_in(step)];
            self.is_pulled(touch.point, step).then(|| piece.glance(way, surface, least)).flatten()
        });
        let under =
            glance.map_or((point.position, surface), |(site, surface)| (on.space.take_out(site), surface));
        self.lay(touch, on, under, crease, clock);
        if let Some((_, _, piece)) = best {
            touch.leaving += self.overtaking(touch, (&piece, surface), on, body, clock);
        }
        if touch.grasp.is_tense && (point.kind != Kind::Bend || self.is_knotted(point.wire, [point.along; 2]))
        {
            touch.go_round(point.velocity, body, clock);
        }
        true
    }

    /// How much faster a point that slides on a piece must leave it, because that turns.
    fn overtaking(
        &self,
        touch: &Touch,
        (piece, surface): (&Piece, Surface),
        on: &Obstacle,
        body: &Node,
        clock: &Clock,
    ) -> Fx {
        let (point, spin) = (self.point(touch.point), body.velocity.angular);
        if !clock.overtakes(spin) || on.is_drum {
            return Fx::ZERO;
        }
        let own = point.velocity + self.rough_heading(touch.point) * point.slide;
        let step = (own - body.velocity.at(on.space.take_out(surface.hub) - body.position)) * clock.h;
        piece.overtaking(
            on.space.take_in(point.position),
            surface,
            on.space.turn_in(step),
            on.space.turn_in(spin),
        )
    }

    /// Whether an edge pulls a point on its way. Only then does it get into a gap that it just fits, since rope that is
    /// squeezed there is thinner.
    pub(super) fn is_pulled(&self, point: u32, way: Vec3) -> bool {
        let point = self.point(point);
        let [behind, ahead] = point.beside.map(|at| self.points.get(at as usize));
        let leads = |to: &Point, pull: Wide| {
            pull > Wide::ZERO && (to.position - point.position).wide_dot(way) > Wide::ZERO
        };
        behind.is_some_and(|to| leads(to, to.pull)) || ahead.is_some_and(|to| leads(to, point.pull))
    }

    pub(super) fn lay_on(&self, touch: &mut Touch, on: &Obstacle, piece: u32, state: &State) {
        touch.piece = if piece >= OWN_TURN { NONE } else { piece };
        touch.is_on_coil = on.is_drum;
        if on.is_drum || !on.body.is_plain {
            touch.friction = Friction::on_piece(&state.ropes[self.wire_of(touch.point).id].props, on, piece);
        }
    }

    /// The same as [`lay`](Self::lay) for a meeting.
    pub(super) fn lay_at(
        &self,
        touch: &mut Touch,
        on: &Obstacle,
        meeting: Meeting,
        crease: Option<Vec3>,
        clock: &Clock,
    ) {
        self.lay(touch, on, (on.space.take_out(meeting.point), meeting.surface), crease, clock);
    }

    /// Sets a touch against the plane of the surface under a site.
    #[inline]
    fn lay(
        &self,
        touch: &mut Touch,
        on: &Obstacle,
        (site, surface): (Vec3, Surface),
        crease: Option<Vec3>,
        clock: &Clock,
    ) {
        let (position, wire) = (self.point(touch.point).position, self.wire_of(touch.point));
        (touch.normal, touch.body) = (on.space.turn_out(surface.normal), on.node);
        touch.belt = on.body.belt_velocity(touch.piece, on.space.pose.rotation);
        // On a drum the bends turn with the clamp. Were they to stand still, it would have to pass through their chords.
        let is_drum = on.node != WORLD && wire.clamps.contains(&on.node);
        (touch.site, touch.hub) = (site, if is_drum { site } else { on.space.take_out(surface.hub) });
        (touch.crease, touch.is_flat) = (crease.map(|crease| on.space.turn_out(crease)), crease.is_none());
        let height = if site == position { Fx::ZERO } else { touch.normal.dot(position - site) };
        let gap = height + surface.distance - wire.radius;
        // Friction holds its turns too, so pushing them out of a slight overlap would only stretch them.
        let play = if is_drum { (-gap).clamp(Fx::ZERO, wire.slop) } else { Fx::ZERO };
        touch.set_gap(gap + play, wire.contact_hardness, clock);
        touch.gap = gap;
    }
}
