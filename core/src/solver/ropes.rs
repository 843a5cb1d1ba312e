//! Moves ropes' particles through a substep, and writes the tick's forces back.

use core::ops::Range;

use super::Solver;
use super::chain::Segment;
use super::islands::Islands;
use super::lean::{Factor, Lean};
use super::motion::stop_at_edge;
use super::node::Twist;
use super::span::End;
use super::tie::{Holder, Role};
use super::weather::Exposure;
use crate::body::unlocked;
use crate::limits::{MAX_COORDINATE, MAX_SPEED};
use crate::math::Fine;
use crate::state::State;
use crate::store::Store;
use crate::{EventKind, Fx, Rope, RopeId, Vec3, Wide};

/// A rope that moves during this tick.
pub(super) struct Strand {
    pub id: RopeId,
    pub spans: Range<usize>,
    /// The change of velocity in a substep from gravity.
    pub fall: Vec3,
    pub loss: Fine,
    /// `None` unless wind or water can act on it.
    pub exposure: Option<Exposure>,
}

/// A particle that is a node, because something holds it.
pub(super) struct Knot {
    pub rope: RopeId,
    pub particle: usize,
    pub end: End,
    /// The tie that drives it, if one does.
    pub driver: Option<usize>,
    pub mass: Wide,
    /// Its velocity in this substep with only gravity, damping, wind and water.
    falling: Vec3,
    /// The force of all its ties together, averaged over the tick.
    pub holding: Vec3,
}

impl Knot {
    pub fn new(rope: RopeId, particle: usize, mass: Wide, end: End) -> Self {
        Self { rope, particle, end, driver: None, mass, falling: Vec3::ZERO, holding: Vec3::ZERO }
    }
}

impl Solver {
    /// Puts each rigidly held particle on its anchor, in update order.
    pub(super) fn place_held_particles(&mut self, ropes: &mut Store<Rope>) {
        for &(_, tie) in &self.layout.leads {
            let tie = &self.ties[tie];
            let position = tie.anchor.position(&self.nodes, ropes).each_at_most(MAX_COORDINATE);
            let knot = &self.knots[(tie.node - self.first_knot) as usize];
            self.nodes[tie.node as usize].position = position;
            ropes[knot.rope].positions[knot.particle] = position;
        }
    }

    /// Applies gravity, damping, wind and water. A knot's entry in its rope keeps the velocity that it is
    /// expected to have, which is what its chains are stepped against.
    pub(super) fn accelerate_ropes(&mut self, ropes: &mut Store<Rope>) {
        for knot in &mut self.knots {
            let linear = ropes[knot.rope].velocities[knot.particle];
            self.nodes[knot.end.node as usize].begin(Twist { linear, angular: Vec3::ZERO }, self.clock.h);
        }
        for &(_, tie) in &self.layout.leads {
            let tie = &self.ties[tie];
            if tie.role == Role::Drives {
                let velocity = tie.anchor.velocity(&self.nodes, ropes, &self.clock);
                self.nodes[tie.node as usize].start.linear = velocity.each_at_most(MAX_SPEED);
            }
        }
        for strand in &self.strands {
            let Rope { positions, velocities, .. } = &mut ropes[strand.id];
            if strand.exposure.is_some() {
                let points = positions.iter().zip(velocities);
                points.for_each(|(&position, velocity)| strand.accelerate(&self.weather, position, velocity));
                continue;
            }
            if strand.loss != Fine::ZERO {
                velocities.iter_mut().for_each(|velocity| *velocity -= *velocity * strand.loss);
            }
            let fall = Lean::from(strand.fall);
            velocities.iter_mut().for_each(|velocity| *velocity = (Lean::from(*velocity) + fall).into());
        }
        for knot in &mut self.knots {
            let node = &mut self.nodes[knot.end.node as usize];
            knot.falling =
                core::mem::replace(&mut ropes[knot.rope].velocities[knot.particle], node.start.linear);
            node.free.linear = if node.is_movable() { knot.falling } else { node.start.linear };
            node.velocity = node.free;
        }
    }

    /// Damps the twist of the bodies on the ends of ropes of sticks.
    pub(super) fn damp_twists(&mut self, ropes: &Store<Rope>) {
        for knot in self.knots.iter().filter(|knot| knot.end.carrier != knot.end.node) {
            let (rope, at) = (&ropes[knot.rope], knot.particle);
            if rope.props.subdivide || at > 0 && at < rope.tensions.len() {
                continue;
            }
            let axis =
                (rope.positions[at.max(1)] - rope.positions[at.max(1) - 1]).normalized().unwrap_or_default();
            let loss = self.clock.loss(rope.props.friction_pull.unwrap_or(rope.props.friction));
            let body = &mut self.nodes[knot.end.carrier as usize];
            let axis = unlocked(axis, body.rotor.map_or([true; 3], |rotor| rotor.locks));
            body.velocity.angular -= axis * (axis.dot(body.velocity.angular) * loss);
            body.free = body.velocity;
        }
    }

    /// Applies the spans' pulls, and moves every particle.
    pub(super) fn advance_ropes(&mut self, ropes: &mut Store<Rope>) {
        let h = Factor::ratio(self.clock.h.to_bits() << (62 - Fine::FRACTION_BITS));
        for knot in &mut self.knots {
            let node = &mut self.nodes[knot.end.node as usize];
            let velocity = node.velocity.linear.each_at_most(MAX_SPEED);
            ropes[knot.rope].velocities[knot.particle] = velocity;
            node.position += (Lean::from(velocity) * h).into();
            knot.holding += (velocity - knot.falling) * self.clock.force(knot.mass);
        }
        for strand in &self.strands {
            let rope = &mut ropes[strand.id];
            for span in &mut self.spans[strand.spans.clone()] {
                let forces = span.apply(rope, &mut self.segments, &self.clock);
                for (end, force) in span.ends.iter().zip(forces) {
                    if let Some(end) = end {
                        self.knots[(end.node - self.first_knot) as usize].holding -= force;
                    }
                }
            }
            for (position, velocity) in rope.positions.iter_mut().zip(&rope.velocities) {
                *position = (Lean::from(*position) + Lean::from(*velocity) * h).into();
            }
        }
    }

    /// Writes tensions and the solver's caches.
    pub(super) fn store_ropes(&self, ropes: &mut Store<Rope>) {
        for strand in &self.strands {
            let rope = &mut ropes[strand.id];
            rope.end_tensions = [Fx::ZERO; 2];
            rope.cache.rate = self.clock.rate;
            rope.cache.pulls.clear();
            rope.cache.paths.clear();
            rope.cache.forces.clear();
            for span in &self.spans[strand.spans.clone()] {
                let (last, sum) =
                    span.path.map_or_else(Default::default, |path| (path.impulse, path.impulse_sum));
                let (carried, force) = (self.clock.force(sum), span.force());
                let segments = &self.segments[span.segments.clone()];
                for (tension, segment) in rope.tensions[span.within_rope.clone()].iter_mut().zip(segments) {
                    *tension = carried + force(segment.pull_sum());
                }
                rope.cache.pulls.extend(segments.iter().map(Segment::pull));
                rope.cache.paths.push(last);
            }
            for (position, velocity) in rope.positions.iter_mut().zip(&mut rope.velocities) {
                stop_at_edge(position, velocity);
            }
        }
        for knot in &self.knots {
            let rope = &mut ropes[knot.rope];
            if knot.particle == 0 || knot.particle == rope.tensions.len() {
                rope.end_tensions[usize::from(knot.particle > 0)] = knot.holding.length();
            }
        }
    }

    /// Frees an end of each rope that bore more than its greatest force.
    pub(super) fn release_overloaded(&self, state: &mut State, islands: &mut Islands) {
        for strand in self.strands.iter().filter(|strand| state.release_if_overloaded(strand.id)) {
            islands.stir(strand.id.into());
        }
    }

    /// Writes the attachments' forces, and breaks those that bore too much.
    pub(super) fn store_attachments(&mut self, state: &mut State) {
        // A driving tie has no rows: it bears whatever the others on its particle do not.
        for tie in self.ties.iter().filter(|tie| tie.role != Role::Drives) {
            self.knots[(tie.node - self.first_knot) as usize].holding -= tie.force;
            if let Some(knot) = tie.anchor.node().checked_sub(self.first_knot) {
                self.knots[knot as usize].holding += tie.force;
            }
        }
        for knot in &self.knots {
            if let Some(driver) = knot.driver {
                self.ties[driver].force = knot.holding;
            }
        }
        for &(.., id) in &self.attachments {
            let attachment = &mut state.attachments[id];
            attachment.force = Vec3::ZERO;
            attachment.cache.clear();
            attachment.cache.resize(attachment.pins.len(), Wide::ZERO);
        }
        for tie in &self.ties {
            match tie.holder {
                Holder::Hook(id) => state.store_tied_grip(id, tie.force, tie.impulse),
                Holder::Pin(id, pin) => {
                    let attachment = &mut state.attachments[id];
                    attachment.force += tie.force;
                    attachment.cache[pin] = tie.impulse;
                }
            }
        }
        self.wires.slide_forces().for_each(|(id, force)| state.attachments[id].force = force);
        for &(.., id) in &self.attachments {
            let attachment = &mut state.attachments[id];
            let most = attachment.props.break_force.map_or(Wide::MAX, |force| Wide::product(force, force));
            if attachment.force.length_squared() > most {
                attachment.broken = true;
                state.header.raise(
                    EventKind::AttachmentBroke(id),
                    &attachment.props.name,
                    attachment.props.tag,
                );
            }
        }
    }
}
