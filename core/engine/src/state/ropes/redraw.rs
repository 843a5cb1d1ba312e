//! Edits the drawn points of a rope, with what is attached to it.

use alloc::vec::Vec;

use tautline_base::error::{Checked, Fault, require};
use tautline_base::limits::MAX_SIZE;

use crate::model::attachment::Pin;
use crate::model::rope::redraw::{PointEdit, Remap};
use crate::state::State;
use crate::{Attachment, Error, Fx, Rope, RopeId, Target};

impl State {
    pub fn edit_point(&mut self, id: RopeId, index: u32, edit: PointEdit) -> Result<(), Error> {
        let involved = self.attachments.list_mentioning(id);
        let old = self.ropes.find(id)?;
        let blame = |fault: Fault| fault.of("rope", &old.props.name);
        let (mut rope, remap) = old.redrawn(index, edit).map_err(blame)?;
        let involved = involved.into_iter().map(|holder| (holder, &self.attachments[holder]));
        let pins = involved.map(|(holder, held)| Ok((holder, self.moved_pins(held, (id, &rope), &remap)?)));
        let pins = pins.collect::<Checked<Vec<_>>>().map_err(blame)?;
        self.wake_around(id);
        self.shift_places(id, |along| (id, remap.across(0, along)));
        rope.speaker = self.ropes[id].speaker;
        rope.ignored.clone_from(&self.ropes[id].ignored);
        self.ropes[id].clone_from(&rope);
        for (holder, pins) in pins {
            self.attachments[holder].pins.clone_from(&pins);
            self.attachments[holder].cache.clear();
        }
        Ok(())
    }

    /// An attachment's pins on a rope that is drawn again. They hold their particles where those now
    /// are, so that nothing jumps. Ropes that are tied together stay together.
    fn moved_pins(&self, held: &Attachment, (id, rope): (RopeId, &Rope), remap: &Remap) -> Checked<Vec<Pin>> {
        let nearest = |along: Fx| rope.particle_at(remap.across(0, along));
        let mut pins = held.pins.clone();
        for pin in &mut pins {
            if held.target == Target::Rope(id) {
                pin.target_along = rope.along_particle(nearest(pin.target_along));
            }
            if held.actor != id {
                continue;
            }
            pin.along = match held.props.slide {
                Some(_) => rope.within_slide_range(remap.across(0, pin.along)),
                None => rope.along_particle(nearest(pin.along)),
            };
            let position = rope.vertex_at(pin.along).position;
            match held.target {
                Target::World => pin.anchor = position,
                Target::Body(body) => {
                    pin.anchor = self.bodies[body].pose.to_local(position);
                    let problem = "would take a particle too far from the body that holds it";
                    require(pin.anchor.max_norm() <= MAX_SIZE, "point", problem)?;
                }
                target => {
                    let is_itself = target == Target::Rope(id) && pin.along == pin.target_along;
                    require(!is_itself, "point", "would leave a particle tied to itself")?;
                }
            }
        }
        pins.dedup_by_key(|pin| pin.along);
        Ok(pins)
    }
}
