//! A wire's edges, and its legs: the runs of edges from one stop to the next.
//!
//! An edge from a to b, with direction d and last known impulse Λ, has three rows:
//!
//! ```text
//! d·(ẋ_a − ẋ_b) + σ_b − σ_a ≥ closing + arc                      its length
//! e·(ẋ_b − ẋ_a) − length/(Λ·h)·λ = e·drift,   for two e ⊥ d      the turning of its pull
//! ```
//!
//! The last two step the pull's direction implicitly, so that light points lie still under any load.
//! They resist only what differs from the leg's own drift, so a swing is not damped. Length rows are
//! linear, and would let a snatch pull a slack leg past straight. The leg's backstop prevents that.

use core::ops::Range;

use super::{Point, Wire, Wires, sigma};
use crate::model::twist::Twist;
use crate::solve::clock::Clock;
use crate::solve::direct::Row;
use crate::solve::node::{Node, NodeIndex, WORLD};
use crate::solve::path::{arc_for, drawing_speed};
use crate::solve::ropes::Ropes;
use crate::state::State;
use crate::tolerances::{
    ARC_MISFIT, BACKSTOP_PLAY, CHAIN_RECOVERY_RATE, PATH_SOFTNESS, RECOVERY_SPEED, STRING_SURPRISE,
};
use crate::{Fx, Vec3, Wide};

pub(super) struct Edge {
    pub points: [u32; 2],
    pub nodes: [NodeIndex; 2],
    pub leg: usize,
    pub direction: Vec3,
    pub rest: Fx,
    pub length: Fx,
    /// h / length, in s/m.
    slowness: Wide,
    pub inverse_mass: Wide,
    compliance: Wide,
    /// The most that it can pull, if it ends at a winch that slips.
    pub grip: Option<Wide>,
    closing: Fx,
    arc: Fx,
    /// The velocity of its second point against its first that its pull does not resist.
    drift: Vec3,
    /// The sideways stiffness that its rows were last written with, as a mass.
    pub stiffening: Wide,
}

pub(super) struct Leg {
    pub points: [u32; 2],
    pub nodes: [NodeIndex; 2],
    edges: Range<usize>,
    direction: Vec3,
    rest: Fx,
    slack: Fx,
    /// Whether both its ends are stops.
    is_held: bool,
    pub has_backstop: bool,
    pub inverse_mass: Wide,
    target: Fx,
}

impl Edge {
    pub fn new(points: [u32; 2], [from, to]: [&Point; 2], wire: &Wire, clock: &Clock) -> Self {
        let (offset, rest) = (to.position - from.position, (to.along - from.along).max(Fx::ZERO));
        let direction = offset.normalized().unwrap_or(Vec3::Y);
        let length = offset.dot(direction);
        let reels = (0..2).filter(|&end| points[end] == wire.ends[end]).filter_map(|end| wire.reels[end]);
        Self {
            points,
            nodes: [WORLD; 2],
            leg: 0,
            direction,
            rest,
            length,
            slowness: clock.h.to_wide() / length.max(rest).max(wire.slop.over(4)).into(),
            inverse_mass: Wide::ZERO,
            compliance: Wide::ZERO,
            grip: reels.filter_map(|reel| reel.grip()).min(),
            closing: Fx::ZERO,
            arc: Fx::ZERO,
            drift: Vec3::ZERO,
            stiffening: Wide::ZERO,
        }
    }

    /// The allowance for its points' passing each other, which can be no more than half its length.
    fn arc_for(&self, parting: Vec3) -> Fx {
        match arc_for(parting, self.direction, self.slowness) {
            arc if self.slowness * arc <= Wide::ONE.scaled(-1) => arc,
            _ => (Wide::ONE.scaled(-1) / self.slowness).to_fx(),
        }
    }
}

impl Leg {
    pub fn new(
        points: [u32; 2],
        [from, to]: [&Point; 2],
        edges: Range<usize>,
        wire: &Wire,
        nodes: &[Node],
    ) -> Self {
        let (offset, rest) = (to.position - from.position, (to.along - from.along).max(Fx::EPSILON));
        let (direction, is_held) = (offset.normalized().unwrap_or(Vec3::Y), from.is_stop && to.is_stop);
        let slips = (0..2).any(|end| {
            points[end] == wire.ends[end] && wire.reels[end].is_some_and(|reel| reel.grip().is_some())
        });
        let can_part = [from, to].iter().any(|end| nodes[end.node].is_movable());
        Self {
            points,
            nodes: [from.node, to.node],
            has_backstop: is_held && can_part && edges.len() > 1 && wire.give.is_none() && !slips,
            edges,
            direction,
            rest,
            slack: rest - offset.dot(direction),
            is_held,
            inverse_mass: Wide::ZERO,
            target: Fx::ZERO,
        }
    }

    /// Whether it can shed a stretch only by drawing its ends together.
    fn is_taut(&self) -> bool {
        self.is_held && self.slack < self.rest.over(64)
    }
}

/// The row that measures how fast the rope between two points slackens, and what winches add to that.
fn slackening([from, to]: [&Point; 2], direction: Vec3) -> ([Twist; 2], Fx) {
    let (mut rows, mut paying) = ([from.measure(direction), to.measure(-direction)], Fx::ZERO);
    for ((row, point), sign) in rows.iter_mut().zip([from, to]).zip([-Fx::ONE, Fx::ONE]) {
        if point.slides {
            row.angular += sigma(sign);
        } else {
            paying += point.slide * sign;
        }
    }
    (rows, paying)
}

impl Wires {
    /// Sets this substep's targets, from the velocities that it starts with.
    pub(in crate::solve) fn aim(
        &mut self,
        state: &State,
        nodes: &mut [Node],
        ropes: &Ropes,
        settled: &[bool],
        clock: &Clock,
    ) {
        for point in self.points.iter_mut().filter(|point| point.knot.is_some() && point.blow != Vec3::ZERO) {
            let (node, blow) = (&mut nodes[point.node], core::mem::take(&mut point.blow));
            node.free.linear += if node.is_movable() { blow } else { Vec3::ZERO };
        }
        for (index, node) in nodes[..self.first_node].iter_mut().enumerate() {
            if settled.get(index) != Some(&true) {
                node.solved = node.velocity;
            }
        }
        for wire in 0..self.list.len() {
            if self.list[wire].is_settled {
                continue;
            }
            let legs = self.list[wire].legs.clone();
            let (stiffness, mut first) = (state.ropes[self.list[wire].id].props.stiffness, legs.start);
            for leg in legs.clone() {
                let stops = self.legs[leg].points.map(|point| self.stop_at(point, nodes, ropes));
                self.aim_leg(leg, stops, nodes, clock);
                if leg + 1 == legs.end || self.point(self.legs[leg].points[1]).knot.is_some() {
                    self.aim_lengths(wire, first..leg + 1, stiffness, nodes, clock);
                    first = leg + 1;
                }
            }
        }
    }

    /// The velocity of what holds a stop, and its mass, which is zero if nothing can move it.
    fn stop_at(&self, index: u32, nodes: &[Node], ropes: &Ropes) -> (Vec3, Wide) {
        let point = self.point(index);
        let own = point.motion(&nodes[point.node].start);
        match point.knot {
            Some(knot) => (own, nodes[ropes.knots[knot].end.carrier].mass),
            None => {
                let mut holders = self.touches_of(index).filter(|touch| touch.is_stop());
                holders.find_map(|touch| touch.holder(own, nodes)).unwrap_or((own, point.mass))
            }
        }
    }
}

impl Wires {
    fn aim_leg(&mut self, at: usize, stops: [(Vec3, Wide); 2], nodes: &[Node], clock: &Clock) {
        let (leg, points) = (&mut self.legs[at], &self.points);
        let (first, slowness) = (&points[leg.points[0] as usize], clock.h.to_wide() / leg.rest.into());
        let mut drift = if leg.is_held { stops[1].0 - stops[0].0 } else { Vec3::ZERO };
        // A light stop would buzz for ever if its own velocity went unresisted.
        if let Some(mass) = stops.iter().map(|stop| stop.1).filter(|&mass| mass != Wide::ZERO).min() {
            drift = drift * (mass / (mass + (first.pull + first.leg_pull) * slowness)).to_fx();
        }
        leg.target = arc_for(drift, leg.direction, slowness)
            - (leg.slack + BACKSTOP_PLAY).max(Fx::ZERO).times(clock.rate);
        for edge in &mut self.edges[leg.edges.clone()] {
            let [from, to] = edge.points.map(|point| &points[point as usize]);
            let own = to.motion(&nodes[to.node].start) - from.motion(&nodes[from.node].start);
            let (mass, stiffening) = (from.mass.min(to.mass), (from.pull + from.leg_pull) * edge.slowness);
            edge.drift = drift * (edge.rest / leg.rest);
            edge.arc = edge.arc_for(edge.drift.lerp(own, (mass / (mass + stiffening.times(2))).to_fx()));
            edge.stiffening = Wide::ZERO;
        }
    }

    /// Sets how fast the edges between two knots close. Those that must draw a load in do so gently.
    fn aim_lengths(&mut self, wire: usize, legs: Range<usize>, stiffness: Fx, nodes: &[Node], clock: &Clock) {
        let (wire, legs) = (&self.list[wire], &self.legs[legs]);
        let rest: Fx = legs.iter().map(|leg| leg.rest).sum();
        let (mut excess, mut inward, mut slip) = ([Fx::ZERO; 2], Fx::ZERO, Fx::ZERO);
        for leg in legs {
            for edge in &mut self.edges[leg.edges.clone()] {
                let rigid =
                    edge.inverse_mass.scaled(PATH_SOFTNESS) * (edge.rest / rest).max(Fx::ONE.over(4096));
                let springy = wire.give.map(|give| (give * edge.rest).times(clock.rate).times(clock.rate));
                edge.compliance = rigid.max(springy.unwrap_or_default());
                excess[usize::from(leg.is_taut())] += (edge.length - edge.rest).max(Fx::ZERO);
                if leg.is_taut() {
                    let ends = edge.points.map(|point| &self.points[point as usize]);
                    let (rows, paying) = slackening(ends, edge.direction);
                    let starts = [0, 1].map(|end| rows[end].dot(&nodes[edge.nodes[end]].start));
                    inward += starts[0] + starts[1] + paying + edge.arc;
                    slip += (edge.compliance * ends[0].pull).to_fx();
                }
            }
        }
        let allowed = [
            RECOVERY_SPEED + excess[0] * CHAIN_RECOVERY_RATE,
            slip + drawing_speed(excess[1], inward, slip, clock),
        ];
        let stiffness = clock.stable_rate(stiffness);
        let rates = [0, 1].map(|kind| {
            if excess[kind] * stiffness <= allowed[kind] { stiffness } else { allowed[kind] / excess[kind] }
        });
        for leg in legs {
            for edge in &mut self.edges[leg.edges.clone()] {
                edge.closing = match edge.length - edge.rest {
                    stretch if stretch <= Fx::ZERO || wire.give.is_some() => stretch.times(clock.rate),
                    stretch => stretch * rates[usize::from(leg.is_taut())],
                };
            }
        }
    }

    /// The whole impulse along an edge.
    pub(super) fn tension(&self, edge: &Edge) -> Wide {
        let point = self.point(edge.points[0]);
        point.pull + point.leg_pull
    }

    /// Whether an edge bears more than its rope.
    pub(super) fn is_tense(&self, edge: &Edge) -> bool {
        self.tension(edge) > self.wire_of(edge.points[0]).own_pull
    }

    pub(super) fn prepare_edge(&mut self, at: usize, rows: &mut [Row]) {
        let (tension, edge) = (self.tension(&self.edges[at]), &mut self.edges[at]);
        let [from, to] = edge.points.map(|point| &self.points[point as usize]);
        let (jacobian, paying) = slackening([from, to], edge.direction);
        rows[0] = Row {
            nodes: edge.nodes,
            jacobian,
            target: edge.closing + edge.arc - paying,
            compliance: edge.compliance,
            coupling: Wide::ZERO,
            bounds: [Wide::ZERO, edge.grip.unwrap_or(Wide::MAX)],
            impulse: from.pull,
        };
        // It never drops between passes, or two passes could undo each other for ever.
        edge.stiffening = edge.stiffening.max(tension * edge.slowness);
        if edge.stiffening <= from.mass.min(to.mass).scaled(-6) {
            return rows[1..].fill(Row { nodes: edge.nodes, compliance: Wide::ONE, ..Row::default() });
        }
        let mut drift = edge.drift;
        if from.leg_pull > Wide::ZERO {
            // The backstop's share of the pull straightens the leg too.
            drift += self.legs[edge.leg].direction * (from.leg_pull / edge.stiffening).to_fx();
        }
        let (side, compliance) = (edge.direction.perpendicular(), Wide::ONE / edge.stiffening);
        for (row, side) in rows[1..].iter_mut().zip([side, edge.direction.cross(side)]) {
            *row = Row {
                nodes: edge.nodes,
                jacobian: [from.measure(-side), to.measure(side)],
                target: side.dot(drift),
                compliance,
                coupling: Wide::ZERO,
                bounds: Row::UNBOUNDED,
                impulse: Wide::ZERO,
            };
        }
    }

    pub(super) fn review_edge(&mut self, at: usize, nodes: &[Node]) -> bool {
        let (tension, edge) = (self.tension(&self.edges[at]), &mut self.edges[at]);
        let [from, to] = edge.points.map(|point| &self.points[point as usize]);
        let mut stands =
            tension * edge.slowness <= edge.stiffening.times(2) + from.mass.min(to.mass) * STRING_SURPRISE;
        if edge.arc > ARC_MISFIT.over(4) && from.pull > Wide::ZERO {
            let [from, to] = [from, to].map(|point| point.motion(&nodes[point.node].velocity));
            let arc = edge.arc_for(to - from);
            if edge.arc - arc > ARC_MISFIT.over(4) + arc.over(16) {
                (edge.arc, stands) = (arc, false);
            }
        }
        stands
    }

    pub(super) fn backstop(&self, at: usize) -> Row {
        let leg = &self.legs[at];
        let ends = leg.points.map(|point| self.point(point));
        let (jacobian, paying) = slackening(ends, leg.direction);
        Row {
            nodes: leg.nodes,
            jacobian,
            target: leg.target - paying,
            compliance: leg.inverse_mass.scaled(PATH_SOFTNESS),
            coupling: Wide::ZERO,
            bounds: Row::ONE_WAY,
            impulse: ends[0].leg_pull,
        }
    }

    pub(super) fn share_backstop(&mut self, at: usize, impulse: Wide) {
        for edge in &self.edges[self.legs[at].edges.clone()] {
            self.points[edge.points[0] as usize].leg_pull = impulse;
        }
    }
}
