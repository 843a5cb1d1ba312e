//! Makes the nodes, edges and legs of the wires as they are now shaped.

use super::edge::{Edge, Leg};
use super::touch::Other;
use super::{Kind, NONE, Point, Wires, sigma};
use crate::model::rope::LEAST_MASS;
use crate::model::twist::Twist;
use crate::solve::bodies::Bodies;
use crate::solve::clock::Clock;
use crate::solve::node::{Node, NodeIndex, Rotor};
use crate::solve::ropes::Ropes;
use crate::solve::weather::Weather;
use crate::state::State;
use crate::tolerances::LEAST_STOP_TURN;
use crate::{Fx, Mat3, Vec3, Wide, fx};

/// The share of a bend's mass that resists its sliding along a straight rope. It only has to be some.
const SLIDING_MASS: Fx = fx!(0.015625);

impl Wires {
    pub(super) fn build(
        &mut self,
        state: &State,
        bodies: &mut Bodies,
        ropes: &mut Ropes,
        weather: &Weather,
        clock: &Clock,
    ) {
        bodies.nodes.truncate(self.first_node);
        self.points.iter_mut().for_each(|point| point.node = NodeIndex::NONE);
        self.edges.clear();
        self.legs.clear();
        self.rebuild(state, bodies, ropes, weather, clock);
    }

    /// Builds those that are not settled. Points keep their nodes.
    pub(in crate::solve) fn rebuild(
        &mut self,
        state: &State,
        bodies: &mut Bodies,
        ropes: &mut Ropes,
        weather: &Weather,
        clock: &Clock,
    ) {
        let first_edge = self.edges.len();
        self.link_points();
        self.list_edges(clock);
        self.list_touches();
        self.choose_sliding();
        for wire in self.list.iter().filter(|wire| !wire.is_settled) {
            for &index in &self.order[wire.order.clone()] {
                let point = &mut self.points[index as usize];
                if point.is_carried {
                    continue;
                }
                let edges = point.edges.map(|edge| self.edges.get(edge as usize));
                let length: Fx = edges.iter().flatten().map(|edge| edge.rest).sum();
                point.mass = (wire.density * length.half()).max(LEAST_MASS);
                point.tangent = match edges {
                    [Some(behind), Some(ahead)] if point.slides => {
                        behind.direction.lerp(ahead.direction, fx!(0.5))
                    }
                    _ => Vec3::ZERO,
                };
                if let Some(knot) = point.knot.map(|at| &mut ropes.knots[at]) {
                    (knot.mass, point.node) = (point.mass, knot.end.node);
                    if knot.driver.is_none() {
                        bodies.nodes[point.node].reweigh(point.mass);
                    }
                    continue;
                }
                if !point.slides && !matches!(point.kind, Kind::Particle(_)) {
                    point.slide = Fx::ZERO;
                }
                let mut falling = point.velocity + point.blow;
                ropes.strands[wire.strand].forces.accelerate(weather, point.position, &mut falling);
                if point.node == NodeIndex::NONE {
                    point.node = NodeIndex::new(bodies.nodes.len());
                    bodies.nodes.push(point.to_node(falling));
                } else {
                    bodies.nodes[point.node] = point.to_node(falling);
                }
            }
        }
        for edge in &mut self.edges[first_edge..] {
            edge.nodes = edge.points.map(|point| self.points[point as usize].node);
        }
        self.place_touches(state, bodies, clock);
        self.list_legs(&bodies.nodes);
    }
}

impl Point {
    fn to_node(self, falling: Vec3) -> Node {
        let mut node = Node::new(self.position, self.mass);
        let angular = if self.slides { sigma(self.slide) } else { Vec3::ZERO };
        node.start = Twist { linear: self.velocity, angular };
        node.free = Twist { linear: falling, angular };
        node.velocity = node.free;
        if self.slides {
            let share = (Fx::ONE - self.tangent.dot(self.tangent)).max(Fx::ZERO) + SLIDING_MASS;
            let gyration = Vec3::splat(share.sqrt());
            node.rotor = Some(Rotor {
                axes: Mat3::IDENTITY,
                gyration,
                inverse_gyration: Vec3::splat(gyration.x.positive_recip()),
                least_moment: self.mass * share,
                locks: [false; 3],
            });
        }
        node
    }
}

impl Wires {
    pub(super) fn change_unsettled_points(&mut self, change: impl Fn(&mut Point)) {
        for wire in self.list.iter().filter(|wire| !wire.is_settled) {
            self.order[wire.order.clone()].iter().for_each(|&index| change(&mut self.points[index as usize]));
        }
    }

    fn list_edges(&mut self, clock: &Clock) {
        for wire in self.list.iter_mut().filter(|wire| !wire.is_settled) {
            let (first, mut index) = (self.edges.len(), wire.ends[0]);
            self.points[index as usize].edges[0] = NONE;
            while index != wire.ends[1] {
                let points = [index, self.points[index as usize].beside[1]];
                self.points[points[0] as usize].edges[1] = self.edges.len() as u32;
                self.points[points[1] as usize].edges = [self.edges.len() as u32, NONE];
                self.edges.push(Edge::new(points, points.map(|at| &self.points[at as usize]), wire, clock));
                index = points[1];
            }
            wire.edges = first..self.edges.len();
        }
    }

    /// Splits each wire at its stops: its knots, and the contacts that tension holds it on.
    fn list_legs(&mut self, nodes: &[Node]) {
        self.change_unsettled_points(|point| point.is_stop = point.knot.is_some());
        for touch in self.touches.iter().filter(|touch| touch.is_stop()) {
            if self.wire_of(touch.point).is_settled {
                continue;
            }
            let [behind, ahead] = self.directions(touch.point);
            let turns = nodes[touch.nodes[1]].rotor.is_some() && matches!(touch.other, Other::Body(_));
            if turns && (behind - ahead).dot(touch.normal) < LEAST_STOP_TURN {
                continue;
            }
            touch.points().for_each(|point| self.points[point as usize].is_stop = true);
        }
        for wire in self.list.iter_mut().filter(|wire| !wire.is_settled) {
            let (first_leg, mut first) = (self.legs.len(), wire.edges.start);
            for at in wire.edges.clone() {
                self.edges[at].leg = self.legs.len();
                let points = [self.edges[first].points[0], self.edges[at].points[1]];
                if self.points[points[1] as usize].is_stop || at + 1 == wire.edges.end {
                    let ends = points.map(|point| &self.points[point as usize]);
                    let leg = Leg::new(points, ends, first..at + 1, wire, nodes);
                    if !leg.has_backstop {
                        for edge in &self.edges[first..=at] {
                            let point = &mut self.points[edge.points[0] as usize];
                            point.pull += core::mem::replace(&mut point.leg_pull, Wide::ZERO);
                        }
                    }
                    self.legs.push(leg);
                    first = at + 1;
                }
            }
            wire.legs = first_leg..self.legs.len();
        }
    }
}
