//! Makes the edges and legs of the wires as they are now shaped.

use super::edge::{Edge, Leg};
use super::touch::Other;
use super::{Flow, Kind, NONE, Point, Wires};
use crate::collide::nearness::Nearness;
use crate::model::rope::LEAST_MASS;
use crate::solve::bodies::Bodies;
use crate::solve::clock::Clock;
use crate::solve::node::Node;
use crate::solve::ropes::Ropes;
use crate::solve::weather::Weather;
use crate::state::State;
use crate::tolerances::LEAST_STOP_TURN;
use crate::{Fx, Vec3};

impl Wires {
    pub(super) fn build(
        &mut self,
        (state, nearness): (&State, &Nearness),
        bodies: &mut Bodies,
        ropes: &mut Ropes,
        weather: &Weather,
        clock: &Clock,
    ) {
        self.placed.clear();
        self.spring_count = 0;
        self.edges.clear();
        self.legs.clear();
        // An index that outlived its edge could name one of another island, and differ between thread counts.
        self.points.iter_mut().for_each(|point| point.edges = [NONE; 2]);
        self.list_edges(clock);
        self.renew_brushes(nearness);
        self.finish_build(state, bodies, ropes, weather, clock);
    }

    /// Builds those that are not settled.
    pub(in crate::solve) fn rebuild(
        &mut self,
        state: &State,
        bodies: &mut Bodies,
        ropes: &mut Ropes,
        weather: &Weather,
        clock: &Clock,
    ) {
        self.link_points();
        self.list_edges(clock);
        self.finish_build(state, bodies, ropes, weather, clock);
    }

    fn finish_build(
        &mut self,
        state: &State,
        bodies: &mut Bodies,
        ropes: &mut Ropes,
        weather: &Weather,
        clock: &Clock,
    ) {
        self.list_touches();
        self.choose_sliding();
        for wire in self.list.iter().filter(|wire| !wire.is_settled) {
            for index in wire.shaping(&self.edges) {
                let point = &mut self.points[index];
                let edges = point.edges.map(|edge| self.edges.get(edge as usize));
                let length: Fx = edges.iter().flatten().map(|edge| edge.rest).sum();
                point.mass = (wire.density * length.half()).max(LEAST_MASS);
                point.tangent = match edges {
                    [Some(behind), Some(ahead)] if point.slides => {
                        (behind.direction() + ahead.direction()).map(Fx::half)
                    }
                    _ => Vec3::ZERO,
                };
                if !point.slides && !matches!(point.kind, Kind::Particle(_)) {
                    point.slide = Fx::ZERO;
                }
                let mut falling = point.velocity + point.blow;
                if let Some(knot) = point.knot.map(|at| &mut ropes.knots[at]) {
                    knot.mass = point.mass;
                    if !point.is_driven {
                        bodies.nodes[point.node].reweigh(point.mass);
                    }
                } else {
                    ropes.strands[wire.strand].forces.accelerate(weather, point.position, &mut falling);
                }
                (point.start, point.free) = (point.flow(point.velocity), point.flow(falling));
            }
        }
        self.place_touches(state, bodies, clock);
        self.place_brushes(state, clock);
        self.list_legs(&bodies.nodes);
        self.list_bonds(&bodies.nodes);
    }
}

impl Point {
    /// For a velocity of the rope.
    #[inline(always)]
    fn flow(&self, velocity: Vec3) -> Flow {
        Flow {
            linear: if self.slides { velocity + self.tangent * self.slide } else { velocity },
            slide: self.slide,
        }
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
                let ends = points.map(|at| &self.points[at as usize]);
                self.edges.push(Edge::new(points, ends, self.locks.beyond(ends[0]).is_some(), wire, clock));
                index = points[1];
            }
            wire.edges = first..self.edges.len();
        }
    }

    /// Splits each wire at its stops: its knots, and the contacts that tension holds it on.
    fn list_legs(&mut self, nodes: &[Node]) {
        self.change_unsettled_points(|point| point.is_stop = point.knot.is_some() || point.is_pinned);
        for touch in self.touches.iter().filter(|touch| touch.is_stop()) {
            if self.wire_of(touch.point).is_settled {
                continue;
            }
            let [behind, ahead] = self.directions(touch.point);
            let turns = nodes[touch.felt].rotor.is_some() && matches!(touch.other, Other::Body(_));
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
                    self.legs.push(Leg::new(points, ends, first..at + 1));
                    first = at + 1;
                }
            }
            wire.legs = first_leg..self.legs.len();
        }
    }
}
