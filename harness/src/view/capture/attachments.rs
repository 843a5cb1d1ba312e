//! Attachments, of ropes and of actors.

use tautline::{AttachmentKind, Fx, ParticleSet, Place, Target, Vec3, World};

use super::{brace, name_of};
use crate::view::figure::{Figure, Form};

pub fn attachments(world: &World) -> impl Iterator<Item = Figure> {
    world.attachments().map(|(id, attachment)| {
        let (props, held, target) = (attachment.props(), attachment.actor(), attachment.target());
        let mut figure = Figure::new(id, &props.name, Form::Pins { to_world: target == Target::World });
        figure.is_off = attachment.is_broken();
        figure
            .fact("holds", name_of(world, held.into()))
            .fact("to", name_of(world, target))
            .fact("type", if props.kind == AttachmentKind::Static { "static" } else { "dynamic" })
            .reading("force", "N", attachment.force())
            .limited_by("breaks at")
            .optional("breaks at", "N", props.break_force)
            .optional("slips at", "N", props.slide.map(|slide| slide.max_force))
            .number(radius(world, held));
        for point in attachment.places().filter_map(|place| position(world, held, place)) {
            let base = if let Target::Body(body) = target { brace(world, body, point) } else { point };
            figure.vector(point).vector(base);
        }
        figure
    })
}

fn radius(world: &World, set: ParticleSet) -> Fx {
    match set {
        ParticleSet::Rope(id) => world[id].props().radius,
        ParticleSet::Actor(id) => world[id].props().radius,
        _ => Fx::ZERO,
    }
}

fn position(world: &World, set: ParticleSet, place: Place) -> Option<Vec3> {
    match (set, place) {
        (ParticleSet::Rope(id), _) => world[id].position_at(place),
        (ParticleSet::Actor(id), Place::Particle(index)) => {
            world[id].particles().get(index as usize).copied()
        }
        _ => None,
    }
}
