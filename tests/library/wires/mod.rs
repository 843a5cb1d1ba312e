//! Ropes that touch things, and that are winched, cut and gripped.

mod cables;
mod collisions;
mod crossings;
mod cuts;
mod drums;
mod friction;
mod games;
mod hardness;
mod hitches;
mod joins;
mod knots;
mod locks;
mod machines;
mod rollback;
mod scenes;
mod slides;
mod spacing;
mod stiffness;
mod ties;
mod winches;
mod wraps;

use std::f64::consts::FRAC_PI_2;

use glam::{DQuat, DVec3};
use tautline::{BodyDef, BodyId, Fx, Place, RopeDef, RopeId, Shape};

use crate::check::least;
use crate::rig::{Link, Rig, cuboid, fixed, line, turn, vector, weight};

/// A rope's default radius.
const RADIUS: f64 = 0.02;

/// Turns a shape's axis from y to z.
fn level() -> DQuat {
    DQuat::from_rotation_x(FRAC_PI_2)
}

fn cylinder(radius: f64) -> Shape {
    Shape::Cylinder { radius: fixed(radius), half_height: Fx::ONE }
}

/// A fixed body whose axis lies along z.
fn peg(shape: Shape, position: impl Into<DVec3>, friction: f64) -> BodyDef {
    BodyDef::fixed().shape(shape).position(vector(position)).rotation(turn(level())).friction(fixed(friction))
}

/// A slab whose top is at y = 0.
fn floor() -> BodyDef {
    BodyDef::fixed().shape(cuboid([50.0, 1.0, 50.0])).position(vector([0.0, -1.0, 0.0]))
}

/// Points on a circle about z, from one angle to another in degrees, that rise by `pitch` in a turn.
fn arc(center: [f64; 2], radius: f64, [from, to]: [f64; 2], pitch: f64) -> Vec<DVec3> {
    let count = ((to - from).abs() / 15.0).ceil();
    let point = |index: u32| {
        let turned = (to - from) * f64::from(index) / count;
        let (sin, cos) = (from + turned).to_radians().sin_cos();
        DVec3::new(center[0] + radius * cos, center[1] + radius * sin, pitch * turned.abs() / 360.0)
    };
    (0..=count as u32).map(point).collect()
}

/// The least distance between two parts of a rope that are not neighbours, in diameters.
fn least_gap(rig: &Rig, rope: RopeId) -> f64 {
    let places = (0..(rig.length(rope) / 0.01) as u32).map(|at| Place::At(fixed(0.01 * f64::from(at))));
    let points = Vec::from_iter(places.map(|place| rig.point(rope, place)));
    let gaps = points
        .iter()
        .enumerate()
        .flat_map(|(at, point)| points.iter().skip(at + 12).map(|other| point.distance(*other)));
    least(gaps) / (2.0 * RADIUS)
}

/// Two loads on a rope that lies over something.
struct Pair {
    loads: [BodyId; 2],
    link: Link,
}

impl Rig {
    /// Hangs two masses from a rope of 0.1 kg that comes up at +x and goes `degrees` round the z axis.
    fn drape(
        &mut self,
        radius: f64,
        degrees: f64,
        masses: [f64; 2],
        tune: impl Fn(RopeDef) -> RopeDef,
    ) -> Pair {
        let mut points =
            arc([0.0; 2], radius + RADIUS, [0.0, degrees], if degrees > 360.0 { 0.06 } else { 0.0 });
        let ends = [points[0], points[points.len() - 1]].map(|top| top - DVec3::Y * 6.0);
        points.insert(0, ends[0]);
        points.push(ends[1]);
        let loads = [0, 1].map(|end| self.add(weight(masses[end], ends[end])));
        Pair { loads, link: self.link(loads[0], tune(line(points, 40).mass(fixed(0.1))), loads[1]) }
    }

    /// How fast a body gains speed downwards, once it has had a third of a second.
    fn fall_rate(&mut self, body: BodyId) -> f64 {
        self.run(0.35);
        let before = self.velocity(body).y;
        self.run(0.5);
        (before - self.velocity(body).y) / 0.5
    }

    /// Points all along a rope's centre line.
    fn samples(&self, rope: RopeId) -> Vec<DVec3> {
        let points = self.centre_line(rope);
        points
            .windows(2)
            .flat_map(|pair| (0..=8).map(|at| pair[0].lerp(pair[1], f64::from(at) / 8.0)))
            .collect()
    }

    fn added_vertices(&self, rope: RopeId) -> usize {
        self[rope].vertices().filter(|vertex| vertex.particle.is_none()).count()
    }

    fn length(&self, rope: RopeId) -> f64 {
        self[rope].rest_length().to_f64()
    }
}
