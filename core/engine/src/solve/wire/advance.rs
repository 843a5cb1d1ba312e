//! Moves wires through a substep.

use tautline_base::limits::{MAX_COORDINATE, MAX_SPEED};
use tautline_base::math::Fine;

use super::edge::Edge;
use super::obstacle::Surroundings;
use super::{Kind, NONE, Point, Wires};
use crate::solve::clock::Clock;
use crate::solve::ropes::Ropes;
use crate::store::Store;
use crate::tolerances::INNER_FRICTION;
use crate::{Fx, Rope, Vec3};

const HALF: Fx = crate::fx!(0.5);

impl Point {
    /// How much rope, by its rest length, a metre of its more stretched edge holds.
    fn unstretched(&self, edges: &[Edge]) -> Fx {
        let own = self.edges.iter().filter_map(|&edge| edges.get(edge as usize));
        own.filter(|edge| edge.length > edge.rest)
            .map(|edge| edge.rest / edge.length)
            .min()
            .unwrap_or(Fx::ONE)
    }
}

impl Wires {
    /// Adds this substep's impulses to the tick's forces, and lets winches pay out.
    pub(in crate::solve) fn tally_forces(&mut self, ropes: &mut Ropes, clock: &Clock) {
        let mut push = |point: &Point, force: Vec3| {
            point.knot.into_iter().for_each(|knot| ropes.knots[knot].holding -= force)
        };
        let knots = self.knots.iter().map(|&knot| &self.points[knot as usize]);
        // The rows of its ties give the force on any other.
        for point in knots.filter(|point| point.end != 0 || point.is_driven) {
            for (side, sign) in [-Fx::ONE, Fx::ONE].into_iter().enumerate() {
                let Some(edge) = self.edges.get(point.edges[side] as usize) else { continue };
                push(point, edge.force(edge.points.map(|end| self.point(end)), clock) * sign);
            }
        }
        for touch in &mut self.touches {
            let force = touch.normal * clock.force(touch.impulse) + touch.side_force;
            touch.force += force;
            if touch.is_on_knot {
                touch
                    .points()
                    .zip([force, -force])
                    .for_each(|(point, force)| push(&self.points[point as usize], force));
            }
        }
        for at in 0..self.brushes.len() {
            let brush = &self.brushes[at];
            let (is_loaded, is_beside) = (self.bears(brush, self.is_drawn(brush)), self.is_beside(brush));
            let knots = brush.parts().into_iter().filter(|&(point, _)| self.point(point).knot.is_some());
            knots.for_each(|(point, part)| push(self.point(point), self.brush_force(brush, clock) * part));
            (self.brushes[at].is_loaded, self.brushes[at].is_beside) = (is_loaded && !is_beside, is_beside);
        }
        self.tally_flexes(ropes, clock);
        self.tally_coils(ropes, clock);
        (0..self.list.len()).for_each(|wire| self.slip_reels(wire));
    }

    /// Moves the points, after their knots have moved.
    pub(in crate::solve) fn advance(&mut self, around: Surroundings, clock: &Clock) {
        let (h, nodes) = (clock.h, &around.bodies.nodes);
        for point in self.points.iter_mut().filter(|point| !point.is_gone && !point.is_carried) {
            point.blow = Vec3::ZERO;
            point.stance.end_substep();
            if let Some(node) = nodes.get(point.node.at()) {
                (point.velocity, point.position) =
                    (node.velocity.linear.shortened_into(MAX_SPEED), node.position);
                continue;
            }
            let mut linear = point.solved.linear;
            if point.slides {
                point.velocity = (linear - point.tangent * point.solved.slide).shortened_into(MAX_SPEED);
                point.slide = point.solved.slide.clamp(-MAX_SPEED, MAX_SPEED);
                let is_elastic = self.list[point.wire as usize].give.is_some();
                point.along +=
                    point.slide * h * if is_elastic { point.unstretched(&self.edges) } else { Fx::ONE };
                linear = point.velocity + point.tangent * point.slide;
            } else {
                linear = linear.shortened_into(MAX_SPEED);
                point.velocity = linear;
            }
            point.position = (point.position + linear * h).each_at_most(MAX_COORDINATE);
        }
        self.advect(h);
        self.rub(h);
        self.turn_reels(h);
        self.move_coils(around);
        self.move_locks(around, clock);
        self.drop_overtakers(around);
        self.draw_in_tails();
        self.link_points();
    }

    /// Moves the carried particles too.
    pub(in crate::solve) fn write_particles(&mut self, ropes: &mut Store<Rope>) {
        for index in 0..self.points.len() {
            if self.points[index].is_gone {
                continue;
            }
            if matches!(self.points[index], Point { is_carried: true, is_wound: false, member: NONE, .. }) {
                self.carry(index);
            }
            let point = &mut self.points[index];
            point.pull_sum += point.pull;
            point.was_own = !point.is_carried;
            if let Kind::Particle(index) = point.kind {
                let rope = &mut ropes[self.list[point.wire as usize].id];
                (rope.positions[index as usize], rope.velocities[index as usize]) =
                    (point.position, point.velocity);
            }
        }
    }

    /// Gives each bend that has slid the velocity of the rope that has come to it, which keeps the wire's momentum.
    fn advect(&mut self, h: Fine) {
        for &index in &self.order {
            let point = &self.points[index as usize];
            if point.slides && !point.is_carried && !point.is_gone && point.slide != Fx::ZERO {
                let [behind, ahead] = point.beside.map(|at| &self.points[at as usize]);
                let share =
                    (point.slide * h / (ahead.along - behind.along).max(Fx::EPSILON)).clamp(-HALF, HALF);
                self.points[index as usize].blow = (ahead.velocity - behind.velocity) * share;
            }
        }
        for point in self.points.iter_mut().filter(|point| point.slides) {
            point.velocity = (point.velocity + core::mem::take(&mut point.blow)).shortened_into(MAX_SPEED);
        }
    }

    /// Slows each free particle against its two neighbours, which take the momentum.
    fn rub(&mut self, h: Fine) {
        let most = INNER_FRICTION * h;
        for wire in self.list.iter().filter(|wire| wire.meets_ropes) {
            for edges in self.edges[wire.edges.clone()].windows(2) {
                let indices =
                    [edges[0].points[0], edges[0].points[1], edges[1].points[1]].map(|at| at as usize);
                let Ok([behind, point, ahead]) = self.points.get_disjoint_mut(indices) else { continue };
                let is_plain = |point: &Point| point.knot.is_none() && !point.slides && point.member == NONE;
                let is_like = |other: &Point| (other.mass - point.mass).abs() <= point.mass.scaled(-8);
                if is_plain(behind) && is_plain(point) && is_plain(ahead) && is_like(behind) && is_like(ahead)
                {
                    let lag = (behind.velocity + ahead.velocity).map(Fx::half) - point.velocity;
                    let half = lag.map(|part| part.over(4)).each_at_most(most.half());
                    for (point, change) in [(behind, -half), (point, half + half), (ahead, -half)] {
                        point.velocity = (point.velocity + change).shortened_into(MAX_SPEED);
                    }
                }
            }
        }
    }

    /// Adds to each winch's speed what its edge could not hold.
    fn slip_reels(&mut self, wire: usize) {
        let (wire, mut slipped) = (&self.list[wire], None);
        for (end, at) in [wire.edges.start, wire.edges.end - 1].into_iter().enumerate() {
            let edge = &self.edges[at];
            let slips = edge.grip.is_some() && wire.reels[end].and_then(|reel| reel.grip()) == edge.grip;
            // An only edge slips at one end.
            if slips && slipped.replace(at) != Some(at) {
                let speed = edge.slip.clamp(Fx::ZERO, MAX_SPEED);
                self.points[wire.ends[end] as usize].slide += if end == 0 { -speed } else { speed };
            }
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
        let pulls = (from.pull, from.stance);
        let point = &mut self.points[index];
        (point.position, point.velocity) = (position, velocity.shortened_into(MAX_SPEED));
        (point.pull, point.stance) = pulls;
    }
}
