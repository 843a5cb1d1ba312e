//! The parts that push along a freedom: motors and friction.
//!
//! Each asks for a rate u of the angle or offset x, with an impulse of at most its cap times h:
//!
//! ```text
//! friction  u = 0
//! velocity  u = speed
//! position  u = (target − x)·RECOVERY/h, but no faster than half the cap could stop it
//! spring    Λ/h = k·(target − x − h·(u − u_before)/4) − d·u
//! ```
//!
//! The spring is taken at a weighted mean of three substeps, which keeps its energy and is always
//! stable. One that is too stiff for a substep to follow is taken at the end, which damps it.

use super::part::{Demand, Line, Lines};
use crate::solve::clock::Clock;
use crate::tolerances::{DRIVING_SPEED, FOLLOWED_TURN, MOTOR_PRESS, ON_TARGET, RECOVERY};
use crate::{Fx, JointProps, Motor, Vec3, Wide};

#[derive(Clone, Copy)]
pub(super) struct Drive {
    motor: Motor,
    /// The greatest impulse in a substep.
    pub cap: Wide,
    /// Of the joint's two bodies alone, along the freedom.
    pub inverse_inertia: Wide,
}

impl Drive {
    pub fn new(props: &JointProps, clock: &Clock) -> Option<Self> {
        if props.motor.is_some_and(Motor::is_for_ball) {
            return None;
        }
        let brake = Motor::Velocity { speed: Fx::ZERO, max_effort: props.max_friction };
        Some(Self::of(props.motor.unwrap_or(brake), Wide::ZERO, clock)).filter(|drive| drive.cap > Wide::ZERO)
    }

    pub fn of(motor: Motor, inverse_inertia: Wide, clock: &Clock) -> Self {
        Self { motor, cap: Wide::from(motor.max_effort()) * clock.h, inverse_inertia }
    }

    /// Whether what it does depends on the angle or offset.
    pub fn has_target(&self) -> bool {
        !matches!(self.motor, Motor::Velocity { .. })
    }

    /// What it asks for at a travel and a rate, with the given gaps to the limits.
    pub fn demand(&self, travel: Fx, rate: Fx, gaps: [Fx; 2], clock: &Clock) -> Demand {
        let speed = match self.motor {
            Motor::Velocity { speed, .. } => speed,
            Motor::Orientation { .. } | Motor::Spin { .. } => Fx::ZERO,
            Motor::Position { target, max_speed, max_effort } => {
                let distance = (target - travel).abs();
                let stoppable = (self.inverse_inertia * max_effort * distance).sqrt().to_fx();
                let speed = (distance * RECOVERY).times(clock.rate).min(max_speed).min(stoppable);
                if target < travel { -speed } else { speed }
            }
            Motor::Spring { target, stiffness, damping, .. } => {
                return self.spring(target - travel, rate, [stiffness, damping], clock);
            }
        };
        // A motor that asked for its whole speed at a limit could be strong enough to get it.
        let [back, forth] = gaps.map(|gap| gap.max(Fx::ZERO).times(clock.rate) + MOTOR_PRESS);
        Demand::Drive { speed: speed.clamp(-back, forth), give: Wide::ZERO, cap: self.cap }
    }

    fn spring(&self, distance: Fx, rate: Fx, [stiffness, damping]: [Fx; 2], clock: &Clock) -> Demand {
        let stepped = Wide::from(stiffness) * clock.h;
        let is_followed = stepped * clock.h * self.inverse_inertia <= FOLLOWED_TURN.into();
        let (stepped, rate) = if is_followed { (stepped.scaled(-2), rate) } else { (stepped, Fx::ZERO) };
        let resistance = stepped + damping.into();
        if resistance == Wide::ZERO {
            return Demand::Drive { speed: Fx::ZERO, give: Wide::ZERO, cap: Wide::ZERO };
        }
        let speed = ((Wide::product(stiffness, distance) + stepped * rate) / resistance).to_fx();
        Demand::Drive { speed, give: Wide::ONE.times(clock.rate) / resistance, cap: self.cap }
    }

    /// A ball's friction, which is the same about every axis. The first line lies along the spin ω.
    /// Across it the impulse is cap·u/|ω|, which keeps the whole against the motion as that turns.
    pub fn ball_parts(&self, lines: &Lines, emit: &mut impl FnMut(Line, Demand)) {
        let along = lines.spin.normalized().unwrap_or(Vec3::X);
        let (across, give) = (along.perpendicular(), Wide::from(lines.spin.dot(along)) / self.cap);
        for (about, give) in [(along, Wide::ZERO), (across, give), (along.cross(across), give)] {
            emit(lines.turning(about), Demand::Drive { speed: Fx::ZERO, give, cap: self.cap });
        }
    }

    /// Whether a tick from one travel to another has got it on, neither stalled nor on target.
    pub fn is_driving(&self, [from, to]: [Fx; 2], gaps: [Fx; 2], clock: &Clock) -> bool {
        let (heading, speed) = match self.motor {
            Motor::Velocity { speed, .. } => (speed, speed.abs()),
            Motor::Orientation { .. } | Motor::Spin { .. } => return false,
            Motor::Position { target, .. } | Motor::Spring { target, .. }
                if (target - to).abs() <= ON_TARGET =>
            {
                return false;
            }
            Motor::Position { target, max_speed, .. } => (target - to, max_speed),
            Motor::Spring { target, .. } => (target - to, Fx::MAX),
        };
        let (progress, gap) = if heading < Fx::ZERO { (from - to, gaps[0]) } else { (to - from, gaps[1]) };
        speed > Fx::ZERO
            && gap > Fx::ZERO
            && progress.times(clock.tick_rate) > DRIVING_SPEED.min(speed.half())
    }
}
