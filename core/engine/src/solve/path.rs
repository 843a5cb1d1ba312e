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
//!
//! The arcs of the span and of its ends' levers are reckoned from the last substep's velocities, so they miss a little.
//! Each miss is taken back whole in the next substep. Shed like a stretch, it would let the span out while the tension
//! rises and draw it in while that is high, which is how a child pumps a swing.

use super::clock::Clock;
use super::direct::Row;
use super::gauge::Gauge;
use super::node::{Node, NodeIndex};
use crate::model::twist::Twist;
use crate::tolerances::{
    ARC_MISFIT, CALM_PARTING_SPEED, CALM_SLACK, CALM_SWING_RATE, DRAWN_EXCESS, PATH_SOFTNESS, RECOVERY,
    RECOVERY_ACCELERATION, RECOVERY_PULL, RECOVERY_SPEED,
};
use crate::{Fx, Vec3, Wide, fx};

#[derive(Clone, Copy)]
pub(super) struct Path {
    length: Fx,
    /// h over the length, or over the distance while that is greater, in s/m.
    pub slowness: Wide,
    pub direction: Vec3,
    /// How far the ends are within the length, and how fast that distance has been growing.
    slack: Fx,
    parting: Fx,
    closing: Fx,
    /// The impulse with which it may push, which is only ever to end its own drawing in.
    brake: Wide,
    /// The mass of the lighter end that can move.
    end_mass: Wide,
    /// The allowance for moving on an arc.
    arc: Fx,
    /// The distance between its ends that the last substep should have left.
    pub foreseen: Fx,
    pub impulse: Wide,
    /// The sum of its impulses during this tick.
    pub impulse_sum: Wide,
    /// The greatest [`snatch_rate`] of this tick. A snatch may begin and end between its first substep and its last.
    pub snatch_rate: Fx,
}

impl Path {
    pub fn new(gauge: &Gauge, (impulse, foreseen): (Wide, Fx), end_mass: Wide) -> Self {
        Self {
            length: gauge.rest_length,
            slowness: gauge.slowness,
            direction: Vec3::ZERO,
            slack: Fx::ZERO,
            parting: Fx::ZERO,
            closing: Fx::ZERO,
            brake: Wide::ZERO,
            end_mass,
            arc: Fx::ZERO,
            foreseen,
            impulse,
            impulse_sum: Wide::ZERO,
            snatch_rate: Fx::ZERO,
        }
    }

    /// Starts a substep, and gives the distance between the ends.
    pub fn load(&mut self, [a, b]: [&Node; 2], inverse_mass: Wide, clock: &Clock) -> Fx {
        let (chord, parting) = (b.position - a.position, b.start.linear - a.start.linear);
        self.direction = chord.normalized().unwrap_or(Vec3::Y);
        let (distance, outward) = (chord.dot(self.direction), parting.dot(self.direction));
        let excess = distance - self.length;
        if excess > DRAWN_EXCESS {
            self.slowness = clock.h.to_wide() / distance.into();
        }
        self.arc = arc_for(parting, self.direction, self.slowness);
        (self.slack, self.parting) = (-excess, outward - self.arc);
        self.snatch_rate = self.snatch_rate.max(snatch_rate(self.parting, self.slack, self.length, clock));
        let slip = (self.impulse * inverse_mass).scaled(PATH_SOFTNESS).to_fx();
        self.closing = match excess.times(clock.rate) {
            gap if gap <= Fx::ZERO => gap,
            stretch if stretch * RECOVERY <= slip => stretch * RECOVERY,
            stretch => (stretch * RECOVERY).min(slip + drawing_speed(excess, -self.parting, slip, clock)),
        };
        let is_drawing_in =
            excess > DRAWN_EXCESS && self.closing > slip + slip && -self.parting <= RECOVERY_SPEED.times(2);
        self.brake = if is_drawing_in {
            self.end_mass * (RECOVERY_ACCELERATION * clock.h).times(2)
        } else {
            Wide::ZERO
        };
        // A greater miss comes of a blow or a command, and will not come again.
        let miss = (distance - self.foreseen).times(clock.rate);
        if miss.abs() <= ARC_MISFIT {
            self.closing += miss;
        }
        distance
    }

    /// Ends a substep in which the second end moves at `parting` from the first.
    #[inline]
    pub fn finish(&mut self, parting: Vec3, clock: &Clock) {
        self.impulse_sum += self.impulse;
        self.foreseen = self.length - self.slack + (parting.dot(self.direction) + self.arc) * clock.h;
    }

    /// Takes the row's answer, and tells whether the allowance for the arc still stands.
    pub fn settle(&mut self, impulse: Wide, [a, b]: [&Node; 2]) -> bool {
        self.impulse = impulse.max(Wide::ZERO);
        if self.arc <= ARC_MISFIT || self.impulse == Wide::ZERO {
            return true;
        }
        let arc = arc_for(b.velocity.linear - a.velocity.linear, self.direction, self.slowness);
        let stands = self.arc - arc <= ARC_MISFIT + arc.over(16);
        if !stands {
            self.arc = arc;
        }
        stands
    }

    /// Whether the span swings slowly under `gravity`, is taut or nearly so, and keeps its length.
    pub fn is_calm(&self, gravity: Fx) -> bool {
        gravity <= self.length * CALM_SWING_RATE * CALM_SWING_RATE
            && self.slack <= self.length * CALM_SLACK
            && self.parting.abs() <= CALM_PARTING_SPEED
    }

    /// How fast its ends must close.
    #[inline]
    pub fn target(&self) -> Fx {
        self.closing + self.arc
    }

    #[inline]
    pub fn least_impulse(&self) -> Wide {
        -self.brake
    }

    pub fn row(&self, nodes: [NodeIndex; 2], inverse_mass: Wide) -> Row {
        Row {
            nodes,
            jacobian: [self.direction, -self.direction].map(|linear| Twist { linear, angular: Vec3::ZERO }),
            target: self.target(),
            compliance: inverse_mass.scaled(PATH_SOFTNESS),
            coupling: Wide::ZERO,
            bounds: [self.least_impulse(), Wide::MAX],
            impulse: self.impulse,
        }
    }
}

/// How fast two ends part, in lengths a second, if that takes up their slack within the next tick or so.
#[inline]
pub(super) fn snatch_rate(parting: Fx, slack: Fx, length: Fx, clock: &Clock) -> Fx {
    let is_due = parting > CALM_PARTING_SPEED && slack.times(clock.tick_rate) < parting.times(2);
    if is_due { parting / length } else { Fx::ZERO }
}

/// How fast two ends must close to stay at one distance while they pass each other. `slowness` is h
/// over that distance.
pub(super) fn arc_for(parting: Vec3, direction: Vec3, slowness: Wide) -> Fx {
    let outward = parting.dot(direction);
    let twice = (parting.length_squared() - Wide::product(outward, outward)) * slowness;
    twice.to_fx() * arc_share((twice * slowness).to_fx().min(Fx::ONE))
}

/// (1 − √(1 − θ²))/θ², whose later terms matter to a span that whirls.
#[inline(always)]
pub(super) fn arc_share(turn_squared: Fx) -> Fx {
    fx!(0.5) + turn_squared * (fx!(0.125) + turn_squared * fx!(0.0625))
}

/// How fast to draw in a span that is too long by more than its load explains. The speed builds up
/// gently, runs down in time to stop at the right length, and stops growing at a set pull.
pub(super) fn drawing_speed(excess: Fx, inward: Fx, slip: Fx, clock: &Clock) -> Fx {
    let headroom = (Wide::from(RECOVERY_PULL) * clock.h).scaled(PATH_SOFTNESS).to_fx() - slip;
    let speed = (inward.max(Fx::ZERO) + headroom.min(RECOVERY_ACCELERATION * clock.h))
        .clamp(Fx::ZERO, RECOVERY_SPEED);
    let stoppable = excess * RECOVERY_ACCELERATION;
    if speed * speed <= stoppable { speed } else { stoppable.sqrt() }
}
