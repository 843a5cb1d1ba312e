//! Contacts between ropes for which a rig has no room or no round left. They are solved in turn after it.
//!
//! A nudge only changes the velocities of two edges' ends, which is enough where no load presses them.

use super::Wires;
use super::brush::Brush;
use super::touch::Other;
use crate::solve::clock::Clock;
use crate::solve::node::Node;
use crate::tolerances::NUDGE_ROUNDS;
use crate::{Fx, Vec3, Wide, fx};

pub(super) struct Nudge {
    pub brush: Brush,
    /// The share of a change in the edges' relative velocity that each end takes.
    yields: [Fx; 4],
    /// The changes made so far, along the normal and across it.
    push: Fx,
    drag: Vec3,
    /// The mass that resists them.
    mass: Wide,
}

impl Wires {
    pub(super) fn add_nudge(&mut self, brush: Brush) {
        let parts = brush.parts();
        let masses = parts.map(|(point, _)| self.yielding_mass(point));
        let Some(least) = masses.into_iter().flatten().min() else { return };
        let lightness = masses.map(|mass| mass.map_or(Fx::ZERO, |mass| (least / mass).to_fx()));
        let total: Fx = parts.iter().zip(lightness).map(|(&(_, part), light)| part * part * light).sum();
        // Beside an end that is held, the other would be flung to make up for it.
        let scale = total.max(fx!(0.125)).positive_recip();
        let yields = [0, 1, 2, 3].map(|at| parts[at].1 * lightness[at] * scale);
        self.nudges.push(Nudge { brush, yields, push: Fx::ZERO, drag: Vec3::ZERO, mass: least * scale });
    }

    /// The mass with which a point and its tension resist a push, unless something holds it. A load does, since
    /// a nudge comes too late in the substep to draw that in.
    fn yielding_mass(&self, index: u32) -> Option<Wide> {
        let point = self.point(index);
        let edges = point.edges.iter().filter_map(|&edge| self.edges.get(edge as usize));
        let is_held = point.knot.is_some() || point.is_stop || edges.clone().any(|edge| self.is_tense(edge));
        (!is_held).then(|| point.mass + edges.map(|edge| edge.used.stiffening).sum())
    }

    pub(super) fn drop_unswept_nudges(&mut self) {
        self.nudges.retain(|nudge| self.list[nudge.brush.wires[0] as usize].is_swept);
    }

    /// Solves those that the last sweep has added.
    pub(super) fn solve_nudges(&mut self, nodes: &[Node], clock: &Clock) {
        let mut nudges = core::mem::take(&mut self.nudges);
        let first = nudges.partition_point(|nudge| self.list[nudge.brush.wires[0] as usize].is_swept);
        for _ in 0..NUDGE_ROUNDS {
            nudges[first..].iter_mut().for_each(|nudge| self.solve_nudge(nudge, nodes));
        }
        let moved = nudges[first..].iter().flat_map(|nudge| nudge.brush.edges.into_iter().flatten());
        moved.for_each(|point| self.points[point as usize].find_goal(clock));
        self.nudges = nudges;
    }

    fn solve_nudge(&mut self, nudge: &mut Nudge, nodes: &[Node]) {
        let (Brush { normal, leaving, friction, .. }, parts) = (nudge.brush, nudge.brush.parts());
        let velocity = self.passing(&nudge.brush, |point| &point.solved);
        let speed = normal.dot(velocity);
        let push = (nudge.push + leaving - speed).max(Fx::ZERO);
        let drag = (nudge.drag - (velocity - normal * speed)).at_most(push * friction);
        let change = normal * (push - nudge.push) + drag - nudge.drag;
        (nudge.push, nudge.drag, nudge.brush.push) = (push, drag, nudge.mass * push);
        for ((point, _), share) in parts.into_iter().zip(nudge.yields).filter(|&(_, share)| share != Fx::ZERO)
        {
            let mut change = change * share;
            // What lies on a body is not pressed into it.
            for touch in self.touches_of(point).filter(|touch| matches!(touch.other, Other::Body(_))) {
                let room = touch.normal.dot(self.point(point).solved.linear - touch.surface_velocity(nodes));
                let room = (room - touch.leaving).max(Fx::ZERO);
                change -= touch.normal * (touch.normal.dot(change) + room).min(Fx::ZERO);
            }
            self.points[point as usize].solved.linear += change;
        }
    }
}
