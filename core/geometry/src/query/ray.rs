//! Rays.

use tautline_base::{Fx, Pose, Vec3, Wide};

use super::{Best, Parts, ground_over};
use crate::Sweep;
use crate::convex::{Convex, Core, outwards};
use crate::exact::{Cross, Triple, signed, towards};

/// Where a ray first meets a shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RayHit {
    pub distance: Fx,
    /// The unit direction out of the shape. For a ray that starts inside, it is against the ray.
    pub normal: Vec3,
    pub part: u32,
}

/// Casts a ray along a unit direction. One that starts inside a solid, or under a height field,
/// hits at zero.
pub fn cast_ray<'a>(
    shape: impl Into<Parts<'a>>,
    pose: &Pose,
    origin: Vec3,
    direction: Vec3,
    max_distance: Fx,
) -> Option<RayHit> {
    let shape = shape.into();
    let ray = Ray { origin: pose.to_local(origin), direction: pose.rotation.inverse() * direction };
    let mut best = Best::within(max_distance);
    if let Some((triangle, ..)) = ground_over(shape, ray.origin) {
        best.offer(Fx::ZERO, [triangle, 0], -ray.direction);
    } else {
        let sweep = Sweep::ray(ray.origin, ray.direction);
        best.search(
            shape,
            |bounds| sweep.entry(bounds),
            |best, part, piece| {
                if let Some((distance, normal)) = ray.hit(piece) {
                    best.offer(distance, [part, 0], normal);
                }
            },
        );
    }
    let distance = best.limit;
    best.found.map(|([part, _], normal)| RayHit { distance, normal: pose.rotation * normal, part })
}

#[derive(Clone, Copy)]
struct Ray {
    origin: Vec3,
    direction: Vec3,
}

/// The stretch of a line that is inside a solid, and the normal where it starts.
#[derive(Clone, Copy)]
struct Span {
    enter: Fx,
    exit: Fx,
    normal: Vec3,
}

impl Span {
    const WHOLE: Self = Self { enter: Fx::from_bits(-i64::MAX), exit: Fx::MAX, normal: Vec3::ZERO };

    fn and(self, other: Self) -> Option<Self> {
        let later = if other.enter > self.enter { other } else { self };
        let exit = self.exit.min(other.exit);
        (later.enter <= exit).then_some(Self { exit, ..later })
    }
}

impl Ray {
    /// The distance and the normal of the first hit on a piece.
    fn hit(&self, piece: &Convex) -> Option<(Fx, Vec3)> {
        let frame = &piece.frame;
        let local = || Self {
            origin: frame.to_local(self.origin),
            direction: frame.rotation.transpose_mul(self.direction),
        };
        let span = match piece.core {
            Core::Triangle { corners, normal, .. } => return self.hit_triangle(corners, normal),
            Core::Point => local().ball(Fx::ZERO, piece.radius),
            Core::Segment { half_height } => local().capsule(piece.radius, half_height),
            Core::Box { half_extents } => {
                let (ray, mut slabs) = (local(), Vec3::AXES.into_iter().zip(half_extents.to_array()));
                slabs.try_fold(Span::WHOLE, |span, (axis, half)| span.and(ray.slab(axis, half)?))
            }
            Core::Cylinder { radius, half_height } => local().cylinder(radius, half_height),
            Core::Hull(hull) => {
                let ray = local();
                hull.faces
                    .iter()
                    .try_fold(Span::WHOLE, |span, face| span.and(ray.half_space(face.normal, face.offset)?))
            }
        };
        let span = span.filter(|span| span.exit >= Fx::ZERO)?;
        Some(if span.enter < Fx::ZERO {
            (Fx::ZERO, -self.direction)
        } else {
            (span.enter, frame.rotation * span.normal)
        })
    }

    fn at(&self, distance: Fx) -> Vec3 {
        self.origin + self.direction * distance
    }

    fn half_space(&self, normal: Vec3, offset: Fx) -> Option<Span> {
        let (depth, climb) =
            (Wide::from(offset) - normal.wide_dot(self.origin), normal.wide_dot(self.direction));
        if climb == Wide::ZERO {
            return (depth >= Wide::ZERO).then_some(Span::WHOLE);
        }
        let crossing = (depth / climb).to_fx();
        Some(if climb < Wide::ZERO {
            Span { enter: crossing, normal, ..Span::WHOLE }
        } else {
            Span { exit: crossing, ..Span::WHOLE }
        })
    }

    fn slab(&self, axis: Vec3, half: Fx) -> Option<Span> {
        self.half_space(axis, half)?.and(self.half_space(-axis, half)?)
    }

    /// The distances at which the line is `radius` from the origin, for a direction of any length.
    /// They are measured from the line's nearest point, so a far origin costs no digits.
    fn chord(&self, radius: Fx) -> Option<[Fx; 2]> {
        let (speed_squared, radius_squared) =
            (self.direction.length_squared(), Wide::product(radius, radius));
        if speed_squared == Wide::ZERO {
            return (self.origin.length_squared() <= radius_squared)
                .then_some([Span::WHOLE.enter, Span::WHOLE.exit]);
        }
        let middle = (-self.origin.wide_dot(self.direction) / speed_squared).to_fx();
        let room = radius_squared - self.at(middle).length_squared();
        let half = (room.sqrt() / speed_squared.sqrt()).to_fx();
        (room >= Wide::ZERO).then(|| [middle - half, middle + half])
    }

    /// Through a ball whose centre is at `height` on the y axis.
    fn ball(&self, height: Fx, radius: Fx) -> Option<Span> {
        let ray = Self { origin: Vec3 { y: self.origin.y - height, ..self.origin }, ..*self };
        let [enter, exit] = ray.chord(radius)?;
        Some(Span { enter, exit, normal: ray.at(enter).normalized().unwrap_or(-self.direction) })
    }

    /// Through an endless cylinder about the y axis.
    fn barrel(&self, radius: Fx) -> Option<Span> {
        let from_above = Self {
            origin: Vec3 { y: Fx::ZERO, ..self.origin },
            direction: Vec3 { y: Fx::ZERO, ..self.direction },
        };
        let [enter, exit] = from_above.chord(radius)?;
        Some(Span { enter, exit, normal: outwards(from_above.at(enter)) })
    }

    fn cylinder(&self, radius: Fx, half_height: Fx) -> Option<Span> {
        self.slab(Vec3::Y, half_height)?.and(self.barrel(radius)?)
    }

    fn capsule(&self, radius: Fx, half_height: Fx) -> Option<Span> {
        let balls = [Fx::ONE, -Fx::ONE].map(|end| self.ball(signed(half_height, end), radius));
        let spans = balls.into_iter().chain([self.cylinder(radius, half_height)]).flatten();
        spans.reduce(|a, b| Span { exit: a.exit.max(b.exit), ..if b.enter < a.enter { b } else { a } })
    }

    /// Two triangles judge the edge that they share by one exact sign, so no ray slips between.
    fn hit_triangle(&self, corners: [Vec3; 3], normal: Vec3) -> Option<(Fx, Vec3)> {
        let [a, b, c] = corners;
        let sides = [(a, b), (b, c), (c, a)]
            .map(|(from, to)| Cross::of(self.direction, from - self.origin).dot(to - from));
        if sides.iter().any(|&side| side < Triple::ZERO) == sides.iter().any(|&side| side > Triple::ZERO) {
            return None;
        }
        let across = Cross::of_triangle(corners).direction();
        let distance = (across.wide_dot(a - self.origin) / across.wide_dot(self.direction)).to_fx();
        (distance >= Fx::ZERO).then(|| (distance, towards(normal, -self.direction)))
    }
}
