//! Random shapes of every kind.

use std::prelude::v1::*;

use tautline_base::limits::{MAX_FRICTION, MAX_SIZE, MAX_SPEED, MIN_SIZE};
use tautline_engine::{Fx, Geometry, GeometryView, PartProps, Pose, Shape, Vec3, fx, vec3};

use super::dice::Dice;

/// Where the top of a run's floor is.
pub const FLOOR_HEIGHT: Fx = fx!(-3);

pub fn size(dice: &mut Dice) -> Fx {
    dice.number(Fx::ONE, MIN_SIZE, MAX_SIZE)
}

/// Any shape. Now and then there is none, as when its constructor refuses it.
pub fn shape(dice: &mut Dice) -> Option<Shape> {
    let shape = bare_shape(dice)?;
    let parts = match shape.geometry().map(Geometry::view) {
        Some(GeometryView::Compound { parts, .. }) => parts.len(),
        Some(GeometryView::Mesh { triangles, .. } | GeometryView::HeightField { triangles, .. }) => {
            triangles.len()
        }
        _ => 0,
    };
    if parts == 0 || dice.percent(50) {
        return Some(shape);
    }
    let props = [(); 3].map(|()| part_props(dice));
    shape.with_part_props(&props, &Vec::from_iter((0..parts).map(|_| dice.below(3)))).ok()
}

fn part_props(dice: &mut Dice) -> PartProps {
    let props = PartProps::default();
    match dice.below(5) {
        0 => props.tag(dice.bits()),
        1 => props.friction(dice.number(Fx::ONE, Fx::ZERO, MAX_FRICTION)).restitution(dice.share()),
        2 => props.rolling_resistance(dice.share()).surface_velocity(dice.vector(Fx::ONE, MAX_SPEED)),
        3 => props.categories(dice.below(4)).mask(dice.pick(&[0, 1, 2, u32::MAX])),
        _ => props,
    }
}

fn bare_shape(dice: &mut Dice) -> Option<Shape> {
    match dice.below(12) {
        0 => None,
        1..8 => convex(dice),
        8 | 9 => {
            let part = |_| Some((Pose::new(dice.vector(fx!(0.5), MAX_SIZE), dice.rotation()), convex(dice)?));
            Shape::compound(&(0..3).filter_map(part).collect::<Vec<_>>()).ok()
        }
        10 => Shape::mesh(&cloud(dice), &[[0, 1, 2], [2, 1, 3], [3, 4, 5]]).ok(),
        _ => Shape::height_field(3, &cloud(dice).map(|point| point.y), [size(dice), size(dice)]).ok(),
    }
}

fn convex(dice: &mut Dice) -> Option<Shape> {
    let (radius, half_height) = (size(dice), size(dice));
    Some(match dice.below(5) {
        0 => Shape::Sphere { radius },
        1 => Shape::Box { half_extents: Vec3::new(radius, half_height, size(dice)) },
        2 => Shape::Capsule { radius, half_height },
        3 => Shape::Cylinder { radius, half_height },
        _ => Shape::hull(&cloud(dice)).ok()?,
    })
}

fn cloud(dice: &mut Dice) -> [Vec3; 9] {
    [(); 9].map(|()| dice.vector(Fx::ONE, MAX_SIZE))
}

/// A level floor whose top is at its origin.
pub fn floor(dice: &mut Dice) -> Shape {
    let corners = [vec3!(-9, 0, -9), vec3!(9, 0, -9), vec3!(-9, 0, 9), vec3!(9, 0, 9)];
    match dice.below(3) {
        0 => Shape::compound(&[(Pose::from(-Vec3::Y), Shape::Box { half_extents: vec3!(9, 1, 9) })]),
        1 => Shape::mesh(&corners, &[[0, 1, 2], [2, 1, 3]]),
        _ => Shape::height_field(5, &[Fx::ZERO; 25], [fx!(4.5); 2]),
    }
    .unwrap()
}

/// A solid of any kind that is not thin, and lies within 0.85 m of its origin.
pub fn plump(dice: &mut Dice) -> Shape {
    let [radius, half_height, depth] = [(); 3].map(|()| fx!(0.15) + fx!(0.25) * dice.share());
    let (ball, half_extents) = (Shape::Sphere { radius }, Vec3::new(radius, half_height, depth));
    let corners = [Vec3::X * radius, Vec3::Y * half_height, Vec3::Z * depth, -half_extents];
    let parts = [(Pose::from(Vec3::X * depth), ball.clone()), (Pose::IDENTITY, Shape::Box { half_extents })];
    match dice.below(6) {
        0 => ball,
        1 => Shape::Box { half_extents },
        2 => Shape::Capsule { radius, half_height },
        3 => Shape::Cylinder { radius, half_height },
        4 => Shape::hull(&corners).unwrap(),
        _ => Shape::compound(&parts).unwrap(),
    }
}
