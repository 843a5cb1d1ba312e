//! The bodies that a stretch of rope must keep out of while it is laid anew.

use tautline_geometry::{Aabb, is_clear, project_point};

use super::leaders::Leaders;
use super::route::Obstacles;
use super::stops::Stop;
use crate::model::particles::Particles;
use crate::model::rope::{Grasp, Touch, Touched};
use crate::state::State;
use crate::state::trees::BodyTree;
use crate::tolerances::{ROPE_SLOP, TELEPORT_STRETCH};
use crate::{BodyId, Fx, Pose, Rope, Shape, Vec3, Vertex};

/// Where the bodies are. One that has just been towed may have landed on the old line, and is then on no side of it.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    pub tree: &'a BodyTree,
    pub leaders: &'a Leaders,
}

#[derive(Clone, Copy)]
pub(super) struct Surroundings<'a> {
    pub state: &'a State,
    site: Site<'a>,
    rope: &'a Rope,
    /// Its holders, if any way out of them will do.
    passed: [Option<BodyId>; 2],
    /// Where its ends have been moved to. The same goes for a body that one of those is in.
    arrivals: [Option<Vec3>; 2],
    margin: Fx,
}

impl Obstacles for Surroundings<'_> {
    fn is_clear(&self, corners: [Vec3; 3]) -> bool {
        let mut is_blocked = false;
        self.each_body_in(Aabb::of_points(corners).grown(self.margin), |_, shape, pose| {
            let is_outside = |&end: &Vec3| project_point(shape, pose, end).distance >= Fx::ZERO;
            is_blocked = is_blocked
                || !is_clear(shape, pose, corners, self.margin)
                    && self.arrivals.iter().flatten().all(is_outside);
        });
        !is_blocked
    }

    fn resolution(&self) -> Fx {
        self.rope.props.radius
    }
}

impl<'a> Surroundings<'a> {
    pub fn new(state: &'a State, site: Site<'a>, rope: &'a Rope, ends: [Stop; 2]) -> Self {
        let radius = rope.props.radius;
        let is_passed = |end: Stop, id: BodyId| {
            let (body, is_touched) =
                (&state.bodies[id], rope.touches.iter().any(|touch| touch.other == Touched::Body(id)));
            let is_deep = |shape| project_point(shape, &body.pose, end.goal).distance < -radius.times(2);
            end.is_moved || !is_touched && body.collider().is_some_and(is_deep)
        };
        let passed = ends.map(|end| end.holder.filter(|&id| is_passed(end, id)));
        let arrivals = ends.map(|end| end.is_moved.then_some(end.goal));
        Self { state, site, rope, passed, arrivals, margin: Fx::ZERO }
    }

    /// Keeps as far from things as a rope does that lies on a curve, or else as its moved ends can.
    pub fn with_margin(self, ends: [Stop; 2]) -> Self {
        let most = self.rope.props.radius * (Fx::ONE - ROPE_SLOP - ROPE_SLOP.half());
        let mut tried = [1u32, 4, 16].into_iter().map(|part| Self { margin: most.over(part), ..self });
        tried
            .find(|near| ends.iter().all(|end| !end.is_moved || near.sees(end.goal, end.goal)))
            .unwrap_or(self)
    }

    /// Whether the solver could not mend an end's move, since it stretches the edge to `next` far or takes that into something.
    pub fn has_jumped(&self, end: Stop, next: Vec3) -> bool {
        let is_swept = || !self.is_clear([end.origin, end.goal, next]) && self.sees(end.origin, next);
        end.is_moved && (end.goal.distance(next) - end.origin.distance(next) > TELEPORT_STRETCH || is_swept())
    }

    /// The contact of a bend with what it has been drawn taut round, if there is anything.
    pub fn wrap_at(&self, bend: &Vertex) -> Option<Touch> {
        let (reach, mut nearest) = (self.rope.props.radius.times(2), None::<(Fx, BodyId, Vec3)>);
        self.each_body_in(Aabb::of_points([bend.position]).grown(reach), |id, shape, pose| {
            let found = project_point(shape, pose, bend.position);
            if found.distance <= reach
                && nearest.is_none_or(|(least, other, _)| (found.distance, id) < (least, other))
            {
                nearest = Some((found.distance, id, found.normal));
            }
        });
        let grasp = Some(Grasp { push: self.rope.props.mass, is_tense: true, ..Grasp::default() });
        nearest.map(|(_, id, normal)| Touch {
            along: bend.along,
            other: Touched::Body(id),
            normal,
            force: Fx::ZERO,
            grasp,
        })
    }

    /// In no set order.
    fn each_body_in(&self, bounds: Aabb, mut visit: impl FnMut(BodyId, &Shape, &Pose)) {
        let mut visit = |id: BodyId| {
            let body = &self.state.bodies[id];
            let is_heeded = self.rope.may_touch_body(id, body)
                && !self.passed.contains(&Some(id))
                && self.site.leaders.shift_of(Some(id)) == Vec3::ZERO;
            if let Some(shape) = body.collider().filter(|_| is_heeded && body.bounds.overlaps(&bounds)) {
                visit(id, shape, &body.pose);
            }
        };
        self.site.tree.awake_in(&bounds, &mut visit);
        self.site.tree.resting_in(&bounds, visit);
    }
}
