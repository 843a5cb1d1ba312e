//! Raises the events of ropes that have a sound.

use crate::model::rope::sound::Speaker;
use crate::state::State;
use crate::{Error, EventKind, Fx, RopeId};

impl State {
    /// A sound moves nothing, so this wakes nothing.
    pub fn set_sound(&mut self, id: RopeId, place: Option<(u32, Fx)>) -> Result<(), Error> {
        let rope = self.ropes.find_mut(id)?;
        rope.set_sound(place).map_err(|fault| fault.of("rope", &rope.props.name))
    }

    /// Raises an event for each rope with a sound that has started moving or come to rest.
    pub fn listen_to_ropes(&mut self) {
        for slot in 0..self.ropes.slot_count() {
            let Some((id, rope)) = self.ropes.entry_at(slot) else { continue };
            let Some(speaker) = rope.speaker else { continue };
            let still = rope.stillness(speaker.still, self.header.settings.tick_rate);
            if still.is_some() != speaker.still.is_some() {
                let kind =
                    if still.is_some() { EventKind::RopeStarted(id) } else { EventKind::RopeStopped(id) };
                self.header.raise(kind, &rope.props.name, rope.props.tag);
            }
            if still != speaker.still {
                self.ropes[id].speaker = Some(Speaker { still, ..speaker });
            }
        }
    }
}
