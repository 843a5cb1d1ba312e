//! The last guard against passing through a wall.
//!
//! Contacts foresee a body's own motion. One that is struck or bounces during a tick can go where
//! no contact waits for it. If its middle has crossed a surface, it is put back before that surface
//! with its velocity, and the next tick's contact stops it there.

use tautline_base::math::Fine;
use tautline_geometry::{Aabb, cast_ray};

use super::bodies::Bodies;
use crate::collide::Collisions;
use crate::collide::broad_phase::Moving;
use crate::state::State;
use crate::tolerances::CONTACT_MARGIN;
use crate::{Body, BodyId, Fx, Geometry, GeometryView, Pose, Settings, Vec3};

/// Whether a body ends the tick so far from where it began, and from where it was heading, that it needs the guard.
pub(super) fn may_have_tunnelled(body: &Body, end: &Pose, settings: &Settings) -> bool {
    let Some(shape) = body.collider().filter(|_| body.is_dynamic() && !body.props.sensor) else {
        return false;
    };
    let (shift, depth) = (end.position - body.pose.position, shape.inner_radius());
    let foreseen = || Moving::of(body, settings.gravity, Fine::recip(settings.tick_rate)).shift;
    shift.rough_length() >= depth.half() && (shift - foreseen()).rough_length() >= depth.min(CONTACT_MARGIN)
}

/// Tells whether it has looked at any other body.
pub(super) fn stop_tunnelling(state: &State, collisions: &Collisions, bodies: &mut Bodies) -> bool {
    let mut has_strayed = false;
    for index in 0..bodies.movers.len() {
        let (id, node) = (bodies.movers[index].id, index + 1);
        let body = &state.bodies[id];
        let end = bodies.present_pose(id, body);
        let Some(shape) = body.collider().filter(|_| may_have_tunnelled(body, &end, &state.header.settings))
        else {
            continue;
        };
        let depth = shape.inner_radius();
        has_strayed = true;
        // To move a jointed body out of the way of another would tear its joints open.
        let is_jointed = bodies.movers[index].is_jointed;
        let mut retreat = Vec3::ZERO;
        let mut guard = |core: Vec3| {
            let path = [body.pose.to_world(core), end.to_world(core)];
            collisions.pairs.near(&Aabb::of_points(path), |other| {
                let pair = [id.min(other), id.max(other)];
                let counts = other != id && !(is_jointed && state.bodies[other].is_dynamic());
                if counts && collisions.pairs.may_touch(pair, state) {
                    let needed = retreat_from(bodies, other, &state.bodies[other], body, path, depth);
                    // The whole vector breaks ties, so the order of the visits decides nothing.
                    retreat = core::cmp::max_by_key(retreat, needed, |back| {
                        (back.length_squared(), back.to_array())
                    });
                }
            });
        };
        match shape.geometry().map(Geometry::view) {
            Some(GeometryView::Compound { parts, .. }) => {
                parts.iter().for_each(|(pose, part)| guard(part.aabb(pose).center()))
            }
            _ if body.props.centre_of_mass.is_some() => guard(shape.aabb(&Pose::IDENTITY).center()),
            _ => guard(body.spread.center),
        }
        bodies.nodes[node].position += retreat;
    }
    has_strayed
}

/// How to move a point that went along `path` so that it ends `depth` before a wall that it met.
fn retreat_from(bodies: &Bodies, id: BodyId, wall: &Body, body: &Body, path: [Vec3; 2], depth: Fx) -> Vec3 {
    let would_give_way = wall.is_dynamic() && wall.props.mass < body.props.mass;
    let Some(shape) = wall.collider().filter(|_| !wall.props.sensor && !would_give_way) else {
        return Vec3::ZERO;
    };
    // The path as the wall sees it.
    let end = bodies.present_pose(id, wall);
    let from = end.to_world(wall.pose.to_local(path[0]));
    let Some(direction) = (path[1] - from).normalized() else { return Vec3::ZERO };
    let length = direction.dot(path[1] - from);
    match wall.among_parts(
        shape,
        |layers| layers.meet(body.layers),
        |parts| cast_ray(parts, &end, from, direction, length),
    ) {
        Some(hit) if hit.distance > Fx::ZERO => direction * ((hit.distance - depth).max(Fx::ZERO) - length),
        _ => Vec3::ZERO,
    }
}
