//! Light contacts between ropes, solved in turn after the rigs.
//!
//! An exact contact adds two nodes and closes a loop in its rig, so a heap of them fills the matrix.
//! A brush only changes the velocities of two edges' ends, which is enough where no load presses them.

use super::Wires;
use super::touch::Other;
use crate::model::rope::{Touch, Touched};
use crate::solve::clock::Clock;
use crate::solve::node::Node;
use crate::tolerances::BRUSH_ROUNDS;
use crate::{Fx, RopeId, Vec3, Wide, fx};

pub(super) struct Brush {
    /// The ends of the first edge and of the second.
    points: [u32; 4],
    /// What each end's velocity counts for in that of the first edge against the second.
    parts: [Fx; 4],
    /// The share of a change in that velocity that each end takes.
    yields: [Fx; 4],
    /// Towards the first edge.
    normal: Vec3,
    leaving: Fx,
    friction: Fx,
    /// The changes made so far, along the normal and across it.
    push: Fx,
    drag: Vec3,
    /// The mass that resists them.
    mass: Wide,
}

impl Wires {
    pub(super) fn add_brush(
        &mut self,
        edges: [[u32; 2]; 2],
        shares: [Fx; 2],
        normal: Vec3,
        leaving: Fx,
        friction: Fx,
    ) {
        let points = [edges[0][0], edges[0][1], edges[1][0], edges[1][1]];
        let parts = [Fx::ONE - shares[0], shares[0], shares[1] - Fx::ONE, -shares[1]];
        let masses = points.map(|point| self.yielding_mass(point));
        let Some(least) = masses.into_iter().flatten().min() else { return };
        let lightness = masses.map(|mass| mass.map_or(Fx::ZERO, |mass| (least / mass).to_fx()));
        let total: Fx = parts.iter().zip(lightness).map(|(&part, light)| part * part * light).sum();
        // Beside an end that is held, the other would be flung to make up for it.
        let scale = total.max(fx!(0.125)).positive_recip();
        let yields = [0, 1, 2, 3].map(|at| parts[at] * lightness[at] * scale);
        self.brushes.push(Brush {
            points,
            parts,
            yields,
            normal,
            leaving,
            friction,
            push: Fx::ZERO,
            drag: Vec3::ZERO,
            mass: least * scale,
        });
    }

    /// The mass with which a point and its tension resist a push, unless something holds it. A load does, since
    /// a brush comes too late in the substep to draw that in.
    fn yielding_mass(&self, index: u32) -> Option<Wide> {
        let point = self.point(index);
        let edges = point.edges.iter().filter_map(|&edge| self.edges.get(edge as usize));
        let is_held = point.knot.is_some() || point.is_stop || edges.clone().any(|edge| self.is_tense(edge));
        (!is_held).then(|| point.mass + edges.map(|edge| edge.stiffening).sum())
    }

    fn is_settled(&self, brush: &Brush) -> bool {
        self.wire_of(brush.points[0]).is_settled
    }

    pub(super) fn drop_unsettled_brushes(&mut self) {
        let mut brushes = core::mem::take(&mut self.brushes);
        brushes.retain(|brush| self.is_settled(brush));
        self.brushes = brushes;
    }

    /// Solves those that the last sweep has added.
    pub(super) fn solve_brushes(&mut self, nodes: &mut [Node]) {
        let mut brushes = core::mem::take(&mut self.brushes);
        let first = brushes.partition_point(|brush| self.is_settled(brush));
        for _ in 0..BRUSH_ROUNDS {
            brushes[first..].iter_mut().for_each(|brush| self.solve_brush(brush, nodes));
        }
        self.brushes = brushes;
    }

    /// The last substep's brushes that pushed, each after its first rope.
    pub(super) fn brushed(&self, clock: &Clock) -> impl Iterator<Item = (RopeId, Touch)> {
        self.brushes.iter().filter(|brush| brush.push > Fx::ZERO).map(|brush| {
            let [(rope, along), (other, place)] = [0, 2].map(|first| {
                let [from, to] = [first, first + 1].map(|at| self.place(brush.points[at]));
                (self.wire_of(brush.points[first]).id, from + (to - from) * brush.parts[first + 1].abs())
            });
            let (normal, force) = (brush.normal, (brush.mass * brush.push).times(clock.rate).to_fx());
            (rope, Touch { along, other: Touched::Rope(other, place), normal, force, grasp: None })
        })
    }

    fn solve_brush(&self, brush: &mut Brush, nodes: &mut [Node]) {
        let ends = brush.points.map(|point| self.point(point).node.at());
        let velocity: Vec3 = (0..4).map(|at| nodes[ends[at]].velocity.linear * brush.parts[at]).sum();
        let speed = brush.normal.dot(velocity);
        let push = (brush.push + brush.leaving - speed).max(Fx::ZERO);
        let drag = (brush.drag - (velocity - brush.normal * speed)).at_most(push * brush.friction);
        let change = brush.normal * (push - brush.push) + drag - brush.drag;
        (brush.push, brush.drag) = (push, drag);
        for at in (0..4).filter(|&at| brush.yields[at] != Fx::ZERO) {
            let mut change = change * brush.yields[at];
            // What lies on a body is not pressed into it.
            for touch in
                self.touches_of(brush.points[at]).filter(|touch| matches!(touch.other, Other::Body(_)))
            {
                let room = touch.normal.dot(nodes[ends[at]].velocity.linear - touch.surface_velocity(nodes));
                let room = (room - touch.leaving).max(Fx::ZERO);
                change -= touch.normal * (touch.normal.dot(change) + room).min(Fx::ZERO);
            }
            nodes[ends[at]].velocity.linear += change;
        }
    }
}
