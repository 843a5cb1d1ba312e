//! A coil in its rig: three springs hold its departure on the drum, and six more give the drum the coil's inertia.
//! Three step the turning of the pull's lever implicitly, which is free of cost about the axis that the rope rolls round.
//!
//! A mass is a spring on a velocity, whose stiffness is that mass and whose target is the velocity that it would keep.
//! The turns pass their tension on to the clamp by the capstan law.

use tautline_base::limits::{MAX_COORDINATE, MAX_SPEED};

use super::coil::{Coil, Turn, axis_of};
use super::friction::{Friction, capstan_ratio};
use super::obstacle::Space;
use super::springs::Writer;
use super::{Point, Wires};
use crate::model::rope::{Touch, Touched};
use crate::solve::bodies::Bodies;
use crate::solve::clock::Clock;
use crate::solve::direct::primal::{Assembly, FIXED, Hold, Seats, Spring, Third};
use crate::solve::node::{Node, NodeIndex};
use crate::solve::ropes::Ropes;
use crate::solve::weather::Weather;
use crate::state::State;
use crate::tolerances::RIGID_SOFTNESS;
use crate::{Fx, Vec3, Wide};

#[derive(Default)]
pub(super) struct Clamp {
    pub node: NodeIndex,
    /// Of the turns: their mass, their centre, its velocity with this substep's forces, and three vectors whose
    /// outer products add up to their inertia about it, over that mass.
    mass: Wide,
    center: Vec3,
    falling: Vec3,
    gyration: [Vec3; 3],
    /// The direction in which they leave the clamp, and the coefficient of their friction.
    heading: Vec3,
    friction: Fx,
    /// What they turn round at the departure.
    axis: Vec3,
    hold: Hold,
    springs: [Spring; 12],
}

impl Point {
    /// Puts it at a place that moves with a body.
    pub(super) fn ride(&mut self, place: Vec3, body: &Node) {
        self.position = place.each_at_most(MAX_COORDINATE);
        self.velocity = body.velocity.at(place - body.position).shortened_into(MAX_SPEED);
    }
}

/// The columns of the Cholesky factor of a symmetric matrix that is given by its columns.
fn root_of(mut columns: [Vec3; 3]) -> [Vec3; 3] {
    for at in 0..3 {
        let pivot = columns[at].to_array()[at];
        let column = if pivot > Fx::from_bits(16) { columns[at] / pivot.sqrt() } else { Vec3::ZERO };
        columns[at] = column;
        (at + 1..3).for_each(|later| columns[later] -= column * column.to_array()[later]);
    }
    columns
}

impl Wires {
    /// Weighs each coil as a substep starts.
    pub(super) fn weigh_coils(
        &mut self,
        state: &State,
        bodies: &Bodies,
        ropes: &mut Ropes,
        weather: &Weather,
    ) {
        for &(id, at) in &self.drums {
            let (Coil { turns, clamp, departure, .. }, wire) = (&mut self.coils[at], &self.list[at / 2]);
            let (body, along) = (&state.bodies[id], |turn: &Turn| self.points[turn.point as usize].along);
            let space = Space::of(bodies.present_pose(id, body));
            clamp.friction = Friction::on_body(&state.ropes[wire.id].props, body.props.friction).pull;
            (clamp.node, clamp.heading) = (bodies.node_of(id), space.turn_out(turns[1].heading));
            clamp.axis = space.turn_out(axis_of(turns.iter().rev()));
            let (node, length) =
                (&bodies.nodes[clamp.node], (along(&turns[turns.len() - 1]) - along(&turns[0])).abs());
            let departure = &mut self.points[*departure as usize];
            departure.ride(departure.position, node);
            if !node.is_movable() {
                continue;
            }
            let (along, per_length) =
                (|turn: &Turn| self.points[turn.point as usize].along, length.positive_recip());
            let (mut center, mut moments) = (Vec3::ZERO, [Vec3::ZERO; 3]);
            for [from, to] in turns.array_windows() {
                let middle = (from.place + to.place).map(Fx::half) - turns[0].place;
                let weighted = middle * ((along(to) - along(from)).abs() * per_length);
                center += weighted;
                moments
                    .iter_mut()
                    .zip(middle.to_array())
                    .for_each(|(column, part)| *column += weighted * part);
            }
            moments.iter_mut().zip(center.to_array()).for_each(|(column, part)| *column -= center * part);
            let trace = moments[0].x + moments[1].y + moments[2].z;
            clamp.gyration = root_of([0, 1, 2].map(|at| Vec3::AXES[at] * trace - moments[at]))
                .map(|axis| space.turn_out(axis));
            (clamp.mass, clamp.center) = (wire.density * length, space.take_out(turns[0].place + center));
            clamp.falling = node.velocity.at(clamp.center - node.position);
            ropes.strands[wire.strand].forces.accelerate(weather, clamp.center, &mut clamp.falling);
        }
    }

    pub(super) fn seat_clamps(&mut self, wire: usize, seats: &Seats, nodes: &[Node], clock: &Clock) {
        for at in 2 * wire..2 * wire + 2 {
            if self.coils[at].body.is_none() {
                continue;
            }
            let (pull, onward) =
                (self.departing_pull(&self.coils[at]), self.directions(self.coils[at].departure)[0]);
            let Coil { clamp, departure, .. } = &mut self.coils[at];
            let (point, body) = (&self.points[*departure as usize], &nodes[clamp.node]);
            let (unknown, turns) = if body.is_movable() { seats.of_node(clamp.node) } else { (FIXED, false) };
            let third = if turns { Third::Spin } else { Third::Nothing };
            clamp.hold = Hold { ends: [point.unknown, unknown], slides: false, third };
            let (holding, rest) = clamp.springs.split_at_mut(3);
            let (turning, inertia) = rest.split_at_mut(3);
            let (lever, mut writer) =
                (point.position - body.position, Writer::on_body(holding, point.free.linear, body, turns));
            for (at, arc) in body.bend(lever, clock.h).to_array().into_iter().enumerate() {
                writer.write(at, (Vec3::AXES[at], Fx::ZERO), || Vec3::AXES[at].cross(lever), arc);
            }
            let borne = clock.weighing(pull).max(self.list[wire].rig_mass);
            let stiffness = seats.unit.hardness(borne.scaled(-RIGID_SOFTNESS), writer.bits);
            holding.iter_mut().for_each(|spring| spring.stiffness = stiffness);
            let (side, reach) = (clamp.axis.perpendicular(), lever.rough_length());
            let trailing = if at % 2 == 0 { lever.dot(onward) } else { -lever.dot(onward) };
            let (ways, mut writer) = (
                [clamp.axis, side, side.cross(clamp.axis)],
                Writer::on_body(turning, Vec3::ZERO, body, turns),
            );
            for (at, way) in ways.into_iter().enumerate() {
                writer.write(at, (Vec3::ZERO, Fx::ZERO), || way, way.dot(body.start.angular));
            }
            let bits = writer.bits;
            for (spring, lever) in turning.iter_mut().zip([trailing, reach, reach]) {
                spring.stiffness = seats.unit.hardness(pull * clock.h * lever, bits);
            }
            let (lever, mut writer) =
                (clamp.center - body.position, Writer::on_body(inertia, clamp.falling, body, turns));
            for (at, axis) in clamp.gyration.into_iter().enumerate() {
                writer.write(at, (Vec3::AXES[at], Fx::ZERO), || Vec3::AXES[at].cross(lever), Fx::ZERO);
                writer.write(3 + at, (Vec3::ZERO, Fx::ZERO), || axis, axis.dot(body.start.angular));
            }
            let stiffness = seats.unit.hardness(clamp.mass, writer.bits);
            inertia.iter_mut().for_each(|spring| spring.stiffness = stiffness);
        }
    }

    pub(super) fn add_clamps(&self, wire: u32, assembly: &mut Assembly) {
        for Coil { clamp, .. } in self.coils_of(wire).iter().filter(|coil| coil.body.is_some()) {
            assembly.add_hold(&clamp.hold, &clamp.springs[..3]);
            if clamp.hold.ends[1] != FIXED {
                assembly
                    .add_hold(&Hold { ends: [FIXED, clamp.hold.ends[1]], ..clamp.hold }, &clamp.springs[3..]);
            }
        }
    }

    /// The impulse along the edge at a coil's departure.
    pub(super) fn departing_pull(&self, coil: &Coil) -> Wide {
        self.edges
            .get(self.point(coil.departure).edges[1 - coil.end] as usize)
            .map_or(Wide::ZERO, |edge| self.tension(edge))
    }

    /// Gives the turns their tensions, and each clamp what is left of them.
    pub(super) fn tally_coils(&mut self, ropes: &mut Ropes, clock: &Clock) {
        for &(_, at) in &self.drums {
            let coil = &self.coils[at];
            let (mut pull, mut onward) =
                (self.departing_pull(coil), coil.turns[coil.turns.len() - 1].heading);
            let mut pulls = |point: u32, pull: Wide| self.points[point as usize].pull = pull;
            pulls(coil.turns[coil.turns.len() - 1].point, pull);
            if coil.end == 1 {
                pulls(coil.departure, pull);
            }
            for [from, to] in coil.turns.array_windows().rev() {
                let headings = [core::mem::replace(&mut onward, to.heading), to.heading];
                pull = pull * capstan_ratio(coil.clamp.friction, headings).positive_recip();
                pulls([from, to][coil.end].point, pull);
            }
            if let Some(knot) = self.points[coil.turns[0].point as usize].knot.map(|at| &mut ropes.knots[at])
            {
                let force = coil.clamp.heading * clock.force(pull);
                (knot.holding, knot.wound) = (knot.holding - force, knot.wound + force);
            }
        }
    }

    /// The contact of each turn that presses on its drum.
    pub(super) fn coil_touches(
        &self,
        coil: &Coil,
        space: Space,
        clock: &Clock,
    ) -> impl Iterator<Item = Touch> {
        let (other, rate) = (coil.body.map(Touched::Body), clock.rate);
        coil.turns.array_windows().skip(1).filter_map(move |[turn, next]| {
            let push = space.turn_out(turn.heading - next.heading);
            let normal = push.normalized().filter(|_| push.max_norm() > Fx::ONE.over(1024))?;
            let force = (self.point(turn.point).pull * push.dot(normal)).times(rate).to_fx();
            Some(Touch { along: self.place(turn.point), other: other?, normal, force, grasp: None })
        })
    }
}
