//! Moves wires through a substep.

use tautline_base::limits::{MAX_COORDINATE, MAX_SPEED};
use tautline_base::math::Fine;

use super::{Kind, Part, Point, Wires};
use crate::solve::clock::Clock;
use crate::solve::direct::Row;
use crate::solve::node::Node;
use crate::solve::ropes::Ropes;
use crate::store::Store;
use crate::{Fx, Rope, Vec3, Wide};

impl Wires {
    /// Adds a part's impulses in this substep to the tick's forces, and lets winches pay out.
    pub(in crate::solve) fn tally_part(
        &mut self,
        part: Part,
        rows: &[Row],
        nodes: &[Node],
        ropes: &mut Ropes,
        clock: &Clock,
    ) {
        let force = |side: usize| -> Vec3 {
            let acting = rows.iter().filter(|row| row.impulse != Wide::ZERO);
            acting.map(|row| row.jacobian[side].linear * clock.force(row.impulse)).sum()
        };
        for (side, node) in rows[0].nodes.into_iter().enumerate() {
            if let Some(knot) = node.since(ropes.first_knot).and_then(|at| ropes.knots.get_mut(at)) {
                knot.holding -= force(side);
            }
        }
        match part {
            Part::Touch(at) => self.touches[at].force += force(0),
            Part::Edge(at) => self.slip_reels(at, &rows[0], nodes),
            Part::Leg(_) => {}
        }
    }

    /// Moves the points, after their knots have moved, and writes the particles to their ropes.
    pub(in crate::solve) fn advance(&mut self, ropes: &mut Store<Rope>, nodes: &[Node], clock: &Clock) {
        let h = clock.h;
        for point in self.points.iter_mut().filter(|point| !point.is_gone && !point.is_carried) {
            let node = &nodes[point.node];
            (point.velocity, point.blow) = (node.velocity.linear.shortened_into(MAX_SPEED), Vec3::ZERO);
            if point.knot.is_some() {
                point.position = node.position;
                continue;
            }
            if point.slides {
                point.slide = node.velocity.angular.x.clamp(-MAX_SPEED, MAX_SPEED);
                point.along += point.slide * h;
            }
            point.position = (point.position + (point.velocity + point.tangent * point.slide) * h)
                .each_at_most(MAX_COORDINATE);
        }
        self.turn_reels(h);
        self.link_points();
        for at in 0..self.order.len() {
            let index = self.order[at] as usize;
            if self.points[index].is_carried {
                self.carry(index);
            }
            let point = &mut self.points[index];
            point.pull_sum += point.pull + point.leg_pull;
            if let Kind::Particle(index) = point.kind {
                let rope = &mut ropes[self.list[point.wire as usize].id];
                (rope.positions[index as usize], rope.velocities[index as usize]) =
                    (point.position, point.velocity);
            }
        }
    }

    /// Adds to a winch's speed what its edge could not hold.
    fn slip_reels(&mut self, at: usize, row: &Row, nodes: &[Node]) {
        let edge = &self.edges[at];
        let Some(grip) = edge.grip.filter(|&grip| row.impulse >= grip) else { return };
        let wire = self.wire_of(edge.points[0]);
        let slips = |&end: &usize| {
            edge.points[end] == wire.ends[end] && wire.reels[end].and_then(|reel| reel.grip()) == Some(grip)
        };
        if let Some(end) = (0..2).find(slips) {
            let speed = (row.miss(nodes) - (row.compliance * grip).to_fx()).clamp(Fx::ZERO, MAX_SPEED);
            self.points[edge.points[end] as usize].slide += if end == 0 { -speed } else { speed };
        }
    }

    fn turn_reels(&mut self, h: Fine) {
        for wire in &mut self.list {
            for ((reel, end), outwards) in wire.reels.iter_mut().zip(wire.ends).zip([-Fx::ONE, Fx::ONE]) {
                if let Some(reel) = reel {
                    let end = &mut self.points[end as usize];
                    end.along += reel.pay(end.slide * outwards * h) * outwards;
                }
            }
        }
    }

    fn carry(&mut self, index: usize) {
        let [from, to] = self.points[index].beside.map(|at| self.point(at));
        let share = self.points[index].share_between(from, to);
        let (position, velocity) =
            (from.position.lerp(to.position, share), Point::velocity_between(from, to, share));
        let pulls = (from.pull, from.leg_pull);
        let point = &mut self.points[index];
        (point.position, point.velocity) = (position, velocity.shortened_into(MAX_SPEED));
        (point.pull, point.leg_pull) = pulls;
    }
}
