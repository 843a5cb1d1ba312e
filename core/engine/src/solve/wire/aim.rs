//! Sets what a wire's edges and legs seek in a substep, from the velocities that it starts with.

use core::ops::Range;

use tautline_base::limits::MAX_SPEED;
use tautline_geometry::Aabb;

use super::edge::{Sizing, arc_for, slackening, slowness_of};
use super::{Kind, NONE, Wires};
use crate::solve::clock::Clock;
use crate::solve::node::Node;
use crate::solve::path::drawing_speed;
use crate::solve::ropes::Ropes;
use crate::solve::softness::{CARRIED, PER_BETA};
use crate::state::State;
use crate::tolerances::{
    CALM_SUBSTEP_RATE, CHAIN_RECOVERY_RATE, CLIMBING_STRAIN, FOLLOWED_TURN, PATH_SOFTNESS, RECOVERY_SPEED,
    SPREAD_SHARE, SPREADING_SPEED, SUBSTEP_RATE, TOUCHING_MISFIT, WAVE_LOSS,
};
use crate::{Fx, Vec3, Wide};

/// No edge is stiffer than this many times its whole stretch between two knots.
const MOST_PARTS: Fx = Fx::from_int(4096);

impl Wires {
    /// For those that are not settled. If this substep has solved them before, it `is_again`, and goes on from that.
    pub(in crate::solve) fn aim(
        &mut self,
        is_again: bool,
        state: &State,
        nodes: &mut [Node],
        ropes: &Ropes,
        clock: &Clock,
    ) {
        for wire in self.list.iter().filter(|wire| !wire.is_settled) {
            for &knot in &self.knots[wire.knots.clone()] {
                let point = &mut self.points[knot as usize];
                let (node, blow) = (&mut nodes[point.node], core::mem::take(&mut point.blow));
                node.free.linear += if node.is_movable() { blow } else { Vec3::ZERO };
                point.start.linear = node.start.linear;
            }
        }
        self.aim_locks(nodes, ropes);
        for wire in 0..self.list.len() {
            if self.list[wire].is_settled {
                continue;
            }
            self.find_leeway(wire);
            let legs = self.list[wire].legs.clone();
            let (stiffness, mut first) = (state.ropes[self.list[wire].id].props.stiffness, legs.start);
            let mut behind = None;
            for leg in legs.clone() {
                let stops = self.legs[leg].is_held.then(|| {
                    let [from, to] = self.legs[leg].points;
                    [
                        behind.unwrap_or_else(|| self.stop_at(from, nodes, ropes)),
                        self.stop_at(to, nodes, ropes),
                    ]
                });
                behind = stops.map(|stops| stops[1]);
                self.aim_leg((leg, is_again), stops, clock);
                if leg + 1 == legs.end || self.point(self.legs[leg].points[1]).knot.is_some() {
                    self.aim_lengths(wire, first..leg + 1, stiffness, clock);
                    first = leg + 1;
                }
            }
        }
    }

    /// An error must be small beside the speeds within a wire, so one that is nearly still is solved nearly exactly.
    fn find_leeway(&mut self, wire: usize) {
        let own = &self.list[wire];
        let spread =
            Aabb::of_points(own.shaping(&self.edges).map(|at| self.points[at].start.linear)).half_extents();
        self.list[wire].leeway = spread.max_norm().over(4).max(TOUCHING_MISFIT).min(own.most_stretching);
    }

    /// The velocity of what holds a stop, and its mass, which is zero if nothing can move it.
    pub(super) fn stop_at(&self, index: u32, nodes: &[Node], ropes: &Ropes) -> (Vec3, Wide) {
        let point = self.point(index);
        let own = point.start.linear;
        match point.knot {
            Some(knot) => (own, nodes[ropes.knots[knot].end.carrier].mass),
            None if point.kind == Kind::Departure => {
                (own, nodes[self.coils_of(point.wire)[usize::from(point.end > 0)].clamp.node].mass)
            }
            None if let Some(stop) = self.lock_stop(point, nodes) => stop,
            None => {
                // One that lies on a rope is held by what holds that.
                let holder = |at: u32| {
                    self.touches_of(at)
                        .filter(|touch| touch.is_stop())
                        .find_map(|touch| touch.holder(own, nodes))
                };
                let of_partner = || {
                    let [behind, ahead] = self.points.get(point.partner as usize)?.beside;
                    [point.partner, behind, ahead].into_iter().filter(|&at| at != NONE).find_map(holder)
                };
                holder(index).or_else(of_partner).unwrap_or((own, point.mass))
            }
        }
    }

    /// One that is held has two [stops](Self::stop_at).
    fn aim_leg(&mut self, (at, is_again): (usize, bool), stops: Option<[(Vec3, Wide); 2]>, clock: &Clock) {
        let (leg, mut drift) = (&self.legs[at], Vec3::ZERO);
        if let Some(stops) = stops {
            let stiffening = self.point(leg.points[0]).pull * slowness_of(leg.rest, clock);
            drift = stops[1].0 - stops[0].0;
            // A light stop would buzz for ever if its own velocity went unresisted.
            if let Some(mass) = stops.iter().map(|stop| stop.1).filter(|&mass| mass != Wide::ZERO).min() {
                drift = drift * mass.share_of(mass + stiffening);
            }
        }
        let per_rest = leg.rest.positive_recip();
        for edge in &mut self.edges[leg.edges.clone()] {
            let [from, to] = edge.points.map(|point| &self.points[point as usize]);
            let (own, mass) = (to.start.linear - from.start.linear, from.mass.min(to.mass));
            let stiffening = from.pull * edge.slowness;
            edge.drift =
                if drift == Vec3::ZERO { drift } else { drift * (edge.rest * per_rest).min(Fx::ONE) };
            let parting = edge.drift.lerp(own, mass.share_of(mass + stiffening.times(2)));
            // A free tail keeps its own motion, as a chain does. A held leg that did would ring after a snatch.
            if !leg.is_held {
                edge.kept =
                    ((parting - edge.drift) * (Fx::ONE - WAVE_LOSS), stiffening.times(2) + mass.scaled(-3));
            }
            let (parting, feed) = match is_again {
                true => (to.solved.linear - from.solved.linear, to.solved.slide - from.solved.slide),
                false => (parting, to.start.slide - from.start.slide),
            };
            edge.due = Sizing {
                arc: arc_for(parting, edge.direction(), edge.slowness_fed(feed)),
                parting,
                feed,
                stiffening,
            };
        }
    }

    /// Sets how fast the edges between two knots close. Those that must draw a load in do so gently.
    fn aim_lengths(&mut self, wire: usize, legs: Range<usize>, stiffness: Fx, clock: &Clock) {
        let (wire, legs) = (&self.list[wire], &mut self.legs[legs]);
        let rest: Fx = legs.iter().map(|leg| leg.rest).sum();
        // So that it gives as much as a free rope does at any pace of theirs, and the two share a load evenly.
        let pace = clock.rate.max(CALM_SUBSTEP_RATE * CALM_SUBSTEP_RATE / clock.rate);
        let rigid = wire.rig_mass.scaled(-PATH_SOFTNESS) * Fx::ONE.times(pace).over(SUBSTEP_RATE);
        let springy = wire.give.map(|give| (Wide::ONE / give).over(clock.rate).over(clock.rate));
        let (mut excess, mut inward, mut work) = ([Fx::ZERO; 2], Fx::ZERO, Wide::ZERO);
        for leg in legs.iter_mut() {
            // Only a chord that is too long draws the load in. The rest of a stretch goes by straightening the leg, or into its slack edges.
            let (mut own, is_taut) = (Fx::ZERO, leg.is_taut());
            for edge in self.edges[leg.edges.clone()].iter_mut().filter(|edge| !edge.is_locked) {
                let (per_rest, stretch) = (edge.rest.positive_recip(), edge.length - edge.rest);
                edge.hardness = rigid * (rest * per_rest).min(MOST_PARTS);
                edge.hardness =
                    springy.map_or(edge.hardness, |springy| edge.hardness.min(springy * per_rest));
                own += stretch.max(Fx::ZERO);
                if is_taut {
                    let [from, to] = edge.points.map(|point| &self.points[point as usize]);
                    inward += slackening([&from.start, &to.start], edge.direction()) + edge.due.arc;
                    work += from.pull * edge.rest;
                }
            }
            let drawn = if is_taut { (-leg.slack).clamp(Fx::ZERO, own) } else { Fx::ZERO };
            (excess[0], excess[1]) = (excess[0] + own - drawn, excess[1] + drawn);
            leg.drawn = if drawn < own { Wide::from(drawn).share_of(own.into()) } else { Fx::ONE };
        }
        let slip = if work == Wide::ZERO { Fx::ZERO } else { (work / (rigid * rest)).to_fx() };
        let allowed = [
            RECOVERY_SPEED + excess[0] * CHAIN_RECOVERY_RATE,
            slip + drawing_speed(excess[1], inward, slip, clock),
        ];
        let stiffness = clock.stable_rate(stiffness);
        // A step up is a motion that the rope must resist, as it does any other. It would else pile up as a stretch.
        let whole = excess[0] + excess[1];
        let overdue = (whole - rest * CLIMBING_STRAIN).times(clock.tick_rate).min(wire.climbing);
        let haste = if overdue > Fx::ZERO { overdue / whole } else { Fx::ZERO };
        let rates = [0, 1].map(|kind| {
            let rate = if excess[kind] * stiffness <= allowed[kind] {
                stiffness
            } else {
                allowed[kind] / excess[kind]
            };
            (rate + haste).min(Fx::ONE.times(clock.rate))
        });
        // A bungee that substeps can follow is stepped as such a spring is.
        let is_followed = springy.is_some_and(|springy| springy <= wire.rig_mass * rest * FOLLOWED_TURN);
        for leg in legs {
            let rate = rates[0] + (rates[1] - rates[0]) * leg.drawn;
            for edge in &mut self.edges[leg.edges.clone()] {
                if edge.is_locked {
                    edge.closing = -MAX_SPEED;
                    continue;
                }
                edge.closing = match edge.length - edge.rest {
                    lack if lack < Fx::ZERO && edge.is_rigid && wire.give.is_none() => {
                        (lack * stiffness).max(-RECOVERY_SPEED * (edge.rest / rest))
                    }
                    stretch if stretch <= Fx::ZERO || wire.give.is_some() => stretch.times(clock.rate),
                    stretch => stretch * rate,
                };
                let ends @ [from, to] = edge.points.map(|point| &self.points[point as usize]);
                let before = || slackening([&from.start, &to.start], edge.direction());
                if is_followed && edge.closing > Fx::ZERO {
                    let closing = edge.closing * PER_BETA + (before() + edge.due.arc) * CARRIED;
                    (edge.closing, edge.hardness) = (closing, edge.hardness * PER_BETA.positive_recip());
                    continue;
                }
                let lack = edge.rest * SPREAD_SHARE - edge.length;
                if lack > Fx::ZERO
                    && !edge.is_rigid
                    // A slack rope does not push what it is tied to.
                    && ends.iter().all(|end| end.knot.is_none())
                    && !(from.slides && to.slides)
                {
                    let speed = if ends.iter().any(|end| end.first_touch != NONE || end.is_brushed) {
                        (lack * stiffness).min(SPREADING_SPEED)
                    } else if wire.meets_ropes && lack > edge.rest.over(4) {
                        // In the air it only stops collapsing, or it would fold back inside itself.
                        Fx::ZERO
                    } else {
                        continue;
                    };
                    edge.spreading = (-before() < speed).then_some(speed);
                }
            }
        }
    }
}
