//! The ropes of a trace line, each with what it touches.

use std::io::{Result, Write};

use tautline::{Rope, RopeContact, RopeId, Target, World};

use super::{ByName, Json, key};

pub(super) struct Ropes<'a>(pub &'a World);

impl Json for Ropes<'_> {
    fn write(&self, out: &mut impl Write) -> Result<()> {
        let world = self.0;
        let touches: Vec<_> = world.rope_contacts().map(|contact| Touch { world, contact }).collect();
        let mut later = &touches[..];
        let line = |(id, rope)| {
            let count = later.iter().take_while(|touch| touch.contact.rope == id).count();
            Line { world, id, rope, touches: later.split_off(..count).unwrap_or_default() }
        };
        let lines: Vec<_> = world.ropes().map(line).collect();
        ByName(lines.iter().map(|line| (line.id, &line.rope.props().name, line))).write(out)
    }
}

struct Line<'a> {
    world: &'a World,
    id: RopeId,
    rope: &'a Rope,
    touches: &'a [Touch<'a>],
}

struct Touch<'a> {
    world: &'a World,
    contact: RopeContact,
}

impl Touch<'_> {
    fn key_of_other(&self) -> Option<String> {
        match self.contact.other {
            Target::Body(id) => Some(key(id, &self.world[id].props().name)),
            Target::RopeAt(id, _) => Some(key(id, &self.world[id].props().name)),
            _ => None,
        }
    }
}

json! {
    Line<'_> = |line, out| object!(out,
        "points": line.rope.points().collect::<Vec<_>>(),
        "rest_length": line.rope.rest_length(),
        "tension": line.rope.tension(),
        "contacts": line.touches,
        "asleep": line.rope.is_asleep(),
        "enabled": line.rope.props().enabled,
        "bound": line.world.end_attachments(line.id).unwrap_or_default().map(|held| held.is_some()),
        "sound": line.rope.sound(),
        "tag": line.rope.props().tag,
    );
    Touch<'_> = |touch, out| object!(out,
        "along": touch.contact.along,
        "point": touch.contact.point,
        "normal": touch.contact.normal,
        "force": touch.contact.force,
        "on": touch.key_of_other(),
    );
}
