//! Ropes.

use tautline::{Fx, Place, World};

use crate::view::figure::{Figure, Form};

pub fn ropes(world: &World) -> impl Iterator<Item = Figure> {
    world.ropes().map(|(id, rope)| {
        let props = rope.props();
        let mut figure = Figure::new(id, &props.name, Form::Tube { stranded: true });
        (figure.is_asleep, figure.is_off) = (rope.is_asleep(), !props.enabled);
        figure.number(props.radius);
        // The strands are counted from an end that no winch takes in, so that they move with the material.
        let is_reeled_at_start = props.start_winch.is_some() && props.end_winch.is_none();
        let origin = if is_reeled_at_start { rope.rest_length() } else { Fx::ZERO };
        let mut peak = Fx::ZERO;
        for vertex in rope.vertices() {
            let tension = rope.tension_at(Place::At(vertex.along)).unwrap_or_default();
            figure.vector(vertex.position).number(vertex.along - origin).shade(tension);
            peak = peak.max(tension);
        }
        let length: f64 = rope.points().zip(rope.points().skip(1)).map(|(a, b)| a.distance(b).to_f64()).sum();
        figure
            .reading("tension", "N", peak)
            .limited_by("breaks at")
            .reading("at the start", "N", rope.tension()[0])
            .limited_by("breaks at")
            .reading("at the end", "N", rope.tension()[1])
            .limited_by("breaks at")
            .optional("breaks at", "N", props.max_force)
            .reading("length", "m", length)
            .reading("rest length", "m", rope.rest_length())
            .optional("start winch", "m/s", props.start_winch.map(|winch| winch.speed))
            .optional("end winch", "m/s", props.end_winch.map(|winch| winch.speed))
            .reading("mass", "kg", props.mass)
            .reading("segments", "", f64::from(rope.segments()));
        figure
    })
}
