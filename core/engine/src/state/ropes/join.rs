//! Joins two ropes into one, with all that sits on them.

use tautline_base::error::{Checked, require};

use super::tie::check_gap;
use crate::model::attachment::Pin;
use crate::state::State;
use crate::{Error, EventKind, Fx, Rope, RopeEnd, RopeId, Target};

impl Rope {
    fn along_end(&self, end: RopeEnd) -> Fx {
        if end == RopeEnd::Start { Fx::ZERO } else { self.rest_length }
    }
}

impl State {
    /// The first rope takes in the second.
    pub fn join(
        &mut self,
        ends @ [(id, end), (gone, other_end)]: [(RopeId, RopeEnd); 2],
    ) -> Result<(), Error> {
        self.expect_held_places();
        let (rope, other) = (self.ropes.find(id)?, self.ropes.find(gone)?);
        let mut joined = self.joined(ends).map_err(|fault| fault.of("rope", &rope.props.name))?;
        let (lengths, is_reversed) = ([rope.rest_length, other.rest_length], end == other_end);
        let offsets = if end == RopeEnd::End { [Fx::ZERO, lengths[0]] } else { [lengths[1], Fx::ZERO] };
        let own_place = |along: Fx| (id, offsets[0] + along);
        let others_place = |along: Fx| {
            (id, offsets[1] + if is_reversed { (lengths[1] - along).max(Fx::ZERO) } else { along })
        };

        let names = [rope, other].map(|rope| (&rope.props.name, rope.props.tag));
        self.header.raise_between(EventKind::RopeJoined(id, gone), names);
        self.wake_around(id);
        self.wake_around(gone);
        if is_reversed {
            self.reverse_attachments(gone);
        }
        self.shift_places(id, own_place);
        let speaker = self.ropes[id].speaker;
        self.shift_places(gone, others_place);
        (joined.speaker, joined.rest) = (speaker.or(self.ropes[id].speaker), self.ropes[id].rest);
        self.ropes[id].clone_from(&joined);
        self.ropes.remove(gone)?;
        self.shift_touches(id, own_place);
        self.shift_touches(gone, others_place);
        self.lose_splices(id)
    }

    fn joined(&self, ends @ [(id, end), (gone, other_end)]: [(RopeId, RopeEnd); 2]) -> Checked<Rope> {
        require(id != gone, "other", "is the rope itself; tie its ends together to make a ring")?;
        let (rope, mut other) = (self.ropes[id].clone(), self.ropes[gone].clone());
        require(
            rope.props.enabled == other.props.enabled,
            "other",
            "must be enabled if the rope is, and only then",
        )?;
        check_gap(
            "other",
            ends.map(|(id, end)| self.ropes[id].vertex_at(self.ropes[id].along_end(end)).position),
        )?;
        let is_held = |(id, end): (RopeId, RopeEnd)| {
            let rope = &self.ropes[id];
            self.held_places(id).any(|along| rope.particle_at(along) == rope.particle_at(rope.along_end(end)))
        };
        if end == other_end {
            other.reverse();
        }
        rope.joined(end, other, ends.into_iter().any(is_held))
    }

    /// Readies what holds a rope for its places to be counted from the other end.
    fn reverse_attachments(&mut self, id: RopeId) {
        self.attachments.change_mentioning(id, |held| {
            if held.actor == id {
                held.pins.reverse();
                held.cache.reverse();
                held.props.slide.iter_mut().for_each(|slide| slide.speed = -slide.speed);
            }
        });
    }

    /// Takes away the pins that held the two ends to each other, and any attachment that had no others.
    fn lose_splices(&mut self, id: RopeId) -> Result<(), Error> {
        for holder in self.attachments.list_mentioning(id) {
            let (rope, held) = (&self.ropes[id], &mut self.attachments[holder]);
            if held.actor != id
                || held.target != Target::Rope(id)
                || held.broken
                || held.props.slide.is_some()
            {
                continue;
            }
            held.pins.retain(|pin: &Pin| rope.particle_at(pin.along) != rope.particle_at(pin.target_along));
            if held.pins.is_empty() {
                self.header.raise(EventKind::AttachmentLost(holder), &held.props.name, held.props.tag);
                self.attachments.remove(holder)?;
            }
        }
        Ok(())
    }
}
