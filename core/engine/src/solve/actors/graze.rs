//! The narrow phase of an actor against bodies: where its corners, edges and faces may meet one in a substep.

use alloc::vec::Vec;

use tautline_base::math::unsaturated::{LeanMatrix, LeanVector};
use tautline_geometry::{Aabb, Piece, Shape, Surface, Workspace};

use super::Actors;
use super::brush::mean;
use super::touch::{Site, Touch};
use crate::collide::nearness::Nearness;
use crate::model::actor::{Facet, Graze};
use crate::model::body::Layers;
use crate::solve::bodies::Bodies;
use crate::solve::clock::Clock;
use crate::solve::node::{WORLD, bend};
use crate::solve::ropes::Ropes;
use crate::state::State;
use crate::tolerances::{GRAZE_MARGIN, MOST_TOUCHES};
use crate::{ActorId, BodyId, Fx, Mat3, Vec3, fx};

/// Distances that differ by less than this are alike, in metres.
pub(super) const NEARER: Fx = fx!(0.00002);
/// How much deeper than its corners an edge or a face may sink, in metres. On a gentle curve that leaves
/// the load to the corners: a contact that rolls far for a small tilt would lag, and keep it rocking.
pub(super) const SAG: Fx = fx!(0.001);

#[derive(Default)]
pub(super) struct Grazer {
    /// The particles of one actor in the space of one body, each with the nearest surface if that body is one piece.
    placed: Vec<(Vec3, Option<Surface>)>,
    /// For each, a bit for each side of that body's bounds that it is beyond (Cohen and Sutherland's outcodes).
    outcodes: Vec<u8>,
    workspace: Workspace,
}

/// A point of a facet and the surface nearest to it, in the body's space.
#[derive(Clone, Copy)]
struct Near {
    weights: [Fx; 3],
    point: Vec3,
    surface: Surface,
    /// The piece of the body.
    part: u32,
}

impl Near {
    fn foot(&self) -> Vec3 {
        self.point - self.surface.normal.lean_mul(self.surface.distance)
    }

    /// Takes the plane where its feature passes nearest, if that only glances the piece. Its own plane would stop it at a
    /// seam, or make a wedge of a gap that it fits. `way` gives the place and the step of each of the facet's corners.
    #[inline]
    fn glancing(self, shape: &Shape, radius: Fx, way: impl Fn(usize) -> [Vec3; 2]) -> Self {
        let own = || (0..3).filter(|&corner| self.weights[corner] != Fx::ZERO);
        let step: Vec3 = own().map(|corner| way(corner)[1].lean_mul(self.weights[corner])).sum();
        let clear = self.surface.distance.min(radius);
        if self.surface.distance + self.surface.normal.lean_dot(step) >= clear - NEARER {
            return self;
        }
        let (ends, least) = ([self.point, self.point + step], clear - SAG.min(radius.half()).half());
        let glance = shape.piece_at(self.part).and_then(|piece| piece.glance(ends, self.surface, least));
        let Some((site, surface)) = glance else { return self };
        let height = |point: Vec3| surface.distance + surface.normal.dot(point - site);
        // One point of an edge can pass a piece that the rest of it runs into.
        let is_clear = own().map(&way).all(|[place, step]| height(place).min(height(place + step)) >= least);
        if is_clear {
            Self { surface: Surface { distance: height(self.point), ..surface }, ..self }
        } else {
            self
        }
    }

    /// Whether another's foot is no higher than this surface, as on the next triangle of a flat floor.
    fn hides(&self, other: &Self) -> bool {
        self.surface.normal.lean_dot(other.foot() - self.foot()) <= NEARER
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

impl Grazer {
    /// Finds what is within `reach` of each of a facet's seven features, if anything is.
    #[inline]
    fn probe(
        &mut self,
        (shape, meets): (&Shape, impl Fn(u32) -> bool),
        facet: &Facet,
        reach: Fx,
        found: &mut Option<[Nearest; 7]>,
    ) {
        let at = facet.corners.map(|corner| self.placed[corner as usize].0);
        let corner = |index: usize, surface, part| Near {
            weights: Vec3::AXES[index].to_array(),
            point: at[index],
            surface,
            part,
        };
        for index in (0..3).take_while(|_| shape.is_ground()) {
            if let Some(surface) = shape.ground_above(at[index]) {
                found.get_or_insert_default()[index].offer(corner(index, surface, 0));
            }
        }
        if found.is_some() {
            return;
        }
        shape.pieces_near(&Aabb::of_points(at).grown(reach), |piece: Piece<'_>| {
            if !meets(piece.index()) {
                return;
            }
            let surfaces = facet.corners.map(|corner| match &mut self.placed[corner as usize] {
                (point, known) if shape.is_convex() => *known.get_or_insert_with(|| piece.surface(*point)),
                (point, _) => piece.surface(*point),
            });
            // The piece lies behind the plane of each nearest surface.
            let bound = |from: usize| {
                let heights =
                    [1, 2].map(|step| surfaces[from].normal.lean_dot(at[(from + step) % 3] - at[from]));
                surfaces[from].distance + heights[0].min(heights[1]).min(Fx::ZERO)
            };
            let (least, nearest) =
                (bound(0).max(bound(1)).max(bound(2)), surfaces.map(|surface| surface.distance));
            // Most facets lie over one flat face, which only their corners can meet.
            let is_flat =
                surfaces[0].normal == surfaces[1].normal && surfaces[1].normal == surfaces[2].normal;
            if least > reach || is_flat && shape.is_convex() && facet.owns_corner == [false; 3] {
                return;
            }
            let found = found.get_or_insert_default();
            (0..3)
                .filter(|&index| nearest[index] < reach)
                .for_each(|index| found[index].offer(corner(index, surfaces[index], piece.index())));
            for from in (0..3).filter(|&from| facet.owns_edge[from] && !is_flat) {
                let to = (from + 1) % 3;
                if let Some((share, surface)) =
                    piece.nearest_inside([at[from], at[to]], [surfaces[from], surfaces[to]], reach)
                    && surface.distance < nearest[from].min(nearest[to]) - NEARER
                {
                    let weights = Vec3::AXES[from].lerp(Vec3::AXES[to], share).to_array();
                    found[3 + from].offer(Near {
                        weights,
                        point: at[from].lerp(at[to], share),
                        surface,
                        part: piece.index(),
                    });
                }
            }
            if !facet.is_line() && least < nearest[0].min(nearest[1]).min(nearest[2]) - NEARER {
                let face = piece.nearest_in_face(at, reach, &mut self.workspace);
                face.into_iter().for_each(|(weights, point, surface)| {
                    found[6].offer(Near { weights, point, surface, part: piece.index() })
                });
            }
        });
        let Some((corners, others)) = found.as_mut().map(|found| found.split_at_mut(3)) else { return };
        for (index, feature) in others.iter_mut().enumerate() {
            let own = || {
                (0..3)
                    .filter(move |&corner| index == 3 || corner != (index + 2) % 3)
                    .flat_map(|corner| corners[corner].iter())
            };
            feature
                .0
                .iter_mut()
                .for_each(|near| _ = near.take_if(|near| own().any(|corner| corner.hides(near))));
        }
    }
}

#[inline]
fn outcode(point: Vec3, bounds: &Aabb) -> u8 {
    let sides = |own: Fx, least: Fx, most: Fx| u8::from(own < least) | u8::from(own > most) << 1;
    let Aabb { min, max } = bounds;
    sides(point.x, min.x, max.x) | sides(point.y, min.y, max.y) << 2 | sides(point.z, min.z, max.z) << 4
}

/// The greatest speed at which an actor and a body that is near it close. That body can drive it at anything else.
pub(super) fn knock(id: ActorId, state: &State, nearness: &Nearness, bodies: &Bodies) -> Fx {
    let closing = |body: BodyId| {
        let motion = bodies.nodes[bodies.node_of(body)].velocity;
        let own = state.actors[id].velocities.iter().map(|&own| (own - motion.linear).rough_length()).max();
        own.unwrap_or_default() + motion.angular.rough_length() * state.bodies[body].reach
    };
    nearness.bodies_near(id).map(closing).max().unwrap_or_default()
}

impl Actors {
    pub(super) fn find_grazes(
        &mut self,
        at: usize,
        state: &State,
        nearness: &Nearness,
        around: (&Bodies, &Ropes),
        clock: &Clock,
    ) {
        let id = self.list[at].id;
        let reach =
            state.actors[id].props.radius + GRAZE_MARGIN + knock(id, state, nearness, around.0) * clock.h;
        nearness
            .bodies_near(id)
            .for_each(|body| self.find_grazes_on(at, (body, reach), state, around, clock));
    }

    fn find_grazes_on(
        &mut self,
        at: usize,
        (id, reach): (BodyId, Fx),
        state: &State,
        (bodies, ropes): (&Bodies, &Ropes),
        clock: &Clock,
    ) {
        let (actor, body, node) = (&state.actors[self.list[at].id], &state.bodies[id], bodies.node_of(id));
        let (Some(shape), pose) = (body.collider(), bodies.present_pose(id, body)) else { return };
        let (axes, radius) = (Mat3::from(pose.rotation), actor.props.radius);
        let center = if node == WORLD { pose.position } else { bodies.nodes[node].position };
        let near_body = shape.aabb(&crate::Pose::IDENTITY).grown(reach);
        let layers = Layers { categories: actor.props.categories, mask: actor.props.mask };
        let meets = |part| body.is_plain || body.part_layers(part).meet(layers);
        self.grazer.placed.clear();
        self.grazer.placed.extend(
            actor.positions.iter().map(|&point| (axes.lean_transpose_mul(point - pose.position), None)),
        );
        self.grazer.outcodes.clear();
        self.grazer.outcodes.extend(self.grazer.placed.iter().map(|&(point, _)| outcode(point, &near_body)));
        for (facet, index) in actor.form.facets.iter().zip(0u32..) {
            let [a, b, c] = facet.corners.map(|corner| corner as usize);
            if self.grazer.outcodes[a] & self.grazer.outcodes[b] & self.grazer.outcodes[c] != 0 {
                continue;
            }
            let mut found = None;
            self.grazer.probe((shape, meets), facet, reach, &mut found);
            let features =
                found.iter().flatten().zip(0..).filter(|&(_, at)| at >= 3 || facet.owns_corner[at as usize]);
            for (near, feature) in
                features.flat_map(|(nearest, feature)| nearest.iter().map(move |near| (near, feature)))
            {
                let near = near.glancing(shape, radius, |corner| {
                    let at = facet.corners[corner] as usize;
                    let carried = bodies.nodes[node].velocity.at(actor.positions[at] - center);
                    [
                        self.grazer.placed[at].0,
                        axes.lean_transpose_mul((actor.velocities[at] - carried) * clock.h),
                    ]
                });
                let (point, normal) =
                    (pose.position + axes.lean_mul(near.foot()), axes.lean_mul(near.surface.normal));
                let gap = near.surface.distance - radius
                    + if feature < 3 { Fx::ZERO } else { SAG.min(radius.half()) };
                let spot = [0, 1, 2].map(|at| (facet.corners[at], near.weights[at]));
                let own = self.site(at, actor, spot, point + normal * gap);
                // The body itself keeps a particle that it holds where it is.
                let is_held = |&(point, weight): &(u32, Fx)| {
                    weight > fx!(0.8)
                        && self.points[point as usize]
                            .knot
                            .is_some_and(|knot| ropes.knots[knot].end.carrier == node)
                };
                if !matches!(own, Site::Mesh { parts } if parts.iter().any(is_held)) {
                    let (graze, sites) = (
                        Graze::new(id.into(), index * 8 + feature, point, normal),
                        [own, Site::Node { node, lever: point - center, beside: None }],
                    );
                    let friction = (actor.props.friction * body.finish(near.part).friction).sqrt();
                    let mut touch = Touch::new(graze, sites, node, [gap, radius, friction]);
                    touch.belt = body.belt_velocity(near.part, pose.rotation);
                    let motion = bodies.nodes[node].velocity;
                    if clock.overtakes(motion.angular) {
                        let lever = pose.position + axes * near.surface.hub - center;
                        let passing = mean(spot, &actor.velocities) - motion.at(lever);
                        let [step, spin] =
                            [passing * clock.h, motion.angular].map(|own| axes.transpose_mul(own));
                        let piece = shape.piece_at(near.part);
                        touch.overtaking = normal.dot(bend(motion.angular, lever, clock.h))
                            + piece.map_or(Fx::ZERO, |piece| {
                                piece.overtaking(near.point, near.surface, step, spin)
                            });
                    }
                    self.touches.push(touch);
                }
            }
        }
    }
}
