//! What joins two bodies: joints, anchors and controls.

use tautline::{JointKind, Place, Pose, World, fx};

use super::{brace, name_of_body, name_or_id};
use crate::view::figure::{Figure, Form};

pub fn joints(world: &World) -> impl Iterator<Item = Figure> {
    world.joints().map(|(id, joint)| {
        let (props, kind) = (joint.props(), joint.kind());
        let (is_wheel, is_distance) = (kind == JointKind::Wheel, kind == JointKind::Distance);
        let (hinges, slides) =
            (kind == JointKind::Hinge || is_wheel, kind == JointKind::Slider || is_distance);
        let form = Form::Joint {
            hinges,
            slides,
            limited: props.limits.is_some() && !is_wheel,
            coned: props.cone.is_some(),
        };
        let mut figure = Figure::new(id, &props.name, form);
        figure.is_off = joint.is_broken();
        let (bodies, mut frames) = ([Some(joint.body_a()), joint.body_b()], joint.frames());
        for (body, frame) in bodies.into_iter().zip(&mut frames) {
            *frame =
                frame.transferred(body.map_or(Pose::IDENTITY, |body| world[body].pose()), Pose::IDENTITY);
        }
        // A distance joint is drawn as a slider along its line, and a wheel as a hinge where it has been steered.
        match (frames[0].pivot - frames[1].pivot).normalized() {
            Some(line) if is_distance => frames[1].axis = line,
            _ if is_wheel => frames[1].axis = frames[0].axis,
            _ => {}
        }
        for (body, frame) in bodies.into_iter().zip(frames) {
            let base = body.map_or(frame.pivot, |body| brace(world, body, frame.pivot));
            figure.vector(frame.pivot).vector(base).vector(frame.axis).vector(frame.zero);
        }
        figure.vector(world[joint.body_a()].center_of_mass());
        let [min, max] = props.limits.unwrap_or_default();
        let (label, travel, rate, [unit, rate_unit, effort_unit]) = match slides {
            true => ("offset", joint.offset(), joint.offset_rate(), ["m", "m/s", "N"]),
            false => ("angle", joint.angle(), joint.angle_rate(), ["rad", "rad/s", "N·m"]),
        };
        figure.number(travel).number(min).number(max).number(props.cone.unwrap_or_default());
        figure
            .fact("type", format!("{kind:?}").to_lowercase())
            .fact("child", name_of_body(world, joint.body_a()))
            .fact("parent", joint.body_b().map_or("the world".into(), |body| name_of_body(world, body)))
            .reading("force", "N", joint.force())
            .limited_by("breaks at")
            .reading("torque", "N·m", joint.torque())
            .limited_by("breaks at torque")
            .optional("breaks at", "N", props.break_force)
            .optional("breaks at torque", "N·m", props.break_torque);
        if is_wheel {
            figure
                .reading("strut", "m", joint.offset())
                .reading("steering", "rad", joint.steering())
                .reading("brake", "N·m", props.brake);
        }
        let limit_unit = if is_wheel { "m" } else { unit };
        if kind == JointKind::Gear {
            figure.optional("ratio", "", props.ratio).reading("effort", "", joint.effort());
        } else if kind != JointKind::Fixed {
            figure
                .reading(label, unit, travel)
                .reading("rate", rate_unit, rate)
                .reading("effort", effort_unit, joint.effort())
                .optional("lower limit", limit_unit, props.limits.map(|_| min))
                .optional("upper limit", limit_unit, props.limits.map(|_| max))
                .optional("cone", "rad", props.cone);
        }
        figure
    })
}

pub fn anchors(world: &World) -> impl Iterator<Item = Figure> {
    world.anchors().map(|(id, anchor)| {
        let props = anchor.props();
        let mut figure = Figure::new(id, &props.name, Form::Anchor);
        figure.is_off = !props.enabled;
        let leader = world[anchor.leader()].pose();
        let pivot = leader.to_world(props.leader_points.as_slice()[0]);
        figure
            .fact("leader", name_of_body(world, anchor.leader()))
            .fact("follower", name_of_body(world, anchor.follower()))
            .reading("force", "N", anchor.force())
            .vector(brace(world, anchor.leader(), pivot))
            .vector(brace(world, anchor.follower(), pivot));
        for &point in props.leader_points.as_slice() {
            figure.vector(leader.to_world(point));
        }
        figure
    })
}

pub fn controls(world: &World) -> impl Iterator<Item = Figure> {
    world.controls().map(|(id, control)| {
        let mut figure = Figure::new(id, &control.props().name, Form::Link);
        figure.is_off = !control.props().enabled;
        let mut subject = None;
        if let Some(body) = control.body() {
            figure.fact("acts on", name_of_body(world, body));
            subject = Some(world[body].position());
        }
        if let Some(id) = control.rope() {
            let rope = &world[id];
            figure.fact("acts on", name_or_id(&rope.props().name, id));
            figure.reading("particles moved", "", f64::from(control.count()));
            subject = rope.position_at(Place::At(rope.rest_length() * fx!(0.5)));
        }
        if let Some((subject, target)) = subject.zip(control.target()) {
            figure
                .fact("target", name_of_body(world, target))
                .vector(subject)
                .vector(world[target].position());
        }
        figure
    })
}
