//! What both solvers of contacts take from one that was found, and what they give back to it.

use tautline_geometry::Manifold;

use super::clock::Clock;
use crate::collide::found::{Found, Placed};
use crate::model::contact::Memory;
use crate::tolerances::TOUCH_DISTANCE;
use crate::{Body, Fx, Vec3, Wide};

/// Where a patch is on its two bodies.
pub(super) struct Footing {
    /// From the manifold's origin.
    pub middle: Vec3,
    /// That origin, and where friction acts, from each body's centre.
    pub origins: [Vec3; 2],
    pub levers: [Vec3; 2],
}

impl Footing {
    #[inline(always)]
    pub fn new(Placed { manifold, origin, lead }: &Placed, centers: [Vec3; 2]) -> Self {
        let origins = [*origin - centers[0], *origin + *lead - centers[1]];
        let (middle, gap) = touching_middle(manifold);
        let mut levers = [origins[0] + middle, origins[1] + middle];
        // Friction acts at one place in the world, or it would create angular momentum.
        let gap = if *lead == Vec3::ZERO { gap } else { gap - lead.dot(manifold.normal) };
        if gap > Fx::ZERO {
            levers[1] += manifold.normal * gap;
        }
        Self { middle, origins, levers }
    }
}

/// The middle of the points that touch first, and the least gap.
#[inline(always)]
fn touching_middle(manifold: &Manifold) -> (Vec3, Fx) {
    let points = manifold.points();
    let least = points.iter().map(|point| point.separation).min().unwrap_or_default();
    let (bound, mut sum, mut count) = (least.max(Fx::ZERO) + TOUCH_DISTANCE.times(2), Vec3::ZERO, 0);
    for point in points.iter().filter(|point| point.separation <= bound) {
        (sum, count) = (sum + point.offset, count + 1);
    }
    // The other counts are powers of two. A shift towards zero spares them a division.
    let share = |part: Fx| match count {
        3 => part.over(3),
        _ => Fx::from_bits(part.to_bits().signum() * (part.abs().to_bits() >> (count / 2))),
    };
    (sum.map(share), least)
}

#[inline]
pub(super) fn friction_between([a, b]: [&Body; 2]) -> Fx {
    let [a, b] = [a.props.friction, b.props.friction];
    if a == b { a } else { (a * b).sqrt() }
}

/// How a patch ends a tick, or a leg of one.
pub(super) struct Outcome {
    pub gaps: [Fx; 4],
    /// Along the normal, over all the substeps.
    pub impulse: Wide,
    pub point: Vec3,
    /// The last substep's impulses.
    pub pushes: [Fx; 4],
    pub friction: Vec3,
    pub twist: Fx,
    pub rounds: u32,
    /// In a pile: the middle from the manifold's origin, and how far the two bodies' surfaces have moved.
    pub drift: Option<(Vec3, Fx)>,
}

impl Outcome {
    #[inline]
    pub fn store(self, Found { contact, geometry }: &mut Found, clock: &Clock) {
        let count = geometry.as_ref().map_or(0, |placed| placed.manifold.points().len());
        let reach = if contact.is_touching { TOUCH_DISTANCE.times(5) } else { TOUCH_DISTANCE };
        contact.force += clock.force(self.impulse);
        contact.is_touching = self.impulse > Wide::ZERO
            || contact.force > Fx::ZERO
            || self.gaps[..count].iter().any(|&gap| gap <= reach);
        contact.point = self.point;
        let cache = &mut contact.cache;
        (cache.pushes, cache.friction, cache.twist) = (self.pushes, self.friction, self.twist);
        cache.rounds = self.rounds as u8;
        match geometry.as_ref().zip(self.drift) {
            Some((placed, (middle, drift))) => cache.memory.note(&placed.manifold, middle, self.gaps, drift),
            None => cache.memory = Memory::default(),
        }
    }
}
