//! A whole world as lines, for any renderer's debug overlay.

use alloc::vec::Vec;
use core::f64::consts::{PI, TAU};

use glam::{DAffine3, DVec2, DVec3};
use tautline_engine::{Body, BodyKind, GeometryView, Pose, Shape, Vec3, World};

/// The lines of a whole circle.
const SIDES: u32 = 24;
/// The length of a mark for a direction, in metres.
const MARK: f64 = 0.25;

/// What a [`DebugLine`] shows, for a renderer to choose a colour by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DebugKind {
    /// The outline of a dynamic body that is awake.
    Dynamic,
    /// The same of one that sleeps.
    Asleep,
    /// The outline of a kinematic body.
    Kinematic,
    /// The outline of a fixed body.
    Fixed,
    /// The outline of a sensor.
    Sensor,
    /// A rope's centre line.
    Rope,
    /// A cross at a particle of a rod, a cloth or a soft body.
    Actor,
    /// A joint's axis, or a line from a body to its pivot or between its pivots.
    Joint,
    /// The normal of a contact.
    Contact,
    /// The box of an area.
    Area,
}

/// One of [`debug_lines`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DebugLine {
    /// Its two ends.
    pub ends: [[f32; 3]; 2],
    /// What it shows.
    pub kind: DebugKind,
}

/// Replaces `lines` with a wireframe of all that is in a world, with `origin` as the origin.
pub fn debug_lines(world: &World, origin: Vec3, lines: &mut Vec<DebugLine>) {
    lines.clear();
    let mut pen = Pen { lines, kind: DebugKind::Fixed };
    let at = |point: Vec3| DVec3::from(point - origin);
    let placed = |pose: Pose| DAffine3::from_rotation_translation(pose.rotation.into(), at(pose.position));
    for (_, body) in world.bodies() {
        pen.kind = kind_of(body);
        match &body.props().shape {
            Some(shape) => pen.shape(shape, placed(body.pose())),
            None => pen.cross(at(body.position()), MARK),
        }
    }
    pen.kind = DebugKind::Area;
    for props in world.areas().map(|(_, area)| area.props()) {
        pen.cuboid(
            props.half_extents.into(),
            placed(Pose::new(props.position, props.rotation.normalized().unwrap_or(props.rotation))),
        );
    }
    pen.kind = DebugKind::Rope;
    world.ropes().for_each(|(_, rope)| pen.path(rope.points().map(at)));
    pen.kind = DebugKind::Actor;
    for (_, actor) in world.actors() {
        actor.particles().iter().for_each(|&point| pen.cross(at(point), actor.props().radius.to_f64()));
    }
    pen.kind = DebugKind::Joint;
    for (_, joint) in world.joints().filter(|(_, joint)| !joint.is_broken()) {
        let (child, parent) = (world[joint.body_a()].pose(), joint.body_b().map(|body| world[body].pose()));
        let [own, theirs] = joint.frames();
        let (own, theirs) =
            (own.transferred(child, Pose::IDENTITY), parent.unwrap_or(Pose::IDENTITY).to_world(theirs.pivot));
        pen.path(
            [child.position, own.pivot, theirs].into_iter().chain(parent.map(|pose| pose.position)).map(at),
        );
        pen.line(at(own.pivot), at(own.pivot) + DVec3::from(own.axis) * MARK);
    }
    pen.kind = DebugKind::Contact;
    let of_bodies = world.contacts().map(|contact| (contact.point(), contact.normal()));
    let of_ropes = world.rope_contacts().map(|contact| (contact.point, contact.normal));
    for (point, normal) in
        of_bodies.chain(of_ropes).chain(world.actor_contacts().map(|contact| (contact.point, contact.normal)))
    {
        pen.line(at(point), at(point) + DVec3::from(normal) * MARK);
    }
}

fn kind_of(body: &Body) -> DebugKind {
    match body.props().kind {
        _ if body.props().sensor => DebugKind::Sensor,
        BodyKind::Dynamic if body.is_asleep() => DebugKind::Asleep,
        BodyKind::Dynamic => DebugKind::Dynamic,
        BodyKind::Kinematic => DebugKind::Kinematic,
        _ => DebugKind::Fixed,
    }
}

struct Pen<'a> {
    lines: &'a mut Vec<DebugLine>,
    kind: DebugKind,
}

impl Pen<'_> {
    fn line(&mut self, from: DVec3, to: DVec3) {
        if from != to {
            self.lines.push(DebugLine { ends: [from, to].map(|end| end.as_vec3().into()), kind: self.kind });
        }
    }

    fn path(&mut self, points: impl Iterator<Item = DVec3>) {
        let mut last = None;
        points.for_each(|point| last.replace(point).into_iter().for_each(|last| self.line(last, point)));
    }

    fn cross(&mut self, point: DVec3, size: f64) {
        DVec3::AXES.into_iter().for_each(|axis| self.line(point - axis * size, point + axis * size));
    }

    /// From `first` round towards `second`.
    fn arc(&mut self, center: DVec3, [first, second]: [DVec3; 2], angle: f64, place: DAffine3) {
        let steps = (f64::from(SIDES) * angle / TAU) as u32;
        let turns = (0..=steps).map(|step| DVec2::from_angle(angle * f64::from(step) / f64::from(steps)));
        self.path(turns.map(|turn| place.transform_point3(center + first * turn.x + second * turn.y)));
    }

    fn cuboid(&mut self, half: DVec3, place: DAffine3) {
        for axis in 0..3 {
            let [along, u, v] = [0, 1, 2].map(|step| DVec3::AXES[(axis + step) % 3] * half);
            for middle in [u + v, u - v, v - u, -u - v] {
                self.line(place.transform_point3(middle - along), place.transform_point3(middle + along));
            }
        }
    }

    /// A cylinder, with half a ball on each end or without.
    fn barrel(&mut self, radius: f64, half_height: f64, is_capped: bool, place: DAffine3) {
        let ([x, y, z], top) = (DVec3::AXES.map(|axis| axis * radius), DVec3::Y * half_height);
        for (end, outwards) in [(top, y), (-top, -y)] {
            self.arc(end, [x, z], TAU, place);
            [x, z]
                .into_iter()
                .filter(|_| is_capped)
                .for_each(|side| self.arc(end, [side, outwards], PI, place));
        }
        for side in [x, z, -x, -z] {
            self.line(place.transform_point3(side - top), place.transform_point3(side + top));
        }
    }

    fn shape(&mut self, shape: &Shape, place: DAffine3) {
        match *shape {
            Shape::Sphere { radius } => self.barrel(radius.to_f64(), 0.0, true, place),
            Shape::Capsule { radius, half_height } => {
                self.barrel(radius.to_f64(), half_height.to_f64(), true, place)
            }
            Shape::Cylinder { radius, half_height } => {
                self.barrel(radius.to_f64(), half_height.to_f64(), false, place)
            }
            Shape::Box { half_extents } => self.cuboid(half_extents.into(), place),
            Shape::Shared(ref geometry) => match geometry.view() {
                GeometryView::Hull { vertices, triangles, .. }
                | GeometryView::Mesh { vertices, triangles, .. }
                | GeometryView::HeightField { vertices, triangles, .. } => {
                    let corner = |index: u32| place.transform_point3(vertices[index as usize].into());
                    triangles.iter().for_each(|&[a, b, c]| self.path([a, b, c, a].into_iter().map(corner)));
                }
                GeometryView::Compound { parts, .. } => {
                    for (pose, part) in parts {
                        self.shape(
                            part,
                            place
                                * DAffine3::from_rotation_translation(
                                    pose.rotation.into(),
                                    pose.position.into(),
                                ),
                        );
                    }
                }
                GeometryView::Unlinked => {}
                view => unreachable!("{view:?} has no drawing"),
            },
            _ => unreachable!("{shape:?} has no drawing"),
        }
    }
}
