//! What holds a rope's two ends: binding them, and letting go above the rope's greatest force.

use alloc::format;

use tautline_base::error::{Checked, require, within};
use tautline_base::limits::MAX_SIZE;

use crate::state::State;
use crate::state::trees::Trees;
use crate::{
    Attachment, AttachmentDef, AttachmentId, AttachmentKind, Error, EventKind, Filter, Fx, Name, ParticleSet,
    Place, Rope, RopeDef, RopeId, Target,
};

/// For the start and the end, what to attach it to.
pub(crate) type Binding = [Option<Target>; 2];

impl Attachment {
    /// Whether it is whole, and holds the start (0) or end (1) of a rope or a rod, or pulls on it as a target.
    fn holds_end(&self, id: ParticleSet, end: usize, state: &State) -> bool {
        let line = state.particles(id);
        let is_end = |along| line.particle_at(along) == [0, line.last_particle()][end];
        let pulls_on_it = self.target.set() == Some(id) && self.props.kind == AttachmentKind::Dynamic;
        !self.broken
            && (self.actor == id
                && self.props.slide.is_none()
                && self.pins.iter().any(|pin| is_end(pin.along))
                || pulls_on_it && self.pins.iter().any(|pin| is_end(pin.target_along)))
    }
}

impl State {
    /// For a rope's start and end, the attachment that holds it and is updated last.
    pub fn end_attachments(&self, id: RopeId) -> [Option<AttachmentId>; 2] {
        [0, 1].map(|end| {
            let holders =
                self.attachments.mentioning(id).filter(|(_, held)| held.holds_end(id.into(), end, self));
            holders
                .max_by_key(|&(holder, held)| (held.props.order, held.serial, holder))
                .map(|(holder, _)| holder)
        })
    }

    pub fn bind_ends(&mut self, id: RopeId, radius: Fx, trees: &Trees) -> Result<(), Error> {
        self.attachments.expect_search();
        let rope = self.ropes.find(id)?;
        let is_free = self.end_attachments(id).map(|holder| holder.is_none());
        let binding = self.bodies_near_ends(rope, radius, is_free, trees);
        let binding = binding.map_err(|fault| fault.of("rope", &rope.props.name))?;
        self.check_room_for(binding)?;
        self.bind(id, binding)
    }

    /// What a rope that is about to be made is to be attached to.
    pub fn first_binding(&mut self, rope: &Rope, def: &RopeDef, trees: &Trees) -> Result<Binding, Error> {
        let is_static = [def.static_start, def.static_end];
        let near = |radius| self.bodies_near_ends(rope, radius, is_static.map(|is_static| !is_static), trees);
        let near = def.bind_radius.map_or(Ok([None; 2]), near);
        let near = near.map_err(|fault| fault.of("rope", &def.props.name))?;
        let binding = [0, 1].map(|end| near[end].or(is_static[end].then_some(Target::World)));
        self.check_room_for(binding).map(|()| binding)
    }

    /// Makes the attachments of a binding that has been checked.
    pub fn bind(&mut self, id: RopeId, binding: Binding) -> Result<(), Error> {
        for (target, (place, word)) in binding.into_iter().zip([(Place::Start, "start"), (Place::End, "end")])
        {
            let (Some(target), props) = (target, &self.ropes[id].props) else { continue };
            let name = Name::from(format!("{}:{word}", props.name));
            let name = if props.name.is_empty() || name.check().is_err() { Name::default() } else { name };
            self.create_attachment(&AttachmentDef::new(id, place).target(target).name(name).tag(props.tag))?;
        }
        Ok(())
    }

    fn bodies_near_ends(
        &self,
        rope: &Rope,
        radius: Fx,
        is_free: [bool; 2],
        trees: &Trees,
    ) -> Checked<Binding> {
        within("bind_radius", radius, Fx::ZERO..=MAX_SIZE)?;
        let mut binding = [None; 2];
        for end in (0..2).filter(|&end| is_free[end]) {
            let point = rope.positions[[0, rope.positions.len() - 1][end]];
            let Some(hit) = self.searcher(trees).nearest_body(point, radius, Filter::default()) else {
                continue;
            };
            let is_in_reach = self.bodies[hit.body].pose.to_local(point).max_norm() <= MAX_SIZE;
            require(is_in_reach, "bind_radius", "finds a body whose origin is too far away to attach to")?;
            binding[end] = Some(hit.body.into());
        }
        Ok(binding)
    }

    fn check_room_for(&mut self, binding: Binding) -> Result<(), Error> {
        self.ask_attachment_room(binding.iter().flatten().count())
    }

    /// If a rope bore more than its greatest force, breaks the dynamic attachments and hooks at its end, or
    /// else those at its start. Tells whether any broke.
    pub fn release_if_overloaded(&mut self, id: RopeId) -> bool {
        let rope = &self.ropes[id];
        let Some(most) = rope.props.max_force else { return false };
        rope.tensions.iter().chain(&rope.end_tensions).any(|&tension| tension > most)
            && self.release_an_end(id.into())
    }

    /// The same for a rope or a rod that is known to have borne too much.
    pub fn release_an_end(&mut self, id: ParticleSet) -> bool {
        self.release_end(id, 1) || self.release_end(id, 0)
    }

    fn release_end(&mut self, id: ParticleSet, end: usize) -> bool {
        let mut has_released = self.break_pairs_at((id, [0, self.particles(id).last_particle()][end]));
        self.attachments.expect_search();
        while let Some(holder) = self.first_breakable(id, end) {
            let held = &mut self.attachments[holder];
            self.header.raise(EventKind::AttachmentBroke(holder), &held.props.name, held.props.tag);
            (held.broken, has_released) = (true, true);
            self.free_from(holder);
        }
        has_released
    }

    fn first_breakable(&self, id: ParticleSet, end: usize) -> Option<AttachmentId> {
        let can_break = |held: &Attachment| held.props.kind == AttachmentKind::Dynamic && held.acts(self);
        let holders = self.attachments.mentioning(id);
        holders
            .filter(|(_, held)| can_break(held) && held.holds_end(id, end, self))
            .map(|(holder, _)| holder)
            .min()
    }
}
