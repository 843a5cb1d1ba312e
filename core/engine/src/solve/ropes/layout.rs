//! Turns the state's ropes, actors and attachments into knots, ties and spans for one tick.

use alloc::vec::Vec;
use core::ops::Range;

use super::{Knot, Ropes, Strand};
use crate::model::attachment::Pin;
use crate::solve::bodies::Bodies;
use crate::solve::chain::Segment;
use crate::solve::clock::Clock;
use crate::solve::node::{Node, NodeIndex, WORLD};
use crate::solve::span::{End, Span};
use crate::solve::tie::{Anchor, Holder, Role, Tie};
use crate::solve::weather::Forces;
use crate::state::State;
use crate::state::rigging::PairId;
use crate::{
    Attachment, AttachmentKind, BodyId, Fx, ParticleSet, Quat, Rope, RopeId, Seat, Target, Vec3, Wide,
};

/// One particle of one attachment or hook. Sorting these gives each particle's update order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Hold {
    particle: (ParticleSet, u32),
    order: (i32, u64),
    holder: Holder,
}

/// Before every attachment, so that a hook takes no particle from one.
const HOOK_ORDER: (i32, u64) = (i32::MIN, 0);

#[derive(Default)]
pub(in crate::solve) struct Layout {
    holds: Vec<Hold>,
    /// The particles that are nodes, in the order of those nodes.
    knotted: Vec<(ParticleSet, u32)>,
    /// Those of them that are free ends. A span of one segment has only a path, so it needs both its ends.
    tips: Vec<(ParticleSet, u32)>,
    /// For each tie that leads or drives, its update order and its index.
    pub leads: Vec<((i32, u64), usize)>,
}

impl Layout {
    fn find_knots(
        &mut self,
        state: &State,
        takes_part: impl Fn(ParticleSet) -> bool,
        is_wired: impl Fn(RopeId) -> bool,
    ) {
        self.holds.clear();
        self.knotted.clear();
        for (id, attachment) in
            state.attachments.iter().filter(|(_, held)| takes_part(held.actor) && held.acts(state))
        {
            if attachment.props.slide.is_some() {
                attachment
                    .target
                    .set()
                    .into_iter()
                    .for_each(|tied| _ = self.knot(tied, attachment.pins[0].target_along, state));
                continue;
            }
            let order = (attachment.props.order, attachment.serial);
            for (index, pin) in attachment.pins.iter().enumerate() {
                let particle = self.knot(attachment.actor, pin.along, state);
                self.holds.push(Hold { particle, order, holder: Holder::Pin(id, index) });
                if let (Some(other), AttachmentKind::Dynamic) =
                    (attachment.target.set(), attachment.props.kind)
                {
                    self.knot(other, pin.target_along, state);
                }
            }
        }
        for grip in state.grips() {
            let places = grip.particle_first().map(Seat::along);
            if places.iter().flatten().all(|&(rope, _)| takes_part(rope)) {
                let [particle, _] =
                    places.map(|place| place.map(|(rope, along)| self.knot(rope, along, state)));
                let held = particle.filter(|_| grip.is_tie());
                self.holds.extend(held.map(|particle| Hold {
                    particle,
                    order: HOOK_ORDER,
                    holder: Holder::Hook(grip.id),
                }));
            }
        }
        self.tips.clear();
        for (id, rope) in state.ropes.iter() {
            if rope.segments() == 1 && takes_part(id.into()) && !is_wired(id) {
                self.tips.extend([(id.into(), 0), (id.into(), 1)]);
            } else if rope.is_uneven() && takes_part(id.into()) && !is_wired(id) {
                // A span's segments are equal.
                rope.seams().for_each(|seam| _ = self.knot(id.into(), rope.along_particle(seam), state));
            }
        }
        for (id, rod) in state.actors.iter().filter(|&(id, actor)| actor.is_rod() && takes_part(id.into())) {
            self.knotted.extend((0..rod.positions.len() as u32).map(|index| (id.into(), index)));
        }
        self.holds.sort_unstable();
        self.knotted.sort_unstable();
        self.knotted.dedup();
        self.add_tips(state, is_wired);
    }

    fn add_tips(&mut self, state: &State, is_wired: impl Fn(RopeId) -> bool) {
        for &(set, index) in &self.knotted {
            if let Some(rope) = set.rope() {
                let ends = [0, state.ropes[rope].segments()].into_iter();
                let beside = ends.filter(|end| end.abs_diff(index) == 1 && !is_wired(rope));
                self.tips.extend(beside.map(|end| (set, end)));
            }
        }
        self.tips.retain(|tip| self.knotted.binary_search(tip).is_err());
        if !self.tips.is_empty() {
            self.tips.sort_unstable();
            self.tips.dedup();
            self.knotted.extend(&self.tips);
            self.knotted.sort_unstable();
        }
    }

    /// Makes a particle a node.
    fn knot(&mut self, set: ParticleSet, along: Fx, state: &State) -> (ParticleSet, u32) {
        let index = state.particles(set).particle_at(along);
        self.knotted.push((set, index));
        (set, index)
    }

    pub fn knots_of(&self, set: ParticleSet) -> Range<usize> {
        self.knot_index((set, 0))..self.knot_index((set, u32::MAX))
    }

    fn knot_index(&self, particle: (ParticleSet, u32)) -> usize {
        self.knotted.partition_point(|&other| other < particle)
    }
}

impl Ropes {
    /// Adds the knots to the nodes, after the bodies, and lists the ties and spans.
    pub(in crate::solve) fn lay_out(
        &mut self,
        state: &State,
        takes_part: impl Fn(ParticleSet) -> bool,
        is_wired: impl Fn(RopeId) -> bool,
        bodies: &mut Bodies,
        clock: &Clock,
    ) {
        self.attachments.clear();
        // One that has broken is written once more, to clear its force.
        let written =
            |held: &Attachment| takes_part(held.actor) && (!held.broken || held.force != Vec3::ZERO);
        let attachments = state.attachments.iter().filter(|(_, held)| written(held));
        self.attachments.extend(attachments.map(|(id, held)| (held.props.order, held.serial, id)));
        self.attachments.sort_unstable();
        self.layout.find_knots(state, &takes_part, &is_wired);
        self.first_knot = NodeIndex::new(bodies.nodes.len());
        self.knots.clear();
        for (&(set, index), node) in self.layout.knotted.iter().zip(self.first_knot.onwards()) {
            let (particles, end) = (state.particles(set), End { node, carrier: node, lever: Fx::ZERO });
            let mut knot = Knot::new(set, index as usize, particles.particle_mass(index), end);
            let node = Node::append(&mut bodies.nodes);
            node.position = particles.motion()[0][index as usize];
            match set {
                ParticleSet::Rope(id) => knot.borne = state.ropes[id].props.mass.into(),
                ParticleSet::Actor(id) if state.is_rod(set) => {
                    node.orient(&state.actors[id], knot.particle, knot.mass)
                }
                ParticleSet::Actor(id) => node.velocity.linear = state.actors[id].velocities[knot.particle],
            }
            self.knots.push(knot);
        }
        for &tip in &self.layout.tips {
            self.knots[self.layout.knot_index(tip)].is_tip = true;
        }
        self.list_ties(state, bodies, clock);
        for knot in self.knots.iter().filter(|knot| knot.driver.is_none()) {
            bodies.nodes[knot.end.node].set_mass(knot.mass);
        }
        self.strands.clear();
        let (mut segments, mut spans, mut knots) = (0, 0, 0..0);
        for (id, rope) in state.ropes.iter().filter(|&(id, _)| takes_part(id.into())) {
            let first_span = spans;
            let (set, later) = (ParticleSet::from(id), &self.layout.knotted[knots.end..]);
            let before = later.iter().take_while(|knot| knot.0 < set).count();
            let count = later[before..].iter().take_while(|knot| knot.0 == set).count();
            knots = knots.end + before..knots.end + before + count;
            if !is_wired(id) {
                spans = self.list_spans((id, rope), knots.clone(), first_span, segments, bodies, clock);
                segments += rope.segments() as usize;
            }
            let forces = Forces::new(&state.header.settings, rope.props.damping, clock);
            self.spans[first_span..spans].iter_mut().for_each(|span| span.fall = forces.fall);
            self.strands.push(Strand { id, spans: first_span..spans, forces });
        }
        self.spans.truncate(spans);
    }

    fn list_ties(&mut self, state: &State, bodies: &Bodies, clock: &Clock) {
        self.ties.clear();
        self.layout.leads.clear();
        let (holds, mut knot) = (core::mem::take(&mut self.layout.holds), 0);
        for group in holds.chunk_by(|a, b| a.particle == b.particle) {
            knot +=
                self.layout.knotted[knot..].iter().take_while(|&&other| other != group[0].particle).count();
            let node = self.first_knot.plus(knot);
            let (mut is_led, is_rod) = (false, bodies.nodes[node].rotor.is_some());
            for (rank, hold) in group.iter().rev().enumerate() {
                let (anchor, manner, impulse) = match hold.holder {
                    Holder::Hook(id) => {
                        let (anchor, impulse) = self.hook_anchor(id, state, bodies);
                        (anchor, (AttachmentKind::Dynamic, Wide::ZERO), impulse)
                    }
                    Holder::Pin(id, pin) => {
                        let held = &state.attachments[id];
                        let impulse = held.cache.get(pin).copied().unwrap_or_default();
                        (
                            self.anchor(held, &held.pins[pin], state, bodies),
                            (held.props.kind, held.props.compliance),
                            impulse,
                        )
                    }
                };
                let is_immovable =
                    !matches!(anchor, Anchor::Knot { .. }) && !bodies.nodes[anchor.node()].is_movable();
                let role = match manner {
                    (AttachmentKind::Static, _) if rank > 0 => continue,
                    (AttachmentKind::Static, _) if is_rod => Role::Steers(Vec3::ZERO),
                    (AttachmentKind::Static, _) => Role::Drives,
                    (_, compliance) if compliance > Wide::ZERO => Role::Spring(compliance),
                    _ if is_led => Role::Overruled,
                    _ if is_immovable && !is_rod => Role::Drives,
                    _ => Role::Leads,
                };
                if matches!(role, Role::Drives | Role::Steers(_) | Role::Leads) {
                    is_led = true;
                    self.layout.leads.push((hold.order, self.ties.len()));
                }
                match (role, anchor) {
                    (Role::Drives, _) => self.knots[knot].driver = Some(self.ties.len()),
                    (Role::Leads, Anchor::Body { node: carrier, lever }) => {
                        self.knots[knot].end = End { node, carrier, lever: lever.rough_length() };
                    }
                    _ => {}
                }
                let since =
                    hold.particle.0.rope().map_or(Fx::ONE, |id| clock.since(state.ropes[id].cache.rate));
                let (holder, impulse, turn) =
                    (hold.holder, impulse.abs() * since, Self::turn(hold.holder, anchor, state));
                self.ties.push(Tie { holder, node, anchor, role, turn, force: Vec3::ZERO, impulse });
            }
        }
        self.layout.holds = holds;
        self.layout.leads.sort_unstable();
    }

    fn anchor(&self, attachment: &Attachment, pin: &Pin, state: &State, bodies: &Bodies) -> Anchor {
        match attachment.target {
            Target::World => Anchor::Point(pin.anchor),
            Target::Body(id) => self.body_anchor(id, pin.anchor, state, bodies),
            Target::Rope(rope) | Target::RopeAt(rope, _) => {
                self.particle_anchor(rope.into(), attachment, pin, state)
            }
            Target::Actor(actor) | Target::ActorAt(actor, _) => {
                self.particle_anchor(actor.into(), attachment, pin, state)
            }
        }
    }

    fn particle_anchor(&self, set: ParticleSet, attachment: &Attachment, pin: &Pin, state: &State) -> Anchor {
        let (index, offset) = (state.particles(set).particle_at(pin.target_along), pin.anchor);
        let node = self.first_knot.plus(self.layout.knot_index((set, index)));
        match attachment.props.kind {
            _ if state.is_rod(set) => Anchor::Body { node, lever: offset },
            AttachmentKind::Static => Anchor::Particle { set, index: index as usize, offset },
            AttachmentKind::Dynamic => Anchor::Knot { node, offset },
        }
    }

    /// The rotation at which a pin holds its particle, if it does, in the space of its anchor's node.
    #[inline]
    fn turn(holder: Holder, anchor: Anchor, state: &State) -> Option<Quat> {
        let Holder::Pin(id, pin) = holder else { return None };
        let (held, turn) = (&state.attachments[id], *state.attachments[id].turns.get(pin)?);
        let is_fixed = anchor.node() == WORLD;
        Some(if is_fixed {
            state.target_frame(held.target, held.pins[pin].target_along).rotation * turn
        } else {
            turn
        })
    }

    #[inline]
    pub(super) fn knot_at(&self, node: NodeIndex) -> Option<&Knot> {
        self.knots.get(node.since(self.first_knot)?)
    }

    /// What a pair that is a tie holds its particle to, and the size of its last impulse.
    fn hook_anchor(&self, id: PairId, state: &State, bodies: &Bodies) -> (Anchor, Wide) {
        let grip = state.grip(id).expect("it was listed");
        let anchor = match grip.particle_first()[1] {
            Seat::Body(body, frame) => self.body_anchor(body, frame.position + grip.play(), state, bodies),
            seat => {
                let node = seat.particle(state).and_then(|particle| self.knot_node(particle));
                Anchor::Knot { node: node.expect("both its particles are knots"), offset: grip.play() }
            }
        };
        (anchor, grip.cache().impulses[0])
    }

    /// A point that is given in a body's space.
    pub(super) fn body_anchor(&self, id: BodyId, point: Vec3, state: &State, bodies: &Bodies) -> Anchor {
        match bodies.node_of(id) {
            WORLD => Anchor::Point(state.bodies[id].pose.to_world(point)),
            node => Anchor::Body { node, lever: point - state.bodies[id].spread.center },
        }
    }

    /// The node of a particle, if it is a knot.
    pub(in crate::solve) fn knot_node(&self, particle: (ParticleSet, u32)) -> Option<NodeIndex> {
        self.layout.knotted.binary_search(&particle).ok().map(|knot| self.first_knot.plus(knot))
    }

    /// The node of the particle that is the target of an attachment that slides, if one is.
    pub(in crate::solve) fn tied_node(&self, held: &Attachment, state: &State) -> Option<NodeIndex> {
        let set = held.target.set()?;
        self.knot_node((set, state.particles(set).particle_at(held.pins[0].target_along)))
    }

    /// Writes a rope's spans over those of the last tick, and tells where they end.
    fn list_spans(
        &mut self,
        (id, rope): (RopeId, &Rope),
        knots: Range<usize>,
        first_span: usize,
        first_segment: usize,
        bodies: &Bodies,
        clock: &Clock,
    ) -> usize {
        let (count, mut place) = (rope.segments() as usize, first_span);
        let stops =
            self.knots[knots].iter().map(|knot| (knot.particle, Some(knot.end))).chain([(count, None)]);
        let (mut from, lengthening) = ((0, None), clock.since(rope.cache.rate));
        for to in stops {
            if to.0 > from.0 {
                let (impulse, foreseen) =
                    rope.cache.paths.get(place - first_span).copied().unwrap_or_default();
                let (at, ends) = ((&mut self.spans, place), [from.1, to.1]);
                Span::put(at, (id, rope), from.0..to.0, first_segment + from.0, ends, (*clock, self.simd))
                    .resume((impulse.max(Wide::ZERO) * lengthening, foreseen), &bodies.nodes);
                place += 1;
            }
            from = to;
        }
        let squared = lengthening * lengthening;
        self.segments.resize(self.segments.len().max(first_segment + count), Segment::default());
        let (known, new) =
            self.segments[first_segment..][..count].split_at_mut(rope.cache.pulls.len().min(count));
        for (segment, &pull) in known.iter_mut().zip(&rope.cache.pulls) {
            segment.resume(if squared == Fx::ONE { pull } else { pull * squared });
        }
        new.iter_mut().for_each(|segment| segment.resume(Fx::ZERO));
        // A lone segment has no chain to overwrite a pull from before it was cut off.
        for span in self.spans[first_span..place].iter().filter(|span| span.segments.len() == 1) {
            self.segments[span.segments.start].resume(Fx::ZERO);
        }
        place
    }
}
