//! Turns the state's ropes and attachments into knots, ties and spans for one tick.

use alloc::vec::Vec;

use super::Solver;
use super::chain::Segment;
use super::node::{Node, WORLD};
use super::ropes::{Knot, Strand};
use super::span::{End, Span};
use super::tie::{Anchor, Holder, Role, Tie};
use crate::attachment::Pin;

use crate::state::State;
use crate::{Attachment, AttachmentKind, BodyId, Fx, Rope, RopeId, Seat, Target, Vec3, Wide};

/// One particle of one attachment or hook. Sorting these gives each particle's update order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Hold {
    particle: (RopeId, u32),
    order: (i32, u64),
    holder: Holder,
}

/// Before every attachment, so that a hook takes no particle from one.
const HOOK_ORDER: (i32, u64) = (i32::MIN, 0);

#[derive(Default)]
pub(super) struct Layout {
    holds: Vec<Hold>,
    /// The particles that are nodes, in the order of those nodes.
    knotted: Vec<(RopeId, u32)>,
    /// For each tie that leads or drives, its update order and its index.
    pub leads: Vec<((i32, u64), usize)>,
}

impl Layout {
    fn find_knots(&mut self, state: &State, takes_part: impl Fn(RopeId) -> bool) {
        self.holds.clear();
        self.knotted.clear();
        for (id, attachment) in state.attachments.iter().filter(|(_, held)| {
            takes_part(held.rope) && held.acts(&state.ropes) && held.props.slide.is_none()
        }) {
            let order = (attachment.props.order, attachment.serial);
            for (index, pin) in attachment.pins.iter().enumerate() {
                let particle = self.knot(attachment.rope, pin.along, state);
                self.holds.push(Hold { particle, order, holder: Holder::Pin(id, index) });
                if let (Target::Rope(other), AttachmentKind::Dynamic) =
                    (attachment.target, attachment.props.kind)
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
        for (id, _) in state.ropes.iter().filter(|&(id, rope)| rope.segments() == 1 && takes_part(id)) {
            self.knotted.extend([(id, 0), (id, 1)]);
        }
        self.holds.sort_unstable();
        self.knotted.sort_unstable();
        self.knotted.dedup();
    }

    /// Makes a particle a node. A span of one segment has only a path, so it needs both its ends.
    fn knot(&mut self, id: RopeId, along: Fx, state: &State) -> (RopeId, u32) {
        let (index, last) = (state.ropes[id].particle_at(along), state.ropes[id].segments());
        self.knotted.push((id, index));
        self.knotted
            .extend([0, last].into_iter().filter(|end| end.abs_diff(index) == 1).map(|end| (id, end)));
        (id, index)
    }

    fn knot_index(&self, particle: (RopeId, u32)) -> usize {
        self.knotted.partition_point(|&other| other < particle)
    }
}

impl Solver {
    /// Adds the knots to the nodes, after the bodies, and lists the ties and spans.
    pub(super) fn lay_out_ropes(
        &mut self,
        state: &State,
        takes_part: impl Fn(RopeId) -> bool,
        is_wired: impl Fn(RopeId) -> bool,
    ) {
        self.attachments.clear();
        // One that has broken is written once more, to clear its force.
        let written = |held: &Attachment| takes_part(held.rope) && (!held.broken || held.force != Vec3::ZERO);
        let attachments = state.attachments.iter().filter(|(_, held)| written(held));
        self.attachments.extend(attachments.map(|(id, held)| (held.props.order, held.serial, id)));
        self.attachments.sort_unstable();
        self.layout.find_knots(state, &takes_part);
        self.first_knot = self.nodes.len() as u32;
        self.knots.clear();
        for (&(id, index), node) in self.layout.knotted.iter().zip(self.first_knot..) {
            let (rope, end) = (&state.ropes[id], End { node, carrier: node, lever: Fx::ZERO });
            self.knots.push(Knot::new(id, index as usize, rope.particle_mass(index), end));
            self.nodes.push(Node::new(rope.positions[index as usize], Wide::ZERO));
        }
        self.list_ties(state);
        for knot in self.knots.iter().filter(|knot| knot.driver.is_none()) {
            self.nodes[knot.end.node as usize].set_mass(knot.mass);
        }
        self.strands.clear();
        self.spans.clear();
        let mut segments = 0;
        for (id, rope) in state.ropes.iter().filter(|&(id, _)| takes_part(id)) {
            let first_span = self.spans.len();
            if !is_wired(id) {
                self.list_spans(id, rope, segments);
                segments += rope.segments() as usize;
            }
            let (fall, loss) =
                (state.header.settings.gravity * self.clock.h, self.clock.loss(rope.props.damping));
            self.strands.push(Strand { id, spans: first_span..self.spans.len(), fall, loss, exposure: None });
        }
    }

    fn list_ties(&mut self, state: &State) {
        self.ties.clear();
        self.layout.leads.clear();
        let holds = core::mem::take(&mut self.layout.holds);
        for group in holds.chunk_by(|a, b| a.particle == b.particle) {
            let knot = self.layout.knot_index(group[0].particle);
            let node = self.first_knot + knot as u32;
            let mut is_led = false;
            for (rank, hold) in group.iter().rev().enumerate() {
                let (anchor, manner, impulse) = match hold.holder {
                    Holder::Hook(id) => {
                        let (anchor, impulse) = self.hook_anchor(id, state);
                        (anchor, (AttachmentKind::Dynamic, Wide::ZERO), impulse)
                    }
                    Holder::Pin(id, pin) => {
                        let held = &state.attachments[id];
                        let impulse = held.cache.get(pin).copied().unwrap_or_default();
                        (
                            self.anchor(held, &held.pins[pin], state),
                            (held.props.kind, held.props.compliance),
                            impulse,
                        )
                    }
                };
                let is_immovable = !matches!(anchor, Anchor::Knot { .. })
                    && !self.nodes[anchor.node() as usize].is_movable();
                let role = match manner {
                    (AttachmentKind::Static, _) if rank > 0 => continue,
                    (AttachmentKind::Static, _) => Role::Drives,
                    (_, compliance) if compliance > Wide::ZERO => Role::Spring(compliance),
                    _ if is_led => Role::Overruled,
                    _ if is_immovable => Role::Drives,
                    _ => Role::Leads,
                };
                if matches!(role, Role::Drives | Role::Leads) {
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
                let impulse = impulse.abs() * self.clock.since(state.ropes[hold.particle.0].cache.rate);
                self.ties.push(Tie { holder: hold.holder, node, anchor, role, force: Vec3::ZERO, impulse });
            }
        }
        self.layout.holds = holds;
        self.layout.leads.sort_unstable();
    }

    fn anchor(&self, attachment: &Attachment, pin: &Pin, state: &State) -> Anchor {
        match attachment.target {
            Target::World => Anchor::Point(pin.anchor),
            Target::Body(id) => self.body_anchor(id, pin.anchor, state),
            Target::Rope(rope) | Target::RopeAt(rope, _) => {
                let (index, offset) = (state.ropes[rope].particle_at(pin.target_along), pin.anchor);
                match attachment.props.kind {
                    AttachmentKind::Static => Anchor::Particle { rope, index: index as usize, offset },
                    AttachmentKind::Dynamic => Anchor::Knot {
                        node: self.first_knot + self.layout.knot_index((rope, index)) as u32,
                        offset,
                    },
                }
            }
        }
    }

    /// A point that is given in a body's space.
    pub(super) fn body_anchor(&self, id: BodyId, point: Vec3, state: &State) -> Anchor {
        match self.node_of(id) {
            WORLD => Anchor::Point(state.bodies[id].pose.to_world(point)),
            node => Anchor::Body { node, lever: point - state.bodies[id].spread.center },
        }
    }

    /// The node of a particle, if it is a knot.
    pub(super) fn knot_node(&self, particle: (RopeId, u32)) -> Option<u32> {
        self.layout.knotted.binary_search(&particle).ok().map(|knot| self.first_knot + knot as u32)
    }

    fn list_spans(&mut self, id: RopeId, rope: &Rope, first_segment: usize) {
        let (count, first_span) = (rope.segments() as usize, self.spans.len());
        let knots = self.layout.knot_index((id, 0))..self.layout.knot_index((id, u32::MAX));
        let stops =
            self.knots[knots].iter().map(|knot| (knot.particle, Some(knot.end))).chain([(count, None)]);
        let (mut from, lengthening) = ((0, None), self.clock.since(rope.cache.rate));
        for to in stops {
            if to.0 > from.0 {
                let impulse =
                    rope.cache.paths.get(self.spans.len() - first_span).copied().unwrap_or_default();
                let (impulse, ends) = (impulse.max(Wide::ZERO) * lengthening, [from.1, to.1]);
                self.spans.push(Span::new(
                    (id, rope),
                    from.0..to.0,
                    first_segment + from.0,
                    ends,
                    impulse,
                    &self.nodes,
                    &self.clock,
                ));
            }
            from = to;
        }
        let squared = lengthening * lengthening;
        self.segments.resize(self.segments.len().max(first_segment + count), Segment::default());
        let pulls = rope.cache.pulls.iter().copied().chain(core::iter::repeat(Fx::ZERO));
        for (segment, pull) in self.segments[first_segment..][..count].iter_mut().zip(pulls) {
            segment.resume(if squared == Fx::ONE { pull } else { pull * squared });
        }
        // A lone segment has no chain to overwrite a pull from before it was cut off.
        for span in self.spans[first_span..].iter().filter(|span| span.segments.len() == 1) {
            self.segments[span.segments.start].resume(Fx::ZERO);
        }
    }
}
