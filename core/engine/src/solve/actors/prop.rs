//! A rod's contact with a body, as three rows of their rig: a push, and friction as a drag that gives
//! its limit at the last known speed of slip, as a wire's does.

use tautline_base::limits::MAX_SPEED;

use super::touch::Touch;
use crate::model::twist::Twist;
use crate::solve::clock::Clock;
use crate::solve::direct::Row;
use crate::solve::node::Node;
use crate::tolerances::{BREAKAWAY_SPEED, CREEP_SPEED, FRICTION_MISFIT, JOINT_SOFTNESS};
use crate::{Fx, Vec3, Wide};

impl Touch {
    pub fn prepare(&self, rows: &mut [Row], nodes: &[Node], inverse_mass: Wide, clock: &Clock) {
        let (normal, compliance) = (self.graze.normal, inverse_mass.scaled(JOINT_SOFTNESS));
        let levers = [self.graze.point + normal * self.gap - nodes[self.nodes[0]].position, self.lever];
        let row = |axis: Vec3| Row {
            nodes: self.nodes,
            jacobian: [
                Twist { linear: axis, angular: levers[0].cross(axis) },
                Twist { linear: -axis, angular: axis.cross(levers[1]) },
            ],
            ..Row::default()
        };
        let target =
            if self.gap > Fx::ZERO { -self.gap.times(clock.rate) } else { self.recovery(-self.gap, clock) };
        rows[0] = Row { target, compliance, bounds: Row::ONE_WAY, impulse: self.push, ..row(normal) };
        let (limit, across) = (self.push * self.friction, normal.perpendicular());
        let drag = Wide::from(self.slip_speed()) / limit;
        for (slot, axis) in rows[1..].iter_mut().zip([across, normal.cross(across)]) {
            *slot = match limit > Wide::ZERO {
                true => {
                    Row { compliance: drag.min(Wide::ONE.scaled(40)), bounds: Row::UNBOUNDED, ..row(axis) }
                }
                false => row(axis),
            };
        }
    }

    fn slip_speed(&self) -> Fx {
        self.graze.slip.length().max(CREEP_SPEED)
    }

    /// Tells whether the friction was near enough to what the push allows.
    pub fn settle(&mut self, rows: &[Row], nodes: &[Node], inverse_mass: Wide) -> bool {
        let slip: Vec3 = rows[1..].iter().map(|row| row.jacobian[0].linear * -row.miss(nodes)).sum();
        let given = self.push * self.friction * (slip.length() / self.slip_speed());
        (self.push, self.graze.slip) = (rows[0].impulse, slip.shortened_into(MAX_SPEED));
        let limit = self.push * self.friction;
        let (excess, is_sliding) = (given - limit, self.slip_speed() > BREAKAWAY_SPEED);
        if excess > limit.scaled(-7) && !is_sliding {
            // A contact that breaks away would take many rounds to gather speed from a creep.
            self.graze.slip = slip.normalized().unwrap_or_default() * BREAKAWAY_SPEED;
        }
        let misfit = if is_sliding { excess.abs() } else { excess };
        misfit <= limit.scaled(-4) || misfit * inverse_mass <= FRICTION_MISFIT.into()
    }

    pub fn tally(&mut self, clock: &Clock) {
        self.graze.force += clock.force(self.push);
        self.graze.held = self.push.times(clock.rate).to_fx().max(Fx::ZERO);
    }
}
