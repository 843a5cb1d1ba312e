//! The particles of a cloth or a soft body: the forces from outside on them, and their motion.

use core::ops::Range;

use tautline_base::limits::MAX_SPEED;
use tautline_base::math::lean::Lean;

use super::Actors;
use super::staged::Grain;
use crate::model::actor::{Actor, Anatomy};
use crate::solve::clock::Clock;
use crate::solve::direct::primal::FIXED;
use crate::solve::motion::stop_at_edge;
use crate::solve::node::{Node, NodeIndex};
use crate::solve::ropes::Ropes;
use crate::solve::weather::Weather;
use crate::{Fx, Vec3, Wide};

/// No particle's triangles are taken to cover more square cells, so that nothing overflows.
const MOST_AREA: Fx = Fx::from_int(1 << 24);

#[derive(Clone, Copy)]
pub(super) struct Point {
    pub mass: Wide,
    /// For one that is held.
    pub knot: Option<usize>,
    pub node: NodeIndex,
    /// Whether anything but its stages acts on it in this substep, so that it is an unknown unless it is driven.
    pub is_seated: bool,
    pub vertex: u32,
    pub unknown: u32,
    /// Its velocity before this substep's forces, with those but not its rig's, and with all.
    pub start: Vec3,
    pub free: Vec3,
    pub solved: Vec3,
    /// What those forces add to it. That differs from the above if it is driven.
    pub change: Vec3,
}

impl Point {
    /// Notes a force on it, as a part of the tick's mean, for what holds it.
    #[inline]
    pub fn tally(&self, ropes: &mut Ropes, force: impl FnOnce() -> Vec3) {
        if let Some(knot) = self.knot {
            ropes.knots[knot].holding -= force();
        }
    }
}

impl Actors {
    /// A rod has none.
    pub(super) fn list_points(&mut self, actor: &Actor, knots: Range<usize>, ropes: &Ropes) -> Range<usize> {
        let (first, unit, zero) = (self.points.len(), actor.form.unit_mass(&actor.props), Vec3::ZERO);
        if actor.is_rod() {
            return first..first;
        }
        self.points.extend(actor.form.shares.iter().map(|&share| Point {
            mass: (unit * share).max(Wide::from_bits(1)),
            knot: None,
            node: NodeIndex::NONE,
            is_seated: false,
            vertex: FIXED,
            unknown: FIXED,
            start: zero,
            free: zero,
            solved: zero,
            change: zero,
        }));
        self.grains.resize(self.points.len(), Grain::default());
        self.grains[first..]
            .iter_mut()
            .zip(&actor.form.shares)
            .for_each(|(grain, share)| grain.lightness = share.positive_recip());
        for at in knots {
            let point = &mut self.points[first + ropes.knots[at].particle];
            (point.knot, point.node) = (Some(at), ropes.knots[at].end.node);
        }
        first..self.points.len()
    }

    /// Lists a vector across each of a cloth's triangles.
    pub(super) fn list_normals(&mut self, at: usize, actor: &Actor) {
        let first = self.normals.len();
        if matches!(actor.form.anatomy, Anatomy::Cloth(_)) {
            self.normals.extend(actor.form.facets.iter().map(|facet| actor.across(facet)));
        }
        self.list[at].normals = first..self.normals.len();
    }

    /// Applies gravity, damping, wind and water.
    pub(super) fn accelerate_points(&mut self, at: usize, actor: &Actor, nodes: &[Node], weather: &Weather) {
        let (forces, points) = (&self.list[at].forces, &mut self.points[self.list[at].points.clone()]);
        let has_faces = forces.exposure.is_some() && matches!(actor.form.anatomy, Anatomy::Cloth(_));
        if has_faces {
            sum_normals(actor, &self.normals[self.list[at].normals.clone()], points);
        }
        for ((point, &position), &velocity) in points.iter_mut().zip(&actor.positions).zip(&actor.velocities)
        {
            point.start = nodes.get(point.node.at()).map_or(velocity, |node| node.start.linear);
            point.is_seated = point.knot.is_some();
            let facing = has_faces.then(|| point.change.normalized()).flatten();
            point.change = forces.change(weather, position, point.start, facing);
        }
    }

    /// Ends the forces, and hands them to the nodes of the particles that are held.
    pub(super) fn accelerate_knots(&mut self, at: usize, nodes: &mut [Node], ropes: &Ropes) {
        let points = &mut self.points[self.list[at].points.clone()];
        points
            .iter_mut()
            .for_each(|point| point.free = (point.start + point.change).shortened_into(MAX_SPEED));
        for knot in &ropes.knots[self.list[at].knots.clone()] {
            let node = &mut nodes[knot.end.node];
            node.free.linear = if node.is_movable() { points[knot.particle].free } else { node.start.linear };
            node.velocity = node.free;
        }
    }

    pub(super) fn advance_points(
        &self,
        at: usize,
        actor: &mut Actor,
        nodes: &mut [Node],
        ropes: &mut Ropes,
        clock: &Clock,
    ) {
        let points = self.points[self.list[at].points.clone()].iter();
        for ((point, position), velocity) in points.zip(&mut actor.positions).zip(&mut actor.velocities) {
            let node = nodes.get_mut(point.node.at());
            let solved = node.as_ref().map_or(point.solved, |node| node.velocity.linear);
            // A driven particle had another velocity than the one that it has been given.
            let falling = core::mem::replace(velocity, solved.shortened_into(MAX_SPEED)) + point.change;
            point.tally(ropes, || (falling - *velocity) * clock.force(point.mass));
            *position += *velocity * clock.h;
            stop_at_edge(position, velocity);
            if let Some(node) = node {
                (node.position, node.velocity.linear) = (*position, *velocity);
            }
        }
    }
}

/// Leaves in each point's change a vector across the cloth there, on either side.
fn sum_normals(actor: &Actor, normals: &[Vec3], points: &mut [Point]) {
    points.iter_mut().for_each(|point| point.change = Vec3::ZERO);
    for (facet, &normal) in actor.form.facets.iter().zip(normals) {
        let normal = Lean::from(normal);
        for corner in facet.corners {
            let change = &mut points[corner as usize].change;
            let sum = Lean::from(*change);
            *change =
                (if sum.products(normal) < 0 { sum - normal } else { sum + normal }).held(MOST_AREA).into();
        }
    }
}
