//! A span's load path: one constraint that keeps its ends within its length.
//!
//! With n the direction from the first end to the second when the substep begins,
//!
//! ```text
//! n·(v_a − v_b) + compliance·Λ ≥ (distance − length)/h + h·|v_across|²/(2·length),   Λ ≥ 0
//! ```
//!
//! Pulling along the starting direction, and allowing for the arc, keeps a swing's energy. A slack
//! span may close its whole gap in one substep but no more, so it comes taut without rebound.

use super::clock::Clock;
use super::direct::Row;
use super::node::{Node, Twist};
use crate::tolerances::{PATH_SOFTNESS, RECOVERY, RECOVERY_ACCELERATION, RECOVERY_PULL, RECOVERY_SPEED};
use crate::{Fx, Vec3, Wide};

#[derive(Clone, Copy)]
pub(super) struct Path {
    length: Fx,
    /// h / length, in s/m.
    pub slowness: Wide,
    pub direction: Vec3,
    target: Fx,
    pub impulse: Wide,
    /// The sum of its impulses during this tick.
    pub impulse_sum: Wide,
}

impl Path {
    pub fn new(length: Fx, impulse: Wide, clock: &Clock) -> Self {
        let slowness = clock.h.to_wide() / length.into();
        Self { length, slowness, direction: Vec3::ZERO, target: Fx::ZERO, impulse, impulse_sum: Wide::ZERO }
    }

    /// Starts a substep, and gives the distance between the ends.
    pub fn load(&mut self, [a, b]: [&Node; 2], inverse_mass: Wide, clock: &Clock) -> Fx {
        let (chord, parting) = (b.position - a.position, b.start.linear - a.start.linear);
        self.direction = chord.normalized().unwrap_or(Vec3::Y);
        let (distance, outward) = (chord.dot(self.direction), parting.dot(self.direction));
        let arc =
            ((parting.length_squared() - Wide::product(outward, outward)) * self.slowness).to_fx().half();
        let excess = distance - self.length;
        let slip = (self.impulse * inverse_mass).scaled(PATH_SOFTNESS).to_fx();
        let closing = match excess.times(clock.rate) {
            gap if gap <= Fx::ZERO => gap,
            stretch if stretch * RECOVERY <= slip => stretch * RECOVERY,
            stretch => (stretch * RECOVERY).min(slip + drawing_speed(excess, -outward - arc, slip, clock)),
        };
        self.target = closing + arc;
        distance
    }

    pub fn row(&self, nodes: [u32; 2], inverse_mass: Wide) -> Row {
        Row {
            nodes,
            jacobian: [self.direction, -self.direction].map(|linear| Twist { linear, angular: Vec3::ZERO }),
            target: self.target,
            compliance: inverse_mass.scaled(PATH_SOFTNESS),
            coupling: Wide::ZERO,
            bounds: Row::ONE_WAY,
            impulse: self.impulse,
        }
    }
}

/// How fast to draw in a span that is too long by more than its load explains. The speed builds up
/// gently, runs down in time to stop at the right length, and stops growing at a set pull.
fn drawing_speed(excess: Fx, inward: Fx, slip: Fx, clock: &Clock) -> Fx {
    let headroom = (Wide::from(RECOVERY_PULL) * clock.h).scaled(PATH_SOFTNESS).to_fx() - slip;
    let speed = (inward.max(Fx::ZERO) + headroom.clamp(Fx::ZERO, RECOVERY_ACCELERATION * clock.h))
        .min(RECOVERY_SPEED);
    let stoppable = excess * RECOVERY_ACCELERATION;
    if speed * speed <= stoppable { speed } else { stoppable.sqrt() }
}
