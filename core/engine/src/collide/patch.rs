//! A contact as the narrow phase hands it to the solver.

use tautline_base::math::unsaturated::LeanVector;
use tautline_geometry::Manifold;

use super::broad_phase::Moving;
use crate::tolerances::TOUCH_DISTANCE;
use crate::{Contact, Fx, Vec3};

/// A manifold, placed on its two bodies.
#[derive(Clone, Copy, Default)]
pub(crate) struct Patch {
    /// From the first body to the second.
    pub normal: Vec3,
    /// How many points it has. It has none for a sensor, or once it has ended during a tick.
    pub count: usize,
    pub parts: [u32; 2],
    /// The body whose flat face gives the normal, which then turns with it. The points move with the other.
    pub face: Option<usize>,
    /// From each body's centre of mass to the patch's middle on its surface, where friction acts.
    pub levers: [Vec3; 2],
    /// From the middle.
    pub offsets: [Vec3; 4],
    pub gaps: [Fx; 4],
    pub tread: Tread,
}

/// What a contact is to a character.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Tread {
    /// Nothing, or what it carries on its head.
    #[default]
    Plain,
    /// Its side, which has no friction.
    Slick,
    /// The foot of the first body or of the second.
    Foot(u8),
    /// The same for one that scrambles up a ledge.
    Scramble(u8),
}

#[derive(Clone, Copy)]
pub(crate) struct Found {
    /// It starts as the last tick left it, and the solver brings it up to date.
    pub contact: Contact,
    pub patch: Patch,
    /// Whether the narrow phase has just found it, and not recycled it.
    pub is_new: bool,
}

impl Patch {
    pub fn new(manifold: &Manifold, [a, b]: [&Moving; 2]) -> Self {
        let Manifold { normal, parts, lead, .. } = *manifold;
        let has_face = |moving: &Moving, side: usize, outward: Vec3| {
            moving
                .body
                .collider()
                .is_some_and(|shape| shape.has_face(parts[side], moving.pose.rotation, outward))
        };
        // Where two faces meet, most points are corners of the smaller body.
        let sides = [(a, 0, normal), (b, 1, -normal)];
        let larger = usize::from(b.body.reach > a.body.reach);
        let face = [sides[larger], sides[1 - larger]]
            .into_iter()
            .find_map(|(moving, side, outward)| has_face(moving, side, outward).then_some(side));
        let nearest = manifold.points().iter().min_by_key(|point| point.separation);
        let (first, led) = (nearest.unwrap_or(&manifold.points[0]), lead.lean_dot(normal));
        let on_a = a.pose.position + first.offset;
        let on_b = on_a + lead + normal.lean_mul(first.separation - led);
        let levers = [on_a - a.center(), on_b - b.center()];
        let mut patch =
            Self { normal, count: manifold.points().len(), parts, face, levers, ..Self::default() };
        for (at, point) in manifold.points().iter().enumerate() {
            (patch.offsets[at], patch.gaps[at]) = (point.offset - first.offset, point.separation);
            if face == Some(0) && patch.count > 1 {
                patch.offsets[at] += normal * (point.separation - first.separation);
            }
        }
        patch.center();
        patch
    }

    /// The body that the points move with.
    #[inline]
    pub fn carrier(&self) -> usize {
        usize::from(self.face == Some(0))
    }

    #[inline]
    pub fn gaps(&self) -> &[Fx] {
        &self.gaps[..self.count]
    }

    #[inline]
    pub fn least_gap(&self) -> Fx {
        self.gaps().iter().copied().fold(Fx::MAX, Fx::min)
    }

    /// Puts the middle among the points that touch first.
    #[inline]
    pub fn center(&mut self) {
        if self.count < 2 {
            return;
        }
        let bound = self.least_gap().max(Fx::ZERO) + TOUCH_DISTANCE.times(2);
        let (mut sum, mut count) = (Vec3::ZERO, 0);
        for (&offset, _) in self.offsets.iter().zip(self.gaps()).filter(|&(_, &gap)| gap <= bound) {
            (sum, count) = (sum + offset, count + 1);
        }
        // Constant divisors need no division.
        let middle = match count {
            2 => sum.map(Fx::half),
            3 => sum.map(|part| part.over(3)),
            4 => sum.map(|part| part.over(4)),
            _ => sum,
        };
        self.levers = [self.levers[0] + middle, self.levers[1] + middle];
        self.offsets[..self.count].iter_mut().for_each(|offset| *offset -= middle);
    }
}
