//! The narrow phase of actors: where their corners, edges and faces may meet a body in a substep.

use tautline_geometry::{Aabb, Piece, Shape, Surface, Workspace};

use super::Actors;
use crate::collide::nearness::Nearness;
use crate::model::actor::{Facet, Graze};
use crate::model::particles::Particles;
use crate::solve::bodies::Bodies;
use crate::solve::clock::Clock;
use crate::solve::node::{NodeIndex, WORLD};
use crate::solve::ropes::Ropes;
use crate::state::State;
use crate::tolerances::{CONTACT_RECOVERY_SPEED, GRAZE_MARGIN, GRAZE_RECOVERY_RATE, MOST_TOUCHES};
use crate::{BodyId, Fx, Mat3, Vec3, Wide, fx};

/// Distances that differ by less than this are alike, in metres.
const NEARER: Fx = fx!(0.00002);
/// How much deeper than its corners an edge or a face may sink, in metres. On a gentle curve that leaves
/// the load to the corners: a contact that rolls far for a small tilt would lag, and keep it rocking.
const SAG: Fx = fx!(0.001);

pub(super) struct Touch {
    pub graze: Graze,
    /// For a rod, its nearest particle's. Then the body's.
    pub nodes: [NodeIndex; 2],
    /// The point of the actor, as a mean of particles.
    pub particles: [u32; 3],
    pub weights: [Fx; 3],
    pub velocity: Vec3,
    /// Between the two surfaces.
    pub gap: Fx,
    /// From the body's centre of mass.
    pub lever: Vec3,
    pub friction: Fx,
    pub is_new: bool,
    /// For a rod, its last known impulse.
    pub push: Wide,
}

impl Touch {
    /// The speed at which it removes an overlap.
    pub fn recovery(&self, overlap: Fx, clock: &Clock) -> Fx {
        (overlap * clock.stable_rate(GRAZE_RECOVERY_RATE)).min(CONTACT_RECOVERY_SPEED)
    }
}

/// A point of a facet and the surface nearest to it, in the body's space.
#[derive(Clone, Copy)]
struct Near {
    weights: [Fx; 3],
    point: Vec3,
    surface: Surface,
}

impl Near {
    fn foot(&self) -> Vec3 {
        self.point - self.surface.normal * self.surface.distance
    }

    /// Whether another's foot is no higher than this surface, as on the next triangle of a flat floor.
    fn hides(&self, other: &Self) -> bool {
        self.surface.normal.dot(other.foot() - self.foot()) <= NEARER
            && other.surface.distance >= self.surface.distance - NEARER
    }
}

/// The nearest few surfaces to one feature, of which none hides another.
#[derive(Clone, Copy, Default)]
struct Nearest([Option<Near>; MOST_TOUCHES]);

impl Nearest {
    fn offer(&mut self, near: Near) {
        if self.iter().any(|kept| kept.hides(&near)) {
            return;
        }
        self.0.iter_mut().for_each(|kept| _ = kept.take_if(|kept| near.hides(kept)));
        let distance = |slot: &Option<Near>| slot.map_or(Fx::MAX, |kept| kept.surface.distance);
        if let Some(slot) = self.0.iter_mut().max_by_key(|slot| distance(slot))
            && distance(slot) > near.surface.distance
        {
            *slot = Some(near);
        }
    }

    fn iter(&self) -> impl Iterator<Item = &Near> {
        self.0.iter().flatten()
    }
}

/// Finds what is within `reach` of a facet whose corners are `at`, for each of its seven features.
fn probe(
    shape: &Shape,
    facet: &Facet,
    at: [Vec3; 3],
    reach: Fx,
    workspace: &mut Workspace,
    found: &mut [Nearest; 7],
) {
    let corner =
        |index: usize, surface| Near { weights: Vec3::AXES[index].to_array(), point: at[index], surface };
    let is_line = facet.corners[1] == facet.corners[2];
    for index in 0..3 {
        shape
            .ground_above(at[index])
            .into_iter()
            .for_each(|surface| found[index].offer(corner(index, surface)));
    }
    let is_buried = found[..3].iter().any(|corner| corner.0.iter().any(Option::is_some));
    shape.pieces_near(&Aabb::of_points(at).grown(reach), |piece: Piece<'_>| {
        let surfaces = at.map(|point| piece.surface(point));
        // The piece lies behind the plane of each nearest surface.
        let bound = |from: usize| {
            let heights = at.map(|point| surfaces[from].normal.dot(point - at[from]));
            surfaces[from].distance + heights[0].min(heights[1]).min(heights[2])
        };
        let (least, nearest) =
            (bound(0).max(bound(1)).max(bound(2)), surfaces.map(|surface| surface.distance));
        if least > reach || is_buried {
            return;
        }
        (0..3)
            .filter(|&index| nearest[index] < reach)
            .for_each(|index| found[index].offer(corner(index, surfaces[index])));
        for from in (0..3).filter(|&from| facet.owns_edge[from]) {
            let to = (from + 1) % 3;
            if let Some((share, surface)) =
                piece.nearest_inside([at[from], at[to]], [surfaces[from], surfaces[to]], reach)
                && surface.distance < nearest[from].min(nearest[to]) - NEARER
            {
                let weights = Vec3::AXES[from].lerp(Vec3::AXES[to], share).to_array();
                found[3 + from].offer(Near { weights, point: at[from].lerp(at[to], share), surface });
            }
        }
        if !is_line && least < nearest[0].min(nearest[1]).min(nearest[2]) - NEARER {
            let face = piece.nearest_in_face(at, reach, workspace);
            face.into_iter()
                .for_each(|(weights, point, surface)| found[6].offer(Near { weights, point, surface }));
        }
    });
    let (corners, others) = found.split_at_mut(3);
    for (index, feature) in others.iter_mut().enumerate() {
        let own = || {
            (0..3)
                .filter(move |&corner| index == 3 || corner != (index + 2) % 3)
                .flat_map(|corner| corners[corner].iter())
        };
        feature.0.iter_mut().for_each(|near| _ = near.take_if(|near| own().any(|corner| corner.hides(near))));
    }
}

impl Actors {
    pub(super) fn find_touches_of(
        &mut self,
        at: usize,
        state: &State,
        nearness: &Nearness,
        bodies: &Bodies,
        ropes: &Ropes,
        clock: &Clock,
    ) {
        let (id, first) = (self.list[at].id, self.touches.len());
        let actor = &state.actors[id];
        // A body that strikes the actor can drive it at any other.
        let closing = |body: BodyId| {
            let motion = bodies.nodes[bodies.node_of(body)].velocity;
            let own = actor.velocities.iter().map(|&own| (own - motion.linear).rough_length()).max();
            own.unwrap_or_default() + motion.angular.rough_length() * state.bodies[body].reach
        };
        let speed = nearness.bodies_near(id).map(closing).max().unwrap_or_default();
        let reach = actor.props.radius + GRAZE_MARGIN + speed * clock.h;
        nearness.bodies_near(id).for_each(|body| self.find_touches_on(at, body, reach, state, bodies, ropes));
        let mut old = &actor.grazes[..];
        for touch in &mut self.touches[first..] {
            let key = (touch.graze.body, touch.graze.feature);
            old = &old[old.iter().take_while(|old| (old.body, old.feature) < key).count()..];
            if let Some((same, later)) = old.split_first().filter(|(old, _)| (old.body, old.feature) == key) {
                touch.graze = Graze { force: same.force, held: same.held, slip: same.slip, ..touch.graze };
                (touch.is_new, touch.push, old) = (false, Wide::from(same.held) * clock.h, later);
            }
        }
        self.list[at].touches = first..self.touches.len();
    }

    fn find_touches_on(
        &mut self,
        at: usize,
        id: BodyId,
        reach: Fx,
        state: &State,
        bodies: &Bodies,
        ropes: &Ropes,
    ) {
        let (actor, body, node) = (&state.actors[self.list[at].id], &state.bodies[id], bodies.node_of(id));
        let (Some(shape), pose) = (body.collider(), bodies.present_pose(id, body)) else { return };
        let axes = Mat3::from(pose.rotation);
        let center = if node == WORLD { pose.position } else { bodies.nodes[node].position };
        let (bounds, first_node) = (
            shape.aabb(&crate::Pose::IDENTITY).grown(reach),
            ropes.first_knot.plus(self.list[at].knots.start),
        );
        let friction = (actor.matter().friction * body.props.friction).sqrt();
        self.placed.clear();
        self.placed.extend(actor.positions.iter().map(|&point| axes.transpose_mul(point - pose.position)));
        for (facet, index) in actor.form.facets.iter().zip(0u32..) {
            let corners = facet.corners.map(|corner| self.placed[corner as usize]);
            if !bounds.overlaps(&Aabb::of_points(corners)) {
                continue;
            }
            let mut found = [Nearest::default(); 7];
            probe(shape, facet, corners, reach, &mut self.workspace, &mut found);
            for (feature, nearest) in
                found.iter().enumerate().filter(|&(at, _)| at >= 3 || facet.owns_corner[at])
            {
                for near in nearest.iter() {
                    let (point, normal) = (pose.position + axes * near.foot(), axes * near.surface.normal);
                    let (feature, zero) = (index * 8 + feature as u32, Fx::ZERO);
                    let sag = if feature % 8 < 3 { zero } else { SAG.min(actor.props.radius.half()) };
                    let particle = facet.corners[usize::from(near.weights[0] < fx!(0.5))];
                    self.touches.push(Touch {
                        graze: Graze {
                            body: id,
                            feature,
                            point,
                            normal,
                            force: zero,
                            held: zero,
                            slip: Vec3::ZERO,
                        },
                        nodes: [first_node.plus(particle as usize), node],
                        particles: facet.corners,
                        weights: near.weights,
                        velocity: (0..3)
                            .map(|at| actor.velocities[facet.corners[at] as usize] * near.weights[at])
                            .sum(),
                        gap: near.surface.distance - actor.props.radius + sag,
                        lever: point - center,
                        friction,
                        is_new: true,
                        push: Wide::ZERO,
                    });
                }
            }
        }
    }
}
