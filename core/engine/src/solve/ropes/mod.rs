//! Moves ropes' particles through a substep, and writes the tick's forces back.

mod constraints;
mod layout;

use alloc::vec::Vec;
use core::borrow::Borrow;
use core::ops::Range;

pub(super) use constraints::{SpanIndex, TieIndex};
use layout::Layout;
use tautline_base::limits::{MAX_COORDINATE, MAX_SPEED};
use tautline_base::math::Fine;
use tautline_base::math::lean::{Factor, Lean};
use tautline_base::simd::Level;

use super::chain::{Segment, moved};
use super::clock::Clock;
use super::motion::stop_at_edge;
use super::node::{Node, NodeIndex};
use super::span::{End, Span};
use super::tie::{Holder, Role, Tie};
use super::weather::{Forces, Weather};
use crate::island::Islands;
use crate::model::body::unlocked;
use crate::model::particles::extremes::bounds;
use crate::model::twist::Twist;
use crate::state::State;
use crate::store::Store;
use crate::{AttachmentId, AttachmentKind, EventKind, Fx, ParticleSet, Rope, RopeId, Vec3, Wide};

/// The ropes that move during this tick, with the held particles of actors too.
#[derive(Default)]
pub(super) struct Ropes {
    pub simd: Level,
    pub layout: Layout,
    pub knots: Vec<Knot>,
    /// The node of the first knot.
    pub first_knot: NodeIndex,
    pub strands: Vec<Strand>,
    pub spans: Vec<Span>,
    pub segments: Vec<Segment>,
    pub ties: Vec<Tie>,
    /// In update order.
    attachments: Vec<(i32, u64, AttachmentId)>,
}

/// A rope that moves during this tick.
pub(super) struct Strand {
    pub id: RopeId,
    pub spans: Range<usize>,
    pub forces: Forces,
}

/// A particle that is a node, because something holds it or it is a rod's.
pub(super) struct Knot {
    pub owner: ParticleSet,
    pub particle: usize,
    pub end: End,
    /// The tie that drives it, if one does.
    pub driver: Option<usize>,
    /// Whether it is a rope's free end, with nothing on it.
    is_tip: bool,
    pub mass: Wide,
    /// The mass that hangs on it, but is in no node of its rig.
    pub borne: Wide,
    /// Its velocity in this substep with only gravity, damping, wind and water.
    falling: Vec3,
    /// The force of all its ties together, averaged over the tick.
    pub holding: Vec3,
    /// The pull of a coil that starts at it, which no row has felt.
    pub wound: Vec3,
}

impl Knot {
    pub fn new(owner: ParticleSet, particle: usize, mass: Wide, end: End) -> Self {
        Self {
            owner,
            particle,
            end,
            driver: None,
            is_tip: false,
            mass,
            borne: Wide::ZERO,
            falling: Vec3::ZERO,
            holding: Vec3::ZERO,
            wound: Vec3::ZERO,
        }
    }
}

/// The knots that are on ropes, each with its rope.
fn on_ropes<K: Borrow<Knot>>(knots: impl IntoIterator<Item = K>) -> impl Iterator<Item = (RopeId, K)> {
    knots.into_iter().map_while(|knot| Some((knot.borrow().owner.rope()?, knot)))
}

impl Ropes {
    pub fn forces_mut(&mut self) -> impl Iterator<Item = (ParticleSet, &mut Forces)> {
        self.strands.iter_mut().map(|strand| (strand.id.into(), &mut strand.forces))
    }

    /// Gives a rope's particle the velocity of its node, if that is a knot.
    pub fn take_velocity(&self, node: NodeIndex, velocity: Vec3, ropes: &mut Store<Rope>) {
        if let Some(knot) = self.knot_at(node)
            && let Some(rope) = knot.owner.rope()
        {
            ropes[rope].velocities[knot.particle] = velocity.shortened_into(MAX_SPEED);
        }
    }

    /// Puts each rigidly held particle on its anchor, in update order.
    pub fn place_held_particles(&self, state: &mut State, nodes: &mut [Node]) {
        for &(_, tie) in &self.layout.leads {
            let tie = &self.ties[tie];
            let position = tie.anchor.position(nodes, state).each_at_most(MAX_COORDINATE);
            let (knot, node) = (&self.knots[tie.node.among(self.first_knot)], &mut nodes[tie.node]);
            node.position = position;
            match knot.owner {
                ParticleSet::Rope(id) => state.ropes[id].positions[knot.particle] = position,
                ParticleSet::Actor(id) => state.actors[id].positions[knot.particle] = position,
            }
        }
    }

    /// Starts the knots' substep, and gives those that are driven their anchors' velocities.
    pub fn begin_knots(&mut self, state: &State, nodes: &mut [Node], clock: &Clock) {
        for knot in &self.knots {
            let node = &mut nodes[knot.end.node];
            let of_rope = knot.owner.rope().map(|id| Twist::along(state.ropes[id].velocities[knot.particle]));
            node.begin(of_rope.unwrap_or(node.velocity), clock.h);
        }
        for &(_, tie) in &self.layout.leads {
            let tie = &mut self.ties[tie];
            if tie.role != Role::Leads {
                let velocity = tie.anchor.velocity(nodes, state, clock).shortened_into(MAX_SPEED);
                match &mut tie.role {
                    Role::Steers(asked) => *asked = velocity,
                    _ => nodes[tie.node].start.linear = velocity,
                }
            }
        }
    }

    /// Applies gravity, damping, wind and water. A knot's entry in its rope keeps the velocity that it is
    /// expected to have, which is what its chains are stepped against.
    pub fn accelerate(&mut self, ropes: &mut Store<Rope>, nodes: &mut [Node], weather: &Weather) {
        for Strand { id, forces, .. } in &self.strands {
            let Rope { positions, velocities, .. } = &mut ropes[*id];
            if forces.exposure.is_some() {
                let points = positions.iter().zip(velocities);
                points.for_each(|(&position, velocity)| forces.accelerate(weather, position, velocity));
                continue;
            }
            if forces.loss != Fine::ZERO {
                velocities.iter_mut().for_each(|velocity| *velocity -= *velocity * forces.loss);
            }
            let fall = Lean::from(forces.fall);
            let accelerate = |velocity: &mut Vec3| *velocity = (Lean::from(*velocity) + fall).into();
            // Two vectors fill three of the processor's registers.
            let (pairs, rest) = velocities.as_chunks_mut::<2>();
            pairs.iter_mut().for_each(|pair| pair.iter_mut().for_each(accelerate));
            rest.iter_mut().for_each(accelerate);
        }
        for (rope, knot) in on_ropes(&mut self.knots) {
            let node = &mut nodes[knot.end.node];
            knot.falling = core::mem::replace(&mut ropes[rope].velocities[knot.particle], node.start.linear);
            node.free.linear = if node.is_movable() { knot.falling } else { node.start.linear };
            node.velocity = node.free;
        }
    }

    /// Damps the twist of the bodies on the ends of ropes of sticks.
    pub fn damp_twists(&self, ropes: &Store<Rope>, nodes: &mut [Node], clock: &Clock) {
        for (rope, knot) in on_ropes(&self.knots).filter(|(_, knot)| knot.end.carrier != knot.end.node) {
            let (rope, at) = (&ropes[rope], knot.particle);
            if rope.props.subdivide || at > 0 && at < rope.tensions.len() {
                continue;
            }
            let axis =
                (rope.positions[at.max(1)] - rope.positions[at.max(1) - 1]).normalized().unwrap_or_default();
            let loss = clock.loss(rope.props.friction_pull.unwrap_or(rope.props.friction));
            let body = &mut nodes[knot.end.carrier];
            let axis = unlocked(axis, body.rotor.map_or([true; 3], |rotor| rotor.locks));
            body.velocity.angular -= axis * (axis.dot(body.velocity.angular) * loss);
            body.free = body.velocity;
        }
    }

    /// Applies the spans' pulls, and moves every particle.
    pub fn advance(&mut self, ropes: &mut Store<Rope>, nodes: &mut [Node], clock: &Clock) {
        let h = Factor::small(clock.h.to_bits() << (64 - Fine::FRACTION_BITS));
        for (rope, knot) in on_ropes(&mut self.knots) {
            let node = &mut nodes[knot.end.node];
            let velocity = node.velocity.linear.shortened_into(MAX_SPEED);
            ropes[rope].velocities[knot.particle] = velocity;
            node.position = moved(node.position, velocity, h);
            knot.holding += (velocity - knot.falling) * clock.force(knot.mass);
        }
        for strand in &self.strands {
            let rope = &mut ropes[strand.id];
            for span in &mut self.spans[strand.spans.clone()] {
                let forces = span.apply(rope, &mut self.segments, h, clock);
                for (end, force) in span.ends.iter().zip(forces) {
                    if let Some(end) = end {
                        self.knots[end.node.among(self.first_knot)].holding -= force;
                    }
                }
            }
            // What is left: the ends of its spans, or all of a wire.
            let mut from = 0;
            for span in &self.spans[strand.spans.clone()] {
                rope.positions[from] = moved(rope.positions[from], rope.velocities[from], h);
                from = span.within_rope.end;
            }
            for (position, &velocity) in rope.positions[from..].iter_mut().zip(&rope.velocities[from..]) {
                *position = moved(*position, velocity, h);
            }
            for span in self.spans[strand.spans.clone()].iter().filter(|span| !span.has_chain()) {
                let tips = span.nodes().map(|node| self.knot_at(node).is_some_and(|knot| knot.is_tip));
                span.draw_in_tips(tips, rope, nodes);
            }
        }
    }

    /// Writes tensions and the solver's caches.
    pub fn store(&self, ropes: &mut Store<Rope>, clock: &Clock) {
        for strand in &self.strands {
            let rope = &mut ropes[strand.id];
            rope.end_tensions = [Fx::ZERO; 2];
            rope.cache.rate = clock.rate;
            // A rope rings after a snatch, and long substeps at once would turn that into stretch.
            rope.cache.snatch_rate = rope.cache.snatch_rate.half();
            rope.cache.pulls.clear();
            rope.cache.paths.clear();
            rope.cache.forces.clear();
            for span in &self.spans[strand.spans.clone()] {
                let (last, sum) = span
                    .path
                    .map_or_else(Default::default, |path| ((path.impulse, path.foreseen), path.impulse_sum));
                let (carried, force) = (clock.force(sum), span.gauge.force());
                let segments = &self.segments[span.segments.clone()];
                for (tension, segment) in rope.tensions[span.within_rope.clone()].iter_mut().zip(segments) {
                    *tension = carried + force(segment.pull_sum());
                }
                rope.cache.pulls.extend(segments.iter().map(Segment::pull));
                rope.cache.paths.push(last);
                if let Some(path) = span.path.as_ref().filter(|_| span.has_chain()) {
                    rope.cache.snatch_rate = rope.cache.snatch_rate.max(path.snatch_rate);
                }
            }
            if bounds(&rope.positions, self.simd).max_norm() > MAX_COORDINATE {
                for (position, velocity) in rope.positions.iter_mut().zip(&mut rope.velocities) {
                    stop_at_edge(position, velocity);
                }
            }
        }
        for (rope, knot) in on_ropes(&self.knots) {
            let rope = &mut ropes[rope];
            if knot.particle == 0 || knot.particle == rope.tensions.len() {
                rope.end_tensions[usize::from(knot.particle > 0)] = knot.holding.length();
            }
        }
    }

    /// Frees an end of each rope that bore more than its greatest force.
    pub fn release_overloaded(&self, state: &mut State, islands: &mut Islands) {
        for strand in self.strands.iter().filter(|strand| state.release_if_overloaded(strand.id)) {
            islands.stir(strand.id.into());
        }
    }

    /// Writes the attachments' forces, and breaks those that bore too much.
    pub fn store_attachments(
        &mut self,
        state: &mut State,
        slides: impl Iterator<Item = (AttachmentId, Vec3)>,
    ) {
        for &(.., id) in &self.attachments {
            let attachment = &mut state.attachments[id];
            attachment.force = Vec3::ZERO;
            attachment.cache.clear();
            attachment.cache.resize(attachment.pins.len(), Wide::ZERO);
        }
        for (id, force) in slides {
            state.attachments[id].force = force;
            let held = &state.attachments[id];
            if let Some(node) =
                self.tied_node(held, state).filter(|_| held.props.kind == AttachmentKind::Dynamic)
            {
                self.knots[node.among(self.first_knot)].holding += force;
            }
        }
        // A driving tie has no rows: it bears whatever the others on its particle do not.
        for tie in self.ties.iter_mut().filter(|tie| tie.role != Role::Drives) {
            if tie.role == Role::Leads {
                tie.force -= self.knots[tie.node.among(self.first_knot)].wound;
            }
            self.knots[tie.node.among(self.first_knot)].holding -= tie.force;
            if let Some(knot) = tie.other_node().since(self.first_knot) {
                self.knots[knot].holding += tie.force;
            }
        }
        for knot in &self.knots {
            if let Some(driver) = knot.driver {
                self.ties[driver].force = knot.holding;
            }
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
                state.free_from(id);
            }
        }
    }
}
