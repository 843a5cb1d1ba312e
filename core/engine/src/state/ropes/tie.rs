//! Ties a rope onto a rope. A tie is an attachment that slides along the second, with a particle of the first as its target.

use alloc::vec::Vec;
use alloc::{format, vec};

use tautline_base::error::{Checked, Fault, require, within};
use tautline_base::limits::{MAX_FORCE, MAX_SEGMENTS, MAX_TIE_GAP};

use crate::model::attachment::{Pin, TieDef};
use crate::state::State;
use crate::{Attachment, AttachmentId, AttachmentProps, Error, Fx, Slide, Target, Vec3};

/// For two places that are to become one.
pub(super) fn check_gap(field: &'static str, [a, b]: [Vec3; 2]) -> Checked {
    if a.distance(b) <= MAX_TIE_GAP {
        return Ok(());
    }
    let problem = format!(
        "is {} m from the place that it is to meet, but may be {MAX_TIE_GAP} m at most",
        a.distance(b)
    );
    Err(Fault::new(field, problem))
}

impl State {
    pub fn tie(&mut self, tie: &TieDef) -> Result<AttachmentId, Error> {
        let rope = self.ropes.find(tie.rope)?;
        self.ropes.find(tie.onto)?;
        let pin = self.pin_of(tie).map_err(|fault| fault.of("rope", &rope.props.name))?;
        let is_new = rope.along_particle(rope.particle_at(pin.target_along)) != pin.target_along;
        self.ask_particle_room(is_new.into())?;
        let id = self.attachments.insert(Attachment {
            props: AttachmentProps {
                name: tie.name.clone(),
                slide: Some(Slide::braked(tie.slip_force)),
                ..Default::default()
            },
            actor: tie.onto.into(),
            target: Target::Rope(tie.rope),
            pins: vec![pin],
            turns: Vec::new(),
            serial: self.header.serials,
            force: Vec3::ZERO,
            broken: false,
            cache: Vec::new(),
        })?;
        self.header.serials += 1;
        if is_new {
            let rope = &mut self.ropes[tie.rope];
            rope.keep_corners();
            rope.add_particle(pin.target_along);
            rope.cache.forget_spans();
        }
        self.wake_attached(id);
        Ok(id)
    }

    fn pin_of(&self, tie: &TieDef) -> Checked<Pin> {
        let (rope, onto) = (&self.ropes[tie.rope], &self.ropes[tie.onto]);
        tie.name.check()?;
        within("slip_force", tie.slip_force, Fx::ZERO..=MAX_FORCE)?;
        let asked = rope.along("place", tie.place)?;
        let is_full = rope.segments() == MAX_SEGMENTS;
        let target_along =
            if is_full { rope.along_particle(rope.particle_at(asked)) } else { rope.snapped(asked) };
        let at = onto.along("at", tie.at)?;
        check_gap("at", [rope.vertex_at(asked).position, onto.vertex_at(at).position])?;
        let along = onto.within_slide_range(at);
        if tie.rope == tie.onto {
            rope.check_noose("at", [asked, at]).and(rope.check_noose("at", [target_along, along]))?;
        }
        Ok(Pin { along, anchor: Vec3::ZERO, target_along })
    }

    pub fn untie(&mut self, id: AttachmentId) -> Result<(), Error> {
        let held = self.attachments.find(id)?;
        let is_tie = held.actor.rope().is_some() && matches!(held.target, Target::Rope(_));
        let checked = require(is_tie, "tie", "is not between two ropes; remove it as an attachment");
        checked.map_err(|fault| fault.of("attachment", &held.props.name))?;
        self.remove_attachment(id)
    }
}
