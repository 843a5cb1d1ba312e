//! The trace: one line of JSON for each tick.
//!
//! It is written by hand because a JSON library would pass each number through a float.

use std::fmt::Display;
use std::io::{Result, Write};

use tautline::{
    Anchor, AnchorId, Area, Attachment, Body, BodyId, Control, Event, Fx, Ground, Joint, Name, Place, Quat,
    Sound, Vec3, World,
};

/// Writes an object with the given keys and values.
macro_rules! object {
    ($out:ident, $first:literal: $first_value:expr $(, $key:literal: $value:expr)* $(,)?) => {{
        $out.write_all(concat!("{\"", $first, "\":").as_bytes())?;
        $first_value.write($out)?;
        $(
            $out.write_all(concat!(",\"", $key, "\":").as_bytes())?;
            $value.write($out)?;
        )*
        $out.write_all(b"}")
    }};
}

pub fn write_line(out: &mut impl Write, world: &World) -> Result<()> {
    let anchors: Vec<_> = world.anchors().map(|(id, anchor)| Link { world, id, anchor }).collect();
    object!(out,
        "tick": world.tick(),
        "hash": world.hash().to_string(),
        "bodies": ByName(world.bodies().map(|(id, body)| (id, &body.props().name, Placed(world, body)))),
        "ropes": ropes::Ropes(world),
        "rods": actors::Actors(world, "rod"),
        "cloths": actors::Actors(world, "cloth"),
        "soft_bodies": actors::Actors(world, "soft_body"),
        "attachments": ByName(world.attachments().map(|(id, tie)| (id, &tie.props().name, tie))),
        "joints": ByName(world.joints().map(|(id, joint)| (id, &joint.props().name, joint))),
        "contacts": Contacts(world),
        "anchors": ByName(anchors.iter().map(|link| (link.id, &link.anchor.props().name, link))),
        "controls": ByName(world.controls().map(|(id, control)| (id, &control.props().name, control))),
        "areas": ByName(world.areas().map(|(id, area)| (id, &area.props().name, area))),
        "hook_groups": rigging::HookGroups(world),
        "loop_groups": rigging::LoopGroups(world),
        "events": world.events(),
    )?;
    out.write_all(b"\n")
}

/// An anchor, with the world that knows its bodies' names.
struct Link<'a> {
    world: &'a World,
    id: AnchorId,
    anchor: &'a Anchor,
}

impl Link<'_> {
    fn key_of(&self, body: BodyId) -> String {
        let name = &self.world[body].props().name;
        if name.is_empty() { body.to_string() } else { name.to_string() }
    }
}

trait Json {
    fn write(&self, out: &mut impl Write) -> Result<()>;
}

macro_rules! json {
    ($($type:ty = |$value:ident, $out:ident| $write:expr;)+) => {$(
        impl Json for $type {
            fn write(&self, $out: &mut impl Write) -> Result<()> {
                let $value = self;
                $write
            }
        }
    )+};
}

// After the macros, which it uses.
mod actors;
mod rigging;
mod ropes;

json! {
    bool = |truth, out| write!(out, "{truth}");
    u64 = |number, out| write!(out, "{number}");
    str = |text, out| Ok(serde_json::to_writer(out, text)?);
    // Ten decimals tell every two values apart, so a scene can take them back exactly.
    Fx = |number, out| write!(out, "{number:.10}");
    Vec3 = |vector, out| vector.to_array().write(out);
    Quat = |turn, out| [turn.x, turn.y, turn.z, turn.w].write(out);

    Sound = |sound, out| object!(out,
        "along": sound.along,
        "position": sound.position,
        "velocity": sound.velocity,
        "angle": sound.angle,
        "moving": sound.is_moving,
    );
    Area = |area, out| object!(out,
        "position": area.props().position,
        "rotation": area.props().rotation,
        "half_extents": area.props().half_extents,
        "tag": area.props().tag,
    );
    Attachment = |attachment, out| object!(out,
        "along": attachment.places().filter_map(along).collect::<Vec<_>>(),
        "force": attachment.force(),
        "broken": attachment.is_broken(),
        "tag": attachment.props().tag,
    );
    Joint = |joint, out| object!(out,
        "angle": joint.angle(),
        "angle_rate": joint.angle_rate(),
        "offset": joint.offset(),
        "offset_rate": joint.offset_rate(),
        "steering": joint.steering(),
        "force": joint.force(),
        "torque": joint.torque(),
        "effort": joint.effort(),
        "broken": joint.is_broken(),
        "tag": joint.props().tag,
    );
    Link<'_> = |link, out| object!(out,
        "leader": link.key_of(link.anchor.leader()),
        "follower": link.key_of(link.anchor.follower()),
        "enabled": link.anchor.props().enabled,
        "force": link.anchor.force(),
        "tag": link.anchor.props().tag,
    );
    Control = |control, out| object!(out,
        "enabled": control.props().enabled,
        "count": u64::from(control.count()),
        "tag": control.props().tag,
    );
    Event = |event, out| match (&event.other, rigging::hook_of(event.kind)) {
        (None, _) => object!(out, "type": event.kind.label(), "name": event.name, "tag": event.tag),
        (Some((other, other_tag)), Some(point)) => object!(out,
            "type": event.kind.label(),
            "name": event.name,
            "tag": event.tag,
            "point": point,
            "other": other,
            "other_tag": other_tag,
        ),
        (Some((other, other_tag)), None) if event.touch.is_some() => object!(out,
            "type": event.kind.label(),
            "name": event.name,
            "tag": event.tag,
            "other": other,
            "other_tag": other_tag,
            "point": event.touch.map(|touch| touch.point),
            "normal": event.touch.map(|touch| touch.normal),
            "speed": event.touch.map(|touch| touch.speed),
            "parts": event.touch.map(|touch| touch.parts.map(u64::from)),
            "part_tags": event.touch.map(|touch| touch.part_tags),
        ),
        (Some((other, other_tag)), None) => object!(out,
            "type": event.kind.label(),
            "name": event.name,
            "tag": event.tag,
            "other": other,
            "other_tag": other_tag,
        ),
    };
    String = |text, out| text.as_str().write(out);
}

impl<T: Json + ?Sized> Json for &T {
    fn write(&self, out: &mut impl Write) -> Result<()> {
        (**self).write(out)
    }
}

impl<T: Json> Json for [T] {
    fn write(&self, out: &mut impl Write) -> Result<()> {
        separated(out, *b"[]", self.iter(), |out, item| item.write(out))
    }
}

impl<T: Json> Json for [T; 2] {
    fn write(&self, out: &mut impl Write) -> Result<()> {
        self.as_slice().write(out)
    }
}

impl<T: Json> Json for Option<T> {
    fn write(&self, out: &mut impl Write) -> Result<()> {
        match self {
            Some(value) => value.write(out),
            None => out.write_all(b"null"),
        }
    }
}

/// A body, with the world that knows the name of its ground.
struct Placed<'a>(&'a World, &'a Body);

impl Json for Placed<'_> {
    fn write(&self, out: &mut impl Write) -> Result<()> {
        let Self(world, body) = *self;
        macro_rules! body {
            ($($key:literal: $value:expr),*) => {
                object!(out,
                    "position": body.position(),
                    "rotation": body.rotation(),
                    "velocity": body.velocity(),
                    "angular_velocity": body.angular_velocity(),
                    "asleep": body.is_asleep(),
                    "tag": body.props().tag
                    $(, $key: $value)*
                )
            };
        }
        if body.props().character.is_none() {
            return body!();
        }
        body!("grounded": body.is_grounded(), "ground": body.ground().map(|ground| Footing(world, ground)))
    }
}

struct Footing<'a>(&'a World, Ground);

impl Json for Footing<'_> {
    fn write(&self, out: &mut impl Write) -> Result<()> {
        let Self(world, ground) = *self;
        object!(out,
            "body": world.body(ground.body).map(|body| key(ground.body, &body.props().name)),
            "part": u64::from(ground.part),
            "point": ground.point,
            "normal": ground.normal,
            "velocity": ground.velocity,
            "force": ground.force,
        )
    }
}

struct Contacts<'a>(&'a World);

impl Json for Contacts<'_> {
    fn write(&self, out: &mut impl Write) -> Result<()> {
        separated(out, *b"[]", self.0.contacts(), |out, contact| {
            object!(out,
                "bodies": contact.bodies().map(|id| key(id, &self.0[id].props().name)),
                "parts": contact.parts().map(u64::from),
                "point": contact.point(),
                "normal": contact.normal(),
                "force": contact.force(),
                "sensor": contact.is_sensor(),
            )
        })
    }
}

fn along(place: Place) -> Option<Fx> {
    if let Place::At(metres) = place { Some(metres) } else { None }
}

fn key(id: impl Display, name: &Name) -> String {
    if name.is_empty() { id.to_string() } else { name.to_string() }
}

/// Objects keyed by name, or by id if they have none.
struct ByName<I>(I);

impl<'a, Id: Display, T: Json, I: Iterator<Item = (Id, &'a Name, T)> + Clone> Json for ByName<I> {
    fn write(&self, out: &mut impl Write) -> Result<()> {
        separated(out, *b"{}", self.0.clone(), |out, (id, name, object)| {
            key(id, name).write(out)?;
            out.write_all(b":")?;
            object.write(out)
        })
    }
}

fn separated<W: Write, T>(
    out: &mut W,
    [open, close]: [u8; 2],
    items: impl Iterator<Item = T>,
    write: impl Fn(&mut W, T) -> Result<()>,
) -> Result<()> {
    out.write_all(&[open])?;
    for (index, item) in items.enumerate() {
        if index > 0 {
            out.write_all(b",")?;
        }
        write(out, item)?;
    }
    out.write_all(&[close])
}
